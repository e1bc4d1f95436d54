//! Reads shell commands without running them: for `if` rules, approvals, `validate`, and skipping the shell.

mod grammar;
mod programs;
mod word;
mod words;

use std::ffi::OsString;
use std::ops::Range;

pub use programs::{has_script_ending, is_builtin, is_shell};
pub use word::{Part, Variable, Word};

use crate::model::Span;

/// A command line as the flat list of the simple commands in it.
#[derive(Debug, Default)]
pub struct Script {
    /// In order of their ends, so a substitution's commands come before the one that holds it.
    pub commands: Vec<Command>,
    /// Every use of a variable.
    pub variables: Vec<Variable>,
    /// The names that the script gives a value.
    pub assigned: Vec<String>,
    pub functions: Vec<String>,
    /// Syntax that bash has and `sh` may not, with a name for each.
    pub bashisms: Vec<(Span, &'static str)>,
    /// The script has a here-document or a `for` loop.
    pub has_heredoc_or_for: bool,
    /// The script has an operator, an assignment, a redirection or a compound command.
    pub has_structure: bool,
}

#[derive(Debug, Default)]
pub struct Command {
    /// The program and its arguments.
    pub words: Vec<Word>,
    /// The values of `NAME=value` words.
    pub assignments: Vec<Word>,
    /// Files redirected into it.
    pub inputs: Vec<Word>,
    /// Its stdout goes to a file or to stderr.
    pub stdout_redirected: bool,
    /// It runs only on some paths through the script.
    pub conditional: bool,
    /// It is inside `$(…)`, backquotes or `<(…)`.
    pub substituted: bool,
    /// The commands that are piped into it, as indexes into the script's.
    pub upstream: Range<usize>,
    /// The commands in its own substitutions.
    pub inner: Range<usize>,
}

impl Command {
    /// A program and arguments that no shell will read.
    pub fn verbatim(argv: &[OsString]) -> Self {
        Self { words: argv.iter().map(|word| Word::verbatim(&word.to_string_lossy())).collect(), ..Self::default() }
    }
}

#[derive(Debug)]
pub struct SyntaxError {
    pub at: usize,
    pub message: String,
}

impl Script {
    /// Accepts POSIX `sh` and bash's common additions.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        grammar::Parser::new(text).script()
    }

    /// The words, when the script is one program with its arguments and nothing else.
    pub fn plain_words(&self) -> Option<&[Word]> {
        match self.commands.as_slice() {
            [command] if !self.has_structure && self.bashisms.is_empty() => Some(&command.words),
            _ => None,
        }
    }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(|c: char| c.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

#[cfg(test)]
mod tests;
