//! Runs the guards that may only refuse: their deny and their ask count, and nothing else of their answer.
//!
//! They are the guards of the dialects that are not selected, and any guard on another reading of the call. Since none
//! can rewrite, they all start at once, on a thread beside the selected dialects.

use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{mem, thread};

use regex::Regex;

use super::fold::{Ended, Fold};
use super::job::Origin;
use super::plan::{Plan, Step};
use super::schedule::part_indexes;
use super::twins::Twins;
use super::{CallState, Engine, Omission, Trace};
use crate::agent;
use crate::base::json::{Json, Wire};
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Ending, Outcome, Status, Verdict};
use crate::contract::{Call, Hook, PayloadContext, Run};
use crate::process::{Job, Runner, Task};

/// What runs beside the selected dialects, for one input.
#[derive(Default)]
pub(super) struct Refusers<'a> {
    groups: Vec<RefuserGroup<'a>>,
}

/// One dialect's hooks on one reading of the call.
struct RefuserGroup<'a> {
    origin: Origin<'a>,
    call: Call,
    plan: Plan<'a>,
    /// The call is of a tool that hookrun knows only by its keys.
    is_recognised: bool,
}

impl<'a> Refusers<'a> {
    /// Each run with the index of its part, in the order of the outcomes.
    fn runs(&self) -> impl Iterator<Item = (&RefuserGroup<'a>, &'a Hook, usize)> {
        self.groups.iter().flat_map(|group| {
            let steps = group.plan.steps.iter().filter(|step| step.runs());
            steps.flat_map(move |step| part_indexes(step).into_iter().map(move |part| (group, step.hook, part)))
        })
    }
}

impl RefuserGroup<'_> {
    fn payload(&self, hook: &Hook, part: usize) -> Json {
        let (call, project) = (&self.call, &self.origin.config.project);
        PayloadContext { call, hook, project, part: self.plan.parts.get(part) }.payload().into()
    }
}

impl<'a> Engine<'a> {
    /// Runs the selected dialects, and the refusers beside them. After a rewrite, the refusers judge the new input.
    pub(super) fn run_dialects(&self, state: &CallState, fold: &mut Fold<'a>) {
        let mut refusers = self.plan_refusers(&fold.call, state, true);
        let mut outcomes = run_beside(&self.refuser_jobs(&refusers), self.runner.deadline, || {
            for origin in self.origins().filter(|origin| origin.loaded.is_selected) {
                self.run_dialect(origin, state, fold);
            }
        });
        if fold.updated_input().is_some() {
            refusers = self.plan_refusers(&fold.call, state, false);
            outcomes = run_all(&self.refuser_jobs(&refusers), self.runner.deadline);
        }
        self.fold_refusers(&refusers, outcomes, state, fold);
    }

