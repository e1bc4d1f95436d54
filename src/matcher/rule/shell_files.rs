//! The files that a shell command names, so that the permission rule `Read(.env)` also holds for `cat .env`.

use std::path::{Path, PathBuf};

use super::Match;
use super::path::{PathPattern, RuleFolders, RulePath};
use crate::model::normalize;
use crate::shell::{Part, Script, Word, powershell};

/// Each file costs system calls. A command that names more counts as a match.
const MOST_FILES: usize = 1000;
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
        let home = folders.home.map(|home| home.given.as_path());
        let mut cwd = Some(folders.cwd.given.clone());
        for command in &script.commands {
            let words = match access {
                Access::Read => command.files_read(),
                Access::Write => command.files_written(),
            };
            for word in words {
                files.is_incomplete |= word.has_unquoted(&['*', '?', '[', '{']);
                files.add(path_of(word, cwd.as_deref(), home), folders);
            }
            if !command.substituted && matches!(command.name().as_str(), "cd" | "pushd") {
                let folder = command.arguments().last().and_then(|word| path_of(word, cwd.as_deref(), home));
                cwd =
                    folder.map(|folder| normalize(&folder)).filter(|folder| folder.as_os_str().len() <= LONGEST_FOLDER);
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

/// `None` when the word depends on something that is not known.
fn path_of(word: &Word, cwd: Option<&Path>, home: Option<&Path>) -> Option<PathBuf> {
    let mut text = String::new();
    for part in &word.parts {
        let is_first = text.is_empty();
        text.push_str(match part {
            Part::Text { text, .. } => text,
            Part::Home => home?.to_str()?,
            Part::Variable(variable) if is_first && variable.name == "HOME" => home?.to_str()?,
            Part::Variable(variable) if is_first && variable.name == "PWD" => cwd?.to_str()?,
            Part::Variable(_) | Part::Computed => return None,
        });
    }
    let path = PathBuf::from(text);
    Some(if path.has_root() { path } else { cwd?.join(path) })
}
