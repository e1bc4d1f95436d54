//! Checks calls against what is expected of them: one from the command line, or the cases of a suite.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;

use super::Tester;
use super::cases::{Case, Expect, Suite};
use super::doubts::doubts;
use super::report::Row;
use super::results::{CaseResult, Results, Unreached};
use super::surprises::{notes, what_validate_finds, why_left_out};
use super::trial::{Trial, TrialInput};
use crate::base::files::canonicalize;
use crate::base::json::{self, Json};
use crate::base::model::text::count;
use crate::base::model::{ErrorCode, Verdict};
use crate::command::shared::page::{BAD, FAINT, GOOD, Page, joined, paint, visible};
use crate::run::engine::Omission;
use crate::run::load::{Config, LoadScope, Request};

/// A longer payload of a failed form is saved to a file, and not shown.
const LONGEST_SHOWN_PAYLOAD: usize = 64 << 10;
const NOTHING_VARIED: &str = "--vary found no form to try: it varies PreToolUse calls that get deny or ask.\n";

impl Tester<'_> {
    pub(super) fn check_one_call(&self, results: &mut Results) -> anyhow::Result<()> {
        let input = self.input()?;
        let started = Instant::now();
        self.run_trial(&input, |trial| {
            let mut result = self.check(trial, &Expect::decision(self.options.expect), self.options.vary);
            result.name = trial.decision.event.to_owned();
            let mut notes = self.try_stop_again(trial, &input)?;
            result.notes.extend(notes.clone());
            let result = results.add(result, started);
            if !result.passed {
                notes.extend(what_validate_finds(trial));
            }
            self.show(|page| page.trial(trial, page.check(result, &notes, self.options.vary)))
        })
    }

    /// The agent asks a gate that has kept it working again, with `stop_hook_active` set.
    fn try_stop_again(&self, trial: &Trial, input: &TrialInput) -> anyhow::Result<Vec<String>> {
        if !trial.call().event.is_stop() || trial.decision.decision != Verdict::Deny {
            return Ok(Vec::new());
        }
        let payload = input.payload.clone().with("stop_hook_active", true);
        let input = TrialInput { is_logged: false, ..TrialInput::new(input.event_name.clone(), payload) };
        self.run_trial(&input, |again| {
            let note = "blocks again when `stop_hook_active` is true, so it can keep the agent working in a loop";
            let gates = again.traces().filter(|trace| trace.answer.verdict == Verdict::Deny);
            Ok(gates.map(|gate| format!("{} {note}", gate.hook.label())).collect())
        })
    }

    pub(super) fn check_suites(&self, results: &mut Results) -> anyhow::Result<()> {
        // Every file is read before any hook runs, so that a slip in the last one costs no time.
        let mut suites = Vec::new();
        for path in &self.options.cases {
            let unusable = || ErrorCode::Config.because(format!("cannot use the cases in {}", path.display()));
            suites.push(Suite::read(path).with_context(unusable)?);
        }
        // A call loads the hooks of a skill or a subagent only if it names that one. The others are unreached too.
        if self.command.is_none() && self.options.host.is_none() && !self.options.running.bare {
            let request = self.options.sources.request(self.environment, self.options.sources.project()?)?;
            results.add_hooks_of(&Config::load(Request { scope: LoadScope::Thorough, ..request })?);
        }
        let mut shown_notes = HashSet::new();
        for (path, cases) in self.options.cases.iter().zip(suites) {
            for (index, case) in cases.into_iter().enumerate() {
                let started = Instant::now();
                let result = self.check_case(path, index, case, results);
                let result = results.add(result, started);
                let mut new_notes = result.notes.clone();
                new_notes.retain(|note| shown_notes.insert(note.clone()) || !result.passed);
                self.show(|page| page.case(result, &new_notes))?;
            }
        }
        self.show(|page| page.summary(results, self.options.vary))
    }

    fn check_case(&self, file: &Path, index: usize, case: Case, results: &mut Results) -> CaseResult {
        let payload = Json::from(serde_json::Value::Object(case.payload)).as_object().unwrap_or_default();
        let varies = self.options.vary && case.vary != Some(false) && case.expect.decision.is_some();
        let checked = self.run_trial(&TrialInput::new(case.event, payload), |trial| {
            results.track(trial);
            Ok(self.check(trial, &case.expect, varies))
        });
        // Links and `..` are resolved as in the project's root, so that a report can give the path from there.
        let file = canonicalize(file).unwrap_or_else(|_| file.to_owned());
        CaseResult {
            name: case.name.unwrap_or_else(|| format!("case {}", index + 1)),
            source: Some(file.display().to_string()),
            line: Some(case.line),
            ..checked.unwrap_or_else(|error| CaseResult { problems: vec![format!("{error:#}")], ..Default::default() })
        }
    }

    fn check(&self, trial: &Trial, expect: &Expect, varies: bool) -> CaseResult {
        let mut result = CaseResult { decision: Some(trial.decision.clone()), ..CaseResult::default() };
        result.problems = expect.misses(&trial.decision);
        // With no expectation and no command, `test` only shows what happens.
        if !expect.is_empty() || self.command.is_some() || varies {
            result.problems.extend(doubts(trial));
        }
        if varies && trial.decision.decision >= Verdict::Ask && result.problems.is_empty() {
            self.vary(trial, &mut result);
        }
        result.notes = notes(trial);
        if !result.problems.is_empty() {
            // An `if` rule that leaves a hook out is doing its job, so that is worth a note only on failure.
            for left_out in trial.left_out().filter(|left_out| left_out.why == Omission::Condition) {
                result.notes.push(format!("{} was left out: {}", left_out.hook.label(), why_left_out(left_out)));
            }
            result.notes.extend(what_validate_finds(trial));
        }
        result
    }
}

