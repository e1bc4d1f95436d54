//! From the caller's bytes to a call.

mod schema;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use schema::schema;

use crate::agent;
use crate::base::json;
use crate::base::json::{Json, Object, Type};
use crate::base::model::text::shorten;
use crate::base::model::{Environment, Error, ErrorCode, Event, Project, normalize};
use crate::contract::{BatchedCall, Call, Dialect};
use crate::run::caller::Caller;
use crate::run::load::Location;
use crate::tool::{Places, ToolCall};

pub const MAX_BYTES: usize = 64 << 20;
/// A smaller payload is left as it came, so that an error names its true line and column.
const LARGE: usize = 1 << 20;
const BATCH: Event = Event("PostToolBatch");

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
    let fields = Object::parse(text)
        .map_err(|error| bad(format!("the payload is not one JSON object: {}", shorten(&error.to_string(), 200))))?;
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
    let Some(name) = event_name(fields, argument) else {
        let message = "no event: name one, such as PreToolUse, or give the payload a `hook_event_name`";
        return Err(ErrorCode::Event.because(message));
    };
    agent::event(&name, speaker)
}

pub fn location(fields: &Object, root: Option<&Path>) -> Result<Location, Error> {
    let root = root.map(Path::to_owned).or(text(fields, "project_root")?.map(PathBuf::from));
    Ok(Location { cwd: text(fields, "cwd")?.map(PathBuf::from), ..Location::at(root) })
}

/// The payload with its `cwd` as it is on this machine, for a caller whose tools see the project elsewhere.
pub fn with_real_cwd(caller: &Caller, fields: Object, root: Option<&Path>) -> Result<Object, Error> {
    let (Some(workspace), Some(cwd)) = (&caller.workspace, fields.text("cwd")) else { return Ok(fields) };
    let cwd = normalize(Path::new(&cwd));
    let Ok(inside) = cwd.strip_prefix(workspace) else { return Ok(fields) };
    let root = Location::at(location(&fields, root)?.root).project()?.root;
    Ok(fields.with("cwd", normalize(&root.join(inside)).as_path()))
}

pub fn call(
    caller: &Caller,
    event: Event,
    mut fields: Object,
    project: &Project,
    environment: &Environment,
) -> Result<Call, Error> {
    check_active_skills(&fields)?;
    if event != BATCH && !agent::is_tool_event(event) {
        return Ok(Call::new(event, fields, None));
    }
    let cwd = fields.text("cwd").map(PathBuf::from);
    let places = Places::new(project, cwd.as_deref(), environment.home());
    let places =
        Rc::new(Places { workspace: caller.workspace.clone(), other_cwds: caller.other_cwds.clone(), ..places });
    // Guards set a tool's path against `cwd`, so the two must spell the project alike.
    if cwd.is_some_and(|cwd| cwd.is_absolute() && cwd != places.cwd) {
        fields.set("cwd", places.cwd.as_path());
    }
    if event != BATCH {
        let tool = tool_call(caller, event, &fields, places)?;
        return Ok(Call::new(event, fields, Some(tool)));
    }
    let mut batch = Vec::new();
    for item in batch_items(&fields)? {
        batch.push(BatchedCall { tool: tool_call(caller, event, &item, places.clone())?, fields: item });
    }
    Ok(Call::new(event, fields, None).with_batch(batch))
}

/// A skill that is listed in another form would have its guards left out in silence.
fn check_active_skills(fields: &Object) -> Result<(), Error> {
    let Some(skills) = fields.given("active_skills") else { return Ok(()) };
    let names = skills.as_array().unwrap_or_else(|| vec![skills.clone()]);
    if names.iter().any(|name| name.kind() != Type::String) {
        return Err(bad("the payload's `active_skills` is not a list of names"));
    }
    Ok(())
}

fn tool_call(caller: &Caller, event: Event, fields: &Object, places: Rc<Places>) -> Result<ToolCall, Error> {
    let Some(name) = text(fields, "tool_name")? else {
        return Err(bad(format!("a {event} payload needs `tool_name`")));
    };
    if name != name.trim() {
        return Err(bad("the payload's `tool_name` has white space around it, so no matcher would know it"));
    }
    let input = fields.given("tool_input").cloned().unwrap_or_else(|| Object::default().into());
    ToolCall::new(&name, input, places, caller.tool_names()).map_err(bad)
}

fn batch_items(fields: &Object) -> Result<Vec<Object>, Error> {
    let Some(calls) = fields.given("tool_calls") else { return Ok(Vec::new()) };
    let items = calls.as_array().and_then(|items| items.iter().map(Json::as_object).collect());
    items.ok_or_else(|| bad("the payload's `tool_calls` is not a list of objects"))
}
