//! Registers hookrun with a host, by an entry in its settings or by a plugin file.

mod command;
mod file;
pub mod plugin_file;
pub mod policy_file;
mod program;
mod room;
mod settings;
mod toml_file;
mod yaml_list;

use std::time::Duration;

pub use file::Edit;
pub use program::OwnProgram;
pub use room::LONGEST_DEFAULT;

use crate::base::model::{Error, Platform, Scope};
use crate::contract::host::event::time_for_hooks;
use crate::contract::host::{Host, HostEvent, Method, PluginTemplate, Registered};
use crate::run::load::{Config, LoadScope, Request};
use crate::run::policy::PolicyOwner;
use crate::run::registered::Place;

/// The changes that leave a place with just this registration, or with none. Nothing is written yet.
///
/// The first is that of the place's own file.
pub fn edits(place: &Place, registration: Option<&Registration>) -> anyhow::Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for file in place.files() {
        let path = &file.document.path;
        let mut handlers = Vec::new();
        if let (Some(registration), Method::Settings(settings)) = (registration, &place.host.installer.method) {
            for entry in &registration.entries {
                if (place.host.file_for)(&place.path, entry.event.name) == *path {
                    handlers.push((entry.event.name, command::handler(settings, registration, entry)));
                }
            }
        }
        edits.push(Edit::of(path, &place.base, |text| match &place.host.installer.method {
            Method::PluginFile(template) if *path == place.path => plugin_file::edit(text, template, registration),
            Method::PluginFile(template) => yaml_list::edit(&file, template.listed_under, registration.is_some()),
            Method::Settings(_) if file.document.is_toml() => toml_file::edit(text, handlers),
            Method::Settings(settings) => settings::edit(text, path, settings, handlers),
        })?);
    }
    if let Method::PluginFile(PluginTemplate { manifest: Some((name, text)), .. }) = place.host.installer.method {
        // A manifest that the user has changed stays.
        let without = |old: &str| (old != text).then(|| old.to_owned());
        let change = |old: &str| Ok(if registration.is_some() { Some(text.to_owned()) } else { without(old) });
        edits.push(Edit::of(&place.path.with_file_name(name), &place.base, change)?);
    }
    Ok(edits)
}

/// What `install` writes for one host.
pub struct Registration {
    pub host: &'static Host,
    pub program: OwnProgram,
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
    pub fn new(place: &Place, program: OwnProgram, flags: &[String], request: Request) -> Result<Self, Error> {
        let host = place.host;
        let mut config = Config::load(Request { trust_project: true, scope: LoadScope::Thorough, ..request })?;
        config.leave_to_host(|source| {
            let is_the_hosts = Some(source.dialect) == host.dialect;
            let is_the_projects = source.scope == Scope::Project;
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
                Registered::WhenNeeded => room::hooks_on(event, &config).next().is_some(),
                Registered::Never => false,
            };
            if !is_wanted {
                continue;
            }
            let timeout = room::limit_for_hooks(event, &config);
            let mut entry = RegisteredEvent { event: *event, arguments: arguments.clone(), timeout };
            // `fire --host` assumes the event's usual limit.
            if timeout > event.limit {
                entry.arguments.extend(["--deadline".to_owned(), time_for_hooks(timeout).as_secs().to_string()]);
            }
            // With the event named, even a payload that cannot be read gets an answer of the right form.
            entry.arguments.push(event.name.to_owned());
            entries.push(entry);
        }
        let fails_closed = config.request().policy.fails_closed();
        Ok(Self { host, program, fails_closed, entries, platform: config.environment.platform() })
    }
}
