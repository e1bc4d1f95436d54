//! The file system for one dialect's discovery: each file read once, and each fault kept as a finding.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::{Config, DialectFiles, LoadScope, Request};
use crate::contract::{Active, ConfigFile, Dialect, FileStatus, Files, ReadOptions, Source, Trust};
use crate::dialect;
use crate::document::{Document, Finding, Impact, MAX_BYTES};
use crate::model::{Code, Environment, Project, Scope};
use crate::process::{FileId, canonicalize, is_absence, read_regular};

/// What a finding names as its file when there is no home folder.
const NO_HOME: &str = "~";

pub struct Disk<'a> {
    dialect: &'static Dialect,
    config: &'a Config<'a>,
    request: Request<'a>,
    trusts_project: bool,
    files: Vec<ConfigFile>,
    /// Each file that was read, with the project folders that have its hooks. `None` stands for all of them.
    seen: HashMap<String, Vec<Option<PathBuf>>>,
    unreadable: HashSet<PathBuf>,
    /// The folder that was last looked at, and whether it is there. Several files are often sought in one.
    last_folder: Option<(PathBuf, bool)>,
}

/// Finds and reads the files of one dialect.
pub fn discover(dialect: &'static Dialect, config: &Config, request: &Request, trusts_project: bool) -> DialectFiles {
    let mut disk = Disk::with(dialect, config, request.clone(), trusts_project);
    (dialect.discover)(&mut disk);
    let is_selected = request.selects(dialect);
    if is_selected && !request.dialects.contains(&dialect) {
        // They stay in the list, so that their approvals do not count as lost.
        for file in &mut disk.files {
            file.switch_off("its dialect is selected only for the profile's files");
        }
        disk.seen.clear();
    }
    disk.add_profile_files();
    DialectFiles { is_selected, ..disk.finish() }
}

impl<'a> Disk<'a> {
    pub fn new(dialect: &'static Dialect, config: &'a Config, trusts_project: bool, is_thorough: bool) -> Self {
        let scope = if is_thorough { LoadScope::Thorough } else { LoadScope::Runnable };
        let request = Request { scope, ..Request::new(config.environment, config.project.clone()) };
        Self::with(dialect, config, request, trusts_project)
    }

    fn with(dialect: &'static Dialect, config: &'a Config, request: Request<'a>, trusts_project: bool) -> Self {
        Self {
            dialect,
            config,
            request,
            trusts_project,
            files: Vec::new(),
            seen: HashMap::new(),
            unreadable: HashSet::new(),
            last_folder: None,
        }
    }

    pub fn finish(mut self) -> DialectFiles {
        (self.dialect.apply_switches)(&mut self.files);
        DialectFiles {
            dialect: self.dialect,
            files: self.files,
            is_selected: true,
            trusts_project: self.trusts_project,
        }
    }

