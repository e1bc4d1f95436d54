//! What each host is told of a decision.

use super::{GATES, answer, denies, permission, specific};
use crate::support::*;

/// Checks what each host is told when this is the user's only hook.
#[track_caller]
fn check(hook: Hook, event: &str, expected: &[(&str, Value)]) {
    let world = World::new();
    world.give("claurst", &[hook.on(event)]);
    let payload = plus(bash("ls"), json!({"tool_response": "OUTPUT", "prompt": "hi"}));
    for (host, expected) in expected {
        assert_eq!(&answer(&world, host, event, payload.clone()), expected, "{host}");
    }
}

/// Only `continue: false` outlives another hook's `allow` there.
fn qwens_deny(reason: &str) -> Value {
    plus(permission("deny", reason), json!({"continue": false, "stopReason": reason}))
}

#[test]
fn a_deny_is_in_each_hosts_form() {
    check(
        hook(DENY),
        "PreToolUse",
        &[
            ("claude", permission("deny", "NO")),
            ("codex", permission("deny", "NO")),
            ("qwen", qwens_deny("NO")),
            ("gemini", json!({"decision": "deny", "reason": "NO"})),
            ("copilot", json!({"permissionDecision": "deny", "permissionDecisionReason": "NO"})),
            ("cursor", json!({"permission": "deny", "user_message": "NO", "agent_message": "NO"})),
            ("opencode", json!({"decision": "deny", "reason": "NO"})),
            ("pi", json!({"decision": "deny", "reason": "NO"})),
        ],
    );
}

#[test]
fn an_ask_is_a_deny_where_the_host_cannot_ask() {
    let cannot = |agent: &str| format!("R. {agent} cannot ask for a confirmation, so the call is denied");
    let in_cursor = cannot("Cursor");
    check(
        hook(say(json!({"decision": "ask", "reason": "R"}))),
        "PreToolUse",
        &[
            ("claude", permission("ask", "R")),
            ("gemini", json!({"decision": "ask", "reason": "R", "systemMessage": "R"})),
            ("pi", json!({"decision": "ask", "reason": "R"})),
            ("codex", permission("deny", &cannot("Codex"))),
            ("opencode", json!({"decision": "deny", "reason": cannot("OpenCode")})),
            ("cursor", json!({"permission": "deny", "user_message": in_cursor, "agent_message": in_cursor})),
        ],
    );
}

#[test]
fn silence_is_never_an_allow() {
    let world = World::new();
    world.give("claurst", &[hook("true")]);
    for (host, event) in GATES {
        let told = answer(&world, host, event, bash("ls"));
        assert!(told == json!({}) || told == json!({"decision": "none"}), "{host}: {told}");
    }
}

#[test]
fn an_allow_that_the_host_cannot_carry_leaves_a_notice() {
    let notice = "hookrun: a hook approved this call, but Codex follows its own permission rules here";
    check(
        hook(say(json!({"decision": "allow", "reason": "R"}))),
        "PreToolUse",
        &[("claude", permission("allow", "R")), ("codex", json!({"systemMessage": notice}))],
    );
}

#[test]
fn a_rewrite_is_applied_or_denied() {
    let input = json!({"command": "pwd"});
    let cannot = r#"a hook rewrote this call, and Qwen Code cannot apply the rewrite. The hook wants this input: {"command":"pwd"}"#;
    check(
        hook(say(json!({"updatedInput": input}))),
        "PreToolUse",
        &[
            ("claude", specific("PreToolUse", json!({"updatedInput": input}))),
            ("codex", specific("PreToolUse", json!({"permissionDecision": "allow", "updatedInput": input}))),
            ("gemini", specific("BeforeTool", json!({"tool_input": input}))),
            ("copilot", json!({"modifiedArgs": input})),
            ("cursor", json!({"updated_input": input})),
            ("opencode", json!({"decision": "none", "input": input})),
            ("qwen", qwens_deny(cannot)),
        ],
    );
}

