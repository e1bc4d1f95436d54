//! One simple command, and where it stands in its script.

use super::{Word, program_name};
use crate::base::model::Span;

#[derive(Clone, Debug, Default)]
pub struct SimpleCommand {
    pub span: Span,
    /// The program and its arguments. It is empty for `A=1`, `>file` and `((…))`.
    pub words: Vec<Word>,
    pub assignments: Vec<ShellAssignment>,
    pub redirections: Redirections,
    pub place: Placement,
    /// It is inside `$(…)`, backquotes or `<(…)`.
    pub substituted: bool,
    /// An operator beside a compound command counts for its first or its last command.
    pub preceded_by: Join,
    pub followed_by: Join,
    /// The index in `words` of the program behind each wrapper, such as `env`.
    pub(super) wrapped_programs: Vec<usize>,
}

/// A `NAME=value` word. An array has one for each item, and only the first has the name.
#[derive(Clone, Debug)]
pub struct ShellAssignment {
    pub name: String,
    pub value: Word,
}

#[derive(Clone, Debug, Default)]
pub struct Redirections {
    pub inputs: Vec<Word>,
    /// The files that any stream goes to.
    pub outputs: Vec<Word>,
    /// An index into `Script::here_texts`.
    pub here_text: Option<usize>,
    pub stdout: Option<Sink>,
}

/// Where a command's stdout goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    /// The script's own.
    Stdout,
    Stderr,
    File,
    /// A pipe or a substitution.
    Captured,
}

/// What the constructs around a command mean for it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// When it runs, counted from the start of its function or of the script.
    pub runs: Runs,
    /// Commands with the same number run one after the other, with no choice between them.
    pub branch: usize,
    /// It is in the test of an `if`, `elif`, `while` or `until`.
    pub is_condition: bool,
    /// An index into `Script::functions`.
    pub function: Option<usize>,
}

/// The operator between two commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Join {
    /// `;`, a new line, or no other command.
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
    Background,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runs {
    #[default]
    Always,
    /// Only `else` branches and `*)` arms are around it.
    Otherwise,
    Sometimes,
}

impl SimpleCommand {
    /// The program that does the work, and its arguments.
    pub fn innermost(&self) -> &[Word] {
        &self.words[self.wrapped_programs.last().copied().unwrap_or(0)..]
    }

    /// The file name of the program that does the work.
    pub fn name(&self) -> &str {
        self.innermost().first().map_or("", |program| program_name(program.literal_tail()))
    }

    pub fn arguments(&self) -> &[Word] {
        self.innermost().get(1..).unwrap_or_default()
    }

    /// The arguments that do not look like options.
    pub fn operands(&self) -> impl Iterator<Item = &Word> {
        self.arguments().iter().filter(|word| !word.text.starts_with('-'))
    }

    pub fn has_argument(&self, texts: &[&str]) -> bool {
        self.arguments().iter().any(|word| texts.contains(&word.text.as_str()))
    }

    /// Whether its very first word is one of these.
    pub fn starts_with(&self, programs: &[&str]) -> bool {
        self.words.first().is_some_and(|word| programs.contains(&word.text.as_str()))
    }

    /// Whether its `NAME=value` arguments are assignments.
    pub fn declares(&self) -> bool {
        self.starts_with(&["export", "local", "readonly", "declare", "typeset"])
    }

    pub fn is_test(&self) -> bool {
        matches!(self.name(), "[" | "[[" | "test")
    }

    /// Whether it prints its arguments.
    pub fn is_printer(&self) -> bool {
        matches!(self.name(), "echo" | "printf")
    }

    /// The variables that it sets by name, as `read line` does.
    pub fn variables_set(&self) -> impl Iterator<Item = &str> {
        let names = match self.words.as_slice() {
            [program, option, name, ..] if program.is("printf") && option.is("-v") => std::slice::from_ref(name),
            [_, names @ ..] if self.starts_with(&["read", "getopts", "mapfile", "readarray"]) => names,
            _ => &[],
        };
        names.iter().map(|word| word.text.as_str()).filter(|name| super::is_name(name))
    }
}
