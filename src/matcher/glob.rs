use std::cell::OnceCell;

use globset::{GlobBuilder, GlobMatcher};

use super::is_name_char;

/// A glob over a whole name: `*`, `?` and `[…]`, with no braces and no escapes.
#[derive(Debug)]
pub struct Glob {
    text: String,
    /// `None` when stars are the only wildcards, which needs no automaton.
    parsed: Option<globset::Glob>,
    compiled: OnceCell<GlobMatcher>,
}

/// Longer ones could exceed the regex size limit, at which `globset` panics.
const MAX_LENGTH: usize = 1000;

impl Glob {
    pub fn new(text: &str) -> Result<Self, String> {
        if text.split('/').any(|part| part != "**" && part.contains("**")) {
            return Err("`**` must stand alone".into());
        }
        let parsed = text.contains(['?', '[']).then(|| parse(text, |builder| builder)).transpose()?;
        Ok(Self { text: text.to_owned(), parsed, compiled: OnceCell::new() })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn test(&self, subject: &str) -> bool {
        match &self.parsed {
            Some(parsed) => self.compiled.get_or_init(|| parsed.compile_matcher()).is_match(subject),
            None => wildcard(&self.text, subject),
        }
    }

    pub fn can_match_a_name(&self) -> bool {
        let outside_classes = self.text.split('[').map(|piece| piece.rsplit(']').next().unwrap_or(piece));
        outside_classes.flat_map(str::chars).all(|c| is_name_char(c) || "*?".contains(c))
    }
}

/// Parses a glob in which braces are ordinary characters.
pub(super) fn parse(
    text: &str,
    options: impl for<'b, 'a> FnOnce(&'b mut GlobBuilder<'a>) -> &'b mut GlobBuilder<'a>,
) -> Result<globset::Glob, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("it is longer than {MAX_LENGTH} bytes"));
    }
    let literal_braces = text.replace('{', "[{]").replace('}', "[}]");
    options(GlobBuilder::new(&literal_braces).backslash_escape(false)).build().map_err(|error| error.kind().to_string())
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
