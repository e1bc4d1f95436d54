//! Runs one dialect's plan by that dialect's schedule, and hands the runs to the fold in configuration order.

use std::collections::{BTreeMap, HashSet};
use std::iter;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::blind_spots::dead_matcher_notice;
use super::exports::give_exports_file;
use super::fold::{Ended, Fold, hook_notice};
use super::plan::{Miss, Plan, Query, Step, plan_call};
use super::session::RunFiles;
use super::{CallState, Engine, LeftOut, LeftOutBy, judge};
use crate::base::json::{Json, Wire};
use crate::base::model::text::shorten;
use crate::base::model::{Code, Ending, Outcome, RunCode, Status};
use crate::contract::{Call, PayloadContext, Run};
use crate::process::{Connection, Task};
use crate::run::load::DialectFiles;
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
    Skipped(&'s Step<'a>),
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
    loaded: &'s DialectFiles,
    state: &'s CallState<'s>,
    call: Call,
    parts: &'s [Part],
}

impl<'a> Engine<'a> {
    pub(super) fn run_dialect(&self, loaded: &'a DialectFiles, state: &CallState, fold: &mut Fold<'a>) {
        let query = Query::of(&fold.call, self.is_plan_mode(&fold.call));
        let mut plan = plan_call(self.config, loaded, query, state.circumstances);
        self.report_lost_approvals(&plan, fold);
        let is_left_out = |step: &Step| matches!(step.status, Status::NoMatch | Status::Disabled | Status::Duplicate);
        for step in plan.steps.iter().filter(|step| is_left_out(step)) {
            self.report_left_out(step, &plan.parts, fold);
        }
        plan.steps.retain(|step| !is_left_out(step));
        if plan.steps.is_empty() {
            return;
        }

        fold.begin_dialect(plan.parts.len());
        let is_sequential = |step: &Step| step.status == Status::Active && step.hook.selector.sequential;
        if loaded.dialect.schedule.parallel && !plan.steps.iter().any(is_sequential) {
            let batch = Batch { loaded, state, call: fold.call.clone(), parts: &plan.parts };
            let mut turns = Vec::new();
            for step in &plan.steps {
                for part in part_indexes(step) {
                    turns.push(Turn { number: turns.len(), step, part });
                }
            }
            self.run_batch(&batch, &turns, fold);
        } else {
            self.run_in_series(loaded, state, plan, fold);
        }
        fold.end_dialect();
    }

    fn run_in_series(&self, loaded: &DialectFiles, state: &CallState, plan: Plan<'a>, fold: &mut Fold<'a>) {
        let schedule = &loaded.dialect.schedule;
        let is_stopped = |fold: &Fold| schedule.stops_at_deny_on(fold.call.event) && fold.has_denied();
        let mut parts = plan.parts;
        let planned_parts = parts.len();
        for step in &plan.steps {
            if step.status != Status::Active || is_stopped(fold) {
                self.skip(step, fold);
                continue;
            }
            let batch = Batch { loaded, state, call: fold.call.clone(), parts: &parts };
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
                parts = tool.parts_to_guard(&loaded.dialect.tools);
                fold.set_part_count(parts.len());
            }
        }
    }

    /// Runs the turns side by side. A run is built only when the runner has room for it, since a patch can have thousands.
    fn run_batch<'s>(&self, batch: &Batch, turns: &[Turn<'s, 'a>], fold: &mut Fold<'a>) {
        let mut in_order = InOrder::default();
        for turn in turns.iter().filter(|turn| turn.step.status != Status::Active) {
            in_order.waiting.insert(turn.number, Over::Skipped(turn.step));
        }

        let mut to_run = turns.iter().copied().filter(|turn| turn.step.status == Status::Active);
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
        let context = PayloadContext { call: &batch.call, hook, project: &self.config.project, part };
        let payload = Json::from(context.payload());
        let mut job = self.hook_job(batch.loaded, hook, &batch.call, part, &payload);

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
            let run = Run { call: Some(&batch.call), part, ..Run::of(hook, &outcome) };
            ended.trace.answer = hook.dialect().answer_for(&run);
            ended.trace.outcome = Some(outcome);
            if !self.options.traces {
                ended.drop_output();
            }
        }
        Over::Ran { ended: Box::new(ended), exports_file }
    }

    fn fold_turn(&self, turn: Over<'_, 'a>, batch: &Batch, fold: &mut Fold<'a>) {
        match turn {
            Over::Skipped(step) => self.skip(step, fold),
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

    /// Records a hook that matched and did not run.
    fn skip(&self, step: &Step, fold: &mut Fold) {
        let hook = step.hook;
        fold.skipped(hook);
        match step.status {
            Status::Untrusted => fold.not_judged(self.config.unapproved_notice(hook, None)),
            Status::Changed => fold.changed(self.config.unapproved_notice(hook, step.detail.as_deref())),
            Status::Unsupported => {
                let why = step.detail.as_deref().unwrap_or("hookrun cannot run its kind");
                let notice = hook_notice(Code::Unsupported, hook, &format!("was skipped: {why}"));
                if judge::why_no_model(self.config, hook).is_some() {
                    fold.not_judged(notice);
                } else {
                    // Loading has left the notice.
                    fold.fail_if_closed(notice.message);
                }
            }
            _ => {}
        }
    }

    fn report_lost_approvals(&self, plan: &Plan, fold: &mut Fold) {
        // A hook that was edited has a notice of its own.
        let edited = plan.steps.iter().filter(|step| step.status == Status::Changed);
        let edited_files: HashSet<&Path> = edited.map(|step| step.hook.path()).collect();
        for lost in &plan.lost_approvals {
            if !edited_files.contains(lost.source.as_path()) {
                fold.changed(self.config.lost_notice(lost));
            }
        }
    }

    fn report_left_out(&self, step: &Step<'a>, parts: &[Part], fold: &mut Fold<'a>) {
        let hook = step.hook;
        match step.miss {
            Some(Miss::Undecided) => {
                let matcher = shorten(hook.selector.text.as_deref().unwrap_or_default(), 80);
                let what =
                    format!("was skipped: its matcher '{matcher}' is too costly to decide for this call. Simplify it");
                fold.not_judged(hook_notice(Code::BadMatcher, hook, &what));
            }
            Some(Miss::OutOfTime) => {
                fold.not_judged(hook_notice(RunCode::Timeout, hook, "was not matched before the deadline"));
            }
            Some(Miss::Matcher) => {
                if let Some(notice) = fold.call.tool.as_ref().and_then(|tool| dead_matcher_notice(hook, tool, parts)) {
                    fold.notice(notice);
                }
            }
            _ => {}
        }
        if self.options.traces {
            let why = match step.miss {
                Some(Miss::Matcher) => LeftOutBy::Matcher,
                Some(Miss::Condition) => LeftOutBy::Condition,
                _ => LeftOutBy::Other(step.status),
            };
            fold.left_out.push(LeftOut { hook, why });
        }
    }
}

/// The index of each part that a step has a turn for. With no tool, or when it is skipped, it has one turn.
fn part_indexes(step: &Step) -> Vec<usize> {
    if step.parts.is_empty() || step.status != Status::Active { vec![0] } else { step.parts.clone() }
}
