//! Remembers which folders are there, since the dialects look for several things in each, and most are absent.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::files::is_absence;

#[derive(Default)]
pub struct Folders {
    /// By the text of the path, which compares many times faster than a `Path`.
    known: RefCell<BTreeMap<OsString, Presence>>,
}

#[derive(Clone, PartialEq)]
pub enum Presence {
    There,
    Absent,
    /// The folder, or one above it, is a link that leads nowhere.
    BrokenLink(PathBuf),
}

impl Folders {
    /// `looks_above` says whether the parent of a missing folder is to be checked for a broken link.
    pub fn look_for(&self, folder: &Path, looks_above: &dyn Fn(&Path) -> bool) -> Presence {
        let known = |path: &Path| self.known.borrow().get(path.as_os_str()).cloned();
        let parent = folder.parent().filter(|parent| !parent.as_os_str().is_empty());
        if let Some(presence) = known(folder).or_else(|| known(parent?).filter(|above| *above != Presence::There)) {
            return presence;
        }
        let presence = match folder.symlink_metadata() {
            Ok(found) if found.is_symlink() && folder.metadata().is_err_and(|error| is_absence(&error)) => {
                Presence::BrokenLink(folder.to_owned())
            }
            Err(error) if is_absence(&error) => match parent {
                Some(parent) if looks_above(parent) => match self.look_for(parent, looks_above) {
                    Presence::There => Presence::Absent,
                    missing => missing,
                },
                _ => Presence::Absent,
            },
            // Any other error shows when a file in it is opened.
            _ => Presence::There,
        };
        self.known.borrow_mut().insert(folder.into(), presence.clone());
        presence
    }
}
