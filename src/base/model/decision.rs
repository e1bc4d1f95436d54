//! What `fire` prints. These keys are a released interface: add, never change or remove.

use std::collections::HashSet;
use std::path::Path;

use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::{Event, OUTPUT_VERSION};
use crate::base::json::{Json, Object};

/// In rising strength: deny beats ask beats allow beats none.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    None,
    Allow,
    Ask,
    Deny,
}

/// The folded answer of all the hooks for one event.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Decision {
    pub version: u32,
    pub event: &'static str,
    /// On `Stop`, `deny` means keep working.
    pub decision: Verdict,
    /// The reasons given with the winning decision, one a line.
    pub reason: Option<String>,
    /// The tool input to run with, in the caller's spelling.
    #[schemars(with = "serde_json::Value")]
    pub updated_input: Option<Json>,
    /// What the model should get in place of the tool's result.
    #[schemars(with = "serde_json::Value")]
    pub updated_result: Option<Json>,
    /// Text for the model.
    pub context: Vec<String>,
    /// Complaints for the model about a tool that already ran.
    pub feedback: Vec<String>,
    /// Text for the user.
    pub messages: Vec<String>,
    /// The reason to end the turn.
    pub halt: Option<String>,
    /// Hooks that failed or were left out.
    pub notices: Vec<Notice>,
    /// The hooks that matched, in run order.
    pub hooks: Vec<HookRun>,
    /// `updated_result` as the text to give the model.
    pub updated_result_text: Option<String>,
    /// A shell script of the hooks' exports, to source before each shell command. It needs `--session`.
    pub env_file: Option<String>,
    /// The fields of the answers that have no key of their own, by Claude Code's names.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    #[serde(serialize_with = "serialize_object")]
    pub extra: Object,
}

fn serialize_object<S: serde::Serializer>(object: &Object, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(object.iter())
}

impl Decision {
    pub fn new(event: Event) -> Self {
        Self { version: OUTPUT_VERSION, event: event.0, ..Self::default() }
    }

    /// Adds the fields of one more answer. Lists are joined, and of other values the last counts.
    pub fn add_extra(&mut self, fields: &Object) {
        for (key, value) in fields.iter() {
            match (self.extra.get(key).and_then(Json::as_array), value.as_array()) {
                (Some(earlier), Some(later)) => self.extra.set(key, [earlier, later].concat()),
                _ => self.extra.set(key, value.clone()),
            }
        }
    }

    /// Joins the lists of a later event to these.
    pub fn append(&mut self, later: Self) {
        self.updated_result = later.updated_result;
        self.updated_result_text = later.updated_result_text;
        self.env_file = later.env_file;
        self.halt = self.halt.take().or(later.halt);
        self.context.extend(later.context);
        self.feedback.extend(later.feedback);
        self.messages.extend(later.messages);
        self.hooks.extend(later.hooks);
        self.add_extra(&later.extra);
        // The notices of loading come with both events.
        let known: HashSet<Notice> = self.notices.iter().cloned().collect();
        self.notices.extend(later.notices.into_iter().filter(|notice| !known.contains(notice)));
    }

    pub fn deny(&mut self, reason: impl Into<String>) {
        self.decision = Verdict::Deny;
        self.reason = Some(reason.into());
        self.updated_input = None;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Notice {
    /// A code for a run or for trust, or one of `validate`'s.
    #[schemars(extend("x-codes" = RunCode::json_schema(&mut SchemaGenerator::default())))]
    pub code: String,
    pub message: String,
    /// The file that the notice is about.
    pub source: String,
    /// What the model may be told. `message` is for the user: it can quote a hook's command and its stderr.
    pub for_model: String,
}

impl Notice {
    pub fn new(code: impl ToString, message: impl Into<String>, source: &Path) -> Self {
        Self::at_line(code, message, source, 0)
    }

    /// A `line` of 0 stands for the whole file.
    pub fn at_line(code: impl ToString, message: impl Into<String>, source: &Path, line: usize) -> Self {
        let (code, source) = (code.to_string(), source.display().to_string());
        let place = match (source.as_str(), line) {
            ("", _) => String::new(),
            (_, 0) => format!(" in {source}"),
            _ => format!(" at {source}:{line}"),
        };
        let for_model = format!("There is a problem with a hook{place} ({code}). The user has the details");
        Self { code, message: message.into(), source, for_model }
    }

    /// One that quotes nothing of a hook, so that the model may read all of it.
    pub fn plain(code: impl ToString, message: impl Into<String>, source: &Path) -> Self {
        let message = message.into();
        Self { code: code.to_string(), for_model: message.clone(), message, source: source.display().to_string() }
    }
}

/// The codes of notices that do not come from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RunCode {
    /// A hook exited with a code that its agent takes for a failure.
    Exit,
    /// A signal killed a hook.
    Signal,
    /// A hook ran out of time, or the deadline passed.
    Timeout,
    /// A hook could not start.
    Spawn,
    /// A hook gave an answer that its agent discards.
    BadOutput,
    /// A hook printed more than its cap.
    Truncated,
    /// The log or the history cannot be written.
    Log,
    /// A project's hook is not approved.
    Untrusted,
    /// A hook was edited or deleted after it was approved.
    Changed,
    /// A call of a known tool lacks what guards read.
    MissingInput,
    /// A tool that hookrun does not know looks like one that is guarded.
    UndeclaredTool,
    /// A permission rule may match a part of a command that cannot be read.
    UnreadableCommand,
    /// The session's folder cannot be used.
    Session,
    /// The host does not support a part of the answer.
    NotCarried,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HookRun {
    pub dialect: &'static str,
    pub source: String,
    pub line: usize,
    pub command: String,
    pub outcome: HookOutcome,
    pub exit_code: Option<i32>,
    pub duration_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HookOutcome {
    Ok,
    Denied,
    Failed,
    TimedOut,
    Async,
    Skipped,
}
