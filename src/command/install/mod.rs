//! `hookrun install` and `hookrun uninstall`. Choices go into the policy, so that a registration stays as it is.

mod earlier;
mod target;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::{Args, ValueHint};
use earlier::name_of;
use target::{OwnedFiles, Target};

use super::registration::{Edit, OwnProgram, Registration, edits, policy_file};
use super::shared::options::{Format, dialect_names};
use super::shared::output;
use super::shared::output::Exit;
use super::shared::page::{Page, visible_lines};
use super::status::{self, check};
use crate::agent;
use crate::base::document::Document;
use crate::base::files::canonicalize;
use crate::base::model::text::{count, joined_with_and};
use crate::base::model::{Environment, Project};
use crate::contract::ProjectFiles;
use crate::contract::host::Host;
use crate::run::caller::Profile;
use crate::run::load::{Location, Request};
use crate::run::policy::{Choices, Policy, PolicyOwner, approve_in_project, names_dialect};
use crate::run::registered::Place;
use crate::shell::is_listed;

#[derive(Args)]
#[command(after_help = "Examples:\n  hookrun install\n  hookrun install codex gemini --user")]
pub struct InstallArgs {
    #[command(flatten)]
    target: Target,
    /// Deny a tool call or a prompt that some hook did not judge, even because it failed
    #[arg(long, help_heading = IN_POLICY)]
    fail_closed: bool,
    /// Run exactly these agents' hooks
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = dialect_names(), help_heading = IN_POLICY)]
    dialect: Vec<String>,
    /// Enforce Claude Code's ask rules even in an agent that cannot ask, and with any --dialect
    #[arg(long, help_heading = IN_POLICY)]
    permissions: bool,
    /// Keep the calls in your history, for `hookrun log` and `test --replay`
    #[arg(long, help_heading = IN_POLICY)]
    record: bool,
    /// A command that answers `prompt` and `agent` hooks
    #[arg(long, value_name = "COMMAND", help_heading = IN_POLICY)]
    judge: Option<String>,
    /// Run project hooks without approval
    #[arg(long, help_heading = IN_REGISTRATION)]
    trust_project: bool,
    /// A profile that declares more tools or hook files
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = IN_REGISTRATION)]
    profile: Option<PathBuf>,
}

const IN_POLICY: &str = "Written to the policy";
const IN_REGISTRATION: &str = "Written to the registration";

#[derive(Args)]
#[command(after_help = "Example:\n  hookrun uninstall codex")]
pub struct UninstallArgs {
    #[command(flatten)]
    target: Target,
}

/// What is to change in one owner's files.
struct Changes {
    files: OwnedFiles,
    policy: Edit,
    /// For each of the places.
    registrations: Vec<Vec<Edit>>,
}

