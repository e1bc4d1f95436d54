//! Reads the shapes that hook files share. A fault costs only the entry that has it, and leaves a finding.

mod events;
mod handler;
mod settings;

use std::rc::Rc;

use super::{ConfigFile, Dialect, FileStatus, Flaw, Loss, Source, Trust};
use crate::document::{Document, Entry, Finding, Impact, Node};
use crate::json::Type;
use crate::model::{Code, Event, Platform, Span, text};

pub struct Reader<'a> {
    pub file: &'a mut ConfigFile,
    pub document: &'a Rc<Document>,
    /// Every dialect, so that a name from another agent's files is recognised as that.
    pub all: &'static [&'static Dialect],
}

/// What reading a file depends on, besides the file.
#[derive(Clone, Copy)]
pub struct ReadOptions {
    /// Every dialect, so that a name from another agent's files is recognised as that.
    pub all: &'static [&'static Dialect],
    pub platform: Platform,
    /// The one event that will be fired. Sound hooks of other events are left out.
    pub only_event: Option<Event>,
}

impl ConfigFile {
    /// Reads the hooks and settings of a document. Every setting applies, until a check of approvals says otherwise.
    pub fn read(source: Source, document: Rc<Document>, options: ReadOptions) -> Self {
        let mut file = Self::new(source, FileStatus::Loaded);
        match document.parse() {
            Ok(Some(root)) => {
                let read = file.source.read;
                read(&mut Reader { file: &mut file, document: &document, all: options.all }, &root);
            }
            Ok(None) => {}
            Err(finding) => {
                file.status = FileStatus::Invalid;
                file.findings.push_mut(*finding).costs("None of its hooks run").loss = Some(Loss::File);
            }
        }
        file.document = Some(document);
        for hook in &mut file.hooks {
            if hook.off.is_none() && hook.is_registration() {
                hook.off = Some("it registers hookrun, so its agent runs it and hookrun does not".into());
            }
        }
        if let Some(why) = file.source.off {
            file.switch_off(why);
        }
        if file.source.trust == Trust::Refused {
            file.refuse();
        }
        file
    }

    /// Its hooks never run, so that is the one thing to say of them.
    fn refuse(&mut self) {
        for finding in &mut self.findings {
            finding.impact = Impact::Quiet;
        }
        if let Some(first) = self.hooks.first() {
            let message = format!("{} never runs hooks from a project", first.dialect().title);
            let help = "Move them to your own settings";
            let finding = first.finding(Code::ProjectHooks, first.span.clone(), message, help);
            self.findings.push(finding.with_impact(Impact::Notice));
        }
    }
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
