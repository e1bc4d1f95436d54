//! Claude Code's `prompt` and `agent` handlers: what a model is asked, and what its reply does.

use crate::base::json::Object;
use crate::base::model::text::{non_blank, shorten};
use crate::base::model::{Answer, Event};
use crate::contract::output::discarded;
use crate::contract::{PromptHandler, PromptKind, PromptRules, Run};

pub const RULES: PromptRules = PromptRules {
    runs_on: |event| EVENTS.contains(&event.0),
    default_timeout: |kind| if kind == PromptKind::Agent { 60 } else { 30 },
    question,
    decode,
};

/// On `PermissionRequest` and `PermissionDenied` a reply has no effect, so no model is asked.
const EVENTS: [&str; 11] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "Stop",
    "SubagentStop",
    "TaskCreated",
    "TaskCompleted",
    "TeammateIdle",
];

/// Each stands for the payload. The longer of two that start alike comes first.
const PLACEHOLDERS: [&str; 3] = ["$ARGUMENTS[0]", "$ARGUMENTS", "$0"];

fn question(handler: &PromptHandler, payload: &str) -> String {
    let mut question = String::new();
    let mut has_payload = false;
    let mut rest = handler.prompt.as_str();
    while let Some(first) = rest.chars().next() {
        if let Some(after) = rest.strip_prefix(r"\$") {
            question.push('$');
            rest = after;
        } else if let Some(after) = after_placeholder(rest) {
            question.push_str(payload);
            has_payload = true;
            rest = after;
        } else {
            question.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    if has_payload { question } else { format!("{question}\n\nARGUMENTS: {payload}") }
}

fn after_placeholder(text: &str) -> Option<&str> {
    let after = PLACEHOLDERS.iter().find_map(|placeholder| text.strip_prefix(placeholder))?;
    let is_another_number = text.starts_with("$0") && after.starts_with(|next: char| next.is_ascii_alphanumeric());
    if is_another_number { None } else { Some(after) }
}

/// A reply that cannot be read lets the call through, whatever `onFailure` says.
fn decode(run: &Run, handler: &PromptHandler) -> Answer {
    if run.code() != Some(0) {
        return Answer::failed(run.failure());
    }
    let stdout = run.outcome.stdout.text();
    let reply = Object::parse(without_code_fence(&stdout).to_owned()).unwrap_or_default();
    match reply.flag("ok") {
        Some(true) => Answer::default(),
        Some(false) => refusal(run.event.event, handler, &reply),
        None => Answer::failed(discarded(r#"the judge's reply is not one JSON object such as {"ok": true}"#)),
    }
}

fn without_code_fence(text: &str) -> &str {
    let text = text.trim();
    match text.strip_prefix("```").and_then(|opened| opened.strip_suffix("```")) {
        Some(inside) => inside.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()),
        None => text,
    }
}

fn refusal(event: Event, handler: &PromptHandler, reply: &Object) -> Answer {
    let said = reply.text("reason").and_then(non_blank).unwrap_or_else(|| "no reason was given".into());
    let is_agent = handler.kind == PromptKind::Agent;
    let reason = if is_agent {
        format!("Agent hook condition was not met: {said}")
    } else {
        format!("[{}]: {said}", shorten(handler.prompt.trim(), 200))
    };
    let goes_on = is_agent || handler.continue_on_block;
    let ends_turn = Answer { halt: Some(reason.clone()), ..Answer::default() };
    match event.0 {
        "Stop" | "SubagentStop" if !is_agent && reply.flag("impossible") == Some(true) => Answer::default(),
        "PreToolUse" if !goes_on => ends_turn.denying(reason),
        "PostToolUse" | "TeammateIdle" if !goes_on => ends_turn,
        "PostToolBatch" => ends_turn.denying(reason),
        _ => Answer::deny(reason),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asked(prompt: &str) -> String {
        let handler =
            PromptHandler { kind: PromptKind::Prompt, prompt: prompt.into(), model: None, continue_on_block: false };
        question(&handler, r#"{"a":"$0"}"#)
    }

    #[test]
    fn each_placeholder_becomes_the_payload_once() {
        assert_eq!(asked("$ARGUMENTS, $0, $ARGUMENTS[0]"), r#"{"a":"$0"}, {"a":"$0"}, {"a":"$0"}"#);
    }

    #[test]
    fn with_no_placeholder_the_payload_is_appended() {
        let expected = "é $ARGUMENTS ${ARGUMENTS} $1 $05 $HOME\n\nARGUMENTS: {\"a\":\"$0\"}";
        assert_eq!(asked(r"é \$ARGUMENTS ${ARGUMENTS} $1 $05 $HOME"), expected);
    }
}
