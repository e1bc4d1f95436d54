use crate::support::*;

#[test]
fn both_forms_of_an_answer_before_a_tool() {
    let nested_ask = json!({"decision": "allow", "reason": "top", "hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "nested"}});
    World::new().check_answers(
        "claurst",
        "PreToolUse",
        &[
            (DENY, "deny reason=NO"),
            ("exit 1", "none notices=exit"),
            (&format!("{JAN_DENY}; exit 1"), "none notices=exit"),
            (&say(json!({"decision": "allow"})), "allow"),
            (&say(json!({"decision": "approve"})), "allow"),
            (&say(json!({"decision": "ask", "reason": "R"})), "ask reason=R"),
            (&say(json!({"decision": "block", "reason": "R"})), "deny reason=R"),
            (&say(json!({"decision": "maybe"})), "none notices=bad-output"),
            (&say(nested_ask), "ask reason=nested"),
            (
                &say(json!({"updatedInput": {"command": "make"}, "additionalContext": "C"})),
                r#"none input={"command":"make"} context=C"#,
            ),
            (&say(json!({"systemMessage": "M", "suppressOutput": true})), "none"),
            (&say(json!({"continue": false})), "none notices=bad-output"),
            ("echo plain", "none"),
            (&format!("echo checking; {JAN_DENY}"), "none notices=bad-output"),
        ],
    );
}

#[test]
fn what_a_block_and_plain_text_mean_on_each_event() {
    for (event, blocked, text) in [
        ("PostToolUse", "none feedback=NO", "none"),
        ("UserPromptSubmit", "deny reason=NO", "none context=hello"),
        ("Stop", "deny reason=NO", "none"),
        ("SubagentStop", "deny reason=NO", "none"),
        ("PostModelTurn", "deny reason=NO", "none"),
        ("SessionStart", "none notices=exit", "none context=hello"),
        ("SessionEnd", "none notices=exit", "none"),
        ("PreCompact", "none notices=exit", "none"),
    ] {
        World::new().check_answers("claurst", event, &[(DENY, blocked), ("echo hello", text)]);
    }
}

#[test]
fn a_notification_is_not_waited_for() {
    let world = World::new();
    world.give("claurst", &[hook(format!("{}; {}", spy("note"), sleeper("pid"))).on("Notification")]);
    assert_eq!(world.fire("Notification", json!({"message": "hi"})).outcomes(), ["async"]);
    assert!(signal(&world.pid("pid"), "KILL"));
    assert_eq!(world.seen("note")["message"], "hi");
}

#[test]
fn all_hooks_run_with_the_same_input_and_their_answers_merge() {
    let world = World::new();
    let rewrite =
        |command: &str| hook(say(json!({"updatedInput": {"command": command}, "additionalContext": command})));
    world.give("claurst", &[rewrite("a"), rewrite("b"), hook(spy("last"))]);
    assert_eq!(world.fire_ls("").gist(), r#"none input={"command":"b"} context=a,b"#);
    assert_eq!(world.seen("last")["tool_input"], json!({"command": "ls"}));
    world.give(
        "claurst",
        &[hook(DENY), hook(say(json!({"decision": "ask", "reason": "hm"}))), hook("echo two >&2; exit 2")],
    );
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO\ntwo");
}

#[test]
fn the_four_forms_of_a_matcher() {
    World::new().check_matchers(
        "claurst",
        &[
            ("", "X", true),
            ("*", "X", true),
            ("Edit|Write", "Write", true),
            ("Edit", "NotebookEdit", false),
            ("bash", "Bash", false),
            ("book.*", "NotebookEdit", true),
            ("^mcp__", "mcp__a__b", true),
            ("^mcp__", "xmcp__", false),
            ("*Edit", "BatchEdit", true),
            ("*Edit", "Read", false),
        ],
    );
}

#[test]
fn three_other_events_have_a_subject_and_the_rest_ignore_a_matcher() {
    for (event, key, runs) in
        [("SessionStart", "source", 1), ("SessionEnd", "reason", 1), ("PreCompact", "trigger", 1), ("Stop", "x", 2)]
    {
        let world = World::new();
        world.give("claurst", &[hook(mark(event)).on(event).matching("this")]);
        for value in ["this", "that"] {
            world.fire(event, json!({key: value}));
        }
        assert_eq!(world.marks().len(), runs, "{event}");
    }
}

#[test]
fn config_hooks_then_top_level_then_plugins_by_name() {
    let world = World::new();
    let named = || settings("claurst", &[hook(mark("$CLAUDE_PLUGIN_NAME"))]);
    let top = settings("claurst", &[hook(mark("top"))]);
    world.write_json(
        "~/.claurst/settings.json",
        plus(top, json!({"config": settings("claurst", &[hook(mark("config"))])})),
    );
    world.write_json("~/.claurst/plugins/1/plugin.json", plus(named(), json!({"name": "inline"})));
    world.write_json(
        "~/.claurst/plugins/2/plugin.json",
        json!({"name": "wrapped", "hooks": plus(named(), json!({"description": "d"}))}),
    );
    world.write_json("~/.claurst/plugins/3/plugin.json", json!({"name": "file"}));
    world.write("~/.claurst/plugins/3/hooks/hooks.json", config("claurst", &[hook(r#""$CLAUDE_PLUGIN_ROOT"/go.sh"#)]));
    world.script("~/.claurst/plugins/3/go.sh", &mark("file"));
    assert_eq!(world.fire_ls("").gist(), "none");
    assert_eq!(world.marks(), ["config", "top", "file", "inline", "wrapped"]);
}

#[test]
fn a_projects_hooks_and_plugins_never_run() {
    let world = World::new();
    world.write(".claurst/settings.json", config("claurst", &[hook(DENY)]));
    world.write_json(".claurst/plugins/p/plugin.json", plus(settings("claurst", &[hook(DENY)]), json!({"name": "p"})));
    world.trust();
    assert_eq!(world.fire_ls("--trust-project").gist(), "none notices=project-hooks,project-hooks");
    assert_eq!(world.fire_ls("--fail-closed").decision(), "deny");
}

#[test]
fn other_events_other_types_and_the_old_shape_are_skipped_singly() {
    let world = World::new();
    let groups = json!([
        {"hooks": [{"type": "prompt", "prompt": "ok?"}]},
        {"command": "true", "tool_filter": "Bash", "blocking": true},
        {"hooks": [{"command": DENY, "timeout": 0}]},
    ]);
    world.write_json(
        "~/.claurst/settings.json",
        json!({"hooks": {"Setup": [{"hooks": [{"command": "true"}]}], "PreToolUse": groups}}),
    );
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO notices=unknown-event,unsupported,shape");
    assert_eq!(world.list("").column("hooks", "timeout_secs"), ["60", "60"]);
}

#[test]
fn each_event_has_its_keys() {
    let world = World::new();
    let response = |is_error| plus(bash("ls"), json!({"tool_response": {"content": "text", "is_error": is_error}}));
    for (fired, event, given, own) in [
        ("PreToolUse", "PreToolUse", bash("ls"), bash("ls")),
        ("PostToolUse", "PostToolUse", plus(bash("ls"), json!({"tool_response": "text"})), response(false)),
        ("PostToolUseFailure", "PostToolUse", plus(bash("ls"), json!({"error": "text"})), response(true)),
        ("UserPromptSubmit", "UserPromptSubmit", json!({"prompt": "hi"}), json!({"prompt": "hi"})),
        (
            "Stop",
            "Stop",
            json!({"stop_hook_active": true}),
            json!({"stop_hook_active": true, "last_assistant_message": ""}),
        ),
        ("SubagentStop", "SubagentStop", json!({}), json!({"stop_hook_active": false})),
        ("PreCompact", "PreCompact", json!({"trigger": "auto"}), json!({"trigger": "auto", "custom_instructions": ""})),
        ("PostModelTurn", "PostModelTurn", json!({}), json!({"last_assistant_message": ""})),
    ] {
        world.give("claurst", &[hook(spy("claurst")).on(event)]);
        world.fire(fired, plus(given, json!({"session_id": "s"})));
        assert_includes(
            &world.seen("claurst"),
            plus(own, json!({"session_id": "s", "cwd": world.project, "hook_event_name": event})),
        );
    }
}

#[test]
fn hooks_start_in_the_agents_folder() {
    let world = World::new();
    world.script("~/check.sh", &mark("$PWD|$CLAUDE_PROJECT_DIR"));
    world.give("claurst", &[hook("~/check.sh")]);
    world.write("sub/file", "");
    world.fire("PreToolUse", plus(bash("ls"), json!({"cwd": world.path("sub")})));
    assert_eq!(world.marks(), [format!("{0}/sub|{0}", world.project.display())]);
}

#[test]
fn a_child_that_holds_a_pipe_counts_as_running_and_is_killed() {
    let world = World::new();
    world.give("claurst", &[hook(format!("{} &", sleeper("pid"))).with("timeout", 2)]);
    assert_eq!(world.fire_ls("").gist(), "none notices=timeout");
    wait_until("the child is dead", || !is_alive(&world.pid("pid")));
}

#[test]
fn a_guard_for_powershell_or_for_bash_sees_a_powershell_call() {
    World::new().check_matchers("claurst", &[("PowerShell", "PowerShell", true), ("Bash", "PowerShell", true)]);
}
