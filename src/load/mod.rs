//! Finds and reads the config files, and says which of their hooks are approved.

mod approval;
mod command;
mod disk;
mod named;
mod project;
mod request;
mod unread;
mod walk;

use std::path::PathBuf;

pub use approval::{ApprovalState, LostApproval, Proposal, Subject};
pub use command::TypedCommand;
pub use named::Named;
pub use project::Location;
pub use request::{LoadScope, Request};
pub use walk::{Excludes, whole_project};

use crate::contract::{ConfigFile, Dialect, FileStatus, Hook, LaunchContext, Settings, Source};
use crate::dialect;
use crate::document::{Finding, Impact};
use crate::model::{Environment, Error, Notice, Project, RunCode};
use crate::trust::{Approval, Store};
use disk::Disk;

pub struct Config<'a> {
    pub environment: &'a Environment,
    pub project: Project,
    /// In run order.
    pub dialects: Vec<DialectFiles>,
    pub approvals: Vec<Approval>,
    /// Why the trust store gave no approvals.
    pub store_notice: Option<Notice>,
}

/// The files of one dialect.
pub struct DialectFiles {
    pub dialect: &'static Dialect,
    pub files: Vec<ConfigFile>,
    pub is_selected: bool,
    /// Its project hooks run with no approval.
    pub trusts_project: bool,
}

impl<'a> Config<'a> {
    pub fn load(request: Request<'a>) -> Result<Self, Error> {
        let Request { environment, project, named, scope, .. } = request;
        let mut config = Self { environment, project, dialects: Vec::new(), approvals: Vec::new(), store_notice: None };
        if scope == LoadScope::Nothing {
            return Ok(config);
        }
        if !named.is_empty() {
            config.dialects = named::load(named, &config)?;
            return Ok(config);
        }
        if !request.trust_project {
            config.read_store();
        }
        for dialect in dialect::ALL {
            let is_selected = request.dialects.contains(dialect);
            if is_selected || scope == LoadScope::Everything {
                let is_set = |variable| environment.get(variable).is_some_and(|value| value == "1");
                let trusts_project = request.trust_project || dialect.trust_variable.is_some_and(is_set);
                let mut disk = Disk::new(dialect, &config, trusts_project, scope != LoadScope::Runnable);
                (dialect.discover)(&mut disk);
                config.dialects.push(DialectFiles { is_selected, ..disk.finish() });
            }
        }
        Ok(config)
    }

    pub fn read_store(&mut self) {
        let Some(store) = Store::existing(&self.project.root, self.environment) else { return };
        match store.read() {
            Ok(approvals) => self.approvals = approvals,
            Err(why) => {
                let message = format!("No project hook is approved: the trust store {} {why}", store.path.display());
                self.store_notice = Some(Notice::new(RunCode::Untrusted, message, &store.path));
            }
        }
    }

    /// Leaves files to the host that hookrun runs in, which loads them by itself.
    pub fn leave_to_host(&mut self, is_left: impl Fn(&Source) -> bool) {
        for file in self.dialects.iter_mut().flat_map(|loaded| &mut loaded.files) {
            if is_left(&file.source) {
                file.hooks.clear();
                file.findings.clear();
                self.approvals.retain(|approval| self.project.root.join(&approval.source) != file.source.path);
            }
        }
    }

    pub fn selected(&self) -> impl Iterator<Item = &DialectFiles> {
        self.dialects.iter().filter(|loaded| loaded.is_selected)
    }

    /// The faults that come with every call.
    pub fn noticed(&self) -> impl Iterator<Item = &Finding> {
        let files = self.selected().flat_map(|loaded| &loaded.files).filter(|file| !file.is_off);
        files.flat_map(|file| &file.findings).filter(|finding| finding.impact != Impact::Quiet)
    }

    pub fn notices(&self) -> Vec<Notice> {
        self.noticed().map(Finding::notice).chain(self.store_notice.clone()).collect()
    }

    /// How a hook would start outside any call.
    pub fn launch_context<'s>(&'s self, loaded: &'s DialectFiles, hook: &'s Hook) -> LaunchContext<'s> {
        let (settings, environment, project) =
            (Settings::reaching(&loaded.files, &hook.source.folder), self.environment, &self.project);
        LaunchContext { hook, settings, environment, project, session_id: "", transcript_path: "", tool_name: "" }
    }
}

impl DialectFiles {
    pub fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.files.iter().flat_map(|file| &file.hooks)
    }

    pub fn present(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| file.status != FileStatus::Absent).map(|file| &file.source.path)
    }
}

#[cfg(test)]
mod tests;
