//! Config files: where one is, what it held, and how a dialect asks for them.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Dialect, Hook, Reader};
use crate::document::{Document, Finding, Node};
use crate::model::{Code, Environment, Project, Scope};

/// The file system as discovery sees it.
pub trait Files {
    fn environment(&self) -> &Environment;
    fn project(&self) -> &Project;
    /// Whether to read what cannot run too, such as a plugin that is switched off.
    fn is_thorough(&self) -> bool;
    /// A source of the dialect that is being discovered, with the project root as its folder.
    fn source(&self, path: PathBuf, scope: Scope) -> Source;
    /// Reads a file of hooks. `None` when it is absent, or was read before.
    fn load(&mut self, source: Source) -> Option<&mut ConfigFile>;
    /// Reads a file that says where hooks are. `None` when it is absent; `Null` when it is bad, which is reported.
    fn peek(&mut self, path: PathBuf) -> Option<serde_json::Value>;
    /// The start of a small file that is no config. It is empty for a folder.
    fn text_of(&self, path: &Path) -> Option<String>;
    /// The entries of a folder, by name.
    fn children(&mut self, folder: &Path) -> Vec<PathBuf>;
    /// Reports a plugin that should be at `path`, and is not.
    fn report_lost(&mut self, path: &Path, message: &str, help: &str);
    /// This dialect's files so far.
    fn loaded(&self) -> &[ConfigFile];

    fn add(&mut self, path: PathBuf, scope: Scope) {
        self.load(self.source(path, scope));
    }

    fn add_in_home(&mut self, path: &str) {
        if let Some(path) = self.environment().home().map(|home| home.join(path)) {
            self.add(path, Scope::User);
        }
    }

    /// Reads these files in each folder of the project.
    fn add_in_project(&mut self, paths: &[&str]) {
        for folder in self.project().folders.clone() {
            for path in paths {
                self.load(self.source(folder.join(path), Scope::Project).in_folder(&folder));
            }
        }
    }

    fn json_children(&mut self, folder: &Path) -> Vec<PathBuf> {
        // Editors and macOS leave hidden companions such as `._guard.json` beside a file.
        let is_companion = |path: &Path| {
            path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'.', b'_' | b'#', ..]))
        };
        let mut children = self.children(folder);
        children.retain(|path| path.extension().is_some_and(|ending| ending == "json") && !is_companion(path));
        children
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub dialect: &'static Dialect,
    pub path: PathBuf,
    pub scope: Scope,
    /// The project directory of its hooks.
    pub folder: PathBuf,
    pub plugin: Option<Plugin>,
    pub trust: Trust,
    pub read: fn(&mut Reader, &Node),
}

#[derive(Clone, Debug)]
pub struct Plugin {
    pub name: String,
    pub root: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Given,
    /// Each hook and each setting needs an approval.
    Needed,
    /// A plugin that only an unapproved setting switches on.
    Withheld,
    /// The agent never runs hooks from here.
    Refused,
}

impl Source {
    pub fn new(dialect: &'static Dialect, path: PathBuf, scope: Scope, folder: &Path) -> Self {
        let trust = if scope == Scope::Project { Trust::Needed } else { Trust::Given };
        Self { dialect, path, scope, folder: folder.to_owned(), plugin: None, trust, read: dialect.read }
    }

    pub fn in_folder(self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self }
    }

    pub fn of_plugin(self, plugin: &Plugin) -> Self {
        Self { plugin: Some(plugin.clone()), ..self }
    }

    pub fn with_trust(self, trust: Trust) -> Self {
        Self { trust, ..self }
    }

    pub fn read_by(self, read: fn(&mut Reader, &Node)) -> Self {
        Self { read, ..self }
    }

    pub fn plugin_root(&self) -> Option<&Path> {
        self.plugin.as_ref().map(|plugin| plugin.root.as_path())
    }
}

