//! Reads the shapes that hook files share. A fault costs only the entry that has it, and leaves a finding.

mod events;
mod handler;
mod options;
mod repairs;
mod settings;

use std::rc::Rc;
use std::time::Instant;

pub use repairs::is_slip_for;

use super::{ConfigFile, Dialect, FileStatus, Flaw, Loss, Source, Trust};
use crate::base::document::{Document, Entry, Finding, Impact, Node};
use crate::base::json::Type;
use crate::base::model::{Code, Event, Platform, Span, text};

/// A key's twin is near it in any file that a person wrote, and this bound keeps a huge object linear.
const FURTHEST_TWIN: usize = 64;

pub struct Reader<'a> {
    pub file: &'a mut ConfigFile,
    pub document: &'a Rc<Document>,
    pub options: ReadOptions,
}

/// What reading a file depends on, besides the file.
#[derive(Clone, Copy)]
pub struct ReadOptions {
    /// Every dialect, so that a name from another agent's files is recognised as that.
    pub all: &'static [&'static Dialect],
    pub platform: Platform,
    /// The one event that will be fired. The hooks of other events are only checked for faults that give a notice.
    pub only_event: Option<Event>,
    /// After this, a matcher is compiled only if a call needs it, and a faulty one gives no notice.
    pub checks_matchers_until: Option<Instant>,
}

impl ConfigFile {
    /// Reads the hooks and settings of a document. Every setting applies, until a check of approvals says otherwise.
    pub fn read(source: Source, document: Rc<Document>, options: ReadOptions) -> Self {
        let mut file = Self::new(source, FileStatus::Loaded);
        match document.parse() {
            Ok(Some(root)) => {
                let read = file.source.read;
                read(&mut Reader { file: &mut file, document: &document, options }, &root);
            }
            Ok(None) => {}
            Err(mut finding) => {
                finding.loss = Some(Loss::File);
                finding.costs("None of its hooks run");
                file.findings.push(*finding);
                file.status = FileStatus::Invalid;
            }
        }
        file.document = Some(document);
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

    pub fn report(
        &mut self,
        impact: Impact,
        code: Code,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        let finding = Finding::error(code, self.document, span.clone(), message, help);
        self.file.findings.push_mut(finding.with_impact(impact))
    }

    /// Records an error over which the agent skips something.
    pub fn report_loss(
        &mut self,
        impact: Impact,
        loss: Loss,
        code: Code,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        let title = self.dialect().title;
        self.report(impact, code, span, message, help).loses(loss, title)
    }

    /// Names the tool that a file is written for, where that uses this dialect's path too.
    pub fn foreign_format(&mut self, span: &Span, owner: &str) {
        let message = format!("this file has the format of {owner}, which hookrun does not read");
        self.report(Impact::Notice, Code::ForeignFormat, span, message, "Leave it as it is for that tool").warning();
    }

    fn loss(&self, event: Event, flaw: Flaw) -> Loss {
        (self.dialect().schema.on_bad_entry)(event, flaw)
    }

    /// Reports a part of the file that cannot be read as hooks, and shows the shape that can.
    fn misshapen(&mut self, loss: Loss, span: &Span, message: impl Into<String>) -> &mut Finding {
        let help = format!("The shape is: {}", self.dialect().schema.example);
        self.report_loss(Impact::Lost, loss, Code::Shape, span, message, help)
    }

    /// Whether `node` is an object, as the top of a settings file must be. Anything else is reported.
    pub fn expect_object(&mut self, node: &Node) -> bool {
        let is_object = node.kind() == Type::Object;
        if !is_object {
            self.misshapen(Loss::File, &node.span, format!("the file holds {}, not an object", node.kind()));
        }
        is_object
    }

    fn is_absent(&self, node: &Node) -> bool {
        node.kind() == Type::Null && self.dialect().schema.reads_null_as_absent
    }

    /// Reports each key of an object that came before. Where `keeps_both` holds, hookrun loses nothing by it.
    fn repeated_keys(&mut self, node: &Node, keeps_both: impl Fn(&str) -> bool) {
        let entries = node.entries();
        for (index, Entry { key, key_span, .. }) in entries.iter().enumerate() {
            let nearby = &entries[index.saturating_sub(FURTHEST_TWIN)..index];
            if nearby.iter().all(|earlier| earlier.key != *key) {
                continue;
            }
            let message = format!("`{key}` is given twice");
            if keeps_both(key) {
                let cost = format!("{} keeps one of the two at most", self.dialect().title);
                self.report(Impact::Quiet, Code::RepeatedKey, key_span, message, "Merge the two into one").costs(cost);
            } else {
                let help = "The last one counts; remove the other";
                self.report(Impact::Notice, Code::RepeatedKey, key_span, message, help);
            }
        }
    }

    /// A repair must not bring a handler to life with a key such as `tool` or `disabled`, which was meant to limit it.
    fn has_only_known_keys(&self, handler: &Node) -> bool {
        let is_field =
            |key: &str| key == "matcher" || self.dialect().schema.fields.iter().any(|(name, _)| *name == key);
        handler.entries().iter().all(|entry| is_field(&entry.key) || is_comment_key(&entry.key))
    }

    fn unknown_key(&mut self, entry: &Entry, known: &[&'static str]) {
        let key = entry.key.as_ref();
        if is_comment_key(key) {
            return;
        }
        let starts_alike = known.iter().copied().find(|name| name.starts_with(key) || key.starts_with(name));
        let help = if key == "matcher" {
            "Move it to the group, beside `hooks`".into()
        } else if let Some(meant) = text::nearest(key, known.iter().copied()).or(starts_alike) {
            format!("Write `{meant}`")
        } else {
            format!("Remove it; the fields here are {}", known.join(", "))
        };
        let title = self.dialect().title;
        let mut every_field = self.options.all.iter().flat_map(|dialect| dialect.schema.fields);
        let (code, message) = if every_field.any(|(name, _)| *name == key) {
            (Code::IgnoredField, format!("{title} does not read `{key}` here"))
        } else {
            (Code::UnknownField, format!("`{key}` is not a field that {title} knows"))
        };
        self.report(Impact::Quiet, code, &entry.key_span, message, help).warning().costs("It has no effect");
    }
}

/// JSON has no comments, so people write them under keys such as `_note` and `//`.
fn is_comment_key(key: &str) -> bool {
    key.starts_with(['_', '$', '/', '#']) || key == "description" || key == "comment"
}
