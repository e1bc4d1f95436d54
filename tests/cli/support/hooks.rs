//! Hooks, and the files that hold them in each dialect.

use serde_json::{Map, Value, json};

pub const DIALECTS: [&str; 11] =
    ["claude", "claurst", "jcode", "codex", "gemini", "cursor", "copilot", "qwen", "antigravity", "agents", "jan"];
pub const DENY: &str = "echo NO >&2; exit 2";
pub const JAN_DENY: &str = r#"echo '{"decision":"deny","reason":"NO"}'"#;
/// Longer than any test waits.
pub const HANG: &str = "sleep 600";

#[derive(Clone, Debug)]
pub struct Hook {
    event: Option<String>,
    matcher: Option<String>,
    fields: Map<String, Value>,
}

/// A hook for before a tool, until `on` says otherwise.
pub fn hook(command: impl AsRef<str>) -> Hook {
    Hook { event: None, matcher: None, fields: Map::from_iter([("command".into(), command.as_ref().into())]) }
}

impl Hook {
    pub fn on(self, event: &str) -> Self {
        Self { event: Some(event.into()), ..self }
    }

    pub fn matching(self, matcher: &str) -> Self {
        Self { matcher: Some(matcher.into()), ..self }
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key.into(), value.into());
        self
    }
}

/// The text of a file that has these hooks.
pub fn config(dialect: &str, hooks: &[Hook]) -> String {
    if dialect == "jan" {
        toml::to_string(&settings(dialect, hooks)).unwrap()
    } else {
        format!("{:#}\n", settings(dialect, hooks))
    }
}

pub fn settings(dialect: &str, hooks: &[Hook]) -> Value {
    let before_a_tool = match dialect {
        "gemini" => "BeforeTool",
        "cursor" | "copilot" => "preToolUse",
        _ => "PreToolUse",
    };
    let mut all = if dialect == "jan" { json!([]) } else { json!({}) };
    for Hook { event, matcher, fields } in hooks {
        let event = event.as_deref().unwrap_or(before_a_tool);
        let mut entry = Map::from_iter(matcher.iter().map(|matcher| ("matcher".to_owned(), json!(matcher))));
        let mut handler = Map::from_iter([if dialect == "jan" {
            ("event".into(), json!(event))
        } else {
            ("type".into(), json!("command"))
        }]);
        handler.extend(fields.clone());
        match dialect {
            "jan" | "cursor" | "copilot" => entry.extend(handler),
            _ => entry.extend([("hooks".into(), json!([handler]))]),
        }
        let list = match all.as_object_mut() {
            Some(events) => events.entry(event).or_insert(json!([])),
            None => &mut all,
        };
        list.as_array_mut().unwrap().push(entry.into());
    }
    match dialect {
        "antigravity" => json!({"my-hooks": all}),
        "cursor" => json!({"version": 1, "hooks": all}),
        _ => json!({"hooks": all}),
    }
}

/// A command that prints this JSON.
pub fn say(answer: Value) -> String {
    format!("printf %s {}", shell_words::quote(&answer.to_string()))
}

/// A command that prints these fields in `hookSpecificOutput`.
pub fn nested(event: &str, mut fields: Value) -> String {
    fields["hookEventName"] = event.into();
    say(json!({"hookSpecificOutput": fields}))
}

/// A command that records that it ran, for `World::marks`.
pub fn mark(name: &str) -> String {
    format!("echo \"{name}\" >>\"$HOME/marks\"")
}

/// A command that keeps its stdin, for `World::seen`.
pub fn spy(name: &str) -> String {
    format!("cat >\"$HOME/{name}\"")
}

/// A command that records its process, for `World::pid`, and hangs.
pub fn sleeper(name: &str) -> String {
    format!("sh -c 'echo $$ >\"$HOME/{name}\"; exec {HANG}'")
}

pub fn call(tool: &str, input: Value) -> Value {
    json!({"tool_name": tool, "tool_input": input})
}

pub fn bash(command: &str) -> Value {
    call("Bash", json!({"command": command}))
}

/// `base` with the keys of `more`.
pub fn plus(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}
