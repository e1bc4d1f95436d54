//! Which of Claude Code's plugins are on, and where their hooks are.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::config_folder;
use crate::contract::{Files, Loss, Plugin, Reader, SettingKind, Settings, Trust};
use crate::document::Node;
use crate::json::Type;
use crate::model::{Code, Environment, Scope, normalize};

pub const MANIFEST: &str = ".claude-plugin/plugin.json";

pub fn discover(files: &mut dyn Files, config: &Path) {
    let named =
        files.loaded().iter().flat_map(|file| &file.settings).filter(|setting| setting.group == SettingKind::Plugin);
    let mut ids: Vec<String> = named.map(|setting| setting.name.clone()).collect();
    if !ids.is_empty() || files.is_thorough() {
        let installed = files.peek(config.join("plugins/installed_plugins.json")).unwrap_or_default();
        let markets = files.peek(config.join("plugins/known_marketplaces.json")).unwrap_or_default();
        ids.extend(installed["plugins"].as_object().into_iter().flat_map(|plugins| plugins.keys().cloned()));
        for (_, id) in ids.iter().enumerate().filter(|(index, id)| !ids[..*index].contains(id)) {
            if let Some(root) = in_place(files, &markets, id).or_else(|| install_path(files, &installed["plugins"][id]))
            {
                load(files, &Plugin::new(id, root), false);
            }
        }
    }
    for root in files.children(&config.join("skills")) {
        if let Some(manifest) = files.peek(root.join(MANIFEST)) {
            let name = manifest["name"].as_str().map_or_else(|| Plugin::at(&root).name, str::to_owned);
            load(files, &Plugin::new(format!("{name}@skills-dir"), root), true);
        }
    }
}

/// A plugin of a directory marketplace runs where it is, installed or not.
fn in_place(files: &mut dyn Files, markets: &Value, id: &str) -> Option<PathBuf> {
    let (name, market) = id.rsplit_once('@')?;
    let source = Some(&markets[market]["source"]).filter(|source| source["source"] == "directory")?;
    let folder = Path::new(source["path"].as_str()?);
    let catalogue = files.peek(folder.join(".claude-plugin/marketplace.json"))?;
    let entry = catalogue["plugins"].as_array()?.iter().find(|plugin| plugin["name"] == name)?;
    Some(normalize(&folder.join(entry["source"].as_str()?)))
}

/// An install for this project comes before one for the user, and that before one for another project.
fn install_path(files: &dyn Files, record: &Value) -> Option<PathBuf> {
    let rank = |install: &&Value| match install["projectPath"].as_str() {
        Some(path) if files.project().folders.iter().any(|folder| folder == Path::new(path)) => 0,
        None => 1,
        Some(_) => 2,
    };
    let installs = record.as_array().map_or(std::slice::from_ref(record), Vec::as_slice);
    installs.iter().min_by_key(rank)?["installPath"].as_str().map(PathBuf::from)
}

fn load(files: &mut dyn Files, plugin: &Plugin, on_by_default: bool) {
    let is_on = Settings::all(files.loaded())
        .of(SettingKind::Plugin)
        .filter(|s| s.name == plugin.name)
        .last()
        .map(|s| s.value.is_true())
        .unwrap_or(on_by_default);
    let mut settings = files.loaded().iter().flat_map(|file| &file.settings);
    let is_proposed =
        settings.any(|s| s.group == SettingKind::Plugin && s.name == plugin.name && s.value.is_true() && !s.applies);
    if !is_on && !is_proposed && !files.is_thorough() {
        return;
    }
    let manifest = files.peek(plugin.root.join(MANIFEST)).unwrap_or_default();
    if is_on && manifest.is_null() && !files.exists(&plugin.root) {
        let message = format!("the plugin {} is on, and its folder is gone", plugin.name);
        return files.report(
            Scope::Plugin,
            crate::document::Finding::error(
                Code::BadPlugin,
                &crate::document::Document::new(&plugin.root, b""),
                0..0,
                message,
                "Install it again, or switch it off in enabledPlugins",
            ),
        );
    }
    let declared = manifest["hooks"].as_array().map_or(std::slice::from_ref(&manifest["hooks"]), Vec::as_slice);
    let paths = ["hooks/hooks.json"].into_iter().chain(declared.iter().filter_map(Value::as_str));
    let mut sources: Vec<_> =
        paths.map(|path| files.source(normalize(&plugin.root.join(path)), Scope::Plugin)).collect();
    if declared.iter().any(|hooks| !hooks.is_null()) {
        sources.push(files.source(plugin.root.join(MANIFEST), Scope::Plugin).read_by(read_manifest));
    }
    let trust = if !is_on && is_proposed { Trust::Withheld } else { Trust::Given };
    for source in sources {
        if let Some(file) = files.load(source.of_plugin(plugin).with_trust(trust)).filter(|_| !is_on && !is_proposed) {
            file.switch_off("the plugin is not on in enabledPlugins");
        }
    }
}

/// A manifest's `hooks` is a path, a bare event map, or a list of those.
pub fn read_manifest(reader: &mut Reader, root: &Node) {
    let Some(hooks) = root.get("hooks") else { return };
    let folder = reader.file.source.plugin_root().map(Path::to_owned).unwrap_or_default();
    for item in if hooks.kind() == Type::Array { hooks.items() } else { std::slice::from_ref(hooks) } {
        match (item.as_str(), item.entry("hooks")) {
            (Some(path), _) if folder.join(path).exists() => {}
            (Some(path), _) => {
                let message = format!("the plugin's hook file {path} does not exist");
                reader
                    .error(Code::BadPlugin, &item.span, message, "Mend the path; it starts at the plugin's root")
                    .lost();
            }
            (None, Some(wrapper)) => {
                reader.hooks_key(item);
                let (help, cost) = ("Put the events right under the manifest's `hooks`", reader.cost(Loss::File));
                reader
                    .error(Code::Shape, &wrapper.key_span, "inline hooks have a second `hooks` key", help)
                    .costs(cost);
            }
            (None, None) => reader.hooks_value(item),
        }
    }
}

pub fn data_folder(environment: &Environment, plugin: &Plugin) -> Option<PathBuf> {
    let name = plugin.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    Some(config_folder(environment)?.join("plugins/data").join(name))
}
