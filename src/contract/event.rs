//! An event as one agent has it.

use crate::base::model::Event;
use crate::tool::Kind;

#[derive(Clone, Copy, Debug)]
pub struct EventSpec {
    /// As the agent's files and payloads spell it.
    pub name: &'static str,
    /// The event that a caller fires for it.
    pub event: Event,
    pub subject: Subject,
    pub effect: Effect,
    /// The default in seconds, where it is not the dialect's.
    pub timeout: Option<f64>,
    /// Whether the agent waits for its hooks.
    pub waiting: Waiting,
    /// `None` stands for every tool.
    pub only: Option<Only>,
}

/// What a matcher is tested against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Ignored,
    /// The tool's name and its aliases.
    Tool,
    /// The tool's name alone.
    RealTool,
    /// The text of a shell command.
    Command,
    /// A key of the payload, with its values where all of them are known.
    Key(&'static str, &'static [&'static str]),
    /// The last part of the payload's `file_path`.
    FileName,
    Fixed(&'static str),
}

impl Subject {
    pub const TRIGGER: Self = Self::Key("trigger", &["manual", "auto"]);
    pub const START_SOURCE: Self = Self::Key("source", &["startup", "resume", "clear", "compact", "fork"]);
    pub const AGENT_TYPE: Self = Self::Key("agent_type", &[]);
}

/// What a block does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It denies; a hook may also allow or ask.
    Permits,
    Blocks,
    /// The tool has run, so the reason goes to the model.
    Feedback,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    UnlessAsync,
    Always,
    Never,
}

/// The tools that an event fires for.
#[derive(Clone, Copy, Debug)]
pub enum Only {
    Kinds(&'static [Kind]),
    Mcp,
}

pub const fn on(event: Event, subject: Subject, effect: Effect) -> EventSpec {
    EventSpec { name: event.0, event, subject, effect, timeout: None, waiting: Waiting::UnlessAsync, only: None }
}

impl EventSpec {
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub const fn timeout(self, seconds: f64) -> Self {
        Self { timeout: Some(seconds), ..self }
    }

    pub const fn waiting(self, waiting: Waiting) -> Self {
        Self { waiting, ..self }
    }

    pub const fn only(self, tools: Only) -> Self {
        Self { only: Some(tools), ..self }
    }

    pub fn can_block(&self) -> bool {
        matches!(self.effect, Effect::Permits | Effect::Blocks)
    }

    pub fn matches_tools(&self) -> bool {
        matches!(self.subject, Subject::Tool | Subject::RealTool)
    }
}
