//! Follows covered scripts to the project files that they load.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use super::interpreters::{Language, language_of_file};
use super::{CoveredFiles, FileContents, FileHashes, NamedFiles, javascript, python, shell};
use crate::base::files::canonicalize;
use crate::base::model::text::shorten;
use crate::base::model::{Environment, normalize};
use crate::contract::Launch;
use crate::process::{Language as ShellLanguage, Program};
use crate::run::trust::checkout::key_below;
use crate::shell::Command;

/// Every call hashes them all.
const MOST_FILES: usize = 500;
/// Installed packages are too many to hash on every call.
const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

/// Of the folders that scripts move to, and of those that they put in `PYTHONPATH`.
const MOST_FOLDERS: usize = 32;
const DEEPEST_INLINE_CODE: usize = 4;

/// Where a script runs, which decides what its relative paths mean.
pub struct Surroundings<'a> {
    /// The folder that holds the script.
    pub own_folder: &'a Path,
    /// The folder of the script that the command names, which has loaded this one.
    pub entry_folder: &'a Path,
    /// The hook's project folder, and then its working folder.
    pub working_folders: [&'a Path; 2],
    /// The folders that the hook may have moved to with `cd`.
    pub entered_folders: &'a [PathBuf],
    /// The folders that the hook puts in `PYTHONPATH`.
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
    /// The JavaScript files that a shell script has Node load first.
    pub preloaded: Vec<PathBuf>,
    pub started: Vec<Started>,
    pub inline: Vec<InlineCode>,
    /// As in [`Surroundings`], for the scripts and the code that it runs.
    pub entered_folders: Vec<PathBuf>,
    pub module_folders: Vec<PathBuf>,
    /// Files that it would load if they were there.
    pub absent: Vec<PathBuf>,
    /// The offset in the script of each load whose file is not known.
    pub unknown: Vec<usize>,
}

/// A script that another one starts, as a wrapper does.
#[derive(Debug)]
pub struct Started {
    pub path: PathBuf,
    /// `None` when nothing but the file itself can tell.
    pub language: Option<Language>,
    pub offset: usize,
}

/// Code that a shell script gives to an interpreter or to `eval`.
#[derive(Debug)]
pub struct InlineCode {
    pub text: String,
    pub language: Language,
    /// The text is the name of a Python module to run.
    pub is_module: bool,
    pub offset: usize,
}

