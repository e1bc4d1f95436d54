//! Keeps the search for a hook's files linear when the settings define very many variables.
//!
//! The search needs the hook's environment, and building all of that for each hook would be quadratic.

use std::collections::{BTreeSet, HashMap};

use crate::contract::{ConfigFile, Field, Hook, SettingKind, Source};
use crate::run::load::DialectFiles;

const MANY: usize = 64;
/// These decide which file runs, whether or not a command mentions them.
const ALWAYS_NEEDED: [&str; 5] = ["PATH", "PATHEXT", "HOME", "SHELL", "PYTHONPATH"];

/// Where a setting is: the index of its file, then its index in that file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SettingPlace {
    file: usize,
    setting: usize,
}

pub(super) struct ManyVariables {
    by_name: HashMap<String, Vec<SettingPlace>>,
    other_settings: Vec<SettingPlace>,
}

impl ManyVariables {
    /// `None` for the usual handful.
    pub fn of(loaded: &DialectFiles) -> Option<Self> {
        let settings = loaded.files.iter().flat_map(|file| &file.settings);
        if settings.filter(|setting| setting.group == SettingKind::Env).count() < MANY {
            return None;
        }
        let mut many = Self { by_name: HashMap::new(), other_settings: Vec::new() };
        for (file, ConfigFile { settings, .. }) in loaded.files.iter().enumerate() {
            for (index, setting) in settings.iter().enumerate() {
                let place = SettingPlace { file, setting: index };
                if setting.group == SettingKind::Env {
                    many.by_name.entry(setting.name.clone()).or_default().push(place);
                } else {
                    many.other_settings.push(place);
                }
            }
        }
        Some(many)
    }

    /// The files' settings without the variables that the hook does not mention.
    pub fn files_for(&self, hook: &Hook, loaded: &DialectFiles) -> Vec<ConfigFile> {
        let mut texts = vec![hook.handler.describe()];
        texts.extend(hook.field(Field::Cwd).map(str::to_owned));
        texts.extend(hook.command().iter().flat_map(|command| &command.env).map(|(_, value)| value.clone()));
        let mentioned = texts.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));

        let mut places: BTreeSet<SettingPlace> = self.other_settings.iter().copied().collect();
        for name in mentioned.chain(ALWAYS_NEEDED) {
            places.extend(self.by_name.get(name).into_iter().flatten());
        }
        let places: Vec<SettingPlace> = places.into_iter().collect();
        let mut files = Vec::new();
        for in_one_file in places.chunk_by(|left, right| left.file == right.file) {
            let whole = &loaded.files[in_one_file[0].file];
            let mut file = ConfigFile::new(Source::clone(&whole.source), whole.status);
            file.document = whole.document.clone();
            file.settings = in_one_file.iter().map(|place| whole.settings[place.setting].clone()).collect();
            files.push(file);
        }
        files
    }
}
