//! The shape of an agent's hook entries, and what the agent does with one that is out of shape.

use crate::document::Loss;
use crate::model::Event;

pub struct Schema {
    pub layout: Layout,
    /// Of two keys for one field, the earlier wins.
    pub fields: &'static [(&'static str, Field)],
    /// The types besides `command` that the agent runs and hookrun does not.
    pub other_handlers: &'static [&'static str],
    /// Keys inside `hooks` that are not events.
    pub other_keys: &'static [&'static str],
    pub timeouts: Timeouts,
    pub reads_null_as_absent: bool,
    pub on_bad_entry: fn(Event, Flaw) -> Loss,
    /// A whole small file in the right shape.
    pub example: &'static str,
}

impl Schema {
    pub fn has(&self, wanted: Field) -> bool {
        self.fields.iter().any(|(_, field)| *field == wanted)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Each event has groups, and each group a matcher and handlers.
    Groups,
    /// Each event has handlers, each with its own matcher.
    Handlers,
    GroupsOrHandlers,
    /// One list of handlers, each with its own event and matcher.
    List,
}

/// What a key of a handler or a group stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Event,
    Matcher,
    Type,
    Command,
    /// A program to run with `Args` and no shell.
    Program,
    Args,
    WindowsCommand,
    Timeout,
    Async,
    Condition,
    /// `"block"` or `"continue"`.
    OnFailure,
    FailClosed,
    Shell,
    Env,
    Cwd,
    Name,
    LoopLimit,
    Sequential,
    /// Known, and of no concern to a run.
    Ignored,
    /// hookrun honours this timeout; the agent does not.
    UnreadTimeout,
}

pub struct Timeouts {
    /// In seconds.
    pub default: f64,
    pub units_per_second: f64,
    pub takes_fractions: bool,
    pub zero: Zero,
}

impl Timeouts {
    pub const fn whole_seconds(default: f64, zero: Zero) -> Self {
        Self { default, units_per_second: 1.0, takes_fractions: false, zero }
    }
}

/// What a timeout of zero means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zero {
    Default,
    /// And so does a negative one.
    ZeroOrLessIsDefault,
    OneSecond,
    Invalid,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// A value of the wrong type or shape.
    Mistyped,
    /// A blank command, or a type that is missing or unknown.
    Incomplete,
}
