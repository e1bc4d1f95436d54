//! From a path as a caller wrote it to the file that will really be touched.

use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};

use super::links::LinkWalk;
use crate::base::model::{Project, normalize};

/// The folders that give a call's paths their meaning.
#[derive(Clone, Debug, Default)]
pub struct Places {
    /// The project's root, spelled as in the variables that hooks get. It has no link in it.
    pub root: PathBuf,
    /// Where a relative path starts.
    pub cwd: PathBuf,
    /// As the environment spells it.
    pub home: Option<PathBuf>,
    /// Where the tools see the root, if they run elsewhere, as in a container.
    pub workspace: Option<PathBuf>,
    /// Folders that the caller may take in place of `cwd`, without saying so.
    pub other_cwds: Vec<PathBuf>,
    /// `home` with its links followed, which every file of a patch needs.
    pub real_home: OnceCell<PathBuf>,
}

impl Places {
    /// `cwd` is the payload's, which may lead through links.
    pub fn new(project: &Project, cwd: Option<&Path>, home: Option<&Path>) -> Self {
        let mut places = Self { cwd: project.start.clone(), home: home.map(Path::to_owned), ..Self::at(&project.root) };
        let Some(cwd) = cwd.filter(|cwd| cwd.is_absolute() && *cwd != project.start) else { return places };
        let cwd = normalize(cwd);
        let cwd = places.with_real_root(&cwd).unwrap_or(cwd);
        // A link from outside to a folder of the project would hide from a guard that the call is in the project.
        if cwd.starts_with(&project.root) || !project.start.starts_with(&project.root) || !cwd.exists() {
            places.cwd = cwd;
        }
        places
    }

    /// For a call outside any project.
    pub fn at(cwd: &Path) -> Self {
        Self { root: cwd.to_owned(), cwd: cwd.to_owned(), ..Self::default() }
    }

    /// `~/a` as a path below the home folder.
    pub fn in_home(&self, path: &str) -> Option<PathBuf> {
        let below_home = Path::new(path).strip_prefix("~").ok()?;
        Some(self.home.as_ref()?.join(below_home))
    }

    /// The path from the top, without `.` and `..`, and with its links still in it.
    pub fn absolute(&self, path: &str) -> PathBuf {
        normalize(&self.joined(path))
    }

    /// The path from the top, with its `..` still in it.
    pub fn joined(&self, path: &str) -> PathBuf {
        self.in_home(path).unwrap_or_else(|| self.cwd.join(path))
    }

    /// A path below the root, whether or not it starts with a slash.
    pub(super) fn below_root(&self, path: &str) -> PathBuf {
        let names =
            Path::new(path).components().filter(|name| !matches!(name, Component::Prefix(_) | Component::RootDir));
        self.root.components().chain(names).collect()
    }

    /// Where a path of the tools' is on this machine. `None` when it is the same to both.
    pub(super) fn out_of_workspace(&self, path: &str) -> Option<PathBuf> {
        let workspace = self.workspace.as_ref().filter(|_| self.in_home(path).is_none())?;
        let cwd = self.cwd.strip_prefix(&self.root).map_or_else(|_| self.cwd.clone(), |below| workspace.join(below));
        let in_tools_view = cwd.join(path);
        let normalized = normalize(&in_tools_view);
        let Ok(inside) = normalized.strip_prefix(workspace) else { return Some(normalized) };
        let real = self.root.join(inside);
        // Where `..` leads depends on the links before it, so it stays in the path if it can.
        let with_dots = in_tools_view.strip_prefix(workspace).map(|inside| self.root.join(inside));
        Some(with_dots.ok().filter(|path| normalize(path) == real).unwrap_or(real))
    }

    /// The outermost folder above `cwd` that is not on this machine, when that shows that the tools run elsewhere.
    pub(super) fn unmapped_folder(&self) -> Option<&Path> {
        if self.workspace.is_some() || self.cwd.starts_with(&self.root) {
            return None;
        }
        self.cwd.ancestors().take_while(|folder| !folder.exists()).last()
    }

    /// An absolute path that reaches the project under another spelling, with the root spelled as hooks know it.
    pub fn with_real_root(&self, path: &Path) -> Option<PathBuf> {
        // `starts_with` alone takes `c:` for `C:`, and a guard that compares text does not.
        let has_same_letters =
            path.as_os_str().as_encoded_bytes().starts_with(self.root.as_os_str().as_encoded_bytes());
        if path.is_relative() || (has_same_letters && path.starts_with(&self.root)) {
            return None;
        }
        let mut walk = LinkWalk::default();
        let mut components = path.components();
        while let Some(component) = components.next() {
            walk.step(component);
            if walk.real == self.root {
                return Some(self.root.components().chain(components).collect());
            }
        }
        None
    }

    /// An absolute path with every link followed. The file does not have to exist.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.root) {
            Ok(below_root) => LinkWalk::follow(&self.root, below_root),
            Err(_) => LinkWalk::follow(Path::new(""), path),
        }
    }

    /// The paths that `path` leads to through links, and that a guard would not see in `path` itself.
    pub fn link_targets(&self, path: &str) -> Vec<PathBuf> {
        let joined = self.joined(path);
        let absolute = normalize(&joined);
        let mut targets = self.spellings(self.resolve(&absolute));
        // Some tools take `..` out first. The others leave it to the system, which follows the link before it.
        if joined != absolute {
            let others = self.spellings(self.resolve(&joined));
            targets.retain(|target| !others.contains(target));
            targets.extend(others);
        }
        let shown = self.with_real_root(&absolute).unwrap_or(absolute);
        targets.retain(|target| *target != shown);
        targets
    }

    /// A real path as guards know it. One that starts from `$HOME` expects the link that `$HOME` may have in it.
    fn spellings(&self, real: PathBuf) -> Vec<PathBuf> {
        // The root has no link in it, so neither has a home folder above it.
        let Some(home) = self.home.as_ref().filter(|home| !self.root.starts_with(home)) else { return vec![real] };
        let real_home = self.real_home.get_or_init(|| self.resolve(home));
        if real_home.as_os_str() == home.as_os_str() {
            return vec![real];
        }
        let Ok(below_home) = real.strip_prefix(real_home) else { return vec![real] };
        let in_home = home.components().chain(below_home.components()).collect();
        if !real.starts_with(&self.root) {
            vec![in_home]
        } else if *real_home == self.root {
            vec![real, in_home]
        } else {
            vec![real]
        }
    }
}
