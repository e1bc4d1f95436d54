//! Registers hookrun with a host, by an entry in its settings or by a plugin file.

mod arguments;
mod command;
mod file;
pub mod plugin_file;
pub mod policy_file;
mod program;
mod room;
mod settings;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
pub use arguments::parse_arguments;
pub use file::Edit;
pub use program::Program;
pub use room::LONGEST_DEFAULT;

use crate::agent::shared::mcp::read_config;
use crate::base::document::MAX_BYTES;
use crate::base::files::read_text;
use crate::base::model::{Environment, Error, Platform, Project, Scope, join_relative};
use crate::contract::host::{Host, HostEvent, Method, Registered};
use crate::run::load::{Config, LoadScope, Request};
use crate::run::policy::PolicyOwner;

/// The file that a registration goes into.
pub struct Place {
    pub host: &'static Host,
    pub owner: PolicyOwner,
    /// The folder that stays when the file goes: the project's, or that of the host's settings.
    pub base: PathBuf,
    pub path: PathBuf,
}

impl Place {
    /// `folder` is the project's folder, for a registration of the project.
    pub fn of(
        host: &'static Host,
        owner: PolicyOwner,
        folder: &Path,
        environment: &Environment,
    ) -> anyhow::Result<Self> {
        let installer = &host.installer;
        let (base, file) = match owner {
            PolicyOwner::Project => (folder.to_owned(), installer.project_file),
            PolicyOwner::User => {
                let no_home = || format!("there are no user settings: {} is not set", Environment::HOME_VARIABLE);
                ((installer.user_folder)(environment).with_context(no_home)?, installer.user_file)
            }
            PolicyOwner::Machine => {
                let no_file = || format!("{} has no machine-wide file for hooks; use --user for it", host.title);
                let (system, file) = installer.system_file.as_ref().with_context(no_file)?;
                (system.path(environment), *file)
            }
        };
        Ok(Self { host, owner, path: join_relative(&base, file), base })
    }

    /// The machine's file, the user's, and that of each folder of the project. The host need not read them all.
    pub fn all_of(host: &'static Host, project: &Project, environment: &Environment) -> Vec<Self> {
        let outer = [PolicyOwner::Machine, PolicyOwner::User].map(|owner| (owner, &project.root));
        let in_project = project.folders.iter().map(|folder| (PolicyOwner::Project, folder));
        outer
            .into_iter()
            .chain(in_project)
            .filter_map(|(owner, folder)| Self::of(host, owner, folder, environment).ok())
            .collect()
    }

    /// The file with this registration, in place of any earlier one. Nothing is written yet.
    pub fn with(&self, registration: &Registration) -> anyhow::Result<Edit> {
        Edit::of(&self.path, &self.base, |text| match &self.host.installer.method {
            Method::Settings(file) => settings::add(text, file, registration).map(Some),
            Method::PluginFile(template) => plugin_file::add(text, template, registration).map(Some),
        })
    }

    /// The file with no registration. Nothing is written yet.
    pub fn without_registration(&self) -> anyhow::Result<Edit> {
        Edit::of(&self.path, &self.base, |text| match &self.host.installer.method {
            Method::Settings(file) => settings::remove(text, file.layout),
            Method::PluginFile(_) => Ok(plugin_file::remove(text)),
        })
    }

    /// The words of a call that the file has registered.
    pub fn registered_call(&self) -> Option<Vec<String>> {
        match &self.host.installer.method {
            Method::Settings(_) => settings::first_call(&read_config(&self.path)),
            Method::PluginFile(_) => Some(plugin_file::entries(&text_of(&self.path))?.pop_first()?.1.command),
        }
    }
}

pub fn scope_flag(owner: PolicyOwner) -> &'static str {
    match owner {
        PolicyOwner::Project => "",
        PolicyOwner::User => " --user",
        PolicyOwner::Machine => " --system",
    }
}

pub fn text_of(path: &Path) -> String {
    read_text(path, MAX_BYTES).ok().flatten().unwrap_or_default()
}

/// What `install` writes for one host.
pub struct Registration {
    pub host: &'static Host,
    pub program: Program,
    /// Prompts too are blocked where hookrun is missing.
    pub fails_closed: bool,
    pub entries: Vec<RegisteredEvent>,
    pub platform: Platform,
}

/// The registration of one event.
pub struct RegisteredEvent {
    pub event: HostEvent,
    pub arguments: Vec<String>,
    pub timeout: Duration,
}

impl Registration {
    /// `flags` are passed on to every call, and `request` loads the hooks that it will run.
    pub fn new(place: &Place, program: Program, flags: &[String], request: Request) -> Result<Self, Error> {
        let host = place.host;
        let mut config = Config::load(Request { trust_project: true, scope: LoadScope::Thorough, ..request })?;
        config.leave_to_host(|source| {
            let (is_the_hosts, is_the_projects) =
                (Some(source.dialect) == host.dialect, source.scope == Scope::Project);
            match place.owner {
                // A changed entry costs a whole team its approval in Codex, so nothing personal may change it.
                PolicyOwner::Project => is_the_hosts || !is_the_projects || source.is_personal(),
                // In a subfolder, this registration runs the root's hooks of the host's own dialect too.
                PolicyOwner::User | PolicyOwner::Machine => is_the_hosts && !is_the_projects,
            }
        });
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
            let room = room::for_hooks(event, &config);
            let mut entry = RegisteredEvent { event: *event, arguments: arguments.clone(), timeout: room.limit };
            if let Some(deadline) = room.deadline {
                entry.arguments.extend(["--deadline".to_owned(), deadline.as_secs().to_string()]);
            }
            // With the event named, even a payload that cannot be read gets an answer of the right form.
            entry.arguments.push(event.name.to_owned());
            entries.push(entry);
        }
        let fails_closed = config.request().policy.fails_closed();
        Ok(Self { host, program, fails_closed, entries, platform: config.environment.platform() })
    }
}
