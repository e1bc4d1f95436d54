//! Each host's own payload, as a Claude Code hook gets it.

use super::{answer, denies};
use crate::guards::infra_guard;
use crate::support::*;

fn spying_world(event: &str) -> World {
    let world = World::new();
    world.give("claude", &[hook(spy("seen")).on(event)]);
    world
}

/// What the hook got, when the host sends `payload` before a tool.
#[track_caller]
fn seen(world: &World, host: &str, payload: Value) -> Value {
    world.write("~/seen", "");
    answer(world, host, "PreToolUse", payload);
    world.seen("seen")
}

#[test]
fn an_edit_has_claude_codes_keys_and_a_rewrite_gets_the_hosts_back() {
    let world = World::new();
    let path = world.path("a");
    let usual = json!({"file_path": path, "old_string": "1", "new_string": "2"});
    let rewrite =
        nested("PreToolUse", json!({"updatedInput": plus(usual.clone(), json!({"new_string": "REWRITTEN"}))}));
    world.give("claude", &[hook(format!("{}; {rewrite}", spy("seen"))).matching("Edit")]);

    let copilot = json!({"path": path, "old_str": "1", "new_str": "2"});
    let opencode = json!({"filePath": path, "oldString": "1", "newString": "2"});
    let pi = json!({"path": path, "edits": [{"oldText": "1", "newText": "2"}]});
    let calls = [
        ("copilot", "modifiedArgs", &copilot, json!({"sessionId": "s", "toolName": "edit", "toolArgs": copilot})),
        (
            "copilot",
            "modifiedArgs",
            &copilot,
            json!({"sessionId": "s", "toolName": "edit", "toolArgs": copilot.to_string()}),
        ),
        (
            "opencode",
            "input",
            &opencode,
            json!({"input": {"tool": "edit", "sessionID": "s"}, "output": {"args": opencode}}),
        ),
        ("pi", "input", &pi, json!({"session_id": "s", "toolName": "edit", "input": pi})),
    ];
    for (host, key, own, payload) in calls {
        let told = answer(&world, host, "PreToolUse", payload);
        assert_includes(&world.seen("seen"), json!({"session_id": "s", "tool_name": "Edit", "tool_input": usual}));
        let expected: Value = serde_json::from_str(&own.to_string().replace(r#""2""#, r#""REWRITTEN""#)).unwrap();
        assert_eq!(told[key], expected, "{host}");
    }
}

#[test]
fn a_patch_reaches_a_file_guard() {
    let world = spying_world("PreToolUse");
    let patch = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\n";
    let calls = [
        ("copilot", json!({"toolName": "apply_patch", "toolArgs": patch})),
        ("opencode", json!({"input": {"tool": "apply_patch"}, "output": {"args": {"patchText": patch}}})),
    ];
    for (host, payload) in calls {
        assert_eq!(seen(&world, host, payload)["tool_input"]["file_path"], json!(world.path("a")), "{host}");
    }
}

#[test]
fn an_mcp_tool_has_its_servers_real_name() {
    let world = spying_world("PreToolUse");
    let servers = json!({"mcpServers": {"my": {}, "my-db": {}}});
    world.write("~/.codex/config.toml", "[mcp_servers.my-db]\ncommand = 'true'\n");
    world.write_json("~/.copilot/mcp-config.json", servers.clone());
    world.write_json("~/.pi/agent/mcp.json", servers);
    let context = json!({"mcp_context": {"server_name": "my-db", "tool_name": "drop_all"}});
    let calls = [
        ("codex", call("mcp__my_db__drop_all", json!({}))),
        ("pi", json!({"toolName": "mcp__my_db__drop_all", "input": {}})),
        ("gemini", plus(call("mcp_my-db_drop_all", json!({})), context)),
        ("copilot", json!({"toolName": "my-db-drop_all", "toolArgs": {}})),
        ("copilot", json!({"toolName": "my-db/drop_all", "toolInput": {}})),
        ("opencode", json!({"input": {"tool": "my-db_drop_all"}, "output": {"args": {}}, "mcp_servers": ["my-db"]})),
    ];
    for (host, payload) in calls {
        assert_eq!(seen(&world, host, payload)["tool_name"], "mcp__my-db__drop_all", "{host}");
    }
    let cursor = json!({"tool_name": "drop", "tool_input": r#"{"table":"t"}"#, "mcp_server_name": "my-db"});
    answer(&world, "cursor", "beforeMCPExecution", cursor);
    assert_includes(&world.seen("seen"), call("mcp__my-db__drop", json!({"table": "t"})));
}

#[test]
fn a_guard_holds_for_an_mcp_tool_whose_hyphens_the_host_has_lost() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("mcp__github-mcp-server__create-issue")]);
    let calls = [
        ("codex", call("mcp__github_mcp_server__create_issue", json!({}))),
        ("pi", json!({"toolName": "mcp__github_mcp_server__create_issue", "input": {}})),
        ("copilot", json!({"toolName": "github-mcp-server-create-issue", "toolArgs": {}})),
    ];
    for (host, payload) in calls {
        assert!(denies(&answer(&world, host, "PreToolUse", payload)), "{host}");
    }
}

#[test]
fn a_guard_sees_each_file_that_gemini_cli_could_find_by_the_end_of_its_path() {
    let world = World::new();
    world.write("infra/main.tf", "old");
    world.write("docs/main.tf", "old");
    let edit =
        |path: &str, old: &str| call("replace", json!({"file_path": path, "old_string": old, "new_string": "x"}));
    for (path, old, is_denied) in [
        ("main.tf", "old", true),
        ("@fra/main.tf", "old", true),
        ("docs/main.tf", "old", false),
        ("main.tf", "", false),
    ] {
        world.give("claude", &[infra_guard()]);
        assert_eq!(denies(&answer(&world, "gemini", "BeforeTool", edit(path, old))), is_denied, "{path}");
    }
    world.give("claude", &[hook(spy("seen")).on("PostToolUse")]);
    answer(&world, "gemini", "AfterTool", edit("fra/main.tf", "old"));
    assert_eq!(world.seen("seen")["tool_input"]["file_path"], json!(world.path("infra/main.tf")));
}

#[test]
fn each_tool_that_touches_a_file_reaches_the_guard_for_that_job() {
    let world = World::new();
    let path = world.write("infra/a", "old");
    let folder = world.path("infra/");
    for (host, name, input, matcher) in [
        ("cursor", "Write", json!({"file_path": path, "content": "new"}), "Edit"),
        ("cursor", "Delete", json!({"file_path": path}), "Write"),
        ("cursor", "FetchMcpResource", json!({"uri": "u", "download_path": path}), "Write"),
        ("cursor", "Grep", json!({"pattern": "x", "file_path": path}), "Grep"),
        ("cursor", "List", json!({"file_path": folder}), "Glob"),
        ("copilot", "lsp", json!({"operation": "rename", "file": path, "newName": "x"}), "Edit"),
        ("copilot", "lsp", json!({"operation": "hover", "file": path}), "Read"),
        ("codex", "view_image", json!({"path": path}), "Read"),
        ("codex", "Bash", json!({"command": "cd infra && sed -n 1p a"}), "Read"),
        ("codex", "Bash", json!({"command": "cat infra/*"}), "Read"),
        ("gemini", "search_file_content", json!({"pattern": "x", "dir_path": folder}), "Grep"),
        ("qwen", "zoom_image", json!({"file_path": path}), "Read"),
        ("qwen", "workflow", json!({"scriptPath": path}), "Read"),
        ("opencode", "lsp", json!({"operation": "hover", "filePath": path}), "Read"),
        ("pi", "ls", json!({"path": folder}), "Glob"),
    ] {
        let guard = format!(r#"if grep -qE '"(file_)?path":"[^"]*infra/'; then {DENY}; fi"#);
        world.give("claude", &[hook(guard).matching(matcher)]);
        assert!(denies(&answer(&world, host, "PreToolUse", call(name, input))), "{host} {name}");
    }
    for (host, payload) in [
        ("codex", bash("ls infra; echo infra/a")),
        ("gemini", bash("cat infra/a")),
        ("copilot", call("lsp", json!({"operation": "workspaceSymbol", "query": "a"}))),
        ("pi", call("ls", json!({}))),
        ("claude", call("Monitor", json!({"ws": {"url": "ws://localhost"}}))),
    ] {
        world.give("jcode", &[hook(DENY).matching("read"), hook("true")]);
        assert!(!denies(&answer(&world, host, "PreToolUse --fail-closed", payload)), "{host}");
    }
}

#[test]
fn a_call_that_may_start_in_another_folder_is_judged_there_too() {
    let world = World::new();
    world.give("claude", &[hook(format!("if grep -qE 'infra/a|worktrees'; then {DENY}; fi"))]);
    world.write("infra/.git", "");
    let write = call("write_file", json!({"file_path": "a", "content": "x"})).to_string();
    let in_editor = world.hookrun("fire --host gemini BeforeTool").env("GEMINI_CLI_IDE_WORKSPACE_PATH", &world.project);
    assert!(denies(&in_editor.stdin(write.clone()).run().json()));
    assert!(!denies(&world.hookrun("fire --host gemini BeforeTool").stdin(write).run().json()));

    world.write(".qwen/worktrees/a/.git", "");
    let shell = call("run_shell_command", json!({"command": "ls"}));
    assert!(!denies(&answer(&world, "qwen", "PreToolUse", shell.clone())));
    assert!(denies(&answer(&world, "qwen", "PreToolUse", plus(shell, json!({"agent_id": "a"})))));
}

#[test]
fn a_skills_shell_command_meets_claude_codes_own_guards_which_may_only_refuse_it() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("Bash")]);
    assert!(denies(&answer(&world, "claude", "PreSkillShellCommand", bash("ls"))));
    assert_eq!(answer(&world, "claude", "PreToolUse", bash("ls")), json!({}));
    world.give("claude", &[hook(nested("PreToolUse", json!({"updatedInput": {"command": "pwd"}})))]);
    assert_eq!(answer(&world, "claude", "PreSkillShellCommand", bash("ls")), json!({}));
}

