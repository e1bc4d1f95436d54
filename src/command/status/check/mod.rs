//! Whether every hook holds in a host that is started in some folder. Nothing here runs a hook.

mod gap;
mod other_hooks;
mod own_hooks;
mod registrations;

use std::path::Path;
use std::time::Duration;

use gap::Gaps;
pub use gap::{Gap, GapCode};
pub use registrations::{has_traces, plugin_files};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::model::{Environment, Error, OUTPUT_VERSION, Project};
use crate::contract::host::Host;
use crate::run::hosted::own_files;
use crate::run::load::{Config, LoadScope, Request};

/// What `status` prints.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "Status")]
pub struct Report {
    pub version: u32,
    pub agents: Vec<Agent>,
}

impl Report {
    pub fn new(agents: Vec<Agent>) -> Self {
        Self { version: OUTPUT_VERSION, agents }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Agent {
    /// The host's name, as `install` takes it.
    pub name: &'static str,
    /// True exactly when `gaps` is empty.
    pub holds: bool,
    pub gaps: Vec<Gap>,
    /// What hookrun cannot see, such as a trust dialog. These are no gaps.
    pub unknown: Vec<String>,
    #[serde(skip)]
    pub title: &'static str,
    /// How many hooks run here.
    #[serde(skip)]
    pub running_hooks: usize,
    /// The dialects that have hooks here, and that no registration selects.
    #[serde(skip)]
    pub unselected: Vec<&'static str>,
    /// The arguments, from `fire` on, of each registration that it reads from here.
    #[serde(skip)]
    pub registered_arguments: Vec<Vec<String>>,
}

/// Where the question is asked.
pub struct Situation<'a> {
    pub environment: &'a Environment,
    /// Its `start` is the folder where the host would be started.
    pub project: &'a Project,
    /// Reads a registration's arguments, from `fire` on. An error says what is wrong with them.
    pub read_arguments: ReadArguments,
    /// Writes a path for a message.
    pub show_path: &'a dyn Fn(&Path) -> String,
}

pub type ReadArguments = for<'a> fn(&[String], &Project, &'a Environment) -> Result<Arguments<'a>, String>;

/// What a registration's arguments ask for.
pub struct Arguments<'a> {
    pub request: Request<'a>,
    pub deadline: Option<Duration>,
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

    fn read(&self, arguments: &[String]) -> Result<Arguments<'a>, String> {
        (self.read_arguments)(arguments, self.project, self.environment)
    }

    fn show(&self, path: &Path) -> String {
        (self.show_path)(path)
    }
}

pub fn of(host: &'static Host, situation: &Situation) -> Result<Agent, Error> {
    let mut gaps = Gaps::default();
    let mut unknown: Vec<String> = host.unseen.iter().map(|text| (*text).to_owned()).collect();
    let own_files = situation.load_own_files(host)?;
    let own = own_hooks::check(host, situation, &own_files, &mut gaps);
    let registrations = registrations::find(host, situation, &own, &mut gaps, &mut unknown)?;

    let mut others = other_hooks::Check::new(host, situation, &registrations, &mut gaps);
    others.run()?;
    let running_hooks = own.running + others.running_hooks;
    let unselected = others.unselected;
    for skill in others.skills {
        unknown.push(format!("whether it uses the skill '{skill}', whose hooks hookrun does not run there"));
    }

    let gaps = gaps.into_list();
    let registered_arguments = registrations.entries.into_iter().map(|entry| entry.arguments).collect();
    Ok(Agent {
        name: host.name,
        holds: gaps.is_empty(),
        gaps,
        unknown,
        title: host.title,
        running_hooks,
        unselected,
        registered_arguments,
    })
}
