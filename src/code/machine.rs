//! What is known of the machine that a hook runs on.

use std::path::Path;

use super::paths::is_code;
use crate::base::files::is_executable;
use crate::base::model::{Environment, Platform};
use crate::matcher::wildcard;
use crate::shell::{FlowStep, HOLE, Machine, Word, as_one_word, is_listed};

#[derive(Clone, Copy)]
pub struct HookMachine<'a> {
    pub environment: &'a Environment,
    /// The folder that the hook starts in.
    pub folder: &'a Path,
    pub project_root: &'a Path,
    /// Whether tests are decided, so that a branch may count as not taken. An approval must cover every branch.
    pub decides_tests: bool,
}

impl HookMachine<'_> {
    /// What `uname` prints, and the value of `OSTYPE`. On Windows these depend on the shell's maker.
    fn system(&self) -> Option<(&str, &str)> {
        match self.environment.platform() {
            Platform::Linux if self.decides_tests => Some(("Linux", "linux-gnu")),
            Platform::MacOs if self.decides_tests => Some(("Darwin", "darwin")),
            _ => None,
        }
    }
}

impl Machine for HookMachine<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "PWD" => Some(self.folder.to_string_lossy().into_owned()),
            "HOME" => Some(self.environment.home()?.to_string_lossy().into_owned()),
            "OSTYPE" => Some(self.system()?.1.to_owned()),
            "OS" if self.decides_tests && self.environment.platform().is_windows() => Some("Windows_NT".into()),
            "OS" if self.decides_tests => Some(self.environment.text(name).unwrap_or_default().into_owned()),
            _ => Some(self.environment.text(name)?.into_owned()),
        }
    }

    fn output(&self, step: &FlowStep) -> Option<String> {
        let command = &step.command;
        match command.name() {
            "git" if command.has_argument(&["--show-toplevel"]) => {
                Some(as_one_word(&self.project_root.to_string_lossy()))
            }
            "uname" if command.arguments().iter().all(|word| word.is("-s")) => Some(self.system()?.0.to_owned()),
            // The program's name will do for its path.
            "command" | "which" => Some(command.operands().next()?.text.clone()),
            _ => None,
        }
    }

    fn succeeds(&self, step: &FlowStep) -> Option<bool> {
        if let Some(folder) = step.folder_entered() {
            return self.folder.join(folder).is_dir().then_some(true);
        }
        if !self.decides_tests {
            return None;
        }
        let tests_a_file = decide(step, |words| {
            let [test, file] = words else { return None };
            let path = self.folder.join(step.path(&file.text));
            // Other files come and go as the hook runs.
            let is_about_code = !path.to_string_lossy().contains(HOLE) && is_code(&path);
            let is_there = if test.is("-x") { is_executable(&path) } else { path.is_file() };
            (is_about_code && is_listed(&test.text, "-e -f -r -x")).then_some(is_there)
        });
        tests_a_file.or_else(|| compares_texts(step))
    }

    fn matches(&self, pattern: &Word, text: &str) -> Option<bool> {
        if self.decides_tests { matches_pattern(pattern, text) } else { None }
    }
}

/// The result of a test such as `[ "$mode" = strict ]`, if its words are known.
pub fn compares_texts(step: &FlowStep) -> Option<bool> {
    decide(step, |words| match words {
        [test, text] if text.is_known() && (test.is("-z") || test.is("-n")) => Some(text.is("") == test.is("-z")),
        [text, operator, other] if text.is_known() && ["=", "==", "!="].contains(&operator.text.as_str()) => {
            Some(matches_pattern(other, &text.text)? != operator.is("!="))
        }
        _ => None,
    })
}

/// Gives `holds` the words of a test, without its brackets and its `!`.
fn decide(step: &FlowStep, holds: impl Fn(&[Word]) -> Option<bool>) -> Option<bool> {
    let mut words = step.command.arguments();
    if step.command.name() == "[" {
        words = words.split_last()?.1;
    }
    match words {
        _ if !step.command.is_test() => None,
        [not, rest @ ..] if not.is("!") => Some(!holds(rest)?),
        _ => holds(words),
    }
}

pub fn matches_pattern(pattern: &Word, text: &str) -> Option<bool> {
    if pattern.text.contains([HOLE, '?', '[', '(']) {
        return None;
    }
    Some(if pattern.is_pattern { wildcard(&pattern.text, text) } else { pattern.is(text) })
}
