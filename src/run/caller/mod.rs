//! Who is calling: the program that reports an event, and its names for tools.

mod profile;
mod standard;

use std::path::Path;
use std::rc::Rc;

pub use profile::Profile;
pub use standard::TOOLS as STANDARD_TOOLS;

use crate::base::json::Json;
use crate::contract::host::Host;
use crate::tool::{DeclaredTool, Places, ToolCall, ToolNames, Vocabulary};

/// A tool's name is looked up among the declared tools, then among the caller's own, and then among the standard names.
#[derive(Clone)]
pub struct Caller {
    /// The agent whose hook hookrun is, under `--host`.
    pub host: Option<&'static str>,
    /// A host's own tools.
    pub tools: Option<&'static Vocabulary>,
    /// The tools that a profile declares.
    pub declared: Vec<Rc<DeclaredTool>>,
    /// Whether plan mode in the payload means that the caller withholds its tools. The hosts still run commands in it.
    pub plan_mode_counts: bool,
}

impl Caller {
    /// A caller that uses only the standard names.
    pub fn standard() -> Self {
        Self { host: None, tools: None, declared: Vec::new(), plan_mode_counts: true }
    }

    pub fn of_host(host: &Host) -> Self {
        Self { host: Some(host.name), tools: Some(host.tools), declared: Vec::new(), plan_mode_counts: false }
    }

    pub fn of_profile(profile: &Profile) -> Self {
        Self { declared: profile.tools.clone(), ..Self::standard() }
    }

    /// A call whose relative paths start at `cwd`. An error says why the input is ambiguous.
    pub fn tool_call(&self, name: &str, input: Json, cwd: &Path) -> Result<ToolCall, String> {
        self.tool_call_in(name, input, Rc::new(Places::at(cwd)))
    }

    /// Like `tool_call`, in a project.
    pub fn tool_call_in(&self, name: &str, input: Json, places: Rc<Places>) -> Result<ToolCall, String> {
        let names = ToolNames { own: self.tools, standard: standard::TOOLS };
        let declared = self.declared.iter().find(|tool| tool.name == name).cloned();
        ToolCall::new(name, input, places, names, declared)
    }
}
