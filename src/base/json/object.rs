//! One opened level of a JSON object, in the order it was written.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use serde::de::{self, Deserializer, MapAccess};
use serde_json::value::RawValue;

use super::string::Lossy;
use super::{Json, Slice, Type};

/// Up to this many keys, comparing each is faster than hashing one.
const MOST_SEARCHED: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Object {
    entries: Vec<(String, Json)>,
    /// Built on the first lookup in a large object, so that a lookup for each key takes linear time in all.
    index: OnceLock<Box<Index>>,
}

/// The position of each key's last entry.
#[derive(Clone, Debug)]
struct Index(HashMap<String, usize>);

/// Reads the first level of an object, whose values stay parts of the slice.
struct ObjectVisitor<'a>(&'a Slice);

impl<'de> de::Visitor<'de> for ObjectVisitor<'de> {
    type Value = Object;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object, A::Error> {
        let mut entries = Vec::new();
        while let Some((Lossy(key), value)) = map.next_entry::<Lossy, &RawValue>()? {
            entries.push((key.into_owned(), Json::Raw(self.0.narrow(value.get()))));
        }
        Ok(Object::from_iter(entries))
    }
}

impl Object {
    /// Checks all of `text`, and opens its first level.
    pub fn parse(text: impl Into<Cow<'static, str>>) -> serde_json::Result<Self> {
        let raw = Slice::new(text);
        let mut deserializer = serde_json::Deserializer::from_str(raw.as_str());
        let object = deserializer.deserialize_map(ObjectVisitor(&raw))?;
        deserializer.end()?;
        Ok(object)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.entries.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The last value of a repeated key counts, as in every agent's own parser.
    pub fn get(&self, key: &str) -> Option<&Json> {
        let (_, value) = &self.entries[self.position(key)?];
        Some(value)
    }

    fn position(&self, key: &str) -> Option<usize> {
        if self.entries.len() <= MOST_SEARCHED {
            return self.entries.iter().rposition(|(name, _)| name == key);
        }
        let index = self.index.get_or_init(|| {
            let positions = self.iter().enumerate().map(|(position, (name, _))| (name.to_owned(), position));
            Box::new(Index(positions.collect()))
        });
        index.0.get(key).copied()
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
        match self.position(key) {
            Some(position) => self.entries[position].1 = value.into(),
            None => self.push(key, value.into()),
        }
    }

    fn push(&mut self, key: &str, value: Json) {
        if let Some(index) = self.index.get_mut() {
            index.0.insert(key.to_owned(), self.entries.len());
        }
        self.entries.push((key.to_owned(), value));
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

    pub fn filtered(&self, keep: impl Fn(&str, &Json) -> bool) -> Self {
        self.entries.iter().filter(|(key, value)| keep(key, value)).cloned().collect()
    }

    /// Adds the entries of `others` whose keys are not here yet.
    pub fn filled_from(mut self, others: &Object) -> Self {
        let missing: Vec<(&str, &Json)> = others.iter().filter(|(key, _)| !self.has(key)).collect();
        for (key, value) in missing {
            self.push(key, value.clone());
        }
        self
    }

    /// Removes every entry with this key. It moves the later entries, so it is not for a loop over many keys.
    pub fn remove(&mut self, key: &str) -> Option<Json> {
        let value = self.get(key)?.clone();
        self.entries.retain(|(name, _)| name != key);
        self.index.take();
        Some(value)
    }

    pub fn repeated_key(&self) -> Option<&str> {
        let mut keys: Vec<&str> = self.iter().map(|(key, _)| key).collect();
        keys.sort_unstable();
        keys.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        let mut pairs = self.iter().zip(other.iter());
        self.entries.len() == other.entries.len()
            && pairs.all(|((key, value), (other_key, other_value))| key == other_key && value.is_same(other_value))
    }

    pub(super) fn sorted_texts(&self) -> Vec<(&str, String)> {
        let mut entries: Vec<_> = self.iter().map(|(key, value)| (key, value.to_string())).collect();
        entries.sort_by_key(|(key, _)| *key);
        entries
    }
}

impl FromIterator<(String, Json)> for Object {
    fn from_iter<I: IntoIterator<Item = (String, Json)>>(entries: I) -> Self {
        Self { entries: entries.into_iter().collect(), index: OnceLock::new() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_last_value_of_a_repeated_key_counts_in_a_large_object_too() {
        for other_keys in [0, MOST_SEARCHED] {
            let others: String = (0..other_keys).map(|number| format!(r#""k{number}":0,"#)).collect();
            let mut object = Object::parse(format!(r#"{{"a":"first",{others}"a":"last"}}"#)).unwrap();
            assert_eq!(object.repeated_key(), Some("a"));
            assert_eq!(object.text("a").as_deref(), Some("last"));
            assert_eq!(object.remove("a"), Some("last".into()));
            assert!(!object.has("a"));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(50))]

        #[test]
        fn it_holds_what_a_map_holds_as_it_grows_and_shrinks(
            steps in prop::collection::vec((0..2 * MOST_SEARCHED, prop::option::weighted(0.6, any::<i64>())), 600),
        ) {
            let mut object = Object::default();
            let mut map = BTreeMap::new();
            for (key, value) in steps {
                let key = key.to_string();
                prop_assert_eq!(object.get(&key), map.get(&key));
                if let Some(value) = value {
                    object.set(&key, value);
                    map.insert(key, Json::from(value));
                } else {
                    prop_assert_eq!(object.remove(&key), map.remove(&key));
                }
            }
            prop_assert_eq!(object.iter().count(), map.len());
        }
    }
}
