//! What hookrun says to the plugin files that it installs. `pipe.mjs` and Hermes's `plugin.py` read it.
//!
//! Installed files outlive a release, so a key may be added here, and never changed or removed.

use super::reply::{for_model, for_user, new_result};
use crate::base::json::Object;
use crate::base::model::Decision;
use crate::contract::host::{HostEvent, Method, PluginTemplate};

/// The first part of a plugin in JavaScript.
pub const PIPE: &str = include_str!("pipe.mjs");

pub const fn in_javascript(parts: &'static [&'static str]) -> Method {
    Method::PluginFile(PluginTemplate { parts, comment: "//", manifest: None, listed_under: &[] })
}

pub fn answer(_event: &HostEvent, decision: &Decision) -> Object {
    Object::default()
        .with("decision", decision.decision.to_string())
        .with_some("reason", decision.reason.clone())
        .with_some("input", decision.updated_input.clone())
        .with_some("result", new_result(decision))
        .with_some("context", for_model(decision))
        .with_some("message", for_user(decision))
        .with_some("halt", decision.halt.clone())
}
