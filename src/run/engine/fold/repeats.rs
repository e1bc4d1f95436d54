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

/// The texts that the current hook has given. All the runs of one hook are folded one after another.
#[derive(Default)]
pub struct Repeats<'a> {
    hook: Option<&'a Hook>,
    given: HashSet<Given>,
}

#[derive(PartialEq, Eq, Hash)]
struct Given {
    role: Role,
    text: String,
}

impl<'a> Repeats<'a> {
    pub fn start_run_of(&mut self, hook: &'a Hook) {
        if !self.hook.is_some_and(|current| std::ptr::eq(current, hook)) {
            self.hook = Some(hook);
            self.given.clear();
        }
    }

    /// The text, unless the current hook has given it before.
    pub fn if_new(&mut self, role: Role, text: Option<&str>) -> Option<String> {
        let text = text?;
        let is_new = self.given.insert(Given { role, text: text.to_owned() });
        is_new.then(|| text.to_owned())
    }
}
