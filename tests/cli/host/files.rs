//! Which files hookrun leaves to the host.

use super::{add_worktree, answer, denies, permission};
use crate::support::*;

/// Fires as a host that was started in `start`, and gives the marks of the hooks that ran.
fn marks_from(world: &World, host: &str, start: &str, flags: &str) -> Vec<String> {
    world.write("~/marks", "");
    let starter = world.hookrun(&format!("fire --host {host} PreToolUse --trust-project {flags}"));
    starter.cwd(world.path(start)).stdin(bash("ls").to_string()).run().exits(0);
    world.marks()
}

#[test]
fn the_hosts_own_hooks_and_hookruns_registrations_are_not_run() {
    let world = World::new();
    world.give("claude", &[hook(mark("claude"))]);
    world.give("jan", &[hook(mark("jan"))]);
    world.run("install claude --user --fail-closed").exits(0);
    assert_eq!(marks_from(&world, "claude", ".", ""), ["jan"]);
    assert_eq!(marks_from(&world, "claude", "web", ""), ["jan"]);
    assert_eq!(marks_from(&world, "codex", ".", ""), ["claude", "jan"]);
}

#[test]
fn in_a_subfolder_it_runs_what_the_host_does_not_read_from_there() {
    let world = World::new();
    let files = [
        ("claude", ".claude/settings.json"),
        ("claude", ".claude/settings.local.json"),
        ("claude", "web/.claude/settings.json"),
        ("gemini", ".gemini/settings.json"),
        ("gemini", "web/.gemini/settings.json"),
        ("codex", ".codex/hooks.json"),
    ];
    for (dialect, path) in files {
        world.write(path, config(dialect, &[hook(mark(path))]));
    }
    assert_eq!(marks_from(&world, "claude", "web", "--dialect jan"), [".claude/settings.json"]);
    assert_eq!(marks_from(&world, "gemini", "web", "--dialect jan"), [".gemini/settings.json"]);
    assert!(marks_from(&world, "codex", "web", "--dialect codex").is_empty());
}

#[test]
fn in_a_worktree_codex_runs_the_main_checkouts_file_and_not_the_worktrees() {
    let world = World::new();
    world.write(".codex/hooks.json", config("codex", &[hook(mark("main"))]));
    add_worktree(&world);
    assert!(marks_from(&world, "codex", "~/tree", "").is_empty());
    world.write("~/tree/.codex/hooks.json", config("codex", &[hook(mark("tree"))]));
    assert_eq!(marks_from(&world, "codex", "~/tree", ""), ["tree"]);
}

#[test]
fn a_plugin_is_the_hosts_only_if_a_file_that_it_reads_switches_it_on() {
    let world = World::new();
    let mut installed = json!({});
    for name in ["users", "roots"] {
        world.write(&format!("~/{name}/hooks/hooks.json"), config("claude", &[hook(mark(name))]));
        installed[format!("{name}@market")] = json!([{"scope": "user", "installPath": world.home.join(name)}]);
    }
    world.write_json("~/.claude/plugins/installed_plugins.json", json!({"version": 2, "plugins": installed}));
    world.write_json("~/.claude/settings.json", json!({"enabledPlugins": {"users@market": true}}));
    world.write_json(".claude/settings.json", json!({"enabledPlugins": {"roots@market": true}}));
    assert!(marks_from(&world, "claude", ".", "").is_empty());
    assert_eq!(marks_from(&world, "claude", "web", ""), ["roots"]);
}

#[test]
fn a_named_file_is_left_out_by_identity_and_not_by_its_name() {
    let world = World::new();
    world.write(".codex/hooks.json", config("codex", &[hook(mark("own"))]));
    world.write("policy/.codex/hooks.json", config("codex", &[hook(mark("policy"))]));
    std::fs::hard_link(world.path(".codex/hooks.json"), world.path("same.json")).unwrap();
    let flags = "--config policy/.codex/hooks.json --config codex:same.json";
    assert_eq!(marks_from(&world, "codex", ".", flags), ["policy"]);
}

#[test]
fn a_file_that_the_host_runs_needs_no_approval_even_after_an_edit() {
    let world = World::new();
    world.write("web/.claude/settings.json", config("claude", &[hook("true")]));
    world.hookrun("trust --yes").cwd(world.path("web")).run().exits(0);
    world.write("web/.claude/settings.json", config("claude", &[hook(DENY)]));
    let starter = world.hookrun("fire --host claude PreToolUse --fail-closed").cwd(world.path("web"));
    assert_eq!(starter.stdin(bash("ls").to_string()).run().json(), json!({}));
}

