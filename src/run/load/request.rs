//! What a command asks to have loaded.

use std::path::PathBuf;

use super::Named;
use crate::base::model::{Environment, Event, Project};
use crate::contract::{Active, Dialect, ProfileFiles};

#[derive(Clone)]
pub struct Request<'a> {
    pub environment: &'a Environment,
    pub project: Project,
    pub dialects: Vec<&'static Dialect>,
    /// With any of these, nothing is discovered.
    pub named: &'a [Named],
    pub trust_project: bool,
    pub scope: LoadScope,
    /// The caller's profile, for a remedy to name.
    pub profile: Option<PathBuf>,
    /// The shell command that answers `prompt` and `agent` handlers.
    pub judge: Option<String>,
    /// The caller's own hook files. They load even if their dialect is not selected.
    pub profile_files: Vec<ProfileFiles>,
    /// The subagent and skills whose front matter a call needs.
    pub active: Active,
    /// Load permission rules even if their dialect is not selected.
    pub permissions: bool,
    /// The one event that will be fired. The hooks of other events are checked, and need not be kept.
    pub event: Option<Event>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoadScope {
    Nothing,
    /// What a call can run.
    Runnable,
    /// Also what is switched off, all front matter, and the tools of plugins.
    Thorough,
    /// Also the files of the dialects that are not selected.
    Everything,
}

impl<'a> Request<'a> {
    /// Discovers no dialect's files until some are chosen.
    pub fn new(environment: &'a Environment, project: Project) -> Self {
        Self {
            environment,
            project,
            dialects: Vec::new(),
            named: &[],
            trust_project: false,
            scope: LoadScope::Runnable,
            profile: None,
            judge: None,
            profile_files: Vec::new(),
            active: Active::default(),
            permissions: false,
            event: None,
        }
    }

    /// Whether any hooks of a dialect are to run: all of them, or those in the profile's files.
    pub fn selects(&self, dialect: &Dialect) -> bool {
        self.dialects.contains(&dialect) || self.profile_files.iter().any(|files| files.dialect == dialect)
    }

    /// Whether a dialect's files are to be read.
    pub fn reads(&self, dialect: &Dialect) -> bool {
        let has_wanted_rules = self.permissions && dialect.has_permission_rules;
        self.scope == LoadScope::Everything || self.selects(dialect) || has_wanted_rules
    }

    /// Where below a project folder the caller's profile has hook files.
    pub fn profile_paths(&self) -> Vec<&str> {
        self.profile_files.iter().filter_map(|files| files.project.as_ref()?.to_str()).collect()
    }
}
