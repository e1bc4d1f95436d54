//! `fire --host`: hookrun as another agent's hook.

use std::path::Path;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::fire::Fire;
use super::options::read_payload;
use super::output::{self, Exit};
use crate::caller::Caller;
use crate::contract::{Call, Dialect};
use crate::engine::{Firing, payload};
use crate::host::{self, Host};
use crate::json::Object;
use crate::load::{Config, Location, Request};
use crate::model::{Decision, Environment, Error, Event, Notice, Verdict};
use crate::process::Runner;

/// Time to kill the hooks and to answer before the host's timeout: this much, or `MARGIN_SHARE` of a short one.
const MARGIN: Duration = Duration::from_secs(5);
const MARGIN_SHARE: f64 = 0.4;

#[derive(Clone, Copy)]
pub struct Hosted {
    pub dialect: &'static Dialect,
    pub rules: &'static Host,
}

pub fn parser() -> impl TypedValueParser<Value = Hosted> {
    PossibleValuesParser::new(host::ALL.iter().map(|host| host.dialect.name)).try_map(|name| {
        let host = host::ALL.iter().find(|host| host.dialect.name == name);
        host.map(|rules| Hosted { dialect: rules.dialect, rules }).ok_or("not a host")
    })
}

impl Hosted {
    /// Always exit 0 with an answer: a host lets the call through on most other codes.
    pub fn serve(self, fire: &Fire, environment: &Environment) -> anyhow::Result<Exit> {
        let (started, runner) = (Instant::now(), fire.running.runner());
        let fields = read_payload(&runner);
        let known = fields.as_ref().cloned().unwrap_or_default();
        let event = payload::event(&known, fire.event.as_deref(), Some(self.dialect));
        let assumed = event.as_ref().map_or(Event::PRE_TOOL_USE, |event| *event);
        let runner = Runner::new(runner.deadline.or(self.time_allowed(assumed).map(|limit| started + limit)));
        let answer = match fields.and_then(|fields| self.decide(fire, environment, &runner, event?, fields)) {
            Ok((decision, call)) => (self.rules.answer)(&decision, Some(&call)),
            Err(error) => (self.rules.answer)(&failure(assumed, &error), None),
        };
        output::print_json(&crate::json::Json::from(answer)).map(|()| Exit::Success)
    }

    fn time_allowed(self, event: Event) -> Option<Duration> {
        let timeout = self.dialect.default_timeout(self.dialect.spec_for(event)?);
        Some(timeout - MARGIN.min(timeout.mul_f64(MARGIN_SHARE)))
    }

    fn decide(
        self,
        fire: &Fire,
        environment: &Environment,
        runner: &Runner,
        event: Event,
        fields: Object,
    ) -> Result<(Decision, Call), Error> {
        let failed = event == Event::POST_TOOL_USE && (self.rules.tool_failed)(&fields);
        let event = if failed { Event::POST_TOOL_USE_FAILURE } else { event };
        let project = self.location(fire, environment, &fields)?.project()?;
        let mut request = Request { scope: fire.running.scope(), ..fire.sources.request(environment, project)? };
        request.dialects.retain(|dialect| *dialect != self.dialect);
        let mut config = Config::load(request)?;
        for loaded in config.dialects.iter_mut().filter(|loaded| loaded.dialect == self.dialect) {
            loaded.files.retain(|file| !file.source.path.ends_with(self.rules.project_file));
        }
        let engine = fire.running.engine(&config, runner, Caller::host(self.dialect.name, &self.dialect.tools))?;
        let Firing { call, mut decision, .. } = engine.decide(event, (self.rules.in_usual_names)(fields))?;
        if decision.decision == Verdict::Ask {
            decision.reason.get_or_insert_with(|| "a hook wants you to confirm this".into());
        }
        Ok((decision, call))
    }

    /// The model can move the payload's `cwd`, so the root comes from the host. The repository above it counts
    /// too, as it does for `hookrun trust`.
    fn location(self, fire: &Fire, environment: &Environment, fields: &Object) -> Result<Location, Error> {
        let mut location = payload::location(fields, fire.sources.project.as_deref())?;
        if location.root.is_none() {
            let named = self.rules.project_variable.and_then(|variable| environment.path(variable));
            let folder = named.unwrap_or(Path::new(".")).canonicalize().ok();
            location.root = folder.as_deref().map(Location::root_above);
            location.session_start = folder;
        }
        Ok(location)
    }
}

fn failure(event: Event, error: &Error) -> Decision {
    let mut decision = Decision::new(event);
    if event.is_gate() {
        decision.deny(format!("hookrun could not run the hooks, so the call is denied: {error}"));
    } else {
        decision.notices.push(Notice::new(error.code, format!("no hooks ran: {error}"), Path::new("")));
    }
    decision
}