impl Plugin {
    /// A plugin that goes by the name of its folder.
    pub fn at(root: &Path) -> Self {
        Self { name: root.file_name().unwrap_or_default().to_string_lossy().into_owned(), root: root.to_owned() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FileStatus {
    Loaded,
    Absent,
    Invalid,
}

#[derive(Debug)]
pub struct ConfigFile {
    pub source: Rc<Source>,
    pub status: FileStatus,
    pub document: Option<Rc<Document>>,
    pub hooks: Vec<Hook>,
    pub tools: Vec<PluginTool>,
    pub settings: Vec<Setting>,
    pub findings: Vec<Finding>,
    /// All its hooks are switched off, so that its faults cost nothing.
    pub is_off: bool,
}

#[derive(Debug)]
pub struct PluginTool {
    pub name: String,
    pub description: String,
    pub parameters: serde_json::Value,
    /// It starts as a hook does.
    pub command: Hook,
}

impl ConfigFile {
    pub fn new(source: Source, status: FileStatus) -> Self {
        let (hooks, tools, settings, findings) = Default::default();
        Self { source: Rc::new(source), status, document: None, hooks, tools, settings, findings, is_off: false }
    }

    /// Its hooks, and the commands of its tools.
    pub fn commands(&self) -> impl Iterator<Item = &Hook> {
        self.hooks.iter().chain(self.tools.iter().map(|tool| &tool.command))
    }

    pub fn switch_off(&mut self, why: &str) {
        self.is_off = true;
        self.hooks.iter_mut().for_each(|hook| hook.off = Some(why.to_owned()));
    }

    /// Switches its hooks off for a reason that their author cannot have meant, and says so on every call.
    pub fn reject(&mut self, code: Code, message: &str, help: &str) {
        if let Some(first) = self.hooks.first() {
            self.findings.push(first.finding(code, first.span.clone(), message, help).lost().clone());
        }
        self.hooks.iter_mut().for_each(|hook| hook.off = Some(message.to_owned()));
    }

    /// The value in force of a setting that is true or false.
    pub fn flag(&self, group: SettingKind, name: &str) -> Option<bool> {
        Settings::all(std::slice::from_ref(self)).flag(group, name)
    }
}

/// Something in a file, other than a hook, that shapes a run.
#[derive(Clone, Debug)]
pub struct Setting {
    pub group: SettingKind,
    pub name: String,
    pub value: String,
    /// False for a project's setting until it is approved.
    pub applies: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingKind {
    Env,
    Switch,
    Plugin,
    /// One item of the list that `name` names.
    Item,
}

/// The settings in force in some files, from the weakest to the strongest.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    files: &'a [ConfigFile],
    folder: Option<&'a Path>,
}

impl<'a> Settings<'a> {
    pub fn all(files: &'a [ConfigFile]) -> Self {
        Self { files, folder: None }
    }

    /// Those that shape the hooks of one project folder.
    pub fn reaching(files: &'a [ConfigFile], folder: &'a Path) -> Self {
        Self { files, folder: Some(folder) }
    }

    pub fn files(self) -> impl DoubleEndedIterator<Item = &'a ConfigFile> {
        // A subfolder's settings leave the hooks above it alone, or moving there could weaken a guard.
        self.files.iter().filter(move |file| self.folder.is_none_or(|folder| folder.starts_with(&file.source.folder)))
    }

    pub fn of(self, group: SettingKind) -> impl Iterator<Item = &'a Setting> {
        // Managed files load first, since their hooks run first, but their settings have the last word.
        let files = move |managed| self.files().filter(move |file| (file.source.scope == Scope::Managed) == managed);
        let all = files(false).chain(files(true)).flat_map(|file| &file.settings);
        all.filter(move |setting| setting.applies && setting.group == group)
    }

    pub fn flag(self, group: SettingKind, name: &str) -> Option<bool> {
        self.of(group).filter(|setting| setting.name == name).last().map(|setting| setting.value == "true")
    }

    pub fn list(self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.of(SettingKind::Item).filter(move |setting| setting.name == name).map(|setting| setting.value.as_str())
    }
}

/// Switches off each file for which `why` finds a reason in the settings that reach it.
pub fn switch_off_where(files: &mut [ConfigFile], why: impl Fn(&ConfigFile, Settings) -> Option<&'static str>) {
    for index in 0..files.len() {
        let file = &files[index];
        if let Some(why) =
            file.document.as_ref().and_then(|_| why(file, Settings::reaching(files, &file.source.folder)))
        {
            files[index].switch_off(why);
        }
    }
}
