//! One simple command, and what the script around it does with it.

use std::ffi::OsString;
use std::ops::Range;

use super::{Word, program_name, wrappers};
use crate::base::model::Span;

/// A compound command, such as `{ a; b; }` or a loop, is not listed itself. Its first command gets the operator before
/// it and its files, and its last command gets the operator after it.
#[derive(Debug, Default)]
pub struct Command {
    pub span: Span,
    /// The program and its arguments. It is empty for `A=1`, `>file` and `((…))`.
    pub words: Vec<Word>,
    /// The values of its `NAME=value` words. An array has one for each item.
    pub assignments: Vec<Word>,
    /// The name for each of `assignments`. It is empty for the items of an array after the first.
    pub assigned_names: Vec<String>,
    /// Files redirected into it.
    pub inputs: Vec<Word>,
    /// Files that any of its streams is redirected to.
    pub outputs: Vec<Word>,
    /// The body of its here-document, or the word after `<<<`.
    pub here_text: Option<Word>,
    /// Its stdout goes to a file, to stderr, or into a pipe that follows the compound command around it.
    pub stdout_redirected: bool,
    pub stdout_to_stderr: bool,
    pub preceded_by: Join,
    pub followed_by: Join,
    /// It runs only on some paths through the script, or only when its function is called.
    pub conditional: bool,
    /// When it runs, counted from the start of its function or of the script.
    pub runs: Runs,
    /// It is in the test of an `if`, `elif`, `while` or `until`.
    pub is_condition: bool,
    /// The function that it is in, as an index into the script's.
    pub function: Option<usize>,
    /// It is inside `$(…)`, backquotes or `<(…)`.
    pub substituted: bool,
    /// The commands that are piped into it, as indexes into the script's.
    pub upstream: Range<usize>,
    /// The commands in its own substitutions.
    pub inner: Range<usize>,
    /// How many substitutions are around it.
    pub(super) substitution_depth: usize,
    /// The index in `words` of the program behind each wrapper.
    pub(super) wrapped_programs: Vec<usize>,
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

impl Command {
    /// Each variable that it assigns, with the value.
    pub fn named_assignments(&self) -> impl Iterator<Item = (&String, &Word)> {
        self.assigned_names.iter().zip(&self.assignments)
    }

    /// A program and arguments that no shell will read.
    pub fn verbatim(argv: &[OsString]) -> Self {
        let words: Vec<Word> = argv.iter().map(|word| Word::verbatim(&word.to_string_lossy())).collect();
        Self { wrapped_programs: wrappers::wrapped_programs(&words), words, ..Self::default() }
    }

    /// The command's words, then those of the command behind each wrapper such as `env` or `timeout 5`.
    pub fn layers(&self) -> impl Iterator<Item = &[Word]> {
        let starts = [0].into_iter().chain(self.wrapped_programs.iter().copied());
        starts.map(|start| &self.words[start..])
    }

    /// The program that does the work, and its arguments.
    pub fn innermost(&self) -> &[Word] {
        &self.words[self.wrapped_programs.last().copied().unwrap_or(0)..]
    }

    /// The file name of the program that does the work.
    pub fn name(&self) -> String {
        let Some(program) = self.innermost().first() else { return String::new() };
        program_name(&program.literal_tail()).to_owned()
    }

    pub fn arguments(&self) -> &[Word] {
        self.innermost().get(1..).unwrap_or_default()
    }

    /// Whether its `NAME=value` arguments are assignments.
    pub fn declares(&self) -> bool {
        self.starts_with_any(&["export", "local", "readonly", "declare", "typeset"])
    }

    pub(super) fn starts_with_any(&self, programs: &[&str]) -> bool {
        self.words.first().is_some_and(|word| programs.iter().any(|program| word.is(program)))
    }
}
