//! Puts one payload to the hooks, by the same loading and the same engine as `fire`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::ptr;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Tester;
use crate::agent;
use crate::base::json::Object;
use crate::base::model::text::non_blank;
use crate::base::model::{Decision, Error, ErrorCode, Event, Notice, Project, RunCode, Verdict};
use crate::command::shared::hook_address::HookAddress;
use crate::command::validate::lint::{HookReview, review_hook};
use crate::contract::host::Host;
use crate::contract::{Call, Dialect, Hook};
use crate::process::Runner;
use crate::run::caller::Caller;
use crate::run::engine::{self, Engine, Firing, LeftOut, Trace, payload};
use crate::run::history::{DecidedCall, Destinations, Recording};
use crate::run::hosted::HostCall;
use crate::run::load::{Config, LoadScope, Request};
use crate::run::policy::Policy;

pub const NOT_PROBED: &str = "the probe runs no http, prompt or async hook";

pub struct TrialInput {
    /// The event's name, unless the payload has it.
    pub event_name: Option<String>,
    pub payload: Object,
    /// The host that a past call came from, whose names for tools the payload uses.
    pub recorded_host: Option<&'static Host>,
    /// Whether `--log` and `--record` apply to it.
    pub is_logged: bool,
    /// How long its hooks may take, unless `--deadline` says.
    pub time_limit: Option<Duration>,
}

impl TrialInput {
    pub fn new(event_name: Option<String>, payload: Object) -> Self {
        Self { event_name, payload, recorded_host: None, is_logged: true, time_limit: None }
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

pub struct Trial<'a> {
    /// The agent that `--host` names.
    pub host: Option<&'static Host>,
    /// The one hook is a command that the user typed.
    pub is_typed: bool,
    /// The hooks that hookrun runs.
    pub through_hookrun: Round<'a>,
    /// The hooks that the host runs by itself.
    pub hosts_own: Option<Round<'a>>,
    /// What the caller or the host acts on.
    pub decision: Decision,
    reviews: &'a Reviews,
}

/// One decision of the engine, with the hooks that it was made from.
pub struct Round<'a> {
    pub config: &'a Config<'a>,
    pub firing: Firing<'a>,
}

impl<'a> Trial<'a> {
    pub fn call(&self) -> &Call {
        &self.through_hookrun.firing.call
    }

    pub fn rounds(&self) -> impl Iterator<Item = &Round<'a>> {
        self.hosts_own.iter().chain([&self.through_hookrun])
    }

    pub fn traces(&self) -> impl Iterator<Item = &Trace<'a>> {
        self.rounds().flat_map(|round| &round.firing.traces)
    }

    /// What `validate` knows of a hook that ran.
    pub fn review(&self, hook: &Hook) -> Rc<HookReview> {
        let own = self.hosts_own.iter().find(|own| own.firing.traces.iter().any(|trace| ptr::eq(trace.hook, hook)));
        let config = own.unwrap_or(&self.through_hookrun).config;
        let key = (HookAddress::of(hook), config.project.start.clone());
        self.reviews.borrow_mut().entry(key).or_insert_with(|| Rc::new(review_hook(config, hook))).clone()
    }

    /// The notices that are not about a run's own fault.
    pub fn other_notices(&self) -> impl Iterator<Item = &Notice> {
        self.decision.notices.iter().filter(|notice| {
            let mut runs = self.traces().filter(|trace| trace.hook.path().as_os_str() == notice.source.as_str());
            !runs.any(|trace| trace.answer.fault.as_ref().is_some_and(|fault| fault.code.to_string() == notice.code))
        })
    }

    /// hookrun's own registration is not among them: the trial stands in for it.
    pub fn left_out(&self) -> impl Iterator<Item = &LeftOut<'a>> {
        self.rounds().flat_map(|round| &round.firing.left_out).filter(|left_out| !left_out.hook.is_registration())
    }
}

/// A host runs hookrun as one more of its hooks, and acts on the strictest answer.
fn join(own: &Decision, hookruns: &Decision) -> Decision {
    let mut joined = own.clone();
    joined.append(hookruns.clone());
    if joined.updated_result.is_none() {
        joined.updated_result = own.updated_result.clone();
        joined.updated_result_text = own.updated_result_text.clone();
    }
    let is_halted_stop = Event(own.event).is_stop() && joined.halt.is_some();
    let verdict = if is_halted_stop { Verdict::None } else { own.decision.max(hookruns.decision) };
    let winners = [own, hookruns].into_iter().filter(|decision| decision.decision == verdict);
    let reasons: Vec<&str> = winners.filter_map(|decision| decision.reason.as_deref()).collect();
    let rewrite = hookruns.updated_input.clone().or(own.updated_input.clone());
    let updated_input = if verdict == Verdict::Deny { None } else { rewrite };
    Decision { decision: verdict, reason: non_blank(reasons.join("\n")), updated_input, ..joined }
}

/// By hook and start folder. Reading a script can take longer than running it, so it is done once for all calls.
pub type Reviews = RefCell<HashMap<(HookAddress, PathBuf), Rc<HookReview>>>;

