//! What a file holds beside its hooks, and which of those settings are in force.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::ConfigFile;
use crate::base::document::Scalar;
use crate::base::model::Scope;

/// Something in a file, other than a hook, that shapes a run.
#[derive(Clone, Debug)]
pub struct Setting {
    pub group: SettingKind,
    pub name: String,
    pub value: Scalar,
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
        self.files.iter().filter(move |file| file.document.is_some() && self.is_reached_by(file))
    }

    /// A subfolder's settings leave the hooks above it alone, or moving there could weaken a guard.
    fn is_reached_by(self, file: &ConfigFile) -> bool {
        self.folder.is_none_or(|folder| folder.starts_with(&file.source.folder))
    }

    pub fn of(self, group: SettingKind) -> impl Iterator<Item = &'a Setting> {
        let files = self.files.iter().filter(move |file| !file.settings.is_empty() && self.is_reached_by(file));
        // Managed files load first, since their hooks run first, but their settings have the last word.
        let ordinary = files.clone().filter(|file| file.source.scope != Scope::Managed);
        let managed = files.filter(|file| file.source.scope == Scope::Managed);
        let settings = ordinary.chain(managed).flat_map(|file| &file.settings);
        settings.filter(move |setting| setting.applies && setting.group == group)
    }

    /// The strongest value of a switch.
    pub fn switch(self, name: &str) -> Option<bool> {
        let strongest = self.of(SettingKind::Switch).filter(|setting| setting.name == name).last()?;
        Some(strongest.value.is_true())
    }

    /// The items that all the files give a list.
    pub fn list(self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let items = self.of(SettingKind::Item).filter(move |setting| setting.name == name);
        items.filter_map(|setting| setting.value.as_text())
    }
}

/// Lets `apply` switch off hooks in each file, given what `read` made of the settings that reach that file.
///
/// The settings are read once for each project folder, since there may be thousands of files.
pub fn apply_by_folder<T>(files: &mut [ConfigFile], read: impl Fn(Settings) -> T, apply: impl Fn(&mut ConfigFile, &T)) {
    if files.iter().all(|file| file.settings.is_empty()) {
        return;
    }
    let mut by_folder: HashMap<PathBuf, T> = HashMap::new();
    for index in 0..files.len() {
        if files[index].document.is_none() {
            continue;
        }
        let source = files[index].source.clone();
        let switches =
            by_folder.entry(source.folder.clone()).or_insert_with(|| read(Settings::reaching(files, &source.folder)));
        apply(&mut files[index], switches);
    }
}
