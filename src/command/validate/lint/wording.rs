//! What a script's own words show of what its author meant.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::shell::is_listed;

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// The pattern of a text in double quotes, which may be left open.
pub const QUOTED: &str = r#""(?s:\\.|[^"\\])*"?"#;

pub static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i-u)\b(block(ed|ing)|denied|forbidden|not (allowed|permitted)|refus(ed|ing)|prohibited|rejected)\b")
});
/// A message about the script's own trouble.
pub static OWN_FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i-u)usage|not (found|installed|set)|missing|require[ds]|invalid|pars(e|ing)|unknown|fail|error|unable")
});
static ADVICE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i-u)\b(warning|reminder|remember|consider|don't|do not|should|must|make sure|please|tip)\b")
});
static REFUSING_VERDICT: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i-u)\b(deny|denied|block(ed)?|reject(ed)?)\b"));
static ANNOUNCED_BLOCK: LazyLock<Regex> = LazyLock::new(|| regex(r"^[^A-Za-z]*(BLOCKED|Blocked|DENIED|Denied)[:! ]"));
/// A message that may be about what a tool gave back, and not about the call.
pub static ABOUT_A_RESULT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i-u)output|result|response|stdout|print|leak|secret|token|credential|inject"));
static SYSTEM_DENIAL: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i-u)\b(write|read|access|permission|connection) (was |is )?(denied|refused)\b"));

static TEST: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\b(el)?if\b|\belse\b|&&|\|\|"));
static NEGATION: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)![=\s\w/(]|\bnot\b|\belse\b|\|\|\s*(\{|\w+ )"));
static ASK: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\bask\b"));

/// Where a word starts inside a name such as `filePath`.
static NEW_WORD: LazyLock<Regex> = LazyLock::new(|| regex("([a-z])([A-Z])"));
/// A name for the call has one of these words.
const CALL_WORDS: &str = "command cmd file filename filepath files path paths input tool payload prompt json content";
/// It may have these too. Any other word makes it a name for something else, as in `LOCK_FILE`.
const WORDS_BESIDE: &str =
    "hook call name args arguments raw data text str string event bash shell user changed edited target";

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

/// Whether a key is some spelling of a command, a path or a file's text.
pub fn is_a_common_input(key: &str) -> bool {
    ["command", "path", "content", "old_string", "new_string"].iter().any(|common| are_synonyms(common, key))
}

/// Whether a script's author would give this name to the call, or to a part of it: `FILE_PATH`, or `toolInput`.
pub fn is_a_name_for_the_call(name: &str) -> bool {
    let spaced = NEW_WORD.replace_all(name, "${1}_$2").to_ascii_lowercase();
    let mut words = spaced.split('_').filter(|word| !word.is_empty());
    words.clone().any(|word| is_listed(word, CALL_WORDS))
        && words.all(|word| is_listed(word, CALL_WORDS) || is_listed(word, WORDS_BESIDE))
}

/// Whether a line of code has a name for the call in it.
pub fn speaks_of_the_call(line: &str) -> bool {
    line.split(|character: char| !character.is_ascii_alphanumeric() && character != '_').any(is_a_name_for_the_call)
}

/// Whether a text is for a reader, and is neither one word nor an order to the terminal, such as a notification.
pub fn is_sentence(text: &str) -> bool {
    let is_for_the_terminal = [r"\033]", r"\e]", r"\x1b]"].iter().any(|start| text.contains(start));
    !is_for_the_terminal && text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count() > 1
}

/// Whether a message starts by saying that the call is blocked.
pub fn announces_a_block(text: &str) -> bool {
    ANNOUNCED_BLOCK.is_match(text)
}

/// Whether a message may tell what the system refused to the script, as "write was denied" does.
pub fn may_report_a_system_denial(text: &str) -> bool {
    SYSTEM_DENIAL.is_match(text) && !announces_a_block(text)
}

/// Whether a script has an `ask` under a negative test, as in `if command not in SAFE: ask()`.
pub fn asks_unless(script: &str) -> bool {
    let mut is_under_a_negation = false;
    for line in script.lines() {
        if TEST.is_match(line) {
            is_under_a_negation = NEGATION.is_match(line);
        }
        if is_under_a_negation && ASK.is_match(line) {
            return true;
        }
    }
    false
}

/// Whether a text tells its reader what to do, and is no mere report of progress.
pub fn is_advice(text: &str) -> bool {
    ADVICE.is_match(text) || REFUSAL.is_match(text)
}

pub fn is_refusing_answer(text: &str) -> bool {
    match serde_json::from_str::<Value>(text) {
        Ok(answer) => has_refusing_verdict(&answer),
        Err(_) => text.trim_start().starts_with('{') && REFUSING_VERDICT.is_match(text),
    }
}

fn has_refusing_verdict(answer: &Value) -> bool {
    let Value::Object(entries) = answer else { return false };
    entries.iter().any(|(key, value)| match value {
        Value::String(word) if holds_free_text(key) || word.contains(' ') => false,
        Value::String(word) => word.starts_with("ask") || REFUSING_VERDICT.is_match(word),
        Value::Bool(true) => REFUSING_VERDICT.is_match(key),
        Value::Bool(false) => matches!(key.as_str(), "allow" | "allowed" | "approved"),
        _ => has_refusing_verdict(value),
    })
}

/// Whether the value of an answer's key is words for a reader, so that it cannot change how the answer is judged.
pub fn holds_free_text(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["reason", "message", "context"].iter().any(|ending| key.ends_with(ending))
}

/// Whether a text or a pattern has a piece of a path with a forward slash, such as `src/` or `/.git/`.
pub fn is_piece_of_a_path(text: &str) -> bool {
    let has_a_name = text.chars().any(char::is_alphabetic);
    text.contains('/') && has_a_name && !text.contains("//") && !text.contains(' ') && !text.starts_with("/dev/")
}
