//! Where and how hookrun is registered with one host.

use std::path::PathBuf;

use crate::base::model::{Environment, SystemFolder};
use crate::contract::ProjectFiles;

pub struct Installer {
    /// Below a folder of the project.
    pub project_file: &'static str,
    /// The folders of a project where the host looks for that file.
    pub project_files: ProjectFiles,
    /// Below a folder of the project. One of these shows that the host is in use there.
    pub settings_folders: &'static [&'static str],
    /// The folder of the user's settings.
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
    /// Entries in a JSON file, beside whatever else it holds.
    Settings(SettingsFile),
    /// A JavaScript file of hookrun's own, made from this text.
    PluginFile(&'static str),
}

pub struct SettingsFile {
    pub layout: Layout,
    pub command_key: &'static str,
    pub timeout_key: &'static str,
    pub timeout_units_per_second: u64,
    pub when_missing: WhenMissing,
    pub on_windows: OnWindows,
    /// Whether exit 2 with a reason on stderr blocks. If not, the reason must be in the host's JSON.
    pub reads_reason_from_stderr: bool,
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Each event has groups, and each group has handlers.
    Groups,
    /// Each event has handlers, and the file has `"version": 1`.
    VersionedHandlers,
}

/// How a host starts a command on Windows.
#[derive(Clone, Copy)]
pub enum OnWindows {
    /// With one of several shells, or with none if the handler has `args`.
    Arguments,
    PowerShell,
    /// With PowerShell, if the handler's `shell` names it.
    PowerShellByName,
    /// With PowerShell, from a key of its own, so one file serves every system.
    PowerShellUnder(&'static str),
}
