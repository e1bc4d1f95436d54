//! The registrations that a host would run from the start folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::gap::Gaps;
use super::own_hooks::{OwnHooks, OwnRegistration, refused_syntax};
use super::{GapCode, Situation};
use crate::agent;
use crate::base::document::MAX_BYTES;
use crate::base::files::{FileId, find_program, read_regular};
use crate::base::git::root_for_host;
use crate::base::model::{Environment, Error, Project, join_relative};
use crate::command::registration::{FAIL_CLOSED, Place, Program, install_command, passed_on, plugin_file};
use crate::contract::host::{Host, HostEvent, Method};
use crate::contract::{ConfigFile, Hook, registered_words};
use crate::run::hosted::own_files::{main_checkout_for, reads_registration_in};

/// The registration of one event in one file.
pub(super) struct Entry {
    pub path: PathBuf,
    pub event: HostEvent,
    /// The program, and any arguments of a wrapper such as `npx`.
    pub start: Vec<String>,
    /// From `fire` on.
    pub arguments: Vec<String>,
    pub timeout: Duration,
    /// The host that `install` wrote it for. This host may run another's registration too.
    pub written_for: &'static Host,
    /// The host runs it once, however many of its files have this very command.
    pub merges_with_equal: bool,
    /// The host would start it. If not, a gap says why.
    pub is_working: bool,
}

pub(super) struct Registrations {
    pub entries: Vec<Entry>,
    /// A registration in a folder above, which the host does not read from here.
    pub unread: Option<Unread>,
    /// Another host's files that this host would run too, and drops for a fault.
    pub dropped_files: Vec<PathBuf>,
}

pub(super) struct Unread {
    pub path: PathBuf,
    fails_closed: bool,
}

impl Entry {
    /// The command that writes it again, with its present flags.
    pub fn install_command(&self, environment: &Environment) -> String {
        install_command(&[self.written_for.name], self.is_the_users(environment), &passed_on(&self.arguments))
    }

    pub fn uninstall_command(&self, environment: &Environment) -> String {
        let scope = if self.is_the_users(environment) { " --user" } else { "" };
        format!("hookrun uninstall {}{scope}", self.written_for.name)
    }

    fn is_the_users(&self, environment: &Environment) -> bool {
        Place::of_user(self.written_for, environment).is_ok_and(|place| place.path == self.path)
    }
}

impl Registrations {
    /// The command for a registration of the user's own, which is as strict as the project's that is not read.
    pub fn install_for_user(&self, host: &Host) -> String {
        let fails_closed = self.unread.as_ref().is_some_and(|unread| unread.fails_closed);
        install_command(&[host.name], true, if fails_closed { &[FAIL_CLOSED] } else { &[] })
    }
}

/// Whether the host seems to be in use here: it has a registration, or a folder of settings.
pub fn has_traces(host: &'static Host, project: &Project, environment: &Environment) -> bool {
    let has_user_folder = (host.installer.user_folder)(environment).is_some_and(|folder| folder.is_dir());
    let has_project_folder =
        |folder: &PathBuf| host.installer.settings_folders.iter().any(|name| join_relative(folder, name).is_dir());
    has_user_folder || project.folders.iter().any(has_project_folder)
}

/// The plugin files that `install` wrote for a host, and that it would load from the start folder.
pub fn plugin_files(host: &'static Host, project: &Project, environment: &Environment) -> Vec<PathBuf> {
    if !matches!(host.installer.method, Method::PluginFile(_)) {
        return Vec::new();
    }
    let mut places: Vec<Place> = Place::of_user(host, environment).into_iter().collect();
    for folder in &project.folders {
        if reads_registration_in(host, folder, project) {
            places.push(Place::in_project(host, folder));
        }
    }
    let mut paths: Vec<PathBuf> = places.into_iter().map(|place| place.path).collect();
    paths.retain(|path| plugin_file::entries(&text_of(path)).is_some());
    paths.dedup_by_key(|path| FileId::of_path(path));
    paths
}

pub(super) fn find(
    host: &'static Host,
    situation: &Situation,
    own: &OwnHooks,
    gaps: &mut Gaps,
    unknown: &mut Vec<String>,
) -> Result<Registrations, Error> {
    let mut finder = Finder { host, situation, gaps, entries: Vec::new(), dropped_files: Vec::new() };
    match host.installer.method {
        Method::Settings(_) => finder.add_from_settings(own),
        Method::PluginFile(_) => finder.add_from_plugin_files(),
    }
    finder.add_borrowed(own)?;
    finder.look_for_programs(unknown);
    let Finder { entries, dropped_files, .. } = finder;
    Ok(Registrations { entries, dropped_files, unread: unread_registration(host, situation.project) })
}

