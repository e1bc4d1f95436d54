//! Finds and reads the config files, and says which of their hooks are approved.

mod command;
mod disk;
mod named;
mod project;
mod proposal;
mod standing;
mod unread;

use std::path::PathBuf;

pub use command::TypedCommand;
pub use named::Named;
pub use project::Whereabouts;
pub use proposal::{Proposal, Subject};
pub use standing::Standing;

use crate::contract::{ConfigFile, Dialect, FileStatus, Hook, Settings, Stage};
use crate::dialect;
use crate::document::{Finding, Impact};
use crate::model::{Environment, Error, Notice, Project, RunCode};
use crate::trust::{Approval, Store};
use disk::Disk;

pub struct Request<'a> {
    pub environment: &'a Environment,
    pub project: Project,
    pub dialects: Vec<&'static Dialect>,
    /// With any of these, nothing is discovered.
    pub named: &'a [Named],
    pub trust_project: bool,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    /// What a call can run.
    Runnable,
    /// Also what is switched off, and the tools of plugins.
    Thorough,
    /// Also the files of the dialects that are not selected.
    Everything,
}

pub struct Config<'a> {
    pub environment: &'a Environment,
    pub project: Project,
    /// In run order.
    pub layers: Vec<Layer>,
    pub approvals: Vec<Approval>,
    /// Why the trust store gave no approvals.
    pub store_notice: Option<Notice>,
}

/// The files of one dialect.
pub struct Layer {
    pub dialect: &'static Dialect,
    pub files: Vec<ConfigFile>,
    pub is_selected: bool,
    /// Its project hooks run with no approval.
    pub trusts_project: bool,
}

impl<'a> Config<'a> {
    pub fn load(request: Request<'a>) -> Result<Self, Error> {
        let Request { environment, project, named, reach, .. } = request;
        let mut config = Self { environment, project, layers: Vec::new(), approvals: Vec::new(), store_notice: None };
        if reach == Reach::Nothing {
            return Ok(config);
        }
        if !named.is_empty() {
            config.layers = named::load(named, &config)?;
            return Ok(config);
        }
        if !request.trust_project {
            config.read_store();
        }
        for dialect in dialect::ALL {
            let is_selected = request.dialects.contains(dialect);
            if is_selected || reach == Reach::Everything {
                let is_set = |variable| environment.get(variable).is_some_and(|value| value == "1");
                let trusts_project = request.trust_project || dialect.trust_variable.is_some_and(is_set);
                let mut disk = Disk::new(dialect, &config, trusts_project, reach != Reach::Runnable);
                (dialect.discover)(&mut disk);
                config.layers.push(Layer { is_selected, ..disk.finish() });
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

    pub fn selected(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.is_selected)
    }

    /// The faults that come with every call.
    pub fn noticed(&self) -> impl Iterator<Item = &Finding> {
        let files = self.selected().flat_map(|layer| &layer.files).filter(|file| !file.is_off);
        files.flat_map(|file| &file.findings).filter(|finding| finding.impact != Impact::Quiet)
    }

    pub fn notices(&self) -> Vec<Notice> {
        self.noticed().map(Finding::notice).chain(self.store_notice.clone()).collect()
    }

    /// How a hook would start outside any call.
    pub fn stage<'s>(&'s self, layer: &'s Layer, hook: &'s Hook) -> Stage<'s> {
        let (settings, environment, project) =
            (Settings::reaching(&layer.files, &hook.source.folder), self.environment, &self.project);
        Stage { hook, settings, environment, project, session_id: "", transcript_path: "", tool_name: "" }
    }
}

impl Layer {
    pub fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.files.iter().flat_map(|file| &file.hooks)
    }

    pub fn present(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| file.status != FileStatus::Absent).map(|file| &file.source.path)
    }
}

#[cfg(test)]
mod tests;
