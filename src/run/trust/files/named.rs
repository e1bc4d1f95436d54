//! Finds the paths that a command may name. It runs on every call, so it reads the command and no script.
//!
//! There are two searches. The first takes each word of the command's `Flow` as a path, whatever the file is for. The
//! second is for all the ways to put a path together that cannot be followed: it cuts the text into pieces, tries each
//! piece in each folder that another names, and keeps what is a program. Neither takes a word that is only a pattern,
//! as the first operand of `grep` is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::base::files::{find_program, is_executable};
use crate::base::model::normalize;
use crate::code::{HookMachine, files_at, matching_files};
use crate::contract::Launch;
use crate::process::{self, Program};
use crate::run::trust::store::format_1;
use crate::shell::{CodeLanguage, FlowStep, HOLE, ShellLine, Sink, Word, has_script_ending, is_listed, powershell};

const MOST_FOLDERS: usize = 16;

pub struct PathSearch<'a> {
    /// The hook's project folder. Its working folder may be another, since some follow the agent.
    folder: &'a Path,
    /// Each path, with the earliest version of this search that surely found it.
    pub found: BTreeMap<PathBuf, u32>,
}

impl<'a> PathSearch<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, found: BTreeMap::new() }
    }

    /// `typed` is the command as its config has it.
    pub fn add_command(&mut self, typed: &str, launch: Option<&Launch>, project_root: &Path) {
        let Some(launch) = launch else { return self.add_spelled_programs(typed, &[], 2) };
        let text = match &launch.program {
            Program::Script { language: process::Language::Posix, text, .. } => text.clone(),
            Program::Direct(argv) => shell_words::join(argv.iter().map(|word| word.to_string_lossy())),
            Program::Script { text, .. } => {
                self.add_words_of_any_shell(text, launch);
                self.add_words_of_any_shell(typed, launch);
                return self.add_spelled_programs(typed, &[], 1);
            }
        };
        let (environment, folder) = (&launch.environment, self.folder);
        let line =
            ShellLine::on(&text, folder, &HookMachine { environment, folder, project_root, decides_tests: false });
        let mut patterns = self.add_line(&line, launch);
        if !line.unread.is_empty() {
            self.add_words_of_any_shell(typed, launch);
            patterns.clear();
        }
        self.add_spelled_programs(typed, &patterns, 1);
    }

    /// The first search. It returns the words that are only patterns.
    fn add_line(&mut self, line: &ShellLine, launch: &Launch) -> Vec<Word> {
        let mut patterns = Vec::new();
        let mut assignments = Vec::new();
        // Version 1 read one plain command, and version 2 followed neither folders nor variables.
        let is_one_command = line.steps().count() == 1 && line.parts[0].script.bashisms.is_empty();
        for part in &line.parts {
            patterns.extend_from_slice(&part.script.case_patterns);
            for step in &part.steps {
                let is_as_written = step.folder.is_empty() && !part.is_inline && part.script.assigned.is_empty();
                let since = if is_as_written { 2 } else { 3 };
                let since = if is_one_command { 1 } else { since };
                let own_patterns = patterns_of(step, part.script.here_text(&step.command));
                self.add_step(step, &own_patterns, launch, since);
                patterns.extend(own_patterns);
                assignments.extend(step.command.assignments.iter().map(|given| (step, given, since)));
            }
        }
        // Where a variable is both a pattern and a path, the step that takes it as a path has added it.
        let used: BTreeSet<&str> = patterns.iter().map(|pattern| pattern.text.as_str()).collect();
        let is_passed_on = |name| line.steps().flat_map(|step| &step.passed_on).any(|all| !all.texts(name).is_empty());
        for (step, given, since) in assignments {
            if !step.command.words.is_empty() || !used.contains(&*given.value.text) || is_passed_on(&given.name) {
                self.add_word(step, &given.value, since);
            }
        }
        patterns
    }

    fn add(&mut self, path: &Path, since: u32) {
        let earliest = self.found.entry(normalize(path)).or_insert(since);
        *earliest = since.min(*earliest);
    }

    fn add_step(&mut self, step: &FlowStep, patterns: &[Word], launch: &Launch, since: u32) {
        let command = &step.command;
        let files = command.file_arguments();
        let is_only_written = |word: &Word| {
            is_listed(command.name(), "tee touch rm") && files.changed.iter().any(|file| file.text == word.text)
        };
        let is_a_pattern = |word: &Word| patterns.iter().any(|pattern| pattern.span == word.span);
        let (language, preloaded) =
            command.interpreter().map_or((None, Vec::new()), |found| (found.language, found.preloaded));
        for word in command.words.iter().filter(|word| !is_only_written(word) && !is_a_pattern(word)) {
            self.add_word(step, word, since);
        }
        for word in files.read.iter().chain(&preloaded) {
            self.add_from(self.folder, &step.path(&word.text), None, since.max(2));
        }
        // Version 1 found what any command runs.
        let run_since = if since > 2 { since } else { 1 };
        for word in command.files_run() {
            self.add_from(&launch.cwd, &step.path(&word.text), None, run_since);
            self.add_from(&launch.cwd, &step.path(&word.text), language, since.max(2));
        }
        let program = command.innermost().first().filter(|word| !word.text.contains(['/', HOLE]));
        if let Some(path) = program.and_then(|name| find_program(name.text.as_ref(), &launch.environment, &launch.cwd))
        {
            self.add(&path, run_since);
        }
        if matches!(command.name(), "pwsh" | "powershell" | "cmd") {
            for word in command.arguments() {
                self.add_words_of_any_shell(&word.text, launch);
            }
        }
    }

    fn add_word(&mut self, step: &FlowStep, word: &Word, since: u32) {
        // As in `--rules=rules.txt`.
        for text in [word.text.as_str()].into_iter().chain(word.text.split_once('=').map(|(_, value)| value)) {
            self.add_from(self.folder, &step.path(text), None, since);
        }
    }

    /// A start that is not known, as in `$(find_root)/rules.txt`, stands for the hook's folder.
    fn add_from(&mut self, start: &Path, path: &str, language: Option<CodeLanguage>, since: u32) {
        let (path, since) = match path.rsplit_once(HOLE) {
            Some((_, tail)) => (self.folder.join(tail.split_once('/').map_or("", |(_, rest)| rest)), 3),
            None => (start.join(path), since),
        };
        for file in if language.is_some() { files_at(&path, language) } else { vec![path] } {
            self.add(&file, since);
        }
    }

    /// For PowerShell, cmd and what does not parse, every word counts that is not plainly written to.
    fn add_words_of_any_shell(&mut self, text: &str, launch: &Launch) {
        let mut folder = self.folder.to_owned();
        for words in powershell::parse(text).commands {
            let written = powershell::files_written(&words);
            let moves = is_listed(&powershell::canonical_name(&words[0]), "set-location pushd");
            for word in words.iter().filter(|word| !written.contains(&word.as_str())) {
                let value = word.rsplit(['=', '<']).next().unwrap_or(word);
                let path = without_leading_variable(&value.replace('\\', "/"), launch);
                self.add(&self.folder.join(&path), 3);
                self.add(&folder.join(&path), 3);
                // Windows finds `guard.cmd` by the name `guard`.
                let program = find_program(&Path::new(".").join(&path), &launch.environment, &launch.cwd);
                for script in program.into_iter().chain(has_script_ending(&path).then(|| launch.cwd.join(&path))) {
                    self.add(&script, 2);
                }
                if moves && folder.join(&path).is_dir() {
                    folder.push(path);
                }
            }
        }
    }

    /// The second search.
    pub fn add_spelled_programs(&mut self, text: &str, patterns: &[Word], since: u32) {
        let with_slashes = text.replace('\\', "/");
        let in_patterns: BTreeSet<&str> = patterns.iter().flat_map(|word| pieces_of(&word.text)).collect();
        let plain: BTreeSet<&str> = pieces_of(text).collect();
        let pieces: BTreeSet<&str> =
            pieces_of(text).chain(pieces_of(&with_slashes)).filter(|piece| !in_patterns.contains(piece)).collect();
        let named_folders = pieces.iter().map(|piece| self.folder.join(piece)).filter(|folder| folder.is_dir());
        let folders: Vec<PathBuf> =
            [self.folder.to_owned()].into_iter().chain(named_folders).take(MOST_FOLDERS).collect();
        for (folder, piece) in folders.iter().flat_map(|folder| pieces.iter().map(move |piece| (folder, piece))) {
            let mut paths = vec![normalize(&folder.join(piece))];
            // `hooks/*` names the shell scripts and the programs that it matches.
            if piece.rsplit_once('/').is_some_and(|(_, name)| name.contains('*')) {
                paths = matching_files(&paths[0]);
                paths.retain(|path| {
                    is_executable(path) || path.extension().is_some_and(|ending| ending == "sh" || ending == "ps1")
                });
            }
            for path in paths {
                if format_1::took_for_a_program(&path) {
                    self.add(&path, if plain.contains(piece) { since } else { 2 });
                } else if has_script_ending(&path.to_string_lossy()) {
                    self.add(&path, 2);
                }
            }
        }
    }
}

