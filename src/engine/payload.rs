//! From the caller's bytes to a call.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::caller::Caller;
use crate::contract::{Call, Dialect};
use crate::dialect;
use crate::json::{self, Json, Object, Type};
use crate::load::Location;
use crate::model::text::shorten;
use crate::model::{Error, ErrorCode, Event};

pub const MAX_BYTES: usize = 64 << 20;
/// A smaller payload is left as it came, so that an error names its true line and column.
const LARGE: usize = 1 << 20;

fn bad(message: impl Into<String>) -> Error {
    ErrorCode::Payload.because(message)
}

pub fn parse(mut bytes: Vec<u8>) -> Result<Object, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(bad(format!("the payload is over {} MiB", MAX_BYTES >> 20)));
    }
    if bytes.len() > LARGE && bytes.starts_with(b"{") {
        json::compact(&mut bytes);
    }
    // It lives as long as the process, so hooks are fed from the caller's own bytes with no copy.
    let text = encoding_rs::UTF_8.decode(bytes.leak()).0;
    if text.trim_start().is_empty() {
        return Ok(Object::default());
    }
    let not_an_object = |error: serde_json::Error| {
        bad(format!("the payload is not one JSON object: {}", shorten(&error.to_string(), 200)))
    };
    let fields = Object::parse(text).map_err(not_an_object)?;
    match fields.repeated_key() {
        Some(key) => Err(bad(format!("the payload has the key '{}' twice", shorten(key, 80)))),
        None => Ok(fields),
    }
}

/// A key that hookrun itself reads. An empty one counts as absent.
fn text(fields: &Object, key: &str) -> Result<Option<String>, Error> {
    match fields.given(key).map(Json::kind) {
        None | Some(Type::String) => Ok(fields.text(key).filter(|text| !text.is_empty())),
        Some(other) => Err(bad(format!("the payload's `{key}` is {other}, not a string"))),
    }
}

pub fn event_name(fields: &Object, argument: Option<&str>) -> Option<String> {
    argument.map(str::to_owned).or_else(|| fields.text("hook_event_name")).or_else(|| fields.text("event"))
}

/// `speaker` is the agent whose own event names the payload may use.
pub fn event(fields: &Object, argument: Option<&str>, speaker: Option<&Dialect>) -> Result<Event, Error> {
    let name = event_name(fields, argument);
    let unnamed = "no event: name one, such as PreToolUse, or give the payload a `hook_event_name`";
    dialect::event(&name.ok_or_else(|| ErrorCode::Event.because(unnamed))?, speaker)
}

pub fn location(fields: &Object, root: Option<&Path>) -> Result<Location, Error> {
    let root = root.map(Path::to_owned).or(text(fields, "project_root")?.map(PathBuf::from));
    Ok(Location { cwd: text(fields, "cwd")?.map(PathBuf::from), ..Location::at(root) })
}

pub fn call(caller: &Caller, event: Event, fields: Object, start: &Path) -> Result<Call, Error> {
    let tool = dialect::is_tool_event(event).then(|| {
        let name = text(&fields, "tool_name")?.ok_or_else(|| bad(format!("a {event} payload needs `tool_name`")))?;
        if name != name.trim() {
            return Err(bad("the payload's `tool_name` has white space around it, so no matcher would know it"));
        }
        let input = fields.given("tool_input").cloned().unwrap_or_else(|| Object::default().into());
        // The folder as the caller spells it, so that a path is the one that its tool will use.
        let cwd = fields.text("cwd").map(PathBuf::from).filter(|cwd| cwd.is_absolute());
        caller.tool_call(&name, input, cwd.as_deref().unwrap_or(start)).map_err(bad)
    });
    let tool = tool.transpose()?;
    Ok(Call::new(event, fields, tool))
}

/// Written by hand, since a payload is never read into a struct.
pub fn schema() -> schemars::Schema {
    let text = |description: &str| json!({"type": ["string", "null"], "description": description});
    let events = dialect::events().iter().map(|event| event.0).collect::<Vec<_>>().join(", ");
    schemars::json_schema!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Payload",
        "description": "What `hookrun fire` reads. Keys that are not listed reach the hooks as they came.",
        "type": "object",
        "properties": {
            "hook_event_name": text(&format!("The event, unless it is the argument. One of: {events}.")),
            "session_id": text("The agent's name for the session."),
            "cwd": text("The folder that the agent is working in."),
            "project_root": text("The project root, unless `--project` gives it."),
            "permission_mode": text("`plan` means plan mode."),
            "tool_name": text("Required on a tool event, in any agent's spelling."),
            "tool_input": {"description": "The tool's arguments."},
            "tool_response": {"description": "The tool's result, on `PostToolUse`. `tool_result` is read too."},
            "error": {"description": "Why the tool failed, on `PostToolUseFailure`."},
            "prompt": text("The user's text, on `UserPromptSubmit`."),
            "source": text("Why the session starts, on `SessionStart`."),
            "stop_hook_active": {"type": ["boolean", "null"], "description": "A `Stop` hook has kept this turn going."}
        }
    })
}
