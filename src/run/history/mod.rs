//! Decisions on disk, one line of JSON each.
//!
//! A *log* is a file that the caller names. The *history* is hookrun's own folder, and its lines also hold the payload.

mod folder;
mod last_call;
mod line;
mod past;
mod read;
mod trim;
mod usage;

use std::io;
use std::path::{Path, PathBuf};

pub use folder::History;
pub use last_call::{last_call, note_call};
pub use line::Record;
use line::{Line, Origin};
pub use past::{PastCall, PastCalls, subject_of};
pub use read::{Lines, LoggedCall, TextLine};
pub use usage::{HookUsage, Usage};

use crate::base::files::append_line;
use crate::base::json::Object;
use crate::base::model::{Decision, Environment, Notice, Project, RunCode};
use crate::contract::Call;

/// Where decisions are written.
#[derive(Clone, Default)]
pub struct Destinations {
    pub log: Option<PathBuf>,
    pub recording: Recording,
}

/// Whether calls are added to the history.
#[derive(Clone, Default)]
pub enum Recording {
    #[default]
    Off,
    To(History),
    /// The caller asked for it, and there is no home folder to keep a history in.
    NoFolder,
}

impl Recording {
    pub fn on(environment: &Environment) -> Self {
        History::of(environment).map_or(Self::NoFolder, Self::To)
    }
}

/// The call that a decision is about.
pub struct Entry<'a> {
    /// The agent whose hook hookrun was.
    pub host: Option<&'static str>,
    pub project: &'a Project,
    pub call: &'a Call,
}

/// A call that hookrun could not put to the hooks, as far as it is known.
pub struct FailedCall<'a> {
    pub host: Option<&'static str>,
    pub project: Option<&'a Project>,
    /// Empty when it could not be read.
    pub payload: &'a Object,
}

impl Destinations {
    /// A destination that cannot be written adds a notice to the decision, and changes nothing else in it.
    pub fn write(&self, entry: &Entry, decision: &mut Decision) {
        let origin = Origin {
            host: entry.host,
            project: Some(entry.project),
            tool_name: entry.call.tool.as_ref().map(|tool| tool.name.as_str()),
            payload: &entry.call.fields,
        };
        self.append(&origin, decision);
    }

    /// Like `write`, for a decision that came from hookrun's own failure.
    pub fn write_failure(&self, call: &FailedCall, decision: &mut Decision) {
        let tool_name = call.payload.text("tool_name");
        let origin =
            Origin { host: call.host, project: call.project, tool_name: tool_name.as_deref(), payload: call.payload };
        self.append(&origin, decision);
    }

    fn append(&self, origin: &Origin, decision: &mut Decision) {
        match &self.recording {
            Recording::Off => {}
            Recording::To(history) => {
                if let Err(error) = history.append(&Record::text(origin, decision)) {
                    decision.notices.push(cannot_write("history", history.folder(), &error));
                }
            }
            Recording::NoFolder => {
                let message = "The call was not recorded: there is no home folder to keep the history in";
                decision.notices.push(Notice::new(RunCode::Log, message, Path::new("")));
            }
        }
        if let Some(path) = &self.log {
            let line = Line::text(origin, decision);
            if let Err(error) = append_line(path, line.as_bytes()) {
                decision.notices.push(cannot_write("log", path, &error));
            }
        }
    }
}

fn cannot_write(what: &str, path: &Path, error: &io::Error) -> Notice {
    Notice::new(RunCode::Log, format!("The {what} {} cannot be written: {error}", path.display()), path)
}
