//! Edits a host's settings in place, to add or remove hookrun's own hooks. All else in the file stays as typed.

use std::path::Path;

use anyhow::Context;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value, json};

use super::file::with_comments_of;
use crate::base::document::{JSON_OPTIONS, JsonExtension, liberties};
use crate::base::model::Span;
use crate::contract::host::{SettingsFile, WrittenHandler};
use crate::contract::is_registration;

/// The file with these handlers as its only registrations. `None` when it held nothing but those that went.
pub fn edit(
    text: &str,
    path: &Path,
    file: &SettingsFile,
    handlers: Vec<(&str, Value)>,
) -> anyhow::Result<Option<String>> {
    let root = CstRootNode::parse(text, &JSON_OPTIONS)?;
    let is_bare = file.bare_file.is_some_and(|name| path.ends_with(name));
    let mut removed_any = false;
    let is_unwanted = |event: &CstObjectProp| handlers.iter().all(|(name, _)| !is_named(event, name));
    let mut remove_unwanted = |events: &CstObject| {
        for event in events.properties().into_iter().filter(is_unwanted) {
            removed_any |= remove_from_event(event);
        }
        removed_any && is_empty(events)
    };
    if let Some(settings) = root.object_value() {
        remove_unwanted(&settings);
        for hooks in properties_named(&settings, "hooks") {
            if hooks.object_value().is_some_and(|events| remove_unwanted(&events)) {
                hooks.remove();
            }
        }
    }
    for (name, handler) in handlers {
        let mut events = root.object_value_or_create().context("it does not hold an object")?;
        if file.is_flat() && events.get("version").is_none() {
            events.insert(0, "version", CstInputValue::Number("1".into()));
        }
        if !is_bare {
            let hooks = last_or_new(&events, "hooks", CstInputValue::Object(Vec::new()));
            events = hooks.object_value().context("its `hooks` is not an object")?;
        }
        let list = last_or_new(&events, name, CstInputValue::Array(Vec::new()));
        let list = list.array_value().with_context(|| format!("its `{name}` is not a list"))?;
        put_in_list(&list, if file.is_flat() { handler } else { json!({"hooks": [handler]}) });
    }
    let new = with_comments_of(text, root.to_string(), comments);
    let rest = without_spaces(&new);
    let has_nothing_else = rest == "{}" || (file.is_flat() && rest == r#"{"version":1}"#);
    Ok(if removed_any && has_nothing_else { None } else { Some(new) })
}

fn comments(text: &str) -> Vec<Span> {
    liberties(text).into_iter().filter(|(kind, _)| *kind == JsonExtension::Comment).map(|(_, span)| span).collect()
}

/// A registration that a matcher narrows, or that is async, would not guard. So any but the exact one is replaced.
fn put_in_list(list: &CstArray, wanted: Value) {
    let mut earlier: Vec<CstNode> = list.elements().into_iter().filter(holds_registration).collect();
    if let [only] = earlier.as_slice()
        && only.to_serde_value().as_ref() == Some(&wanted)
    {
        return;
    }
    // In place, because Codex knows each approved hook by its position in the list.
    let is_only_a_registration = |item: &&CstNode| handlers_in(item).iter().all(is_own_handler);
    if let Some(first) = earlier.first().filter(is_only_a_registration).and_then(CstNode::as_object) {
        first.replace_with(as_input(wanted));
        earlier.remove(0);
    } else {
        list.append(as_input(wanted));
    }
    for item in earlier {
        remove_from_item(item);
    }
}

/// Gives whether there was a registration to remove.
fn remove_from_event(event: CstObjectProp) -> bool {
    let Some(list) = event.array_value() else { return false };
    let mut removed_any = false;
    for item in list.elements().into_iter().filter(holds_registration) {
        remove_from_item(item);
        removed_any = true;
    }
    if removed_any && is_empty(&list) {
        event.remove();
    }
    removed_any
}

/// `item` is a handler that is a registration, or a group that holds one.
fn remove_from_item(item: CstNode) {
    let Some(handlers) = handlers_of(&item) else { return item.remove() };
    for handler in handlers.elements().into_iter().filter(is_own_handler) {
        handler.remove();
    }
    if is_empty(&handlers) {
        item.remove();
    }
}

fn holds_registration(item: &CstNode) -> bool {
    handlers_in(item).iter().any(is_own_handler)
}

/// Those of a group, or else the item itself.
fn handlers_in(item: &CstNode) -> Vec<CstNode> {
    handlers_of(item).map_or_else(|| vec![item.clone()], |handlers| handlers.elements())
}

fn handlers_of(group: &CstNode) -> Option<CstArray> {
    group.as_object()?.array_value("hooks")
}

fn is_own_handler(handler: &CstNode) -> bool {
    handler.to_serde_value().as_ref().and_then(WrittenHandler::command_of).is_some_and(|text| is_registration(&text))
}

/// Of a repeated key, a host reads the last.
fn last_or_new(object: &CstObject, key: &str, empty: CstInputValue) -> CstObjectProp {
    properties_named(object, key).pop().unwrap_or_else(|| object.append(key, empty))
}

fn properties_named(object: &CstObject, key: &str) -> Vec<CstObjectProp> {
    object.properties().into_iter().filter(|property| is_named(property, key)).collect()
}

fn is_named(property: &CstObjectProp, key: &str) -> bool {
    property.name().and_then(|name| name.decoded_value().ok()).as_deref() == Some(key)
}

/// A comment counts as content, so this looks at the text.
fn is_empty(list_or_object: &impl ToString) -> bool {
    matches!(without_spaces(list_or_object).as_str(), "[]" | "{}")
}

fn without_spaces(node: &impl ToString) -> String {
    node.to_string().split_whitespace().collect()
}

fn as_input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(as_input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(key, value)| (key, as_input(value))).collect())
        }
    }
}
