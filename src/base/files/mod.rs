//! Reading, appending and finding files, without waiting on anything that is not a regular file.

mod replace;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

pub use os::{
    FileId, canonicalize, change_stamp, children_holding, create_private_folder, is_executable, make_executable,
    open_for_append, open_regular,
};
pub use replace::{change_file, replace_file};
#[cfg(unix)]
use unix as os;
#[cfg(windows)]
use windows as os;
#[cfg(windows)]
pub use windows::check;

use crate::base::model::Environment;

/// A writer that was stopped while it held the lock must not hold up a call for longer.
const LONGEST_WAIT_FOR_LOCK: Duration = Duration::from_secs(1);

pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// `None` in place of an error which says that nothing is at the path.
pub fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if is_absence(&error) => Ok(None),
        other => other.map(Some),
    }
}

/// All of a regular file of at most `limit` bytes, or `None` when there is nothing at the path.
pub fn read_regular(path: &Path, limit: u64) -> io::Result<Option<(Vec<u8>, FileId)>> {
    let Some((file, metadata)) = unless_absent(open_regular(path))? else { return Ok(None) };
    let id = FileId::of_open(&file, &metadata)?;
    if metadata.len() > limit {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    // The spare byte lets the read see the end of the file without growing the buffer.
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(Some((bytes, id)))
}

/// Like `read_regular`, as text. A byte order mark names the encoding, which is UTF-8 without one.
pub fn read_text(path: &Path, limit: u64) -> io::Result<Option<String>> {
    Ok(read_regular(path, limit)?.map(|(bytes, _)| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// Appends `line`, which ends in a newline, and gives the file's new length, or 0 if it is not a regular file.
///
/// It is one write, so that lines from many processes do not mix, and a part that a full disk leaves is taken back.
/// If the last line was torn all the same, this one starts on a line of its own. A new file is for its owner alone.
pub fn append_line(path: &Path, line: &[u8]) -> io::Result<u64> {
    let mut file = os::open_for_append(path)?;
    // A line that another process is still writing would look torn. The lock ends when the file is closed.
    let is_locked = wait_for_lock(|| os::lock_for_append(&file)).is_some();
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        file.write_all(line)?;
        return Ok(0);
    }
    let is_torn = metadata.len() > 0 && last_byte(&mut file).is_ok_and(|byte| byte != b'\n');
    let written = if is_torn { file.write_all(&[b"\n", line].concat()) } else { file.write_all(line) };
    if written.is_err() && is_locked {
        _ = file.set_len(metadata.len());
    }
    written.and_then(|()| file.stream_position())
}

/// `None` if the file system has no locks, or another writer keeps this one for too long.
fn wait_for_lock<T>(try_lock: impl Fn() -> Result<T, TryLockError>) -> Option<T> {
    let started = Instant::now();
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) if started.elapsed() < LONGEST_WAIT_FOR_LOCK => {
                thread::sleep(Duration::from_millis(1));
            }
            result => return result.ok(),
        }
    }
}

fn last_byte(file: &mut File) -> io::Result<u8> {
    let mut byte = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut byte)?;
    Ok(byte[0])
}

/// Finds a program as the shell does: by its path if it has a separator, else on `PATH`.
pub fn find_program(name: &Path, environment: &Environment, cwd: &Path) -> Option<PathBuf> {
    if name.to_string_lossy().contains(std::path::is_separator) {
        return os::first_program([cwd.join(name)].into_iter(), environment);
    }
    let folders = std::env::split_paths(environment.get("PATH").unwrap_or(os::DEFAULT_PATH.as_ref()));
    os::first_program(folders.map(|folder| cwd.join(folder).join(name)), environment)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    #[test]
    fn only_the_children_that_hold_the_name_are_listed() {
        let folder = TempDir::new().unwrap();
        for child in ["with", "without"] {
            fs::create_dir(folder.path().join(child)).unwrap();
        }
        for file in ["marker", "with/marker", "without/other"] {
            fs::write(folder.path().join(file), "").unwrap();
        }
        assert_eq!(os::children_holding(folder.path(), "marker").unwrap(), [folder.path().join("with")]);
        assert!(is_absence(&os::children_holding(&folder.path().join("absent"), "marker").unwrap_err()));
    }

    #[test]
    fn a_file_is_read_up_to_its_limit_and_a_folder_is_not() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("file");
        assert!(read_regular(&path, 4).unwrap().is_none());

        fs::write(&path, "four").unwrap();
        assert_eq!(read_regular(&path, 4).unwrap(), Some((b"four".to_vec(), FileId::of_path(&path).unwrap())));
        assert_eq!(read_regular(&path, 3).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
        assert_eq!(read_regular(folder.path(), 4).unwrap_err().to_string(), "it is not a regular file");
    }
}
