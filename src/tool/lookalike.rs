//! Guesses from its keys whether an unknown tool does a job that people guard.

use super::{Kind, patch};
use crate::base::json::{Json, Type};

// Names in lower case, without `_` and `-`.
const COMMANDS: [&str; 5] = ["command", "cmd", "argv", "commandline", "shellcommand"];
const PATHS: [&str; 7] = ["filepath", "path", "file", "filename", "targetfile", "absolutepath", "notebookpath"];
const CONTENTS: [&str; 6] = ["content", "contents", "text", "filetext", "filecontent", "codecontent"];
const EDITS: [&str; 9] =
    ["oldstring", "newstring", "oldstr", "newstr", "oldtext", "newtext", "edits", "replacementcontent", "newsource"];
const PATCHES: [&str; 4] = ["patch", "patchtext", "diff", "input"];

pub fn kind_by_keys(input: &Json) -> Option<Kind> {
    let Some(object) = input.as_object() else { return patch::is_in(input).then_some(Kind::Patch) };
    let mut names = Vec::new();
    for (name, value) in object.iter() {
        if matches!(value.kind(), Type::String | Type::Array) {
            names.push(name.replace(['_', '-'], "").to_lowercase());
        }
    }
    let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&name.as_str()));
    if has(&PATHS) && has(&EDITS) {
        Some(Kind::Edit)
    } else if has(&PATHS) && has(&CONTENTS) {
        Some(Kind::Write)
    } else if has(&PATCHES) && patch::is_in(input) {
        Some(Kind::Patch)
    } else if has(&COMMANDS) {
        Some(Kind::Shell)
    } else {
        None
    }
}
