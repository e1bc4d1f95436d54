//! The project files that an approval covers: those that a command names, and those that they load in turn.
//!
//! Every call looks for the named files again, since one may have appeared. Only `trust` reads scripts for what they
//! load. A call then checks those files by their recorded paths, which cannot change unless a covered script does.

mod contents;
mod follow;
mod interpreters;
mod javascript;
mod named;
mod python;
mod python_path;
mod shell;
mod shell_values;
mod subprocesses;
mod syntax;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use contents::{FileContents, FileHashes};
use named::Search;

use super::checkout::{key_below, path_below};
use super::{Approval, Checkout};
use crate::base::files::canonicalize;
use crate::contract::{Launch, LaunchContext};

/// The project files that a hook's command names.
pub struct NamedFiles<'a> {
    /// `None` for a hook that is not a command, or that cannot start.
    launch: Option<Launch>,
    /// The hook's project folder.
    folder: &'a Path,
    project: ProjectTree<'a>,
    /// The folder that the keys of the files are relative to.
    base: &'a Path,
    checkout: &'a Checkout,
    files: Vec<NamedFile>,
}

struct NamedFile {
    path: PathBuf,
    hash: String,
    /// An approval of format 1 would have covered it, if it had been there.
    is_in_format_1: bool,
}

/// All that an approval of a hook covers besides the hook's own fields.
#[derive(Default)]
pub struct CoveredFiles {
    pub files: BTreeMap<String, FileContents>,
    /// What a script loads by a path that is not known until it runs, each as `FILE:LINE: TEXT`.
    pub not_followed: Vec<String>,
}

/// The folders whose files came with the project.
#[derive(Clone, Copy)]
struct ProjectTree<'a> {
    root: &'a Path,
    main_checkout: Option<&'a Path>,
}

impl ProjectTree<'_> {
    fn holds(&self, path: &Path) -> bool {
        path.starts_with(self.root) || self.main_checkout.is_some_and(|main| path.starts_with(main))
    }

    /// A path as the project has it, also when it is reached through a link from outside.
    fn locate(&self, path: PathBuf) -> Option<PathBuf> {
        if self.holds(&path) {
            return Some(path);
        }
        if !path.is_file() {
            return None;
        }
        canonicalize(&path).ok().filter(|real| self.holds(real))
    }
}

impl<'a> NamedFiles<'a> {
    pub fn of(context: &LaunchContext<'a>, checkout: &'a Checkout, hashes: &FileHashes) -> Self {
        let folder = &context.hook.source.folder;
        let project = ProjectTree { root: &context.project.root, main_checkout: checkout.main_checkout.as_deref() };
        let launch = context.prepare().ok();
        let mut files = Vec::new();
        if let Some(command) = context.hook.command() {
            for (path, is_in_format_1) in Search::run(command, launch.as_ref(), folder) {
                let Some(path) = project.locate(path) else { continue };
                let Some(hash) = hashes.of(&path) else { continue };
                files.push(NamedFile { path, hash, is_in_format_1 });
            }
        }
        // A command may name its scripts by their place in the main checkout, whichever worktree it runs in.
        let is_elsewhere = |file: &NamedFile| !file.path.starts_with(&checkout.root);
        let base = match project.main_checkout {
            Some(main) if !files.is_empty() && files.iter().all(is_elsewhere) => main,
            _ => &checkout.root,
        };
        Self { launch, folder, project, base, checkout, files }
    }

    /// A file that is not as it was approved.
    pub fn changed_since(&self, approval: &Approval, hashes: &FileHashes) -> Option<PathBuf> {
        for file in &self.files {
            let key = key_below(self.base, &file.path);
            let is_changed = match approval.files.get(&key) {
                Some(approved) => *approved != file.hash,
                None if approval.is_format_1 => file.is_in_format_1 && file.path.starts_with(&self.checkout.root),
                None => true,
            };
            if is_changed {
                return Some(file.path.clone());
            }
        }
        for (key, approved) in &approval.files {
            let path = self.path_of(key);
            if hashes.of(&path).as_deref().unwrap_or(contents::ABSENT) != approved {
                return Some(path);
            }
        }
        None
    }

    pub fn are_all_in(&self, approval: &Approval) -> bool {
        self.files.iter().all(|file| approval.files.contains_key(&key_below(self.base, &file.path)))
    }

    pub fn key_of(&self, path: &Path) -> String {
        key_below(self.base, path)
    }

    pub fn path_of(&self, key: &str) -> PathBuf {
        path_below(self.base, key)
    }

    /// These files and all that they load.
    pub fn with_loaded_files(&self, hashes: &FileHashes) -> CoveredFiles {
        follow::covered_files(self, hashes)
    }
}
