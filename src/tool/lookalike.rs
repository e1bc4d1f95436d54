//! Guesses from its keys whether an unknown tool does a job that people guard.

use super::{Key, Tool, patch, same_as};
use crate::base::json::{Json, Type};
use crate::base::model::text::is_spelt_like;

// Names in lower case, without `_` and `-`.
const COMMANDS: [&str; 5] = ["command", "cmd", "argv", "commandline", "shellcommand"];
const PATHS: [&str; 7] = ["filepath", "path", "file", "filename", "targetfile", "absolutepath", "notebookpath"];
const CONTENTS: [&str; 6] = ["content", "contents", "text", "filetext", "filecontent", "codecontent"];
const OLD_TEXTS: [&str; 4] = ["oldstring", "oldstr", "oldtext", "targetcontent"];
const NEW_TEXTS: [&str; 5] = ["newstring", "newstr", "newtext", "replacementcontent", "newsource"];
const PATCHES: [&str; 4] = ["patch", "patchtext", "diff", "input"];

/// What a profile would say of the tool.
pub fn by_keys(name: &str, input: &Json) -> Option<Tool> {
    let object = input.as_object().unwrap_or_default();
    let key_among = |wanted: &[&str]| {
        let mut texts = object.iter().filter(|(_, value)| matches!(value.kind(), Type::String | Type::Array));
        texts.find(|(key, _)| wanted.iter().any(|known| is_spelt_like(known, key))).map(|(key, _)| key)
    };
    let (path, old, new) = (key_among(&PATHS), key_among(&OLD_TEXTS), key_among(&NEW_TEXTS));
    let (standard_name, keys) = if path.is_some() && old.or(new).or(key_among(&["edits"])).is_some() {
        let tool = if object.has("edits") { "MultiEdit" } else { "Edit" };
        (tool, vec![("file_path", path), ("old_string", old), ("new_string", new)])
    } else if path.is_some() && key_among(&CONTENTS).is_some() {
        ("Write", vec![("file_path", path), ("content", key_among(&CONTENTS))])
    } else if (input.kind() == Type::String || key_among(&PATCHES).is_some()) && patch::is_in(input) {
        ("apply_patch", vec![("command", key_among(&PATCHES))])
    } else {
        ("Bash", vec![("command", Some(key_among(&COMMANDS)?))])
    };
    let leaked = |text: &str| &*text.to_owned().leak();
    let keys = keys.into_iter().filter_map(|(standard, own)| Some((Key::Named(standard), leaked(own?))));
    Some(same_as(standard_name, leaked(name), keys.collect::<Vec<_>>().leak()))
}
