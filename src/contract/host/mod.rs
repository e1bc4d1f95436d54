//! An agent that runs hookrun as its own hook. Each agent's folder fills these types in.

pub mod event;
mod file;
mod incoming;
mod installer;

use std::path::{Path, PathBuf};

pub use event::{Ability, HostEvent, Registered, named_by, on};
pub use file::{HostFile, WrittenHandler};
pub use incoming::{Incoming, Particulars};
pub use installer::{Installer, Method, OnWindows, PluginTemplate, SettingsFile, WhenMissing};

use super::{Call, ConfigFile, Dialect, Source, has_ending};
use crate::base::git::root_for_host;
use crate::base::json::{Json, Object};
use crate::base::model::{Decision, Environment, Event, Project, Scope};
use crate::tool::Vocabulary;

/// How hookrun serves as one agent's hook. `agent::shared::usual` has the values for what an agent leaves out.
pub struct Host {
    pub name: &'static str,
    /// The agent's name in messages.
    pub title: &'static str,
    /// The dialect of the hook files that the host runs by itself, if it has such files.
    pub dialect: Option<&'static Dialect>,
    /// Another host's files that this one runs too, though it gives those hooks its own payload.
    pub borrows: Option<Borrowed>,
    pub tools: &'static Vocabulary,
    pub events: &'static [HostEvent],
    pub installer: &'static Installer,
    /// For a host with no dialect: the other files that decide whether a registration runs, from that one's folder.
    pub other_files: &'static [&'static str],
    /// The file from which it takes an event's hooks, given the one that the installer names.
    pub file_for: fn(&Path, &str) -> PathBuf,
    /// What in one of those files keeps it from running hooks.
    pub obstacle: fn(&HostFile) -> Option<Obstacle>,
    /// The same for the file in which an administrator sets limits, with that file's path.
    pub machine_obstacle: fn(&Environment) -> Option<(PathBuf, Obstacle)>,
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
    /// What else to know wherever hookrun is registered in it.
    pub notes: &'static [&'static str],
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
    /// Another hook's `allow` can cancel a deny in JSON, and not exit 2.
    NeedsExit2,
    /// It reads a project's files only in a git repository.
    NeedsRepository,
    /// It runs a command once, however many of its files have it. A host with a dialect says so there.
    MergesDuplicates,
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
    pub obstacle: fn(&ConfigFile, &Environment) -> Option<Obstacle>,
    /// Whether, obstacles aside, it starts a registration that a file has on an event.
    pub starts_on: fn(&ConfigFile, Event) -> bool,
    /// Whether it also runs the file's other hooks on that event, and shows them what they read.
    pub runs_on: fn(&ConfigFile, Event) -> bool,
}

pub struct Obstacle {
    /// It follows the file's path in a sentence.
    pub problem: &'static str,
    /// `None` for another host's file, where a registration of the host's own makes up for it.
    pub help: Option<&'static str>,
    /// Whether it costs the hooks of the host's other files too.
    pub stops_every_file: bool,
}

impl Obstacle {
    pub fn in_file(problem: &'static str, help: &'static str) -> Self {
        Self { problem, help: Some(help), stops_every_file: false }
    }

    pub fn until_registered(problem: &'static str) -> Self {
        Self { problem, help: None, stops_every_file: false }
    }

    pub fn everywhere(problem: &'static str, help: &'static str) -> Self {
        Self { problem, help: Some(help), stops_every_file: true }
    }
}

impl Host {
    /// Whether it runs the hooks in this file of another host's.
    pub fn borrows_file(&self, source: &Source, project: &Project) -> bool {
        let Some(borrowed) = &self.borrows else { return false };
        let is_in_a_file_that_it_reads = match source.scope {
            Scope::Project => source.folder == root_for_host(&project.start) && self.reads_files_of(project),
            Scope::User => borrowed.includes_user_file,
            Scope::Managed | Scope::Plugin | Scope::Explicit => false,
        };
        Some(source.dialect) == borrowed.from.dialect && has_ending(&source.path, "json") && is_in_a_file_that_it_reads
    }

    /// The hosts whose registrations it runs. With another's files, it may run those that that one borrows.
    pub fn lenders(&self) -> impl Iterator<Item = &'static Host> {
        let lender = |host: &Host| host.borrows.as_ref().map(|borrowed| borrowed.from);
        std::iter::successors(lender(self), move |host| lender(host))
    }

    pub fn reads_files_of(&self, project: &Project) -> bool {
        !self.has(Quirk::NeedsRepository) || root_for_host(&project.start).join(".git").exists()
    }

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
