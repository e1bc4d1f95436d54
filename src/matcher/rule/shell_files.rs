//! The files that a shell command names, so that the permission rule `Read(.env)` also holds for `cat .env`.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Match;
use super::constants::{Constants, constants};
use super::path::{PathPattern, RuleFolders, RulePath};
use crate::base::model::normalize;
use crate::shell::{Braces, Command, Part, Script, Word, powershell};

/// Each file costs system calls. A command that names more counts as a match.
const MOST_FILES: usize = 1000;
/// Well below `MOST_FILES`, so that `touch {a..z}{1..99}` does not match every rule.
const MOST_FILES_FROM_BRACES: usize = 256;
/// No system changes into a folder with a longer path.
const LONGEST_FOLDER: usize = 4096;

#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
}

#[derive(Default)]
pub struct NamedFiles {
    paths: Vec<RulePath>,
    /// The command may reach files that its text does not show, as through `$name` or `*`.
    is_incomplete: bool,
    has_too_many: bool,
}

impl NamedFiles {
    pub fn unknown() -> Self {
        Self { is_incomplete: true, ..Self::default() }
    }

    pub fn of_posix(script: &Script, access: Access, folders: &RuleFolders) -> Self {
        let mut files = Self { is_incomplete: script.may_hide_commands, ..Self::default() };
        let mut shell = ShellState {
            cwd: Some(folders.cwd.given.clone()),
            home: folders.home.map(|home| home.given.as_path()),
            constants: constants(script),
        };
        let mut subshells: Vec<&Range<usize>> = script.subshells.iter().collect();
        subshells.sort_by_key(|commands| (commands.start, Reverse(commands.end)));
        let mut subshells = subshells.into_iter().peekable();
        let mut entered: Vec<Subshell> = Vec::new();
        let mut braces = Braces::default();
        let mut expanded_files_left = MOST_FILES_FROM_BRACES;
        for (index, command) in script.commands.iter().enumerate() {
            while let Some(left) = entered.pop_if(|subshell| subshell.end <= index) {
                shell.cwd = left.outer_cwd;
            }
            while let Some(commands) = subshells.next_if(|commands| commands.start <= index) {
                entered.push(Subshell { end: commands.end, outer_cwd: shell.cwd.clone() });
            }
            let files_of = |command: &Command| match access {
                Access::Read => command.files_read(),
                Access::Write => command.files_written(),
            };
            let mut words = files_of(command);
            if let Some(expanded) = braces.expand_command(command) {
                let mut more = files_of(&expanded);
                more.truncate(expanded_files_left);
                expanded_files_left -= more.len();
                words.extend(more);
            }
            for word in &words {
                files.is_incomplete |= word.has_unquoted(&['*', '?', '[', '{']);
                files.add(shell.path_of(word), folders);
            }
            if !command.substituted
                && let Some(operands) = command.folder_operands()
            {
                shell.change_folder(operands.last());
            }
        }
        files
    }

    /// The list is never complete, since PowerShell reaches files in many more ways than through its common commands.
    pub fn of_powershell(line: &powershell::Line, access: Access, folders: &RuleFolders) -> Self {
        let mut files = Self::unknown();
        for words in &line.commands {
            let named = match access {
                Access::Read => powershell::files_read(words),
                Access::Write => powershell::files_written(words),
            };
            for file in named {
                let file = file.replace('\\', "/");
                let path = match file.strip_prefix("~/") {
                    Some(in_home) => folders.home.map(|home| home.given.join(in_home)),
                    None => Some(folders.cwd.given.join(file)),
                };
                files.add(path, folders);
            }
        }
        files
    }

    fn add(&mut self, path: Option<PathBuf>, folders: &RuleFolders) {
        match path {
            None => self.is_incomplete = true,
            Some(_) if self.paths.len() == MOST_FILES => self.has_too_many = true,
            Some(given) => self.paths.push(RulePath { resolved: (folders.resolve)(&given), given }),
        }
    }

    pub fn test(&self, pattern: &PathPattern) -> Match {
        if self.has_too_many {
            return Match::Yes;
        }
        let least = if self.is_incomplete { Match::Maybe } else { Match::No };
        self.paths.iter().map(|path| pattern.test(path)).fold(least, Match::max)
    }
}

/// A subshell's `cd` ends with it.
struct Subshell {
    /// The index of the first command after it.
    end: usize,
    outer_cwd: Option<PathBuf>,
}

/// What gives the words of a command their meaning as paths.
struct ShellState<'a> {
    /// `None` after a `cd` to a folder that is not known.
    cwd: Option<PathBuf>,
    home: Option<&'a Path>,
    constants: Constants<'a>,
}

impl ShellState<'_> {
    fn change_folder(&mut self, operand: Option<&Word>) {
        let folder = match operand {
            None => self.home.map(Path::to_owned),
            Some(word) if word.is("-") => None,
            Some(word) => self.path_of(word),
        };
        self.cwd = folder.map(|folder| normalize(&folder)).filter(|folder| folder.as_os_str().len() <= LONGEST_FOLDER);
    }

    /// `None` when the word depends on something that is not known.
    fn path_of(&self, word: &Word) -> Option<PathBuf> {
        let mut text = String::new();
        for part in &word.parts {
            let is_first = text.is_empty();
            text.push_str(match part {
                Part::Text { text, .. } => text,
                Part::Home => self.home?.to_str()?,
                Part::Variable(variable) if is_first && variable.name == "HOME" => self.home?.to_str()?,
                Part::Variable(variable) if is_first && variable.name == "PWD" => self.cwd.as_ref()?.to_str()?,
                Part::Variable(variable) => self.constants.get(variable.name.as_str())?,
                Part::Computed => return None,
            });
        }
        let path = PathBuf::from(text);
        Some(if path.has_root() { path } else { self.cwd.as_ref()?.join(path) })
    }
}
