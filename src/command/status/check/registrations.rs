//! The registrations that a host would run from the start folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::gap::Gaps;
use super::own_hooks::{OwnHooks, OwnRegistration, refused_syntax};
use super::{GapCode, Situation};
use crate::agent;
use crate::base::files::{FileId, canonicalize, find_program};
use crate::base::git::root_for_host;
use crate::base::model::{Environment, Error, Project, Scope, join_relative};
use crate::command::registration::{Place, Program, parse_arguments, plugin_file, scope_flag, text_of};
use crate::contract::host::{Host, HostEvent, Method};
use crate::contract::{ConfigFile, Hook, registered_words};
use crate::run::hosted::own_files::{main_checkout_for, reads_registration_in};
use crate::run::policy::PolicyOwner;

/// The registration of one event in one file.
pub(super) struct FoundEntry {
    pub path: PathBuf,
    pub owner: PolicyOwner,
    pub event: HostEvent,
    /// The program and its arguments.
    pub call: Vec<String>,
    pub timeout: Duration,
    /// The host that `install` wrote it for. This host may run another's registration too.
    pub written_for: &'static Host,
    /// Its command, where the host runs that once, however many of its files have it.
    pub merged_by: Option<String>,
    /// The host would start it. If not, a gap says why.
    pub is_working: bool,
}

pub(super) struct Registrations {
    pub entries: Vec<FoundEntry>,
    /// A registration in a folder above, which the host does not read from here.
    pub unread: Option<PathBuf>,
}

impl FoundEntry {
    /// `hookrun install` or `hookrun uninstall` for its file.
    pub fn command(&self, subcommand: &str) -> String {
        format!("hookrun {subcommand} {}{}", self.written_for.name, scope_flag(self.owner))
    }

    pub fn reinstall(&self) -> String {
        format!("Run `{}` again", self.command("install"))
    }

    /// What keeps its call from guarding this project. It follows "The registration in FILE".
    fn fault_of_call(&self, project: &Project) -> Option<String> {
        let fire = match parse_arguments(&self.call) {
            Ok(fire) => fire,
            Err(why) => return Some(format!("is not one that this hookrun can use: {why}")),
        };
        // The shell may fill in a variable, which cannot be checked here.
        let is_elsewhere = |root: &PathBuf| {
            !root.to_string_lossy().contains('$')
                && canonicalize(&project.start.join(root)).ok().as_ref() != Some(&project.root)
        };
        let is_other_event = |name: &String| {
            agent::host_event(self.written_for, name).is_ok_and(|named| named.event != self.event.event)
        };
        let fault = if fire.running.bare {
            "has --bare, so it runs no hook"
        } else if fire.sources.project.as_ref().is_some_and(is_elsewhere) {
            "has another --project, so it runs none of this one's hooks"
        } else if fire.host.is_none_or(|named| named.0 != self.written_for)
            || fire.event.as_ref().is_some_and(is_other_event)
        {
            "is for another host or event"
        } else {
            return None;
        };
        Some(fault.to_owned())
    }
}

impl Registrations {
    pub fn look_for_programs(&mut self, situation: &Situation, gaps: &mut Gaps, unknown: &mut Vec<String>) {
        let environment = Program::lasting_environment(situation.environment);
        for entry in &mut self.entries {
            let (program, shown) = (&entry.call[0], situation.show(&entry.path));
            if program.contains(['$', '=', '%']) || program.starts_with('~') {
                let doubt = format!("whether the shell finds `{program}`, which {shown} names");
                if !unknown.contains(&doubt) {
                    unknown.push(doubt);
                }
            } else if find_program(Path::new(program), &environment, &situation.project.start).is_none() {
                let message = format!("The registration in {shown} runs `{program}`, which cannot be found");
                gaps.add(
                    GapCode::NotFound,
                    message,
                    format!("Put hookrun on PATH, or run `{}` again", entry.command("install")),
                );
                entry.is_working = false;
            }
        }
    }
}

