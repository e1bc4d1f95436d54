//! The file system for one dialect's discovery: each file read once, and each fault kept as a finding.

use std::collections::{HashMap, HashSet};
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::folders::Presence;
use super::{Config, DialectFiles, LoadScope, Request, TIME_FOR_UNAPPROVED};
use crate::agent;
use crate::base::document::{Document, Finding, Impact, MAX_BYTES};
use crate::base::files::{FileId, canonicalize, children_holding, is_absence, read_regular, read_text};
use crate::base::model::{Code, Environment, Project, Scope};
use crate::contract::{Active, ConfigFile, Dialect, FileStatus, Files, Owner, ReadOptions, Source, Trust};

/// What a finding names as its file when there is no home folder.
const NO_HOME: &str = "~";

pub struct Disk<'a> {
    dialect: &'static Dialect,
    config: &'a Config<'a>,
    request: &'a Request<'a>,
    trusts_project: bool,
    files: Vec<ConfigFile>,
    /// Each file that was read, with the project folders that have its hooks. `None` stands for all of them.
    seen: HashMap<ReadPurpose, Vec<Option<PathBuf>>>,
    /// The files and folders that were reported as out of reach.
    unreadable: HashSet<PathBuf>,
    /// The dialect asked for a folder below the home folder, and there is no home.
    lacks_home: bool,
    /// In a call, a stranger's matchers must not use up the time of the user's own guards.
    end_of_checks: Option<Instant>,
}

/// One file, read for one purpose. Two plugins or skills may share a file, and each then has its hooks.
#[derive(PartialEq, Eq, Hash)]
struct ReadPurpose {
    file: FileId,
    plugin: Option<String>,
    owner: Option<Owner>,
}

/// Finds and reads the files of one dialect.
pub fn discover(dialect: &'static Dialect, config: &Config, request: &Request, trusts_project: bool) -> DialectFiles {
    let mut disk = Disk::new(dialect, config, request, trusts_project);
    (dialect.discover)(&mut disk);
    let is_selected = request.selects(dialect);
    if is_selected && !request.dialects.contains(&dialect) && !request.lets_refuse(dialect) {
        // They stay in the list, so that their approvals do not count as lost.
        for file in &mut disk.files {
            file.switch_off("its dialect is selected only for the profile's files");
        }
    }
    if is_selected && !request.dialects.contains(&dialect) {
        disk.seen.clear();
    }
    if request.policy.leaves_out(dialect) {
        for file in disk.files.iter_mut().filter(|file| file.source.trust == Trust::Needed) {
            file.switch_off("the project's policy leaves its dialect out");
        }
    }
    disk.add_profile_files();
    // One notice serves all the dialects.
    if agent::DIALECTS.iter().find(|known| request.selects(known)) == Some(&dialect) {
        disk.check_home();
    }
    disk.finish(is_selected)
}

impl<'a> Disk<'a> {
    pub fn new(dialect: &'static Dialect, config: &'a Config, request: &'a Request, trusts_project: bool) -> Self {
        Self {
            dialect,
            config,
            request,
            trusts_project,
            files: Vec::new(),
            seen: HashMap::new(),
            unreadable: HashSet::new(),
            lacks_home: false,
            end_of_checks: request.event.map(|_| Instant::now() + TIME_FOR_UNAPPROVED),
        }
    }

    pub fn finish(mut self, is_selected: bool) -> DialectFiles {
        (self.dialect.apply_switches)(&mut self.files);
        DialectFiles { dialect: self.dialect, files: self.files, is_selected, trusts_project: self.trusts_project }
    }

    fn add_profile_files(&mut self) {
        let dialect = self.dialect;
        for own in self.request.profile_files.iter().filter(|own| own.dialect == dialect) {
            if let Some(path) = &own.user
                && let Some(home) = self.in_home("")
            {
                self.load(Source { from_profile: true, ..self.source(home.join(path), Scope::User) });
            }
            if let Some(path) = &own.project {
                for folder in &self.config.project.folders {
                    let source = self.source(folder.join(path), Scope::Project).in_folder(folder);
                    self.load(Source { from_profile: true, ..source });
                }
            }
        }
    }

    fn read(&self, source: Source, bytes: Vec<u8>) -> ConfigFile {
        let needs_approval = source.trust == Trust::Needed && !self.trusts_project;
        let options = ReadOptions {
            all: agent::DIALECTS,
            platform: self.environment().platform(),
            // Approvals are compared with every hook of a file, to find those that were deleted.
            only_event: if needs_approval { None } else { self.request.event },
            checks_matchers_until: self.end_of_checks.filter(|_| needs_approval),
        };
        let document = Document::from_bytes(&source.path, bytes);
        let mut file = ConfigFile::read(source, document, options);
        if file.hooks.is_empty() {
            self.hide_linked_text(&mut file.findings);
        }
        for hook in &mut file.hooks {
            hook.is_off_in_its_file = hook.is_switched_off();
            let can_run = hook.off.is_none() && self.request.event.is_none_or(|event| hook.fires_on(event));
            if can_run && hook.is_registration() {
                hook.off = Some("it registers hookrun, so its agent runs it and hookrun does not".into());
            }
        }
        if needs_approval {
            for setting in &mut file.settings {
                setting.applies = self.config.is_setting_approved(&file.source, setting);
            }
        }
        file
    }

