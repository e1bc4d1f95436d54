//! Sorts a text that a script prints: is it an answer in JSON, words for a reader, or too little known to say?

use serde_json::Value;

use super::facts::holds_free_text;
use crate::shell::HOLE;

/// The key whose value the hook's event fills in, when the script computes it.
pub const EVENT_KEY: &str = "hookEventName";

#[derive(Debug, PartialEq)]
pub enum TextKind {
    Blank,
    /// It is meant as JSON. Each hole is now inside a string, so that it can be parsed.
    Json(String),
    Words,
    /// What the agent makes of it depends on a piece that is not known.
    Unknown,
}

impl TextKind {
    pub fn of(text: &str) -> Self {
        let text = text.trim().trim_end_matches("\\n");
        if text.is_empty() {
            return Self::Blank;
        }
        // After `"` or `}` it may be one line of an answer that several commands print.
        if text.starts_with([HOLE, '"', '}']) {
            return Self::Unknown;
        }
        if !text.starts_with('{') {
            return Self::Words;
        }
        let json = with_holes_quoted(text);
        if let Ok(value) = serde_json::from_str(&json) {
            return if verdict_depends_on_a_hole(&value) { Self::Unknown } else { Self::Json(json) };
        }
        let may_become_json = (text.contains(HOLE) && text.contains('"')) || !text.ends_with('}');
        if may_become_json { Self::Unknown } else { Self::Json(text.to_owned()) }
    }
}

/// `{"reason": ￼}` becomes `{"reason": "￼"}`.
fn with_holes_quoted(text: &str) -> String {
    let mut json = String::new();
    let mut is_in_string = false;
    let mut is_escaped = false;
    for character in text.chars() {
        if character == HOLE && !is_in_string {
            json.extend(['"', HOLE, '"']);
        } else {
            json.push(character);
        }
        is_in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
    json
}

/// A hole in a reason, or in the event's name, does not change how an answer is judged. Any other may.
fn verdict_depends_on_a_hole(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(HOLE),
        Value::Array(items) => items.iter().any(verdict_depends_on_a_hole),
        Value::Object(entries) => entries.iter().any(|(key, value)| {
            let is_harmless = holds_free_text(key) || key == EVENT_KEY;
            key.contains(HOLE) || (!is_harmless && verdict_depends_on_a_hole(value))
        }),
        _ => false,
    }
}
