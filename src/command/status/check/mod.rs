//! Whether every hook holds in a host that is started in some folder. Nothing here runs a hook.

mod dead_guards;
mod gap;
mod left_out;
mod other_hooks;
mod own_hooks;
mod registrations;

use std::path::Path;

use gap::Gaps;
pub use gap::{Gap, GapCode};
use jiff::Timestamp;
pub use own_hooks::withheld_hooks;
pub use registrations::{has_traces, registered_files};
use schemars::JsonSchema;
use serde::Serialize;

use crate::agent;
use crate::base::model::{Environment, Error, ErrorCode, Project, Scope};
use crate::command::fire::FireArgs;
use crate::command::shared::hook_address::HookAddress;
use crate::contract::Hook;
use crate::contract::host::{Host, HostEvent, Registered};
use crate::run::history::last_call;
use crate::run::hosted::{own_files, without_outside_steering};
use crate::run::load::{Config, LoadScope, Request};
use crate::run::policy::{Choices, PolicyOwner};

/// What `status` prints.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "Status")]
pub struct Report {
    pub version: u32,
    pub agents: Vec<Agent>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Agent {
    /// The host's name, as `install` takes it.
    pub name: &'static str,
    /// True exactly when `gaps` is empty.
    pub holds: bool,
    pub gaps: Vec<Gap>,
    /// What hookrun cannot see, such as a trust dialog. These are no gaps.
    pub unknown: Vec<String>,
    /// What is left out by a choice, such as a hook that was skipped. These are no gaps either.
    pub notes: Vec<String>,
    /// When it last called hookrun in this project, to the minute. It is null if it never has.
    #[schemars(with = "Option<String>")]
    pub last_call: Option<Timestamp>,
    #[serde(skip)]
    pub title: &'static str,
    /// How many hooks run here. `None` when only the repository was checked.
    #[serde(skip)]
    pub running_hooks: Option<usize>,
    /// The program and the arguments of each registration that it reads from here.
    #[serde(skip)]
    pub registered_calls: Vec<Vec<String>>,
}

impl Agent {
    fn new(host: &'static Host, gaps: Gaps) -> Self {
        let gaps = gaps.into_list();
        Self { name: host.name, title: host.title, holds: gaps.is_empty(), gaps, ..Self::default() }
    }
}

/// Where the question is asked.
pub struct Situation<'a> {
    pub environment: &'a Environment,
    /// Its `start` is the folder where the host would be started.
    pub project: &'a Project,
    /// False when only the repository is checked, which has nobody's approvals.
    pub has_approvals: bool,
    /// Writes a path for a message.
    pub show_path: &'a dyn Fn(&Path) -> String,
}

impl<'a> Situation<'a> {
    /// What `fire --host` would load with these arguments, together with what is off or not selected.
    fn load_for(&self, host: &Host, request: Request<'a>) -> Result<Config<'a>, Error> {
        own_files::load_others(host, &self.project.start, Request { scope: LoadScope::Everything, ..request })
    }

    /// The host needs no approval of hookrun's for its own files.
    fn load_own_files(&self, host: &Host) -> Result<Config<'a>, Error> {
        let request = Request::new(self.environment, self.project.clone());
        let request = Request { trust_project: true, scope: LoadScope::Thorough, ..request };
        own_files::load_own(host, &self.project.start, request)
    }

    /// What a registration with this call loads. An error says what is wrong with its arguments.
    fn request_of(&self, call: &[String]) -> Result<Request<'a>, Error> {
        let fire = FireArgs::of_registration(call).map_err(|why| ErrorCode::Config.because(why))?;
        fire.running.request_for_any_event(&fire.sources, self.environment, self.project.clone())
    }

    fn show(&self, path: &Path) -> String {
        (self.show_path)(path)
    }
}

/// The hosts that any policy lists.
pub fn listed_hosts(project: &Project, environment: &Environment) -> Vec<&'static Host> {
    let mut hosts = Vec::new();
    for owner in [PolicyOwner::Project, PolicyOwner::User, PolicyOwner::Machine] {
        let choices = owner.path(&project.root, environment).and_then(|path| Choices::read(&path).ok()?);
        hosts.extend(agent::hosts_named(&choices.unwrap_or_default().hosts));
    }
    hosts
}

pub fn of(host: &'static Host, situation: &Situation) -> Result<Agent, Error> {
    let environment = &without_outside_steering(host, situation.environment);
    let situation = &Situation { environment, ..*situation };
    let mut gaps = Gaps::default();
    let mut unknown: Vec<String> = host.unseen.iter().map(|text| (*text).to_owned()).collect();
    let own_files = situation.load_own_files(host)?;
    let own = own_hooks::check(host, situation, &own_files, &mut gaps);
    let mut registrations = registrations::find(host, situation, &own, &mut gaps)?;
    registrations.look_for_programs(situation, &mut gaps, &mut unknown);
    let others = other_hooks::check(host, situation, &registrations, &mut gaps)?;
    for skill in &others.skills {
        unknown.push(format!("whether it uses the skill '{skill}', whose hooks hookrun does not run there"));
    }
    let mut notes = others.notes();
    if !registrations.entries.is_empty() {
        notes.extend(host.notes.iter().map(|note| (*note).to_owned()));
        own_hooks::check_approvals(host, situation, &mut gaps)?;
    }
    left_out::check_main_checkout(situation, &mut gaps)?;
    let is_run = |hook: &Hook| [&own.running, &others.running].iter().any(|run| run.contains(&HookAddress::of(hook)));
    let dead = dead_guards::check(host, situation, &is_run, &mut gaps)?;
    Ok(Agent {
        unknown,
        notes,
        last_call: last_call(host.name, &situation.project.root, environment),
        running_hooks: Some((own.running.len() + others.running.len()).saturating_sub(dead)),
        registered_calls: registrations.entries.into_iter().map(|entry| entry.call).collect(),
        ..Agent::new(host, gaps)
    })
}

/// Whether the repository itself registers hookrun for every event. `situation` must lead to none of this machine's files.
pub fn in_repository(host: &'static Host, situation: &Situation) -> Result<Agent, Error> {
    let mut gaps = Gaps::default();
    let Some(project_file) = host.installer.project_file else {
        let notes = vec!["It reads no hooks from a project, so each user must run `hookrun install`".to_owned()];
        return Ok(Agent { notes, ..Agent::new(host, gaps) });
    };
    let mut own_files = situation.load_own_files(host)?;
    own_files.leave_to_host(|source| source.scope != Scope::Project || source.is_personal());
    let own = own_hooks::check(host, situation, &own_files, &mut gaps);
    let registrations = registrations::find(host, situation, &own, &mut gaps)?;
    let has_entry = |event: &HostEvent| {
        registrations.entries.iter().any(|entry| entry.written_for == host && entry.event.name == event.name)
    };
    let mut missing = host.events.iter().filter(|event| event.registered == Registered::Always && !has_entry(event));
    if let Some(event) = missing.next() {
        let which = if registrations.entries.is_empty() { String::new() } else { format!(" for {}", event.name) };
        let message = format!("{project_file} does not register hookrun{which}");
        gaps.add(GapCode::NotRegistered, message, "Run `hookrun install`, and commit the result");
    }
    let is_shared = |hook: &Hook| hook.can_run() && hook.source.scope == Scope::Project && !hook.source.is_personal();
    dead_guards::check(host, situation, &is_shared, &mut gaps)?;
    Ok(Agent::new(host, gaps))
}
