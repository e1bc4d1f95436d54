//! One hook or setting as `hookrun trust` puts it before the user.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{ApprovalState, Found};
use crate::base::model::text::shorten;
use crate::contract::{ConfigFile, Hook, Setting, SettingKind, Trust};
use crate::run::load::{Config, DialectFiles};
use crate::run::trust::{Approval, FileContents, Guard, describe_hook, describe_setting, setting_digest};

/// A setting that more guards depend on counts as guarding their whole events, which keeps the store small.
const MOST_GUARDS: usize = 32;

pub struct Proposal {
    /// The file that has it.
    pub source: PathBuf,
    pub is_setting: bool,
    pub change: Change,
    /// All that is agreed to, one term a line.
    pub description: Vec<String>,
    /// What its scripts load by a path that is not known until they run.
    pub not_followed: Vec<String>,
    /// The data files that it reads and that are not covered, each with the reason.
    pub not_covered: BTreeSet<String>,
    /// What the store will hold.
    pub approval: Approval,
    /// The index of the checkout whose store that is.
    pub(super) checkout: usize,
    /// The covered files as they are now, and those that the old approval covered, by key.
    pub(super) contents: BTreeMap<String, FileContents>,
    pub(super) replaces: Option<Replaced>,
}

pub enum Change {
    /// It is approved as it is.
    None,
    New,
    /// The user skipped it as it is.
    Skipped,
    /// The description as it was approved, if the store has it, and each covered file that differs.
    Edited {
        old_description: Option<Vec<String>>,
        files: Vec<FileChange>,
    },
}

impl Change {
    /// The details are added once it is known what each proposal replaces.
    pub(super) const EDITED: Self = Self::Edited { old_description: None, files: Vec::new() };
}

pub struct FileChange {
    pub name: String,
    /// It has no text if the store has none, as in format 1.
    pub old: FileContents,
    pub new: FileContents,
}

/// An approval in the store that a proposal takes the place of.
#[derive(Clone)]
pub(super) struct Replaced {
    pub checkout: usize,
    pub approval: Approval,
}

impl Replaced {
    pub fn of(found: Found) -> Self {
        Self { checkout: found.checkout, approval: found.approval.clone() }
    }
}

impl Proposal {
    pub(super) fn of_setting(source: &Path, approval: Approval, checkout: usize, old: Option<Found>) -> Self {
        Self {
            source: source.to_owned(),
            is_setting: true,
            change: match old {
                None => Change::New,
                Some(old) if old.approval.is_skipped => Change::Skipped,
                Some(_) => Change::None,
            },
            description: Vec::new(),
            not_followed: Vec::new(),
            not_covered: BTreeSet::new(),
            approval,
            checkout,
            contents: BTreeMap::new(),
            replaces: old.map(Replaced::of),
        }
    }

    pub fn waits(&self) -> bool {
        matches!(self.change, Change::New | Change::Edited { .. })
    }

    /// Whether an approval would change anything: it waits, or was skipped.
    pub fn is_offered(&self) -> bool {
        !matches!(self.change, Change::None)
    }

    /// The covered files that are there.
    pub fn present_files(&self) -> impl Iterator<Item = &str> {
        let is_present = |key: &&String| self.contents.get(*key).is_some_and(|contents| !contents.is_absent());
        self.approval.files.keys().filter(is_present).map(String::as_str)
    }

    /// Adds what the same hook covers when the agent starts in another folder.
    pub(super) fn merge(&mut self, other: Self) {
        if !self.waits() {
            self.change = other.change;
        }
        self.approval.files.extend(other.approval.files);
        self.approval.stamps.extend(other.approval.stamps);
        self.contents.extend(other.contents);
        self.not_covered.extend(other.not_covered);
        for note in other.not_followed {
            if !self.not_followed.contains(&note) {
                self.not_followed.push(note);
            }
        }
    }
}

