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
