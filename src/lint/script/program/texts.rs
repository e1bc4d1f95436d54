//! The texts that an expression may print, with a `HOLE` for each piece that is not known.

use std::collections::HashSet;

use serde_json::{Map, Value as Json};

use super::tree::{Kind, Named, NodeId};
use super::values::{Value, Values};
use crate::lint::script::facts::{HOLE, holds_free_text};

/// No answer is nested deeper, or has more keys in one object.
const DEEPEST: usize = 4;
const MOST_KEYS: usize = 10;
/// The start of a long text is enough to judge it by, and a text made of texts must not grow without end.
const LONGEST: usize = 4096;

pub struct Texts<'v> {
    values: &'v Values<'v>,
    changed: HashSet<NodeId>,
}

impl<'v> Texts<'v> {
    pub fn new(values: &'v Values) -> Self {
        Self { values, changed: values.changed_literals() }
    }

    pub fn printed(&self, id: NodeId) -> Vec<String> {
        self.texts(id, 0)
    }

    pub fn serialized(&self, id: NodeId) -> Vec<String> {
        let as_text = |json: Json| if json.is_object() { json.to_string() } else { HOLE.into() };
        self.jsons(id, 0).into_iter().map(as_text).collect()
    }

    fn texts(&self, id: NodeId, depth: usize) -> Vec<String> {
        let mut texts = Vec::new();
        for value in self.values.of(id) {
            match value {
                Value::Literal(literal) if depth < DEEPEST => texts.extend(self.literal_texts(literal, depth)),
                Value::Serialized(object) => texts.extend(self.serialized(object)),
                _ => texts.push(HOLE.into()),
            }
        }
        if texts.is_empty() { vec![HOLE.into()] } else { texts }
    }

    fn literal_texts(&self, id: NodeId, depth: usize) -> Vec<String> {
        match self.values.tree.kind(id) {
            Kind::Text(text) | Kind::Scalar(text) if text.len() > LONGEST => {
                vec![format!("{}{HOLE}", &text[..text.floor_char_boundary(LONGEST)])]
            }
            Kind::Text(text) | Kind::Scalar(text) => vec![text.clone()],
            Kind::Joined(parts) => self.joined(parts, depth),
            // Neither language prints an object as JSON.
            Kind::Object(_) => self.serialized(id).iter().map(|json| json.replace('"', "'")).collect(),
            _ => vec![HOLE.into()],
        }
    }

    /// Only the first part may have several texts, as in `JSON.stringify(answer) + "\n"`.
    fn joined(&self, parts: &[NodeId], depth: usize) -> Vec<String> {
        let Some((first, rest)) = parts.split_first() else { return vec![String::new()] };
        let mut tail = String::new();
        for part in rest.iter().take(MOST_KEYS) {
            match self.texts(*part, depth + 1).as_slice() {
                [only] if tail.len() < LONGEST => tail.push_str(only),
                _ => tail.push(HOLE),
            }
        }
        if rest.len() > MOST_KEYS {
            tail.push(HOLE);
        }
        let mut texts = self.texts(*first, depth + 1);
        if texts.len() > MOST_KEYS {
            texts = vec![HOLE.into()];
        }
        texts.into_iter().map(|head| head + &tail).collect()
    }

    fn jsons(&self, id: NodeId, depth: usize) -> Vec<Json> {
        let mut jsons = Vec::new();
        for value in self.values.of(id) {
            let literal = match value {
                Value::Literal(literal) if depth < DEEPEST && !self.changed.contains(&literal) => literal,
                _ => {
                    jsons.push(hole());
                    continue;
                }
            };
            match self.values.tree.kind(literal) {
                Kind::Text(text) if text.len() < LONGEST => jsons.push(text.as_str().into()),
                Kind::Scalar(text) => jsons.push(text.parse().unwrap_or_else(|_| hole())),
                Kind::Object(entries) if entries.len() <= MOST_KEYS => jsons.extend(self.objects(entries, depth)),
                _ => jsons.push(hole()),
            }
        }
        if jsons.is_empty() || jsons.len() > MOST_KEYS { vec![hole()] } else { jsons }
    }

    /// An object for each value of the one entry that has several. If two have several, their pairs are not known.
    fn objects(&self, entries: &[Named], depth: usize) -> Vec<Json> {
        let mut object = Map::new();
        let mut varying = Vec::new();
        for entry in entries {
            let mut jsons =
                if holds_free_text(&entry.name) { vec![hole()] } else { self.jsons(entry.value, depth + 1) };
            if jsons.len() == 1 {
                object.insert(entry.name.clone(), jsons.remove(0));
            } else {
                object.insert(entry.name.clone(), hole());
                varying.push((&entry.name, jsons));
            }
        }
        let [(name, alternatives)] = varying.as_slice() else { return vec![object.into()] };
        let mut objects = Vec::new();
        for alternative in alternatives {
            object[*name] = alternative.clone();
            objects.push(object.clone().into());
        }
        objects
    }
}

fn hole() -> Json {
    HOLE.to_string().into()
}
