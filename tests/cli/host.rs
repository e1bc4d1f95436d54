//! `fire --host`. `make test-hosts` shows that the real clients honour these answers.

mod answers;
mod borrowed;
mod calls;
mod dead;
mod files;
mod payloads;
mod plugins;
mod readings;
mod session;
mod settings;

use crate::support::*;

/// Each host with its name for the event before a tool.
pub const GATES: [(&str, &str); 13] = [
    ("claude", "PreToolUse"),
    ("codex", "PreToolUse"),
    ("gemini", "BeforeTool"),
    ("copilot", "preToolUse"),
    ("opencode", "tool.execute.before"),
    ("pi", "tool_call"),
    ("qwen", "PreToolUse"),
    ("cursor", "preToolUse"),
    ("droid", "PreToolUse"),
    ("grok", "PreToolUse"),
    ("kimi", "PreToolUse"),
    ("hermes", "pre_tool_call"),
    ("devin", "PreToolUse"),
];

#[track_caller]
fn answer(world: &World, host: &str, event: &str, payload: Value) -> Value {
    answer_of(host, world.fire(&format!("--host {host} {event}"), payload))
}

/// Only Factory Droid gets a deny as exit 2 too.
#[track_caller]
fn answer_of(host: &str, run: Run) -> Value {
    let answer = run.json();
    run.exits(if host == "droid" && denies(&answer) { 2 } else { 0 });
    answer
}

/// Commits all that is in the project, and checks it out again in `~/tree`.
pub fn add_worktree(world: &World) {
    let commit = "git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m All";
    world.shell(&format!("git init -q && git add -A && {commit} && git worktree add -q ~/tree")).run().exits(0);
}

fn denies(answer: &Value) -> bool {
    answer.to_string().contains(r#":"deny""#)
}

/// An answer with these fields in `hookSpecificOutput`.
fn specific(event: &str, fields: Value) -> Value {
    json!({"hookSpecificOutput": plus(json!({"hookEventName": event}), fields)})
}

fn permission(word: &str, reason: &str) -> Value {
    specific("PreToolUse", json!({"permissionDecision": word, "permissionDecisionReason": reason}))
}

#[test]
fn hookruns_own_failure_denies_a_gate() {
    let world = World::new();
    let sound = bash("ls").to_string();
    for (host, event) in GATES {
        let failures = [
            (event.to_owned(), "{"),
            (String::new(), "{"),
            (event.to_owned(), "{}"),
            (format!("{event} --config absent"), sound.as_str()),
            (format!("--from-a-later-release {event}"), sound.as_str()),
            (format!("--dialect claude,later {event}"), sound.as_str()),
        ];
        for (arguments, stdin) in failures {
            let run = world.hookrun(&format!("fire --host {host} {arguments}")).stdin(stdin).run();
            assert!(denies(&answer_of(host, run)), "{host} {arguments}");
        }
    }
}

#[test]
fn hookruns_own_failure_blocks_nothing_but_a_gate() {
    let world = World::new();
    let unreadable = world.hookrun("fire --host codex Stop").stdin("{").run();
    let wrong_usage = world.fire("--host=codex --later", json!({"hook_event_name": "Stop"}));
    for run in [unreadable, wrong_usage] {
        let answer = run.exits(0).json();
        assert_eq!(answer.as_object().unwrap().keys().collect::<Vec<_>>(), ["systemMessage"]);
    }
}

#[test]
fn wrong_usage_with_no_known_host_is_still_exit_64() {
    World::new().fire_ls("--host nobody").exits(64);
}

#[test]
fn a_deny_from_wrong_usage_is_logged() {
    let world = World::new();
    world.fire_ls("--host codex --later --log calls").exits(0);
    let line: Value = serde_json::from_str(&world.read("calls")).unwrap();
    assert_includes(&line, json!({"decision": "deny", "host": "codex"}));
}

/// The hook's own timeout is longer than a test waits, so only the host's limit can have ended it.
#[test]
fn a_hook_is_cut_short_at_the_time_that_the_host_grants() {
    let world = World::new();
    world.give("claurst", &[hook(HANG).on("SessionEnd").with("timeout", 600)]);
    world.fire("--host codex SessionEnd --log calls", json!({})).exits(0);
    let line: Value = serde_json::from_str(&world.read("calls")).unwrap();
    assert_eq!(line["hooks"][0]["outcome"], "timed-out");
}

#[test]
fn permission_rules_vote_in_a_host_that_has_none() {
    let world = World::new();
    world.write_json(".claude/settings.json", json!({"permissions": {"deny": ["Bash(ls)"]}}));
    assert!(denies(&answer(&world, "gemini", "BeforeTool --permissions --dialect jan", bash("ls"))));
    assert!(denies(&answer(&world, "gemini", "BeforeTool", bash("ls"))));
    assert!(!denies(&answer(&world, "gemini", "BeforeTool --dialect jan", bash("ls"))));
}

#[test]
fn a_hosts_plan_mode_skips_no_guard() {
    let world = World::new();
    world.give("jan", &[hook(JAN_DENY)]);
    let payload = plus(bash("cat .env"), json!({"permission_mode": "plan"}));
    assert_eq!(answer(&world, "claude", "PreToolUse", payload), permission("deny", "NO"));
}
