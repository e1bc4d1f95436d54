//! What `log` prints.

use anstyle::Style;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::base::model::Verdict;
use crate::base::model::text::{count, shorten};
use crate::base::secrets;
use crate::command::shared::page::{BAD, DOUBTFUL, FAINT, HEADING, Page, paint, verdict_style, visible, width_of};
use crate::run::history::{HookUsage, LoggedCall, subject_of};

/// In characters. `--format json` has the whole text.
const LONGEST_SHOWN: usize = 500;
/// One long name of an event must not take room from every other row.
const WIDEST_NAME: usize = 18;
const NARROWEST_COLUMN: usize = 20;

/// Its keys are a released interface: add, never change or remove.
#[derive(Serialize, JsonSchema)]
pub struct LogOutput<'a> {
    pub version: u32,
    /// Oldest first, each as it was logged. Absent with `--by-hook`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<serde_json::Map<String, serde_json::Value>>>")]
    pub calls: Option<Vec<&'a RawValue>>,
    /// With `--by-hook`: the slowest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hooks: Option<Vec<HookUsage>>,
}

/// What the table shows of one call.
pub struct CallRow {
    pub time: Timestamp,
    decision: Verdict,
    event: String,
    /// The tool, and its command or path.
    subject: String,
    /// The reason and the notices, each for a line below the call's.
    remarks: Vec<(Style, String)>,
}

impl CallRow {
    pub fn new(call: LoggedCall) -> Self {
        let subject = subject_of(call.tool_name.as_deref(), &call.payload().unwrap_or_default());
        let brief = |text: &str| shorten(&secrets::hidden(text), LONGEST_SHOWN).into_owned();
        let reason = call.reason.iter().map(|reason| (FAINT, format!("reason: {}", brief(reason))));
        let notices = call.notices.iter().map(|notice| (DOUBTFUL, format!("notice: {}", brief(&notice.message))));
        let remarks = reason.chain(notices).collect();
        Self { time: call.time, decision: call.decision, event: call.event, subject: brief(&subject), remarks }
    }
}

impl Page {
    /// A line for each call, under a heading for each day.
    pub fn calls(&self, rows: &[CallRow]) -> String {
        let event_width = rows.iter().map(|row| row.event.len()).max().unwrap_or(0).min(WIDEST_NAME);
        let indent = "  00:00:00  allow  ".len();
        let mut report = String::new();
        let mut previous_day = String::new();
        for row in rows {
            let day = row.time.strftime("%Y-%m-%d").to_string();
            if day != previous_day {
                report += &format!("{}\n", paint(HEADING, format!("{day} (UTC)")));
                previous_day = day;
            }
            let time = paint(FAINT, row.time.strftime("%H:%M:%S"));
            let decision = paint(verdict_style(row.decision), format!("{:5}", row.decision.to_string()));
            let call = self.fit(&format!("{:event_width$}  {}", row.event, row.subject), indent);
            report += &format!("  {time}  {decision}  {call}\n");
            for (style, text) in &row.remarks {
                report += &format!("{:indent$}{}\n", "", paint(*style, self.fit(text, indent)));
            }
        }
        report
    }

    /// For each hook: its figures and its command, and below that where it is.
    pub fn hook_usage(&self, hooks: &[HookUsage], calls: usize) -> String {
        let heading = format!("{:>7} {:>7} {:>7} {:>9} {:>9}  ", "RUNS", "DENIED", "FAILED", "MEDIAN", "MAX");
        let indent = heading.len();
        let mut report = format!("{}\n", paint(HEADING, format!("{heading}HOOK")));
        for hook in hooks {
            let mut runs = figure(hook.runs, if hook.runs == 0 { DOUBTFUL } else { Style::new() });
            if hook.runs == 0 && hook.run_by_host {
                runs = "unknown".to_owned();
            }
            let denied = figure(hook.denied, Style::new());
            let failed = figure(hook.failed, if hook.failed > 0 { BAD } else { Style::new() });
            let times = format!("{:>9} {:>9}", duration(hook.median_ms), duration(hook.max_ms));
            let command = self.fit_keeping_the_end(&shorten(&hook.command, LONGEST_SHOWN), indent);
            report += &format!("{runs} {denied} {failed} {times}  {command}\n");
            report += &format!("{:indent$}{}\n", "", paint(FAINT, self.wrapped(&self.hook_details(hook), indent)));
        }
        let never_ran = hooks.iter().filter(|hook| hook.runs == 0 && !hook.run_by_host).count();
        report += &format!("\n{} over {}", count(hooks.len(), "hook"), count(calls, "call"));
        if never_ran > 0 {
            report += &format!("; {never_ran} never ran. `hookrun list` shows which are active.");
        }
        report + "\n"
    }

    fn hook_details(&self, hook: &HookUsage) -> String {
        let mut details = vec![visible(&hook.event)];
        match hook.line {
            Some(line) => details.push(format!("{}:{line}", self.path(&hook.source))),
            None => details.extend([self.path(&hook.source), "not among today's hooks".to_owned()]),
        }
        if hook.run_by_host {
            details.push("also run by its own agent, unseen".to_owned());
        }
        if hook.skipped > 0 {
            details.push(format!("skipped {}", count(hook.skipped as usize, "time")));
        }
        details.join(", ")
    }

    /// Safe text on one line, cut so that it fits a terminal after `indent` columns.
    fn fit(&self, text: &str, indent: usize) -> String {
        let text = visible(text.trim_end());
        let room = self.room_after(indent).max(NARROWEST_COLUMN);
        if width_of(&text) <= room { text } else { format!("{}…", start_within(&text, room - 1)) }
    }

    /// Like `fit`, but it cuts the middle. Many commands start alike, with `"$CLAUDE_PROJECT_DIR"/.claude/hooks/`.
    fn fit_keeping_the_end(&self, text: &str, indent: usize) -> String {
        let text = visible(text.trim_end());
        let room = self.room_after(indent).max(NARROWEST_COLUMN);
        if width_of(&text) <= room {
            return text;
        }
        let start = start_within(&text, room / 4);
        let reversed: String = text.chars().rev().collect();
        let end_length = start_within(&reversed, room - room / 4 - 1).len();
        format!("{start}…{}", &text[text.len() - end_length..])
    }
}

/// As much of the text as takes at most this many columns.
fn start_within(text: &str, columns: usize) -> &str {
    let mut used = 0;
    for (position, character) in text.char_indices() {
        used += width_of(&text[position..position + character.len_utf8()]);
        if used > columns {
            return &text[..position];
        }
    }
    text
}

fn figure(number: u64, style: Style) -> String {
    paint(style, format!("{number:>7}"))
}

fn duration(milliseconds: Option<f64>) -> String {
    match milliseconds {
        None => "-".to_owned(),
        Some(milliseconds) if milliseconds < 1000.0 => format!("{milliseconds:.1} ms"),
        Some(milliseconds) => format!("{:.1} s", milliseconds / 1000.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_is_too_wide_keeps_the_name_of_its_script() {
        let page = Page::new(Some(80), None, None);
        let fitted = page.fit_keeping_the_end(r#""$CLAUDE_PROJECT_DIR"/.claude/hooks/保护-files.sh"#, 45);
        assert_eq!(fitted, r#""$CLAUDE…claude/hooks/保护-files.sh"#);
        assert_eq!(width_of(&fitted), 35);
    }
}
