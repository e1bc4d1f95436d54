//! Where hookrun is registered with a host, and what is written there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde::{Deserialize, Serialize};

use crate::base::document::{Encoding, MAX_BYTES};
use crate::base::files::read_text;
use crate::base::model::{Environment, Event, Project, join_relative, normalize};
use crate::contract::host::{Host, HostFile, Obstacle, WrittenHandler};
use crate::contract::{has_ending, registered_words, written_words};
use crate::run::policy::PolicyOwner;

/// It starts the first line of a plugin file, after the mark of a comment.
pub const SIGNATURE: &str = " Written by `hookrun install`";
/// It comes before a plugin file's entries, which end at the next line that starts with a brace.
pub const ENTRIES_START: &str = "REGISTRATION = ";

/// One event's entry, as a plugin file has it.
#[derive(Serialize, Deserialize)]
pub struct WrittenEntry {
    pub command: Vec<String>,
    /// In seconds.
    pub timeout: u64,
    #[serde(skip)]
    pub matcher: Option<String>,
}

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
            PolicyOwner::Project => {
                let no_file = || format!("{} reads no hooks from a project", host.title);
                (folder.to_owned(), installer.project_file.with_context(no_file)?)
            }
            PolicyOwner::User => {
                let no_home = || format!("there are no user settings: {} is not set", Environment::HOME_VARIABLE);
                ((installer.user_folder)(environment).with_context(no_home)?, installer.user_file)
            }
            PolicyOwner::Machine => {
                let no_file =
                    || format!("hookrun knows no machine-wide file for the hooks of {}; use --user for it", host.title);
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
        let all = outer.into_iter().chain(in_project);
        all.filter_map(|(owner, folder)| Self::of(host, owner, folder, environment).ok()).collect()
    }

    /// Its file, and then the others that decide whether a registration runs. They need not exist.
    pub fn paths(&self) -> Vec<PathBuf> {
        let others = self.host.other_files.iter().map(|other| normalize(&self.path.with_file_name(other)));
        [self.path.clone()].into_iter().chain(others.filter(|other| *other != self.path)).collect()
    }

    pub fn files(&self) -> Vec<HostFile> {
        self.paths().iter().map(|path| HostFile::read(path)).collect()
    }

    /// Whether one of its files seems to have a registration, even one that cannot be read.
    pub fn mentions_hookrun(&self) -> bool {
        let mentions = |text: Option<String>| text.is_some_and(|text| text.contains("--host"));
        self.paths().iter().any(|path| read_text(path, MAX_BYTES).is_ok_and(mentions))
    }

    /// The words of a call that one of its files has registered, even in vain. That before a tool comes first.
    pub fn registered_call(&self) -> Option<Vec<String>> {
        let gate = self.host.event_for(Event::PRE_TOOL_USE).name;
        let all = self.files().into_iter().flat_map(|file| entries_by(&file, written_words));
        Some(all.min_by_key(|(event, _)| event != gate)?.1.command)
    }

    /// Whether it has a registration for every call on an event, and nothing keeps the host from running that.
    pub fn runs_on(&self, event: &str) -> bool {
        let files = self.files();
        let is_for_all = |entry: &WrittenEntry| entry.matcher.is_none() && names_host(&entry.command, self.host);
        let has_entry = |file| entries(file).get(event).is_some_and(is_for_all);
        files.iter().any(has_entry) && files.iter().all(|file| obstacle(self.host, file).is_none())
    }
}

/// Whether the words of a registered call name this host.
pub fn names_host(words: &[String], host: &Host) -> bool {
    words.iter().any(|word| word.trim_start_matches("--host=") == host.name)
}

/// What keeps a host from running the hooks in one file of a place.
pub fn obstacle(host: &Host, file: &HostFile) -> Option<Obstacle> {
    let HostFile { document, root } = file;
    let has_mark = document.encoding != Encoding::Utf8 && has_ending(&document.path, "json");
    if is_plugin(&document.text) {
        None
    } else if document.text.contains("--host") && (root.is_null() || has_mark) {
        Some(Obstacle::in_file("cannot be read", "Fix its syntax, and save it as plain UTF-8"))
    } else {
        (host.obstacle)(file)
    }
}

/// Whether `install` wrote this text as a plugin file.
pub fn is_plugin(text: &str) -> bool {
    text.trim_start_matches(['/', '#']).starts_with(SIGNATURE)
}

/// The registrations in a settings file or a plugin file, by the host's name for each event.
pub fn entries(file: &HostFile) -> BTreeMap<String, WrittenEntry> {
    entries_by(file, registered_words)
}

fn entries_by(file: &HostFile, words_of: fn(&str) -> Option<Vec<String>>) -> BTreeMap<String, WrittenEntry> {
    let mut entries = plugin_entries(&file.document.text).unwrap_or_default();
    for WrittenHandler { event, matcher, fields } in file.handlers() {
        if let Some(command) = WrittenHandler::command_of(fields).as_deref().and_then(words_of) {
            // With no timeout, each host waits for at least this long.
            let timeout = fields["timeout"].as_u64().unwrap_or(5);
            let matcher = matcher.as_str().map(str::to_owned);
            entries.insert(event.to_owned(), WrittenEntry { command, timeout, matcher });
        }
    }
    entries.retain(|_, entry| !entry.command.is_empty());
    entries
}

fn plugin_entries(text: &str) -> Option<BTreeMap<String, WrittenEntry>> {
    let (_, from_entries) = text.split_once(ENTRIES_START).filter(|_| is_plugin(text))?;
    // A formatter may have been over the file, so this reads the looser JSON that JavaScript allows.
    let (entries, _) = from_entries.split_once("\n}")?;
    let root = CstRootNode::parse(&format!("{entries}}}"), &ParseOptions::default()).ok()?;
    serde_json::from_value(root.to_serde_value()?).ok()
}