    /// A clone can link its settings to any private file, whose faults would quote it. So a file outside the project
    /// is quoted only if it has hooks, as the user's own dotfiles do.
    fn hide_linked_text(&self, findings: &mut [Finding]) {
        let Some(Document { path, text, .. }) = findings.first().map(|first| &*first.document) else { return };
        let root = &self.config.project.root;
        let has_hooks = || ["\"hooks\"", "[hooks", "\nhooks:"].iter().any(|key| text.contains(key));
        if text.is_empty() || !path.starts_with(root) || has_hooks() {
            return;
        }
        let Some(real) = canonicalize(path).ok().filter(|real| !real.starts_with(root)) else { return };
        let stars = text.bytes().map(|byte| if byte == b'\n' { byte } else { b'*' });
        let hidden = Document::from_bytes(path, stars.collect());
        for finding in findings {
            finding.document = hidden.clone();
            finding.message = "this is a link to a file outside the project, which has a fault here".into();
            finding.help = format!("Remove the link, or run `hookrun validate` on {}", real.display());
            finding.repair = None;
        }
    }

    fn add_fault(&mut self, source: Source, finding: Finding) -> &mut ConfigFile {
        let file = self.files.push_mut(ConfigFile::new(source, FileStatus::Invalid));
        file.findings.push(finding);
        file.is_off = file.source.off.is_some();
        file
    }

    /// Whether this is the first time that a file's hooks are loaded for the folder that `source` gives them.
    fn is_first_sight(&mut self, id: FileId, source: &Source) -> bool {
        // Two project folders may link to one file, and each then has its hooks. The user's copy stands for all.
        let folder = (source.scope == Scope::Project).then(|| source.folder.clone());
        let plugin = source.plugin.as_ref().map(|plugin| plugin.name.clone());
        let owners = self.seen.entry(ReadPurpose { file: id, plugin, owner: source.owner.clone() }).or_default();
        if owners.iter().any(|owner| owner.is_none() || *owner == folder) {
            return false;
        }
        owners.push(folder);
        true
    }

    /// A plugin that lies in the checkout came with it, wherever it is switched on.
    fn is_from_the_clone(&self, source: &Source) -> bool {
        if source.scope != Scope::Plugin || source.trust != Trust::Given {
            return false;
        }
        let Project { root, main_checkout, .. } = &self.config.project;
        let is_in_checkout = |path: &Path| [root].into_iter().chain(main_checkout).any(|top| path.starts_with(top));
        let is_inside =
            |path: &Path| is_in_checkout(path) || canonicalize(path).is_ok_and(|real| is_in_checkout(&real));
        // When the project holds the home folder, the user's own plugins lie in it too.
        is_inside(&source.path) && !self.environment().home().is_some_and(is_inside)
    }

    /// Whether a folder is there. A broken link in its place or above it is reported, since it may hide guards.
    fn has_folder(&mut self, folder: &Path, scope: Scope) -> bool {
        // The home folder and the project's folders have checks of their own, and nobody links `/etc`.
        let config = self.config;
        let looks_above = |parent: &Path| {
            let mut checked = config.project.folders.iter().map(PathBuf::as_path).chain(config.environment.home());
            scope != Scope::Managed && checked.all(|folder| folder.as_os_str() != parent.as_os_str())
        };
        match config.folders.look_for(folder, &looks_above) {
            Presence::There => true,
            Presence::Absent => false,
            Presence::BrokenLink(link) => {
                self.report_folder(&link, scope, "it is a link that leads nowhere", "Fix the link, or remove it");
                false
            }
        }
    }

    fn check_home(&mut self) {
        let variable = Environment::HOME_VARIABLE;
        let why = match self.environment().home() {
            None if self.lacks_home || self.request.dialects.len() > 1 => format!("{variable} is not set"),
            Some(home) if !home.exists() => format!("the home folder {} does not exist", home.display()),
            _ => return,
        };
        let message = format!("the user's own hooks cannot be found: {why}");
        let help = format!("Set {variable} to the user's home folder");
        let finding = Finding::error(Code::Unreadable, &Document::new(Path::new(NO_HOME), b""), 0..0, message, help);
        // It is a fault of the machine and of no file, so calls get the notice and `validate` has nothing to check.
        let source = self.source(NO_HOME.into(), Scope::User);
        self.add_fault(source, finding.with_impact(Impact::Lost)).status = FileStatus::Absent;
    }

