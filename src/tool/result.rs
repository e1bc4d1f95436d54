//! A tool's result as text, whichever agent's shape it came in.

use crate::base::json::{Json, Object, Type};

/// Keys under which an agent wraps any tool's text.
const WRAPPER_KEYS: [&str; 2] = ["llmContent", "textResultForLlm"];
/// The keys that may stand beside `content` in a wrapper, such as the result of an MCP call.
const BESIDE_CONTENT: [&str; 5] = ["content", "is_error", "isError", "structuredContent", "_meta"];

/// A result that belongs to one tool: the key that marks it, and the key of its text.
struct ToolShape {
    mark: &'static str,
    text: &'static str,
}

const TOOL_SHAPES: [ToolShape; 6] = [
    ToolShape { mark: "numFiles", text: "content" },
    ToolShape { mark: "numFiles", text: "filenames" },
    ToolShape { mark: "filePath", text: "message" },
    ToolShape { mark: "agentId", text: "content" },
    ToolShape { mark: "url", text: "result" },
    ToolShape { mark: "query", text: "results" },
];

pub fn result_text(result: &Json) -> Json {
    let text = match result.as_object() {
        Some(object) => wrapped(&object).map(result_text).or_else(|| text_of_tool(&object)),
        None => text_or_blocks(result),
    };
    text.unwrap_or_else(|| result.to_string().into())
}

/// Whether a result is only text, bare or in some agent's wrapper, and not a shape that belongs to the tool.
pub fn is_wrapped_text(result: &Json) -> bool {
    result.kind() == Type::String || result.as_object().is_some_and(|object| wrapped(&object).is_some())
}

fn wrapped(object: &Object) -> Option<&Json> {
    let wraps_content = object.has("is_error") || object.iter().all(|(key, _)| BESIDE_CONTENT.contains(&key));
    let inner = match WRAPPER_KEYS.iter().find_map(|key| object.given(key)) {
        None if wraps_content => object.given("content"),
        inner => inner,
    };
    // An object inside is not followed, so that nesting cannot exhaust the stack.
    inner.filter(|inner| inner.kind() != Type::Object)
}

/// A string, or a list of strings or of text blocks as lines.
fn text_or_blocks(value: &Json) -> Option<Json> {
    if value.kind() == Type::String {
        return Some(value.clone());
    }
    let mut lines = Vec::new();
    for item in value.as_array()? {
        lines.push(match item.as_object() {
            Some(block) => block.text("text")?,
            None => item.as_str()?.into_owned(),
        });
    }
    Some(lines.join("\n").into())
}

fn text_of_tool(object: &Object) -> Option<Json> {
    if let Some(stdout) = string(object, "stdout") {
        return Some(match string(object, "stderr").filter(|stderr| !stderr.is_empty_or_false()) {
            None => stdout,
            Some(stderr) if stdout.is_empty_or_false() => stderr,
            Some(stderr) => format!("{}\n{}", stdout.to_text(), stderr.to_text()).into(),
        });
    }
    if let Some(file) = object.object("file") {
        return string(&file, "content");
    }
    let mut shapes = TOOL_SHAPES.iter().filter(|shape| object.has(shape.mark));
    shapes.find_map(|shape| text_or_blocks(object.get(shape.text)?))
}

fn string(object: &Object, key: &str) -> Option<Json> {
    object.get(key).filter(|value| value.kind() == Type::String).cloned()
}