impl InstallArgs {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let project = Location::at(self.target.project.clone()).project()?;
        // Every file is prepared first, so that a fault in one leaves them all as they were.
        let (mut all, mut warnings) = (Vec::new(), BTreeSet::new());
        for files in self.target.files(&project, environment)? {
            let is_shared = files.owner == PolicyOwner::Project;
            let program = OwnProgram::current(environment, is_shared)?;
            warnings.extend(program.warnings(is_shared));
            if self.profile.is_some() && is_shared {
                warnings.insert("the profile's path on this machine is in a file that the project shares.".into());
            }
            let earlier: Vec<_> = files.places.iter().map(earlier::flags).collect();
            let new_choices = self.choices().or(choices_in_registrations(&earlier, &files));
            let policy = Policy { choices: new_choices.clone().or(files.choices.clone()), ..Policy::default() };
            let mut registrations = Vec::new();
            for (place, flags) in files.places.iter().zip(earlier) {
                self.check_dialects(place)?;
                let request = Request::new(environment, project.clone()).under(policy.clone());
                let registration = Registration::new(place, program.clone(), &self.own_flags(flags)?, request)?;
                registrations.push(edits(place, Some(&registration))?);
            }
            let policy = policy_file::with(&files.policy_path, &files.host_names(), &new_choices)?;
            all.push(Changes { files, policy, registrations });
        }
        if self.target.dry_run {
            return show_dry_run(&all, environment);
        }
        let page = output::page(environment);
        for changes in &all {
            changes.write(&project, environment)?;
            if changes.files.owner == PolicyOwner::Project {
                approve_in_project(Some(&self.choices()), &project, environment)?;
            }
            output::show(&changes.summary(&page, self.target.is_redirected(&changes.files)))?;
        }
        for warning in warnings {
            output::warn(&warning);
        }
        let hosts: Vec<&Host> = all.iter().flat_map(|changes| &changes.files.places).map(|place| place.host).collect();
        output::show(&page.status(&status::report_on(&hosts, &project, environment, Format::Human)?))?;
        Ok(Exit::Success)
    }

    fn choices(&self) -> Choices {
        Choices {
            fail_closed: self.fail_closed.then_some(true),
            dialects: (!self.dialect.is_empty()).then(|| self.dialect.clone()),
            permissions: self.permissions.then_some(true),
            record: self.record.then_some(true),
            judge: self.judge.clone(),
            ..Choices::default()
        }
    }

    /// The flags that no policy has. Those of the registration that is replaced stay.
    fn own_flags(&self, mut flags: Vec<Vec<String>>) -> anyhow::Result<Vec<String>> {
        flags.retain(|flag| is_listed(name_of(flag), earlier::KEPT));
        if self.trust_project && flags.iter().all(|flag| name_of(flag) != "--trust-project") {
            flags.insert(0, vec!["--trust-project".to_owned()]);
        }
        if let Some(named) = &self.profile {
            Profile::read(named)?;
            // A host runs its hooks in all sorts of folders.
            let path = canonicalize(named).with_context(|| format!("cannot find {}", named.display()))?;
            flags.retain(|flag| name_of(flag) != "--profile");
            flags.push(vec!["--profile".to_owned(), path.display().to_string()]);
        }
        Ok(flags.concat())
    }

    /// A project's registration is read only together with the project's own hooks, so it could add nothing to them.
    fn check_dialects(&self, place: &Place) -> anyhow::Result<()> {
        let is_the_hosts = |name: &String| place.host.dialect.is_some_and(|dialect| dialect.name == name);
        if place.owner == PolicyOwner::Project && !self.dialect.is_empty() && self.dialect.iter().all(is_the_hosts) {
            bail!("{} runs its own hooks, so hookrun would have none to run; name other dialects", place.host.title);
        }
        Ok(())
    }
}

/// The flags of the registrations that are replaced, where the policy makes no such choice yet.
fn choices_in_registrations(earlier: &[Vec<Vec<String>>], files: &OwnedFiles) -> Choices {
    let choices_of = |flags: &[Vec<String>]| {
        let Some(fire) = earlier::parsed(flags) else { return Choices::default() };
        fire.running.choices().or(fire.sources.choices(&Environment::default()).unwrap_or_default())
    };
    let mut found = earlier.iter().fold(Choices::default(), |found, flags| found.or(choices_of(flags)));
    // One policy serves them all, so a narrow choice for one host must not take hooks from another.
    let registered = earlier.iter().zip(&files.places).filter(|(_, place)| place.mentions_hookrun());
    let lists: Vec<Vec<String>> = registered.map(|(flags, _)| choices_of(flags).dialects.unwrap_or_default()).collect();
    if lists.iter().any(|list| *list != lists[0]) {
        let named = lists.concat();
        let wanted = agent::DIALECTS.iter().filter(|dialect| dialect.by_default || names_dialect(&named, dialect));
        let adds_any = wanted.clone().any(|dialect| !dialect.by_default);
        found.dialects = adds_any.then(|| wanted.map(|dialect| dialect.name.to_owned()).collect());
    }
    for term in files.choices.terms().iter().filter(|term| term.needs_approval()) {
        found.forget(term.key);
    }
    found
}

impl UninstallArgs {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let project = Location::at(self.target.project.clone()).project()?;
        let mut all = Vec::new();
        for files in self.target.files(&project, environment)? {
            // The user's registration guards other projects too, so it goes only if it is asked for.
            if self.target.is_redirected(&files) && self.target.hosts.is_empty() {
                let names = files.host_names().join(" ");
                output::tell(&format!("To remove your own too, run `hookrun uninstall {names}`."));
                continue;
            }
            let policy = policy_file::without(&files.policy_path, &files.host_names())?;
            let registrations = files.places.iter().map(|place| edits(place, None)).collect::<Result<_, _>>()?;
            all.push(Changes { files, policy, registrations });
        }
        if self.target.dry_run {
            return show_dry_run(&all, environment);
        }
        let page = output::page(environment);
        for changes @ Changes { files, policy, registrations } in &all {
            changes.write(&project, environment)?;
            for edits in registrations {
                match changed_paths(&page, edits) {
                    Some(paths) => output::print(&format!("Removed hookrun from {paths}.\n"))?,
                    None => output::print(&format!("hookrun is not registered in {}.\n", page.path(&edits[0].path)))?,
                }
            }
            if policy.new.is_none() {
                output::print(&format!("Removed the policy {}.\n", page.path(&files.policy_path)))?;
                if files.owner == PolicyOwner::Project {
                    approve_in_project(None, &project, environment)?;
                }
            }
        }
        Ok(Exit::Success)
    }
}

