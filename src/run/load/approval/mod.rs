//! What is loaded now, set against what was approved.

mod choice;
mod comparison;
mod notices;
mod proposal;
mod restrictions;
mod review;
mod variables;

use std::path::{Path, PathBuf};

pub use comparison::Comparisons;
pub use notices::AwaitingTrust;
pub use proposal::{Change, FileChange, Proposal};
pub use review::{Consent, Review, Section, revoke};

use super::{Config, DialectFiles};
use crate::base::model::{Environment, Notice, Project, RunCode};
use crate::contract::{ConfigFile, Hook, Setting, Settings, Source, Trust};
use crate::run::trust::{
    Approval, Checkout, Choice, FileHashes, Guard, NamedFiles, TrustStore, Unusable, setting_digest,
};

/// How many levels of a deleted start folder may have been a submodule.
const MOST_DELETED_LEVELS: usize = 32;

pub enum ApprovalState {
    Approved,
    Untrusted,
    Skipped,
    /// With the file that changed.
    Changed(String),
}

/// The approval of a hook or a setting that is now edited, deleted or unreadable.
pub struct LostApproval<'a> {
    /// The file that had it.
    pub source: PathBuf,
    /// The project directory of its hooks.
    pub folder: PathBuf,
    pub label: &'a str,
    /// The calls that now go unguarded.
    pub guards: &'a [Guard],
}

/// The approvals of a project's root, and of the submodules and other checkouts below it.
#[derive(Default)]
pub struct Approvals {
    /// Each after those around it.
    checkouts: Vec<CheckoutApprovals>,
    unusable: Vec<Unusable>,
    hashes: FileHashes,
    /// `trust` is asking, which loads a project as if it were approved.
    is_for_review: bool,
}

struct CheckoutApprovals {
    store: TrustStore,
    choice: Choice,
}

/// An approval, and the index of the checkout whose store has it.
#[derive(Clone, Copy)]
struct Found<'a> {
    checkout: usize,
    approval: &'a Approval,
}

impl Approvals {
    pub fn for_call(project: &Project, environment: &Environment) -> Self {
        // A user who has never approved anything pays for this one look.
        let Some(folder) = TrustStore::folder(environment).filter(|folder| folder.try_exists().unwrap_or(true)) else {
            return Self::default();
        };
        let mut checkouts = Checkout::all_of(project);
        if let Some(deleted) = &project.deleted_start
            && let Ok(gone) = deleted.strip_prefix(&project.start)
        {
            let mut level = project.start.clone();
            for name in gone.iter().take(MOST_DELETED_LEVELS) {
                level.push(name);
                checkouts.push(Checkout::deleted(&level));
            }
        }
        let mut approvals = Self::read(&folder, checkouts);
        approvals.checkouts.retain(|kept| !kept.choice.is_empty());
        approvals
    }

    fn read(store_folder: &Path, checkouts: Vec<Checkout>) -> Self {
        let mut approvals = Self::default();
        for checkout in checkouts {
            let store = TrustStore::new(store_folder, checkout);
            let choice = store.read().unwrap_or_else(|unusable| {
                approvals.unusable.push(unusable);
                Choice::default()
            });
            approvals.checkouts.push(CheckoutApprovals { store, choice });
        }
        approvals
    }

    /// Whether a hook may be compared with an approval, or be put up for one.
    pub fn has_any(&self) -> bool {
        !self.checkouts.is_empty()
    }

    pub fn store_notice(&self) -> Option<Notice> {
        let unusable = self.unusable.first()?;
        Some(Notice::new(RunCode::Untrusted, format!("No project hook is approved: {unusable}"), &unusable.path))
    }

    fn checkout(&self, index: usize) -> &Checkout {
        &self.checkouts[index].store.checkout
    }

    /// The checkouts that hold a folder, innermost first. New approvals go to that one, and format 1 kept some of a
    /// submodule's with the superproject.
    fn holding(&self, folder: &Path) -> impl Iterator<Item = usize> {
        (0..self.checkouts.len()).rev().filter(move |index| folder.starts_with(&self.checkout(*index).root))
    }

