//! One run of one hook, as the fold takes it and as the decision lists it.

use crate::base::model::{Ending, HookOutcome, HookRun, Notice, RunCode, Verdict, milliseconds};
use crate::contract::Hook;
use crate::run::engine::{Omission, Trace};

/// A run that is over, or that nobody waits for.
pub struct Ended<'a> {
    pub trace: Trace<'a>,
    /// The index of the part that it judged.
    pub part_index: usize,
    /// What a fault in its answer counts as.
    pub if_it_failed: Omission,
}

impl<'a> Ended<'a> {
    /// Frees what the fold does not read.
    pub fn drop_output(&mut self) {
        if let Some(outcome) = &mut self.trace.outcome {
            outcome.stdout.bytes = Vec::new();
            outcome.stderr.bytes = Vec::new();
        }
        if self.trace.answer.input.is_none() {
            self.trace.part = None;
        }
    }
}

/// The entry in the decision's `hooks` for a hook that matched and did not run.
pub fn skipped_entry(hook: &Hook) -> HookRun {
    HookRun {
        dialect: hook.dialect().name,
        source: hook.path().display().to_string(),
        line: hook.line(),
        command: hook.handler.describe(),
        outcome: HookOutcome::Skipped,
        exit_code: None,
        duration_ms: 0.0,
    }
}

/// The entry in the decision's `hooks` for a run.
pub fn entry(Trace { hook, outcome, answer, .. }: &Trace) -> HookRun {
    let Some(outcome) = outcome else { return HookRun { outcome: HookOutcome::Async, ..skipped_entry(hook) } };
    let blocks = answer.verdict == Verdict::Deny || answer.feedback.is_some();
    let how_it_went = match answer.fault.as_ref().map(|fault| fault.code) {
        _ if matches!(outcome.ending, Ending::TimedOut(_)) => HookOutcome::TimedOut,
        None | Some(RunCode::BadOutput) if blocks => HookOutcome::Denied,
        Some(_) => HookOutcome::Failed,
        None => HookOutcome::Ok,
    };
    HookRun {
        outcome: how_it_went,
        exit_code: outcome.exit_code(),
        duration_ms: milliseconds(outcome.duration),
        ..skipped_entry(hook)
    }
}

/// `what` follows the hook's name: "was skipped". The model may read it too.
pub fn hook_notice(code: impl ToString, hook: &Hook, what: &str) -> Notice {
    let notice = Notice::new(code, format!("{} {what}", hook.label()), hook.path());
    Notice { for_model: format!("{} {what} ({})", hook.place(), notice.code), ..notice }
}
