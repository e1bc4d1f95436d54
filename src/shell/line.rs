//! A command line that a model wrote, read for what it runs and for the files that it touches.

use std::path::{Path, PathBuf};

use super::{Budget, CodeLanguage, Flow, FlowStep, GivenCode, HOLE, Machine, Script, Variables, Word};
use crate::base::model::normalize;

/// The commands of a longer text would take too much memory.
pub const LONGEST_READ: usize = 1 << 20;
/// How far a command line is followed that is given to a shell or a wrapper as text.
const DEEPEST_TEXT: usize = 4;
/// What it costs of the budget to parse one byte of such a text.
const PARSING_COST: usize = 4;

/// A text, followed by each command line that it hands on, as with `bash -c`, `eval` or `env -S`.
pub struct ShellLine {
    pub parts: Vec<LinePart>,
    /// The text that could not be read: from a syntax error on, or what is too long, too deep or past the budget.
    pub unread: String,
    folder: PathBuf,
}

pub struct LinePart {
    pub text: String,
    pub script: Script,
    pub steps: Vec<FlowStep>,
    /// Another shell is given it, or `eval`.
    pub is_inline: bool,
}

/// A text that is yet to be read, with what it starts with.
#[derive(Default)]
struct HandedOn {
    text: String,
    variables: Variables,
    is_inline: bool,
    depth: usize,
}

/// What a call tells of the machine: the folder that it starts in, and the home folder.
struct CallMachine<'a> {
    folder: &'a Path,
    home: Option<&'a Path>,
    is_folder: &'a dyn Fn(&Path) -> bool,
}

impl Machine for CallMachine<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        let path = match name {
            "PWD" => self.folder,
            "HOME" => self.home?,
            _ => return None,
        };
        Some(path.to_string_lossy().into_owned())
    }

    fn succeeds(&self, step: &FlowStep) -> Option<bool> {
        (self.is_folder)(&self.folder.join(step.folder_entered()?)).then_some(true)
    }
}

impl ShellLine {
    /// A `cd` to a path that `is_folder` denies may fail, so the commands after it may run in either folder.
    pub fn read(text: &str, folder: &Path, home: Option<&Path>, is_folder: &dyn Fn(&Path) -> bool) -> Self {
        let makes_folders = text.contains("mkdir") || text.contains("git clone");
        let is_folder = |path: &Path| makes_folders || is_folder(path);
        Self::on(text, folder, &CallMachine { folder, home, is_folder: &is_folder })
    }

    pub fn on(text: &str, folder: &Path, machine: &dyn Machine) -> Self {
        let mut line = Self { parts: Vec::new(), unread: String::new(), folder: folder.to_owned() };
        line.add(HandedOn { text: text.to_owned(), ..HandedOn::default() }, machine, &mut Budget::default());
        line
    }

    fn add(&mut self, given: HandedOn, machine: &dyn Machine, budget: &mut Budget) {
        let HandedOn { text, variables, is_inline, depth } = given;
        if depth > DEEPEST_TEXT || (depth > 0 && !budget.spend(text.len() * PARSING_COST)) {
            return self.unread.extend([&text, "\n"]);
        }
        let mut length = text.len();
        if length > LONGEST_READ {
            length = text[..text.floor_char_boundary(LONGEST_READ)].rfind('\n').map_or(0, |end| end + 1);
        }
        let (script, error) = Script::parse_sound_lines(&text[..length]);
        let Flow { steps, is_cut, has_dropped_values } = Flow::of(&script, variables, machine, budget);
        let read = if is_cut || has_dropped_values { 0 } else { error.map_or(length, |error| error.sound_length) };
        let mut handed_on = Vec::new();
        for step in &steps {
            let inline = step.inline_shell();
            let is_inline = is_inline || inline.is_some();
            if let Some(text) = inline.or_else(|| step.command.wrapped_text()) {
                let variables = step.passed_on.clone().unwrap_or_default();
                handed_on.push(HandedOn { text, variables, is_inline, depth: depth + 1 });
            }
            // The lines that were read may set the folder and the variables for those that were not.
            if read < text.len() {
                let values = step.command.assignments.iter().map(|assignment| assignment.value.text.clone());
                self.unread.extend(values.chain(step.folder_entered()).map(|text| text + "\n"));
            }
        }
        if read < text.len() {
            self.unread.extend([&text[read..], "\n"]);
        }
        self.parts.push(LinePart { text: text[..length].to_owned(), script, steps, is_inline });
        for given in handed_on {
            self.add(given, machine, budget);
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = &FlowStep> {
        self.parts.iter().flat_map(|part| &part.steps)
    }

    /// The words of each command, from the program that does the work on: `hookrun trust` of `sudo npx hookrun trust`.
    pub fn commands(&self) -> impl Iterator<Item = &[Word]> {
        self.steps().map(|step| step.command.behind_runners()).filter(|words| !words.is_empty())
    }

    /// The files and folders that common commands and redirections read.
    pub fn files_read(&self) -> NamedPaths {
        self.paths(FlowStep::files_read)
    }

    /// The same, without those that are only listed.
    pub fn contents_read(&self) -> NamedPaths {
        self.paths(|step| if step.command.only_lists_files() { Vec::new() } else { step.files_read() })
    }

    /// The files and folders that they write, delete or move.
    pub fn files_changed(&self) -> NamedPaths {
        self.paths(|step| step.command.file_arguments().changed)
    }

    pub fn paths(&self, words_of: impl Fn(&FlowStep) -> Vec<Word>) -> NamedPaths {
        let mut paths = NamedPaths::default();
        for step in self.steps() {
            for word in words_of(step) {
                let path = step.path(&word.text);
                let is_sure = !word.is_pattern && !path.contains(HOLE);
                paths.may_have_more |= !is_sure;
                if path.starts_with(HOLE) {
                    paths.unplaced.extend(path.split_once('/').map(|(_, rest)| PathBuf::from(rest)));
                } else if !word.is("") {
                    // A `..` after `cd` leaves the folder as it was named, and one in a path follows links.
                    let path = normalize(&self.folder.join(&step.folder)).join(&word.text);
                    if is_sure { &mut paths.sure } else { &mut paths.partly_known }.push(path);
                }
            }
        }
        paths.sure.sort();
        paths.sure.dedup();
        paths
    }
}

/// Paths that may still have `..` and links in them.
#[derive(Default)]
pub struct NamedPaths {
    /// The command names each in full, on some path through it.
    pub sure: Vec<PathBuf>,
    /// These have a `*` or a hole after a start that is known, as `infra/$name` has.
    pub partly_known: Vec<PathBuf>,
    /// Relative to a folder that is not known, as with `$X/.env`, or `.env` after `cd $X`.
    pub unplaced: Vec<PathBuf>,
    pub may_have_more: bool,
}

impl FlowStep {
    fn files_read(&self) -> Vec<Word> {
        let sourced = self.command.operands().next().filter(|_| matches!(self.command.name(), "." | "source"));
        self.command.file_arguments().read.into_iter().chain(sourced.cloned()).collect()
    }

    /// The text that it gives a shell to run: with `-c`, with `eval`, or on stdin.
    fn inline_shell(&self) -> Option<String> {
        let interpreter = self.command.interpreter().filter(|found| found.language == Some(CodeLanguage::Shell))?;
        match interpreter.code {
            GivenCode::Text(word) => Some(word.text),
            GivenCode::Stdin => self.stdin.clone(),
            _ => None,
        }
    }
}
