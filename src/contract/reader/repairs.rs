//! The edits that mend a fault with only one right answer. Each keeps the comments and the layout around it.

use crate::base::document::{Document, FileFormat, Node, Repair, TextEdit, places_of_toml_key};
use crate::base::model::Span;

/// Replaces a name, whichever quotes are around it.
pub fn rename(document: &Document, span: &Span, old: &str, new: &str) -> Option<Repair> {
    let span = document.narrow(span, old);
    (&document.text[span.clone()] == old).then(|| Repair { edits: vec![TextEdit { span, text: new.to_owned() }] })
}

/// TOML repeats the key in the header of each table below it, as in `[[hooks.KEY.hooks]]`.
pub fn rename_event_key(document: &Document, span: &Span, old: &str, new: &str) -> Option<Repair> {
    let places = if document.is_toml() { places_of_toml_key(&document.text, span) } else { vec![span.clone()] };
    let renamed: Option<Vec<Repair>> = places.iter().map(|place| rename(document, place, old, new)).collect();
    Some(Repair { edits: renamed?.into_iter().flat_map(|repair| repair.edits).collect() })
}

/// Whether `written` is one slip of the fingers away from `meant`. A mark that sets a name aside, as in `xStop` or
/// `Stop2`, is no slip, and two letters are too few to tell.
pub fn is_slip_for(written: &str, meant: &str) -> bool {
    let [written, meant] = [written, meant].map(str::to_lowercase);
    let has_mark_at_end = written.strip_prefix(&meant).is_some_and(|extra| !meant.ends_with(extra));
    let starts_alike = written.chars().next() == meant.chars().next();
    written.len() > 2 && starts_alike && !has_mark_at_end && strsim::osa_distance(&written, &meant) <= 1
}

/// Puts `type` before a handler's first key.
pub fn add_type(document: &Document, handler: &Node) -> Option<Repair> {
    let start = handler.entries().first()?.key_span.start;
    let line = document.line_span(start);
    let before = &document.text[line.start..start];
    let is_in_braces = document.text[handler.span.start..].starts_with('{');
    let line_ending = if document.text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = match document.format() {
        FileFormat::Json => r#""type": "command""#.to_owned(),
        FileFormat::Toml => r#"type = "command""#.to_owned(),
        FileFormat::FrontMatter => "type: command".to_owned(),
    };
    if is_in_braces {
        text.push(',');
    }
    if is_in_braces && !before.trim_start().is_empty() {
        text.push(' ');
    } else {
        // In YAML the first key follows the `- ` of its list item.
        text.extend([line_ending, &before.replace('-', " ")]);
    }
    Some(Repair { edits: vec![insertion(start, text)] })
}

