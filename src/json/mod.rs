//! JSON that is opened one level at a time, so that a payload is never built into a tree.
//!
//! What is not opened stays the caller's own text: big numbers, lone surrogates and deep nesting all reach the hook.

mod members;
mod object;
mod wire;

use std::borrow::Cow;
use std::fmt;
use std::iter;
use std::ops::Range;
use std::sync::Arc;

use serde::de::{self, Deserialize, Deserializer};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use members::members;
pub use object::Object;
pub use wire::{Wire, compact};

/// One line of JSON that is safe on a terminal: serde escapes only the control characters below the space.
pub fn line(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).expect("output types have only string keys");
    let mut safe = String::with_capacity(text.len() + 1);
    for piece in text.split_inclusive(char::is_control) {
        match piece.chars().next_back().filter(|last| last.is_control()) {
            Some(last) => safe += &format!("{}\\u{:04x}", &piece[..piece.len() - last.len_utf8()], u32::from(last)),
            None => safe += piece,
        }
    }
    safe + "\n"
}

/// A piece of a shared buffer; a clone copies no text.
#[derive(Clone)]
pub struct Slice {
    buffer: Arc<Cow<'static, str>>,
    range: Range<usize>,
}

impl Slice {
    fn new(text: impl Into<Cow<'static, str>>) -> Self {
        let text = text.into();
        Self { range: 0..text.len(), buffer: Arc::new(text) }
    }

    fn as_str(&self) -> &str {
        &self.buffer[self.range.clone()]
    }

    /// The slice for `inner`, which must borrow from this one.
    fn narrow(&self, inner: &str) -> Self {
        let start = inner.as_ptr().addr() - self.buffer.as_ptr().addr();
        Self { buffer: self.buffer.clone(), range: start..start + inner.len() }
    }
}

#[derive(Clone)]
pub enum Json {
    /// One valid value, with no white space around it.
    Raw(Slice),
    Array(Vec<Json>),
    Object(Object),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "null",
            Self::Boolean => "true or false",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "a list",
            Self::Object => "an object",
        })
    }
}

impl Json {
    #[cfg(test)]
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        let raw: &RawValue = serde_json::from_str(text)?;
        Ok(Self::Raw(Slice::new(raw.get().to_owned())))
    }

    pub fn null() -> Self {
        Self::Raw(Slice::new("null"))
    }

    pub fn kind(&self) -> Type {
        match self {
            Self::Array(_) => Type::Array,
            Self::Object(_) => Type::Object,
            Self::Raw(raw) => match raw.as_str().as_bytes()[0] {
                b'n' => Type::Null,
                b't' | b'f' => Type::Boolean,
                b'"' => Type::String,
                b'[' => Type::Array,
                b'{' => Type::Object,
                _ => Type::Number,
            },
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Raw(raw) => raw.as_str().parse().ok(),
            _ => None,
        }
    }

    pub fn is_empty_or_false(&self) -> bool {
        matches!(self, Self::Raw(raw) if matches!(raw.as_str(), "\"\"" | "false"))
    }

    pub fn as_str(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Raw(raw) if self.kind() == Type::String => {
                serde_json::from_str(raw.as_str()).ok().map(|Lossy(text)| text)
            }
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<Vec<Json>> {
        match self {
            Self::Array(items) => Some(items.clone()),
            Self::Raw(raw) if self.kind() == Type::Array => Some(members(raw).collect()),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<Object> {
        match self {
            Self::Object(object) => Some(object.clone()),
            Self::Raw(raw) if self.kind() == Type::Object => {
                let mut members = members(raw);
                Some(iter::from_fn(|| Some((members.next()?.to_text(), members.next()?))).collect())
            }
            _ => None,
        }
    }

    /// Whether both are made of the very same pieces of text, which takes no reading.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Raw(left), Self::Raw(right)) => std::ptr::eq(left.as_str(), right.as_str()),
            (Self::Object(left), Self::Object(right)) => {
                left.iter().count() == right.iter().count()
                    && left.iter().zip(right.iter()).all(|(left, right)| left.0 == right.0 && left.1.is_same(right.1))
            }
            _ => false,
        }
    }

    /// A string's own text, or any other value as compact JSON.
    pub fn to_text(&self) -> String {
        self.as_str().map_or_else(|| self.to_string(), Cow::into_owned)
    }
}

/// Equal but for spacing, needless escapes and the order of the outermost keys.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        match (self.as_object(), other.as_object()) {
            (Some(left), Some(right)) => left.sorted_texts() == right.sorted_texts(),
            _ => self.to_string() == other.to_string(),
        }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Wire::of(self, "").pieces().try_for_each(|piece| f.write_str(piece))
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_string(self.to_string()).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl From<serde_json::Value> for Json {
    fn from(value: serde_json::Value) -> Self {
        Self::Raw(Slice::new(value.to_string()))
    }
}

macro_rules! from_scalar {
    ($($scalar:ty),*) => {$(
        impl From<$scalar> for Json {
            fn from(value: $scalar) -> Self {
                serde_json::Value::from(value).into()
            }
        }
    )*};
}
from_scalar!(&str, String, Cow<'_, str>, bool, i64);

impl From<&std::path::Path> for Json {
    fn from(path: &std::path::Path) -> Self {
        path.to_string_lossy().into()
    }
}

impl From<Object> for Json {
    fn from(object: Object) -> Self {
        Self::Object(object)
    }
}

impl From<Vec<Json>> for Json {
    fn from(items: Vec<Json>) -> Self {
        Self::Array(items)
    }
}

/// A string read as bytes, because serde refuses a lone surrogate in a `String` and no guard would then run.
struct Lossy<'a>(Cow<'a, str>);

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
