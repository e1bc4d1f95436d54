//! Agents that run hookrun as their own hook.

mod claude;
mod codex;
mod gemini;
pub mod install;
mod reply;

use std::path::PathBuf;

use crate::contract::{Call, Dialect};
use crate::json::Object;
use crate::model::{Decision, Environment};

pub static ALL: &[&Host] = &[&claude::HOST, &codex::HOST, &gemini::HOST];

/// How hookrun serves as this agent's own hook.
pub struct Host {
    /// The hook files that the host runs by itself.
    pub dialect: &'static Dialect,
    /// Names the project root in a hook's environment.
    pub project_variable: Option<&'static str>,
    pub project_file: &'static str,
    pub user_file: fn(&Environment) -> Option<PathBuf>,
    /// Fields that the registration on a gate event needs, so that the host fails closed.
    pub gate_fields: &'static [(&'static str, &'static str)],
    /// What the user must still do after `install`.
    pub next_step: &'static str,
    /// Whether a payload for after a tool reports a failure.
    pub tool_failed: fn(&Object) -> bool,
    /// Adds the keys that callers of `fire` write, where the host has other names for them.
    pub in_usual_names: fn(Object) -> Object,
    /// The JSON that the host honours. The call is absent when hookrun could not read it.
    pub answer: fn(&Decision, Option<&Call>) -> Object,
}
