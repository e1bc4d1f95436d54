//! A host's payload on its way into the form that callers of `fire` write.

use std::path::{Path, PathBuf};

use super::HostEvent;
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
    /// The host fired an event that no other agent would have, so no hook runs.
    pub is_skipped: bool,
    /// The host has no hook of its own run on this occasion, so hookrun runs its guards too.
    pub skips_own_guards: bool,
    /// The call is in this folder of the host's workspace, and not in the one where it was started.
    pub other_start: Option<PathBuf>,
    /// Folders that the host may take in place of the payload's `cwd`, without saying so.
    pub other_cwds: Vec<PathBuf>,
}

impl<'a> Incoming<'a> {
    pub fn new(native: &HostEvent, payload: Object, start: &'a Path, environment: &'a Environment) -> Self {
        let (is_skipped, skips_own_guards, other_start, other_cwds) = Default::default();
        let HostEvent { name: native_name, event, .. } = *native;
        Self { native_name, event, payload, start, environment, is_skipped, skips_own_guards, other_start, other_cwds }
    }

    /// Opens an object that the host has sent as text.
    pub fn parse_text_under(&mut self, key: &str) {
        if let Some(Ok(object)) = self.payload.text(key).map(Object::parse) {
            self.payload.set(key, object);
        }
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

    pub fn tool_name(&self) -> String {
        self.payload.text("tool_name").unwrap_or_default()
    }
}
