//! Applies a tool's description to an input: picks its job, splits its list, and gives it the standard keys.

use super::edits::EditKeys;
use super::spelling::{Rename, rename};
use super::{Key, Tool};
use crate::base::json::{Json, Object, Type};

impl Tool {
    /// The part of a called name that the `*` in this tool's name stands for.
    pub(super) fn text_for_star<'n>(&self, called: &'n str) -> Option<&'n str> {
        let (start, end) = self.name.split_once('*')?;
        called.strip_prefix(start)?.strip_suffix(end)
    }

    /// `same_as`, for a call by this name.
    pub fn standard_name(&self, called: &str) -> Option<String> {
        Some(self.same_as?.replace('*', self.text_for_star(called).unwrap_or_default()))
    }

    /// Whether an input asks for the job that this describes.
    pub(super) fn fits(&self, input: &Object) -> bool {
        let has_value =
            |name, wanted| value_at(input, name).is_some_and(|value| wanted == "*" || value.to_text() == wanted);
        self.when.iter().all(|&(name, wanted)| has_value(name, wanted))
    }

    /// From each key of the `same_as` tool to this tool's name for it.
    pub fn renames(&self) -> Vec<Rename<'static>> {
        let named = self.keys.iter().filter(|_| self.same_as.is_some());
        named.filter_map(|&(key, own)| Some(Rename { from: key.name_in(&[])?, to: own })).collect()
    }

    /// This tool's name for a key of the `same_as` tool.
    pub fn own_key<'k>(&self, standard: &'k str) -> &'k str {
        self.renames().iter().find(|rename| rename.from == standard).map_or(standard, |rename| rename.to)
    }

    /// The input with the keys of the `same_as` tool.
    pub(super) fn standard_input(&self, given: &Object) -> Object {
        let renames = self.renames();
        let to_standard: Vec<Rename> = renames.iter().map(|own| Rename { from: own.to, to: own.from }).collect();
        let mut input = rename(given, &to_standard);
        for Rename { from: standard, to: own } in renames {
            // Where the tool has another name for a key, the standard name means nothing to it or something else.
            match value_at(given, own) {
                Some(value) => input.set(standard, value),
                None => _ = input.remove(standard),
            }
        }
        EditKeys::of(&[]).rename_items(input, &to_standard)
    }

    /// `input` with values that have the keys of the `same_as` tool, each under this tool's name.
    pub fn with_standard_values(&self, mut input: Object, values: Object) -> Object {
        for (name, value) in EditKeys::of(&[]).rename_items(values, &self.renames()).iter() {
            match self.own_key(name) {
                own if own == name => input.set(name, value.clone()),
                own => set_at(&mut input, own, Some(value.clone())),
            }
        }
        input
    }

    /// A call of this tool that does what a call of the `same_as` tool does with `values`.
    pub fn example_input(&self, values: Object) -> Object {
        let mut input = self.with_standard_values(Object::default(), values);
        for &(name, wanted) in self.when.iter().filter(|(_, wanted)| *wanted != "*") {
            set_at(&mut input, name, Some(wanted.into()));
        }
        input
    }

    /// Whether this description, and no guess, says that the tool has a key.
    pub(super) fn lists(&self, name: &'static str) -> bool {
        self.keys.iter().any(|&(key, own)| if self.same_as.is_some() { key == Key::Named(name) } else { own == name })
    }
}

/// An input for each item of the list under `key`. An item that is an object has keys that stand beside the others.
pub fn inputs_for_items(input: &Object, key: &str) -> Option<Vec<Object>> {
    let items = list_at(input, key).filter(|items| !items.is_empty())?;
    let mut shared = input.clone();
    set_at(&mut shared, key, None);
    let mut inputs = Vec::new();
    for item in items {
        let mut input = without_nulls(&item.as_object().unwrap_or_default()).filled_from(&shared);
        if item.kind() != Type::Object {
            set_at(&mut input, key, Some(item));
        }
        inputs.push(input);
    }
    Some(inputs)
}

/// Strict function calling sends every optional key, as null.
pub fn without_nulls(input: &Object) -> Object {
    input.filtered(|_, value| value.kind() != Type::Null)
}

/// The value of a key. If there is none of that name, `a.b` is the key `b` of the object under `a`.
pub fn value_at(input: &Object, name: &str) -> Option<Json> {
    match name.split_once('.') {
        Some((outer, inner)) if !input.has(name) => value_at(&input.object(outer)?, inner),
        _ => input.given(name).cloned(),
    }
}

/// The items of a list. Models also send a list as JSON text, and tools open that.
pub fn list_at(input: &Object, name: &str) -> Option<Vec<Json>> {
    let value = value_at(input, name)?;
    value
        .as_array()
        .or_else(|| Json::from(serde_json::from_str::<serde_json::Value>(value.as_str()?.trim()).ok()?).as_array())
}

/// Sets the value that `value_at` reads, or removes it.
pub fn set_at(input: &mut Object, name: &str, value: Option<Json>) {
    if let Some((outer, inner)) = name.split_once('.').filter(|_| !input.has(name)) {
        let mut object = input.object(outer).unwrap_or_default();
        set_at(&mut object, inner, value);
        input.set(outer, object);
    } else if let Some(value) = value {
        input.set(name, value);
    } else {
        input.remove(name);
    }
}
