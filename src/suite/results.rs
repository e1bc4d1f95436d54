//! What `test` found. Its keys are a released interface: add, never change or remove.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use schemars::JsonSchema;
use serde::Serialize;

use crate::contract::Hook;
use crate::engine::Firing;
use crate::engine::plan::{Query, plan};
use crate::load::Config;
use crate::model::{Decision, OUTPUT_VERSION, Status, milliseconds};

#[derive(Serialize, JsonSchema)]
pub struct Results {
    version: u32,
    pub passed: bool,
    pub cases: Vec<CaseResult>,
    /// The active hooks that no case ran.
    pub unreached: Vec<Unreached>,
    #[serde(skip)]
    known: HashSet<Place>,
}

type Place = (&'static str, PathBuf, usize);

#[derive(Serialize, JsonSchema)]
pub struct CaseResult {
    pub name: String,
    /// The case file, if there is one.
    pub source: Option<String>,
    pub passed: bool,
    pub problems: Vec<String>,
    /// Null when the case could not be run.
    pub decision: Option<Decision>,
    pub duration_ms: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct Unreached {
    pub dialect: &'static str,
    pub event: &'static str,
    pub command: String,
    pub source: String,
    pub line: usize,
    #[serde(skip)]
    place: Place,
}

fn place(hook: &Hook) -> Place {
    (hook.dialect().name, hook.path().to_owned(), hook.span.start)
}

impl CaseResult {
    pub fn new(
        name: String,
        file: Option<&Path>,
        started: Instant,
        decision: Option<Decision>,
        problems: Vec<String>,
    ) -> Self {
        let source = file.and_then(|file| std::path::absolute(file).ok()).map(|file| file.display().to_string());
        Self {
            name,
            source,
            passed: problems.is_empty(),
            problems,
            decision,
            duration_ms: milliseconds(started.elapsed()),
        }
    }
}

impl Results {
    pub fn new() -> Self {
        Self { version: OUTPUT_VERSION, passed: true, cases: Vec::new(), unreached: Vec::new(), known: HashSet::new() }
    }

    pub fn add(&mut self, case: CaseResult) -> &CaseResult {
        self.passed &= case.passed;
        self.cases.push_mut(case)
    }

    /// Each case has a config of its own, since its `cwd` may bring in more folders.
    pub fn track(&mut self, config: &Config, firing: &Firing) {
        let steps = config.selected().flat_map(|loaded| plan(config, loaded, Query::default()).steps);
        for hook in steps.filter(|step| step.status == Status::Active).map(|step| step.hook) {
            if self.known.insert(place(hook)) {
                self.unreached.push(Unreached {
                    dialect: hook.dialect().name,
                    event: hook.event.event.0,
                    command: hook.handler.describe(),
                    source: hook.path().display().to_string(),
                    line: hook.line(),
                    place: place(hook),
                });
            }
        }
        self.unreached.retain(|hook| firing.traces.iter().all(|trace| place(trace.hook) != hook.place));
    }
}
