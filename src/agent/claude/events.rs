//! Claude Code's events, and the keys that it sends with each.

use crate::base::json::{Json, Object};
use crate::base::model::Event;
use crate::contract::{Effect, EventSpec, Fallback, PayloadContext, PayloadKey, Subject, on};

/// A key whose values are not all known.
const fn any(key: &'static str) -> Subject {
    Subject::Key(key, &[])
}

pub static ALL: &[EventSpec] = &[
    on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits),
    on(Event::PERMISSION_REQUEST, Subject::Tool, Effect::Permits),
    on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback),
    on(Event::POST_TOOL_USE_FAILURE, Subject::Tool, Effect::Feedback),
    on(Event("PermissionDenied"), Subject::Tool, Effect::Nothing),
    on(Event("PostToolBatch"), Subject::Ignored, Effect::Blocks),
    on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks).timeout(30.0),
    on(Event("UserPromptExpansion"), any("command_name"), Effect::Blocks),
    on(Event::STOP, Subject::Ignored, Effect::Blocks),
    on(Event::SUBAGENT_START, Subject::AGENT_TYPE, Effect::Nothing),
    on(Event::SUBAGENT_STOP, Subject::AGENT_TYPE, Effect::Blocks),
    on(Event::SESSION_START, Subject::START_SOURCE, Effect::Nothing),
    on(Event::SESSION_END, any("reason"), Effect::Nothing).timeout(1.5),
    on(Event::PRE_COMPACT, Subject::TRIGGER, Effect::Blocks),
    on(Event::POST_COMPACT, Subject::TRIGGER, Effect::Nothing),
    on(Event::NOTIFICATION, any("notification_type"), Effect::Nothing),
    on(Event::INTERRUPT, Subject::Ignored, Effect::Nothing),
    on(Event("PreModelSwitch"), any("to_model"), Effect::Permits).timeout(30.0),
    on(Event("PostModelSwitch"), any("to_model"), Effect::Nothing).timeout(30.0),
    on(Event("TaskCreated"), Subject::Ignored, Effect::Blocks),
    on(Event("TaskCompleted"), Subject::Ignored, Effect::Blocks),
    on(Event("TeammateIdle"), Subject::Ignored, Effect::Blocks),
    on(Event("ConfigChange"), any("source"), Effect::Blocks),
    on(Event("Elicitation"), any("mcp_server_name"), Effect::Blocks),
    on(Event("ElicitationResult"), any("mcp_server_name"), Effect::Blocks),
    on(Event("WorktreeCreate"), Subject::Ignored, Effect::Blocks),
    on(Event("WorktreeRemove"), Subject::Ignored, Effect::Blocks),
    on(Event("FileChanged"), Subject::FileName, Effect::Nothing),
    on(Event("CwdChanged"), Subject::Ignored, Effect::Nothing),
    on(Event("Setup"), any("trigger"), Effect::Nothing),
    on(Event("StopFailure"), any("error"), Effect::Nothing),
    on(Event("InstructionsLoaded"), any("load_reason"), Effect::Nothing),
    on(Event("DirectoryAdded"), any("source"), Effect::Nothing),
    on(Event("MessageDisplay"), Subject::Ignored, Effect::Nothing).timeout(10.0),
    on(Event("PreSkillShellCommand"), Subject::Tool, Effect::Permits),
];

const NUMBER: Fallback = Fallback::Number(0);
const AGENT_ID: PayloadKey = PayloadKey::text("agent_id");
const AGENT_TYPE: PayloadKey = PayloadKey::always("agent_type", Fallback::Text("general-purpose"));

/// On every event. The last of them come only within a turn, or from a subagent.
const COMMON: &[PayloadKey] = &[
    PayloadKey::SESSION_ID,
    PayloadKey::text("transcript_path"),
    PayloadKey::CWD,
    PayloadKey::EVENT_NAME,
    PayloadKey::sometimes("prompt_id"),
    PayloadKey::sometimes("permission_mode"),
    PayloadKey::sometimes("effort"),
    PayloadKey::sometimes("model"),
    PayloadKey::sometimes("context_window"),
    PayloadKey::sometimes("agent_id"),
    PayloadKey::sometimes("agent_type"),
];

