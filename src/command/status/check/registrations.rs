//! The registrations that a host would run from the start folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::gap::Gaps;
use super::own_hooks::{OwnHooks, OwnRegistration, refused_syntax};
use super::{GapCode, Situation};
use crate::agent;
use crate::base::files::{canonicalize, find_program};
use crate::base::git::root_for_host;
use crate::base::model::{Environment, Error, Project, Scope, join_relative};
use crate::command::fire::FireArgs;
use crate::command::registration::{OwnProgram, plugin_file};
use crate::contract::host::{Borrowed, Host, HostEvent, Method, Obstacle, Quirk};
use crate::contract::{ConfigFile, Hook, registered_words};
use crate::run::hosted::own_files::{main_checkout_for, reads_place};
use crate::run::policy::PolicyOwner;
use crate::run::registered::{Place, WrittenEntry, entries, obstacle};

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
        let flag = match self.owner {
            PolicyOwner::Project => "",
            PolicyOwner::User => " --user",
            PolicyOwner::Machine => " --system",
        };
        format!("hookrun {subcommand} {}{flag}", self.written_for.name)
    }

    pub fn reinstall(&self) -> String {
        format!("Run `{}` again", self.command("install"))
    }

    /// What keeps its call from guarding this project. It follows "The registration in FILE".
    fn fault_of_call(&self, project: &Project) -> Option<String> {
        let fire = match FireArgs::of_registration(&self.call) {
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
        } else if fire.host != Some(self.written_for) || fire.event.as_ref().is_some_and(is_other_event) {
            "is for another host or event"
        } else {
            return None;
        };
        Some(fault.to_owned())
    }
}

