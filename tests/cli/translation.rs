//! Each hook sees its own agent's spelling of a call, and the caller gets its own back.

use crate::support::*;

const PATCH: &str = "*** Begin Patch\n*** Add File: new.txt\n+a\n*** Update File: old.txt\n*** Move to: moved.txt\n@@\n-x\n+y\n*** Delete File: gone.txt\n*** End Patch\n";

fn seen_by(dialect: &str, payload: Value) -> Value {
    let world = World::new();
    world.give(dialect, &[hook(spy("spy"))]);
    world.fire(&format!("PreToolUse --dialect {dialect}"), payload);
    let seen = world.seen("spy");
    call(seen["tool_name"].as_str().unwrap(), seen["tool_input"].clone())
}

fn edits() -> Value {
    let edits = json!([{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": "secret"}]);
    call("edit", json!({"path": "/a", "edits": edits}))
}

#[test]
fn one_write_in_each_spelling() {
    let spellings = [
        ("claude", call("Write", json!({"file_path": "/a", "content": "é", "mode": 7}))),
        ("jcode", call("write", json!({"file_path": "/a", "content": "é", "mode": 7}))),
        ("agents", call("write_file", json!({"path": "/a", "contents": "é", "mode": 7}))),
        ("jan", call("write", json!({"path": "/a", "content": "é", "mode": 7}))),
    ];
    for (_, given) in &spellings {
        for (dialect, own) in &spellings {
            assert_eq!(seen_by(dialect, given.clone()), *own);
        }
    }
}

#[test]
fn one_edit_reaches_jan_as_a_list() {
    let edit = call("Edit", json!({"file_path": "/a", "old_string": "a", "new_string": "b"}));
    assert_eq!(
        seen_by("jan", edit),
        call("edit", json!({"path": "/a", "edits": [{"old_string": "a", "new_string": "b"}]}))
    );
}

#[test]
fn an_argv_becomes_a_quoted_command() {
    assert_eq!(seen_by("claude", call("run", json!({"argv": ["rm", "a b"]}))), bash("rm 'a b'"));
}

#[test]
fn a_real_name_is_kept_and_an_alias_is_not() {
    assert_eq!(seen_by("claude", call("PowerShell", json!({})))["tool_name"], "PowerShell");
    assert_eq!(seen_by("claude", call("Task", json!({})))["tool_name"], "Agent");
}

#[test]
fn a_rewrite_comes_back_in_the_callers_spelling() {
    let world = World::new();
    world.give("claurst", &[hook(say(json!({"updatedInput": {"file_path": "/b", "content": "y"}})))]);
    let run = world.fire("PreToolUse", call("write_file", json!({"path": "/a", "contents": "x"})));
    assert_eq!(run.json()["updated_input"], json!({"path": "/b", "contents": "y"}));
}

#[test]
fn each_edit_of_a_list_is_judged() {
    let world = World::new();
    world.give("claurst", &[hook(format!("if grep -q secret; then {DENY}; fi")).matching("Edit")]);
    assert_eq!(world.fire("PreToolUse", edits()).outcomes(), ["ok", "denied"]);
    assert_eq!(world.fire("PreToolUse", call("edit", json!({"path": "/a", "edits": []}))).outcomes(), ["ok"]);
}

#[test]
fn to_allow_one_part_is_not_to_allow_the_call_and_to_rewrite_one_denies() {
    let world = World::new();
    let allow = say(json!({"decision": "allow"}));
    for (command, decision) in [
        (allow.clone(), "allow"),
        (format!("grep -q secret || {allow}"), "none"),
        (say(json!({"updatedInput": {"file_path": "/b"}})), "deny"),
    ] {
        world.give("claurst", &[hook(command)]);
        assert_eq!(world.fire("PreToolUse", edits()).decision(), decision);
    }
}

#[test]
fn a_file_guard_sees_each_file_of_a_patch_by_its_absolute_path() {
    let world = World::new();
    world.give("claurst", &[hook("cat >>\"$HOME/marks\"").matching("Write|Edit")]);
    world.fire("PreToolUse", call("apply_patch", json!({"command": PATCH})));
    let seen = world.marks().into_iter().map(|line| serde_json::from_str::<Value>(&line).unwrap());
    let mut paths: Vec<_> = seen.map(|seen| seen["tool_input"]["file_path"].as_str().unwrap().to_owned()).collect();
    paths.sort();
    assert_eq!(
        paths,
        ["gone.txt", "moved.txt", "new.txt", "old.txt"].map(|name| world.path(name).display().to_string())
    );
}

#[test]
fn a_result_takes_each_dialects_shape() {
    let world = World::new();
    for dialect in ["claude", "jan"] {
        world.give(dialect, &[hook(spy(dialect)).on("PostToolUse")]);
    }
    let streams =
        json!({"stdout": "out", "stderr": "", "interrupted": false, "isImage": false, "noOutputExpected": false});
    for result in [json!("out"), streams.clone(), json!({"content": "out", "is_error": false})] {
        world.fire("PostToolUse", plus(bash("ls"), json!({"tool_response": result})));
        assert_eq!(
            (&world.seen("claude")["tool_response"], &world.seen("jan")["tool_result"]),
            (&streams, &json!("out"))
        );
    }
}

#[test]
fn no_stray_key_or_line_hides_a_file_of_a_split_call() {
    let world = World::new();
    world.give("claude", &[hook(format!(r#"if grep -q '"file_path":"[^"]*infra'; then {DENY}; fi"#))]);
    let diff = "--- a/infra/x\n+++ b/infra/x\n@@\n-a\n+b\n--- a/doc\n+++ b/doc\n@@\n *** Update File: other\n";
    for payload in [
        call("BatchEdit", json!({"file_path": "doc", "edits": [{"file_path": "infra/x"}, {"file_path": "infra/y"}]})),
        call("edit", json!({"path": "infra/x", "edits": [{"path": "doc"}]})),
        call("ApplyPatch", json!({"patch": diff})),
    ] {
        assert_eq!(world.fire("PreToolUse", payload).gist(), "deny reason=NO");
    }
}

#[test]
fn every_dialects_file_guard_sees_a_codex_patch() {
    for (dialect, matcher) in [
        ("copilot", "edit|create"),
        ("cursor", "Write"),
        ("gemini", "write_file"),
        ("jan", "write"),
        ("agents", "write_file"),
    ] {
        let world = World::new();
        world.give(dialect, &[hook(format!("grep -q new.txt && {}; echo {{}}", mark("seen"))).matching(matcher)]);
        world.fire(&format!("PreToolUse --dialect {dialect}"), call("apply_patch", json!({"command": PATCH})));
        assert_eq!(world.marks(), ["seen"], "{dialect}");
        assert_eq!(world.list("--dialect all --tool apply_patch").statuses(), ["active"]);
    }
}

#[test]
fn a_rewrite_that_is_not_an_object_denies() {
    let double_encoded = say(json!({"updatedInput": r#"{"command":"ls"}"#}));
    World::new().check_answers("claurst", "PreToolUse", &[(&double_encoded, "deny reason=…")]);
}

#[test]
fn a_null_is_no_key_and_an_insert_is_a_whole_edit() {
    let editor = |input| seen_by("claude", call("str_replace_editor", input));
    let view = editor(json!({"command": "view", "path": "/a", "file_text": null, "old_str": ""}));
    assert_eq!(view["tool_name"], "Read");
    for key in ["new_str", "insert_text"] {
        let insert = editor(json!({"command": "insert", "path": "/a", key: "x", "old_str": null, "view_range": null}));
        assert_eq!(
            insert,
            call("Edit", json!({"command": "insert", "file_path": "/a", "old_string": "", "new_string": "x"}))
        );
    }
    // To an MCP server a null may mean "clear it".
    let mcp = seen_by("claude", call("mcp_git_hub__assign", json!({"to": null})));
    assert_eq!(mcp, call("mcp__git_hub__assign", json!({"to": null})));
}

#[test]
fn an_edits_result_has_the_lines_that_changed() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude")).on("PostToolUse")]);
    let edit = call("edit", json!({"path": "a", "old_str": "old", "new_str": "new"}));
    for (file, start, lines) in [
        ("1\n2\n3\n4\nis new\n", 2, json!([" 2", " 3", " 4", "-is old", "+is new"])),
        ("new\nnew\n", 1, json!(["-old", "+new"])),
    ] {
        world.write("a", file);
        world.fire("PostToolUse", plus(edit.clone(), json!({"tool_response": "Edited"})));
        assert_includes(
            &world.seen("claude")["tool_response"]["structuredPatch"][0],
            json!({"newStart": start, "lines": lines}),
        );
    }
}

#[test]
fn a_tool_that_only_the_hooks_agent_has_answers_to_its_aliases_there() {
    let world = World::new();
    world.give("codex", &[hook(DENY).matching("Agent")]);
    assert_eq!(world.fire("PreToolUse", call("spawn_agent", json!({"message": "go"}))).decision(), "deny");
}
