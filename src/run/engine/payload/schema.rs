//! The schema of a payload. Each event's keys come from the dialects, and what they mean is told here.

use serde_json::{Map, Value, json};

use crate::agent;
use crate::base::model::Event;

/// Keys whose real value hooks need. hookrun can fill in only an empty or a made-up one.
const TO_SEND: &[(&str, &str)] = &[
    ("session_id", "The agent's name for the conversation."),
    ("cwd", "The folder that the agent is working in."),
    ("tool_name", "A standard name, or one that the profile declares. Required on a tool event."),
    ("tool_input", "The tool's arguments."),
    ("tool_use_id", "The same before and after one call of a tool."),
    ("tool_response", "The tool's result; text will do. `tool_result` is read too."),
    ("error", "Why the tool or the turn failed."),
    ("tool_calls", "The calls, each with `tool_name`, `tool_input`, `tool_use_id` and `tool_response`."),
    ("prompt", "The user's text."),
    ("command_name", "The slash command or the skill."),
    ("stop_hook_active", "A hook has kept this turn going already."),
    ("last_assistant_message", "The model's last text."),
    ("agent_id", "The subagent, on every event of its own."),
    ("agent_type", "The subagent's name, on every event of its own. It selects that subagent's hooks."),
    ("source", "What caused the event. On `SessionStart`: startup, resume, clear, compact or fork."),
    ("trigger", "What started a compaction: manual or auto."),
    ("compact_summary", "The summary that replaces the conversation."),
    ("message", "The text for the user."),
    ("notification_type", "Such as permission_prompt or idle_prompt."),
    ("file_path", "The file."),
    ("old_cwd", "The working folder before."),
    ("new_cwd", "The working folder after."),
    ("name", "The new worktree's name."),
    ("worktree_path", "The worktree's folder."),
    ("task_id", "The task."),
    ("task_subject", "The task's title."),
    ("teammate_name", "Who is idle."),
    ("mcp_server_name", "The MCP server that asks."),
    ("action", "The user's answer: accept, decline or cancel."),
    ("from_model", "The model before."),
    ("to_model", "The model after."),
    ("delta", "The new piece of the model's text."),
    ("text", "The model's response or thought."),
    ("content", "The text of the file that is read."),
    ("edits", "The changes to the file, each with `old_string` and `new_string`."),
    ("directory", "The folder that was added."),
    ("serverName", "The MCP server."),
    ("toolName", "The MCP server's own name for the tool."),
    ("arguments", "The MCP tool's arguments."),
    ("llm_request", "The request to the model."),
    ("llm_response", "The model's response."),
];

/// Keys that hookrun itself reads, on any event.
const OPTIONAL: &[(&str, &str)] = &[
    ("project_root", "The project root, unless `--project` gives it."),
    ("permission_mode", "`plan` means plan mode."),
    ("transcript_path", "The conversation so far, in Claude Code's form. `--session` keeps one."),
    ("active_skills", "The names of the skills that are in use, as a list. It selects their hooks."),
];

const TEXT_KEYS: [&str; 7] = ["session_id", "cwd", "project_root", "permission_mode", "tool_name", "prompt", "source"];

/// Written by hand, since a payload is never read into a struct.
pub fn schema() -> schemars::Schema {
    let events = agent::events();
    let names: Vec<&str> = events.iter().map(|event| event.0).collect();
    let about_name = format!("The event, unless it is the argument. One of: {}.", names.join(", "));

    let mut properties = Map::new();
    properties.insert("hook_event_name".into(), json!({"type": ["string", "null"], "description": about_name}));
    for &(name, description) in TO_SEND.iter().chain(OPTIONAL) {
        let mut property = json!({"description": description});
        if TEXT_KEYS.contains(&name) {
            property["type"] = json!(["string", "null"]);
        } else if name == "stop_hook_active" {
            property["type"] = json!(["boolean", "null"]);
        }
        properties.insert(name.into(), property);
    }
    let by_event: Map<String, Value> = events.iter().map(|event| (event.0.to_owned(), event_schema(*event))).collect();
    schemars::json_schema!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Payload",
        "description": "What `hookrun fire` reads. Keys that are not listed reach the hooks as they came. `$defs` has \
            each event's keys: send those in `x-send`, and hookrun fills in whatever is left out.",
        "type": "object",
        "properties": properties,
        "$defs": by_event
    })
}

fn event_schema(event: Event) -> Value {
    let mut properties = Map::new();
    let mut to_send = Vec::new();
    let spec = agent::DIALECTS.iter().find_map(|dialect| Some((dialect, dialect.spec_for(event)?)));
    for key in spec.map(|(dialect, spec)| dialect.payload_keys(spec)).unwrap_or_default() {
        let name = key.callers_key().unwrap_or(key.name);
        let is_to_send = TO_SEND.iter().any(|(known, _)| *known == name);
        // A key that the dialect builds from the call is the caller's to send only if callers have that name too.
        if !key.is_always_sent() || (key.callers_key().is_none() && !is_to_send) {
            continue;
        }
        if is_to_send && !to_send.contains(&name) {
            to_send.push(name);
        }
        let property = key.default_value().map_or_else(|| json!({}), |default| json!({"default": default}));
        properties.insert(name.into(), property);
    }
    json!({"x-send": to_send, "properties": properties})
}
