//! A host's payload on its way into the form that callers of `fire` write.

use std::path::Path;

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
}

impl Incoming<'_> {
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
