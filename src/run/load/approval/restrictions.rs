//! Deny rules and the project's policy. What only tightens needs no approval, but `trust` records it, so that its
//! removal is noticed as that of a guard is.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Change, CheckoutApprovals, LostApproval, Proposal};
use crate::base::model::Verdict;
use crate::base::model::text::shorten;
use crate::contract::{ConfigFile, PermissionRule};
use crate::run::load::Config;
use crate::run::policy::PolicyOwner;
use crate::run::trust::{Approval, Guard, rule_digest};

pub(super) fn deny_rules(file: &ConfigFile) -> impl Iterator<Item = &PermissionRule> {
    file.rules.iter().filter(|rule| rule.verdict == Verdict::Deny && !rule.text.is_empty())
}

impl Config<'_> {
    pub fn policy_path(&self) -> PathBuf {
        self.project.root.join(PolicyOwner::PROJECT_FILE)
    }

    /// The approvals of keys that the project's policy no longer has.
    pub(super) fn outdated_in_policy(&self) -> Vec<&Approval> {
        let is_at_root = |kept: &&CheckoutApprovals| kept.store.checkout.root == self.project.root;
        let Some(kept) = self.approvals.checkouts.first().filter(is_at_root) else { return Vec::new() };
        let mut outdated: Vec<&Approval> =
            kept.choice.state.iter().filter(|approval| approval.dialect == Approval::OF_POLICY).collect();
        if !outdated.is_empty() {
            let policy = &self.request.policy;
            let mut present: HashSet<String> = policy.terms.iter().map(|term| term.approval().digest).collect();
            present.extend(policy.fault.as_ref().map(|fault| fault.skip.digest.clone()));
            outdated.retain(|approval| !present.contains(&approval.digest));
        }
        outdated
    }

    /// The approved `fail_closed` and `covers` entries that are gone.
    pub fn lost_from_policy(&self) -> Vec<LostApproval<'_>> {
        let mut lost = Vec::new();
        for Approval { label, guards, .. } in self.outdated_in_policy() {
            if !guards.is_empty() {
                let (source, folder) = (self.policy_path(), self.project.root.clone());
                lost.push(LostApproval { source, folder, label, guards });
            }
        }
        lost
    }

    pub(super) fn propose_rules(&self, file: &ConfigFile, checkout: usize) -> Vec<Proposal> {
        let place = self.approvals.checkout(checkout);
        let mut proposals = Vec::new();
        for rule in deny_rules(file) {
            let label = format!("The deny rule {}", shorten(&rule.text, 200));
            let digest = rule_digest(&place.key(&file.source.path), &rule.text);
            let mut approval = Approval::new(&file.source, place, label, digest);
            approval.guards.push(Guard { condition: Some(rule.text.clone()), ..Guard::of_every_call(Guard::RULE) });
            let proposal = Proposal::of_setting(&file.source.path, approval, checkout, None);
            proposals.push(Proposal { change: Change::None, ..proposal });
        }
        proposals
    }

    pub(super) fn propose_policy(&self) -> Vec<Proposal> {
        let mut proposals = Vec::new();
        for term in &self.request.policy.terms {
            let approval = term.approval();
            let old = self.approvals.get(0, &approval.digest);
            let proposal = Proposal::of_setting(&self.policy_path(), approval, 0, old);
            let change = if term.needs_approval() { proposal.change } else { Change::None };
            proposals.push(Proposal { description: vec![term.text()], change, ..proposal });
        }
        proposals
    }
}
