//! Changes to the store. Writers take turns under one lock, and the index is replaced last and all at once.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::Context;
use sha2::{Digest, Sha256};

use super::{BranchState, Choice, StateFile, StoreIndex, Texts, TrustStore, VERSION, index_path, read_index, state_of};
use crate::base::files::{create_private_folder, open_for_append, replace_file, unless_absent};
use crate::base::json;
use crate::run::trust::{Approval, ApprovedState};

const MOST_BRANCHES: usize = 32;

/// What one `trust` changes in a branch's state.
#[derive(Default)]
pub struct Update {
    /// The digests of the approvals to drop.
    pub removed: Vec<String>,
    pub added: Vec<Approval>,
    pub texts: Texts,
}

impl TrustStore {
    /// Applies `update` to the state in `choice`, and keeps the result as the state of the branch that is checked out.
    pub fn save(&self, choice: Choice, update: Update) -> anyhow::Result<()> {
        let cannot_write = || format!("cannot write the trust store {}", self.index_path.display());
        let _lock = lock(&self.folder).with_context(cannot_write)?;
        let index = usable_index(&self.index_path, &self.shared_root)?;
        self.save_locked(index, choice, update).with_context(cannot_write)
    }

    fn save_locked(&self, index: Option<StoreIndex>, choice: Choice, update: Update) -> io::Result<()> {
        let head = self.head();
        let mut branches = if let Some(index) = index { self.branches_of(index)? } else { Vec::new() };
        let worktrees_format_1 = self.worktrees_format_1();
        if let Ok(Some(state)) = &worktrees_format_1 {
            let converted = self.convert_format_1(state, &self.checkout.root)?;
            if converted.name != head.name {
                branches.push(converted);
            }
        }

        let Choice { mut state, mut id, own: own_when_read, .. } = choice;
        let own = state_of(&branches, &head.name);
        // Another `trust` may have approved something on this branch while the user was reading.
        if let Some(newer_id) = &own
            && own != own_when_read
            && let Ok(newer) = self.read_state(newer_id)
        {
            state = newer;
            id = own.clone();
        }
        for digest in &update.removed {
            state.remove(digest);
        }
        for approval in update.added {
            state.insert(approval);
        }
        let mut texts = id.map(|id| self.read_texts(&id)).unwrap_or_default();
        texts.extend(update.texts);

        let new_id = self.write_state(&state, texts)?;
        branches.retain(|branch| branch.name != head.name);
        branches.insert(0, BranchState { name: head.name, state: new_id });
        branches.truncate(MOST_BRANCHES);
        let project = self.shared_root.to_string_lossy().into_owned();
        let index = StoreIndex { version: VERSION, project, branches, approvals: None };
        replace_file(&self.index_path, &json::line(&index))?;

        let has_replaced_format_1 = match worktrees_format_1 {
            Ok(state) => state.is_some(),
            Err(unusable) => !unusable.is_newer(),
        };
        if has_replaced_format_1 {
            remove_if_present(&index_path(&self.folder, &self.checkout.root))?;
        }
        self.remove_unused_states(&index.branches)
    }

    /// The approvals of an index of format 1 become one state.
    fn branches_of(&self, mut index: StoreIndex) -> io::Result<Vec<BranchState>> {
        if index.version == 2 {
            // Reading drops the values of dotenv files.
            for BranchState { state: id, .. } in &index.branches {
                unless_absent(replace_file(&self.texts_path(id), &json::line(&self.read_texts(id))))?;
            }
        }
        let Some(state) = index.take_format_1() else { return Ok(index.branches) };
        Ok(vec![self.convert_format_1(&state, &self.shared_root)?])
    }

    /// Gives the state's id. Of the texts, only those that it refers to are kept.
    pub(super) fn write_state(&self, state: &ApprovedState, mut texts: Texts) -> io::Result<String> {
        let contents = json::line(&StateFile { approvals: state.iter().cloned().collect() });
        // 128 bits tell the states apart, and keep the index short.
        let id = hex::encode(&Sha256::digest(&contents)[..16]);
        let mut kept = Texts::new();
        for approval in state.iter() {
            for key in approval.files.values().chain([&approval.digest]) {
                kept.extend(texts.remove_entry(key));
            }
        }
        create_private_folder(&self.states_folder())?;
        replace_file(&self.texts_path(&id), &json::line(&kept))?;
        replace_file(&self.state_path(&id), &contents)?;
        Ok(id)
    }

    /// This also removes what a writer that was killed has left.
    fn remove_unused_states(&self, branches: &[BranchState]) -> io::Result<()> {
        for entry in self.states_folder().read_dir()? {
            let path = entry?.path();
            let is_of =
                |branch: &BranchState| path == self.state_path(&branch.state) || path == self.texts_path(&branch.state);
            if !branches.iter().any(is_of) {
                remove_if_present(&path)?;
            }
        }
        Ok(())
    }

    /// Forgets every state, in all worktrees. Says whether there was anything to forget.
    pub fn forget(&self) -> anyhow::Result<bool> {
        let cannot_remove = || format!("cannot remove the trust store {}", self.index_path.display());
        let mut roots = vec![self.shared_root.clone(), self.checkout.root.clone()];
        if let Some(git) = &self.checkout.git {
            roots.extend(git.linked_worktrees().iter().map(|top| git.moved_to(top, &self.checkout.root)));
        }

        let _lock = lock(&self.folder).with_context(cannot_remove)?;
        for root in &roots {
            usable_index(&index_path(&self.folder, root), root)?;
        }
        let mut had_any = false;
        for root in &roots {
            had_any |= remove_if_present(&index_path(&self.folder, root)).with_context(cannot_remove)?;
        }
        unless_absent(fs::remove_dir_all(self.states_folder())).with_context(cannot_remove)?;
        Ok(had_any)
    }
}

/// Opening to append never waits, whatever is at the path.
pub(super) fn lock(store_folder: &Path) -> io::Result<File> {
    create_private_folder(store_folder)?;
    let file = open_for_append(&store_folder.join("lock"))?;
    file.lock()?;
    Ok(file)
}

/// A damaged index counts as none, and may be replaced. One of a later format is an error, so that it is left alone.
fn usable_index(path: &Path, root: &Path) -> anyhow::Result<Option<StoreIndex>> {
    match read_index(path, root) {
        Err(unusable) if unusable.is_newer() => Err(unusable.into()),
        read => Ok(read.ok().flatten()),
    }
}

/// Says whether the file was there.
fn remove_if_present(path: &Path) -> io::Result<bool> {
    Ok(unless_absent(fs::remove_file(path))?.is_some())
}
