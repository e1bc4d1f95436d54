//! Runs the guards that may only refuse: their deny and their ask count, and nothing else of their answer.
//!
//! They are the guards of the dialects that are not selected, and any guard on another reading of the call. Since none
//! can rewrite, they all start at once, on a thread beside the selected dialects.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;
use std::time::Instant;
use std::{mem, thread};

use regex::Regex;

use super::fold::Fold;
use super::job::{Origin, Turn};
use super::plan::{Plan, Step};
use super::twins::Twins;
use super::{CallState, Engine, Trace};
use crate::agent;
use crate::base::json::Wire;
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Outcome, Status, Verdict};
use crate::contract::{Call, Run};
use crate::process::{Job, Runner};
use crate::tool::{CallReading, ReadingRole};

/// One dialect's hooks on one reading of the call.
struct RefuserGroup<'a> {
    origin: Origin<'a>,
    call: Call,
    plan: Plan<'a>,
    /// `None` for the likeliest reading.
    role: Option<ReadingRole>,
}

/// The turns that run, each with its group, in the order of the outcomes.
fn runs<'g, 'a>(groups: &'g [RefuserGroup<'a>]) -> impl Iterator<Item = (&'g RefuserGroup<'a>, Turn<'g, 'a>)> {
    groups.iter().flat_map(|group| {
        let turns = Turn::all(group.origin, &group.plan, &group.call);
        turns.into_iter().filter(|turn| turn.step.runs()).map(move |turn| (group, turn))
    })
}

impl<'a> Engine<'a> {
    /// Finds the other readings of the call as it now is.
    pub(super) fn find_readings(&self, fold: &mut Fold) {
        let Some(tool) = fold.call.tool.as_ref().filter(|_| fold.call.event.is_before_tool()) else { return };
        // Claude Code's other tools are not what their keys may suggest.
        let is_claudes = tool.described.is_none() && agent::FALLBACK.tools.others.contains(&tool.name.as_str());
        if !is_claudes && !self.options.as_own_agent {
            fold.readings = tool.other_readings();
        }
    }

    /// Runs the selected dialects, and the refusers beside them. After a rewrite, the refusers judge the new input.
    pub(super) fn run_dialects(&self, state: &CallState, fold: &mut Fold<'a>) {
        let mut groups = self.plan_refusers(fold, state, true);
        let mut outcomes = run_beside(&self.refuser_jobs(&groups), self.runner.deadline, || {
            for origin in self.origins().filter(|origin| origin.loaded.is_selected) {
                self.run_dialect(origin, state, fold);
            }
        });
        if fold.updated_input().is_some() {
            self.find_readings(fold);
            groups = self.plan_refusers(fold, state, false);
            outcomes = Runner::new(self.runner.deadline).run_all(&self.refuser_jobs(&groups));
        }
        self.fold_refusers(&groups, outcomes, state, fold);
    }

