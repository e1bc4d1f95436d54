//! Each dialect's shell, command field and exit code.

use super::{CMD_DENY, patient, python};
use crate::support::*;

const PYTHON_DENY: &str = "sys.stderr.write('NO'); sys.exit(2)";

fn gist_of(world: &World, dialect: &str, hook: Hook) -> String {
    world.give(dialect, &[hook]);
    world.fire_ls(&format!("--dialect {dialect}")).gist()
}

/// Under Wine, bash prints a warning of its own before the hook's reason.
fn check_deny_through_sh(dialect: &str) {
    let gist = gist_of(&World::new(), dialect, patient(DENY));
    assert!(gist.starts_with("deny reason=") && gist.ends_with("NO"), "{gist}");
}

#[test]
fn claurst_denies_through_cmd() {
    assert_eq!(gist_of(&World::new(), "claurst", patient(CMD_DENY)), "deny reason=NO");
}

#[test]
fn cmd_gets_quotes_as_they_were_written() {
    let world = World::new();
    let script = world.write("my guard.cmd", "@echo %1>&2\r\n@exit 2\r\n");
    let command = format!("\"{}\" \"a b\"", script.display());
    assert_eq!(gist_of(&world, "claurst", patient(&command)), "deny reason=\"a b\"");
}

#[test]
fn a_command_that_cmd_cannot_find_leaves_a_notice() {
    assert_eq!(gist_of(&World::new(), "claurst", patient("no-such-program")), "none notices=exit");
}

#[test]
fn claude_denies_through_bash() {
    let world = World::new();
    let bash_path = std::env::var_os("CLAUDE_CODE_GIT_BASH_PATH").expect("it names the bash to test with");
    world.give("claude", &[patient(r#"echo "$CLAUDE_PROJECT_DIR" >&2; exit 2"#)]);
    let starter = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string());
    let gist = starter.env("CLAUDE_CODE_GIT_BASH_PATH", bash_path).run().gist();
    let with_slashes = world.project.to_str().unwrap().replace('\\', "/");
    assert!(gist.starts_with("deny reason=") && gist.ends_with(&with_slashes), "{gist}");
}

#[test]
fn without_git_bash_claude_denies_through_powershell() {
    let world = World::new();
    let guard = patient(r#"[Console]::Error.Write("${CLAUDE_PROJECT_DIR}"); exit 2"#);
    assert_eq!(gist_of(&world, "claude", guard), format!("deny reason={}", world.project.display()));
}

#[test]
fn claudes_powershell_hook_keeps_a_childs_exit_2() {
    let world = World::new();
    let guard = patient(&python(&world, "guard", PYTHON_DENY)).with("shell", "powershell");
    assert_eq!(gist_of(&world, "claude", guard), "deny reason=NO");
}

#[test]
fn a_program_with_arguments_is_found_by_pathext() {
    let world = World::new();
    world.write("guard.cmd", "@echo %~1>&2\r\n@exit 2\r\n");
    assert_eq!(gist_of(&world, "claude", patient("./guard").with("args", json!(["a b"]))), "deny reason=a b");
}

#[test]
fn jcode_denies_through_sh() {
    check_deny_through_sh("jcode");
}

#[test]
fn agents_denies_through_sh() {
    check_deny_through_sh("agents");
}

#[test]
fn jan_denies_through_powershell() {
    let guard = hook(r#"Write-Output '{"decision":"deny","reason":"NO"}'"#).with("timeout_secs", 200);
    assert_eq!(gist_of(&World::new(), "jan", guard), "deny reason=NO");
}

#[test]
fn gemini_keeps_a_childs_exit_2() {
    let world = World::new();
    let guard = hook(python(&world, "guard", PYTHON_DENY)).with("timeout", 200_000);
    assert_eq!(gist_of(&world, "gemini", guard), "deny reason=NO");
}

#[test]
fn codex_prefers_its_windows_command() {
    let guard = patient("exit 0").with("commandWindows", "[Console]::Error.Write('NO'); exit 2");
    assert_eq!(gist_of(&World::new(), "codex", guard), "deny reason=NO");
}

#[test]
fn under_codex_a_childs_exit_2_is_lost_and_leaves_a_notice() {
    let world = World::new();
    assert_eq!(gist_of(&world, "codex", patient(&python(&world, "guard", PYTHON_DENY))), "none notices=exit");
}

#[test]
fn cursors_payload_reaches_a_program_behind_powershell() {
    let world = World::new();
    let code = "command = json.load(sys.stdin.buffer)['tool_input']['command']\n\
                print(json.dumps({'permission': 'deny' if command == 'ls' else 'allow'}))";
    let gist = gist_of(&world, "cursor", patient(&python(&world, "guard", code)));
    assert!(gist.starts_with("deny") && !gist.contains("notices"), "{gist}");
}

#[test]
fn copilot_runs_its_powershell_command() {
    let world = World::new();
    let answer = r#"Write-Output '{"permissionDecision":"deny","permissionDecisionReason":"NO"}'"#;
    let handler = json!({"type": "command", "bash": "exit 0", "powershell": answer, "timeoutSec": 200});
    world.write_json("~/.copilot/hooks/a.json", json!({"version": 1, "hooks": {"preToolUse": [handler]}}));
    assert_eq!(world.fire_ls("--dialect copilot").decision(), "deny");
    assert_eq!(world.list("--dialect copilot").column("hooks", "command"), [answer]);
}

#[test]
fn a_shell_guard_of_another_agent_sees_a_powershell_call() {
    let world = World::new();
    world.give("claurst", &[patient(CMD_DENY).matching("Bash")]);
    assert_eq!(world.fire("PreToolUse", call("PowerShell", json!({"command": "dir"}))).decision(), "deny");
}

#[test]
fn text_reaches_a_hook_and_comes_back_as_utf_8() {
    let world = World::new();
    let code = "call = json.load(sys.stdin.buffer)\n\
                sys.stderr.buffer.write(call['tool_input']['command'].encode()); sys.exit(2)";
    world.give("claurst", &[patient(&python(&world, "echo", code))]);
    assert_eq!(world.fire("PreToolUse", bash("écho 日本")).gist(), "deny reason=écho 日本");
}

#[test]
fn the_sandbox_refuses_and_says_why() {
    let world = World::new();
    world.give("claurst", &[patient("echo ran>ran")]);
    let run = world.fire_ls("--sandbox --fail-closed");
    assert_eq!(run.decision(), "deny");
    assert_has(&run.notices(), "bubblewrap, which runs only on Linux");
    assert!(!world.path("ran").exists());
}
