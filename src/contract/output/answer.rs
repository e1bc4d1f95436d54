//! From a decoder's answer to what the agent does about it on this event.

use super::{Run, discarded, unheeded};
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Verdict};
use crate::contract::{Dialect, Effect, Handler};

impl Dialect {
    /// What a run means to this agent, on this event.
    pub fn answer_for(&self, run: &Run) -> Answer {
        let mut run = *run;
        if let (Some(hook), Some(call)) = (run.hook, run.call) {
            run.event = hook.event_on(call.event);
        }
        let handler = run.hook.map(|hook| &hook.handler);
        // A run with no handler is a command's. A dialect without rules for a type of handler never loads one.
        let mut answer = match (handler, &self.http, &self.prompts) {
            (Some(Handler::Http(_)), Some(rules), _) => (rules.decode)(&run),
            (Some(Handler::Prompt(prompt)), _, Some(rules)) => (rules.decode)(&run, prompt),
            _ => (self.decode)(&run),
        };
        for text in [&mut answer.reason, &mut answer.context, &mut answer.feedback, &mut answer.message] {
            *text = text.take().and_then(non_blank);
        }
        let is_a_models_reply = matches!(handler, Some(Handler::Prompt(_)));
        if answer.fault.is_none() && run.code() == Some(0) && !is_a_models_reply {
            answer.fault = unheeded::find(self, &run, &answer);
        }
        self.apply_effect(&run, &mut answer);
        if !run.event.event.is_before_tool() {
            answer.input = None;
        }
        if !run.event.event.is_after_tool() {
            answer.result = None;
        }
        answer
    }

    /// Keeps the verdict only where the event can act on it.
    fn apply_effect(&self, run: &Run, answer: &mut Answer) {
        match (run.event.effect, answer.verdict) {
            (Effect::Permits, Verdict::Allow | Verdict::Ask | Verdict::Deny) | (Effect::Blocks, Verdict::Deny) => {
                return;
            }
            (Effect::Feedback, Verdict::Deny) => {
                answer.feedback = Some(answer.reason.take().unwrap_or_else(|| "blocked by a hook".into()));
            }
            (Effect::Nothing, Verdict::Deny) if answer.fault.is_none() => {
                let why = format!("{} lets no hook block {}", self.title, run.event.name);
                answer.fault = Some(if run.code() == Some(0) { discarded(&why) } else { run.failure() });
            }
            _ => {}
        }
        answer.verdict = Verdict::None;
        answer.reason = None;
    }
}
