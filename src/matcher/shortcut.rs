//! Decides the common regexes with string tests alone, since compiling one costs more than the rest of a call.
//!
//! It decides names, anchors, `.*` and one group of names, as in `^mcp__.*__(write|delete)$`. For any other branch it
//! can still rule out a subject that lacks the branch's literal start.

use super::glob::matches_pieces;
use super::{Flavor, Undecided, any};

/// `.` stops at these.
const LINE_BREAKS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];
/// A group is tried by writing the branch out for each of its names, which is quadratic in a longer one.
const LONGEST_EXPANDED: usize = 512;

/// Most patterns are only names, `.`, `\w`, `|`, plain groups, anchors and repeats, which every flavor accepts.
pub fn is_surely_valid(pattern: &str) -> bool {
    let mut bytes = pattern.bytes();
    let mut can_repeat = false;
    let mut is_in_group = false;
    while let Some(byte) = bytes.next() {
        can_repeat = match byte {
            b'\\' if matches!(bytes.next(), Some(b'w' | b'd' | b'.')) => true,
            b'*' | b'+' | b'?' if can_repeat => false,
            b'^' | b'$' | b'|' => false,
            b'(' if !is_in_group => {
                is_in_group = true;
                false
            }
            b')' if is_in_group => {
                is_in_group = false;
                true
            }
            _ if byte == b'.' || is_literal(byte.into()) => true,
            _ => return false,
        };
    }
    !is_in_group
}

/// Whether a valid pattern matches, or `None` when only a regex engine can tell.
pub fn test(pattern: &str, flavor: Flavor, subject: &str) -> Option<bool> {
    if flavor == Flavor::Rust && !has_independent_branches(pattern) {
        return None;
    }
    any_matches(branches(pattern).map(|branch| test_branch(branch, flavor, subject)))
}

/// In Rust's syntax, a flag such as `(?i)` reaches into later branches, and classes nest, which `branches` ignores.
fn has_independent_branches(pattern: &str) -> bool {
    let has_flags = pattern.match_indices("(?").any(|(index, _)| !pattern[index..].starts_with("(?:"));
    let may_have_a_bar_in_a_class = pattern.contains('[') && pattern.contains('|');
    !has_flags && !may_have_a_bar_in_a_class
}

/// Splits at each `|` that is outside groups, classes and escapes.
pub fn branches(text: &str) -> impl Iterator<Item = &str> {
    let mut open_groups = 0;
    let mut is_in_class = false;
    let mut is_escaped = false;
    text.split(move |character| {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '[' => is_in_class = true,
            ']' => is_in_class = false,
            '(' if !is_in_class => open_groups += 1,
            ')' if !is_in_class => open_groups -= 1,
            '|' => return open_groups == 0 && !is_in_class,
            _ => {}
        }
        false
    })
}

fn any_matches(results: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    any(results.map(|result| result.ok_or(Undecided))).ok()
}

fn test_branch(branch: &str, flavor: Flavor, subject: &str) -> Option<bool> {
    let is_whole = flavor == Flavor::JavaScriptWhole;
    let at_start = is_whole || branch.starts_with('^');
    let body = branch.strip_prefix('^').unwrap_or(branch);
    let literal = literal_start(body);
    let has_literal = if at_start { subject.starts_with(literal) } else { subject.contains(literal) };
    if !has_literal {
        return Some(false);
    }
    if let Some(choices) = written_out(branch) {
        return any_matches(choices.map(|choice| test_wildcards(&choice, is_whole, subject)));
    }
    test_wildcards(branch, is_whole, subject)
}

/// Decides a branch that is only anchors, names and `.*`.
fn test_wildcards(branch: &str, is_whole: bool, subject: &str) -> Option<bool> {
    let body = branch.strip_prefix('^').unwrap_or(branch);
    let body = body.strip_suffix('$').unwrap_or(body);
    let pieces = || body.split('*').map(|piece| piece.strip_suffix('.').unwrap_or(piece));
    let is_only_wildcards = body.split(".*").all(|piece| piece.chars().all(is_literal));
    if !is_only_wildcards || (body.contains('*') && subject.contains(LINE_BREAKS)) {
        return None;
    }
    // Where there is no anchor, an empty piece lets any text come first or last.
    let open_start = (!is_whole && !branch.starts_with('^')).then_some("");
    let open_end = (!is_whole && !branch.ends_with('$')).then_some("");
    Some(matches_pieces(open_start.into_iter().chain(pieces()).chain(open_end), subject))
}

/// The text that every match of `body` starts with.
fn literal_start(body: &str) -> &str {
    let length = body.find(|character| !is_literal(character)).unwrap_or(body.len());
    let last_is_repeated = body[length..].starts_with(['*', '+', '?', '{']);
    &body[..if last_is_repeated { length.saturating_sub(1) } else { length }]
}

/// The branch once for each choice of its first group, if that holds only names and `.*` and is not repeated.
fn written_out(branch: &str) -> Option<impl Iterator<Item = String>> {
    let (before, rest) = branch.split_once('(')?;
    let (inside, after) = rest.split_once(')')?;
    let names = inside.strip_prefix("?:").unwrap_or(inside);
    let is_plain = names.split('|').flat_map(|name| name.split(".*")).all(|piece| piece.chars().all(is_literal));
    let is_repeated = after.starts_with(['*', '+', '?', '{']);
    let choices = names.split('|').map(move |name| format!("{before}{name}{after}"));
    (is_plain && !is_repeated && branch.len() <= LONGEST_EXPANDED).then_some(choices)
}

fn is_literal(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | ':')
}
