//! The texts that an expression may print, with a `HOLE` for each piece that is not known.
//!
//! `answer = {"decision": "deny" if bad else "allow"}; print(json.dumps(answer))` may print two texts. Each is a
//! `Alternative`, which knows where the script spells it out, and so how often it is the one that is printed. An object
//! that is changed in any way but by adding a key is a hole as a whole.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value as Json};

use crate::code::program::{Meaning, NamedNode, NodeId, Shape, Values};
use crate::command::validate::lint::script::facts::holds_free_text;
use crate::shell::HOLE;

/// No answer is nested deeper, or has more keys in one object.
const DEEPEST: usize = 4;
const MOST_KEYS: usize = 10;
/// The start of a long text is enough to judge it by, and a text made of texts must not grow without end.
const LONGEST: usize = 4096;

/// One of the values that an expression may have.
pub struct Alternative<T> {
    pub value: T,
    /// Where the script spells it out, if there are others.
    pub made_at: Option<NodeId>,
}

impl<T> Alternative<T> {
    fn only(value: T) -> Vec<Self> {
        vec![Self { value, made_at: None }]
    }

    fn map<U>(self, change: impl FnOnce(T) -> U) -> Alternative<U> {
        Alternative { value: change(self.value), made_at: self.made_at }
    }
}

pub struct PrintedTexts<'v> {
    values: &'v Values<'v>,
    /// For each object, the keys that are added to it later.
    additions: HashMap<NodeId, Vec<Addition>>,
    /// The objects that are changed in any other way.
    changed: HashSet<NodeId>,
}

/// `answer["decision"] = "deny"`
struct Addition {
    entry: NamedNode,
    /// The branch that it is made in, and the place there.
    branch: usize,
    place: NodeId,
}

impl<'v> PrintedTexts<'v> {
    pub fn new(values: &'v Values) -> Self {
        let mut texts = Self { values, additions: HashMap::new(), changed: HashSet::new() };
        for node in &values.tree.nodes {
            match &node.kind {
                Shape::Store { target, value } if texts.note_addition(*target, *value).is_none() => {
                    texts.note_change(*target)
                }
                Shape::Call(call) => match (call.method.as_deref(), call.arguments.first()) {
                    (Some("update" | "setdefault" | "pop"), _) => texts.note_change(call.target),
                    (Some("assign"), Some(object)) => texts.note_change(*object),
                    _ => {}
                },
                _ => {}
            }
        }
        texts
    }

    /// `None` unless `target` is a new key of one known object.
    fn note_addition(&mut self, target: NodeId, value: NodeId) -> Option<()> {
        let tree = self.values.tree;
        let Shape::Member { object, key } = tree.kind(target) else { return None };
        let [Meaning::Literal(object)] = self.values.of(*object)[..] else { return None };
        let Shape::Object(entries) = tree.kind(object) else { return None };
        let entry = NamedNode { name: key.clone(), value };
        let addition = Addition { entry, branch: tree.nodes[target].context.branch, place: target };
        let is_new = entries.iter().take(MOST_KEYS).all(|entry| entry.name != *key);
        is_new.then(|| self.additions.entry(object).or_default().push(addition))
    }

    fn note_change(&mut self, mut part: NodeId) {
        while let Shape::Member { object, .. } | Shape::Search(object) = self.values.tree.kind(part) {
            part = *object;
        }
        for value in self.values.of(part) {
            if let Meaning::Literal(object) = value {
                self.changed.insert(object);
            }
        }
    }

    pub fn printed(&self, id: NodeId) -> Vec<Alternative<String>> {
        self.texts(id, 0)
    }

    pub fn serialized(&self, id: NodeId) -> Vec<Alternative<String>> {
        let as_text = |json: Json| if json.is_object() { json.to_string() } else { HOLE.into() };
        self.jsons(id, 0).into_iter().map(|choice| choice.map(as_text)).collect()
    }

    /// What `render` makes of each value of an expression. It gives `None` for a value that is not known.
    fn choices<T: From<String>>(
        &self,
        id: NodeId,
        render: impl Fn(&Meaning) -> Option<Vec<Alternative<T>>>,
    ) -> Vec<Alternative<T>> {
        let hole = || Alternative::only(T::from(HOLE.to_string()));
        let values = self.values.of(id);
        let mut choices = Vec::new();
        for value in &values {
            let place = match value {
                Meaning::Literal(node) | Meaning::Serialized(node) if values.len() > 1 => Some(*node),
                _ => None,
            };
            for choice in render(value).unwrap_or_else(hole) {
                choices.push(Alternative { made_at: choice.made_at.or(place), ..choice });
            }
        }
        if choices.is_empty() || choices.len() > MOST_KEYS { hole() } else { choices }
    }

