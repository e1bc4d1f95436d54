//! JSON as an agent would send it: one line, no spaces, no needless escapes.
//!
//! Guards use `read` and `grep`, so a caller whose encoder writes `"a": "x\/y"` must not slip past `"a":"x/y"`.

use std::mem;

use super::compact::Scanner;
use super::{Json, Slice, string};

/// Shorter runs are copied, so that a write is not one system call for each.
const SHARED_RUN: usize = 16 * 1024;

/// The text in pieces, of which the long ones still point into the payload.
#[derive(Clone, Default)]
pub struct Wire {
    shared: Vec<Slice>,
    /// What follows the shared pieces.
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
                    if index > 0 {
                        self.tail.push(',');
                    }
                    self.push(item);
                }
                self.tail.push(']');
            }
            Json::Object(object) => {
                self.tail.push('{');
                for (index, (key, value)) in object.iter().enumerate() {
                    if index > 0 {
                        self.tail.push(',');
                    }
                    string::encode(key, &mut self.tail);
                    self.tail.push(':');
                    self.push(value);
                }
                self.tail.push('}');
            }
        }
    }

    fn push_raw(&mut self, raw: &Slice) {
        let text = raw.as_str();
        let mut scanner = Scanner::default();
        let mut kept = 0;
        while let Some(cut) = scanner.next_cut(text.as_bytes()) {
            self.keep(raw, &text[kept..cut.range.start]);
            self.tail.extend(cut.replacement);
            kept = cut.range.end;
        }
        self.keep(raw, &text[kept..]);
    }

    /// Appends `run`, which is a part of `raw`.
    fn keep(&mut self, raw: &Slice, run: &str) {
        if run.len() < SHARED_RUN {
            self.tail.push_str(run);
        } else {
            self.shared.extend([Slice::new(mem::take(&mut self.tail)), raw.narrow(run)]);
        }
    }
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
