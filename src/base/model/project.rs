//! Where a call happens.

use std::path::{Component, Path, PathBuf};

/// A project's folders. All paths are canonical.
#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    /// The folder that the agent is working in.
    pub start: PathBuf,
    /// The folders whose project files count, each after those above it: the root, then down to the start folder.
    pub folders: Vec<PathBuf>,
    /// When the root is in a linked git worktree, the same folder in the repository's main checkout.
    pub main_checkout: Option<PathBuf>,
    /// The payload's `cwd` when that folder is gone. `start` is then its nearest ancestor.
    pub deleted_start: Option<PathBuf>,
    /// The project where hookrun was started, with those of its folders that the agent has left behind.
    pub left_behind: Option<Box<Project>>,
}

impl Project {
    pub fn new(root: PathBuf, start: PathBuf) -> Self {
        let folders = vec![root.clone()];
        let mut project =
            Self { root, start: start.clone(), folders, main_checkout: None, deleted_start: None, left_behind: None };
        project.add_folders_down_to(&start);
        project
    }

    /// Adds `folder` and those between it and the root. A folder outside the project adds nothing.
    pub fn add_folders_down_to(&mut self, folder: &Path) {
        let Ok(below_root) = folder.strip_prefix(&self.root) else { return };
        let known = self.folders.len();
        let mut next = self.root.clone();
        for name in below_root {
            next.push(name);
            if !self.folders[..known].contains(&next) {
                self.folders.push(next.clone());
            }
        }
    }
}

/// Resolves `.` and `..` without asking the file system, since the file may not exist yet.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                clean.pop();
            }
            other => clean.push(other),
        }
    }
    clean
}
