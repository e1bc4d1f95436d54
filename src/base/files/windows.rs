//! Files: their identity, their paths, and which of them are programs.

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::{Duration, Instant};
use std::{io, thread};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_DELETE_ON_CLOSE, FILE_TYPE_DISK,
    GetFileInformationByHandle, GetFileType, LockFile,
};

use super::is_absence;
use crate::base::model::Environment;

/// What is searched when `PATH` is not set.
pub const DEFAULT_PATH: &str = r"C:\Windows\System32";

/// The endings of the files that Windows can start by themselves, in the order of the usual `PATHEXT`.
const PROGRAM_ENDINGS: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

const LONGEST_WAIT_FOR_READERS: Duration = Duration::from_secs(3);

/// The same for two paths that lead to one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId {
    volume: u32,
    index: [u32; 2],
}

impl FileId {
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(Self::of(&information_at(path).ok()?))
    }

    pub(super) fn of_open(file: &File, _metadata: &Metadata) -> io::Result<Self> {
        Ok(Self::of(&information_of(file)?))
    }

    fn of(information: &BY_HANDLE_FILE_INFORMATION) -> Self {
        Self {
            volume: information.dwVolumeSerialNumber,
            index: [information.nFileIndexHigh, information.nFileIndexLow],
        }
    }
}

fn information_at(path: &Path) -> io::Result<BY_HANDLE_FILE_INFORMATION> {
    // This asks for no access, and the flag lets a folder be opened too.
    information_of(&OpenOptions::new().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?)
}

fn information_of(file: &File) -> io::Result<BY_HANDLE_FILE_INFORMATION> {
    let mut information = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and `information` outlives the call.
    check(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut information) })?;
    Ok(information)
}

/// Opens a regular file for reading, and refuses anything else without waiting on it.
pub fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let file = match OpenOptions::new().read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path) {
        Err(error) if is_absence(&error) && path.is_symlink() => {
            return Err(io::Error::other("it is a link that leads nowhere"));
        }
        // A name that no file can have, such as one with a `*`, names an absent file.
        Err(error) if error.kind() == io::ErrorKind::InvalidFilename => return Err(io::ErrorKind::NotFound.into()),
        opened => opened?,
    };
    // SAFETY: the handle is open.
    let is_on_a_disk = unsafe { GetFileType(file.as_raw_handle()) } == FILE_TYPE_DISK;
    if is_on_a_disk {
        let metadata = file.metadata()?;
        if metadata.is_file() {
            return Ok((file, metadata));
        }
    }
    Err(io::Error::other("it is not a regular file"))
}

/// The entries of `folder` that have something called `name` inside, in no order.
pub fn children_holding(folder: &Path, name: &str) -> io::Result<Vec<PathBuf>> {
    let mut children = Vec::new();
    for entry in folder.read_dir()? {
        let child = entry?.path();
        if child.join(name).symlink_metadata().is_ok() {
            children.push(child);
        }
    }
    Ok(children)
}

/// A new file has the access rules of its folder.
pub fn open_for_append(path: &Path) -> io::Result<File> {
    // A lock needs the right to read.
    OpenOptions::new().read(true).append(true).create(true).open(path)
}

/// On Windows nobody can read what is locked, so this locks one byte far beyond the end of any file.
pub fn lock_for_append(file: &File) -> Result<(), TryLockError> {
    const OFFSET_HIGH: u32 = 1 << 30;
    // SAFETY: the handle is open.
    match check(unsafe { LockFile(file.as_raw_handle(), 0, OFFSET_HIGH, 1, 0) }) {
        Ok(()) => Ok(()),
        Err(error) if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION.cast_signed()) => Err(TryLockError::WouldBlock),
        Err(error) => Err(TryLockError::Error(error)),
    }
}

/// Windows cannot lock a folder. This opens a file in it that nobody else can open, and that goes when it is closed.
pub fn lock_folder(folder: &Path) -> Result<File, TryLockError> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    options
        .open(folder.join(".hookrun-lock"))
        .map_err(|error| if may_be_open(&error) { TryLockError::WouldBlock } else { TryLockError::Error(error) })
}

fn may_be_open(error: &io::Error) -> bool {
    matches!(error.raw_os_error().map(i32::cast_unsigned), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
}

/// Changes whenever the file does, unless a program sets the file's times back.
pub fn change_stamp(metadata: &Metadata) -> String {
    format!("{}.{}.{}", metadata.creation_time(), metadata.last_write_time(), metadata.len())
}

/// The path with every link resolved, and without the `\\?\` that `cmd`, many hooks and people cannot read.
pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    Ok(without_verbatim_prefix(path.canonicalize()?))
}

fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path };
    let mut plain = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => PathBuf::from(format!("{}:", char::from(letter))),
        Prefix::VerbatimUNC(server, share) => PathBuf::from(format!(r"\\{}\{}", server.display(), share.display())),
        _ => return path,
    };
    plain.extend(components);
    plain
}

