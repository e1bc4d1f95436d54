use clap::Args;

use super::host::{self, Hosted};
use super::options::{EventName, Running, Sources, read_payload};
use super::output::{self, Exit};
use crate::engine::payload;
use crate::load::{Config, Request};
use crate::model::Environment;

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Fire {
    /// Such as PreToolUse [default: the payload's `hook_event_name`]
    #[arg(value_parser = EventName, hide_possible_values = true)]
    pub event: Option<String>,
    /// Serve as this agent's own hook: read its payload, and answer in its form
    #[arg(long, value_name = "AGENT", value_parser = host::parser())]
    host: Option<Hosted>,
    #[command(flatten)]
    pub sources: Sources,
    #[command(flatten)]
    pub running: Running,
}

const AFTER_HELP: &str = r#"Exit codes:
  0 go ahead, 2 deny, 3 ask, 1 hookrun could not do the job, 64 wrong usage

Example:
  echo '{"tool_name":"Bash","tool_input":{"command":"ls"}}' |
    hookrun fire PreToolUse --project ."#;

impl Fire {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        if let Some(host) = self.host {
            return host.serve(self, environment);
        }
        let runner = self.running.runner();
        let fields = read_payload(&runner)?;
        let event = payload::event(&fields, self.event.as_deref(), None)?;
        let request = self.sources.request(environment, self.sources.project_of(&fields)?)?;
        // Freeing thousands of hooks one by one takes time, and the process is about to end.
        let config = Box::leak(Box::new(Config::load(Request { scope: self.running.scope(), ..request })?));
        let engine = self.running.engine(config, &runner, self.sources.caller(environment)?)?;
        let decision = engine.decide(event, fields)?.decision;
        output::decide(&decision, &decision)
    }
}
