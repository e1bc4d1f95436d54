//! `hookrun list`: the hooks that would run, and why the others would not.

pub mod listing;
mod table;

use clap::Args;
use listing::Listing;

use super::shared::options::{EventName, Format, Sources};
use super::shared::output;
use super::shared::output::Exit;
use crate::agent;
use crate::base::json::Object;
use crate::base::model::{Environment, Error, ErrorCode, Event};
use crate::command::validate::lint::Scripts;
use crate::run::engine::plan::Query;
use crate::run::load::{Config, LoadScope, Request};

#[derive(Args)]
#[command(after_help = "Example:\n  hookrun list --event PreToolUse --tool Bash")]
pub struct ListArgs {
    /// Show what this event would run
    #[arg(long, value_parser = EventName, hide_possible_values = true)]
    event: Option<String>,
    /// Show what a call of this tool would run; any agent's name for it will do
    #[arg(long)]
    tool: Option<String>,
    /// Show what would run in plan mode
    #[arg(long)]
    plan: bool,
    /// `json` is for programs
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    sources: Sources,
}

impl ListArgs {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let event = self.event.as_deref().map(event_by_any_name).transpose()?;
        let request = self.sources.request(environment, self.sources.project()?)?;
        let config = Config::load(Request { scope: LoadScope::Everything, ..request })?;
        let mut tool = None;
        if let Some(name) = &self.tool
            && event.is_none_or(agent::is_tool_event)
        {
            let call =
                self.sources.caller(environment)?.tool_call(name, Object::default().into(), &config.project.start);
            tool = Some(call.map_err(|why| ErrorCode::Payload.because(why))?);
        }
        let query = Query { event, tool: tool.as_ref(), plan_mode: self.plan, ..Query::default() };
        let mut listing = Listing::of(&config, query, (self.format == Format::Json).then(Scripts::default).as_ref());
        if self.sources.config.is_empty() {
            listing.add_unread(&config);
            listing.add_other_registrations(&config);
        }
        match self.format {
            Format::Human => output::show(&output::page(environment).listing(&listing, query))?,
            Format::Json => output::print_json(&listing)?,
        }
        Ok(Exit::Success)
    }
}

/// The table shows each file's own name for an event, so those names work here too.
fn event_by_any_name(name: &str) -> Result<Event, Error> {
    agent::event(name, agent::DIALECTS.iter().copied().find(|dialect| dialect.event_named(name).is_some()))
}
