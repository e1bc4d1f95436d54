//! The reasons why a hook does not hold.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::Situation;
use crate::base::document::Finding;
use crate::base::model::Status;
use crate::base::model::text::count;
use crate::contract::host::Host;
use crate::run::engine::plan::Step;
use crate::run::load::{Config, LostApproval};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Gap {
    pub code: GapCode,
    pub message: String,
    /// How to close it.
    pub help: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GapCode {
    /// Hooks need a registration that is missing.
    NotRegistered,
    /// A registration's program cannot be found.
    NotFound,
    /// The host does not read a file from this start folder, and nothing supplies its hooks.
    NotReadHere,
    /// A setting of the host switches hooks off, or makes it drop a file.
    HooksOff,
    /// A hook waits for `hookrun trust`, or for an approval of the host's.
    Untrusted,
    /// A hook has changed since it was approved.
    Changed,
    /// The host lacks a hook's event.
    NoEvent,
    /// A hook cannot be run there.
    Unsupported,
    /// The host gives a hook less time than it asks for.
    TimeLimit,
    /// Two registrations, or the host and a registration, both run a hook.
    Twice,
}

/// Collects gaps, and joins those that many hooks share.
#[derive(Default)]
pub(super) struct Gaps {
    in_order: Vec<Gap>,
    /// How many hooks have each gap.
    hook_counts: HashMap<Gap, usize>,
}

impl Gaps {
    /// `{hooks}` in the message stands for the number of times that the gap was added, such as "2 hooks".
    pub fn add(&mut self, code: GapCode, message: impl Into<String>, help: impl Into<String>) {
        let gap = Gap { code, message: message.into(), help: help.into() };
        let hooks = self.hook_counts.entry(gap.clone()).or_default();
        if *hooks == 0 {
            self.in_order.push(gap);
        }
        *hooks += 1;
    }

    pub fn has(&self, code: GapCode) -> bool {
        self.in_order.iter().any(|gap| gap.code == code)
    }

    /// A fault in a file that costs one of its hooks, or all.
    pub fn add_fault(&mut self, finding: &Finding, situation: &Situation) {
        let path = situation.show(&finding.document.path);
        let message = format!("Hooks are lost at {path}:{}: {}", finding.line(), finding.message);
        self.add(GapCode::Unsupported, message, "Run `hookrun validate`");
    }

    /// A fault for which the host runs nothing of a file.
    pub fn add_dropped_file(&mut self, host: &Host, finding: &Finding, situation: &Situation) {
        let path = situation.show(&finding.document.path);
        let message = format!("{} drops all of {path} at line {}: {}", host.title, finding.line(), finding.message);
        self.add(GapCode::HooksOff, message, finding.help.clone());
    }

    /// A hook that is not approved, or has changed since.
    pub fn add_waiting(&mut self, config: &Config, step: &Step, situation: &Situation) {
        let (code, what) = match step.status() {
            Status::Changed => (GapCode::Changed, "Changed since the approval"),
            _ => (GapCode::Untrusted, "Waiting for approval"),
        };
        self.add_for_trust(config, code, format!("{what}: {{hooks}} in {}", situation.show(step.hook.path())));
    }

    /// An edited hook has lost its approval too, and gets its gap as one of the `steps`.
    pub fn add_lost(&mut self, config: &Config, lost: &[LostApproval], steps: &[Step], situation: &Situation) {
        let edited: HashSet<&Path> =
            steps.iter().filter(|step| step.status() == Status::Changed).map(|step| step.hook.path()).collect();
        for lost in lost.iter().filter(|lost| !edited.contains(lost.source.as_path())) {
            let message = format!("Something approved in {} is deleted or unreadable", situation.show(&lost.source));
            self.add_for_trust(config, GapCode::Changed, message);
        }
    }

    pub fn add_for_trust(&mut self, config: &Config, code: GapCode, message: String) {
        self.add(code, message, format!("Run `{}`", config.trust_command(&config.project.start)));
    }

    /// The gaps that cost the most come first.
    pub fn into_list(self) -> Vec<Gap> {
        let mut list = self.in_order;
        for gap in &mut list {
            let hooks = count(self.hook_counts[gap], "hook");
            gap.message = gap.message.replacen("{hooks}", &hooks, 1);
        }
        list.sort_by_key(|gap| gap.code);
        list
    }
}
