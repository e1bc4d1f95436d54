//! The part of a project that has approvals of its own, and how the store names its paths.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::base::git::GitCheckout;
use crate::base::model::{Project, join_relative};

/// A project's root, or a submodule or other repository below it.
#[derive(Clone, Debug)]
pub struct Checkout {
    pub root: PathBuf,
    /// When `root` is in a linked worktree, the same folder in the main checkout.
    pub main_checkout: Option<PathBuf>,
    /// The git checkout that holds `root`.
    pub(super) git: Option<GitCheckout>,
}

impl Checkout {
    /// The checkouts that hold the project's folders, each after those around it.
    pub fn all_of(project: &Project) -> Vec<Self> {
        let mut all = vec![Self::at_root(project)];
        for folder in project.folders.iter().filter(|folder| **folder != project.root) {
            if let Some(git) = GitCheckout::at(folder) {
                all.push(Self { root: folder.clone(), main_checkout: git.main_checkout(), git: Some(git) });
            }
        }
        all
    }

    pub fn at_root(project: &Project) -> Self {
        let git = GitCheckout::around(&project.root);
        Self { root: project.root.clone(), main_checkout: project.main_checkout.clone(), git }
    }

    /// A checkout that may have been at a folder which is now gone.
    pub fn deleted(folder: &Path) -> Self {
        Self { root: folder.to_owned(), main_checkout: None, git: None }
    }

    /// The store's name for a path. It is the same in every worktree.
    pub fn key(&self, path: &Path) -> String {
        match &self.main_checkout {
            Some(main) if !path.starts_with(&self.root) => key_below(main, path),
            _ => key_below(&self.root, path),
        }
    }

    /// The path in this checkout that a key names.
    pub fn path(&self, key: &str) -> PathBuf {
        path_below(&self.root, key)
    }

    /// The folder that stands for `root` in all worktrees.
    pub fn shared_root(&self) -> PathBuf {
        match (&self.main_checkout, &self.git) {
            (Some(main), _) => main.clone(),
            (None, Some(git)) => git.moved_to(&git.shared_top(), &self.root),
            (None, None) => self.root.clone(),
        }
    }
}

/// A path relative to `folder`, with `/` on every system. One that is not below it stays absolute.
pub(super) fn key_below(folder: &Path, path: &Path) -> String {
    let key = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
    if MAIN_SEPARATOR == '/' { key.into_owned() } else { key.replace(MAIN_SEPARATOR, "/") }
}

pub(super) fn path_below(folder: &Path, key: &str) -> PathBuf {
    if Path::new(key).is_absolute() {
        return Path::new(key).components().collect();
    }
    if !key.contains(char::REPLACEMENT_CHARACTER) {
        return join_relative(folder, key);
    }
    // The key has lost the bytes of a name that is not UTF-8, so each name is looked up in its folder.
    let mut path = folder.to_owned();
    for name in key.split('/') {
        let mut names = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
        let real_name = names.find(|real| real.to_string_lossy() == name);
        path.push(real_name.unwrap_or_else(|| name.into()));
    }
    path
}