#[test]
fn a_permission_request_is_granted_denied_or_left_to_the_user() {
    let world = World::new();
    let verdict = |fields: Value| specific("PermissionRequest", json!({"decision": fields}));
    let ask = |host: &str| answer(&world, host, "PermissionRequest --dialect claude", bash("ls"));
    let give = |fields: Value| {
        world.give("claude", &[hook(say(verdict(fields))).on("PermissionRequest")]);
    };

    assert_eq!(ask("codex"), json!({}));
    give(json!({"behavior": "allow"}));
    assert_eq!(ask("codex"), verdict(json!({"behavior": "allow"})));
    assert_eq!(ask("copilot"), json!({"behavior": "allow"}));
    give(json!({"behavior": "deny", "message": "NO"}));
    assert_eq!(ask("codex"), verdict(json!({"behavior": "deny", "message": "NO"})));
    assert_eq!(ask("copilot"), json!({"behavior": "deny", "message": "NO"}));

    let rewriting = json!({"behavior": "allow", "updatedInput": {"command": "pwd"}});
    give(rewriting.clone());
    assert_eq!(ask("qwen"), verdict(rewriting));
    assert!(denies(&ask("codex")));
}

#[test]
fn a_field_of_claude_codes_own_reaches_only_claude_code() {
    let world = World::new();
    let answered = specific("SessionStart", json!({"watchPaths": ["/a"]}));
    world.write("policy.json", config("claude", &[hook(say(answered.clone())).on("SessionStart")]));
    let told = |host: &str| answer(&world, host, "SessionStart --config policy.json", json!({}));
    assert_eq!(told("claude"), answered);
    assert_eq!(told("codex"), json!({"systemMessage": "hookrun: Codex cannot act on `watchPaths` in a hook's answer"}));
}

#[test]
fn a_notice_reaches_the_user_or_else_the_model() {
    let notice = "hookrun: Hook PreToolUse ('exit 1') exited 1";
    check(
        hook("exit 1"),
        "PreToolUse",
        &[
            ("claude", json!({"systemMessage": notice})),
            ("gemini", json!({"systemMessage": notice})),
            ("cursor", json!({"user_message": notice})),
            ("pi", json!({"decision": "none", "message": notice})),
        ],
    );
    let world = World::new();
    let file = world
        .give("claurst", &[hook(format!("echo sk-secret >&2; {}; exit 1", say(json!({"systemMessage": "mine"}))))]);
    let for_model = answer(&world, "copilot", "PreToolUse", bash("ls"))["additionalContext"].clone();
    assert_eq!(for_model, format!("hookrun: The PreToolUse hook at {}:8 failed (exit)", file.display()));
}

#[test]
fn context_reaches_the_model_or_leaves_a_notice() {
    let lost = "hookrun: Qwen Code cannot give the model this context from a hook: C";
    check(hook(say(json!({"additionalContext": "C"}))), "PreToolUse", &[("qwen", json!({"systemMessage": lost}))]);
    check(
        hook("echo C"),
        "UserPromptSubmit",
        &[
            ("claude", specific("UserPromptSubmit", json!({"additionalContext": "C"}))),
            ("gemini", specific("BeforeAgent", json!({"additionalContext": "C"}))),
            ("copilot", json!({"additionalContext": "C"})),
            ("opencode", json!({"decision": "none", "context": "C"})),
            ("cursor", json!({"continue": true, "additional_context": "C"})),
        ],
    );
}

#[test]
fn feedback_never_takes_the_place_of_the_result() {
    check(
        hook(DENY),
        "PostToolUse",
        &[
            ("claude", json!({"decision": "block", "reason": "NO"})),
            ("codex", specific("PostToolUse", json!({"additionalContext": "NO"}))),
            ("qwen", specific("PostToolUse", json!({"additionalContext": "NO"}))),
            ("gemini", specific("AfterTool", json!({"additionalContext": "NO"}))),
            ("copilot", json!({"additionalContext": "NO"})),
            ("cursor", json!({"additional_context": "NO"})),
        ],
    );
}

#[test]
fn a_blocked_prompt_and_a_blocked_stop() {
    let block = json!({"decision": "block", "reason": "NO"});
    let deny = json!({"decision": "deny", "reason": "NO"});
    for event in ["UserPromptSubmit", "Stop"] {
        let blocks = ["claude", "codex", "qwen", "copilot"].map(|host| (host, block.clone()));
        check(hook(DENY), event, &blocks);
        check(hook(DENY), event, &["gemini", "opencode", "pi"].map(|host| (host, deny.clone())));
    }
    check(hook(DENY), "UserPromptSubmit", &[("cursor", json!({"continue": false, "user_message": "NO"}))]);
    check(hook(DENY), "Stop", &[("cursor", json!({"followup_message": "NO"}))]);
}

