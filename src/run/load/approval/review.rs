//! All that one run of `hookrun trust` shows, and what it then stores.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use sha2::{Digest, Sha256};

use super::proposal::{Replaced, at_most_a_few};
use super::{Approvals, Change, FileChange, Proposal, needing_approval};
use crate::base::model::{Code, Environment, Notice, Project};
use crate::base::secrets;
use crate::run::load::{Config, DialectFiles, Excludes, Request, whole_project};
use crate::run::trust::{
    Approval, Checkout, FileContents, FileHashes, SkippedUnrunnable, Texts, TrustStore, Update, dotenv,
    unrunnable_digest,
};

pub struct Review {
    /// The hooks and settings in the folders from the root to the start folder or, with `--all`, in every folder.
    pub here: Section,
    /// Those in the other folders.
    pub elsewhere: Section,
    /// What hookrun cannot run or read, and the user has not skipped. No approval helps there.
    pub unrunnable: Vec<Unrunnable>,
    pub notices: Vec<Notice>,
    /// The `hookrun trust` that reviews this project from the start folder.
    pub command: String,
    approvals: Approvals,
    /// The checkouts that hold the folders of `here`.
    reviewed_checkouts: BTreeSet<usize>,
    store_folder: PathBuf,
    /// What skips a policy that cannot be read.
    policy_skip: Option<Approval>,
}

/// What the user answers to all that waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Approve,
    Skip,
}

pub struct Unrunnable {
    pub source: PathBuf,
    /// What it is, and why it cannot run.
    pub text: String,
    /// `None` for a policy.
    digest: Option<String>,
}

#[derive(Default)]
pub struct Section {
    pub proposals: Vec<Proposal>,
    /// Approvals that nothing takes the place of.
    pub deleted: Vec<Deleted>,
    /// The index of each proposal.
    proposed: BTreeMap<ApprovalId, usize>,
    lost: BTreeSet<ApprovalId>,
    /// Outdated entries whose loss costs no guard. They go with no question.
    dropped: Vec<Replaced>,
}

pub struct Deleted {
    pub source: PathBuf,
    old: Replaced,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct ApprovalId {
    checkout: usize,
    digest: String,
}

impl Deleted {
    /// Format 2 kept a label with its secrets.
    pub fn label(&self) -> String {
        secrets::hidden(&self.old.approval.label)
    }
}

/// Forgets the approvals of a project and of its submodules. Says whether there were any.
pub fn revoke(project: &Project, environment: &Environment) -> anyhow::Result<bool> {
    let folder = store_folder(environment)?;
    let mut had_any = false;
    for checkout in Checkout::all_of(&whole_project(project, &Excludes::default(), &[".git"])) {
        had_any |= TrustStore::new(&folder, checkout).forget()?;
    }
    Ok(had_any)
}

fn store_folder(environment: &Environment) -> anyhow::Result<PathBuf> {
    TrustStore::folder(environment)
        .with_context(|| format!("there is nowhere to keep approvals: set {}", Environment::HOME_VARIABLE))
}

impl Review {
    /// `request` must hold nothing back, so that it loads what an approval would switch on.
    pub fn new(request: &Request, takes_all: bool) -> anyhow::Result<Self> {
        let project = &request.project;
        let mut markers = vec![".git"];
        markers.extend(request.profile_paths());
        let whole = whole_project(project, &Excludes::default(), &markers);
        let store_folder = store_folder(request.environment)?;
        let mut approvals = Approvals::read(&store_folder, Checkout::all_of(&whole));
        if let Some(index) = approvals.unusable.iter().position(|unusable| unusable.is_newer()) {
            return Err(approvals.unusable.swap_remove(index).into());
        }
        approvals.is_for_review = true;
        approvals.hashes = FileHashes::keeping_texts();

        let load = |project: Project, approvals| Config::discover(Request { project, ..request.clone() }, approvals);
        let other_folders: Vec<&PathBuf> =
            whole.folders.iter().filter(|folder| !project.folders.contains(folder)).collect();
        if !other_folders.is_empty() && approvals.checkouts.iter().any(|kept| !kept.choice.others.is_empty()) {
            // Two states may differ only in a folder below.
            let mut config = load(whole.clone(), approvals)?;
            config.choose_states();
            approvals = config.approvals;
        }

        let mut config = load(project.clone(), approvals)?;
        config.choose_states();
        let mut review = Self {
            here: Section::default(),
            elsewhere: Section::default(),
            unrunnable: Vec::new(),
            notices: config.notices(),
            command: config.trust_command(&project.start),
            approvals: Approvals::default(),
            reviewed_checkouts: BTreeSet::new(),
            store_folder,
            policy_skip: None,
        };
        review.add_here(&config);
        review.add_policy(&config);
        // Each folder is loaded as a call that starts there would load it.
        for folder in other_folders {
            let mut from_there = Project::new(project.root.clone(), folder.clone());
            from_there.main_checkout = project.main_checkout.clone();
            config = load(from_there, config.approvals)?;
            if takes_all {
                review.add_here(&config);
                // The notices about the user's files, and about the folders above, are there already.
                let is_new = |notice: &Notice| Path::new(&notice.source).starts_with(folder);
                review.notices.extend(config.notices().into_iter().filter(is_new));
            } else {
                review.elsewhere.add(&config, Some(&review.here));
            }
        }

        review.approvals = config.approvals;
        review.here.find_edits(&review.approvals);
        review.elsewhere.find_edits(&review.approvals);
        Ok(review)
    }

