//! What a hook should give in place of an answer that its agent passes over.

use serde_json::json;

use super::Run;
use crate::base::model::{Ending, Event, Outcome, Verdict};
use crate::contract::{Dialect, Handler};

impl Dialect {
    /// The words that follow "to block,".
    pub fn how_to_block(&self, run: &Run) -> &'static str {
        let is_http = run.hook.is_some_and(|hook| matches!(hook.handler, Handler::Http(_)));
        match &self.http {
            Some(http) if is_http => (http.how_to_deny)(run.event.event),
            _ => (self.how_to_deny)(run.event.event),
        }
    }

    /// Finds an answer that would carry a text to the model or the user, by trying the usual ones.
    pub fn how_to_be_heard(&self, run: &Run) -> Option<String> {
        let candidates = [
            json!({"hookSpecificOutput": {"hookEventName": run.event.name, "additionalContext": "…"}}),
            json!({"additionalContext": "…"}),
            json!({"additional_context": "…"}),
            json!({"systemMessage": "…"}),
        ];
        let model_goes_on = run.event.event != Event::SESSION_END;
        for candidate in candidates {
            let stdout = candidate.to_string();
            let outcome = Outcome { stdout: stdout.as_str().into(), ..Outcome::new(Ending::Exited(0)) };
            let answer = self.answer_for(&Run { outcome: &outcome, ..*run });
            if answer.verdict != Verdict::None || answer.fault.is_some() {
                continue;
            }
            if answer.context.is_some() && model_goes_on {
                return Some(format!("To tell the model, print {stdout}"));
            }
            if answer.message.is_some() {
                return Some(format!("To tell the user, print {stdout}"));
            }
        }
        None
    }
}
