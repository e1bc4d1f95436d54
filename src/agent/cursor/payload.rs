//! The keys that Cursor sends. Several of its events stand for one tool call, each with keys of its own.

use std::path::Path;

use crate::agent::shared::content_blocks;
use crate::base::files::read_text;
use crate::base::json::{Json, Object};
use crate::contract::{Call, EventSpec, Fallback, PayloadContext, PayloadKey};
use crate::tool::Key;

const LARGEST_CONTENT: u64 = 16 << 20;

pub fn keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let common = [
        PayloadKey::SESSION_ID.sent_as("conversation_id"),
        PayloadKey::SESSION_ID,
        PayloadKey::text("generation_id"),
        PayloadKey::text("model"),
        PayloadKey::sometimes("model_id"),
        PayloadKey::sometimes("model_params"),
        PayloadKey::text("cursor_version"),
        PayloadKey::EVENT_NAME,
        PayloadKey::built("workspace_roots", |context| Some(vec![context.project.root.as_path().into()].into())),
        PayloadKey::CWD,
        PayloadKey::always("user_email", Fallback::Null),
        PayloadKey::always("transcript_path", Fallback::Null),
    ];
    PayloadKey::merged(&[&common, &tool_keys(spec), &other_keys(spec)])
}

fn tool_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let tool = [PayloadKey::TOOL_NAME, PayloadKey::TOOL_INPUT, PayloadKey::TOOL_USE_ID];
    let shell = [
        PayloadKey::built("command", |context| context.part?.get("command")),
        PayloadKey::always("sandbox", Fallback::Flag(false)),
    ];
    let mcp = [
        PayloadKey::built("tool_name", |context| Some(context.part?.mcp.clone()?.1.into())),
        PayloadKey::built("tool_input", |context| Some(context.part?.input.to_string().into())),
        PayloadKey::built("mcp_server_name", |context| Some(context.part?.mcp.clone()?.0.into())),
    ];
    let path = PayloadKey::built("file_path", |context| context.part?.value(Key::Path));
    let duration = PayloadKey::always("duration_ms", Fallback::Number(0)).sent_as("duration");
    match spec.name {
        "preToolUse" => [&tool[..], &[PayloadKey::sometimes("agent_message")]].concat(),
        "postToolUse" => [&tool[..], &[PayloadKey::built("tool_output", result_as_json_text), duration]].concat(),
        "postToolUseFailure" => {
            let failure = [
                PayloadKey::RESULT_TEXT.sent_as("error_message"),
                PayloadKey::always("failure_type", Fallback::Text("error")),
                PayloadKey::always("is_interrupt", Fallback::Flag(false)),
                duration,
            ];
            [&tool[..], &failure].concat()
        }
        "beforeShellExecution" => shell.into(),
        "afterShellExecution" => [shell, [PayloadKey::RESULT_TEXT.sent_as("output"), duration]].concat(),
        "beforeMCPExecution" => [&mcp[..], &["url", "command"].map(PayloadKey::sometimes)].concat(),
        "afterMCPExecution" => [&mcp[..], &[PayloadKey::built("result_json", result_as_json_text), duration]].concat(),
        "beforeReadFile" => {
            vec![path, PayloadKey::built("content", content), PayloadKey::always("attachments", Fallback::EmptyList)]
        }
        "afterFileEdit" => vec![path, PayloadKey::built("edits", edits)],
        _ => Vec::new(),
    }
}

fn other_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let (text, always, sometimes) = (PayloadKey::text, PayloadKey::always, PayloadKey::sometimes);
    let status = always("status", Fallback::Text("completed"));
    let loops = PayloadKey::built("loop_count", |context| Some((loop_count(context.call) as i64).into()));
    let (id, kind) = (text("agent_id").sent_as("subagent_id"), text("agent_type").sent_as("subagent_type"));
    let (mut keys, occasional): (Vec<PayloadKey>, &[&str]) = match spec.name {
        "beforeSubmitPrompt" => (vec![PayloadKey::PROMPT, always("attachments", Fallback::EmptyList)], &[]),
        "stop" => (vec![status, loops], &[]),
        "subagentStart" => (
            vec![id, kind, text("task")],
            &["parent_conversation_id", "tool_call_id", "subagent_model", "is_parallel_worker", "git_branch"],
        ),
        "subagentStop" => (
            vec![
                id,
                kind,
                status,
                loops,
                PayloadKey::LAST_MESSAGE.sent_as("summary"),
                always("modified_files", Fallback::EmptyList),
            ],
            &["task", "description", "duration_ms", "message_count", "tool_call_count", "agent_transcript_path"],
        ),
        "sessionStart" => (vec![always("is_background_agent", Fallback::Flag(false))], &["composer_mode"]),
        "sessionEnd" => (
            vec![
                always("reason", Fallback::Text("completed")),
                always("duration_ms", Fallback::Number(0)),
                text("final_status"),
            ],
            &["is_background_agent", "error_message"],
        ),
        "preCompact" => (
            vec![PayloadKey::TRIGGER],
            &[
                "context_usage_percent",
                "context_tokens",
                "context_window_size",
                "message_count",
                "messages_to_compact",
                "is_first_compaction",
            ],
        ),
        "afterAgentResponse" | "afterAgentThought" => (vec![text("text")], &["duration_ms"]),
        "beforeTabFileRead" => (vec![text("file_path"), text("content")], &[]),
        "afterTabFileEdit" => (vec![text("file_path"), always("edits", Fallback::EmptyList)], &[]),
        _ => (Vec::new(), &[]),
    };
    keys.extend(occasional.iter().copied().map(sometimes));
    keys
}

/// How often a stop hook has kept the agent working, as far as the caller says.
pub fn loop_count(call: &Call) -> u64 {
    let is_continuing = call.fields.flag("stop_hook_active") == Some(true);
    call.text("loop_count").parse().unwrap_or(is_continuing.into())
}

fn result_as_json_text(context: &PayloadContext) -> Option<Json> {
    let result = context.call.result.clone().unwrap_or_else(|| "".into());
    if context.part?.mcp.is_some() {
        return Some(Json::from(Object::default().with("content", content_blocks(&result))).to_string().into());
    }
    Some(result.to_string().into())
}

/// Cursor sends the text of the file that is about to be read, and guards search it for secrets.
fn content(context: &PayloadContext) -> Option<Json> {
    if let Some(given) = context.call.fields.given("content") {
        return Some(given.clone());
    }
    let path = context.part?.value(Key::Path).map(|path| path.to_text()).unwrap_or_default();
    Some(read_text(Path::new(&path), LARGEST_CONTENT).ok().flatten().unwrap_or_default().into())
}

/// A write is one edit from nothing.
fn edits(context: &PayloadContext) -> Option<Json> {
    let part = context.part?;
    let edit = Object::default()
        .with("old_string", part.value(Key::Old).unwrap_or_else(|| "".into()))
        .with_some("new_string", part.value(Key::New).or(part.value(Key::Content)));
    Some(vec![edit.into()].into())
}
