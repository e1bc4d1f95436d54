//! What hookrun says to the plugin files that it installs. `pipe.mjs` reads it.
//!
//! Installed files outlive a release, so a key may be added here, and never changed or removed.

use super::reply::{for_model, for_user, new_result};
use crate::base::json::Object;
use crate::base::model::Decision;
use crate::contract::host::HostEvent;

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