impl Config<'_> {
    /// `None` if `known`, which is the same hook as seen from another folder, covers all its files already.
    pub(super) fn propose_hook(
        &self,
        loaded: &DialectFiles,
        hook: &Hook,
        checkout: usize,
        known: Option<&Proposal>,
    ) -> Option<Proposal> {
        let hashes = &self.approvals.hashes;
        let comparison = self.comparison(loaded);
        let place = self.approvals.checkout(checkout);
        let mut approval = Approval::new(&hook.source, place, hook.label(), comparison.digest(hook, place));
        approval.guards.push(Guard::of(hook));
        let old = comparison.approval_of(hook, &self.approvals);

        self.with_named_files(loaded, hook, checkout, |named| {
            if known.is_some_and(|known| named.are_all_in(&known.approval)) {
                return None;
            }
            let covered = named.with_loaded_files(hashes);
            let mut contents = covered.files;
            contents.extend(self.covered.iter().filter_map(|path| Some((named.key_of(path), hashes.contents(path)?))));
            approval.files = contents.iter().map(|(key, file)| (key.clone(), file.hash.clone())).collect();
            approval.stamps =
                contents.iter().filter_map(|(key, file)| Some((key.clone(), file.stamp.clone()?))).collect();

            let mut change = Change::New;
            if let Some(Found { approval: old, checkout: old_checkout }) = old {
                let has_new_files =
                    !old.has_earlier_search() && approval.files.keys().any(|key| !old.files.contains_key(key));
                let state = self.compare_hook(loaded, hook);
                let is_unchanged = matches!(state, ApprovalState::Approved);
                change = match state {
                    ApprovalState::Approved if !has_new_files => Change::None,
                    ApprovalState::Skipped => Change::Skipped,
                    _ => Change::EDITED,
                };
                // Another checkout's keys would name other files here.
                let no_files = BTreeMap::new();
                let old_files = if old_checkout == checkout { &old.files } else { &no_files };
                for (key, hash) in old_files {
                    let now = hashes.contents(&named.path_of(key)).unwrap_or_else(FileContents::absent);
                    // The command may name this one only when the agent is in another folder.
                    if is_unchanged && now.hash == *hash {
                        approval.files.insert(key.clone(), hash.clone());
                    }
                    contents.entry(key.clone()).or_insert(now);
                }
            }
            Some(Proposal {
                source: hook.path().to_owned(),
                is_setting: false,
                change,
                description: describe_hook(hook),
                not_followed: covered.not_followed.into_iter().collect(),
                not_covered: covered.not_covered,
                approval,
                checkout,
                contents,
                replaces: old.map(Replaced::of),
            })
        })
    }

    pub(super) fn propose_settings(&self, loaded: &DialectFiles, file: &ConfigFile, checkout: usize) -> Vec<Proposal> {
        let source = &file.source;
        let place = self.approvals.checkout(checkout);
        let mut proposals = Vec::new();
        if file.settings.is_empty() {
            return proposals;
        }
        let is_reached = |other: &&ConfigFile| {
            other.source.trust == Trust::Needed && other.source.folder.starts_with(&source.folder)
        };
        let reached_guards = guards_of(loaded.files.iter().filter(is_reached));
        for setting in &file.settings {
            let label = format!("The setting '{}'", shorten(&setting.name, 200));
            let mut approval = Approval::new(source, place, label, setting_digest(source, setting, place));
            approval.guards = if setting.group == SettingKind::Plugin {
                guards_of(loaded.files.iter().filter(|other| is_enabled_by(other, setting)))
            } else {
                reached_guards.clone()
            };
            let old = self.approvals.of_setting(source, setting);
            if let Some(old) = old {
                // It may reach guards in folders that this load has not read.
                approval.guards = at_most_a_few(approval.guards.iter().chain(&old.approval.guards).cloned().collect());
            }
            let proposal = Proposal::of_setting(&source.path, approval, checkout, old);
            proposals.push(Proposal { description: describe_setting(setting), ..proposal });
        }
        proposals
    }
}

fn is_enabled_by(file: &ConfigFile, setting: &Setting) -> bool {
    file.source.plugin.as_ref().is_some_and(|plugin| plugin.name == setting.name)
}

/// The calls that the hooks of some files can block.
fn guards_of<'f>(files: impl Iterator<Item = &'f ConfigFile>) -> Vec<Guard> {
    let hooks = files.flat_map(|file| &file.hooks).filter(|hook| hook.can_run() && hook.event.event.is_gate());
    at_most_a_few(hooks.map(Guard::of).collect())
}

pub(super) fn at_most_a_few(mut guards: BTreeSet<Guard>) -> Vec<Guard> {
    if guards.len() > MOST_GUARDS {
        guards = guards.into_iter().map(|guard| Guard { matcher: None, condition: None, ..guard }).collect();
    }
    guards.into_iter().collect()
}
