//! `test` for people: one call in full, and the rows that every job's report is made of.

mod meaning;

use std::path::Path;

use anstyle::Style;
pub use meaning::meaning;
use meaning::{elsewhere, ending};

use super::surprises::{surprises, why_left_out};
use super::trial::Trial;
use crate::agent;
use crate::base::json::{Json, Object};
use crate::base::model::text::{count, shorten};
use crate::base::model::{Decision, HookOutcome, milliseconds};
use crate::base::secrets;
use crate::command::shared::page::{
    DOUBTFUL, FAINT, HEADING, Page, joined, paint, verdict_style, visible, visible_lines,
};
use crate::contract::{Call, Handler, Hook};
use crate::run::engine::{Omission, Trace};

/// A longer payload or stream is cut; `--format json` and `fire` give the decision whole.
const LONGEST_SHOWN: usize = 2000;
const LONGEST_TITLE: usize = 300;
const MOST_LEFT_OUT: usize = 10;

/// A label and the text beside it.
pub struct Row {
    style: Style,
    label: String,
    text: String,
}

impl Row {
    pub fn styled(style: Style, label: &str, text: &str) -> Self {
        let text = visible_lines(&shorten(&secrets::hidden(text.trim_end()), LONGEST_SHOWN)).replace('\t', "    ");
        Self { style, label: label.to_owned(), text }
    }

    pub fn new(label: &str, text: &str) -> Self {
        Self::styled(FAINT, label, text)
    }

    pub fn note(text: &str) -> Self {
        Self::styled(DOUBTFUL, "note", text)
    }
}

impl Page {
    /// `check` follows the decision.
    pub fn trial(&self, trial: &Trial, check: String) -> String {
        let mut sections = vec![self.decision(&trial.decision), check, heading(trial)];
        sections.extend(self.runs(trial));
        let skipped = trial.decision.hooks.iter().filter(|hook| hook.outcome == HookOutcome::Skipped);
        let skipped = skipped.map(|hook| Row::new(&self.place(&hook.source, hook.line), &hook.command));
        sections.extend([self.titled_rows("Skipped", skipped), self.left_out(trial)]);
        if trial.decision.hooks.is_empty() {
            sections.push("No hook ran. `hookrun list` shows every hook, and every file that was looked for.\n".into());
        }
        sections.push(self.section("Notices", self.notices(trial.other_notices())));
        sections.extend([self.titled_rows("Payload", received(trial)), self.other_agents(trial)]);
        joined(sections)
    }

    fn runs(&self, trial: &Trial) -> Vec<String> {
        let is_numbered = trial.traces().count() > 1;
        let own_runs = trial.hosts_own.as_ref().map_or(0, |round| round.firing.traces.len());
        let mut sections = Vec::new();
        for (index, trace) in trial.traces().enumerate() {
            let mut facts = vec![trace.hook.dialect().name.to_owned()];
            if !trial.is_typed {
                facts.push(self.place(trace.hook.path(), trace.hook.line()));
            }
            if let Some(host) = trial.host {
                facts.push(format!("run by {}", if index < own_runs { host.title } else { "hookrun" }));
            }
            let number = if is_numbered { format!("{}. ", index + 1) } else { String::new() };
            let title = format!("{number}{} ({})", command_of(trace.hook), facts.join(", "));
            sections.push(self.titled_rows(&self.wrapped(&title, number.len().max(2)), outcome_rows(trial, trace)));
        }
        sections
    }

    pub fn place(&self, file: impl AsRef<Path>, line: usize) -> String {
        format!("{}:{line}", self.path(file))
    }

    /// A matcher that misses is no surprise once some hook has run.
    fn left_out(&self, trial: &Trial) -> String {
        let none_matched = trial.decision.hooks.is_empty();
        let mut hooks: Vec<_> = trial.left_out().filter(|hook| none_matched || hook.why != Omission::Matcher).collect();
        hooks.sort_by_key(|hook| hook.why != Omission::Condition);
        let mut body = String::new();
        for left_out in hooks.iter().take(MOST_LEFT_OUT) {
            let title =
                format!("{} ({})", command_of(left_out.hook), self.place(left_out.hook.path(), left_out.hook.line()));
            body += &format!("  {}\n", self.wrapped(&title, 2));
            body += &self.label_rows([Row::new("  because", &why_left_out(left_out))]);
        }
        if hooks.len() > MOST_LEFT_OUT {
            body += &format!("  and {}\n", count(hooks.len() - MOST_LEFT_OUT, "more hook"));
        }
        self.section("Left out", body)
    }

    /// What the other agents would make of a typed command's answer.
    fn other_agents(&self, trial: &Trial) -> String {
        let typed = trial.traces().next().filter(|_| trial.is_typed);
        let Some(Trace { hook, outcome: Some(outcome), .. }) = typed else { return String::new() };
        let others = agent::DIALECTS.iter().filter(|other| **other != hook.dialect());
        let answer_to = |other| elsewhere(other, trial.call(), &hook.handler.describe(), outcome);
        self.titled_rows(
            "The same answer to other agents",
            others.map(|other| Row::new(other.title, &answer_to(other))),
        )
    }

