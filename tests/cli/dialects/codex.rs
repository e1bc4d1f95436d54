use crate::support::*;

#[test]
fn one_key_too_many_or_no_reason_voids_a_deny() {
    let deny = json!({"permissionDecision": "deny", "permissionDecisionReason": "R"});
    let rewrite = json!({"permissionDecision": "allow", "updatedInput": {"command": "pwd"}});
    World::new().check_answers(
        "codex",
        "PreToolUse",
        &[
            (DENY, "deny reason=NO"),
            ("exit 2", "none notices=exit"),
            ("exit 1", "none notices=exit"),
            (&nested("PreToolUse", deny.clone()), "deny reason=R"),
            (&nested("PreToolUse", plus(deny, json!({"extra": 1}))), "none notices=bad-output"),
            (&nested("PreToolUse", json!({"permissionDecision": "deny"})), "none notices=bad-output"),
            (&nested("PreToolUse", json!({"permissionDecision": "ask"})), "none notices=bad-output"),
            (&nested("PreToolUse", rewrite), r#"none input={"command":"pwd"}"#),
        ],
    );
}

#[test]
fn a_block_after_a_tool_takes_the_results_place() {
    World::new().check_answers("codex", "PostToolUse", &[(DENY, "none result=NO feedback=NO")]);
}

#[test]
fn hooks_load_from_toml_too() {
    let world = World::new();
    world.write("~/.codex/config.toml", toml::to_string(&settings("codex", &[hook(DENY).matching("Bash")])).unwrap());
    assert_eq!(world.fire_ls("--dialect claude").gist(), "none");
    assert_eq!(world.fire_ls("--dialect codex").gist(), "deny reason=NO");
}

#[test]
fn a_write_arrives_as_a_patch() {
    let world = World::new();
    world.give("codex", &[hook(spy("codex")).matching("Edit|Write")]);
    world.fire("PreToolUse --dialect codex", call("Write", json!({"file_path": "/a", "content": "x\n"})));
    let patch = "*** Begin Patch\n*** Add File: /a\n+x\n*** End Patch\n";
    assert_includes(&world.seen("codex"), call("apply_patch", json!({"command": patch})));
}

#[test]
fn the_newest_version_of_an_enabled_plugin_runs_with_its_folders() {
    let world = World::new();
    for version in ["1.9.0", "1.10.0"] {
        let hooks = config("codex", &[hook(mark("${PLUGIN_ROOT##*/} ${PLUGIN_DATA##*/}"))]);
        world.write(&format!("~/.codex/plugins/cache/m/p/{version}/hooks/hooks.json"), hooks);
    }
    for is_on in [true, false] {
        world.write("~/.codex/config.toml", format!("[plugins.'p@m']\nenabled = {is_on}\n"));
        world.fire_ls("--dialect codex");
    }
    assert_eq!(world.marks(), ["1.10.0 p-m"]);
}

#[test]
fn one_hook_or_all_can_be_switched_off() {
    let world = World::new();
    let file = world.give("codex", &[hook("a"), hook("b")]);
    world
        .write("~/.codex/config.toml", format!("[hooks.state.'{}:pre_tool_use:1:0']\nenabled = false", file.display()));
    assert_eq!(world.list("--dialect codex").statuses(), ["active", "disabled"]);
    world.write("~/.codex/config.toml", "[features]\nhooks = false");
    assert_eq!(world.list("--dialect codex").statuses(), ["disabled"; 2]);
}

#[test]
fn agent_is_an_alias_of_spawn_agent() {
    World::new().check_matchers("codex", &[("Agent", "Agent", true), ("spawn_agent", "Agent", true)]);
}
