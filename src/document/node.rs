use std::borrow::Cow;

use super::Scalar;
use crate::json::Type;
use crate::model::Span;

#[derive(Debug)]
pub struct Node<'a> {
    pub span: Span,
    pub value: Value<'a>,
}

#[derive(Debug)]
pub enum Value<'a> {
    Null,
    Boolean(bool),
    Number(f64),
    String(Cow<'a, str>),
    Array(Vec<Node<'a>>),
    /// In file order, repeated keys included.
    Object(Vec<Entry<'a>>),
}

#[derive(Debug)]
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

    /// This node and all below it.
    pub fn descendants(&self) -> Vec<&Node<'a>> {
        let children = self.items().iter().chain(self.entries().iter().map(|entry| &entry.node));
        [self].into_iter().chain(children.flat_map(Node::descendants)).collect()
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Boolean(flag) => (*flag).into(),
            Value::Number(number) if *number == (*number as i64) as f64 => (*number as i64).into(),
            Value::Number(number) => (*number).into(),
            Value::String(text) => text.as_ref().into(),
            Value::Array(items) => items.iter().map(Node::to_json).collect(),
            Value::Object(entries) => entries.iter().map(|e| (e.key.to_string(), e.node.to_json())).collect(),
        }
    }
}