/// Wraps a handler in a group, and moves its matcher there.
pub fn add_group(document: &Document, handler: &Node) -> Option<Repair> {
    if document.format() != FileFormat::Json || handler.text("command").is_none() || handler.all("matcher").count() > 1
    {
        return None;
    }
    // A matcher that comes first stays where it is, and the rest is wrapped.
    if let [first, second, ..] = handler.entries()
        && first.key == "matcher"
    {
        let opening = insertion(second.key_span.start, r#""hooks": [{"#.into());
        let closing = insertion(handler.entries().last()?.node.span.end, "}]".into());
        return Some(Repair { edits: vec![opening, closing] });
    }
    let mut opening = String::from("{");
    let mut edits = Vec::new();
    if let Some(index) = handler.entries().iter().position(|entry| entry.key == "matcher") {
        let matcher = &handler.entries()[index];
        opening += &format!(r#""matcher": {}, "#, &document.text[matcher.node.span.clone()]);
        for span in entry_with_comma(document, handler, index)? {
            edits.push(TextEdit { span, text: String::new() });
        }
    }
    edits.insert(0, insertion(handler.span.start, opening + r#""hooks": ["#));
    edits.push(insertion(handler.span.end, "]}".into()));
    Some(Repair { edits })
}

/// An entry that is not its object's first, and the comma before it, without the comments around them.
/// `None` if a comment is inside the entry.
fn entry_with_comma(document: &Document, object: &Node, index: usize) -> Option<Vec<Span>> {
    let entries = object.entries();
    let entry = &entries[index];
    if document.text[entry.key_span.end..entry.node.span.start].contains('/') {
        return None;
    }
    let gap = entries.get(index.checked_sub(1)?)?.node.span.end..entry.key_span.start;
    if !document.text[gap.clone()].contains('/') {
        let both = gap.start..entry.node.span.end;
        return Some(vec![both]);
    }
    let comma = gap.start + comma_among_comments(&document.text[gap])?;
    Some(vec![comma..comma + 1, entry.key_span.start..entry.node.span.end])
}

fn comma_among_comments(gap: &str) -> Option<usize> {
    let mut rest = gap.trim_start();
    while !rest.starts_with(',') {
        let end = if rest.starts_with("/*") { "*/" } else { "\n" };
        rest = rest.get(2..)?.split_once(end)?.1.trim_start();
    }
    Some(gap.len() - rest.len())
}

fn insertion(offset: usize, text: String) -> TextEdit {
    TextEdit { span: offset..offset, text }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// The text after `repair` has mended the first item of the list under `hooks`.
    fn mended(name: &str, text: &str, repair: fn(&Document, &Node) -> Option<Repair>) -> Option<String> {
        let document = Document::new(Path::new(name), text.as_bytes());
        let root = document.parse().unwrap().unwrap();
        let mut text = text.to_owned();
        for edit in repair(&document, &root.get("hooks").unwrap().items()[0])?.edits.iter().rev() {
            text.replace_range(edit.span.clone(), &edit.text);
        }
        Some(text)
    }

    #[test]
    fn a_type_is_added_in_the_layout_of_each_format() {
        for (name, before, after) in [
            ("a.json", r#"{"hooks": [{"a": 1}]}"#, r#"{"hooks": [{"type": "command", "a": 1}]}"#),
            (
                "a.json",
                "{\"hooks\": [{\r\n\t\"a\": 1}]}",
                "{\"hooks\": [{\r\n\t\"type\": \"command\",\r\n\t\"a\": 1}]}",
            ),
            ("a.toml", "[[hooks]]\na = 1", "[[hooks]]\ntype = \"command\"\na = 1"),
            ("a.md", "---\nhooks:\n  - a: 1\n---", "---\nhooks:\n  - type: command\n    a: 1\n---"),
        ] {
            assert_eq!(mended(name, before, add_type).as_deref(), Some(after));
        }
    }

    #[test]
    fn a_matcher_moves_to_the_new_group_and_comments_stay() {
        let grouped = Some(r#"{"hooks": [{"matcher": "A", "hooks": [{"command": "x"}]}]}"#.to_owned());
        assert_eq!(mended("a.json", r#"{"hooks": [{"matcher": "A", "command": "x"}]}"#, add_group), grouped);
        assert_eq!(mended("a.json", r#"{"hooks": [{"command": "x", "matcher": "A"}]}"#, add_group), grouped);
        assert_eq!(mended("a.json", r#"{"hooks": [{"command": "x", "matcher": /* why */ "A"}]}"#, add_group), None);
        assert_eq!(
            mended("a.json", r#"{"hooks": [{"command": "x" /* a, b */, "matcher": "A" /* c */, "d": 1}]}"#, add_group)
                .unwrap(),
            r#"{"hooks": [{"matcher": "A", "hooks": [{"command": "x" /* a, b */  /* c */, "d": 1}]}]}"#
        );
        assert_eq!(
            mended("a.json", r#"{"hooks": [{"matcher": "A", /* why */ "command": "x"}]}"#, add_group).unwrap(),
            r#"{"hooks": [{"matcher": "A", /* why */ "hooks": [{"command": "x"}]}]}"#
        );
    }
}
