//! What a script's own words show of what its author meant.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::script::endings::{Ending, Form};
use super::script::facts::holds_free_text;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i-u)\b(block(ed|ing)|denied|forbidden|not (allowed|permitted)|refus(ed|ing)|prohibited|rejected)\b")
});
static OWN_FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i-u)usage|not (found|installed|set)|missing|require[ds]|invalid|pars(e|ing)|unknown|fail|error|unable")
});
static ADVICE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i-u)\b(warning|reminder|remember|consider|don't|do not|should|must|make sure|please|tip)\b")
});
static REFUSING_VERDICT: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i-u)\b(deny|denied|block(ed)?|reject(ed)?)\b"));
/// Names that hold the call, in a script that expects it as an argument.
static CALL_NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i-u)command|cmd|file|path|input|tool|payload|prompt|json|content"));

/// Spellings of one thing. People guess these, or bring them from another agent.
const SYNONYMS: [&[&str]; 9] = [
    &["toolinput", "toolargs", "toolparams", "input", "args", "arguments", "params", "parameters"],
    &["toolname", "tool"],
    &["toolresponse", "toolresult", "tooloutput", "response", "result", "output"],
    &["prompt", "userprompt", "usermessage", "userinput", "message"],
    &["command", "cmd", "commandline", "bashcommand"],
    &["filepath", "filepaths", "path", "file", "filename", "targetfile"],
    &["content", "contents", "filetext"],
    &["oldstring", "oldstr"],
    &["newstring", "newstr"],
];

/// A key or a variable's name in lower case, without separators.
pub fn folded(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
}

pub fn are_synonyms(one: &str, other: &str) -> bool {
    let (one, other) = (folded(one), folded(other));
    one == other || SYNONYMS.iter().any(|group| group.contains(&one.as_str()) && group.contains(&other.as_str()))
}

/// Whether a name is some spelling of a part of a call: its tool, input, result or prompt.
pub fn names_a_part_of_the_call(name: &str) -> bool {
    let name = folded(name);
    SYNONYMS.iter().any(|group| group.contains(&name.as_str()))
}

pub fn speaks_of_the_call(line: &str) -> bool {
    CALL_NAME.is_match(line)
}

/// Whether the script means to stop something by ending this way.
pub fn is_refusal(ending: &Ending) -> bool {
    match ending.form {
        Form::Json | Form::JsonOnStderr => is_refusing_answer(&ending.said),
        Form::Exit => REFUSAL.is_match(&ending.said) || is_refusing_answer(&ending.said),
        Form::Text => false,
    }
}

/// Whether a message is about the script's own trouble.
pub fn reports_own_failure(text: &str) -> bool {
    OWN_FAILURE.is_match(text)
}

/// Whether a text tells its reader what to do, and is no mere report of progress.
pub fn is_advice(text: &str) -> bool {
    ADVICE.is_match(text) || REFUSAL.is_match(text)
}

fn is_refusing_answer(text: &str) -> bool {
    match serde_json::from_str::<Value>(text) {
        Ok(answer) => has_refusing_verdict(&answer),
        Err(_) => text.trim_start().starts_with('{') && REFUSING_VERDICT.is_match(text),
    }
}

fn has_refusing_verdict(answer: &Value) -> bool {
    let Value::Object(entries) = answer else { return false };
    entries.iter().any(|(key, value)| match value {
        Value::String(word) => !holds_free_text(key) && !word.contains(' ') && REFUSING_VERDICT.is_match(word),
        Value::Bool(true) => REFUSING_VERDICT.is_match(key),
        Value::Bool(false) => matches!(key.as_str(), "allow" | "allowed" | "approved"),
        _ => has_refusing_verdict(value),
    })
}
