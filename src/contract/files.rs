//! The file system, as a dialect sees it while it looks for its files.

use std::collections::HashSet;
use std::fs::FileType;
use std::path::{Path, PathBuf};

use super::{Active, ConfigFile, Dialect, Source};
use crate::base::document::{Document, Finding, Impact};
use crate::base::model::{Code, Environment, Project, Scope, join_relative};

pub trait Files {
    fn environment(&self) -> &Environment;

    fn project(&self) -> &Project;

    /// Whether to read what cannot run too, such as a plugin that is switched off.
    fn is_thorough(&self) -> bool;

    /// The subagent and skills whose front matter a call needs. A thorough load reads that of all the others too.
    fn active(&self) -> &Active;

    /// Whether another dialect's hooks are loaded beside this one's.
    fn is_selected(&self, dialect: &Dialect) -> bool;

    /// A source of the dialect that is being discovered, with the project root as its folder.
    fn source(&self, path: PathBuf, scope: Scope) -> Source;

    /// Reads a file of hooks. `None` when it is absent, or was read before.
    fn load(&mut self, source: Source) -> Option<&mut ConfigFile>;

    /// Reads a file that says where hooks are. `None` when it is absent; `Null` when it is bad, which is reported.
    fn peek(&mut self, path: PathBuf) -> Option<serde_json::Value>;

    /// The text of a file that is no config. `None` when it cannot be read.
    fn text_of(&self, path: &Path) -> Option<String>;

    /// What is at a path, without following a link there.
    fn file_type(&self, path: &Path) -> Option<FileType>;

    fn real_path(&self, path: &Path) -> Option<PathBuf>;

    /// The entries of a folder, by name.
    fn children(&mut self, folder: &Path) -> Vec<PathBuf>;

    /// The entries of a folder that have `marker` inside them, by name.
    fn children_with(&mut self, folder: &Path, marker: &str) -> Vec<PathBuf>;

    /// Records a fault of something that is not read as a file of hooks.
    fn report(&mut self, scope: Scope, finding: Finding);

    /// Passes on a folder that is normally below the home folder. `None` means that there is no home, which is reported.
    fn require_home(&mut self, folder: Option<PathBuf>) -> Option<PathBuf>;

    /// This dialect's files so far.
    fn loaded(&self) -> &[ConfigFile];

    /// Whether anything is at the path, even a link that leads nowhere.
    fn exists(&self, path: &Path) -> bool {
        self.file_type(path).is_some()
    }

    /// Reports a plugin that is on, and whose hooks cannot be found.
    fn report_lost(&mut self, path: &Path, message: &str, help: &str) {
        let finding = Finding::error(Code::BadPlugin, &Document::new(path, b""), 0..0, message, help);
        self.report(Scope::Plugin, finding.with_impact(Impact::Lost));
    }

    /// Names hooks that the agent runs and hookrun does not.
    fn mention(&mut self, path: &Path, message: &str, help: &str) {
        let mut finding = Finding::error(Code::Unsupported, &Document::new(path, b""), 0..0, message, help);
        finding.warning();
        let scope = if path.starts_with(&self.project().root) { Scope::Project } else { Scope::User };
        self.report(scope, finding.with_impact(Impact::Notice));
    }

    fn add(&mut self, path: PathBuf, scope: Scope) {
        self.load(self.source(path, scope));
    }

    fn add_in_home(&mut self, path: &str) {
        if let Some(path) = self.in_home(path) {
            self.add(path, Scope::User);
        }
    }

    /// Reads these files in each folder of the project.
    fn add_in_project(&mut self, paths: &[&str]) {
        for folder in self.project().folders.clone() {
            for path in paths {
                self.add_in_folder(join_relative(&folder, path), &folder);
            }
        }
    }

    /// Reads a project file whose hooks have `folder` as their project directory.
    fn add_in_folder(&mut self, path: PathBuf, folder: &Path) {
        self.load(self.source(path, Scope::Project).in_folder(folder));
    }

    fn in_home(&mut self, path: &str) -> Option<PathBuf> {
        let below_home = self.environment().home().map(|home| join_relative(home, path));
        self.require_home(below_home)
    }

    /// The files with an ending in a folder and its subfolders, to `depth` levels in all.
    fn files_below(&mut self, folder: &Path, ending: &str, depth: usize) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut entered = HashSet::new();
        let mut pending = vec![(folder.to_owned(), 0)];
        while let Some((path, level)) = pending.pop() {
            if level > 0 && has_ending(&path, ending) && !is_companion(&path) {
                found.push(path);
            } else if level < depth && !path.ends_with("node_modules") && !path.ends_with(".git") {
                // Links may lead in a circle, or up to a folder that holds everything.
                let is_link = level > 0 && self.file_type(&path).is_some_and(|kind| kind.is_symlink());
                if is_link
                    && let (Some(target), Some(top)) = (self.real_path(&path), self.real_path(folder))
                    && (top.starts_with(&target) || !entered.insert(target))
                {
                    continue;
                }
                pending.extend(self.children(&path).into_iter().rev().map(|child| (child, level + 1)));
            }
        }
        found
    }

    /// The `.json` files of a folder, by name.
    fn json_children(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut children = self.children(folder);
        children.retain(|path| has_ending(path, "json") && !is_companion(path));
        children
    }
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found == ending)
}

/// Editors and macOS leave hidden companions such as `._guard.json` beside a file.
pub fn is_companion(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b"._") || name.starts_with(b".#")
}
