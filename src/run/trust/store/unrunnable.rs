//! The hooks that hookrun cannot run, and that the user chose to go without. One list serves every project.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::write::lock;
use super::{VERSION, read_json};
use crate::base::files::replace_file;
use crate::base::json;

const FILE_NAME: &str = "skipped.json";

#[derive(Default, Serialize, Deserialize)]
pub struct SkippedUnrunnable {
    version: u64,
    hooks: BTreeSet<String>,
}

impl SkippedUnrunnable {
    /// A list that cannot be read skips nothing, so calls ask again.
    pub fn read(store_folder: &Path) -> Self {
        read_json(&store_folder.join(FILE_NAME)).ok().flatten().unwrap_or_default()
    }

    pub fn has(&self, digest: &str) -> bool {
        self.hooks.contains(digest)
    }

    pub fn add(store_folder: &Path, digests: impl Iterator<Item = String>) -> io::Result<()> {
        let _lock = lock(store_folder)?;
        let mut hooks = Self::read(store_folder).hooks;
        hooks.extend(digests);
        replace_file(&store_folder.join(FILE_NAME), &json::line(&Self { version: VERSION, hooks }))
    }
}
