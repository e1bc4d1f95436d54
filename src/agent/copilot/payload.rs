//! Copilot CLI's two styles of payload: camelCase keys under `preToolUse`, and snake_case ones under `PreToolUse`.

use super::is_pascal_case;
use crate::base::json::{Json, Object};
use crate::base::model::{Event, normalize};
use crate::contract::{EventSpec, Fallback, PayloadContext, PayloadKey};
use crate::tool::{Key, Kind, Part};

pub fn keys(spec: &EventSpec) -> Vec<PayloadKey> {
    // These two get the camelCase payload under both spellings.
    let has_both_styles = !matches!(spec.event, Event::PERMISSION_REQUEST | Event::SUBAGENT_START);
    let is_snake_case = is_pascal_case(spec) && has_both_styles;
    let mut keys = common_keys(spec, is_snake_case);
    keys.extend(keys_of_either_style(spec, is_snake_case));
    // These come only from inside a subagent, and follow the event's spelling even where the rest does not.
    for (snake, camel) in [("agent_id", "agentId"), ("agent_type", "agentType"), ("parent_agent_id", "parentAgentId")] {
        let is_about_a_subagent = matches!(spec.event, Event::SUBAGENT_START | Event::SUBAGENT_STOP);
        let key = if is_about_a_subagent { PayloadKey::text(snake) } else { PayloadKey::sometimes(snake) };
        keys.push(if is_pascal_case(spec) { key } else { key.sent_as(camel) });
    }
    keys.extend(keys_of_both_styles(spec));
    keys
}

fn keys_of_both_styles(spec: &EventSpec) -> Vec<PayloadKey> {
    let (text, sometimes) = (PayloadKey::text, PayloadKey::sometimes);
    let arguments = PayloadKey::always("arguments", Fallback::EmptyObject);
    match spec.event.0 {
        "PostToolUseFailure" => vec![PayloadKey::ERROR],
        "UserPromptSubmit" => vec![PayloadKey::PROMPT],
        "Stop" | "SubagentStop" => vec![PayloadKey::STOP_HOOK_ACTIVE],
        "SessionStart" => vec![PayloadKey::always("source", Fallback::Text("new"))],
        "SessionEnd" => vec![PayloadKey::always("reason", Fallback::Text("complete"))],
        "PreCompact" => vec![PayloadKey::TRIGGER],
        "Notification" => vec![text("message"), text("notification_type"), sometimes("title")],
        "errorOccurred" => vec![text("error"), PayloadKey::always("recoverable", Fallback::Flag(false))],
        "userPromptTransformed" => vec![PayloadKey::PROMPT, text("transformedPrompt")],
        "preMcpToolCall" => vec![text("toolCallId"), text("serverName"), text("toolName"), arguments],
        _ => Vec::new(),
    }
}

fn common_keys(spec: &EventSpec, is_snake_case: bool) -> Vec<PayloadKey> {
    let mut keys = if is_snake_case {
        vec![PayloadKey::EVENT_NAME, PayloadKey::SESSION_ID, PayloadKey::ISO_TIME, PayloadKey::CWD]
    } else {
        let now = PayloadKey::built("timestamp", |_| Some(jiff::Timestamp::now().as_millisecond().into()));
        vec![PayloadKey::SESSION_ID.sent_as("sessionId"), now, PayloadKey::CWD]
    };
    if spec.matches_tools() && is_snake_case {
        keys.extend([PayloadKey::built("tool_name", claudes_tool_name), PayloadKey::TOOL_INPUT]);
    } else if spec.matches_tools() && spec.event != Event::PERMISSION_REQUEST {
        keys.extend([PayloadKey::TOOL_NAME.sent_as("toolName"), PayloadKey::TOOL_INPUT.sent_as("toolArgs")]);
    }
    keys
}

/// The tool's first alias is Claude Code's name for it. Its input keeps Copilot's keys.
fn claudes_tool_name(context: &PayloadContext) -> Option<Json> {
    let part = context.part?;
    Some(part.tool.and_then(|tool| tool.aliases.first()).copied().unwrap_or(&part.name).into())
}

