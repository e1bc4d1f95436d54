//! Runs one dialect's plan by that dialect's schedule, and hands the runs to the fold in configuration order.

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
use crate::tool::Part;

/// A hook's turn: to run for one part of the call, or to be listed as skipped.
#[derive(Clone, Copy)]
struct Turn<'s, 'a> {
    /// Its place in the batch.
    number: usize,
    step: &'s Step<'a>,
    part: usize,
}

/// A run that has been handed to the runner.
struct Started<'s, 'a> {
    turn: Turn<'s, 'a>,
    /// Only with `Options::traces`.
    payload: Wire,
    exports_file: Option<PathBuf>,
    session_files: Option<RunFiles>,
}

/// A turn that is over, and that waits for those before it.
enum Over<'s, 'a> {
    Skipped(&'s Step<'a>, Omission),
    Ran { ended: Box<Ended<'a>>, exports_file: Option<PathBuf> },
}

/// Turns end in any order, and are folded in the order of their numbers.
#[derive(Default)]
struct InOrder<'s, 'a> {
    waiting: BTreeMap<usize, Over<'s, 'a>>,
    next_number: usize,
}

/// What the runs of one batch share.
struct Batch<'s> {
    origin: Origin<'s>,
    state: &'s CallState<'s>,
    call: Call,
    parts: &'s [Part],
}

impl<'a> Engine<'a> {
    pub(super) fn run_dialect(&self, origin: Origin<'a>, state: &CallState, fold: &mut Fold<'a>) {
        let Origin { config, loaded } = origin;
        let mut plan = self.plan(origin, &fold.call, state);
        plan.steps.retain(|step| !config.request().only_refuses(&step.hook.source));
        fold.omit_lost(config, &plan.lost_approvals, &plan.steps);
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
        plan.steps.retain(|step| step.omission.is_none_or(Omission::is_listed));
        if plan.steps.is_empty() {
            return;
        }
        fold.begin_dialect(plan.parts.len());
        let is_sequential = |step: &Step| step.runs() && step.hook.selector.sequential;
        if loaded.dialect.schedule.parallel && !plan.steps.iter().any(is_sequential) {
            let batch = Batch { origin, state, call: fold.call.clone(), parts: &plan.parts };
            let mut turns = Vec::new();
            for step in &plan.steps {
                for part in part_indexes(step) {
                    turns.push(Turn { number: turns.len(), step, part });
                }
            }
            self.run_batch(&batch, &turns, fold);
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
            let batch = Batch { origin, state, call: fold.call.clone(), parts: &parts };
            // A rewrite can turn one edit into several, and a hook must then judge each.
            let indexes = if parts.len() == planned_parts { part_indexes(step) } else { (0..parts.len()).collect() };
            for part in indexes {
                if !is_stopped(fold) {
                    self.run_batch(&batch, &[Turn { number: 0, step, part }], fold);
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

    /// Runs the turns side by side. A run is built only when the runner has room for it, since a patch can have thousands.
    fn run_batch<'s>(&self, batch: &Batch, turns: &[Turn<'s, 'a>], fold: &mut Fold<'a>) {
        let mut in_order = InOrder::default();
        for turn in turns {
            if let Some(omission) = turn.step.omission {
                in_order.waiting.insert(turn.number, Over::Skipped(turn.step, omission));
            }
        }
        let mut to_run = turns.iter().copied().filter(|turn| turn.step.runs());
        let in_time = iter::from_fn(|| if self.runner.is_out_of_time() { None } else { to_run.next() });
        self.runner.run_batch(in_time.map(|turn| self.start(batch, turn)), |started, outcome| {
            in_order.waiting.insert(started.turn.number, self.end(batch, started, outcome));
            self.fold_ready_turns(&mut in_order, batch, fold);
        });

        // The deadline passed before these could start.
        for turn in to_run {
            let started = Started { turn, payload: Wire::default(), exports_file: None, session_files: None };
            let outcome = Outcome::new(Ending::TimedOut(Duration::ZERO));
            in_order.waiting.insert(turn.number, self.end(batch, started, outcome));
            self.fold_ready_turns(&mut in_order, batch, fold);
        }
        self.fold_ready_turns(&mut in_order, batch, fold);
    }

    fn fold_ready_turns(&self, in_order: &mut InOrder<'_, 'a>, batch: &Batch, fold: &mut Fold<'a>) {
        while let Some(turn) = in_order.waiting.remove(&in_order.next_number) {
            self.fold_turn(turn, batch, fold);
            in_order.next_number += 1;
        }
    }

    fn start<'s>(&self, batch: &Batch, turn: Turn<'s, 'a>) -> Task<Started<'s, 'a>> {
        let hook = turn.step.hook;
        let part = batch.parts.get(turn.part);
        let context = PayloadContext { call: &batch.call, hook, project: &batch.origin.config.project, part };
        let payload = Json::from(context.payload());
        let mut job = self.hook_job(batch.origin, hook, &batch.call, part, &payload);

        let session_files = self.session.as_ref().map(|session| session.files_for_run());
        let mut exports_file = None;
        if let (Ok(job), Some(variable), Some(_)) = (&mut job, hook.exports_variable(), hook.command()) {
            exports_file = match &session_files {
                Some(files) => Some(files.exports()),
                None => batch.state.exports.scratch_file(hook, turn.number),
            };
            if let Some(file) = &exports_file {
                give_exports_file(job, variable, file);
            }
        }
        let outcome_file = session_files.as_ref().map(RunFiles::outcome);
        let payload = if self.options.traces { Wire::of(&payload, "\n") } else { Wire::default() };
        let connection = if self.options.sockets { Connection::Sockets } else { Connection::Pipes };
        let started = Started { turn, payload, exports_file, session_files };
        Task { is_async: hook.is_async, outcome_file, connection, ..Task::new(started, job) }
    }

    /// Gives a run its meaning at once, so that its output need not be kept while it waits to be folded.
    fn end<'s>(&self, batch: &Batch, started: Started<'s, 'a>, outcome: Outcome) -> Over<'s, 'a> {
        let Started { turn, payload, mut exports_file, session_files } = started;
        let hook = turn.step.hook;
        let part = batch.parts.get(turn.part);
        let mut ended = Ended::new(hook, part.cloned(), turn.part, payload);
        if outcome.ending == Ending::LeftRunning {
            if let (Some(session), Some(files)) = (&self.session, session_files) {
                session.await_late_answer(&files, hook, hook.event_on(batch.call.event));
                exports_file = None;
            }
        } else {
            self.read_outcome(&mut ended, outcome, batch.origin, &batch.call, batch.state);
            if !self.options.traces {
                ended.drop_output();
            }
        }
        Over::Ran { ended: Box::new(ended), exports_file }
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

    fn fold_turn(&self, turn: Over<'_, 'a>, batch: &Batch, fold: &mut Fold<'a>) {
        match turn {
            Over::Skipped(step, omission) => fold.omit_step(batch.origin.config, step, omission),
            Over::Ran { ended, exports_file } => {
                let hook = ended.trace.hook;
                fold.add(*ended);
                if let Some(Err(error)) = exports_file.map(|file| batch.state.exports.collect(&file)) {
                    let what = format!("exported variables that are lost: {error}");
                    fold.notice(hook_notice(RunCode::Session, hook, &what));
                }
            }
        }
    }
}

/// The index of each part that a step has a turn for. With no tool, or when it is skipped, it has one turn.
pub(super) fn part_indexes(step: &Step) -> Vec<usize> {
    if step.parts.is_empty() || !step.runs() { vec![0] } else { step.parts.clone() }
}
