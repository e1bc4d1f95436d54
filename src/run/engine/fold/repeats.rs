//! A hook that runs for each file of a patch often says the same for each. The decision has it once.

use std::collections::HashSet;

use crate::base::model::Verdict;
use crate::contract::Hook;

/// What a text is for. The same words may be both a reason and a message.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Reason(Verdict),
    Context,
    Feedback,
    Message,
}

/// The texts that each hook has given.
#[derive(Default)]
pub struct Repeats {
    /// The address of the hook whose run is being folded.
    hook: usize,
    given: HashSet<Given>,
}

#[derive(PartialEq, Eq, Hash)]
struct Given {
    hook: usize,
    role: Role,
    text: String,
}

impl Repeats {
    pub fn start_run_of(&mut self, hook: &Hook) {
        self.hook = std::ptr::from_ref(hook).addr();
    }

    /// The text, unless the current hook has given it before.
    pub fn if_new(&mut self, role: Role, text: Option<&str>) -> Option<String> {
        let text = text?;
        let is_new = self.given.insert(Given { hook: self.hook, role, text: text.to_owned() });
        is_new.then(|| text.to_owned())
    }
}
