//! Remembers which folders are there, since a dialect looks for several things in each, and most are absent.

use std::path::{Path, PathBuf, is_separator};

use crate::process::is_absence;

/// A dialect goes back and forth between a few folders. The bound keeps thousands of plugins linear.
const REMEMBERED: usize = 8;

#[derive(Default)]
pub struct Folders {
    recent: Vec<Folder>,
}

struct Folder {
    path: PathBuf,
    is_there: bool,
}

pub enum Presence {
    There,
    Absent,
    /// The folder, or one above it, is a link that leads nowhere. Later looks below it give `Absent`.
    BrokenLink(PathBuf),
}

impl Folders {
    /// `looks_above` says whether the parent of a missing folder is to be checked for a broken link.
    pub fn look_for(&mut self, folder: &Path, looks_above: &dyn Fn(&Path) -> bool) -> Presence {
        for known in self.recent.iter().rev() {
            if known.is_there && known.path.as_os_str() == folder.as_os_str() {
                return Presence::There;
            }
            if !known.is_there && is_at_or_below(folder, &known.path) {
                return Presence::Absent;
            }
        }
        let presence = match folder.symlink_metadata() {
            Ok(found) if found.is_symlink() && folder.metadata().is_err_and(|error| is_absence(&error)) => {
                Presence::BrokenLink(folder.to_owned())
            }
            Err(error) if is_absence(&error) => {
                let parent = folder.parent().filter(|parent| !parent.as_os_str().is_empty() && looks_above(parent));
                match parent.map(|parent| self.look_for(parent, looks_above)) {
                    Some(Presence::There) | None => Presence::Absent,
                    // The parent is remembered, which covers all that is below it.
                    Some(missing) => return missing,
                }
            }
            // Any other error shows when a file in it is opened.
            _ => Presence::There,
        };
        if self.recent.len() == REMEMBERED {
            self.recent.remove(0);
        }
        self.recent.push(Folder { path: folder.to_owned(), is_there: matches!(presence, Presence::There) });
        presence
    }
}

/// Compares the paths as text, which is many times quicker than `Path::starts_with`. A miss only costs another look.
fn is_at_or_below(path: &Path, folder: &Path) -> bool {
    match path.as_os_str().as_encoded_bytes().strip_prefix(folder.as_os_str().as_encoded_bytes()) {
        Some([]) => true,
        Some([next, ..]) => is_separator(char::from(*next)),
        None => false,
    }
}
