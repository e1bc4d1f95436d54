//! Each row is what Claude Code 2.1.358 did with the same answer.

use crate::support::*;

fn permission(word: &str) -> Value {
    json!({"hookEventName": "PreToolUse", "permissionDecision": word, "permissionDecisionReason": "R"})
}

#[test]
fn answers_that_count_before_a_tool() {
    let with = |top: Value, word| say(plus(top, json!({"hookSpecificOutput": permission(word)})));
    World::new().check_answers(
        "claude",
        "PreToolUse",
        &[
            (DENY, "deny reason=NO"),
            ("exit 1", "none notices=exit"),
            ("echo plain", "none"),
            (&with(json!({}), "allow"), "allow reason=R"),
            (&with(json!({}), "ask"), "ask reason=R"),
            (&with(json!({}), "defer"), "ask reason=R"),
            (&with(json!({"decision": "approve"}), "deny"), "deny reason=R"),
            (&say(json!({"decision": "block", "reason": "R"})), "deny reason=R"),
            (r#"echo '{"decision":"approve","decision":"block","reason":"R"}'"#, "deny reason=R"),
            (&say(json!({"async": true})), "none"),
            (r#"printf '{"async":true}\nstarted\n'"#, "none"),
            (&say(json!({"systemMessage": "M"})), "none messages=M"),
            (&nested("PreToolUse", json!({"updatedInput": {"command": "pwd"}})), r#"none input={"command":"pwd"}"#),
            (&nested("PreToolUse", json!({"additionalContext": "C"})), "none context=C"),
        ],
    );
}

#[test]
fn a_block_beats_an_ask_beside_it_and_a_rewrite_that_lacks_a_required_key_denies() {
    let world = World::new();
    for command in [
        say(json!({"decision": "block", "hookSpecificOutput": permission("ask")})),
        nested("PreToolUse", json!({"updatedInput": {"description": "no command"}})),
    ] {
        world.give("claude", &[hook(&command)]);
        assert_eq!(world.fire_ls("").decision(), "deny", "{command}");
    }
}

#[test]
fn a_discarded_answer_names_the_field_at_fault() {
    let world = World::new();
    for (command, fault) in [
        (say(json!({"decision": "deny"})), "`decision`"),
        (say(json!({"hookSpecificOutput": {"permissionDecision": "deny"}})), "hookEventName"),
        (nested("PostToolUse", json!({"permissionDecision": "deny"})), "hookEventName"),
        (say(json!({"hookSpecificOutput": permission("block")})), "permissionDecision"),
        (say(json!({"permissionDecision": "deny"})), "permissionDecision"),
        (say(json!({"suppressOutput": "yes", "hookSpecificOutput": permission("deny")})), "suppressOutput"),
        (say(json!({"hookSpecificOutput": plus(permission("deny"), json!({"updatedInput": "ls"}))})), "updatedInput"),
        (format!("echo hello; {}", say(json!({"hookSpecificOutput": permission("deny")}))), "other text"),
    ] {
        world.give("claude", &[hook(&command)]);
        let run = world.fire_ls("");
        assert_eq!(run.gist(), "none notices=bad-output", "{command}");
        assert_has(run.notices().rsplit("')").next().unwrap(), fault);
    }
}

#[test]
fn a_permission_request_reads_only_its_own_form() {
    let decide = |decision| nested("PermissionRequest", json!({"decision": decision}));
    World::new().check_answers(
        "claude",
        "PermissionRequest",
        &[
            (&decide(json!({"behavior": "allow"})), "allow"),
            (&decide(json!({"behavior": "deny", "message": "R"})), "deny reason=R"),
            (&decide(json!({"behavior": "deny", "message": "R", "interrupt": true})), "deny reason=R halt=R"),
            (&say(json!({"decision": "block"})), "none notices=bad-output"),
        ],
    );
}

#[test]
fn after_a_tool_only_a_whole_result_replaces_it() {
    let output = json!({"stdout": "new", "stderr": "", "interrupted": false});
    World::new().check_answers(
        "claude",
        "PostToolUse",
        &[
            (DENY, "none feedback=NO"),
            (&say(json!({"decision": "block", "reason": "R"})), "none feedback=R"),
            (&nested("PostToolUse", json!({"updatedToolOutput": output})), &format!("none result={output}")),
            (&nested("PostToolUse", json!({"updatedToolOutput": {"stdout": "new"}})), "none notices=bad-output"),
        ],
    );
}

#[test]
fn on_a_prompt_text_is_context_and_a_halt_denies() {
    World::new().check_answers(
        "claude",
        "UserPromptSubmit",
        &[
            ("echo hello", "none context=hello"),
            (r#"echo '["A"]'"#, r#"none context=["A"]"#),
            (DENY, "deny reason=NO"),
            (&say(json!({"continue": false, "stopReason": "R"})), "deny reason=R halt=R"),
        ],
    );
}

#[test]
fn a_stop_is_not_blocked_by_a_missing_script_or_against_a_halt() {
    World::new().check_answers(
        "claude",
        "Stop",
        &[
            (DENY, "deny reason=NO"),
            ("echo \"python3: can't open file 'x.py'\" >&2; exit 2", "none notices=exit"),
            (&say(json!({"decision": "block", "reason": "R", "continue": false, "stopReason": "S"})), "none halt=S"),
        ],
    );
}

#[test]
fn on_failure_blocks_where_a_block_means_something() {
    let world = World::new();
    let around = format!("echo hello; {}", say(json!({"decision": "approve"})));
    let allow_then_fail = format!("{}; exit 1", say(json!({"hookSpecificOutput": permission("allow")})));
    for (event, command, decision) in [
        ("PreToolUse", "exit 1", "deny"),
        ("PreToolUse", "kill -TERM $$", "deny"),
        ("PreToolUse", &allow_then_fail, "deny"),
        ("PreToolUse", &around, "none"),
        ("PermissionRequest", "exit 1", "deny"),
        ("UserPromptSubmit", "exit 1", "deny"),
        ("Stop", "exit 1", "none"),
    ] {
        world.give("claude", &[hook(command).on(event).with("onFailure", "block")]);
        assert_eq!(world.fire(event, bash("ls")).decision(), decision, "{event}: {command}");
    }
}