    fn add_here(&mut self, config: &Config) {
        self.here.add(config, None);
        let mut listed: HashSet<String> = self.unrunnable.iter().filter_map(|known| known.digest.clone()).collect();
        for hook in config.selected().flat_map(DialectFiles::hooks).filter(|hook| hook.off.is_none()) {
            if let Some(why) = config.why_unrunnable(hook)
                && !config.is_skipped_unrunnable(hook)
                && listed.insert(unrunnable_digest(hook))
            {
                let (text, digest) = (format!("{}: {why}", hook.label()), Some(unrunnable_digest(hook)));
                self.unrunnable.push(Unrunnable { source: hook.path().to_owned(), text, digest });
            }
        }
        self.reviewed_checkouts.extend(config.approvals.holding(&config.project.start));
        self.reviewed_checkouts.extend(config.approvals.holding(&config.project.root));
    }

    fn add_policy(&mut self, config: &Config) {
        for proposal in config.propose_policy() {
            self.here.insert(ApprovalId { checkout: 0, digest: proposal.approval.digest.clone() }, proposal);
        }
        for approval in config.outdated_in_policy() {
            let old = Replaced { checkout: 0, approval: approval.clone() };
            self.here.add_deleted(config.policy_path(), old, !approval.guards.is_empty());
        }
        if let Some(fault) = config.request.policy.fault.as_ref().filter(|fault| !fault.is_skipped) {
            let text = fault.message.clone();
            self.unrunnable.push(Unrunnable { source: config.policy_path(), text, digest: None });
            self.policy_skip = Some(fault.skip.clone());
        }
        // `unrunnable` says the same, with the remedy.
        let policy_notice = config.policy_fault_notice();
        let unsupported = Code::Unsupported.to_string();
        let sources: HashSet<&Path> = self.unrunnable.iter().map(|known| known.source.as_path()).collect();
        self.notices.retain(|notice| {
            let is_listed = notice.code == unsupported && sources.contains(Path::new(&notice.source));
            !is_listed && Some(notice) != policy_notice.as_ref()
        });
    }

    /// Stands for all that an approval would change, so that another program can approve exactly what it has shown.
    pub fn digest(&self) -> String {
        let offered = self.here.proposals.iter().filter(|proposal| proposal.is_offered());
        let added: Vec<_> = offered.map(|proposal| (&proposal.source, &proposal.approval)).collect();
        let deleted: Vec<_> = self.here.deleted.iter().map(|deleted| &deleted.old.approval.digest).collect();
        hex::encode(Sha256::digest(format!("{added:?}{deleted:?}")))
    }

