//! The one way to change a file. A reader sees the old text or the new, and writers take turns.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{os, read_regular, wait_for_lock};

/// Linux follows no more than this many either.
const MOST_LINKS: usize = 40;

/// Gives a file this text, whatever it holds. The file keeps its owner, its mode and its links.
pub fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    let path = follow_links(path)?;
    let _lock = take_turn(&path);
    Draft::write(&path, text)?.put_in_place()
}

/// Like `replace_file`, for a text that was made from `old`, which is empty for no file. `None` removes the file.
///
/// It refuses a file that has changed since, because that change would be lost.
pub fn change_file(path: &Path, old: &str, new: Option<&str>) -> io::Result<()> {
    let real_path = follow_links(path)?;
    let _lock = take_turn(&real_path);
    let draft = new.map(|text| Draft::write(&real_path, text)).transpose()?;
    // An editor takes no lock, so the file is read again as late as can be.
    let present = read_regular(&real_path, u32::MAX.into())?.map(|(bytes, _)| bytes).unwrap_or_default();
    if present != old.as_bytes() && Some(present.as_slice()) != new.map(str::as_bytes) {
        return Err(io::Error::other("another program changed it meanwhile; run the command again"));
    }
    match draft {
        Some(draft) => draft.put_in_place(),
        None => fs::remove_file(path),
    }
}

/// Locks the file's folder, where the file system has locks. A draft that is there then was left by a kill.
fn take_turn(path: &Path) -> Option<File> {
    let lock = wait_for_lock(|| os::lock_folder(folder_of(path)))?;
    let prefix = draft_prefix(path);
    for entry in folder_of(path).read_dir().into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_encoded_bytes()) {
            _ = fs::remove_file(entry.path());
        }
    }
    Some(lock)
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

/// The new text, on the disk beside its file. Dropping it removes it.
struct Draft<'a> {
    path: TempPath,
    target: &'a Path,
    text: &'a str,
    /// A rename would split a file that has hard links, and cannot keep the owner of another user's file.
    can_rename: bool,
}

impl<'a> Draft<'a> {
    fn write(target: &'a Path, text: &'a str) -> io::Result<Self> {
        let create = |draft: &Path| OpenOptions::new().write(true).create_new(true).open(draft);
        let draft = tempfile::Builder::new().prefix(&draft_prefix(target)).make_in(folder_of(target), create)?;
        let (mut file, path) = draft.into_parts();
        let can_rename = match target.metadata() {
            Ok(old) => os::copy_owner_and_mode(&old, &file)? && !os::has_other_names(target),
            Err(_) => true,
        };
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        Ok(Self { path, target, text, can_rename })
    }

    fn put_in_place(self) -> io::Result<()> {
        if self.can_rename {
            return os::rename(&self.path, self.target);
        }
        // The file grows first, so that a full disk shows while all of the old text is still there.
        let mut file = OpenOptions::new().write(true).open(self.target)?;
        let old_length = file.seek(SeekFrom::End(0))?;
        let (start, end) = self.text.as_bytes().split_at(self.text.len().min(old_length as usize));
        file.write_all(end).and_then(|()| file.sync_all()).inspect_err(|_| _ = file.set_len(old_length))?;

        file.rewind()?;
        let written = file.write_all(start).and_then(|()| file.set_len(self.text.len() as u64));
        let Err(error) = written.and_then(|()| file.sync_all()) else { return Ok(()) };
        Err(io::Error::other(format!("{error}. It may be damaged: copy {} over it", self.path.keep()?.display())))
    }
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
    fn a_change_is_refused_if_the_file_has_another_text_and_a_killed_runs_draft_goes() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("a.json");
        fs::write(folder.path().join(".a.json.hookrun-draft-killed"), "{").unwrap();
        change_file(&path, "", Some("first")).unwrap();
        change_file(&path, "", Some("second")).unwrap_err();
        change_file(&path, "stale", None).unwrap_err();
        assert_eq!((fs::read_to_string(&path).unwrap(), names_in(&folder)), ("first".into(), vec!["a.json".into()]));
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
