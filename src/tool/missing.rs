//! Finds out whether a call of a known tool lacks what guards read.

use super::edits::EditKeys;
use super::known::KnownCall;
use super::{Key, Kind, patch};
use crate::base::json::{Json, Object, Type};

/// Text that describes a call, and that is not what it writes.
const DESCRIPTIVE_NAMES: [&str; 6] = ["description", "instruction", "explanation", "cell_id", "edit_mode", "command"];

impl KnownCall {
    /// Completes "The call has …". `given` is the caller's input, before a profile renamed or hid any key.
    pub fn missing_input(&self, given: &Json) -> Option<&'static str> {
        let input = self.object();
        match self.kind {
            Kind::Patch if !patch::is_in(&self.input) => Some("no patch in which a file is found"),
            Kind::Patch => patch::has_unknown_folder(&self.input).then_some("a patch for a folder that is not known"),
            _ if input.is_empty() && given.as_object().is_some_and(|given| !given.is_empty()) => {
                Some("none of the keys that its profile names")
            }
            _ if input.is_empty() => Some("no object with keys as its `tool_input`"),
            Kind::Shell if !self.has_command(&input) => Some("no command as text"),
            Kind::Read => self.missing_in_file_call(&input, None),
            Kind::Write => self.missing_in_file_call(&input, Some(Key::Content)),
            Kind::Edit => {
                let singles = EditKeys::of(&self.spelling.0).singles(&input);
                singles.iter().find_map(|single| self.missing_in_file_call(single, Some(Key::New)))
            }
            Kind::WebFetch if self.addresses().is_empty() => Some("no address"),
            _ => None,
        }
    }

    fn has_command(&self, input: &Object) -> bool {
        match self.word_list() {
            Some(list) => !list.words.is_empty(),
            None => self.spelling.has_text(input, Key::COMMAND),
        }
    }

    /// `written` is the key of the text that the tool writes.
    fn missing_in_file_call(&self, input: &Object, written: Option<Key>) -> Option<&'static str> {
        if self.spelling.text(input, Key::Path).is_none_or(|path| path.is_empty()) {
            return Some("no path");
        }
        if input.has(self.spelling.name(written?)?) {
            return None;
        }
        // With no text at all, nothing is hidden from a guard.
        let is_known =
            |name: &str| DESCRIPTIVE_NAMES.contains(&name) || self.spelling.0.iter().any(|key| key.1 == name);
        let has_other_text = input.iter().any(|(name, value)| !is_known(name) && may_hold_text(value));
        has_other_text.then_some("its new text under no key that hookrun knows")
    }
}

fn may_hold_text(value: &Json) -> bool {
    match value.kind() {
        Type::Array => value.as_array().is_some_and(|items| !items.is_empty()),
        Type::Object => value.as_object().is_some_and(|object| !object.is_empty()),
        kind => kind == Type::String,
    }
}
