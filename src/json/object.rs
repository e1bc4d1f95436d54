//! One opened level of a JSON object, in the order it was written.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserializer, MapAccess};
use serde_json::value::RawValue;

use super::{Json, Lossy, Slice, Type};

#[derive(Clone, Debug, Default)]
pub struct Object(Vec<(String, Json)>);

impl Object {
    /// Checks all of `text`, and opens its first level.
    pub fn parse(text: impl Into<Cow<'static, str>>) -> serde_json::Result<Self> {
        struct Visitor<'a>(&'a Slice);
        impl<'de> de::Visitor<'de> for Visitor<'de> {
            type Value = Object;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object, A::Error> {
                let mut entries = Vec::new();
                while let Some((Lossy(key), value)) = map.next_entry::<Lossy, &RawValue>()? {
                    entries.push((key.into_owned(), Json::Raw(self.0.narrow(value.get()))));
                }
                Ok(Object(entries))
            }
        }
        let raw = Slice::new(text);
        let mut deserializer = serde_json::Deserializer::from_str(raw.as_str());
        let object = deserializer.deserialize_map(Visitor(&raw))?;
        deserializer.end().map(|()| object)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The last value of a repeated key counts, as in every agent's own parser.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.0.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Like `get`, with `null` as absent.
    pub fn given(&self, key: &str) -> Option<&Json> {
        self.get(key).filter(|value| value.kind() != Type::Null)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)?.as_str().map(Cow::into_owned)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool()
    }

    pub fn object(&self, key: &str) -> Option<Object> {
        self.get(key)?.as_object()
    }

    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        match self.0.iter_mut().rev().find(|(name, _)| name == key) {
            Some(entry) => entry.1 = value.into(),
            None => self.0.push((key.to_owned(), value.into())),
        }
    }

    pub fn with(mut self, key: &str, value: impl Into<Json>) -> Self {
        self.set(key, value);
        self
    }

    pub fn with_some(self, key: &str, value: Option<impl Into<Json>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    /// Adds the entries of `others` whose keys are not here yet.
    pub fn filled_from(mut self, others: &Object) -> Self {
        let present: HashSet<&str> = self.iter().map(|(key, _)| key).collect();
        let missing: Vec<_> = others.0.iter().filter(|(key, _)| !present.contains(key.as_str())).cloned().collect();
        self.0.extend(missing);
        self
    }

    pub fn remove(&mut self, key: &str) -> Option<Json> {
        self.0.extract_if(.., |(name, _)| name == key).last().map(|(_, value)| value)
    }

    pub fn repeated_key(&self) -> Option<&str> {
        let mut keys: Vec<&str> = self.iter().map(|(key, _)| key).collect();
        keys.sort_unstable();
        keys.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
    }

    pub(super) fn sorted_texts(&self) -> Vec<(&str, String)> {
        let mut entries: Vec<_> = self.iter().map(|(key, value)| (key, value.to_string())).collect();
        entries.sort_by_key(|(key, _)| *key);
        entries
    }
}

impl FromIterator<(String, Json)> for Object {
    fn from_iter<I: IntoIterator<Item = (String, Json)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}
