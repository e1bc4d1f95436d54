//! Pieces of the answers that several hosts share.

use crate::base::json::{Json, Object};
use crate::base::model::text::non_blank;
use crate::base::model::{Decision, Event, Notice, Verdict};
use crate::contract::Call;
use crate::contract::host::HostEvent;
use crate::contract::output::NESTED;
use crate::tool::result_text;

/// The texts, one a line. `None` when there are none.
pub fn joined<'a>(texts: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let lines: Vec<&str> = texts.into_iter().map(String::as_str).collect();
    non_blank(lines.join("\n"))
}

pub fn notices_for_model(decision: &Decision) -> Vec<String> {
    untold(decision).map(|notice| format!("hookrun: {}", notice.for_model)).collect()
}

/// The notices that the reason does not have already.
fn untold(decision: &Decision) -> impl Iterator<Item = &Notice> {
    let reason = decision.reason.as_deref().unwrap_or_default();
    decision.notices.iter().filter(move |notice| !reason.contains(&notice.message))
}

/// The hooks' messages and hookrun's notices.
pub fn for_user(decision: &Decision) -> Option<String> {
    let notices: Vec<String> = untold(decision).map(|notice| format!("hookrun: {}", notice.message)).collect();
    joined(decision.messages.iter().chain(&notices))
}

/// The feedback and the context, for a host that has one way to add text to a tool's result.
pub fn for_model(decision: &Decision) -> Option<String> {
    // Some agents' hooks give one text both as the feedback and as the new result.
    let result = new_result(decision);
    let feedback = decision.feedback.iter().filter(|text| Some(*text) != result.as_ref());
    joined(feedback.chain(&decision.context))
}

/// `allow`, `ask` or `deny`. Silence has no word, so that it never becomes an allow.
pub fn verdict_word(decision: &Decision) -> Option<String> {
    if decision.decision == Verdict::None { None } else { Some(decision.decision.to_string()) }
}

pub fn denial(decision: &Decision) -> Option<String> {
    if decision.decision == Verdict::Deny { decision.reason.clone() } else { None }
}

/// For a host that takes any replacement as text. Such a host reads an empty text as none.
pub fn replacement_as_text(result: &Json, _call: &Call) -> Option<Json> {
    let text = non_blank(result_text(result).to_text());
    Some(text.unwrap_or_else(|| "(a hook withheld this result)".into()).into())
}

pub fn new_result(decision: &Decision) -> Option<String> {
    decision.updated_result.as_ref().map(Json::to_text)
}

/// The answer for a host that is modelled on Claude Code.
pub fn usual_answer(event: &HostEvent, decision: &Decision) -> Object {
    NestedAnswer::usual(event, decision).finish(event)
}

/// An answer in the form that Claude Code and the agents modelled on it read.
pub struct NestedAnswer {
    pub top: Object,
    /// The fields of `hookSpecificOutput`.
    pub nested: Object,
}

impl NestedAnswer {
    /// Starts with what is for the user, and with the end of the turn.
    pub fn new(decision: &Decision) -> Self {
        let mut top = Object::default().with_some("systemMessage", for_user(decision));
        if let Some(reason) = &decision.halt {
            top.set("continue", false);
            top.set("stopReason", reason.as_str());
        }
        Self { top, nested: Object::default() }
    }

    /// Feedback goes as context, since hosts differ on what a block after a tool does.
    pub fn usual(event: &HostEvent, decision: &Decision) -> Self {
        let mut answer = Self::new(decision);
        answer.nest("additionalContext", for_model(decision));
        answer.nest("updatedToolOutput", decision.updated_result.clone());
        match event.event {
            Event::PRE_TOOL_USE => {
                answer.permission(decision);
                answer.nest("updatedInput", decision.updated_input.clone());
            }
            Event::PERMISSION_REQUEST => answer.permission_request(decision),
            _ => answer.block("block", denial(decision)),
        }
        answer
    }

    /// Sets `decision` to the host's `word` for a block, if there is a reason to block.
    pub fn block(&mut self, word: &str, reason: Option<String>) {
        if let Some(reason) = reason {
            self.top.set("decision", word);
            self.top.set("reason", reason);
        }
    }

    pub fn nest(&mut self, key: &str, value: Option<impl Into<Json>>) {
        if let Some(value) = value {
            self.nested.set(key, value);
        }
    }

    /// The verdict before a tool.
    pub fn permission(&mut self, decision: &Decision) {
        if decision.decision != Verdict::None {
            self.nested.set("permissionDecision", decision.decision.to_string());
            self.nest("permissionDecisionReason", decision.reason.clone());
        }
    }

    /// The verdict on a permission request. With none, the host goes on to ask the user.
    pub fn permission_request(&mut self, decision: &Decision) {
        let behavior = Object::default().with("behavior", decision.decision.to_string());
        let verdict = match decision.decision {
            Verdict::Deny => behavior.with_some("message", decision.reason.clone()),
            Verdict::Allow => behavior.with_some("updatedInput", decision.updated_input.clone()),
            Verdict::Ask | Verdict::None => return,
        };
        self.nested.set("decision", verdict);
    }

    pub fn finish(mut self, event: &HostEvent) -> Object {
        if !self.nested.is_empty() {
            self.top.set(NESTED, Object::default().with("hookEventName", event.name).filled_from(&self.nested));
        }
        self.top
    }
}
