//! Puts one payload to the hooks, by the same loading and the same engine as `fire`.

use std::rc::Rc;

use super::Tester;
use super::suite::{Round, Trial};
use crate::agent;
use crate::base::json::Object;
use crate::base::model::{Error, ErrorCode, Event, Notice, Project, RunCode};
use crate::contract::Dialect;
use crate::contract::host::Host;
use crate::process::Runner;
use crate::run::caller::Caller;
use crate::run::engine;
use crate::run::engine::{Engine, payload};
use crate::run::history::{Destinations, Entry, Recording};
use crate::run::hosted::HostCall;
use crate::run::load::{Config, LoadScope, Request};

pub struct Input {
    /// The event's name, unless the payload has it.
    pub event_name: Option<String>,
    pub payload: Object,
    /// The host that a past call came from, whose names for tools the payload uses.
    pub recorded_host: Option<&'static Host>,
}

impl Input {
    pub fn new(event_name: Option<String>, payload: Object) -> Self {
        Self { event_name, payload, recorded_host: None }
    }

    fn given_event_name(&self) -> Option<String> {
        payload::event_name(&self.payload, self.event_name.as_deref())
    }

    /// People who type a payload often leave the event out. The report names the one that was taken.
    fn event_name(&self) -> Option<String> {
        let given = self.given_event_name();
        let has_any = |keys: &[&str]| keys.iter().any(|key| self.payload.has(key));
        if given.is_some() || !has_any(&["tool_name", "toolName"]) {
            return given;
        }
        let has_result = has_any(&["tool_response", "tool_result", "toolResult"]);
        Some(if has_result { Event::POST_TOOL_USE } else { Event::PRE_TOOL_USE }.to_string())
    }
}

