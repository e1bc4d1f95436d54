//! The YAML at the top of a Markdown file, found and read as Claude Code 2.1.358 was seen to do it.
//!
//! It starts with a `---` on line 1, and ends at the next `---`, even in the middle of a line. YAML that is not valid
//! gets one more try: tabs that indent become spaces, and each top-level value with a special character is quoted.
//!
//! Claude Code loads a skill without a word when this loses its hooks. Here that is a fault of the file.

use std::sync::LazyLock;

use regex::Regex;

use super::yaml::{self, PlacedText};
use super::{Node, Refusal};
use crate::base::model::{Code, Span};

const FENCE: &str = "---";
/// Claude Code skips a file with more.
const MOST_BYTES: usize = 64 << 10;
const SPECIAL: [char; 13] = ['{', '}', '[', ']', '*', '&', '#', '!', '|', '>', '%', '@', '`'];

/// `None` for a file that has no hooks there, and does not seem meant to.
pub(super) fn parse(text: &str) -> Result<Option<Node<'static>>, Refusal> {
    // The group is there if an event or a handler follows, which prose about hooks would not have.
    static HOOKS_KEY: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(?mR-u)^[ \t-]*["']?hooks["']?[ \t]*:((?:[\s{\["'-]|#(?u:.*))*(?:[A-Z]\w+|type|command)["']?:)?"#;
        Regex::new(pattern).expect("the pattern is a constant")
    });
    let head = intended_head(text);
    if !head.contains("hook") && !head.contains("Hooks") {
        return Ok(None);
    }
    let read = between_fences(text).and_then(|span| read_span(text, span));
    if let Ok(Some(_)) = read {
        return read;
    }
    let mut keys = HOOKS_KEY.captures_iter(head);
    let key = keys.find(|key| key.get(1).is_some() || read.is_err() && text.starts_with(FENCE));
    let Some(key) = key.filter(|_| head.contains(FENCE)) else { return Ok(None) };
    read?;
    Err(syntax(
        key.get_match().start(),
        "this `hooks` is inside another key, or after the `---` that ends the front matter",
    ))
}

/// What the author meant as front matter, at most: all up to the last `---` line before an example in the body.
fn intended_head(text: &str) -> &str {
    let mut end = 0;
    let mut fences = Vec::new();
    // After an indented `---`, an indented example may still be part of a block of text, such as the description.
    let mut may_be_in_block = false;
    for line in text.split_inclusive(['\n', '\r']) {
        if line.trim() == FENCE {
            may_be_in_block = !line.starts_with(FENCE) && (may_be_in_block || fences.len() == 1);
            fences.push(end);
        }
        let is_in_body = || if text.starts_with(FENCE) { fences.len() > 1 } else { !text[..end].trim_end().is_empty() };
        let example = if may_be_in_block { line } else { line.trim_start() };
        if example.starts_with("```") && is_in_body() {
            break;
        }
        end += line.len();
    }
    &text[..if fences.len() > 1 { fences[fences.len() - 1] } else { end }]
}

fn between_fences(text: &str) -> Result<Span, Refusal> {
    let opening = text.split_inclusive(['\n', '\r']).next().filter(|line| line.trim_end() == FENCE);
    let start = opening.ok_or_else(|| syntax(0, "the front matter does not start with `---` on line 1"))?.len();
    let length = text[start..].find(FENCE).ok_or_else(|| syntax(0, "the front matter has no closing `---`"))?;
    if length > MOST_BYTES {
        let message = format!("the front matter is over {} KiB", MOST_BYTES >> 10);
        return Err(Refusal { code: Code::TooLarge, span: 0..FENCE.len(), message });
    }
    Ok(start..start + length)
}

fn read_span(text: &str, span: Span) -> Result<Option<Node<'static>>, Refusal> {
    let mut as_written = PlacedText::default();
    as_written.copy(text, span.clone());
    let mut read = yaml::parse(&as_written);
    if read.is_err()
        && let Ok(Some(root)) = yaml::parse(&repaired(text, span.clone()))
        && root.text("hooks").is_none()
    {
        read = Ok(Some(root));
    }
    // A slip in the key is kept too, so that it can be reported.
    let is_hooks = |key: &str| matches!(key, "hooks" | "Hooks" | "hook");
    let read = read.map(|root| root.filter(|root| root.entries().iter().any(|entry| is_hooks(&entry.key))));

    let last_line = text[..span.end].rsplit(['\n', '\r']).next().unwrap_or_default();
    let are_hooks_whole =
        matches!(&read, Ok(Some(root)) if root.entries().last().is_some_and(|last| !is_hooks(&last.key)));
    if !last_line.trim().is_empty() && !are_hooks_whole {
        return Err(syntax(span.end, "this `---` ends the front matter, although it is in the middle of a line"));
    }
    read
}

fn repaired(text: &str, span: Span) -> PlacedText {
    let mut repaired = PlacedText::default();
    let mut start = span.start;
    for line in text[span].split_inclusive('\n') {
        let end = start + line.len();
        let (key, value) = line.split_once(':').unwrap_or_default();
        let is_plain_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || c == '_' || c == '-');
        // Claude Code makes a comment part of the name, which no other caller would then use.
        let bare = if key == "name" { value.split(" #").next().unwrap_or(value) } else { value }.trim();
        let is_quoted = ['"', '\''].iter().any(|quote| bare.starts_with(*quote) && bare.ends_with(*quote));
        if is_plain_key
            && value.starts_with([' ', '\t'])
            && !is_quoted
            && (bare.contains(SPECIAL) || bare.contains(": "))
        {
            repaired.insert(&format!("{key}: '{}'\n", bare.replace('\'', "''")), start);
        } else {
            let tabs = line.len() - line.trim_start_matches('\t').len();
            repaired.insert(&"  ".repeat(tabs), start);
            repaired.copy(text, start + tabs..end);
        }
        start = end;
    }
    repaired
}

fn syntax(offset: usize, message: &str) -> Refusal {
    Refusal { code: Code::Syntax, span: offset..offset, message: message.into() }
}