    /// Whether the user has anything to decide here.
    pub fn needs_consent(&self) -> bool {
        self.here.waits() || !self.approvals.unusable.is_empty()
    }

    /// Stores the present state as the branch's own. That is worth doing even if nothing waits, since the branch may
    /// only have matched another's state, which that one's next approval replaces. With no answer, skips stay.
    pub fn store(self, consent: Option<Consent>) -> anyhow::Result<()> {
        let mut updates: BTreeMap<usize, Update> =
            self.reviewed_checkouts.iter().map(|index| (*index, Update::default())).collect();
        for old in self.here.deleted.into_iter().map(|deleted| deleted.old).chain(self.here.dropped) {
            updates.entry(old.checkout).or_default().removed.push(old.approval.digest);
        }
        for mut proposal in self.here.proposals {
            proposal.approval.is_skipped = proposal.is_offered() && consent != Some(Consent::Approve);
            if let Some(old) = proposal.replaces {
                updates.entry(old.checkout).or_default().removed.push(old.approval.digest);
            }
            let update = updates.entry(proposal.checkout).or_default();
            update.texts.insert(proposal.approval.digest.clone(), serde_json::to_string(&proposal.description)?);
            for (name, FileContents { hash, text, .. }) in proposal.contents {
                if let Some(text) = text {
                    update.texts.entry(hash).or_insert_with(|| dotenv::without_secrets(&name, &text));
                }
            }
            update.added.push(proposal.approval);
        }
        if consent == Some(Consent::Skip) && !self.unrunnable.is_empty() {
            updates.entry(0).or_default().added.extend(self.policy_skip);
            let digests = self.unrunnable.into_iter().filter_map(|unrunnable| unrunnable.digest);
            SkippedUnrunnable::add(&self.store_folder, digests).context("cannot write the trust store")?;
        }
        // Innermost first, so that an approval which moves to a submodule is never in neither store.
        for (index, kept) in self.approvals.checkouts.into_iter().enumerate().rev() {
            if let Some(update) = updates.remove(&index) {
                kept.store.save(kept.choice, update)?;
            }
        }
        Ok(())
    }
}

impl Section {
    pub fn waits(&self) -> bool {
        !self.deleted.is_empty() || self.proposals.iter().any(Proposal::waits)
    }

    fn get(&self, id: &ApprovalId) -> Option<&Proposal> {
        Some(&self.proposals[*self.proposed.get(id)?])
    }

    /// Adds what a load has, except what `shown` has already.
    fn add(&mut self, config: &Config, shown: Option<&Self>) {
        for loaded in config.selected() {
            self.add_proposals(config, loaded, shown);
            for lost in &config.comparison(loaded).lost {
                let id = ApprovalId { checkout: lost.checkout, digest: lost.digest.clone() };
                let is_shown = shown.is_some_and(|shown| shown.lost.contains(&id));
                if let Some(found) = config.approvals.get(id.checkout, &id.digest)
                    && !is_shown
                    && self.lost.insert(id)
                {
                    self.add_deleted(lost.source.clone(), Replaced::of(found), !found.approval.is_skipped);
                }
            }
        }
    }

    fn add_deleted(&mut self, source: PathBuf, old: Replaced, needs_consent: bool) {
        if needs_consent {
            self.deleted.push(Deleted { source, old });
        } else {
            self.dropped.push(old);
        }
    }

