//! The texts that an expression may print, with a `HOLE` for each piece that is not known.
//!
//! `print(json.dumps({"decision": "deny" if bad else "allow", "reason": why}))` has two alternatives:
//! `{"decision":"deny","reason":"￼"}` and `{"decision":"allow","reason":"￼"}`. Only one piece of a text may vary, since
//! nothing says which values of two pieces go together.

use serde_json::{Map, Value as Json};

use super::objects::ObjectEdits;
use crate::code::program::{Meaning, NamedNode, NodeId, Shape, Values};
use crate::command::validate::lint::script::facts::Text;
use crate::command::validate::lint::wording::holds_free_text;
use crate::shell::{HOLE, Runs};

/// No answer is nested deeper. Past these limits a piece is a hole, so that texts made of texts stay small.
const DEEPEST: usize = 4;
const MOST_ALTERNATIVES: usize = 16;
const MOST_PARTS: usize = 10;
const LONGEST: usize = 4096;

/// How a value becomes text.
#[derive(Clone, Copy, PartialEq)]
enum Rendering {
    /// As by `print`.
    Plain,
    /// As by `json.dumps`.
    Json,
}

pub struct PrintedTexts<'v> {
    values: &'v Values<'v>,
    edits: ObjectEdits,
}

impl<'v> PrintedTexts<'v> {
    pub fn new(values: &'v Values) -> Self {
        Self { values, edits: ObjectEdits::of(values) }
    }

    /// What `print(expression)` prints.
    pub fn printed(&self, expression: NodeId) -> Vec<Text> {
        self.alternatives(expression, Rendering::Plain, 0)
    }

    /// What `json.dumps(expression)` gives. Anything but an object is a hole, since it is no answer.
    pub fn serialized(&self, expression: NodeId) -> Vec<Text> {
        let mut alternatives = self.alternatives(expression, Rendering::Json, 0);
        for other in alternatives.iter_mut().filter(|alternative| !alternative.text.starts_with('{')) {
            other.text = HOLE.into();
        }
        alternatives
    }

    fn alternatives(&self, expression: NodeId, rendering: Rendering, depth: usize) -> Vec<Text> {
        let hole = || only(if rendering == Rendering::Json { format!("\"{HOLE}\"") } else { HOLE.into() });
        let meanings = self.values.of(expression);
        let mut alternatives = Vec::new();
        for meaning in &meanings {
            let known = match (meaning, rendering) {
                (Meaning::Literal(node), Rendering::Plain) if depth < DEEPEST => self.plain_literal(*node, depth),
                (Meaning::Literal(node), Rendering::Json) if depth < DEEPEST => self.json_literal(*node, depth),
                (Meaning::Serialized(node), Rendering::Plain) => Some(self.serialized(*node)),
                _ => None,
            };
            for mut text in known.unwrap_or_else(hole) {
                if let Meaning::Literal(node) | Meaning::Serialized(node) = meaning
                    && meanings.len() > 1
                    && text.chosen == Runs::Always
                {
                    text.chosen = self.when_chosen(*node);
                }
                alternatives.push(text);
            }
        }
        if (1..=MOST_ALTERNATIVES).contains(&alternatives.len()) { alternatives } else { hole() }
    }

    /// `place` spells out what sets a text apart from the others. A value that is always set there is a default.
    fn when_chosen(&self, place: NodeId) -> Runs {
        self.values.runs(&self.values.tree.nodes[place]).max(Runs::Otherwise)
    }

    fn plain_literal(&self, literal: NodeId, depth: usize) -> Option<Vec<Text>> {
        match self.values.tree.kind(literal) {
            Shape::Text(text) | Shape::Scalar(text) if text.len() > LONGEST => {
                Some(only(format!("{}{HOLE}", &text[..text.floor_char_boundary(LONGEST)])))
            }
            Shape::Text(text) | Shape::Scalar(text) => Some(only(text.clone())),
            // The first part is the one that may vary, as in `JSON.stringify(answer) + "\n"`.
            Shape::Joined(parts) => {
                let (first, rest) = parts.split_first()?;
                let tail = self.joined(rest, depth + 1);
                Some(rewritten(self.alternatives(*first, Rendering::Plain, depth + 1), |head| format!("{head}{tail}")))
            }
            // Neither language prints an object as JSON: both use single quotes.
            Shape::Object(_) => Some(rewritten(self.serialized(literal), |json| json.replace('"', "'"))),
            _ => None,
        }
    }

    fn joined(&self, parts: &[NodeId], depth: usize) -> String {
        let mut text = String::new();
        for part in parts.iter().take(MOST_PARTS) {
            match self.alternatives(*part, Rendering::Plain, depth).as_slice() {
                [only] if text.len() < LONGEST => text.push_str(&only.text),
                _ => text.push(HOLE),
            }
        }
        if parts.len() > MOST_PARTS {
            text.push(HOLE);
        }
        text
    }

    fn json_literal(&self, literal: NodeId, depth: usize) -> Option<Vec<Text>> {
        match self.values.tree.kind(literal) {
            Shape::Text(text) if text.len() < LONGEST => return Some(only(Json::from(text.as_str()).to_string())),
            Shape::Scalar(text) => return Some(only(text.parse::<Json>().ok()?.to_string())),
            _ => {}
        }
        let states = self.edits.states(self.values, literal)?;
        // Each state multiplies the work, and an answer has no object below its second level that is added to.
        if depth > 1 && states.len() > 1 {
            return None;
        }
        let mut alternatives = Vec::new();
        for state in states {
            for Text { text, chosen } in self.json_object(&state.entries, depth + 1) {
                alternatives.push(Text { text, chosen: state.made_at.map_or(chosen, |place| self.when_chosen(place)) });
            }
        }
        Some(alternatives)
    }

    /// One object for each value of the entry that varies. If several vary, they are all holes.
    fn json_object(&self, entries: &[NamedNode], depth: usize) -> Vec<Text> {
        let mut object = Map::new();
        let mut varying = Vec::new();
        for NamedNode { name, value } in entries {
            object.insert(name.clone(), HOLE.to_string().into());
            if holds_free_text(name) {
                continue;
            }
            let values = self.alternatives(*value, Rendering::Json, depth);
            match values.as_slice() {
                [only] => object[name] = only.text.parse().unwrap_or_default(),
                _ => varying.push((name, values)),
            }
        }
        let mut object = Json::Object(object);
        let Some((name, values)) = varying.pop().filter(|_| varying.is_empty()) else {
            return only(object.to_string());
        };
        rewritten(values, |value| {
            object[name] = value.parse().unwrap_or_default();
            object.to_string()
        })
    }
}

fn only(text: String) -> Vec<Text> {
    vec![Text::always(text)]
}

fn rewritten(mut alternatives: Vec<Text>, mut rewrite: impl FnMut(&str) -> String) -> Vec<Text> {
    for alternative in &mut alternatives {
        alternative.text = rewrite(&alternative.text);
    }
    alternatives
}
