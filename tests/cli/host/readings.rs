//! Calls that a host's tool carries out in another way than they read.

use super::{answer, denies};
use crate::support::*;

/// A guard that denies a call in whose payload `pattern` is found.
fn guarded(matcher: &str, pattern: &str) -> World {
    let world = World::new();
    world.give("claude", &[hook(format!("grep -qE '{pattern}' || exit 0; {DENY}")).matching(matcher)]);
    world
}

fn in_vs_code(world: &World, tool: &str, input: Value) -> Value {
    answer(world, "copilot", "preToolUse", plus(call(tool, input), json!({"tool_use_id": "a__vscode-1"})))
}

#[test]
fn groks_paths_are_judged_as_it_tidies_them() {
    let world = guarded("Write", r#""file_path":"[^"]*/vault/key""#);
    let writes = |path: &str| {
        let write = plus(call("write", json!({"file_path": path, "content": "x"})), json!({"cwd": world.path(".")}));
        answer(&world, "grok", "PreToolUse", write)
    };
    for path in ["'vault/key", "vault/key\"\"", r"'vault/key\t \n'"] {
        assert!(denies(&writes(path)), "{path}");
    }
    assert!(!denies(&writes(r"vault/key\n")));
}

#[test]
fn a_patch_that_moves_or_deletes_a_folder_writes_its_files() {
    let world = guarded("Write", r#""file_path":"[^"]*/vault/key""#);
    for path in ["vault/key", "spare/key", "key", "note"] {
        world.write(path, "x");
    }
    for (line, is_denied) in [
        ("Delete File: vault", true),
        ("Move File: vault -> elsewhere", true),
        ("Move File: key -> vault/", true),
        ("Move File: note -> vault", false),
        ("Delete File: spare", false),
    ] {
        let patch =
            call("patch", json!({"mode": "patch", "patch": format!("*** Begin Patch\n*** {line}\n*** End Patch")}));
        assert_eq!(denies(&answer(&world, "hermes", "pre_tool_call", patch)), is_denied, "{line}");
    }
}

#[test]
fn an_edit_with_an_empty_old_text_is_a_write_too() {
    let world = guarded("Write", r#""content":"secret""#);
    for (host, event, tool) in [("grok", "PreToolUse", "search_replace"), ("gemini", "BeforeTool", "replace")] {
        for old in ["", "a"] {
            let edit = call(tool, json!({"file_path": "new", "old_string": old, "new_string": "secret"}));
            assert_eq!(denies(&answer(&world, host, event, edit)), old.is_empty(), "{host}");
        }
    }
}

#[test]
fn vs_codes_notebook_edits_reach_both_kinds_of_guard() {
    for (matcher, key) in [("NotebookEdit", "new_source"), ("Edit", "new_string")] {
        let world = guarded(matcher, &format!(r#""{key}":"secret""#));
        let delete = json!({"filePath": "/a.ipynb", "cellId": "c", "editType": "delete"});
        assert_eq!(in_vs_code(&world, "edit_notebook_file", delete.clone()), json!({}));
        let edit = plus(delete, json!({"editType": "edit", "newCode": "secret"}));
        assert!(denies(&in_vs_code(&world, "edit_notebook_file", edit)), "{matcher}");
    }
}

#[test]
fn vs_codes_mcp_servers_get_their_configured_names_back() {
    for (configured, guarded_as, called) in [
        ("Jira", "Jira", "mcp_jira_close"),
        ("Jira", "jira", "mcp_jira_close"),
        ("production-database", "production-database", "mcp_production-da_close"),
    ] {
        let world = guarded(&format!("mcp__{guarded_as}__close"), ".");
        world.write_json(".vscode/mcp.json", json!({"servers": {configured: {}}}));
        assert!(denies(&in_vs_code(&world, called, json!({}))), "{guarded_as}");
    }
}

#[test]
fn every_prompt_of_kimis_swarm_is_judged() {
    let world = guarded("Agent", r#""prompt":"([^"\\]|\\.)*prod"#);
    for (input, is_denied) in [
        (json!({"prompt_template": "Ship {{item}}", "items": ["docs", "prod"]}), true),
        (json!({"resume_agent_ids": {"a1": "Ship prod"}}), true),
        (json!({"prompt_template": "Ship {{item}}", "items": ["docs"]}), false),
    ] {
        assert_eq!(denies(&answer(&world, "kimi", "PreToolUse", call("AgentSwarm", input))), is_denied);
    }
}

fn in_project(world: &World, host: &str, event: &str, payload: Value) -> Value {
    answer(world, host, event, plus(payload, json!({"cwd": world.path(".")})))
}

#[test]
fn a_read_guard_in_codex_sees_what_a_pattern_matches_and_not_what_is_only_listed() {
    let world = guarded("Read", r#""file_path":"[^"]*/\.token""#);
    world.write("app/[id]/.token", "x");
    world.write("app/[id]/page", "x");
    let is_denied = |command: &str| denies(&in_project(&world, "codex", "PreToolUse", bash(command)));
    for command in ["cat app/*/.tok*", "head app/[id]/.t?ke[mn]", "cat **/.t**", "find app/*/.token -exec cat {} +"] {
        assert!(is_denied(command), "{command}");
    }
    for command in ["cat app/*/*", "cat 'app/*/.tok*'", "ls -l app/*/.token", "stat app/*/.token", "find app/*/.token"]
    {
        assert!(!is_denied(command), "{command}");
    }

    for number in 0..=1000 {
        world.write(&format!("logs/{number}"), "");
    }
    assert!(is_denied("cat logs/*"));
    world.give("claude", &[hook("true").matching("Bash")]);
    assert!(!is_denied("cat logs/*"));
}

#[test]
fn an_edit_hook_in_cursor_denies_by_rewriting_and_runs_after_a_write() {
    let world = World::new();
    let path = world.write("notes", "before");
    let write = call("Write", json!({"file_path": path, "content": "token"}));
    for (text, is_denied) in [("***", true), ("token", false)] {
        let input = json!({"file_path": path, "old_string": "before", "new_string": text});
        world.give("claude", &[hook(nested("PreToolUse", json!({"updatedInput": input}))).matching("Edit")]);
        assert_eq!(denies(&in_project(&world, "cursor", "preToolUse", write.clone())), is_denied, "{text}");
    }
    world.give("jcode", &[hook(mark("format")).on("PostToolUse").matching("edit")]);
    in_project(&world, "cursor", "postToolUse", write);
    assert_eq!(world.marks(), ["format"]);
}
