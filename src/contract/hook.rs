use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use super::{Dialect, EventSpec, Field, Source, Waiting};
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
    /// For a handler that is not a command, its type and what it names.
    pub command: String,
    pub span: Span,
    pub timeout: Duration,
    pub is_async: bool,
    /// The hook asked that its own failure blocks.
    pub fails_closed: bool,
    pub unsupported: bool,
    /// Why it is switched off.
    pub off: Option<String>,
    /// With these, `command` is a program and there is no shell.
    pub args: Option<Vec<String>>,
    pub env: Vec<(String, String)>,
    /// Its other fields that shape a run, each as text and with its place.
    pub fields: Vec<(Field, String, Span)>,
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
    ) -> Self {
        Self {
            source: source.clone(),
            document: document.clone(),
            event,
            selector,
            command: String::new(),
            span: 0..0,
            timeout: source.dialect.default_timeout(event),
            is_async: event.waiting == Waiting::Never,
            fails_closed: false,
            unsupported: false,
            off: None,
            args: None,
            env: Vec::new(),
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

    pub fn can_run(&self) -> bool {
        self.off.is_none() && !self.unsupported
    }

    pub fn is_registration(&self) -> bool {
        let has_host_in_args = self.args.iter().flatten().any(|word| word.starts_with("--host"));
        (has_host_in_args || self.command.contains("--host")) && is_registration(&self.command_line())
    }

    pub fn field(&self, wanted: Field) -> Option<&str> {
        self.fields.iter().find(|(field, ..)| *field == wanted).map(|(_, text, _)| text.as_str())
    }

    /// The place of a field, or of the command when the hook does not have it.
    pub fn span_of(&self, wanted: Field) -> Span {
        self.fields.iter().find(|(field, ..)| *field == wanted).map_or(&self.span, |(.., span)| span).clone()
    }

    /// The command with its `args`, as a person would type it.
    pub fn command_line(&self) -> String {
        match &self.args {
            Some(args) => shell_words::join([&self.command].into_iter().chain(args)),
            None => self.command.clone(),
        }
    }

    /// How notices name it: `Hook PreToolUse ('./audit.sh')`.
    pub fn label(&self) -> String {
        format!("Hook {} ('{}')", self.event.name, text::shorten(&self.command_line(), 200))
    }

    pub fn finding(&self, code: Code, span: Span, message: impl Into<String>, help: impl Into<String>) -> Finding {
        Finding::error(code, &self.document, span, message, help)
    }
}
