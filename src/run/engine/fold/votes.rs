//! The verdicts given on one call, of which the strongest wins.

use std::collections::HashSet;

use crate::base::model::Verdict;

#[derive(Default)]
pub struct Votes {
    strongest: Verdict,
    /// Those given with the strongest verdict.
    reasons: Vec<String>,
    /// The reasons that `add_once` was given.
    given_once: HashSet<String>,
}

impl Votes {
    pub fn add(&mut self, verdict: Verdict, reason: Option<String>) {
        if verdict > self.strongest {
            self.strongest = verdict;
            self.reasons.clear();
        }
        if verdict == self.strongest {
            self.reasons.extend(reason);
        }
    }

    /// Like `add`, for a voter that may be asked twice.
    pub fn add_once(&mut self, verdict: Verdict, reason: String) {
        if self.given_once.insert(reason.clone()) {
            self.add(verdict, Some(reason));
        }
    }

    pub fn withdraw_allows(&mut self) {
        if self.strongest == Verdict::Allow {
            self.strongest = Verdict::None;
            self.reasons.clear();
        }
    }

    pub fn strongest(&self) -> Verdict {
        self.strongest
    }

    /// The reasons given with the strongest verdict, one a line.
    pub fn into_reason(self) -> Option<String> {
        if self.reasons.is_empty() { None } else { Some(self.reasons.join("\n")) }
    }
}
