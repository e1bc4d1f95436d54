//! Finds the paths that a command may name. The caller keeps those that are files of the project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::interpreters::{Language as ScriptLanguage, language_of_program, scripts_at};
use crate::base::files::{find_program, is_executable};
use crate::base::model::normalize;
use crate::contract::{CommandHandler, Launch};
use crate::matcher::wildcard;
use crate::process::{Language, Program};
use crate::shell::{Braces, Command, Part, Script, Word, has_script_ending};

/// The arguments of these are written, not read or run.
const WRITERS: [&str; 3] = ["tee", "touch", "rm"];
/// In PowerShell and cmd, the word after one of these is written.
const WINDOWS_WRITERS: [&str; 7] = [">", "tee", "tee-object", "out-file", "add-content", "set-content", "del"];
const FORMAT_1_ENDINGS: [&str; 14] =
    [".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".lua", ".go"];
const DEEPEST_INLINE_SHELL: usize = 4;
const MOST_FOLDERS: usize = 16;
const LONGEST_PATH: usize = 4096;

pub struct Search<'a> {
    /// The hook's project folder. Its working folder may be another, since some follow the agent.
    folder: &'a Path,
    /// The folders that the command has moved to with `cd`.
    entered: Vec<PathBuf>,
    /// The variables that the command has set so far, each as a path.
    assigned: BTreeMap<String, String>,
    /// In anything longer, format 1 may have missed a file that is only read, as in a here-document.
    is_one_plain_command: bool,
    /// Each path, and whether format 1 would surely have covered it.
    found: BTreeMap<PathBuf, bool>,
}

impl<'a> Search<'a> {
    pub fn run(command: &CommandHandler, launch: Option<&Launch>, folder: &'a Path) -> BTreeMap<PathBuf, bool> {
        let mut search = Self {
            folder,
            entered: Vec::new(),
            assigned: BTreeMap::new(),
            is_one_plain_command: true,
            found: BTreeMap::new(),
        };
        let mut is_understood = false;
        if let Some(launch) = launch {
            match &launch.program {
                Program::Script { language: Language::Posix, text, .. } => {
                    is_understood = search.script(text, launch, 0)
                }
                Program::Script { text, .. } => search.words_of_any_shell(text, Some(launch)),
                Program::Direct(argv) => {
                    search.command(&Command::verbatim(argv), launch, 0);
                    is_understood = true;
                }
            }
        }
        let text = command.as_typed();
        search.programs_in(&text, launch.is_some());
        if text.contains('\\') {
            search.programs_in(&text.replace('\\', "/"), false);
        }
        if !is_understood {
            search.words_of_any_shell(&text, launch);
        }
        search.found
    }

    fn add(&mut self, path: &Path, is_in_format_1: bool) {
        *self.found.entry(normalize(path)).or_default() |= is_in_format_1;
    }

    /// Says whether the text could be parsed.
    fn script(&mut self, text: &str, launch: &Launch, depth: usize) -> bool {
        let Ok(script) = Script::parse(text) else { return false };
        self.is_one_plain_command &= script.commands.len() == 1 && script.bashisms.is_empty();
        for command in &script.commands {
            self.command(command, launch, depth);
        }
        true
    }

    /// Every word that is a file counts, whatever the file is for.
    fn command(&mut self, command: &Command, launch: &Launch, depth: usize) {
        let Launch { environment, cwd, .. } = launch;
        let name = command.name();
        let written = if WRITERS.contains(&name.as_str()) { command.arguments().len() } else { 0 };
        let read = &command.words[..command.words.len().saturating_sub(written)];
        for word in read.iter().chain(&command.assignments).chain(&command.inputs) {
            self.word(word, launch);
        }
        if !self.assigned.is_empty() && !command.declares() {
            for word in read.iter().chain(&command.inputs).filter(|word| word.literal().is_none()) {
                self.add_in_each_folder(&self.path_in(word, launch));
            }
        }
        for (name, value) in command.named_assignments() {
            self.assigned.insert(name.clone(), self.path_in(value, launch));
        }
        self.script_without_ending(command, &name, launch);
        for path in command.files_run().filter_map(|word| word.expand(environment)) {
            self.add(&cwd.join(path), true);
        }
        if let Some(program) = command.innermost().first().and_then(|word| word.expand(environment))
            && !program.contains('/')
            && let Some(path) = find_program(Path::new(&program), environment, cwd)
        {
            self.add(&path, true);
        }
        if name == "cd" && self.entered.len() < MOST_FOLDERS {
            self.enter(command.arguments().last(), launch);
        }
        if depth < DEEPEST_INLINE_SHELL
            && let Some(inline) = command.inline_script().and_then(|word| word.expand(environment))
        {
            self.script(&inline, launch, depth + 1);
        }
        if matches!(name.trim_end_matches(".exe"), "pwsh" | "powershell" | "cmd") {
            for text in command.arguments().iter().filter_map(|word| word.expand(environment)) {
                self.words_of_any_shell(&text, Some(launch));
            }
        }
    }

