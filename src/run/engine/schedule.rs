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
use super::job::Origin;
use super::plan::{Plan, Query, Step, plan_call};
use super::session::RunFiles;
use super::{CallState, Engine, Omission};
use crate::base::json::{Json, Wire};
use crate::base::model::{Ending, Outcome, RunCode};
use crate::contract::{Call, Dialect, PayloadContext, Run};
use crate::process::{Connection, Task};
use crate::run::load::Config;
use crate::tool::Part;

/// A hook's turn: to run for one part of the call, or to be listed as skipped.
#[derive(Clone, Copy)]
struct Turn<'s, 'a> {
    step: &'s Step<'a>,
    part: usize,
}

/// What the turns of one batch share.
struct BatchInput<'s> {
    origin: Origin<'s>,
    state: &'s CallState<'s>,
    call: Call,
    parts: &'s [Part],
}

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
            self.run_side_by_side(origin, state, &plan, fold);
        } else {
            self.run_in_series(origin, state, plan, fold);
        }
        fold.end_dialect();
    }

    pub(super) fn plan<'o>(&self, origin: Origin<'o>, call: &Call, state: &CallState) -> Plan<'o> {
        plan_call(origin.config, origin.loaded, Query::of(call, self.is_plan_mode(call)), state.circumstances)
    }

    fn run_side_by_side(&self, origin: Origin, state: &CallState, plan: &Plan<'a>, fold: &mut Fold<'a>) {
        let mut turns = Vec::new();
        for step in &plan.steps {
            turns.extend(step.turns().into_iter().map(|part| Turn { step, part }));
        }
        self.run_batch(&BatchInput { origin, state, call: fold.call.clone(), parts: &plan.parts }, &turns, fold);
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
            let batch = BatchInput { origin, state, call: fold.call.clone(), parts: &parts };
            // A rewrite can turn one edit into several, and a hook must then judge each.
            let indexes = if parts.len() == planned_parts { step.turns() } else { (0..parts.len()).collect() };
            for part in indexes {
                if !is_stopped(fold) {
                    self.run_batch(&batch, &[Turn { step, part }], fold);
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
    fn run_batch(&self, batch: &BatchInput, turns: &[Turn<'_, 'a>], fold: &mut Fold<'a>) {
        let mut finished = BTreeMap::new();
        let mut folded = 0;
        let mut fold_what_is_ready = |finished: &mut BTreeMap<usize, FinishedRun<'a>>| {
            while let Some(Turn { step, .. }) = turns.get(folded) {
                match (step.omission, finished.remove(&folded)) {
                    (Some(omission), _) => fold.omit_step(batch.origin.config, step, omission),
                    (None, Some(run)) => fold_run(run, batch.state, fold),
                    (None, None) => break,
                }
                folded += 1;
            }
        };
        let mut to_run = (0..turns.len()).filter(|number| turns[*number].step.runs());
        let in_time = iter::from_fn(|| if self.runner.is_out_of_time() { None } else { to_run.next() });
        self.runner.run_batch(in_time.map(|number| self.start(batch, turns[number], number)), |started, outcome| {
            finished.insert(started.number, self.finish(batch, turns[started.number], started, outcome));
            fold_what_is_ready(&mut finished);
        });
        // The deadline passed before these could start.
        for number in to_run {
            let outcome = Outcome::new(Ending::TimedOut(Duration::ZERO));
            finished.insert(number, self.finish(batch, turns[number], StartedRun::default(), outcome));
            fold_what_is_ready(&mut finished);
        }
        fold_what_is_ready(&mut finished);
    }

    fn start(&self, batch: &BatchInput, turn: Turn, number: usize) -> Task<StartedRun> {
        let hook = turn.step.hook;
        let part = batch.parts.get(turn.part);
        let context = PayloadContext { call: &batch.call, hook, project: &batch.origin.config.project, part };
        let payload = Json::from(context.payload());
        let mut job = self.hook_job(batch.origin, hook, &batch.call, part, &payload);

        let session_files = self.session.as_ref().map(|session| session.files_for_run());
        let mut exports_file = None;
        if let (Ok(job), Some(variable), Some(_)) = (&mut job, hook.exports_variable(), hook.command()) {
            let in_session = session_files.as_ref().map(RunFiles::exports);
            exports_file = in_session.or_else(|| batch.state.exports.scratch_file(hook, number));
            if let Some(file) = &exports_file {
                give_exports_file(job, variable, file);
            }
        }
        let outcome_file = session_files.as_ref().map(RunFiles::outcome);
        let connection = if self.options.sockets { Connection::Sockets } else { Connection::Pipes };
        let started = StartedRun { number, payload: self.traced(&payload), exports_file, session_files };
        Task { is_async: hook.is_async, outcome_file, connection, ..Task::new(started, job) }
    }

    /// The payload as a trace keeps it, if traces are kept.
    pub(super) fn traced(&self, payload: &Json) -> Wire {
        if self.options.traces { Wire::of(payload, "\n") } else { Wire::default() }
    }

    /// Gives a run its meaning at once, so that its output need not be kept while it waits to be folded.
    fn finish(&self, batch: &BatchInput, turn: Turn<'_, 'a>, started: StartedRun, outcome: Outcome) -> FinishedRun<'a> {
        let StartedRun { payload, mut exports_file, session_files, .. } = started;
        let hook = turn.step.hook;
        let mut ended = Ended::new(hook, batch.parts.get(turn.part).cloned(), turn.part, payload);
        if outcome.ending != Ending::LeftRunning {
            self.read_outcome(&mut ended, outcome, batch.origin, &batch.call, batch.state);
            if !self.options.traces {
                ended.drop_output();
            }
        } else if let (Some(session), Some(files)) = (&self.session, session_files) {
            session.await_late_answer(&files, hook, hook.event_on(batch.call.event));
            exports_file = None;
        }
        FinishedRun { ended, exports_file }
    }

    pub(super) fn read_outcome(
        &self,
        ended: &mut Ended,
        outcome: Outcome,
        origin: Origin,
        call: &Call,
        state: &CallState,
    ) {
        let hook = ended.trace.hook;
        let run = Run { call: Some(call), part: ended.trace.part.as_ref(), ..Run::of(hook, &outcome) };
        ended.trace.answer = hook.dialect().answer_for(&run);
        match outcome.ending {
            // A hook that had most of the call's time, and still hung, has failed by itself.
            Ending::TimedOut(allowed) if allowed < hook.timeout && allowed <= state.time_for_all / 2 => {
                ended.if_it_failed = Omission::NeverStarted;
            }
            Ending::SpawnFailed(_) if self.is_to_blame_for_start(origin, hook) => {
                ended.if_it_failed = Omission::CannotRun;
            }
            _ => {}
        }
        ended.trace.outcome = Some(outcome);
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
