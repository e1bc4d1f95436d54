//! Runs one dialect's hooks by that dialect's schedule, and hands them to the fold in configuration order.
//!
//! A hook has a turn for each part of the call that it matches. A batch is the turns that run side by side: all of
//! them in a parallel dialect, and one at a time in a serial one.

use std::collections::BTreeMap;
use std::iter;
use std::path::PathBuf;
use std::time::Duration;

use super::blind_spots::dead_matcher_notice;
use super::exports::give_exports_file;
use super::fold::{Ended, Fold, hook_notice};
use super::job::{Origin, Turn};
use super::plan::{Plan, Query, Step, plan_call};
use super::session::RunFiles;
use super::{CallState, Engine, Omission, Trace};
use crate::base::json::Wire;
use crate::base::model::{Answer, Ending, Outcome, RunCode};
use crate::contract::{Call, Dialect, Run};
use crate::process::{Connection, Task};
use crate::run::load::Config;

/// What is kept of a run while the runner has it.
#[derive(Default)]
struct StartedRun {
    /// The place of its turn in the batch.
    number: usize,
    /// Only with `Options::traces`.
    payload: Wire,
    exports_file: Option<PathBuf>,
    session_files: Option<RunFiles>,
}

/// A run that is over, and that waits to be folded until those before it are.
struct FinishedRun<'a> {
    ended: Ended<'a>,
    exports_file: Option<PathBuf>,
}

impl<'a> Engine<'a> {
    pub(super) fn run_dialect(&self, origin: Origin<'a>, state: &CallState, fold: &mut Fold<'a>) {
        let Origin { config, loaded } = origin;
        let mut plan = self.plan(origin, &fold.call, state);
        plan.steps.retain(|step| !config.request().only_refuses(&step.hook.source));
        fold.omit_lost(config, &plan.lost_approvals, &plan.steps);
        report_unmatched(config, &plan, fold);
        plan.steps.retain(Step::matches);
        if plan.steps.is_empty() {
            return;
        }
        fold.begin_dialect(plan.parts.len());
        let is_sequential = |step: &Step| step.runs() && step.hook.selector.sequential;
        if loaded.dialect.schedule.parallel && !plan.steps.iter().any(is_sequential) {
            self.run_batch(&Turn::all(origin, &plan, &fold.call.clone()), state, fold);
        } else {
            self.run_in_series(origin, state, plan, fold);
        }
        fold.end_dialect();
    }