    /// A word with the command's own variables filled in. A start that is not known stands for the project folder.
    fn path_in(&self, word: &Word, launch: &Launch) -> String {
        let mut path = String::new();
        for part in &word.parts {
            let known = match part {
                Part::Text { text, .. } => Some(text.as_str()),
                Part::Variable(variable) => match self.assigned.get(&variable.name) {
                    Some(value) => Some(value.as_str()),
                    None => launch.environment.get(&variable.name).and_then(|value| value.to_str()),
                },
                Part::Home => launch.environment.home().and_then(Path::to_str),
                Part::Computed => None,
            };
            match known {
                Some(text) if path.len() + text.len() <= LONGEST_PATH => path.push_str(text),
                _ => path = ".".to_owned(),
            }
        }
        path
    }

    /// As in `node hooks/guard`, which runs `hooks/guard.js` or `hooks/guard/index.js`.
    fn script_without_ending(&mut self, command: &Command, program: &str, launch: &Launch) {
        let language = language_of_program(program);
        if !matches!(language, Some(ScriptLanguage::JavaScript | ScriptLanguage::Python)) {
            return;
        }
        let Some(script) = command.interpreted_script() else { return };
        let path = self.path_in(script, launch);
        if has_script_ending(&path) {
            return;
        }
        let mut folders = vec![self.folder.to_owned(), launch.cwd.clone()];
        folders.extend_from_slice(&self.entered);
        for folder in folders {
            for file in scripts_at(&folder.join(&path), language) {
                self.add(&file, false);
            }
        }
    }

    fn word(&mut self, word: &Word, launch: &Launch) {
        let Some(text) = word.expand(&launch.environment) else {
            // As in `$(git rev-parse --show-toplevel)/rules.txt`.
            if let Some(path) = word.literal_tail().strip_prefix('/') {
                self.add_in_each_folder(path);
            }
            return;
        };
        for alternative in Braces::default().expand(word).unwrap_or_default() {
            if let Some(path) = alternative.expand(&launch.environment) {
                self.add_in_each_folder(&path);
            }
        }
        if let Some(path) = attached_file(&text) {
            self.add_in_each_folder(path);
        }
        let value = text.split_once('=').map(|(_, value)| value);
        for path in [text.as_str()].into_iter().chain(value).filter(|path| !path.is_empty()) {
            self.add(&self.folder.join(path), self.is_one_plain_command);
            if !self.entered.is_empty() {
                self.add_in_each_folder(path);
            }
        }
    }

    fn enter(&mut self, target: Option<&Word>, launch: &Launch) {
        let Some(target) = target else { return };
        let current = self.entered.last().map_or(self.folder, PathBuf::as_path);
        let start = if target.expand(&launch.environment).is_some() { current } else { self.folder };
        let folder = start.join(self.path_in(target, launch));
        self.entered.push(folder);
    }

    fn add_in_each_folder(&mut self, path: &str) {
        self.add(&self.folder.join(path), false);
        for folder in self.entered.clone() {
            self.add(&folder.join(path), false);
        }
    }

    /// For a language that hookrun does not parse, every word counts that is not plainly written to.
    fn words_of_any_shell(&mut self, text: &str, launch: Option<&Launch>) {
        let mut previous = String::new();
        for word in split_words(text) {
            let is_written = WINDOWS_WRITERS.contains(&previous.as_str());
            let is_folder = matches!(previous.as_str(), "cd" | "set-location" | "pushd");
            // An option such as `-FilePath` may stand between a command and its file.
            if !word.starts_with('-') && word != "/d" {
                previous = word.to_lowercase();
            }
            if is_written {
                continue;
            }
            let path = without_leading_variable(&word.replace('\\', "/"), launch);
            if is_folder && self.entered.len() < MOST_FOLDERS {
                self.entered.push(self.folder.join(&path));
            }
            self.add_in_each_folder(&path);
            if let Some(launch) = launch {
                // Windows finds `guard.cmd` by the name `guard`.
                let program = find_program(&Path::new(".").join(&path), &launch.environment, &launch.cwd);
                if let Some(program) = program {
                    self.add(&program, false);
                }
                if has_script_ending(&path) {
                    self.add(&launch.cwd.join(&path), false);
                }
            }
        }
    }

