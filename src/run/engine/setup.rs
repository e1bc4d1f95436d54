//! Asks before a call changes hookrun's own setup: a policy, the approvals or a registration.
//!
//! This stops an agent that takes the obvious way past a refusal. It is no defence against one that hides what it does.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::Engine;
use super::fold::Fold;
use crate::agent;
use crate::base::document::{Document, MAX_BYTES};
use crate::base::files::read_text;
use crate::base::json::Json;
use crate::base::model::{Event, Scope, Verdict, join_relative};
use crate::contract::host::{Host, HostFile};
use crate::contract::{ConfigFile, Dialect, Loss, ReadOptions, SettingKind, Source};
use crate::run::load::Config;
use crate::run::policy::PolicyOwner;
use crate::run::registered::{Place, is_plugin, obstacle};
use crate::run::trust::{TrustStore, describe_hook, describe_setting};
use crate::shell::{HOLE, LONGEST_READ, ShellLine, Word, program_name};
use crate::tool::{Key, Kind, Part, Places, ToolCall, expansions};

const CHANGING_COMMANDS: [&str; 3] = ["trust", "install", "uninstall"];
const HARMLESS_FLAGS: [&str; 4] = ["--check", "--dry-run", "--help", "-h"];
/// A host's settings, of whatever kind, have a name that starts with one of these.
const SETTINGS_NAMES: [&str; 5] = ["settings", "config", "hook", "managed-settings", "requirements"];

/// The files of the setup, in one project on one machine.
struct Setup<'a> {
    config: &'a Config<'a>,
    places: &'a Places,
    /// The policies, the store's folder, and the files that have a registration.
    own: Vec<PathBuf>,
    /// The settings folders of each host that hookrun is registered in.
    settings_folders: Vec<(PathBuf, &'static Dialect)>,
    /// Those of `own` that are settings which no dialect reads.
    plain_settings: Vec<(PathBuf, &'static Host)>,
}

impl Engine<'_> {
    pub(super) fn guard_the_setup(&self, fold: &mut Fold) {
        if fold.call.event != Event::PRE_TOOL_USE || self.options.as_own_agent {
            return;
        }
        if let Some(change) = fold.every_reading().iter().find_map(|tool| self.change_to_setup(tool)) {
            fold.votes
                .add(Verdict::Ask, Some(format!("Only the user may change hookrun's setup, and this call {change}")));
        }
    }

    fn change_to_setup(&self, tool: &ToolCall) -> Option<String> {
        if !matches!(tool.kind()?, Kind::Shell | Kind::Write | Kind::Edit | Kind::Patch) {
            return None;
        }
        let cell = OnceCell::new();
        let setup = || cell.get_or_init(|| Setup::of(self.config, &tool.places, self.caller.host));
        let root = &tool.places.root;
        let is_near_setup = |path: &Path| may_name_setup(&path.strip_prefix(root).unwrap_or(path).to_string_lossy());
        for part in tool.parts_to_guard(&agent::FALLBACK.tools) {
            let command = part.value(Key::COMMAND);
            let change = match (command.as_ref().and_then(Json::as_str), part.text(Key::Path)) {
                (Some(command), _) if may_name_setup(&command) || is_near_setup(&tool.places.cwd) => {
                    setup().changed_by_command(&command)
                }
                (None, Some(path)) if is_near_setup(Path::new(&path)) => {
                    setup().changed_by_edit(&tool.places.absolute(&path), &part)
                }
                _ => None,
            };
            if change.is_some() {
                return change;
            }
        }
        None
    }
}

/// Every path of the setup has a hidden name or one of a few words in it, so most calls are not read any further.
fn may_name_setup(text: &str) -> bool {
    let bytes = &text.as_bytes()[..text.len().min(LONGEST_READ)];
    let starts_hidden_name = |dot: usize| {
        bytes.get(dot + 1).is_some_and(u8::is_ascii_alphabetic) && (dot == 0 || !bytes[dot - 1].is_ascii_alphanumeric())
    };
    memchr::memchr_iter(b'.', bytes).any(starts_hidden_name)
        || SETTINGS_NAMES.iter().any(|name| memchr::memmem::find(bytes, name.as_bytes()).is_some())
}

impl<'a> Setup<'a> {
    fn of(config: &'a Config, places: &'a Places, calling_host: Option<&str>) -> Self {
        let environment = config.environment;
        let projects = || config.with_start_project().map(|config| &config.project);
        let mut own = Vec::new();
        for owner in [PolicyOwner::Project, PolicyOwner::User, PolicyOwner::Machine] {
            own.extend(projects().filter_map(|project| owner.path(&project.root, environment)));
        }
        own.extend(TrustStore::folder(environment));
        let (mut settings_folders, mut plain_settings) = (Vec::new(), Vec::new());
        for host in agent::HOSTS {
            let all: Vec<Place> = projects().flat_map(|project| Place::all_of(host, project, environment)).collect();
            let registered: Vec<&Place> = all.iter().filter(|place| place.mentions_hookrun()).collect();
            if let Some(dialect) = host.dialect.filter(|_| !registered.is_empty() || calling_host == Some(host.name)) {
                for Place { owner, base, .. } in &all {
                    let names = if *owner == PolicyOwner::Project { host.installer.settings_folders } else { &[""] };
                    settings_folders
                        .extend(names.iter().map(|name| (places.resolve(&join_relative(base, name)), dialect)));
                }
            }
            for path in registered.iter().flat_map(|place| place.paths()) {
                if host.dialect.is_none() && !is_plugin(&text_of(&path)) {
                    plain_settings.push((places.resolve(&path), *host));
                }
                own.push(path);
            }
        }
        let own = own.iter().map(|path| places.resolve(path)).collect();
        Self { config, places, own, settings_folders, plain_settings }
    }

