//! Reads patches file by file, in the `*** Begin Patch` form and as unified diffs, and writes the first form.

mod envelope;
mod folder;
mod unified;

use envelope::Headers;
pub use envelope::{removals, write};

use crate::base::json::{Json, Type};

/// What a patch does to one file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PatchedFile {
    pub path: String,
    /// The lines that go, with their context. `None` when the whole file is written or deleted.
    pub old: Option<String>,
    pub new: String,
}

impl PatchedFile {
    pub fn whole_file(path: String) -> Self {
        Self { path, old: None, new: String::new() }
    }

    fn edit(path: String) -> Self {
        Self { path, old: Some(String::new()), new: String::new() }
    }

    /// Adds a line of a hunk. An empty one is context whose space an editor has trimmed.
    fn add_line(&mut self, line: &str) {
        let (mark, text) = if line.is_empty() { (" ", "") } else { line.split_at_checked(1).unwrap_or_default() };
        if let (Some(old), " " | "-") = (&mut self.old, mark) {
            old.extend([text, "\n"]);
        }
        if mark == "+" || (mark == " " && self.old.is_some()) {
            self.new.extend([text, "\n"]);
        }
    }
}

pub fn changes(patch: &str) -> Vec<PatchedFile> {
    in_its_folder(changes_as_written(patch, Headers::Trimmed), patch)
}

fn changes_as_written(patch: &str, headers: Headers) -> Vec<PatchedFile> {
    let mut changes = envelope::changes(patch, headers);
    // A line of one form can be a line of text in the other, and must not hide that form's files.
    if changes.is_empty() || !patch.trim_start().starts_with(envelope::BEGIN) {
        changes.extend(unified::changes(patch));
    }
    changes
}

fn in_its_folder(mut changes: Vec<PatchedFile>, patch: &str) -> Vec<PatchedFile> {
    if let Some(folder) = folder::folder_of(patch).filter(|folder| !folder.as_os_str().is_empty()) {
        for change in &mut changes {
            change.path = folder.join(&change.path).to_string_lossy().into_owned();
        }
    }
    changes
}

/// Whether a patch in a tool's input is applied in a folder that its text does not show, as after `cd "$folder"`.
pub fn has_unknown_folder(input: &Json) -> bool {
    texts_in(input).iter().any(|text| folder::folder_of(&text.to_text()).is_none())
}

/// The changes of every patch in a tool's input: the input itself, a value under any key, or a word of a list.
pub fn changes_in(input: &Json) -> Vec<PatchedFile> {
    texts_in(input).iter().flat_map(|text| changes(&text.to_text())).collect()
}

/// Like `changes_in`, in every way that some tool reads a patch. Some skip a `cd` before it, as they do all such text.
pub fn changes_in_every_reading(input: &Json) -> Vec<PatchedFile> {
    let mut all = Vec::new();
    for text in texts_in(input).iter().map(Json::to_text) {
        let written = changes_as_written(&text, Headers::Untrimmed);
        all.extend(in_its_folder(written.clone(), &text));
        all.extend(written);
        all.extend(envelope::changes(&text, Headers::Unindented));
    }
    all
}

/// The changes of hunks that have no header, and whose file is named beside them. With no hunk, the file is deleted.
pub fn changes_at(path: &str, destination: Option<String>, hunks: &str) -> Vec<PatchedFile> {
    let is_edit = hunks.lines().any(|line| !line.starts_with('+'));
    let source = destination.is_some().then(|| PatchedFile::whole_file(path.to_owned()));
    let path = destination.unwrap_or_else(|| path.to_owned());
    let mut change = if is_edit { PatchedFile::edit(path) } else { PatchedFile::whole_file(path) };
    for line in hunks.lines() {
        change.add_line(line);
    }
    source.into_iter().chain([change]).chain(changes(hunks)).collect()
}

/// Whether a value holds a patch in which a file is found.
pub fn is_in(value: &Json) -> bool {
    texts_in(value).iter().any(|text| !changes(&text.to_text()).is_empty())
}

/// The patch in a list such as `["apply_patch", PATCH]`, else the value itself.
pub fn text_of(value: &Json) -> Json {
    let words = value.as_array().unwrap_or_default();
    words.into_iter().find(is_in).unwrap_or_else(|| value.clone())
}

pub fn texts_in(input: &Json) -> Vec<Json> {
    let values = match input.as_object() {
        Some(object) => object.iter().map(|(_, value)| value.clone()).collect(),
        None => vec![input.clone()],
    };
    let items = values.into_iter().flat_map(|value| value.as_array().unwrap_or_else(|| vec![value]));
    items.filter(|item| item.kind() == Type::String).collect()
}

/// Reads any text as a patch, and checks that writing its changes loses no file.
#[cfg(fuzzing)]
pub fn fuzz_patch(text: &str) {
    let found = changes(text);
    assert!(changes(&write(&found)).len() >= found.len());
}

#[cfg(test)]
mod tests;
