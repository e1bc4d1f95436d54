//! Format 1 of the store, which is read as it is until the next `trust` in its checkout converts it.
//!
//! Its index held the approvals themselves, each worktree had its own, and no branch was recorded. Its digests had
//! each variable of a hook's file where later ones have their hash, and its search for files was version 1.

use std::io;
use std::path::Path;

use super::{BranchState, Choice, Head, StoreIndex, Texts, TrustStore, Unusable, index_path, read_index};
use crate::base::files::is_executable;
use crate::base::git::GitCheckout;
use crate::run::trust::{Approval, ApprovedState};

const ENDINGS: [&str; 14] =
    ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "lua", "go"];

/// Whether its search covered a file that a command only spells out.
pub fn took_for_a_program(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known)) || is_executable(path)
}

impl StoreIndex {
    pub(super) fn take_format_1(&mut self) -> Option<ApprovedState> {
        let approvals = self.approvals.take()?.into_iter();
        Some(approvals.map(|approval| Approval { is_format_1: true, ..approval }).collect())
    }
}

impl Choice {
    pub fn has_format_1(&self) -> bool {
        self.state.iter().chain(self.shared.iter()).any(|approval| approval.is_format_1)
    }
}

impl TrustStore {
    /// The store that a linked worktree had to itself.
    pub(super) fn worktrees_format_1(&self) -> Result<Option<ApprovedState>, Unusable> {
        if self.checkout.root == self.shared_root {
            return Ok(None);
        }
        let index = read_index(&index_path(&self.folder, &self.checkout.root), &self.checkout.root)?;
        Ok(index.and_then(|mut index| index.take_format_1()))
    }

    /// Makes the approvals of the checkout at `root` the state of a branch. That is the present one, unless the user
    /// has switched since. The state then gets a name that no branch has, so that the approval of this branch does not
    /// cost that of the earlier one.
    pub(super) fn convert_format_1(&self, state: &ApprovedState, root: &Path) -> io::Result<BranchState> {
        let git = GitCheckout::around(root);
        let Head { mut name, is_branch } = Head::of(git.as_ref(), root);
        if is_branch && git.is_some_and(|git| git.has_switched_since(&index_path(&self.folder, root))) {
            name = format!("an earlier branch in {}", root.display());
        }
        Ok(BranchState { name, state: self.write_state(state, Texts::new())? })
    }
}
