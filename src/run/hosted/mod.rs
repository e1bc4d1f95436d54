//! One call from a host: from its payload to the decision that it will act on.

mod carry;
mod variables;
pub use variables::without_outside_steering;
pub mod own_files;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use serde::de::IgnoredAny;

use crate::agent;
use crate::agent::HOSTS;
use crate::base::document::Document;
use crate::base::files::canonicalize;
use crate::base::json::Object;
use crate::base::model::{Decision, Environment, Error, ErrorCode, Event, Notice, Project};
use crate::contract::host::event::time_for_hooks;
use crate::contract::host::{Ability, Host, HostEvent, Incoming, Registered};
use crate::contract::output::NESTED;
use crate::run::engine::{Engine, Firing, payload};
use crate::run::load::{Config, LoadScope, Location, Request};

/// Who waits for the answer, and to which event. This much is known even when the call cannot be read.
#[derive(Clone, Copy)]
pub struct Recipient {
    /// The agent that is calling.
    pub host: &'static Host,
    pub event: HostEvent,
    /// The host that `--host` names. It differs from `host` when that runs this one's files too.
    registered_for: &'static Host,
}

impl Recipient {
    /// An event that is missing or unknown is answered as the gate before a tool, which is the safe guess.
    pub fn of(named: &'static Host, event_name: Option<&str>, payload: &Object, environment: &Environment) -> Self {
        let host = calling_host(named, payload, environment);
        let event = named_event(host, event_name, payload).unwrap_or_else(|_| host.event_for(Event::PRE_TOOL_USE));
        Self { host, event, registered_for: named }
    }

    /// How long the hooks may take under the timeout that `install` writes by default.
    pub fn time_for_hooks(&self) -> Duration {
        if self.host == self.registered_for {
            time_for_hooks(self.event.limit)
        } else {
            time_for_hooks(self.registered_for.event_for(self.event.event).limit)
        }
    }

    /// The decision when hookrun itself has failed: a deny on a gate, and a notice elsewhere.
    pub fn failure(&self, error: &Error) -> Decision {
        let mut decision = Decision::new(self.event.event);
        if self.event.event.is_gate() {
            decision.deny(format!("hookrun could not run the hooks, so the call is denied: {error}"));
        } else {
            decision.notices.push(Notice::new(error.code, format!("no hooks ran: {error}"), Path::new("")));
        }
        decision
    }

    pub fn answer(&self, decision: &Decision) -> Object {
        let mut answer = (self.host.answer)(&self.event, decision);
        // These hosts read Claude Code's form of a verdict too, and a wrong guess of the caller must not lose a deny.
        if self.host != self.registered_for && self.event.event == Event::PRE_TOOL_USE {
            let event = self.registered_for.event_for(self.event.event);
            if let Some(nested) = (self.registered_for.answer)(&event, decision).remove(NESTED) {
                answer.set(NESTED, nested);
            }
        }
        answer
    }
}