/// On the events that happen within a turn.
const TURN: &[PayloadKey] = &[PayloadKey::PROMPT_ID];

/// On the events that follow a reply of the model. hookrun knows no model, so the values only have the right shape.
const MODEL: &[PayloadKey] = &[
    PayloadKey::built("effort", |context| context.given_or("effort", Object::default().with("level", "medium"))),
    PayloadKey::built("model", |context| context.given_or("model", "")),
    PayloadKey::built("context_window", |context| {
        context.given_or("context_window", Object::default().with("context_window_size", 200_000))
    }),
];

const TOOL: &[PayloadKey] = &[
    PayloadKey::PERMISSION_MODE,
    PayloadKey::TOOL_NAME,
    PayloadKey::TOOL_INPUT,
    PayloadKey::built_sometimes("mcp_server", mcp_server),
];

const STOP: &[PayloadKey] = &[
    PayloadKey::PERMISSION_MODE,
    PayloadKey::STOP_HOOK_ACTIVE,
    PayloadKey::LAST_MESSAGE,
    PayloadKey::always("background_tasks", Fallback::EmptyList),
    PayloadKey::always("session_crons", Fallback::EmptyList),
];

pub fn payload_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let shared = match spec.event {
        _ if spec.matches_tools() => TOOL,
        Event::STOP | Event::SUBAGENT_STOP => STOP,
        _ => &[],
    };
    let is_outside_turns = matches!(spec.name, "SessionStart" | "Setup" | "InstructionsLoaded");
    let follows_a_reply = spec.matches_tools()
        || matches!(spec.name, "PostToolBatch" | "Stop" | "SubagentStop" | "StopFailure" | "Interrupt");
    let turn = if is_outside_turns { &[] } else { TURN };
    let model = if follows_a_reply { MODEL } else { &[] };
    PayloadKey::merged(&[COMMON, turn, model, shared, &own_keys(spec.event)])
}

