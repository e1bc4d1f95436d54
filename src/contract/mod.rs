//! What an agent's hook contract consists of, and the parts that several contracts share.
//!
//! `dialect` fills these types in, once for each agent. Nothing here knows an agent's name.

mod call;
mod config;
mod event;
mod handler;
mod hook;
mod launch;
pub mod output;
mod reader;
mod schema;

pub use call::{Call, PayloadContext};
pub use config::{
    ConfigFile, FileStatus, Files, Plugin, PluginTool, Setting, SettingKind, Settings, Source, Trust, switch_off_where,
};
pub use event::{Effect, EventSpec, Only, Subject, Waiting, on};
pub use handler::{CommandHandler, Handler, HttpHandler, PromptHandler, PromptKind};
pub use hook::{Hook, Selector, WrittenField, is_registration};
pub use launch::{Launch, LaunchContext};
pub use output::Run;
pub use reader::Reader;
pub use schema::{Field, Flaw, Layout, Loss, Schema, Timeouts, Zero};

use std::path::Path;
use std::time::Duration;

use crate::document::Node;
use crate::json::Object;
use crate::matcher::Matcher;
use crate::model::{Answer, Event, Outcome};
use crate::process::Streams;
use crate::tool::Vocabulary;

/// The cap on a stream where the agent has none of its own.
pub const DEFAULT_CAP: usize = 16 << 20;

pub type Read = fn(&mut Reader, &Node);

/// One agent's contract. It has no `Default`, so a new field makes every dialect answer.
pub struct Dialect {
    pub name: &'static str,
    /// The agent's name in messages.
    pub title: &'static str,
    /// Whether `fire` looks for its files unasked. The set of these never grows.
    pub by_default: bool,
    /// A path with one of these in it is this dialect's.
    pub folders: &'static [&'static str],
    /// Set to `1`, this variable trusts the dialect's project files.
    pub trust_variable: Option<&'static str>,
    /// Asks for its files, in run order.
    pub discover: fn(&mut dyn Files),
    pub read: Read,
    /// Where a plugin's manifest is below the plugin's root, and how it is read when a caller names it.
    pub manifest: Option<(&'static str, Read)>,
    /// Applies the switches in its files, once all are read.
    pub apply_switches: fn(&mut [ConfigFile]),
    pub schema: Schema,
    pub events: &'static [EventSpec],
    pub matcher: fn(&str, &EventSpec) -> Matcher,
    pub tools: Vocabulary,
    pub payload: fn(&PayloadContext) -> Object,
    /// An error is why the hook cannot start.
    pub launch: fn(&LaunchContext, &CommandHandler) -> Result<Launch, String>,
    pub streams: Streams,
    /// Reads a run as the agent does. A block is a deny here; the event's `effect` says what comes of it.
    pub decode: fn(&Run) -> Answer,
    /// Completes "To block, …".
    pub how_to_deny: fn(Event) -> &'static str,
    pub schedule: Schedule,
    pub plugin_tools: Option<PluginTools>,
    pub lint: LintFacts,
}

/// Facts that change no run, and that only `validate` reports on.
pub struct LintFacts {
    /// Whether the agent drops a handler that has no `type`.
    pub needs_type: bool,
    /// Whether the agent reads JSON with comments.
    pub reads_comments: bool,
    /// Whether the agent reads JSON that starts with a byte order mark.
    pub reads_bom: bool,
    /// Whether hooks run in the folder that the agent has moved to, so that a relative path breaks.
    pub follows_cd: bool,
    /// Variables that the agent sets and `launch` does not. A `*` stands for any text.
    pub other_variables: &'static [&'static str],
}

pub struct Schedule {
    /// Unless a hook asks for `sequential`.
    pub parallel: bool,
    pub stops_at_deny: bool,
    /// In a series, each hook gets the input and the result as the one before left them.
    pub passes_rewrites_on: bool,
    /// Hooks with equal keys run once, by the last definition.
    pub duplicate_key: Option<fn(&Hook) -> String>,
    pub skips_tool_events_in_plan_mode: bool,
}

impl Schedule {
    /// One at a time, all of them, each with the same input.
    pub const SERIAL: Self = Self {
        parallel: false,
        stops_at_deny: false,
        passes_rewrites_on: false,
        duplicate_key: None,
        skips_tool_events_in_plan_mode: false,
    };
    pub const PARALLEL: Self = Self { parallel: true, ..Self::SERIAL };
}

/// The rules for tools that plugins declare.
pub struct PluginTools {
    pub streams: Streams,
    /// Why the settings forbid the named tool.
    pub forbids: fn(Settings, &str) -> Option<String>,
    /// What the model is told of a call that was denied, given the tool's name and the reason.
    pub denial: fn(&str, &str) -> String,
    /// What the model is told of a run; an `Err` when the tool failed.
    pub result: fn(&str, &Outcome) -> Result<String, String>,
}

impl Dialect {
    pub fn event_named(&self, name: &str) -> Option<&'static EventSpec> {
        self.events.iter().find(|spec| spec.name == name)
    }

    /// The event whose hooks run: a dialect with no event for a failed tool gets its ordinary one.
    pub fn event_for(&self, event: Event) -> Event {
        let lacks_it = event == Event::POST_TOOL_USE_FAILURE && self.events.iter().all(|spec| spec.event != event);
        if lacks_it { Event::POST_TOOL_USE } else { event }
    }

    pub fn spec_for(&self, event: Event) -> Option<&'static EventSpec> {
        self.events.iter().find(|spec| spec.event == self.event_for(event))
    }

    pub fn default_timeout(&self, event: &EventSpec) -> Duration {
        Duration::from_secs_f64(event.timeout.unwrap_or(self.schema.timeouts.default))
    }

    /// The folder that holds the last of this dialect's own folders in `path`.
    pub fn base_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().find_map(|above| {
            let folder = self.folders.iter().find(|folder| above.ends_with(folder))?;
            above.ancestors().nth(folder.split('/').count())
        })
    }
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Dialect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
