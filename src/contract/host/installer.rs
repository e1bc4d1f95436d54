//! Where and how hookrun is registered with one host.

use std::path::PathBuf;

use crate::base::model::{Environment, SystemFolder};
use crate::contract::{Dialect, Layout, ProjectFiles};

pub struct Installer {
    /// Below a folder of the project. `None` for a host that reads no hooks from a project.
    pub project_file: Option<&'static str>,
    /// The folders of a project where the host looks for that file.
    pub project_files: ProjectFiles,
    /// Below a folder of the project. One of these shows that the host is in use there.
    pub settings_folders: &'static [&'static str],
    pub user_folder: fn(&Environment) -> Option<PathBuf>,
    /// Below `user_folder`.
    pub user_file: &'static str,
    /// A file that it reads for every user of the machine.
    pub system_file: Option<(SystemFolder, &'static str)>,
    pub method: Method,
    /// What the user must still do after `install`.
    pub next_step: &'static str,
}

pub enum Method {
    /// Entries in a JSON or TOML file, beside whatever else it holds.
    Settings(SettingsFile),
    /// A file of hookrun's own.
    PluginFile(PluginTemplate),
}

pub struct PluginTemplate {
    /// The modules that are joined into the file.
    pub parts: &'static [&'static str],
    /// What starts a comment in its language.
    pub comment: &'static str,
    /// The name and the text of a file that must lie beside it.
    pub manifest: Option<(&'static str, &'static str)>,
    /// The keys that lead to a list of plugins which must name it, in the first of the host's `other_files`.
    pub listed_under: &'static [&'static str],
}

pub struct SettingsFile {
    pub layout: Layout,
    /// The name of a file that has the events at its top, and not under `hooks`.
    pub bare_file: Option<&'static str>,
    pub command_key: &'static str,
    pub timeout_key: &'static str,
    pub timeout_units_per_second: u64,
    pub when_missing: WhenMissing,
    pub on_windows: OnWindows,
    /// Whether exit 2 with a reason on stderr blocks. If not, the reason must be in the host's JSON.
    pub reads_reason_from_stderr: bool,
}

impl SettingsFile {
    /// Claude Code's groups, in a host that goes ahead when a hook cannot be started.
    pub const USUAL: Self = Self {
        layout: Layout::Groups,
        bare_file: None,
        command_key: "command",
        timeout_key: "timeout",
        timeout_units_per_second: 1,
        when_missing: WhenMissing::GoesAhead,
        on_windows: OnWindows::PowerShell,
        reads_reason_from_stderr: true,
    };

    pub const fn of(dialect: &Dialect) -> Self {
        let timeout_units_per_second = dialect.schema.timeouts.units_per_second as u64;
        Self { layout: dialect.schema.layout, timeout_units_per_second, ..Self::USUAL }
    }

    /// Whether each event has handlers and no groups. Such a file also has `"version": 1`.
    pub fn is_flat(&self) -> bool {
        matches!(self.layout, Layout::Handlers | Layout::GroupsOrHandlers)
    }
}

/// What the host does on a gate when its hook cannot be started.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WhenMissing {
    /// It blocks a tool call, and lets a prompt through.
    BlocksTools,
    /// It blocks if the handler has `"onFailure": "block"`.
    NeedsOnFailure,
    /// It blocks if the handler has `"failClosed": true`.
    NeedsFailClosed,
    /// The command itself has to block.
    GoesAhead,
}

/// How a host starts a command on Windows.
#[derive(Clone, Copy)]
pub enum OnWindows {
    /// With one of several shells, or with none if the handler has `args`.
    Arguments,
    PowerShell,
    ShOrCmd,
    /// With PowerShell, if the handler's `shell` names it.
    PowerShellByName,
    /// With PowerShell, from a key of its own, so one file serves every system.
    PowerShellUnder(&'static str),
}
