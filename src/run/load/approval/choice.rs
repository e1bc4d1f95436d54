//! Which kept state a new branch or a detached `HEAD` is in. A branch with a state of its own has no choice.

use super::{ApprovalState, needing_approval};
use crate::run::load::{Config, DialectFiles};

impl Config<'_> {
    pub(in crate::run::load) fn choose_states(&mut self) {
        for checkout in 0..self.approvals.checkouts.len() {
            if !self.approvals.checkouts[checkout].choice.others.is_empty() {
                self.choose_state(checkout);
            }
        }
    }

    fn choose_state(&mut self, checkout: usize) {
        let choice = &self.approvals.checkouts[checkout].choice;
        let candidates: Vec<String> = choice.id.iter().chain(&choice.others).cloned().collect();
        let latest = choice.latest.clone();
        for id in &candidates {
            if self.try_state(checkout, id) && self.is_in_its_state(checkout) {
                self.approvals.checkouts[checkout].choice.others.clear();
                return;
            }
        }
        // `trust` chooses once more, for fewer folders.
        self.approvals.checkouts[checkout].choice.others = candidates;
        if let Some(latest) = latest
            && !self.try_state(checkout, &latest)
        {
            self.store_notice = self.approvals.store_notice();
        }
    }

    /// Holds a checkout to a state. Says whether that state could be read.
    fn try_state(&mut self, checkout: usize, id: &str) -> bool {
        let kept = &mut self.approvals.checkouts[checkout];
        if kept.choice.id.as_deref() == Some(id) {
            return true;
        }
        match kept.store.read_state(id) {
            Ok(state) => kept.choice.state = state,
            Err(unusable) => {
                self.approvals.unusable.push(unusable);
                return false;
            }
        }
        kept.choice.id = Some(id.to_owned());
        self.comparisons.clear();
        // Settings decide which plugins load, and which hooks are off.
        if self.dialects.iter().any(|loaded| self.has_outdated_settings(loaded)) {
            self.dialects = self.read_dialects();
        }
        true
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
        for loaded in self.selected() {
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
                let is_approved = |hook| matches!(self.compare_hook(loaded, hook), ApprovalState::Approved);
                if !file.settings.iter().all(|setting| self.is_setting_approved(&file.source, setting))
                    || !file.commands().filter(|hook| hook.can_run()).all(is_approved)
                {
                    return false;
                }
            }
        }
        true
    }
}