    fn report_folder(&mut self, folder: &Path, scope: Scope, why: &str, help: &str) {
        if self.unreadable.insert(folder.to_owned()) {
            let message = format!("no hook in this folder can be found: {why}");
            let finding = Finding::error(Code::Unreadable, &Document::new(folder, b""), 0..0, message, help);
            self.report(scope, finding.with_impact(Impact::Lost));
        }
    }

    /// What `list` finds in a folder, by name. A folder that cannot be read is reported.
    fn listed(&mut self, folder: &Path, list: impl FnOnce() -> io::Result<Vec<PathBuf>>) -> Vec<PathBuf> {
        if !self.has_folder(folder, Scope::User) {
            return Vec::new();
        }
        match list() {
            Ok(mut entries) => {
                entries.sort();
                entries
            }
            Err(error) if is_absence(&error) => Vec::new(),
            Err(error) => {
                self.report_folder(folder, Scope::User, &error.to_string(), "Check its permissions");
                Vec::new()
            }
        }
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Finding {
    let document = Document::new(path, b"");
    if error.kind() == io::ErrorKind::FileTooLarge {
        let message = format!("the file is over {} MiB", MAX_BYTES >> 20);
        return Finding::error(Code::TooLarge, &document, 0..0, message, "Move whatever is not a setting out of it");
    }
    let help = "Check its permissions, and that it is an ordinary file";
    Finding::error(Code::Unreadable, &document, 0..0, format!("the file cannot be read: {error}"), help)
}

impl Files for Disk<'_> {
    fn environment(&self) -> &Environment {
        self.config.environment
    }

    fn project(&self) -> &Project {
        &self.config.project
    }

    fn is_thorough(&self) -> bool {
        self.request.scope != LoadScope::Runnable
    }

    fn active(&self) -> &Active {
        &self.request.active
    }

    fn is_selected(&self, dialect: &Dialect) -> bool {
        let request = self.request;
        // A host runs its own dialect by itself, so the policy counts too.
        request.dialects.contains(&dialect) || request.refusing.contains(&dialect) || request.policy.selects(dialect)
    }

    fn source(&self, path: PathBuf, scope: Scope) -> Source {
        Source::new(self.dialect, path, scope, &self.config.project.root)
    }

    fn load(&mut self, mut source: Source) -> Option<&mut ConfigFile> {
        let has_folder = source.path.parent().is_none_or(|folder| self.has_folder(folder, source.scope));
        let read = if has_folder { read_regular(&source.path, MAX_BYTES) } else { Ok(None) };
        let (bytes, id) = match read {
            Ok(Some(read)) => read,
            Ok(None) => {
                // Only a listing says where nothing was found.
                if self.is_thorough() {
                    self.files.push(ConfigFile::new(source, FileStatus::Absent));
                }
                return None;
            }
            Err(error) => {
                if !self.unreadable.insert(source.path.clone()) {
                    return None;
                }
                let impact = if source.trust == Trust::Refused { Impact::Notice } else { Impact::Lost };
                let finding = unreadable(&source.path, &error).with_impact(impact);
                return Some(self.add_fault(source, finding));
            }
        };
        if !self.is_first_sight(id, &source) {
            return None;
        }
        if self.is_from_the_clone(&source) {
            source.trust = Trust::Needed;
        }
        let file = self.read(source, bytes);
        Some(self.files.push_mut(file))
    }

    fn peek(&mut self, path: PathBuf) -> Option<serde_json::Value> {
        let mut finding = match read_regular(&path, MAX_BYTES) {
            Ok(None) => return None,
            Ok(Some((bytes, _))) => match Document::from_bytes(&path, bytes).parse() {
                Ok(root) => return Some(root.map(|root| root.to_json()).unwrap_or_default()),
                Err(finding) => *finding,
            },
            Err(error) => unreadable(&path, &error),
        };
        if self.unreadable.insert(path) {
            self.hide_linked_text(std::slice::from_mut(&mut finding));
            self.report(Scope::Plugin, finding.with_impact(Impact::Lost));
        }
        Some(serde_json::Value::Null)
    }

    fn text_of(&self, path: &Path) -> Option<String> {
        read_text(path, MAX_BYTES).ok()?
    }

    fn file_type(&self, path: &Path) -> Option<FileType> {
        Some(path.symlink_metadata().ok()?.file_type())
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        canonicalize(path).ok()
    }

    fn children(&mut self, folder: &Path) -> Vec<PathBuf> {
        self.listed(folder, || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect())
    }

    fn children_with(&mut self, folder: &Path, marker: &str) -> Vec<PathBuf> {
        self.listed(folder, || children_holding(folder, marker))
    }

    fn report(&mut self, scope: Scope, finding: Finding) {
        self.add_fault(self.source(finding.document.path.clone(), scope), finding);
    }

    fn require_home(&mut self, folder: Option<PathBuf>) -> Option<PathBuf> {
        self.lacks_home |= folder.is_none();
        folder
    }

    fn loaded(&self) -> &[ConfigFile] {
        &self.files
    }
}
