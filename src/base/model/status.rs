use schemars::JsonSchema;
use serde::Serialize;

/// Whose file a hook is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Managed,
    User,
    Project,
    Plugin,
    Explicit,
}

/// Whether a hook would run, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It runs.
    Active,
    /// It is the project's, and waits for `hookrun trust`.
    Untrusted,
    /// It, or a file that it uses, was edited after the approval.
    Changed,
    /// You chose to go without it.
    Skipped,
    /// A setting switches it off.
    Disabled,
    /// Its matcher or its `if` rule leaves this call out.
    NoMatch,
    /// Its agent skips it in plan mode.
    PlanMode,
    /// The same hook runs anyway.
    Duplicate,
    /// hookrun cannot run its type, or its agent never runs hooks from that place.
    Unsupported,
    /// Its dialect is not selected.
    NotSelected,
}
