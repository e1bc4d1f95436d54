//! Who is calling: the program that reports an event, and its names for tools.

mod profile;
mod profile_tools;
mod standard;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use profile::Profile;
pub use standard::TOOLS as STANDARD_TOOLS;

use crate::base::json::Json;
use crate::contract::host::Host;
use crate::tool::{Places, Tool, ToolCall, ToolNames, Vocabulary};

/// A tool's name is looked up among the declared tools, then among the caller's own, and then among the standard names.
#[derive(Clone, Default)]
pub struct Caller {
    /// The agent whose hook hookrun is, under `--host`.
    pub host: Option<&'static str>,
    /// A host's own tools.
    pub tools: Option<&'static Vocabulary>,
    /// The tools that a profile declares.
    pub declared: &'static [Tool],
    /// Where its tools see the project, if not where hookrun does.
    pub workspace: Option<PathBuf>,
    /// Folders that it may take in place of this call's `cwd`, without saying so.
    pub other_cwds: Vec<PathBuf>,
    /// Other agents' files whose commands it runs by itself on this call's event.
    pub runs_files: Vec<PathBuf>,
}

impl Caller {
    /// A caller that uses only the standard names.
    pub fn standard() -> Self {
        Self::default()
    }

    pub fn of_host(host: &Host) -> Self {
        Self { host: Some(host.name), tools: Some(host.tools), ..Self::default() }
    }

    pub fn of_profile(profile: &Profile) -> Self {
        Self { declared: profile.tools, workspace: profile.workspace.clone(), ..Self::default() }
    }

    pub fn tool_names(&self) -> ToolNames {
        ToolNames { declared: self.declared, own: self.tools, standard: standard::TOOLS }
    }

    /// A call whose relative paths start at `cwd`. An error says why the input is ambiguous.
    pub fn tool_call(&self, name: &str, input: Json, cwd: &Path) -> Result<ToolCall, String> {
        ToolCall::new(name, input, Rc::new(Places::at(cwd)), self.tool_names())
    }
}
