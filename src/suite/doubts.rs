//! Runs that prove nothing, even when the decision is the expected one.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::Trial;
use crate::contract::Hook;
use crate::document::{Impact, MAX_BYTES};
use crate::engine::Trace;
use crate::lint;
use crate::load::Config;
use crate::model::text::shorten;
use crate::model::{Outcome, RunCode, Verdict};
use crate::process::read_regular;
use crate::shell::is_shell;

/// How shells report a fault: `guard.sh: line 3: …` (bash), `guard.sh: 3: …` (dash), `guard.sh:3: …` (zsh).
static SHELL_MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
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

pub fn doubts(trial: &Trial) -> Vec<String> {
    let mut doubts = Vec::new();
    for round in trial.rounds() {
        for trace in &round.firing.traces {
            doubts.extend(why_it_judged_nothing(round.config, trace));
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
    config.noticed().any(|finding| finding.impact == Impact::Lost)
}

/// A shell exits 2 when its script is missing or cannot be read, and that looks like a deny.
fn why_it_judged_nothing(config: &Config, trace: &Trace) -> Option<String> {
    let outcome = trace.outcome.as_ref()?;
    if outcome.exit_code() == Some(0) {
        return None;
    }
    let label = trace.hook.label();
    if let Some(finding) = lint::broken_command(config, trace.hook) {
        return Some(format!("{label} could not start, so its exit code proves nothing: {}", finding.message));
    }
    if let Some(message) = shells_own_error(config, trace, outcome) {
        return Some(format!("{label} was stopped by the shell, so its exit code proves nothing: {message}"));
    }
    if outcome.never_started() {
        return Some(format!("{label} could not start"));
    }
    None
}

/// The line of stderr in which a shell says that it could not run the hook's own code.
fn shells_own_error(config: &Config, trace: &Trace, outcome: &Outcome) -> Option<String> {
    trace.hook.command()?;
    let stderr = outcome.stderr.text();
    let last_line = stderr.trim_end().lines().last()?;
    for line in stderr.trim_end().lines() {
        let Some(message) = SHELL_MESSAGE.captures(line) else { continue };
        let fault = message["fault"].to_lowercase();
        let is_among = |faults: &[&str]| faults.iter().any(|words| fault.contains(words));
        let script = Path::new(&message["script"]);
        let is_own_error = if is_among(&SYNTAX_FAULTS) {
            is_the_hooks_code(config, trace.hook, script)
        } else {
            line == last_line && outcome.exit_code() == Some(2) && is_among(&OTHER_FAULTS)
        };
        if is_own_error {
            return Some(shorten(line, 300).into_owned());
        }
    }
    None
}

/// A sound guard may run `sh -n` on a file or a command that the agent wrote, and pass the complaint on.
fn is_the_hooks_code(config: &Config, hook: &Hook, script: &Path) -> bool {
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    let code = code_of(config, hook);
    // A shell gives its own name for a script that is in no file.
    if is_shell(&name) {
        return !code.iter().any(|text| text.contains("sh -n"));
    }
    code.iter().any(|text| text.contains(name.as_ref()))
}

/// The hook's command, and the text of each file that it runs.
pub(super) fn code_of(config: &Config, hook: &Hook) -> Vec<String> {
    let mut texts = vec![hook.handler.describe()];
    let Some(loaded) = config.selected().find(|loaded| loaded.dialect == hook.dialect()) else { return texts };
    let Ok(launch) = config.launch_context(loaded, hook).prepare() else { return texts };
    for command in launch.script().unwrap_or_default().commands {
        for path in command.files_run().filter_map(|word| word.expand(&launch.environment)) {
            if let Ok(Some((bytes, _))) = read_regular(&launch.cwd.join(path), MAX_BYTES) {
                texts.push(String::from_utf8_lossy(&bytes).into_owned());
            }
        }
    }
    texts
}
