//! Globs over a whole name.

use std::cell::OnceCell;

use globset::{GlobBuilder, GlobMatcher};

use super::is_name_char;

/// Longer ones could exceed the regex size limit, at which `globset` panics.
const MAX_LENGTH: usize = 1000;

/// `*`, `?` and `[…]`, with no braces and no escapes.
#[derive(Debug)]
pub struct Glob {
    text: String,
    /// `None` when stars are the only wildcards, which needs no automaton.
    automaton: Option<Box<Automaton>>,
}

#[derive(Debug)]
struct Automaton {
    parsed: globset::Glob,
    compiled: OnceCell<GlobMatcher>,
}

impl Glob {
    /// The error completes "not a valid glob: ".
    pub fn new(text: &str) -> Result<Self, String> {
        if text.split('/').any(|part| part != "**" && part.contains("**")) {
            return Err("`**` must stand alone".into());
        }
        let mut automaton = None;
        if text.contains(['?', '[']) {
            automaton = Some(Box::new(Automaton { parsed: parse(text)?, compiled: OnceCell::new() }));
        }
        Ok(Self { text: text.to_owned(), automaton })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn test(&self, subject: &str) -> bool {
        let Some(automaton) = &self.automaton else { return wildcard(&self.text, subject) };
        let literal_start = self.text.split(['*', '?', '[']).next().unwrap_or_default();
        subject.starts_with(literal_start)
            && automaton.compiled.get_or_init(|| automaton.parsed.compile_matcher()).is_match(subject)
    }

    pub fn can_match_a_name(&self) -> bool {
        let outside_classes = self.text.split('[').map(|piece| piece.rsplit(']').next().unwrap_or(piece));
        outside_classes.flat_map(str::chars).all(|character| is_name_char(character) || "*?".contains(character))
    }
}

fn parse(text: &str) -> Result<globset::Glob, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("it is longer than {MAX_LENGTH} bytes"));
    }
    let with_literal_braces = text.replace('{', "[{]").replace('}', "[}]");
    GlobBuilder::new(&with_literal_braces).backslash_escape(false).build().map_err(|error| error.kind().to_string())
}

/// Matches all of `subject` against a pattern whose only wildcard is `*`.
pub fn wildcard(pattern: &str, subject: &str) -> bool {
    matches_pieces(pattern.split('*'), subject)
}

/// Whether `subject` is these pieces of text in order, with any text between them.
pub(super) fn matches_pieces<'a>(mut pieces: impl DoubleEndedIterator<Item = &'a str>, subject: &str) -> bool {
    let first = pieces.next().unwrap_or_default();
    let Some(last) = pieces.next_back() else { return subject == first };
    let Some(mut rest) = subject.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) else { return false };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    true
}
