//! What a shell script loads with `source` or `.`, the scripts that it starts, and the code that it gives to interpreters.

use std::path::{Path, PathBuf};

use super::follow::{InlineCode, Loads, Started, Surroundings, add_folders};
use super::interpreters::{Code, Language, code_of, language_of_program, preloaded_files, scripts_at};
use super::javascript;
use super::shell_values::{KnownPath, Values};
use crate::base::model::normalize;
use crate::shell::{Command, Part, Script, Word, has_script_ending};

struct Reader<'a> {
    surroundings: &'a Surroundings<'a>,
    values: Values<'a>,
    loads: Loads,
}

pub fn loads(text: &str, surroundings: &Surroundings) -> Loads {
    // Git Bash runs a script that has CRLF. A space in place of each CR keeps the offsets.
    match Script::parse(&text.replace("\r\n", " \n")) {
        Ok(script) => loads_of_commands(&script.commands, surroundings),
        Err(error) => Loads { unknown: vec![error.at], ..Loads::default() },
    }
}

pub fn loads_of_commands(commands: &[Command], surroundings: &Surroundings) -> Loads {
    let loads = Loads { entered_folders: surroundings.entered_folders.to_vec(), ..Loads::default() };
    let mut reader = Reader { surroundings, values: Values::new(commands, surroundings.environment), loads };
    // A function may be called after a `cd` that is written below it, so all folders count for all commands.
    for command in commands {
        reader.enter_folder(command);
    }
    for command in commands {
        let offset = command.words.first().map_or(command.span.start, |word| word.span.start);
        reader.add_module_folders(command, offset);
        match command.sourced_file() {
            Some(file) => reader.source(file, offset),
            None => reader.run(command, offset),
        }
    }
    reader.loads
}

impl Reader<'_> {
    fn enter_folder(&mut self, command: &Command) {
        if !matches!(command.name().as_str(), "cd" | "pushd") {
            return;
        }
        let Some(target) = command.arguments().last() else { return };
        for path in self.values.of(target) {
            let folders = self.folders_at(&path);
            add_folders(&mut self.loads.entered_folders, folders);
        }
    }

    fn folders_at(&self, path: &KnownPath) -> Vec<PathBuf> {
        let mut folders = candidates(path, self.surroundings, &self.loads);
        folders.retain(|folder| folder.is_dir());
        folders
    }

    fn add_module_folders(&mut self, command: &Command, offset: usize) {
        for entry in python_path_entries(command) {
            for path in self.values.of(&entry) {
                let folders = self.folders_at(&path);
                let has_unknown_end = path.text.is_empty() && entry.parts.len() > 1;
                if path.has_unknown_start && (folders.is_empty() || has_unknown_end) {
                    self.loads.unknown.push(offset);
                }
                self.loads.module_folders.extend(folders);
            }
        }
    }

    fn source(&mut self, file: &Word, offset: usize) {
        let mut is_known = !file.has_unquoted(&['*', '?', '[']);
        for path in self.values.of(file) {
            is_known &= add(&path, self.surroundings, &mut self.loads);
        }
        if !is_known {
            self.loads.unknown.push(offset);
        }
    }

    fn run(&mut self, command: &Command, offset: usize) {
        let language = language_of_program(&command.name());
        if let Some(program) = command.innermost().first() {
            for path in self.values.of(program) {
                // The shell looks for any other name on PATH.
                if path.text.contains(['/', '\\']) {
                    self.start(&path, None, offset);
                }
            }
        }
        if let Some(script) = command.interpreted_script() {
            for path in self.values.of(script) {
                // An ending says more than a runner such as `uv` does.
                let language = if has_script_ending(&path.text) { None } else { language };
                let is_found = self.start(&path, language, offset);
                if !is_found && (path.has_unknown_start || !self.folders_at(&path).is_empty()) {
                    self.loads.unknown.push(offset);
                }
            }
        }
        if language == Some(Language::JavaScript) {
            for file in preloaded_files(command) {
                self.preload(&file, offset);
            }
        }
        if let Some(language) = language
            && let Some(code) = code_of(command, language)
        {
            self.add_code(&code, language, offset);
        }
    }

    fn preload(&mut self, file: &Word, offset: usize) {
        for path in self.values.of(file) {
            // Any other name is a package's.
            if !path.has_unknown_start && !path.text.starts_with(['.', '/']) {
                continue;
            }
            let candidates = candidates(&path, self.surroundings, &self.loads);
            match candidates.iter().find_map(|candidate| javascript::files_at(candidate)) {
                Some(files) if !path.text.is_empty() => self.loads.preloaded.extend(files),
                _ => self.loads.unknown.push(offset),
            }
        }
    }

    /// Says whether there is such a script.
    fn start(&mut self, path: &KnownPath, language: Option<Language>, offset: usize) -> bool {
        let mut is_found = false;
        for candidate in candidates(path, self.surroundings, &self.loads) {
            for script in scripts_at(&candidate, language) {
                self.loads.started.push(Started { path: script, language, offset });
                is_found = true;
            }
            if is_found && path.has_unknown_start {
                break;
            }
        }
        is_found
    }

    fn add_code(&mut self, code: &Code, language: Language, offset: usize) {
        match code {
            Code::Text(words) => {
                let texts: Vec<String> = words.iter().map(|word| self.code_text(word, offset)).collect();
                self.loads.inline.push(InlineCode { text: texts.join(" "), language, is_module: false, offset });
            }
            Code::Module(word) => match self.values.only_text_of(word) {
                Some(text) => self.loads.inline.push(InlineCode { text, language, is_module: true, offset }),
                None => self.loads.unknown.push(offset),
            },
            Code::Stream => self.loads.unknown.push(offset),
        }
    }

    /// A part that is worked out as the script runs may load anything. The text around it is still read.
    fn code_text(&mut self, word: &Word, offset: usize) -> String {
        if let Some(text) = self.values.only_text_of(word) {
            return text;
        }
        self.loads.unknown.push(offset);
        word.parts.iter().map(|part| part.text().unwrap_or("_")).collect()
    }
}

