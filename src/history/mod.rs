//! The audit log: one line of JSON for each decision. Its keys are a stored format: add, never change or remove.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::contract::Call;
use crate::json::{self, Json};
use crate::model::{Decision, Notice, Project, RunCode};
use crate::process::append_private;

#[derive(Serialize)]
struct Line<'a> {
    time: String,
    session_id: Option<&'a Json>,
    tool_name: Option<&'a str>,
    #[serde(flatten)]
    decision: &'a Decision,
}

/// Where decisions are written.
#[derive(Clone, Default)]
pub struct Destinations {
    pub log: Option<PathBuf>,
}

/// What is written beside a decision.
pub struct Entry<'a> {
    /// The agent whose hook hookrun was.
    pub host: Option<&'static str>,
    pub project: &'a Project,
    pub call: &'a Call,
}

impl Destinations {
    pub fn write(&self, entry: &Entry, decision: &mut Decision) {
        if let Some(path) = &self.log {
            append(path, entry.call, decision);
        }
    }
}

/// A log that cannot be written leaves a notice, and the decision stands.
fn append(path: &Path, call: &Call, decision: &mut Decision) {
    let line = json::line(&Line {
        time: format!("{:.3}", jiff::Timestamp::now()),
        session_id: call.fields.given("session_id"),
        tool_name: call.tool.as_ref().map(|tool| tool.name.as_str()),
        decision,
    });
    if let Err(error) = append_private(path, line.as_bytes()) {
        let message = format!("The log {} cannot be written: {error}", path.display());
        decision.notices.push(Notice::new(RunCode::Log, message, path));
    }
}