struct Finder<'a> {
    host: &'static Host,
    situation: &'a Situation<'a>,
    gaps: &'a mut Gaps,
    entries: Vec<Entry>,
    dropped_files: Vec<PathBuf>,
}

impl Finder<'_> {
    fn add_from_settings(&mut self, own: &OwnHooks) {
        for OwnRegistration { hook, is_working } in &own.registrations {
            let Some(entry) = self.entry_of(hook) else { continue };
            let is_narrowed = hook.selector.text.as_deref().is_some_and(|matcher| !matches!(matcher, "" | "*" | ".*"));
            if is_narrowed || (hook.is_async && hook.event.can_block()) {
                let path = self.situation.show(&entry.path);
                let message = format!("The registration for {} in {path} is async or has a matcher", entry.event.name);
                let install = entry.install_command(self.situation.environment);
                self.gaps.add(GapCode::NotRegistered, message, format!("Run `{install}` again"));
            }
            self.entries.push(Entry { is_working: *is_working, ..entry });
        }
    }

    fn entry_of(&self, hook: &Hook) -> Option<Entry> {
        let event = agent::host_event(self.host, hook.event.name).ok()?;
        let words = registered_words(&hook.command()?.as_typed())?;
        let entry = new_entry(self.host, hook.path(), event, words, hook.timeout)?;
        Some(Entry { merges_with_equal: hook.duplicate_key().is_some(), ..entry })
    }

    fn add_from_plugin_files(&mut self) {
        for path in plugin_files(self.host, self.situation.project, self.situation.environment) {
            for (name, written) in plugin_file::entries(&text_of(&path)).unwrap_or_default() {
                let Ok(event) = agent::host_event(self.host, &name) else { continue };
                let timeout = Duration::from_secs(written.timeout);
                self.entries.extend(new_entry(self.host, &path, event, written.command, timeout));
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
                self.dropped_files.push(file.source.path.clone());
                are_all_off |= obstacle.stops_every_file;
            } else if own.are_all_off && !file.hooks.is_empty() {
                let path = self.situation.show(&file.source.path);
                let message =
                    format!("{} skips hooks in {path}, because a setting switches all hooks off", self.host.title);
                self.gaps.add(GapCode::HooksOff, message, "Change that setting");
                self.dropped_files.push(file.source.path.clone());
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
            self.dropped_files.push(file.source.path.clone());
            // hookrun reads the file's other hooks all the same.
            if file.hooks.iter().any(Hook::is_registration) {
                self.gaps.add_dropped_file(self.host, &finding, self.situation);
            }
            return;
        }
        for hook in file.hooks.iter().filter(|hook| hook.is_registration()) {
            if let Some(entry) = self.entry_of(hook) {
                self.entries.push(Entry { written_for, merges_with_equal: false, ..entry });
            }
        }
    }

    fn look_for_programs(&mut self, unknown: &mut Vec<String>) {
        let situation = self.situation;
        let environment = Program::lasting_environment(situation.environment);
        for entry in &mut self.entries {
            let (program, shown) = (&entry.start[0], situation.show(&entry.path));
            if program.contains(['$', '=', '%']) || program.starts_with('~') {
                let doubt = format!("whether the shell finds `{program}`, which {shown} names");
                if !unknown.contains(&doubt) {
                    unknown.push(doubt);
                }
            } else if find_program(Path::new(program), &environment, &situation.project.start).is_none() {
                let message = format!("The registration in {shown} runs `{program}`, which cannot be found");
                let help =
                    format!("Put hookrun on PATH, or run `{}` again", entry.install_command(situation.environment));
                self.gaps.add(GapCode::NotFound, message, help);
                entry.is_working = false;
            }
        }
    }
}

fn new_entry(
    host: &'static Host,
    path: &Path,
    event: HostEvent,
    mut words: Vec<String>,
    timeout: Duration,
) -> Option<Entry> {
    let fire = words.iter().position(|word| word == "fire").filter(|position| *position > 0)?;
    let arguments = words.split_off(fire);
    Some(Entry {
        path: path.to_owned(),
        event,
        start: words,
        arguments,
        timeout,
        written_for: host,
        merges_with_equal: false,
        is_working: true,
    })
}

fn unread_registration(host: &'static Host, project: &Project) -> Option<Unread> {
    let unread =
        project.folders.iter().map(PathBuf::as_path).filter(|folder| !reads_registration_in(host, folder, project));
    for folder in unread.chain(main_checkout_for(host, project)) {
        let place = Place::in_project(host, folder);
        let Ok(removal) = place.without_registration() else { continue };
        if removal.changes_the_file() {
            return Some(Unread { path: place.path.clone(), fails_closed: removal.drops_fail_closed() });
        }
    }
    None
}

fn text_of(path: &Path) -> String {
    match read_regular(path, MAX_BYTES) {
        Ok(Some((bytes, _))) => encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
        _ => String::new(),
    }
}
