//! The registrations that a host would run from the start folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::gap::Gaps;
use super::own_hooks::{OwnHooks, OwnRegistration};
use super::{GapCode, Situation};
use crate::contract::Hook;
use crate::document::MAX_BYTES;
use crate::host::install::{Method, Place, Program, plugin_file};
use crate::host::own_files::{main_checkout_for, reads_registration_in};
use crate::host::{Host, HostEvent, Obstacle};
use crate::model::{Environment, Error, Project};
use crate::process::{FileId, find_program, read_regular};

/// The registration of one event in one file.
pub(super) struct Entry {
    pub path: PathBuf,
    pub event: HostEvent,
    /// The program, and any arguments of a wrapper such as `npx`.
    pub start: Vec<String>,
    /// From `fire` on.
    pub arguments: Vec<String>,
    pub timeout: Duration,
    /// It is another host's registration, which this host runs too.
    pub is_borrowed: bool,
    /// The host runs it once, however many of its files have this very command.
    pub merges_with_equal: bool,
    /// The host would start it. If not, a gap says why.
    pub is_working: bool,
}

pub(super) struct Registrations {
    pub entries: Vec<Entry>,
    /// A registration in a folder above, which the host does not read from here.
    pub unread: Option<PathBuf>,
}

/// Whether the host seems to be in use here: it has a registration, or a folder of settings.
pub fn has_traces(host: &'static Host, project: &Project, environment: &Environment) -> bool {
    let has_user_folder = (host.installer.user_folder)(environment).is_some_and(|folder| folder.is_dir());
    let has_project_folder = |folder: &PathBuf| Place::in_project(host, folder).path.parent().is_some_and(Path::is_dir);
    has_user_folder || project.folders.iter().any(has_project_folder)
}

pub(super) fn find(
    host: &'static Host,
    situation: &Situation,
    own: &OwnHooks,
    gaps: &mut Gaps,
    unknown: &mut Vec<String>,
) -> Result<Registrations, Error> {
    let mut finder = Finder { host, situation, gaps, entries: Vec::new() };
    match host.installer.method {
        Method::Settings(_) => finder.add_from_settings(own),
        Method::PluginFile(_) => finder.add_from_plugin_files(),
    }
    finder.add_borrowed()?;
    finder.look_for_programs(unknown);
    Ok(Registrations { entries: finder.entries, unread: unread_registration(host, situation.project) })
}

struct Finder<'a> {
    host: &'static Host,
    situation: &'a Situation<'a>,
    gaps: &'a mut Gaps,
    entries: Vec<Entry>,
}