fn calling_host(named: &'static Host, payload: &Object, environment: &Environment) -> &'static Host {
    for host in HOSTS {
        if let Some(borrowed) = &host.borrows
            && borrowed.from == named
            && (borrowed.is_calling)(payload, environment)
        {
            return host;
        }
    }
    named
}

fn named_event(host: &Host, argument: Option<&str>, payload: &Object) -> Result<HostEvent, Error> {
    let Some(name) = payload::event_name(payload, argument) else {
        let example = host.event_for(Event::PRE_TOOL_USE).name;
        let message = format!("no event: name one, such as {example}, or give the payload a `hook_event_name`");
        return Err(ErrorCode::Event.because(message));
    };
    agent::host_event(host, &name)
}

pub struct HostCall {
    pub recipient: Recipient,
    /// The event whose hooks run.
    pub event: Event,
    /// In the form that callers of `fire` write.
    pub payload: Object,
    pub project: Project,
    /// Whether `install` registers the event.
    pub is_registered: bool,
    /// The folder where the host was started.
    start: PathBuf,
    is_skipped: bool,
}

impl HostCall {
    /// Reads a payload in the host's form, or in that of `fire`. `root` is the value of `--project`.
    pub fn read(
        named: &'static Host,
        event_name: Option<&str>,
        payload: Object,
        root: Option<&Path>,
        environment: &Environment,
    ) -> Result<Self, Error> {
        let recipient = Recipient::of(named, event_name, &payload, environment);
        let host = recipient.host;
        let native = named_event(host, event_name, &payload)?;
        let start = start_folder(host, &payload, environment)?;

        let mut incoming = Incoming {
            native_name: native.name,
            event: native.event,
            payload,
            start: &start,
            environment,
            is_skipped: false,
        };
        if event_name == Some(Event::POST_TOOL_USE_FAILURE.0) {
            incoming.event = Event::POST_TOOL_USE_FAILURE;
        }
        (host.translate)(&mut incoming).map_err(|why| ErrorCode::Payload.because(why))?;
        let Incoming { event, payload, is_skipped, .. } = incoming;

        // The model can move the payload's `cwd`, so the root comes from where the host was started.
        let mut location = payload::location(&payload, root)?;
        location.root.get_or_insert_with(|| Location::root_above(&start));
        location.session_start = Some(start.clone());
        let project = location.project()?;
        let start = if start.starts_with(&project.root) { start } else { project.root.clone() };
        let is_registered = native.registered != Registered::Never;
        Ok(Self { recipient, event, payload, project, is_registered, start, is_skipped })
    }

    /// Loads the hooks that hookrun runs: those of the request, without the files that the host runs by itself.
    pub fn load<'a>(&self, mut request: Request<'a>) -> Result<Config<'a>, Error> {
        if self.is_skipped {
            request.scope = LoadScope::Nothing;
        }
        let Recipient { host, registered_for, .. } = self.recipient;
        if host != registered_for {
            request.dialects.extend(registered_for.dialect);
        }
        own_files::load_others(host, &self.start, request)
    }

    /// Loads only the files that the host runs by itself.
    pub fn load_own_files<'a>(&self, request: Request<'a>) -> Result<Config<'a>, Error> {
        own_files::load_own(self.recipient.host, &self.start, request)
    }

    /// The hooks that the host is sure to run by itself, if a guard in `config` could be the twin of one.
    pub fn load_possible_twins<'a>(&self, config: &Config<'a>) -> Result<Option<Config<'a>>, Error> {
        let request = config.request();
        let mut refusing = config.running().filter(|loaded| request.lets_refuse(loaded.dialect));
        if !refusing.any(|loaded| loaded.hooks().any(|hook| hook.can_run() && hook.fires_on(self.event))) {
            return Ok(None);
        }
        let mut own = self.load_own_files(Request { trust_project: true, ..request.clone() })?;
        for file in own.dialects.iter_mut().flat_map(|loaded| &mut loaded.files) {
            let mut withheld = (self.recipient.host.withheld)(file, config.environment).into_iter();
            // The host may drop a file for any fault, and for a comment.
            let is_strict_json = |document: &Rc<Document>| serde_json::from_str::<IgnoredAny>(&document.text).is_ok();
            let is_sound = file.findings.iter().all(|finding| finding.loss.is_none())
                && file.document.as_ref().is_some_and(|document| document.is_toml() || is_strict_json(document));
            file.hooks.retain(|_| withheld.next().flatten().is_none() && is_sound);
        }
        Ok(Some(own))
    }

    /// Runs the hooks. The decision has only what the host can act on.
    pub fn decide<'a>(&self, mut engine: Engine<'a>) -> Result<Firing<'a>, Error> {
        engine.options.cannot_ask = !self.recipient.event.can(Ability::Ask);
        let mut firing = engine.decide(self.event, self.payload.clone())?;
        carry::fit(self.recipient.host, &self.recipient.event, &firing.call, &mut firing.decision);
        Ok(firing)
    }
}

fn start_folder(host: &Host, payload: &Object, environment: &Environment) -> Result<PathBuf, Error> {
    if let Some(named) = (host.start_folder)(payload, environment)
        && let Ok(folder) = canonicalize(&named)
    {
        return Ok(folder);
    }
    canonicalize(Path::new("."))
        .map_err(|error| ErrorCode::Io.because(format!("cannot find the folder where {} runs: {error}", host.title)))
}
