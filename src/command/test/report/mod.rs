//! `test` for people: one call in full. The submodules have a suite's lines and a replay's.

mod cases;
mod meaning;
mod received;
mod registration;
mod replay;

use anstyle::Style;
use meaning::{effects, elsewhere, meaning};
use received::Received;

use super::suite::{Trial, surprises, why_left_out};
use crate::agent;
use crate::base::model::text::{count, shorten};
use crate::base::model::{Decision, Ending, HookOutcome, Notice, Outcome, milliseconds};
use crate::command::log::report::start_within;
use crate::command::shared::page::{
    DOUBTFUL, FAINT, HEADING, Page, paint, verdict_style, visible, visible_lines, width_of,
};
use crate::contract::{Handler, Hook};
use crate::run::engine::{Omission, Trace};

/// A longer payload or stream is cut; `--format json` and `fire` give the decision whole.
const LONGEST_SHOWN: usize = 2000;
const LONGEST_TITLE: usize = 300;
const MOST_LEFT_OUT: usize = 10;

/// A label and the text beside it.
struct Row {
    style: Style,
    label: String,
    text: String,
}

impl Row {
    fn new(label: &str, text: &str) -> Self {
        let text = visible_lines(&shorten(text.trim_end(), LONGEST_SHOWN)).replace('\t', "    ");
        Self { style: FAINT, label: label.to_owned(), text }
    }

    fn note(text: &str) -> Self {
        Self { style: DOUBTFUL, ..Self::new("note", text) }
    }
}

impl Page {
    /// With `is_typed_command`, the one hook is the user's command, and other agents judge its answer too.
    pub fn trial(&self, trial: &Trial, is_typed_command: bool) -> String {
        let mut sections = vec![heading(trial)];
        sections.extend(self.runs(trial, is_typed_command));
        sections.push(self.skipped(&trial.decision));
        sections.push(self.left_out(trial));
        if trial.decision.hooks.is_empty() {
            sections.push("No hook ran. `hookrun list` shows every hook, and every file that was looked for.\n".into());
        }
        if is_typed_command {
            sections.push(self.other_agents(trial));
        }
        let notices = trial.decision.notices.iter().filter(|notice| !is_shown_with_its_run(notice, trial));
        sections.push(self.section("Notices", self.notices(notices)));
        sections.push(self.decision(trial));
        sections.retain(|section| !section.is_empty());
        sections.join("\n")
    }

    fn runs(&self, trial: &Trial, is_typed_command: bool) -> Vec<String> {
        let is_numbered = trial.traces().count() > 1;
        let own_runs = trial.hosts_own.as_ref().map_or(0, |round| round.firing.traces.len());
        let mut received = Received::default();
        let mut sections = Vec::new();
        for (index, trace) in trial.traces().enumerate() {
            let mut facts = vec![trace.hook.dialect().name.to_owned()];
            if !is_typed_command {
                facts.push(self.place_of(trace.hook));
            }
            if let Some(host) = trial.host {
                facts.push(format!("run by {}", if index < own_runs { host.title } else { "hookrun" }));
            }
            let number = if is_numbered { format!("{}. ", index + 1) } else { String::new() };
            let command = format!("{number}{}", command_of(trace.hook));
            let mut title = format!("{command} ({})", facts.join(", "));
            let mut rows = Vec::new();
            if width_of(&title) > self.room_after(0) {
                title = self.wrapped(&command, number.len().max(2));
                rows.push(Row::new("from", &facts.join(", ")));
            }
            rows.push(self.payload_row(&received.describe(trace)));
            rows.extend(outcome_rows(trial, trace));
            sections.push(self.titled_rows(&title, rows));
        }
        sections
    }

    /// JSON has few spaces to break a line at, so it fills each line.
    fn payload_row(&self, payload: &str) -> Row {
        let row = Row::new("received", payload);
        let room = self.room_after("  received  ".len());
        let mut lines = Vec::new();
        let mut rest = row.text.as_str();
        while !rest.is_empty() {
            let line = start_within(rest, room);
            lines.push(line);
            rest = &rest[line.len()..];
        }
        Row { text: lines.join("\n"), ..row }
    }

