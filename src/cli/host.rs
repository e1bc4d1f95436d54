//! `fire --host`: hookrun as another agent's hook.

use std::path::Path;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::fire::Fire;
use super::options::read_payload;
use super::output::{self, Exit};
use crate::contract::{Call, Dialect, Host};
use crate::dialect;
use crate::engine::payload;
use crate::json::Object;
use crate::load::{Config, Request, Whereabouts};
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
    let hosts = dialect::ALL.iter().filter(|dialect| dialect.host.is_some());
    PossibleValuesParser::new(hosts.map(|dialect| dialect.name)).try_map(|name| {
        let hosted = |dialect: &'static Dialect| Some(Hosted { dialect, rules: dialect.host.as_ref()? });
        dialect::named(&name).and_then(hosted).ok_or("not a host")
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
        let project = self.whereabouts(fire, environment, &fields)?.project()?;
        let mut request = Request { reach: fire.running.reach(), ..fire.sources.request(environment, project)? };
        request.dialects.retain(|dialect| *dialect != self.dialect);
        let call = payload::call(event, (self.rules.in_usual_names)(fields), &request.project.start)?;
        let mut config = Config::load(request)?;
        for layer in config.layers.iter_mut().filter(|layer| layer.dialect == self.dialect) {
            layer.files.retain(|file| !file.source.path.ends_with(self.rules.project_file));
        }
        let mut decision = fire.running.engine(&config, runner)?.fire(&call).decision;
        fire.running.log(environment, &call, &mut decision);
        if decision.decision == Verdict::Ask {
            decision.reason.get_or_insert_with(|| "a hook wants you to confirm this".into());
        }
        Ok((decision, call))
    }

    /// The model can move the payload's `cwd`, so the root comes from the host. The repository above it counts
    /// too, as it does for `hookrun trust`.
    fn whereabouts(self, fire: &Fire, environment: &Environment, fields: &Object) -> Result<Whereabouts, Error> {
        let mut whereabouts = payload::whereabouts(fields, fire.sources.project.as_deref())?;
        if whereabouts.root.is_none() {
            let named = self.rules.project_variable.and_then(|variable| environment.path(variable));
            let folder = named.unwrap_or(Path::new(".")).canonicalize().ok();
            whereabouts.root = folder.as_deref().map(Whereabouts::root_above);
            whereabouts.home_folder = folder;
        }
        Ok(whereabouts)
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