    pub(super) fn plan<'o>(&self, origin: Origin<'o>, call: &Call, state: &CallState) -> Plan<'o> {
        plan_call(origin.config, origin.loaded, Query::of(call, self.is_plan_mode(call)), state.circumstances)
    }

    fn run_in_series(&self, origin: Origin, state: &CallState, plan: Plan<'a>, fold: &mut Fold<'a>) {
        let Dialect { schedule, tools, .. } = origin.loaded.dialect;
        let is_stopped = |fold: &Fold| schedule.stops_at_deny_on(fold.call.event) && fold.has_denied();
        let mut parts = plan.parts;
        let planned_parts = parts.len();
        for step in &plan.steps {
            if !step.runs() || is_stopped(fold) {
                fold.omit_step(origin.config, step, step.omission.unwrap_or(Omission::AfterDeny));
                continue;
            }
            let call = &fold.call.clone();
            // A rewrite can turn one edit into several, and a hook must then judge each.
            let indexes = if parts.len() == planned_parts { step.turns() } else { (0..parts.len()).collect() };
            for part_index in indexes {
                if !is_stopped(fold) {
                    let turn = Turn { origin, step, call, part: parts.get(part_index), part_index };
                    self.run_batch(&[turn], state, fold);
                }
            }
            if schedule.passes_rewrites_on
                && fold.pass_rewrites_on()
                && let Some(tool) = &fold.call.tool
            {
                parts = tool.parts_to_guard(tools);
                fold.set_part_count(parts.len());
            }
        }
    }

    /// A run is built only when the runner has room for it, since a patch can have thousands. Runs end in any order,
    /// and each is folded as soon as all before it are.
    fn run_batch(&self, turns: &[Turn<'_, 'a>], state: &CallState, fold: &mut Fold<'a>) {
        let mut finished = BTreeMap::new();
        let mut folded = 0;
        let mut fold_what_is_ready = |finished: &mut BTreeMap<usize, FinishedRun<'a>>| {
            while let Some(Turn { origin, step, .. }) = turns.get(folded) {
                match (step.omission, finished.remove(&folded)) {
                    (Some(omission), _) => fold.omit_step(origin.config, step, omission),
                    (None, Some(run)) => fold_run(run, state, fold),
                    (None, None) => break,
                }
                folded += 1;
            }
        };
        let mut to_run = (0..turns.len()).filter(|number| turns[*number].step.runs());
        let in_time = iter::from_fn(|| if self.runner.is_out_of_time() { None } else { to_run.next() });
        self.runner.run_batch(in_time.map(|number| self.start(turns[number], number, state)), |started, outcome| {
            finished.insert(started.number, self.finish(turns[started.number], started, outcome, state));
            fold_what_is_ready(&mut finished);
        });
        // The deadline passed before these could start.
        for number in to_run {
            let outcome = Outcome::new(Ending::TimedOut(Duration::ZERO));
            finished.insert(number, self.finish(turns[number], StartedRun::default(), outcome, state));
            fold_what_is_ready(&mut finished);
        }
        fold_what_is_ready(&mut finished);
    }

    fn start(&self, turn: Turn, number: usize, state: &CallState) -> Task<StartedRun> {
        let hook = turn.step.hook;
        let payload = turn.payload();
        let mut job = self.hook_job(turn, &payload);

        let session_files = self.session.as_ref().map(|session| session.files_for_run());
        let mut exports_file = None;
        if let (Ok(job), Some(variable), Some(_)) = (&mut job, hook.exports_variable(), hook.command()) {
            let in_session = session_files.as_ref().map(RunFiles::exports);
            exports_file = in_session.or_else(|| state.exports.scratch_file(hook, number));
            if let Some(file) = &exports_file {
                give_exports_file(job, variable, file);
            }
        }
        let outcome_file = session_files.as_ref().map(RunFiles::outcome);
        let connection = if self.options.sockets { Connection::Sockets } else { Connection::Pipes };
        let payload = if self.options.traces { Wire::of(&payload, "\n") } else { Wire::default() };
        let started = StartedRun { number, payload, exports_file, session_files };
        Task { is_async: hook.is_async, outcome_file, connection, ..Task::new(started, job) }
    }

    /// Gives a run its meaning at once, so that its output need not be kept while it waits to be folded.
    fn finish(&self, turn: Turn<'_, 'a>, started: StartedRun, outcome: Outcome, state: &CallState) -> FinishedRun<'a> {
        let StartedRun { payload, mut exports_file, session_files, .. } = started;
        if let (Ending::LeftRunning, Some(session), Some(files)) = (&outcome.ending, &self.session, session_files) {
            session.await_late_answer(&files, turn.step.hook, turn.step.hook.event_on(turn.call.event));
            exports_file = None;
        }
        let mut ended = self.ended(turn, payload, outcome, state);
        if !self.options.traces {
            ended.drop_output();
        }
        FinishedRun { ended, exports_file }
    }

    /// What an outcome means to the hook's agent.
    pub(super) fn ended(&self, turn: Turn<'_, 'a>, payload: Wire, outcome: Outcome, state: &CallState) -> Ended<'a> {
        let Turn { origin, step: &Step { hook, .. }, call, part, part_index } = turn;
        let if_it_failed = match outcome.ending {
            // A hook that had most of the call's time, and still hung, has failed by itself.
            Ending::TimedOut(allowed) if allowed < hook.timeout && allowed <= state.time_for_all / 2 => {
                Omission::NeverStarted
            }
            Ending::SpawnFailed(_) if self.is_to_blame_for_start(origin, hook) => Omission::CannotRun,
            _ => Omission::Failed,
        };
        let mut trace = Trace { hook, part: part.cloned(), payload, outcome: None, answer: Answer::default() };
        if outcome.ending != Ending::LeftRunning {
            trace.answer = hook.dialect().answer_for(&Run { call: Some(call), part, ..Run::of(hook, &outcome) });
            trace.outcome = Some(outcome);
        }
        Ended { trace, part_index, if_it_failed }
    }
}

fn report_unmatched<'a>(config: &Config, plan: &Plan<'a>, fold: &mut Fold<'a>) {
    for step in &plan.steps {
        let Some(omission) = step.omission.filter(|omission| !omission.is_listed()) else { continue };
        fold.omit_step(config, step, omission);
        if omission == Omission::Matcher
            && let Some(tool) = &fold.call.tool
            && let Some(notice) = dead_matcher_notice(step.hook, tool, &plan.parts)
        {
            fold.notice(notice);
        }
    }
}

fn fold_run<'a>(FinishedRun { ended, exports_file }: FinishedRun<'a>, state: &CallState, fold: &mut Fold<'a>) {
    let hook = ended.trace.hook;
    fold.add(ended);
    if let Some(Err(error)) = exports_file.map(|file| state.exports.collect(&file)) {
        fold.notice(hook_notice(RunCode::Session, hook, &format!("exported variables that are lost: {error}")));
    }
}