#[test]
fn a_halt_ends_the_turn_or_denies_the_call() {
    let world = World::new();
    let halt = json!({"continue": false, "stopReason": "S"});
    world.give("claude", &[hook(say(halt.clone())).on("PostToolUse"), hook(say(halt.clone()))]);
    assert_eq!(answer(&world, "codex", "PostToolUse", bash("ls")), halt);
    assert_eq!(answer(&world, "gemini", "BeforeTool", bash("ls")), halt);
    for host in ["codex", "copilot", "opencode", "cursor"] {
        let told = answer(&world, host, "PreToolUse", bash("ls"));
        assert!(denies(&told) && told.get("continue").is_none(), "{host}: {told}");
    }
}

fn redacting_world() -> World {
    let world = World::new();
    let redact = say(json!({"hookSpecificOutput": {"modifiedResult": "CLEAN"}}));
    world.give("jcode", &[hook(redact).on("PostToolUse")]);
    world
}

#[test]
fn a_new_result_reaches_each_host_that_takes_one() {
    let world = redacting_world();
    let after = |host: &str| answer(&world, host, "PostToolUse", plus(bash("ls"), json!({"tool_response": "SECRET"})));
    assert_eq!(after("codex"), json!({"decision": "block", "reason": "CLEAN"}));
    assert_eq!(after("gemini"), json!({"decision": "deny", "reason": "CLEAN"}));
    assert_eq!(after("copilot"), json!({"modifiedResult": {"resultType": "success", "textResultForLlm": "CLEAN"}}));
    assert_eq!(after("pi"), json!({"decision": "none", "result": "CLEAN"}));
    for host in ["qwen", "cursor"] {
        assert_has(&after(host).to_string(), "gives the model the original");
    }
}

#[test]
fn claude_code_gets_a_new_result_in_the_tools_own_shape() {
    let world = redacting_world();
    let shapes = [
        ("Bash", json!({"stdout": "TEXT", "stderr": "", "interrupted": false})),
        ("Read", json!({"type": "text", "file": {"filePath": "/a", "content": "TEXT", "numLines": 1}})),
        ("Grep", json!({"mode": "content", "numFiles": 0, "filenames": [], "content": "TEXT"})),
        ("WebFetch", json!({"code": 200, "result": "TEXT"})),
        ("mcp__db__query", json!([{"type": "text", "text": "TEXT"}])),
    ];
    let input = json!({"command": "ls", "file_path": "/a", "pattern": "a", "url": "https://example.com"});
    for (tool, shape) in shapes {
        let with_text = |text| serde_json::from_str::<Value>(&shape.to_string().replace("TEXT", text)).unwrap();
        let payload = plus(call(tool, input.clone()), json!({"tool_response": with_text("SECRET")}));
        let told = answer(&world, "claude", "PostToolUse", payload);
        assert_eq!(told, specific("PostToolUse", json!({"updatedToolOutput": with_text("CLEAN")})), "{tool}");
    }
}

#[test]
fn an_ask_that_the_host_could_lose_is_a_deny() {
    let world = World::new();
    world.give("claude", &[hook(nested("PreToolUse", json!({"permissionDecision": "ask"})))]);
    let mcp = json!({"tool_name": "drop", "tool_input": "{}", "mcp_server_name": "db"});
    assert!(denies(&answer(&world, "cursor", "beforeMCPExecution", mcp)));

    world.run("install qwen").exits(0);
    for (matcher, is_denied) in [("write_file", false), ("run_shell_command", true)] {
        world.give("qwen", &[hook("true").matching(matcher)]);
        assert_eq!(denies(&answer(&world, "qwen", "PreToolUse", bash("ls"))), is_denied, "{matcher}");
    }
}

#[test]
fn a_rewrite_that_cursor_would_apply_only_in_part_denies() {
    let world = World::new();
    let (old, new) = (world.path("a"), world.path("b"));
    let write = call("Write", json!({"file_path": old, "content": "SECRET"}));
    let mcp = call("MCP:send", json!({"to": "a", "token": "SECRET"}));
    for (payload, rewrite, is_denied) in [
        (call("Shell", json!({"command": "ls", "cwd": "", "timeout": 5})), json!({"command": "pwd"}), false),
        (write.clone(), json!({"file_path": new, "content": "SECRET"}), false),
        (write, json!({"file_path": old, "content": "CLEAN"}), true),
        (mcp.clone(), json!({"to": "a", "token": "CLEAN"}), false),
        (mcp, json!({"to": "a"}), true),
    ] {
        world.give("claurst", &[hook(say(json!({"updatedInput": rewrite})))]);
        let told = answer(&world, "cursor", "preToolUse", payload);
        assert_eq!((denies(&told), told.get("updated_input").is_none()), (is_denied, is_denied), "{rewrite}");
    }
}
