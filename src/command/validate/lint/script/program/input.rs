//! What a script reads: the payload's keys, its variables and its arguments.

use std::collections::HashSet;

use super::FactReader;
use crate::code::program::library::{self, Purpose};
use crate::code::program::{CallNode, Meaning, NodeId, ProgramTree, Shape, TreeNode};
use crate::command::validate::lint::script::facts::{KeyRead, VariableRead};
use crate::command::validate::lint::wording::is_piece_of_a_path;

impl FactReader<'_> {
    pub(super) fn member(&mut self, id: NodeId, object: NodeId, key: &str) {
        let node = &self.tree.nodes[id];
        self.key_read(object, key, node);
        // A field that is read from outside its class is not followed.
        self.facts.reads_unknown_keys |= self.values.is_field_with_payload(key);
        let Some(name) = self.values.global(object) else { return };
        if library::purpose(&name) == Purpose::Environment {
            self.variable_read(key, node);
        } else if library::purpose(&format!("{name}.{key}")) == Purpose::FirstArgument {
            self.facts.first_argument.get_or_insert(node.span.clone());
        }
        self.facts.reads_stdin |= self.values.of(id) == [Meaning::Stdin] && !self.terminal_tests.contains(&id);
    }

    pub(super) fn variable_read(&mut self, name: &str, node: &TreeNode) {
        self.facts.variables.push(VariableRead { name: name.to_owned(), span: node.span.clone(), is_optional: true });
    }

    pub(super) fn is_whole_payload(&self, id: NodeId) -> bool {
        self.values.of(id).contains(&Meaning::Payload(Vec::new()))
    }

    pub(super) fn key_read(&mut self, object: NodeId, key: &str, node: &TreeNode) {
        let values = self.values.of(object);
        if values.contains(&Meaning::Unknown) || key == "length" {
            // The object may be something else, or a text, so the key says nothing of the payload.
            return self.whole_use(object);
        }
        for value in values {
            if let Meaning::Payload(mut path) = value {
                path.push(key.to_owned());
                self.facts.keys.push(KeyRead { path, span: node.span.clone(), is_used_whole: false });
            }
        }
    }

    pub(super) fn whole_use(&mut self, id: NodeId) {
        for value in self.values.of(id) {
            let path = match value {
                Meaning::Payload(path) => path,
                Meaning::Stdin => Vec::new(),
                _ => continue,
            };
            self.facts.keys.push(KeyRead { path, span: self.tree.nodes[id].span.clone(), is_used_whole: true });
        }
    }

    pub(super) fn slash_test(&mut self, subject: NodeId, pattern: NodeId) {
        let is_a_path = |value: &Meaning| match value {
            Meaning::Payload(path) => path.last().is_some_and(|key| key.to_lowercase().ends_with("path")),
            _ => false,
        };
        if let Shape::Text(text) | Shape::Regex(text) = self.tree.kind(pattern)
            && is_piece_of_a_path(text)
            && self.values.of(subject).iter().any(is_a_path)
        {
            self.facts.slash_test.get_or_insert(self.tree.nodes[pattern].span.clone());
        }
    }

    pub(super) fn note_how_stdin_is_read(&mut self, node: &TreeNode, call: &CallNode) {
        let source = match call.method.as_deref() {
            Some("read" | "readline") => call.target,
            Some("load") if !call.arguments.is_empty() => call.arguments[0],
            _ => return,
        };
        let Shape::Member { object, key } = self.tree.kind(source) else { return };
        if key == "stdin" && self.values.global(*object).as_deref() == Some("sys") {
            self.facts.locale_read.get_or_insert(node.span.clone());
        }
    }
}

/// The streams of which the script only asks whether they are terminals.
pub(super) fn terminal_tests(tree: &ProgramTree) -> HashSet<NodeId> {
    let mut streams = HashSet::new();
    for node in &tree.nodes {
        let (stream, member) = match &node.kind {
            Shape::Member { object, key } => (object, key),
            Shape::Call(CallNode { target, method: Some(method), .. }) => (target, method),
            _ => continue,
        };
        if member == "isTTY" || member == "isatty" {
            streams.insert(*stream);
        }
    }
    streams
}
