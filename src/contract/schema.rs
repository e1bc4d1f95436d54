//! The shape of an agent's hook entries, and what the agent does with one that is out of shape.

use super::{Hook, Reader};
use crate::base::document::{Loss, Node};
use crate::base::model::{Event, Platform};

pub struct Schema {
    pub layout: Layout,
    /// The keys of a handler. Of two keys for one field, the earlier wins.
    pub fields: &'static [(&'static str, Field)],
    /// The keys that hold the command on a platform. The first that a handler has is the one that runs.
    pub command_keys: fn(Platform) -> &'static [&'static str],
    /// The agent's types of handler besides `command`.
    pub other_handlers: &'static [&'static str],
    /// Keys inside `hooks` that are not events.
    pub other_keys: &'static [&'static str],
    pub timeouts: Timeouts,
    /// Whether the agent takes a `null` as a key that is left out, and not as a fault.
    pub reads_null_as_absent: bool,
    /// How much the agent skips over a bad entry under an event.
    pub on_bad_entry: fn(Event, Flaw) -> Loss,
    /// The agent's own last checks and changes, for a hook that was read from these nodes.
    pub refine: fn(&mut Reader, Written, &mut Hook),
    /// A whole small file in the right shape.
    pub example: &'static str,
}

/// The nodes that a hook was read from.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub handler: &'a Node<'a>,
    /// Its group's `matcher`, or its own.
    pub matcher: Option<&'a Node<'a>>,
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
    /// A command in PowerShell, meant for Windows.
    WindowsCommand,
    Timeout,
    Async,
    /// A permission rule that narrows the calls that the hook runs for.
    Condition,
    /// `"block"` or `"continue"`.
    OnFailure,
    FailClosed,
    /// `"bash"` or `"powershell"`.
    Shell,
    Env,
    Cwd,
    Name,
    /// How often in a row a hook may keep the agent from stopping.
    LoopLimit,
    /// A key of a group: its event's hooks run one at a time.
    Sequential,
    /// What the agent shows while the hook runs.
    StatusMessage,
    /// Known, and of no concern to a run.
    Ignored,
    /// hookrun honours this timeout; the agent does not.
    UnreadTimeout,
}

pub struct Timeouts {
    /// In seconds.
    pub default: f64,
    /// 1 for seconds, and 1000 for milliseconds.
    pub units_per_second: f64,
    /// A number of at least this much is read as milliseconds, whatever the usual unit.
    pub milliseconds_from: Option<f64>,
    pub takes_fractions: bool,
    pub zero: Zero,
}

impl Timeouts {
    pub const fn seconds(default: f64, zero: Zero) -> Self {
        Self { default, units_per_second: 1.0, milliseconds_from: None, takes_fractions: true, zero }
    }

    pub const fn whole_seconds(default: f64, zero: Zero) -> Self {
        Self { takes_fractions: false, ..Self::seconds(default, zero) }
    }

    /// Whether the agent accepts a number as a timeout.
    pub fn accepts(&self, number: f64) -> bool {
        if number > 0.0 {
            self.takes_fractions || number.fract() == 0.0
        } else if number == 0.0 {
            self.zero != Zero::Invalid
        } else {
            number < 0.0 && self.zero == Zero::DefaultAlsoIfNegative
        }
    }

    /// The time that a number stands for. `None` leaves the default in place.
    pub fn in_seconds(&self, number: f64) -> Option<f64> {
        if self.milliseconds_from.is_some_and(|least| number >= least) {
            Some(number / 1000.0)
        } else if number > 0.0 {
            Some(number / self.units_per_second)
        } else if number == 0.0 && self.zero == Zero::OneSecond {
            Some(1.0)
        } else {
            None
        }
    }
}

/// What a timeout of zero means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zero {
    Default,
    DefaultAlsoIfNegative,
    OneSecond,
    Invalid,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// What an event holds is not a list.
    NotAList,
    /// A value of the wrong type or shape.
    Mistyped,
    /// A blank command, or a type that is missing or unknown.
    Incomplete,
}

impl Flaw {
    /// For an agent that decodes the whole file into typed values, and then skips the entries that are not complete.
    pub fn loss_when_decoded(_: Event, flaw: Self) -> Loss {
        if flaw == Self::Incomplete { Loss::Hook } else { Loss::File }
    }
}
