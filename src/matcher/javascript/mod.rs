//! Rewrites a JavaScript regex, as `new RegExp(text)` reads it, for `fancy-regex`.
//!
//! The two differ where it matters to a guard: JavaScript refuses `(?i)` and a leading `*`, takes a lone `{` and `\A`
//! as plain text, and has ASCII-only `\w`, `\d` and `\b`. So the text is read by JavaScript's own grammar, and each
//! piece is spelt out in syntax that can mean only one thing.
//!
//! Three differences remain. `(?i:…)` folds only ASCII letters. A backreference to a group inside a loop may see what
//! an earlier round captured, and one inside a lookbehind is read from left to right.

mod escapes;
mod structure;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// JavaScript matches UTF-16 code units, not characters.
type CodeUnit = u16;
type Translation<T> = Result<T, String>;

/// The start of a private use plane, which has room for every code unit.
const PRIVATE_PLANE: u32 = 0xF_0000;
/// `fancy-regex` limits backtracking, but not the rounds of a loop that matches the empty text.
const MOST_REQUIRED_ROUNDS: u32 = 100_000;
const NOTHING: &str = r"[^\x00-\x{10FFFF}]";

#[derive(Default)]
struct RegexTranslator {
    units: Vec<CodeUnit>,
    at: usize,
    /// These two are counted first, because they decide what `\2` and `\k` mean.
    capturing_groups: usize,
    has_named_groups: bool,
    /// What `(?m:…)` and `(?s:…)` switch on.
    is_multiline: bool,
    dot_matches_all: bool,
    depth: usize,
    groups_opened: usize,
    /// The groups that have ended, and so can have captured something.
    groups_closed: HashSet<usize>,
    group_numbers: HashMap<String, usize>,
    names_used: Vec<String>,
}

/// A piece of the regex, as `fancy-regex` writes it.
struct Term {
    text: String,
    /// False for one that only tests its place, as `^` and `(?=a)` do.
    takes_text: bool,
    can_repeat: bool,
    /// How often its most repeated part must match, with nested repeats multiplied.
    rounds: u32,
}

impl Term {
    fn character(text: String) -> Self {
        Self { text, takes_text: true, can_repeat: true, rounds: 1 }
    }

    fn assertion(text: impl Into<String>) -> Self {
        Self { text: text.into(), takes_text: false, can_repeat: false, rounds: 1 }
    }
}

/// The error completes "not a valid regex: ".
pub fn translate(text: &str) -> Translation<String> {
    let mut translator = RegexTranslator { units: text.encode_utf16().collect(), ..RegexTranslator::default() };
    translator.count_groups();
    let whole = translator.branches("(?:")?;
    if translator.eat(")") {
        return Err("a `)` closes no group".into());
    }
    if whole.rounds > MOST_REQUIRED_ROUNDS {
        return Err(format!("it repeats something more than {MOST_REQUIRED_ROUNDS} times"));
    }
    match translator.names_used.iter().find(|name| !translator.group_numbers.contains_key(*name)) {
        Some(name) => Err(format!("no group is named `{name}`")),
        None => Ok(whole.text),
    }
}

/// The subject as a translated pattern expects it, with one character for each code unit.
pub fn encode_subject(subject: &str) -> Cow<'_, str> {
    if subject.is_ascii() { subject.into() } else { subject.encode_utf16().map(encode_unit).collect() }
}

/// A unit outside ASCII moves to a private plane. There a surrogate is a valid character, and no letter is part of a
/// word for `\b`.
fn encode_unit(unit: CodeUnit) -> char {
    let offset = if unit < 0x80 { 0 } else { PRIVATE_PLANE };
    char::from_u32(offset + u32::from(unit)).expect("neither range has a surrogate")
}
