//! Small helpers that several agents' files need.

pub mod mcp;
pub mod plugin;
pub mod reply;
pub mod usual;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::document::Document;
use crate::base::json::{Json, Object};
use crate::base::model::{Answer, Verdict};
use crate::contract::Files;
use crate::tool::result_text;

/// The items of a list, or any other value as a list of one.
pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        single => std::slice::from_ref(single),
    }
}

/// An MCP tool's result as MCP's own list of content blocks, whichever agent's shape it came in.
pub fn content_blocks(result: &Json) -> Json {
    let inner = result.as_object().and_then(|object| object.given("content").cloned());
    let list = inner.as_ref().unwrap_or(result);
    let is_block = |item: &Json| item.as_object().is_some_and(|block| block.has("type"));
    if list.as_array().is_some_and(|items| items.iter().all(is_block)) {
        return list.clone();
    }
    text_blocks(result_text(result))
}

pub fn text_blocks(text: Json) -> Json {
    vec![Object::default().with("type", "text").with("text", text).into()].into()
}

/// The text of a prompt that is a list of parts, some of which may be images.
pub fn text_of_parts(parts: &Json) -> Option<Json> {
    let texts: Vec<String> = parts.as_array()?.iter().filter_map(|part| part.as_object()?.text("text")).collect();
    Some(texts.join("\n").into())
}

/// An answer in which the reason of a block takes the place of the tool's result.
pub fn with_reason_as_result(mut answer: Answer) -> Answer {
    if answer.verdict == Verdict::Deny {
        answer.result = answer.reason.as_deref().map(Json::from);
    }
    answer
}

/// Mentions each plugin below a folder whose hooks its agent runs and hookrun does not load.
pub fn mention_plugins(files: &mut dyn Files, folder: &Path, agent: &str) {
    // As in `cache/MARKETPLACE/PLUGIN/VERSION/hooks/hooks.json`.
    const DEEPEST: usize = 6;
    for path in files.files_below(folder, "json", DEEPEST) {
        if path.ends_with("hooks.json") {
            let message = format!("hookrun does not load the hooks of {agent}'s plugins");
            files.mention(&path, &message, &format!("Leave them to {agent}, or name the file with --config"));
        }
    }
}

/// Mentions each skill or subagent in a folder whose hooks its agent runs and hookrun does not load.
pub fn mention_front_matter(files: &mut dyn Files, folder: &Path, agent: &str) {
    // A skill has a folder of its own.
    const DEEPEST: usize = 2;
    for path in files.files_below(folder, "md", DEEPEST) {
        if files.text_of(&path).is_some_and(|text| Document::from_bytes(&path, text.into_bytes()).has_content()) {
            let message = format!("hookrun does not load the hooks in the front matter of {agent}'s files");
            files.mention(&path, &message, &format!("Leave them to {agent}, or move them to its settings"));
        }
    }
}

/// The git checkouts directly inside a folder.
pub fn checkouts_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|inner| inner.join(".git").exists()).collect()
}

/// Inserts `addition` at each of these byte offsets of a script.
pub fn insert_at(script: &mut String, mut offsets: Vec<usize>, addition: &str) {
    offsets.sort_unstable();
    for offset in offsets.into_iter().rev() {
        script.insert_str(offset, addition);
    }
}
