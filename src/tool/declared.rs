//! A tool that the caller's profile declares, and its calls as calls of the standard tool that does the same job.

use std::path::{Component, Path, PathBuf};

use super::Places;
use super::edits::EditKeys;
use super::spelling::{Rename, rename};
use crate::base::json::{Json, Object};

/// The keys under which the standard tools take a path.
const PATH_NAMES: [&str; 3] = ["file_path", "notebook_path", "path"];
/// The list whose items may each have a path of their own.
const EDITS: &str = "edits";
/// The keys of a `Glob` call.
const PATTERN: &str = "pattern";
const FOLDER: &str = "path";

#[derive(Debug)]
pub struct DeclaredTool {
    pub name: String,
    /// The standard tool that does the same job. Without one, the tool is never translated.
    pub standard_name: Option<String>,
    /// Each standard key with this tool's name for it.
    pub keys: Vec<(String, String)>,
    /// Whether every path starts at the project's root, so that `/src/a` is inside the project.
    pub paths_from_project: bool,
}

impl DeclaredTool {
    pub(super) fn own_key<'a>(&'a self, standard: &'a str) -> &'a str {
        self.keys.iter().find(|(name, _)| name == standard).map_or(standard, |(_, own)| own)
    }

    /// This tool's name for a key that a person gave in either spelling.
    pub fn key_meant_by<'a>(&'a self, key: &'a str) -> &'a str {
        if self.keys.iter().any(|(_, own)| own == key) { key } else { self.own_key(key) }
    }

    /// An input with this tool's keys in place of the standard ones.
    pub fn with_own_keys(&self, input: Object) -> Object {
        let renames: Vec<Rename> = self.keys.iter().map(|(standard, own)| Rename { from: standard, to: own }).collect();
        rename(&EditKeys::of(&[]).rename_items(input, &renames), &renames)
    }

    /// The caller's input with the standard keys and with real paths.
    pub(super) fn standard_input(&self, input: &Json, places: &Places) -> Json {
        let Some(mut input) = input.as_object() else { return input.clone() };
        for name in self.shadowed_keys() {
            input.remove(name);
        }
        let renames: Vec<Rename> = self.keys.iter().map(|(standard, own)| Rename { from: own, to: standard }).collect();
        let mut input = EditKeys::of(&[]).rename_items(rename(&input, &renames), &renames);
        if self.paths_from_project {
            if let Some(pattern) = self.glob_from_root(input.text(PATTERN), input.has(FOLDER)) {
                // The root is not put into the pattern, where a `[` in its name would be a wildcard.
                input = input.with(PATTERN, pattern.trim_start_matches('/')).with(FOLDER, "/");
            }
            input = with_real_paths(input, places);
            if let Some(items) = EditKeys::of(&[]).items(&input) {
                let items: Vec<Json> = items.into_iter().map(|item| with_real_paths(item, places).into()).collect();
                input.set(EDITS, items);
            }
        }
        input.into()
    }

    /// A rewrite with the standard keys, as an input for this tool. `given` is the input that was rewritten.
    pub(super) fn own_input(&self, rewrite: Json, given: &Json, places: &Places) -> Result<Json, String> {
        let Some(mut rewrite) = rewrite.as_object() else { return Ok(rewrite) };
        let given = given.as_object().unwrap_or_default();
        if self.paths_from_project {
            self.take_project_out_of_paths(&mut rewrite, &given, places)?;
            self.restore_glob(&mut rewrite, &given);
            if let Some(mut items) = EditKeys::of(&[]).items(&rewrite) {
                for item in &mut items {
                    self.take_project_out_of_paths(item, &Object::default(), places)?;
                }
                rewrite.set(EDITS, items.into_iter().map(Json::from).collect::<Vec<_>>());
            }
        }
        let mut own = self.with_own_keys(rewrite);
        for name in self.shadowed_keys() {
            own = own.with_some(name, given.get(name).cloned());
        }
        Ok(own.into())
    }

    /// The pattern of a `Glob` call, if it starts at the project's root and not in a folder that the call names.
    fn glob_from_root(&self, pattern: Option<String>, names_folder: bool) -> Option<String> {
        let is_glob = self.standard_name.as_deref() == Some("Glob");
        pattern.filter(|pattern| is_glob && (pattern.starts_with('/') || !names_folder))
    }

    /// Gives a rewritten `Glob` call that still starts at the root the form in which the caller wrote it.
    fn restore_glob(&self, rewrite: &mut Object, given: &Object) {
        let given_folder = given.get(self.own_key(FOLDER));
        let Some(as_given) = self.glob_from_root(given.text(self.own_key(PATTERN)), given_folder.is_some()) else {
            return;
        };
        if rewrite.text(FOLDER).as_deref() != Some("/") {
            return;
        }
        rewrite.remove(FOLDER);
        if let Some(folder) = given_folder {
            rewrite.set(FOLDER, folder.clone());
        }
        if let Some(pattern) = rewrite.text(PATTERN)
            && as_given.starts_with('/')
        {
            rewrite.set(PATTERN, format!("/{}", pattern.trim_start_matches('/')));
        }
    }

    /// Standard names that mean nothing, or something else, to this tool. A guard must not read them.
    fn shadowed_keys(&self) -> impl Iterator<Item = &str> {
        let is_renamed_too = |name: &&str| self.keys.iter().any(|(_, own)| own == name);
        self.keys.iter().map(|(standard, _)| standard.as_str()).filter(move |name| !is_renamed_too(name))
    }

    fn take_project_out_of_paths(&self, rewrite: &mut Object, given: &Object, places: &Places) -> Result<(), String> {
        for name in PATH_NAMES {
            let Some(path) = rewrite.text(name) else { continue };
            let real = places.absolute(&path);
            let as_given = given.text(self.own_key(name));
            let is_unchanged = |given: &String| crate::base::model::normalize(&below(&places.root, given)) == real;
            if let Some(as_given) = as_given.filter(is_unchanged) {
                rewrite.set(name, as_given);
                continue;
            }
            let Ok(inside) = real.strip_prefix(&places.root) else {
                return Err(format!("rewrote the path to {path}, and {} reaches only the project", self.name));
            };
            let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
            rewrite.set(name, format!("/{}", names.join("/")));
        }
        Ok(())
    }
}

/// An empty path stays, so that the call counts as one without a path.
fn with_real_paths(mut input: Object, places: &Places) -> Object {
    let real = |path: &Json| match path.as_str() {
        Some(text) if !text.is_empty() => below(&places.root, &text).as_path().into(),
        _ => path.clone(),
    };
    for name in PATH_NAMES {
        let Some(given) = input.get(name) else { continue };
        let value = match given.as_array() {
            Some(paths) => paths.iter().map(real).collect::<Vec<Json>>().into(),
            None => real(given),
        };
        input.set(name, value);
    }
    input
}

/// `path` below `root`, whether or not it starts with a slash.
fn below(root: &Path, path: &str) -> PathBuf {
    let names = Path::new(path).components().filter(|name| !matches!(name, Component::Prefix(_) | Component::RootDir));
    root.components().chain(names).collect()
}