#[test]
fn a_tool_that_failed_fires_the_event_for_that() {
    let world = spying_world("PostToolUseFailure");
    let shell = json!({"command": "false"});
    let failed = json!({"llmContent": "BAD", "error": {"message": "BAD"}});
    let content = json!([{"type": "text", "text": "BAD"}]);
    let calls = [
        ("gemini", "AfterTool", plus(call("run_shell_command", shell.clone()), json!({"tool_response": failed}))),
        ("pi", "tool_result", json!({"toolName": "bash", "input": shell, "content": content, "isError": true})),
        ("cursor", "postToolUseFailure", plus(call("Shell", shell.clone()), json!({"error_message": "BAD"}))),
    ];
    for (host, event, payload) in calls {
        world.write("~/seen", "");
        answer(&world, host, event, payload);
        assert_eq!(world.seen("seen")["error"], "BAD", "{host}");
    }
}

#[test]
fn an_event_that_no_other_agent_would_fire_runs_no_hook() {
    let world = World::new();
    world.give("claude", &[hook(mark("prompt")).on("UserPromptSubmit"), hook(mark("stop")).on("Stop")]);
    answer(&world, "qwen", "UserPromptSubmit", json!({"prompt": ""}));
    answer(&world, "copilot", "agentStop", json!({"agentId": "a", "parentAgentId": "p"}));
    answer(&world, "cursor", "stop", json!({"status": "aborted"}));
    assert!(world.marks().is_empty());
    answer(&world, "qwen", "UserPromptSubmit", json!({"prompt": "hi"}));
    answer(&world, "copilot", "agentStop", json!({}));
    answer(&world, "cursor", "stop", json!({"status": "completed"}));
    assert_eq!(world.marks(), ["prompt", "stop", "stop"]);
}

