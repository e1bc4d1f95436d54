//! The agents. To add one, write its `Dialect` in a new file, and give it a place in `ALL`.

pub mod agents;
pub mod antigravity;
pub mod claude;
pub mod claurst;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;
pub mod jan;
pub mod jcode;
#[cfg(test)]
mod manual;
pub mod qwen;
mod shared;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use claude::session::{invoked_skill, transcript_line};

use crate::contract::Dialect;
use crate::model::{Error, ErrorCode, Event, text};

/// In run order. The two that can only tighten come last, so they judge the input as it will really run.
pub static ALL: &[&Dialect] = &[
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

/// Callers write this dialect's names, and a file or script that shows no other is taken as its.
pub static FALLBACK: &Dialect = &claude::CLAUDE;
/// The dialect of a TOML file, a bare list, or a payload with `event`.
pub static FALLBACK_FOR_TOML: &Dialect = &jan::JAN;

pub fn named(name: &str) -> Option<&'static Dialect> {
    ALL.iter().copied().find(|dialect| dialect.name == name)
}

/// The dialect whose folder is the innermost in `path`.
pub fn of_path(path: &Path) -> Option<&'static Dialect> {
    let depths = ALL.iter().filter_map(|dialect| Some((*dialect, dialect.base_of(path)?.components().count())));
    depths.max_by_key(|(_, depth)| *depth).map(|(dialect, _)| dialect)
}

/// The dialect of a plugin, given a test for whether it has a manifest with some path.
pub fn of_plugin(has_manifest: impl Fn(&str) -> bool) -> Option<&'static Dialect> {
    // A bare `plugin.json` is too common a name to tell anything.
    let tells = |path: &str| !path.starts_with("plugin.") && has_manifest(path);
    ALL.iter().copied().find(|dialect| dialect.plugin_manifest.is_some_and(|manifest| tells(manifest.path)))
}

/// Every event that a caller may fire.
pub fn events() -> Vec<Event> {
    let mut events = Vec::new();
    for spec in ALL.iter().flat_map(|dialect| dialect.events) {
        if !events.contains(&spec.event) {
            events.push(spec.event);
        }
    }
    events
}

/// The event that a caller means. One that speaks for an agent may use that agent's own names.
pub fn event(name: &str, speaker: Option<&Dialect>) -> Result<Event, Error> {
    let specs = || ALL.iter().flat_map(|dialect| dialect.events);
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

pub fn is_tool_event(event: Event) -> bool {
    ALL.iter().flat_map(|dialect| dialect.events).any(|spec| spec.event == event && spec.matches_tools())
}
