//! The file in which a helper leaves the outcome of a job that nobody waited for.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use crate::base::files::read_regular;
use crate::base::model::Outcome;

/// Room for two full streams, even if every byte has to be escaped.
const LARGEST_FILE: u64 = 256 << 20;

pub fn leave_outcome(outcome_file: Option<OsString>, outcome: Outcome) {
    if let Some(path) = outcome_file {
        // The session's folder may be gone by now, and with it anyone to tell.
        _ = write_outcome(path.as_ref(), &outcome);
    }
}

/// The file appears whole or not at all. Until then, its name starts with a dot.
fn write_outcome(path: &Path, outcome: &Outcome) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(&serde_json::to_vec(outcome)?)?;
    draft.persist(path)?;
    Ok(())
}

pub fn read_outcome(path: &Path) -> io::Result<Outcome> {
    let (bytes, _) = read_regular(path, LARGEST_FILE)?.ok_or(io::ErrorKind::NotFound)?;
    Ok(serde_json::from_slice(&bytes)?)
}
