//! The verdicts given on one call, of which the strongest wins.

use std::collections::HashSet;

use crate::base::model::Verdict;

#[derive(Default)]
pub struct Votes {
    votes: Vec<Vote>,
    strongest: Verdict,
    /// The reasons that `add_once` was given.
    given_once: HashSet<String>,
}

struct Vote {
    verdict: Verdict,
    reason: Option<String>,
}

impl Votes {
    pub fn add(&mut self, verdict: Verdict, reason: Option<String>) {
        self.strongest = self.strongest.max(verdict);
        self.votes.push(Vote { verdict, reason });
    }

    /// Like `add`, for a voter that may be asked twice.
    pub fn add_once(&mut self, verdict: Verdict, reason: String) {
        if self.given_once.insert(reason.clone()) {
            self.add(verdict, Some(reason));
        }
    }

    pub fn withdraw_allows(&mut self) {
        self.votes.retain(|vote| vote.verdict != Verdict::Allow);
        if self.strongest == Verdict::Allow {
            self.strongest = Verdict::None;
        }
    }

    pub fn strongest(&self) -> Verdict {
        self.strongest
    }

    /// The reasons given with the strongest verdict, one a line.
    pub fn into_reason(self) -> Option<String> {
        let winners = self.votes.into_iter().filter(|vote| vote.verdict == self.strongest);
        let reasons: Vec<String> = winners.filter_map(|vote| vote.reason).collect();
        if reasons.is_empty() { None } else { Some(reasons.join("\n")) }
    }
}
