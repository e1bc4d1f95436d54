//! One dialect's files against the approvals. It is worked out once, and then serves each hook.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::restrictions::deny_rules;
use super::variables::ManyVariables;
use super::{Approvals, Found, needing_approval};
use crate::agent;
use crate::base::secrets;
use crate::contract::Hook;
use crate::run::load::{Config, DialectFiles, LoadScope};
use crate::run::trust::{Approval, ApprovedState, Checkout, FileVariables, Guard, hook_digest, setting_digest};

/// By the dialect's name.
pub type Comparisons = RefCell<BTreeMap<&'static str, Rc<Comparison>>>;

#[derive(Default)]
pub struct Comparison {
    pub(super) lost: Vec<Lost>,
    pub(super) many_variables: Option<ManyVariables>,
    /// Of each file that sets variables: as a digest has them, and then as in format 1 if there are such approvals.
    variables: BTreeMap<PathBuf, Vec<FileVariables>>,
    /// What each file has lost, to recognise an edited hook by.
    traces: BTreeMap<PathBuf, Traces>,
}

/// An approval that nothing in the files matches.
pub(super) struct Lost {
    pub checkout: usize,
    pub digest: String,
    pub source: PathBuf,
    pub folder: PathBuf,
}

#[derive(Default)]
struct Traces {
    labels: BTreeSet<String>,
    guards: BTreeSet<Guard>,
}

impl Comparison {
    pub fn digest(&self, hook: &Hook, checkout: &Checkout) -> String {
        match self.variables.get(hook.path()).and_then(|formats| formats.first()) {
            Some(current) => hook_digest(hook, current, checkout),
            None => hook_digest(hook, &FileVariables::none(), checkout),
        }
    }

    /// The two formats give a hook different digests only if its file sets variables.
    fn digests(&self, hook: &Hook, checkout: &Checkout) -> Vec<String> {
        match self.variables.get(hook.path()) {
            Some(formats) => formats.iter().map(|variables| hook_digest(hook, variables, checkout)).collect(),
            None => vec![hook_digest(hook, &FileVariables::none(), checkout)],
        }
    }

    pub(super) fn approval_of<'a>(&self, hook: &Hook, approvals: &'a Approvals) -> Option<Found<'a>> {
        let mut checkouts = approvals.holding(&hook.source.folder);
        checkouts.find_map(|index| approvals.get_any(index, &self.digests(hook, approvals.checkout(index))))
    }

    /// Whether its file has lost an approved hook with the same command, or for the same calls.
    pub fn is_edit_of_lost_hook(&self, hook: &Hook) -> bool {
        let Some(traces) = self.traces.get(hook.path()) else { return false };
        traces.labels.contains(&hook.label()) || traces.guards.contains(&Guard::of(hook))
    }

    /// The digests of the hooks and settings that these approvals may be for.
    fn present_digests(&self, loaded: &DialectFiles, checkout: &Checkout, approvals: &[&Approval]) -> BTreeSet<String> {
        // A file often has a registration of hookrun on a dozen other events, and hashing those would slow every call.
        let guards = approvals.iter().flat_map(|approval| &approval.guards);
        let approved_events: BTreeSet<&str> = guards.map(|guard| guard.event.as_str()).collect();
        let mut digests = BTreeSet::new();
        for file in needing_approval(loaded).filter(|file| file.source.folder.starts_with(&checkout.root)) {
            // An edit that switches a hook off is like its deletion.
            for hook in
                file.commands().filter(|hook| approved_events.contains(hook.event.name) && !hook.is_off_in_its_file)
            {
                digests.extend(self.digests(hook, checkout));
            }
            if approved_events.contains(Guard::RULE) {
                let key = checkout.key(&file.source.path);
                digests.extend(deny_rules(file, &key).into_iter().map(|rule| rule.digest));
            }
            for setting in &file.settings {
                digests.insert(setting_digest(&file.source, setting, checkout));
            }
        }
        digests
    }
}

