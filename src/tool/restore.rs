//! A hook's rewrite back into the caller's spelling.

use super::edits::EditKeys;
use super::known::KnownCall;
use super::spelling::{rename, renames};
use super::{Form, Key, Kind, Part, Tool, patch};
use crate::base::json::{Json, Object};

impl KnownCall {
    /// `None` when the caller's tool cannot express the rewrite.
    pub fn restore(&self, part: &Part, rewrite: Json) -> Option<Json> {
        let Some(tool) = part.tool else { return self.restore_path_only(part, rewrite) };
        if tool.kind == Kind::Patch {
            return self.restore_patch(tool, &rewrite);
        }
        let Some(rewrite) = rewrite.as_object() else { return Some(rewrite) };
        let mut restored = match tool.kind {
            Kind::Edit => self.restore_edit(tool, rewrite)?,
            _ => rename(&rewrite, &renames(tool.keys, &self.spelling.0)),
        };
        if tool.kind == Kind::Shell {
            restored = self.with_callers_command(restored, part);
        }
        let shown_path = tool.kind.path_key().and_then(|key| part.value(key));
        Some(self.with_callers_path(restored, shown_path).into())
    }

    /// The dialect has no such tool, so the hook saw the caller's own keys.
    fn restore_path_only(&self, part: &Part, rewrite: Json) -> Option<Json> {
        let shown_path = part.get(self.path_name()?);
        Some(self.with_callers_path(rewrite.as_object()?, shown_path).into())
    }

    /// A path that the hook left as it was shown goes back as the caller wrote it.
    fn with_callers_path(&self, restored: Object, shown_path: Option<Json>) -> Object {
        match self.path_name() {
            Some(name) if restored.get(name) == shown_path.as_ref() => {
                restored.with_some(name, self.object().get(name).cloned())
            }
            _ => restored,
        }
    }

    fn restore_edit(&self, tool: &Tool, rewrite: Object) -> Option<Object> {
        let given = self.object();
        let tools_keys = EditKeys::of(tool.keys);
        let callers_keys = EditKeys::of(&self.spelling.0);
        let renames = renames(tool.keys, &self.spelling.0);
        let callers_items = callers_keys.items(&given).unwrap_or_default();
        let is_list = tools_keys.items(&rewrite).is_some_and(|items| !items.is_empty());

        let mut restored = match (callers_items.first(), is_list) {
            (Some(item), false) => callers_keys.wrap(rename(&rewrite, &renames), item),
            (None, true) => match tools_keys.singles(&rewrite).as_slice() {
                [single] => rename(single, &renames),
                _ => return None,
            },
            _ => rename(&tools_keys.rename_items(rewrite, &renames), &renames),
        };
        if self.form == Form::Notebook
            && let Some(old) = self.spelling.name(Key::Old).filter(|old| !given.has(old))
        {
            restored.remove(old);
        }
        Some(restored)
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
