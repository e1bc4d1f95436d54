//! Explains the parts of a run that do not do what their author would expect. None of them fails a case.
//!
//! What an agent would do with other output is found by asking its decoder.

use super::doubts::SHELL_MESSAGE;
use super::results::add_remarks;
use super::trial::Trial;
use crate::base::document::Finding;
use crate::base::json::{Json, Object};
use crate::base::model::text::{non_blank, shorten};
use crate::base::model::{Answer, Code, Outcome, Verdict};
use crate::contract::output::{NESTED, Printed};
use crate::contract::{Dialect, Run};
use crate::run::engine::{LeftOut, Omission, Trace};
use crate::shell::is_builtin;

const STREAM_NAMES: [&str; 3] = ["/dev/stdin", "/dev/stdout", "/dev/stderr"];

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

/// The surprises of all the runs, each after its hook's name.
pub fn notes(trial: &Trial) -> Vec<String> {
    let mut notes = Vec::new();
    for trace in trial.traces() {
        let label = trace.hook.label();
        add_remarks(&mut notes, surprises(trial, trace).iter().map(|surprise| format!("{label}: {surprise}")));
    }
    notes
}

/// Of the hooks that ran.
pub fn what_validate_finds(trial: &Trial) -> Vec<String> {
    let mut notes = Vec::new();
    // A typed command's path is meant to start where the user is.
    let counts = |finding: &&Finding| !trial.is_typed || finding.code != Code::RelativePath;
    for review in trial.traces().map(|trace| trial.review(trace.hook)) {
        for finding in review.findings.iter().filter(counts) {
            let (file, line) = (finding.document.path.file_name().unwrap_or_default().display(), finding.line());
            let note = format!("`validate` finds at {file}:{line}: {}. {}", finding.message_with_cost(), finding.help);
            add_remarks(&mut notes, [note]);
        }
    }
    notes
}

pub fn surprises(trial: &Trial, trace: &Trace) -> Vec<String> {
    let mut surprises = Vec::new();
    if let Some(outcome) = &trace.outcome
        && trace.hook.command().is_some()
    {
        let run = Run { call: Some(trial.call()), part: trace.part.as_ref(), ..Run::of(trace.hook, outcome) };
        let finished = Finished { dialect: trace.hook.dialect(), run, answer: &trace.answer };
        surprises.extend(finished.reason_on_stdout());
        surprises.extend(finished.reason_for_the_user_alone());
        surprises.extend(finished.allow_without_wrapper());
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
    let review = trial.review(trace.hook);
    let finding = review.findings.iter().find(|finding| trial.host.is_none() && finding.code == Code::StreamPath)?;
    Some(format!("{}. Try it with --host {}", finding.message, trace.hook.dialect().name))
}

fn context_too_long(trace: &Trace) -> Option<String> {
    let dialect = trace.hook.dialect();
    let limit = dialect.lint.context_limit?;
    let length = trace.answer.context.as_ref()?.encode_utf16().count();
    let loss = "Past that, the model gets only a short preview and the name of a file";
    let title = dialect.title;
    (length > limit).then(|| format!("the context has {length} characters, and {title} passes on {limit}. {loss}"))
}

/// A run of a command that was waited for.
struct Finished<'a> {
    dialect: &'a Dialect,
    run: Run<'a>,
    answer: &'a Answer,
}

