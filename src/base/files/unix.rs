//! Files: their identity, their modes, and opening them without waiting.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions, TryLockError};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags, Dir, FileType, Mode, OFlags, access, statat};

use super::is_absence;
use crate::base::model::Environment;

/// What shells search when `PATH` is not set.
pub const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Without these, opening a named pipe waits for its other end, and opening a terminal can take it over.
const WITHOUT_WAITING: i32 = libc::O_NONBLOCK | libc::O_NOCTTY;

/// The same for two paths that lead to one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(Self::of(&path.metadata().ok()?))
    }

    pub(super) fn of_open(_file: &File, metadata: &Metadata) -> io::Result<Self> {
        Ok(Self::of(metadata))
    }

    fn of(metadata: &Metadata) -> Self {
        Self { device: metadata.dev(), inode: metadata.ino() }
    }
}

/// Opens a regular file for reading, and refuses anything else without waiting on it.
pub fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let open = |flags| OpenOptions::new().read(true).custom_flags(WITHOUT_WAITING | flags).open(path);
    // The first try refuses a link. That tells a link that leads nowhere from an absent file, at no cost to the latter.
    let file = match open(libc::O_NOFOLLOW) {
        Err(error) if error.raw_os_error() == Some(libc::ELOOP) => match open(0) {
            Err(error) if is_absence(&error) => return Err(io::Error::other("it is a link that leads nowhere")),
            opened => opened?,
        },
        opened => opened?,
    };
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((file, metadata))
}

/// The entries of `folder` that have something called `name` inside, in no order. It may look at hundreds on every
/// call, so each is asked for from the open folder, and only a hit gets a path.
pub fn children_holding(folder: &Path, name: &str) -> io::Result<Vec<PathBuf>> {
    let opened = rustix::fs::open(folder, OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let mut entries = Dir::new(opened)?;
    let mut children = Vec::new();
    let mut inside = Vec::new();
    while let Some(entry) = entries.read() {
        let entry = entry?;
        let child = entry.file_name().to_bytes();
        if child == b"." || child == b".." || entry.file_type() == FileType::RegularFile {
            continue;
        }
        inside.clear();
        inside.extend_from_slice(child);
        inside.push(b'/');
        inside.extend_from_slice(name.as_bytes());
        if statat(entries.fd()?, inside.as_slice(), AtFlags::SYMLINK_NOFOLLOW).is_ok() {
            children.push(folder.join(OsStr::from_bytes(child)));
        }
    }
    Ok(children)
}

/// A new file is for its owner alone. A regular file is opened for reading too, if that is allowed. Neither opening
/// nor writing waits for the reader of a named pipe.
pub fn open_for_append(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.append(true).create(true).mode(0o600).custom_flags(WITHOUT_WAITING);
    // Opening a named pipe for reading too would hide that nobody else reads it.
    if path.is_file()
        && let Ok(file) = options.clone().read(true).open(path)
    {
        return Ok(file);
    }
    options.open(path)
}

pub fn lock_for_append(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

/// The lock ends when the result is dropped.
pub fn lock_folder(folder: &Path) -> Result<File, TryLockError> {
    let opened = OpenOptions::new().read(true).custom_flags(libc::O_DIRECTORY).open(folder);
    let file = opened.map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}

/// Changes whenever the file does, and no program can set it back.
pub fn change_stamp(metadata: &Metadata) -> String {
    format!("{}.{:09}", metadata.ctime(), metadata.ctime_nsec())
}

/// The path with every link resolved.
pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Returns whether the owner could be copied, which for another user's file takes root.
pub fn copy_owner_and_mode(old: &Metadata, new: &File) -> io::Result<bool> {
    let made = new.metadata()?;
    let had_the_owner = made.uid() == old.uid() && made.gid() == old.gid();
    let has_the_owner = had_the_owner || fchown(new, Some(old.uid()), Some(old.gid())).is_ok();
    new.set_permissions(old.permissions())?;
    Ok(has_the_owner)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Whether the file has hard links.
pub fn has_other_names(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.nlink() > 1)
}

pub fn is_executable(path: &Path) -> bool {
    access(path, Access::EXEC_OK).is_ok() && path.is_file()
}

/// Lets everyone who may read the file run it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    let mode = path.metadata()?.mode();
    let read_bits = mode & 0o444;
    fs::set_permissions(path, Permissions::from_mode(mode | (read_bits >> 2)))
}

/// The first of these paths that a shell would start.
pub fn first_program(mut paths: impl Iterator<Item = PathBuf>, _environment: &Environment) -> Option<PathBuf> {
    paths.find(|path| is_executable(path))
}