/// The words of a command that are text to it, and no path. Code in a language that `trust` reads is among them.
pub fn patterns_of(step: &FlowStep, here_text: Option<&Word>) -> Vec<Word> {
    let command = &step.command;
    // These can run a program that their script names.
    let mut patterns =
        if is_listed(command.name(), "awk gawk") { Vec::new() } else { command.file_arguments().patterns };
    if command.is_printer() && matches!(step.stdout, Sink::Stdout | Sink::Stderr) {
        patterns.extend_from_slice(command.arguments());
    }
    let jq_texts = command.words.windows(3).filter(|three| three[0].is("--arg") && command.name() == "jq");
    patterns.extend(jq_texts.map(|three| three[2].clone()));
    let comparisons =
        command.words.windows(2).filter(|pair| command.is_test() && is_listed(&pair[0].text, "= == != =~"));
    patterns.extend(comparisons.map(|pair| pair[1].clone()));
    if let Some(CodeLanguage::Python | CodeLanguage::JavaScript) =
        command.interpreter().and_then(|found| found.language)
    {
        patterns.extend(command.inline_code().or(here_text.cloned()));
    }
    patterns
}

pub fn pieces_of(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|character: char| !character.is_alphanumeric() && !"/._-*+@".contains(character));
    pieces.map(|piece| piece.trim_start_matches(['/', '-'])).filter(|piece| !piece.is_empty())
}

