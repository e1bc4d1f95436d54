//! A hook's answer in plain words.

use anstyle::Style;

use super::page::{BAD, DOUBTFUL, GOOD};
use crate::contract::{Call, Dialect, Run};
use crate::json::Object;
use crate::model::{Answer, Event, Outcome, Verdict};

/// The keys of a tool's input that say most about a call, the most telling first.
const TELLING_KEYS: [&str; 9] =
    ["command", "cmd", "file_path", "filePath", "pattern", "path", "url", "query", "description"];

pub(super) fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Deny => BAD,
        Verdict::Ask => DOUBTFUL,
        Verdict::Allow | Verdict::None => GOOD,
    }
}

/// What a call is about, for a line of a report: the tool and its command or path, or the user's prompt.
pub(super) fn subject_of(tool_name: Option<&str>, payload: &Object) -> String {
    let Some(tool_name) = tool_name else { return payload.text("prompt").unwrap_or_default() };
    let Some(input) = payload.given("tool_input") else { return tool_name.to_owned() };
    let keys = input.as_object().unwrap_or_default();
    let telling = TELLING_KEYS.iter().find_map(|key| keys.given(key));
    format!("{tool_name}: {}", telling.unwrap_or(input).to_text())
}

/// What an answer does, in a few words.
pub fn effects(answer: &Answer, event: Event) -> String {
    let verdict = match answer.verdict {
        Verdict::Deny if event.is_stop() => Some("deny (keep working)".to_owned()),
        Verdict::None => None,
        verdict => Some(verdict.to_string()),
    };
    let others = [
        (answer.input.is_some(), "rewrite"),
        (answer.result.is_some(), "new result"),
        (answer.feedback.is_some(), "feedback"),
        (answer.context.is_some(), "context"),
        (answer.message.is_some(), "message"),
        (answer.halt.is_some(), "halt"),
    ];
    let effects =
        verdict.into_iter().chain(others.into_iter().filter(|(has, _)| *has).map(|(_, name)| name.to_owned()));
    let nothing = if answer.fault.is_some() { "ignored" } else { "no effect" };
    effects.reduce(|all, effect| format!("{all}, {effect}")).unwrap_or_else(|| nothing.into())
}

/// What another agent would make of a run. `None` when it has no such event.
pub fn elsewhere(dialect: &Dialect, call: &Call, command: &str, outcome: &Outcome) -> Option<Answer> {
    let parts = call.tool.as_ref().map(|tool| tool.parts(&dialect.tools)).unwrap_or_default();
    let run =
        Run { call: Some(call), part: parts.first(), ..Run::plain(dialect.spec_for(call.event)?, outcome, command) };
    Some(dialect.judge(&run))
}
