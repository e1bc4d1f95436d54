//! JSON strings, to and from their text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer};

/// The text of a valid JSON string, which is given with its quotes.
pub fn decode(quoted: &str) -> Option<Cow<'_, str>> {
    if memchr::memchr(b'\\', quoted.as_bytes()).is_none() {
        return quoted.get(1..quoted.len() - 1).map(Cow::Borrowed);
    }
    let Lossy(text) = serde_json::from_str(quoted).ok()?;
    Some(text)
}

/// Where the string ends whose first quote is at `opening`.
pub fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let inside = &bytes[opening + 1..];
    let is_unescaped = |quote: &usize| {
        let backslashes = inside[..*quote].iter().rev().take_while(|byte| **byte == b'\\').count();
        backslashes % 2 == 0
    };
    let length = memchr::memchr_iter(b'"', inside).find(is_unescaped)?;
    Some(opening + 1 + length)
}

/// Appends `text` as a JSON string.
pub fn encode(text: &str, out: &mut String) {
    if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        out.push_str(&serde_json::to_string(text).expect("any text can be a JSON string"));
    } else {
        out.reserve(text.len() + 2);
        out.extend(["\"", text, "\""]);
    }
}

/// A string read as bytes, because serde refuses a lone surrogate in a `String` and no guard would then run.
pub struct Lossy<'a>(pub Cow<'a, str>);

impl<'de> Deserialize<'de> for Lossy<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Lossy<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes)))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes).into_owned().into()))
            }
        }
        deserializer.deserialize_bytes(Visitor)
    }
}
