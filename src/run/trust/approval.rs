//! An approval as the store holds it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::contract::{Field, Hook, Owner, Source};

/// Raise it whenever the search for a hook's files may find more, so that those files void no earlier approval.
pub const SEARCH_VERSION: u32 = 4;

/// The user's consent to one hook or one setting. Its paths are keys, as [`Checkout::key`] makes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// For each large one of them, what shows without reading it that it is still that very file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stamps: BTreeMap<String, String>,
    /// The `SEARCH_VERSION` that found them. The first two were not recorded.
    #[serde(default)]
    pub search: u32,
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
    /// The user chose to go without it. It does not run, and nothing is said of it until it changes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_skipped: bool,
    /// It was given under format 1 of the store, and is still checked by those rules.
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
    /// Nobody waits for the hook, so its loss leaves no call unguarded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_async: bool,
}

/// All that is approved on one branch.
#[derive(Debug, Default)]
pub struct ApprovedState {
    /// By digest.
    approvals: BTreeMap<String, Approval>,
    /// Their digests by their folder, since `trust` compares each folder of a project by itself.
    by_folder: BTreeMap<String, BTreeSet<String>>,
    gone_folders: OnceCell<Vec<String>>,
}

impl Approval {
    /// In place of a dialect's name.
    pub const OF_POLICY: &str = "hookrun";

    /// One that covers no files and guards no calls yet.
    pub fn new(source: &Source, checkout: &Checkout, label: String, digest: String) -> Self {
        Self {
            dialect: source.dialect.name.to_owned(),
            source: checkout.key(&source.path),
            folder: checkout.key(&source.folder),
            label,
            digest,
            owner: source.owner.clone(),
            owner_alias: source.owner_alias.clone(),
            from_profile: source.from_profile,
            search: SEARCH_VERSION,
            ..Self::default()
        }
    }

    /// Whether it would have covered a file that the search finds since this version.
    pub fn knew_search(&self, version: u32) -> bool {
        version <= if self.is_format_1 { 1 } else { self.search.max(2) }
    }

    /// Whether a file that it lacks may have been there all along.
    pub fn has_earlier_search(&self) -> bool {
        !self.knew_search(SEARCH_VERSION)
    }
}

impl Guard {
    /// The `event` of a permission rule, whose text is the `condition`.
    pub const RULE: &str = "permissions.deny";

    pub fn of_every_call(event: &str) -> Self {
        Self { event: event.to_owned(), matcher: None, condition: None, is_async: false }
    }

    pub fn of(hook: &Hook) -> Self {
        Self {
            event: hook.event.name.to_owned(),
            matcher: hook.selector.text.clone(),
            condition: hook.field(Field::Condition).map(str::to_owned),
            is_async: hook.is_async,
        }
    }
}

impl ApprovedState {
    pub fn is_empty(&self) -> bool {
        self.approvals.is_empty()
    }

    pub fn get(&self, digest: &str) -> Option<&Approval> {
        self.approvals.get(digest)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Approval> {
        self.approvals.values()
    }

    pub fn in_folder(&self, key: &str) -> impl Iterator<Item = &Approval> {
        self.by_folder.get(key).into_iter().flatten().filter_map(|digest| self.get(digest))
    }

    /// The keys of the folders that had approvals and are deleted.
    pub fn gone_folders(&self, checkout: &Checkout) -> &[String] {
        self.gone_folders
            .get_or_init(|| self.by_folder.keys().filter(|key| !checkout.path(key).is_dir()).cloned().collect())
    }

    /// Whether this state has all the guards of `other`, as they are there or edited.
    pub fn has_guards_of(&self, other: &Self) -> bool {
        let mut unmatched: Vec<&Approval> = self.guards_not_in(other).collect();
        for guard in other.guards_not_in(self) {
            let is_its_edit = |own: &&Approval| {
                own.source == guard.source && (own.label == guard.label || own.guards == guard.guards)
            };
            let Some(index) = unmatched.iter().position(is_its_edit) else { return false };
            unmatched.swap_remove(index);
        }
        true
    }

    fn guards_not_in<'s>(&'s self, other: &'s Self) -> impl Iterator<Item = &'s Approval> {
        let is_guard = |approval: &&Approval| !approval.is_skipped && !approval.guards.is_empty();
        self.iter().filter(is_guard).filter(move |own| other.get(&own.digest).filter(is_guard).is_none())
    }

    pub(super) fn insert(&mut self, approval: Approval) {
        self.by_folder.entry(approval.folder.clone()).or_default().insert(approval.digest.clone());
        self.approvals.insert(approval.digest.clone(), approval);
    }

    pub(super) fn remove(&mut self, digest: &str) {
        self.approvals.remove(digest);
    }
}

impl FromIterator<Approval> for ApprovedState {
    fn from_iter<I: IntoIterator<Item = Approval>>(approvals: I) -> Self {
        let mut state = Self::default();
        for approval in approvals {
            state.insert(approval);
        }
        state
    }
}