impl Finder<'_> {
    fn add_from_settings(&mut self, own: &OwnHooks) {
        for OwnRegistration { hook, is_working } in &own.registrations {
            let Some(entry) = self.entry_of(hook) else { continue };
            let is_narrowed = hook.selector.text.as_deref().is_some_and(|matcher| !matches!(matcher, "" | "*" | ".*"));
            if is_narrowed || (hook.is_async && hook.event.can_block()) {
                let path = self.situation.show(&entry.path);
                let message = format!("The registration for {} in {path} is async or has a matcher", entry.event.name);
                let install = install_command(self.host, &entry.path, self.situation.environment);
                self.gaps.add(GapCode::NotRegistered, message, format!("Run `{install}` again"));
            }
            self.entries.push(Entry { is_working: *is_working, ..entry });
        }
    }

    fn entry_of(&self, hook: &Hook) -> Option<Entry> {
        let event = self.host.event_named(hook.event.name).ok()?;
        let words = words_of_call(&hook.command()?.as_typed())?;
        let entry = new_entry(hook.path(), event, words, hook.timeout)?;
        Some(Entry { merges_with_equal: hook.duplicate_key().is_some(), ..entry })
    }

    fn add_from_plugin_files(&mut self) {
        let Situation { project, environment, .. } = *self.situation;
        let mut places: Vec<Place> = Place::of_user(self.host, environment).into_iter().collect();
        for folder in &project.folders {
            if reads_registration_in(self.host, folder, project) {
                places.push(Place::in_project(self.host, folder));
            }
        }
        places.dedup_by_key(|place| FileId::of_path(&place.path));
        for place in places {
            for (name, written) in plugin_file::entries(&text_of(&place.path)).unwrap_or_default() {
                let Ok(event) = self.host.event_named(&name) else { continue };
                self.entries.extend(new_entry(
                    &place.path,
                    event,
                    written.command,
                    Duration::from_secs(written.timeout),
                ));
            }
        }
    }

    /// Adds the registrations in another host's files that this host runs too.
    fn add_borrowed(&mut self) -> Result<(), Error> {
        let Some(borrowed) = &self.host.borrows else { return Ok(()) };
        let at_root = Project::new(self.situation.project.root.clone(), self.situation.project.root.clone());
        let config = Situation { project: &at_root, ..*self.situation }.load_own_files(borrowed.from)?;
        for file in config.selected().flat_map(|loaded| &loaded.files) {
            if !borrowed.runs(&file.source, self.situation.project) {
                continue;
            }
            if let Some(Obstacle { problem, help }) = (borrowed.obstacle)(file) {
                let path = self.situation.show(&file.source.path);
                self.gaps.add(GapCode::HooksOff, format!("{path} {problem}"), help);
                continue;
            }
            for hook in file.hooks.iter().filter(|hook| hook.is_registration()) {
                if let Some(entry) = self.entry_of(hook) {
                    self.entries.push(Entry { is_borrowed: true, merges_with_equal: false, ..entry });
                }
            }
        }
        Ok(())
    }

    fn look_for_programs(&mut self, unknown: &mut Vec<String>) {
        let environment = Program::lasting_environment(self.situation.environment);
        for index in 0..self.entries.len() {
            let Entry { path, start, .. } = &self.entries[index];
            let (program, shown) = (&start[0], self.situation.show(path));
            if program.contains(['$', '=', '%']) || program.starts_with('~') {
                let doubt = format!("whether the shell finds `{program}`, which {shown} names");
                if !unknown.contains(&doubt) {
                    unknown.push(doubt);
                }
            } else if find_program(Path::new(program), &environment, &self.situation.project.start).is_none() {
                let message = format!("The registration in {shown} runs `{program}`, which cannot be found");
                let help = format!(
                    "Put hookrun on PATH, or run `{}` again",
                    install_command(self.host, path, self.situation.environment)
                );
                self.gaps.add(GapCode::NotFound, message, help);
                self.entries[index].is_working = false;
            }
        }
    }
}

/// The command that writes the registration in `path`.
pub(super) fn install_command(host: &'static Host, path: &Path, environment: &Environment) -> String {
    let is_the_users = Place::of_user(host, environment).is_ok_and(|place| place.path == path);
    format!("hookrun install {}{}", host.name, if is_the_users { " --user" } else { "" })
}

fn new_entry(path: &Path, event: HostEvent, mut words: Vec<String>, timeout: Duration) -> Option<Entry> {
    let fire = words.iter().position(|word| word == "fire").filter(|position| *position > 0)?;
    let arguments = words.split_off(fire);
    Some(Entry {
        path: path.to_owned(),
        event,
        start: words,
        arguments,
        timeout,
        is_borrowed: false,
        merges_with_equal: false,
        is_working: true,
    })
}

/// The words of the one command that starts hookrun, without the tests and the fallback around it.
fn words_of_call(command: &str) -> Option<Vec<String>> {
    let mut call: Vec<String> = Vec::new();
    for word in shell_words::split(command).ok()? {
        let is_operator = matches!(word.as_str(), "||" | "&&" | ";" | "&" | "exec");
        if !is_operator {
            call.push(word.trim_end_matches(';').to_owned());
        }
        if is_operator || word.ends_with(';') {
            if call.iter().any(|word| word == "fire") {
                break;
            }
            call.clear();
        }
    }
    Some(call)
}

fn unread_registration(host: &'static Host, project: &Project) -> Option<PathBuf> {
    let unread =
        project.folders.iter().map(PathBuf::as_path).filter(|folder| !reads_registration_in(host, folder, project));
    for folder in unread.chain(main_checkout_for(host, project)) {
        let place = Place::in_project(host, folder);
        if place.without_registration().is_ok_and(|edit| edit.changes_the_file()) {
            return Some(place.path);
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
