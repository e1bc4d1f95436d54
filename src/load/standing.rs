//! What is loaded now, set against what was approved.

use std::path::Path;

use super::{Config, Layer, Whereabouts};
use crate::contract::{ConfigFile, Hook, Trust};
use crate::model::{Notice, RunCode, normalize};
use crate::trust::{Approval, Guard, hook_digest, relative, setting_digest};

pub enum Standing {
    Approved,
    Untrusted,
    /// With what changed.
    Changed(String),
}

impl Config<'_> {
    /// `lapsed` is what [`Config::lapsed`] gave for the layer.
    pub fn standing(&self, layer: &Layer, hook: &Hook, lapsed: &[&Approval]) -> Standing {
        match hook.source.trust {
            Trust::Given => return Standing::Approved,
            Trust::Needed if layer.trusts_project => return Standing::Approved,
            Trust::Needed if !self.approvals.is_empty() => {}
            _ => return Standing::Untrusted,
        }
        let digest = hook_digest(hook, &layer.files, &self.project.root);
        if let Some(approval) = self.approvals.iter().find(|approval| approval.digest == digest) {
            return approval.changed_file(&self.stage(layer, hook)).map_or(Standing::Approved, Standing::Changed);
        }
        let (source, guard, label) = (relative(hook.path(), &self.project.root), Guard::of(hook), hook.label());
        let was_it = |old: &&Approval| old.source == source && (old.label == label || old.guards.contains(&guard));
        if lapsed.iter().any(was_it) { Standing::Changed(source) } else { Standing::Untrusted }
    }

    /// Whether this load read the folder and the dialect that an approval is for.
    pub fn covers(&self, layer: &Layer, approval: &Approval) -> bool {
        approval.dialect == layer.dialect.name
            && self.project.folders.contains(&self.project.root.join(&approval.folder))
    }

    /// The approvals of hooks and settings that are now edited, deleted or unreadable.
    pub fn lapsed(&self, layer: &Layer) -> Vec<&Approval> {
        let mut lapsed: Vec<_> = self.approvals.iter().filter(|approval| self.covers(layer, approval)).collect();
        let root = &self.project.root;
        for file in needing_approval(layer).take_while(|_| !self.approvals.is_empty()) {
            let hooks = file.commands().map(|hook| hook_digest(hook, &layer.files, root));
            let settings = file.settings.iter().map(|setting| setting_digest(&file.source, setting, root));
            hooks.chain(settings).for_each(|digest| lapsed.retain(|approval| approval.digest != digest));
        }
        lapsed
    }

    pub fn lapse_notice(&self, Approval { label, source, folder, .. }: &Approval) -> Notice {
        let remedy = self.remedy(&normalize(&self.project.root.join(folder)));
        let what = "was approved, and is now edited, deleted or unreadable";
        let message = format!("{label} in {source} {what}. If that is meant, run {remedy}");
        Notice::new(RunCode::Changed, message, &self.project.root.join(source))
    }

    /// The command that approves the hooks of a folder.
    pub fn remedy(&self, folder: &Path) -> String {
        let root = &self.project.root;
        let flag = format!(" --project {}", shell_words::quote(&root.to_string_lossy()));
        let is_found_unaided = Whereabouts::root_above(folder) == *root;
        format!("`hookrun trust{}` in {}", if is_found_unaided { "" } else { &flag }, folder.display())
    }
}

pub fn needing_approval(layer: &Layer) -> impl Iterator<Item = &ConfigFile> {
    layer.files.iter().filter(|file| file.source.trust == Trust::Needed)
}
