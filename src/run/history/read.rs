//! Reads a log or a file of the history a line at a time, so that its size does not matter.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::line::HISTORY_VERSION;
use crate::base::json::Object;
use crate::base::model::Verdict;

/// Far more than any line that hookrun writes. A longer one ends the reading, since it may never end.
const LONGEST_LINE: u64 = 256 << 20;
const BUFFER_SIZE: usize = 64 << 10;

/// The lines of one file.
pub struct Lines {
    pub path: PathBuf,
    /// Of the line that was read last.
    pub number: usize,
    reader: Box<dyn BufRead>,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::of_file(path, File::open(path)?)
    }

    pub(super) fn of_file(path: &Path, file: File) -> io::Result<Self> {
        // What is appended later is not read, or a replay whose hooks record calls would never end.
        let metadata = file.metadata()?;
        let file = file.take(if metadata.is_file() { metadata.len() } else { u64::MAX });
        let mut reader: Box<dyn BufRead> = Box::new(BufReader::with_capacity(BUFFER_SIZE, file));
        if encoding_rs::Encoding::for_bom(reader.fill_buf()?).is_some_and(|(found, _)| found != encoding_rs::UTF_8) {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes)?;
            reader = Box::new(Cursor::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned()));
        }
        Ok(Self { path: path.to_owned(), number: 0, reader })
    }

    /// The next line that is not blank, with no white space around it.
    pub fn next_line(&mut self) -> io::Result<Option<String>> {
        loop {
            let mut line = Vec::new();
            self.number += 1;
            let length = self.reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)?;
            if length == 0 {
                return Ok(None);
            }
            if length as u64 == LONGEST_LINE {
                return Err(io::Error::other(format!("line {} is over {} MiB", self.number, LONGEST_LINE >> 20)));
            }
            if !line.trim_ascii().is_empty() {
                return Ok(Some(encoding_rs::UTF_8.decode_with_bom_removal(line.trim_ascii()).0.into_owned()));
            }
        }
    }
}

/// What hookrun reads back from a line. The keys that the first release did not write are optional.
#[derive(Deserialize)]
pub struct LoggedCall<'a> {
    pub time: jiff::Timestamp,
    pub event: String,
    pub decision: Verdict,
    pub reason: Option<String>,
    pub tool_name: Option<String>,
    pub host: Option<String>,
    pub project: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    pub notices: Vec<LoggedNotice>,
    #[serde(default)]
    pub hooks: Vec<LoggedRun>,
    #[serde(default)]
    pub payload_cut: bool,
    #[serde(borrow)]
    payload: Option<&'a RawValue>,
    history_version: Option<u64>,
}

#[derive(Deserialize)]
pub struct LoggedNotice {
    pub message: String,
}

#[derive(Deserialize)]
pub struct LoggedRun {
    pub dialect: String,
    pub source: String,
    pub command: String,
    /// As text, since a later release may add outcomes.
    pub outcome: String,
    pub duration_ms: f64,
}

impl<'a> LoggedCall<'a> {
    /// An error says why the line cannot be used.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            history_version: Option<u64>,
        }

        let parsed = serde_json::from_str::<Self>(text);
        let version = match &parsed {
            Ok(call) => call.history_version,
            Err(_) => serde_json::from_str::<Header>(text).ok().and_then(|header| header.history_version),
        };
        if let Some(version) = version
            && version > HISTORY_VERSION
        {
            return Err(format!("it has format {version}, from a later hookrun"));
        }
        parsed.map_err(|error| why_unreadable(&error).to_owned())
    }

    /// `None` for a line of a log, which has none.
    pub fn payload(&self) -> Option<Object> {
        Object::parse(self.payload?.get().to_owned()).ok()
    }
}

pub(super) fn why_unreadable(error: &serde_json::Error) -> &'static str {
    match error.classify() {
        serde_json::error::Category::Eof => "it is cut short",
        serde_json::error::Category::Data => "it is not a decision that hookrun logged",
        serde_json::error::Category::Syntax | serde_json::error::Category::Io => "it is not one JSON object",
    }
}
