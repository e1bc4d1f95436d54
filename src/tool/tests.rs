use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{Form, Key, Kind, Mcp, Part, Places, Tool, ToolCall, ToolNames, Vocabulary, result_text};
use crate::agent;
use crate::agent::DIALECTS;
use crate::base::json::Json;
use crate::run::caller::Caller;

/// An absolute path on any system, in which nothing exists.
fn folder() -> &'static Path {
    Path::new(if cfg!(windows) { r"C:\no-such-project" } else { "/no-such-project" })
}

fn call(name: &str, input: Value) -> ToolCall {
    Caller::standard().tool_call(name, input.into(), folder()).unwrap()
}

fn host_call(vocabulary: &'static Vocabulary, name: &str, input: Value) -> ToolCall {
    let names = ToolNames { own: Some(vocabulary), ..Caller::standard().tool_names() };
    ToolCall::new(name, input.into(), Places::at(folder()).into(), names).unwrap()
}

fn tools_of(dialect: &str) -> &'static Vocabulary {
    &agent::dialect_named(dialect).unwrap().tools
}

fn value(json: &Json) -> Value {
    serde_json::to_value(json).unwrap()
}

fn seen_by(dialect: &str, call: &ToolCall) -> Vec<Value> {
    call.parts(tools_of(dialect)).iter().map(|part| json!([part.name, value(&part.input)])).collect()
}

/// What the caller gets back when a hook of `dialect` changes one key.
fn rewritten(call: &ToolCall, dialect: &str, key: &str, new: &str) -> Result<Value, String> {
    let part = call.parts(tools_of(dialect)).remove(0);
    let mut rewrite = value(&part.input);
    rewrite[key] = new.into();
    call.restore(&part, rewrite.into(), None).map(|input| value(&input))
}

#[test]
fn the_keys_tell_a_write_an_edit_and_a_patch_apart() {
    let patch = "*** Begin Patch\n*** Add File: a\n+x\n";
    for (name, input, kind) in [
        ("Write", json!({"file_path": "a", "content": "x"}), Kind::Write),
        ("Write", json!({"file_path": "a", "old_string": "x", "new_string": "y"}), Kind::Edit),
        ("Write", json!({"file_path": "a", "content": "x", "old_string": "stray"}), Kind::Write),
        ("Write", json!({"file_path": "a", "content": patch}), Kind::Write),
        ("str_replace_editor", json!({"command": "create", "path": "a", "file_text": "x"}), Kind::Write),
        ("str_replace_editor", json!({"command": "view", "path": "a"}), Kind::Read),
        ("Edit", json!(patch), Kind::Patch),
        ("Edit", json!({"input": patch}), Kind::Patch),
    ] {
        assert_eq!(call(name, input.clone()).kind(), Some(kind), "{name} {input}");
    }
}

#[test]
fn the_names_of_later_agents_are_not_standard() {
    for name in
        ["monitor", "notebook_edit", "agent", "spawn_agent", "invoke_agent", "subagent", "run_command", "webfetch"]
    {
        assert_eq!(call(name, json!({"command": "ls"})).kind(), None, "{name}");
    }
}

#[test]
fn a_call_lacks_what_guards_read_only_if_no_ordinary_form_has_it() {
    let patch = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n";
    for (name, input, is_missing) in [
        ("Bash", json!({"command": ""}), false),
        ("shell", json!({"command": ["ls", "-l"]}), false),
        ("run", json!({"argv": ["ls"]}), false),
        ("shell", json!({"cmd": "ls"}), true),
        ("Bash", json!({"command": 7}), true),
        ("Bash", json!("ls"), true),
        ("Grep", json!({}), true),
        ("Read", json!({"file": "a"}), true),
        ("Write", json!({"file_path": ""}), true),
        ("Write", json!({"file_path": "a"}), false),
        ("write_file", json!({"path": "a", "text": "x"}), true),
        ("BatchEdit", json!({"edits": [{"file_path": "a"}, {"old_string": "x"}]}), true),
        ("apply_patch", json!({"input": patch}), false),
        ("apply_patch", json!({"command": ["apply_patch", patch]}), false),
        ("apply_patch", json!({"command": "change x"}), true),
        ("web_fetch", json!({"prompt": "look it up"}), true),
        ("my_tool", json!({}), false),
        ("Bash", json!({"command": []}), true),
        ("run", json!({"argv": []}), true),
        ("Write", json!({"file_path": "a", "lines": ["x"]}), true),
        ("Write", json!({"file_path": "a", "body": {"text": "x"}}), true),
        ("Write", json!({"file_path": "a", "lines": [], "mode": 420}), false),
        ("Write", json!({"file_path": "a", "content": "x", "tags": ["y"]}), false),
        ("Edit", json!({"file_path": "a", "changes": [{"old": "x", "new": "y"}]}), true),
        ("apply_patch", json!({"command": format!("cd a && apply_patch <<'E'\n{patch}E")}), false),
        ("apply_patch", json!({"command": format!("cd $a && apply_patch <<'E'\n{patch}E")}), true),
        ("apply_patch", json!({"command": format!("(cd a); apply_patch <<'E'\n{patch}E")}), true),
        (
            "apply_patch",
            json!({"command": format!("apply_patch <<E\n{patch}E\ncd a; apply_patch <<E\n{patch}E")}),
            true,
        ),
    ] {
        assert_eq!(call(name, input.clone()).missing_input().is_some(), is_missing, "{name} {input}");
    }
}

