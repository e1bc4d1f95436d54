//! Between one edit and a list of `edits`.

use crate::json::{Json, Object};

pub const LIST: &str = "edits";
const ITEM_KEYS: [&str; 2] = ["old_string", "new_string"];
const PATH_KEYS: [&str; 2] = ["file_path", "path"];

pub fn list(input: &Object) -> Option<Vec<Object>> {
    input.get(LIST)?.as_array()?.iter().map(Json::as_object).collect()
}

/// Whether the input is a list of edits to one file, and no more.
pub fn is_list_for_one_file(input: &Object) -> bool {
    list(input).is_some() && PATH_KEYS.iter().any(|key| input.has(key)) && !ITEM_KEYS.iter().any(|key| input.has(key))
}

/// Each edit as an input of its own. An input with no edits stays as it is.
pub fn singles(input: &Object) -> Vec<Object> {
    let Some(items) = list(input).filter(|items| !items.is_empty()) else { return vec![input.clone()] };
    let mut shared = input.clone();
    shared.remove(LIST);
    let beside_the_list = ITEM_KEYS.iter().any(|key| shared.has(key)).then(|| shared.clone());
    let over_shared = |item: &Object, takes_path: bool| {
        let own = item.iter().filter(|(key, _)| takes_path || !PATH_KEYS.contains(key));
        let base: Object = shared
            .iter()
            .filter(|(key, _)| !takes_path || !PATH_KEYS.contains(key))
            .map(|(k, v)| (k.to_owned(), v.clone()))
            .collect();
        own.fold(base, |single, (key, value)| single.with(key, value.clone()))
    };
    let path = |input: &Object| PATH_KEYS.iter().find_map(|key| input.get(key).cloned());
    // Some tools edit the outer path and some the item's, so where both are given, both are judged.
    let singles = items.iter().flat_map(|item| {
        let (outer, own) = (path(&shared), path(item));
        let at_own = (own.is_some() && own != outer).then(|| over_shared(item, true));
        (outer.is_some() || own.is_none()).then(|| over_shared(item, false)).into_iter().chain(at_own)
    });
    beside_the_list.into_iter().chain(singles).collect()
}

/// One edit as a list of one. The keys that `like` has go in the item too.
pub fn wrap(mut single: Object, like: &Object) -> Object {
    let keys = ITEM_KEYS.into_iter().chain(like.iter().map(|(key, _)| key));
    let item: Object = keys.filter_map(|key| Some((key.to_owned(), single.remove(key)?))).collect();
    if item.is_empty() { single } else { single.with(LIST, vec![Json::from(item)]) }
}
