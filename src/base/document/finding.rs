//! Faults in config files.

use std::rc::Rc;

use super::Document;
use crate::base::model::{Code, Notice, Severity, Span};
use crate::base::secrets;

/// A fault in a config file, with its place and the way to fix it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub impact: Impact,
    pub document: Rc<Document>,
    pub span: Span,
    pub message: String,
    /// What the fault costs in the file's own agent, as a sentence for a person.
    pub cost: Option<String>,
    /// What that agent skips because of the fault.
    pub loss: Option<Loss>,
    pub help: String,
    /// The fix, where only one is right.
    pub repair: Option<Repair>,
}

/// What a finding means when hookrun itself runs the hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// Nothing: only `validate` reports it.
    Quiet,
    /// Every call has a notice of it.
    Notice,
    /// A bad file or entry: a notice, and a deny under `--fail-closed`.
    Lost,
}

/// How much of a file an agent skips over one fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Hook,
    Group,
    File,
}

/// Changes to the text of a document, which belong together and do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub edits: Vec<TextEdit>,
}

/// Replaces the text at `span`. An empty span inserts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

impl Loss {
    pub fn in_words(self, agent: &str) -> String {
        match self {
            Self::Hook => format!("{agent} skips this hook"),
            Self::Group => format!("{agent} skips every hook of this group"),
            Self::File => format!("{agent} skips this whole file"),
        }
    }
}

impl Finding {
    /// An error that only `validate` reports, unless `with_impact` says more. Its texts may quote a file, so their
    /// secrets are hidden.
    pub fn error(
        code: Code,
        document: &Rc<Document>,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            code,
            severity: Severity::Error,
            impact: Impact::Quiet,
            document: document.clone(),
            span,
            message: secrets::hidden(&message.into()),
            cost: None,
            loss: None,
            help: secrets::hidden(&help.into()),
            repair: None,
        }
    }

    pub fn with_impact(self, impact: Impact) -> Self {
        Self { impact, ..self }
    }

    pub fn warning(&mut self) -> &mut Self {
        self.severity = Severity::Warning;
        self
    }

    pub fn costs(&mut self, cost: impl Into<String>) -> &mut Self {
        self.cost = Some(secrets::hidden(&cost.into()));
        self
    }

    /// Records what the agent with this title skips, and gives that as the cost.
    pub fn loses(&mut self, loss: Loss, agent: &str) -> &mut Self {
        self.loss = Some(loss);
        self.costs(loss.in_words(agent))
    }

    pub fn line(&self) -> usize {
        self.document.line(self.span.start)
    }

    pub fn column(&self) -> usize {
        self.document.column(self.span.start)
    }

    /// The message and the cost, for formats that have one field for both.
    pub fn message_with_cost(&self) -> String {
        match &self.cost {
            Some(cost) => format!("{}. {cost}", self.message),
            None => self.message.clone(),
        }
    }

    pub fn notice(&self) -> Notice {
        let path = &self.document.path;
        // Any other cost is the agent's own, and hookrun may lose less.
        let message = if self.code == Code::Syntax { self.message_with_cost() } else { self.message.clone() };
        if self.code == Code::Unreadable {
            // Nothing of such a file is in the message.
            return Notice::plain(self.code, format!("{}: {message}. {}", path.display(), self.help), path);
        }
        let line = self.line();
        Notice::at_line(self.code, format!("{}:{line}: {message}. {}", path.display(), self.help), path, line)
    }
}
