use crate::support::*;

#[test]
fn output_that_is_not_json_denies() {
    World::new().check_answers(
        "cursor",
        "PreToolUse=beforeShellExecution",
        &[
            (&say(json!({"permission": "deny", "agent_message": "R"})), "deny reason=R"),
            (&say(json!({"permission": "ask"})), "ask"),
            (&say(json!({"permission": "allow"})), "none"),
            (DENY, "deny reason=NO"),
            ("exit 1", "none notices=exit"),
            ("echo '{'", "deny reason=… notices=bad-output"),
        ],
    );
}

#[test]
fn a_shell_hook_matches_the_command_and_may_fail_closed() {
    let world = World::new();
    let guard = hook(format!("{}; exit 1", spy("cursor"))).on("beforeShellExecution").matching("curl|wget");
    world.give("cursor", &[guard.with("failClosed", true)]);
    assert_eq!(world.fire_ls("--dialect cursor").gist(), "none");
    assert_eq!(world.fire("PreToolUse --dialect cursor", call("Read", json!({"command": "curl"}))).gist(), "none");
    assert_eq!(world.fire("PreToolUse --dialect cursor", bash("curl x")).decision(), "deny");
    assert_includes(&world.seen("cursor"), json!({"command": "curl x", "workspace_roots": [world.project]}));
}

#[test]
fn a_follow_up_keeps_the_agent_working_up_to_the_loop_limit() {
    let world = World::new();
    world.give("cursor", &[hook(say(json!({"followup_message": "more"}))).on("stop").with("loop_limit", 2)]);
    assert_eq!(world.fire("Stop --dialect cursor", json!({"loop_count": 1})).gist(), "deny reason=more");
    assert_eq!(world.fire("Stop --dialect cursor", json!({"loop_count": 2})).gist(), "none notices=bad-output");
}

#[test]
fn a_plugins_relative_script_is_in_the_plugin() {
    let world = World::new();
    world.script("plugin/hooks/guard.sh", DENY);
    world.write("plugin/hooks/hooks.json", config("cursor", &[hook("./hooks/guard.sh")]));
    assert_eq!(world.fire_ls("--config cursor:plugin/hooks/hooks.json").gist(), "deny reason=NO");
}

#[test]
fn a_read_guard_gets_the_files_text() {
    let world = World::new();
    world.write("notes", "SECRET");
    world.give("cursor", &[hook(format!("grep -q SECRET && {{ {DENY}; }}")).on("beforeReadFile")]);
    let read = call("Read", json!({"file_path": "notes"}));
    assert_eq!(
        world.fire("PreToolUse --dialect cursor --config ../home/.cursor/hooks.json", read).gist(),
        "deny reason=NO"
    );
    assert_eq!(world.list("--dialect cursor --event beforeReadFile").statuses(), ["active"]);
}

#[test]
fn claude_codes_ways_to_refuse_count_and_so_does_an_object_after_text() {
    let nested_deny = json!({"permission": "allow", "hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "R"}});
    let block = say(json!({"decision": "block", "reason": "R"}));
    let world = World::new();
    world.check_answers(
        "cursor",
        "PreToolUse=preToolUse",
        &[
            (&block, "deny reason=R"),
            (&say(json!({"continue": false, "stopReason": "R"})), "deny reason=R"),
            (&say(nested_deny), "deny reason=R"),
            (
                &format!("echo checking; {}", say(json!({"permission": "deny", "user_message": "R", "more": {}}))),
                "deny reason=R",
            ),
            ("echo R; echo ignored >&2; exit 2", "deny reason=R"),
        ],
    );
    world.check_answers(
        "cursor",
        "UserPromptSubmit=beforeSubmitPrompt",
        &[(&format!("echo a; {block}"), "deny reason=R")],
    );
}

#[test]
fn an_edit_has_its_text_as_content() {
    let world = World::new();
    world.give("cursor", &[hook(spy("cursor")).matching("Write")]);
    world.fire("PreToolUse", call("Edit", json!({"file_path": "a", "old_string": "x", "new_string": "y"})));
    assert_eq!(world.seen("cursor")["tool_input"]["content"], "y");
}

#[test]
fn one_fault_costs_the_whole_file_in_cursor_and_only_itself_in_hookrun() {
    let world = World::new();
    let guard = || hook(DENY).on("beforeShellExecution");
    let with = |other: Hook| settings("cursor", &[guard(), other]);
    let says_dropped = || world.run("status cursor").stdout.contains("Cursor drops all of");
    world.write_json(".cursor/hooks.json", with(hook("true").on("stop")));
    assert!(!says_dropped());
    for file in [
        with(hook("curl https://example.com").on("stop")),
        with(hook("true").on("stop").with("timeout", 0)),
        with(hook("true").on("afterEdit")),
        with(hook("true").on("postToolUse").matching("(")),
        json!({"hooks": settings("cursor", &[guard()])["hooks"]}),
    ] {
        world.write_json(".cursor/hooks.json", file.clone());
        assert!(says_dropped(), "{file}: {}", world.run("status cursor").stdout);
        assert_eq!(world.fire_ls("--trust-project").decision(), "deny", "{file}");
    }
    std::fs::remove_file(world.path(".cursor/hooks.json")).unwrap();
    let elsewhere = world.write_json("hooks.json", with(hook("true").on("stop")));
    std::os::unix::fs::symlink(elsewhere, world.path(".cursor/hooks.json")).unwrap();
    assert!(says_dropped());
}
