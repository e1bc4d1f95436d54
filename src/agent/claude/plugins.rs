//! Which of Claude Code's plugins are on, and where their hooks are.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::front_matter;
use crate::agent::shared::one_or_many;
use crate::base::document::{Impact, Node};
use crate::base::model::{Code, Environment, Scope, join_relative, normalize};
use crate::contract::{ConfigFile, Files, Loss, Plugin, Reader, SettingKind, Settings, Source, Trust};

pub const MANIFEST: &str = ".claude-plugin/plugin.json";
const MANIFEST_FOLDER: &str = ".claude-plugin";
const CATALOGUE: &str = ".claude-plugin/marketplace.json";
/// What stands after the `@` in the name of a plugin that lies among the skills.
const SKILLS_MARKET: &str = "skills-dir";

#[derive(Default)]
struct PluginChoices {
    /// Every plugin that they name, in order.
    names: Vec<String>,
    in_force: BTreeMap<String, bool>,
    /// Those that an unapproved setting of the project switches on.
    proposed: HashSet<String>,
    /// The `pluginConfigs` of each file that may have them.
    configs: Vec<Value>,
}

/// A marketplace's list of plugins.
#[derive(Default)]
struct Catalogue {
    folder: PathBuf,
    /// The folder that a source with no `./` starts in.
    plugin_root: PathBuf,
    entries: serde_json::Map<String, Value>,
}

pub fn discover(files: &mut dyn Files, config: Option<&Path>) {
    let choices = PluginChoices::of(files.loaded());
    if !choices.names.is_empty() || files.is_thorough() {
        add_installed(files, &choices);
    }
    let named_folders = files.environment().path("CLAUDE_CODE_PLUGIN_DIRS").map(|list| list.as_os_str().to_owned());
    for root in named_folders.iter().flat_map(std::env::split_paths).filter(|root| !root.as_os_str().is_empty()) {
        let root = normalize(&files.project().start.join(root));
        add_uninstalled(files, &choices, &root, "inline", None);
    }
    if let Some(config) = config {
        add_from_skills_folder(files, &choices, config, None);
    }
    for folder in files.project().folders.clone() {
        add_from_skills_folder(files, &choices, &folder.join(".claude"), Some(&folder));
    }
}

fn add_installed(files: &mut dyn Files, choices: &PluginChoices) {
    let Some(folder) = plugins_folder(files.environment()) else { return };
    let installed = files.peek(folder.join("installed_plugins.json")).unwrap_or_default();
    let markets = files.peek(folder.join("known_marketplaces.json")).unwrap_or_default();
    let installed_names = installed["plugins"].as_object().into_iter().flat_map(|plugins| plugins.keys());
    let mut catalogues: HashMap<&str, Catalogue> = HashMap::new();
    let mut seen = HashSet::new();
    for id in choices.names.iter().chain(installed_names) {
        let is_on = choices.in_force.get(id) == Some(&true);
        if !seen.insert(id) || !(is_on || choices.proposed.contains(id) || files.is_thorough()) {
            continue;
        }
        let (name, market) = id.rsplit_once('@').unwrap_or((id, ""));
        let catalogue = catalogues.entry(market).or_insert_with(|| Catalogue::of_market(files, &markets[market]));
        // A plugin of a directory marketplace runs where it is, installed or not.
        let runs_in_place = markets[market]["source"]["source"] == "directory";
        let in_place = if runs_in_place { catalogue.root_of(name) } else { None };
        if let Some(root) = in_place.or_else(|| install_path(files, &installed["plugins"][id])) {
            if let Some(base) = choices.source_for(files, Plugin::new(id, root), false) {
                add_files(files, &base, Some(catalogue));
            }
        } else if is_on && runs_in_place {
            let message = format!("the plugin {id} is on, and its marketplace is gone or no longer lists it");
            let help = "Add the marketplace again, or switch the plugin off in enabledPlugins";
            files.report_lost(&join_relative(&catalogue.folder, CATALOGUE), &message, help);
        }
    }
}

