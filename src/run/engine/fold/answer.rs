//! Adds one hook's answer to the fold: its verdict, its rewrite and its texts.

use super::Fold;
use super::run::{self, Ended, hook_notice};
use crate::base::json::Json;
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, HookOutcome, RunCode, Verdict};
use crate::contract::Hook;
use crate::run::engine::{Omission, Trace};
use crate::tool::Part;

/// A text that a hook has given.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Given {
    hook: *const Hook,
    role: Role,
    text: String,
}

/// What a text is for. The same words may be both a reason and a message.
#[derive(PartialEq, Eq, Hash)]
enum Role {
    Reason(Verdict),
    Context,
    Feedback,
    Message,
}

impl<'a> Fold<'a> {
    pub fn add(&mut self, Ended { trace, part_index, if_it_failed }: Ended<'a>) {
        let Trace { hook, answer, .. } = &trace;
        self.add_run(&trace, if_it_failed);
        self.add_verdict(hook, answer, part_index);
        if let (Some(input), Some(part)) = (&answer.input, &trace.part) {
            self.add_rewrite(hook, part, input);
        }
        if answer.result.is_some() {
            self.next_result = answer.result.clone();
        }
        self.add_texts(hook, answer);
        self.decision.add_extra(&answer.extra);
        if self.options.traces {
            self.traces.push(trace);
        }
    }

    fn add_run(&mut self, trace: &Trace<'a>, if_it_failed: Omission) {
        let hook = trace.hook;
        if !hook.is_async {
            self.first_guard.get_or_insert(hook.path());
        }
        if let Some(fault) = &trace.answer.fault {
            let mut notice = hook_notice(fault.code, hook, &fault.what);
            if trace.answer.tells_model_of_fault {
                notice.for_model = notice.message.clone();
            } else if if_it_failed == Omission::Failed {
                // The fault may quote the hook's output.
                notice.for_model = hook_notice(fault.code, hook, "failed").for_model;
            }
            self.omit_hook(hook, if_it_failed, notice);
        }
        if trace.outcome.as_ref().is_some_and(|outcome| outcome.stdout.truncated || outcome.stderr.truncated) {
            let what = format!("printed more than {} KiB; the rest was dropped", hook.dialect().streams.cap >> 10);
            self.notice(hook_notice(RunCode::Truncated, hook, &what));
        }
        let entry = run::entry(trace);
        if hook.once && (entry.exit_code == Some(0) || entry.outcome == HookOutcome::Async) {
            self.once_hooks_done.push(hook);
        }
        self.decision.hooks.push(entry);
    }

    fn add_verdict(&mut self, hook: &Hook, answer: &Answer, part_index: usize) {
        match answer.verdict {
            Verdict::None => {}
            Verdict::Allow => {
                if let Some(is_allowed) = self.dialect.allowed_parts.get_mut(part_index) {
                    *is_allowed = true;
                }
                let reason = self.if_new(hook, Role::Reason(Verdict::Allow), answer.reason.as_deref());
                self.dialect.allow_reasons.push(reason);
            }
            Verdict::Deny if answer.reason.is_none() => {
                self.add_vote(hook, Verdict::Deny, Some(&format!("{} denied it", hook.place())));
            }
            Verdict::Ask | Verdict::Deny => self.add_vote(hook, answer.verdict, answer.reason.as_deref()),
        }
    }

    fn add_vote(&mut self, hook: &Hook, verdict: Verdict, reason: Option<&str>) {
        let reason = self.if_new(hook, Role::Reason(verdict), reason);
        self.votes.add(verdict, reason);
    }

    fn add_rewrite(&mut self, hook: &Hook, part: &Part, input: &Json) {
        let Some(tool) = &self.call.tool else { return };
        // Each item of a list keeps its own rewrite.
        let tool = self.next_tool.as_ref().filter(|_| tool.is_list()).unwrap_or(tool);
        let known_keys = hook.dialect().keys_below(hook.event, "tool_input", &part.name);
        let rewritten = tool.restore(part, input.clone(), known_keys.as_deref()).and_then(|input| {
            tool.with_input(input).map_err(|why| format!("gave a rewrite that cannot be used: {why}"))
        });
        match rewritten {
            // A hook may run twice for one file, once by a link and once by the link's target. If one run rewrites
            // the input and the other returns it unchanged, keep the rewrite.
            Ok(same) if same.input.is_same(&tool.input) && self.dialect.allowed_parts.len() > 1 => {}
            Ok(tool) => self.next_tool = Some(tool),
            Err(why) => self.add_vote(hook, Verdict::Deny, Some(&format!("{} {why}", hook.place()))),
        }
    }

    fn add_texts(&mut self, hook: &Hook, answer: &Answer) {
        let context = self.if_new(hook, Role::Context, answer.context.as_deref());
        let feedback = self.if_new(hook, Role::Feedback, answer.feedback.as_deref());
        let message = self.if_new(hook, Role::Message, answer.message.as_deref());
        self.decision.context.extend(context);
        self.decision.feedback.extend(feedback);
        self.decision.messages.extend(message);
        if let (Some(why), None) = (&answer.halt, &self.decision.halt) {
            self.decision.halt = Some(non_blank(why).unwrap_or_else(|| format!("{} ended the turn", hook.place())));
        }
    }

    /// A hook that runs for each file of a patch often says the same for each. The decision has it once.
    fn if_new(&mut self, hook: &Hook, role: Role, text: Option<&str>) -> Option<String> {
        let text = text?;
        self.given.insert(Given { hook, role, text: text.to_owned() }).then(|| text.to_owned())
    }
}
