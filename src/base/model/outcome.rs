use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What a process did, before any dialect gives it a meaning.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    pub stdout: Captured,
    pub stderr: Captured,
    /// The process ended, but something that it started still held its output open.
    #[serde(skip)]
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Captured {
    #[serde(rename = "text", serialize_with = "write_as_text", deserialize_with = "read_from_text")]
    pub bytes: Vec<u8>,
    pub truncated: bool,
}

fn write_as_text<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&encoding_rs::UTF_8.decode(bytes).0)
}

fn read_from_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    String::deserialize(deserializer).map(String::into_bytes)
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