impl Tester<'_> {
    /// Runs the hooks, and lets `look` see the trial while its configs live.
    pub(super) fn run_trial<T>(
        &self,
        input: &Input,
        look: impl FnOnce(&Trial) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        match self.options.host {
            Some(host) => self.run_in_host(host.0, input, look),
            None => self.run_as_fire(input, look),
        }
    }

    fn run_as_fire<T>(&self, input: &Input, look: impl FnOnce(&Trial) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let sources = &self.options.sources;
        let event_name = input.event_name();
        let speaker = self.command_dialect(&input.payload).or(self.named_dialect());
        let event = payload::event(&input.payload, event_name.as_deref(), speaker)?;

        let caller = match input.recorded_host {
            Some(host) => sources.caller_in(host, self.environment)?,
            None => sources.caller(self.environment)?,
        };
        let fields = payload::with_real_cwd(&caller, input.payload.clone(), sources.project.as_deref())?;
        let mut config = Config::load(self.request(sources.project_of(&fields)?, event, &fields)?)?;
        self.add_typed_command(&mut config, input, event)?;

        let runner = self.options.running.runner();
        let firing = self.engine(&config, &runner, caller)?.decide(event, fields)?;
        look(&self.logged(Trial::new(None, Round { config: &config, firing }, None)))
    }

    /// A host runs its own hooks, and hookrun as one more of them.
    fn run_in_host<T>(
        &self,
        host: &'static Host,
        input: &Input,
        look: impl FnOnce(&Trial) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let root = self.options.sources.project.as_deref();
        let call = HostCall::read(host, input.event_name().as_deref(), input.payload.clone(), root, self.environment)?;
        let request = self.request(call.project.clone(), call.event, &call.payload)?;
        // The host applies its own rules, whatever hookrun is told.
        let mut own_config = call.load_own_files(Request { policy: Rc::default(), ..request.clone() })?;
        let scope = if call.is_registered { request.scope } else { LoadScope::Nothing };
        let mut config = call.load(Request { scope, ..request })?;
        if self.command_dialect(&input.payload) == host.dialect {
            self.add_typed_command(&mut own_config, input, call.event)?;
        } else if call.is_registered {
            self.add_typed_command(&mut config, input, call.event)?;
        }

        let runner = self.options.running.runner();
        let own_engine = as_the_host_runs(host, self.engine(&own_config, &runner, Caller::of_host(host))?);
        let own =
            Round { config: &own_config, firing: own_engine.decide(call.event_for_own_hooks, call.payload.clone())? };
        let twins = call.load_possible_twins(&config)?;
        let engine = self.engine(&config, &runner, self.options.sources.caller_in(host, self.environment)?)?;
        let mut firing = call.decide(Engine { hosts_own: twins.as_ref(), ..engine })?;
        if !call.is_registered {
            let message = format!("{} does not call hookrun on {}, so only its own hooks run", host.title, call.event);
            firing.decision.notices.push(Notice::new(RunCode::NotCarried, message, &call.project.root));
        }
        look(&self.logged(Trial::new(Some(host), Round { config: &config, firing }, Some(own))))
    }

    fn request(&self, project: Project, event: Event, payload: &Object) -> Result<Request<'_>, Error> {
        let running = &self.options.running;
        let request = running.request(&self.options.sources, self.environment, project, event, payload)?;
        let scope = if self.command.is_some() { LoadScope::Nothing } else { request.scope };
        // The hooks of every event are kept, so that a suite can name those that no case reached.
        Ok(Request { scope, event: None, ..request })
    }

    fn engine<'a>(&self, config: &'a Config, runner: &'a Runner, caller: Caller) -> Result<Engine<'a>, Error> {
        let mut engine = self.options.running.engine(config, runner, caller)?;
        engine.options.traces = true;
        // A trial is logged once, whole, however many decisions it is joined from.
        engine.history = Destinations::default();
        Ok(engine)
    }

    fn logged<'a>(&self, mut trial: Trial<'a>) -> Trial<'a> {
        let mut destinations = self.options.running.logging.destinations_for_trial(self.environment);
        if self.options.replay.is_some() {
            destinations.recording = Recording::Off;
        }
        let Round { config, firing } = &trial.through_hookrun;
        let entry = Entry { host: trial.host.map(|host| host.name), project: &config.project, call: &firing.call };
        destinations.write(&entry, &mut trial.decision);
        trial
    }

    /// The one dialect that `--dialect` names, else that of the typed command's path.
    pub(super) fn named_dialect(&self) -> Option<&'static Dialect> {
        if let [name] = self.options.sources.dialect.as_slice()
            && let Some(dialect) = agent::dialect_named(name)
        {
            return Some(dialect);
        }
        self.command.as_ref()?.dialect
    }

    /// `None` when no command was typed.
    fn command_dialect(&self, payload: &Object) -> Option<&'static Dialect> {
        self.command.as_ref()?;
        let names_its_event_as_jan_does = payload.has("event") && !payload.has("hook_event_name");
        let by_payload = if names_its_event_as_jan_does { agent::FALLBACK_FOR_TOML } else { agent::FALLBACK };
        Some(self.named_dialect().unwrap_or(by_payload))
    }

    fn add_typed_command(&self, config: &mut Config, input: &Input, event: Event) -> Result<(), Error> {
        let (Some(command), Some(dialect)) = (&self.command, self.command_dialect(&input.payload)) else {
            return Ok(());
        };
        let own_event = input.given_event_name().and_then(|name| dialect.event_named(&name));
        let Some(spec) = own_event.or(dialect.spec_for(event)) else {
            return Err(ErrorCode::Event.because(format!("{} has no {event} event; pick a --dialect", dialect.title)));
        };
        command.load(config, dialect, spec);
        Ok(())
    }
}

/// hookrun's options, such as `--fail-closed`, do not reach the hooks that a host runs by itself.
fn as_the_host_runs<'a>(host: &Host, engine: Engine<'a>) -> Engine<'a> {
    let engine::Options { sandbox, bare, traces, .. } = engine.options;
    let options = engine::Options {
        sandbox,
        bare,
        traces,
        sockets: host.gives_sockets(),
        as_own_agent: true,
        ..engine::Options::default()
    };
    Engine { options, session: None, ..engine }
}
