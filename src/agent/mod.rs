//! The agents, each in a folder of its own.
//!
//! A folder's `mod.rs` has the agent's tools and, if hookrun reads its hook files, its `Dialect`. If hookrun can be
//! registered in the agent, it has a `Host`, which is in `host.rs` beside a dialect. A new one also needs a place in a
//! list below.

pub mod agents;
pub mod antigravity;
pub mod claude;
pub mod claurst;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod devin;
pub mod droid;
pub mod gemini;
pub mod grok;
pub mod hermes;
pub mod jan;
pub mod jcode;
pub mod kimi;
pub mod opencode;
pub mod pi;
pub mod qwen;
pub mod shared;
#[cfg(test)]
mod tests;
pub mod vscode;

use std::path::Path;

pub use claude::session::{invoked_skill, transcript_line};
pub use claude::tools::input_keys as standard_input_keys;

use crate::base::model::{Error, ErrorCode, Event, text};
use crate::contract::host::{Host, HostEvent};
use crate::contract::{Dialect, SecondReader};

/// In run order. The two that can only tighten come last, so they judge the input as it will really run.
pub static DIALECTS: &[&Dialect] = &[
    &claude::CLAUDE,
    &claurst::CLAURST,
    &jcode::JCODE,
    &codex::CODEX,
    &gemini::GEMINI,
    &cursor::CURSOR,
    &copilot::COPILOT,
    &qwen::QWEN,
    &antigravity::ANTIGRAVITY,
    &agents::AGENTS,
    &jan::JAN,
];

pub static SECOND_READERS: &[&SecondReader] = &[&vscode::READER];

pub static HOSTS: &[&Host] = &[
    &claude::host::HOST,
    &codex::host::HOST,
    &gemini::host::HOST,
    &copilot::host::HOST,
    &opencode::HOST,
    &pi::HOST,
    &qwen::host::HOST,
    &cursor::host::HOST,
    &droid::HOST,
    &grok::HOST,
    &kimi::HOST,
    &hermes::HOST,
    &devin::HOST,
];

/// The agents that run another's registration. Those whose calls are the surest to tell come first.
pub static BORROWERS: &[&Host] = &[&vscode::HOST, &grok::HOST, &cursor::host::HOST, &devin::HOST, &copilot::host::HOST];

/// Callers write this dialect's names, and a file or script that shows no other is taken as its.
pub static FALLBACK: &Dialect = &claude::CLAUDE;
/// The dialect of a TOML file, a bare list, or a payload with `event`.
pub static FALLBACK_FOR_TOML: &Dialect = &jan::JAN;

pub fn dialect_named(name: &str) -> Option<&'static Dialect> {
    DIALECTS.iter().copied().find(|dialect| dialect.name == name)
}

pub fn host_named(name: &str) -> Option<&'static Host> {
    HOSTS.iter().chain(BORROWERS).copied().find(|host| host.name == name)
}

/// The hosts in a policy's list.
pub fn hosts_named(names: &Option<Vec<String>>) -> Vec<&'static Host> {
    names.iter().flatten().filter_map(|name| host_named(name)).collect()
}

/// The dialect whose folder is the innermost in `path`.
pub fn of_path(path: &Path) -> Option<&'static Dialect> {
    let depths = DIALECTS.iter().filter_map(|dialect| Some((*dialect, dialect.base_of(path)?.components().count())));
    depths.max_by_key(|(_, depth)| *depth).map(|(dialect, _)| dialect)
}

/// The dialect of a plugin, given a test for whether it has a manifest with some path.
pub fn of_plugin(has_manifest: impl Fn(&str) -> bool) -> Option<&'static Dialect> {
    // A bare `plugin.json` is too common a name to tell anything.
    let tells = |path: &str| !path.starts_with("plugin.") && has_manifest(path);
    DIALECTS.iter().copied().find(|dialect| dialect.plugin_manifest.is_some_and(|manifest| tells(manifest.path)))
}

/// Every event that a caller may fire.
pub fn events() -> Vec<Event> {
    let mut events = Vec::new();
    for spec in DIALECTS.iter().flat_map(|dialect| dialect.events) {
        if !events.contains(&spec.event) {
            events.push(spec.event);
        }
    }
    events
}

/// The event that a caller means. One that speaks for an agent may use that agent's own names.
pub fn event(name: &str, speaker: Option<&Dialect>) -> Result<Event, Error> {
    let specs = || DIALECTS.iter().flat_map(|dialect| dialect.events);
    if let Some(own) = speaker.and_then(|dialect| dialect.event_named(name)) {
        return Ok(own.event);
    }
    if let Some(spec) = specs().find(|spec| spec.event.0 == name) {
        return Ok(spec.event);
    }
    let nearest = match specs().find(|spec| spec.name == name) {
        Some(another_agents) => another_agents.event.0,
        None => text::closest(name, specs().map(|spec| spec.event.0)).map_or("", |(nearest, _)| nearest),
    };
    let name = text::shorten(name, 80);
    Err(ErrorCode::Event.because(format!("'{name}' is not an event; the nearest is {nearest}")))
}

/// A host's event by its name, which is the host's own, that of a host whose files it runs, or one that callers of `fire` write.
pub fn host_event(host: &Host, name: &str) -> Result<HostEvent, Error> {
    let listed_by = |host: &Host| host.events.iter().find(|listed| listed.name == name).copied();
    match (listed_by(host), host.lenders().find_map(listed_by)) {
        (Some(own), _) => Ok(own),
        (None, Some(borrowed)) => Ok(host.event_for(borrowed.event)),
        (None, None) => Ok(host.event_for(event(name, host.dialect)?)),
    }
}

pub fn is_tool_event(event: Event) -> bool {
    DIALECTS.iter().flat_map(|dialect| dialect.events).any(|spec| spec.event == event && spec.matches_tools())
}
