//! `hookrun status`: if an agent is started in this folder, does every hook hold?

pub mod check;
pub mod report;

use std::path::{Path, PathBuf};

use anyhow::bail;
use check::{Report, Situation};
use clap::{Args, ValueEnum, ValueHint};

use super::shared::options::{Format, host_names};
use super::shared::output;
use super::shared::output::Exit;
use crate::agent;
use crate::base::model::{Environment, ErrorCode, OUTPUT_VERSION, Project};
use crate::contract::host::Host;
use crate::run::load::Location;
use crate::run::policy::{Choices, PolicyOwner};

#[derive(Args)]
#[command(
    after_help = "Exit codes:\n  0 every hook is enforced, 1 there is a gap\n\nExamples:\n  hookrun status\n  hookrun status --scope project"
)]
pub struct StatusArgs {
    /// The agents [default: each that a policy lists, or that has a registration or a settings folder]
    #[arg(value_name = "HOST", value_parser = host_names())]
    hosts: Vec<&'static Host>,
    /// The project root [default: the git root above the current folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    project: Option<PathBuf>,
    /// `project` is for CI: it checks only that each host of the policy is registered in the repository
    #[arg(long, value_enum, default_value_t)]
    scope: Extent,
    /// `json` is for programs
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Extent {
    #[default]
    All,
    Project,
}

impl StatusArgs {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let project = Location::at(self.project.clone()).project()?;
        let report = match self.scope {
            Extent::Project => self.report_on_repository(&project, environment)?,
            Extent::All if !self.hosts.is_empty() => report_on(&self.hosts, &project, environment, self.format)?,
            Extent::All => {
                let listed = check::listed_hosts(&project, environment);
                let mut in_use = agent::HOSTS.to_vec();
                in_use.retain(|host| listed.contains(host) || check::has_traces(host, &project, environment));
                report_on(&in_use, &project, environment, self.format)?
            }
        };
        match self.format {
            Format::Human => output::show(&output::page(environment).status(&report))?,
            Format::Json => output::print_json(&report)?,
        }
        Ok(Exit::failure_if(report.agents.iter().any(|agent| !agent.holds)))
    }

    fn report_on_repository(&self, project: &Project, environment: &Environment) -> anyhow::Result<Report> {
        let policy_path = project.root.join(PolicyOwner::PROJECT_FILE);
        let choices = Choices::read(&policy_path)?.unwrap_or_default();
        let hosts = if self.hosts.is_empty() { agent::hosts_named(&choices.hosts) } else { self.hosts.clone() };
        if hosts.is_empty() {
            let message =
                format!("{} lists no host, so there is nothing to check; run `hookrun install`", policy_path.display());
            bail!(ErrorCode::Config.because(message));
        }
        // No file can be below the policy's, so this machine's own files stay out.
        let bare: Environment =
            [Environment::HOME_VARIABLE, "HOOKRUN_SYSTEM_ROOT"].map(|name| (name, &policy_path)).into_iter().collect();
        let at_root = Project::new(project.root.clone(), project.root.clone());
        let show_path = shown_path(project, environment, self.format);
        let situation =
            Situation { environment: &bare, project: &at_root, has_approvals: false, show_path: &show_path };
        let agents: Result<Vec<_>, _> = hosts.into_iter().map(|host| check::in_repository(host, &situation)).collect();
        Ok(Report { version: OUTPUT_VERSION, agents: agents? })
    }
}

pub fn report_on(
    hosts: &[&'static Host],
    project: &Project,
    environment: &Environment,
    format: Format,
) -> anyhow::Result<Report> {
    let situation =
        Situation { environment, project, has_approvals: true, show_path: &shown_path(project, environment, format) };
    let agents: Result<Vec<_>, _> = hosts.iter().map(|host| check::of(host, &situation)).collect();
    Ok(Report { version: OUTPUT_VERSION, agents: agents? })
}

fn shown_path(project: &Project, environment: &Environment, format: Format) -> impl Fn(&Path) -> String {
    let page = output::page(environment);
    move |path| match format {
        Format::Human => page.path_from(path, project),
        Format::Json => path.display().to_string(),
    }
}