    /// With `is_first_input`, the selected dialects and the host judge this very input, so their hooks count as twins.
    fn plan_refusers(&self, fold: &Fold, state: &CallState, is_first_input: bool) -> Vec<RefuserGroup<'a>> {
        let call = &fold.call;
        let mut groups = Vec::new();
        for origin in self.origins().filter(|origin| origin.config.request().lets_refuse(origin.loaded.dialect)) {
            let mut plan = self.plan(origin, call, state);
            plan.steps.retain(|step| origin.config.request().only_refuses(&step.hook.source));
            if !plan.steps.is_empty() || !plan.lost_approvals.is_empty() {
                groups.push(RefuserGroup { origin, call: call.clone(), plan, role: None });
            }
        }
        if groups.iter().any(|group| group.plan.steps.iter().any(Step::matches)) {
            let mut twins = Twins::default();
            for config in self.config.with_start_project().chain(self.hosts_own).filter(|_| is_first_input) {
                for origin in config.selected().map(|loaded| Origin { config, loaded }) {
                    twins.add_all(origin, &self.plan(origin, call, state));
                }
            }
            twins.mark(groups.iter_mut().map(|group| (group.origin, &mut group.plan)).collect());
        }
        for reading in &fold.readings.all {
            groups.extend(self.plan_reading(call, reading, state));
        }
        groups
    }

    /// The guards of every dialect on another reading of `call`.
    fn plan_reading(&self, call: &Call, reading: &CallReading, state: &CallState) -> Vec<RefuserGroup<'a>> {
        let mut other = call.clone();
        other.tool = Some(reading.call.clone());
        let mut groups = Vec::new();
        for origin in self.origins() {
            let as_it_came = self.plan(origin, call, state).steps;
            let mut plan = self.plan(origin, &other, state);
            // Both plans have the same hooks in the same order.
            let mut has_matched_before = as_it_came.iter().map(|step| step.status() != Status::NoMatch);
            plan.steps.retain(|step| {
                let is_new = has_matched_before.next() == Some(false);
                let runs_again = step.runs() && reading.role != ReadingRole::ForOtherGuards;
                step.status() != Status::NoMatch && !step.hook.is_async && (is_new || runs_again)
            });
            if !plan.steps.is_empty() || !plan.lost_approvals.is_empty() {
                groups.push(RefuserGroup { origin, call: other.clone(), plan, role: Some(reading.role) });
            }
        }
        if groups.len() > 1 {
            Twins::default().mark(groups.iter_mut().map(|group| (group.origin, &mut group.plan)).collect());
        }
        groups
    }

    fn refuser_jobs(&self, groups: &[RefuserGroup]) -> Vec<Result<Job, String>> {
        runs(groups).map(|(_, turn)| self.hook_job(turn, &turn.payload())).collect()
    }

    fn fold_refusers(
        &self,
        groups: &[RefuserGroup<'a>],
        outcomes: Vec<Outcome>,
        state: &CallState,
        fold: &mut Fold<'a>,
    ) {
        for RefuserGroup { origin, plan, role, .. } in groups {
            // Only a guard on reads misses the files that were too many.
            fold.readings.are_too_many |= fold.readings.has_unlisted_reads && *role == Some(ReadingRole::Besides);
            fold.omit_lost(origin.config, &plan.lost_approvals, &plan.steps);
            for step in &plan.steps {
                if let Some(omission) = step.omission {
                    fold.omit_step(origin.config, step, omission);
                }
            }
        }
        // An `allow` stands only if the hooks of some dialect have allowed every part of what the tool may do instead.
        let mut is_allowed = fold.readings.all.iter().all(|reading| reading.role != ReadingRole::Instead);
        let mut allowed_parts: HashMap<&str, HashSet<usize>> = HashMap::new();
        for ((group, turn), outcome) in runs(groups).zip(outcomes) {
            let hook = turn.step.hook;
            let payload = if self.options.traces { Wire::of(&turn.payload(), "\n") } else { Wire::default() };
            let mut ended = self.ended(turn, payload, outcome, state);
            let is_foreign = group.origin.config.request().only_refuses(&hook.source);
            if group.role == Some(ReadingRole::Instead) && ended.trace.answer.verdict == Verdict::Allow && !is_foreign {
                let allowed = allowed_parts.entry(hook.dialect().name).or_default();
                allowed.insert(turn.part_index);
                is_allowed |= allowed.len() == group.plan.parts.len();
            }
            if group.role == Some(ReadingRole::ForOtherGuards) {
                fold.first_guard_of_recognised.get_or_insert(hook.path());
                // The hook has no other turn, so to drop its rewrite would run what it has refused, such as a secret.
                let new_input = ended.trace.answer.input.as_ref();
                let rewrites = turn.part.zip(new_input).is_some_and(|(part, new)| *new != part.input);
                if rewrites && !is_foreign && fold.readings.recognised.is_none() {
                    let problem = "rewrote this call as another tool's, and that cannot be given back in its form";
                    fold.votes.add_once(Verdict::Deny, format!("{} {problem}", hook.place()));
                }
            }
            keep_only_refusal(&mut ended.trace, is_foreign);
            fold.add(ended);
        }
        if !is_allowed {
            fold.votes.withdraw_allows();
        }
    }
}

/// A file that a removed tool left behind must not block another agent. So where the hook's dialect is not selected,
/// its failure is only a notice.
fn keep_only_refusal(trace: &mut Trace, is_foreign: bool) {
    let answer = mem::take(&mut trace.answer);
    let mut kept = Answer { fault: answer.fault, ..Answer::default() };
    let run = trace.outcome.as_ref().map(|outcome| Run::of(trace.hook, outcome));
    if let Some(run) = run.filter(|run| is_foreign && says_its_script_is_missing(run)) {
        kept.fault = Some(run.failure());
    } else if answer.verdict > Verdict::Allow && !(is_foreign && answer.denies_for_fault) {
        kept.verdict = answer.verdict;
        kept.reason = answer.reason;
    } else if answer.halt.is_some() {
        kept.verdict = Verdict::Deny;
        kept.reason = answer.halt.and_then(non_blank);
    }
    trace.answer = kept;
}

/// Some interpreters exit 2 when their script is missing. Only their own words count: a guard that says that one of its
/// files is missing may mean to refuse.
fn says_its_script_is_missing(run: &Run) -> bool {
    static MISSING: LazyLock<Regex> = LazyLock::new(|| {
        let by_name =
            r"(\S*python\S*|\S*awk|jq|\S*sh: \d+): .*([Cc]an't open|(cannot|Could not) open .*No such file).*";
        let others = r"Can't open perl script .*|error: Failed to spawn: .*\s+Caused by: No such file.*";
        Regex::new(&format!(r"^({by_name}|{others})(\s+source line number .*)?$")).expect("it is a constant")
    });
    let may_be_it = |said: &String| (said.contains("open") || said.contains("spawn")) && MISSING.is_match(said);
    run.code() == Some(2) && run.outcome.stdout.bytes.is_empty() && run.stderr().as_ref().is_some_and(may_be_it)
}

/// Runs the jobs while `meanwhile` does its work.
fn run_beside(jobs: &[Result<Job, String>], deadline: Option<Instant>, meanwhile: impl FnOnce()) -> Vec<Outcome> {
    if jobs.is_empty() {
        meanwhile();
        return Vec::new();
    }
    let run_all = || Runner::new(deadline).run_all(jobs);
    thread::scope(|scope| {
        let beside = thread::Builder::new().spawn_scoped(scope, run_all);
        meanwhile();
        // Without a thread, they run afterwards.
        beside.ok().and_then(|beside| beside.join().ok()).unwrap_or_else(run_all)
    })
}
