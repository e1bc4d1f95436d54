//! Fits a decision to what a host can act on. Nothing is dropped without a word: it becomes a deny or a notice.

use std::mem;
use std::path::Path;

use crate::base::json::Json;
use crate::base::model::{Decision, Event, Notice, RunCode, Verdict};
use crate::contract::Call;
use crate::contract::host::{Ability, Host, HostEvent, Quirk};

pub fn fit(host: &Host, event: &HostEvent, call: &Call, decision: &mut Decision) {
    let mut fitting = Fitting { agent: host.title, event, decision };
    fitting.fit_ask();
    fitting.fit_rewrite(host, call);
    fitting.fit_halt();
    fitting.fit_verdict();
    fitting.fit_texts();
    fitting.fit_result(host, call);
    if !host.has(Quirk::TakesExtraFields) {
        fitting.drop_extra_fields();
    }
}

pub fn deny_in_place_of_ask(decision: &mut Decision, obstacle: &str) {
    let why = decision.reason.as_deref().unwrap_or("A hook wants the user to confirm this").trim_end_matches('.');
    decision.deny(format!("{why}. {obstacle}, so the call is denied"));
}

struct Fitting<'a> {
    agent: &'static str,
    event: &'a HostEvent,
    decision: &'a mut Decision,
}

impl Fitting<'_> {
    fn fit_ask(&mut self) {
        if self.decision.decision != Verdict::Ask {
            return;
        }
        if self.event.can(Ability::Ask) {
            self.decision.reason.get_or_insert_with(|| "a hook wants you to confirm this".into());
            return;
        }
        deny_in_place_of_ask(self.decision, &format!("{} cannot ask for a confirmation", self.agent));
    }

    /// Running the original input in place of the rewrite would run what a hook has refused.
    fn fit_rewrite(&mut self, host: &Host, call: &Call) {
        let Some(input) = &self.decision.updated_input else { return };
        // An answer to a permission request can hold a new input only as a part of granting it.
        let lacks_grant = self.event.event == Event::PERMISSION_REQUEST && self.decision.decision != Verdict::Allow;
        if self.event.can(Ability::Rewrite) && !lacks_grant && applies_in_full(host, call, input) {
            return;
        }
        let problem = format!("a hook rewrote this call, and {} cannot apply the rewrite", self.agent);
        self.decision.deny(format!("{problem}. The hook wants this input: {input}"));
    }

    fn fit_halt(&mut self) {
        if self.event.can(Ability::Halt) {
            return;
        }
        let Some(why) = self.decision.halt.take() else { return };
        // A prompt that is denied, and a stop that is not, end the turn anyway.
        if self.event.event == Event::USER_PROMPT_SUBMIT || self.event.event == Event::STOP {
            return;
        }
        if self.event.event.is_before_tool() && self.decision.decision != Verdict::Deny {
            self.decision.deny(why.clone());
        }
        // The reason to end a turn is for the user alone.
        let message = format!("a hook wanted to end the turn, which {} cannot do here: {why}", self.agent);
        self.decision.notices.push(Notice::new(RunCode::NotCarried, message, Path::new("")));
    }

    fn fit_verdict(&mut self) {
        let agent = self.agent;
        let message = match self.decision.decision {
            Verdict::Deny if !self.event.can(Ability::Block) => {
                let why = self.decision.reason.as_deref().unwrap_or_default();
                format!("a hook refused, but {agent} cannot block {}: {why}", self.event.name)
            }
            Verdict::Allow if !self.event.can(Ability::Allow) => {
                format!("a hook approved this call, but {agent} follows its own permission rules here")
            }
            _ => return,
        };
        self.decision.decision = Verdict::None;
        self.decision.reason = None;
        self.note(message);
    }

    fn fit_texts(&mut self) {
        if !self.event.can(Ability::Context) {
            for text in mem::take(&mut self.decision.context) {
                self.pass_on_context(&text);
            }
        }
        if !self.event.can(Ability::Feedback) {
            for text in mem::take(&mut self.decision.feedback) {
                self.note(format!("{} cannot give the model this feedback from a hook: {text}", self.agent));
            }
        }
    }

    /// The reason for a blocked stop goes to the model, so the context can go with it.
    fn pass_on_context(&mut self, text: &str) {
        let is_blocked_stop = self.event.event.is_stop() && self.decision.decision == Verdict::Deny;
        if is_blocked_stop && let Some(reason) = &mut self.decision.reason {
            reason.push('\n');
            reason.push_str(text);
        } else {
            self.note(format!("{} cannot give the model this context from a hook: {text}", self.agent));
        }
    }

    fn fit_result(&mut self, host: &Host, call: &Call) {
        let Some(result) = self.decision.updated_result.take() else { return };
        if self.event.can(Ability::ReplaceResult) {
            self.decision.updated_result = (host.replacement)(&result, call);
        }
        if self.decision.updated_result.is_none() {
            self.decision.updated_result_text = None;
            let agent = self.agent;
            self.note(format!("a hook replaced this tool's result, but {agent} gives the model the original"));
        }
    }

    fn drop_extra_fields(&mut self) {
        for (key, _) in mem::take(&mut self.decision.extra).iter() {
            self.note(format!("{} cannot act on `{key}` in a hook's answer", self.agent));
        }
    }

    fn note(&mut self, message: String) {
        self.decision.notices.push(Notice::plain(RunCode::NotCarried, message, Path::new("")));
    }
}

/// Whether the host would run the call with just this input.
fn applies_in_full(host: &Host, call: &Call, input: &Json) -> bool {
    let (Some(tool), Some(new)) = (&call.tool, input.as_object()) else { return false };
    let old = tool.input.as_object().unwrap_or_default();
    let mut changed = old.iter().chain(new.iter()).map(|(key, _)| key).filter(|key| old.get(key) != new.get(key));
    let is_its_own = tool.described.is_some();
    let is_dropped = |quirk: &Quirk, key: &str| match quirk {
        Quirk::RewritesOnly(keys) => is_its_own && !keys.contains(&key),
        // Hooks leave out such keys of the host's own tools as a timeout, and mean nothing by it.
        Quirk::MergesRewrites => !is_its_own && !new.has(key),
        _ => false,
    };
    !changed.any(|key| host.quirks.iter().any(|quirk| is_dropped(quirk, key)))
}
