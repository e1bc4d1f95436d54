//! What is loaded now, set against what was approved.

mod proposal;

use std::path::{Path, PathBuf};

pub use proposal::{Proposal, Subject};

use super::{Config, DialectFiles, Location};
use crate::contract::{ConfigFile, Hook, Setting, Source, Trust};
use crate::model::{Notice, RunCode, normalize};
use crate::trust::{Approval, Guard, hook_digest, relative, setting_digest};

pub enum ApprovalState {
    Approved,
    Untrusted,
    /// With what changed.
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

impl Config<'_> {
    pub fn is_setting_approved(&self, source: &Source, setting: &Setting) -> bool {
        let digest = setting_digest(source, setting, &self.project.root);
        self.approvals.iter().any(|approval| approval.digest == digest)
    }

    pub fn hook_approval(&self, loaded: &DialectFiles, hook: &Hook) -> ApprovalState {
        self.approval_state(loaded, hook, &self.missing_approvals(loaded))
    }

    pub fn lost_approvals(&self, loaded: &DialectFiles) -> Vec<LostApproval<'_>> {
        let mut lost = Vec::new();
        if loaded.trusts_project {
            return lost;
        }
        for approval in self.missing_approvals(loaded) {
            let source = self.project.root.join(&approval.source);
            let folder = normalize(&self.project.root.join(&approval.folder));
            lost.push(LostApproval { source, folder, label: &approval.label, guards: &approval.guards });
        }
        lost
    }

    pub fn lost_notice(&self, lost: &LostApproval) -> Notice {
        let source = relative(&lost.source, &self.project.root);
        let what = "was approved, and is now edited, deleted or unreadable";
        let message = format!("{} in {source} {what}. If that is meant, run {}", lost.label, self.remedy(&lost.folder));
        Notice::new(RunCode::Changed, message, &lost.source)
    }

    /// Why a hook was skipped. `changed_file` is what [`ApprovalState::Changed`] gave.
    pub fn unapproved_notice(&self, hook: &Hook, changed_file: Option<&str>) -> Notice {
        let (code, why) = match changed_file {
            Some(file) => (RunCode::Changed, format!("{file} has changed since it was approved")),
            None => (RunCode::Untrusted, "it is not approved".to_owned()),
        };
        let remedy = self.remedy(&hook.source.folder);
        Notice::new(code, format!("{} was skipped: {why}. Look it over with {remedy}", hook.label()), hook.path())
    }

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
