use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What a process did, before any dialect gives it a meaning.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    pub stdout: Captured,
    pub stderr: Captured,
    /// The process ended, but something that it started still held its output open.
    pub pipes_held: bool,
    pub duration: Duration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    /// Only on Unix.
    Signalled(i32),
    /// After this much time was allowed.
    TimedOut(Duration),
    SpawnFailed(String),
    /// It is async, or asked not to be waited for.
    LeftRunning,
}

#[derive(Clone, Debug, Default)]
pub struct Captured {
    pub bytes: Vec<u8>,
    pub truncated: bool,
}

impl Outcome {
    pub fn new(ending: Ending) -> Self {
        Self {
            ending,
            stdout: Captured::default(),
            stderr: Captured::default(),
            pipes_held: false,
            duration: Duration::ZERO,
        }
    }

    /// A POSIX shell says so with 126 or 127, and `cmd` with 9009.
    pub fn never_started(&self) -> bool {
        matches!(self.ending, Ending::SpawnFailed(_) | Ending::Exited(126 | 127 | 9009))
    }

    pub fn exit_code(&self) -> Option<i32> {
        match self.ending {
            Ending::Exited(code) => Some(code),
            _ => None,
        }
    }
}

impl Captured {
    pub fn text(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.bytes).0
    }
}

impl From<&str> for Captured {
    fn from(text: &str) -> Self {
        Self { bytes: text.into(), truncated: false }
    }
}
