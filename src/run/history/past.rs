//! Past tool calls to replay: from hookrun's own lines, or from one of Claude Code's transcripts.

use std::collections::HashSet;

use jiff::Timestamp;

use super::read::{LoggedCall, why_unreadable};
use crate::base::json::{Json, Object};
use crate::base::model::{Event, Verdict};

/// The keys of a tool's input that say most about a call, the most telling first.
const TELLING_KEYS: [&str; 9] =
    ["command", "cmd", "file_path", "filePath", "pattern", "path", "url", "query", "description"];

/// A `PreToolUse` call, and what was decided at the time.
pub struct PastCall {
    pub time: Option<Timestamp>,
    /// The agent whose names for tools the payload uses.
    pub host: Option<String>,
    pub payload: Object,
    pub payload_cut: bool,
    pub decision: Verdict,
}

impl PastCall {
    pub fn subject(&self) -> String {
        subject_of(self.payload.text("tool_name").as_deref(), &self.payload)
    }
}

/// What a call is about, for a line of a report: the tool and its command or path, or else the user's prompt.
pub fn subject_of(tool_name: Option<&str>, payload: &Object) -> String {
    let Some(tool_name) = tool_name else { return payload.text("prompt").unwrap_or_default() };
    let Some(input) = payload.given("tool_input") else { return tool_name.to_owned() };
    let keys = input.as_object().unwrap_or_default();
    let telling = TELLING_KEYS.iter().find_map(|key| keys.given(key));
    format!("{tool_name}: {}", telling.unwrap_or(input).to_text())
}

#[derive(Default)]
pub struct PastCalls {
    pub calls: Vec<PastCall>,
    /// `PreToolUse` lines that cannot be replayed, as a log's cannot.
    pub without_payload: usize,
    /// The transcript lines so far. A resumed conversation repeats those of the one that it continues.
    seen_lines: HashSet<String>,
}

impl PastCalls {
    /// Takes a line of either kind. `is_wanted` picks among hookrun's own. An error says why it cannot be used.
    pub fn add_line(&mut self, text: &str, is_wanted: impl FnOnce(&LoggedCall) -> bool) -> Result<(), String> {
        let line = Object::parse(text.to_owned()).map_err(|error| why_unreadable(&error))?;
        if line.has("type") {
            self.add_transcript_line(&line);
            return Ok(());
        }
        let logged = LoggedCall::parse(text)?;
        if logged.event == Event::PRE_TOOL_USE.0 && is_wanted(&logged) {
            self.add_logged(logged);
        }
        Ok(())
    }

    fn add_logged(&mut self, logged: LoggedCall) {
        // A call that hookrun could not read was recorded with an empty payload.
        let Some(payload) = logged.payload().filter(|payload| payload.has("tool_name")) else {
            self.without_payload += 1;
            return;
        };
        self.calls.push(PastCall {
            time: Some(logged.time),
            payload: payload.with_some("cwd", logged.cwd.as_deref()),
            host: logged.host,
            payload_cut: logged.payload_cut,
            decision: logged.decision,
        });
    }

    /// The model's messages hold the calls, as blocks of the type `tool_use`. Other lines only repeat them.
    fn add_transcript_line(&mut self, line: &Object) {
        if line.text("type").as_deref() != Some("assistant") {
            return;
        }
        if line.text("uuid").is_some_and(|uuid| !self.seen_lines.insert(uuid)) {
            return;
        }
        let message = line.object("message").unwrap_or_default();
        let blocks = message.get("content").and_then(Json::as_array).unwrap_or_default();
        for block in blocks.iter().filter_map(Json::as_object) {
            if block.text("type").as_deref() != Some("tool_use") {
                continue;
            }
            let payload = Object::default()
                .with_some("session_id", line.given("sessionId").cloned())
                .with_some("cwd", line.given("cwd").cloned())
                .with_some("agent_id", line.given("agentId").cloned())
                .with_some("tool_name", block.given("name").cloned())
                .with_some("tool_input", block.given("input").cloned())
                .with_some("tool_use_id", block.given("id").cloned());
            self.calls.push(PastCall {
                time: line.text("timestamp").and_then(|time| time.parse().ok()),
                host: None,
                payload,
                payload_cut: false,
                decision: Verdict::None,
            });
        }
    }
}
