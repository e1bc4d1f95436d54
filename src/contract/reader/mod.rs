//! Reads the shapes that hook files share. A fault costs only the entry that has it, and leaves a finding.

mod events;
mod handler;
mod settings;

use std::rc::Rc;

use super::{ConfigFile, Dialect, Flaw, Loss};
use crate::document::{Document, Entry, Finding, Node};
use crate::json::Type;
use crate::model::{Code, Event, Span, text};

pub struct Reader<'a> {
    pub file: &'a mut ConfigFile,
    pub document: &'a Rc<Document>,
    /// Every dialect, so that a name from another agent's files is recognised as that.
    pub all: &'static [&'static Dialect],
}

impl Reader<'_> {
    pub fn dialect(&self) -> &'static Dialect {
        self.file.source.dialect
    }

    pub fn error(
        &mut self,
        code: Code,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        self.file.findings.push_mut(Finding::error(code, self.document, span.clone(), message, help))
    }

    pub fn cost(&self, loss: Loss) -> String {
        loss.in_words(self.dialect().title)
    }

    fn cost_of(&self, event: Event, flaw: Flaw) -> String {
        self.cost((self.dialect().schema.on_bad_entry)(event, flaw))
    }

    /// Reports a part of the file that cannot be read as hooks, and shows the shape that can.
    pub fn misshapen(&mut self, span: &Span, message: impl Into<String>, cost: String) {
        let help = format!("The shape is: {}", self.dialect().schema.example);
        self.error(Code::Shape, span, message, help).lost().costs(cost);
    }

    /// Whether `node` is an object, as the top of a settings file must be.
    pub fn expect_object(&mut self, node: &Node) -> bool {
        if node.kind() != Type::Object {
            self.misshapen(&node.span, format!("the file holds {}, not an object", node.kind()), self.cost(Loss::File));
        }
        node.kind() == Type::Object
    }

    fn is_absent(&self, node: &Node) -> bool {
        node.kind() == Type::Null && self.dialect().schema.reads_null_as_absent
    }

    /// Reports each key of an object that came before. With `keeps_both`, hookrun loses nothing by it.
    fn repeated_keys(&mut self, node: &Node, keeps_both: impl Fn(&str) -> bool) {
        let entries = node.entries();
        // A key's twin is near it in any file that a person wrote, and the bound keeps a huge object linear.
        let came_before = |at: &usize| entries[at.saturating_sub(64)..*at].iter().any(|e| e.key == entries[*at].key);
        for Entry { key, key_span, .. } in (1..entries.len()).filter(came_before).map(|at| &entries[at]) {
            let cost = format!("{} keeps one of the two at most", self.dialect().title);
            let message = format!("`{key}` is given twice");
            if keeps_both(key) {
                self.error(Code::RepeatedKey, key_span, message, "Merge the two into one").costs(cost);
            } else {
                self.error(Code::RepeatedKey, key_span, message, "The last one counts; remove the other").noticed();
            }
        }
    }

    fn unknown_key(&mut self, entry: &Entry, known: &[&'static str]) {
        let key = &entry.key;
        if key.starts_with(['_', '$', '/', '#']) || matches!(key.as_ref(), "description" | "comment") {
            return;
        }
        let title = self.dialect().title;
        let owner = self.all.iter().find(|other| other.schema.fields.iter().any(|(name, _)| name == key));
        let starts_alike = known.iter().copied().find(|name| name.starts_with(key.as_ref()) || key.starts_with(name));
        let help = match text::nearest(key, known.iter().copied()).or(starts_alike) {
            _ if key == "matcher" => "Move it to the group, beside `hooks`".into(),
            Some(meant) => format!("Write `{meant}`"),
            None => format!("Remove it; the fields here are {}", known.join(", ")),
        };
        let (code, message) = match owner {
            Some(_) => (Code::IgnoredField, format!("{title} does not read `{key}` here")),
            None => (Code::UnknownField, format!("`{key}` is not a field that {title} knows")),
        };
        self.error(code, &entry.key_span, message, help).warning().costs("It has no effect");
    }
}
