//! Replacing a file's text, so that a reader sees the old text or the new and never a part.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{is_absence, os};

/// Linux follows no more than this many either.
const MOST_LINKS: usize = 40;
const MOST_ATTEMPTS: usize = 10;

/// Writes a draft beside the file, and renames it into place. The file keeps its owner, its mode and its links.
///
/// A rename would split a file that has hard links, and cannot keep the owner of another user's file. Such a file is
/// overwritten instead, after the draft has shown that there is room for the text.
pub fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    let path = follow_links(path)?;
    remove_abandoned_drafts(&path);
    for _ in 1..MOST_ATTEMPTS {
        match write_through_draft(&path, text) {
            // Another process took the draft for an abandoned one, in a moment when it was not locked.
            Err(error) if is_absence(&error) => {}
            result => return result,
        }
    }
    write_through_draft(&path, text)
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path = folder_of(&path).join(target);
    }
    Err(io::Error::other("it is a link that leads in a circle"))
}

fn write_through_draft(path: &Path, text: &str) -> io::Result<()> {
    let create = |draft: &Path| OpenOptions::new().write(true).create_new(true).open(draft);
    let draft = tempfile::Builder::new().prefix(&draft_prefix(path)).make_in(folder_of(path), create)?;
    // Dropping `draft_path` removes the draft.
    let (mut file, draft_path) = draft.into_parts();
    // The lock shows that the draft is in use. Not every file system has locks.
    _ = file.try_lock();

    let can_rename = match path.metadata() {
        Ok(old) => os::copy_owner_and_mode(&old, &file)? && !os::has_other_names(path),
        Err(_) => true,
    };
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    // On Windows, nobody could read the file while the lock lasted.
    drop(file);
    if can_rename { os::rename(&draft_path, path) } else { overwrite(path, text) }
}

fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)?;
    file.sync_all()
}

/// Removes what an earlier run left when it was killed.
fn remove_abandoned_drafts(path: &Path) {
    let prefix = draft_prefix(path);
    let Ok(entries) = folder_of(path).read_dir() else { return };
    for entry in entries.flatten() {
        let is_draft = entry.file_name().as_encoded_bytes().starts_with(prefix.as_encoded_bytes());
        if is_draft && !is_in_use(&entry.path()) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_in_use(draft: &Path) -> bool {
    let is_locked = |file: File| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    os::open_regular(draft).is_ok_and(|(file, _)| is_locked(file))
}

fn draft_prefix(path: &Path) -> OsString {
    let mut prefix = OsString::from(".");
    prefix.push(path.file_name().unwrap_or_default());
    prefix.push(".hookrun-draft-");
    prefix
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn names_in(folder: &TempDir) -> Vec<OsString> {
        let mut names: Vec<_> = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    }

    #[test]
    fn an_abandoned_draft_is_removed_and_one_in_use_is_not() {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(".a.json.hookrun-draft-killed"), "{").unwrap();
        let in_use = File::create(folder.path().join(".a.json.hookrun-draft-busy")).unwrap();
        in_use.lock().unwrap();

        replace_file(&folder.path().join("a.json"), "{}").unwrap();
        assert_eq!(names_in(&folder), [".a.json.hookrun-draft-busy", "a.json"]);
    }

    #[test]
    fn a_hard_link_sees_the_new_text() {
        let folder = TempDir::new().unwrap();
        let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
        fs::write(&first, "the longer text").unwrap();
        fs::hard_link(&first, &second).unwrap();

        replace_file(&first, "new").unwrap();
        assert_eq!(fs::read_to_string(&second).unwrap(), "new");
        assert_eq!(names_in(&folder), ["first", "second"]);
    }

    #[test]
    #[cfg(unix)]
    fn a_symbolic_link_stays_one_even_if_its_file_is_new() {
        let folder = TempDir::new().unwrap();
        let link = folder.path().join("link");
        std::os::unix::fs::symlink("real", &link).unwrap();
        for text in ["created", "replaced"] {
            replace_file(&link, text).unwrap();
            assert!(link.is_symlink());
            assert_eq!(fs::read_to_string(folder.path().join("real")).unwrap(), text);
        }
    }

    #[test]
    #[cfg(unix)]
    fn the_owner_and_the_mode_are_kept() {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

        let folder = TempDir::new().unwrap();
        let path = folder.path().join("settings");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        // Only root can give a file away. For anyone else, the file keeps its present owner.
        _ = chown(&path, Some(54321), Some(54321));
        let old = path.metadata().unwrap();

        replace_file(&path, "new").unwrap();
        let new = path.metadata().unwrap();
        assert_eq!([new.uid(), new.gid(), new.mode()], [old.uid(), old.gid(), old.mode()]);
    }
}