impl Registrations {
    pub fn look_for_programs(&mut self, situation: &Situation, gaps: &mut Gaps, unknown: &mut Vec<String>) {
        let environment = OwnProgram::lasting_environment(situation.environment);
        for entry in &mut self.entries {
            let (program, shown) = (&entry.call[0], situation.show(&entry.path));
            if program.contains(['$', '=', '%']) || program.starts_with('~') {
                let doubt = format!("whether the shell finds `{program}`, which {shown} names");
                if !unknown.contains(&doubt) {
                    unknown.push(doubt);
                }
            } else if find_program(Path::new(program), &environment, &situation.project.start).is_none() {
                let message = format!("The registration in {shown} runs `{program}`, which cannot be found");
                let help = format!("Put hookrun on PATH, or run `{}` again", entry.command("install"));
                gaps.add(GapCode::NotFound, message, help);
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

/// The files with a registration that a host would load from the start folder.
pub fn registered_files(host: &'static Host, project: &Project, environment: &Environment) -> Vec<PathBuf> {
    let files = read_places(host, project, environment).into_iter().flat_map(|place| place.files());
    files.filter(|file| !entries(file).is_empty()).map(|file| file.document.path.clone()).collect()
}

fn read_places(host: &'static Host, project: &Project, environment: &Environment) -> Vec<Place> {
    let mut places = Place::all_of(host, project, environment);
    places.retain(|place| reads_place(place, project));
    places.dedup_by_key(|place| canonicalize(&place.path).unwrap_or_else(|_| place.path.clone()));
    places
}

pub(super) fn find(
    host: &'static Host,
    situation: &Situation,
    own: &OwnHooks,
    gaps: &mut Gaps,
) -> Result<Registrations, Error> {
    let mut finder = Finder { host, situation, gaps, entries: Vec::new(), are_all_off: false };
    if host.dialect.is_some() {
        finder.add_from_own_hooks(own);
    } else {
        finder.add_from_places();
    }
    finder.add_borrowed(own)?;
    for entry in &mut finder.entries {
        entry.is_working &= !finder.are_all_off;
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
    are_all_off: bool,
}

impl Finder<'_> {
    fn add_from_own_hooks(&mut self, own: &OwnHooks) {
        for OwnRegistration { hook, is_working } in &own.registrations {
            let Some(entry) = self.entry_of(hook, self.host) else { continue };
            let is_narrowed = narrows(hook.selector.text.as_deref()) || (hook.is_async && hook.event.can_block());
            self.add(FoundEntry { is_working: *is_working, ..entry }, is_narrowed);
        }
    }

    fn add(&mut self, entry: FoundEntry, is_narrowed: bool) {
        if is_narrowed {
            let path = self.situation.show(&entry.path);
            let message = format!("The registration for {} in {path} is async or has a matcher", entry.event.name);
            self.gaps.add(GapCode::NotRegistered, message, entry.reinstall());
        }
        self.entries.push(entry);
    }

    fn entry_of(&self, hook: &Hook, written_for: &'static Host) -> Option<FoundEntry> {
        let event = agent::host_event(self.host, hook.event.name).ok()?;
        let call = registered_words(&hook.command()?.as_typed())?;
        let owner = match hook.source.scope {
            Scope::Managed => PolicyOwner::Machine,
            Scope::Project => PolicyOwner::Project,
            _ => PolicyOwner::User,
        };
        let merged_by = (written_for == self.host && hook.duplicate_key().is_some()).then(|| hook.handler.describe());
        let (path, timeout) = (hook.path().to_owned(), hook.timeout);
        Some(FoundEntry { path, owner, event, call, timeout, written_for, merged_by, is_working: true })
    }

    /// For a host whose files no dialect reads.
    fn add_from_places(&mut self) {
        let Self { host, situation, .. } = *self;
        let places = read_places(host, situation.project, situation.environment);
        if !places.iter().any(Place::mentions_hookrun) {
            return;
        }
        if let Some((path, obstacle)) = (host.machine_obstacle)(situation.environment) {
            self.add_obstacle(&path, &obstacle);
        }
        for place in &places {
            for file in place.files() {
                let path = &file.document.path;
                let obstacle = obstacle(host, &file);
                if let Some(obstacle) = &obstacle {
                    self.add_obstacle(path, obstacle);
                }
                let is_intact = match &host.installer.method {
                    Method::PluginFile(template) => {
                        plugin_file::is_intact(&file.document.text, template)
                            && template.manifest.is_none_or(|(name, _)| path.with_file_name(name).exists())
                    }
                    Method::Settings(_) => true,
                };
                for (name, WrittenEntry { command, timeout, matcher }) in entries(&file) {
                    let Ok(event) = agent::host_event(host, &name) else { continue };
                    let entry = FoundEntry {
                        path: path.clone(),
                        owner: place.owner,
                        event,
                        merged_by: host.has(Quirk::MergesDuplicates).then(|| command.join(" ")),
                        call: command,
                        timeout: Duration::from_secs(timeout),
                        written_for: host,
                        is_working: obstacle.is_none() && is_intact,
                    };
                    if !is_intact {
                        let message = format!("{} is not what `install` writes", situation.show(path));
                        self.gaps.add(GapCode::NotRegistered, message, entry.reinstall());
                    }
                    // `*` is no wildcard to every one of these hosts.
                    self.add(entry, narrows(matcher.as_deref()) || matcher.as_deref() == Some("*"));
                }
            }
        }
    }

    fn add_obstacle(&mut self, path: &Path, obstacle: &Obstacle) {
        let help = obstacle.help.map_or_else(|| format!("Run `hookrun install {}`", self.host.name), str::to_owned);
        self.gaps.add(GapCode::HooksOff, format!("{} {}", self.situation.show(path), obstacle.problem), help);
        self.are_all_off |= obstacle.stops_every_file;
    }

    /// Adds the registrations in another host's files that this host runs too.
    fn add_borrowed(&mut self, own: &OwnHooks) -> Result<(), Error> {
        let Some(borrowed) = &self.host.borrows else { return Ok(()) };
        let root = root_for_host(&self.situation.project.start);
        let at_root = Project::new(root.clone(), root);
        let config = Situation { project: &at_root, ..*self.situation }.load_own_files(borrowed.from)?;
        let has_its_own = !self.entries.is_empty();
        for file in config.selected().flat_map(|loaded| &loaded.files) {
            if !self.host.borrows_file(&file.source, self.situation.project) {
                continue;
            }
            if let Some(obstacle) = (borrowed.obstacle)(file, self.situation.environment) {
                if obstacle.stops_every_file || (!file.hooks.is_empty() && (obstacle.help.is_some() || !has_its_own)) {
                    self.add_obstacle(&file.source.path, &obstacle);
                }
            } else if own.are_all_off && !file.hooks.is_empty() {
                let path = self.situation.show(&file.source.path);
                let message =
                    format!("{} skips hooks in {path}, because a setting switches all hooks off", self.host.title);
                self.gaps.add(GapCode::HooksOff, message, "Change that setting");
            } else {
                self.add_borrowed_file(file, borrowed);
            }
        }
        Ok(())
    }

    fn add_borrowed_file(&mut self, file: &ConfigFile, borrowed: &Borrowed) {
        if let Some(finding) = refused_syntax(self.host, file) {
            // hookrun reads the file's other hooks all the same.
            if file.hooks.iter().any(Hook::is_registration) {
                self.gaps.add_dropped_file(self.host, &finding, self.situation);
            }
            return;
        }
        for hook in
            file.hooks.iter().filter(|hook| hook.is_registration() && (borrowed.starts_on)(file, hook.event.event))
        {
            let Some(entry) = self.entry_of(hook, borrowed.from) else { continue };
            // It stands down where the host's own exists.
            let is_own = |own: &FoundEntry| own.written_for == self.host && own.event.event == entry.event.event;
            if !self.entries.iter().any(is_own) {
                self.entries.push(entry);
            }
        }
    }
}

fn narrows(matcher: Option<&str>) -> bool {
    matcher.is_some_and(|matcher| !matches!(matcher, "" | "*" | ".*"))
}

fn unread_registration(host: &'static Host, Situation { project, environment, .. }: &Situation) -> Option<PathBuf> {
    let folders = project.folders.iter().map(PathBuf::as_path).chain(main_checkout_for(host, project));
    let mut places = folders.filter_map(|folder| Place::of(host, PolicyOwner::Project, folder, environment).ok());
    places.find(|place| !reads_place(place, project) && place.registered_call().is_some()).map(|place| place.path)
}
