//! What a command asks to have loaded.

use std::path::PathBuf;
use std::rc::Rc;

use super::Named;
use crate::agent;
use crate::base::model::{Environment, Event, Project, Scope, Verdict};
use crate::contract::{Active, Dialect, PermissionRule, ProfileFiles, Source, Trust};
use crate::run::policy::Policy;

#[derive(Clone)]
pub struct Request<'a> {
    pub environment: &'a Environment,
    pub project: Project,
    /// Their hooks run in full.
    pub dialects: Vec<&'static Dialect>,
    /// Their guards run too, and may only refuse.
    pub refusing: Vec<&'static Dialect>,
    pub policy: Rc<Policy>,
    /// With any of these, nothing is discovered.
    pub named: &'a [Named],
    pub trust_project: bool,
    pub scope: LoadScope,
    /// The caller's profile, for a remedy to name.
    pub profile: Option<PathBuf>,
    /// The caller's own hook files. They load even if their dialect is not selected.
    pub profile_files: Vec<ProfileFiles>,
    /// The subagent and skills whose front matter a call needs.
    pub active: Active,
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
            refusing: Vec::new(),
            policy: Rc::default(),
            named: &[],
            trust_project: false,
            scope: LoadScope::Runnable,
            profile: None,
            profile_files: Vec::new(),
            active: Active::default(),
            event: None,
        }
    }

    /// Chooses the dialects by a policy. Where nothing names them, the guards of all the others may refuse.
    pub fn under(self, policy: Policy) -> Self {
        let (dialects, mut refusing): (Vec<_>, Vec<_>) =
            agent::DIALECTS.iter().partition(|dialect| policy.selects(dialect));
        if policy.choices.dialects.is_some() {
            refusing.clear();
        }
        Self { dialects, refusing, policy: Rc::new(policy), ..self }
    }

    /// The shell command that answers `prompt` and `agent` handlers. An empty one means none.
    pub fn judge(&self) -> Option<&str> {
        self.policy.choices.judge.as_deref().filter(|command| !command.trim().is_empty())
    }

    /// Whether the permission rules of a dialect vote.
    pub fn enforces_rules_of(&self, dialect: &Dialect) -> bool {
        let is_selected = || !self.named.is_empty() || self.selects(dialect);
        dialect.has_permission_rules && self.policy.choices.permissions.unwrap_or_else(is_selected)
    }

    /// Where nobody can be asked, an `ask` rule would forbid its calls for good. It then votes only on request.
    pub fn lets_vote(&self, rule: &PermissionRule, cannot_ask: bool) -> bool {
        let policy = &self.policy;
        let is_dropped_by_project = rule.source.trust == Trust::Needed
            && (policy.drops_rules_of_project
                || (policy.leaves_out(rule.source.dialect) && policy.choices.permissions != Some(true)));
        let would_forbid = cannot_ask && rule.verdict == Verdict::Ask && policy.choices.permissions != Some(true);
        self.enforces_rules_of(rule.source.dialect) && !is_dropped_by_project && !would_forbid
    }

    /// Whether the guards of a dialect that is not selected run on the event that will be fired.
    pub fn lets_refuse(&self, dialect: &Dialect) -> bool {
        self.event.is_none_or(Event::is_guarded_by_all)
            && self.refusing.contains(&dialect)
            && !self.dialects.contains(&dialect)
    }

    /// Whether the hooks of a file may do nothing but refuse.
    pub fn only_refuses(&self, source: &Source) -> bool {
        !source.from_profile && source.scope != Scope::Explicit && self.lets_refuse(source.dialect)
    }

    /// Whether any hooks of a dialect are to run: all of them, or those in the profile's files.
    pub fn selects(&self, dialect: &Dialect) -> bool {
        self.dialects.contains(&dialect) || self.profile_files.iter().any(|files| files.dialect == dialect)
    }

    /// Whether a dialect's files are to be read.
    pub fn reads(&self, dialect: &Dialect) -> bool {
        self.scope == LoadScope::Everything
            || self.selects(dialect)
            || self.lets_refuse(dialect)
            || self.enforces_rules_of(dialect)
    }

    /// Where below a project folder the caller's profile has hook files.
    pub fn profile_paths(&self) -> Vec<&str> {
        self.profile_files.iter().filter_map(|files| files.project.as_ref()?.to_str()).collect()
    }
}
