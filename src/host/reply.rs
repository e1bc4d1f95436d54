//! Pieces of the answers that hookrun gives when it is another agent's hook.

use crate::contract::output::NESTED;
use crate::json::{Json, Object};
use crate::model::Decision;
use crate::model::text::non_blank;

pub fn joined<'a>(texts: impl IntoIterator<Item = &'a String>) -> Option<String> {
    non_blank(texts.into_iter().map(String::as_str).collect::<Vec<_>>().join("\n"))
}

/// An answer that holds all that is for the user. Context goes there too where the host takes none.
pub fn for_user(decision: &Decision, takes_context: bool) -> Object {
    let notices: Vec<String> = decision.notices.iter().map(|notice| format!("hookrun: {}", notice.message)).collect();
    let context = decision.context.iter().filter(|_| !takes_context);
    Object::default().with_some("systemMessage", joined(decision.messages.iter().chain(context).chain(&notices)))
}

pub fn with_halt(answer: Object, decision: &Decision) -> Object {
    match &decision.halt {
        Some(reason) => answer.with("continue", false).with("stopReason", reason.as_str()),
        None => answer,
    }
}

pub fn with_block(answer: Object, word: &str, reason: Option<String>) -> Object {
    answer.with_some("decision", reason.as_ref().map(|_| word)).with_some("reason", reason)
}

pub fn with_nested(answer: Object, event: &str, fields: &Object) -> Object {
    let nested = Object::default().with("hookEventName", event).filled_from(fields);
    answer.with_some(NESTED, (!fields.is_empty()).then_some(nested))
}

/// For a host where a block after a tool replaces the result: the new result, then the feedback.
pub fn replacement(decision: &Decision) -> Option<String> {
    let result = decision.updated_result.as_ref().map(|result| crate::tool::result_text(result).to_text());
    let result = result.map(|text| non_blank(text).unwrap_or_else(|| "(a hook withheld this result)".into()));
    joined(result.iter().chain(decision.feedback.iter().filter(|text| Some(*text) != result.as_ref())))
}

pub fn context(decision: &Decision, takes_context: bool) -> Object {
    Object::default()
        .with_some("additionalContext", joined(&decision.context).filter(|_| takes_context).map(Json::from))
}
