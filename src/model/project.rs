use std::path::{Component, Path, PathBuf};

/// Where a call happens. All paths are canonical.
#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    /// The folder that the agent is working in.
    pub start: PathBuf,
    /// The folders whose project files count: the root, then each one down to the start folder.
    pub folders: Vec<PathBuf>,
}

impl Project {
    pub fn new(root: PathBuf, start: PathBuf) -> Self {
        let mut project = Self { folders: vec![root.clone()], root, start: start.clone() };
        project.add_folders_down_to(&start);
        project
    }

    pub fn add_folders_down_to(&mut self, folder: &Path) {
        let chain: Vec<&Path> = folder.ancestors().take_while(|above| above.starts_with(&self.root)).collect();
        for folder in chain.into_iter().rev() {
            if !self.folders.iter().any(|known| known == folder) {
                self.folders.push(folder.to_owned());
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
            Component::ParentDir => _ = clean.pop(),
            other => clean.push(other),
        }
    }
    clean
}
