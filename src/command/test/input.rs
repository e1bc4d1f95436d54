//! The payload of a single call: what was piped in, or a sample.

use anyhow::bail;

use super::Tester;
use super::suite::sample;
use super::suite::sample::{Assignment, Sample};
use super::trial::Input;
use crate::agent;
use crate::base::model::{Error, ErrorCode, Event};
use crate::command::shared::options::read_payload;

impl Tester<'_> {
    pub(super) fn input(&self) -> anyhow::Result<Input> {
        let options = self.options;
        if options.tool.is_none() && options.set.is_empty() {
            let payload = read_payload(&options.running.runner())?;
            if !payload.is_empty() {
                return Ok(Input::new(options.event.clone(), payload));
            }
            if options.event.is_none() {
                let message = "no payload: pipe one in, or ask for a sample with --event or --tool";
                bail!(ErrorCode::Payload.because(message));
            }
        }
        self.sample()
    }

    fn sample(&self) -> anyhow::Result<Input> {
        let options = self.options;
        let tool = options.tool.as_deref().or(Assignment::value_of(&options.set, "tool_name"));
        let event_name = options.event.as_deref().or(Assignment::value_of(&options.set, "hook_event_name"));
        let event = match event_name {
            Some(name) => self.event_named(name)?,
            None => Event::PRE_TOOL_USE,
        };
        if tool.is_some() && !agent::is_tool_event(event) {
            bail!(ErrorCode::Event.because(format!("{event} is not about a tool; leave --tool out")));
        }
        // An agent's own event may fire for some tools only, as Cursor's `beforeReadFile` does.
        let own_event = event_name.and_then(|name| self.named_dialect()?.event_named(name));
        let tool = tool.unwrap_or(sample::tool_for(own_event.and_then(|spec| spec.only)));
        let caller = options.sources.caller(self.environment)?;
        let sample = Sample {
            event,
            tool,
            declared: caller.tool_names().declared_form(tool),
            hosts_tools: options.host.map(|host| host.0.tools),
            cwd: &options.sources.project()?.start,
            has_session: options.running.session.is_some(),
            assignments: &options.set,
        };
        Ok(Input::new(event_name.map(str::to_owned), sample.payload()?))
    }

    fn event_named(&self, name: &str) -> Result<Event, Error> {
        match self.options.host {
            Some(host) if name != Event::POST_TOOL_USE_FAILURE.0 => Ok(agent::host_event(host.0, name)?.event),
            _ => agent::event(name, self.named_dialect()),
        }
    }
}