    fn skipped(&self, decision: &Decision) -> String {
        let mut rows = Vec::new();
        for hook in decision.hooks.iter().filter(|hook| hook.outcome == HookOutcome::Skipped) {
            rows.push(Row::new(&format!("{}:{}", self.path(&hook.source), hook.line), &hook.command));
        }
        self.titled_rows("Skipped", rows)
    }

    /// A matcher that misses is no surprise once some hook has run.
    fn left_out(&self, trial: &Trial) -> String {
        let none_matched = trial.decision.hooks.is_empty();
        let mut hooks: Vec<_> = trial.left_out().filter(|hook| none_matched || hook.why != Omission::Matcher).collect();
        hooks.sort_by_key(|hook| hook.why != Omission::Condition);
        let mut body = String::new();
        for left_out in hooks.iter().take(MOST_LEFT_OUT) {
            let hook = left_out.hook;
            body += &format!("  {}\n", self.wrapped(&format!("{} ({})", command_of(hook), self.place_of(hook)), 2));
            body += &self.label_rows(vec![Row::new("  because", &why_left_out(left_out))]);
        }
        if hooks.len() > MOST_LEFT_OUT {
            body += &format!("  and {}\n", count(hooks.len() - MOST_LEFT_OUT, "more hook"));
        }
        self.section("Left out", body)
    }

    fn other_agents(&self, trial: &Trial) -> String {
        let Some(Trace { hook, outcome: Some(outcome), .. }) = trial.traces().next() else { return String::new() };
        let call = trial.call();
        let mut rows = Vec::new();
        for other in agent::DIALECTS.iter().filter(|other| **other != hook.dialect()) {
            let text = match elsewhere(other, call, &hook.handler.describe(), outcome) {
                Some(answer) => effects(&answer, call.event),
                None => "has no such event".to_owned(),
            };
            rows.push(Row::new(other.title, &text));
        }
        self.titled_rows("The same answer to other agents", rows)
    }

    fn decision(&self, trial: &Trial) -> String {
        let decision = &trial.decision;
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

    fn place_of(&self, hook: &Hook) -> String {
        format!("{}:{}", self.path(hook.path()), hook.line())
    }

    /// Empty when there are no rows.
    fn titled_rows(&self, title: &str, rows: Vec<Row>) -> String {
        self.section(title, self.label_rows(rows))
    }

    fn label_rows(&self, rows: Vec<Row>) -> String {
        self.labelled(rows.into_iter().map(|row| (row.style, row.label, row.text)))
    }
}

fn heading(trial: &Trial) -> String {
    let call = trial.call();
    let mut heading = call.event.to_string();
    if let Some(tool) = &call.tool {
        heading += &format!(" on {}", visible(&tool.name));
    }
    if let Some(host) = trial.host {
        heading += &format!(", in {}, assuming that hookrun is registered", host.title);
    }
    heading + "\n"
}

fn command_of(hook: &Hook) -> String {
    visible(&shorten(&hook.handler.describe(), LONGEST_TITLE))
}

fn is_shown_with_its_run(notice: &Notice, trial: &Trial) -> bool {
    trial.traces().any(|trace| {
        let has_that_fault = trace.answer.fault.as_ref().is_some_and(|fault| fault.code.to_string() == notice.code);
        has_that_fault && trace.hook.path().as_os_str() == notice.source.as_str()
    })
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

fn ending(handler: &Handler, outcome: &Outcome) -> String {
    let is_request = matches!(handler, Handler::Http(_));
    match &outcome.ending {
        Ending::Exited(0) if is_request => "a response".to_owned(),
        Ending::Exited(_) if is_request => "a failed request".to_owned(),
        Ending::Exited(code) => format!("exit {code}"),
        Ending::Signalled(signal) => format!("signal {signal}"),
        Ending::TimedOut(_) => "a timeout".to_owned(),
        Ending::LeftRunning => "no wait".to_owned(),
        Ending::SpawnFailed(_) => "a failure to start".to_owned(),
    }
}