/// Where the code is that is being read.
#[derive(Clone, Copy)]
struct Place<'a> {
    own_folder: &'a Path,
    entry_folder: &'a Path,
    /// It is in the hook's command and not in a file.
    is_command: bool,
    /// How many levels of inline code are around it.
    depth: usize,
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
    entered_folders: Vec<PathBuf>,
    module_folders: Vec<PathBuf>,
    queue: VecDeque<Pending>,
    /// The files that were read since the last folder was added. A new folder may change what a file loads.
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
        entered_folders: Vec::new(),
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
        let place = Place { own_folder: self.named.folder, entry_folder: self.cwd, is_command: true, depth: 0 };
        let (text, loads) = match &launch.program {
            Program::Script { language: ShellLanguage::Posix, text, .. } => {
                (text.to_string(), self.loads_of(text, Language::Shell, place))
            }
            Program::Script { .. } => return,
            Program::Direct(argv) => {
                let words: Vec<_> = argv.iter().map(|word| word.to_string_lossy()).collect();
                (words.join(" "), shell::loads_of_commands(&[Command::verbatim(argv)], &self.surroundings(place)))
            }
        };
        if !self.add(loads, Language::Shell, place).is_empty() {
            self.note(format!("the command: {}", shorten(text.trim(), 120)));
        }
    }

    /// Says whether all that the code loads was followed.
    fn read_inline(&mut self, code: &InlineCode, outer: Place) -> bool {
        if outer.depth >= DEEPEST_INLINE_CODE {
            return false;
        }
        let place = Place { depth: outer.depth + 1, ..outer };
        if code.language == Language::Shell {
            let loads = self.loads_of(&code.text, code.language, place);
            return self.add(loads, code.language, place).is_empty();
        }
        if code.is_module {
            return self.read_module(&code.text, place);
        }
        // Such code has no file, so its paths start at the working folder. One of these is the right one.
        let mut is_followed = false;
        for folder in &self.working_folders() {
            let place = Place { own_folder: folder, entry_folder: folder, ..place };
            let loads = self.loads_of(&code.text, code.language, place);
            is_followed |= self.add(loads, code.language, place).is_empty();
        }
        is_followed
    }

    /// Follows `python -m`, and says whether there is no more to report about it.
    fn read_module(&mut self, module: &str, place: Place) -> bool {
        let mut is_found = false;
        let mut is_followed = true;
        for folder in &self.working_folders() {
            let inner = Place { own_folder: folder, entry_folder: folder, ..place };
            let loads = self.loads_of(&format!("import {module}.__main__"), Language::Python, inner);
            let Some(main) = loads.files.last() else { continue };
            is_found = true;
            if place.is_command || self.is_part_of_hook(main, place) {
                self.add(loads, Language::Python, inner);
            } else {
                is_followed = false;
            }
        }
        if !is_found {
            self.note(format!("the module {module}, which is not among the project's files"));
        }
        is_followed
    }

    fn working_folders(&self) -> BTreeSet<PathBuf> {
        let mut folders = BTreeSet::from([self.named.folder.to_owned(), self.cwd.to_owned()]);
        folders.extend(self.entered_folders.iter().cloned());
        folders
    }

    /// A script that another starts is a part of the hook if it is in that one's folder or below it.
    ///
    /// Any other program of the project, such as its tests, changes too often to need an approval each time.
    fn is_part_of_hook(&self, script: &Path, starter: Place) -> bool {
        if self.covered.files.contains_key(&key_below(self.named.base, script)) {
            return true;
        }
        // Every file of the project is below these.
        if starter.own_folder == self.named.folder || starter.own_folder == self.named.project.root {
            return script.parent() == Some(starter.own_folder);
        }
        script.starts_with(starter.own_folder)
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
            let place = Place { own_folder, entry_folder, is_command: false, depth: 0 };
            let loads = self.loads_of(text, language, place);
            let mut lines = LineFinder { text, offset: 0, number: 1 };
            for offset in self.add(loads, language, place) {
                self.note(format!("{key}:{}", lines.line_at(offset)));
            }
        }
    }

    fn surroundings<'s>(&'s self, place: Place<'s>) -> Surroundings<'s> {
        Surroundings {
            own_folder: place.own_folder,
            entry_folder: place.entry_folder,
            working_folders: [self.named.folder, self.cwd],
            entered_folders: &self.entered_folders,
            module_folders: &self.module_folders,
            root: self.named.project.root,
            environment: self.environment,
        }
    }

    fn loads_of(&self, text: &str, language: Language, place: Place) -> Loads {
        let surroundings = self.surroundings(place);
        match language {
            Language::Shell => shell::loads(text, &surroundings),
            Language::PowerShell => shell::powershell_loads(text, &surroundings),
            Language::Python => python::loads(text, &surroundings),
            Language::JavaScript => javascript::loads(text, &surroundings),
        }
    }

    /// Returns the offset of each load that is not followed.
    fn add(&mut self, loads: Loads, language: Language, place: Place) -> BTreeSet<usize> {
        let mut not_followed = BTreeSet::from_iter(loads.unknown);
        let has_entered = add_folders(&mut self.entered_folders, loads.entered_folders);
        let has_added_modules = add_folders(&mut self.module_folders, loads.module_folders);
        if has_entered || has_added_modules {
            self.followed.clear();
        }
        for path in loads.files.iter().chain(&loads.absent) {
            self.add_file(path, Some(language), place.entry_folder);
        }
        for path in &loads.preloaded {
            self.add_file(path, Some(Language::JavaScript), place.entry_folder);
        }
        for Started { path, language, offset } in loads.started {
            let Some(path) = self.named.project.locate(path) else { continue };
            if self.is_part_of_hook(&path, place) {
                self.add_file(&path, language, &folder_of(&path));
            } else {
                not_followed.insert(offset);
            }
        }
        for code in &loads.inline {
            if !self.read_inline(code, place) {
                not_followed.insert(code.offset);
            }
        }
        not_followed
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

/// Says whether any of them was new.
pub fn add_folders(folders: &mut Vec<PathBuf>, more: Vec<PathBuf>) -> bool {
    let count = folders.len();
    for folder in more {
        if folders.len() < MOST_FOLDERS && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders.len() > count
}
