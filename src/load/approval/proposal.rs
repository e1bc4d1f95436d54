//! What `hookrun trust` puts before the user.

use super::needing_approval;
use crate::contract::{Hook, Setting};
use crate::load::Config;
use crate::trust::Approval;

pub struct Proposal<'a> {
    pub subject: Subject<'a>,
    pub approval: Approval,
    /// The store holds it already, as it is now.
    pub is_approved: bool,
    /// The store holds it, with other contents of its files.
    pub is_edited: bool,
}

pub enum Subject<'a> {
    Hook(&'a Hook),
    Setting(&'a Setting),
}

impl Proposal<'_> {
    pub fn is_setting(&self) -> bool {
        matches!(self.subject, Subject::Setting(_))
    }
}

impl Config<'_> {
    pub fn proposals(&self) -> Vec<Proposal<'_>> {
        let mut proposals = Vec::new();
        let mut propose = |subject, approval: Approval, is_unchanged: &dyn Fn(&Approval) -> bool| {
            let old = self.approvals.iter().find(|old| old.digest == approval.digest);
            let is_approved = old.is_some_and(is_unchanged);
            proposals.push(Proposal { subject, approval, is_approved, is_edited: old.is_some() && !is_approved });
        };
        for loaded in &self.dialects {
            for file in needing_approval(loaded) {
                for hook in file.commands().filter(|hook| hook.can_run()) {
                    let context = self.launch_context(loaded, hook);
                    propose(Subject::Hook(hook), Approval::of_hook(&context), &|old| {
                        old.changed_file(&context).is_none()
                    });
                }
                for setting in &file.settings {
                    let approval = Approval::of_setting(&file.source, setting, &loaded.files, &self.project.root);
                    propose(Subject::Setting(setting), approval, &|_| true);
                }
            }
        }
        proposals
    }
}
