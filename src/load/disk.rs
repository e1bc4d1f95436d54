//! The file system for one dialect's discovery: each file read once, and each fault kept as a finding.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Config, DialectFiles};
use crate::contract::{ConfigFile, Dialect, FileStatus, Files, Reader, Source, Trust};
use crate::dialect;
use crate::document::{Document, Finding, Impact, MAX_BYTES};
use crate::model::{Code, Environment, Project, Scope};
use crate::process::{FileId, is_absence, read_regular};
use crate::trust::setting_digest;

pub struct Disk<'a> {
    dialect: &'static Dialect,
    config: &'a Config<'a>,
    trusts_project: bool,
    is_thorough: bool,
    files: Vec<ConfigFile>,
    /// Each file read, with the project folder that its hooks belong to.
    seen: Vec<(FileId, Option<PathBuf>)>,
}

impl<'a> Disk<'a> {
    pub fn new(dialect: &'static Dialect, config: &'a Config, trusts_project: bool, is_thorough: bool) -> Self {
        Self { dialect, config, trusts_project, is_thorough, files: Vec::new(), seen: Vec::new() }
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

    fn read(&self, source: Source, document: Rc<Document>) -> ConfigFile {
        let mut file = ConfigFile::new(source, FileStatus::Loaded);
        match document.parse() {
            Ok(Some(root)) => {
                (file.source.read)(&mut Reader { file: &mut file, document: &document, all: dialect::ALL }, &root);
            }
            Ok(None) => {}
            Err(finding) => {
                file.status = FileStatus::Invalid;
                file.findings.push_mut(*finding).costs("None of its hooks run");
            }
        }
        file.document = Some(document);
        for hook in file.hooks.iter_mut().filter(|hook| hook.is_registration()) {
            hook.off = Some("it registers hookrun, so its agent runs it and hookrun does not".into());
        }
        match file.source.trust {
            Trust::Needed if !self.trusts_project => self.withhold_unapproved_settings(&mut file),
            Trust::Refused => refuse(&mut file),
            _ => {}
        }
        file
    }

    fn withhold_unapproved_settings(&self, file: &mut ConfigFile) {
        for setting in &mut file.settings {
            let digest = setting_digest(&file.source, setting, &self.config.project.root);
            setting.applies = self.config.approvals.iter().any(|approval| approval.digest == digest);
        }
    }

    fn report(&mut self, source: Source, finding: Finding) -> &mut ConfigFile {
        let file = self.files.push_mut(ConfigFile::new(source, FileStatus::Invalid));
        let impact = if file.source.trust == Trust::Refused { Impact::Notice } else { Impact::Lost };
        file.findings.push(finding.with_impact(impact));
        file
    }

    /// A plugin that lies in the checkout came with it, wherever it is switched on.
    fn is_from_the_clone(&self, source: &Source) -> bool {
        let root = &self.config.project.root;
        source.scope == Scope::Plugin
            && source.trust == Trust::Given
            && (source.path.starts_with(root) || source.path.canonicalize().is_ok_and(|real| real.starts_with(root)))
            && !self.config.environment.home().is_some_and(|home| home.starts_with(root))
    }
}

fn refuse(file: &mut ConfigFile) {
    file.findings.iter_mut().for_each(|finding| finding.impact = Impact::Quiet);
    if let Some(first) = file.hooks.first() {
        let message = format!("{} never runs hooks from a project", first.dialect().title);
        let finding = first.finding(Code::ProjectHooks, first.span.clone(), message, "Move them to your own settings");
        file.findings.push_mut(finding).noticed();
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
        self.is_thorough
    }

    fn source(&self, path: PathBuf, scope: Scope) -> Source {
        Source::new(self.dialect, path, scope, &self.config.project.root)
    }

    fn load(&mut self, mut source: Source) -> Option<&mut ConfigFile> {
        let (bytes, id) = match read_regular(&source.path, MAX_BYTES) {
            Ok(Some(read)) => read,
            Ok(None) => {
                self.files.push(ConfigFile::new(source, FileStatus::Absent));
                return None;
            }
            Err(_) if self.files.iter().any(|file| file.source.path == source.path) => return None,
            Err(error) => {
                let finding = unreadable(&source.path, &error);
                return Some(self.report(source, finding));
            }
        };
        // Two project folders may link to one file, and each then has its hooks. The user's copy stands for all.
        let folder = (source.scope == Scope::Project).then(|| source.folder.clone());
        if self.seen.iter().any(|(seen, owner)| *seen == id && (owner.is_none() || *owner == folder)) {
            return None;
        }
        self.seen.push((id, folder));
        if self.is_from_the_clone(&source) {
            source.trust = Trust::Needed;
        }
        let document = Document::new(&source.path, &bytes);
        let file = self.read(source, document);
        Some(self.files.push_mut(file))
    }

    fn peek(&mut self, path: PathBuf) -> Option<serde_json::Value> {
        let finding = match read_regular(&path, MAX_BYTES).transpose()? {
            Ok((bytes, _)) => match Document::new(&path, &bytes).parse() {
                Ok(root) => return Some(root.map(|root| root.to_json()).unwrap_or_default()),
                Err(finding) => *finding,
            },
            Err(error) => unreadable(&path, &error),
        };
        self.report(self.source(path, Scope::Plugin), finding);
        Some(serde_json::Value::Null)
    }

    fn text_of(&self, path: &Path) -> Option<String> {
        match read_regular(path, MAX_BYTES) {
            Ok(read) => read.map(|(bytes, _)| String::from_utf8_lossy(&bytes).into_owned()),
            Err(_) => Some(String::new()),
        }
    }

    fn children(&mut self, folder: &Path) -> Vec<PathBuf> {
        let listed = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut children: Vec<PathBuf> = listed.unwrap_or_else(|error| {
            if !is_absence(&error) {
                self.report(self.source(folder.to_owned(), Scope::User), unreadable(folder, &error));
            }
            Vec::new()
        });
        children.sort();
        children
    }

    fn report_lost(&mut self, path: &Path, message: &str, help: &str) {
        let finding = Finding::error(Code::BadPlugin, &Document::new(path, b""), 0..0, message, help);
        self.report(self.source(path.to_owned(), Scope::Plugin), finding);
    }

    fn loaded(&self) -> &[ConfigFile] {
        &self.files
    }
}