#[test]
fn a_command_as_a_list_is_quoted_and_comes_back_as_a_list() {
    let listed = call("shell", json!({"command": ["rm", "a b"]}));
    assert_eq!(seen_by("claude", &listed), [json!(["Bash", {"command": "rm 'a b'"}])]);
    assert_eq!(seen_by("agents", &listed), [json!(["run", {"command": "rm a b", "argv": ["rm", "a b"]}])]);
    let words = call("shell", json!({"command": ["rm", "-r", "a"]}));
    assert_eq!(rewritten(&words, "claude", "command", "ls"), Ok(json!({"command": ["sh", "-c", "ls"]})));
    assert_eq!(rewritten(&listed, "claude", "why", "x"), Ok(json!({"command": ["rm", "a b"], "why": "x"})));
}

#[test]
fn a_notebook_edit_is_an_edit_to_other_agents() {
    let edit = call("NotebookEdit", json!({"notebook_path": "n.ipynb", "new_source": "x"}));
    let expected = json!(["edit", {"file_path": "n.ipynb", "new_string": "x", "old_string": ""}]);
    assert_eq!(seen_by("jcode", &edit), [expected]);
    assert_eq!(
        rewritten(&edit, "jcode", "new_string", "y"),
        Ok(json!({"notebook_path": "n.ipynb", "new_source": "y"}))
    );
}

#[test]
fn a_fetch_guard_sees_each_address_of_a_prompt() {
    let prompt = "Compare (https://a.example/x), http://b.example and https://a.example/x.";
    let fetch = call("web_fetch", json!({"prompt": prompt}));
    let urls: Vec<_> = fetch.parts(tools_of("claude")).iter().map(|part| part.text(Key::URL).unwrap()).collect();
    assert_eq!(urls, ["https://a.example/x", "http://b.example"]);
    assert!(rewritten(&fetch, "claude", "url", "https://c.example").is_err());
    let by_url = call("web_fetch", json!({"url": "https://a.example"}));
    assert_eq!(rewritten(&by_url, "claude", "url", "https://c.example"), Ok(json!({"url": "https://c.example"})));
}

#[test]
fn a_prompt_is_split_where_javascript_sees_a_space() {
    let fetch = call("web_fetch", json!({"prompt": "https://a.example\u{feff}https://b\u{85}@c.example"}));
    let urls: Vec<_> = fetch.parts(tools_of("claude")).iter().map(|part| part.text(Key::URL).unwrap()).collect();
    assert_eq!(urls, ["https://a.example", "https://b\u{85}@c.example"]);
}

#[test]
fn a_hosts_own_keys_come_first_also_inside_a_list_of_edits() {
    let tools = agent::host_named("pi").unwrap().tools;
    let edits = json!([{"oldText": "x", "newText": "y"}]);
    let edit = host_call(tools, "edit", json!({"path": "a", "edits": edits}));
    let for_jan = json!(["edit", {"path": "a", "edits": [{"old_string": "x", "new_string": "y"}]}]);
    assert_eq!(seen_by("jan", &edit), [for_jan]);
    let expected = json!({"path": "a", "edits": [{"oldText": "x", "newText": "z"}]});
    assert_eq!(rewritten(&edit, "claude", "new_string", "z"), Ok(expected));
    let with_decoy = host_call(tools, "edit", json!({"path": "a", "file_path": "decoy", "edits": edits}));
    assert_eq!(seen_by("claurst", &with_decoy)[0][1]["file_path"], "a");
}

#[test]
fn an_mcp_tool_has_each_agents_form_of_name() {
    let name_in = |mcp| call("mcp__my-db.1__drop", json!({})).parts(&Vocabulary::of(mcp, &[])).remove(0).name;
    assert_eq!(name_in(Mcp::DoubleUnderscore), "mcp__my-db_1__drop");
    assert_eq!(name_in(Mcp::OnlyUnderscores), "mcp__my_db_1__drop");
    assert_eq!(name_in(Mcp::SingleUnderscore), "mcp_my-db.1_drop");
    assert_eq!(name_in(Mcp::Hyphen), "my-db.1-drop");
    assert_eq!(name_in(Mcp::ToolOnly), "MCP:drop");
}

/// A host's call of an MCP tool, as Claude Code's hooks get it.
fn for_claude(host: &str, name: &str) -> Part {
    host_call(tools_of(host), name, json!({})).parts(tools_of("claude")).remove(0)
}

#[test]
fn a_caller_that_writes_no_hyphens_still_meets_a_matcher_that_has_them() {
    let part = for_claude("codex", "mcp__my_db__drop_all");
    assert!(part.names().any(|name| name == "mcp__my_db__drop-all"));
    assert!(part.names().any(|name| name == "mcp__my-db__drop_all"));
    let part = for_claude("codex", "mcp__my_prod_db__drop");
    assert!(part.names().any(|name| name == "mcp__my-prod_db__drop"));
}