/// Fills in the `$env:ROOT`, `${ROOT}` or `%ROOT%` that a path starts with. If it is unknown, the rest is relative.
fn without_leading_variable(path: &str, launch: &Launch) -> String {
    let Some((first, rest)) = path.split_once('/') else { return path.to_owned() };
    if !path.starts_with(['/', '$', '%']) {
        return path.to_owned();
    }
    let name = first.trim_matches(['$', '%', '{', '}']);
    match launch.environment.text(name.rsplit(':').next().unwrap_or(name)) {
        Some(value) => format!("{value}/{rest}"),
        None if Path::new(path).exists() => path.to_owned(),
        None => rest.to_owned(),
    }
}

#[cfg(unix)]
#[test]
fn each_path_has_the_first_version_that_found_it_and_a_pattern_has_none() {
    let since = |command: &str, path: &str| {
        let program = Program::Script { language: process::Language::Posix, shell: "sh".into(), text: command.into() };
        let launch =
            Launch { program, environment: Default::default(), cwd: "/p".into(), sandbox: None, data_folder: None };
        let mut search = PathSearch::new(&launch.cwd);
        search.add_command(command, Some(&launch), &launch.cwd);
        search.found.get(Path::new(path)).copied()
    };
    assert_eq!(since("check --rules=a.txt", "/p/a.txt"), Some(1));
    assert_eq!(since("jq . | grep -f a.txt", "/p/a.txt"), Some(2));
    assert_eq!(since("d=h; cd $d && grep -f a.txt", "/p/h/a.txt"), Some(3));
    assert_eq!(since("grep -q setup.py && echo setup.py >&2", "/p/setup.py"), None);
}
