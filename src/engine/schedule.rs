//! Runs one dialect's plan by that dialect's schedule.

use super::Engine;
use super::fold::Fold;
use super::plan::{Plan, Query, Step, plan};
use crate::load::DialectFiles;
use crate::model::Status;
use crate::tool::Part;

impl<'a> Engine<'a> {
    pub(super) fn run_dialect(&self, loaded: &'a DialectFiles, fold: &mut Fold<'a>) {
        let query = Query::of(&fold.call, self.is_plan_mode(&fold.call));
        let Plan { mut steps, parts, missing_approvals } = plan(self.config, loaded, query);
        let root = &self.config.project.root;
        // A hook that was edited has a notice of its own.
        let is_still_there = |source: &str| {
            steps.iter().any(|step| step.status == Status::Changed && step.hook.path() == root.join(source))
        };
        for approval in missing_approvals.into_iter().filter(|approval| !is_still_there(&approval.source)) {
            fold.changed(self.config.missing_approval_notice(approval));
        }
        steps.iter().filter(|step| step.is_undecided).for_each(|step| fold.undecided(step.hook));
        steps.retain(|step| !matches!(step.status, Status::NoMatch | Status::Disabled | Status::Duplicate));
        if steps.is_empty() {
            return;
        }
        fold.begin_dialect(parts.len());
        let is_sequential = |step: &Step| step.status == Status::Active && step.hook.selector.sequential;
        if loaded.dialect.schedule.parallel && !steps.iter().any(is_sequential) {
            self.run_together(loaded, &steps, &parts, fold);
        } else {
            self.run_in_series(loaded, &steps, parts, fold);
        }
        fold.end_dialect();
    }

    fn run_together(&self, loaded: &DialectFiles, steps: &[Step<'a>], parts: &[Part], fold: &mut Fold<'a>) {
        let is_stopped = loaded.dialect.schedule.stops_at_deny && fold.has_denied();
        let runs = |step: &&Step| step.status == Status::Active && !is_stopped;
        let each =
            steps.iter().filter(runs).flat_map(|step| places(step).map(|at| (step.hook, parts.get(at).cloned())));
        let batch = each.map(|(hook, part)| self.ready(loaded, hook, &fold.call, part)).collect();
        let mut traces = self.run(batch, &fold.call).into_iter();
        for step in steps {
            if runs(&step) {
                places(step).zip(&mut traces).for_each(|(at, trace)| fold.add(trace, at));
            } else {
                fold.skip(step);
            }
        }
    }

    fn run_in_series(&self, loaded: &DialectFiles, steps: &[Step<'a>], mut parts: Vec<Part>, fold: &mut Fold<'a>) {
        let schedule = &loaded.dialect.schedule;
        let is_stopped = |fold: &Fold| schedule.stops_at_deny && fold.has_denied();
        let planned = parts.len();
        for step in steps {
            if step.status != Status::Active || is_stopped(fold) {
                fold.skip(step);
                continue;
            }
            // A rewrite can turn one edit into several, and a hook must then judge each.
            let places: Vec<_> =
                if parts.len() == planned { places(step).collect() } else { (0..parts.len()).collect() };
            for at in places {
                if !is_stopped(fold) {
                    let ready = self.ready(loaded, step.hook, &fold.call, parts.get(at).cloned());
                    self.run(vec![ready], &fold.call).into_iter().for_each(|trace| fold.add(trace, at));
                }
            }
            if schedule.passes_rewrites_on && fold.pass_on() {
                parts = fold.call.tool.iter().flat_map(|tool| tool.parts(&loaded.dialect.tools)).collect();
            }
        }
    }
}

/// The index of each part that a step runs for. With no tool, it runs once.
fn places<'s>(step: &'s Step) -> impl Iterator<Item = usize> + 's {
    step.parts.iter().copied().chain(step.parts.is_empty().then_some(0))
}