/// An install for this project comes before one for the user, and that before one for another project.
fn install_path(files: &dyn Files, record: &Value) -> Option<PathBuf> {
    let rank = |install: &&Value| match install["projectPath"].as_str() {
        Some(path) if files.project().folders.iter().any(|folder| folder == Path::new(path)) => 0,
        None => 1,
        Some(_) => 2,
    };
    one_or_many(record).iter().min_by_key(rank)?["installPath"].as_str().map(PathBuf::from)
}

/// A folder under `skills` that has a manifest is a plugin.
fn add_from_skills_folder(files: &mut dyn Files, choices: &PluginChoices, config: &Path, project: Option<&Path>) {
    let skills = config.join("skills");
    for root in files.children_with(&skills, MANIFEST_FOLDER) {
        if files.exists(&join_relative(&root, MANIFEST)) {
            add_uninstalled(files, choices, &root, SKILLS_MARKET, project);
        }
    }
    report_broken_links(files, choices, &skills);
}

/// People keep stale links among their skills, so only one that the settings name as a plugin is a fault.
fn report_broken_links(files: &mut dyn Files, choices: &PluginChoices, skills: &Path) {
    for (id, &is_on) in &choices.in_force {
        if is_on && let Some((name, SKILLS_MARKET)) = id.rsplit_once('@') {
            let root = skills.join(name);
            for path in [root.join(MANIFEST_FOLDER), root] {
                if files.exists(&path) && files.real_path(&path).is_none() {
                    let message = format!("the plugin {id} is on, and this link leads nowhere");
                    files.report_lost(&path, &message, "Fix the link, or switch the plugin off in enabledPlugins");
                }
            }
        }
    }
}

/// `project` is the project folder that the plugin came with, if any.
fn add_uninstalled(files: &mut dyn Files, choices: &PluginChoices, root: &Path, market: &str, project: Option<&Path>) {
    let manifest = files.peek(join_relative(root, MANIFEST)).unwrap_or_default();
    let mut plugin = Plugin::at(root);
    plugin.name = format!("{}@{market}", manifest["name"].as_str().unwrap_or(&plugin.name));
    let Some(mut base) = choices.source_for(files, plugin, manifest["defaultEnabled"] != false) else { return };
    if let Some(folder) = project {
        let trust = if base.trust == Trust::Withheld { Trust::Withheld } else { Trust::Needed };
        base = base.in_folder(folder).with_trust(trust);
    }
    add_files(files, &base, None);
}

/// Adds every file of one plugin. `base` is a source whose path is the plugin's root.
fn add_files(files: &mut dyn Files, base: &Source, catalogue: Option<&Catalogue>) {
    let manifest_path = join_relative(&base.path, MANIFEST);
    let manifest = files.peek(manifest_path.clone());
    let declared = manifest.as_ref().map_or(&Value::Null, |manifest| &manifest["hooks"]);
    let name = base.plugin.as_ref().map_or("", front_matter::short_name);
    let entry = catalogue.and_then(|catalogue| catalogue.entries.get(name));
    let listed = entry.map_or(&Value::Null, |entry| &entry["hooks"]);

    files.load(base.at(join_relative(&base.path, "hooks/hooks.json")));
    for path in one_or_many(declared).iter().chain(one_or_many(listed)).filter_map(Value::as_str) {
        files.load(base.at(normalize(&base.path.join(path))));
    }
    // In a plugin's own repository the manifest counts as checked even when it has no hooks.
    if !declared.is_null() || (base.scope == Scope::Explicit && manifest.as_ref().is_some_and(Value::is_object)) {
        files.load(base.at(manifest_path).read_by(read_manifest));
    }
    if let Some(catalogue) = catalogue
        && !listed.is_null()
    {
        files.load(base.at(join_relative(&catalogue.folder, CATALOGUE)).read_by(read_catalogue_entry));
    }
    front_matter::add_below(files, base);
    // The manifest and the catalogue may name further places for skills and commands.
    for description in manifest.iter().chain(entry) {
        for path in one_or_many(&description["skills"]).iter().filter_map(Value::as_str) {
            front_matter::add_skills(files, base, &normalize(&base.path.join(path)));
        }
        for path in one_or_many(&description["commands"]).iter().filter_map(Value::as_str) {
            front_matter::add_commands(files, base, &normalize(&base.path.join(path)));
        }
    }
}