impl Config<'_> {
    pub(super) fn comparison(&self, loaded: &DialectFiles) -> Rc<Comparison> {
        let mut known = self.comparisons.borrow_mut();
        known.entry(loaded.dialect.name).or_insert_with(|| Rc::new(self.compare(loaded))).clone()
    }

    fn compare(&self, loaded: &DialectFiles) -> Comparison {
        let mut comparison = Comparison { many_variables: ManyVariables::of(loaded), ..Comparison::default() };
        let has_format_1 = LazyCell::new(|| self.approvals.checkouts.iter().any(|kept| kept.choice.has_format_1()));
        for file in needing_approval(loaded).filter(|file| !file.settings.is_empty()) {
            let current = FileVariables::of(file);
            if !current.is_empty() {
                let mut formats = vec![current];
                if *has_format_1 {
                    formats.push(FileVariables::in_format_1(file));
                }
                comparison.variables.insert(file.source.path.clone(), formats);
            }
        }
        for index in 0..self.approvals.checkouts.len() {
            self.add_lost(&mut comparison, loaded, index);
        }
        comparison
    }

    fn add_lost(&self, comparison: &mut Comparison, loaded: &DialectFiles, index: usize) {
        let checkout = self.approvals.checkout(index);
        let state = &self.approvals.checkouts[index].choice.state;
        let folders = self.folders_looked_in(checkout, state);
        let approvals = folders.iter().flat_map(|key| state.in_folder(key));
        let approvals: Vec<&Approval> = approvals.filter(|approval| approval.dialect == loaded.dialect.name).collect();
        if approvals.is_empty() {
            return;
        }
        let present = comparison.present_digests(loaded, checkout, &approvals);
        let left_to_host: BTreeSet<String> = self.left_to_host.iter().map(|path| checkout.key(path)).collect();
        for approval in approvals {
            if present.contains(&approval.digest) || left_to_host.contains(&approval.source) {
                continue;
            }
            let folder = checkout.path(&approval.folder);
            let source = checkout.path(&approval.source);
            if !self.has_looked_for(approval, &source, &folder) {
                continue;
            }
            // The file may be the main checkout's, which has the same key.
            let twin = checkout.main_checkout.as_ref().map(|main| main.join(&approval.source));
            for path in [source.clone()].into_iter().chain(twin).filter(|_| !approval.is_skipped) {
                let traces = comparison.traces.entry(path).or_default();
                traces.labels.insert(secrets::hidden(&approval.label));
                traces.guards.extend(approval.guards.iter().cloned());
            }
            comparison.lost.push(Lost { checkout: index, digest: approval.digest.clone(), source, folder });
        }
    }

    /// The keys of the folders whose hooks belong to this load.
    fn folders_looked_in(&self, checkout: &Checkout, state: &ApprovedState) -> BTreeSet<String> {
        let on_the_way = self.project.deleted_start.iter().flat_map(|start| start.ancestors());
        let folders = self.project.folders.iter().map(PathBuf::as_path).chain(on_the_way);
        let inside = folders.filter(|folder| folder.starts_with(&checkout.root));
        // Nobody can run `trust` in a deleted folder, so it settles those from wherever it is run.
        let gone = if self.approvals.is_for_review { state.gone_folders(checkout) } else { &[] };
        inside.map(|folder| checkout.key(folder)).chain(gone.iter().cloned()).collect()
    }

    /// Whether this load would have read the approval's file if it were there.
    fn has_looked_for(&self, approval: &Approval, source: &Path, folder: &Path) -> bool {
        let request = &self.request;
        if approval.from_profile {
            let mut own_files = request.profile_files.iter().filter(|files| files.dialect.name == approval.dialect);
            return own_files.any(|files| files.project.as_ref().is_some_and(|path| folder.join(path) == source));
        }
        let Some(dialect) = agent::dialect_named(&approval.dialect) else { return false };
        let is_read = request.dialects.contains(&dialect) || request.lets_refuse(dialect);
        if !is_read && !request.enforces_rules_of(dialect) {
            return false;
        }
        let Some(owner) = &approval.owner else { return true };
        request.scope != LoadScope::Runnable || request.active.has_either(owner, approval.owner_alias.as_ref())
    }
}