#[test]
fn copilots_permission_request_for_a_file_is_a_write_or_an_edit() {
    let world = spying_world("PermissionRequest");
    let path = world.path("a");
    let created = "\ndiff --git a/a b/a\ncreate file mode 100644\n--- a/dev/null\n+++ b/a\n@@ -1,0 +1,1 @@\n+one\n";
    let edited = "\ndiff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n--- one\n+two\n end\n";
    let calls = [
        (created, call("Write", json!({"file_path": path, "content": "one\n"}))),
        (edited, call("Edit", json!({"file_path": path, "old_string": "-- one\nend\n", "new_string": "two\nend\n"}))),
    ];
    for (diff, expected) in calls {
        let payload = json!({"toolName": "edit", "toolInput": {"file_path": path, "diff": diff}});
        assert_eq!(answer(&world, "copilot", "permissionRequest --fail-closed", payload), json!({}));
        assert_includes(&world.seen("seen"), expected);
    }
}

#[test]
fn copilots_keys_are_translated_under_claude_codes_tool_names_too() {
    let world = spying_world("PreToolUse");
    let from_copilot = |payload| plus(payload, json!({"timestamp": "2026-01-01T00:00:00Z"}));
    let search = from_copilot(call("Grep", json!({"pattern": "x", "paths": world.path("infra")})));
    assert_eq!(seen(&world, "claude", search)["tool_input"]["path"], json!(world.path("infra")));
    let subagent = from_copilot(call("Agent", json!({"agent_type": "explore", "prompt": "Look"})));
    assert_eq!(seen(&world, "claude", subagent)["tool_input"]["subagent_type"], "explore");
}