/// Adds the plugin or the marketplace whose own repository `folder` is.
pub fn add_shipped(files: &mut dyn Files, folder: &Path) {
    let catalogue = Catalogue::in_folder(files, folder);
    let mut plugins = Vec::new();
    for name in catalogue.entries.keys() {
        match catalogue.root_of(name) {
            Some(root) if files.exists(&root) => plugins.push(Plugin::new(name, root)),
            Some(root) => {
                let message = format!("the marketplace lists the plugin {name}, and there is no {}", root.display());
                files.report_lost(&join_relative(folder, CATALOGUE), &message, "Fix its `source`");
            }
            None => {}
        }
    }
    if plugins.iter().all(|plugin| plugin.root != folder)
        && let Some(manifest) = files.peek(join_relative(folder, MANIFEST))
    {
        let own = Plugin::at(folder);
        plugins.push(Plugin::new(manifest["name"].as_str().unwrap_or(&own.name), own.root.clone()));
    }
    for plugin in plugins {
        let base = files.source(plugin.root.clone(), Scope::Explicit).of_plugin(&plugin);
        add_files(files, &base, Some(&catalogue));
    }
    if !catalogue.entries.is_empty() {
        // It has been checked, even if no entry has hooks of its own.
        files.load(files.source(join_relative(folder, CATALOGUE), Scope::Explicit).read_by(|_, _| {}));
    }
}

impl PluginChoices {
    fn of(files: &[ConfigFile]) -> Self {
        let mut choices = Self::default();
        let settings = files.iter().flat_map(|file| &file.settings);
        for setting in settings.filter(|setting| setting.group == SettingKind::Plugin) {
            choices.names.push(setting.name.clone());
            if !setting.applies && setting.value.is_true() {
                choices.proposed.insert(setting.name.clone());
            }
        }
        for setting in Settings::all(files).of(SettingKind::Plugin) {
            choices.in_force.insert(setting.name.clone(), setting.value.is_true());
        }
        // Managed files come first, and have the last word.
        for file in files.iter().rev().filter(|file| file.source.scope != Scope::Project) {
            if let Some(document) = &file.document
                && document.text.contains("pluginConfigs")
                && let Ok(Some(root)) = document.parse()
            {
                choices.configs.extend(root.get("pluginConfigs").map(Node::to_json));
            }
        }
        choices
    }

    /// A source whose path is the plugin's root. `None` when its files are not to be read.
    fn source_for(&self, files: &mut dyn Files, mut plugin: Plugin, is_on_by_default: bool) -> Option<Source> {
        let is_on = self.in_force.get(&plugin.name).copied().unwrap_or(is_on_by_default);
        let is_proposed = self.proposed.contains(&plugin.name);
        if !is_on && !is_proposed && !files.is_thorough() {
            return None;
        }
        if is_on && !files.exists(&plugin.root) {
            let message = format!("the plugin {} is on, and its folder is gone", plugin.name);
            files.report_lost(&plugin.root, &message, "Install it again, or switch it off in enabledPlugins");
            return None;
        }
        plugin.options = self.options_of(&plugin.name);
        let mut base = files.source(plugin.root.clone(), Scope::Plugin).of_plugin(&plugin);
        if !is_on && is_proposed {
            base.trust = Trust::Withheld;
        } else if !is_on {
            base.off = Some("the plugin is not on in enabledPlugins");
        }
        Some(base)
    }

    fn options_of(&self, id: &str) -> Vec<(String, String)> {
        let mut options = BTreeMap::new();
        for (key, value) in self.configs.iter().filter_map(|configs| configs[id]["options"].as_object()).flatten() {
            let as_text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), Into::into);
            let words: Vec<String> = one_or_many(value).iter().map(as_text).collect();
            options.insert(key.clone(), words.join(","));
        }
        options.into_iter().collect()
    }
}

