//! Finds the project root and the start folder.

use std::io;
use std::path::{Path, PathBuf};

use crate::base::files::canonicalize;
use crate::base::git::GitCheckout;
use crate::base::model::{Error, ErrorCode, Project, normalize};

/// What the caller says of where a call happens.
#[derive(Default)]
pub struct Location {
    pub root: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    /// A folder below the root where the agent began. Its guards hold wherever the agent moves.
    pub session_start: Option<PathBuf>,
}

/// The folder that the agent is working in.
struct Start {
    folder: PathBuf,
    /// The folder that was named, if it is gone and `folder` is its nearest ancestor.
    deleted: Option<PathBuf>,
}

impl Location {
    pub fn at(root: Option<PathBuf>) -> Self {
        Self { root, ..Self::default() }
    }

    pub fn project(&self) -> Result<Project, Error> {
        let mut project = self.project_of_start()?;
        let has_moved = |here: &PathBuf| !project.folders.contains(here);
        if self.root.is_none() && self.cwd.is_some() && current_folder().as_ref().is_ok_and(has_moved) {
            Self::default().leave_behind_for(&mut project)?;
        }
        Ok(project)
    }

    /// Records that the agent has come to `project` from here, so that the guards of this place follow it.
    pub fn leave_behind_for(&self, project: &mut Project) -> Result<(), Error> {
        let mut left = self.project_of_start()?;
        left.add_folders_down_to(&project.start);
        left.folders.retain(|folder| !project.folders.contains(folder));
        project.left_behind = Some(Box::new(left));
        Ok(())
    }

    fn project_of_start(&self) -> Result<Project, Error> {
        let named_root = self.root.as_deref().map(existing_root).transpose()?;
        let start = self.start(named_root.as_deref())?;
        let (root, checkout) = match named_root {
            Some(root) => (root.clone(), GitCheckout::around(&root)),
            None => nearest_root(&start.folder),
        };

        let mut project = Project::new(root, start.folder);
        project.deleted_start = start.deleted;
        if let Some(checkout) = checkout {
            project.main_checkout = checkout.main_checkout().map(|main| checkout.moved_to(&main, &project.root));
        }
        if let Some(folder) = &self.session_start {
            project.add_folders_down_to(folder);
        }
        Ok(project)
    }

    fn start(&self, named_root: Option<&Path>) -> Result<Start, Error> {
        if let Some(start) = self.cwd.as_deref().and_then(nearest_folder) {
            return Ok(match (named_root, &start.deleted) {
                // A folder that is neither here nor in the project is one that only the tools see, as in a container.
                (Some(root), Some(absent)) if !absent.starts_with(root) => Start { folder: root.into(), deleted: None },
                _ => start,
            });
        }
        let folder = match (current_folder(), named_root) {
            (Ok(here), Some(root)) if here.starts_with(root) => here,
            (_, Some(root)) => root.to_owned(),
            (here, None) => here?,
        };
        Ok(Start { folder, deleted: None })
    }

    /// The root of the repository around a folder, else the folder. Above a submodule it is the superproject's.
    pub fn root_above(folder: &Path) -> PathBuf {
        nearest_root(folder).0
    }
}

/// The root for a folder, and the checkout that holds that root. A jj repository need not have a `.git`,
/// and may lie in a git repository, such as a home folder that is kept in git.
fn nearest_root(folder: &Path) -> (PathBuf, Option<GitCheckout>) {
    let checkout = GitCheckout::around(folder);
    let mut below_git = folder.ancestors().take_while(|above| checkout.as_ref().is_none_or(|git| git.top != *above));
    if let Some(root) = below_git.find(|above| above.join(".jj").is_dir()) {
        return (root.to_owned(), checkout);
    }
    let outermost = checkout.map(GitCheckout::outermost);
    (outermost.as_ref().map_or(folder, |git| &git.top).to_owned(), outermost)
}

/// A root that is not there would load no guards, so it is an error.
fn existing_root(root: &Path) -> Result<PathBuf, Error> {
    canonical_folder(root)
        .map_err(|error| ErrorCode::Config.because(format!("cannot use {} as the project: {error}", root.display())))
}

fn canonical_folder(path: &Path) -> io::Result<PathBuf> {
    let real = canonicalize(path)?;
    if real.is_dir() { Ok(real) } else { Err(io::ErrorKind::NotADirectory.into()) }
}

fn current_folder() -> Result<PathBuf, Error> {
    let mut here = std::env::current_dir();
    // Only Windows keeps a link, or a short name such as `PROGRA~1`, in the current folder's path.
    if cfg!(windows) {
        here = here.and_then(|folder| canonicalize(&folder));
    }
    here.map_err(|error| ErrorCode::Io.because(format!("cannot find the current folder ({error}); pass --project")))
}

fn nearest_folder(path: &Path) -> Option<Start> {
    let path = std::path::absolute(path).ok()?;
    for above in path.ancestors() {
        let Ok(folder) = canonical_folder(above) else { continue };
        let rest = path.strip_prefix(above).ok()?;
        let deleted = if above == path { None } else { Some(normalize(&folder.join(rest))) };
        return Some(Start { folder, deleted });
    }
    None
}
