//! From a path as a caller wrote it to the file that will really be touched.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::base::files::canonicalize;
use crate::base::model::{Platform, Project, normalize};

/// The system refuses a path that leads through more links than this.
const MOST_LINKS: usize = 40;

/// The folders that give a call's paths their meaning.
#[derive(Clone, Debug)]
pub struct Places {
    /// The project's root, spelled as in the variables that hooks get. It has no link in it.
    pub root: PathBuf,
    /// Where a relative path starts.
    pub cwd: PathBuf,
    /// As the environment spells it.
    pub home: Option<PathBuf>,
}

impl Places {
    /// `cwd` is the payload's, which may lead through links.
    pub fn new(project: &Project, cwd: Option<&Path>, home: Option<&Path>) -> Self {
        let mut places =
            Self { root: project.root.clone(), cwd: project.start.clone(), home: home.map(Path::to_owned) };
        if let Some(cwd) = cwd.filter(|cwd| cwd.is_absolute() && *cwd != project.start) {
            let cwd = normalize(cwd);
            let cwd = places.with_real_root(&cwd).unwrap_or(cwd);
            let enters_project_by_link = !cwd.starts_with(&project.root) && project.start.starts_with(&project.root);
            if !enters_project_by_link {
                places.cwd = cwd;
            }
        }
        places
    }

    /// For a call outside any project.
    pub fn at(cwd: &Path) -> Self {
        Self { root: cwd.to_owned(), cwd: cwd.to_owned(), home: None }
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

    /// An absolute path that reaches the project under another spelling, with the root spelled as hooks know it.
    pub fn with_real_root(&self, path: &Path) -> Option<PathBuf> {
        // `starts_with` alone takes `c:` for `C:`, and a guard that compares text does not.
        let has_same_letters =
            path.as_os_str().as_encoded_bytes().starts_with(self.root.as_os_str().as_encoded_bytes());
        if path.is_relative() || (has_same_letters && path.starts_with(&self.root)) {
            return None;
        }
        let mut walk = Walk::default();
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
        let (mut walk, rest) = match path.strip_prefix(&self.root) {
            Ok(below_root) => (Walk { real: self.root.clone(), ..Walk::default() }, below_root),
            Err(_) => (Walk::default(), path),
        };
        for component in rest.components() {
            walk.step(component);
        }
        walk.real
    }

    /// The paths that `path` leads to through links, and that a guard would not see in `path` itself.
    pub fn link_targets(&self, path: &str) -> Vec<PathBuf> {
        let joined = self.joined(path);
        let absolute = normalize(&joined);
        let mut reached = vec![self.resolve(&absolute)];
        // Some tools take `..` out first. The others leave it to the system, which follows the link before it.
        if joined != absolute {
            reached.push(self.resolve(&joined));
        }
        let shown = self.with_real_root(&absolute).unwrap_or(absolute);
        let mut targets = Vec::new();
        for real in reached {
            let in_home = self.with_spelled_home(&real);
            let is_real_wanted = in_home.is_none() || real.starts_with(&self.root);
            for target in is_real_wanted.then_some(real).into_iter().chain(in_home) {
                if target != shown && !targets.contains(&target) {
                    targets.push(target);
                }
            }
        }
        targets
    }

    /// A real path in the home folder, spelled as a guard that starts from `$HOME` would expect it.
    fn with_spelled_home(&self, real: &Path) -> Option<PathBuf> {
        let home = self.home.as_ref()?;
        // The root has no link in it, so neither has a home folder above it.
        if self.root.starts_with(home) {
            return None;
        }
        let real_home = self.resolve(home);
        if real.starts_with(&self.root) && real_home != self.root {
            return None;
        }
        let below_home = real.strip_prefix(real_home).ok()?;
        Some(home.components().chain(below_home.components()).collect())
    }
}

/// Follows a path as the system does, one name at a time.
#[derive(Default)]
struct Walk {
    real: PathBuf,
    /// How many names at the end of `real` do not exist.
    absent_names: usize,
    links_followed: usize,
}

impl Walk {
    fn step(&mut self, component: Component) {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                self.real.pop();
                self.absent_names = self.absent_names.saturating_sub(1);
            }
            Component::Prefix(_) | Component::RootDir => self.real.push(component),
            Component::Normal(name) => {
                self.real.push(name);
                if self.absent_names > 0 {
                    self.absent_names += 1;
                } else {
                    self.look_at_last_name();
                }
            }
        }
    }

    fn look_at_last_name(&mut self) {
        let Ok(metadata) = fs::symlink_metadata(&self.real) else {
            self.absent_names = 1;
            return;
        };
        // Other systems have more spellings for one name, such as another letter case.
        let may_be_misspelled = Platform::CURRENT != Platform::Linux;
        if !metadata.is_symlink() && !may_be_misspelled {
            return;
        }
        match canonicalize(&self.real) {
            Ok(real) => self.real = real,
            Err(_) => self.follow_dangling_link(),
        }
    }

    /// A write through a link to nothing creates the link's target.
    fn follow_dangling_link(&mut self) {
        self.links_followed += 1;
        if self.links_followed > MOST_LINKS {
            return;
        }
        if let Ok(target) = fs::read_link(&self.real) {
            self.real.pop();
            for component in target.components() {
                self.step(component);
            }
        }
    }
}
