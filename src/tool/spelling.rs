//! Renames the keys of an input from one spelling to another.

use super::Key;
use crate::base::json::Object;

#[derive(Clone, Copy)]
pub struct Rename<'a> {
    pub from: &'a str,
    pub to: &'a str,
}

/// The keys that both lists have and spell differently.
pub fn renames(from: &[(Key, &'static str)], to: &[(Key, &'static str)]) -> Vec<Rename<'static>> {
    let mut renames = Vec::new();
    for (key, _) in from.iter().chain(to) {
        if let (Some(from), Some(to)) = (key.name_in(from), key.name_in(to))
            && from != to
        {
            renames.push(Rename { from, to });
        }
    }
    renames
}

/// A renamed key replaces one that had its new name.
pub fn rename(input: &Object, renames: &[Rename]) -> Object {
    let used: Vec<&Rename> = renames.iter().filter(|rename| input.has(rename.from)).collect();
    let mut entries = Vec::new();
    for (name, value) in input.iter() {
        if let Some(rename) = used.iter().find(|rename| rename.from == name) {
            entries.push((rename.to.to_owned(), value.clone()));
        } else if !used.iter().any(|rename| rename.to == name) {
            entries.push((name.to_owned(), value.clone()));
        }
    }
    entries.into_iter().collect()
}
