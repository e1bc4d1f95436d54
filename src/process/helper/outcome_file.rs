//! The file in which a helper leaves the outcome of a job that nobody waited for.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::files::read_regular;
use crate::base::model::{Captured, Ending, Outcome};

/// Room for two full streams, even if every byte has to be escaped.
const LARGEST_FILE: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct StoredOutcome {
    ending: Ending,
    stdout: StoredStream,
    stderr: StoredStream,
    duration: Duration,
}

#[derive(Serialize, Deserialize)]
struct StoredStream {
    text: String,
    truncated: bool,
}

impl StoredStream {
    fn of(captured: &Captured) -> Self {
        Self { text: captured.text().into_owned(), truncated: captured.truncated }
    }

    fn into_captured(self) -> Captured {
        Captured { bytes: self.text.into_bytes(), truncated: self.truncated }
    }
}

/// The file appears whole or not at all. Until then, its name starts with a dot.
pub fn write_outcome(path: &Path, outcome: &Outcome) -> io::Result<()> {
    let stored = StoredOutcome {
        ending: outcome.ending.clone(),
        stdout: StoredStream::of(&outcome.stdout),
        stderr: StoredStream::of(&outcome.stderr),
        duration: outcome.duration,
    };
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(&serde_json::to_vec(&stored)?)?;
    draft.persist(path)?;
    Ok(())
}

pub fn read_outcome(path: &Path) -> io::Result<Outcome> {
    let (bytes, _) = read_regular(path, LARGEST_FILE)?.ok_or(io::ErrorKind::NotFound)?;
    let stored: StoredOutcome = serde_json::from_slice(&bytes)?;
    Ok(Outcome {
        ending: stored.ending,
        stdout: stored.stdout.into_captured(),
        stderr: stored.stderr.into_captured(),
        pipes_held: false,
        duration: stored.duration,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outcome_survives_the_file() {
        let folder = tempfile::TempDir::new().unwrap();
        let path = folder.path().join("outcome");
        let written = Outcome { stdout: "{}".into(), stderr: "why".into(), ..Outcome::new(Ending::Exited(2)) };
        write_outcome(&path, &written).unwrap();

        let read = read_outcome(&path).unwrap();
        assert_eq!(read.ending, Ending::Exited(2));
        assert_eq!(read.stdout.text(), "{}");
        assert_eq!(read.stderr.text(), "why");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
