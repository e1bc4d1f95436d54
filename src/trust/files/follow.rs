//! Follows covered scripts to the project files that they load.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use super::{CoveredFiles, FileContents, FileHashes, NamedFiles, javascript, python, shell};
use crate::contract::Launch;
use crate::model::text::shorten;
use crate::model::{Environment, normalize};
use crate::process::{Language as ShellLanguage, Program, canonicalize};
use crate::shell::{Command, Script, is_shell, program_name};
use crate::trust::checkout::key_below;

/// Every call hashes them all.
const MOST_FILES: usize = 500;
/// Installed packages are too many to hash on every call.
const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Shell,
    PowerShell,
    Python,
    JavaScript,
}

/// Where a script runs, which decides what its relative paths mean.
pub struct Surroundings<'a> {
    /// The folder that holds the script.
    pub own_folder: &'a Path,
    /// The folder of the script that the command names, which has loaded this one.
    pub entry_folder: &'a Path,
    /// The hook's project folder, and then its working folder.
    pub working_folders: [&'a Path; 2],
    /// The folders that the command adds to Python's search, with `PYTHONPATH=` or `cd`.
    pub module_folders: &'a [PathBuf],
    pub root: &'a Path,
    pub environment: &'a Environment,
}

impl Surroundings<'_> {
    /// The folders that a path is likely to start at when a script works its start out as it runs, nearest first.
    pub fn likely_folders(&self) -> Vec<&Path> {
        let mut folders = vec![self.own_folder, self.entry_folder];
        folders.extend(self.own_folder.ancestors().skip(1).take_while(|above| above.starts_with(self.root)));
        folders.extend(self.working_folders);
        folders
    }
}

/// What one script loads.
#[derive(Debug, Default)]
pub struct Loads {
    pub files: Vec<PathBuf>,
    /// Scripts beside it that it starts, as a wrapper does. They may be in any language.
    pub started: Vec<PathBuf>,
    /// Files that it would load if they were there.
    pub absent: Vec<PathBuf>,
    /// The offset in the script of each load whose file is not known.
    pub unknown: Vec<usize>,
}

struct Pending {
    path: PathBuf,
    /// `None` when nothing but the file itself can tell.
    language: Option<Language>,
    entry_folder: PathBuf,
}

struct Follower<'a> {
    named: &'a NamedFiles<'a>,
    hashes: &'a FileHashes,
    environment: &'a Environment,
    cwd: &'a Path,
    module_folders: Vec<PathBuf>,
    queue: VecDeque<Pending>,
    followed: BTreeSet<PathBuf>,
    covered: CoveredFiles,
}

pub fn covered_files(named: &NamedFiles, hashes: &FileHashes) -> CoveredFiles {
    let no_variables = Environment::default();
    let mut follower = Follower {
        named,
        hashes,
        environment: named.launch.as_ref().map_or(&no_variables, |launch| &launch.environment),
        cwd: named.launch.as_ref().map_or(named.folder, |launch| &launch.cwd),
        module_folders: Vec::new(),
        queue: VecDeque::new(),
        followed: BTreeSet::new(),
        covered: CoveredFiles::default(),
    };
    for file in &named.files {
        follower.cover(&file.path);
    }
    if let Some(launch) = &named.launch {
        follower.read_command_line(launch);
    }
    for file in &named.files {
        follower.queue.push_back(Pending {
            path: file.path.clone(),
            language: None,
            entry_folder: folder_of(&file.path),
        });
    }
    while let Some(pending) = follower.queue.pop_front() {
        follower.read_file(&pending);
    }
    follower.covered
}

