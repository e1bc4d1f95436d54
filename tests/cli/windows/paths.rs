//! Paths and variables as Windows has them, in discovery, rules, approvals and registrations.

use super::{CMD_DENY, patient};
use crate::support::*;

/// Gives the project a Claude Code guard that runs `guard.cmd`, which denies.
fn give_project_guard(world: &World) {
    world.write("hooks/guard.cmd", "@echo NO>&2\r\n@exit 2\r\n");
    let guard = patient(r".\hooks\guard.cmd").with("args", json!([]));
    world.write(".claude/settings.json", config("claude", &[guard]));
}

#[test]
fn the_users_hooks_are_under_userprofile_whatever_home_says() {
    let world = World::new();
    world.give("claurst", &[patient(CMD_DENY)]);
    let run = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).env("HOME", "/c/elsewhere").run();
    assert_eq!(run.decision(), "deny");
}

#[test]
fn a_variables_name_may_be_in_any_case() {
    let world = World::new();
    world.give("claurst", &[patient(CMD_DENY)]);
    let run = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).env("hookrun_dialects", "jan").run();
    assert_eq!(run.gist(), "none");
}

#[test]
fn an_argument_may_hold_any_character() {
    let world = World::with_project("pé 日本");
    give_project_guard(&world);
    let mut starter = world.hookrun("fire PreToolUse --trust-project --project").stdin(bash("ls").to_string());
    starter.command.arg(&world.project);
    assert_eq!(starter.run().gist(), "deny reason=NO");
}

#[test]
fn a_file_may_be_named_with_its_drive_letter() {
    let world = World::new();
    let file = world.write("elsewhere/.claurst/settings.json", config("claurst", &[patient(CMD_DENY)]));
    for prefix in ["", "claurst:"] {
        let mut starter = world.hookrun("fire PreToolUse --config").stdin(bash("ls").to_string());
        starter.command.arg(format!("{prefix}{}", file.display()));
        assert_eq!(starter.run().gist(), "deny reason=NO");
    }
}

#[test]
fn listed_paths_have_a_drive_and_only_backslashes() {
    let world = World::new();
    give_project_guard(&world);
    for path in world.list("--dialect all").column("sources", "path") {
        assert!(path[1..].starts_with(":\\") && !path.contains('/'), "{path}");
    }
}

#[test]
fn a_hook_sees_plain_paths() {
    let world = World::new();
    world.give("claurst", &[patient("echo %CD%;%CLAUDE_PROJECT_DIR%>&2& exit 2")]);
    assert_eq!(world.fire_ls("").json()["reason"], format!("{0};{0}", world.project.display()));
}

#[test]
fn managed_settings_are_read_from_program_files() {
    let world = World::new();
    world.write("//Program Files/ClaudeCode/managed-settings.json", config("claude", &[hook(DENY)]));
    assert_eq!(world.list("").column("hooks", "scope"), ["managed"]);
}

#[test]
fn an_if_rule_matches_a_path_with_backslashes() {
    let world = World::new();
    let guard = patient("cmd").with("args", json!(["/c", "exit", "2"])).with("if", "Write(infra/**)");
    world.give("claude", &[guard]);
    let write = |path: &str| world.fire("PreToolUse", call("Write", json!({"file_path": path, "content": ""})));
    assert_eq!(write(world.path("infra/main.tf").to_str().unwrap()).decision(), "deny");
    assert_eq!(write(r"infra\main.tf").decision(), "deny");
    assert_eq!(write(r"docs\main.tf").decision(), "none");
}

#[test]
fn an_approval_is_kept_in_localappdata_and_covers_the_script() {
    let world = World::new();
    give_project_guard(&world);
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=untrusted");

    world.trust();
    assert!(world.path("~/AppData/Local/hookrun").is_dir());
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");

    world.write("hooks/guard.cmd", "@exit 0\r\n");
    assert_eq!(world.fire_ls("").decision(), "ask");
    world.run("trust --revoke").exits(0);
    assert_eq!(world.list("").statuses(), ["untrusted"]);
}

#[test]
fn an_approval_covers_a_powershell_script_named_with_backslashes() {
    let world = World::new();
    world.write("hooks/guard.ps1", "exit 2");
    let guard = hook(r"& .\hooks\guard.ps1 -Strict").with("shell", "powershell");
    world.write(".claude/settings.json", config("claude", &[guard]));
    world.trust();
    assert_eq!(world.list("").statuses(), ["active"]);
    world.write("hooks/guard.ps1", "exit 0");
    assert_eq!(world.list("").statuses(), ["changed"]);
}

#[test]
fn the_log_and_the_history_get_a_line_for_each_call() {
    let world = World::new();
    world.give("claurst", &[patient(CMD_DENY)]);
    for _ in 0..2 {
        assert_eq!(world.fire_ls("--log calls.log --record").gist(), "deny reason=NO");
    }
    assert_eq!(world.read("calls.log").lines().count(), 2);
    assert_eq!(world.run("log --format json").column("calls", "decision"), ["deny"; 2]);
}
