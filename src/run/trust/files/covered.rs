//! Which of the files in a hook's code an approval covers, and what `trust` says of the others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::mentions::mentioned_files;
use super::named::PathSearch;
use super::{FileContents, FileHashes, NamedFiles};
use crate::base::model::text::shorten;
use crate::code::{
    CodeSearch, HookCode, HookMachine, Link, LinkKind, LinkTarget, ScriptFile, Unit, is_code, is_git_ignored,
    matching_files,
};
use crate::contract::Launch;
use crate::process::{Language, Program};
use crate::shell;

/// Every call hashes them all.
const MOST_FILES: usize = 500;
/// Installed packages are too many to hash on every call.
const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

/// All that an approval of a hook covers besides the hook's own fields.
#[derive(Default)]
pub struct CoveredFiles {
    pub files: BTreeMap<String, FileContents>,
    /// What it may run and is not covered, mostly as `FILE:LINE: TEXT`.
    pub not_followed: BTreeSet<String>,
    /// The files that it reads or may use and that are not covered, each with the reason.
    pub not_covered: BTreeSet<String>,
}

struct Coverage<'a> {
    named: &'a NamedFiles<'a>,
    hashes: &'a FileHashes,
    covered: CoveredFiles,
}

impl NamedFiles<'_> {
    /// These files and all that they load.
    pub fn with_loaded_files(&self, hashes: &FileHashes) -> CoveredFiles {
        let mut coverage = Coverage { named: self, hashes, covered: CoveredFiles::default() };
        let mut paths: BTreeSet<PathBuf> = self.files.keys().cloned().collect();
        if let Some(launch) = &self.launch {
            for folder in BTreeSet::from([self.folder, &launch.cwd]) {
                let mut code = coverage.search(launch, folder, &paths);
                // Where the command's own code cannot be followed, every script that it spells out may run.
                if code.links.iter().any(|link| is_lost(link) && code.units[link.from].is_in_config) {
                    let mut spelled = PathSearch::new(self.folder);
                    spelled.add_spelled_programs(&code.units[0].source.text, &[], 0);
                    paths.extend(spelled.found.into_keys().filter(|path| path.is_file()));
                    code = coverage.search(launch, folder, &paths);
                }
                let is_posix =
                    !matches!(launch.program, Program::Script { language: Language::PowerShell | Language::Cmd, .. });
                coverage.add(&code, is_posix);
            }
        }
        for path in paths.into_iter().filter_map(|path| self.locate(path)) {
            coverage.cover(&path);
        }
        coverage.covered
    }
}

/// Whether it may run code that is not known. Node may give a missing module any of several endings.
fn is_lost(link: &Link) -> bool {
    let is_a_missing_module = link.kind == LinkKind::Imports && matches!(link.target, LinkTarget::Missing(_));
    is_a_missing_module || (link.runs_code() && link.target == LinkTarget::Unknown)
}

