//! What a program does to an object after writing it out, as in `answer = {}; answer["decision"] = "deny"`.
//!
//! Only the adding of a key is followed. After any other change, nothing is known of the object.

use std::collections::{HashMap, HashSet};

use crate::code::program::{Meaning, NamedNode, NodeId, Shape, Values};

/// No answer has more keys in one object.
const MOST_KEYS: usize = 10;

/// Each object is named by the node that writes it out.
#[derive(Default)]
pub struct ObjectEdits {
    additions: HashMap<NodeId, Vec<Addition>>,
    changed: HashSet<NodeId>,
}

struct Addition {
    entry: NamedNode,
    place: NodeId,
    branch: usize,
}

/// The entries that an object has on one path through the program.
pub struct ObjectState {
    pub entries: Vec<NamedNode>,
    /// The first addition of the branch that leaves it so. `None` where no such branch is taken.
    pub made_at: Option<NodeId>,
}

impl ObjectEdits {
    pub fn of(values: &Values) -> Self {
        let mut edits = Self::default();
        for node in &values.tree.nodes {
            match &node.kind {
                Shape::Store { target, value } => match addition(values, *target, *value) {
                    Some((object, added)) => edits.additions.entry(object).or_default().push(added),
                    None => edits.note_change(values, *target),
                },
                Shape::Call(call) => match (call.method.as_deref(), call.arguments.first()) {
                    (Some("update" | "setdefault" | "pop"), _) => edits.note_change(values, call.target),
                    (Some("assign"), Some(object)) => edits.note_change(values, *object),
                    _ => {}
                },
                _ => {}
            }
        }
        edits
    }

    /// A change to `answer.a.b` is a change to `answer`.
    fn note_change(&mut self, values: &Values, mut part: NodeId) {
        while let Shape::Member { object, .. } | Shape::Search(object) = values.tree.kind(part) {
            part = *object;
        }
        for meaning in values.of(part) {
            if let Meaning::Literal(object) = meaning {
                self.changed.insert(object);
            }
        }
    }

    /// The object as it is by default, and as each branch that adds keys leaves it. `None` if that is not known.
    pub fn states(&self, values: &Values, object: NodeId) -> Option<Vec<ObjectState>> {
        let Shape::Object(written) = values.tree.kind(object) else { return None };
        let additions = self.additions.get(&object).map_or(&[][..], Vec::as_slice);
        if self.changed.contains(&object) || written.len() > MOST_KEYS || additions.len() > MOST_KEYS {
            return None;
        }
        let own_branch = values.tree.nodes[object].context.branch;
        let (always, sometimes): (Vec<_>, Vec<_>) = additions.iter().partition(|added| added.branch == own_branch);
        let with = |more: &[&Addition]| {
            written.iter().chain(always.iter().chain(more).map(|added| &added.entry)).cloned().collect()
        };
        let mut states = vec![ObjectState { entries: with(&[]), made_at: None }];
        for branch in sometimes.chunk_by(|one, other| one.branch == other.branch) {
            // Branches that start with the same key exclude each other. Others may each add a part of one answer.
            if branch[0].entry.name != sometimes[0].entry.name {
                return None;
            }
            states.push(ObjectState { entries: with(branch), made_at: Some(branch[0].place) });
        }
        Some(states)
    }
}

/// The object that `target = value` gives a new key, if it is such an assignment and the object is known.
fn addition(values: &Values, target: NodeId, value: NodeId) -> Option<(NodeId, Addition)> {
    let Shape::Member { object, key } = values.tree.kind(target) else { return None };
    let [Meaning::Literal(object)] = values.of(*object)[..] else { return None };
    let Shape::Object(entries) = values.tree.kind(object) else { return None };
    if entries.iter().take(MOST_KEYS).any(|entry| entry.name == *key) {
        return None;
    }
    let branch = values.tree.nodes[target].context.branch;
    Some((object, Addition { entry: NamedNode { name: key.clone(), value }, place: target, branch }))
}
