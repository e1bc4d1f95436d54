//! Between one edit and a list of `edits`.

use super::Key;
use super::spelling::{Rename, rename};
use crate::base::json::{Json, Object};

/// An item of a list may name its file with either of these, whatever the tool calls the outer one.
const ITEM_PATH_NAMES: [&str; 2] = ["file_path", "path"];

/// The names that an edit tool has for its keys.
pub struct EditKeys {
    list: &'static str,
    path: &'static str,
    texts: [&'static str; 2],
}

impl EditKeys {
    pub fn of(keys: &[(Key, &'static str)]) -> Self {
        let name = |key: Key, usual| key.name_in(keys).unwrap_or(usual);
        Self {
            list: name(Key::EDITS, "edits"),
            path: name(Key::Path, "file_path"),
            texts: [name(Key::Old, "old_string"), name(Key::New, "new_string")],
        }
    }

    /// The items of the list, when there is one and all its items are objects.
    pub fn items(&self, input: &Object) -> Option<Vec<Object>> {
        input.get(self.list)?.as_array()?.iter().map(Json::as_object).collect()
    }

    /// Whether the input is a list of edits to one file, and no more.
    pub fn is_list_for_one_file(&self, input: &Object) -> bool {
        let Some(items) = self.items(input) else { return false };
        input.has(self.path) && !self.has_text(input) && items.iter().all(|item| self.item_path(item).is_none())
    }

    /// Each edit as an input of its own. An input with no edits stays as it is.
    pub fn singles(&self, input: &Object) -> Vec<Object> {
        let items = self.items(input).unwrap_or_default();
        if items.is_empty() {
            return vec![input.clone()];
        }
        let mut shared = input.clone();
        shared.remove(self.list);
        let outer_path = shared.get(self.path).cloned();

        let mut singles = Vec::new();
        if self.has_text(&shared) {
            singles.push(shared.clone());
        }
        for mut item in items {
            let own_path = self.item_path(&item);
            for name in ITEM_PATH_NAMES.into_iter().chain([self.path]) {
                item.remove(name);
            }
            let single =
                Object::default().with_some(self.path, outer_path.clone()).filled_from(&item).filled_from(&shared);
            // Some tools edit the outer path and some the item's, so where both are given, both are judged.
            match own_path {
                Some(path) if outer_path.is_none() => singles.push(single.with(self.path, path)),
                Some(path) if outer_path.as_ref() != Some(&path) => {
                    singles.push(single.clone());
                    singles.push(single.with(self.path, path));
                }
                _ => singles.push(single),
            }
        }
        singles
    }

    /// One edit as a list of one. The keys that `like` has go in the item too.
    pub fn wrap(&self, single: Object, like: &Object) -> Object {
        let is_in_item = |name: &str| self.texts.contains(&name) || like.has(name);
        let item = single.filtered(|name, _| is_in_item(name));
        if item.is_empty() {
            return single;
        }
        single.filtered(|name, _| !is_in_item(name)).with(self.list, vec![Json::from(item)])
    }

    /// Renames the keys of each item of the list.
    pub fn rename_items(&self, input: Object, renames: &[Rename]) -> Object {
        let items = self.items(&input).unwrap_or_default();
        if !items.iter().any(|item| renames.iter().any(|rename| item.has(rename.from))) {
            return input;
        }
        let renamed: Vec<Json> = items.iter().map(|item| rename(item, renames).into()).collect();
        input.with(self.list, renamed)
    }

    fn has_text(&self, input: &Object) -> bool {
        self.texts.iter().any(|name| input.has(name))
    }

    fn item_path(&self, item: &Object) -> Option<Json> {
        [self.path].iter().chain(&ITEM_PATH_NAMES).find_map(|name| item.get(name)).cloned()
    }
}
