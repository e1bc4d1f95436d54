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
    Active,
    Untrusted,
    Changed,
    Skipped,
    Disabled,
    NoMatch,
    PlanMode,
    Duplicate,
    Unsupported,
    NotSelected,
}
