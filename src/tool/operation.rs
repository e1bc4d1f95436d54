//! One job that a call does: a command to run, or a file to write. Most calls are one operation.

use super::edits::EditKeys;
use super::{Form, Key, Kind, keys};
use crate::base::json::{Json, Object, Type};

#[derive(Clone)]
pub struct Operation {
    /// The name of the standard tool or the host's tool that does this job.
    pub name: String,
    pub kind: Kind,
    pub form: Form,
    /// The name that its input uses for each key.
    pub keys: Vec<(Key, &'static str)>,
    pub input: Json,
    /// Its place in the list that the call has, if the tool does its job for each item of one.
    pub item: Option<usize>,
    /// Whether a hook's rewrite of it can be given back to the caller.
    pub can_be_rewritten: bool,
    /// Its path as the caller wrote it, where `input` has a likelier reading of that.
    pub written_path: Option<String>,
}

impl Operation {
    pub fn new(name: &str, kind: Kind, keys: &[(Key, &'static str)], input: Json) -> Self {
        let (name, keys) = (name.to_owned(), keys.to_vec());
        Self { name, kind, form: Form::Plain, keys, input, item: None, can_be_rewritten: true, written_path: None }
    }

    /// A read, a write or an edit that a call implies, with Claude Code's keys.
    pub fn implied(kind: Kind, input: Object) -> Self {
        let (name, keys) = match kind {
            Kind::Read => ("Read", keys::READ),
            Kind::Edit => ("Edit", keys::EDIT),
            _ => ("Write", keys::WRITE),
        };
        Self { can_be_rewritten: false, ..Self::new(name, kind, keys, input.into()) }
    }

    /// The input, or nothing when it is not an object.
    pub fn object(&self) -> Object {
        self.input.as_object().unwrap_or_default()
    }

    pub fn is_object(&self) -> bool {
        self.input.kind() == Type::Object
    }

    pub fn with_input(&self, input: Object) -> Self {
        Self { name: self.name.clone(), keys: self.keys.clone(), input: input.into(), written_path: None, ..*self }
    }

    /// The input's name for a key.
    pub fn key(&self, key: Key) -> Option<&'static str> {
        key.name_in(&self.keys)
    }

    /// The string that `input`, which is spelled like this operation's, has for a key.
    pub fn text_in(&self, input: &Object, key: Key) -> Option<String> {
        input.text(self.key(key)?)
    }

    /// The text under a key, unless it is empty.
    pub fn text(&self, key: Key) -> Option<String> {
        self.text_in(&self.object(), key).filter(|text| !text.is_empty())
    }

    /// The input's name for the key that holds the file, or the folder that is searched or that a command runs in.
    pub fn path_name(&self) -> Option<&'static str> {
        self.key(self.kind.path_key().unwrap_or(Key::Folder))
    }

    pub fn path(&self) -> Option<String> {
        self.text(self.kind.path_key().unwrap_or(Key::Folder))
    }

    pub fn with_path(&self, path: impl Into<Json>) -> Self {
        self.with_input(self.object().with(self.path_name().unwrap_or_default(), path))
    }

    /// Splits an operation that names several files or folders.
    pub fn one_per_path(&self) -> Vec<Self> {
        let Some(name) = self.path_name() else { return Vec::new() };
        let input = self.object();
        let edit_keys = EditKeys::of(&self.keys);
        if self.kind == Kind::Edit && edit_keys.items(&input).is_some() && !edit_keys.is_list_for_one_file(&input) {
            return edit_keys.singles(&input).into_iter().map(|single| self.with_input(single)).collect();
        }
        match input.get(name).and_then(Json::as_array) {
            Some(paths) if !paths.is_empty() => paths.into_iter().map(|path| self.with_path(path)).collect(),
            _ => vec![self.clone()],
        }
    }
}
