//! Runs that prove nothing, even when the decision is the expected one.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::trial::Trial;
use crate::base::document::{Finding, Impact};
use crate::base::model::text::shorten;
use crate::base::model::{Code, Outcome, RunCode, Severity, Verdict};
use crate::code::HookCode;
use crate::command::validate::lint::HookReview;
use crate::run::engine::Trace;
use crate::shell::{is_listed, is_shell};

/// How shells report a fault: `guard.sh: line 3: …` (bash), `guard.sh: 3: …` (dash), `guard.sh:3: …` (zsh).
pub static SHELL_MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<script>.+?)(: -c| \(eval\)|: eval)?: ?(line )?[0-9]+: (?<fault>.+)$").expect("it is a valid regex")
});

/// The shell has stopped reading the script. These count wherever they are, since a wrapper may print more.
const SYNTAX_FAULTS: [&str; 4] = ["syntax error", "unexpected eof", "parse error", "unmatched"];

/// dash exits 2 on these too. Some of them let the script go on, so they count only as its last words.
const OTHER_FAULTS: [&str; 6] =
    ["bad substitution", "illegal option", "illegal number", "parameter not set", "cannot open", "arithmetic expr"];

/// `sh -n`, also as a list of arguments: `["bash", "-n"]`.
static SYNTAX_CHECK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"sh['", \[]+-n\b"#).expect("it is a valid regex"));

/// How Python and Node start the line about a mistake in the script itself. No guard throws these to refuse a call.
const MISTAKES: &str = "SyntaxError IndentationError TabError NameError UnboundLocalError ImportError \
    ModuleNotFoundError AttributeError KeyError IndexError TypeError ReferenceError";
const MISSING_MODULE: [&str; 2] = ["Error: Cannot find module ", "Error [ERR_MODULE_NOT_FOUND]: "];

const LONGEST_QUOTE: usize = 300;

/// Each reason why the trial does not show what the hooks would make of the call.
pub fn doubts(trial: &Trial) -> Vec<String> {
    let mut doubts: Vec<String> = trial.traces().filter_map(|trace| why_it_proves_nothing(trial, trace)).collect();
    // A hook that runs for each file of a patch fails in the same way for each.
    doubts.dedup();
    doubts.extend(hooks_not_tried(trial));
    doubts
}

pub fn hooks_not_tried(trial: &Trial) -> Vec<String> {
    let mut doubts = Vec::new();
    let trust_codes = [RunCode::Untrusted.to_string(), RunCode::Changed.to_string()];
    if trial.decision.notices.iter().any(|notice| trust_codes.contains(&notice.code)) {
        doubts.push("a hook was not tried, since it is not approved; pass --trust-project".to_owned());
    }
    let mut findings = trial.rounds().flat_map(|round| round.config.noticed());
    if trial.decision.decision < Verdict::Ask && findings.any(|finding| finding.impact == Impact::Lost) {
        doubts.push("the call went ahead while some hooks did not load".to_owned());
    }
    doubts
}

/// A shell exits 2 when its script is missing or cannot be read, and that looks like a deny. And hookrun may give a
/// hook what its own agent does not, such as a stdin that can be opened by name.
pub fn why_it_proves_nothing(trial: &Trial, trace: &Trace) -> Option<String> {
    let decision = trial.decision.decision;
    let outcome = trace.outcome.as_ref()?;
    let has_failed = outcome.exit_code() != Some(0);
    let has_decided = decision != Verdict::None && trace.answer.verdict == decision;
    if !has_failed && !has_decided {
        return None;
    }
    let label = trace.hook.label();
    let review = trial.review(trace.hook);
    if let Some(finding) = review.findings.iter().find(|finding| has_failed && stops_its_start(finding, trace)) {
        return Some(format!("{label} could not start, so its exit code proves nothing: {}", finding.message));
    }
    if outcome.never_started() {
        return Some(format!("{label} could not start"));
    }
    if has_failed && trace.hook.command().is_some() {
        let by_shell = shells_own_error(&review.code, outcome).or_else(|| silenced_syntax_error(&review, outcome));
        let stopper = if by_shell.is_some() { "the shell" } else { "its interpreter" };
        if let Some(message) =
            by_shell.or_else(|| interpreters_error(trace, outcome)).or_else(|| own_crash(&review.code, outcome))
        {
            return Some(format!("{label} was stopped by {stopper}, so its exit code proves nothing: {message}"));
        }
    }
    let fault = review.findings.iter().find(|finding| has_decided && finding.severity == Severity::Error)?;
    let title = trace.hook.dialect().title;
    Some(format!("{label} cannot work in {title}: {}. {}", fault.message_with_cost(), fault.help))
}

