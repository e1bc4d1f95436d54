//! The texts that an expression may print, with a `HOLE` for each piece that is not known.

use serde_json::{Map, Value as Json};

use super::tree::{Kind, Named, NodeId};
use super::values::{Addition, Changes, Value, Values};
use crate::command::validate::lint::script::facts::{HOLE, holds_free_text};

/// No answer is nested deeper, or has more keys in one object.
const DEEPEST: usize = 4;
const MOST_KEYS: usize = 10;
/// The start of a long text is enough to judge it by, and a text made of texts must not grow without end.
const LONGEST: usize = 4096;

/// One of the values that an expression may have.
pub struct Choice<T> {
    pub value: T,
    /// Where the script spells it out, if there are others.
    pub made_at: Option<NodeId>,
}

impl<T> Choice<T> {
    fn only(value: T) -> Vec<Self> {
        vec![Self { value, made_at: None }]
    }

    fn map<U>(self, change: impl FnOnce(T) -> U) -> Choice<U> {
        Choice { value: change(self.value), made_at: self.made_at }
    }
}

pub struct Texts<'v> {
    values: &'v Values<'v>,
    changes: Changes,
}

impl<'v> Texts<'v> {
    pub fn new(values: &'v Values) -> Self {
        Self { values, changes: values.changes() }
    }

    pub fn printed(&self, id: NodeId) -> Vec<Choice<String>> {
        self.texts(id, 0)
    }

    pub fn serialized(&self, id: NodeId) -> Vec<Choice<String>> {
        let as_text = |json: Json| if json.is_object() { json.to_string() } else { HOLE.into() };
        self.jsons(id, 0).into_iter().map(|choice| choice.map(as_text)).collect()
    }

    /// What `render` makes of each value of an expression. It gives `None` for a value that is not known.
    fn choices<T: From<String>>(
        &self,
        id: NodeId,
        render: impl Fn(&Value) -> Option<Vec<Choice<T>>>,
    ) -> Vec<Choice<T>> {
        let hole = || Choice::only(T::from(HOLE.to_string()));
        let values = self.values.of(id);
        let mut choices = Vec::new();
        for value in &values {
            let place = match value {
                Value::Literal(node) | Value::Serialized(node) if values.len() > 1 => Some(*node),
                _ => None,
            };
            for choice in render(value).unwrap_or_else(hole) {
                choices.push(Choice { made_at: choice.made_at.or(place), ..choice });
            }
        }
        if choices.is_empty() || choices.len() > MOST_KEYS { hole() } else { choices }
    }

    fn texts(&self, id: NodeId, depth: usize) -> Vec<Choice<String>> {
        self.choices(id, |value| match value {
            Value::Literal(literal) if depth < DEEPEST => self.literal_texts(*literal, depth),
            Value::Serialized(object) => Some(self.serialized(*object)),
            _ => None,
        })
    }

    fn literal_texts(&self, id: NodeId, depth: usize) -> Option<Vec<Choice<String>>> {
        match self.values.tree.kind(id) {
            Kind::Text(text) | Kind::Scalar(text) if text.len() > LONGEST => {
                Some(Choice::only(format!("{}{HOLE}", &text[..text.floor_char_boundary(LONGEST)])))
            }
            Kind::Text(text) | Kind::Scalar(text) => Some(Choice::only(text.clone())),
            Kind::Joined(parts) => self.joined(parts, depth),
            Kind::Object(_) => {
                // Neither language prints an object as JSON.
                let with_single_quotes = |json: String| json.replace('"', "'");
                Some(self.serialized(id).into_iter().map(|choice| choice.map(with_single_quotes)).collect())
            }
            _ => None,
        }
    }

    /// Only the first part may have several texts, as in `JSON.stringify(answer) + "\n"`.
    fn joined(&self, parts: &[NodeId], depth: usize) -> Option<Vec<Choice<String>>> {
        let (first, rest) = parts.split_first()?;
        let mut tail = String::new();
        for part in rest.iter().take(MOST_KEYS) {
            match self.texts(*part, depth + 1).as_slice() {
                [only] if tail.len() < LONGEST => tail.push_str(&only.value),
                _ => tail.push(HOLE),
            }
        }
        if rest.len() > MOST_KEYS {
            tail.push(HOLE);
        }
        Some(self.texts(*first, depth + 1).into_iter().map(|choice| choice.map(|head| head + &tail)).collect())
    }

    fn jsons(&self, id: NodeId, depth: usize) -> Vec<Choice<Json>> {
        self.choices(id, |value| {
            let Value::Literal(literal) = value else { return None };
            match self.values.tree.kind(*literal) {
                _ if depth == DEEPEST || self.changes.unknown.contains(literal) => None,
                Kind::Text(text) if text.len() < LONGEST => Some(Choice::only(text.as_str().into())),
                Kind::Scalar(text) => Some(Choice::only(text.parse().ok()?)),
                Kind::Object(entries) if entries.len() <= MOST_KEYS => self.with_additions(*literal, entries, depth),
                _ => None,
            }
        })
    }

    /// An object as it is by default, and as each branch that adds keys to it leaves it.
    fn with_additions(&self, object: NodeId, entries: &[Named], depth: usize) -> Option<Vec<Choice<Json>>> {
        let additions = self.changes.additions.get(&object).map_or(&[][..], Vec::as_slice);
        if additions.len() > MOST_KEYS || (depth > 1 && !additions.is_empty()) {
            return None;
        }
        let branch_of = |id: NodeId| self.values.tree.nodes[id].context.branch;
        let mut default = entries.to_vec();
        let mut others: Vec<&Addition> = Vec::new();
        for addition in additions {
            if branch_of(addition.place) == branch_of(object) {
                default.push(addition.entry.clone());
            } else {
                others.push(addition);
            }
        }
        let branches: Vec<&[&Addition]> =
            others.chunk_by(|one, other| branch_of(one.place) == branch_of(other.place)).collect();
        // Branches that start with the same key exclude each other. Others may each add a part of one answer.
        if branches.iter().any(|branch| branch[0].entry.name != branches[0][0].entry.name) {
            return None;
        }
        let mut choices = self.objects(&default, depth);
        for branch in branches {
            let mut entries = default.clone();
            entries.extend(branch.iter().map(|addition| addition.entry.clone()));
            for choice in self.objects(&entries, depth) {
                choices.push(Choice { made_at: Some(branch[0].place), ..choice });
            }
        }
        Some(choices)
    }

    /// An object for each value of the one entry that has several. If two have several, their pairs are not known.
    fn objects(&self, entries: &[Named], depth: usize) -> Vec<Choice<Json>> {
        let mut object = Map::new();
        let mut varying = Vec::new();
        for entry in entries {
            object.insert(entry.name.clone(), HOLE.to_string().into());
            if holds_free_text(&entry.name) {
                continue;
            }
            let mut choices = self.jsons(entry.value, depth + 1);
            if choices.len() == 1 {
                object[&entry.name] = choices.remove(0).value;
            } else {
                varying.push((&entry.name, choices));
            }
        }
        let Ok([(name, choices)]) = <[_; 1]>::try_from(varying) else { return Choice::only(object.into()) };
        let mut objects = Vec::new();
        for choice in choices {
            object[name] = choice.value;
            objects.push(Choice { value: object.clone().into(), made_at: choice.made_at });
        }
        objects
    }
}
