//! Rewrites a JavaScript regex, as `new RegExp(text)` reads it, for `fancy-regex`.
//!
//! The two differ where it matters to a guard: JavaScript refuses `(?i)` and a leading `*`, takes a lone `{` and `\A`
//! as plain text, and has ASCII-only `\w`, `\d` and `\b`. So `parser` reads JavaScript's own grammar into a tree, and
//! `writer` spells that tree out in syntax that can mean only one thing.
//!
//! Three differences remain. `(?i:…)` folds only ASCII letters. A backreference to a group inside a loop may see what
//! an earlier round captured, and one inside a lookbehind is read from left to right.

mod escapes;
mod parser;
mod writer;

use std::borrow::Cow;
use std::ops::RangeInclusive;

/// JavaScript matches UTF-16 code units, not characters.
type Unit = u16;

/// The start of a private use plane, which has room for every code unit.
const PRIVATE_PLANE: u32 = 0xF_0000;

enum Node {
    Unit(Unit),
    Class {
        is_negated: bool,
        ranges: Vec<RangeInclusive<Unit>>,
    },
    /// `^`, `$`, `\b` or `\B`, as `fancy-regex` writes it.
    Assertion(&'static str),
    Group {
        kind: GroupKind,
        branches: Vec<Vec<Node>>,
    },
    Backreference(Reference),
    Repeat {
        node: Box<Node>,
        least: u32,
        most: Option<u32>,
        is_lazy: bool,
    },
}

enum GroupKind {
    Capturing { name: Option<String> },
    Plain { ignores_case: Option<bool> },
    Lookahead { is_negated: bool },
    Lookbehind { is_negated: bool },
}

enum Reference {
    Number(usize),
    Name(String),
}

/// The error completes "not a valid regex: ".
pub fn translate(text: &str) -> Result<String, String> {
    writer::write(&parser::parse(text)?)
}

/// The subject as a translated pattern expects it, with one character for each code unit.
pub fn encode_subject(subject: &str) -> Cow<'_, str> {
    if subject.is_ascii() { subject.into() } else { subject.encode_utf16().map(encode_unit).collect() }
}

/// A unit outside ASCII moves to a private plane. There a surrogate is a valid character, and no letter is part of a
/// word for `\b`.
fn encode_unit(unit: Unit) -> char {
    let offset = if unit < 0x80 { 0 } else { PRIVATE_PLANE };
    char::from_u32(offset + u32::from(unit)).expect("neither range has a surrogate")
}