fn stops_its_start(finding: &Finding, trace: &Trace) -> bool {
    let is_sure = finding.severity == Severity::Error;
    match finding.code {
        // A file of the command that may be there on other machines is missing on this one.
        Code::MissingScript => is_sure || finding.document.path == trace.hook.path(),
        Code::CrlfScript | Code::BackslashPath | Code::ConflictMarker | Code::ModuleType | Code::ShellSyntax => is_sure,
        _ => false,
    }
}

/// The line in which a shell says that it could not run the hook's own code. After `2>&1`, that is on stdout.
fn shells_own_error(code: &HookCode, outcome: &Outcome) -> Option<String> {
    let stream = if outcome.stderr.bytes.is_empty() { &outcome.stdout } else { &outcome.stderr };
    let text = stream.text();
    let last_line = text.trim_end().lines().last()?;
    for line in text.trim_end().lines() {
        let Some(message) = SHELL_MESSAGE.captures(line) else { continue };
        let fault = message["fault"].to_lowercase();
        let is_among = |faults: &[&str]| faults.iter().any(|words| fault.contains(words));
        let is_own_error = if is_among(&SYNTAX_FAULTS) {
            is_the_hooks_code(code, Path::new(&message["script"]))
        } else {
            let is_a_bad_test = fault.starts_with("[: ") || fault.starts_with("test: ");
            line == last_line && outcome.exit_code() == Some(2) && (is_a_bad_test || is_among(&OTHER_FAULTS))
        };
        if is_own_error {
            return Some(shorten(line, LONGEST_QUOTE).into_owned());
        }
    }
    None
}

/// A sound guard may run `sh -n` on a file or a command that the agent wrote, and pass the complaint on.
fn is_the_hooks_code(code: &HookCode, script: &Path) -> bool {
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    let is_its_file = code.files().any(|file| file.path().ends_with(name.as_ref()));
    let mut texts = code.units.iter().map(|unit| &unit.source.text);
    if texts.clone().any(|text| SYNTAX_CHECK.is_match(text)) {
        return is_its_file;
    }
    // A shell gives its own name for a script that is in no file.
    is_its_file || is_shell(&name) || texts.any(|text| text.contains(name.as_ref()))
}

/// After `2>/dev/null`, only the script itself shows why the shell exited 2.
fn silenced_syntax_error(review: &HookReview, outcome: &Outcome) -> Option<String> {
    let is_silenced = review.code.units.iter().any(|unit| unit.source.text.contains("/dev/null"));
    let finding = review.findings.iter().find(|finding| finding.code == Code::ShellSyntax)?;
    (is_silenced && ends_silently(outcome, 2)).then(|| finding.message.clone())
}

pub fn ends_silently(outcome: &Outcome, code: i32) -> bool {
    outcome.exit_code() == Some(code) && outcome.stdout.bytes.is_empty() && outcome.stderr.bytes.is_empty()
}

/// The line that names the mistake. Python and Node exit 1 then, which is a deny to an agent that fails closed, and no
/// objection to the others.
pub fn interpreters_error(trace: &Trace, outcome: &Outcome) -> Option<String> {
    if outcome.exit_code() != Some(1) || trace.answer.fault.is_none() {
        return None;
    }
    mistake_in(&outcome.stderr.text())
}

/// A wrapper, or argparse, makes exit 2 of a mistake. A sound guard may pass on that of the agent's code, so the text must
/// name one of the hook's own scripts.
fn own_crash(code: &HookCode, outcome: &Outcome) -> Option<String> {
    let stderr = outcome.stderr.text();
    let mut names = code.units.iter().filter_map(|unit| unit.file.as_ref()?.path().file_name()?.to_str());
    let name = names.find(|name| stderr.contains(name))?;
    let wrong_usage = stderr.lines().find(|line| line.starts_with(&format!("{name}: error: ")));
    wrong_usage.filter(|_| stderr.starts_with("usage: ")).map(str::to_owned).or_else(|| mistake_in(&stderr))
}

fn mistake_in(stderr: &str) -> Option<String> {
    let is_mistake = |line: &str| line.split_once(": ").is_some_and(|(name, _)| is_listed(name, MISTAKES));
    let line =
        stderr.lines().find(|line| is_mistake(line) || MISSING_MODULE.iter().any(|start| line.starts_with(start)))?;
    Some(shorten(line, LONGEST_QUOTE).into_owned())
}
