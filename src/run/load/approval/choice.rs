//! Which kept state a checkout is in.
//!
//! A branch is held to its own state or, if it is new, to the latest. Where the files differ from that, they may be in
//! another kept state, as after a rebase. That counts only if it lacks none of the guards of the first.

use super::{ApprovalState, needing_approval};
use crate::contract::Hook;
use crate::run::load::{Config, DialectFiles};
use crate::run::trust::ApprovedState;

impl Config<'_> {
    pub(in crate::run::load) fn choose_states(&mut self) {
        for checkout in 0..self.approvals.checkouts.len() {
            self.choose_state(checkout);
        }
    }

    fn choose_state(&mut self, checkout: usize) {
        let choice = &self.approvals.checkouts[checkout].choice;
        if choice.others.is_empty() || self.is_in_its_state(checkout) {
            return;
        }
        let (others, Some(held_id)) = (choice.others.clone(), choice.id.clone()) else { return };
        let Ok(held) = self.approvals.checkouts[checkout].store.read_state(&held_id) else { return };
        for id in others {
            // A state that cannot be read is no candidate.
            let state = self.approvals.checkouts[checkout].store.read_state(&id).ok();
            let Some(state) = state.filter(|state| state.has_guards_of(&held)) else { continue };
            self.hold_to(checkout, id, state);
            if self.is_in_its_state(checkout) {
                self.approvals.checkouts[checkout].choice.others.clear();
                return;
            }
        }
        self.hold_to(checkout, held_id, held);
    }

    fn hold_to(&mut self, checkout: usize, id: String, state: ApprovedState) {
        let choice = &mut self.approvals.checkouts[checkout].choice;
        choice.state = state;
        choice.id = Some(id);
        self.comparisons.get_mut().clear();
        // Settings decide which plugins load, and which hooks are off.
        if self.dialects.iter().any(|loaded| self.has_outdated_settings(loaded)) {
            self.dialects = self.read_dialects();
        }
    }

    fn has_outdated_settings(&self, loaded: &DialectFiles) -> bool {
        if loaded.trusts_project {
            return false;
        }
        needing_approval(loaded).any(|file| {
            file.settings.iter().any(|setting| setting.applies != self.is_setting_approved(&file.source, setting))
        })
    }

    /// Whether nothing is lost, changed or new. Without the last, an edited guard would fit a state that lacks it.
    fn is_in_its_state(&self, checkout: usize) -> bool {
        for loaded in self.running() {
            if loaded.trusts_project && !self.approvals.is_for_review {
                continue;
            }
            if self.comparison(loaded).lost.iter().any(|lost| lost.checkout == checkout) {
                return false;
            }
            for file in needing_approval(loaded) {
                if self.approvals.holding(&file.source.folder).next() != Some(checkout) {
                    continue;
                }
                // The hooks of other events do not matter to a call, and their files would have to be read.
                let matters =
                    |hook: &&Hook| hook.can_run() && self.request.event.is_none_or(|event| hook.fires_on(event));
                let is_settled =
                    |hook| matches!(self.compare_hook(loaded, hook), ApprovalState::Approved | ApprovalState::Skipped);
                if !file.settings.iter().all(|setting| self.approvals.of_setting(&file.source, setting).is_some())
                    || !file.commands().filter(matters).all(is_settled)
                {
                    return false;
                }
            }
        }
        checkout != 0 || self.lost_from_policy().is_empty()
    }
}
