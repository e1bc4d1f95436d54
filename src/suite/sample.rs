//! Realistic payloads for any event and tool.

use std::path::Path;

use serde_json::{Value, json};

use crate::caller::Caller;
use crate::contract::{Only, Subject};
use crate::dialect;
use crate::model::Event;
use crate::tool::Kind;

/// `--set tool_input.command=ls`
#[derive(Clone)]
pub struct Assignment {
    keys: Vec<String>,
    value: String,
}

impl std::str::FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (path, value) = text.split_once('=').ok_or("expected KEY=VALUE, as in tool_input.command='ls -l'")?;
        let keys: Vec<String> = path.split('.').map(str::to_owned).collect();
        if keys.iter().any(String::is_empty) {
            Err("a key is empty")
        } else {
            Ok(Self { keys, value: value.to_owned() })
        }
    }
}

impl Assignment {
    /// The value given for a key of the payload itself.
    pub fn value_of<'a>(all: &'a [Self], key: &str) -> Option<&'a str> {
        all.iter().rfind(|assignment| assignment.keys == [key]).map(|assignment| assignment.value.as_str())
    }

    /// Where the sample has a string, the value stays one: `command=true` is a command.
    fn apply(&self, payload: &mut Value) {
        // `--set command=…` can only mean the tool's own key.
        let is_the_tools = payload.get(&self.keys[0]).is_none() && payload["tool_input"].get(&self.keys[0]).is_some();
        let slot =
            self.keys.iter().fold(if is_the_tools { &mut payload["tool_input"] } else { payload }, |parent, key| {
                match key.parse().ok().filter(|index: &usize| parent.get(index).is_some()) {
                    Some(index) => &mut parent[index],
                    None if parent.is_object() => &mut parent[key],
                    None => {
                        *parent = json!({});
                        &mut parent[key]
                    }
                }
            });
        let as_json = serde_json::from_str(&self.value).ok().filter(|_| !slot.is_string());
        *slot = as_json.unwrap_or_else(|| self.value.as_str().into());
    }
}

/// A tool that an event fires for.
pub fn tool_for(only: Option<Only>) -> &'static str {
    let kind = match only {
        Some(Only::Mcp) => return "mcp__example__search",
        Some(Only::Kinds(&[kind, ..])) => kind,
        _ => Kind::Shell,
    };
    dialect::FALLBACK.tools.of_kind(kind).map_or("", |tool| tool.name)
}

pub fn payload(event: Event, tool: &str, cwd: &Path, assignments: &[Assignment]) -> Value {
    let mut payload = json!({
        "session_id": "00000000-0000-4000-8000-000000000000",
        "transcript_path": "/dev/null",
        "cwd": cwd.to_string_lossy(),
        "permission_mode": "default",
    });
    for (key, value) in event_fields(event) {
        payload[key] = value;
    }
    if dialect::is_tool_event(event) {
        payload["tool_name"] = tool.into();
        payload["tool_input"] = tool_input(tool, cwd, assignments);
        payload["tool_use_id"] = "call_1".into();
    }
    assignments.iter().for_each(|assignment| assignment.apply(&mut payload));
    payload
}

fn event_fields(event: Event) -> Vec<(&'static str, Value)> {
    let mut fields: Vec<(&str, Value)> = match event {
        Event::POST_TOOL_USE => vec![("tool_response", "ok".into())],
        Event::POST_TOOL_USE_FAILURE => vec![("error", "Exit code 1".into())],
        Event::USER_PROMPT_SUBMIT => vec![("prompt", "Add a test for the parser".into())],
        Event::NOTIFICATION => vec![("message", "The agent is waiting for your input".into())],
        _ if event.is_stop() => vec![("stop_hook_active", false.into()), ("last_assistant_message", "Done.".into())],
        _ => Vec::new(),
    };
    match dialect::ALL.iter().find_map(|dialect| dialect.spec_for(event)).map(|spec| spec.subject) {
        Some(Subject::Key(key, values)) => fields.push((key, values.first().copied().unwrap_or("other").into())),
        Some(Subject::FileName) => fields.push(("file_path", ".env".into())),
        _ => {}
    }
    fields
}

/// Agents that share a tool's name may not share its keys, so the spelling that has the assigned keys is taken.
fn tool_input(name: &str, cwd: &Path, assignments: &[Assignment]) -> Value {
    let spellings = dialect::ALL.iter().rev().filter_map(|dialect| {
        let tool = dialect.tools.tools.iter().find(|tool| tool.name == name)?;
        let kind = if tool.kind == Kind::Patch { Kind::Edit } else { tool.kind };
        let usual = Caller::standard().tool_call(
            dialect::FALLBACK.tools.of_kind(kind)?.name,
            usual_input(kind, cwd).into(),
            cwd,
        );
        serde_json::to_value(usual.ok()?.parts(&dialect.tools).pop()?.input).ok()
    });
    let assigned = || assignments.iter().filter_map(|assignment| assignment.keys.get(1));
    spellings.max_by_key(|input| assigned().filter(|key| input.get(key).is_some()).count()).unwrap_or_else(|| json!({}))
}

fn usual_input(kind: Kind, cwd: &Path) -> Value {
    let file = cwd.join("src/example.txt");
    let file = file.to_string_lossy();
    match kind {
        Kind::Shell => json!({"command": "ls -l"}),
        Kind::Read => json!({"file_path": file}),
        Kind::Write => json!({"file_path": file, "content": "Hello, world\n"}),
        Kind::Edit | Kind::Patch => json!({"file_path": file, "old_string": "Hello", "new_string": "Goodbye"}),
        Kind::Glob => json!({"pattern": "**/*.txt"}),
        Kind::Grep => json!({"pattern": "TODO"}),
        Kind::Agent => json!({"description": "Find the parser", "prompt": "Find where the parser is tested"}),
        Kind::WebFetch => json!({"url": "https://example.com/", "prompt": "Sum up the page"}),
        Kind::WebSearch => json!({"query": "semantic versioning"}),
        Kind::Todo => json!({"todos": [{"content": "Add a test", "status": "pending"}]}),
    }
}
