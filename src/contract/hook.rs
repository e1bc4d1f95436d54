//! A hook, as it was read from its file.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use super::{CommandHandler, Dialect, EventSpec, Field, Handler, Owner, Source, Waiting, is_registration};
use crate::base::document::{Document, Finding, Scalar};
use crate::base::model::{Code, Event, Span, text};
use crate::matcher::Matcher;

/// One handler of one event, whichever file it came from.
#[derive(Debug)]
pub struct Hook {
    pub source: Rc<Source>,
    pub document: Rc<Document>,
    pub event: &'static EventSpec,
    pub selector: Rc<Selector>,
    pub handler: Handler,
    /// The place of its command, URL or prompt.
    pub span: Span,
    pub position: Position,
    pub timeout: Duration,
    pub is_async: bool,
    /// The hook asked that its own failure blocks.
    pub fails_closed: bool,
    /// It runs until it has succeeded once in the session.
    pub once: bool,
    /// Why hookrun does not run it: a setting switches it off, or it is a registration, which only its agent runs.
    pub off: Option<String>,
    /// Its other fields that shape a run.
    pub fields: Vec<WrittenField>,
    /// Its own file switches it off, by something that needs no approval.
    pub is_off_in_its_file: bool,
    /// It is `off` because of a setting.
    is_switched_off: bool,
}

/// Which of its event's groups a hook is in, and which of that group's handlers it is. Both count from 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub group: usize,
    pub handler: usize,
}

/// A field as its file has it, for an approval to cover and for a finding to point at.
#[derive(Debug)]
pub struct WrittenField {
    pub field: Field,
    pub value: Scalar,
    pub span: Span,
}

/// What the hooks of a group share.
#[derive(Debug)]
pub struct Selector {
    /// The matcher as it is written.
    pub text: Option<String>,
    pub span: Span,
    pub matcher: Matcher,
    /// The group asks that the hooks of its event run one at a time.
    pub sequential: bool,
}

/// What makes two hooks the same, to an agent that runs equal hooks once.
#[derive(PartialEq, Eq, Hash)]
pub struct DuplicateKey<'a> {
    /// The command, URL or prompt.
    action: &'a str,
    arguments: Option<&'a [String]>,
    kind: std::mem::Discriminant<Handler>,
    /// The field that the agent compares too.
    field: Option<&'a str>,
    /// The same text means another script in another folder, plugin or skill.
    folder: &'a Path,
    plugin_root: Option<&'a Path>,
    owner: Option<&'a Owner>,
}

impl Selector {
    pub fn all() -> Self {
        Self { text: None, span: 0..0, matcher: Matcher::All, sequential: false }
    }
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
            position: Position::default(),
            timeout: source.dialect.default_timeout(event),
            is_async: event.waiting == Waiting::Never,
            fails_closed: false,
            once: false,
            off: None,
            fields: Vec::new(),
            is_off_in_its_file: false,
            is_switched_off: false,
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

    /// Whether its agent runs it, by a type of handler that hookrun lacks for that agent.
    pub fn runs_only_in_its_agent(&self) -> bool {
        let Handler::Unsupported { kind, .. } = &self.handler else { return false };
        let dialect = self.dialect();
        // Where hookrun has the type, the handler is on an event for which the agent does not run it.
        !dialect.has_rules_for(kind) && dialect.schema.other_handlers.contains(&kind.as_str())
    }

    pub fn can_run(&self) -> bool {
        self.off.is_none() && !self.is_unsupported()
    }

    pub fn switch_off(&mut self, why: &str) {
        self.off = Some(why.to_owned());
        self.is_switched_off = true;
    }

    /// Whether its own agent leaves it out too. A registration is `off` for hookrun alone.
    pub fn is_switched_off(&self) -> bool {
        self.is_switched_off
    }

    pub fn is_registration(&self) -> bool {
        let Some(command) = self.command() else { return false };
        let has_host_in_args = command.args.iter().flatten().any(|word| word.starts_with("--host"));
        (has_host_in_args || command.text.contains("--host")) && is_registration(&command.as_typed())
    }

    /// Whether it is for an event that a caller fires.
    pub fn fires_on(&self, event: Event) -> bool {
        self.event_on(event).event == self.dialect().event_for(event)
    }

    /// The agent's event that it runs under, when a caller fires `event`.
    pub fn event_on(&self, event: Event) -> &'static EventSpec {
        self.source.event_on(self.event, event)
    }

    /// The variable that names a file to which the hook may write `export` lines, on the events that have one.
    pub fn exports_variable(&self) -> Option<&'static str> {
        let exports = self.dialect().exports.as_ref()?;
        exports.events.contains(&self.event.event).then_some(exports.variable)
    }

    pub fn add_field(&mut self, field: Field, value: Scalar, span: &Span) {
        self.fields.push(WrittenField { field, value, span: span.clone() });
    }

    fn written(&self, wanted: Field) -> Option<&WrittenField> {
        self.fields.iter().find(|written| written.field == wanted)
    }

    pub fn has_field(&self, wanted: Field) -> bool {
        self.written(wanted).is_some()
    }

    /// A field whose value is text.
    pub fn field(&self, wanted: Field) -> Option<&str> {
        self.written(wanted)?.value.as_text()
    }

    /// Its `if` rule. A blank one is none.
    pub fn condition(&self) -> Option<&str> {
        self.field(Field::Condition).filter(|rule| !rule.trim().is_empty())
    }

    /// The timeout that its file gives, in seconds.
    pub fn written_timeout(&self) -> Option<f64> {
        match self.written(Field::Timeout)?.value {
            Scalar::Number(seconds) => Some(seconds),
            _ => None,
        }
    }

    /// How often in a row it may keep the agent working, if its file says.
    pub fn loop_limit(&self) -> Option<u64> {
        match self.written(Field::LoopLimit)?.value {
            Scalar::Number(limit) => Some(limit as u64),
            _ => Some(u64::MAX),
        }
    }

    /// The place of a field, or of the command when the hook does not have it.
    pub fn span_of(&self, wanted: Field) -> Span {
        self.written(wanted).map_or(&self.span, |written| &written.span).clone()
    }

    /// Hooks with equal keys run once. `None` where the agent runs every copy.
    pub fn duplicate_key(&self) -> Option<DuplicateKey<'_>> {
        let field = self.dialect().schedule.merges_duplicates_by?;
        let action = match &self.handler {
            Handler::Command(command) => &command.text,
            Handler::Http(http) => &http.url,
            Handler::Prompt(prompt) => &prompt.prompt,
            Handler::Unsupported { detail, .. } => detail,
        };
        Some(DuplicateKey {
            action,
            arguments: self.command().and_then(|command| command.args.as_deref()),
            kind: std::mem::discriminant(&self.handler),
            field: self.field(field),
            folder: &self.source.folder,
            plugin_root: self.source.plugin_root(),
            owner: self.source.owner.as_ref(),
        })
    }

    /// How notices name it: `Hook PreToolUse ('./audit.sh')`.
    pub fn label(&self) -> String {
        format!("Hook {} ('{}')", self.event.name, text::shorten(&self.handler.describe(), 200))
    }

    /// How the model is told of it. Its command may hold a secret, so this names only where it is.
    pub fn place(&self) -> String {
        format!("The {} hook at {}:{}", self.event.name, self.path().display(), self.line())
    }

    pub fn finding(&self, code: Code, span: Span, message: impl Into<String>, help: impl Into<String>) -> Finding {
        Finding::error(code, &self.document, span, message, help)
    }
}