/// The folder has the access rules of its parent. Those of a user's profile already keep other users out.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// The new file has the access rules of its folder, as the old one usually had.
pub fn copy_owner_and_mode(_old: &Metadata, _new: &File) -> io::Result<bool> {
    Ok(true)
}

/// A file cannot be replaced while an agent or a virus scanner has it open, so this keeps trying for a while.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let started = Instant::now();
    loop {
        let result = fs::rename(from, to);
        if !result.as_ref().is_err_and(may_be_open) || started.elapsed() >= LONGEST_WAIT_FOR_READERS {
            return result;
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// Whether the file has hard links.
pub fn has_other_names(path: &Path) -> bool {
    information_at(path).is_ok_and(|information| information.nNumberOfLinks > 1)
}

/// Windows has no execute bit, and Git Bash runs any script.
pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// The first of these paths that a shell would start. Each may lack one of the endings in `PATHEXT`.
///
/// Any other file counts only if there is no such program, since only Git Bash can run it. npm puts a script for `sh`
/// beside each of its `.cmd` files, and MSYS2 has one named `cmd`.
pub fn first_program(paths: impl Iterator<Item = PathBuf>, environment: &Environment) -> Option<PathBuf> {
    let listed = environment.text("PATHEXT").unwrap_or_else(|| PROGRAM_ENDINGS.join(";").into()).to_lowercase();
    let endings: Vec<&str> = listed.split(';').filter(|ending| PROGRAM_ENDINGS.contains(ending)).collect();
    let paths: Vec<PathBuf> = paths.collect();
    let program = paths.iter().find_map(|path| with_program_ending(path, &endings));
    program.or_else(|| paths.into_iter().find(|path| exists_as_file(path)))
}

fn with_program_ending(path: &Path, endings: &[&str]) -> Option<PathBuf> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let has_ending = endings.iter().any(|ending| name.ends_with(ending));
    for ending in if has_ending { &[""] } else { endings } {
        let mut candidate = path.as_os_str().to_owned();
        candidate.push(ending);
        if exists_as_file(Path::new(&candidate)) {
            return Some(candidate.into());
        }
    }
    None
}

/// A program from the Microsoft Store is a link that only `CreateProcess` can follow.
fn exists_as_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir())
}

/// The result of a system call that returns 0 when it fails.
pub fn check(returned: i32) -> io::Result<()> {
    if returned == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verbatim_prefix_is_removed_from_drives_and_shares() {
        let plain = |path: &str| without_verbatim_prefix(path.into()).into_os_string();
        assert_eq!(plain(r"\\?\C:\my app\a"), r"C:\my app\a");
        assert_eq!(plain(r"\\?\C:\"), r"C:\");
        assert_eq!(plain(r"\\?\UNC\server\share\a"), r"\\server\share\a");
    }

    #[test]
    fn a_file_is_replaced_once_its_reader_lets_go() {
        let folder = tempfile::TempDir::new().unwrap();
        let [draft, settings] = ["draft", "settings"].map(|name| folder.path().join(name));
        fs::write(&draft, "new").unwrap();
        fs::write(&settings, "old").unwrap();
        let reader = OpenOptions::new().read(true).share_mode(0).open(&settings).unwrap();
        assert!(fs::rename(&draft, &settings).is_err());

        thread::spawn(move || {
            thread::sleep(Duration::from_millis(100));
            drop(reader);
        });
        rename(&draft, &settings).unwrap();
        assert_eq!(fs::read_to_string(&settings).unwrap(), "new");
    }

    #[test]
    fn a_program_is_found_by_the_endings_in_pathext() {
        let folder = tempfile::TempDir::new().unwrap();
        for name in ["npx", "npx.cmd", "npx.exe"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let found = |name: &str, endings: &str| {
            let environment = [("PathExt", endings)].into_iter().collect();
            Some(first_program([folder.path().join(name)].into_iter(), &environment)?.file_name()?.to_str()?.to_owned())
        };
        assert_eq!(found("npx", ".EXE;.CMD").as_deref(), Some("npx.exe"));
        assert_eq!(found("npx", ".JS;.CMD;.EXE").as_deref(), Some("npx.cmd"));
        assert_eq!(found("npx.cmd", ".EXE;.CMD").as_deref(), Some("npx.cmd"));
        assert_eq!(found("node", ".EXE;.CMD"), None);
    }

    #[test]
    fn a_script_with_no_ending_does_not_hide_a_later_program() {
        let folder = tempfile::TempDir::new().unwrap();
        let [script, program] = ["early", "late"].map(|name| folder.path().join(name).join("cmd"));
        for path in [script.clone(), program.with_extension("exe")] {
            fs::create_dir(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let found = |paths: &[&PathBuf]| first_program(paths.iter().copied().cloned(), &Environment::default());
        assert_eq!(found(&[&script, &program]), Some(program.with_extension("exe")));
        assert_eq!(found(&[&script]), Some(script.clone()));
    }
}
