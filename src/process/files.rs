//! File operations that differ from one platform to the next.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use crate::model::Environment;

/// What shells search when `PATH` is not set.
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The same for two paths that lead to one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId(u64, u64);

impl FileId {
    pub fn of(metadata: &Metadata) -> Self {
        Self(metadata.dev(), metadata.ino())
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::of)
    }
}

/// Opens a file for reading, and refuses anything else without waiting on it as `open` does on a named pipe.
pub fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let open = |more| OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY | more).open(path);
    // A link that leads nowhere is a file that was lost, and must not look like one that never was.
    let broken = |error| if is_absence(&error) { io::Error::other("it is a link that leads nowhere") } else { error };
    let file = match open(libc::O_NOFOLLOW) {
        Err(error) if error.raw_os_error() == Some(libc::ELOOP) => open(0).map_err(broken)?,
        opened => opened?,
    };
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Changes whenever the file does, and no program can set it back.
pub fn change_stamp(metadata: &Metadata) -> String {
    format!("{}.{:09}", metadata.ctime(), metadata.ctime_nsec())
}

pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// All of a regular file of at most `limit` bytes, or `None` when there is nothing at the path.
pub fn read_regular(path: &Path, limit: u64) -> io::Result<Option<(Vec<u8>, FileId)>> {
    let (file, metadata) = match open_regular(path) {
        Err(error) if is_absence(&error) => return Ok(None),
        opened => opened?,
    };
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize + 1);
    if metadata.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(Some((bytes, FileId::of(&metadata))))
}

/// Puts a new file in place all at once. It keeps the old one's mode, and a link to it stays a link.
pub fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut new = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(&path))?;
    if let Ok(old) = path.metadata() {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    Ok(new.persist(path).map(drop)?)
}

/// Appends in one write, so that lines from many processes do not mix. A new file is for its owner alone.
pub fn append_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
    OpenOptions::new().append(true).create(true).mode(0o600).custom_flags(flags).open(path)?.write_all(bytes)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn is_executable(path: &Path) -> bool {
    access(path, Access::EXEC_OK).is_ok() && path.is_file()
}

/// Finds a program as the shell does: by its path if it has a slash, else on `PATH`.
pub fn find_program(name: &Path, environment: &Environment, cwd: &Path) -> Option<PathBuf> {
    if name.as_os_str().as_encoded_bytes().contains(&b'/') {
        return Some(cwd.join(name)).filter(|path| is_executable(path));
    }
    let folders = std::env::split_paths(environment.get("PATH").unwrap_or(DEFAULT_PATH.as_ref()));
    folders.map(|folder| cwd.join(folder).join(name)).find(|path| is_executable(path))
}

/// The path with every link resolved. On Windows it has no `\\?\` in front, which hooks and people do not expect.
pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// Lets everyone who may read the file run it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    let mode = path.metadata()?.mode();
    fs::set_permissions(path, Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

pub fn append_line(path: &Path, line: &[u8]) -> io::Result<u64> {
    append_private(path, line)?;
    Ok(path.metadata()?.len())
}
