//! The pattern of a rule such as `Bash(git push *)`.

use std::mem;

use crate::matcher::glob::matches_pieces;

pub struct CommandPattern {
    /// The literal text around the stars. There is one more piece than there are stars.
    pieces: Vec<String>,
    /// For a pattern that ends in ` *`, the pieces without that: `git push *` also matches `git push`.
    without_arguments: Option<Vec<String>>,
}

impl CommandPattern {
    pub fn new(written: &str) -> Self {
        let written = written.trim();
        match written.strip_suffix(":*").or(written.strip_suffix(" *")) {
            Some(start) => {
                let start = start.trim_end();
                Self { pieces: pieces(&format!("{start} *")), without_arguments: Some(pieces(start)) }
            }
            None => Self { pieces: pieces(written), without_arguments: None },
        }
    }

    /// `command` has its words joined by single spaces.
    pub fn matches(&self, command: &str) -> bool {
        let matches = |pieces: &[String]| matches_pieces(pieces.iter().map(String::as_str), command);
        matches(&self.pieces) || self.without_arguments.as_deref().is_some_and(matches)
    }

    /// Whether some command that begins with `start` matches.
    pub fn could_match_after(&self, start: &str) -> bool {
        let first = &self.pieces[0];
        // An expansion that is empty leaves no word, and so no space before it.
        let may_end_here = start.strip_suffix(' ').is_some_and(|command| self.matches(command));
        may_end_here || first.starts_with(start) || (self.pieces.len() > 1 && start.starts_with(first))
    }

    /// Whether it is like `git *`, and says nothing about the arguments.
    pub fn names_only_a_program(&self) -> bool {
        matches!(self.without_arguments.as_deref(), Some([program]) if !program.contains(' '))
    }

    /// Whether it would match from the start of some word of `text`, if any text may follow it.
    pub fn occurs_in(&self, text: &str) -> bool {
        let first = self.pieces[0].as_str();
        let starts_a_word = |index: &usize| !text[..*index].ends_with(char::is_alphanumeric);
        let Some(start) = text.match_indices(first).map(|(index, _)| index).find(starts_a_word) else { return false };
        matches_pieces(self.pieces.iter().map(String::as_str).chain([""]), &text[start..])
    }

    /// Whether `text` has each word of the pattern, however it spaces or quotes them.
    pub fn has_its_words_in(&self, text: &str) -> bool {
        let pieces = self.without_arguments.as_ref().unwrap_or(&self.pieces);
        let is_whole_word = |(start, word): (usize, &str)| {
            !text[..start].ends_with(char::is_alphanumeric)
                && !text[start + word.len()..].starts_with(char::is_alphanumeric)
        };
        // Beside a star, a word may be the start or the end of a longer one.
        let occurs = |word: &str| text.match_indices(word).any(|found| pieces.len() > 1 || is_whole_word(found));
        pieces.iter().flat_map(|piece| piece.split_whitespace()).all(occurs)
    }
}

/// Splits at each star that has no backslash before it.
fn pieces(pattern: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '*' => pieces.push(mem::take(&mut piece)),
            '\\' => piece.push(characters.next_if(|next| matches!(next, '*' | '(' | ')' | '\\')).unwrap_or('\\')),
            other => piece.push(other),
        }
    }
    pieces.push(piece);
    pieces
}
