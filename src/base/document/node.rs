//! The tree that every format is read into.

use std::borrow::Cow;

use super::Scalar;
use crate::base::json::Type;
use crate::base::model::Span;

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub span: Span,
    pub value: Value<'a>,
}

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Null,
    Boolean(bool),
    Number(f64),
    String(Cow<'a, str>),
    Array(Vec<Node<'a>>),
    /// In file order, repeated keys included.
    Object(Vec<Entry<'a>>),
}

#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub key: Cow<'a, str>,
    pub key_span: Span,
    pub node: Node<'a>,
}

impl<'a> Node<'a> {
    pub fn kind(&self) -> Type {
        match self.value {
            Value::Null => Type::Null,
            Value::Boolean(_) => Type::Boolean,
            Value::Number(_) => Type::Number,
            Value::String(_) => Type::String,
            Value::Array(_) => Type::Array,
            Value::Object(_) => Type::Object,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Boolean(flag) = self.value { Some(flag) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Value::Number(number) = self.value { Some(number) } else { None }
    }

    /// Empty for anything but an array.
    pub fn items(&self) -> &[Node<'a>] {
        if let Value::Array(items) = &self.value { items } else { &[] }
    }

    /// Empty for anything but an object.
    pub fn entries(&self) -> &[Entry<'a>] {
        if let Value::Object(entries) = &self.value { entries } else { &[] }
    }

    /// Every entry of a key, since it may be repeated.
    pub fn all(&self, key: &str) -> impl DoubleEndedIterator<Item = &Entry<'a>> {
        self.entries().iter().filter(move |entry| entry.key == key)
    }

    pub fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.all(key).next_back()
    }

    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn as_scalar(&self) -> Option<Scalar> {
        match &self.value {
            Value::String(text) => Some(Scalar::Text(text.to_string())),
            Value::Number(number) => Some(Scalar::Number(*number)),
            Value::Boolean(flag) => Some(Scalar::Flag(*flag)),
            _ => None,
        }
    }

    /// A string, number or boolean as the text of an environment variable.
    pub fn scalar_text(&self) -> Option<String> {
        Some(self.as_scalar()?.to_string())
    }

    /// The items of a list, or any other value as a list of one.
    pub fn one_or_many(&self) -> &[Node<'a>] {
        if let Value::Array(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// The first entry at any depth that is wanted.
    pub fn find_entry(&self, is_wanted: &dyn Fn(&Entry) -> bool) -> Option<&Entry<'a>> {
        let mut children = self.items().iter().chain(self.entries().iter().map(|entry| &entry.node));
        let own = self.entries().iter().find(|entry| is_wanted(entry));
        own.or_else(|| children.find_map(|child| child.find_entry(is_wanted)))
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Boolean(flag) => (*flag).into(),
            Value::Number(number) if *number == (*number as i64) as f64 => (*number as i64).into(),
            Value::Number(number) => (*number).into(),
            Value::String(text) => text.as_ref().into(),
            Value::Array(items) => items.iter().map(Node::to_json).collect(),
            Value::Object(entries) => {
                entries.iter().map(|entry| (entry.key.to_string(), entry.node.to_json())).collect()
            }
        }
    }
}
