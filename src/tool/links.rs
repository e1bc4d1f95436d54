//! Follows the links in a path as the system does, one name at a time. The file does not have to exist.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::base::files::canonicalize;
use crate::base::model::Platform;

/// The system refuses a path that leads through more links than this.
const MOST_LINKS: usize = 40;

#[derive(Default)]
pub struct LinkWalk {
    /// Where the names so far lead. It has no link in it.
    pub real: PathBuf,
    /// How many names at the end of `real` do not exist.
    absent_names: usize,
    links_followed: usize,
}

impl LinkWalk {
    /// Where `path` leads from `start`, which has no link in it.
    pub fn follow(start: &Path, path: &Path) -> PathBuf {
        let mut walk = Self { real: start.to_owned(), ..Self::default() };
        for component in path.components() {
            walk.step(component);
        }
        walk.real
    }

    pub fn step(&mut self, component: Component) {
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
