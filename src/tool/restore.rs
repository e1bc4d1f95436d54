//! A hook's rewrite back into the caller's input.
//!
//! Only what the hook changed is carried back. All else stays as the caller wrote it: the spelling of a path, a key
//! that is null, and the keys that the hook was not shown or that its own agent's tool does not have.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::command::with_folder_replaced;
use super::edits::EditKeys;
use super::operation::Operation;
use super::spelling::{rename, renames};
use super::standard_input::{list_at, set_at, value_at};
use super::{Form, Key, Kind, Part, Tool, ToolCall, patch};
use crate::base::json::{Json, Object};

/// What a hook changed, by the operation's names for its keys.
struct KeyChanges {
    values: Object,
    removed: HashSet<String>,
}

impl ToolCall {
    /// A rewrite of `part` as a new input for the whole call. An error says why there is none.
    ///
    /// `known_keys` are all the keys that the tool of the hook's agent has, where that is known.
    pub fn restore(&self, part: &Part, rewrite: Json, known_keys: Option<&[&str]>) -> Result<Json, String> {
        if rewrite == part.input {
            return Ok(self.input.clone());
        }
        let cannot = || format!("rewrote this {} call, and the rewrite cannot be given back in its form", self.name);
        let operation = part.way_back.and_then(|index| self.operations.get(index)).ok_or_else(cannot)?;
        let Some(described) = self.described else { return Ok(rewrite) };
        let (shown, rewrite) = match (part.tool, part.input.as_object(), rewrite.as_object()) {
            (Some(tool), ..) if operation.kind == Kind::Patch => {
                let restored = operation.restore_patch(tool, &rewrite).ok_or_else(cannot)?;
                let Some(restored) = restored.as_object() else { return Ok(restored) };
                (operation.object(), restored)
            }
            (Some(tool), Some(shown), Some(mut rewrite)) if operation.kind != Kind::Other => {
                if known_keys.is_some() || part.name != self.name {
                    rewrite = rewrite.filled_from(&foreign_values(&shown, tool, known_keys.unwrap_or_default()));
                }
                let in_own_keys = |input| operation.in_own_keys(tool, input).ok_or_else(cannot);
                (in_own_keys(shown)?, in_own_keys(rewrite)?)
            }
            (tool, Some(shown), Some(rewrite)) => {
                let in_standard_keys = |input: Object| tool.map_or(input.clone(), |tool| tool.standard_input(&input));
                (in_standard_keys(shown), in_standard_keys(rewrite))
            }
            _ => return Ok(rewrite),
        };
        let mut changes = KeyChanges::between(&shown, &rewrite);
        // Hooks are shown a delete as a write of no text, and the tool takes none.
        if matches!(operation.form, Form::NoContent | Form::Move) {
            changes.values.remove(operation.key(Key::Content).unwrap_or_default());
        }
        if let (Kind::Shell, Some(workspace)) = (operation.kind, &self.places.workspace)
            && let Some(line) = changes.values.text(operation.command_name())
            && let Some(line) = with_folder_replaced(&line, &self.places.root, workspace)
        {
            changes.values.set(operation.command_name(), line);
        }
        changes.values = operation.with_callers_command(changes.values).ok_or_else(cannot)?;
        changes.values = self.with_callers_paths(operation, described, changes.values)?;
        Ok(self.with_changes(operation, described, changes).into())
    }

