//! Finds the project root and the start folder.

use std::path::{Path, PathBuf};

use crate::model::{Error, ErrorCode, Project};

/// What the caller says of where a call happens.
#[derive(Default)]
pub struct Location {
    pub root: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    /// A folder below the root where the agent began. Its guards hold wherever the agent moves.
    pub session_start: Option<PathBuf>,
}

impl Location {
    pub fn at(root: Option<PathBuf>) -> Self {
        Self { root, ..Self::default() }
    }

    pub fn project(&self) -> Result<Project, Error> {
        let root = self.root.as_deref().map(named_root).transpose()?;
        let start = match (&self.cwd, &root) {
            (Some(cwd), _) => nearest_folder(cwd),
            (None, Some(root)) => current().ok().filter(|here| here.starts_with(root)).or(Some(root.clone())),
            (None, None) => None,
        };
        let start = start.map_or_else(current, Ok)?;
        let mut project = Project::new(root.unwrap_or_else(|| Self::root_above(&start)), start);
        self.session_start.iter().for_each(|folder| project.add_folders_down_to(folder));
        Ok(project)
    }

    /// The git root above a folder, else the folder.
    pub fn root_above(folder: &Path) -> PathBuf {
        folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder).to_owned()
    }
}

/// A root that is not there would load no guards, so it is an error.
fn named_root(root: &Path) -> Result<PathBuf, Error> {
    // The dot makes a file fail too.
    let found = root.join(".").canonicalize();
    found.map_err(|error| ErrorCode::Config.because(format!("cannot use {} as the project: {error}", root.display())))
}

fn current() -> Result<PathBuf, Error> {
    let cannot = |error| ErrorCode::Io.because(format!("cannot find the current folder ({error}); pass --project"));
    std::env::current_dir().map_err(cannot)
}

fn nearest_folder(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok()?.ancestors().find_map(|above| above.join(".").canonicalize().ok())
}
