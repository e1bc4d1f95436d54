//! What an agent's author uses: a profile, a session and permission rules.

mod permissions;
mod profile;
mod readings;
mod session;
mod shapes;

use crate::support::*;

fn profile_flag() -> String {
    format!("--profile '{}'", checkout().join("tests/fixtures/profile/v1.toml").display())
}

#[test]
fn all_hooks_of_a_call_get_the_same_new_tool_use_id() {
    let world = World::new();
    world.give("claude", &[hook(spy("first")), hook(spy("second"))]);
    let ids = || {
        world.fire_ls("");
        ["first", "second"].map(|name| world.seen(name)["tool_use_id"].as_str().unwrap().to_owned())
    };
    let [first, second] = ids();
    assert_eq!(first, second);
    assert_ne!(first, ids()[0]);
}

#[test]
fn the_calls_of_a_batch_are_translated() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude")).on("PostToolBatch")]);
    let flags = format!("PostToolBatch {}", profile_flag());
    world.fire(&flags, json!({"tool_calls": [call("run_command", json!({"cmd": "ls"}))]}));
    assert_includes(&world.seen("claude")["tool_calls"][0], bash("ls"));
    assert_eq!(world.fire(&flags, json!({"tool_calls": ["ls"]})).error(), "payload");
}

#[test]
fn a_replaced_result_comes_back_as_text_too() {
    let world = World::new();
    let output = json!({"stdout": "hidden", "stderr": "", "interrupted": false});
    world.give("claude", &[hook(nested("PostToolUse", json!({"updatedToolOutput": output}))).on("PostToolUse")]);
    let run = world.fire("PostToolUse", plus(bash("env"), json!({"tool_response": "secret"})));
    assert_includes(&run.json(), json!({"updated_result": output, "updated_result_text": "hidden"}));
}
