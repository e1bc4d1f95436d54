//! Explains the parts of a run that do not do what their author would expect. None of them fails a case.
//!
//! What an agent would do with other output is found by asking its decoder.

use super::Trial;
use super::doubts::SHELL_MESSAGE;
use crate::base::model::text::{non_blank, shorten};
use crate::base::model::{Answer, Code, Outcome, Verdict};
use crate::command::validate::lint::review_hook;
use crate::contract::output::Printed;
use crate::contract::{Call, Run};
use crate::run::engine::{LeftOut, Omission, Trace};

const STREAM_NAMES: [&str; 3] = ["/dev/stdin", "/dev/stdout", "/dev/stderr"];

/// Commands of bash that a plain `sh` looks for as programs.
const BASH_COMMANDS: [&str; 11] =
    ["[[", "source", "declare", "typeset", "shopt", "function", "let", "mapfile", "readarray", "pushd", "popd"];

/// Why a hook of the event did not run.
pub fn why_left_out(left_out: &LeftOut) -> String {
    let hook = left_out.hook;
    match left_out.why {
        Omission::Condition => {
            format!("its `if` rule {} does not match this call", shorten(hook.condition().unwrap_or_default(), 200))
        }
        Omission::Matcher => match &hook.selector.text {
            Some(matcher) => format!("its matcher '{}' does not match this call", shorten(matcher, 200)),
            None => format!("{} does not fire for this call", hook.event.name),
        },
        Omission::Duplicate => "it is a duplicate of a hook that runs".to_owned(),
        other => match &hook.off {
            Some(why) => format!("it is switched off: {why}"),
            None => format!("its status is {}", other.status()),
        },
    }
}

pub fn surprises(trial: &Trial, trace: &Trace) -> Vec<String> {
    let mut surprises = Vec::new();
    if let Some(outcome) = &trace.outcome
        && trace.hook.command().is_some()
    {
        let finished = Finished { call: trial.call(), trace, outcome };
        surprises.extend(finished.reason_on_stdout());
        // An error of the shell was not meant for anybody.
        let shells_error = finished.stream_opened_by_name().or_else(|| finished.command_not_found());
        surprises.extend(shells_error.or_else(|| finished.text_for_nobody()));
        surprises.extend(works_only_with_pipes(trial, trace));
    }
    surprises.extend(context_too_long(trace));
    surprises
}

/// Without `--host` a hook gets pipes, so it may pass here and fail in its own agent.
fn works_only_with_pipes(trial: &Trial, trace: &Trace) -> Option<String> {
    let findings = review_hook(trial.through_hookrun.config, trace.hook).findings;
    let finding = findings.into_iter().find(|finding| trial.host.is_none() && finding.code == Code::StreamPath)?;
    Some(format!("{}. Try it with --host {}", finding.message, trace.hook.dialect().name))
}

fn context_too_long(trace: &Trace) -> Option<String> {
    let dialect = trace.hook.dialect();
    let limit = dialect.lint.context_limit?;
    let length = trace.answer.context.as_ref()?.encode_utf16().count();
    if length <= limit {
        return None;
    }
    Some(format!(
        "the context has {length} characters, and {} passes on {limit}. \
         Past that, the model gets only a short preview and the name of a file",
        dialect.title
    ))
}

/// A run of a command that was waited for.
struct Finished<'a> {
    call: &'a Call,
    trace: &'a Trace<'a>,
    outcome: &'a Outcome,
}

