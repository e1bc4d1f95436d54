//! Who is calling: the program that reports an event, and its names for tools.

use std::path::Path;
use std::sync::LazyLock;

use crate::dialect;
use crate::json::Json;
use crate::tool::{ToolCall, Vocabulary};

static STANDARD: LazyLock<Vec<&'static Vocabulary>> =
    LazyLock::new(|| dialect::ALL.iter().map(|dialect| &dialect.tools).collect());

#[derive(Clone)]
pub struct Caller {
    /// The agent whose hook hookrun is, under `--host`.
    pub host: Option<&'static str>,
    /// The caller's own tools. A name that is not among them is looked up among the standard names.
    pub tools: Option<&'static Vocabulary>,
    /// Whether `"permission_mode": "plan"` in the payload means that the caller runs no tool that changes anything.
    pub plan_mode_counts: bool,
}

impl Caller {
    /// A caller that uses only the standard names.
    pub fn standard() -> Self {
        Self { host: None, tools: None, plan_mode_counts: true }
    }

    pub fn host(name: &'static str, tools: &'static Vocabulary) -> Self {
        Self { host: Some(name), tools: Some(tools), plan_mode_counts: false, ..Self::standard() }
    }

    /// An error says why the input is ambiguous.
    pub fn tool_call(&self, name: &str, input: Json, cwd: &Path) -> Result<ToolCall, String> {
        ToolCall::new(name, input, cwd, &STANDARD)
    }
}
