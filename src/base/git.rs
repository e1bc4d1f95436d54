//! What git's own files say about a folder. Starting git would cost more than the rest of a call.

use std::path::{Path, PathBuf};

use crate::base::files::{FileId, canonicalize, read_regular};
use crate::base::model::normalize;

/// git's pointer files hold one line, and `.gitmodules` a few for each submodule.
const LARGEST_FILE: u64 = 1 << 20;

/// A folder that has a `.git`.
#[derive(Clone, Debug)]
pub struct GitCheckout {
    pub top: PathBuf,
    /// Where its `HEAD` is: `.git` itself, or the folder that a `.git` file names.
    git_folder: PathBuf,
    has_pointer: bool,
}

impl GitCheckout {
    pub fn at(folder: &Path) -> Option<Self> {
        let dot_git = folder.join(".git");
        // git passes over a folder with no `HEAD`.
        let is_file = dot_git.join("HEAD").symlink_metadata().is_err();
        if is_file && !dot_git.is_file() {
            return None;
        }
        let named = if is_file { pointer_in(&dot_git, folder) } else { None };
        Some(Self { top: folder.to_owned(), has_pointer: named.is_some(), git_folder: named.unwrap_or(dot_git) })
    }

    /// The nearest checkout that holds `folder`.
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    /// The full name of the branch that is checked out, such as `refs/heads/main`.
    pub fn branch(&self) -> Option<String> {
        let head = text_of(&self.git_folder.join("HEAD"))?;
        let name = head.strip_prefix("ref:")?.trim();
        // A repository that keeps its refs in a reftable has this placeholder on every branch.
        if name == "refs/heads/.invalid" { None } else { Some(name.to_owned()) }
    }

    /// Whether something has been checked out since a file was written.
    pub fn has_switched_since(&self, file: &Path) -> bool {
        let written = |path: &Path| path.metadata().and_then(|metadata| metadata.modified());
        matches!((written(&self.git_folder.join("HEAD")), written(file)), (Ok(head), Ok(file)) if head > file)
    }

    /// The checkout that this one is a submodule of.
    pub fn superproject(&self) -> Option<Self> {
        let outer = Self::around(self.top.parent()?)?;
        let is_kept_there = self.git_folder.starts_with(outer.git_folder.join("modules"));
        // `git submodule add` leaves the `.git` folder of an existing clone in place, so the list counts too.
        if is_kept_there || lists_submodule(&outer.top, &self.top) { Some(outer) } else { None }
    }

    /// This checkout or, for a submodule, the outermost superproject.
    pub fn outermost(mut self) -> Self {
        while let Some(outer) = self.superproject() {
            self = outer;
        }
        self
    }

    /// For a linked worktree, the top of the main checkout. A bare repository's own folder stands in for that.
    ///
    /// An archive can bring any `.git` file, so the repository's own record must point back here.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        if !self.has_pointer {
            return None;
        }
        let record = canonicalize(&self.git_folder).ok()?;
        let repository = record.parent().filter(|folder| folder.ends_with("worktrees"))?.parent()?;
        if FileId::of_path(&recorded_worktree(&record)?)? != FileId::of_path(&self.top)? {
            return None;
        }
        if repository.ends_with(".git") {
            return repository.parent().map(Path::to_owned);
        }
        // Without this, a folder named `worktrees` among a project's files would pass for the project's own record.
        if !repository.join("HEAD").is_file() || repository.join(".git").exists() {
            return None;
        }
        Some(configured_checkout(repository).unwrap_or_else(|| repository.to_owned()))
    }

    /// The folder that stands for this one in all worktrees of its repository, or of its superproject's.
    pub fn shared_top(&self) -> PathBuf {
        if !self.has_pointer {
            return self.top.clone();
        }
        if let Some(main) = self.main_checkout() {
            return main;
        }
        match self.superproject() {
            Some(outer) => outer.moved_to(&outer.shared_top(), &self.top),
            None => self.top.clone(),
        }
    }

    /// Where a path of this checkout is in another checkout.
    pub fn moved_to(&self, other_top: &Path, path: &Path) -> PathBuf {
        moved_to(other_top, path, &self.top)
    }

    /// The tops of all linked worktrees of this checkout's repository.
    pub fn linked_worktrees(&self) -> Vec<PathBuf> {
        let records = match self.git_folder.parent() {
            Some(records) if self.main_checkout().is_some() => records.to_owned(),
            _ => self.git_folder.join("worktrees"),
        };
        let Ok(entries) = records.read_dir() else { return Vec::new() };
        entries.flatten().filter_map(|entry| recorded_worktree(&entry.path())).collect()
    }
}

/// Where a path below `top` is in another checkout.
pub fn moved_to(other_top: &Path, path: &Path, top: &Path) -> PathBuf {
    other_top.iter().chain(path.strip_prefix(top).unwrap_or(Path::new(""))).collect()
}

/// The git root as a host sees it. Inside a submodule that is the submodule, where hookrun goes on to the superproject.
pub fn root_for_host(start: &Path) -> PathBuf {
    GitCheckout::around(start).map_or_else(|| start.to_owned(), |checkout| checkout.top)
}

fn text_of(path: &Path) -> Option<String> {
    let (bytes, _) = read_regular(path, LARGEST_FILE).ok()??;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The folder that a `.git` file names.
fn pointer_in(dot_git: &Path, top: &Path) -> Option<PathBuf> {
    let text = text_of(dot_git)?;
    Some(normalize(&top.join(text.strip_prefix("gitdir:")?.trim())))
}

/// The worktree that a record in `.git/worktrees` is for.
fn recorded_worktree(record: &Path) -> Option<PathBuf> {
    let dot_git = record.join(text_of(&record.join("gitdir"))?.trim());
    canonicalize(dot_git.parent()?).ok()
}

/// The checkout of a repository that is kept apart from it, as a submodule's is. Each must name the other.
fn configured_checkout(repository: &Path) -> Option<PathBuf> {
    let config = text_of(&repository.join("config"))?;
    let top = canonicalize(&repository.join(values_of(&config, "worktree").next()?)).ok()?;
    let named = FileId::of_path(&GitCheckout::at(&top)?.git_folder)?;
    if named == FileId::of_path(repository)? { Some(top) } else { None }
}

fn lists_submodule(superproject: &Path, folder: &Path) -> bool {
    let Some(text) = text_of(&superproject.join(".gitmodules")) else { return false };
    values_of(&text, "path").any(|path| superproject.join(path) == folder)
}

/// The values of a key in any section of one of git's config files.
fn values_of<'t>(config: &'t str, key: &'t str) -> impl Iterator<Item = &'t str> {
    let entries = config.lines().filter_map(|line| line.split_once('='));
    entries.filter(move |(name, _)| name.trim() == key).map(|(_, value)| value.trim().trim_matches('"'))
}
