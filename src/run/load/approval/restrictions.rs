//! Deny rules and the project's policy. What only tightens needs no approval, but `trust` records it, so that its
//! removal is noticed as that of a guard is.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::{Change, CheckoutApprovals, LostApproval, Proposal};
use crate::base::model::Verdict;
use crate::base::model::text::shorten;
use crate::contract::ConfigFile;
use crate::matcher::Rule;
use crate::run::load::Config;
use crate::run::policy::PolicyOwner;
use crate::run::trust::{Approval, Guard, rule_digest};

/// More bytes of exceptions than this are kept as a hash, so that a long list of rules stays linear.
const LONGEST_EXCEPTIONS: usize = 1000;

pub(super) struct DenyRule<'f> {
    text: &'f str,
    /// The later ones for the same tool, each after a space. `Read(!.env)` undoes `Read(.env)`, so it is an edit of it.
    exceptions: String,
    pub digest: String,
}

pub(super) fn deny_rules<'f>(file: &'f ConfigFile, file_key: &str) -> Vec<DenyRule<'f>> {
    let mut rules = Vec::new();
    let mut by_tool: BTreeMap<&str, String> = BTreeMap::new();
    for written in file.rules.iter().rev().filter(|rule| rule.verdict == Verdict::Deny && !rule.text.is_empty()) {
        let rule = Rule::permission(&written.text);
        let later = by_tool.entry(rule.tool).or_default();
        if rule.is_exception() {
            *later = format!(" {}{later}", written.text);
            if later.len() > LONGEST_EXCEPTIONS {
                *later = format!(" (many exceptions: {})", hex::encode(Sha256::digest(&later)));
            }
        } else {
            let digest = later.clone() + &rule_digest(file_key, &written.text);
            rules.push(DenyRule { text: &written.text, exceptions: later.clone(), digest });
        }
    }
    rules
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
        for DenyRule { text, exceptions, digest } in deny_rules(file, &place.key(&file.source.path)) {
            let label = format!("The deny rule {}", shorten(text, 200));
            let old = self.approvals.get(checkout, &digest);
            let mut approval = Approval::new(&file.source, place, label, digest);
            approval.guards.push(Guard { condition: Some(text.into()), ..Guard::of_every_call(Guard::RULE) });
            let proposal = Proposal::of_setting(&file.source.path, approval, checkout, old);
            let description = vec![format!("{text}{exceptions}")];
            proposals.push(Proposal { description, change: Change::None, ..proposal });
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
