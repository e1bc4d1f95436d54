//! Small helpers for the text of messages.

use std::borrow::Cow;

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(name, candidates).filter(|(_, likeness)| *likeness >= 0.65).map(|(candidate, _)| candidate)
}

/// The most similar candidate and its likeness from 0 to 1, whatever the case and the separators.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let fold = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).take(80).collect::<String>().to_lowercase();
    let name = fold(name);
    let scored = candidates.into_iter().map(|c| (c, strsim::normalized_damerau_levenshtein(&name, &fold(c))));
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

pub fn shorten(text: &str, most_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Trimmed, or `None` when nothing is left.
pub fn non_blank(text: impl AsRef<str>) -> Option<String> {
    Some(text.as_ref().trim()).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// "1 hook", "2 hooks".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
