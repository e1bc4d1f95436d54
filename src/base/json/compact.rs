//! Finds the spaces and the needless escapes in JSON text, and takes them out.

use std::ops::Range;

/// Compacts JSON text in place, so that each `Wire` made from it only shares. Invalid JSON stays invalid.
pub fn compact(bytes: &mut Vec<u8>) {
    let mut scanner = Scanner::default();
    let mut read = 0;
    let mut written = 0;
    while let Some(cut) = scanner.next_cut(bytes) {
        bytes.copy_within(read..cut.range.start, written);
        written += cut.range.start - read;
        if let Some(character) = cut.replacement {
            written += character.encode_utf8(&mut bytes[written..cut.range.end]).len();
        }
        read = cut.range.end;
    }
    bytes.drain(written..read);
}

/// A run of spaces or a needless escape.
pub struct Cut {
    pub range: Range<usize>,
    /// What takes its place, which is never longer.
    pub replacement: Option<char>,
}

/// It never looks back before the end of the last cut, so the text there may be overwritten.
#[derive(Default)]
pub struct Scanner {
    at: usize,
    is_in_string: bool,
}

impl Scanner {
    pub fn next_cut(&mut self, bytes: &[u8]) -> Option<Cut> {
        let mut follows_a_word = false;
        loop {
            let start = self.at;
            let rest = bytes.get(start..)?;
            let byte = *rest.first()?;
            match byte {
                b'"' => {
                    self.at += 1;
                    self.is_in_string = !self.is_in_string;
                }
                b'\\' if self.is_in_string => match needless_escape(rest) {
                    Some(escape) => {
                        self.at += escape.length;
                        return Some(Cut { range: start..self.at, replacement: Some(escape.character) });
                    }
                    // A later cut could complete a broken escape, and so make the text valid.
                    None if rest.starts_with(b"\\u") && code_unit(rest).is_none() => return None,
                    None => self.at += 2,
                },
                _ if self.is_in_string => self.at += memchr::memchr2(b'"', b'\\', rest)?,
                _ if is_space(byte) => {
                    self.at += rest.iter().take_while(|byte| is_space(**byte)).count();
                    // `1 2` must not become `12`.
                    let separates_words = follows_a_word && bytes.get(self.at).is_some_and(|next| is_in_a_word(*next));
                    return Some(Cut { range: start..self.at, replacement: separates_words.then_some(' ') });
                }
                _ => self.at += 1,
            }
            follows_a_word = is_in_a_word(byte);
        }
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

/// Whether the byte can be in a number, or in `true`, `false` or `null`.
fn is_in_a_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

/// The length of `\uXXXX`.
const UNIT_LENGTH: usize = 6;

struct Escape {
    character: char,
    length: usize,
}

/// The escape at the start of `bytes`, if its character could stand there as it is.
fn needless_escape(bytes: &[u8]) -> Option<Escape> {
    if bytes.starts_with(b"\\/") {
        return Some(Escape { character: '/', length: 2 });
    }
    let first = code_unit(bytes)?;
    let second = code_unit(&bytes[UNIT_LENGTH..]);
    let character = char::decode_utf16([first].into_iter().chain(second)).next()?.ok()?;
    if character < ' ' || matches!(character, '"' | '\\') {
        return None;
    }
    Some(Escape { character, length: UNIT_LENGTH * character.len_utf16() })
}

/// The value of the `\uXXXX` at the start of `bytes`.
fn code_unit(bytes: &[u8]) -> Option<u16> {
    let mut unit = 0;
    for digit in bytes.get(..UNIT_LENGTH)?.strip_prefix(b"\\u")? {
        unit = unit * 16 + char::from(*digit).to_digit(16)?;
    }
    u16::try_from(unit).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded(5000))]

        #[test]
        fn compacting_changes_neither_a_value_nor_whether_there_is_one(
            text in r#"\[(1|-| |\n|,|tr|ue|"(a| |\\|\\/|\\u00e9|\\u0041|\\u00|\\u\+041|\\ud83d\\ude00){0,3}"){0,4}\]"#,
        ) {
            let mut bytes = text.clone().into_bytes();
            compact(&mut bytes);
            let value = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).ok();
            proptest::prop_assert_eq!(value(&bytes), value(text.as_bytes()));
        }
    }
}