    fn add_proposals(&mut self, config: &Config, loaded: &DialectFiles, shown: Option<&Self>) {
        for file in needing_approval(loaded) {
            let Some(checkout) = config.approvals.holding(&file.source.folder).next() else { continue };
            for hook in file.commands().filter(|hook| hook.can_run()) {
                let digest = config.comparison(loaded).digest(hook, config.approvals.checkout(checkout));
                let id = ApprovalId { checkout, digest };
                let known = self.get(&id).or(shown.and_then(|shown| shown.get(&id)));
                if let Some(proposal) = config.propose_hook(loaded, hook, checkout, known) {
                    self.insert(id, proposal);
                }
            }
            let settings = config.propose_settings(loaded, file, checkout);
            for proposal in settings.into_iter().chain(config.propose_rules(file, checkout)) {
                let id = ApprovalId { checkout, digest: proposal.approval.digest.clone() };
                if shown.and_then(|shown| shown.get(&id)).is_none() {
                    self.insert(id, proposal);
                }
            }
        }
    }

    fn insert(&mut self, id: ApprovalId, mut proposal: Proposal) {
        let Some(index) = self.proposed.get(&id) else {
            self.proposed.insert(id, self.proposals.len());
            self.proposals.push(proposal);
            return;
        };
        let known = &mut self.proposals[*index];
        // A setting reaches the guards of the folders below it.
        let guards = known.approval.guards.drain(..).chain(proposal.approval.guards.drain(..));
        known.approval.guards = at_most_a_few(guards.collect());
        known.merge(proposal);
    }

    /// Pairs each new proposal with the lost approval that it is an edit of, and works out what differs.
    fn find_edits(&mut self, approvals: &Approvals) {
        self.pair_by(|approval| approval.label.clone(), true);
        self.pair_by(|approval| approval.guards.clone(), false);
        self.deleted.sort_by(|left, right| (&left.source, left.label()).cmp(&(&right.source, right.label())));

        let mut texts: BTreeMap<usize, Texts> = BTreeMap::new();
        for proposal in &mut self.proposals {
            let (Change::Edited { .. }, Some(old)) = (&proposal.change, &proposal.replaces) else { continue };
            let texts = texts.entry(old.checkout).or_insert_with(|| {
                let kept = &approvals.checkouts[old.checkout];
                kept.choice.id.as_ref().map(|id| kept.store.read_texts(id)).unwrap_or_default()
            });
            let old_description = texts.get(&old.approval.digest).and_then(|text| serde_json::from_str(text).ok());
            proposal.change = Change::Edited { old_description, files: changed_files(proposal, &old.approval, texts) };
        }
    }

    /// `likeness` gives what an edited hook has in common with its old approval.
    fn pair_by<L: Ord>(&mut self, likeness: impl Fn(&Approval) -> L, pairs_settings: bool) {
        let key = |approval: &Approval| (approval.folder.clone(), approval.source.clone(), likeness(approval));
        let mut unpaired: BTreeMap<_, Vec<Deleted>> = BTreeMap::new();
        for deleted in self.deleted.drain(..) {
            unpaired.entry((deleted.old.checkout, key(&deleted.old.approval))).or_default().push(deleted);
        }
        for proposal in &mut self.proposals {
            if proposal.replaces.is_some() || (proposal.is_setting && !pairs_settings) {
                continue;
            }
            if let Some(deleted) = unpaired.get_mut(&(proposal.checkout, key(&proposal.approval))).and_then(Vec::pop) {
                proposal.change = Change::EDITED;
                proposal.replaces = Some(deleted.old);
            }
        }
        self.deleted = unpaired.into_values().flatten().collect();
    }
}

fn changed_files(proposal: &Proposal, old: &Approval, texts: &Texts) -> Vec<FileChange> {
    let mut changes = Vec::new();
    for (key, new) in &proposal.contents {
        let old = match old.files.get(key) {
            Some(hash) => FileContents::approved(hash, texts.get(hash)),
            None if old.has_earlier_search() => continue,
            None => FileContents::absent(),
        };
        if old.hash != new.hash {
            let text = new.text.as_ref().map(|text| dotenv::without_secrets(key, text).into());
            changes.push(FileChange { name: key.clone(), old, new: FileContents { text, ..new.clone() } });
        }
    }
    changes
}
