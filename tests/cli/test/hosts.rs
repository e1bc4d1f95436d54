//! `test --host`.

use crate::support::*;

fn decision_in(world: &World, host: &str, flags: &str) -> Value {
    let run = world.run(&format!("test --tool Bash --host {host} --format json {flags}")).exits(0);
    run.json()["cases"][0]["decision"].clone()
}

#[test]
fn an_ask_is_a_deny_in_a_host_that_cannot_ask() {
    let world = World::new();
    world.give("jcode", &[hook(nested("PreToolUse", json!({"permissionDecision": "ask"})))]);
    assert_eq!(decision_in(&world, "claude", "")["decision"], "ask");
    assert_eq!(decision_in(&world, "codex", "")["decision"], "deny");
}

#[test]
fn the_hosts_own_hooks_run_once_beside_the_others_and_the_strictest_answer_wins() {
    let world = World::new();
    world.give("codex", &[hook(format!("{}; {DENY}", mark("codex")))]);
    world.give(
        "claude",
        &[hook(format!("{}; {}", mark("claude"), nested("PreToolUse", json!({"permissionDecision": "allow"}))))],
    );
    assert_includes(&decision_in(&world, "codex", "--log log"), json!({"decision": "deny", "reason": "NO"}));
    assert_eq!(world.marks(), ["codex", "claude"]);
    let logged = world.run("log log --format json");
    assert_eq!(logged.column("calls", "decision"), ["deny"]);
    assert_eq!(logged.column("calls", "host"), ["codex"]);
    assert_eq!(decision_in(&world, "claude", "--dialect claude")["decision"], "allow");
}

#[test]
fn a_registration_is_not_run_a_second_time() {
    let world = World::new();
    world.give("jcode", &[hook(mark("jcode"))]);
    world.run("install claude").exits(0);
    world.run("test --tool Bash --host claude --expect none").exits(0);
    assert_eq!(world.marks(), ["jcode"]);
}

#[test]
fn fail_closed_does_not_reach_the_hosts_own_hooks() {
    let world = World::new();
    world.give("claude", &[hook("exit 1")]);
    assert_eq!(decision_in(&world, "claude", "--fail-closed")["decision"], "none");
    assert_eq!(decision_in(&world, "codex", "--fail-closed")["decision"], "deny");
}

#[test]
#[cfg(target_os = "linux")]
fn claude_code_gives_its_own_hooks_sockets() {
    let world = World::new();
    let guard = format!("cat /dev/stdin | grep -q Bash && {{ {DENY}; }}; exit 0");
    world.script("guard.sh", &guard);
    world.give("claude", &[hook(guard)]);
    for command in ["", "./guard.sh"] {
        let run = world.run(&format!("test {command} --tool Bash --host claude --expect deny")).exits(1);
        assert_has(&run.stdout, "a socket cannot be opened as /dev/stdin");
        assert_has(&world.run(&format!("test {command} --tool Bash")).stdout, "Try it with --host claude");
        // There hookrun starts the hook, with pipes, and it is still dead in its own agent.
        let run = world.run(&format!("test {command} --tool Bash --host codex --expect deny")).exits(1);
        assert_has(&run.stdout, "cannot work in Claude Code");
    }
}

#[test]
fn a_payload_may_be_in_the_hosts_own_form() {
    let world = World::new();
    world.give(
        "claude",
        &[hook(format!("grep -q '\"command\":\"rm -r a\"' && {{ {DENY}; }}; exit 0")).matching("Bash")],
    );
    let input = json!({"command": "rm -r a"});
    for (host, payload) in [
        ("gemini", json!({"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": input})),
        ("copilot", json!({"toolName": "bash", "toolArgs": input})),
        ("cursor", json!({"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": input})),
    ] {
        world.hookrun(&format!("test --host {host} --expect deny")).stdin(payload.to_string()).run().exits(0);
    }
    world.run("test --host gemini --event BeforeTool --set 'command=rm -r a' --expect deny").exits(0);
}

#[test]
fn a_sound_guard_passes_every_form_in_every_host() {
    let world = World::new();
    world.write("src/main.rs", "");
    world.give("claude", &[hook(super::vary::SOUND_GUARD)]);
    for (host, _) in crate::host::GATES {
        for call in ["--tool Bash --set 'command=rm -r a'", "--tool Write --set file_path=.env"] {
            world.run(&format!("test --host {host} {call} --expect deny --vary")).exits(0);
        }
    }
}

#[test]
fn the_report_says_that_it_assumes_a_registration_and_warns_where_there_is_none() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    let case = "[[case]]\nevent = 'PreToolUse'\nexpect = { decision = 'deny' }\n\
                payload = { tool_name = 'Bash', tool_input = { command = 'ls' } }";
    world.write("cases.toml", case);
    world.write("pkg/cases.toml", case);
    world.run("install gemini").exits(0);
    for job in ["--tool Bash --expect deny", "--cases cases.toml"] {
        for (host, folder, gap) in [
            ("gemini", "", None),
            ("claude", "", None),
            ("gemini", "pkg", Some("Started here, it does not read")),
            ("qwen", "", Some("hookrun is not registered")),
        ] {
            let run = world.hookrun(&format!("test --host {host} {job}")).cwd(world.path(folder)).run().exits(0);
            assert_has(&run.stdout, "This assumes that hookrun is registered in");
            assert_has(&run.stdout, &format!("`hookrun status {host}`"));
            assert_eq!(run.stdout.contains("That is not so here"), gap.is_some(), "{}", run.stdout);
            assert_has(&run.stdout, gap.unwrap_or_default());
        }
    }
    assert!(!world.run("test --tool Bash").stdout.contains("assumes"));
}

#[test]
fn flags_that_differ_from_the_registrations_are_named() {
    let world = World::new();
    world.give("claude", &[hook("exit 1")]);
    world.give("codex", &[hook("hookrun fire --host codex --fail-closed --record --dialect claude,jan PreToolUse")]);
    let report = |flags: &str| world.run(&format!("test --tool Bash --host codex {flags}")).exits(0).stdout;
    let other = report("--permissions");
    assert_eq!(other.matches("The registration has --fail-closed; pass it here too").count(), 1, "{other}");
    assert_has(&other, "claude,jan");
    assert_has(&other, "This run has --permissions, and the registration does not");
    let same = report("--fail-closed --dialect jan,claude");
    assert!(!same.contains("registration"), "{same}");
}

#[test]
fn a_registration_is_not_listed_as_left_out() {
    let world = World::new();
    world.give("jcode", &[hook("true")]);
    world.run("install claude codex").exits(0);
    for flags in ["", "--host claude", "--host codex"] {
        let report = world.run(&format!("test --tool Bash {flags}")).exits(0).stdout;
        assert!(!report.contains("Left out"), "{report}");
    }
}