/// Whether the host seems to be in use here: it has a registration, or a folder of settings.
pub fn has_traces(host: &'static Host, project: &Project, environment: &Environment) -> bool {
    let has_user_folder = (host.installer.user_folder)(environment).is_some_and(|folder| folder.is_dir());
    let has_project_folder =
        |folder: &PathBuf| host.installer.settings_folders.iter().any(|name| join_relative(folder, name).is_dir());
    let for_machine = Place::of(host, PolicyOwner::Machine, &project.root, environment);
    has_user_folder
        || project.folders.iter().any(has_project_folder)
        || for_machine.is_ok_and(|place| place.registered_call().is_some())
}

/// The plugin files that `install` wrote for a host, and that it would load from the start folder.
pub fn plugin_files(host: &'static Host, project: &Project, environment: &Environment) -> Vec<PathBuf> {
    if !matches!(host.installer.method, Method::PluginFile(_)) {
        return Vec::new();
    }
    let is_read =
        |place: &Place| place.owner != PolicyOwner::Project || reads_registration_in(host, &place.base, project);
    let mut paths: Vec<PathBuf> =
        Place::all_of(host, project, environment).into_iter().filter(is_read).map(|place| place.path).collect();
    paths.retain(|path| plugin_file::entries(&text_of(path)).is_some());
    paths.dedup_by_key(|path| FileId::of_path(path));
    paths
}

pub(super) fn find(
    host: &'static Host,
    situation: &Situation,
    own: &OwnHooks,
    gaps: &mut Gaps,
) -> Result<Registrations, Error> {
    let mut finder = Finder { host, situation, gaps, entries: Vec::new() };
    match host.installer.method {
        Method::Settings(_) => finder.add_from_settings(own),
        Method::PluginFile(template) => finder.add_from_plugin_files(template),
    }
    finder.add_borrowed(own)?;
    for entry in &mut finder.entries {
        if let Some(fault) = entry.fault_of_call(situation.project) {
            let message = format!("The registration in {} {fault}", situation.show(&entry.path));
            finder.gaps.add(GapCode::NotRegistered, message, entry.reinstall());
            entry.is_working = false;
        }
    }
    Ok(Registrations { entries: finder.entries, unread: unread_registration(host, situation) })
}

struct Finder<'a> {
    host: &'static Host,
    situation: &'a Situation<'a>,
    gaps: &'a mut Gaps,
    entries: Vec<FoundEntry>,
}

