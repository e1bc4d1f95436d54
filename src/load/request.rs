//! What a command asks to have loaded.

use super::Named;
use crate::contract::Dialect;
use crate::model::{Environment, Project};

pub struct Request<'a> {
    pub environment: &'a Environment,
    pub project: Project,
    pub dialects: Vec<&'static Dialect>,
    /// With any of these, nothing is discovered.
    pub named: &'a [Named],
    pub trust_project: bool,
    pub scope: LoadScope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoadScope {
    Nothing,
    /// What a call can run.
    Runnable,
    /// Also what is switched off, and the tools of plugins.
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
        }
    }
}
