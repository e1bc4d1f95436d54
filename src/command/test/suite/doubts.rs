//! Runs that prove nothing, even when the decision is the expected one.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::Trial;
use super::crash::interpreters_error;
use crate::base::document::{Finding, Impact};
use crate::base::model::text::shorten;
use crate::base::model::{Code, Outcome, RunCode, Severity, Verdict};
use crate::code::HookCode;
use crate::command::validate::lint::review_hook;
use crate::run::engine::Trace;
use crate::run::load::Config;
use crate::shell::is_shell;

/// How shells report a fault: `guard.sh: line 3: …` (bash), `guard.sh: 3: …` (dash), `guard.sh:3: …` (zsh).
pub(super) static SHELL_MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<script>.+?)(: -c| \(eval\)|: eval)?: ?(line )?[0-9]+: (?<fault>.+)$").expect("it is a valid regex")
});

/// The shell has stopped reading the script. These count wherever they are, since a wrapper may print more.
const SYNTAX_FAULTS: [&str; 4] = ["syntax error", "unexpected eof", "parse error", "unmatched"];

/// dash exits 2 on these too. Some of them let the script go on, so they count only as its last words.
const OTHER_FAULTS: [&str; 6] = [
    "bad substitution",
    "illegal option",
    "illegal number",
    "parameter not set",
    "cannot open",
    "arithmetic expression",
];

/// `sh -n`, also as a list of arguments: `["bash", "-n"]`.
static SYNTAX_CHECK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"sh['", \[]+-n\b"#).expect("it is a valid regex"));

const STARTUP_FAULTS: [Code; 6] = [
    Code::MissingScript,
    Code::CrlfScript,
    Code::BackslashPath,
    Code::ConflictMarker,
    Code::ModuleType,
    Code::ShellSyntax,
];

const LONGEST_QUOTE: usize = 300;

/// Each reason why the trial does not show what the hooks would make of the call.
pub fn doubts(trial: &Trial) -> Vec<String> {
    let mut doubts = Vec::new();
    for round in trial.rounds() {
        for trace in &round.firing.traces {
            doubts.extend(why_it_proves_nothing(round.config, trace, trial.decision.decision));
        }
    }
    // A hook that runs for each file of a patch fails in the same way for each.
    doubts.dedup();

    let trust_codes = [RunCode::Untrusted.to_string(), RunCode::Changed.to_string()];
    if trial.decision.notices.iter().any(|notice| trust_codes.contains(&notice.code)) {
        doubts.push("a hook was not tried, since it is not approved; pass --trust-project".to_owned());
    }
    if trial.decision.decision < Verdict::Ask && trial.rounds().any(|round| has_lost_hooks(round.config)) {
        doubts.push("the call went ahead while some hooks did not load".to_owned());
    }
    doubts
}

fn has_lost_hooks(config: &Config) -> bool {
    config.noticed().iter().any(|finding| finding.impact == Impact::Lost)
}

/// A shell exits 2 when its script is missing or cannot be read, and that looks like a deny. And hookrun may give a
/// hook what its own agent does not, such as a stdin that can be opened by name.
fn why_it_proves_nothing(config: &Config, trace: &Trace, decision: Verdict) -> Option<String> {
    let outcome = trace.outcome.as_ref()?;
    let has_failed = outcome.exit_code() != Some(0);
    let has_decided = decision != Verdict::None && trace.answer.verdict == decision;
    if !has_failed && !has_decided {
        return None;
    }
    let label = trace.hook.label();
    let review = review_hook(config, trace.hook);
    let is_sure = |finding: &&Finding| finding.severity == Severity::Error;
    // A file of the command that may be there on other machines is missing on this one.
    let is_in_the_command =
        |finding: &&Finding| finding.code == Code::MissingScript && finding.document.path == trace.hook.path();
    let mut startup_faults =
        review.findings.iter().filter(|finding| has_failed && STARTUP_FAULTS.contains(&finding.code));
    if let Some(finding) = startup_faults.find(|finding| is_sure(finding) || is_in_the_command(finding)) {
        return Some(format!("{label} could not start, so its exit code proves nothing: {}", finding.message));
    }
    if outcome.never_started() {
        return Some(format!("{label} could not start"));
    }
    if has_failed && trace.hook.command().is_some() {
        if let Some(message) =
            shells_own_error(&review.code, outcome).or_else(|| silenced_syntax_error(&review.code, outcome))
        {
            return Some(format!("{label} was stopped by the shell, so its exit code proves nothing: {message}"));
        }
        if let Some(message) = interpreters_error(trace, outcome) {
            let message = shorten(&message, LONGEST_QUOTE);
            return Some(format!("{label} was stopped by its interpreter, so its exit code proves nothing: {message}"));
        }
    }
    let (fault, title) = (review.findings.iter().find(is_sure)?, trace.hook.dialect().title);
    has_decided.then(|| format!("{label} cannot work in {title}: {}. {}", fault.message_with_cost(), fault.help))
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
fn silenced_syntax_error(code: &HookCode, outcome: &Outcome) -> Option<String> {
    let is_silent = outcome.stdout.bytes.is_empty() && outcome.stderr.bytes.is_empty();
    let is_silenced = is_silent && code.units.iter().any(|unit| unit.source.text.contains("/dev/null"));
    if !is_silenced || outcome.exit_code() != Some(2) {
        return None;
    }
    code.units.iter().find_map(|unit| {
        Some(format!("{}: {}", unit.file.as_ref()?.path().display(), unit.source.shell_error.as_ref()?.message))
    })
}
