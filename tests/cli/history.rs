//! `--log`, `--record` and `hookrun log`.

mod durability;
mod reading;

use std::path::PathBuf;

use crate::support::*;

const HISTORY: &str = "~/.local/state/hookrun/history";

fn calls(world: &World, arguments: &str) -> Vec<Value> {
    world.run(&format!("log --format json {arguments}")).exits(0).json()["calls"].as_array().unwrap().clone()
}

fn history_files(world: &World) -> Vec<PathBuf> {
    let mut files: Vec<_> = world.path(HISTORY).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn history_text(world: &World) -> String {
    history_files(world).iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn nothing_is_recorded_unless_asked() {
    let world = World::new();
    world.fire_ls("");
    world.hookrun("fire Stop").env("HOOKRUN_RECORD", "0").run().exits(0);
    assert!(!world.path(HISTORY).exists());
    assert_has(&world.run("log").exits(0).stdout, "--record");

    world.fire_ls("--record");
    world.hookrun("fire Stop").env("HOOKRUN_RECORD", "1").run().exits(0);
    assert_eq!(world.run("log --format json").column("calls", "event"), ["PreToolUse", "Stop"]);
}

#[test]
fn a_recorded_line_is_the_logs_line_with_the_payload() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    let payload = plus(bash("rm -r a"), json!({"session_id": "s1"}));
    let fire = world.hookrun("fire PreToolUse --host codex --record --log ../log").cwd(world.path("sub"));
    fire.stdin(payload.to_string()).run().exits(0);

    let [logged] = calls(&world, "log").try_into().unwrap();
    let place = json!({"host": "codex", "project": world.project, "cwd": world.path("sub"), "decision": "deny"});
    assert_includes(&logged, place);
    assert_eq!(logged.get("payload"), None);

    let [recorded] = calls(&world, "").try_into().unwrap();
    assert_includes(&recorded, plus(logged, json!({"time": recorded["time"], "history_version": 1})));
    assert_includes(&recorded["payload"], payload);
    let schema = world.run("schema history").exits(0).json();
    jsonschema::validate(&schema, &recorded).unwrap();
}

#[test]
fn the_history_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let world = World::new();
    world.write("full.json", durability::large_call("full", 40).to_string());
    world.shell("umask 0; hookrun fire PreToolUse --record <full.json; hookrun fire Stop --record").run().exits(0);
    let files = history_files(&world);
    assert_eq!(files.len(), 3, "a full file, the current one and the lock: {files:?}");
    for path in files.iter().chain([&world.path(HISTORY)]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn no_tools_result_is_recorded() {
    let world = World::new();
    let replacement = json!({"stdout": "RESULT", "stderr": "", "interrupted": false});
    world.script("replace.sh", &nested("PostToolUse", json!({"updatedToolOutput": replacement})));
    world.give("claude", &[hook("./replace.sh").on("PostToolUse")]);
    let with_result = plus(bash("cat key"), json!({"tool_response": "RESULT"}));
    assert_has(&world.fire("PostToolUse --record", with_result.clone()).stdout, "RESULT");
    world.fire("PostToolUse --record", plus(bash("cat key"), json!({"tool_result": "RESULT"})));
    world.fire("PostToolUseFailure --record", plus(bash("cat key"), json!({"error": "RESULT"})));
    world.fire("PostToolBatch --record", json!({"tool_calls": [with_result]}));
    let input = json!({"command": "cat key"});
    let copilots = json!({"toolName": "bash", "toolArgs": input, "toolResult": {"textResultForLlm": "RESULT"}});
    world.fire("postToolUse --host copilot --record", copilots);
    world.fire("postToolUse --host cursor --record", plus(call("Shell", input), json!({"tool_output": "RESULT"})));

    let text = history_text(&world);
    assert_eq!(text.lines().filter(|line| line.contains("cat key")).count(), 6, "{text}");
    assert!(!text.contains("RESULT"), "{text}");
}

#[test]
fn a_long_text_is_cut_and_marked_and_the_hook_gets_it_whole() {
    let world = World::new();
    world.give("claude", &[hook(spy("seen"))]);
    let content = "é".repeat(100_000);
    world.fire("PreToolUse --record", call("Write", json!({"content": content, "file_path": "/a"}))).exits(0);
    assert_eq!(world.seen("seen")["tool_input"]["content"], content);

    let [recorded] = calls(&world, "").try_into().unwrap();
    let kept = recorded["payload"]["tool_input"]["content"].as_str().unwrap();
    assert!(kept.len() <= 64 << 10 && kept.ends_with("é… [cut by hookrun from 200000 bytes]"));
    assert_eq!(recorded["payload"]["tool_input"]["file_path"], "/a");
    assert_eq!(recorded["payload_cut"], true);
}

#[test]
fn a_payload_that_only_hookruns_reader_takes_is_recorded_and_read_back() {
    let world = World::new();
    let nested = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    let input = format!(r#"{{"command":"echo \ud83d \u001b[2J","big":1e999,"deep":{nested}}}"#);
    let payload = format!(r#"{{"tool_name":"Bash","tool_input":{input}}}"#);
    world.hookrun("fire PreToolUse --record").stdin(payload).run().exits(0);
    assert_has(&world.run("log --format json").exits(0).stdout, &input);
    assert_has(&world.run("log").exits(0).stdout, r"\u{1b}[2J");
    world.run("test --replay").exits(0);
}

#[test]
fn a_deny_from_hookruns_own_failure_is_logged_and_recorded() {
    let world = World::new();
    let flags = "--host codex --log log --record";
    world.hookrun(&format!("fire PreToolUse {flags}")).stdin("not json").run().exits(0);
    world.fire(&format!("PreToolUse {flags} --config absent.json"), bash("ls")).exits(0);
    world.fire(&format!("PreToolUse {flags} --a-flag-of-a-later-release"), bash("ls")).exits(0);
    for source in ["log", ""] {
        let logged = calls(&world, source);
        assert_eq!(logged.len(), 3);
        for call in logged {
            assert_includes(&call, json!({"decision": "deny", "host": "codex", "project": world.project}));
        }
    }
}

#[test]
fn a_version_1_history_opens_whole_and_new_lines_have_its_keys() {
    let world = World::new();
    let fixture =
        include_str!("../fixtures/history/v1.jsonl").replace("/home/you/app", world.project.to_str().unwrap());
    world.write(&format!("{HISTORY}/00000001.jsonl"), &fixture);
    let stored: Vec<Value> = fixture.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(calls(&world, ""), stored);
    assert_has(&world.run("test --replay").exits(1).stdout, "3 calls replayed: 1 decision differs");

    world.fire_ls("--record");
    let all = calls(&world, "");
    assert_eq!(all.len(), stored.len() + 1);
    for key in stored[0].as_object().unwrap().keys() {
        assert!(all.iter().all(|call| call.get(key).is_some()), "{key}");
    }
}
