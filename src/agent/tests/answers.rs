//! Each agent's decoder, given a finished run. No process is started.

use crate::agent::*;
use crate::base::model::{Answer, Ending, Outcome, RunCode, Verdict};
use crate::contract::Run;

const DENY: &str = r#"{"decision":"deny","reason":"R"}"#;
const BLOCK: &str = r#"{"decision":"block","reason":"R"}"#;
const FLAT_DENY: &str = r#"{"permissionDecision":"deny","permissionDecisionReason":"R"}"#;
const NESTED_DENY: &str = r#"{"hookSpecificOutput":
    {"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"R"}}"#;
const NESTED_REWRITE: &str = r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"a":1}}}"#;

fn exited(code: i32, stdout: &str, stderr: &str) -> Outcome {
    Outcome { stdout: stdout.into(), stderr: stderr.into(), ..Outcome::new(Ending::Exited(code)) }
}

fn printed(stdout: &str) -> Outcome {
    exited(0, stdout, "")
}

fn timed_out() -> Outcome {
    Outcome { stdout: DENY.into(), ..Outcome::new(Ending::TimedOut(std::time::Duration::from_secs(1))) }
}

/// The parts that an answer has, such as `Deny(R) context fault`. A reason of hookrun's own is left out.
fn gist(answer: &Answer) -> String {
    let mut words = Vec::new();
    match (answer.verdict, answer.reason.as_deref()) {
        (Verdict::None, _) => {}
        (verdict, Some("R")) => words.push(format!("{verdict:?}(R)")),
        (verdict, _) => words.push(format!("{verdict:?}")),
    }
    for (word, is_there) in [
        ("input", answer.input.is_some()),
        ("result", answer.result.is_some()),
        ("context", answer.context.is_some()),
        ("feedback", answer.feedback.is_some()),
        ("message", answer.message.is_some()),
        ("halt", answer.halt.is_some()),
        ("fault", answer.fault.is_some()),
    ] {
        if is_there {
            words.push(word.into());
        }
    }
    words.extend(answer.extra.iter().map(|(key, _)| format!("+{key}")));
    words.join(" ")
}

#[track_caller]
fn check(dialect: &str, event: &str, table: &[(Outcome, &str)]) {
    let dialect = dialect_named(dialect).unwrap();
    for (outcome, expected) in table {
        let answer = dialect.answer_for(&Run::plain(dialect.event_named(event).unwrap(), outcome, "guard"));
        assert_eq!(gist(&answer), *expected, "{event}, {:?}, {}", outcome.ending, outcome.stdout.text());
    }
}

