//! What an agent's author uses: a profile, a session and permission rules.

mod permissions;
mod profile;
mod session;

use snapbox::data::DataFormat;
use snapbox::{Assert, Data};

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

/// `make generate` rewrites the table.
#[test]
fn the_generated_table_of_payload_keys_is_current() {
    const HEADER: &str = "| Event | Send | Filled in unless you send them |\n|---|---|---|\n";
    const ON_EVERY_EVENT: [&str; 3] = ["session_id", "cwd", "transcript_path"];

    let schema = World::new().run("schema payload").json();
    let mut rows = String::new();
    for (event, keys) in schema["$defs"].as_object().unwrap() {
        let (mut to_send, mut filled_in) = (Vec::new(), Vec::new());
        for name in keys["properties"].as_object().unwrap().keys() {
            if ON_EVERY_EVENT.contains(&name.as_str()) {
                continue;
            }
            let is_to_send = keys["x-send"].as_array().unwrap().contains(&json!(name));
            let column = if is_to_send { &mut to_send } else { &mut filled_in };
            column.push(format!("`{name}`"));
        }
        rows += &format!("| `{event}` | {} | {} |\n", to_send.join(", "), filled_in.join(", "));
    }
    assert_has(&rows, "| `PreToolUse` | `tool_name`, `tool_input`");

    let path = checkout().join("docs/fire.md");
    let manual = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = manual.split_once(HEADER).unwrap();
    let after = &rest[rest.find("\n## ").unwrap()..];
    let committed = Data::read_from(&path, Some(DataFormat::Text)).raw();
    Assert::new().action_env("SNAPSHOTS").eq(Data::text(format!("{before}{HEADER}{rows}{after}")).raw(), committed);
}