impl Finished<'_> {
    fn reason_on_stdout(&self) -> Option<String> {
        let answer = &self.trace.answer;
        let blocks = answer.verdict == Verdict::Deny || answer.feedback.is_some();
        if !blocks || self.outcome.exit_code() == Some(0) {
            return None;
        }
        let text = match Printed::read(&self.outcome.stdout.text()) {
            Printed::Nothing => return None,
            Printed::Text(text) => text,
            _ if answer.reason.is_some() || answer.feedback.is_some() => return None,
            _ => self.outcome.stdout.text().trim().to_owned(),
        };
        let on_stderr = Outcome { stderr: self.outcome.stdout.clone(), ..Outcome::new(self.outcome.ending.clone()) };
        if delivers(answer, &text) || !delivers(&self.judge(&on_stderr), &text) {
            return None;
        }
        Some(format!(
            "it blocks, but the model never gets what it printed on stdout: {} takes the reason from stderr. \
             Print it with >&2",
            self.trace.hook.dialect().title
        ))
    }

    fn text_for_nobody(&self) -> Option<String> {
        let answer = &self.trace.answer;
        // A fault has its own explanation, and `extra` may be what the text became.
        if self.outcome.exit_code() != Some(0) || answer.fault.is_some() || !answer.extra.is_empty() {
            return None;
        }
        let stream = match Printed::read(&self.outcome.stdout.text()) {
            Printed::Text(text) if !delivers(answer, &text) => "plain text on stdout",
            Printed::Nothing if !delivers(answer, &non_blank(self.outcome.stderr.text())?) => "stderr after exit 0",
            _ => return None,
        };
        let title = self.trace.hook.dialect().title;
        let event = self.trace.hook.event.name;
        let mut surprise = format!("nobody gets its text: {title} does not pass on {stream} on {event}");
        if let Some(advice) = self.trace.hook.dialect().how_to_be_heard(&self.run_with(self.outcome)) {
            surprise += &format!(". {advice}");
        }
        Some(surprise)
    }

    /// This is how opening a socket by its name fails.
    fn stream_opened_by_name(&self) -> Option<String> {
        let stderr = self.outcome.stderr.text().to_lowercase();
        let line = stderr.lines().find(|line| line.contains("no such device or address") || line.contains("enxio"))?;
        let name = STREAM_NAMES.into_iter().find(|name| line.contains(name))?;
        Some(format!(
            "{} gives a hook sockets as its streams, and a socket cannot be opened as {name}. \
             Read stdin directly, and write with >&2",
            self.trace.hook.dialect().title
        ))
    }

    /// A shell goes on after a command that it cannot find, so the exit code may not show it.
    fn command_not_found(&self) -> Option<String> {
        let stderr = self.outcome.stderr.text();
        let missing: Vec<&str> = stderr.lines().filter_map(missing_command).collect();
        if let Some(name) = missing.iter().find(|name| BASH_COMMANDS.contains(name)) {
            return Some(format!(
                "the script failed under sh, which has no `{name}`: it needs bash. \
                 Start it with #!/usr/bin/env bash, and do not run it with `sh`"
            ));
        }
        if self.outcome.exit_code() != Some(0) {
            return None;
        }
        let name = shorten(missing.first()?, 80);
        Some(format!("the shell could not find `{name}`, and the script went on without it"))
    }

    fn judge(&self, outcome: &Outcome) -> Answer {
        self.trace.hook.dialect().answer_for(&self.run_with(outcome))
    }

    fn run_with<'r>(&'r self, outcome: &'r Outcome) -> Run<'r> {
        Run { call: Some(self.call), part: self.trace.part.as_ref(), ..Run::of(self.trace.hook, outcome) }
    }
}

/// The command in a shell's `guard.sh: 3: jq: not found`.
fn missing_command(line: &str) -> Option<&str> {
    let fault = SHELL_MESSAGE.captures(line)?.name("fault")?.as_str();
    fault.strip_suffix(": not found").or(fault.strip_suffix(": command not found"))
}

/// Whether the text reaches the model or the user. An agent may cut a long one, so its start is enough.
fn delivers(answer: &Answer, text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default().trim();
    let start = &first_line[..first_line.floor_char_boundary(40)];
    let delivered = [&answer.reason, &answer.feedback, &answer.context, &answer.message, &answer.halt];
    delivered.into_iter().flatten().any(|delivered| delivered.contains(start))
}

#[test]
fn a_missing_command_is_found_in_the_words_of_dash_and_of_bash() {
    assert_eq!(missing_command("guard.sh: 3: jq: not found"), Some("jq"));
    assert_eq!(missing_command("bash: -c: line 1: jq: command not found"), Some("jq"));
    assert_eq!(missing_command("config: not found"), None);
}
