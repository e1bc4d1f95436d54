//! `fire --host`. `make test-hosts` shows that the real clients honour these answers.

use crate::support::*;

/// Each host with its name for the event before a tool.
const HOSTS: [(&str, &str); 3] = [("claude", "PreToolUse"), ("codex", "PreToolUse"), ("gemini", "BeforeTool")];

fn answer(world: &World, host: &str, event: &str) -> Value {
    let tool = if host == "gemini" { "run_shell_command" } else { "Bash" };
    let payload = plus(call(tool, json!({"command": "ls"})), json!({"hook_event_name": event}));
    world.fire(&format!("--host {host}"), payload).exits(0).json()
}

/// What each host is told, in the order of `HOSTS`, when this is the user's only hook.
#[track_caller]
fn check(hook: Hook, events: [&str; 3], expected: [Value; 3]) {
    let world = World::new();
    world.give("claurst", &[hook]);
    let answers = [0, 1, 2].map(|index| answer(&world, HOSTS[index].0, events[index]));
    assert_eq!(answers, expected);
}

fn check_before_a_tool(command: &str, expected: [Value; 3]) {
    check(hook(command), HOSTS.map(|(_, event)| event), expected);
}

fn specific(event: &str, fields: Value) -> Value {
    json!({"hookSpecificOutput": plus(json!({"hookEventName": event}), fields)})
}

fn permission(word: &str, reason: &str) -> Value {
    specific("PreToolUse", json!({"permissionDecision": word, "permissionDecisionReason": reason}))
}

#[test]
fn a_deny() {
    check_before_a_tool(
        DENY,
        [permission("deny", "NO"), permission("deny", "NO"), json!({"decision": "deny", "reason": "NO"})],
    );
}

#[test]
fn an_ask_is_a_deny_where_the_host_cannot_ask() {
    let cannot = permission("deny", "a hook wants the user to confirm this, and Codex cannot ask: R");
    let ask = json!({"decision": "ask", "reason": "R"});
    check_before_a_tool(&say(ask.clone()), [permission("ask", "R"), cannot, ask]);
}

#[test]
fn silence_is_never_an_allow() {
    check_before_a_tool("true", [json!({}), json!({}), json!({})]);
}

#[test]
fn a_rewrite() {
    let input = json!({"command": "pwd"});
    check_before_a_tool(
        &say(json!({"updatedInput": input})),
        [
            specific("PreToolUse", json!({"updatedInput": input})),
            specific("PreToolUse", json!({"permissionDecision": "allow", "updatedInput": input})),
            specific("BeforeTool", json!({"tool_input": input})),
        ],
    );
}

#[test]
fn a_notice_reaches_the_user() {
    let told = json!({"systemMessage": "hookrun: Hook PreToolUse ('exit 1') exited 1"});
    check_before_a_tool("exit 1", [told.clone(), told.clone(), told]);
}

#[test]
fn context_on_a_prompt() {
    let events = ["UserPromptSubmit", "UserPromptSubmit", "BeforeAgent"];
    check(hook("echo C").on(events[0]), events, events.map(|event| specific(event, json!({"additionalContext": "C"}))));
}

#[test]
fn feedback_and_a_blocked_stop() {
    for events in [["PostToolUse", "PostToolUse", "AfterTool"], ["Stop", "Stop", "AfterAgent"]] {
        check(
            hook(DENY).on(events[0]),
            events,
            ["block", "block", "deny"].map(|word| json!({"decision": word, "reason": "NO"})),
        );
    }
}

#[test]
fn a_halt() {
    let (world, halt) = (World::new(), json!({"continue": false, "stopReason": "S"}));
    world.give("claude", &[hook(say(halt.clone())).on("PostToolUse")]);
    assert_eq!([answer(&world, "codex", "PostToolUse"), answer(&world, "gemini", "AfterTool")], [halt.clone(), halt]);
}

#[test]
fn hookruns_own_failure_denies_a_gate_and_only_a_gate() {
    let world = World::new();
    for (host, event) in HOSTS {
        for (arguments, stdin) in
            [(event, "{"), ("", "{"), (event, "{}"), (&format!("{event} --config absent"), &bash("ls").to_string())]
        {
            let run = world.hookrun(&format!("fire --host {host} {arguments}")).stdin(stdin).run().exits(0);
            assert_has(&run.stdout, r#"ecision":"deny""#);
        }
        let not_a_gate = world.hookrun(&format!("fire --host {host} SessionStart")).stdin("{").run().exits(0).json();
        assert_eq!(not_a_gate.as_object().unwrap().keys().collect::<Vec<_>>(), ["systemMessage"]);
    }
}

#[test]
fn the_hosts_own_hooks_and_hookruns_registrations_are_not_run() {
    let world = World::new();
    world.give("claude", &[hook(mark("claude"))]);
    world.give("jan", &[hook(mark("jan"))]);
    world.run("install claude --user").exits(0);
    answer(&world, "claude", "PreToolUse");
    assert_eq!(world.marks(), ["jan"]);
    answer(&world, "codex", "PreToolUse");
    assert_eq!(world.marks(), ["jan", "claude", "jan"]);
}

#[test]
fn the_model_cannot_shed_the_projects_guards_by_moving_the_payloads_cwd() {
    let world = World::new();
    world.write(".agents/hooks.json", config("agents", &[hook(DENY)]));
    world.trust();
    let run = world.fire("PreToolUse --host codex", plus(bash("ls"), json!({"cwd": world.home})));
    assert_eq!(run.json(), permission("deny", "NO"));
}

#[test]
fn it_answers_before_the_hosts_timeout() {
    let world = World::new();
    world.give("claurst", &[hook(HANG).on("SessionEnd").with("timeout", 600)]);
    assert_has(&answer(&world, "codex", "SessionEnd").to_string(), "hookrun: Hook SessionEnd");
}

#[test]
fn geminis_mcp_context_tells_where_the_servers_name_ends() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("mcp__git_hub__.*")]);
    let context = json!({"mcp_context": {"server_name": "git_hub", "tool_name": "push"}});
    assert_eq!(
        world.fire("BeforeTool --host gemini", plus(call("mcp_git_hub_push", json!({})), context)).json()["decision"],
        "deny"
    );
}
