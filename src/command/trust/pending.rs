//! What `trust --check --format json` prints, for a program that has an approval dialog of its own.

use std::collections::HashSet;

use anstream::adapter::strip_str;
use schemars::JsonSchema;
use serde::Serialize;

use super::report::{change_word, differences};
use crate::base::model::OUTPUT_VERSION;
use crate::run::load::Review;

#[derive(Serialize, JsonSchema)]
#[schemars(title = "Trust")]
pub struct Pending {
    version: u32,
    /// `trust --yes --digest` with this value approves only if exactly `waiting` still waits.
    digest: String,
    waiting: Vec<PendingItem>,
}

#[derive(Default, Serialize, JsonSchema)]
struct PendingItem {
    /// `hook` or `setting`, or `deletion` for one that was approved and is gone.
    kind: &'static str,
    /// `new`, `changed`, `skipped` or `gone`.
    change: &'static str,
    source: String,
    /// All that is agreed to, one term a line.
    description: Vec<String>,
    /// The files that the approval covers, from the project's root.
    files: Vec<String>,
    /// What its scripts load by a path that is not known until they run.
    not_followed: Vec<String>,
    /// The data files that it reads, and that the approval does not cover.
    not_covered: Vec<String>,
    /// How it differs from what was approved, or nothing.
    diff: String,
}

impl Pending {
    pub fn of(review: &Review) -> Self {
        let mut waiting = Vec::new();
        for proposal in review.here.proposals.iter().filter(|proposal| proposal.is_offered()) {
            waiting.push(PendingItem {
                kind: if proposal.is_setting { "setting" } else { "hook" },
                change: change_word(proposal),
                source: proposal.source.display().to_string(),
                description: proposal.description.clone(),
                files: proposal.present_files().map(str::to_owned).collect(),
                not_followed: proposal.not_followed.clone(),
                not_covered: proposal.not_covered.iter().cloned().collect(),
                diff: strip_str(&differences(proposal, &mut HashSet::new())).to_string(),
            });
        }
        for deleted in &review.here.deleted {
            waiting.push(PendingItem {
                kind: "deletion",
                change: "gone",
                source: deleted.source.display().to_string(),
                description: vec![deleted.label()],
                ..PendingItem::default()
            });
        }
        Self { version: OUTPUT_VERSION, digest: review.digest(), waiting }
    }
}