    /// A path can be put together in more ways than can be followed: variables, `cd`, globs, `eval`, other languages.
    /// So every piece of the text is tried in every folder that a piece names, and what is a program counts.
    fn programs_in(&mut self, text: &str, is_format_1_search: bool) {
        let is_in_a_path = |c: char| c.is_alphanumeric() || "/._-*+@".contains(c);
        let pieces: BTreeSet<&str> = text
            .split(|c| !is_in_a_path(c))
            .map(|piece| piece.trim_start_matches(['/', '-']))
            .filter(|piece| !piece.is_empty())
            .collect();
        let named_folders = pieces.iter().map(|piece| self.folder.join(piece)).filter(|folder| folder.is_dir());
        let folders: Vec<PathBuf> =
            [self.folder.to_owned()].into_iter().chain(named_folders).take(MOST_FOLDERS).collect();
        for folder in &folders {
            for path in pieces.iter().flat_map(|piece| paths_matching(folder, piece)) {
                if self.found.get(&path) == Some(&true) {
                    continue;
                }
                let name = path.to_string_lossy();
                if FORMAT_1_ENDINGS.iter().any(|ending| name.ends_with(ending)) || is_executable(&path) {
                    self.add(&path, is_format_1_search);
                } else if has_script_ending(&name) {
                    self.add(&path, false);
                }
            }
        }
    }
}

/// The file that is written right after its option, as in `grep -qfpatterns.txt` and `node -r./setup.js`.
fn attached_file(word: &str) -> Option<&str> {
    let letters = word.strip_prefix('-')?;
    let file = match letters.split_once('f') {
        Some((before, file)) if before.chars().all(|letter| letter.is_ascii_alphabetic()) => file,
        _ => letters.strip_prefix('r').filter(|file| file.starts_with(['.', '/']))?,
    };
    if file.is_empty() { None } else { Some(file) }
}

/// The path that a piece names. A pattern such as `hooks/*` names the shell scripts and programs that it matches.
fn paths_matching(folder: &Path, piece: &str) -> Vec<PathBuf> {
    let Some((inside, pattern)) = piece.rsplit_once('/').filter(|(_, name)| name.contains('*')) else {
        return vec![normalize(&folder.join(piece))];
    };
    let mut paths = Vec::new();
    for entry in normalize(&folder.join(inside)).read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        let is_shell_script = path.extension().is_some_and(|ending| ending == "sh" || ending == "ps1");
        if wildcard(pattern, &entry.file_name().to_string_lossy()) && (is_shell_script || is_executable(&path)) {
            paths.push(path);
        }
    }
    paths
}

/// Splits at spaces and operators outside quotes. A redirection gives the word `>`.
fn split_words(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut open_quote = None;
    for character in text.chars() {
        match (open_quote, character) {
            (Some(quote), _) if character == quote => open_quote = None,
            (None, '"' | '\'') => open_quote = Some(character),
            (None, '>') => words.extend([">".to_owned(), String::new()]),
            (None, _) if character.is_whitespace() || ";|&<(),=".contains(character) => words.push(String::new()),
            _ => words.last_mut().expect("there is always a word").push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Fills in the `$env:ROOT`, `${ROOT}` or `%ROOT%` that a path starts with. If it is unknown, the rest is relative.
fn without_leading_variable(path: &str, launch: Option<&Launch>) -> String {
    let Some((first, rest)) = path.split_once('/').filter(|(first, _)| first.starts_with(['$', '%'])) else {
        return path.to_owned();
    };
    let name = first.trim_matches(['$', '%', '{', '}']);
    let name = name.rsplit(':').next().unwrap_or(name);
    match launch.and_then(|launch| launch.environment.text(name)) {
        Some(value) => format!("{value}/{rest}"),
        None => rest.to_owned(),
    }
}
