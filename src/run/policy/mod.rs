//! The choices that hold for a call, from the flags and from the policy files of the project, the user and the machine.
//!
//! A flag beats a file, and the nearer file beats the farther. There are three exceptions. `fail_closed` stands
//! wherever it is set. No other file loosens the machine's. And a project leaves out only its own hooks and rules.

mod covers;
mod file;

pub use covers::covered_files;
pub use file::{ALL_DIALECTS, Choices, PolicyOwner, PolicyTerm};

use super::trust::{Approval, ApprovedState, Checkout, TrustStore, Update};
use crate::base::document::MAX_BYTES;
use crate::base::files::read_regular;
use crate::base::model::{Environment, Error, Project};
use crate::contract::Dialect;

#[derive(Clone, Default)]
pub struct Policy {
    pub flags: Choices,
    /// The choices for the hooks and rules of the user and of the machine.
    pub choices: Choices,
    /// The project's own files run only for these dialects.
    pub dialects_of_project: Option<Vec<String>>,
    pub drops_rules_of_project: bool,
    /// What the project's file holds, whether or not it is approved.
    pub terms: Vec<PolicyTerm>,
    /// The keys of those that wait for `trust`.
    pub waiting: Vec<&'static str>,
    /// The project's file cannot be read, and has never been approved.
    pub fault: Option<PolicyFault>,
}

#[derive(Clone)]
pub struct PolicyFault {
    pub message: String,
    /// What the store holds once the user has chosen to go without the file.
    pub skip: Approval,
    pub is_skipped: bool,
}

impl Policy {
    /// With `trusts_project`, the project's file needs no approval.
    pub fn read(
        flags: Choices,
        project: &Project,
        environment: &Environment,
        trusts_project: bool,
    ) -> Result<Self, Error> {
        let read = |owner: PolicyOwner| match owner.path(&project.root, environment) {
            Some(path) => Choices::read(&path),
            None => Ok(None),
        };
        let machine = read(PolicyOwner::Machine)?.unwrap_or_default();
        let outer = read(PolicyOwner::User)?.unwrap_or_default().or(machine.clone());
        let mut policy = Self { flags: flags.clone(), ..Self::default() };
        let mut own = Choices::default();
        match read(PolicyOwner::Project) {
            Ok(Some(written)) => {
                own = written;
                policy.terms = own.terms();
                if !trusts_project && policy.terms.iter().any(PolicyTerm::needs_approval) {
                    policy.hold_back_unapproved(&mut own, &held_state(project, environment));
                }
            }
            Ok(None) => {}
            Err(error) => policy.fault = Some(PolicyFault::of(error, project, environment)?),
        }
        if flags.dialects.is_none() && own.dialects.is_some() {
            policy.dialects_of_project = joined(own.dialects.clone(), &machine.dialects);
        }
        // The user's hooks run as they would without the project's list, and also for the dialects that it adds.
        own.dialects = outer.dialects.as_ref().and_then(|_| joined(outer.dialects.clone(), &own.dialects));
        if own.permissions == Some(false) {
            own.permissions = None;
            policy.drops_rules_of_project = flags.permissions.is_none() && machine.permissions != Some(true);
        }
        policy.choices = flags.or(held_to(machine, own.or(outer)));
        Ok(policy)
    }

    fn hold_back_unapproved(&mut self, own: &mut Choices, state: &ApprovedState) {
        for term in self.terms.iter().filter(|term| term.needs_approval()) {
            let approval = state.get(&term.approval().digest);
            if approval.is_none() {
                self.waiting.push(term.key);
            }
            if approval.is_none_or(|approval| approval.is_skipped) {
                own.forget(term.key);
            }
        }
    }

    pub fn fails_closed(&self) -> bool {
        self.choices.fail_closed == Some(true)
    }

    /// Whether the hooks of a dialect run in full, on every event.
    pub fn selects(&self, dialect: &Dialect) -> bool {
        let is_chosen =
            self.choices.dialects.as_ref().map_or(dialect.by_default, |names| names_dialect(names, dialect));
        is_chosen || self.dialects_of_project.as_ref().is_some_and(|names| names_dialect(names, dialect))
    }

    /// Whether the project's policy leaves the project's own files of a dialect out.
    pub fn leaves_out(&self, dialect: &Dialect) -> bool {
        self.dialects_of_project.as_ref().is_some_and(|names| !names_dialect(names, dialect))
    }
}

impl PolicyFault {
    /// A stranger's file must not lock the user out. Once a policy has been approved, its fault is an error.
    fn of(error: Error, project: &Project, environment: &Environment) -> Result<Self, Error> {
        let state = held_state(project, environment);
        if state.iter().any(|approval| approval.dialect == Approval::OF_POLICY && !approval.is_skipped) {
            return Err(error);
        }
        let read = read_regular(&project.root.join(PolicyOwner::PROJECT_FILE), MAX_BYTES);
        let bytes = read.ok().flatten().map(|(bytes, _)| bytes).unwrap_or_default();
        let skip = file::approval_of("The policy".into(), &String::from_utf8_lossy(&bytes));
        let is_skipped = state.get(&skip.digest).is_some();
        Ok(Self { message: error.message, skip: Approval { is_skipped: true, ..skip }, is_skipped })
    }
}

/// Approves choices in the project's policy that the user has made on the command line. With `None`, the user has
/// removed the policy.
pub fn approve_in_project(made: Option<&Choices>, project: &Project, environment: &Environment) -> anyhow::Result<()> {
    let Some(folder) = TrustStore::folder(environment) else { return Ok(()) };
    let store = TrustStore::new(&folder, Checkout::at_root(project));
    let choice = store.read()?;
    let mut update = Update::default();
    for term in made.iter().flat_map(|made| made.terms()).filter(|term| term.key != "version") {
        update.added.push(term.approval());
    }
    if made.is_none() {
        let of_policy = choice.state.iter().filter(|approval| approval.dialect == Approval::OF_POLICY);
        update.removed.extend(of_policy.map(|approval| approval.digest.clone()));
    }
    if update.added.is_empty() && update.removed.is_empty() { Ok(()) } else { store.save(choice, update) }
}

/// What is approved at the project's root, on this branch.
fn held_state(project: &Project, environment: &Environment) -> ApprovedState {
    let store = TrustStore::folder(environment).map(|folder| TrustStore::new(&folder, Checkout::at_root(project)));
    store.and_then(|store| store.read().ok()).unwrap_or_default().state
}

/// `choices`, tightened to the machine's wherever they are looser.
fn held_to(machine: Choices, choices: Choices) -> Choices {
    let standing = Choices {
        dialects: machine.dialects.as_ref().and_then(|_| joined(choices.dialects.clone(), &machine.dialects)),
        permissions: machine.permissions.filter(|votes| *votes),
        record: machine.record.filter(|records| *records),
        judge: machine.judge,
        transcript: machine.transcript,
        ..Choices::default()
    };
    standing.or(choices)
}

fn joined(names: Option<Vec<String>>, more: &Option<Vec<String>>) -> Option<Vec<String>> {
    Some(names.into_iter().chain(more.clone()).flatten().collect())
}

/// Whether a choice of dialects has this one.
pub fn names_dialect(names: &[String], dialect: &Dialect) -> bool {
    names.iter().any(|name| name == dialect.name || name == ALL_DIALECTS)
}
