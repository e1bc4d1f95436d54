//! Every way in which a hook or a permission rule can fail to judge a call, and what follows from each.
//!
//! There is one rule. What the hook's own agent would do stands, and so does what the user chose. But where hookrun
//! kept a guard from the call, the call does not go ahead unasked.

use crate::base::model::Status;

/// Of the reasons why the parts of one call miss a hook, the last in this list is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// Its skill or subagent is not in use.
    OwnerNotActive,
    /// Its event does not fire for this tool.
    OtherTool,
    Matcher,
    /// Its `if` rule does not hold.
    Condition,
    /// Its matcher ran into a limit.
    Undecided,
    /// The deadline passed first.
    NeverStarted,
    NotSelected,
    /// A setting switches it off.
    Disabled,
    /// An equal hook judges the call.
    Duplicate,
    PlanMode,
    /// Its agent stops at the first deny.
    AfterDeny,
    SkippedByUser,
    /// Its own agent does not run it either.
    DeadInItsAgent,
    /// It ran and failed, or its entry or file is malformed.
    Failed,
    Unapproved,
    /// Its command or its script has changed since the approval.
    Changed,
    /// It was approved, and is gone.
    Removed,
    CannotRun,
    /// The call lacks what guards read.
    MissingInput,
    /// The prompt's text is under another key.
    MissingPrompt,
    /// Its file or folder cannot be reached.
    OutOfReach,
    /// A part of the command cannot be read, and its text holds what a rule is about.
    UnreadableCommand,
}

/// What an omission does to the decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consequence {
    Nothing,
    /// The hook's own agent decides, unless the user chose to fail closed.
    DeniesIfClosed,
    /// A tool call asks. A prompt cannot be asked about, and goes ahead.
    Asks,
    AsksAndRefusesPrompt,
}

impl Omission {
    pub fn consequence(self) -> Consequence {
        match self {
            Self::OwnerNotActive
            | Self::OtherTool
            | Self::Matcher
            | Self::Condition
            | Self::NotSelected
            | Self::Disabled
            | Self::Duplicate
            | Self::PlanMode
            | Self::AfterDeny
            | Self::SkippedByUser => Consequence::Nothing,
            Self::DeadInItsAgent | Self::Failed => Consequence::DeniesIfClosed,
            Self::Undecided
            | Self::NeverStarted
            | Self::Unapproved
            | Self::Removed
            | Self::CannotRun
            | Self::MissingInput
            | Self::UnreadableCommand
            | Self::OutOfReach => Consequence::Asks,
            Self::Changed | Self::MissingPrompt => Consequence::AsksAndRefusesPrompt,
        }
    }

    /// How `list` shows a hook that the plan leaves out.
    pub fn status(self) -> Status {
        match self {
            Self::NotSelected => Status::NotSelected,
            Self::Disabled => Status::Disabled,
            Self::Duplicate => Status::Duplicate,
            Self::PlanMode => Status::PlanMode,
            Self::SkippedByUser => Status::Skipped,
            Self::DeadInItsAgent | Self::CannotRun => Status::Unsupported,
            Self::Unapproved => Status::Untrusted,
            Self::Changed | Self::Removed => Status::Changed,
            _ => Status::NoMatch,
        }
    }

    /// Whether a hook that the plan leaves out has matched the call, so that the decision lists it.
    pub fn is_listed(self) -> bool {
        !matches!(self.status(), Status::NoMatch | Status::NotSelected | Status::Disabled | Status::Duplicate)
    }
}
