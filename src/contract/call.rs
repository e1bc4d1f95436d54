//! One event as the caller reported it, and as it is handed to one hook.

use std::path::Path;

use super::{EventSpec, Hook};
use crate::json::{Json, Object};
use crate::model::{Event, Project};
use crate::tool::{Part, ToolCall, result_text};

/// Each dialect has its own form of these, or none. All other keys pass through.
const CORE_KEYS: [&str; 9] = [
    "hook_event_name",
    "project_root",
    "cwd",
    "session_id",
    "tool_name",
    "tool_input",
    "tool_response",
    "tool_result",
    "stop_hook_active",
];

#[derive(Clone)]
pub struct Call {
    pub event: Event,
    /// The payload as it came.
    pub fields: Object,
    pub tool: Option<ToolCall>,
    pub result: Option<Json>,
}

impl Call {
    pub fn text(&self, key: &str) -> String {
        self.fields.given(key).map(Json::to_text).unwrap_or_default()
    }

    pub fn failed(&self) -> bool {
        let flagged = || self.result.as_ref()?.as_object()?.flag("is_error");
        self.event == Event::POST_TOOL_USE_FAILURE || flagged() == Some(true)
    }

    /// The result, or a failed tool's error, as one string.
    pub fn result_text(&self) -> Json {
        self.result.as_ref().or(self.fields.given("error")).map_or_else(|| "".into(), result_text)
    }

    pub fn stop_hook_active(&self) -> bool {
        self.fields.flag("stop_hook_active") == Some(true)
    }

    /// How often a Stop hook has kept the agent working, as far as the caller says.
    pub fn loop_count(&self) -> u64 {
        self.text("loop_count").parse().unwrap_or(self.stop_hook_active().into())
    }

    /// The keys that every dialect gets as they came.
    pub fn other_fields(&self) -> Object {
        // `event` is the event's name to Jan, and something else in Claude's `FileChanged`.
        let names_the_event = self.fields.text("event").is_some_and(|name| name == self.event.0);
        let is_core = |key: &str| match key {
            "event" => names_the_event,
            _ if key.starts_with("tool_") && self.tool.is_none() => false,
            _ => CORE_KEYS.contains(&key),
        };
        self.fields
            .iter()
            .filter(|(key, _)| !is_core(key))
            .map(|(key, value)| (key.to_owned(), value.clone()))
            .collect()
    }
}

/// What a dialect builds a payload from.
pub struct PayloadContext<'a> {
    pub call: &'a Call,
    pub hook: &'a Hook,
    pub project: &'a Project,
    /// The tool call in the dialect's spelling.
    pub part: Option<&'a Part>,
}

impl PayloadContext<'_> {
    pub fn event(&self) -> &'static EventSpec {
        self.hook.event
    }

    pub fn folder(&self) -> &Path {
        &self.hook.source.folder
    }

    pub fn cwd(&self) -> Json {
        self.given_or("cwd", self.project.start.as_path())
    }

    pub fn given_or(&self, key: &str, default: impl Into<Json>) -> Json {
        self.call.fields.given(key).cloned().unwrap_or_else(|| default.into())
    }

    /// Adds keys that the agent always sends, each with the value to send when the caller gave none.
    pub fn with_defaults(&self, payload: Object, defaults: &[(&str, &str)]) -> Object {
        let value = |key: &str, default: &str| self.call.fields.get(key).cloned().unwrap_or_else(|| default.into());
        defaults.iter().fold(payload, |payload, (key, default)| payload.with(key, value(key, default)))
    }

    pub fn iso_time(&self) -> Json {
        self.given_or("timestamp", format!("{:.3}", jiff::Timestamp::now()))
    }

    /// `tool_name` and `tool_input`, on a tool event.
    pub fn tool(&self) -> Object {
        let with_tool = |part: &Part| {
            Object::default().with("tool_name", part.name.as_str()).with("tool_input", part.input.clone())
        };
        self.part.map(with_tool).unwrap_or_default()
    }

    /// The keys that Claude Code and its followers start with.
    pub fn session(&self) -> Object {
        let event = self.event();
        let payload = Object::default().with("session_id", self.given_or("session_id", "")).with("cwd", self.cwd());
        let payload = payload.with("hook_event_name", event.name).filled_from(&self.tool());
        match event.event {
            Event::USER_PROMPT_SUBMIT => self.with_defaults(payload, &[("prompt", "")]),
            stop if stop.is_stop() => payload.with("stop_hook_active", self.call.stop_hook_active()),
            _ => payload,
        }
    }

    /// The result as one string, after a tool.
    pub fn result_text(&self) -> Option<Json> {
        self.call.event.is_after_tool().then(|| self.call.result_text())
    }
}