    fn get(&self, checkout: usize, digest: &str) -> Option<Found<'_>> {
        self.get_any(checkout, &[digest])
    }

    fn get_any(&self, checkout: usize, digests: &[impl AsRef<str>]) -> Option<Found<'_>> {
        let Choice { state, shared, .. } = &self.checkouts[checkout].choice;
        for approvals in [state, shared] {
            if let Some(approval) = digests.iter().find_map(|digest| approvals.get(digest.as_ref())) {
                return Some(Found { checkout, approval });
            }
        }
        None
    }

    fn of_setting(&self, source: &Source, setting: &Setting) -> Option<Found<'_>> {
        let mut checkouts = self.holding(&source.folder);
        checkouts.find_map(|index| self.get(index, &setting_digest(source, setting, self.checkout(index))))
    }
}

impl Config<'_> {
    pub fn is_setting_approved(&self, source: &Source, setting: &Setting) -> bool {
        self.approvals.of_setting(source, setting).is_some_and(|found| !found.approval.is_skipped)
    }

    pub fn hook_approval(&self, loaded: &DialectFiles, hook: &Hook) -> ApprovalState {
        match hook.source.trust {
            Trust::Given => ApprovalState::Approved,
            Trust::Needed if loaded.trusts_project => ApprovalState::Approved,
            Trust::Needed if !self.approvals.checkouts.is_empty() => self.compare_hook(loaded, hook),
            Trust::Withheld if self.has_skipped_its_plugin(loaded, hook) => ApprovalState::Skipped,
            Trust::Needed | Trust::Withheld | Trust::Refused => ApprovalState::Untrusted,
        }
    }

    /// It leaves out the approvals for files that this load had no reason to read.
    pub fn lost_approvals(&self, loaded: &DialectFiles) -> Vec<LostApproval<'_>> {
        if loaded.trusts_project || self.approvals.checkouts.is_empty() {
            return Vec::new();
        }
        let mut all = Vec::new();
        for lost in &self.comparison(loaded).lost {
            if let Some(Found { approval, .. }) = self.approvals.get(lost.checkout, &lost.digest)
                && !approval.is_skipped
            {
                let (source, folder) = (lost.source.clone(), lost.folder.clone());
                all.push(LostApproval { source, folder, label: &approval.label, guards: &approval.guards });
            }
        }
        all
    }

    fn compare_hook(&self, loaded: &DialectFiles, hook: &Hook) -> ApprovalState {
        let comparison = self.comparison(loaded);
        let Some(found) = comparison.approval_of(hook, &self.approvals) else {
            if comparison.is_edit_of_lost_hook(hook) {
                return ApprovalState::Changed(self.shown_path(hook.path()));
            }
            return ApprovalState::Untrusted;
        };
        let changed_file = self.with_named_files(loaded, hook, found.checkout, |named| {
            let is_new = |path: &&PathBuf| !found.approval.files.contains_key(&named.key_of(path));
            named.changed_since(found.approval, &self.approvals.hashes).or(self.covered.iter().find(is_new).cloned())
        });
        match (changed_file, found.approval.is_skipped) {
            (Some(path), false) => ApprovalState::Changed(self.shown_path(&path)),
            (Some(_), true) => ApprovalState::Untrusted,
            (None, false) => ApprovalState::Approved,
            (None, true) => ApprovalState::Skipped,
        }
    }

    /// Whether the user skipped the project's setting that switches a hook's plugin on.
    fn has_skipped_its_plugin(&self, loaded: &DialectFiles, hook: &Hook) -> bool {
        let Some(plugin) = &hook.source.plugin else { return false };
        needing_approval(loaded).any(|file| {
            let mut settings = file.settings.iter().filter(|setting| setting.name == plugin.name);
            settings.any(|setting| self.approvals.of_setting(&file.source, setting).is_some())
        })
    }

    fn with_named_files<T>(
        &self,
        loaded: &DialectFiles,
        hook: &Hook,
        checkout: usize,
        use_them: impl FnOnce(&NamedFiles) -> T,
    ) -> T {
        let narrowed = self.comparison(loaded).many_variables.as_ref().map(|all| all.files_for(hook, loaded));
        let mut context = self.launch_context(loaded, hook);
        if let Some(files) = &narrowed {
            context.settings = Settings::reaching(files, &hook.source.folder);
        }
        use_them(&NamedFiles::of(&context, self.approvals.checkout(checkout)))
    }

    fn shown_path(&self, path: &Path) -> String {
        path.strip_prefix(&self.project.root).unwrap_or(path).display().to_string()
    }
}

fn needing_approval(loaded: &DialectFiles) -> impl Iterator<Item = &ConfigFile> {
    loaded.files.iter().filter(|file| file.source.trust == Trust::Needed && file.document.is_some())
}
