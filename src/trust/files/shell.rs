//! The files that a shell script loads with `source` or `.`, and the scripts beside it that it starts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::follow::{Loads, Surroundings};
use crate::model::normalize;
use crate::shell::{Part, Script, Word};

/// How many variables deep a path is followed, as from `$LIB` to `$ROOT/lib`.
const DEEPEST_VARIABLE: usize = 4;
const LONGEST_PATH: usize = 4096;

/// As much of a word's value as can be known without running the script.
#[derive(Clone, Default)]
struct KnownPath {
    /// The text after the last part that is worked out as the script runs.
    text: String,
    /// There is such a part, like the `$(dirname "$0")` of `$(dirname "$0")/lib.sh`.
    has_unknown_start: bool,
}

pub fn loads(text: &str, surroundings: &Surroundings) -> Loads {
    let mut loads = Loads::default();
    // Git Bash runs a script that has CRLF. A space in place of each CR keeps the offsets.
    let script = match Script::parse(&text.replace("\r\n", " \n")) {
        Ok(script) => script,
        Err(error) => {
            loads.unknown.push(error.at);
            return loads;
        }
    };
    let mut values = Values { assigned: HashMap::new(), known: HashMap::new(), surroundings };
    for command in &script.commands {
        for (name, value) in command.assigned_names.iter().zip(&command.assignments) {
            values.assigned.entry(name).or_default().push(value);
        }
    }
    for command in &script.commands {
        let Some(word) = command.sourced_file() else {
            for word in command.files_run() {
                let paths = values.of(word, 0);
                loads.started.extend(paths.iter().filter_map(|path| script_beside(path, surroundings)));
            }
            continue;
        };
        let paths = values.of(word, 0);
        let is_pattern = word.has_unquoted(&['*', '?', '[']);
        let mut is_known = !is_pattern;
        for path in &paths {
            is_known &= add(path, surroundings, &mut loads);
        }
        if !is_known {
            loads.unknown.push(command.words[0].span.start);
        }
    }
    loads
}

/// A file in the script's own folder or below it, which is then a part of the hook.
///
/// Any other program of the project, such as its tests, changes too often to need an approval each time.
fn script_beside(path: &KnownPath, surroundings: &Surroundings) -> Option<PathBuf> {
    let Surroundings { own_folder, working_folders: [project_folder, _], .. } = *surroundings;
    let file = if path.has_unknown_start {
        own_folder.join(path.text.strip_prefix('/')?)
    } else if own_folder == project_folder {
        // Every file of the project is below this script.
        return None;
    } else {
        project_folder.join(&path.text)
    };
    let file = normalize(&file);
    if file.starts_with(own_folder) && file.is_file() { Some(file) } else { None }
}

/// Says whether it is known which file the path names.
fn add(path: &KnownPath, surroundings: &Surroundings, loads: &mut Loads) -> bool {
    let candidates: Vec<PathBuf> = if path.has_unknown_start {
        let Some(rest) = path.text.strip_prefix('/') else { return false };
        surroundings.likely_folders().iter().map(|folder| folder.join(rest)).collect()
    } else {
        // A script often moves to its own folder first.
        let own_folders = [surroundings.own_folder, surroundings.entry_folder];
        surroundings.working_folders.iter().chain(&own_folders).map(|folder| folder.join(&path.text)).collect()
    };
    let existing: Vec<PathBuf> = candidates.iter().filter(|path| path.is_file()).cloned().collect();
    if !existing.is_empty() {
        loads.files.extend(existing);
        return true;
    }
    // A file that appears there later would run unseen.
    loads.absent.extend(candidates.into_iter().next());
    !path.has_unknown_start
}

/// Works out words from the script's own assignments and the hook's environment.
struct Values<'a> {
    assigned: HashMap<&'a str, Vec<&'a Word>>,
    /// The variables that are worked out already.
    known: HashMap<&'a str, Vec<KnownPath>>,
    surroundings: &'a Surroundings<'a>,
}

impl<'a> Values<'a> {
    /// A variable that is assigned in several places gives several values.
    fn of(&mut self, word: &'a Word, depth: usize) -> Vec<KnownPath> {
        const MOST_VALUES: usize = 16;
        let mut paths = vec![KnownPath::default()];
        for part in &word.parts {
            let endings = self.of_part(part, depth);
            let mut longer = Vec::new();
            for path in &paths {
                longer.extend(endings.iter().map(|ending| path.followed_by(ending)));
            }
            paths = if longer.len() > MOST_VALUES { vec![KnownPath::unknown()] } else { longer };
        }
        paths
    }

    fn of_part(&mut self, part: &'a Part, depth: usize) -> Vec<KnownPath> {
        let environment = self.surroundings.environment;
        let known = match part {
            Part::Text { text, .. } => Some(text.as_str()),
            Part::Home => environment.home().and_then(Path::to_str),
            Part::Variable(variable) if self.assigned.contains_key(variable.name.as_str()) => {
                return self.of_assigned(&variable.name, depth);
            }
            // The shell sets it anew, so the caller's value says nothing.
            Part::Variable(variable) if variable.name == "PWD" => None,
            Part::Variable(variable) => environment.get(&variable.name).and_then(|value| value.to_str()),
            _ => None,
        };
        match known {
            Some(text) => vec![KnownPath { text: text.to_owned(), has_unknown_start: false }],
            None => vec![KnownPath::unknown()],
        }
    }

    fn of_assigned(&mut self, name: &'a str, depth: usize) -> Vec<KnownPath> {
        if let Some(paths) = self.known.get(name) {
            return paths.clone();
        }
        // This also stands for the variable inside its own value, as in `DIR=$DIR/lib`.
        self.known.insert(name, vec![KnownPath::unknown()]);
        if depth < DEEPEST_VARIABLE {
            let mut paths = Vec::new();
            for value in self.assigned[name].clone() {
                paths.extend(self.of(value, depth + 1));
            }
            self.known.insert(name, paths);
        }
        self.known[name].clone()
    }
}

impl KnownPath {
    fn unknown() -> Self {
        Self { text: String::new(), has_unknown_start: true }
    }

    fn followed_by(&self, ending: &Self) -> Self {
        if ending.has_unknown_start {
            ending.clone()
        } else if self.text.len() + ending.text.len() > LONGEST_PATH {
            Self::unknown()
        } else {
            Self { text: format!("{}{}", self.text, ending.text), has_unknown_start: self.has_unknown_start }
        }
    }
}

/// The lines of a PowerShell script that start with `. PATH` or `Import-Module PATH`.
pub fn powershell_loads(text: &str, surroundings: &Surroundings) -> Loads {
    let mut loads = Loads::default();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let (first, rest) = line.trim().split_once(' ').unwrap_or_default();
        let written = rest.trim().replace(['"', '\''], "").replace('\\', "/");
        let is_module_file = first.eq_ignore_ascii_case("Import-Module") && written.contains(['/', '$']);
        if first == "." || is_module_file {
            let path = match written.strip_prefix("$PSScriptRoot") {
                Some(rest) => KnownPath { text: rest.to_owned(), has_unknown_start: true },
                None => KnownPath { text: written, has_unknown_start: false },
            };
            if path.text.contains(['$', '(', ' ']) || !add(&path, surroundings, &mut loads) {
                loads.unknown.push(offset);
            }
        }
        offset += line.len();
    }
    loads
}
