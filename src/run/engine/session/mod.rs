//! The folder that `--session` names: what hookrun keeps between the calls of one conversation.
//!
//! Calls may share it in parallel, so every file is either appended to or owned by one run. A file that cannot be
//! written leaves a notice, and never costs the decision.

mod call_ids;
mod late;
mod skills;
mod transcript;

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use late::RunFiles;
use sha2::{Digest, Sha256};
pub use skills::{Skills, once_key};

use crate::base::files::create_private_folder;
use crate::base::model::{Decision, Event, Notice, Project, RunCode};
use crate::contract::Call;

pub struct Session {
    pub folder: PathBuf,
    /// hookrun keeps it unasked, inside a host that has a transcript in a form of its own.
    is_hosts: bool,
    /// The first thing that went wrong in this call.
    trouble: RefCell<Option<io::Error>>,
}

impl Session {
    pub fn at(folder: &Path) -> Self {
        // Hooks get paths in it, and run in other folders.
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        Self { folder, is_hosts: false, trouble: RefCell::new(None) }
    }

    pub fn for_host(all_sessions: &Path, host: &str, id: &str) -> Self {
        Self { is_hosts: true, ..Self::at(&all_sessions.join(format!("{host}-{}", short_hash(id)))) }
    }

    pub fn exists(&self) -> bool {
        self.runs_folder().is_dir()
    }

    /// The time since its last turn.
    pub fn age(&self) -> Option<Duration> {
        self.main_transcript().metadata().ok()?.modified().ok()?.elapsed().ok()
    }

    pub fn remove(&self) {
        _ = std::fs::remove_dir_all(&self.folder);
    }

    pub(super) fn env_file(&self) -> PathBuf {
        self.folder.join("env.sh")
    }

    /// Adds to `call` what the session knows, and to `earlier` the answers of async hooks that have ended.
    /// `None` if it cannot say which skills are in use.
    pub(super) fn before_hooks(&self, call: &mut Call, project: &Project, earlier: &mut Decision) -> Option<Skills> {
        self.attempt(self.create())?;
        self.attempt(self.collect_late_answers(earlier));
        self.attempt(self.record_before_hooks(call, project));
        self.attempt(self.record_invoked_skill(call).and_then(|()| self.skills()))
    }

    /// It takes the place of the notice that `after_hooks` would give.
    pub(super) fn lost_skills_notice(&self) -> Option<Notice> {
        // Nobody chose this folder, so trouble with it must not stop their work.
        if self.is_hosts {
            return None;
        }
        let error = self.trouble.take()?;
        let folder = self.folder.display();
        let message = format!("The session's folder {folder} cannot be used, so no skill's guard ran: {error}");
        Some(Notice::plain(RunCode::Session, message, &self.folder))
    }

    pub(super) fn after_hooks(&self, call: &Call, project: &Project, earlier: Decision, decision: &mut Decision) {
        self.attempt(self.record_after_hooks(call, project, decision));
        decision.context.splice(..0, earlier.context);
        decision.messages.splice(..0, earlier.messages);
        decision.notices.extend(earlier.notices);

        let env_file = self.env_file();
        if self.is_hosts && call.event == Event::SESSION_END {
            self.remove();
        } else if !self.is_hosts && env_file.is_file() {
            decision.env_file = Some(env_file.display().to_string());
        }
        if let Some(error) = self.trouble.take() {
            let message = format!("The session's folder {} cannot be used: {error}", self.folder.display());
            decision.notices.push(Notice::new(RunCode::Session, message, &self.folder));
        }
    }

    /// The folder of the runs comes last, so where it exists the rest does too.
    fn create(&self) -> io::Result<()> {
        if self.exists() {
            return Ok(());
        }
        self.create_transcript()?;
        create_private_folder(&self.runs_folder())
    }

    fn attempt<T>(&self, result: io::Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.trouble.borrow_mut().get_or_insert(error);
                None
            }
        }
    }
}

/// A short name, fit for a file, for any text of the caller's.
fn short_hash(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}
