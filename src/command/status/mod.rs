//! `hookrun status`: if an agent is started in this folder, does every hook hold?

pub mod check;
pub mod report;

use std::path::{Path, PathBuf};

use check::{Arguments, Report, Situation};
use clap::{Args, Parser, ValueHint};

pub use super::shared::options::Format;
use super::shared::options::{Hosted, host_names};
use super::shared::output;
use super::shared::output::Exit;
use super::{Cli, Command};
use crate::agent;
use crate::base::model::{Environment, Project};
use crate::contract::host::Host;
use crate::run::load::Location;

#[derive(Args)]
#[command(
    after_help = "Exit codes:\n  0 every hook holds, 1 there is a gap\n\nExample:\n  hookrun status claude codex"
)]
pub struct Status {
    /// The agents [default: each that has a registration or a settings folder]
    #[arg(value_name = "HOST", value_parser = host_names())]
    hosts: Vec<Hosted>,
    /// The project root [default: the git root above the current folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    project: Option<PathBuf>,
    /// `json` is for programs
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

impl Status {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let project = Location::at(self.project.clone()).project()?;
        let mut hosts: Vec<&Host> = self.hosts.iter().map(|hosted| hosted.0).collect();
        if hosts.is_empty() {
            hosts.extend(agent::HOSTS.iter().filter(|host| check::has_traces(host, &project, environment)));
        }
        let report = report_on(&hosts, &project, environment, self.format)?;
        match self.format {
            Format::Human => output::show(&output::page(environment).status(&report))?,
            Format::Json => output::print_json(&report)?,
        }
        Ok(Exit::failure_if(report.agents.iter().any(|agent| !agent.holds)))
    }
}

pub fn report_on(
    hosts: &[&'static Host],
    project: &Project,
    environment: &Environment,
    format: Format,
) -> anyhow::Result<Report> {
    let page = output::page(environment);
    let show_path = |path: &Path| match format {
        Format::Human => page.path_from(path, project),
        Format::Json => path.display().to_string(),
    };
    let situation = Situation { environment, project, read_arguments, show_path: &show_path };
    let mut agents = Vec::new();
    for host in hosts {
        agents.push(check::of(host, &situation)?);
    }
    Ok(Report::new(agents))
}

/// Reads a registration's arguments, from `fire` on, as `fire` itself would.
pub fn read_arguments<'a>(
    words: &[String],
    project: &Project,
    environment: &'a Environment,
) -> Result<Arguments<'a>, String> {
    let words = ["hookrun"].into_iter().chain(words.iter().map(String::as_str));
    let cli = Cli::try_parse_from(words).map_err(|usage| super::fire::host::first_line(&usage))?;
    let Command::Fire(fire) = cli.command else { return Err("it does not run `fire`".into()) };
    // The request borrows from the arguments, and the command is about to end.
    let fire = Box::leak(Box::new(fire));
    let request = fire.sources.request(environment, project.clone()).map_err(|error| error.message)?;
    Ok(Arguments { request, deadline: fire.running.deadline })
}