fn keys_of_either_style(spec: &EventSpec, is_snake_case: bool) -> Vec<PayloadKey> {
    let (text, built) = (PayloadKey::text, PayloadKey::built);
    let styled = |key: PayloadKey, camel_case| if is_snake_case { key } else { key.sent_as(camel_case) };
    let transcript = styled(text("transcript_path"), "transcriptPath");
    let agent = styled(text("agent_type").sent_as("agent_name"), "agentName");
    let stop_reason = styled(PayloadKey::always("stop_reason", Fallback::Text("end_turn")), "stopReason");
    match spec.event.0 {
        "PostToolUse" if is_snake_case => {
            vec![built("tool_result", |context| result(context, "result_type", "text_result_for_llm"))]
        }
        "PostToolUse" => vec![built("toolResult", |context| result(context, "resultType", "textResultForLlm"))],
        "PermissionRequest" => vec![
            built("hookName", |_| Some("permissionRequest".into())),
            built("toolName", |context| Some(requested_tool(context.part?).into())),
            built("toolInput", |context| Some(requested_input(context, context.part?))),
            PayloadKey::always("permission_suggestions", Fallback::EmptyList).sent_as("permissionSuggestions"),
        ],
        "Stop" => vec![transcript, stop_reason],
        "SubagentStart" => vec![transcript, agent],
        "SubagentStop" => vec![transcript, agent, styled(PayloadKey::LAST_MESSAGE, "response"), stop_reason],
        "SessionStart" => vec![styled(text("initial_prompt"), "initialPrompt")],
        "PreCompact" => vec![transcript, styled(text("custom_instructions"), "customInstructions")],
        "Notification" if !is_snake_case => vec![built("hook_event_name", |_| Some("Notification".into()))],
        "errorOccurred" => vec![styled(text("error_context"), "errorContext")],
        _ => Vec::new(),
    }
}

fn result(context: &PayloadContext, type_key: &str, text_key: &str) -> Option<Json> {
    Some(Object::default().with(type_key, "success").with(text_key, context.call.result_text()).into())
}

/// A request for permission has names of its own for some tools.
fn requested_tool(part: &Part) -> String {
    match (&part.mcp, part.kind()) {
        (Some((server, tool)), _) if !server.is_empty() => format!("{server}/{tool}"),
        (_, Some(Kind::Write | Kind::Edit | Kind::Patch)) => "edit".into(),
        _ => part.name.clone(),
    }
}

/// A change to a file comes as its path and a diff.
fn requested_input(context: &PayloadContext, part: &Part) -> Json {
    let (Some(Kind::Write | Kind::Edit), Some(path)) = (part.kind(), part.value(Key::Path)) else {
        return part.input.clone();
    };
    let path = normalize(&context.project.start.join(path.to_text()));
    let text = |key| part.value(key).map(|value| value.to_text()).unwrap_or_default();
    let (old, new) = (text(Key::Old), text(Key::New) + &text(Key::Content));
    let marked = |mark: char, text: &str| text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
    let name = path.display();
    let old_name = if part.kind() == Some(Kind::Write) { "/dev/null".into() } else { name.to_string() };
    let diff = format!(
        "\ndiff --git a{name} b{name}\n--- a{old_name}\n+++ b{name}\n@@ -1,{} +1,{} @@\n{}{}",
        old.lines().count(),
        new.lines().count(),
        marked('-', &old),
        marked('+', &new),
    );
    Object::default().with("file_path", path.as_path()).with("diff", diff).into()
}

pub fn keys_below(_: &EventSpec, key: &str, tool_name: &str) -> Option<&'static [&'static str]> {
    Some(match (key, tool_name) {
        ("toolArgs" | "tool_input", "bash") => &["command", "description", "shellId", "mode", "detach", "initial_wait"],
        ("toolArgs" | "tool_input", "view") => &["path", "view_range", "forceReadLargeFiles"],
        ("toolArgs" | "tool_input", "create") => &["path", "file_text"],
        ("toolArgs" | "tool_input", "edit") => &["path", "old_str", "new_str"],
        ("toolInput", "create" | "edit") => &["file_path", "diff"],
        ("toolResult", _) => &["resultType", "textResultForLlm"],
        ("tool_result", _) => &["result_type", "text_result_for_llm"],
        _ => return None,
    })
}
