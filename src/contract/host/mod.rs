//! An agent that runs hookrun as its own hook. Each agent's folder fills these types in.

pub mod event;
mod incoming;
mod installer;

use std::path::PathBuf;

pub use event::{Ability, HostEvent, Registered};
pub use incoming::Incoming;
pub use installer::{Installer, Layout, Method, OnWindows, SettingsFile, WhenMissing};

use super::{Call, ConfigFile, Dialect, Source};
use crate::base::git::root_for_host;
use crate::base::json::{Json, Object};
use crate::base::model::{Decision, Environment, Event, Project, Scope};
use crate::tool::Vocabulary;

/// How hookrun serves as one agent's hook.
pub struct Host {
    pub name: &'static str,
    /// The agent's name in messages.
    pub title: &'static str,
    /// The dialect of the hook files that the host runs by itself, if it has such files.
    pub dialect: Option<&'static Dialect>,
    /// Another host's files that this one runs too, though it gives those hooks its own payload.
    pub borrows: Option<Borrowed>,
    /// The host's own tools.
    pub tools: &'static Vocabulary,
    pub events: &'static [HostEvent],
    pub installer: Installer,
    pub quirks: &'static [Quirk],
    /// The files whose variables it hands to its hooks. It looks for them in its folder and in those above.
    pub dotenv_files: &'static [&'static str],
    /// The folder where the host was started. With `None`, it is the folder that hookrun runs in.
    pub start_folder: fn(&Object, &Environment) -> Option<PathBuf>,
    /// The keys of its payload that callers of `fire` spell otherwise, each with their spelling.
    pub renamed_keys: &'static [(&'static str, &'static str)],
    /// Puts the rest of its payload into the form that callers of `fire` write.
    pub translate: fn(&mut Incoming),
    /// A hook's replacement for a tool's result in the form that the host takes, if it takes one for this call.
    pub replacement: fn(&Json, &Call) -> Option<Json>,
    /// The JSON that the host honours, for a decision that has only what the event carries.
    pub answer: fn(&HostEvent, &Decision) -> Object,
    /// For each hook of one of its own files, whether the host holds it back for want of an approval. A host that
    /// has no such approvals gives an empty list.
    pub withheld: fn(&ConfigFile, &Environment) -> Vec<Option<Withheld>>,
    /// What else decides whether its hooks run, and hookrun cannot see. Each starts with "whether".
    pub unseen: &'static [&'static str],
}

/// What only some hosts do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    /// In a linked worktree, it reads the main checkout's hook files in place of the worktree's.
    ReadsMainCheckout,
    /// It acts on the fields in a decision's `extra`, which have Claude Code's names.
    TakesExtraFields,
    /// It merges a rewrite into the input, so that no key can be removed.
    MergesRewrites,
    /// Of a rewrite of one of its own tools, it takes only these keys.
    RewritesOnly(&'static [&'static str]),
    /// Another hook's `allow` can cancel hookrun's `ask`.
    LosesAsks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    Unapproved,
    /// It was approved with other fields.
    Changed,
}

/// The files of another host that a host runs too. A registration of hookrun in them is run as well.
pub struct Borrowed {
    pub from: &'static Host,
    /// Whether it runs the user's file, besides the project's.
    pub includes_user_file: bool,
    /// Whether a call to the other host's registration comes from this host.
    pub is_calling: fn(&Object, &Environment) -> bool,
    /// What in one of these files keeps it from running hooks, though the other host would.
    pub obstacle: fn(&ConfigFile) -> Option<Obstacle>,
    /// Whether, obstacles aside, it runs a file's hooks on an event.
    pub runs_on: fn(&ConfigFile, Event) -> bool,
}

pub struct Obstacle {
    /// It follows the file's path in a sentence.
    pub problem: &'static str,
    pub help: &'static str,
    /// Whether it costs the hooks of the host's other files too.
    pub stops_every_file: bool,
}

impl Borrowed {
    pub fn runs(&self, source: &Source, project: &Project) -> bool {
        let is_in_a_file_that_it_reads = match source.scope {
            Scope::Project => source.folder == root_for_host(&project.start),
            Scope::User => self.includes_user_file,
            Scope::Managed | Scope::Plugin | Scope::Explicit => false,
        };
        let is_settings = source.path.extension().is_some_and(|ending| ending == "json");
        Some(source.dialect) == self.from.dialect && is_settings && is_in_a_file_that_it_reads
    }
}

impl Host {
    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    /// Whether its own hooks get sockets as their standard streams, and not pipes.
    pub fn gives_sockets(&self) -> bool {
        self.dialect.is_some_and(|dialect| dialect.lint.streams_are_sockets)
    }
}

impl PartialEq for Host {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
