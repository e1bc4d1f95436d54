//! Claude Code's `prompt` and `agent` handlers: what a model is asked, and what its reply does.

use regex::{Captures, Regex};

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

/// An escaped `$`, or a word that stands for the payload. With a letter or a digit after it, `$0` is none.
const PLACEHOLDER: &str = r"\\\$|\$ARGUMENTS(\[0\])?|\$0[[:alnum:]]?";

fn question(handler: &PromptHandler, payload: &str) -> String {
    let placeholder = Regex::new(PLACEHOLDER).expect("the pattern is a constant");
    let mut has_payload = false;
    let question = placeholder.replace_all(&handler.prompt, |found: &Captures| match &found[0] {
        r"\$" => "$".to_owned(),
        "$ARGUMENTS" | "$ARGUMENTS[0]" | "$0" => {
            has_payload = true;
            payload.to_owned()
        }
        other => other.to_owned(),
    });
    if has_payload { question.into_owned() } else { format!("{question}\n\nARGUMENTS: {payload}") }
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