impl Catalogue {
    fn of_market(files: &mut dyn Files, market: &Value) -> Self {
        if let (true, Some(folder)) = (market["source"]["source"] == "directory", market["source"]["path"].as_str()) {
            return Self::in_folder(files, Path::new(folder));
        }
        // An installed plugin needs its catalogue only for the hooks that may be written there.
        let Some(folder) = market["installLocation"].as_str().map(Path::new) else { return Self::default() };
        let text = files.text_of(&join_relative(folder, CATALOGUE)).unwrap_or_default();
        let has_hooks = text.split("\"hooks\"").skip(1).any(|after| after.trim_start().starts_with(':'));
        if has_hooks { Self::in_folder(files, folder) } else { Self::default() }
    }

    fn in_folder(files: &mut dyn Files, folder: &Path) -> Self {
        let catalogue = files.peek(join_relative(folder, CATALOGUE)).unwrap_or_default();
        let listed = catalogue["plugins"].as_array().into_iter().flatten();
        Self {
            folder: folder.to_owned(),
            plugin_root: folder.join(catalogue["metadata"]["pluginRoot"].as_str().unwrap_or_default()),
            entries: listed.filter_map(|entry| Some((entry["name"].as_str()?.to_owned(), entry.clone()))).collect(),
        }
    }

    /// `None` for a plugin that is not listed, or that is fetched from elsewhere.
    fn root_of(&self, name: &str) -> Option<PathBuf> {
        let source = self.entries.get(name)?["source"].as_str()?;
        let start = if source.starts_with('.') { &self.folder } else { &self.plugin_root };
        Some(normalize(&start.join(source)))
    }
}

pub fn read_manifest(reader: &mut Reader, root: &Node) {
    if let Some(hooks) = root.get("hooks") {
        read_declared_hooks(reader, hooks);
    }
}

fn read_catalogue_entry(reader: &mut Reader, root: &Node) {
    let name = reader.file.source.plugin.as_ref().map(front_matter::short_name);
    let entries = root.get("plugins").map(Node::items).unwrap_or_default();
    if let Some(entry) = entries.iter().find(|entry| entry.text("name") == name) {
        read_manifest(reader, entry);
    }
}

/// A plugin's `hooks` is a path, a bare event map, or a list of those.
fn read_declared_hooks(reader: &mut Reader, hooks: &Node) {
    let root = reader.file.source.plugin_root().map(Path::to_owned).unwrap_or_default();
    for item in hooks.one_or_many() {
        if let Some(path) = item.as_str() {
            if !root.join(path).exists() {
                let message = format!("the plugin's hook file {path} does not exist");
                let help = "Fix the path; it starts at the plugin's root";
                reader.report(Impact::Lost, Code::BadPlugin, &item.span, message, help);
            }
        } else if let Some(wrapper) = item.entry("hooks") {
            reader.hooks_key(item);
            let message = "inline hooks have a second `hooks` key";
            let help = "Put the events right under the manifest's `hooks`";
            reader.report_loss(Impact::Quiet, Loss::File, Code::Shape, &wrapper.key_span, message, help);
        } else {
            reader.hooks_value(item);
        }
    }
}

/// The user's `.claude` folder.
pub fn config_folder(environment: &Environment) -> Option<PathBuf> {
    environment.folder("CLAUDE_CONFIG_DIR", ".claude")
}

fn plugins_folder(environment: &Environment) -> Option<PathBuf> {
    match environment.path("CLAUDE_CODE_PLUGIN_CACHE_DIR") {
        Some(folder) => Some(folder.to_owned()),
        None => Some(config_folder(environment)?.join("plugins")),
    }
}

pub fn data_folder(environment: &Environment, plugin: &Plugin) -> Option<PathBuf> {
    let name = plugin.name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-");
    Some(plugins_folder(environment)?.join("data").join(name))
}

pub fn tool_prefix(plugin: &str, server: &str) -> String {
    let is_replaced = |letter: char| !letter.is_ascii_alphanumeric() && letter != '-';
    format!("mcp__plugin_{plugin}_{server}__").replace(is_replaced, "_")
}
