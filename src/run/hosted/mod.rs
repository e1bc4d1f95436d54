//! One call from a host: from its payload to the decision that it will act on.

mod carry;
mod session;
mod variables;
pub use session::sees_skills;
pub use variables::without_outside_steering;
pub mod own_files;

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::agent;
use crate::base::files::canonicalize;
use crate::base::json::Object;
use crate::base::model::{
    Decision, Environment, Error, ErrorCode, Event, HookOutcome, Notice, Project, RunCode, Scope, Verdict,
};
use crate::contract::host::event::time_for_hooks;
use crate::contract::host::{Ability, Host, HostEvent, Incoming, Particulars, Quirk, Registered};
use crate::contract::registered_words;
use crate::run::engine::plan::{Query, plan};
use crate::run::engine::{Engine, Firing, payload};
use crate::run::load::{Config, LoadScope, Location, Request};
use crate::run::policy::PolicyOwner;
use crate::run::registered::{Place, names_host};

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
        let answer = (self.host.answer)(&self.event, decision);
        if self.host == self.registered_for || self.event.event != Event::PRE_TOOL_USE {
            return answer;
        }
        // A wrong guess of the caller must not lose a deny, so the verdict is there in both forms.
        answer.filled_from(&(self.registered_for.answer)(&self.registered_for.event_for(self.event.event), decision))
    }
}

