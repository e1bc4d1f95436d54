//! Edits a host's settings in place, to add or remove hookrun's own hooks. All else in the file stays as typed.

use anyhow::Context;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value, json};

use super::{Registration, command};
use crate::base::document::{JSON_OPTIONS, JsonExtension, liberties};
use crate::contract::host::{Layout, Registered, SettingsFile};
use crate::contract::registered_words;

/// The keys under which a handler may have its command.
const COMMAND_KEYS: [&str; 3] = ["command", "bash", "powershell"];

pub fn add(text: &str, file: &SettingsFile, registration: &Registration) -> anyhow::Result<String> {
    let root = CstRootNode::parse(text, &JSON_OPTIONS)?;
    let settings = root.object_value_or_create().context("it does not hold an object")?;
    if file.layout == Layout::VersionedHandlers && settings.get("version").is_none() {
        settings.insert(0, "version", CstInputValue::Number("1".into()));
    }
    let hooks = last_or_new(&settings, "hooks", CstInputValue::Object(Vec::new()));
    let hooks = hooks.object_value().context("its `hooks` is not an object")?;

    for entry in &registration.entries {
        let name = entry.event.name;
        let list = last_or_new(&hooks, name, CstInputValue::Array(Vec::new()));
        let list = list.array_value().with_context(|| format!("its `{name}` is not a list"))?;
        let handler = command::handler(file, registration, entry);
        let wanted = match file.layout {
            Layout::Groups => json!({"hooks": [handler]}),
            Layout::VersionedHandlers => handler,
        };
        put_in_list(&list, wanted);
    }

    // An event that an earlier `install` needed would otherwise keep that run's flags.
    for event in registration.host.events.iter().filter(|event| event.registered == Registered::WhenNeeded) {
        if registration.entries.iter().all(|entry| entry.event.name != event.name) {
            for property in properties_named(&hooks, event.name) {
                remove_from_event(property);
            }
        }
    }
    Ok(with_comments_of(text, root.to_string()))
}

/// The library removes a comment along with the entry beside it. Such a comment moves to the end of the file.
fn with_comments_of(old: &str, mut new: String) -> String {
    let comments = |text: &str| {
        let found = liberties(text).into_iter().filter(|(kind, _)| *kind == JsonExtension::Comment);
        found.map(|(_, span)| text[span].to_owned()).collect::<Vec<_>>()
    };
    let mut kept = comments(&new).into_iter().peekable();
    for comment in comments(old) {
        if kept.next_if_eq(&comment).is_none() {
            new = format!("{}\n{comment}\n", new.trim_end());
        }
    }
    new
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
    if let Some(first) = earlier.first().filter(|first| is_only_a_registration(first)).and_then(CstNode::as_object) {
        first.replace_with(as_input(wanted));
        earlier.remove(0);
    } else {
        list.append(as_input(wanted));
    }
    for item in earlier {
        remove_from_item(item);
    }
}

/// `None` when the file held nothing else.
pub fn remove(text: &str, layout: Layout) -> anyhow::Result<Option<String>> {
    let root = CstRootNode::parse(text, &JSON_OPTIONS)?;
    let Some(settings) = root.object_value() else { return Ok(Some(text.to_owned())) };
    let mut removed_any = false;
    for hooks in properties_named(&settings, "hooks") {
        let Some(events) = hooks.object_value() else { continue };
        for event in events.properties() {
            removed_any |= remove_from_event(event);
        }
        if removed_any && is_empty(&events) {
            hooks.remove();
        }
    }
    if !removed_any {
        return Ok(Some(text.to_owned()));
    }
    let new = with_comments_of(text, root.to_string());
    let rest = without_spaces(&new);
    let has_nothing_else = rest == "{}" || (layout == Layout::VersionedHandlers && rest == r#"{"version":1}"#);
    Ok(if has_nothing_else { None } else { Some(new) })
}

/// Gives whether there was a registration to remove.
fn remove_from_event(event: CstObjectProp) -> bool {
    let Some(list) = event.array_value() else { return false };
    let registered: Vec<CstNode> = list.elements().into_iter().filter(holds_registration).collect();
    if registered.is_empty() {
        return false;
    }
    for item in registered {
        remove_from_item(item);
    }
    if is_empty(&list) {
        event.remove();
    }
    true
}

/// `item` is a handler that is a registration, or a group that holds one.
fn remove_from_item(item: CstNode) {
    let Some(handlers) = handlers_of(&item) else { return item.remove() };
    for handler in handlers.elements() {
        if is_own_handler(&handler) {
            handler.remove();
        }
    }
    if is_empty(&handlers) {
        item.remove();
    }
}

fn holds_registration(item: &CstNode) -> bool {
    match handlers_of(item) {
        Some(handlers) => handlers.elements().iter().any(is_own_handler),
        None => is_own_handler(item),
    }
}

fn is_only_a_registration(item: &CstNode) -> bool {
    handlers_of(item).is_none_or(|handlers| handlers.elements().iter().all(is_own_handler))
}

fn handlers_of(group: &CstNode) -> Option<CstArray> {
    group.as_object()?.array_value("hooks")
}

fn is_own_handler(handler: &CstNode) -> bool {
    handler.to_serde_value().is_some_and(|handler| call_of(&handler).is_some())
}

fn call_of(handler: &Value) -> Option<Vec<String>> {
    let command = COMMAND_KEYS.iter().find_map(|key| handler[key].as_str())?;
    match handler["args"].as_array() {
        Some(arguments) => {
            let arguments = arguments.iter().filter_map(Value::as_str);
            registered_words(&shell_words::join([command].into_iter().chain(arguments)))
        }
        None => registered_words(command),
    }
}

/// The words of the first registration anywhere in a file's settings.
pub fn first_call(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(items) => items.iter().find_map(first_call),
        Value::Object(fields) => call_of(value).or_else(|| fields.values().find_map(first_call)),
        _ => None,
    }
}

/// Of a repeated key, a host reads the last.
fn last_or_new(object: &CstObject, key: &str, empty: CstInputValue) -> CstObjectProp {
    properties_named(object, key).pop().unwrap_or_else(|| object.append(key, empty))
}

fn properties_named(object: &CstObject, key: &str) -> Vec<CstObjectProp> {
    let mut properties = object.properties();
    properties.retain(|property| property.name().and_then(|name| name.decoded_value().ok()).as_deref() == Some(key));
    properties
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
