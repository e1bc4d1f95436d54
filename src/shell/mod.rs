//! Reads shell commands without running them: for rules, approvals, `validate`, and skipping the shell.
//!
//! `parser` turns text into a `Script`, which is a flat list of `Command`s made of `Word`s. The other files know what
//! common programs do with their arguments.

mod arguments;
mod braces;
mod command;
mod file_arguments;
#[cfg(fuzzing)]
pub mod fuzz;
mod interpreters;
mod parser;
pub mod powershell;
mod programs;
mod word;
mod wrappers;

use std::collections::HashMap;
use std::ops::Range;

pub use braces::Braces;
pub use command::{Command, Join, Runs};
pub use programs::{has_script_ending, is_builtin, is_interpreter, is_shell, program_name};
pub use word::{Part, Variable, Word};

use crate::base::model::Span;

/// A command line or a script file, as the flat list of the simple commands in it.
#[derive(Debug, Default)]
pub struct Script {
    /// In order of their ends, so a substitution's commands come before the one that holds it.
    pub commands: Vec<Command>,
    /// Every use of a variable.
    pub variables: Vec<Variable>,
    /// The name of a variable, for each time that the script gives it a value.
    pub assigned: Vec<String>,
    pub functions: Vec<String>,
    /// Where each of `functions` is defined, from its name to the end of its body.
    pub function_spans: Vec<Span>,
    /// The commands of each compound command that runs in a subshell: in parentheses, or as a stage of a pipeline.
    pub subshells: Vec<Range<usize>>,
    pub case_patterns: Vec<Word>,
    /// Syntax that bash has and `sh` may not, with a name for each.
    pub bashisms: Vec<(Span, &'static str)>,
    pub has_for_loop: bool,
    /// The script has a here-document whose delimiter is not quoted.
    pub has_expanding_heredoc: bool,
    /// The script may run commands that are not in `commands`. Bash evaluates a variable in arithmetic as code.
    pub may_hide_commands: bool,
    /// The script has an operator, an assignment, a redirection or a compound command.
    pub has_structure: bool,
}

#[derive(Debug)]
pub struct SyntaxError {
    pub at: usize,
    pub message: String,
}

impl Script {
    /// How many places give each variable a value.
    pub fn assignment_counts(&self) -> HashMap<&str, usize> {
        let mut counts = HashMap::new();
        for name in &self.assigned {
            *counts.entry(name.as_str()).or_default() += 1;
        }
        counts
    }

    /// Accepts POSIX `sh` and bash's common additions.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        parser::parse(text)
    }

    /// The words, when the script is one program with its arguments and nothing else.
    pub fn plain_words(&self) -> Option<&[Word]> {
        match self.commands.as_slice() {
            [command] if !self.has_structure && self.bashisms.is_empty() => Some(&command.words),
            _ => None,
        }
    }
}

/// Whether a variable can have this name.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(|first: char| first.is_ascii_digit()) && text.chars().all(is_name_char)
}

fn is_name_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests;