#[test]
fn claude_reads_json_beside_any_exit_code() {
    let table = [
        (exited(2, NESTED_DENY, "other"), "Deny(R)"),
        (exited(1, NESTED_DENY, ""), "Deny(R) fault"),
        (printed(r#"{"continue":false}"#), "halt"),
        (timed_out(), "fault"),
    ];
    check("claude", "PreToolUse", &table);
}

#[test]
fn claude_keeps_the_fields_that_the_decision_has_no_key_for() {
    for (event, fields, expected) in [
        ("SessionStart", r#""watchPaths":[],"sessionTitle":"T""#, "+sessionTitle +watchPaths"),
        (
            "PermissionRequest",
            r#""decision":{"behavior":"allow","updatedPermissions":[]}"#,
            "Allow +updatedPermissions",
        ),
        ("PermissionDenied", r#""retry":true"#, "+retry"),
        ("Elicitation", r#""action":"decline""#, "Deny +action"),
    ] {
        let answer = format!(r#"{{"hookSpecificOutput":{{"hookEventName":"{event}",{fields}}}}}"#);
        check("claude", event, &[(printed(&answer), expected)]);
    }
    check("claude", "PreCompact", &[(printed("Keep the plan"), "+custom_instructions")]);
    let table = [(printed("/trees/a\n"), "+worktreePath"), (exited(1, "", "R"), "Deny(R) fault")];
    check("claude", "WorktreeCreate", &table);
}

#[test]
fn claurst_reads_a_deny_in_both_forms() {
    check("claurst", "PreToolUse", &[(printed(DENY), "Deny(R)"), (printed(NESTED_DENY), "Deny(R)")]);
}

#[test]
fn jcode_reads_keys_in_any_letter_case() {
    let shouted = r#"{"HOOKSPECIFICOUTPUT":{"permissiondecision":"deny","PermissionDecisionReason":"R"}}"#;
    check("jcode", "PreToolUse", &[(printed(shouted), "Deny(R)")]);
    check("jcode", "Stop", &[(printed(r#"{"Decision":"block","Reason":"R"}"#), "Deny(R)")]);
}

#[test]
fn codex_drops_a_deny_that_is_not_exactly_right() {
    let table = [
        (printed(BLOCK), "Deny(R)"),
        (printed(r#"{"decision":"block"}"#), "fault"),
        (printed(r#"{"decision":"block","reason":"R","why":1}"#), "fault"),
        (exited(2, NESTED_DENY, ""), "fault"),
        (printed(NESTED_REWRITE), "fault"),
    ];
    check("codex", "PreToolUse", &table);
    check("codex", "Stop", &[(printed("text"), "fault")]);
}

#[test]
fn gemini_reads_stderr_when_stdout_is_blank() {
    let table = [(exited(1, "", DENY), "Deny(R)"), (exited(2, "{}", "R"), "fault"), (timed_out(), "fault")];
    check("gemini", "BeforeTool", &table);
    check("gemini", "AfterAgent", &[(printed(r#"{"hookSpecificOutput":{"clearContext":true}}"#), "+clearContext")]);
}

#[test]
fn cursor_denies_over_plain_text() {
    check("cursor", "beforeShellExecution", &[(printed("text"), "Deny fault")]);
}

#[test]
fn copilot_before_a_tool() {
    for event in ["preToolUse", "PreToolUse"] {
        let table = [
            (printed(FLAT_DENY), "Deny(R)"),
            (printed(r#"{"permissionDecision":"deny","additionalContext":"C"}"#), "Deny context"),
            (printed(r#"{"permissionDecision":"ask"}"#), "Ask"),
            (printed(r#"{"permissionDecision":"allow"}"#), "Allow"),
            (printed(&format!("\u{feff}{{\"type\":\"progress\"}}\n{FLAT_DENY}")), "Deny(R)"),
            (exited(2, FLAT_DENY, "other"), "Deny(R)"),
            (exited(2, "", "R"), "Deny"),
            (exited(1, "", ""), "Deny fault"),
            (Outcome::new(Ending::Signalled(9)), "Deny fault"),
            (timed_out(), "fault"),
            (printed(&format!("noise {FLAT_DENY}")), "fault"),
            (exited(0, "", FLAT_DENY), ""),
            (printed(BLOCK), "fault"),
            (printed(r#"{"continue":false}"#), "fault"),
            (printed(r#"{"modifiedArgs":"{\"a\":1}"}"#), "input"),
            (printed(r#"{"updatedInput":{"a":1}}"#), "fault"),
        ];
        check("copilot", event, &table);
    }
    check("copilot", "preToolUse", &[(printed(NESTED_DENY), "fault"), (printed(NESTED_REWRITE), "fault")]);
    let both = r#"{"permissionDecision":"allow","hookSpecificOutput":{"permissionDecision":"deny"}}"#;
    check("copilot", "PreToolUse", &[(printed(both), "Deny"), (printed(NESTED_REWRITE), "input")]);
}

#[test]
fn copilot_on_its_other_events() {
    let interrupt = r#"{"behavior":"deny","message":"R","interrupt":true}"#;
    let nested = r#"{"hookSpecificOutput":{"decision":{"behavior":"deny"}}}"#;
    let table = [(printed(interrupt), "Deny(R) halt"), (exited(1, "", ""), "Deny fault"), (printed(nested), "fault")];
    check("copilot", "PermissionRequest", &table);
    let table = [
        (printed(BLOCK), "result feedback"),
        (printed(r#"{"modifiedResult":{"resultType":"success","textResultForLlm":"T"}}"#), "result"),
        (printed(r#"{"modifiedResult":"T"}"#), "fault"),
        (exited(2, "", "R"), "fault"),
    ];
    check("copilot", "postToolUse", &table);
    let table = [
        (printed(BLOCK), "Deny(R)"),
        (printed(r#"{"handled":true,"responseContent":"R"}"#), "Deny(R) +handled +responseContent"),
        (printed("text"), ""),
        (exited(2, "", "R"), "fault"),
    ];
    check("copilot", "userPromptSubmitted", &table);
    let table =
        [(printed(BLOCK), "Deny(R)"), (printed(r#"{"decision":"block"}"#), "fault"), (exited(2, "", "R"), "fault")];
    check("copilot", "agentStop", &table);
}

#[test]
fn qwen_before_a_tool() {
    let table = [
        (exited(1, NESTED_DENY, ""), "Deny(R)"),
        (printed(DENY), "Deny(R)"),
        (printed(BLOCK), "Deny(R)"),
        (exited(0, "", DENY), "Deny(R)"),
        (exited(2, "", "R"), "Deny(R)"),
        (exited(2, "", DENY), "Deny(R)"),
        (exited(2, "", "{}"), "fault"),
        (exited(2, NESTED_DENY, ""), "fault"),
        (exited(127, "", "R"), "fault"),
        (printed(FLAT_DENY), "fault"),
        (printed(r#"{"continue":false}"#), "Deny"),
        (printed(r#"{"hookSpecificOutput":{"permissionDecision":"ask"}}"#), "Ask"),
        (printed(r#"{"hookSpecificOutput":{"permissionDecision":"allow"}}"#), ""),
        (printed(r#"{"hookSpecificOutput":{"additionalContext":"C"}}"#), "fault"),
        (printed(NESTED_REWRITE), "fault"),
        (timed_out(), "fault"),
    ];
    check("qwen", "PreToolUse", &table);
}

#[test]
fn qwen_on_its_other_events() {
    check("qwen", "PostToolUse", &[(printed(BLOCK), "fault"), (exited(2, "", "R"), "fault"), (printed("text"), "")]);
    let table = [(printed("text"), "context"), (exited(0, "", "text"), ""), (exited(2, "", "R"), "Deny(R)")];
    check("qwen", "UserPromptSubmit", &table);
    check("qwen", "Stop", &[(printed(BLOCK), "Deny(R)")]);
}

#[test]
fn antigravity_denies_unless_it_gets_a_decision_or_nothing() {
    let table = [
        (printed(""), ""),
        (printed(DENY), "Deny(R)"),
        (printed(r#"{"decision":"deny_unless_prior_grant"}"#), "Deny"),
        (printed(r#"{"decision":"force_ask"}"#), "Ask"),
        (printed(r#"{"decision":"allow","permissionOverrides":[]}"#), "+permissionOverrides"),
        (printed(r#"{"decision":"auto_approve"}"#), "Allow"),
        (printed("{}"), "Deny fault"),
        (printed("text"), "Deny fault"),
        (exited(1, "", ""), "Deny fault"),
        (timed_out(), "fault"),
    ];
    check("antigravity", "PreToolUse", &table);
    let keep_working = r#"{"decision":"continue","reason":"R"}"#;
    check("antigravity", "Stop", &[(printed(keep_working), "Deny(R)"), (printed(BLOCK), "fault")]);
    let steps = r#"{"injectSteps":[{"ephemeralMessage":"C"}]}"#;
    check("antigravity", "PreInvocation", &[(printed(steps), "context +injectSteps")]);
}

/// So a new agent's words must be added to those that `unheeded` knows.
#[test]
fn no_agent_passes_over_another_agents_refusal_in_silence() {
    let mut refusals = vec![NESTED_DENY, r#"{"permission":"deny"}"#, r#"{"action":"block"}"#, r#"{"allow":false}"#];
    for dialect in DIALECTS {
        let advice = (dialect.how_to_deny)(Event::PRE_TOOL_USE);
        if let (Some(start), Some(end)) = (advice.find('{'), advice.rfind('}')) {
            refusals.push(&advice[start..=end]);
        }
    }
    for dialect in DIALECTS {
        for refusal in &refusals {
            let outcome = printed(refusal);
            let answer = dialect.answer_for(&Run::plain(dialect.spec_for(Event::PRE_TOOL_USE).unwrap(), &outcome, ""));
            let is_reported = answer.fault.is_some_and(|fault| matches!(fault.code, RunCode::BadOutput));
            assert!(answer.verdict == Verdict::Deny || is_reported, "{}: {refusal}", dialect.name);
        }
    }
}
