//! Calls from an agent that runs another's registration.

use super::{answer, denies};
use crate::status::{NO_GAPS, gaps};
use crate::support::*;

fn from_vs_code(payload: Value) -> Value {
    plus(payload, json!({"timestamp": "2027-01-01T00:00:00Z", "transcript_path": "/a/GitHub.copilot-chat/t.jsonl"}))
}

#[test]
fn vs_codes_tools_reach_guards_through_either_registration() {
    let world = World::new();
    world.give("claude", &[hook(format!("grep -qE '\"(file_path|command|url)\":\"[^\"]*infra' || exit 0; {DENY}"))]);
    let edit = |path| json!({"filePath": path, "oldString": "a", "newString": "b"});
    for (tool, input) in [
        ("run_in_terminal", json!({"command": "rm infra"})),
        ("create_and_run_task", json!({"task": {"command": "rm", "args": ["infra"]}})),
        ("create_file", json!({"filePath": "file:///p/%69nfra", "content": "x"})),
        ("multi_replace_string_in_file", json!({"replacements": [edit("/p/docs"), edit("/p/infra")]})),
        ("vscode_renameSymbol", json!({"uri": "file:///p/infra", "symbol": "a", "newName": "b"})),
        ("fetch_webpage", json!({"urls": ["https://a.example", "https://a.example/infra"]})),
    ] {
        for (host, event) in [("copilot", "preToolUse"), ("claude", "PreToolUse")] {
            let answer = answer(&world, host, event, from_vs_code(call(tool, input.clone())));
            let expected = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny"});
            assert_includes(&answer["hookSpecificOutput"], expected);
        }
    }
    let harmless = from_vs_code(call("run_in_terminal", json!({"command": "ls"})));
    assert_eq!(answer(&world, "copilot", "preToolUse", harmless), json!({}));
}

#[test]
fn copilots_own_guards_and_stop_hooks_hold_in_vs_code() {
    let world = World::new();
    let blocks = say(json!({"decision": "block", "reason": "NO"}));
    world.give("copilot", &[hook("grep -q toolArgs && exit 2"), hook(blocks).on("agentStop")]);
    let shell = from_vs_code(call("run_in_terminal", json!({"command": "ls"})));
    assert!(denies(&answer(&world, "copilot", "preToolUse", shell)));
    let stop = answer(&world, "copilot", "agentStop", from_vs_code(json!({})));
    assert_eq!(stop["hookSpecificOutput"], json!({"hookEventName": "Stop", "decision": "block", "reason": "NO"}));
}

/// A call from the user's file does not show that the host trusts the project, and so runs the project's file.
#[test]
fn the_users_borrowed_registration_stands_down_only_for_one_that_needs_no_trust() {
    for (host, marks) in [
        ("cursor", json!({"cursor_version": "1"})),
        ("grok", json!({"hookEventName": "pre_tool_use", "workspaceRoot": "/"})),
        ("devin", json!({})),
    ] {
        let world = World::new();
        world.give("jcode", &[hook(DENY)]);
        let is_denied = || {
            let fire =
                world.hookrun("fire --host claude PreToolUse").stdin(plus(bash("ls"), marks.clone()).to_string());
            let fire = if host == "devin" { fire.env("DEVIN_PROJECT_DIR", world.path(".")) } else { fire };
            denies(&fire.run().exits(0).json())
        };
        for (install, runs) in [
            ("claude".to_owned(), true),
            (host.to_owned(), false),
            ("claude --user".to_owned(), true),
            (format!("{host} --user"), false),
        ] {
            world.run(&format!("install {install}")).exits(0);
            assert_eq!(is_denied(), runs, "{host}, after install {install}");
        }
    }
}

#[test]
fn a_prompt_guard_is_left_to_the_host_only_if_that_is_sure_to_run_it() {
    let world = World::new();
    world.write(".claude/settings.json", config("claude", &[hook(DENY).on("UserPromptSubmit")]));
    world.trust();
    let is_blocked = || answer(&world, "grok", "UserPromptSubmit", json!({"prompt": "hi"}))["decision"] == "block";
    assert!(!is_blocked());
    world.write("~/.grok/config.toml", "[compat.claude]\nhooks = false\n");
    assert!(is_blocked());
    world.write("~/.grok/config.toml", "");
    world.run("install grok --user").exits(0);
    assert!(is_blocked());
}

#[test]
fn the_registration_for_claude_code_counts_only_where_it_runs() {
    let world = World::new();
    world.give("jcode", &[hook("true")]);
    assert_has(&world.run("install claude").exits(0).stdout, "If you use Devin CLI");
    assert_eq!(gaps(&world, "grok"), NO_GAPS);
    // Cursor takes a file for Claude Code's only if it has a matcher.
    assert_eq!(gaps(&world, "cursor"), ["not-registered"]);
    assert_eq!(gaps(&world, "devin"), ["not-registered", "hooks-off"]);
    world.run("install devin").exits(0);
    assert_eq!(gaps(&world, "devin"), NO_GAPS);
}

#[test]
fn a_hook_that_grok_would_skip_is_not_left_to_it() {
    for (command, is_run) in [("text=$(cat); echo ${text} >&2", true), ("echo $HOME $? >&2", false)] {
        let world = World::new();
        world.give("claude", &[hook(format!("{command}; exit 2")).on("UserPromptSubmit")]);
        let answer = answer(&world, "grok", "UserPromptSubmit", json!({"prompt": "hi"}));
        assert_eq!(answer["decision"] == "block", is_run, "{command}");
    }
}

#[test]
fn a_stop_hook_is_run_again_only_if_it_reads_the_conversation() {
    for host in ["grok", "devin"] {
        for (body, is_run) in [("grep -q transcript_path", true), ("true", false)] {
            let world = World::new();
            world.script("~/gate.sh", &format!("{body}; {DENY}"));
            world.give("claude", &[hook("~/gate.sh").on("Stop")]);
            let answer = answer(&world, host, "Stop", json!({"session_id": "s"}));
            assert_eq!(answer["decision"] == "block", is_run, "{host}: {body}");
        }
    }
}
