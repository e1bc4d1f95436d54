//! Small helpers for the text of messages.

use std::borrow::Cow;

/// Below this likeness, a suggestion would mislead.
const LEAST_LIKENESS: f64 = 0.65;
/// Comparing two names takes quadratic time, so only their starts are compared.
const MOST_COMPARED: usize = 80;

/// The candidate that `name` is most likely a typo for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (candidate, likeness) = closest(name, candidates)?;
    (likeness >= LEAST_LIKENESS).then_some(candidate)
}

/// The most similar candidate and its likeness from 0 to 1, whatever the case and the separators.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let name = comparable(name);
    let mut best = None;
    for candidate in candidates {
        let likeness = strsim::normalized_damerau_levenshtein(&name, &comparable(candidate));
        if best.is_none_or(|(_, best_likeness)| likeness > best_likeness) {
            best = Some((candidate, likeness));
        }
    }
    best
}

/// Whether two names differ only in letter case and separators.
pub fn is_spelt_like(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

fn comparable(name: &str) -> String {
    let letters: String = name.chars().filter(|character| character.is_alphanumeric()).take(MOST_COMPARED).collect();
    letters.to_lowercase()
}

/// Cut after `most_chars` characters, with `…` to show it.
pub fn shorten(text: &str, most_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Trimmed, or `None` when nothing is left.
pub fn non_blank(text: impl AsRef<str>) -> Option<String> {
    let text = text.as_ref().trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

/// "1 hook", "2 hooks".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub fn joined_with_and(names: &[impl AsRef<str>]) -> String {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match names.as_slice() {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