impl Changes {
    /// A host may know an approved hook by its place in the file. The user is told if an edit costs such an approval.
    fn write(&self, project: &Project, environment: &Environment) -> anyhow::Result<()> {
        self.policy.write()?;
        for (Place { host, path, .. }, edits) in self.files.places.iter().zip(&self.registrations) {
            let withheld_before = check::withheld_hooks(host, project, environment);
            edits.iter().try_for_each(Edit::write)?;
            let lost = check::withheld_hooks(host, project, environment).saturating_sub(withheld_before);
            if lost > 0 {
                let (title, hooks, path) = (host.title, count(lost, "other hook"), path.display());
                output::warn(&format!("{title} skips {hooks} in {path} until you approve each again."));
            }
        }
        Ok(())
    }

    fn summary(&self, page: &Page, is_redirected: bool) -> String {
        let Self { files, policy, registrations } = self;
        let is_shared = files.owner == PolicyOwner::Project;
        let mut text = String::new();
        for (Place { host, path, .. }, edits) in files.places.iter().zip(registrations) {
            if is_redirected {
                let why =
                    format!("{} reads no hooks from a project, so this is for you, in every project.", host.title);
                text += &page.paragraph(&why);
            }
            let next_step = if is_shared { host.installer.next_step } else { "" };
            text += &page.paragraph(&match changed_paths(page, edits) {
                Some(paths) => format!("Registered hookrun in {paths}. {next_step}").trim_end().to_owned(),
                None => format!("hookrun is registered in {} already.", page.path(path)),
            });
        }
        if policy.changes_the_file() {
            let advice = if is_shared { "Commit these files." } else { "Restart the agents." };
            text += &page.paragraph(&format!("Wrote the policy {}. {advice}", page.path(&files.policy_path)));
        }
        let misses_subfolders = |place: &&Place| place.host.installer.project_files == ProjectFiles::StartFolder;
        let hosts = files.places.iter().filter(misses_subfolders).map(|place| (place.host.title, place.host.name));
        let (titles, names): (Vec<_>, Vec<_>) = hosts.unzip();
        if is_shared && !names.is_empty() {
            let (titles, names) = (joined_with_and(&titles), names.join(" "));
            text += &page.paragraph(&format!(
                "To guard {titles} when started in a subfolder, also run `hookrun install {names} --user`."
            ));
        }
        text + "\n"
    }
}

fn changed_paths(page: &Page, edits: &[Edit]) -> Option<String> {
    let paths: Vec<String> =
        edits.iter().filter(|edit| edit.changes_the_file()).map(|edit| page.path(&edit.path)).collect();
    (!paths.is_empty()).then(|| joined_with_and(&paths))
}

/// Only the registrations' texts go to stdout, so that one can be piped on.
fn show_dry_run(all: &[Changes], environment: &Environment) -> anyhow::Result<Exit> {
    let page = output::page(environment);
    let show = |edit: &Edit, is_policy: bool| -> anyhow::Result<()> {
        let path = page.path(&edit.path);
        // The rest of the file is the user's own, and may hold secrets.
        match &edit.new.as_ref().map(|text| Document::new(&edit.path, text.as_bytes()).masked_text()) {
            None => output::tell(&format!("{path} would be removed.")),
            // There is no file, and there would be none.
            Some(text) if text.is_empty() => {}
            Some(text) if is_policy => output::tell(&format!("{path} would be:\n{}", text.replace("\r\n", "\n"))),
            Some(text) => {
                output::tell(&format!("{path} would be:"));
                output::print(&visible_lines(&text.replace("\r\n", "\n")))?;
            }
        }
        Ok(())
    };
    for changes in all {
        show(&changes.policy, true)?;
    }
    for edits in all.iter().flat_map(|changes| &changes.registrations) {
        // The place's own file is shown even if it stays as it is.
        show(&edits[0], false)?;
        for edit in edits[1..].iter().filter(|edit| edit.changes_the_file()) {
            show(edit, false)?;
        }
    }
    output::tell("Dry run: nothing was written.");
    Ok(Exit::Success)
}