impl Follower<'_> {
    fn cover(&mut self, path: &Path) {
        let contents = self.hashes.contents(path).unwrap_or_else(FileContents::absent);
        self.covered.files.insert(key_below(self.named.base, path), contents);
    }

    fn read_command_line(&mut self, launch: &Launch) {
        match &launch.program {
            Program::Script { language: ShellLanguage::Posix, text, .. } => self.read_inline(text, Language::Shell),
            Program::Script { .. } => {}
            Program::Direct(argv) => self.read_command(&Command::verbatim(argv)),
        }
    }

    /// An interpreter shows the language of a script that has no ending, and may be given code or a module by name.
    fn read_command(&mut self, command: &Command) {
        self.add_module_folders(command);
        let Some(language) = language_of_program(&command.name()) else { return };
        if let Some(script) = command.interpreted_script() {
            let tail = script.literal_tail();
            let name = Path::new(&tail).file_name();
            for file in self.named.files.iter().filter(|file| file.path.file_name() == name) {
                let entry_folder = folder_of(&file.path);
                self.queue.push_back(Pending { path: file.path.clone(), language: Some(language), entry_folder });
            }
        }
        if let Some(code) = command.inline_code().and_then(|word| word.expand(self.environment)) {
            self.read_inline(&code, language);
        }
        let after_dash_m = command.arguments().iter().skip_while(|word| !word.is("-m")).nth(1);
        if language == Language::Python
            && let Some(module) = after_dash_m.and_then(|word| word.literal())
        {
            let loads = self.loads_of(&format!("import {module}.__main__"), language, self.named.folder, self.cwd);
            if loads.files.is_empty() {
                self.note(format!("the module {module}, which is not among the project's files"));
            }
            self.add(loads, language, self.cwd);
        }
    }

    fn add_module_folders(&mut self, command: &Command) {
        let mut named_paths = Vec::new();
        for (name, value) in command.assigned_names.iter().zip(&command.assignments) {
            if name == "PYTHONPATH" {
                let paths = value.expand(self.environment).unwrap_or_else(|| value.literal_tail());
                named_paths.extend(std::env::split_paths(&paths));
            }
        }
        if command.name() == "cd" {
            let target = command.arguments().last().and_then(|word| word.expand(self.environment));
            named_paths.extend(target.map(PathBuf::from));
        }
        self.module_folders.extend(named_paths.iter().map(|path| self.named.folder.join(path)));
    }

    fn read_inline(&mut self, code: &str, language: Language) {
        let folder = self.named.folder;
        let loads = self.loads_of(code, language, folder, self.cwd);
        for _ in &loads.unknown {
            self.note(format!("the command: {}", shorten(code.trim(), 120)));
        }
        self.add(loads, language, self.cwd);
        if language == Language::Shell {
            for command in &Script::parse(code).unwrap_or_default().commands {
                self.read_command(command);
            }
        }
    }

    fn read_file(&mut self, Pending { path, language, entry_folder }: &Pending) {
        let is_installed = path.iter().any(|name| PACKAGE_FOLDERS.iter().any(|folder| name == *folder));
        let Some(contents) = self.hashes.contents(path) else { return };
        let text = contents.text.as_deref();
        let Some(language) = language.or_else(|| language_of_file(path, &contents)) else { return };
        if !self.followed.insert(path.clone()) {
            return;
        }
        let key = key_below(self.named.base, path);
        if is_installed {
            return self.note(format!("{key}: what an installed package loads"));
        }
        let Some(text) = text else { return self.note(format!("{key}: it is too large to read, or is not text")) };

        // Python and Node look beside the file that a link leads to, and `dirname "$0"` beside the link.
        let mut own_folders = vec![folder_of(path)];
        if let Some(real) = canonicalize(path).ok().filter(|real| real != path) {
            own_folders.push(folder_of(&real));
        }
        for own_folder in &own_folders {
            let loads = self.loads_of(text, language, own_folder, entry_folder);
            let mut lines = LineFinder { text, offset: 0, number: 1 };
            for offset in BTreeSet::from_iter(&loads.unknown) {
                self.note(format!("{key}:{}", lines.line_at(*offset)));
            }
            self.add(loads, language, entry_folder);
        }
    }

    fn loads_of(&self, text: &str, language: Language, own_folder: &Path, entry_folder: &Path) -> Loads {
        let surroundings = Surroundings {
            own_folder,
            entry_folder,
            working_folders: [self.named.folder, self.cwd],
            module_folders: &self.module_folders,
            root: self.named.project.root,
            environment: self.environment,
        };
        match language {
            Language::Shell => shell::loads(text, &surroundings),
            Language::PowerShell => shell::powershell_loads(text, &surroundings),
            Language::Python => python::loads(text, &surroundings),
            Language::JavaScript => javascript::loads(text, &surroundings),
        }
    }

    fn add(&mut self, loads: Loads, language: Language, entry_folder: &Path) {
        for path in loads.files.iter().chain(&loads.absent) {
            self.add_file(path, Some(language), entry_folder);
        }
        for path in &loads.started {
            self.add_file(path, None, &folder_of(path));
        }
    }

    fn add_file(&mut self, path: &Path, language: Option<Language>, entry_folder: &Path) {
        let Some(path) = self.named.project.locate(normalize(path)) else { return };
        if self.covered.files.len() >= MOST_FILES {
            return self.note(format!("what is loaded beyond the first {MOST_FILES} files"));
        }
        self.cover(&path);
        let is_data = path.extension().is_some_and(|ending| ending == "json" || ending == "node");
        if !is_data && !self.followed.contains(&path) {
            self.queue.push_back(Pending { path, language, entry_folder: entry_folder.to_owned() });
        }
    }

    fn note(&mut self, what: String) {
        if self.covered.not_followed.len() < MOST_FILES && !self.covered.not_followed.contains(&what) {
            self.covered.not_followed.push(what);
        }
    }
}

/// Gives the lines at rising offsets in one pass.
struct LineFinder<'a> {
    text: &'a str,
    offset: usize,
    number: usize,
}

impl LineFinder<'_> {
    /// `NUMBER: TEXT`, from the offset to the end of its line.
    fn line_at(&mut self, offset: usize) -> String {
        let offset = self.text.floor_char_boundary(offset);
        self.number += self.text[self.offset..offset].matches('\n').count();
        self.offset = offset;
        let rest = shorten(&self.text[offset..], 120);
        format!("{}: {}", self.number, rest.lines().next().unwrap_or_default().trim())
    }
}

fn folder_of(file: &Path) -> PathBuf {
    file.parent().unwrap_or(file).to_owned()
}

fn language_of_program(name: &str) -> Option<Language> {
    match name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "py" | "uv" => Some(Language::Python),
        "node" | "bun" | "deno" | "tsx" => Some(Language::JavaScript),
        "pwsh" | "powershell" => Some(Language::PowerShell),
        other if is_shell(other) => Some(Language::Shell),
        _ => None,
    }
}

fn language_of_file(path: &Path, contents: &FileContents) -> Option<Language> {
    let text = contents.text.as_deref();
    if let Some(shebang) = text.and_then(|text| text.strip_prefix("#!")?.lines().next()) {
        return shebang.split_whitespace().find_map(|word| language_of_program(program_name(word)));
    }
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("sh" | "bash" | "zsh") => Some(Language::Shell),
        Some("ps1" | "psm1") => Some(Language::PowerShell),
        Some("py") => Some(Language::Python),
        Some("js" | "mjs" | "cjs" | "ts" | "mts" | "cts") => Some(Language::JavaScript),
        // A shell runs such a file itself.
        None if contents.is_executable() && text.is_some() => Some(Language::Shell),
        _ => None,
    }
}
