//! JSON that is opened one level at a time, so that a payload is never built into a tree.
//!
//! What is not opened stays the caller's own text: big numbers, lone surrogates and deep nesting all reach the hook.

mod compact;
#[cfg(fuzzing)]
pub mod fuzz;
mod members;
mod object;
mod slice;
pub mod string;
mod wire;

use std::borrow::Cow;
use std::path::Path;
use std::{fmt, ptr};

pub use compact::compact;
use derive_more::{Display, From};
use members::Members;
pub use object::Object;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use slice::Slice;
pub use wire::Wire;

/// One line of JSON that is safe on a terminal: serde escapes only the control characters below the space.
pub fn line(value: &impl Serialize) -> String {
    let mut text = serde_json::to_string(value).expect("output types have only string keys");
    if text.contains(char::is_control) {
        text = escape_control_characters(&text);
    }
    text.push('\n');
    text
}

fn escape_control_characters(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character.is_control() {
            escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// A value that is either still text, or a list or an object that was opened or built.
#[derive(Clone, From)]
pub enum Json {
    /// One valid value, with no white space around it.
    #[from(skip)]
    Raw(Slice),
    Array(Vec<Json>),
    Object(Object),
}

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
pub enum Type {
    #[display("null")]
    Null,
    #[display("true or false")]
    Boolean,
    #[display("a number")]
    Number,
    #[display("a string")]
    String,
    #[display("a list")]
    Array,
    #[display("an object")]
    Object,
}

impl Json {
    #[cfg(any(test, fuzzing))]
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
            Self::Raw(raw) if self.kind() == Type::String => string::decode(raw.as_str()),
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<Vec<Json>> {
        match self {
            Self::Array(items) => Some(items.clone()),
            Self::Raw(raw) if self.kind() == Type::Array => Some(Members::of(raw).collect()),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<Object> {
        match self {
            Self::Object(object) => Some(object.clone()),
            Self::Raw(raw) if self.kind() == Type::Object => {
                let mut members = Members::of(raw);
                let mut entries = Vec::new();
                while let Some(key) = members.next()
                    && let Some(value) = members.next()
                {
                    entries.push((key.to_text(), value));
                }
                Some(Object::from_iter(entries))
            }
            _ => None,
        }
    }

    /// Whether both are made of the very same pieces of text, which takes no reading.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Raw(left), Self::Raw(right)) => ptr::eq(left.as_str(), right.as_str()),
            (Self::Object(left), Self::Object(right)) => left.is_same(right),
            _ => false,
        }
    }

    /// A string's own text, or any other value as compact JSON.
    pub fn to_text(&self) -> String {
        match self.as_str() {
            Some(text) => text.into_owned(),
            None => self.to_string(),
        }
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
        for piece in Wire::of(self, "").pieces() {
            f.write_str(piece)?;
        }
        Ok(())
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

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        let mut quoted = String::new();
        string::encode(text, &mut quoted);
        Self::Raw(Slice::new(quoted))
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Cow<'_, str>> for Json {
    fn from(text: Cow<'_, str>) -> Self {
        text.as_ref().into()
    }
}

impl From<&Path> for Json {
    fn from(path: &Path) -> Self {
        path.to_string_lossy().into()
    }
}

impl From<bool> for Json {
    fn from(flag: bool) -> Self {
        Self::Raw(Slice::new(if flag { "true" } else { "false" }))
    }
}

impl From<i64> for Json {
    fn from(number: i64) -> Self {
        Self::Raw(Slice::new(number.to_string()))
    }
}