    /// The other way of `Operation::with_real_paths`.
    fn with_callers_paths(&self, operation: &Operation, described: &Tool, values: Object) -> Result<Object, String> {
        let places = &self.places;
        let workspace = if described.paths_from_project { Some(Path::new("/")) } else { places.workspace.as_deref() };
        let Some(workspace) = workspace else { return Ok(values) };
        let mut outside = None;
        let mut values = operation.map_paths(values, &mut |path| {
            let Ok(inside) = places.absolute(path).strip_prefix(&places.root).map(Path::to_owned) else {
                outside = Some(path.to_owned());
                return None;
            };
            Some(PathBuf::from(workspace.join(inside).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
        });
        if !described.paths_from_project {
            return Ok(values);
        }
        if let Some(path) = outside {
            return Err(format!("rewrote the path to {path}, and {} reaches only the project", self.name));
        }
        // The hook saw a pattern that starts at the root without its slash.
        let given = described.standard_input(&self.input.as_object().unwrap_or_default());
        if operation.glob_from_root(&given).is_some_and(|pattern| pattern.starts_with('/')) {
            let pattern = values.text("pattern").or(operation.text(Key::PATTERN)).unwrap_or_default();
            let slash = if values.has("path") { "" } else { "/" };
            values.set("pattern", format!("{slash}{}", pattern.trim_start_matches('/')));
        }
        Ok(values)
    }

    fn with_changes(&self, operation: &Operation, described: &Tool, changes: KeyChanges) -> Object {
        let given = self.input.as_object().unwrap_or_default();
        let (Some(index), Some(key)) = (operation.item, described.each) else {
            return changes.apply(&given, described);
        };
        let mut items = list_at(&given, key).unwrap_or_default();
        let Some(item) = items.get_mut(index) else { return given };
        let mut input = given.clone();
        if let Some(object) = item.as_object() {
            *item = changes.apply(&object, described).into();
        } else {
            set_at(&mut input, key, Some(item.clone()));
            input = changes.apply(&input, described);
            *item = value_at(&input, key).unwrap_or_else(Json::null);
        }
        set_at(&mut input, key, Some(items.into()));
        input
    }
}

/// What was only passed through to a hook. One that leaves these out of its rewrite never meant to drop them.
fn foreign_values(shown: &Object, tool: &Tool, known_keys: &[&str]) -> Object {
    let is_its_own = |name: &str| {
        let is_listed = known_keys.contains(&name) || tool.keys.iter().any(|(_, own)| *own == name);
        let is_commands_folder = tool.kind == Kind::Shell && tool.key(Key::Folder) == Some(name);
        (is_listed && !is_commands_folder) || tool.key(Key::EDITS) == Some(name)
    };
    shown.filtered(|name, _| !is_its_own(name))
}

impl KeyChanges {
    fn between(shown: &Object, rewrite: &Object) -> Self {
        Self {
            values: rewrite.filtered(|name, value| shown.get(name) != Some(value)),
            removed: shown.iter().filter(|(name, _)| !rewrite.has(name)).map(|(name, _)| name.to_owned()).collect(),
        }
    }

    fn apply(self, given: &Object, described: &Tool) -> Object {
        let removed: HashSet<&str> = self.removed.iter().map(|name| described.own_key(name)).collect();
        let mut input = Object::default();
        for (name, value) in given.iter().filter(|(name, _)| !removed.contains(name)) {
            input.set(name, value.clone());
        }
        for nested in described.renames().iter().filter(|rename| removed.contains(rename.to)) {
            set_at(&mut input, nested.to, None);
        }
        described.with_standard_values(input, self.values)
    }
}

impl Operation {
    /// An input of the dialect's `tool` with this operation's keys. `None` when those cannot express it.
    fn in_own_keys(&self, tool: &Tool, input: Object) -> Option<Object> {
        let renames = renames(tool.keys, &self.keys);
        if tool.kind != Kind::Edit {
            return Some(rename(&input, &renames));
        }
        let (tools_keys, own_keys) = (EditKeys::of(tool.keys), EditKeys::of(&self.keys));
        let own_items = own_keys.items(&self.object()).unwrap_or_default();
        let is_list = tools_keys.items(&input).is_some_and(|items| !items.is_empty());
        match (own_items.first(), is_list) {
            (Some(item), false) => Some(own_keys.wrap(rename(&input, &renames), item)),
            (None, true) => match tools_keys.singles(&input).as_slice() {
                [single] => Some(rename(single, &renames)),
                _ => None,
            },
            _ => Some(rename(&tools_keys.rename_items(input, &renames), &renames)),
        }
    }

    fn restore_patch(&self, tool: &Tool, rewrite: &Json) -> Option<Json> {
        let text = match tool.key(Key::Patch) {
            Some(name) => rewrite.as_object()?.get(name)?.clone(),
            None => rewrite.clone(),
        };
        let Some(given) = self.input.as_object() else { return Some(text) };
        let name = self.patch_name()?;
        let value = match given.get(&name).and_then(Json::as_array) {
            Some(words) => {
                let replace = |word: Json| if patch::is_in(&word) { text.clone() } else { word };
                words.into_iter().map(replace).collect::<Vec<_>>().into()
            }
            None => text,
        };
        Some(given.with(&name, value).into())
    }
}
