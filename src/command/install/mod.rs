//! `hookrun install` and `hookrun uninstall`.

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use clap::{Args, ValueHint};

use super::registration::{Edit, Place, Program, Registration};
use super::shared::options::{Hosted, dialect_names, host_names};
use super::shared::output;
use super::shared::output::Exit;
use super::status::{self, Format};
use crate::base::files::canonicalize;
use crate::base::git::root_for_host;
use crate::base::model::{Environment, Project};
use crate::command::shared::page::{Page, visible_lines};
use crate::command::status::report::Installed;
use crate::contract::host::Host;
use crate::run::load::Location;

#[derive(Args)]
#[command(after_help = "Example:\n  hookrun install codex gemini --fail-closed")]
pub struct Install {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    passed_on: PassedOn,
}

#[derive(Args)]
#[command(after_help = "Example:\n  hookrun uninstall codex")]
pub struct Uninstall {
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
struct Target {
    /// The agents
    #[arg(value_name = "HOST", required = true, value_parser = host_names())]
    hosts: Vec<Hosted>,
    /// Use the user's settings, not the project's
    #[arg(long)]
    user: bool,
    /// The project root [default: the git root above the current folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "user")]
    project: Option<PathBuf>,
    /// Print each file as it would be, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Passed on to every call")]
struct PassedOn {
    /// Deny a tool call or a prompt that some hook could not judge, or when hookrun is missing
    #[arg(long)]
    fail_closed: bool,
    /// Whose hooks to run
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = dialect_names())]
    dialect: Vec<String>,
    /// Run project hooks without approval
    #[arg(long)]
    trust_project: bool,
    /// Let the deny and ask rules in Claude Code's settings vote like hooks
    #[arg(long)]
    permissions: bool,
    /// Keep the calls in your history, for `hookrun log` and `test --replay`
    #[arg(long)]
    record: bool,
    /// A command that answers `prompt` and `agent` hooks
    #[arg(long, value_name = "COMMAND")]
    judge: Option<String>,
    /// A profile that declares more tools or hook files
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    profile: Option<PathBuf>,
}

impl PassedOn {
    fn flags(&self) -> anyhow::Result<Vec<String>> {
        let mut flags = Vec::new();
        if !self.dialect.is_empty() {
            flags.extend(["--dialect".to_owned(), self.dialect.join(",")]);
        }
        let switches = [
            ("--trust-project", self.trust_project),
            ("--fail-closed", self.fail_closed),
            ("--permissions", self.permissions),
            ("--record", self.record),
        ];
        for (flag, is_set) in switches {
            if is_set {
                flags.push(flag.to_owned());
            }
        }
        if let Some(judge) = &self.judge {
            flags.extend(["--judge".to_owned(), judge.clone()]);
        }
        if let Some(profile) = &self.profile {
            // A host runs its hooks in all sorts of folders.
            let path =
                canonicalize(profile).with_context(|| format!("cannot find the profile {}", profile.display()))?;
            flags.extend(["--profile".to_owned(), path.display().to_string()]);
        }
        Ok(flags)
    }
}

impl Install {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let project = self.target.project()?;
        let places = self.target.places(&project, environment)?;
        let program = Program::current(environment, !self.target.user)?;
        let flags = self.passed_on.flags()?;
        let fire: Vec<String> = ["fire".to_owned()].into_iter().chain(flags.clone()).collect();
        let request = status::read_arguments(&fire, &project, environment).map_err(|why| anyhow!(why))?.request;

        // Every file is prepared first, so that a fault in one leaves them all as they were.
        let mut registrations = Vec::new();
        let mut edits = Vec::new();
        for place in &places {
            self.check_dialects(place.host)?;
            let registration = Registration::new(place, program.clone(), &flags, request.clone())?;
            edits.push(place.with(&registration)?);
            registrations.push(registration);
        }
        if self.target.dry_run {
            return show_dry_run(&edits, environment);
        }

