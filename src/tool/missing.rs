//! Finds out whether a call of a known tool lacks what guards read.

use std::path::PathBuf;

use super::edits::EditKeys;
use super::operation::Operation;
use super::standard_input::without_nulls;
use super::{Form, Key, Kind, Places, patch};
use crate::base::json::{Json, Object, Type};
use crate::shell::is_listed;

/// Text that describes a call, and that is not what it writes.
const DESCRIPTIVE_NAMES: &str =
    "description instruction explanation command cell_id cell_type edit_mode cellId editType language";

/// Why guards cannot judge a call.
#[derive(Clone, PartialEq)]
pub enum Missing {
    /// It completes "The call has …".
    Input(&'static str),
    /// It is an edit with no text, so that no guard can tell what the file will hold.
    Text,
    /// It fits none of the jobs of the tool that is described under this name.
    Form(&'static str),
    /// It names a file in this folder, which is not on this machine.
    Workspace(PathBuf),
    TooManyFiles,
    TooManyReadings,
}

impl Operation {
    /// `given` is the caller's input, before a profile renamed or hid any key.
    pub fn missing_input(&self, given: &Json, places: &Places) -> Option<Missing> {
        if self.kind == Kind::Other {
            return None;
        }
        if let Some(folder) = places.unmapped_folder()
            && (self.kind == Kind::Patch || self.kind.path_key().is_some())
            && places.absolute(&self.path().unwrap_or_default()).starts_with(folder)
        {
            return Some(Missing::Workspace(folder.to_owned()));
        }
        let lacks_text = self.kind == Kind::Edit && self.form != Form::Notebook && !self.has_edit();
        self.absent_key(given).map(Missing::Input).or(lacks_text.then_some(Missing::Text))
    }

    fn has_edit(&self) -> bool {
        let input = self.object();
        [Key::Old, Key::New, Key::EDITS].iter().any(|key| self.key(*key).is_some_and(|name| input.has(name)))
    }

    fn absent_key(&self, given: &Json) -> Option<&'static str> {
        let input = self.object();
        match self.kind {
            Kind::Patch if !patch::is_in(&self.input) => Some("no patch in which a file is found"),
            Kind::Patch => patch::has_unknown_folder(&self.input).then_some("a patch for a folder that is not known"),
            _ if self.form == Form::Listing => None,
            _ if input.is_empty() && given.as_object().is_some_and(|given| !without_nulls(&given).is_empty()) => {
                Some("none of the keys that its profile names")
            }
            _ if input.is_empty() => Some("no object with keys as its `tool_input`"),
            Kind::Shell if !self.has_command(&input) => Some("no command as text"),
            Kind::Read => self.missing_in_file_call(&input, None),
            Kind::Write if self.form == Form::Move && !input.has("destination") => Some("no destination"),
            Kind::Write if matches!(self.form, Form::NoContent | Form::Move) => self.missing_in_file_call(&input, None),
            Kind::Write => self.missing_in_file_call(&input, Some(Key::Content)),
            Kind::Edit => {
                let singles = EditKeys::of(&self.keys).singles(&input);
                singles.iter().find_map(|single| self.missing_in_file_call(single, Some(Key::New)))
            }
            Kind::WebFetch if self.addresses().is_empty() => Some("no address"),
            _ => None,
        }
    }

    fn has_command(&self, input: &Object) -> bool {
        match self.word_list() {
            Some(list) => !list.words.is_empty(),
            None => self.has_command_as_text(input),
        }
    }

    /// `written` is the key of the text that the tool writes.
    fn missing_in_file_call(&self, input: &Object, written: Option<Key>) -> Option<&'static str> {
        if self.text_in(input, Key::Path).is_none_or(|path| path.is_empty()) {
            return Some("no path");
        }
        if input.has(self.key(written?)?) {
            return None;
        }
        // With no text at all, nothing is hidden from a guard.
        let is_known = |name: &str| is_listed(name, DESCRIPTIVE_NAMES) || self.keys.iter().any(|key| key.1 == name);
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
