//! `test --replay` for people.

use super::Row;
use crate::base::model::text::count;
use crate::command::shared::page::{BAD, FAINT, GOOD, Page, paint, verdict_style};
use crate::command::test::suite::{Difference, Replay};

impl Page {
    pub fn difference(&self, difference: &Difference) -> String {
        let now = difference.decision.decision;
        let was = paint(verdict_style(difference.was), difference.was);
        let mut report = format!("{was} -> {}", paint(verdict_style(now), now));
        if let Some(time) = &difference.time {
            report += &format!("  {}", paint(FAINT, time));
        }
        let mut rows = vec![Row::new("call", &difference.subject)];
        rows.extend(difference.decision.reason.iter().map(|reason| Row::new("reason", reason)));
        if difference.payload_cut {
            rows.push(Row::note("a long text in this call was cut when it was recorded, which may be why"));
        }
        format!("{report}\n{}\n", self.label_rows(rows))
    }

    /// `doubts` fail the replay, and `notes` do not.
    pub fn replay_summary(&self, replay: &Replay, doubts: &[String], notes: &[String]) -> String {
        let mut report = String::new();
        let sections = [
            self.titled_rows("Notices", notes.iter().map(|note| Row::new("-", note)).collect()),
            self.titled_rows("Failed", doubts.iter().map(|doubt| Row::new("-", doubt)).collect()),
        ];
        for section in sections.iter().filter(|section| !section.is_empty()) {
            report += &format!("{section}\n");
        }
        let verdict = match replay.differences.len() {
            0 if doubts.is_empty() => paint(GOOD, "no decision differs"),
            0 => paint(BAD, "no decision differs, but not every hook judged them"),
            1 => paint(BAD, "1 decision differs"),
            differences => paint(BAD, format!("{differences} decisions differ")),
        };
        report + &format!("{} replayed: {verdict}\n", count(replay.calls, "call"))
    }
}
