//! What a call of jq reads, and what it prints.

use std::sync::LazyLock;

use regex::{Match, Regex};

use crate::command::validate::lint::script::program::object_literal;
use crate::command::validate::lint::wording::{QUOTED, regex};
use crate::shell::{Arguments, FlowStep, HOLE, SimpleCommand, Word};

/// A longer filter is not followed to its end, which keeps the work linear.
const MOST_STAGES: usize = 32;
const LONGEST_FILTER: usize = 4096;

/// A string, a path with its keys written as `.key`, `."key"` or `["key"]`, or any one character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"(?:[[:word:]]+|"[^"]*"|\["[^"]*"\])\?*"#;
    regex(&format!(r#"{QUOTED}|\.{key}(?:\.{key}|\["[^"]*"\]\?*)*|(?s:.)"#))
});
/// One key in such a path.
static KEY: LazyLock<Regex> = LazyLock::new(|| regex(r#"[[:word:]]+|"[^"]*""#));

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
        if !keeps_its_input {
            if uses_all_of_it {
                paths.push(place);
            }
            return paths;
        }
    }
    paths.push(place);
    paths
}

/// Each token of a filter, with the number of brackets around it.
fn tokens(filter: &str) -> Vec<(Match<'_>, i32)> {
    let mut tokens = Vec::new();
    let mut depth = 0;
    for token in TOKEN.find_iter(filter) {
        if matches!(token.as_str(), ")" | "]" | "}") {
            depth -= 1;
        }
        tokens.push((token, depth));
        if matches!(token.as_str(), "(" | "[" | "{") {
            depth += 1;
        }
    }
    tokens
}

/// The pieces of a filter between its outermost `|`s.
fn stages(filter: &str) -> Vec<&str> {
    let mut stages = Vec::new();
    let mut start = 0;
    for (token, depth) in tokens(filter) {
        if depth == 0 && token.as_str() == "|" {
            stages.push(filter[start..token.start()].trim());
            start = token.end();
        }
    }
    stages.push(filter[start..].trim());
    stages
}

/// The paths in one stage that start at its input.
fn lookups(stage: &str) -> Vec<FilterPath> {
    let mut paths = Vec::new();
    // After an inner `|`, and in a function such as `map`, a path starts elsewhere, until that bracket is closed.
    let mut skipped_depth = None;
    for (token, depth) in tokens(stage) {
        if skipped_depth.is_some_and(|skipped| depth >= skipped) {
            continue;
        }
        let (before, text) = (&stage[..token.start()], token.as_str());
        skipped_depth = match text {
            "|" => Some(depth),
            "(" if before.ends_with(char::is_alphabetic) && !before.ends_with("select") => Some(depth + 1),
            _ => None,
        };
        if text.starts_with('.') && !before.ends_with(|last: char| last.is_alphanumeric() || ")]_".contains(last)) {
            let keys = KEY.find_iter(text).map(|key| key.as_str().trim_matches('"').to_owned()).collect();
            paths.push(FilterPath { keys, written: text.to_owned() });
        }
    }
    paths
}

/// Whether a filter gives the value at one path as it is, or a default: `.tool_input // {}`.
pub fn is_one_path(filter: &str) -> bool {
    let first = filter.split("//").next().unwrap_or_default().trim();
    !filter.contains('|') && matches!(&lookups(filter)[..], [path] if path.written == first && first != ".")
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