    fn add_profile_files(&mut self) {
        let dialect = self.dialect;
        for own in self.request.profile_files.clone().iter().filter(|own| own.dialect == dialect) {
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

    fn read(&self, source: Source, bytes: &[u8]) -> ConfigFile {
        let needs_approval = source.trust == Trust::Needed && !self.trusts_project;
        let options = ReadOptions {
            all: dialect::ALL,
            platform: self.environment().platform(),
            // Approvals are compared with every hook of a file, to find those that were deleted.
            only_event: if needs_approval { None } else { self.request.event },
        };
        let document = Document::new(&source.path, bytes);
        let mut file = ConfigFile::read(source, document, options);
        if needs_approval {
            for setting in &mut file.settings {
                setting.applies = self.config.is_setting_approved(&file.source, setting);
            }
        }
        file
    }

    fn add_fault(&mut self, source: Source, finding: Finding) -> &mut ConfigFile {
        let file = self.files.push_mut(ConfigFile::new(source, FileStatus::Invalid));
        let impact = if file.source.trust == Trust::Refused { Impact::Notice } else { Impact::Lost };
        file.findings.push(finding.with_impact(impact));
        file.is_off = file.source.off.is_some();
        file
    }

    /// Whether this is the first time that a file's hooks are loaded for the folder that `source` gives them.
    fn is_first_sight(&mut self, id: FileId, source: &Source) -> bool {
        // Two project folders may link to one file, and each then has its hooks. The user's copy stands for all.
        let folder = (source.scope == Scope::Project).then(|| source.folder.clone());
        let owners = self.seen.entry(format!("{id:?}")).or_default();
        if owners.iter().any(|owner| owner.is_none() || *owner == folder) {
            return false;
        }
        // A plugin that cannot run must not hide one that can, and that shares its folder.
        if source.off.is_none() && source.trust != Trust::Withheld {
            owners.push(folder);
        }
        true
    }

    /// A plugin that lies in the checkout came with it, wherever it is switched on.
    fn is_from_the_clone(&self, source: &Source) -> bool {
        if source.scope != Scope::Plugin || source.trust != Trust::Given {
            return false;
        }
        let root = &self.config.project.root;
        let is_inside =
            |path: &Path| path.starts_with(root) || canonicalize(path).is_ok_and(|real| real.starts_with(root));
        // When the project holds the home folder, the user's own plugins lie in it too.
        is_inside(&source.path) && !self.environment().home().is_some_and(is_inside)
    }

    /// Whether a folder is there. One that cannot be reached is reported, since it may hold guards.
    fn has_folder(&mut self, folder: &Path, scope: Scope) -> bool {
        if let Some((last, is_there)) = &self.last_folder {
            if last == folder {
                return *is_there;
            }
            if !is_there && folder.starts_with(last) {
                return false;
            }
        }
        let is_there = match folder.symlink_metadata() {
            Ok(found) if found.is_symlink() && folder.metadata().is_err_and(|error| is_absence(&error)) => {
                self.report_once(folder, scope, "it is a link that leads nowhere", "Mend the link, or remove it");
                false
            }
            Err(error) if is_absence(&error) => {
                if self.check_above(folder, scope) {
                    return false;
                }
                false
            }
            // Any other error shows when a file in it is opened.
            _ => true,
        };
        self.last_folder = Some((folder.to_owned(), is_there));
        is_there
    }

    /// Looks for a broken link or a missing home above a folder that is absent. True if the one above is absent too.
    fn check_above(&mut self, absent: &Path, scope: Scope) -> bool {
        if Some(absent) == self.environment().home() {
            self.report_no_home(&format!("the home folder {} does not exist", absent.display()));
            return false;
        }
        let Some(parent) = absent.parent() else { return false };
        let is_project_folder = || self.config.project.folders.iter().any(|folder| folder.as_os_str() == parent);
        if scope == Scope::Managed || is_project_folder() {
            return false;
        }
        !self.has_folder(parent, scope)
    }

    fn report_once(&mut self, folder: &Path, scope: Scope, why: &str, help: &str) {
        if self.unreadable.insert(folder.to_owned()) {
            let message = format!("no hook in this folder can be found: {why}");
            self.report(scope, Finding::error(Code::Unreadable, &Document::new(folder, b""), 0..0, message, help));
        }
    }

    /// One notice serves all the dialects.
    fn report_no_home(&mut self, why: &str) {
        let mut earlier_files = self.config.selected().flat_map(|loaded| &loaded.files);
        let is_reported = earlier_files.any(|file| file.source.path == Path::new(NO_HOME));
        if !is_reported {
            let help = format!("Set {} to the user's home folder", Environment::HOME_VARIABLE);
            self.report_once(Path::new(NO_HOME), Scope::User, why, &help);
        }
    }

    fn entries(&mut self, folder: &Path) -> Vec<PathBuf> {
        if !self.has_folder(folder, Scope::User) {
            return Vec::new();
        }
        let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        match listed {
            Ok(entries) => entries,
            Err(error) if is_absence(&error) => Vec::new(),
            Err(error) => {
                self.report_once(folder, Scope::User, &error.to_string(), "Check its permissions");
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
        self.request.dialects.contains(&dialect)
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
                self.files.push(ConfigFile::new(source, FileStatus::Absent));
                return None;
            }
            Err(error) => {
                if !self.unreadable.insert(source.path.clone()) {
                    return None;
                }
                let finding = unreadable(&source.path, &error);
                return Some(self.add_fault(source, finding));
            }
        };
        if !self.is_first_sight(id, &source) {
            return None;
        }
        if self.is_from_the_clone(&source) {
            source.trust = Trust::Needed;
        }
        let file = self.read(source, &bytes);
        Some(self.files.push_mut(file))
    }

    fn peek(&mut self, path: PathBuf) -> Option<serde_json::Value> {
        let finding = match read_regular(&path, MAX_BYTES) {
            Ok(None) => return None,
            Ok(Some((bytes, _))) => match Document::new(&path, &bytes).parse() {
                Ok(root) => return Some(root.map(|root| root.to_json()).unwrap_or_default()),
                Err(finding) => *finding,
            },
            Err(error) => unreadable(&path, &error),
        };
        if self.unreadable.insert(path) {
            self.report(Scope::Plugin, finding);
        }
        Some(serde_json::Value::Null)
    }

    fn text_of(&self, path: &Path) -> Option<String> {
        let (bytes, _) = read_regular(path, MAX_BYTES).ok()??;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    fn exists(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok()
    }

    fn children(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut children = self.entries(folder);
        children.sort();
        children
    }

    fn children_with(&mut self, folder: &Path, marker: &str) -> Vec<PathBuf> {
        let mut children = self.entries(folder);
        children.retain(|child| self.exists(&child.join(marker)));
        children.sort();
        children
    }

    fn report(&mut self, scope: Scope, finding: Finding) {
        self.add_fault(self.source(finding.document.path.clone(), scope), finding);
    }

    fn require_home(&mut self, folder: Option<PathBuf>) -> Option<PathBuf> {
        if folder.is_none() {
            self.report_no_home(&format!("{} is not set", Environment::HOME_VARIABLE));
        }
        folder
    }

    fn loaded(&self) -> &[ConfigFile] {
        &self.files
    }
}