    fn decision(&self, decision: &Decision) -> String {
        let mut rows = Vec::new();
        rows.extend(decision.reason.iter().map(|reason| Row::new("reason", reason)));
        rows.extend(decision.updated_input.iter().map(|input| Row::new("new input", &input.to_string())));
        rows.extend(decision.updated_result.iter().map(|result| Row::new("new result", &result.to_string())));
        rows.extend(decision.context.iter().map(|text| Row::new("context", text)));
        rows.extend(decision.feedback.iter().map(|text| Row::new("feedback", text)));
        rows.extend(decision.messages.iter().map(|text| Row::new("message", text)));
        rows.extend(decision.halt.iter().map(|reason| Row::new("halt", reason)));
        rows.extend(decision.extra.iter().map(|(key, value)| Row::new(&visible(key), &value.to_text())));
        let verdict = paint(verdict_style(decision.decision), decision.decision);
        format!("{} {verdict}\n{}", paint(HEADING, "Decision:"), self.label_rows(rows))
    }

    /// Like every section, it is empty when there are no rows.
    pub fn titled_rows(&self, title: &str, rows: impl IntoIterator<Item = Row>) -> String {
        self.section(title, self.label_rows(rows))
    }

    pub fn list(&self, title: &str, items: &[String]) -> String {
        self.titled_rows(title, items.iter().map(|item| Row::new("-", item)))
    }

    pub fn label_rows(&self, rows: impl IntoIterator<Item = Row>) -> String {
        self.labelled(rows.into_iter().map(|row| (row.style, row.label, row.text)))
    }
}

fn heading(trial: &Trial) -> String {
    let Call { event, tool, .. } = trial.call();
    let tool = tool.as_ref().map_or(String::new(), |tool| format!(" on {}", visible(&tool.name)));
    let host = trial.host.map(|host| format!(", in {}, assuming that hookrun is registered", host.title));
    format!("{event}{tool}{}\n", host.unwrap_or_default())
}

fn command_of(hook: &Hook) -> String {
    visible(&shorten(&hook.handler.describe(), LONGEST_TITLE))
}

/// What a hook printed and returned, and what that means. An `http` hook's headers are never among it.
fn outcome_rows(trial: &Trial, trace: &Trace) -> Vec<Row> {
    let Some(outcome) = &trace.outcome else {
        return vec![Row::new("means", "it was started and not waited for, so its answer counts for nothing")];
    };
    let handler = &trace.hook.handler;
    let mut rows = Vec::new();
    if !outcome.stdout.bytes.is_empty() {
        let label = match handler {
            Handler::Http(_) => "response",
            Handler::Prompt(_) => "reply",
            Handler::Command(_) | Handler::Unsupported { .. } => "stdout",
        };
        rows.push(Row::new(label, &outcome.stdout.text()));
    }
    // A request's own error is in the meaning.
    if !outcome.stderr.bytes.is_empty() && !matches!(handler, Handler::Http(_)) {
        rows.push(Row::new("stderr", &outcome.stderr.text()));
    }
    rows.push(Row::new("ended", &format!("{} in {:.1} ms", ending(handler, outcome), milliseconds(outcome.duration))));
    rows.push(Row::new("means", &meaning(trace, outcome)));
    rows.extend(surprises(trial, trace).iter().map(|surprise| Row::note(surprise)));
    rows
}

/// The first run's payload, and then only what differs from the first of a run's own dialect.
fn received(trial: &Trial) -> Vec<Row> {
    let traces: Vec<_> = trial.traces().collect();
    let text_of = |index: usize| traces[index].payload.pieces().collect::<String>();
    let mut rows = Vec::new();
    for (index, trace) in traces.iter().enumerate() {
        let first = traces[..index].iter().position(|other| other.hook.dialect() == trace.hook.dialect()).unwrap_or(0);
        let text = match (Object::parse(text_of(index)), Object::parse(text_of(first))) {
            (Ok(payload), Ok(earlier)) if index > 0 => compare(&payload, &earlier, first + 1),
            _ => text_of(index),
        };
        let label = if traces.len() > 1 { format!("received by {}", index + 1) } else { "received".to_owned() };
        rows.push(Row::new(&label, &text));
    }
    rows
}

fn compare(payload: &Object, earlier: &Object, earlier_number: usize) -> String {
    let changed = payload.filtered(|key, value| earlier.get(key) != Some(value));
    let missing: Vec<&str> = earlier.iter().map(|(key, _)| key).filter(|key| !payload.has(key)).collect();
    let mut description = format!("the same as hook {earlier_number}");
    if !changed.is_empty() {
        description += &format!(", with {}", Json::from(changed));
    }
    if !missing.is_empty() {
        description += &format!(", without {}", missing.join(", "));
    }
    description
}
