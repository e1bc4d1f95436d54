//! What a script may do when it runs: the values of its words, and the folder of each command.
//!
//! The tree is walked once, as a shell would run it, but down both sides of every choice. So a variable has a set of
//! values, and a command gives one `FlowStep` for each way in which it may run. `f=a; x && f=b; cat "$f" $(y)/c` gives
//! the steps `x`, `y`, `cat a ￼/c` and `cat b ￼/c`, where `￼` is a `HOLE`. A function is walked at each call.
//!
//! The walk opens no file. The caller chooses what it wants to know of the machine, and what to make of a hole.

mod builtins;
mod expand;
mod state;
mod walk;

pub use state::{Variables, as_one_word, is_on_a_drive};

use super::{Runs, SimpleCommand, Sink, Word};

#[derive(Default)]
pub struct Flow {
    /// In the order in which they would run. Unless `is_cut`, every command of the script has one.
    pub steps: Vec<FlowStep>,
    /// The budget ran out.
    pub is_cut: bool,
    /// A word had too many values, so that some of them are holes.
    pub has_dropped_values: bool,
}

/// One way in which a command may run.
pub struct FlowStep {
    /// Of the command as it is written, in `Script::commands`.
    pub index: usize,
    /// With its words expanded. The redirections of a compound command are a step with no words.
    pub command: SimpleCommand,
    /// Relative to the folder in which the script starts, unless it is absolute or starts with a hole.
    pub folder: String,
    /// What a pipe or a here-document gives it. `None` for the script's own stdin.
    pub stdin: Option<String>,
    pub stdout: Sink,
    /// When it runs, counted from the start of the script.
    pub runs: Runs,
    /// False in a branch that is surely not taken, and after an `exit`.
    pub is_reached: bool,
    /// For a command that runs code, what that code starts with.
    pub passed_on: Option<Variables>,
}

/// What the caller knows of the machine. `None` leaves it open.
pub trait Machine {
    /// A variable of the environment. `PWD` is the folder in which the script starts.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// What a command prints into a pipe or a substitution.
    fn output(&self, _step: &FlowStep) -> Option<String> {
        None
    }

    fn succeeds(&self, _step: &FlowStep) -> Option<bool> {
        None
    }

    /// Whether a pattern of `case` matches.
    fn matches(&self, _pattern: &Word, _text: &str) -> Option<bool> {
        None
    }
}

/// How much work is left, in bytes copied. A model writes much of this text, and a few lines can stand for millions.
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(8 << 20)
    }
}

impl Budget {
    /// Says whether any is left.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        self.0 = self.0.saturating_sub(bytes);
        self.0 > 0
    }
}

impl FlowStep {
    /// Where a path leads from this step's folder. Like that, it may be relative or have holes.
    pub fn path(&self, written: &str) -> String {
        state::path_from(&self.folder, written)
    }

    /// The folder that a `cd` or a `pushd` is given.
    pub fn folder_entered(&self) -> Option<String> {
        let is_a_move = matches!(self.command.name(), "cd" | "pushd");
        Some(self.path(&self.command.operands().last().filter(|_| is_a_move)?.text))
    }
}