impl Coverage<'_> {
    fn search(&self, launch: &Launch, folder: &Path, scripts: &BTreeSet<PathBuf>) -> HookCode {
        let project_root = self.named.project_root;
        let machine = HookMachine { environment: &launch.environment, folder, project_root, decides_tests: false };
        let open = |code: &HookCode, link: &Link| -> Option<Rc<ScriptFile>> {
            let path = self.named.locate(link.path()?.to_owned())?;
            let is_wanted =
                !is_installed(&path) && (scripts.contains(&path) || self.is_part_of_hook(code, link, &path));
            if is_wanted { self.hashes.script(link.path()?) } else { None }
        };
        let scripts: Vec<PathBuf> = scripts.iter().filter(|path| is_code(path)).cloned().collect();
        CodeSearch { machine, hook_folder: self.named.folder, open: &open }.run(&launch.program, &scripts)
    }

    /// A script that another one starts is a part of the hook if it is in that one's folder or below it. Any other
    /// program of the project, such as its tests, changes too often to need an approval each time.
    fn is_part_of_hook(&self, code: &HookCode, link: &Link, path: &Path) -> bool {
        let starter = &code.units[link.from];
        if starter.is_in_config || !matches!(link.kind, LinkKind::Starts | LinkKind::Interprets) {
            return true;
        }
        path.parent() == Some(&starter.folder) || (path.starts_with(&starter.folder) && !self.is_at_the_top(starter))
    }

    /// Whether every file of the project is below its folder.
    fn is_at_the_top(&self, unit: &Unit) -> bool {
        unit.folder == self.named.folder || unit.folder == self.named.project_root
    }

    fn add(&mut self, code: &HookCode, is_posix: bool) {
        let written = code.written_files();
        for link in code.links.iter().filter(|link| is_posix || link.from != 0) {
            let path = link.path().and_then(|path| self.named.locate(path.to_owned()));
            let is_there = matches!(link.target, LinkTarget::File(_));
            let is_read = link.kind == LinkKind::Reads;
            match path {
                _ if is_read && !self.named.is_guard => {}
                _ if is_lost(link) || (is_read && link.target == LinkTarget::Unknown) => self.note_place(code, link),
                Some(path) if is_read => self.add_data(code, link, &path, written.contains(&*path)),
                // A file that appears there later would run unseen, unless the hook makes it itself.
                Some(path) if link.runs_code() && !is_there => {
                    let is_for_a_script =
                        !code.units[link.from].is_in_config && self.is_part_of_hook(code, link, &path);
                    if path.is_dir() {
                        self.note_place(code, link);
                    } else if is_for_a_script && !written.contains(&*path) {
                        self.cover(&path);
                    }
                }
                Some(path) if link.runs_code() => self.add_script(code, link, &path),
                _ => {}
            }
        }
        self.note_mentions(code);
    }

    /// Names each file that a script mentions and no link leads to. It may be a mere pattern, so it is not covered.
    fn note_mentions(&mut self, code: &HookCode) {
        let linked: BTreeSet<&Path> = code.links.iter().filter_map(Link::path).collect();
        let mut scripts: Vec<&Unit> = code.units.iter().filter(|unit| !unit.is_in_config).collect();
        scripts.sort_by_key(|unit| unit.folder.as_os_str());
        for units in scripts.chunk_by(|one, other| one.folder == other.folder) {
            for path in mentioned_files(units, self.is_at_the_top(units[0])) {
                let is_known = linked.contains(&*path) || self.named.files.contains_key(&path);
                if !is_known && (self.named.is_guard || is_code(&path)) {
                    self.covered.not_covered.insert(self.named.key_of(&path) + ": a script names it, and may use it");
                }
            }
        }
    }

    fn add_script(&mut self, code: &HookCode, link: &Link, path: &Path) {
        if link.unit.is_none() && !self.is_part_of_hook(code, link, path) {
            return self.note_place(code, link);
        }
        self.cover(path);
        let why = match link.unit {
            _ if is_installed(path) => "what an installed package loads",
            None => "it is too large to read, or is not text",
            Some(unit)
                if link.kind == LinkKind::Starts && code.units[unit].source.language == shell::CodeLanguage::Other =>
            {
                "what a script in this language loads"
            }
            Some(_) => return,
        };
        self.covered.not_followed.insert(format!("{}: {why}", self.named.key_of(path)));
    }

    /// A guard is as good as its rules, so these are covered. Its state and its caches change as it runs.
    fn add_data(&mut self, code: &HookCode, link: &Link, path: &Path, is_written: bool) {
        let (reader, key) = (&code.units[link.from], self.named.key_of(path));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // An absent name with no dot is mostly the value of an option, as in `head -n 5`.
        let is_absent = !path.exists() && name.contains('.') && !name.contains('*');
        if !(is_absent || path.is_file()) || self.named.files.contains_key(path) {
            return;
        }
        let checkout = self.named.checkout;
        let top = checkout.git.as_ref().map_or(self.named.project_root, |git| &git.top);
        let why = if is_written {
            "the guard also writes it"
        } else if !reader.is_in_config && !path.starts_with(&reader.folder) {
            "it is outside the folder of the script that reads it"
        } else if is_git_ignored(path, top, checkout.main_checkout.as_deref().unwrap_or(top)) {
            "git ignores it"
        } else if is_absent && (!path.parent().is_some_and(Path::is_dir) || self.may_be_written(code, reader, &name)) {
            "it is not there, and a hook may write it"
        } else {
            return self.cover(path);
        };
        self.covered.not_covered.insert(format!("{key}: {why}"));
    }

    /// Whether this hook writes to a path that is not known, or another script beside the reader has a file's name.
    fn may_be_written(&self, code: &HookCode, reader: &Unit, name: &str) -> bool {
        let others = matching_files(&reader.folder.join("*"));
        let others = others.iter().filter(|other| code.files().all(|own| own.path() != *other));
        code.links.iter().any(|link| link.kind == LinkKind::Writes && link.target == LinkTarget::Unknown)
            || others.filter_map(|other| self.hashes.contents(other)?.text).any(|text| text.contains(name))
    }

    fn cover(&mut self, path: &Path) {
        if self.covered.files.len() >= MOST_FILES && !self.named.files.contains_key(path) {
            self.covered.not_followed.insert(format!("what is loaded beyond the first {MOST_FILES} files"));
            return;
        }
        let contents = self.hashes.contents(path).unwrap_or_else(FileContents::absent);
        self.covered.files.insert(self.named.key_of(path), contents);
    }

    /// Code that is written inside other code is named by its place there.
    fn note_place<'c>(&mut self, code: &'c HookCode, mut link: &'c Link) {
        while let Unit { file: None, link: Some(outer), .. } = &code.units[link.from] {
            link = &code.links[*outer];
        }
        let unit = &code.units[link.from];
        let start = code.step(link).map_or(link.at.start, |step| step.command.span.start.min(link.at.start));
        let rest = shorten(unit.source.text.get(start..).unwrap_or_default(), 120);
        let text = rest.lines().next().unwrap_or_default().trim();
        let place = match &unit.file {
            Some(file) => format!("{}:{}", self.named.key_of(file.path()), file.document.line(start)),
            None => "the command".to_owned(),
        };
        if self.covered.not_followed.len() < MOST_FILES {
            self.covered.not_followed.insert(format!("{place}: {text}"));
        }
    }
}

fn is_installed(path: &Path) -> bool {
    path.iter().any(|name| PACKAGE_FOLDERS.iter().any(|folder| name == *folder))
}
