//! The lines as they are written. Their keys are a stored format: add, never change or remove.

use std::borrow::Cow;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use super::trim::{cut_long_texts, without_results};
use crate::base::json::{Json, Object};
use crate::base::model::{Decision, Project};
use crate::base::{json, secrets};
use crate::contract::Call;

pub const HISTORY_VERSION: u64 = 1;

/// A payload that is still longer once its texts are cut is left out, so that one call cannot fill the history.
const LONGEST_PAYLOAD: usize = 16 << 20;

/// The call that a decision is about.
pub struct DecidedCall<'a> {
    /// The agent whose hook hookrun was.
    pub host: Option<&'static str>,
    pub project: Option<&'a Project>,
    pub tool_name: Option<Cow<'a, str>>,
    pub payload: &'a Object,
}

impl<'a> DecidedCall<'a> {
    pub fn of(call: &'a Call, host: Option<&'static str>, project: &'a Project) -> Self {
        let tool_name = call.tool.as_ref().map(|tool| tool.name.as_str().into());
        Self { host, project: Some(project), tool_name, payload: &call.fields }
    }

    /// One that hookrun could not put to the hooks. Its payload is empty when it could not be read.
    pub fn failed(payload: &'a Object, host: Option<&'static str>) -> Self {
        Self { host, project: None, tool_name: payload.get("tool_name").and_then(Json::as_str), payload }
    }
}

/// A line of a log.
#[derive(Serialize, JsonSchema)]
pub struct Line<'a> {
    /// When the decision was made, in UTC.
    time: String,
    #[schemars(with = "serde_json::Value")]
    session_id: Option<&'a Json>,
    tool_name: Option<&'a str>,
    /// The agent whose hook hookrun was, under `--host`.
    host: Option<&'static str>,
    /// The project root. It is null only when hookrun failed to find one.
    project: Option<Cow<'a, str>>,
    /// The folder that the agent was working in.
    cwd: Option<Cow<'a, str>>,
    #[serde(flatten)]
    decision: Decision,
}

impl<'a> Line<'a> {
    fn new(call: &'a DecidedCall, decision: &Decision) -> Self {
        let cwd = match call.payload.get("cwd").and_then(Json::as_str) {
            Some(cwd) if Path::new(cwd.as_ref()).is_absolute() => Some(cwd),
            _ => call.project.map(|project| project.start.to_string_lossy()),
        };
        Self {
            time: format!("{:.3}", jiff::Timestamp::now()),
            session_id: call.payload.given("session_id"),
            tool_name: call.tool_name.as_deref(),
            host: call.host,
            project: call.project.map(|project| project.root.to_string_lossy()),
            cwd,
            // A hook's replacement for a tool's result is a result too.
            decision: Decision { updated_result: None, updated_result_text: None, ..decision.clone() },
        }
    }

    /// The whole line, with its line break.
    pub(super) fn text(call: &DecidedCall, decision: &Decision) -> String {
        secrets::hidden(&json::line(&Line::new(call, decision)))
    }
}

/// A line of the history. A line of a log lacks the last three keys.
#[derive(Serialize, JsonSchema)]
pub struct Record<'a> {
    #[serde(flatten)]
    line: Line<'a>,
    /// The version of the history's format.
    history_version: u64,
    /// Whether a text in the payload was cut, or the whole payload left out.
    payload_cut: bool,
    /// What the caller sent, without any tool's result.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    payload: Option<&'a RawValue>,
}

impl Record<'_> {
    /// The whole line, with its line break.
    pub(super) fn text(call: &DecidedCall, decision: &Decision) -> String {
        let whole_payload = Json::from(without_results(call.payload)).to_string();
        let cut_payload = cut_long_texts(&whole_payload);
        let payload_text = cut_payload.as_deref().unwrap_or(&whole_payload);
        let payload =
            if payload_text.len() <= LONGEST_PAYLOAD { serde_json::from_str(payload_text).ok() } else { None };

        let text = json::line(&Record {
            line: Line::new(call, decision),
            history_version: HISTORY_VERSION,
            payload_cut: cut_payload.is_some() || payload.is_none(),
            payload,
        });
        // The payload, which comes last, stays as it was: a guard that looks for secrets must find them in a replay.
        let (about_call, payload) = text.split_at(text.trim_end().len() - payload.map_or(0, |raw| raw.get().len()) - 1);
        let text = secrets::hidden(about_call) + payload;
        cut_long_texts(&text).unwrap_or(text)
    }
}
