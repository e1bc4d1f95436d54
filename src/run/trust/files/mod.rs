//! The project files that an approval covers: those that a command names, and those that they load in turn.
//!
//! Every call looks for the named files again, since one may have appeared. Only `trust` reads scripts for what they
//! load. A call then checks those files by their recorded paths, which cannot change unless a covered script does.

mod contents;
mod covered;
mod named;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use contents::{FileContents, FileHashes};
use named::PathSearch;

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
    /// Each with the earliest version of the search that surely found it.
    files: BTreeMap<PathBuf, u32>,
    /// The hook is on an event that it can block.
    is_guard: bool,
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
    pub fn of(context: &LaunchContext<'a>, checkout: &'a Checkout) -> Self {
        let folder = &context.hook.source.folder;
        let project = ProjectTree { root: &context.project.root, main_checkout: checkout.main_checkout.as_deref() };
        let launch = context.prepare().ok();
        let mut search = PathSearch::new(folder);
        if let Some(command) = context.hook.command() {
            search.add_command(&command.as_typed(), launch.as_ref(), project.root);
        }
        let located = search.found.into_iter().filter_map(|(path, since)| Some((project.locate(path)?, since)));
        let files: BTreeMap<PathBuf, u32> = located.filter(|(path, _)| path.is_file()).collect();
        // A command may name its scripts by their place in the main checkout, whichever worktree it runs in.
        let is_elsewhere = |path: &PathBuf| !path.starts_with(&checkout.root);
        let base = match project.main_checkout {
            Some(main) if !files.is_empty() && files.keys().all(is_elsewhere) => main,
            _ => &checkout.root,
        };
        Self { launch, folder, project, base, checkout, files, is_guard: context.hook.event.event.is_gate() }
    }

    /// A file that is not as it was approved.
    pub fn changed_since(&self, approval: &Approval, hashes: &FileHashes) -> Option<PathBuf> {
        for (path, since) in &self.files {
            // The first search did not look outside the checkout.
            let since = if path.starts_with(&self.checkout.root) { *since } else { 2.max(*since) };
            if !approval.files.contains_key(&self.key_of(path)) && approval.knew_search(since) {
                return Some(path.clone());
            }
        }
        for (key, approved) in &approval.files {
            let path = self.path_of(key);
            let is_untouched =
                approval.stamps.get(key).is_some_and(|stamp| contents::stamp(&path).as_ref() == Some(stamp));
            if !is_untouched && hashes.contents(&path).unwrap_or_else(FileContents::absent).hash != *approved {
                return Some(path);
            }
        }
        None
    }

    pub fn are_all_in(&self, approval: &Approval) -> bool {
        self.files.keys().all(|path| approval.files.contains_key(&self.key_of(path)))
    }

    pub fn key_of(&self, path: &Path) -> String {
        key_below(self.base, path)
    }

    pub fn path_of(&self, key: &str) -> PathBuf {
        path_below(self.base, key)
    }
}
