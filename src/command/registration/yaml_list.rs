//! Adds hookrun's name to a list in a YAML file, or takes it out. All else in the file stays as typed.
//!
//! YAML can be written in many ways. So each edit is read back, and stands only if it has changed just that list.

use anyhow::Context;
use serde_json::Value;

use super::file::{MARK, with_line_endings_of};
use crate::base::document::{Document, Node};
use crate::base::json::Type;
use crate::contract::host::HostFile;

const NAME: &str = "hookrun";

/// `keys` lead to the list. `None` when the file held nothing else.
pub fn edit(file: &HostFile, keys: &[&str], is_wanted: bool) -> anyhow::Result<Option<String>> {
    let document = &file.document;
    let (others, was_listed) = without_name(file.root.clone(), keys);
    if was_listed == is_wanted {
        return Ok(Some(document.text.clone()));
    }
    let root = document.parse_settings().ok().flatten();
    let tries = if is_wanted {
        vec![added(&document.text, root.as_ref(), keys)]
    } else {
        removed(document, root.as_ref(), keys)
    };
    let is_right = |text: &String| {
        let new = Document::new(&document.path, text.as_bytes());
        new.parse_settings().is_ok() && without_name(HostFile::of(new).root, keys) == (others.clone(), is_wanted)
    };
    let help = || format!("hookrun cannot edit its `{}`; change whether that lists {NAME} by hand", keys.join("."));
    let new = tries.into_iter().find(is_right).with_context(help)?;
    Ok(Some(with_line_endings_of(&document.text, new)).filter(|new| !new.is_empty()))
}

/// The settings without the name and without what is empty on the way to it, and whether the name was there.
fn without_name(mut value: Value, keys: &[&str]) -> (Value, bool) {
    let mut was_listed = false;
    if let (Some(names), []) = (value.as_array_mut(), keys) {
        was_listed = names.iter().any(|name| name == NAME);
        names.retain(|name| name != NAME);
    } else if let (Some(entries), [key, rest @ ..]) = (value.as_object_mut(), keys) {
        let inner;
        (inner, was_listed) = without_name(entries.remove(*key).unwrap_or_default(), rest);
        if !inner.is_null() {
            entries.insert((*key).to_owned(), inner);
        }
    }
    let is_empty = value == serde_json::json!([]) || value == serde_json::json!({});
    (if is_empty { Value::Null } else { value }, was_listed)
}

/// The deepest node on the way to the list, and the keys that it lacks.
fn deepest<'n, 'k>(node: &'n Node<'n>, keys: &'k [&'k str]) -> (&'n Node<'n>, &'k [&'k str]) {
    match keys.first().and_then(|key| node.get(key)) {
        Some(inner) => deepest(inner, &keys[1..]),
        None => (node, keys),
    }
}

fn added(text: &str, root: Option<&Node>, keys: &[&str]) -> String {
    let (node, lacking) = root.map(|root| deepest(root, keys)).unzip();
    let lacking = lacking.unwrap_or(keys);
    // It is JSON, since the whole file may be.
    let in_flow = lacking.iter().rfold(format!("[\"{NAME}\"]"), |inner, key| format!("{{\"{key}\": {inner}}}"));
    let inside = &in_flow[1..in_flow.len() - 1];
    let span = node.map_or(0..0, |node| node.span.clone());
    let (before, after) = text.split_at(span.start);
    if let Some(node) = node.filter(|_| after.starts_with(['[', '{'])) {
        let comma = if node.items().is_empty() && node.entries().is_empty() { "" } else { ", " };
        format!("{before}{}{inside}{comma}{}", &after[..1], &after[1..])
    } else if lacking.len() == keys.len() {
        let lines = keys.iter().enumerate().map(|(depth, key)| format!("{}{key}:{MARK}\n", "  ".repeat(depth)));
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        format!("{text}{gap}{}{}- {NAME}{MARK}\n", lines.collect::<String>(), "  ".repeat(keys.len()))
    } else if node.is_some_and(|node| node.kind() == Type::Null) {
        let (key, rest) =
            text.split_at(text[..span.start + usize::from(after.starts_with(':'))].rfind(':').unwrap_or(0) + 1);
        let is_spelt = text[span.clone()].starts_with(['~', 'n', 'N']);
        format!("{key} {in_flow}{}", if is_spelt { &text[span.end..] } else { rest })
    } else {
        let (above, line) = text.split_at(before.rfind('\n').map_or(0, |end| end + 1));
        let indent = &line[..line.len() - line.trim_start().len()];
        let item = if lacking.is_empty() { format!("- {NAME}") } else { inside.to_owned() };
        format!("{above}{indent}{item}{MARK}\n{line}")
    }
}

/// The text without the lines that `install` added, without the name's line, and without the name and a comma.
fn removed(document: &Document, root: Option<&Node>, keys: &[&str]) -> Vec<String> {
    let text = &document.text;
    let mut tries = vec![text.split_inclusive('\n').filter(|line| !line.trim_end().ends_with(MARK)).collect()];
    let names = root.map(|root| deepest(root, keys).0.items()).unwrap_or_default();
    for name in names.iter().filter(|name| name.as_str() == Some(NAME)) {
        let (before, after) = (&text[..name.span.start], &text[name.span.end..]);
        if let Some(before) = before.trim_end().strip_suffix('-').map(|before| before.trim_end_matches(' ')) {
            tries.push(format!("{before}{}", after.strip_prefix("\r\n").or(after.strip_prefix('\n')).unwrap_or(after)));
        }
        tries.push(match after.trim_start().strip_prefix(',') {
            Some(after) => format!("{before}{}", after.trim_start_matches(' ')),
            None => format!("{}{after}", before.trim_end_matches([' ', ','])),
        });
    }
    tries
}
