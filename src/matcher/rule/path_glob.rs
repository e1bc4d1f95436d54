//! One line of `.gitignore`, matched without compiling a regex.

use std::str::Chars;

/// A pattern for the names of a path, from the folder that it is anchored at.
pub struct PathGlob {
    pieces: Vec<GlobPiece<Vec<GlobPiece<Character>>>>,
    /// The runs of plain characters in its names. One that starts or ends a name has a slash there.
    literals: Vec<String>,
}

/// A path is matched name by name, and a name character by character, in the same way.
enum GlobPiece<T> {
    /// `**` among names, and `*` among characters.
    AnyNumber,
    One(T),
}

enum Character {
    Any,
    Exactly(char),
    Class { is_negated: bool, ranges: Vec<(char, char)> },
}

impl PathGlob {
    pub fn new(pattern: &str) -> Self {
        let mut pieces = Vec::new();
        let mut plain = String::from("/");
        for name in pattern.split('/').filter(|name| !matches!(*name, "" | ".")) {
            let characters = name_pattern(name);
            for piece in &characters {
                plain.push(if let GlobPiece::One(Character::Exactly(character)) = piece { *character } else { '\0' });
            }
            plain.push_str("/\0/");
            pieces.push(if name == "**" { GlobPiece::AnyNumber } else { GlobPiece::One(characters) });
        }
        // A pattern that matches a folder covers all that is in it.
        pieces.push(GlobPiece::AnyNumber);
        let literals = plain.split('\0').filter(|run| !matches!(*run, "" | "/")).map(str::to_owned).collect();
        Self { pieces, literals }
    }

    /// A quick test that rules out most paths.
    pub fn may_match(&self, path: &str) -> bool {
        self.literals.iter().all(|run| path.contains(run.trim_end_matches('/')))
    }

    /// Each name of `path` follows a slash.
    pub fn matches(&self, path: &str) -> bool {
        let names: Vec<&str> = path.split('/').skip(1).collect();
        matches_all(&self.pieces, &names, |pattern, name| {
            let characters: Vec<char> = name.chars().collect();
            matches_all(pattern, &characters, |wanted, character| wanted.matches(*character))
        })
    }

    /// Whether a text that is no path has each literal. `process.env` and `.env.example` lack the name `.env`.
    pub fn occurs_in(&self, text: &str) -> bool {
        let is_in_a_name = |character: char| character.is_alphanumeric() || character == '_';
        self.literals.iter().all(|run| {
            text.match_indices(run.trim_matches('/')).any(|(start, found)| {
                let starts_too_late = run.starts_with('/') && text[..start].ends_with(is_in_a_name);
                let after = &text[start + found.len()..];
                let after = after.strip_prefix(['.', '-']).unwrap_or(after);
                let ends_too_early = run.ends_with('/') && after.starts_with(is_in_a_name);
                !starts_too_late && !ends_too_early
            })
        })
    }
}

impl Character {
    fn matches(&self, character: char) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(wanted) => *wanted == character,
            Self::Class { is_negated, ranges } => {
                ranges.iter().any(|(first, last)| (*first..=*last).contains(&character)) != *is_negated
            }
        }
    }
}

fn name_pattern(text: &str) -> Vec<GlobPiece<Character>> {
    let mut pieces = Vec::new();
    let mut characters = text.chars();
    let mut may_have_class = true;
    while let Some(character) = characters.next() {
        pieces.push(match character {
            '*' => GlobPiece::AnyNumber,
            '?' => GlobPiece::One(Character::Any),
            '\\' => GlobPiece::One(Character::Exactly(characters.next().unwrap_or('\\'))),
            '[' if may_have_class => {
                let class = class(&mut characters);
                may_have_class = class.is_some();
                GlobPiece::One(class.unwrap_or(Character::Exactly('[')))
            }
            other => GlobPiece::One(Character::Exactly(other)),
        });
    }
    pieces
}

/// Reads what follows a `[`. Without a `]` it reads nothing.
fn class(characters: &mut Chars) -> Option<Character> {
    let after_negation = characters.as_str().strip_prefix(['!', '^']);
    let mut rest = after_negation.unwrap_or(characters.as_str()).chars();
    let mut ranges = Vec::new();
    while ranges.is_empty() || !rest.as_str().starts_with(']') {
        let first = class_member(&mut rest)?;
        let mut last = first;
        if rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]") {
            rest.next();
            last = class_member(&mut rest)?;
        }
        ranges.push((first, last));
    }
    rest.next();
    *characters = rest;
    Some(Character::Class { is_negated: after_negation.is_some(), ranges })
}

fn class_member(characters: &mut Chars) -> Option<char> {
    match characters.next()? {
        '\\' => characters.next(),
        other => Some(other),
    }
}

/// After a mismatch only the latest `AnyNumber` takes one more item. Going back further could not help.
fn matches_all<P, T>(pattern: &[GlobPiece<P>], items: &[T], matches_one: impl Fn(&P, &T) -> bool) -> bool {
    let mut piece = 0;
    let mut item = 0;
    let mut retry = None;
    while item < items.len() {
        match pattern.get(piece) {
            Some(GlobPiece::AnyNumber) => {
                retry = Some((piece, item + 1));
                piece += 1;
            }
            Some(GlobPiece::One(wanted)) if matches_one(wanted, &items[item]) => {
                piece += 1;
                item += 1;
            }
            _ => {
                let Some((wildcard_piece, next_item)) = retry else { return false };
                piece = wildcard_piece;
                item = next_item;
            }
        }
    }
    pattern[piece..].iter().all(|piece| matches!(piece, GlobPiece::AnyNumber))
}
