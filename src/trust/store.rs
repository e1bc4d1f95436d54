//! Where approvals are kept: one file for each project.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Approval;
use crate::model::Environment;
use crate::process::{create_private_folder, read_regular, replace_file};

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u64,
    project: String,
    approvals: Vec<Approval>,
}

pub struct Store {
    pub path: PathBuf,
    project: String,
}

/// Why a store that exists gives no approvals.
pub enum Unusable {
    Damaged(String),
    Newer(u64),
}

impl std::fmt::Display for Unusable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Damaged(why) => write!(f, "is damaged ({why}). Run `hookrun trust` to approve the hooks again"),
            Self::Newer(version) => write!(f, "has format {version}, from a later hookrun. Upgrade hookrun"),
        }
    }
}

impl Store {
    /// `None` when there is no home to keep it in.
    pub fn of(root: &Path, environment: &Environment) -> Option<Self> {
        let folder = Self::folder(environment)?;
        let name = hex::encode(Sha256::digest(root.as_os_str().as_encoded_bytes())) + ".json";
        Some(Self { path: folder.join(name), project: root.to_string_lossy().into_owned() })
    }

    /// Like `of`, and cheaper for a user who has never approved anything.
    pub fn existing(root: &Path, environment: &Environment) -> Option<Self> {
        let is_absent = Self::folder(environment)?.try_exists().is_ok_and(|exists| !exists);
        if is_absent { None } else { Self::of(root, environment) }
    }

    fn folder(environment: &Environment) -> Option<PathBuf> {
        Some(environment.xdg_folder("XDG_STATE_HOME", ".local/state")?.join("hookrun/trust"))
    }

    pub fn read(&self) -> Result<Vec<Approval>, Unusable> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let bytes = match read_regular(&self.path, MAX_BYTES) {
            Ok(None) => return Ok(Vec::new()),
            Ok(Some((bytes, _))) => bytes,
            Err(error) => return Err(Unusable::Damaged(error.to_string())),
        };
        match serde_json::from_slice::<Contents>(&bytes) {
            Ok(contents) if contents.version == VERSION && contents.project == self.project => Ok(contents.approvals),
            unusable => Err(match (serde_json::from_slice(&bytes), unusable) {
                (Ok(Header { version }), _) if version > VERSION => Unusable::Newer(version),
                (_, Err(error)) => Unusable::Damaged(error.to_string()),
                (_, Ok(_)) => Unusable::Damaged("it is not this project's".into()),
            }),
        }
    }

    /// Replaces the approvals that `is_replaced` picks with `approved`.
    pub fn update(&self, is_replaced: impl Fn(&Approval) -> bool, approved: Vec<Approval>) -> anyhow::Result<()> {
        let cannot = || format!("cannot write the trust store {}", self.path.display());
        let _lock = self.lock().with_context(cannot)?;
        let mut approvals = match self.read() {
            Ok(approvals) => approvals,
            Err(Unusable::Damaged(_)) => Vec::new(),
            Err(newer) => bail!("the trust store {} {newer}", self.path.display()),
        };
        approvals.retain(|approval| !is_replaced(approval));
        approvals.extend(approved);
        let contents = Contents { version: VERSION, project: self.project.clone(), approvals };
        replace_file(&self.path, &format!("{:#}\n", serde_json::json!(contents))).with_context(cannot)
    }

    /// Whether there was anything to forget.
    pub fn forget(&self) -> anyhow::Result<bool> {
        match self.lock().and_then(|_lock| fs::remove_file(&self.path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).with_context(|| format!("cannot remove {}", self.path.display())),
        }
    }

    /// Readers take none: a rename shows them the old file or the new one.
    fn lock(&self) -> io::Result<File> {
        let lock = self.path.with_file_name("lock");
        lock.parent().map(create_private_folder).transpose()?;
        let file = File::create(lock)?;
        file.lock().map(|()| file)
    }
}
