//! Past tool calls to replay: from hookrun's own lines, or from one of Claude Code's transcripts.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::Timestamp;

use super::read::{LoggedCall, why_unreadable};
use crate::agent;
use crate::base::json::{Json, Object};
use crate::base::model::{Event, Verdict};
use crate::contract::Call;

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

/// What a call is about, for a line of a report: the tool and its command or path, or else the user's prompt.
pub fn subject_of(tool_name: Option<&str>, payload: &Object) -> String {
    let Some(tool_name) = tool_name else { return payload.text("prompt").unwrap_or_default() };
    let Some(input) = payload.given("tool_input") else { return tool_name.to_owned() };
    let keys = input.as_object().unwrap_or_default();
    let telling = TELLING_KEYS.iter().find_map(|key| keys.given(key));
    format!("{tool_name}: {}", telling.unwrap_or(input).to_text())
}

/// Reads lines of either kind, in the order of their file.
#[derive(Default)]
pub struct PastCalls {
    /// `PreToolUse` lines that cannot be replayed, as a log's cannot.
    pub without_payload: usize,
    /// The transcript lines so far. A resumed conversation repeats those of the one that it continues.
    seen_lines: HashSet<String>,
    /// The skills that each conversation has invoked so far.
    skills: HashMap<String, BTreeSet<String>>,
}

impl PastCalls {
    /// The calls in a line. `is_wanted` picks among hookrun's own lines. An error says why it cannot be used.
    pub fn in_line(
        &mut self,
        text: &str,
        is_wanted: impl FnOnce(&LoggedCall) -> bool,
    ) -> Result<Vec<PastCall>, String> {
        let line = Object::parse(text.to_owned()).map_err(|error| why_unreadable(&error))?;
        if line.has("type") {
            return Ok(self.in_transcript_line(&line));
        }
        let logged = LoggedCall::parse(text)?;
        Ok(if is_wanted(&logged) { Vec::from_iter(self.in_logged(logged)) } else { Vec::new() })
    }

    fn in_logged(&mut self, logged: LoggedCall) -> Option<PastCall> {
        let payload = logged.payload().unwrap_or_default();
        if logged.event != Event::PRE_TOOL_USE.0 {
            // Inside a host, no skill is ever active.
            if logged.host.is_none() {
                self.note_skill(agent::events().into_iter().find(|event| event.0 == logged.event)?, &payload);
            }
            return None;
        }
        // A call that hookrun could not read was recorded with an empty payload.
        if !payload.has("tool_name") {
            self.without_payload += 1;
            return None;
        }
        Some(PastCall {
            time: Some(logged.time),
            payload: self.with_skills(payload).with_some("cwd", logged.cwd.as_deref()),
            host: logged.host,
            payload_cut: logged.payload_cut,
            decision: logged.decision,
        })
    }

    /// The model's messages hold the calls, as blocks of the type `tool_use`. Other lines only repeat them.
    fn in_transcript_line(&mut self, line: &Object) -> Vec<PastCall> {
        let common = Object::default()
            .with_some("session_id", line.given("sessionId").cloned())
            .with_some("cwd", line.given("cwd").cloned())
            .with_some("agent_id", line.given("agentId").cloned());
        let message = line.object("message").unwrap_or_default();
        if line.text("type").as_deref() != Some("assistant") {
            // This is how a user's `/name` is written down.
            let prompt = message.text("content").unwrap_or_default();
            if let Some((name, _)) = prompt.split_once("<command-name>").and_then(|(_, rest)| rest.split_once('<')) {
                self.note_skill(Event("UserPromptExpansion"), &common.with("command_name", name));
            }
            return Vec::new();
        }
        let mut calls = Vec::new();
        let blocks = message.get("content").and_then(Json::as_array).unwrap_or_default();
        for block in blocks.iter().filter_map(Json::as_object) {
            if block.text("type").as_deref() != Some("tool_use") {
                continue;
            }
            let payload = self
                .with_skills(common.clone())
                .with_some("tool_name", block.given("name").cloned())
                .with_some("tool_input", block.given("input").cloned())
                .with_some("tool_use_id", block.given("id").cloned());
            self.note_skill(Event::POST_TOOL_USE, &payload);
            let time = line.text("timestamp").and_then(|time| time.parse().ok());
            calls.push(PastCall { time, host: None, payload, payload_cut: false, decision: Verdict::None });
        }
        let is_repeated = !calls.is_empty() && line.text("uuid").is_some_and(|uuid| !self.seen_lines.insert(uuid));
        if is_repeated { Vec::new() } else { calls }
    }

    fn note_skill(&mut self, event: Event, payload: &Object) {
        if let Some(skill) = agent::invoked_skill(&Call::new(event, payload.clone(), None))
            && let Some(conversation) = conversation_of(payload)
        {
            self.skills.entry(conversation).or_default().insert(skill);
        }
    }

    /// An invoked skill's hooks run for the main conversation, and not for its subagents.
    fn with_skills(&self, payload: Object) -> Object {
        let Some(skills) = conversation_of(&payload).and_then(|id| self.skills.get(&id)) else { return payload };
        if payload.given("agent_id").is_some() {
            return payload;
        }
        let mut active = payload.get("active_skills").and_then(Json::as_array).unwrap_or_default();
        active.extend(skills.iter().map(|skill| Json::from(skill.as_str())));
        payload.with("active_skills", active)
    }
}

fn conversation_of(payload: &Object) -> Option<String> {
    payload.text("session_id").or_else(|| payload.text("transcript_path"))
}
