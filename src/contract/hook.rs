use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use super::{CommandHandler, Dialect, EventSpec, Field, Handler, Source, Waiting};
use crate::document::{Document, Finding};
use crate::matcher::Matcher;
use crate::model::{Code, Span, text};
use crate::shell::{Script, Word};

/// One handler of one event, whichever file it came from.
#[derive(Debug)]
pub struct Hook {
    pub source: Rc<Source>,
    pub document: Rc<Document>,
    pub event: &'static EventSpec,
    pub selector: Rc<Selector>,
    pub handler: Handler,
    pub span: Span,
    pub timeout: Duration,
    pub is_async: bool,
    /// The hook asked that its own failure blocks.
    pub fails_closed: bool,
    /// Why it is switched off.
    pub off: Option<String>,
    /// Its other fields that shape a run.
    pub fields: Vec<WrittenField>,
}

/// A field as its file has it, for an approval to cover and for a finding to point at.
#[derive(Debug)]
pub struct WrittenField {
    pub field: Field,
    pub text: String,
    pub span: Span,
}

/// What the hooks of a group share.
#[derive(Debug)]
pub struct Selector {
    pub text: Option<String>,
    pub span: Span,
    pub matcher: Matcher,
    pub sequential: bool,
}

impl Selector {
    pub fn all() -> Self {
        Self { text: None, span: 0..0, matcher: Matcher::All, sequential: false }
    }
}

/// Whether a command is `hookrun fire --host …` and does no other work, by whatever path and behind whatever wrapper.
pub fn is_registration(command: &str) -> bool {
    let is_host = |word: &Word| word.literal().is_some_and(|word| word == "--host" || word.starts_with("--host="));
    let commands = Script::parse(command).unwrap_or_default().commands;
    let mut working = commands.iter().filter(|command| !matches!(command.name().as_str(), "command" | "cd" | "true"));
    working.next().filter(|_| working.next().is_none()).is_some_and(|command| {
        let mut from_hookrun = command.words.iter().skip_while(|word| !word.literal_tail().contains("hookrun"));
        from_hookrun.nth(1).is_some_and(|word| word.is("fire")) && from_hookrun.any(is_host)
    })
}

impl Hook {
    pub fn new(
        source: &Rc<Source>,
        document: &Rc<Document>,
        event: &'static EventSpec,
        selector: Rc<Selector>,
        handler: Handler,
    ) -> Self {
        Self {
            source: source.clone(),
            document: document.clone(),
            event,
            selector,
            handler,
            span: 0..0,
            timeout: source.dialect.default_timeout(event),
            is_async: event.waiting == Waiting::Never,
            fails_closed: false,
            off: None,
            fields: Vec::new(),
        }
    }

    pub fn dialect(&self) -> &'static Dialect {
        self.source.dialect
    }

    pub fn path(&self) -> &Path {
        &self.source.path
    }

    pub fn line(&self) -> usize {
        self.document.line(self.span.start)
    }

    pub fn command(&self) -> Option<&CommandHandler> {
        match &self.handler {
            Handler::Command(command) => Some(command),
            _ => None,
        }
    }

    pub fn is_unsupported(&self) -> bool {
        matches!(self.handler, Handler::Unsupported { .. })
    }

    pub fn can_run(&self) -> bool {
        self.off.is_none() && !self.is_unsupported()
    }

    pub fn is_registration(&self) -> bool {
        let Some(command) = self.command() else { return false };
        let has_host_in_args = command.args.iter().flatten().any(|word| word.starts_with("--host"));
        (has_host_in_args || command.text.contains("--host")) && is_registration(&command.as_typed())
    }

    fn written(&self, wanted: Field) -> Option<&WrittenField> {
        self.fields.iter().find(|written| written.field == wanted)
    }

    pub fn field(&self, wanted: Field) -> Option<&str> {
        Some(&self.written(wanted)?.text)
    }

    /// The place of a field, or of the command when the hook does not have it.
    pub fn span_of(&self, wanted: Field) -> Span {
        self.written(wanted).map_or(&self.span, |written| &written.span).clone()
    }

    /// How notices name it: `Hook PreToolUse ('./audit.sh')`.
    pub fn label(&self) -> String {
        format!("Hook {} ('{}')", self.event.name, text::shorten(&self.handler.describe(), 200))
    }

    pub fn finding(&self, code: Code, span: Span, message: impl Into<String>, help: impl Into<String>) -> Finding {
        Finding::error(code, &self.document, span, message, help)
    }
}