impl Page {
    /// What follows the decision of one call. `notes` are those that the rest of the report does not have.
    fn check(&self, case: &CaseResult, notes: &[String], should_vary: bool) -> String {
        if !case.passed {
            return format!("{}\n{}", paint(BAD, "Failed"), self.details(case, notes));
        }
        let forms = case.variations.iter().map(|variation| Row::new("ok", &variation.form));
        let forms = self.titled_rows("The decision is the same in other forms", forms);
        self.details(case, notes) + if should_vary && forms.is_empty() { NOTHING_VARIED } else { &forms }
    }

    /// `notes` are those of the case's notes that an earlier case has not shown.
    fn case(&self, case: &CaseResult, notes: &[String]) -> String {
        let mark = if case.passed { paint(GOOD, "ok  ") } else { paint(BAD, "FAIL") };
        let mut title = visible(&case.name);
        if case.passed && !case.variations.is_empty() {
            title += &format!(" (and in {})", count(case.variations.len(), "other form"));
        }
        let notices = self.notices(case.decision.iter().flat_map(|decision| &decision.notices));
        format!("{mark} {}\n{}{notices}", self.wrapped(&title, "FAIL ".len()), self.details(case, notes))
    }

    fn details(&self, case: &CaseResult, notes: &[String]) -> String {
        let problems = self.label_rows(case.problems.iter().map(|problem| Row::new("-", problem)));
        let mut report = problems + &self.label_rows(notes.iter().map(|note| Row::note(note)));
        // Each payload is on one line of its own, never wrapped or cut, so that it can be copied.
        for (form, payload) in case.failed_forms() {
            let line = json::line(payload);
            let saved = save_if_too_long(&line).map(|path| format!("its payload is saved in {}\n", self.folder(&path)));
            let title = paint(FAINT, format!("The call {}, to pipe into `hookrun test`:", visible(form)));
            report += &format!("  {title}\n    {}", saved.unwrap_or(line));
        }
        report
    }

    fn summary(&self, results: &Results, should_vary: bool) -> String {
        let place = |hook: &Unreached| self.place(&hook.source, hook.line);
        let row = |hook| Row::new(&place(hook), &format!("{}: {}", hook.event, hook.command));
        let has_varied = results.cases.iter().any(|case| !case.variations.is_empty());
        let verdict = match results.failures() {
            0 => paint(GOOD, "all passed"),
            failures => paint(BAD, format!("{failures} failed")),
        };
        let sections = vec![
            self.titled_rows("No case reached these hooks", results.unreached.iter().map(row)),
            if should_vary && results.passed && !has_varied { NOTHING_VARIED } else { "" }.to_owned(),
            format!("{}: {verdict}\n", count(results.cases.len(), "case")),
        ];
        format!("\n{}", joined(sections))
    }
}

/// A payload that cannot be saved is shown after all.
fn save_if_too_long(payload: &str) -> Option<PathBuf> {
    if payload.len() <= LONGEST_SHOWN_PAYLOAD {
        return None;
    }
    let mut file = tempfile::Builder::new().prefix("hookrun-vary-").suffix(".json").tempfile().ok()?;
    file.write_all(payload.as_bytes()).ok()?;
    file.into_temp_path().keep().ok()
}
