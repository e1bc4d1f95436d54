//! A tool's result as text, whichever agent's shape it came in.

use crate::json::{Json, Object, Type};

pub fn result_text(result: &Json) -> Json {
    let known = match result.kind() {
        Type::String => Some(result.clone()),
        Type::Array => result.as_array().and_then(|blocks| {
            let texts: Option<Vec<String>> = blocks.iter().map(|block| block.as_object()?.text("text")).collect();
            texts.map(|texts| texts.join("\n").into())
        }),
        _ => result.as_object().and_then(|object| wrapped(&object).map(result_text).or_else(|| of_tool(&object))),
    };
    known.unwrap_or_else(|| result.to_string().into())
}

/// Whether a result is only text, bare or in some agent's wrapper, and not a shape that belongs to the tool.
pub fn is_wrapped_text(result: &Json) -> bool {
    result.kind() == Type::String || result.as_object().is_some_and(|object| wrapped(&object).is_some())
}

fn wrapped(object: &Object) -> Option<&Json> {
    let key = if object.has("is_error") { "content" } else { "llmContent" };
    // An object inside is not followed, so that nesting cannot exhaust the stack.
    object.given(key).or(object.given("textResultForLlm")).filter(|inner| inner.kind() != Type::Object)
}

/// A shell's streams, or a file that was read.
fn of_tool(object: &Object) -> Option<Json> {
    let text = |object: &Object, key| object.get(key).filter(|value| value.kind() == Type::String).cloned();
    match (text(object, "stdout"), text(object, "stderr").filter(|stderr| !stderr.is_empty_or_false())) {
        (Some(stdout), None) => Some(stdout),
        (Some(stdout), Some(stderr)) if stdout.is_empty_or_false() => Some(stderr),
        (Some(stdout), Some(stderr)) => Some(format!("{}\n{}", stdout.to_text(), stderr.to_text()).into()),
        (None, _) => text(&object.object("file")?, "content"),
    }
}
