//! JSON as an agent would send it: one line, no spaces, no needless escapes.
//!
//! Guards use `read` and `grep`, so a caller whose encoder writes `"a": "x\/y"` must not slip past `"a":"x/y"`.

use std::mem;
use std::ops::Range;

use super::{Json, Slice};

/// Shorter runs are copied, so that a write is not one system call for each.
const SHARED_RUN: usize = 16 * 1024;

/// The text in pieces, of which the long ones still point into the payload.
#[derive(Clone, Default)]
pub struct Wire {
    shared: Vec<Slice>,
    tail: String,
}

impl Wire {
    pub fn of(json: &Json, ending: &str) -> Self {
        let mut wire = Self::default();
        wire.push(json);
        wire.tail.push_str(ending);
        wire
    }

    pub fn verbatim(text: String) -> Self {
        Self { shared: Vec::new(), tail: text }
    }

    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        self.shared.iter().map(Slice::as_str).chain([self.tail.as_str()])
    }

    fn push(&mut self, json: &Json) {
        match json {
            Json::Raw(raw) => self.push_raw(raw),
            Json::Array(items) => {
                self.tail.push('[');
                for (index, item) in items.iter().enumerate() {
                    self.tail.push_str(if index == 0 { "" } else { "," });
                    self.push(item);
                }
                self.tail.push(']');
            }
            Json::Object(object) => {
                self.tail.push('{');
                for (index, (key, value)) in object.iter().enumerate() {
                    self.tail.push_str(if index == 0 { "" } else { "," });
                    self.tail.push_str(&serde_json::to_string(key).unwrap_or_default());
                    self.tail.push(':');
                    self.push(value);
                }
                self.tail.push('}');
            }
        }
    }

    fn push_raw(&mut self, raw: &Slice) {
        let (text, mut scan, mut kept) = (raw.as_str(), Scan::default(), 0);
        while let Some((cut, replacement)) = scan.next_cut(text.as_bytes()) {
            self.keep(raw, &text[kept..cut.start]);
            self.tail.extend(replacement);
            kept = cut.end;
        }
        self.keep(raw, &text[kept..]);
    }

    fn keep(&mut self, raw: &Slice, run: &str) {
        if run.len() < SHARED_RUN {
            self.tail.push_str(run);
        } else {
            self.shared.extend([Slice::new(mem::take(&mut self.tail)), raw.narrow(run)]);
        }
    }
}

/// Gives JSON text its wire form in place, so that each `Wire` made from it only shares. Invalid JSON stays invalid.
pub fn compact(bytes: &mut Vec<u8>) {
    let (mut scan, mut kept, mut length) = (Scan::default(), 0, 0);
    while let Some((cut, replacement)) = scan.next_cut(bytes) {
        bytes.copy_within(kept..cut.start, length);
        length += cut.start - kept;
        length += replacement.map_or(0, |character| character.encode_utf8(&mut bytes[length..cut.end]).len());
        kept = cut.end;
    }
    bytes.drain(length..kept);
}

#[derive(Default)]
struct Scan {
    at: usize,
    in_string: bool,
}

impl Scan {
    /// The next run of spaces or needless escape, and what takes its place. It never looks back.
    fn next_cut(&mut self, bytes: &[u8]) -> Option<(Range<usize>, Option<char>)> {
        let is_space = |byte: &u8| b" \t\n\r".contains(byte);
        let is_in_a_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let mut follows_a_word = false;
        loop {
            let (start, rest) = (self.at, bytes.get(self.at..)?);
            match rest.first()? {
                b'"' => (self.at, self.in_string) = (start + 1, !self.in_string),
                b'\\' if self.in_string => match needless_escape(rest) {
                    Some((character, length)) => {
                        self.at += length;
                        return Some((start..self.at, Some(character)));
                    }
                    // What follows a broken escape could complete it.
                    None if rest.starts_with(b"\\u") && code_unit(rest).is_none() => return None,
                    None => self.at += 2,
                },
                _ if self.in_string => self.at += memchr::memchr2(b'"', b'\\', rest)?,
                byte if is_space(byte) => {
                    self.at += rest.iter().take_while(|byte| is_space(byte)).count();
                    // `1 2` must not become `12`.
                    let parts_words = follows_a_word && bytes.get(self.at).is_some_and(is_in_a_word);
                    return Some((start..self.at, parts_words.then_some(' ')));
                }
                _ => self.at += 1,
            }
            follows_a_word = is_in_a_word(&rest[0]);
        }
    }
}

/// The character that the escape at the start of `bytes` stands for, and the escape's length, if it needs none.
fn needless_escape(bytes: &[u8]) -> Option<(char, usize)> {
    if bytes.starts_with(b"\\/") {
        return Some(('/', 2));
    }
    let character = char::decode_utf16([code_unit(bytes)?].into_iter().chain(code_unit(&bytes[6..]))).next()?.ok()?;
    (character >= ' ' && !matches!(character, '"' | '\\')).then(|| (character, 6 * character.len_utf16()))
}

/// The value of the `\uXXXX` at the start of `bytes`.
fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.get(..6)?.strip_prefix(b"\\u")?;
    digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_and_needless_escapes_go() {
        let json = Json::parse("{ \"a b\" : [ 1e999 ,\n\"x\\/y \\u0026\\u00e9\\ud83d\\ude00\" ] }").unwrap();
        assert_eq!(json.to_string(), r#"{"a b":[1e999,"x/y &é😀"]}"#);
    }

    #[test]
    fn needed_escapes_stay() {
        let text = r#"["\\/ \" \u0022 \u005c \u0000 \n \ud83d \\u0041"]"#;
        assert_eq!(Json::parse(text).unwrap().to_string(), text);
    }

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

    #[test]
    fn a_long_run_is_shared_and_stays_in_order() {
        let long = "x".repeat(SHARED_RUN);
        let json = Json::parse(&format!("[1, \"{long}\", 2]")).unwrap();
        assert_eq!(Wire::of(&json, "\n").pieces().collect::<Vec<_>>(), ["[1,", &format!("\"{long}\","), "2]\n"]);
    }
}
