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
use line::Line;
pub use line::{DecidedCall, Record};
pub use past::{PastCall, PastCalls, subject_of};
pub use read::{Lines, LoggedCall};
pub use usage::{HookUsage, Usage};

use crate::base::files::append_line;
use crate::base::model::{Decision, Environment, Notice, RunCode};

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

impl Destinations {
    /// A destination that cannot be written adds a notice to the decision, and changes nothing else in it.
    pub fn write(&self, call: &DecidedCall, decision: &mut Decision) {
        match &self.recording {
            Recording::Off => {}
            Recording::To(history) => {
                if let Err(error) = history.append(&Record::text(call, decision)) {
                    decision.notices.push(cannot_write("history", &history.folder, &error));
                }
            }
            Recording::NoFolder => {
                let message = "The call was not recorded: there is no home folder to keep the history in";
                decision.notices.push(Notice::new(RunCode::Log, message, Path::new("")));
            }
        }
        if let Some(path) = &self.log
            && let Err(error) = append_line(path, Line::text(call, decision).as_bytes())
        {
            decision.notices.push(cannot_write("log", path, &error));
        }
    }
}

fn cannot_write(what: &str, path: &Path, error: &io::Error) -> Notice {
    Notice::new(RunCode::Log, format!("The {what} {} cannot be written: {error}", path.display()), path)
}