    fn texts(&self, id: NodeId, depth: usize) -> Vec<Alternative<String>> {
        self.choices(id, |value| match value {
            Meaning::Literal(literal) if depth < DEEPEST => self.literal_texts(*literal, depth),
            Meaning::Serialized(object) => Some(self.serialized(*object)),
            _ => None,
        })
    }

    fn literal_texts(&self, id: NodeId, depth: usize) -> Option<Vec<Alternative<String>>> {
        match self.values.tree.kind(id) {
            Shape::Text(text) | Shape::Scalar(text) if text.len() > LONGEST => {
                Some(Alternative::only(format!("{}{HOLE}", &text[..text.floor_char_boundary(LONGEST)])))
            }
            Shape::Text(text) | Shape::Scalar(text) => Some(Alternative::only(text.clone())),
            Shape::Joined(parts) => self.joined(parts, depth),
            Shape::Object(_) => {
                // Neither language prints an object as JSON.
                let with_single_quotes = |json: String| json.replace('"', "'");
                Some(self.serialized(id).into_iter().map(|choice| choice.map(with_single_quotes)).collect())
            }
            _ => None,
        }
    }

    /// Only the first part may have several texts, as in `JSON.stringify(answer) + "\n"`.
    fn joined(&self, parts: &[NodeId], depth: usize) -> Option<Vec<Alternative<String>>> {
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

    fn jsons(&self, id: NodeId, depth: usize) -> Vec<Alternative<Json>> {
        self.choices(id, |value| {
            let Meaning::Literal(literal) = value else { return None };
            match self.values.tree.kind(*literal) {
                _ if depth == DEEPEST || self.changed.contains(literal) => None,
                Shape::Text(text) if text.len() < LONGEST => Some(Alternative::only(text.as_str().into())),
                Shape::Scalar(text) => Some(Alternative::only(text.parse().ok()?)),
                Shape::Object(entries) if entries.len() <= MOST_KEYS => self.with_additions(*literal, entries, depth),
                _ => None,
            }
        })
    }

    /// An object as it is by default, and as each branch that adds keys to it leaves it.
    fn with_additions(&self, object: NodeId, entries: &[NamedNode], depth: usize) -> Option<Vec<Alternative<Json>>> {
        let additions = self.additions.get(&object).map_or(&[][..], Vec::as_slice);
        if additions.len() > MOST_KEYS || (depth > 1 && !additions.is_empty()) {
            return None;
        }
        let own_branch = self.values.tree.nodes[object].context.branch;
        let (always, sometimes): (Vec<_>, Vec<_>) = additions.iter().partition(|added| added.branch == own_branch);
        let mut default = entries.to_vec();
        default.extend(always.iter().map(|addition| addition.entry.clone()));
        let branches: Vec<&[&Addition]> = sometimes.chunk_by(|one, other| one.branch == other.branch).collect();
        // Branches that start with the same key exclude each other. Others may each add a part of one answer.
        if branches.iter().any(|branch| branch[0].entry.name != branches[0][0].entry.name) {
            return None;
        }
        let mut choices = self.objects(&default, depth);
        for branch in branches {
            let mut entries = default.clone();
            entries.extend(branch.iter().map(|addition| addition.entry.clone()));
            for choice in self.objects(&entries, depth) {
                choices.push(Alternative { made_at: Some(branch[0].place), ..choice });
            }
        }
        Some(choices)
    }

    /// An object for each value of the one entry that has several. If two have several, their pairs are not known.
    fn objects(&self, entries: &[NamedNode], depth: usize) -> Vec<Alternative<Json>> {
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
        let Ok([(name, choices)]) = <[_; 1]>::try_from(varying) else { return Alternative::only(object.into()) };
        let mut objects = Vec::new();
        for choice in choices {
            object[name] = choice.value;
            objects.push(Alternative { value: object.clone().into(), made_at: choice.made_at });
        }
        objects
    }
}
