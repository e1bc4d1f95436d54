//! `Read(…)` and `Edit(…)` permission rules, applied to the files that a shell command names: `cat .env`.

use std::path::{Path, PathBuf};

use super::Match;
use super::path::{PathPattern, RuleFolders};
use crate::model::normalize;
use crate::shell::{Part, Script, Word};

/// No system changes into a folder with a longer path.
const LONGEST_FOLDER: usize = 4096;

#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Write,
}

pub fn test(script: &Script, access: Access, pattern: &PathPattern, folders: &RuleFolders) -> Match {
    let home = folders.home.map(|home| home.given.as_path());
    let mut cwd = Some(folders.cwd.given.clone());
    let mut verdict = if script.may_hide_commands { Match::Maybe } else { Match::No };
    for command in &script.commands {
        let files = match access {
            Access::Read => command.files_read(),
            Access::Write => command.files_written(),
        };
        for file in files {
            let path = path_of(file, cwd.as_deref(), home);
            verdict = verdict.max(path.map_or(Match::Maybe, |path| pattern.test_spelling(&path)));
            if file.has_unquoted(&['*', '?', '[', '{']) {
                verdict = verdict.max(Match::Maybe);
            }
        }
        if !command.substituted && matches!(command.name().as_str(), "cd" | "pushd") {
            let folder = command.arguments().last().and_then(|word| path_of(word, cwd.as_deref(), home));
            cwd = folder.filter(|folder| folder.as_os_str().len() <= LONGEST_FOLDER);
        }
    }
    verdict
}

/// `None` when the word depends on something that is not known.
fn path_of(word: &Word, cwd: Option<&Path>, home: Option<&Path>) -> Option<PathBuf> {
    let mut text = String::new();
    for (index, part) in word.parts.iter().filter(|part| part.text() != Some("")).enumerate() {
        text.push_str(match part {
            Part::Text { text, .. } => text,
            Part::Home => home?.to_str()?,
            Part::Variable(variable) if index == 0 && variable.name == "HOME" => home?.to_str()?,
            Part::Variable(variable) if index == 0 && variable.name == "PWD" => cwd?.to_str()?,
            Part::Variable(_) | Part::Computed => return None,
        });
    }
    let path = Path::new(&text);
    Some(if path.has_root() { normalize(path) } else { normalize(&cwd?.join(path)) })
}
