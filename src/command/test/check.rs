//! Checks calls against what is expected of them: one from the command line, or the cases of a suite.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;

use super::suite::{Case, CaseResult, Expect, Results, Suite, Trial, VariationResult, Variations};
use super::trial::Input;
use super::{Format, Tester, suite};
use crate::base::files::canonicalize;
use crate::base::json;
use crate::base::json::Json;
use crate::base::model::{ErrorCode, Verdict, milliseconds};
use crate::run::engine::Omission;
use crate::run::load::{Config, LoadScope, Request};

/// A longer payload of a failed form is saved to a file, and not shown.
const LONGEST_SHOWN_PAYLOAD: usize = 64 << 10;

/// A call that has been checked in its own form.
struct Checked {
    result: CaseResult,
    /// The forms that are still to try.
    variations: Option<Variations>,
}

impl Tester<'_> {
    pub(super) fn check_one_call(&self, results: &mut Results) -> anyhow::Result<()> {
        let input = self.input()?;
        let started = Instant::now();
        let expect = Expect::decision(self.options.expect);
        let checked = self.run_trial(&input, |trial| {
            self.show(|page| page.trial(trial, self.command.is_some()))?;
            let mut checked = self.check(trial, &expect, self.options.vary);
            checked.result.name = trial.decision.event.to_owned();
            Ok(checked)
        })?;
        let result = results.add(self.finish(checked, started));
        self.show(|page| page.check(result, self.options.vary))
    }

    pub(super) fn check_suites(&self, results: &mut Results) -> anyhow::Result<()> {
        // Every file is read before any hook runs, so that a slip in the last one costs no time.
        let mut suites = Vec::new();
        for path in &self.options.cases {
            let unusable = || ErrorCode::Config.because(format!("cannot use the cases in {}", path.display()));
            suites.push(Suite::read(path).with_context(unusable)?);
        }
        self.add_front_matter_hooks(results)?;
        let mut shown_notes = HashSet::new();
        for (path, cases) in self.options.cases.iter().zip(suites) {
            for (index, case) in cases.into_iter().enumerate() {
                let result = self.check_case(path, index, case, results);
                let result = results.add(result);
                let mut new_notes = Vec::new();
                for note in &result.notes {
                    if shown_notes.insert(note.clone()) || !result.passed {
                        new_notes.push(note.clone());
                    }
                }
                self.show(|page| page.case(result, &new_notes))?;
            }
        }
        self.show(|page| page.summary(results, self.options.vary))
    }

    /// A call loads the hooks of a skill or a subagent only if it names that one. Those that no case names must
    /// still be listed as unreached.
    fn add_front_matter_hooks(&self, results: &mut Results) -> anyhow::Result<()> {
        if self.command.is_none() && self.options.host.is_none() && !self.options.running.bare {
            let sources = &self.options.sources;
            let request = sources.request(self.environment, sources.project()?)?;
            results.add_hooks_of(&Config::load(Request { scope: LoadScope::Thorough, ..request })?);
        }
        Ok(())
    }

    fn check_case(&self, file: &Path, index: usize, case: Case, results: &mut Results) -> CaseResult {
        let started = Instant::now();
        let payload = Json::from(serde_json::Value::Object(case.payload)).as_object().unwrap_or_default();
        let varies = self.options.vary && case.vary != Some(false) && case.expect.decision.is_some();
        let checked = self.run_trial(&Input::new(case.event, payload), |trial| {
            results.track(trial);
            Ok(self.check(trial, &case.expect, varies))
        });
        let checked = checked.unwrap_or_else(|error| Checked {
            result: CaseResult { problems: vec![format!("{error:#}")], ..CaseResult::default() },
            variations: None,
        });
        CaseResult {
            name: case.name.unwrap_or_else(|| format!("case {}", index + 1)),
            source: Some(resolved(file).display().to_string()),
            line: Some(case.line),
            ..self.finish(checked, started)
        }
    }

    fn check(&self, trial: &Trial, expect: &Expect, varies: bool) -> Checked {
        let mut problems = expect.misses(&trial.decision);
        // With no expectation and no command, `test` only shows what happens.
        if !expect.is_empty() || self.command.is_some() || varies {
            problems.extend(suite::doubts(trial));
        }
        let stops_the_call = trial.decision.decision >= Verdict::Ask;
        let variations =
            if varies && stops_the_call && problems.is_empty() { Some(self.variations(trial)) } else { None };
        let notes = notes(trial, !problems.is_empty());
        let decision = Some(trial.decision.clone());
        Checked { result: CaseResult { problems, notes, decision, ..CaseResult::default() }, variations }
    }

    fn variations(&self, trial: &Trial) -> Variations {
        // An agent may have several events before a tool, each with its own payload. A typed command stays on its own.
        let event_name = match trial.traces().next() {
            Some(trace) if self.command.is_some() && trial.host.is_none() => trace.hook.event.name,
            _ => trial.decision.event,
        };
        Variations::of(trial, event_name)
    }

    fn finish(&self, checked: Checked, started: Instant) -> CaseResult {
        let Checked { mut result, variations } = checked;
        if let Some(variations) = variations {
            self.try_variations(&variations, &mut result);
        }
        CaseResult { duration_ms: milliseconds(started.elapsed()), ..result }
    }

    fn try_variations(&self, variations: &Variations, result: &mut CaseResult) {
        let expect = Expect::decision(result.decision.as_ref().map(|decision| decision.decision));
        for variation in &variations.all {
            let tried = self.run_trial(&Input::new(None, variation.payload.clone()), |trial| {
                if !variations.is_same_call(trial) {
                    return Ok(None);
                }
                Ok(Some([expect.misses(&trial.decision), suite::doubts(trial)].concat()))
            });
            let problems = match tried {
                Ok(None) => continue,
                Ok(Some(problems)) => problems,
                Err(error) => vec![format!("{error:#}")],
            };
            let passed = problems.is_empty();
            let payload = if passed { None } else { Some(Json::from(variation.payload.clone())) };
            let saved_in = payload.as_ref().and_then(|payload| self.save_if_too_long(payload));
            result.add_variation(VariationResult { form: variation.form.clone(), passed, problems, payload, saved_in });
        }
    }

    /// A payload that cannot be saved is shown after all.
    fn save_if_too_long(&self, payload: &Json) -> Option<PathBuf> {
        let text = json::line(payload);
        if self.options.format != Format::Human || text.len() <= LONGEST_SHOWN_PAYLOAD {
            return None;
        }
        let mut file = tempfile::Builder::new().prefix("hookrun-vary-").suffix(".json").tempfile().ok()?;
        file.write_all(text.as_bytes()).ok()?;
        file.into_temp_path().keep().ok()
    }
}

/// An `if` rule that leaves a hook out is doing its job, so that is worth a note only when the check has failed.
fn notes(trial: &Trial, has_failed: bool) -> Vec<String> {
    let mut notes = Vec::new();
    for trace in trial.traces() {
        for surprise in suite::surprises(trial, trace) {
            notes.push(format!("{}: {surprise}", trace.hook.label()));
        }
    }
    if has_failed {
        for left_out in trial.left_out().filter(|left_out| left_out.why == Omission::Condition) {
            notes.push(format!("{} was left out: {}", left_out.hook.label(), suite::why_left_out(left_out)));
        }
    }
    notes.dedup();
    notes
}

/// With links and `..` resolved as in the project's root, so that a report can give the path from there.
fn resolved(file: &Path) -> PathBuf {
    canonicalize(file).unwrap_or_else(|_| file.to_owned())
}
