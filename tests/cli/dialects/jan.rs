use crate::support::*;

const LIFECYCLE: [&str; 4] = ["UserPromptSubmit", "SessionStart", "SessionEnd", "PreCompact"];

fn plugin(world: &World, name: &str, command: &str) {
    let path = format!("{}/plugins/{name}/hooks/hooks.json", world.jan_store());
    world.write_json(&path, json!([{"event": "PreToolUse", "command": command}]));
}

fn project(world: &World, text: &str) {
    world.write(&format!("{}/agent.toml", world.jan_store()), text);
}

#[test]
fn only_a_printed_deny_blocks() {
    World::new().check_answers(
        "jan",
        "PreToolUse",
        &[
            ("true", "none"),
            (JAN_DENY, "deny reason=NO"),
            (r#"echo '{"decision":"deny","context":"C"}'"#, "deny reason=denied by a PreToolUse hook context=C"),
            (r#"echo '{"decision":"allow"}'"#, "none"),
            (r#"echo '{"decision":"block"}'"#, "none notices=bad-output"),
            (r#"echo '{"decision": deny}'"#, "none notices=bad-output"),
            (r#"echo '{"decision":"deny","reason":1}'"#, "none notices=bad-output"),
            ("echo hello", "none notices=bad-output"),
            ("echo '[1]'", "none notices=bad-output"),
            (DENY, "none notices=exit"),
            (&format!("{JAN_DENY}; exit 1"), "none notices=exit"),
            (&format!("{JAN_DENY} >&2"), "none"),
        ],
    );
}

#[test]
fn other_events_take_context_and_no_deny() {
    for event in LIFECYCLE.iter().chain(&["PostToolUse"]) {
        World::new().check_answers(
            "jan",
            event,
            &[(r#"echo '{"context":"C"}'"#, "none context=C"), (JAN_DENY, "none notices=bad-output")],
        );
    }
}

#[test]
fn failures_have_jans_own_words_and_never_its_stderr() {
    let world = World::new();
    world.give("jan", &[hook("echo secret >&2; exit 3"), hook(HANG).with("timeout_secs", 1), hook("echo x")]);
    let expected = "Hook PreToolUse ('echo secret >&2; exit 3') exited 3\n\
        Hook PreToolUse ('sleep 600') timed out after 1s\n\
        Hook PreToolUse ('echo x') emitted stdout that is not a JSON object";
    assert_eq!(world.fire_ls("").exits(0).notices(), expected);
}

#[test]
fn an_answer_over_64_kib_is_lost_with_a_notice() {
    let command = say(json!({"decision": "deny", "reason": "x".repeat(66_000)}));
    World::new().check_answers("jan", "PreToolUse", &[(&command, "none notices=bad-output,truncated")]);
}

#[test]
fn plugins_run_by_name_then_the_user_then_the_project() {
    let world = World::new();
    project(&world, &config("jan", &[hook(mark("project"))]));
    world.give("jan", &[hook(mark("user"))]);
    for name in ["b", "a", ".installing-c"] {
        plugin(&world, name, &mark(name));
    }
    assert_eq!(world.fire_ls("").gist(), "none");
    assert_eq!(world.marks(), ["a", "b", "user", "project"]);
}

#[test]
fn the_first_deny_ends_the_chain_and_keeps_earlier_context() {
    let world = World::new();
    world.give("jan", &[hook(say(json!({"context": "early"}))), hook(JAN_DENY), hook(mark("late"))]);
    let run = world.fire_ls("");
    assert_eq!(run.gist(), "deny reason=NO context=early");
    assert_eq!(run.outcomes(), ["ok", "denied", "skipped"]);
    assert!(world.marks().is_empty());
}

#[test]
fn plugin_hooks_can_be_switched_off() {
    let world = World::new();
    plugin(&world, "p", JAN_DENY);
    assert_eq!(world.fire_ls("").decision(), "deny");
    project(&world, "[plugins]\nhooks = false\n");
    assert_eq!(world.fire_ls("").gist(), "none");
    assert_eq!(world.list("").statuses(), ["disabled"]);
}

#[test]
fn a_plugins_relative_script_is_found_in_the_plugin_first() {
    let world = World::new();
    plugin(&world, "p", "./hooks/audit.sh");
    world.script("hooks/audit.sh", &mark("project"));
    world.fire_ls("");
    world.script(&format!("{}/plugins/p/hooks/audit.sh", world.jan_store()), &mark("plugin"));
    world.fire_ls("");
    assert_eq!(world.marks(), ["project", "plugin"]);
}

#[test]
fn matchers_are_globs_over_the_whole_name() {
    World::new().check_matchers(
        "jan",
        &[
            ("*write*", "memory_write", true),
            ("*write*", "Write", true),
            ("edit", "edit", true),
            ("edi", "edit", false),
            ("Edit", "edit", false),
            ("edit|write", "edit", false),
            ("", "anything", true),
        ],
    );
}

#[test]
fn lifecycle_events_ignore_the_matcher_and_plan_mode() {
    let world = World::new();
    for event in LIFECYCLE {
        world.give("jan", &[hook(mark(event)).on(event).matching("edit")]);
        world.fire(&format!("{event} --plan"), json!({}));
    }
    assert_eq!(world.marks(), LIFECYCLE);
}

#[test]
fn plan_mode_skips_tool_hooks() {
    let world = World::new();
    world.give("jan", &[hook(JAN_DENY), hook(mark("after")).on("PostToolUse")]);
    assert_eq!(world.fire_ls("--plan").gist(), "none");
    assert_eq!(world.fire("PostToolUse", plus(bash("ls"), json!({"permission_mode": "plan"}))).outcomes(), ["skipped"]);
    assert_eq!(world.list("--plan").statuses(), ["plan-mode", "plan-mode"]);
}

#[test]
fn the_old_name_of_the_shell_tool_is_reported() {
    let world = World::new();
    world.give("jan", &[hook(JAN_DENY).matching("bash")]);
    let run = world.fire("PreToolUse", call("shell", json!({"command": "ls"})));
    assert_eq!(run.gist(), "none notices=dead-matcher");
    assert_has(&run.notices(), "`shell`");
}

#[test]
fn a_bad_entry_costs_only_itself() {
    let world = World::new();
    world.give("jan", &[hook("true").on("pretooluse"), hook(" "), hook("true").matching("["), hook(JAN_DENY)]);
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO notices=unknown-event,missing-command,bad-matcher");
}

#[test]
fn each_event_has_its_keys() {
    let world = World::new();
    let shell = call("shell", json!({"command": "ls"}));
    for (event, given, added) in [
        ("PreToolUse", shell.clone(), json!({})),
        ("PostToolUse", plus(shell, json!({"tool_result": "done"})), json!({})),
        ("UserPromptSubmit", json!({"prompt": "hi", "session_id": "s", "message_count": 24}), json!({})),
        ("SessionStart", json!({}), json!({"session_id": "", "message_count": 0})),
        ("SessionEnd", json!({"session_id": "s"}), json!({})),
        ("PreCompact", json!({}), json!({"message_count": 0})),
    ] {
        world.give("jan", &[hook(spy("jan")).on(event)]);
        let payload = plus(given, json!({"event": event, "project_root": world.project}));
        world.fire("", payload.clone());
        assert_eq!(world.seen("jan"), plus(payload, added));
    }
}

#[test]
fn the_environment_is_minimal_and_secrets_pass_only_when_set() {
    let world = World::new();
    world.write("~/.jan/config.toml", "env_passthrough = ['my_*']\nenv_set = { A = 'user', B = 'user' }\n");
    let hooks = config("jan", &[hook(mark("$OTHER|$MY_FLAG|$MY_TOKEN|$ONE|$SET_KEY|$A|$B|$LANG"))]);
    project(
        &world,
        &format!("[tools]\nenv_passthrough = ['ONE']\nenv_set = {{ SET_KEY = 's', B = 'project' }}\n{hooks}"),
    );
    let given = [("OTHER", "o"), ("MY_FLAG", "f"), ("MY_TOKEN", "t"), ("ONE", "1"), ("LANG", "C")];
    let mut fire = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string());
    fire.command.envs(given);
    fire.run();
    assert_eq!(world.marks(), ["|f||1|s|user|project|C"]);
}

#[test]
fn hooks_start_at_the_root_in_the_chosen_shell() {
    let world = World::new();
    world.give("jan", &[hook(mark("$PWD"))]);
    let fire = || world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).cwd(world.path("src"));
    fire().run();
    fire().env("JAN_AGENT_SHELL", world.script("~/own-shell", &mark("own $1"))).run();
    assert_eq!(world.marks(), [world.project.to_str().unwrap(), "own -c"]);
}

#[test]
fn a_linked_worktree_shares_the_main_checkouts_store() {
    let world = World::new();
    project(&world, &config("jan", &[hook(JAN_DENY)]));
    world.write("../tree/.git", format!("gitdir: {}/.git/worktrees/tree\n", world.project.display()));
    assert_eq!(world.fire_ls("--project ../tree").decision(), "deny");
}

#[test]
fn with_no_home_the_store_in_the_checkout_needs_approval() {
    let world = World::new();
    world.write(".jan/agent/agent.toml", config("jan", &[hook(JAN_DENY)]));
    let run = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).env("HOME", "").run();
    assert_eq!(run.gist(), "ask reason=… notices=unreadable,untrusted");
}

#[test]
fn timeouts_default_to_a_minute_and_zero_is_a_second() {
    let world = World::new();
    world.give("jan", &[hook("a"), hook("b").with("timeout_secs", 0), hook("c").with("timeout_secs", 10)]);
    assert_eq!(world.list("").column("hooks", "timeout_secs"), ["60", "1", "10"]);
}
