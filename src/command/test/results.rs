//! What `test` found. Its keys are a released interface: add, never change or remove.

use std::collections::HashSet;
use std::time::Instant;

use schemars::JsonSchema;
use serde::Serialize;

use super::trial::Trial;
use crate::base::json::{Json, Object};
use crate::base::model::{Decision, OUTPUT_VERSION, Status, Verdict, milliseconds};
use crate::base::secrets;
use crate::command::shared::hook_address::HookAddress;
use crate::run::engine::plan::{Query, plan};
use crate::run::load::Config;

const MOST_REMARKS: usize = 20;

#[derive(Default, Serialize, JsonSchema)]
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
    known_hooks: HashSet<HookAddress>,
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
}

#[derive(Serialize, JsonSchema)]
pub struct Unreached {
    pub dialect: &'static str,
    pub event: &'static str,
    pub command: String,
    pub source: String,
    pub line: usize,
    #[serde(skip)]
    place: HookAddress,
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

impl CaseResult {
    /// Adds a form's result, and its problems to the case's.
    pub fn add_variation(&mut self, form: &str, payload: &Object, problems: Vec<String>) {
        for problem in &problems {
            self.problems.push(format!("{form}: {problem}"));
        }
        let passed = problems.is_empty();
        let payload = if passed { None } else { Some(payload.clone().into()) };
        self.variations.push(VariationResult { form: form.to_owned(), passed, problems, payload });
    }

    /// Each form that failed, with its payload.
    pub fn failed_forms(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.variations.iter().filter_map(|variation| Some((variation.form.as_str(), variation.payload.as_ref()?)))
    }
}

impl Results {
    pub fn new() -> Self {
        Self { version: OUTPUT_VERSION, passed: true, ..Self::default() }
    }

    /// The case has passed if it has no problems.
    pub fn add(&mut self, mut case: CaseResult, started: Instant) -> &CaseResult {
        case.duration_ms = milliseconds(started.elapsed());
        case.decision = case.decision.map(without_secrets);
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
        let reached: HashSet<HookAddress> = trial.traces().map(|trace| HookAddress::of(trace.hook)).collect();
        self.unreached.retain(|hook| !reached.contains(&hook.place));
    }

    /// Counts the config's active hooks as unreached, unless they are known already.
    pub fn add_hooks_of(&mut self, config: &Config) {
        for loaded in config.selected() {
            for step in plan(config, loaded, Query::default()).steps {
                let hook = step.hook;
                if step.status() == Status::Active && self.known_hooks.insert(HookAddress::of(hook)) {
                    self.unreached.push(Unreached {
                        dialect: hook.dialect().name,
                        event: hook.event.event.0,
                        command: hook.handler.describe(),
                        source: hook.path().display().to_string(),
                        line: hook.line(),
                        place: HookAddress::of(hook),
                    });
                }
            }
        }
    }
}

/// A broken hook says the same of every call, so each remark is kept once.
pub fn add_remarks(remarks: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for remark in more {
        if remarks.len() < MOST_REMARKS && !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }
}

/// Its texts are what hooks printed, and a report ends up in CI's log.
pub fn without_secrets(mut decision: Decision) -> Decision {
    let Decision { reason, halt, context, feedback, messages, .. } = &mut decision;
    for text in reason.iter_mut().chain(halt).chain(context).chain(feedback).chain(messages) {
        *text = secrets::hidden(text);
    }
    decision
}
