//! Which files `install` and `uninstall` work on.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{Args, ValueHint};

use crate::agent;
use crate::base::files::find_program;
use crate::base::git::root_for_host;
use crate::base::model::text::joined_with_and;
use crate::base::model::{Environment, Project};
use crate::command::shared::options::host_names;
use crate::command::shared::output;
use crate::command::status::check::has_traces;
use crate::contract::host::Host;
use crate::run::policy::{Choices, PolicyOwner};
use crate::run::registered::Place;

#[derive(Args)]
pub struct Target {
    /// The agents [default: the policy's `hosts`, else those that are found on this machine]
    #[arg(value_name = "HOST", value_parser = host_names())]
    pub hosts: Vec<&'static Host>,
    /// Use the user's settings and policy, not the project's
    #[arg(long)]
    user: bool,
    /// Use the machine's settings and policy, which hold for every user
    #[arg(long, conflicts_with = "user")]
    system: bool,
    /// The project root [default: the git root above the current folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with_all = ["user", "system"])]
    pub project: Option<PathBuf>,
    /// Print each file as it would be, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// The files of one owner: a policy, and the registrations that it lists.
pub struct OwnedFiles {
    pub owner: PolicyOwner,
    pub policy_path: PathBuf,
    /// What the policy has now.
    pub choices: Choices,
    pub places: Vec<Place>,
}

impl Target {
    /// The files of the owner that the flags name. Those of the user follow, for the hosts that read no project's.
    pub fn files(&self, project: &Project, environment: &Environment) -> anyhow::Result<Vec<OwnedFiles>> {
        let owner = match (self.system, self.user) {
            (true, _) => PolicyOwner::Machine,
            (_, true) => PolicyOwner::User,
            _ => PolicyOwner::Project,
        };
        let mut all = vec![OwnedFiles::of(owner, project, environment)?];
        let mut hosts = self.hosts.clone();
        if hosts.is_empty() {
            hosts = agent::hosts_named(&all[0].choices.hosts);
        }
        if hosts.is_empty() {
            hosts = found_hosts(owner, project, environment)?;
        }
        let root = if self.project.is_some() { project.root.clone() } else { root_for_host(&project.start) };
        for host in hosts {
            let is_for_user = owner == PolicyOwner::Project && host.installer.project_file.is_none();
            if is_for_user && all.len() == 1 {
                all.push(OwnedFiles::of(PolicyOwner::User, project, environment)?);
            }
            let files = if is_for_user { &mut all[1] } else { &mut all[0] };
            if files.places.iter().all(|place| place.host != host) {
                files.places.push(Place::of(host, files.owner, &root, environment)?);
            }
        }
        all.retain(|files| !files.places.is_empty());
        Ok(all)
    }

    /// Whether these are the user's files, though the flags name the project's.
    pub fn is_redirected(&self, files: &OwnedFiles) -> bool {
        files.owner == PolicyOwner::User && !self.user
    }
}

impl OwnedFiles {
    fn of(owner: PolicyOwner, project: &Project, environment: &Environment) -> anyhow::Result<Self> {
        let no_home = || format!("there is no user's policy: {} is not set", Environment::HOME_VARIABLE);
        let policy_path = owner.path(&project.root, environment).with_context(no_home)?;
        let choices = Choices::read(&policy_path)?.unwrap_or_default();
        Ok(Self { owner, policy_path, choices, places: Vec::new() })
    }

    pub fn host_names(&self) -> Vec<&'static str> {
        self.places.iter().map(|place| place.host.name).collect()
    }
}

/// The agents that have a settings folder here, or a program on `PATH`.
fn found_hosts(owner: PolicyOwner, project: &Project, environment: &Environment) -> anyhow::Result<Vec<&'static Host>> {
    let mut found = Vec::new();
    for host in agent::HOSTS {
        let has_program = find_program(Path::new(host.name), environment, Path::new("/")).is_some();
        let has_a_file = owner != PolicyOwner::Machine || host.installer.system_file.is_some();
        if has_a_file && (has_program || has_traces(host, project, environment)) {
            found.push(*host);
        }
    }
    if found.is_empty() {
        let names: Vec<&str> = agent::HOSTS.iter().map(|host| host.name).collect();
        bail!("no agent was found on this machine; name some of {}", names.join(", "));
    }
    let titles: Vec<&str> = found.iter().map(|host| host.title).collect();
    output::tell(&format!("Found {}.", joined_with_and(&titles)));
    Ok(found)
}
