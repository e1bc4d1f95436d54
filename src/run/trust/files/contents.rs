//! A file's hash, and its text for a later diff.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::base::files::{FileId, change_stamp, is_executable, open_regular};
use crate::code::{ScriptCache, ScriptFile};

/// In place of a hash, for a file that a script loads if it is there.
const ABSENT: &str = "absent";
/// It follows the hash of a file that may be run. A guard that may no longer be run is as dead as an edited one.
const EXECUTABLE: &str = "+x";
/// To read a larger file on every call would hold the agent up.
const LARGEST_HASHED: u64 = 32 << 20;
const LARGEST_TEXT: u64 = 1 << 20;
/// A larger file is hashed only if its stamp has changed.
const LARGEST_ALWAYS_HASHED: u64 = 128 << 10;
/// Two changes within one tick of the system's clock get the same time.
const CLOCK_TICK: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub struct FileContents {
    pub hash: String,
    /// The bytes that were hashed, unless they are too many or are not text.
    pub text: Option<Rc<str>>,
    /// For a large file, its `stamp` while those bytes were read.
    pub stamp: Option<String>,
}

impl FileContents {
    pub fn absent() -> Self {
        Self { hash: ABSENT.to_owned(), text: Some("".into()), stamp: None }
    }

    /// A file as the store remembers it.
    pub fn approved(hash: &str, text: Option<&String>) -> Self {
        if hash == ABSENT {
            return Self::absent();
        }
        Self { hash: hash.to_owned(), text: text.map(|text| text.as_str().into()), stamp: None }
    }

    pub fn is_absent(&self) -> bool {
        self.hash == ABSENT
    }

    pub fn is_executable(&self) -> bool {
        self.hash.ends_with(EXECUTABLE)
    }

    /// Whether the two differ only in whether they may be run.
    pub fn has_same_bytes(&self, other: &Self) -> bool {
        self.hash.trim_end_matches(EXECUTABLE) == other.hash.trim_end_matches(EXECUTABLE)
    }
}

/// Reads each file once, however many hooks name it.
#[derive(Default)]
pub struct FileHashes {
    known: RefCell<BTreeMap<PathBuf, Option<FileContents>>>,
    keeps_texts: bool,
    scripts: ScriptCache,
}

impl FileHashes {
    /// For `trust`, which must show and follow the very bytes that it hashes.
    pub fn keeping_texts() -> Self {
        Self { keeps_texts: true, ..Self::default() }
    }

    pub(super) fn script(&self, path: &Path) -> Option<Rc<ScriptFile>> {
        self.scripts.file(path, || Some(ScriptFile::new(path, self.contents(path)?.text?.as_bytes(), true)))
    }

    /// `None` for anything but a file that can be read to its end.
    pub fn contents(&self, path: &Path) -> Option<FileContents> {
        self.known.borrow_mut().entry(path.to_owned()).or_insert_with(|| self.read(path)).clone()
    }

    fn read(&self, path: &Path) -> Option<FileContents> {
        let wants_stamp = self.keeps_texts && path.metadata().is_ok_and(|file| file.len() > LARGEST_ALWAYS_HASHED);
        let first_stamp = if wants_stamp { stamp(path) } else { None };
        if first_stamp.is_some() {
            std::thread::sleep(CLOCK_TICK);
        }
        let (file, metadata) = open_regular(path).ok()?;
        if metadata.len() > LARGEST_HASHED {
            return Some(FileContents { hash: change_stamp(&metadata), text: None, stamp: None });
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        file.take(LARGEST_HASHED + 1).read_to_end(&mut bytes).ok()?;
        let mut hash = hex::encode(Sha256::digest(&bytes));
        if is_executable(path) {
            hash.push_str(EXECUTABLE);
        }
        let mut text = None;
        if self.keeps_texts && metadata.len() <= LARGEST_TEXT {
            let (decoded, _, _) = encoding_rs::UTF_8.decode(&bytes);
            if !decoded.contains('\0') {
                text = Some(decoded.into());
            }
        }
        Some(FileContents { hash, text, stamp: first_stamp.filter(|first| stamp(path).as_ref() == Some(first)) })
    }
}

/// Which file is at a path, and when it last changed. `None` where that does not show every edit: a program can set a
/// file's times back on Windows, and some file systems count whole seconds.
pub(super) fn stamp(path: &Path) -> Option<String> {
    let metadata = open_regular(path).ok()?.1;
    let time = change_stamp(&metadata);
    let shows_every_edit = cfg!(unix) && !time.ends_with(".000000000");
    shows_every_edit.then(|| format!("{time} {} {:?}", metadata.len(), FileId::of_path(path)))
}
