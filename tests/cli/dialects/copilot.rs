use crate::support::*;

#[test]
fn any_failure_denies_a_tool() {
    World::new().check_answers(
        "copilot",
        "PreToolUse=preToolUse",
        &[
            (&say(json!({"permissionDecision": "deny", "permissionDecisionReason": "R"})), "deny reason=R"),
            (&say(json!({"modifiedArgs": {"command": "pwd"}})), r#"none input={"command":"pwd"}"#),
            (DENY, "deny reason=…"),
            ("exit 1", "deny reason=… notices=exit"),
            ("echo '{'", "none notices=bad-output"),
        ],
    );
}

#[test]
fn the_spelling_of_the_event_picks_the_style_of_the_payload() {
    let world = World::new();
    world.give("copilot", &[hook(spy("camel")).matching("bash"), hook(spy("snake")).on("PreToolUse").matching("Bash")]);
    world.fire_ls("--dialect copilot");
    assert_includes(&world.seen("camel"), json!({"toolName": "bash", "toolArgs": {"command": "ls"}}));
    assert_includes(&world.seen("snake"), bash("ls"));
}

#[test]
fn a_handler_has_its_own_folder_and_variables() {
    let world = World::new();
    world.write("tools/file", "");
    let handler = json!({"bash": mark("${PWD##*/} $LEVEL"), "cwd": "tools", "env": {"LEVEL": "high"}});
    world.write_json(".github/hooks/a.json", json!({"version": 1, "hooks": {"preToolUse": [handler]}}));
    world.fire_ls("--dialect copilot --trust-project");
    assert_eq!(world.marks(), ["tools high"]);
}
