//! The keys that Qwen Code sends.

use crate::agent::gemini;
use crate::base::json::{Json, Object};
use crate::contract::{EventSpec, Fallback, PayloadContext, PayloadKey};
use crate::tool::result_text;

pub fn keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let (text, always, sometimes) = (PayloadKey::text, PayloadKey::always, PayloadKey::sometimes);
    let is_in_a_turn = spec.matches_tools() || matches!(spec.name, "PostToolBatch" | "UserPromptSubmit" | "Stop");
    let common = [
        PayloadKey::SESSION_ID,
        text("transcript_path"),
        PayloadKey::CWD,
        PayloadKey::EVENT_NAME,
        PayloadKey::ISO_TIME,
        PayloadKey::PERMISSION_MODE,
        if is_in_a_turn { PayloadKey::PROMPT_ID } else { sometimes("prompt_id") },
        sometimes("agent_id"),
        sometimes("agent_type"),
    ];
    let tool = [
        PayloadKey::TOOL_NAME,
        PayloadKey::TOOL_INPUT,
        PayloadKey::TOOL_USE_ID,
        PayloadKey::TOOL_USE_ID.sent_as("tool_call_id"),
    ];
    let duration = always("duration_ms", Fallback::Number(0));
    let own = match spec.name {
        "PermissionRequest" => vec![sometimes("permission_suggestions")],
        "PermissionDenied" => vec![text("reason")],
        "PostToolUse" => vec![PayloadKey::built("tool_response", gemini::tool_response), duration],
        "PostToolUseFailure" => vec![PayloadKey::ERROR, always("is_interrupt", Fallback::Flag(false)), duration],
        "PostToolBatch" => vec![PayloadKey::built("tool_calls", tool_calls)],
        "UserPromptSubmit" => vec![PayloadKey::PROMPT, PayloadKey::PROMPT.sent_as("submitted_prompt")],
        "UserPromptExpansion" => vec![text("command_name"), text("command_args"), PayloadKey::PROMPT],
        "Stop" => vec![
            PayloadKey::STOP_HOOK_ACTIVE,
            PayloadKey::LAST_MESSAGE,
            always("background_tasks", Fallback::EmptyList),
            always("crons", Fallback::EmptyList),
            always("context_usage", Fallback::Number(0)),
            always("context_limit", Fallback::Number(0)),
            always("input_tokens", Fallback::Number(0)),
        ],
        "StopFailure" => vec![text("error"), sometimes("error_details"), sometimes("last_assistant_message")],
        "SubagentStart" => vec![text("agent_id"), text("agent_type")],
        "SubagentStop" => vec![
            text("agent_id"),
            text("agent_type"),
            text("agent_transcript_path"),
            PayloadKey::STOP_HOOK_ACTIVE,
            PayloadKey::LAST_MESSAGE,
        ],
        "SessionStart" => vec![PayloadKey::START_SOURCE, text("model")],
        "SessionEnd" => vec![PayloadKey::END_REASON],
        "PreCompact" => vec![PayloadKey::TRIGGER, text("custom_instructions")],
        "PostCompact" => vec![PayloadKey::TRIGGER, text("compact_summary")],
        "Notification" => vec![text("message"), text("notification_type"), text("title")],
        "MessageDisplay" => ["message_id", "displayed_text", "is_final"].map(sometimes).into(),
        "InstructionsLoaded" => ["file_path", "memory_type", "load_reason"].map(sometimes).into(),
        "TodoCreated" | "TodoCompleted" => {
            ["todo_id", "todo_content", "todo_status", "previous_status", "all_todos", "phase"].map(sometimes).into()
        }
        "SessionDelete" => vec![sometimes("deleted_session_id")],
        _ => Vec::new(),
    };
    PayloadKey::merged(&[&common, if spec.matches_tools() { &tool } else { &[] }, &own])
}

fn tool_calls(context: &PayloadContext) -> Option<Json> {
    let mut calls: Vec<Json> = Vec::new();
    for mut call in context.batch() {
        let id = call.text("tool_use_id").unwrap_or_default();
        let status = if call.given("error").is_some() { "error" } else { "success" };
        let result = call.given("tool_response").or(call.given("error")).cloned().unwrap_or_else(|| "".into());
        if !result.as_object().is_some_and(|result| result.has("response_parts")) {
            call.set("tool_response", batched_response(&call, result_text(&result), status));
        }
        calls.push(call.filled_from(&Object::default().with("tool_call_id", id).with("status", status)).into());
    }
    Some(calls.into())
}

/// In a batch, a result comes as the message that the model was sent.
fn batched_response(call: &Object, text: Json, status: &str) -> Object {
    let response = Object::default()
        .with_some("id", call.text("tool_use_id"))
        .with_some("name", call.text("tool_name"))
        .with("response", Object::default().with("output", text.clone()));
    Object::default()
        .with("response_parts", vec![Object::default().with("functionResponse", response).into()])
        .with("content_length", text.to_text().len() as i64)
        .with("result_display", text)
        .with("execution_status", status)
}
