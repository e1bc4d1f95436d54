//! What a script's text shows of how it gets the call and how it answers, whatever its language.

use std::collections::{HashMap, HashSet};

use crate::base::model::Span;
use crate::code::program::library::{Stream, stream_at};
use crate::shell::Runs;

#[derive(Default)]
pub struct Facts {
    /// It reads its stdin, other than through a path such as `/dev/stdin`.
    pub reads_stdin: bool,
    /// It runs code that is not in this text, which may read stdin and may answer.
    pub has_unseen_code: bool,
    /// It runs programs or opens files, so it can learn and do things without the payload.
    pub uses_the_machine: bool,
    pub keys: Vec<KeyRead>,
    /// It reads keys of the payload that are not in `keys`, as in a loop over the spellings of several agents.
    pub reads_unknown_keys: bool,
    /// Where it first reads its arguments.
    pub first_argument: Option<Span>,
    /// The environment variables that it reads and does not set.
    pub variables: Vec<VariableRead>,
    pub stream_paths: Vec<StreamPath>,
    /// Programs that it starts by name on every run, with no fallback.
    pub needed_programs: Vec<NeededProgram>,
    /// What it prints and how it exits, in the order of the text.
    pub steps: Vec<ScriptStep>,
    /// The exits among `steps` that never happen, by their places.
    pub lost_exits: HashMap<Span, ExitLoss>,
    /// Where it tests text for a piece of a path, such as `src/`.
    pub slash_test: Option<Span>,
    /// Where it decodes stdin by the system's code page.
    pub locale_read: Option<Span>,
    /// Where it uses `require`.
    pub require: Option<Span>,
    /// How many functions at its top only an importer can call.
    pub uncalled_functions: usize,
    /// Empty for any other language.
    pub shell: ShellFacts,
}

/// Each number is the index of a command.
#[derive(Default)]
pub struct ShellFacts {
    /// The names and paths that it looks for.
    pub probed: HashSet<String>,
    /// The variables that it gives a value of its own.
    pub assigned: HashSet<String>,
    /// The words after `set`, and those of its `#!` line.
    pub options: Vec<String>,
    pub inputs: HashMap<usize, StdinSource>,
    /// The commands that print a variable with the payload into a JSON parser.
    pub printers: Vec<usize>,
    /// A `read` without `-r` whose variable goes into a JSON parser.
    pub unescaping_read: Option<usize>,
    /// The commands that always run, and read all of stdin.
    pub whole_readers: Vec<usize>,
}

/// What a command gets on stdin.
#[derive(PartialEq)]
pub enum StdinSource {
    /// The script's own stdin.
    Inherited,
    /// The payload, or the value at this path in it.
    Payload(Vec<String>),
    Other,
}

pub struct KeyRead {
    /// From the top of the payload. It is empty for the payload itself.
    pub path: Vec<String>,
    pub span: Span,
    /// The value is searched or handed on, so that everything in it may count.
    pub is_used_whole: bool,
}

pub struct VariableRead {
    pub name: String,
    pub span: Span,
    /// The script can do without it.
    pub is_optional: bool,
}

/// A standard stream that is opened by its path.
pub struct StreamPath {
    pub stream: Stream,
    pub path: String,
    pub span: Span,
}

/// Where a script throws an exit code away.
#[derive(Clone)]
pub struct ExitLoss {
    pub span: Span,
    /// What is there, as the subject of a sentence.
    pub how: &'static str,
    pub help: &'static str,
}

pub struct NeededProgram {
    pub name: String,
    pub span: Span,
}

pub struct ScriptStep {
    pub action: StepKind,
    pub span: Span,
    pub runs: Runs,
    /// The function that it is in.
    pub function: Option<usize>,
    /// Steps with the same number are in one branch, and run one after the other.
    pub branch: usize,
    /// It is no verdict on a call: it handles the script's own failure, or leaves when there is nothing to judge.
    pub handles_failure: bool,
    /// It is reached only when the script is given an option, such as `--test`.
    pub needs_an_option: bool,
}

pub enum StepKind {
    /// One of these texts.
    Print(Stream, Vec<Text>),
    /// `None` for a code that is not known.
    Exit(Option<i32>),
}

pub struct Text {
    /// It may have `HOLE`s.
    pub text: String,
    /// How often it is the one that is printed.
    pub chosen: Runs,
}

impl Text {
    pub fn always(text: impl Into<String>) -> Self {
        Self { text: text.into(), chosen: Runs::Always }
    }
}

impl Facts {
    /// Keeps the first read of each key and variable, and a bounded number of everything.
    pub fn trim(&mut self) {
        let mut keys = HashSet::new();
        self.keys.retain(|read| keys.insert((read.path.clone(), read.is_used_whole)));
        let optional: HashSet<String> =
            self.variables.iter().filter(|read| read.is_optional).map(|read| read.name.clone()).collect();
        let mut names = HashSet::new();
        self.variables.retain(|read| names.insert(read.name.clone()));
        for read in &mut self.variables {
            read.is_optional = optional.contains(&read.name);
        }
        self.has_unseen_code |= self.keys.len() > MOST_OF_EACH || self.steps.len() > MOST_OF_EACH;
        self.keys.truncate(MOST_OF_EACH);
        self.steps.truncate(MOST_OF_EACH);
        self.variables.truncate(MOST_OF_EACH);
        self.stream_paths.truncate(MOST_OF_EACH);
        self.needed_programs.truncate(MOST_OF_EACH);
    }
}

impl StreamPath {
    pub fn of(text: &str, span: &Span) -> Option<Self> {
        Some(Self { stream: stream_at(text)?, path: text.to_owned(), span: span.clone() })
    }
}

/// Keeps the work for each hook that runs a script bounded. No check needs more.
pub const MOST_OF_EACH: usize = 200;
