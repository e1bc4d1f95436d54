//! The keys that Cursor sends. Several of its events stand for one tool call, each with keys of its own.

use std::path::Path;

use crate::agent::shared::content_blocks;
use crate::base::files::read_text;
use crate::base::json::{Json, Object};
use crate::contract::{Call, EventSpec, Fallback, PayloadContext, PayloadKey};
use crate::tool::Key;

const LARGEST_CONTENT: u64 = 16 << 20;

const COMMON: &[PayloadKey] = &[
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
const TOOL: &[PayloadKey] = &[PayloadKey::TOOL_NAME, PayloadKey::TOOL_INPUT, PayloadKey::TOOL_USE_ID];
const SHELL: &[PayloadKey] = &[
    PayloadKey::built("command", |context| context.part?.get("command")),
    PayloadKey::always("sandbox", Fallback::Flag(false)),
];
const MCP: &[PayloadKey] = &[
    PayloadKey::built("tool_name", |context| Some(context.part?.mcp.clone()?.1.into())),
    PayloadKey::built("tool_input", |context| Some(context.part?.input.to_string().into())),
    PayloadKey::built("mcp_server_name", |context| Some(context.part?.mcp.clone()?.0.into())),
];

pub fn keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let shared = match spec.name {
        "preToolUse" | "postToolUse" | "postToolUseFailure" => TOOL,
        "beforeShellExecution" | "afterShellExecution" => SHELL,
        "beforeMCPExecution" | "afterMCPExecution" => MCP,
        _ => &[],
    };
    let occasional: Vec<PayloadKey> = occasional_keys(spec).iter().copied().map(PayloadKey::sometimes).collect();
    PayloadKey::merged(&[COMMON, shared, &own_keys(spec), &occasional])
}

fn own_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let (text, always, built) = (PayloadKey::text, PayloadKey::always, PayloadKey::built);
    let list = |name| always(name, Fallback::EmptyList);
    let path = built("file_path", |context| context.part?.value(Key::Path));
    let duration = always("duration_ms", Fallback::Number(0));
    let tool_time = duration.sent_as("duration");
    let status = always("status", Fallback::Text("completed"));
    let loops = built("loop_count", |context| Some((loop_count(context.call) as i64).into()));
    let (id, kind) = (text("agent_id").sent_as("subagent_id"), text("agent_type").sent_as("subagent_type"));
    let summary = PayloadKey::LAST_MESSAGE.sent_as("summary");
    match spec.name {
        "postToolUse" => vec![built("tool_output", result_as_json_text), tool_time],
        "postToolUseFailure" => vec![
            PayloadKey::RESULT_TEXT.sent_as("error_message"),
            always("failure_type", Fallback::Text("error")),
            always("is_interrupt", Fallback::Flag(false)),
            tool_time,
        ],
        "afterShellExecution" => vec![PayloadKey::RESULT_TEXT.sent_as("output"), tool_time],
        "afterMCPExecution" => vec![built("result_json", result_as_json_text), tool_time],
        "beforeReadFile" => vec![path, built("content", content), list("attachments")],
        "afterFileEdit" => vec![path, built("edits", edits)],
        "beforeSubmitPrompt" => vec![PayloadKey::PROMPT, list("attachments")],
        "stop" => vec![status, loops],
        "subagentStart" => vec![id, kind, text("task")],
        "subagentStop" => vec![id, kind, status, loops, summary, list("modified_files")],
        "sessionStart" => vec![always("is_background_agent", Fallback::Flag(false))],
        "sessionEnd" => vec![always("reason", Fallback::Text("completed")), duration, text("final_status")],
        "preCompact" => vec![PayloadKey::TRIGGER],
        "afterAgentResponse" | "afterAgentThought" => vec![text("text")],
        "beforeTabFileRead" => vec![text("file_path"), text("content")],
        "afterTabFileEdit" => vec![text("file_path"), list("edits")],
        _ => Vec::new(),
    }
}

fn occasional_keys(spec: &EventSpec) -> &'static [&'static str] {
    match spec.name {
        "preToolUse" => &["agent_message"],
        "beforeMCPExecution" => &["url", "command"],
        "subagentStart" => {
            &["parent_conversation_id", "tool_call_id", "subagent_model", "is_parallel_worker", "git_branch"]
        }
        "subagentStop" => {
            &["task", "description", "duration_ms", "message_count", "tool_call_count", "agent_transcript_path"]
        }
        "sessionStart" => &["composer_mode"],
        "sessionEnd" => &["is_background_agent", "error_message"],
        "preCompact" => &[
            "context_usage_percent",
            "context_tokens",
            "context_window_size",
            "message_count",
            "messages_to_compact",
            "is_first_compaction",
        ],
        "afterAgentResponse" | "afterAgentThought" => &["duration_ms"],
        _ => &[],
    }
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