fn calling_host(named: &'static Host, payload: &Object, environment: &Environment) -> &'static Host {
    let is_calling = |host: &&Host| {
        host.lenders().any(|lender| lender == named)
            && host.borrows.as_ref().is_some_and(|borrowed| (borrowed.is_calling)(payload, environment))
    };
    agent::BORROWERS.iter().copied().find(is_calling).unwrap_or(named)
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
    /// The event whose hooks the host runs by itself. It differs where the host skips its own guards.
    pub event_for_own_hooks: Event,
    /// In the form that callers of `fire` write.
    pub payload: Object,
    pub project: Project,
    /// Whether `install` registers the event.
    pub is_registered: bool,
    /// The folder where the host was started.
    start: PathBuf,
    particulars: Particulars,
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
        let mut recipient = Recipient::of(named, event_name, &payload, environment);
        let host = recipient.host;
        let native = named_event(host, event_name, &payload)?;
        let first_start = start_folder(host, &payload, environment)?;

        let mut incoming = Incoming::new(&native, payload, &first_start, environment);
        if event_name == Some(Event::POST_TOOL_USE_FAILURE.0) {
            incoming.event = Event::POST_TOOL_USE_FAILURE;
        }
        for (own, usual) in host.renamed_keys {
            incoming.rename(own, usual);
        }
        incoming.parse_text_under("tool_input");
        if incoming.has_text("source", "new") {
            incoming.payload.set("source", "startup");
        }
        (host.translate)(&mut incoming);
        let Incoming { event, payload, particulars, .. } = incoming;
        recipient.event.abilities = particulars.abilities.unwrap_or(native.abilities);
        let start = particulars.other_start.as_ref().and_then(|other| canonicalize(other).ok());
        let start = start.unwrap_or_else(|| first_start.clone());

        // The model can move the payload's `cwd`, so the root comes from where the host was started.
        let mut location = payload::location(&payload, root)?;
        location.root.get_or_insert_with(|| Location::root_above(&start));
        location.session_start = Some(start.clone());
        let mut project = location.project()?;
        if start != first_start && root.is_none() {
            Location { cwd: Some(first_start), ..Location::default() }.leave_behind_for(&mut project)?;
        }
        let start = if start.starts_with(&project.root) { start } else { project.root.clone() };
        let is_registered = native.registered != Registered::Never;
        let event_for_own_hooks = if particulars.skips_own_guards { Event(native.name) } else { event };
        Ok(Self { recipient, event, event_for_own_hooks, payload, project, is_registered, start, particulars })
    }

    /// Loads the hooks that hookrun runs: those of the request, without the files that the host runs by itself.
    pub fn load<'a>(&self, mut request: Request<'a>) -> Result<Config<'a>, Error> {
        let Recipient { host, registered_for, .. } = self.recipient;
        if self.particulars.is_skipped || (host != registered_for && self.has_own_registration(&request)?) {
            request.scope = LoadScope::Nothing;
        }
        if host != registered_for {
            request.dialects.extend(registered_for.dialect);
        }
        if self.event_for_own_hooks != self.event {
            request.dialects.retain(|selected| Some(*selected) != host.dialect);
            request.refusing.extend(host.dialect);
            return Config::load(request);
        }
        own_files::load_others(host, &self.start, request)
    }

    /// Loads only the files that the host runs by itself.
    pub fn load_own_files<'a>(&self, request: Request<'a>) -> Result<Config<'a>, Error> {
        own_files::load_own(self.recipient.host, &self.start, request)
    }

    /// Whether the host is sure to run a registration of its own for the event. A borrowed one then stands down.
    fn has_own_registration(&self, request: &Request) -> Result<bool, Error> {
        let Recipient { host, event, .. } = self.recipient;
        let is_sure = |is_the_projects: bool| !is_the_projects || self.is_project_trusted(request);
        if host.dialect.is_none() {
            let places = Place::all_of(host, &request.project, request.environment);
            let mut read = places.iter().filter(|place| own_files::reads_place(place, &request.project));
            return Ok(read.any(|place| place.runs_on(event.name) && is_sure(place.owner == PolicyOwner::Project)));
        }
        let own = own_files::load_sure_hooks(host, &self.start, Request { named: &[], ..request.clone() })?;
        let mut hooks = own.selected().flat_map(|loaded| loaded.hooks());
        Ok(hooks.any(|hook| {
            let words = hook.command().and_then(|command| registered_words(&command.as_typed())).unwrap_or_default();
            let is_for_every_call = hook.selector.text.is_none() && !hook.is_off_in_its_file;
            let is_registered = hook.event.name == event.name && is_for_every_call && names_host(&words, host);
            is_registered && is_sure(hook.source.scope == Scope::Project)
        }))
    }

    /// A host runs a project's files only once the user trusts it. This call shows that, if no other file can have made it.
    fn is_project_trusted(&self, request: &Request) -> bool {
        let Recipient { host, registered_for, .. } = self.recipient;
        let reads_users =
            host == registered_for || host.borrows.as_ref().is_some_and(|borrowed| borrowed.includes_user_file);
        let places = Place::all_of(registered_for, &request.project, request.environment);
        !reads_users
            || places.iter().all(|place| place.owner == PolicyOwner::Project || place.registered_call().is_none())
    }

    /// The hooks that the host is sure to run by itself, if a guard in `config` could be the twin of one.
    pub fn load_possible_twins<'a>(&self, config: &Config<'a>) -> Result<Option<Config<'a>>, Error> {
        let request = config.request();
        let mut refusing = config.running().filter(|loaded| request.lets_refuse(loaded.dialect));
        let has_guards = refusing.any(|loaded| loaded.hooks().any(|hook| hook.can_run() && hook.fires_on(self.event)));
        if !has_guards || self.event_for_own_hooks != self.event {
            return Ok(None);
        }
        own_files::load_sure_hooks(self.recipient.host, &self.start, request.clone()).map(Some)
    }

    /// Runs the hooks. The decision has only what the host can act on.
    pub fn decide<'a>(&self, mut engine: Engine<'a>) -> Result<Firing<'a>, Error> {
        let Recipient { host, event, .. } = self.recipient;
        engine.options.cannot_ask = !event.can(Ability::Ask);
        engine.caller.other_cwds = self.particulars.other_cwds.clone();
        // A guard on a prompt is left to the host only if that is sure to run it.
        if host.borrows.is_some()
            && (self.event != Event::USER_PROMPT_SUBMIT || self.is_project_trusted(engine.config.request()))
        {
            engine.caller.runs_files = own_files::borrowed_files(host, engine.config, self.event);
        }
        let mut firing = engine.decide(self.event, self.payload.clone())?;
        if firing.decision.decision == Verdict::Ask && host.has(Quirk::LosesAsks) && self.event == Event::PRE_TOOL_USE {
            self.deny_if_ask_can_be_lost(engine.config, &mut firing)?;
        }
        let decision = &mut firing.decision;
        let is_guarded = decision.hooks.iter().any(|run| run.outcome != HookOutcome::Async)
            || decision.notices.iter().any(|notice| notice.code == RunCode::MissingInput.to_string());
        if self.particulars.is_cut_short && self.event.is_before_tool() && is_guarded {
            decision.deny(format!("{} shows guards only the start of so large a call. Make smaller ones", host.title));
        }
        carry::fit(host, &event, &firing.call, decision);
        if let Some((wrapper, key)) = &self.particulars.wrapper {
            decision.updated_input = decision.updated_input.take().map(|input| wrapper.clone().with(key, input).into());
        }
        Ok(firing)
    }

    fn deny_if_ask_can_be_lost(&self, config: &Config, firing: &mut Firing) -> Result<(), Error> {
        let own = self.load_own_files(Request { trust_project: true, ..config.request().clone() })?;
        let mut steps = own.selected().flat_map(|loaded| plan(&own, loaded, Query::of(&firing.call, false)).steps);
        if let Some(step) = steps.find(|step| step.matches() && !step.hook.is_async) {
            let (agent, rival) = (self.recipient.host.title, step.hook.place());
            carry::deny_in_place_of_ask(
                &mut firing.decision,
                &format!("In {agent}, {rival} could cancel the question"),
            );
        }
        Ok(())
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