impl Finder<'_> {
    fn add_from_settings(&mut self, own: &OwnHooks) {
        for OwnRegistration { hook, is_working } in &own.registrations {
            let Some(entry) = self.entry_of(hook, self.host) else { continue };
            let is_narrowed = hook.selector.text.as_deref().is_some_and(|matcher| !matches!(matcher, "" | "*" | ".*"));
            if is_narrowed || (hook.is_async && hook.event.can_block()) {
                let path = self.situation.show(&entry.path);
                let message = format!("The registration for {} in {path} is async or has a matcher", entry.event.name);
                self.gaps.add(GapCode::NotRegistered, message, entry.reinstall());
            }
            self.entries.push(FoundEntry { is_working: *is_working, ..entry });
        }
    }

    fn entry_of(&self, hook: &Hook, written_for: &'static Host) -> Option<FoundEntry> {
        let event = agent::host_event(self.host, hook.event.name).ok()?;
        let entry = self.entry(hook.path(), event, registered_words(&hook.command()?.as_typed())?, hook.timeout);
        let owner = match hook.source.scope {
            Scope::Managed => PolicyOwner::Machine,
            Scope::Project => PolicyOwner::Project,
            _ => PolicyOwner::User,
        };
        let merged_by = (written_for == self.host && hook.duplicate_key().is_some()).then(|| hook.handler.describe());
        Some(FoundEntry { owner, written_for, merged_by, ..entry })
    }

    fn entry(&self, path: &Path, event: HostEvent, call: Vec<String>, timeout: Duration) -> FoundEntry {
        let owner =
            if path.starts_with(&self.situation.project.root) { PolicyOwner::Project } else { PolicyOwner::User };
        let path = path.to_owned();
        FoundEntry { path, owner, event, call, timeout, written_for: self.host, merged_by: None, is_working: true }
    }

    fn add_from_plugin_files(&mut self, template: &str) {
        for path in plugin_files(self.host, self.situation.project, self.situation.environment) {
            let text = text_of(&path);
            let is_intact = plugin_file::is_intact(&text, template);
            for (name, written) in plugin_file::entries(&text).unwrap_or_default() {
                let Some(event) = agent::host_event(self.host, &name).ok().filter(|_| !written.command.is_empty())
                else {
                    continue;
                };
                let entry = self.entry(&path, event, written.command, Duration::from_secs(written.timeout));
                if !is_intact {
                    let message = format!("{} is not what `install` writes", self.situation.show(&path));
                    self.gaps.add(GapCode::NotRegistered, message, entry.reinstall());
                }
                self.entries.push(FoundEntry { is_working: is_intact, ..entry });
            }
        }
    }

    /// Adds the registrations in another host's files that this host runs too.
    fn add_borrowed(&mut self, own: &OwnHooks) -> Result<(), Error> {
        let Some(borrowed) = &self.host.borrows else { return Ok(()) };
        let root = root_for_host(&self.situation.project.start);
        let at_root = Project::new(root.clone(), root);
        let config = Situation { project: &at_root, ..*self.situation }.load_own_files(borrowed.from)?;
        let mut are_all_off = false;
        for file in config.selected().flat_map(|loaded| &loaded.files) {
            if !borrowed.runs(&file.source, self.situation.project) {
                continue;
            }
            if let Some(obstacle) = (borrowed.obstacle)(file) {
                let path = self.situation.show(&file.source.path);
                self.gaps.add(GapCode::HooksOff, format!("{path} {}", obstacle.problem), obstacle.help);
                are_all_off |= obstacle.stops_every_file;
            } else if own.are_all_off && !file.hooks.is_empty() {
                let path = self.situation.show(&file.source.path);
                let message =
                    format!("{} skips hooks in {path}, because a setting switches all hooks off", self.host.title);
                self.gaps.add(GapCode::HooksOff, message, "Change that setting");
            } else {
                self.add_borrowed_file(file, borrowed.from);
            }
        }
        if are_all_off {
            for entry in &mut self.entries {
                entry.is_working = false;
            }
        }
        Ok(())
    }

    fn add_borrowed_file(&mut self, file: &ConfigFile, written_for: &'static Host) {
        if let Some(finding) = refused_syntax(self.host, file) {
            // hookrun reads the file's other hooks all the same.
            if file.hooks.iter().any(Hook::is_registration) {
                self.gaps.add_dropped_file(self.host, &finding, self.situation);
            }
            return;
        }
        for hook in file.hooks.iter().filter(|hook| hook.is_registration()) {
            let Some(entry) = self.entry_of(hook, written_for) else { continue };
            // It stands down where the host's own exists.
            let is_own = |own: &FoundEntry| own.written_for == self.host && own.event.event == entry.event.event;
            if !self.entries.iter().any(is_own) {
                self.entries.push(entry);
            }
        }
    }
}

fn unread_registration(host: &'static Host, Situation { project, environment, .. }: &Situation) -> Option<PathBuf> {
    let folders = project.folders.iter().map(PathBuf::as_path);
    let unread =
        folders.filter(|folder| !reads_registration_in(host, folder, project)).chain(main_checkout_for(host, project));
    let mut places = unread.filter_map(|folder| Place::of(host, PolicyOwner::Project, folder, environment).ok());
    places.find(|place| place.registered_call().is_some()).map(|place| place.path)
}