        let page = output::page(environment);
        for ((place, registration), edit) in places.iter().zip(&registrations).zip(&edits) {
            edit.write()?;
            let installed = Installed { place, registration, is_new: edit.changes_the_file() };
            output::show(&page.installed(&installed))?;
        }
        output::show(&page.after_installing(&registrations, !self.target.user))?;
        for warning in self.warnings(&program, &edits, &page) {
            output::tell(&format!("hookrun: warning: {warning}"));
        }

        let hosts: Vec<&Host> = places.iter().map(|place| place.host).collect();
        let report = status::report_on(&hosts, &project, environment, Format::Human)?;
        output::show(&page.status(&report))?;
        Ok(Exit::Success)
    }

    fn warnings(&self, program: &Program, edits: &[Edit], page: &Page) -> Vec<String> {
        let is_file_shared = !self.target.user;
        let mut warnings = program.warnings(is_file_shared);
        if self.passed_on.profile.is_some() && is_file_shared {
            warnings.push("the profile's path on this machine is now in a file that the project shares.".to_owned());
        }
        for edit in edits.iter().filter(|edit| edit.drops_fail_closed()) {
            let path = page.path(edit.path());
            warnings.push(format!("the registration in {path} no longer has --fail-closed. Pass it again to keep it."));
        }
        warnings
    }

    /// A project's registration is read only together with the project's own hooks, so it could add nothing to them.
    fn check_dialects(&self, host: &Host) -> anyhow::Result<()> {
        let is_the_hosts = |name: &String| host.dialect.is_some_and(|dialect| dialect.name == name);
        let named = &self.passed_on.dialect;
        if !self.target.user && !named.is_empty() && named.iter().all(is_the_hosts) {
            bail!("{} runs its own hooks, so hookrun would have none to run; name other dialects", host.title);
        }
        Ok(())
    }
}

impl Uninstall {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let places = self.target.places(&self.target.project()?, environment)?;
        let edits = places.iter().map(Place::without_registration).collect::<anyhow::Result<Vec<_>>>()?;
        if self.target.dry_run {
            return show_dry_run(&edits, environment);
        }
        let page = output::page(environment);
        for (place, edit) in places.iter().zip(&edits) {
            edit.write()?;
            let path = page.path(&place.path);
            if edit.changes_the_file() {
                output::print(&format!("Removed hookrun from {path}.\n"))?;
            } else {
                output::print(&format!("hookrun is not registered in {path}.\n"))?;
            }
        }
        Ok(Exit::Success)
    }
}

impl Target {
    fn project(&self) -> anyhow::Result<Project> {
        Ok(Location::at(self.project.clone()).project()?)
    }

    fn places(&self, project: &Project, environment: &Environment) -> anyhow::Result<Vec<Place>> {
        let root = if self.project.is_some() { project.root.clone() } else { root_for_host(&project.start) };
        let mut places: Vec<Place> = Vec::new();
        for Hosted(host) in &self.hosts {
            if places.iter().any(|place| place.host == *host) {
                continue;
            }
            places.push(if self.user { Place::of_user(host, environment)? } else { Place::in_project(host, &root) });
        }
        Ok(places)
    }
}

/// Only the files' texts go to stdout, so that one can be piped on.
fn show_dry_run(edits: &[Edit], environment: &Environment) -> anyhow::Result<Exit> {
    let page = output::page(environment);
    for edit in edits {
        let path = page.path(edit.path());
        match &edit.new {
            None => output::tell(&format!("{path} would be removed.")),
            // There is no file, and there would be none.
            Some(text) if text.is_empty() => {}
            Some(text) => {
                output::tell(&format!("{path} would be:"));
                output::print(&visible_lines(&text.replace("\r\n", "\n")))?;
            }
        }
    }
    output::tell("Dry run: nothing was written.");
    Ok(Exit::Success)
}
