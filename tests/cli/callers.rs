//! What an agent's author uses: a profile, a session and permission rules.

mod permissions;
mod profile;
mod session;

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

#[test]
fn the_manual_lists_the_keys_that_the_schema_asks_for() {
    let manual = std::fs::read_to_string(checkout().join("docs/fire.md")).unwrap();
    let schema = World::new().run("schema payload").json();
    let listed = |names: Vec<&str>| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let mut table = String::new();
    for (event, keys) in schema["$defs"].as_object().unwrap() {
        let is_own = |name: &&str| !["session_id", "cwd", "transcript_path"].contains(name);
        let to_send: Vec<&str> =
            keys["x-send"].as_array().unwrap().iter().filter_map(Value::as_str).filter(is_own).collect();
        let all = keys["properties"].as_object().unwrap().keys().map(String::as_str).filter(is_own);
        let others = all.filter(|name| !to_send.contains(name)).collect();
        table += &format!("| `{event}` | {} | {} |\n", listed(to_send.clone()), listed(others));
    }
    assert!(manual.contains(&table), "docs/fire.md should have these rows:\n{table}");
}