fn own_keys(event: Event) -> Vec<PayloadKey> {
    let (text, always, sometimes) = (PayloadKey::text, PayloadKey::always, PayloadKey::sometimes);
    let (mode, id) = (PayloadKey::PERMISSION_MODE, PayloadKey::TOOL_USE_ID);
    match event.0 {
        "PreToolUse" => vec![id],
        "PermissionRequest" => vec![always("permission_suggestions", Fallback::EmptyList)],
        "PermissionDenied" => vec![id, text("reason")],
        "PostToolUse" => vec![PayloadKey::built("tool_response", tool_response), id, always("duration_ms", NUMBER)],
        "PostToolUseFailure" => {
            vec![id, PayloadKey::ERROR, always("is_interrupt", Fallback::Flag(false)), always("duration_ms", NUMBER)]
        }
        "PreSkillShellCommand" => vec![id, text("command_name"), text("command_source"), text("invoked_by")],
        "PostToolBatch" => vec![mode, PayloadKey::built("tool_calls", tool_calls)],
        "UserPromptSubmit" => vec![mode, PayloadKey::PROMPT, sometimes("session_title")],
        "UserPromptExpansion" => vec![
            mode,
            always("expansion_type", Fallback::Text("slash_command")),
            text("command_name"),
            text("command_args"),
            text("command_source"),
            PayloadKey::PROMPT,
        ],
        "SubagentStart" => vec![AGENT_ID, AGENT_TYPE],
        "SubagentStop" => vec![AGENT_ID, AGENT_TYPE, text("agent_transcript_path")],
        "SessionStart" => vec![
            PayloadKey::START_SOURCE,
            sometimes("session_title"),
            sometimes("seconds_since_last_response"),
            sometimes("context_tokens"),
            sometimes("prompt_cache_likely_expired"),
            sometimes("estimated_cache_write_usd"),
        ],
        "SessionEnd" => vec![PayloadKey::END_REASON],
        "PreCompact" => vec![PayloadKey::TRIGGER, always("custom_instructions", Fallback::Null)],
        "PostCompact" => vec![PayloadKey::TRIGGER, text("compact_summary")],
        "Notification" => vec![text("message"), text("notification_type"), sometimes("title")],
        "Interrupt" => vec![mode, always("source", Fallback::Text("user")), text("reason"), text("via")],
        "PreModelSwitch" | "PostModelSwitch" => vec![
            text("from_model"),
            text("to_model"),
            text("requested_model"),
            always("source", Fallback::Text("command")),
            always("context_tokens", NUMBER),
            always("prompt_cache_warm", Fallback::Flag(false)),
            always("cache_ttl", Fallback::Text("5m")),
            always("estimated_cache_write_usd", NUMBER),
            always("pricing", Fallback::Text("catalog")),
        ],
        "TaskCreated" | "TaskCompleted" => vec![
            text("task_id"),
            text("task_subject"),
            text("task_description"),
            sometimes("teammate_name"),
            sometimes("team_name"),
        ],
        "TeammateIdle" => vec![text("teammate_name"), text("team_name")],
        "ConfigChange" => vec![always("source", Fallback::Text("user_settings")), text("file_path")],
        "Elicitation" => vec![
            text("mcp_server_name"),
            text("message"),
            always("mode", Fallback::Text("form")),
            always("requested_schema", Fallback::EmptyObject),
            sometimes("url"),
            sometimes("elicitation_id"),
        ],
        "ElicitationResult" => vec![
            text("mcp_server_name"),
            always("mode", Fallback::Text("form")),
            always("action", Fallback::Text("accept")),
            sometimes("content"),
            sometimes("elicitation_id"),
        ],
        "WorktreeCreate" => vec![text("name")],
        "WorktreeRemove" => vec![text("worktree_path")],
        "FileChanged" => vec![text("file_path"), PayloadKey::built("event", kind_of_change)],
        "CwdChanged" => vec![text("old_cwd"), text("new_cwd")],
        "Setup" => vec![always("trigger", Fallback::Text("init"))],
        "StopFailure" => {
            vec![always("error", Fallback::Text("unknown")), PayloadKey::LAST_MESSAGE, sometimes("error_details")]
        }
        "InstructionsLoaded" => vec![
            text("file_path"),
            always("memory_type", Fallback::Text("Project")),
            always("load_reason", Fallback::Text("session_start")),
            sometimes("globs"),
            sometimes("trigger_file_path"),
            sometimes("parent_file_path"),
        ],
        "DirectoryAdded" => vec![text("directory"), always("source", Fallback::Text("slash_command"))],
        "MessageDisplay" => vec![
            text("turn_id"),
            text("message_id"),
            always("index", NUMBER),
            always("final", Fallback::Flag(true)),
            text("delta"),
        ],
        _ => Vec::new(),
    }
}

fn tool_response(context: &PayloadContext) -> Option<Json> {
    Some(super::tools::in_tool_shape(context.part?, context.call.result.clone().unwrap_or_else(|| "".into())))
}

fn tool_calls(context: &PayloadContext) -> Option<Json> {
    Some(context.batch().into_iter().map(Json::from).collect::<Vec<_>>().into())
}

fn mcp_server(context: &PayloadContext) -> Option<Json> {
    match &context.part?.mcp {
        Some((server, _)) => {
            context.given_or("mcp_server", Object::default().with("name", server.as_str()).with("source", "user"))
        }
        None => context.call.fields.given("mcp_server").cloned(),
    }
}

/// A caller may use `event` to name the event itself, and then it has not said how the file changed.
fn kind_of_change(context: &PayloadContext) -> Option<Json> {
    Some(context.call.other_fields().given("event").cloned().unwrap_or_else(|| "change".into()))
}