    /// With `is_first_input`, the selected dialects and the host judge this very input, so their hooks count as twins.
    fn plan_refusers(&self, call: &Call, state: &CallState, is_first_input: bool) -> Refusers<'a> {
        let mut refusers = Refusers::default();
        for origin in self.origins().filter(|origin| origin.config.request().lets_refuse(origin.loaded.dialect)) {
            let mut plan = self.plan(origin, call, state);
            plan.steps.retain(|step| origin.config.request().only_refuses(&step.hook.source));
            if !plan.steps.is_empty() || !plan.lost_approvals.is_empty() {
                refusers.groups.push(RefuserGroup { origin, call: call.clone(), plan, is_recognised: false });
            }
        }
        let has_matched = |step: &Step| step.omission.is_none_or(Omission::is_listed);
        if refusers.groups.iter().any(|group| group.plan.steps.iter().any(has_matched)) {
            let mut twins = Twins::default();
            let selected = self.origins().filter(|origin| origin.loaded.is_selected);
            for origin in selected.chain(self.hosts_own_origins()).filter(|_| is_first_input) {
                twins.add_all(origin, &self.plan(origin, call, state));
            }
            twins.mark(refusers.groups.iter_mut().map(|group| (group.origin, &mut group.plan)).collect());
        }
        if let Some(recognised) = self.recognised(call) {
            self.add_recognised(&mut refusers, call, &recognised, state);
        }
        refusers
    }

    /// The call of a tool that nothing declares, as its keys give it away.
    pub(super) fn recognised(&self, call: &Call) -> Option<Call> {
        let tool = call.tool.as_ref().filter(|_| call.event.is_before_tool())?;
        if agent::FALLBACK.tools.others.contains(&tool.name.as_str()) {
            return None;
        }
        let tool = tool.recognised(&self.caller.declared)?;
        let mut recognised = call.clone();
        recognised.tool = Some(tool);
        Some(recognised)
    }

    /// Adds the guards that match the call as it was recognised, and not as it came.
    fn add_recognised(&self, refusers: &mut Refusers<'a>, call: &Call, recognised: &Call, state: &CallState) {
        let has_matched = |step: &Step| step.status() != Status::NoMatch;
        for origin in self.origins() {
            let as_it_came = self.plan(origin, call, state).steps;
            let mut saw_it = as_it_came.iter().map(has_matched);
            let mut plan = self.plan(origin, recognised, state);
            // Both plans have the same hooks in the same order.
            plan.steps.retain(|step| saw_it.next() == Some(false) && has_matched(step) && !step.hook.is_async);
            refusers.groups.push(RefuserGroup { origin, call: recognised.clone(), plan, is_recognised: true });
        }
    }

    fn refuser_jobs(&self, refusers: &Refusers) -> Vec<Result<Job, String>> {
        let mut jobs = Vec::new();
        for (group, hook, part) in refusers.runs() {
            let payload = group.payload(hook, part);
            jobs.push(self.hook_job(group.origin, hook, &group.call, group.plan.parts.get(part), &payload));
        }
        jobs
    }

    fn fold_refusers(&self, refusers: &Refusers<'a>, outcomes: Vec<Outcome>, state: &CallState, fold: &mut Fold<'a>) {
        for RefuserGroup { origin, plan, .. } in &refusers.groups {
            fold.omit_lost(origin.config, &plan.lost_approvals, &plan.steps);
            for step in &plan.steps {
                if let Some(omission) = step.omission {
                    fold.omit_step(origin.config, step, omission);
                }
            }
        }
        for ((group, hook, part), outcome) in refusers.runs().zip(outcomes) {
            let payload = if self.options.traces {
                Wire::of(
                    &group.payload(hook, part),
                    "
",
                )
            } else {
                Wire::default()
            };
            let mut ended = Ended::new(hook, group.plan.parts.get(part).cloned(), part, payload);
            if outcome.ending != Ending::LeftRunning {
                self.read_outcome(&mut ended, outcome, group.origin, &group.call, state);
            }
            keep_only_refusal(&mut ended.trace, group.origin.config.request().only_refuses(&hook.source));
            if group.is_recognised {
                fold.first_guard_of_recognised.get_or_insert(hook.path());
            }
            fold.add(ended);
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

/// Python and `sh` exit 2 when their script is missing. They then print one line, which starts with their own name.
fn says_its_script_is_missing(run: &Run) -> bool {
    static MISSING: LazyLock<Regex> = LazyLock::new(|| {
        let by_python = r"\S*python\S*: can't open file .*No such file.*";
        let by_sh = r"\S*sh: \d+: (\.: )?(cannot open .*No such file|Can't open .*)";
        Regex::new(&format!("^({by_python}|{by_sh})$")).expect("it is a constant")
    });
    let may_be_it = |said: &String| said.contains("open") && MISSING.is_match(said);
    run.code() == Some(2) && run.outcome.stdout.bytes.is_empty() && run.stderr().as_ref().is_some_and(may_be_it)
}

/// Runs the jobs while `meanwhile` does its work.
fn run_beside(jobs: &[Result<Job, String>], deadline: Option<Instant>, meanwhile: impl FnOnce()) -> Vec<Outcome> {
    if jobs.is_empty() {
        meanwhile();
        return Vec::new();
    }
    thread::scope(|scope| {
        let beside = thread::Builder::new().spawn_scoped(scope, || run_all(jobs, deadline));
        meanwhile();
        // Without a thread, they run afterwards.
        beside.ok().and_then(|beside| beside.join().ok()).unwrap_or_else(|| run_all(jobs, deadline))
    })
}

fn run_all(jobs: &[Result<Job, String>], deadline: Option<Instant>) -> Vec<Outcome> {
    let mut outcomes = vec![Outcome::new(Ending::TimedOut(Duration::ZERO)); jobs.len()];
    if !jobs.is_empty() {
        let tasks = jobs.iter().enumerate().map(|(index, job)| Task::new(index, job.clone()));
        Runner::new(deadline).run_batch(tasks, |index, outcome| outcomes[index] = outcome);
    }
    outcomes
}