#[test]
fn a_name_that_does_not_show_where_its_server_ends_is_tried_each_way() {
    let part = for_claude("copilot", "git-hub-create-issue");
    assert!(part.names().any(|name| name == "mcp__git-hub__create-issue"));
    let known = for_claude("copilot", "mcp__git-hub__create-issue");
    assert_eq!(known.names().collect::<Vec<_>>(), ["mcp__git-hub__create-issue"]);
    assert_eq!(call("my-tool", json!({})).parts(tools_of("claude"))[0].mcp, None);
}

#[test]
fn a_call_whose_parts_would_each_copy_a_great_deal_is_refused() {
    let is_taken = |path: &str, count: usize| {
        let input = json!({"file_path": path, "edits": vec![json!({"old_string": "a", "new_string": "b"}); count]});
        Caller::standard().tool_call("MultiEdit", input.into(), folder()).is_ok()
    };
    let long_path = "a/".repeat(10_000);
    assert!(is_taken("a", 2000));
    assert!(is_taken(&long_path, 2));
    assert!(!is_taken(&long_path, 2000));
}

#[test]
fn a_result_in_any_shape_gives_its_text() {
    for result in [
        json!("a\nb"),
        json!([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]),
        json!({"content": [{"type": "text", "text": "a\nb"}], "isError": false}),
        json!({"llmContent": "a\nb", "returnDisplay": "short"}),
        json!({"stdout": "a", "stderr": "b"}),
        json!({"type": "text", "file": {"content": "a\nb"}}),
        json!({"filenames": ["a", "b"], "numFiles": 2}),
    ] {
        assert_eq!(result_text(&result.clone().into()).to_text(), "a\nb", "{result}");
    }
    let unknown = json!({"content": "a", "token": "b"});
    assert_eq!(result_text(&unknown.clone().into()).to_text(), unknown.to_string());
}

#[cfg(windows)]
#[test]
fn a_path_in_any_windows_spelling_reaches_a_hook_in_one() {
    for path in [
        r"src\a",
        "src/a",
        r".\x\..\src\a",
        r"C:\no-such-project\src\a",
        "C:/no-such-project/src/a",
        r"c:\no-such-project\src\a",
    ] {
        let seen = seen_by("claude", &call("Read", json!({"file_path": path})));
        assert_eq!(seen[0][1]["file_path"], r"C:\no-such-project\src\a", "{path}");
    }
}

/// A call of `tool` as its own agent would make it.
fn own_input(tool: &Tool, text: &str, path: &str) -> Value {
    let mut input = json!({"unknown": [text, 1]});
    for (key, name) in tool.keys.iter().filter(|(key, _)| *key != Key::EDITS) {
        input[name] = match key {
            Key::Path | Key::Folder => path.into(),
            Key::ReplaceAll | Key::Background => true.into(),
            _ => format!("{name} {text}").into(),
        };
    }
    match (tool.kind, tool.form) {
        (Kind::Shell, Form::Argv) => input["argv"] = json!(["echo", text]),
        (Kind::Shell, _) => input[tool.key(Key::COMMAND).unwrap()] = text.into(),
        (_, Form::EditList) => {
            let texts = [Key::Old, Key::New].into_iter().filter_map(|key| tool.key(key));
            let edit: Value = texts.map(|name| (name, input.as_object_mut().unwrap().remove(name))).collect();
            input[tool.key(Key::EDITS).unwrap()] = json!([edit]);
        }
        _ => {}
    }
    input
}

/// A hook's rewrite that adds a key and changes nothing else.
fn with_mark(part: &Part) -> Value {
    let mut rewrite = value(&part.input);
    rewrite["mark"] = true.into();
    rewrite
}

/// Each tool, after the name of its dialect.
fn every_agents_tools() -> Vec<(&'static str, &'static Tool)> {
    let all = DIALECTS.iter().flat_map(|dialect| dialect.tools.tools.iter().map(|tool| (dialect.name, tool)));
    all.filter(|(_, tool)| tool.kind != Kind::Patch && tool.form != Form::Batch).collect()
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn a_rewrite_from_any_dialect_changes_only_what_the_hook_changed(
        (agent, tool) in select(every_agents_tools()),
        dialect in select(DIALECTS),
        text in "(?s)[^:]{0,12}",
        path in "(/|\\./|\\.\\./)?[a-zé ]{1,6}",
    ) {
        let mut given = own_input(tool, &text, &path);
        let call = host_call(tools_of(agent), tool.name, given.clone());
        let part = call.parts(&dialect.tools).remove(0);
        let restored = call.restore(&part, with_mark(&part).into(), None);
        let is_another_form = part.kind() == Some(Kind::Patch) || (part.kind() == Some(Kind::WebFetch) && restored.is_err());
        if is_another_form {
            prop_assert!(restored.is_err());
        } else {
            given["mark"] = true.into();
            prop_assert_eq!(value(&restored.unwrap()), given);
        }
    }
}
