//! Finds and reads the config files, and says which of their hooks are approved.

mod approval;
mod command;
mod disk;
mod folders;
mod named;
mod project;
mod request;
mod unread;
mod walk;

use std::path::PathBuf;

pub use approval::{ApprovalState, Change, FileChange, LostApproval, Proposal, Review, Section, revoke};
use approval::{Approvals, Comparisons};
pub use command::TypedCommand;
pub use named::Named;
pub use project::Location;
pub use request::{LoadScope, Request};
pub use walk::{Excludes, whole_project};

use crate::agent;
use crate::base::document::{Finding, Impact};
use crate::base::model::{Environment, Error, Notice, Project};
use crate::contract::{ConfigFile, Dialect, FileStatus, Hook, LaunchContext, Settings, Source, Trust};

/// The hooks and settings of one project, as every command sees them.
pub struct Config<'a> {
    pub environment: &'a Environment,
    pub project: Project,
    /// In run order.
    pub dialects: Vec<DialectFiles>,
    /// Why the trust store gave no approvals.
    pub store_notice: Option<Notice>,
    request: Request<'a>,
    approvals: Approvals,
    comparisons: Comparisons,
    /// The project files that the host loads by itself.
    left_to_host: Vec<PathBuf>,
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
        if request.scope == LoadScope::Nothing {
            return Ok(Self::empty(request, Approvals::default()));
        }
        if !request.named.is_empty() {
            let mut config = Self::empty(request, Approvals::default());
            config.dialects = named::load(config.request.named, &config)?;
            return Ok(config);
        }
        let approvals = if request.trust_project {
            Approvals::default()
        } else {
            Approvals::for_call(&request.project, request.environment)
        };
        let mut config = Self::discover(request, approvals);
        config.choose_states();
        Ok(config)
    }

    fn empty(request: Request<'a>, approvals: Approvals) -> Self {
        Self {
            environment: request.environment,
            project: request.project.clone(),
            dialects: Vec::new(),
            store_notice: approvals.store_notice(),
            request,
            approvals,
            comparisons: Comparisons::default(),
            left_to_host: Vec::new(),
        }
    }

    fn discover(request: Request<'a>, approvals: Approvals) -> Self {
        let mut config = Self::empty(request, approvals);
        config.dialects = config.read_dialects();
        config
    }

    fn read_dialects(&self) -> Vec<DialectFiles> {
        let is_set = |variable| self.environment.get(variable).is_some_and(|value| value == "1");
        let mut dialects = Vec::new();
        for dialect in agent::DIALECTS {
            if self.request.reads(dialect) {
                let trusts_project = self.request.trust_project || dialect.trust_variable.is_some_and(is_set);
                dialects.push(disk::discover(dialect, self, &self.request, trusts_project));
            }
        }
        dialects
    }

    /// Leaves files to the host that hookrun runs in, which loads them by itself and needs no approval for them.
    /// Their settings still reach the hooks of the other files.
    pub fn leave_to_host(&mut self, is_left: impl Fn(&Source) -> bool) {
        for file in self.dialects.iter_mut().flat_map(|loaded| &mut loaded.files) {
            if is_left(&file.source) {
                file.hooks.clear();
                file.findings.clear();
                if file.source.trust == Trust::Needed {
                    self.left_to_host.push(file.source.path.clone());
                }
            }
        }
        self.comparisons.clear();
    }

    /// What was asked for.
    pub fn request(&self) -> &Request<'a> {
        &self.request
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
        LaunchContext {
            hook,
            settings: Settings::reaching(&loaded.files, &hook.source.folder),
            environment: self.environment,
            project: &self.project,
            session_id: "",
            transcript_path: "",
            tool_name: "",
        }
    }
}

impl DialectFiles {
    pub fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.files.iter().flat_map(|file| &file.hooks)
    }

    /// The paths of the files that are there.
    pub fn present(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| file.status != FileStatus::Absent).map(|file| &file.source.path)
    }
}

#[cfg(test)]
mod tests;