#[test]
fn the_model_cannot_shed_the_projects_guards_by_moving_the_payloads_cwd() {
    let world = World::new();
    world.write(".agents/hooks.json", config("agents", &[hook(DENY)]));
    world.trust();
    let moved = plus(bash("ls"), json!({"cwd": world.home}));
    assert_eq!(answer(&world, "codex", "PreToolUse", moved), permission("deny", "NO"));
}

#[test]
fn cursor_names_the_project_in_its_payload() {
    let world = World::new();
    world.write(".agents/hooks.json", config("agents", &[hook(DENY)]));
    world.trust();
    let payload = plus(call("Shell", json!({"command": "ls"})), json!({"workspace_roots": [world.project], "cwd": ""}));
    let starter = world.hookrun("fire --host cursor preToolUse").cwd(world.path("~/.cursor"));
    assert_eq!(starter.stdin(payload.to_string()).run().json()["permission"], "deny");
}

#[test]
fn a_registration_for_claude_code_runs_claudes_hooks_when_another_host_calls_it() {
    let world = World::new();
    world.give("claude", &[hook(DENY), hook(DENY).on("Stop")]);
    let copilot = json!({"session_id": "s", "timestamp": "2026-01-01T00:00:00Z"});
    let told = answer(&world, "claude", "PreToolUse", plus(bash("ls"), copilot));
    assert_eq!(told["permissionDecision"], "deny");
    assert_eq!(told["hookSpecificOutput"], permission("deny", "NO")["hookSpecificOutput"]);
    let cursor = json!({"conversation_id": "c", "status": "completed", "loop_count": 0});
    assert_eq!(answer(&world, "claude", "Stop", cursor), json!({"followup_message": "NO"}));

    // Claude Code itself, started from a shell of Copilot CLI's.
    let payload = plus(bash("ls"), json!({"transcript_path": "/t", "permission_mode": "default"}));
    let starter = world.hookrun("fire --host claude PreToolUse").env("COPILOT_CLI", "1");
    assert!(!denies(&starter.stdin(payload.to_string()).run().json()));
}

#[test]
fn of_a_file_that_the_host_borrows_only_the_guards_run_again() {
    let world = World::new();
    let marks_after = |matcher: Option<&str>, host: &str| {
        let guard = matcher.map_or(hook(mark("guard")), |matcher| hook(mark("guard")).matching(matcher));
        world.write(".claude/settings.json", config("claude", &[hook(mark("stop")).on("Stop"), guard]));
        world.write("~/marks", "");
        answer(&world, host, "PreToolUse --trust-project", bash("ls"));
        answer(&world, host, "Stop --trust-project", json!({}));
        world.marks()
    };
    assert_eq!(marks_after(Some("Bash"), "copilot"), ["guard"]);
    assert_eq!(marks_after(Some("Bash"), "cursor"), ["guard"]);
    // Each of these hosts drops the file.
    assert_eq!(marks_after(Some(""), "copilot"), ["guard", "stop"]);
    assert_eq!(marks_after(None, "cursor"), ["guard", "stop"]);
}

#[test]
fn a_borrowed_registration_stands_down_only_for_one_of_the_hosts_own_that_works() {
    let world = World::new();
    world.give("jcode", &[hook(DENY)]);
    let from_copilot = plus(bash("ls"), json!({"timestamp": "2026-01-01T00:00:00Z"}));
    let is_denied = || denies(&answer(&world, "claude", "PreToolUse", from_copilot.clone()));
    assert!(is_denied());
    world.run("install copilot").exits(0);
    assert!(!is_denied());
    let own = world.read(".github/hooks/hookrun.json");
    for broken in [format!("// A comment\n{own}"), own.replace("--host copilot", "--host claude")] {
        world.write(".github/hooks/hookrun.json", broken);
        assert!(is_denied());
    }
}

#[test]
fn in_a_cursor_workspace_the_guards_of_the_calls_repository_hold_beside_the_first_ones() {
    let world = World::new();
    world.write("~/other/.git/HEAD", "ref: refs/heads/main\n");
    for (folder, name) in [(".", "first"), ("~/other", "second")] {
        world.write(&format!("{folder}/.agents/hooks.json"), config("agents", &[hook(mark(name))]));
        world.hookrun("trust --yes").cwd(world.path(folder)).run().exits(0);
    }
    let write = call("Write", json!({"file_path": world.path("~/other/a"), "content": "x"}));
    let roots = json!({"workspace_roots": [world.project, world.path("~/other")]});
    answer(&world, "cursor", "preToolUse", plus(write, roots));
    assert_eq!(world.marks(), ["second", "first"]);
}