    fn changed_by_command(&self, command: &str) -> Option<String> {
        let Places { cwd, home, root, .. } = self.places;
        let line = ShellLine::read(command, cwd, home.as_deref(), &Path::is_dir);
        if let Some(subcommand) = line.commands().find_map(changing_subcommand) {
            return Some(format!("runs `hookrun {subcommand}`"));
        }
        // A new folder changes nothing that is there.
        let changed = line.paths(|step| match step.command.name() {
            "mkdir" => Vec::new(),
            _ => step.command.file_arguments().changed,
        });
        let expanded = |path: &PathBuf| expansions(&[path.to_string_lossy().replace(HOLE, "*").into()]);
        for path in changed.sure.into_iter().chain(changed.partly_known.iter().filter_map(expanded).flatten()) {
            let path = self.places.resolve(&path);
            // To copy a file into the project or the home folder is no change to all that is below it.
            let is_top = root.starts_with(&path) || home.as_ref().is_some_and(|home| home.starts_with(&path));
            let holds_setup = !is_top && self.own.iter().any(|own| own.starts_with(&path) && own.exists());
            if holds_setup || self.is_own(&path) || self.dialect_of_settings(&path).is_some() {
                return Some(format!("changes {}", path.display()));
            }
        }
        None
    }

    fn changed_by_edit(&self, path: &Path, part: &Part) -> Option<String> {
        let path = self.places.resolve(path);
        let changes = |view: &dyn Fn(&str) -> Vec<String>| {
            let old = text_of(&path);
            text_after(part, &old).is_none_or(|new| view(&new) != view(&old))
        };
        let is_changed = if let Some(dialect) = self.dialect_of_settings(&path) {
            changes(&|text| self.what_steers_hooks(dialect, &path, text))
        } else if let Some((_, host)) = self.plain_settings.iter().find(|(own, _)| *own == path) {
            changes(&|text| hooks_and_obstacle(host, &HostFile::of(Document::new(&path, text.as_bytes()))))
        } else {
            self.is_own(&path)
        };
        is_changed.then(|| format!("changes {}", path.display()))
    }

    fn is_own(&self, path: &Path) -> bool {
        self.own.iter().any(|own| path.starts_with(own))
    }

    fn dialect_of_settings(&self, path: &Path) -> Option<&'static Dialect> {
        let name = path.file_name()?.to_str()?;
        let is_config = path.extension().is_some_and(|ending| ending == "json" || ending == "toml");
        let (_, dialect) = self.settings_folders.iter().find(|(folder, _)| path.parent() == Some(folder))?;
        (is_config && SETTINGS_NAMES.iter().any(|start| name.starts_with(start))).then_some(*dialect)
    }

    /// A settings file's registrations and switches, and whether a host might drop it, in a form that compares.
    fn what_steers_hooks(&self, dialect: &'static Dialect, path: &Path, text: &str) -> Vec<String> {
        let source = Source::new(dialect, path.to_owned(), Scope::Explicit, &self.config.project.root);
        let document = Document::new(path, text.as_bytes());
        let is_loose = !dialect.lint.reads_comments && !document.is_strict();
        let platform = self.config.environment.platform();
        let options = ReadOptions { all: agent::DIALECTS, platform, only_event: None, checks_matchers_until: None };
        let file = ConfigFile::read(source, document, options);
        let mut terms: Vec<String> =
            file.hooks.iter().filter(|hook| hook.is_registration()).flat_map(describe_hook).collect();
        if !terms.is_empty() && (is_loose || file.findings.iter().any(|finding| finding.loss == Some(Loss::File))) {
            terms.push("dropped".into());
        }
        let switches =
            file.settings.iter().filter(|setting| matches!(setting.group, SettingKind::Switch | SettingKind::Item));
        terms.extend(switches.flat_map(describe_setting));
        terms
    }
}

/// These hosts drop a file for one bad hook, so a change to any hook counts.
fn hooks_and_obstacle(host: &Host, file: &HostFile) -> Vec<String> {
    let handlers = file.handlers().into_iter().filter(|handler| handler.fields.get("command").is_some());
    let terms = handlers.map(|handler| format!("{} {} {}", handler.event, handler.matcher, handler.fields));
    terms.chain(obstacle(host, file).map(|obstacle| obstacle.problem.to_owned())).collect()
}

fn changing_subcommand(words: &[Word]) -> Option<&'static str> {
    let [program, subcommand, flags @ ..] = words else { return None };
    // A package runner takes a version after the name.
    let is_hookrun = program_name(&program.text).split('@').next() == Some("hookrun");
    let is_harmless = flags.iter().any(|flag| HARMLESS_FLAGS.contains(&flag.text.as_str()));
    CHANGING_COMMANDS.into_iter().find(|name| is_hookrun && !is_harmless && subcommand.is(name))
}

/// `None` when the file does not have the text that an edit replaces, so that its result is not known.
fn text_after(part: &Part, old: &str) -> Option<String> {
    if let Some(content) = part.text(Key::Content) {
        return Some(content);
    }
    let (from, to) = (part.text(Key::Old)?, part.text(Key::New)?);
    if from.is_empty() {
        return old.is_empty().then_some(to);
    }
    old.contains(&from).then(|| old.replace(&from, &to))
}

fn text_of(path: &Path) -> String {
    read_text(path, MAX_BYTES).ok().flatten().unwrap_or_default()
}
