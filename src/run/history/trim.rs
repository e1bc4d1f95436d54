//! What the history leaves out: tools' results, the secrets of MCP servers, and the ends of long texts.

use crate::base::json::{self, Json, Object, string};
use crate::base::secrets;

/// In bytes, with the mark that says that it was cut.
const LONGEST_TEXT: usize = 64 << 10;

/// The keys under which callers and hosts send what a tool returned. A request to a model holds earlier results.
const RESULT_KEYS: [&str; 11] = [
    "tool_response",
    "tool_result",
    "tool_output",
    "toolResult",
    "result",
    "result_json",
    "output",
    "content",
    "structuredContent",
    "details",
    "llm_request",
];

/// The calls of a `PostToolBatch`, each with its own result.
const BATCH_KEY: &str = "tool_calls";

pub fn without_results(payload: &Object) -> Object {
    let mut kept = without_own_result(payload);
    if let Some(calls) = kept.get(BATCH_KEY).and_then(Json::as_array) {
        let mut trimmed_calls = Vec::new();
        for call in calls {
            trimmed_calls.push(call.as_object().map_or(call, |call| without_own_result(&call).into()));
        }
        kept.set(BATCH_KEY, trimmed_calls);
    }
    // Cursor sends the address or the command of an MCP server, which is its name too if it has no other.
    for key in ["url", "command", "mcp_server_name", "tool_name"] {
        if let Some(text) = kept.text(key) {
            kept.set(key, if key == "url" { secrets::hidden_url(&text) } else { secrets::hidden(&text) });
        }
    }
    kept
}

fn without_own_result(call: &Object) -> Object {
    let mut kept = call.clone();
    for key in RESULT_KEYS {
        kept.remove(key);
    }
    // A failed tool's `error` is what it printed. With no tool, it is the name of a failure.
    if kept.has("tool_name") {
        kept.remove("error");
    }
    kept
}

/// Valid JSON with each long string cut and marked, or `None` when it has no such string.
///
/// It scans the text and builds no tree, so any depth of nesting costs the same.
pub fn cut_long_texts(json: &str) -> Option<String> {
    if json.len() <= LONGEST_TEXT {
        return None;
    }
    let mut result = String::new();
    let mut copied_up_to = 0;
    let mut position = 0;
    while let Some(offset) = json[position..].find('"') {
        let start = position + offset;
        position = string::closing_quote(json.as_bytes(), start)? + 1;
        if let Some(shorter) = cut_string(&json[start..position]) {
            result.push_str(&json[copied_up_to..start]);
            result.push_str(&shorter);
            copied_up_to = position;
        }
    }
    if copied_up_to == 0 { None } else { Some(result + &json[copied_up_to..]) }
}

/// Takes and gives a JSON string with its quotes. `None` when its text is short enough.
fn cut_string(quoted: &str) -> Option<String> {
    if quoted.len() <= LONGEST_TEXT {
        return None;
    }
    let text = string::decode(quoted)?;
    if text.len() <= LONGEST_TEXT {
        return None;
    }
    let mark = format!("… [cut by hookrun from {} bytes]", text.len());
    let kept = &text[..text.floor_char_boundary(LONGEST_TEXT - mark.len())];
    Some(json::line(&format!("{kept}{mark}")).trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_text_of_exactly_the_limit_stays_whole_however_it_is_escaped() {
        for character in ["x", "\"", "\\", "\n"] {
            assert_eq!(cut_long_texts(&json!([character.repeat(LONGEST_TEXT)]).to_string()), None);
        }
    }

    #[test]
    fn a_longer_text_is_cut_between_characters_and_its_neighbours_stay() {
        for character in ["x", "\"", "\\", "é", "😀"] {
            let long = character.repeat(LONGEST_TEXT + 1);
            let before = json!({"a\\": "b\"", "deep": [{"text": long}], "z": 1});
            let cut = cut_long_texts(&before.to_string()).unwrap();
            let after: Value = serde_json::from_str(&cut).unwrap();
            let text = after["deep"][0]["text"].as_str().unwrap();
            let kept = text.strip_suffix(&format!("… [cut by hookrun from {} bytes]", long.len())).unwrap();
            assert!(long.starts_with(kept) && text.len() <= LONGEST_TEXT && kept.len() > LONGEST_TEXT - 50);
            assert_eq!(after, json!({"a\\": "b\"", "deep": [{"text": text}], "z": 1}));
            assert_eq!(cut_long_texts(&cut), None);
        }
    }

    #[test]
    fn half_of_a_surrogate_pair_does_not_keep_a_text_from_being_cut() {
        let cut = cut_long_texts(&format!(r#"["\ud83d{}"]"#, "x".repeat(2 * LONGEST_TEXT))).unwrap();
        assert!(cut.len() < LONGEST_TEXT + 10);
    }
}
