use std::rc::Rc;

use super::Document;
use crate::model::{Code, Notice, Severity, Span};

/// A fault in a config file, with its place and its mend.
#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub impact: Impact,
    pub document: Rc<Document>,
    pub span: Span,
    pub message: String,
    /// What the fault costs in the home agent.
    pub cost: Option<String>,
    pub help: String,
}

/// What a finding means when hookrun itself runs the hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Impact {
    /// Nothing: only `validate` reports it.
    Quiet,
    /// Every call has a notice of it.
    Notice,
    /// A bad file or entry: a notice, and a deny under `--fail-closed`.
    Lost,
}

impl Finding {
    pub fn error(
        code: Code,
        document: &Rc<Document>,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let (document, message, help) = (document.clone(), message.into(), help.into());
        Self { code, severity: Severity::Error, impact: Impact::Quiet, document, span, message, cost: None, help }
    }

    pub fn with_impact(self, impact: Impact) -> Self {
        Self { impact, ..self }
    }

    pub fn warning(&mut self) -> &mut Self {
        self.severity = Severity::Warning;
        self
    }

    pub fn noticed(&mut self) -> &mut Self {
        self.impact = Impact::Notice;
        self
    }

    pub fn lost(&mut self) -> &mut Self {
        self.impact = Impact::Lost;
        self
    }

    pub fn costs(&mut self, cost: impl Into<String>) -> &mut Self {
        self.cost = Some(cost.into());
        self
    }

    pub fn line(&self) -> usize {
        self.document.line(self.span.start)
    }

    pub fn column(&self) -> usize {
        self.document.column(self.span.start)
    }

    /// The message and the cost, for formats that have one field for both.
    pub fn message_with_cost(&self) -> String {
        self.cost.as_ref().map_or_else(|| self.message.clone(), |cost| format!("{}. {cost}", self.message))
    }

    pub fn notice(&self) -> Notice {
        let path = &self.document.path;
        // Other costs are the home agent's, and may not be hookrun's.
        let message = if self.code == Code::Syntax { self.message_with_cost() } else { self.message.clone() };
        Notice::new(self.code, format!("{}:{}: {message}. {}", path.display(), self.line(), self.help), path)
    }
}
