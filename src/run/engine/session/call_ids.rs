//! For a caller that sends no `tool_use_id`: gives a tool's result the identifier that hookrun made up for its call.
//!
//! One file has a line for each call and for each result. Appending to it is much cheaper than creating a file.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use super::{Session, short_hash};
use crate::base::files::{append_line, open_regular};
use crate::base::json::Json;
use crate::base::model::Decision;
use crate::contract::Call;

/// Only this much of the file's end is searched, which is some hundred calls.
const MOST_READ: u64 = 64 << 10;
/// Starts the line of a result. The line of a call starts with `fingerprint`.
const ENDED: &str = "ended";

impl Session {
    fn call_ids_file(&self) -> PathBuf {
        self.folder.join("call-ids")
    }

    pub(super) fn remember_tool_use_id(&self, call: &Call, decision: &Decision) -> io::Result<()> {
        match &call.tool {
            Some(tool) if call.fields.given("tool_use_id").is_none() => {
                let input = decision.updated_input.as_ref().unwrap_or(&tool.input);
                self.append_id(&fingerprint(&tool.name, input), &call.tool_use_id())
            }
            _ => Ok(()),
        }
    }

    /// Takes the identifier of the latest call with the same input that has had no result.
    pub(super) fn recall_tool_use_id(&self, call: &mut Call) -> io::Result<()> {
        let (Some(tool), Ok(lines)) = (&call.tool, self.last_id_lines()) else { return Ok(()) };
        let wanted = fingerprint(&tool.name, &tool.input);
        let mut ended = Vec::new();
        for (start, id) in lines.lines().rev().filter_map(|line| line.split_once(' ')) {
            if start == ENDED {
                ended.push(id);
            } else if start == wanted && !ended.contains(&id) {
                call.use_id(id.to_owned());
                return self.append_id(ENDED, id);
            }
        }
        Ok(())
    }

    fn append_id(&self, start: &str, id: &str) -> io::Result<()> {
        append_line(&self.call_ids_file(), format!("{start} {id}\n").as_bytes()).map(drop)
    }

    fn last_id_lines(&self) -> io::Result<String> {
        let (mut file, metadata) = open_regular(&self.call_ids_file())?;
        file.seek(SeekFrom::Start(metadata.len().saturating_sub(MOST_READ)))?;
        let mut lines = String::new();
        file.read_to_string(&mut lines)?;
        Ok(lines)
    }
}

fn fingerprint(tool_name: &str, input: &Json) -> String {
    short_hash(&format!("{tool_name} {input}"))
}
