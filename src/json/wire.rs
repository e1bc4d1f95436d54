//! JSON as an agent would send it: one line, no spaces, no needless escapes.
//!
//! Guards use `read` and `grep`, so a caller whose encoder writes `"a": "x\/y"` must not slip past `"a":"x/y"`.

use std::mem;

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
        let text = raw.as_str();
        let bytes = text.as_bytes();
        let (mut kept, mut at, mut in_string) = (0, 0, false);
        while at < bytes.len() {
            match bytes[at] {
                b'"' => (at, in_string) = (at + 1, !in_string),
                b'\\' => match needless_escape(&text[at..]) {
                    Some((character, length)) => {
                        self.keep(raw, &text[kept..at]);
                        self.tail.push(character);
                        (at, kept) = (at + length, at + length);
                    }
                    None => at += 2,
                },
                _ if in_string => at += memchr::memchr2(b'"', b'\\', &bytes[at..]).unwrap_or(1),
                space if space.is_ascii_whitespace() => {
                    self.keep(raw, &text[kept..at]);
                    (at, kept) = (at + 1, at + 1);
                }
                _ => at += 1,
            }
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

/// The character that the escape at the start of `text` stands for, and the escape's length, if it needs none.
fn needless_escape(text: &str) -> Option<(char, usize)> {
    if text.starts_with("\\/") {
        return Some(('/', 2));
    }
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let character = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok()?;
    (character >= ' ' && !matches!(character, '"' | '\\')).then(|| (character, 6 * character.len_utf16()))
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

    #[test]
    fn a_long_run_is_shared_and_stays_in_order() {
        let long = "x".repeat(SHARED_RUN);
        let json = Json::parse(&format!("[1, \"{long}\", 2]")).unwrap();
        assert_eq!(Wire::of(&json, "\n").pieces().collect::<Vec<_>>(), ["[1,", &format!("\"{long}\","), "2]\n"]);
    }
}
