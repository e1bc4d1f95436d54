//! The project files that an approval covers: those that a command names, and those that they load in turn.
//!
//! Every call looks for the named files again, since one may have appeared. Only `trust` reads scripts for what they
//! load. A call then checks those files by their recorded paths, which cannot change unless a covered script does.

mod contents;
mod covered;
mod mentions;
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
    project_root: &'a Path,
    /// The folder that the keys of the files are relative to.
    base: &'a Path,
    checkout: &'a Checkout,
    /// Each with the earliest version of the search that surely found it.
    files: BTreeMap<PathBuf, u32>,
    /// The hook is on an event that it can block.
    is_guard: bool,
}

impl<'a> NamedFiles<'a> {
    pub fn of(context: &LaunchContext<'a>, checkout: &'a Checkout) -> Self {
        let mut named = Self {
            launch: context.prepare().ok(),
            folder: &context.hook.source.folder,
            project_root: &context.project.root,
            base: &checkout.root,
            checkout,
            files: BTreeMap::new(),
            is_guard: context.hook.event.event.is_gate(),
        };
        let mut search = PathSearch::new(named.folder);
        if let Some(command) = context.hook.command() {
            search.add_command(&command.as_typed(), named.launch.as_ref(), named.project_root);
        }
        for (path, since) in search.found {
            if let Some(file) = named.locate(path).filter(|path| path.is_file()) {
                named.files.insert(file, since);
            }
        }
        // A command may name its scripts by their place in the main checkout, whichever worktree it runs in.
        if let Some(main) = &checkout.main_checkout
            && !named.files.is_empty()
            && named.files.keys().all(|path| !path.starts_with(&checkout.root))
        {
            named.base = main;
        }
        named
    }

    /// A path as the project has it, also when it is reached through a link from outside.
    fn locate(&self, path: PathBuf) -> Option<PathBuf> {
        let main = self.checkout.main_checkout.as_ref();
        let is_inside =
            |path: &PathBuf| path.starts_with(self.project_root) || main.is_some_and(|main| path.starts_with(main));
        if is_inside(&path) {
            return Some(path);
        }
        if path.is_file() { canonicalize(&path).ok().filter(is_inside) } else { None }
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
