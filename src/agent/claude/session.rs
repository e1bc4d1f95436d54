//! What Claude Code remembers of a conversation: its transcript, and the skills that were invoked.

use std::path::Path;

use super::CLAUDE;
use crate::agent::shared::text_blocks;
use crate::base::json::{Json, Object};
use crate::base::model::Event;
use crate::contract::Call;
use crate::tool::Kind;

/// The line that a call adds to a transcript, in Claude Code's form.
pub fn transcript_line(call: &Call, cwd: &Path) -> Option<Object> {
    let (role, content) = match call.event {
        Event::USER_PROMPT_SUBMIT => ("user", call.fields.given("prompt")?.clone()),
        Event::PRE_TOOL_USE => ("assistant", tool_uses(call)?),
        Event::POST_TOOL_USE | Event::POST_TOOL_USE_FAILURE => ("user", tool_results(call)),
        event if event.is_stop() => ("assistant", text_blocks(call.fields.given("last_assistant_message")?.clone())),
        _ => return None,
    };
    let mut message = Object::default().with("role", role).with("content", content);
    if role == "assistant" {
        message = message
            .with("id", format!("msg_{}", Call::new_id()))
            .with("type", "message")
            .with("model", call.text("model"))
            .with("stop_reason", if call.event.is_stop() { "end_turn" } else { "tool_use" })
            .with("usage", Object::default().with("input_tokens", 0).with("output_tokens", 0));
    }
    let line = Object::default()
        .with("isSidechain", call.fields.given("agent_id").is_some())
        .with("type", role)
        .with("message", message)
        .with("timestamp", format!("{:.3}", jiff::Timestamp::now()))
        .with("userType", "external")
        .with("cwd", cwd)
        .with("sessionId", call.text("session_id"));
    Some(line.with_some("agentId", call.fields.given("agent_id").cloned()))
}

/// A patch becomes one use of `Write` or `Edit` for each file.
fn tool_uses(call: &Call) -> Option<Json> {
    let mut blocks = Vec::new();
    for (index, part) in call.tool.as_ref()?.parts(&CLAUDE.tools).iter().enumerate() {
        let block = Object::default().with("type", "tool_use").with("id", id_of_part(call, index));
        blocks.push(block.with("name", part.name.as_str()).with("input", part.input.clone()).into());
    }
    Some(blocks.into())
}

/// One for each use. The text stands with each command, but only with the first of a patch's many files.
fn tool_results(call: &Call) -> Json {
    let count = call.tool.as_ref().map_or(1, |tool| tool.parts(&CLAUDE.tools).len());
    let is_shell = call.tool.as_ref().is_some_and(|tool| tool.kind() == Some(Kind::Shell));
    let mut blocks: Vec<Json> = Vec::new();
    for index in 0..count {
        let text = if index == 0 || is_shell { call.result_text() } else { "".into() };
        let block = Object::default().with("tool_use_id", id_of_part(call, index)).with("type", "tool_result");
        blocks.push(block.with("content", text).with("is_error", call.failed()).into());
    }
    blocks.into()
}

/// Hooks keep a transcript's uses by their identifiers, so no two may share one.
fn id_of_part(call: &Call, index: usize) -> String {
    if index == 0 { call.tool_use_id() } else { format!("{}_{index}", call.tool_use_id()) }
}

/// The skill that a call has just invoked: by the `Skill` tool, or by the user's `/name`.
pub fn invoked_skill(call: &Call) -> Option<String> {
    let name = match call.event.0 {
        "PostToolUse" if call.text("tool_name") == "Skill" => call.fields.object("tool_input")?.text("skill")?,
        "UserPromptExpansion" => call.fields.text("command_name")?,
        _ => return None,
    };
    Some(name.trim().trim_start_matches('/').to_owned())
}
