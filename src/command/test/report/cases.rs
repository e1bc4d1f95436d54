//! Checks for people: a line for each case of a suite, and why any failed.

use super::Row;
use crate::base::json;
use crate::base::model::text::count;
use crate::command::shared::page::{BAD, FAINT, GOOD, Page, paint, visible};
use crate::command::test::suite::{CaseResult, Results};

const NOTHING_VARIED: &str = "--vary found no form to try: it varies PreToolUse calls that get deny or ask.";

impl Page {
    /// What follows the report of one call.
    pub fn check(&self, case: &CaseResult, should_vary: bool) -> String {
        if !case.passed {
            return format!("\n{}\n{}{}", paint(BAD, "Failed"), self.problems(case), self.failed_forms(case));
        }
        if case.variations.is_empty() {
            return if should_vary { format!("\n{NOTHING_VARIED}\n") } else { String::new() };
        }
        let forms = case.variations.iter().map(|variation| Row::new("ok", &variation.form)).collect();
        format!("\n{}", self.titled_rows("The decision is the same in other forms", forms))
    }

    /// `notes` are those of the case's notes that an earlier case has not shown.
    pub fn case(&self, case: &CaseResult, notes: &[String]) -> String {
        let mark = if case.passed { paint(GOOD, "ok  ") } else { paint(BAD, "FAIL") };
        let mut title = visible(&case.name);
        if case.passed && !case.variations.is_empty() {
            title += &format!(" (and in {})", count(case.variations.len(), "other form"));
        }
        let mut report = format!("{mark} {}\n", self.wrapped(&title, "FAIL ".len()));
        report += &self.problems(case);
        report += &self.label_rows(notes.iter().map(|note| Row::note(note)).collect());
        report += &self.notices(case.decision.iter().flat_map(|decision| &decision.notices));
        report + &self.failed_forms(case)
    }

    fn problems(&self, case: &CaseResult) -> String {
        self.label_rows(case.problems.iter().map(|problem| Row::new("-", problem)).collect())
    }

    /// Each payload is on one line of its own, never wrapped or cut, so that it can be copied.
    fn failed_forms(&self, case: &CaseResult) -> String {
        let mut report = String::new();
        for variation in case.failed_variations() {
            let Some(payload) = &variation.payload else { continue };
            report += &format!("  {}\n", paint(FAINT, format!("The call {}:", visible(&variation.form))));
            match &variation.saved_in {
                Some(path) => report += &format!("    its payload is saved in {}\n", self.folder(path)),
                None => report += &format!("    {}", json::line(payload)),
            }
        }
        if !report.is_empty() {
            report += &format!("  {}\n", paint(FAINT, "To see one in full, pipe its payload into `hookrun test`."));
        }
        report
    }

    pub fn summary(&self, results: &Results, should_vary: bool) -> String {
        let mut unreached = Vec::new();
        for hook in &results.unreached {
            let place = format!("{}:{}", self.path(&hook.source), hook.line);
            unreached.push(Row::new(&place, &format!("{}: {}", hook.event, hook.command)));
        }
        let mut report = self.titled_rows("No case reached these hooks", unreached);
        if !report.is_empty() {
            report.insert(0, '\n');
        }
        if should_vary && results.passed && results.cases.iter().all(|case| case.variations.is_empty()) {
            report += &format!("\n{NOTHING_VARIED}\n");
        }
        let verdict = match results.failures() {
            0 => paint(GOOD, "all passed"),
            failures => paint(BAD, format!("{failures} failed")),
        };
        report + &format!("\n{}: {verdict}\n", count(results.cases.len(), "case"))
    }
}
