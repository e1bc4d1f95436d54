//! Edits a host's settings in place, to add or remove hookrun's own hooks. All else in the file stays as typed.

use anyhow::Context;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value, json};

use crate::contract::{Dialect, EventSpec, is_registration};
use crate::dialect;
use crate::document::JSON_OPTIONS;
use crate::host::Host;

pub struct Registration {
    pub dialect: &'static Dialect,
    pub rules: &'static Host,
    /// Without the event.
    pub command: String,
}

impl Registration {
    /// The host's events that some other agent has hooks for.
    pub fn events(&self) -> impl Iterator<Item = &'static EventSpec> {
        let others = || dialect::ALL.iter().filter(|other| **other != self.dialect);
        self.dialect.events.iter().filter(move |spec| others().any(|other| other.spec_for(spec.event).is_some()))
    }

    pub fn add_to(&self, text: &str) -> anyhow::Result<String> {
        let root = CstRootNode::parse(text, &JSON_OPTIONS)?;
        let settings = root.object_value_or_create().context("it does not hold an object")?;
        settings.object_value_or_create("hooks").context("its `hooks` is not an object")?;
        // Of a repeated key, the host reads the last.
        let hooks =
            last(&settings, "hooks").and_then(|hooks| hooks.object_value()).context("its `hooks` is not an object")?;
        for spec in self.events() {
            let groups =
                last(&hooks, spec.name).unwrap_or_else(|| hooks.append(spec.name, CstInputValue::Array(Vec::new())));
            let groups = groups.array_value().with_context(|| format!("its `{}` is not a list", spec.name))?;
            let wanted = self.group(spec);
            let registered: Vec<_> = groups
                .elements()
                .into_iter()
                .filter(|group| handlers(group).is_some_and(|list| !own(&list).is_empty()))
                .collect();
            // One that a matcher narrows or that is async would not guard, so anything but the exact group goes.
            if !matches!(registered.as_slice(), [group] if group.to_serde_value().as_ref() == Some(&wanted)) {
                groups.append(as_input(wanted));
                remove_each(registered, remove_group);
            }
        }
        Ok(root.to_string())
    }

    fn group(&self, spec: &EventSpec) -> Value {
        // Written out, because `fire --host` counts on it.
        let timeout = self.dialect.default_timeout(spec).as_secs_f64() * self.dialect.schema.timeouts.units_per_second;
        let timeout = if timeout.fract() == 0.0 { json!(timeout as u64) } else { json!(timeout) };
        // The event is named so that a payload that cannot be read still gets an answer of the right form.
        let mut handler =
            json!({"type": "command", "command": format!("{} {}", self.command, spec.name), "timeout": timeout});
        for (key, value) in self.rules.gate_fields.iter().filter(|_| spec.event.is_gate()) {
            handler[key] = json!(value);
        }
        json!({"hooks": [handler]})
    }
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

/// `None` when the file held nothing else.
pub fn remove_from(text: &str) -> anyhow::Result<Option<String>> {
    let root = CstRootNode::parse(text, &JSON_OPTIONS)?;
    for hooks in root.object_value().iter().flat_map(|settings| all(settings, "hooks")) {
        let events = hooks.object_value().map(|events| events.properties()).unwrap_or_default();
        if remove_each(events, remove_event) && hooks.value().is_some_and(|events| is_empty(&events)) {
            hooks.remove();
        }
    }
    let left = root.to_string();
    Ok((left == text || !is_empty(&left)).then_some(left))
}

fn remove_event(event: CstObjectProp) -> bool {
    let groups = event.array_value().map(|groups| groups.elements()).unwrap_or_default();
    let any = remove_each(groups, remove_group);
    if any && event.value().is_some_and(|groups| is_empty(&groups)) {
        event.remove();
    }
    any
}

fn remove_group(group: CstNode) -> bool {
    let Some(list) = handlers(&group) else { return false };
    let any = own(&list).into_iter().map(CstObject::remove).count() > 0;
    if any && is_empty(&list) {
        group.remove();
    }
    any
}

/// Whether anything was removed from any of them.
fn remove_each<T>(items: Vec<T>, remove: fn(T) -> bool) -> bool {
    items.into_iter().map(remove).filter(|removed| *removed).count() > 0
}

/// Nothing but its brackets: a comment is content.
fn is_empty(node: &impl ToString) -> bool {
    node.to_string().chars().filter(|c| !c.is_whitespace()).count() == 2
}

fn all(object: &CstObject, key: &str) -> Vec<CstObjectProp> {
    let has_key =
        |property: &CstObjectProp| property.name().is_some_and(|name| name.decoded_value().is_ok_and(|n| n == key));
    object.properties().into_iter().filter(has_key).collect()
}

fn last(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    all(object, key).pop()
}

fn handlers(group: &CstNode) -> Option<CstArray> {
    group.as_object()?.array_value("hooks")
}

fn command(handler: &CstObject) -> Option<String> {
    handler.get("command")?.value()?.as_string_lit()?.decoded_value().ok()
}

fn own(handlers: &CstArray) -> Vec<CstObject> {
    let objects = handlers.elements().into_iter().filter_map(|handler| handler.as_object());
    objects.filter(|handler| command(handler).is_some_and(|command| is_registration(&command))).collect()
}
