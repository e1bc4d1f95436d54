//! What an agent's hook contract consists of, and the parts that several contracts share.
//!
//! `agent` fills these types in, once for each agent. Nothing here knows an agent's name.

mod call;
mod config;
mod dialect;
mod event;
mod files;
mod handler;
mod hook;
pub mod host;
mod launch;
pub mod output;
pub mod own_file;
mod payload;
mod reader;
mod registration;
mod schema;
mod settings;
mod source;

pub use call::*;
pub use config::{ConfigFile, FileStatus, PermissionRule, PluginTool};
pub use dialect::{
    DEFAULT_CAP, Dialect, ExportRules, HttpRules, LintFacts, Manifest, PluginServers, PluginTools, ProjectFiles,
    PromptRules, Read, Schedule, SecondReader, WindowsShell,
};
pub use event::{Effect, EventSpec, Only, Subject, Waiting, on};
pub use files::{Files, has_ending, is_companion};
pub use handler::{CommandHandler, Handler, HttpHandler, PromptHandler, PromptKind, host_of};
pub use hook::{DuplicateKey, Hook, Position, Selector, WrittenField};
pub use launch::{Launch, LaunchContext, UnixShell};
pub use output::Run;
pub use payload::{Fallback, PayloadKey};
pub use reader::{ReadOptions, Reader, is_slip_for};
pub use registration::{is_registration, registered_words, written_words};
pub use schema::{Field, Flaw, Layout, Schema, Timeouts, Written, Zero};
pub use settings::{Setting, SettingKind, Settings, apply_by_folder};
pub use source::{Active, Owner, Plugin, ProfileFiles, Source, Trust};

pub use crate::base::document::Loss;
