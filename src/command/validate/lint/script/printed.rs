//! Sorts a text that a script prints: is it an answer in JSON, words for a reader, or too little known to say?

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::command::validate::lint::wording::{QUOTED, holds_free_text, regex};
use crate::shell::HOLE;

/// The key whose value the hook's event fills in, when the script computes it.
pub const EVENT_KEY: &str = "hookEventName";

static STRING_OR_HOLE: LazyLock<Regex> = LazyLock::new(|| regex(&format!("{QUOTED}|(?<hole>{HOLE})")));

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
        // `{"reason": ￼}` becomes `{"reason": "￼"}`.
        let quoted = |found: &Captures| found.name("hole").map_or(found[0].to_owned(), |_| format!("\"{HOLE}\""));
        let json = STRING_OR_HOLE.replace_all(text, quoted).into_owned();
        if let Ok(value) = serde_json::from_str(&json) {
            return if verdict_depends_on_a_hole(&value) { Self::Unknown } else { Self::Json(json) };
        }
        let may_become_json = (text.contains(HOLE) && text.contains('"')) || !text.ends_with('}');
        if may_become_json { Self::Unknown } else { Self::Json(text.to_owned()) }
    }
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
