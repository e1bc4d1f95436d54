//! Registers hookrun with a host, by an entry in its settings or by a plugin file.

mod command;
mod file;
pub mod plugin_file;
mod program;
mod room;
mod settings;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
pub use file::Edit;
pub use program::Program;

use crate::base::model::{Environment, Error, Platform, Scope, join_relative};
use crate::contract::host::{Host, HostEvent, Method, Registered};
use crate::run::load::{Config, LoadScope, Request};

pub const FAIL_CLOSED: &str = "--fail-closed";

/// The file that a registration goes into.
pub struct Place {
    pub host: &'static Host,
    /// The project's folder, or the folder of the user's settings.
    pub base: PathBuf,
    pub path: PathBuf,
    pub is_shared: bool,
}

impl Place {
    pub fn in_project(host: &'static Host, folder: &Path) -> Self {
        let path = join_relative(folder, host.installer.project_file);
        Self { host, base: folder.to_owned(), path, is_shared: true }
    }

    pub fn of_user(host: &'static Host, environment: &Environment) -> anyhow::Result<Self> {
        let base = (host.installer.user_folder)(environment)
            .with_context(|| format!("there are no user settings: {} is not set", Environment::HOME_VARIABLE))?;
        let path = join_relative(&base, host.installer.user_file);
        Ok(Self { host, base, path, is_shared: false })
    }

    /// The file with this registration, in place of any earlier one. Nothing is written yet.
    pub fn with(&self, registration: &Registration) -> anyhow::Result<Edit<'_>> {
        Edit::of(self, |text| match &self.host.installer.method {
            Method::Settings(file) => settings::add(text, file, registration).map(Some),
            Method::PluginFile(template) => plugin_file::add(text, template, registration).map(Some),
        })
    }

    /// The file with no registration. Nothing is written yet.
    pub fn without_registration(&self) -> anyhow::Result<Edit<'_>> {
        Edit::of(self, |text| match &self.host.installer.method {
            Method::Settings(file) => settings::remove(text, file.layout),
            Method::PluginFile(_) => Ok(plugin_file::remove(text)),
        })
    }
}

/// What `install` writes for one host.
pub struct Registration {
    pub host: &'static Host,
    pub program: Program,
    /// The arguments that all its entries start with.
    pub arguments: Vec<String>,
    /// The other agents whose hooks it runs.
    pub dialects: Vec<&'static str>,
    pub entries: Vec<Entry>,
    pub platform: Platform,
}

/// The registration of one event.
pub struct Entry {
    pub event: HostEvent,
    pub arguments: Vec<String>,
    pub timeout: Duration,
}

impl Registration {
    /// `flags` are passed on to every call, and `request` is what they ask to have loaded.
    pub fn new(place: &Place, program: Program, flags: &[String], mut request: Request) -> Result<Self, Error> {
        let host = place.host;
        request.dialects.retain(|dialect| Some(*dialect) != host.dialect);
        let dialects = request.dialects.iter().map(|dialect| dialect.name).collect();
        // In a subfolder, the user's registration runs the root's hooks of the host's own dialect too.
        if !place.is_shared {
            request.dialects.extend(host.dialect);
        }
        let mut config = Config::load(Request { trust_project: true, scope: LoadScope::Thorough, ..request })?;
        config.leave_to_host(|source| Some(source.dialect) == host.dialect && source.scope != Scope::Project);

        let mut arguments = vec!["fire".to_owned(), "--host".to_owned(), host.name.to_owned()];
        arguments.extend_from_slice(flags);

        let mut entries = Vec::new();
        for event in host.events {
            let is_wanted = match event.registered {
                Registered::Always => true,
                Registered::WhenNeeded => room::has_hooks(event, &config),
                Registered::Never => false,
            };
            if !is_wanted {
                continue;
            }
            let room = room::for_hooks(&host.installer.method, event, &config);
            let mut entry = Entry { event: *event, arguments: arguments.clone(), timeout: room.limit };
            if let Some(deadline) = room.deadline {
                entry.arguments.extend(["--deadline".to_owned(), deadline.as_secs().to_string()]);
            }
            // With the event named, even a payload that cannot be read gets an answer of the right form.
            entry.arguments.push(event.name.to_owned());
            entries.push(entry);
        }
        Ok(Self { host, program, arguments, dialects, entries, platform: config.environment.platform() })
    }

    /// The command without its event, for a person to read.
    pub fn describe(&self) -> String {
        shell_words::join([&self.program.word].into_iter().chain(&self.arguments))
    }

    fn fails_closed(&self) -> bool {
        self.arguments.iter().any(|argument| argument == FAIL_CLOSED)
    }
}

/// The arguments of `fire` that `install` takes too. Advice to install must repeat them, or following it would drop them.
pub fn passed_on(arguments: &[String]) -> Vec<&str> {
    const SWITCHES: [&str; 4] = [FAIL_CLOSED, "--trust-project", "--permissions", "--record"];
    const WITH_VALUE: [&str; 3] = ["--dialect", "--judge", "--profile"];
    let mut kept = Vec::new();
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        let has_joined_value = argument.split_once('=').is_some_and(|(flag, _)| WITH_VALUE.contains(&flag));
        if SWITCHES.contains(&argument) || has_joined_value {
            kept.push(argument);
        } else if WITH_VALUE.contains(&argument) {
            kept.push(argument);
            kept.extend(arguments.next());
        }
    }
    kept
}

/// The `hookrun install` that registers these hosts with these flags.
pub fn install_command(hosts: &[&str], is_for_user: bool, flags: &[&str]) -> String {
    let mut words = vec!["hookrun", "install"];
    words.extend(hosts);
    if is_for_user {
        words.push("--user");
    }
    words.extend(flags);
    shell_words::join(words)
}
