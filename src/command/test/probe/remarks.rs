//! What the probe's calls show about the hooks themselves: the faults that fail it, and the warnings.

use std::collections::HashSet;

use anyhow::ensure;

use crate::base::json::Object;
use crate::base::model::{Decision, Ending, Outcome, RunCode, Verdict};
use crate::command::test::doubts::{ends_silently, hooks_not_tried, interpreters_error, why_it_proves_nothing};
use crate::command::test::forms::LONG;
use crate::command::test::report::meaning;
use crate::command::test::results::{CaseResult, add_remarks};
use crate::command::test::surprises::{notes, what_validate_finds};
use crate::command::test::trial::{NOT_PROBED, Trial, TrialInput};
use crate::run::engine::Trace;

/// What came of one call.
pub struct Reply {
    pub payload: Object,
    pub decision: Decision,
    /// By a guard or by anything else.
    pub is_stopped: bool,
    /// The file and line of a guard that chose to refuse it.
    pub refuser: Option<(String, usize)>,
    /// The probe did not wait for some hook.
    pub was_cut_short: bool,
}

#[derive(Default)]
pub struct Remarks {
    pub long_form_timed_out: bool,
    result: CaseResult,
    found_by_validate: Vec<String>,
    faults: Vec<HookFault>,
    /// The labels of the hooks that have refused a call.
    guards: HashSet<String>,
    /// The tools of the calls on which some hook had no fault.
    handled_tools: HashSet<String>,
}

struct HookFault {
    hook: String,
    text: String,
    /// It exited 1 with no word, as a script does whose last line is `test && exit 2`.
    is_silent: bool,
    /// The call's tool, if the hook is a typed command whose code does not name that tool.
    unnamed_tool: Option<String>,
}

impl Remarks {
    pub fn warn(&mut self, warning: String) {
        add_remarks(&mut self.result.notes, [warning]);
    }

    /// An error says why more calls would teach nothing.
    pub fn read(&mut self, trial: &Trial, input: &TrialInput, call: &str) -> anyhow::Result<Reply> {
        let (payload, decision) = (input.payload.clone(), trial.decision.clone());
        let is_stopped = decision.decision >= Verdict::Ask;
        let mut reply = Reply { payload, decision, is_stopped, refuser: None, was_cut_short: false };
        for trace in trial.traces() {
            let hook = trace.hook.label();
            if let Some(Outcome { ending: Ending::TimedOut(allowed), .. }) = trace.outcome {
                ensure!(input.time_limit.is_some(), "{hook} timed out after {allowed:.1?}");
                self.long_form_timed_out = true;
                if allowed < trace.hook.timeout {
                    self.warn(format!("{hook} was still running after {allowed:.0?}, so no call is tried {LONG}"));
                    return Ok(Reply { was_cut_short: true, ..reply });
                }
            }
            if refuses(trace) && is_stopped {
                self.guards.insert(hook);
                reply.refuser.get_or_insert((trace.hook.path().display().to_string(), trace.hook.line()));
            }
            self.add_fault(trial, trace, &input.payload.text("tool_name").unwrap_or_default(), call);
        }
        for left_out in trial.left_out().filter(|left_out| left_out.hook.off.as_deref() == Some(NOT_PROBED)) {
            self.warn(format!("{} was not run: {NOT_PROBED}", left_out.hook.label()));
        }
        add_remarks(&mut self.result.notes, notes(trial));
        add_remarks(&mut self.result.problems, hooks_not_tried(trial));
        add_remarks(&mut self.found_by_validate, what_validate_finds(trial));
        for notice in trial.other_notices().filter(|notice| notice.code != RunCode::NotCarried.to_string()) {
            let is_the_reason = trial.decision.reason.iter().any(|reason| reason.contains(&notice.for_model));
            ensure!(!is_the_reason, "hookrun kept a guard from the call. {}", notice.message);
            self.warn(notice.message.clone());
        }
        Ok(reply)
    }

    fn add_fault(&mut self, trial: &Trial, trace: &Trace, tool: &str, call: &str) {
        let hook = trace.hook.label();
        let Some(outcome) = &trace.outcome else { return };
        let fault = match (why_it_proves_nothing(trial, trace), &trace.answer.fault) {
            (Some(doubt), _) => doubt,
            (None, Some(fault)) if !refuses(trace) && fault.code != RunCode::Exit => format!("{hook} {}", fault.what),
            (None, Some(fault)) if !refuses(trace) => format!("{hook} {}; {}", fault.what, meaning(trace, outcome)),
            _ => {
                self.handled_tools.insert(tool.to_owned());
                return;
            }
        };
        let names_tool = |text: &str| text.replace('\'', "\"").contains(&format!("\"{tool}\""));
        let is_named = trial.review(trace.hook).code.units.iter().any(|unit| names_tool(&unit.source.text));
        let unnamed_tool = (trial.is_typed && !is_named).then(|| tool.to_owned());
        let is_silent = ends_silently(outcome, 1);
        let text = format!("On the {tool} call `{call}`: {fault}");
        self.faults.push(HookFault { hook, text, is_silent, unnamed_tool });
    }

    /// `ended_by` is the error that ended the probe early.
    pub fn into_result(mut self, ended_by: Option<&anyhow::Error>, has_leaks: bool) -> CaseResult {
        let CaseResult { problems, notes, .. } = &mut self.result;
        problems.extend(ended_by.map(|error| format!("The probe stopped: {error:#}")));
        // A broken hook fails on call after call, so its first fault stands for the rest.
        let mut reported = HashSet::new();
        for HookFault { hook, text, is_silent, unnamed_tool } in self.faults {
            // A typed command has no matcher to keep it from the tools that it was not written for.
            let is_foreign = |tool| !self.handled_tools.is_empty() && !self.handled_tools.contains(&tool);
            let (list, advice) = if is_silent && self.guards.contains(&hook) {
                (&mut *notes, ". If it has no objection, it should exit 0")
            } else if unnamed_tool.is_some_and(is_foreign) {
                (&mut *notes, ". It fails on every call of that tool, so its matcher must leave the tool out")
            } else {
                (&mut *problems, "")
            };
            if reported.insert((hook, advice)) {
                list.push(text + advice);
            }
        }
        if self.guards.is_empty() && problems.is_empty() {
            notes.push("No guard refused any call, so nothing was learnt. Try your own calls with --cases".to_owned());
        }
        if has_leaks || self.guards.is_empty() || !problems.is_empty() {
            notes.append(&mut self.found_by_validate);
        }
        CaseResult { name: "the hooks run".to_owned(), ..self.result }
    }
}

/// Some agents deny on any exit code but 0, and a guard of theirs may refuse in that way.
fn refuses(trace: &Trace) -> bool {
    let (answer, Some(outcome)) = (&trace.answer, &trace.outcome) else { return false };
    let is_exit = answer.fault.as_ref().is_some_and(|fault| fault.code == RunCode::Exit);
    let has_crashed = outcome.never_started() || interpreters_error(trace, outcome).is_some();
    answer.verdict >= Verdict::Ask && (!answer.denies_for_fault || (is_exit && !has_crashed))
}
