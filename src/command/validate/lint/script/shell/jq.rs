//! What a call of jq reads, and what it prints.

use crate::command::validate::lint::script::program::object_literal;
use crate::shell::{Arguments, FlowStep, HOLE, SimpleCommand, Word};

/// A longer filter is not followed to its end, which keeps the work linear.
const MOST_STAGES: usize = 32;
const LONGEST_FILTER: usize = 4096;

/// One call of jq.
pub struct Jq<'a> {
    /// `None` when the filter is in a file, or the input is not read as one JSON value.
    pub filter: Option<&'a Word>,
    pub reads_stdin: bool,
}

/// A path such as `.tool_input.command`.
pub struct FilterPath {
    pub keys: Vec<String>,
    pub written: String,
}

impl<'a> Jq<'a> {
    pub fn of(command: &'a SimpleCommand) -> Option<Self> {
        if !matches!(command.name(), "jq" | "gojq" | "jaq") {
            return None;
        }
        let arguments = Arguments::read(command.arguments(), "indent arg+ argjson+ slurpfile+ rawfile+");
        let has_files = arguments.operands.iter().skip(1).any(|file| !file.is("-") && !file.is("/dev/stdin"));
        let filter = arguments.operands.first().filter(|_| !arguments.has("s R f slurp raw-input from-file"));
        Some(Self { filter: filter.copied(), reads_stdin: !has_files && !arguments.has("n null-input") })
    }
}

/// What jq prints for a filter such as `{decision: $word}`, with each `--arg` of one word filled in. With the filter
/// `.`, it only lays out the answer that it is given.
pub fn answers(step: &FlowStep) -> Option<Vec<String>> {
    let jq = Jq::of(&step.command)?;
    let mut filter = jq.filter?.text.trim().to_owned();
    if filter == "." && jq.reads_stdin {
        return Some(vec![step.stdin.clone().filter(|text| text.trim_start().starts_with('{'))?]);
    }
    if !filter.starts_with('{') || filter.len() > LONGEST_FILTER || filter.contains(HOLE) {
        return None;
    }
    for words in step.command.arguments().windows(3).filter(|words| words[0].is("--arg")).take(MOST_STAGES) {
        let (name, value) = (&words[1].text, &words[2].text);
        if (1..32).contains(&value.len()) && value.chars().all(|character| character.is_ascii_alphanumeric()) {
            for after in [',', '}', ' ', '\n'] {
                filter = filter.replace(&format!("${name}{after}"), &format!("\"{value}\"{after}"));
            }
        }
    }
    object_literal(&filter)
}

/// The paths that a filter looks up in its input. It is followed through each `|` for as long as the place is known.
pub fn paths(filter: &str) -> Vec<FilterPath> {
    let mut paths = Vec::new();
    let mut place = FilterPath { keys: Vec::new(), written: String::new() };
    for stage in stages(filter).into_iter().take(MOST_STAGES) {
        let mut found = lookups(stage);
        for path in &mut found {
            path.keys.splice(..0, place.keys.iter().cloned());
        }
        if is_one_path(stage) {
            place = found.remove(0);
            continue;
        }
        let keeps_its_input = stage.starts_with("select(") || stage.contains(" as $");
        let uses_all_of_it = found.is_empty();
        paths.extend(found);
        if keeps_its_input {
            continue;
        }
        if !uses_all_of_it {
            return paths;
        }
        break;
    }
    paths.push(place);
    paths
}

/// The pieces of a filter between its outermost `|`s.
fn stages(filter: &str) -> Vec<&str> {
    let mut stages = Vec::new();
    let mut rest = filter;
    loop {
        let length = length_before(rest, &['|']);
        stages.push(rest[..length].trim());
        match rest.get(length + 1..) {
            Some(after) => rest = after,
            None => return stages,
        }
    }
}

/// The length of the text before the first of `ends` that is in no string and in no brackets.
fn length_before(text: &str, ends: &[char]) -> usize {
    let mut depth = 0;
    let mut at = 0;
    while let Some(character) = text[at..].chars().next() {
        if depth == 0 && ends.contains(&character) {
            break;
        }
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        at += if character == '"' { string_length(&text[at..]) } else { character.len_utf8() };
    }
    at
}

/// The paths in one stage that start at its input.
fn lookups(stage: &str) -> Vec<FilterPath> {
    const CLOSERS: [char; 3] = [')', ']', '}'];
    let mut paths = Vec::new();
    let mut at = 0;
    let mut previous = ' ';
    while let Some(character) = stage[at..].chars().next() {
        let rest = &stage[at..];
        // After an inner `|`, and in a function such as `map`, a path starts elsewhere.
        let is_a_call = character == '(' && previous.is_alphabetic() && !stage[..at].ends_with("select");
        let mut length = character.len_utf8();
        if character == '"' {
            length = string_length(rest);
        } else if character == '|' || is_a_call {
            length += length_before(&rest[1..], &CLOSERS);
        } else if character == '.' && !previous.is_alphanumeric() && !")]_".contains(previous) {
            let (keys, path_length) = path_at(rest);
            length = path_length.max(1);
            paths.push(FilterPath { keys, written: rest[..length].to_owned() });
        }
        previous = rest[..length].chars().next_back().unwrap_or(character);
        at += length;
    }
    paths
}

/// Whether a filter gives the value at one path as it is, or a default: `.tool_input // {}`.
pub fn is_one_path(filter: &str) -> bool {
    let first = filter.split("//").next().unwrap_or_default().trim();
    !filter.contains('|') && lookups(filter).len() == 1 && path_at(first).1 == first.len()
}

fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (offset, character) in text.char_indices().skip(1) {
        if character == '"' && !is_escaped {
            return offset + 1;
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    text.len()
}

/// The keys of the path that `text` starts with, and its length.
fn path_at(text: &str) -> (Vec<String>, usize) {
    let mut keys = Vec::new();
    let mut rest = text;
    while let Some((key, after)) = first_key(rest) {
        keys.push(key.to_owned());
        rest = after.trim_start_matches('?');
    }
    (keys, text.len() - rest.len())
}

/// Reads `.key`, `."key"`, `.["key"]` or `["key"]`.
fn first_key(text: &str) -> Option<(&str, &str)> {
    if let Some(inside) = text.trim_start_matches('.').strip_prefix("[\"") {
        return inside.split_once("\"]");
    }
    let after_dot = text.strip_prefix('.')?;
    if let Some(inside) = after_dot.strip_prefix('"') {
        return inside.split_once('"');
    }
    let length = after_dot.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after_dot.len());
    (length > 0).then(|| after_dot.split_at(length))
}

#[test]
fn paths_are_followed_through_pipes_and_never_into_a_string() {
    let keys = |filter| paths(filter).into_iter().map(|path| path.keys.join("/")).collect::<Vec<_>>();
    assert_eq!(keys(r#".a.b? // .["c"]."d" // "see | .e" | .f"#), ["a/b", "c/d"]);
    assert_eq!(keys(".a | select(.b | test(.c)) | .d // empty"), ["a/b", "a/d"]);
    assert_eq!(keys(".a | map(.b) | .c"), ["a"]);
    assert_eq!(keys(".a as $a | {b: $a.b} | .b"), ["a", ""]);
    assert_eq!(keys("$x.a + 1.5, (.b).c, ."), ["b", ""]);
}
