//! A host's payload on its way into the form that callers of `fire` write.

use std::path::{Path, PathBuf};

use super::{Ability, HostEvent};
use crate::base::json::{Json, Object};
use crate::base::model::{Environment, Event};

pub struct Incoming<'a> {
    /// The host's name for the event.
    pub native_name: &'static str,
    pub event: Event,
    pub payload: Object,
    /// The folder where the host was started.
    pub start: &'a Path,
    pub environment: &'a Environment,
    pub particulars: Particulars,
}

/// What holds for one call, and has no place in its payload.
#[derive(Default)]
pub struct Particulars {
    /// The host fired an event that no other agent would have, so no hook runs.
    pub is_skipped: bool,
    /// The host has no hook of its own run on this occasion, so hookrun runs its guards too.
    pub skips_own_guards: bool,
    /// The call is in this folder of the host's workspace, and not in the one where it was started.
    pub other_start: Option<PathBuf>,
    /// Folders that the host may take in place of the payload's `cwd`, without saying so.
    pub other_cwds: Vec<PathBuf>,
    /// The answers that the host acts on, where these are fewer than its event has.
    pub abilities: Option<&'static [Ability]>,
    /// The host has sent only the start of the tool's input.
    pub is_cut_short: bool,
    /// The object that the tool's input came in, and its key there. A rewrite goes back into it.
    pub wrapper: Option<(Object, &'static str)>,
}

impl<'a> Incoming<'a> {
    pub fn new(native: &HostEvent, payload: Object, start: &'a Path, environment: &'a Environment) -> Self {
        let HostEvent { name: native_name, event, .. } = *native;
        Self { native_name, event, payload, start, environment, particulars: Particulars::default() }
    }

    /// Opens an object that the host has sent as text.
    pub fn parse_text_under(&mut self, key: &str) {
        if let Some(Ok(object)) = self.payload.text(key).map(Object::parse) {
            self.payload.set(key, object);
        }
    }

    /// For a call through a tool that calls others: the input under `key` becomes the tool's input.
    pub fn unwrap_input(&mut self, key: &'static str) {
        let wrapper = self.input();
        self.payload.set("tool_input", wrapper.given(key).cloned().unwrap_or_else(|| Object::default().into()));
        self.parse_text_under("tool_input");
        self.particulars.wrapper = Some((wrapper, key));
    }

    /// Moves a value of the payload to another key.
    pub fn rename(&mut self, from: &str, to: &str) {
        if let Some(value) = self.payload.remove(from) {
            self.payload.set(to, value);
        }
    }

    pub fn set_if_given(&mut self, key: &str, value: Option<&Json>) {
        if let Some(value) = value {
            self.payload.set(key, value.clone());
        }
    }

    pub fn input(&self) -> Object {
        self.payload.object("tool_input").unwrap_or_default()
    }

    pub fn has_text(&self, key: &str, wanted: &str) -> bool {
        self.payload.text(key).as_deref() == Some(wanted)
    }

    pub fn tool_name(&self) -> String {
        self.payload.text("tool_name").unwrap_or_default()
    }
}
