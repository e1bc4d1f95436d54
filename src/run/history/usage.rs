//! How each hook has fared over many calls. The keys are a released interface: add, never change or remove.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::read::{LoggedCall, LoggedRun};
use crate::agent;
use crate::base::model::Event;
use crate::base::secrets;
use crate::contract::Hook;
use crate::run::load::Config;

#[derive(Default, Serialize, JsonSchema)]
pub struct HookUsage {
    pub dialect: String,
    pub event: String,
    pub source: String,
    /// Null when the hook is not among today's.
    pub line: Option<usize>,
    pub command: String,
    pub runs: u64,
    pub denied: u64,
    /// The runs that failed or timed out.
    pub failed: u64,
    /// The calls that it matched and did not run for.
    pub skipped: u64,
    /// A host runs it by itself, where the history cannot see it. Its counts then say nothing of that host.
    pub run_by_host: bool,
    /// Null when no run was timed. An async hook's runs are not.
    pub median_ms: Option<f64>,
    pub max_ms: Option<f64>,
    #[serde(skip)]
    durations: Durations,
}

/// Counts runs, in memory that does not grow with their number.
#[derive(Default)]
pub struct Usage {
    /// Of each, only the line and the counts are filled in.
    tallies: BTreeMap<HookKey, HookUsage>,
    /// The hosts that the calls came from.
    hosts: HashSet<String>,
}

/// It has no line number, which changes whenever the file is edited.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HookKey {
    source: String,
    event: String,
    command: String,
    dialect: String,
}

/// How many runs took each length of time, in tenths of a millisecond, which is how they are logged.
#[derive(Default)]
struct Durations(BTreeMap<u64, u64>);

impl Usage {
    pub fn add_call(&mut self, call: LoggedCall) {
        self.hosts.extend(call.host);
        for LoggedRun { dialect, source, command, outcome, duration_ms } in call.hooks {
            let event = event_of_hook(&dialect, &call.event);
            // An earlier release logged the command with its secrets.
            let command = secrets::hidden(&command);
            let tally = self.tallies.entry(HookKey { source, event, command, dialect }).or_default();
            tally.add(&outcome, duration_ms);
        }
    }

    /// Adds today's hooks, so that those that never ran have a row. Call it after the last `add_call`.
    pub fn add_configured(&mut self, config: &Config) {
        let dialects_that_ran: HashSet<String> = self.tallies.keys().map(|key| key.dialect.clone()).collect();
        for loaded in &config.dialects {
            let mut hosts = self.hosts.iter().filter_map(|name| agent::host_named(name));
            let is_a_hosts = hosts.any(|host| host.dialect == Some(loaded.dialect));
            if !loaded.is_selected && !dialects_that_ran.contains(loaded.dialect.name) {
                continue;
            }
            for hook in loaded.hooks().filter(|hook| !hook.is_registration()) {
                let usage = self.tallies.entry(HookKey::of(hook)).or_default();
                usage.line.get_or_insert(hook.line());
                usage.run_by_host = is_a_hosts;
            }
        }
    }

    /// The slowest first, and those that never ran last.
    pub fn into_rows(self) -> Vec<HookUsage> {
        let mut rows = Vec::new();
        for (HookKey { source, event, command, dialect }, usage) in self.tallies {
            let median_ms = usage.durations.median_ms();
            let max_ms = usage.durations.max_ms();
            rows.push(HookUsage { dialect, event, source, command, median_ms, max_ms, ..usage });
        }
        rows.sort_by(|left, right| {
            let by_time = right.median_ms.unwrap_or(-1.0).total_cmp(&left.median_ms.unwrap_or(-1.0));
            by_time.then(right.runs.cmp(&left.runs))
        });
        rows
    }
}

/// A dialect with no event for a failed tool runs the hooks of its ordinary one.
fn event_of_hook(dialect_name: &str, call_event: &str) -> String {
    match agent::dialect_named(dialect_name) {
        Some(dialect) if call_event == Event::POST_TOOL_USE_FAILURE.0 => {
            dialect.event_for(Event::POST_TOOL_USE_FAILURE).to_string()
        }
        _ => call_event.to_owned(),
    }
}

impl HookKey {
    fn of(hook: &Hook) -> Self {
        Self {
            source: hook.path().display().to_string(),
            event: hook.event.event.to_string(),
            command: hook.handler.describe(),
            dialect: hook.dialect().name.to_owned(),
        }
    }
}

impl HookUsage {
    fn add(&mut self, outcome: &str, duration_ms: f64) {
        if outcome == "skipped" {
            self.skipped += 1;
            return;
        }
        self.runs += 1;
        match outcome {
            "denied" => self.denied += 1,
            "failed" | "timed-out" => self.failed += 1,
            _ => {}
        }
        if outcome != "async" {
            self.durations.add(duration_ms);
        }
    }
}

impl Durations {
    fn add(&mut self, milliseconds: f64) {
        *self.0.entry((milliseconds * 10.0).round() as u64).or_default() += 1;
    }

    fn max_ms(&self) -> Option<f64> {
        self.0.keys().next_back().map(|tenths| *tenths as f64 / 10.0)
    }

    fn median_ms(&self) -> Option<f64> {
        let count: u64 = self.0.values().sum();
        let lower = self.tenths_at(count.checked_sub(1)? / 2)?;
        let upper = self.tenths_at(count / 2)?;
        Some((lower as f64 + upper as f64) / 20.0)
    }

    /// The duration at this index among all of them, from the shortest.
    fn tenths_at(&self, index: u64) -> Option<u64> {
        let mut seen = 0;
        for (tenths, count) in &self.0 {
            seen += count;
            if seen > index {
                return Some(*tenths);
            }
        }
        None
    }
}