/// Each folder that a command puts in `PYTHONPATH`, with an assignment or through `env`.
fn python_path_entries(command: &Command) -> Vec<Word> {
    const PREFIX: &str = "PYTHONPATH=";
    let mut lists = Vec::new();
    for (name, value) in command.named_assignments() {
        if name == "PYTHONPATH" {
            lists.push(value);
        }
    }
    lists.extend(command.words.iter().filter(|word| word.literal_head().starts_with(PREFIX)));

    let mut entries = Vec::new();
    for list in lists {
        let mut entry = Word::default();
        for part in &list.parts {
            match part {
                Part::Text { text, .. } => {
                    for (index, piece) in text.trim_start_matches(PREFIX).split([':', ';']).enumerate() {
                        if index > 0 {
                            entries.push(std::mem::take(&mut entry));
                        }
                        if !piece.is_empty() {
                            entry.parts.push(Part::Text { text: piece.to_owned(), quoted: true });
                        }
                    }
                }
                // What it held before is searched anyway.
                Part::Variable(variable) if variable.name == "PYTHONPATH" => {}
                _ => entry.parts.push(part.clone()),
            }
        }
        entries.push(entry);
    }
    entries.retain(|entry| !entry.parts.is_empty());
    entries
}

/// Where a path may lead, the likeliest place first.
fn candidates(path: &KnownPath, surroundings: &Surroundings, loads: &Loads) -> Vec<PathBuf> {
    if !path.has_unknown_start {
        let entered = loads.entered_folders.iter().map(PathBuf::as_path);
        let folders = surroundings.working_folders.into_iter().chain(entered);
        return folders.map(|folder| normalize(&folder.join(&path.text))).collect();
    }
    if !path.text.is_empty() && !path.text.starts_with('/') {
        return Vec::new();
    }
    let rest = path.text.trim_start_matches('/');
    surroundings.likely_folders().iter().map(|folder| normalize(&folder.join(rest))).collect()
}

/// Says whether it is known which file the path names.
fn add(path: &KnownPath, surroundings: &Surroundings, loads: &mut Loads) -> bool {
    if path.text.is_empty() {
        return false;
    }
    let mut candidates = candidates(path, surroundings, loads);
    if !path.has_unknown_start {
        // A script may have moved to its own folder in a way that was not seen.
        candidates.extend([surroundings.own_folder, surroundings.entry_folder].map(|folder| folder.join(&path.text)));
    }
    let existing: Vec<PathBuf> = candidates.iter().filter(|path| path.is_file()).cloned().collect();
    if !existing.is_empty() {
        loads.files.extend(existing);
        return true;
    }
    // A file that appears there later would run unseen.
    loads.absent.extend(candidates.into_iter().next());
    if path.has_unknown_start {
        return false;
    }
    // The shell looks for a name without a slash on PATH too.
    Path::new(&path.text).has_root() || (loads.entered_folders.is_empty() && path.text.contains('/'))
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
