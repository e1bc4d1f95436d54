//! What `test` found. Its keys are a released interface: add, never change or remove.

use std::collections::HashSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::Trial;
use super::cases::verdict_with_reason;
use crate::base::json::Json;
use crate::base::model::{Decision, OUTPUT_VERSION, Status, Verdict};
use crate::contract::Hook;
use crate::run::engine::plan::{Query, plan};
use crate::run::history::PastCall;
use crate::run::load::Config;

#[derive(Serialize, JsonSchema)]
pub struct Results {
    version: u32,
    pub passed: bool,
    /// A replay counts as one case.
    pub cases: Vec<CaseResult>,
    /// The active hooks that no case ran.
    pub unreached: Vec<Unreached>,
    /// Null without `--replay`.
    pub replay: Option<Replay>,
    /// The hooks that are in `unreached`, or that were until a case ran them.
    #[serde(skip)]
    known_hooks: HashSet<HookPlace>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct CaseResult {
    pub name: String,
    /// The case file, if there is one.
    pub source: Option<String>,
    /// The line of the case in that file.
    pub line: Option<usize>,
    pub passed: bool,
    /// Why it failed. Each form that failed under `--vary` is here too.
    pub problems: Vec<String>,
    /// Explanations of what a hook's author may not expect. They fail nothing.
    pub notes: Vec<String>,
    /// The forms that `--vary` tried.
    pub variations: Vec<VariationResult>,
    /// Null when the case could not be run.
    pub decision: Option<Decision>,
    pub duration_ms: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct VariationResult {
    /// How the call differs from the case's own.
    pub form: String,
    pub passed: bool,
    pub problems: Vec<String>,
    /// The call in this form, if it failed.
    #[schemars(with = "serde_json::Value")]
    pub payload: Option<Json>,
    /// Where a payload that is too long to read on a screen was saved.
    #[serde(skip)]
    pub saved_in: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct Unreached {
    pub dialect: &'static str,
    pub event: &'static str,
    pub command: String,
    pub source: String,
    pub line: usize,
    #[serde(skip)]
    place: HookPlace,
}

/// The same for one hook in every config that it is loaded into.
#[derive(PartialEq, Eq, Hash)]
struct HookPlace {
    dialect: &'static str,
    path: PathBuf,
    offset: usize,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Replay {
    /// How many calls were put to the hooks.
    pub calls: usize,
    /// Oldest first.
    pub differences: Vec<Difference>,
}

/// A past call that gets another decision today.
#[derive(Serialize, JsonSchema)]
pub struct Difference {
    /// When the call was made, in UTC, if that is known.
    pub time: Option<String>,
    /// The tool, and its command or path.
    pub subject: String,
    #[schemars(with = "serde_json::Value")]
    pub payload: Json,
    /// A long text in it was cut when it was recorded, which may be why it differs.
    pub payload_cut: bool,
    /// The decision at the time.
    pub was: Verdict,
    /// The decision today.
    pub decision: Decision,
}

impl Difference {
    pub fn new(call: &PastCall, decision: Decision) -> Self {
        Self {
            time: call.time.map(|time| format!("{time:.3}")),
            subject: call.subject(),
            payload: call.payload.clone().into(),
            payload_cut: call.payload_cut,
            was: call.decision,
            decision,
        }
    }

    pub fn as_problem(&self) -> String {
        format!("{}: was {}, is now {}", self.subject, self.was, verdict_with_reason(&self.decision))
    }
}

impl CaseResult {
    /// Adds a form's result, and its problems to the case's.
    pub fn add_variation(&mut self, variation: VariationResult) {
        for problem in &variation.problems {
            self.problems.push(format!("{}: {problem}", variation.form));
        }
        self.variations.push(variation);
    }

    pub fn failed_variations(&self) -> impl Iterator<Item = &VariationResult> {
        self.variations.iter().filter(|variation| !variation.passed)
    }
}

impl HookPlace {
    fn of(hook: &Hook) -> Self {
        Self { dialect: hook.dialect().name, path: hook.path().to_owned(), offset: hook.span.start }
    }
}

impl Results {
    pub fn new() -> Self {
        Self {
            version: OUTPUT_VERSION,
            passed: true,
            cases: Vec::new(),
            unreached: Vec::new(),
            replay: None,
            known_hooks: HashSet::new(),
        }
    }

    /// The case has passed if it has no problems.
    pub fn add(&mut self, mut case: CaseResult) -> &CaseResult {
        case.passed = case.problems.is_empty();
        self.passed &= case.passed;
        self.cases.push_mut(case)
    }

    pub fn failures(&self) -> usize {
        self.cases.iter().filter(|case| !case.passed).count()
    }

    /// Notes which hooks a case ran. Each case has a config of its own, since its `cwd` may bring in more folders.
    pub fn track(&mut self, trial: &Trial) {
        for round in trial.rounds() {
            self.add_hooks_of(round.config);
        }
        let reached: HashSet<HookPlace> = trial.traces().map(|trace| HookPlace::of(trace.hook)).collect();
        self.unreached.retain(|hook| !reached.contains(&hook.place));
    }

    /// Counts the config's active hooks as unreached, unless they are known already.
    pub fn add_hooks_of(&mut self, config: &Config) {
        for loaded in config.selected() {
            for step in plan(config, loaded, Query::default()).steps {
                let hook = step.hook;
                if step.status() == Status::Active && self.known_hooks.insert(HookPlace::of(hook)) {
                    self.unreached.push(Unreached {
                        dialect: hook.dialect().name,
                        event: hook.event.event.0,
                        command: hook.handler.describe(),
                        source: hook.path().display().to_string(),
                        line: hook.line(),
                        place: HookPlace::of(hook),
                    });
                }
            }
        }
    }
}
