//! Adds to the fold the hooks and rules that did not judge the call, and casts the vote that they call for.

use std::collections::HashSet;
use std::mem;
use std::path::Path;

use super::{Fold, hook_notice, run};
use crate::base::model::text::shorten;
use crate::base::model::{Code, Event, Notice, RunCode, Verdict};
use crate::contract::Hook;
use crate::run::engine::LeftOut;
use crate::run::engine::omission::{Consequence, Omission};
use crate::run::engine::plan::Step;
use crate::run::load::{Config, LostApproval};

pub(super) struct Unjudged {
    consequence: Consequence,
    /// It becomes the reason, which the model reads.
    for_model: String,
}

impl<'a> Fold<'a> {
    /// For what is no single hook, such as a file or a rule.
    pub fn omit(&mut self, omission: Omission, notice: Notice) {
        self.add_unjudged(omission.consequence(), &notice);
        self.notice(notice);
    }

    pub(super) fn omit_hook(&mut self, hook: &Hook, omission: Omission, notice: Notice) {
        self.add_unjudged(consequence_for(hook, omission), &notice);
        self.notice(notice);
    }

    /// Adds a hook that the plan left out.
    pub fn omit_step(&mut self, config: &Config, step: &Step<'a>, omission: Omission) {
        let hook = step.hook;
        if omission.is_listed() || omission == Omission::AfterDeny {
            self.decision.hooks.push(run::skipped_entry(hook));
        } else if self.options.traces {
            self.left_out.push(LeftOut { hook, why: omission });
        }
        let why = step.detail.as_deref();
        match omission {
            Omission::Unapproved | Omission::Changed => {
                self.cost_of_waiting = self.cost_of_waiting.max(consequence_for(hook, omission));
                self.waiting.add_hook(config, hook, why);
            }
            Omission::CannotRun => {
                self.cost_of_waiting = self.cost_of_waiting.max(consequence_for(hook, omission));
                self.waiting.add_unrunnable(config, hook, why.unwrap_or_default());
            }
            Omission::DeadInItsAgent => {
                let what = format!("was skipped: {}", why.unwrap_or("its agent does not run it"));
                self.add_unjudged(consequence_for(hook, omission), &hook_notice(Code::Unsupported, hook, &what));
            }
            Omission::Undecided => {
                let matcher = shorten(hook.selector.text.as_deref().unwrap_or_default(), 80);
                let what =
                    format!("was skipped: its matcher '{matcher}' is too costly to decide for this call. Simplify it");
                self.omit_hook(hook, omission, hook_notice(Code::BadMatcher, hook, &what));
            }
            Omission::NeverStarted => {
                let what = "was not matched before the deadline";
                self.omit_hook(hook, omission, hook_notice(RunCode::Timeout, hook, what));
            }
            _ => debug_assert_eq!(omission.consequence(), Consequence::Nothing),
        }
    }

    /// Adds the approved guards that are gone. One that was edited is among the steps, and counts there.
    pub fn omit_lost(&mut self, config: &Config, lost_approvals: &[LostApproval], steps: &[Step]) {
        let is_edited_guard = |step: &&Step| step.omission == Some(Omission::Changed) && !step.hook.is_async;
        let edited_files: HashSet<&Path> = steps.iter().filter(is_edited_guard).map(|step| step.hook.path()).collect();
        for lost in lost_approvals.iter().filter(|lost| !edited_files.contains(lost.source.as_path())) {
            self.cost_of_waiting = self.cost_of_waiting.max(Omission::Removed.consequence());
            self.waiting.add_lost(config, lost);
        }
    }

    pub(super) fn add_waiting_notice(&mut self) {
        if let Some(notice) = mem::take(&mut self.waiting).into_notice() {
            // Loading has left a notice of each handler of a type that hookrun lacks, and this one stands for them.
            if notice.code == Code::Unsupported.to_string() {
                self.decision.notices.retain(|earlier| earlier.code != notice.code);
            }
            self.unjudged
                .insert(0, Unjudged { consequence: self.cost_of_waiting, for_model: notice.for_model.clone() });
            self.decision.notices.push(notice);
        }
    }

    fn add_unjudged(&mut self, consequence: Consequence, notice: &Notice) {
        if self.unjudged.last().is_none_or(|last| last.for_model != notice.for_model) {
            self.unjudged.push(Unjudged { consequence, for_model: notice.for_model.clone() });
        }
    }

    pub(super) fn vote_for_the_unjudged(&mut self) {
        let event = self.call.event;
        for Unjudged { consequence, for_model } in mem::take(&mut self.unjudged) {
            if !event.is_gate() || consequence == Consequence::Nothing {
                continue;
            }
            if self.options.fail_closed {
                self.votes.add(Verdict::Deny, Some(format!("fail-closed: {for_model}")));
            } else if event == Event::PRE_TOOL_USE && consequence >= Consequence::Asks {
                self.votes.add(Verdict::Ask, Some(for_model));
            } else if event == Event::USER_PROMPT_SUBMIT && consequence == Consequence::AsksAndRefusesPrompt {
                self.votes.add(Verdict::Deny, Some(for_model));
            } else if consequence >= Consequence::Asks {
                self.votes.withdraw_allows();
            }
        }
    }
}

/// An async hook has no vote to lose.
fn consequence_for(hook: &Hook, omission: Omission) -> Consequence {
    if hook.is_async { omission.consequence().min(Consequence::DeniesIfClosed) } else { omission.consequence() }
}
