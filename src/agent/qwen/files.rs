//! Qwen Code's settings files and extensions.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::gemini::extensions;
use crate::agent::shared::mention_front_matter;
use crate::base::document::Node;
use crate::base::model::{Environment, Scope, SystemFolder, join_relative, normalize};
use crate::contract::{ConfigFile, Files, Manifest, Plugin, Reader, Settings, Source, apply_by_folder};

pub const SYSTEM: SystemFolder = SystemFolder {
    linux: "/etc/qwen-code",
    macos: "/Library/Application Support/QwenCode",
    windows: r"C:\ProgramData\qwen-code",
};

pub const MANIFEST: &str = "qwen-extension.json";
const DISABLE_ALL: &str = "disableAllHooks";

pub fn home(environment: &Environment) -> Option<PathBuf> {
    environment.folder("QWEN_HOME", ".qwen")
}

pub fn discover(files: &mut dyn Files) {
    let system = SYSTEM.path(files.environment());
    files.add(system.join("system-defaults.json"), Scope::User);
    let home = files.require_home(home(files.environment()));
    if let Some(home) = &home {
        files.add(home.join("settings.json"), Scope::User);
    }
    files.add_in_project(&[".qwen/settings.json"]);
    files.add(system.join("settings.json"), Scope::Managed);
    if let Some(home) = &home {
        extensions::discover(files, home, "qwen", add_extension);
    }
    if files.is_thorough() {
        let in_project = files.project().folders.iter().map(|folder| folder.join(".qwen"));
        let folders: Vec<PathBuf> = in_project.filter(|folder| Some(folder) != home.as_ref()).collect();
        for folder in home.iter().chain(&folders) {
            mention_front_matter(files, &folder.join("skills"), "Qwen Code");
            mention_front_matter(files, &folder.join("agents"), "Qwen Code");
        }
    }
}

/// Hooks in the manifest, or in a file that it names, take the place of the usual file.
fn add_extension(files: &mut dyn Files, mut source: Source, manifest: &Value) {
    let root = source.plugin_root().map(Path::to_owned).unwrap_or_default();
    match &manifest["hooks"] {
        Value::Object(_) => source = Source { path: root.join(MANIFEST), ..source }.read_by(read_manifest),
        Value::String(path) if files.exists(&root.join(path)) => source.path = normalize(&root.join(path)),
        _ => {}
    }
    files.load(source);
}

pub fn add_shipped(files: &mut dyn Files, folder: &Path) {
    let manifest = files.peek(folder.join(MANIFEST)).unwrap_or_default();
    let usual_file = files.source(join_relative(folder, Manifest::USUAL_FILE), Scope::Explicit);
    add_extension(files, usual_file.of_plugin(&Plugin::at(folder)), &manifest);
}

pub fn read_manifest(reader: &mut Reader, root: &Node) {
    if root.text("hooks").is_none() {
        reader.hooks_key(root);
    }
}

pub fn read(reader: &mut Reader, root: &Node) {
    let is_an_extensions = reader.file.source.plugin.is_some();
    if is_an_extensions && root.get("hooks").is_none() {
        reader.hooks_value(root);
    } else if reader.settings_object(root) && !is_an_extensions {
        reader.switch(root, DISABLE_ALL);
    }
}

pub fn apply_switches(files: &mut [ConfigFile]) {
    let are_all_off = |settings: Settings| settings.switch(DISABLE_ALL) == Some(true);
    apply_by_folder(files, are_all_off, |file, are_all_off| {
        if *are_all_off {
            file.switch_off("disableAllHooks is true");
        }
    });
}
