//! An approval as the store holds it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::contract::{Field, Hook, Owner, Source};

/// The user's consent to one hook or one setting. Its paths are keys, as [`Checkout::key`] makes them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub dialect: String,
    /// The file that has the hook or the setting.
    pub source: String,
    /// The project directory of that file's hooks.
    pub folder: String,
    /// How messages name it.
    pub label: String,
    pub digest: String,
    /// The hash of each project file that it covers.
    pub files: BTreeMap<String, String>,
    /// The calls that go unguarded if it is lost: a hook's own, or those of the hooks that depend on a setting.
    pub guards: Vec<Guard>,
    /// The subagent or skill whose front matter has it. Other calls do not read that file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<Owner>,
    /// The other name by which a call may invoke that skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner_alias: Option<Owner>,
    /// A profile named its file. Calls without that profile do not read it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_profile: bool,
    /// It was given under format 1 of the store, which covered fewer files, and is still checked by those rules.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_format_1: bool,
}

/// The calls that a hook is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Guard {
    /// In the dialect's spelling.
    pub event: String,
    pub matcher: Option<String>,
    pub condition: Option<String>,
}

/// All that is approved on one branch.
#[derive(Debug, Default)]
pub struct State {
    /// By digest.
    approvals: BTreeMap<String, Approval>,
}

impl Approval {
    /// One that covers no files and guards no calls yet.
    pub fn new(source: &Source, checkout: &Checkout, label: String, digest: String) -> Self {
        Self {
            dialect: source.dialect.name.to_owned(),
            source: checkout.key(&source.path),
            folder: checkout.key(&source.folder),
            label,
            digest,
            files: BTreeMap::new(),
            guards: Vec::new(),
            owner: source.owner.clone(),
            owner_alias: source.owner_alias.clone(),
            from_profile: source.from_profile,
            is_format_1: false,
        }
    }
}

impl Guard {
    pub fn of(hook: &Hook) -> Self {
        Self {
            event: hook.event.name.to_owned(),
            matcher: hook.selector.text.clone(),
            condition: hook.field(Field::Condition).map(str::to_owned),
        }
    }
}

impl State {
    pub fn is_empty(&self) -> bool {
        self.approvals.is_empty()
    }

    pub fn get(&self, digest: &str) -> Option<&Approval> {
        self.approvals.get(digest)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Approval> {
        self.approvals.values()
    }

    pub(super) fn insert(&mut self, approval: Approval) {
        self.approvals.insert(approval.digest.clone(), approval);
    }

    pub(super) fn remove(&mut self, digest: &str) {
        self.approvals.remove(digest);
    }
}

impl FromIterator<Approval> for State {
    fn from_iter<I: IntoIterator<Item = Approval>>(approvals: I) -> Self {
        let mut state = Self::default();
        for approval in approvals {
            state.insert(approval);
        }
        state
    }
}
