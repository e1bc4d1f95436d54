//! Remembers which folders are there, since a dialect looks for several things in each, and most are absent.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::files::is_absence;

#[derive(Default)]
pub struct Folders {
    /// By the text of the path, which compares many times faster than a `Path`.
    is_there: BTreeMap<OsString, bool>,
}

pub enum Presence {
    There,
    Absent,
    /// The folder, or one above it, is a link that leads nowhere. A later look gives `Absent`.
    BrokenLink(PathBuf),
}

impl Folders {
    /// `looks_above` says whether the parent of a missing folder is to be checked for a broken link.
    pub fn look_for(&mut self, folder: &Path, looks_above: &dyn Fn(&Path) -> bool) -> Presence {
        if let Some(&is_there) = self.is_there.get(folder.as_os_str()) {
            return if is_there { Presence::There } else { Presence::Absent };
        }
        let parent = folder.parent().filter(|parent| !parent.as_os_str().is_empty());
        if parent.is_some_and(|parent| self.is_there.get(parent.as_os_str()) == Some(&false)) {
            return Presence::Absent;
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
        self.is_there.insert(folder.into(), matches!(presence, Presence::There));
        presence
    }
}
