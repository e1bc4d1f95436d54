//! What is loaded now, set against what was approved.

mod proposal;

use std::path::Path;

pub use proposal::{Proposal, Subject};

use super::{Config, DialectFiles, Location};
use crate::contract::{ConfigFile, Hook, Trust};
use crate::model::{Notice, RunCode, normalize};
use crate::trust::{Approval, Guard, hook_digest, relative, setting_digest};

pub enum ApprovalState {
    Approved,
    Untrusted,
    /// With what changed.
    Changed(String),
}

impl Config<'_> {
    /// `missing_approvals` is what [`Config::missing_approvals`] gave for the loaded.
    pub fn approval_state(&self, loaded: &DialectFiles, hook: &Hook, missing_approvals: &[&Approval]) -> ApprovalState {
        match hook.source.trust {
            Trust::Given => return ApprovalState::Approved,
            Trust::Needed if loaded.trusts_project => return ApprovalState::Approved,
            Trust::Needed if !self.approvals.is_empty() => {}
            _ => return ApprovalState::Untrusted,
        }
        let digest = hook_digest(hook, &loaded.files, &self.project.root);
        if let Some(approval) = self.approvals.iter().find(|approval| approval.digest == digest) {
            return approval
                .changed_file(&self.launch_context(loaded, hook))
                .map_or(ApprovalState::Approved, ApprovalState::Changed);
        }
        let (source, guard, label) = (relative(hook.path(), &self.project.root), Guard::of(hook), hook.label());
        let was_it = |old: &&Approval| old.source == source && (old.label == label || old.guards.contains(&guard));
        if missing_approvals.iter().any(was_it) { ApprovalState::Changed(source) } else { ApprovalState::Untrusted }
    }

    /// Whether this load read the folder and the dialect that an approval is for.
    pub fn covers(&self, loaded: &DialectFiles, approval: &Approval) -> bool {
        approval.dialect == loaded.dialect.name
            && self.project.folders.contains(&self.project.root.join(&approval.folder))
    }

    /// The approvals of hooks and settings that are now edited, deleted or unreadable.
    pub fn missing_approvals(&self, loaded: &DialectFiles) -> Vec<&Approval> {
        let mut missing_approvals: Vec<_> =
            self.approvals.iter().filter(|approval| self.covers(loaded, approval)).collect();
        let root = &self.project.root;
        for file in needing_approval(loaded).take_while(|_| !self.approvals.is_empty()) {
            let hooks = file.commands().map(|hook| hook_digest(hook, &loaded.files, root));
            let settings = file.settings.iter().map(|setting| setting_digest(&file.source, setting, root));
            hooks.chain(settings).for_each(|digest| missing_approvals.retain(|approval| approval.digest != digest));
        }
        missing_approvals
    }

    pub fn missing_approval_notice(&self, Approval { label, source, folder, .. }: &Approval) -> Notice {
        let remedy = self.remedy(&normalize(&self.project.root.join(folder)));
        let what = "was approved, and is now edited, deleted or unreadable";
        let message = format!("{label} in {source} {what}. If that is meant, run {remedy}");
        Notice::new(RunCode::Changed, message, &self.project.root.join(source))
    }

    /// The command that approves the hooks of a folder.
    pub fn remedy(&self, folder: &Path) -> String {
        let root = &self.project.root;
        let flag = format!(" --project {}", shell_words::quote(&root.to_string_lossy()));
        let is_found_unaided = Location::root_above(folder) == *root;
        format!("`hookrun trust{}` in {}", if is_found_unaided { "" } else { &flag }, folder.display())
    }
}

pub fn needing_approval(loaded: &DialectFiles) -> impl Iterator<Item = &ConfigFile> {
    loaded.files.iter().filter(|file| file.source.trust == Trust::Needed)
}
