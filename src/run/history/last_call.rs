//! When each host last called hookrun in a project. Files alone cannot show that an agent runs its hooks.
//!
//! The time is that of an empty file, so that most calls only look at it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::base::files::{create_private_folder, replace_file};
use crate::base::model::Environment;

const RENEWED_AFTER: Duration = Duration::from_secs(60);

fn stamp_path(host: &str, root: &Path, environment: &Environment) -> Option<PathBuf> {
    let project = hex::encode(&Sha256::digest(root.as_os_str().as_encoded_bytes())[..16]);
    Some(environment.state_folder()?.join("calls").join(format!("{project}.{host}")))
}

/// In whole seconds.
pub fn last_call(host: &str, root: &Path, environment: &Environment) -> Option<Timestamp> {
    let time = stamp_path(host, root, environment)?.metadata().ok()?.modified().ok()?;
    Timestamp::from_second(Timestamp::try_from(time).ok()?.as_second()).ok()
}

/// A failure costs only what `status` can say, so it is not reported.
pub fn note_call(host: &str, root: &Path, environment: &Environment) -> Option<()> {
    let path = stamp_path(host, root, environment)?;
    let age = path.metadata().and_then(|stamp| stamp.modified()).ok().and_then(|time| time.elapsed().ok());
    if age.is_none_or(|age| age >= RENEWED_AFTER) {
        create_private_folder(path.parent()?).ok()?;
        // Windows sets no time through a handle that may only append.
        replace_file(&path, "").ok()?;
    }
    Some(())
}