impl Tester<'_> {
    /// Runs the hooks, and lets `look` see the trial while its configs live.
    pub(super) fn run_trial<T>(&self, input: &TrialInput, look: impl FnOnce(&Trial) -> Result<T>) -> Result<T> {
        if let Some(host) = self.options.host {
            return self.run_in_host(host, input, look);
        }
        let sources = &self.options.sources;
        let speaker = self.command_dialect(&input.payload).or(self.named_dialect());
        let event = payload::event(&input.payload, input.event_name().as_deref(), speaker)?;
        let caller = match input.recorded_host {
            Some(host) => sources.caller_in(host, self.environment)?,
            None => sources.caller(self.environment)?,
        };
        let fields = payload::with_real_cwd(&caller, input.payload.clone(), sources.project.as_deref())?;
        let mut config = Config::load(self.request(sources.project_of(&fields)?, event, &fields)?)?;
        self.add_typed_command(&mut config, input, event)?;
        self.switch_off_unprobed(&mut config);

        let runner = self.runner(input);
        let firing = self.engine(&config, &runner, caller)?.decide(event, fields)?;
        look(&self.finish(input, Round { config: &config, firing }, None))
    }

    /// A host runs its own hooks, and hookrun as one more of them.
    fn run_in_host<T>(
        &self,
        host: &'static Host,
        input: &TrialInput,
        look: impl FnOnce(&Trial) -> Result<T>,
    ) -> Result<T> {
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
        self.switch_off_unprobed(&mut own_config);
        self.switch_off_unprobed(&mut config);

        let runner = self.runner(input);
        let own_engine = as_the_host_runs(host, self.engine(&own_config, &runner, Caller::of_host(host))?);
        let own = own_engine.decide(call.event_for_own_hooks, call.payload.clone())?;
        let twins = call.load_possible_twins(&config)?;
        let engine = self.engine(&config, &runner, self.options.sources.caller_in(host, self.environment)?)?;
        let mut firing = call.decide(Engine { hosts_own: twins.as_ref(), ..engine })?;
        if !call.is_registered {
            let message = format!("{} does not call hookrun on {}, so only its own hooks run", host.title, call.event);
            firing.decision.notices.push(Notice::new(RunCode::NotCarried, message, &call.project.root));
        }
        look(&self.finish(input, Round { config: &config, firing }, Some(Round { config: &own_config, firing: own })))
    }

    fn request(&self, project: Project, event: Event, payload: &Object) -> Result<Request<'_>, Error> {
        let running = &self.options.running;
        let request = running.request(&self.options.sources, self.environment, project, event, payload)?;
        let scope = if self.command.is_some() { LoadScope::Nothing } else { request.scope };
        // The hooks of every event are kept, so that a suite can name those that no case reached.
        Ok(Request { scope, event: None, ..request })
    }

    /// A probe must not send dozens of made-up calls to a server or a model, nor leave processes behind.
    fn switch_off_unprobed(&self, config: &mut Config) {
        for hook in config.dialects.iter_mut().flat_map(|loaded| &mut loaded.files).flat_map(|file| &mut file.hooks) {
            if self.options.probe && hook.off.is_none() && (hook.is_async || hook.command().is_none()) {
                hook.switch_off(NOT_PROBED);
            }
        }
    }

    fn runner(&self, input: &TrialInput) -> Runner {
        Runner::new(self.options.running.deadline.or(input.time_limit).map(|limit| Instant::now() + limit))
    }

    fn engine<'a>(&self, config: &'a Config, runner: &'a Runner, caller: Caller) -> Result<Engine<'a>, Error> {
        let mut engine = self.options.running.engine(config, runner, caller)?;
        engine.options.traces = true;
        // A trial is logged once, whole, however many decisions it is joined from.
        engine.history = Destinations::default();
        Ok(engine)
    }

    /// Joins the rounds' decisions, and logs the result.
    fn finish<'a>(&'a self, input: &TrialInput, through_hookrun: Round<'a>, hosts_own: Option<Round<'a>>) -> Trial<'a> {
        let Round { config, firing } = &through_hookrun;
        let joined = hosts_own.as_ref().map(|own| join(&own.firing.decision, &firing.decision));
        let mut decision = joined.unwrap_or_else(|| firing.decision.clone());
        let host = self.options.host;
        if input.is_logged {
            let logging = &self.options.running.logging;
            let mut destinations = logging.destinations(self.environment, &Policy::default());
            // A variable that is set for the agent must not put made-up or replayed calls into the history.
            if !logging.record || self.options.replay.is_some() {
                destinations.recording = Recording::Off;
            }
            let call = DecidedCall::of(&firing.call, host.map(|host| host.name), &config.project);
            destinations.write(&call, &mut decision);
        }
        Trial { host, is_typed: self.command.is_some(), through_hookrun, hosts_own, decision, reviews: &self.reviews }
    }

    /// The one dialect that `--dialect` names, else that of the typed command's path.
    pub(super) fn named_dialect(&self) -> Option<&'static Dialect> {
        let named =
            if let [name] = self.options.sources.dialect.as_slice() { agent::dialect_named(name) } else { None };
        named.or_else(|| self.command.as_ref()?.dialect)
    }

    /// `None` when no command was typed.
    fn command_dialect(&self, payload: &Object) -> Option<&'static Dialect> {
        self.command.as_ref()?;
        let names_its_event_as_jan_does = payload.has("event") && !payload.has("hook_event_name");
        let by_payload = if names_its_event_as_jan_does { agent::FALLBACK_FOR_TOML } else { agent::FALLBACK };
        Some(self.named_dialect().unwrap_or(by_payload))
    }

    fn add_typed_command(&self, config: &mut Config, input: &TrialInput, event: Event) -> Result<(), Error> {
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
    let sockets = host.gives_sockets();
    let options = engine::Options { sandbox, bare, traces, sockets, as_own_agent: true, ..Default::default() };
    Engine { options, session: None, ..engine }
}