impl Finished<'_> {
    fn reason_on_stdout(&self) -> Option<String> {
        let Self { dialect: Dialect { title, .. }, run, answer } = self;
        let blocks = answer.verdict == Verdict::Deny || answer.feedback.is_some();
        let has_reason = answer.reason.is_some() || answer.feedback.is_some();
        if !blocks || run.code() == Some(0) || (has_reason && !matches!(run.printed(), Printed::Text(_))) {
            return None;
        }
        let text = non_blank(run.outcome.stdout.text())?;
        let on_stderr = Outcome { stderr: run.outcome.stdout.clone(), ..Outcome::new(run.outcome.ending.clone()) };
        let is_lost = !delivers(answer, &text) && delivers(&self.judge(&on_stderr), &text);
        let remedy = format!("{title} takes the reason from stderr. Print it with >&2");
        is_lost.then(|| format!("it blocks, but the model never gets what it printed on stdout: {remedy}"))
    }

    fn reason_for_the_user_alone(&self) -> Option<String> {
        let answer = self.answer;
        let message =
            answer.message.as_deref().filter(|_| answer.verdict == Verdict::Deny && answer.reason.is_none())?;
        let Printed::Object(top) = self.run.printed() else { return None };
        let is_read_as_reason = |key: &&str| {
            let nested = top.object(NESTED).map(|nested| nested.with(key, message));
            self.judge_printed(top.clone().with(key, message).with_some(NESTED, nested)).reason.is_some()
        };
        let key = ["permissionDecisionReason", "reason", "agent_message"].into_iter().find(is_read_as_reason);
        let place = key.map_or("a reason".to_owned(), |key| format!("`{key}`"));
        Some(format!("only the user sees its message, so the model does not learn why. Give it as {place} too"))
    }

    fn allow_without_wrapper(&self) -> Option<String> {
        let Printed::Object(top) = self.run.printed() else { return None };
        let event = self.run.event.name;
        let wrapped = self.judge_printed(Object::default().with(NESTED, top.with("hookEventName", event)));
        let is_lost = self.answer.verdict == Verdict::None && wrapped.verdict == Verdict::Allow;
        is_lost.then(|| format!("its `allow` is discarded: put it in `{NESTED}`, with `hookEventName` \"{event}\""))
    }

    fn text_for_nobody(&self) -> Option<String> {
        let Self { dialect, run, answer } = self;
        // A fault has its own explanation, and `extra` may be what the text became.
        if run.code() != Some(0) || answer.fault.is_some() || !answer.extra.is_empty() {
            return None;
        }
        let stream = match run.printed() {
            Printed::Text(text) if !delivers(answer, &text) => "plain text on stdout",
            Printed::Nothing if !delivers(answer, &run.stderr()?) => "stderr after exit 0",
            _ => return None,
        };
        let advice = dialect.how_to_be_heard(run).map_or(String::new(), |advice| format!(". {advice}"));
        Some(format!("nobody gets its text: {} does not pass on {stream} on {}{advice}", dialect.title, run.event.name))
    }

    /// This is how opening a socket by its name fails.
    fn stream_opened_by_name(&self) -> Option<String> {
        let stderr = self.run.stderr()?.to_lowercase();
        let line = stderr.lines().find(|line| line.contains("no such device or address") || line.contains("enxio"))?;
        let name = STREAM_NAMES.into_iter().find(|name| line.contains(name))?;
        let cause = format!("{} gives a hook sockets as its streams", self.dialect.title);
        Some(format!("{cause}, and a socket cannot be opened as {name}. Read stdin directly, and write with >&2"))
    }

    /// A shell goes on after a command that it cannot find, so the exit code may not show it.
    fn command_not_found(&self) -> Option<String> {
        let stderr = self.run.stderr()?;
        let missing: Vec<&str> = stderr.lines().filter_map(missing_command).collect();
        // A plain `sh` looks for bash's own commands as programs.
        if let Some(name) = missing.iter().find(|name| is_builtin(name)) {
            let remedy = "Start it with #!/usr/bin/env bash, and do not run it with `sh`";
            return Some(format!("the script failed under sh, which has no `{name}`: it needs bash. {remedy}"));
        }
        let name = shorten(missing.first().filter(|_| self.run.code() == Some(0))?, 80);
        Some(format!("the shell could not find `{name}`, and the script went on without it"))
    }

    fn judge(&self, outcome: &Outcome) -> Answer {
        self.dialect.answer_for(&Run { outcome, ..self.run })
    }

    fn judge_printed(&self, answer: Object) -> Answer {
        self.judge(&Outcome { stdout: Json::from(answer).to_string().as_str().into(), ..self.run.outcome.clone() })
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
