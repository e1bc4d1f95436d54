//! Codex's hook files, its plugins and its switches.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::CODEX;
use crate::agent::shared::one_or_many;
use crate::base::document::{Impact, Node, Scalar};
use crate::base::model::{Code, Environment, Scope, SystemFolder, join_relative, normalize};
use crate::contract::{ConfigFile, Files, Hook, Loss, Plugin, Reader, SettingKind, Settings, Source, apply_by_folder};

pub const SYSTEM: SystemFolder =
    SystemFolder { linux: "/etc/codex", macos: "/etc/codex", windows: r"C:\ProgramData\OpenAI\Codex" };

pub const MANIFEST: &str = ".codex-plugin/plugin.json";
const ONLY_MANAGED: &str = "allow_managed_hooks_only";
const FEATURE: &str = "features.hooks";
/// The hooks that `hooks.state` switches off, by their keys there.
const DISABLED: &str = "hooks.state";

pub fn home(environment: &Environment) -> Option<PathBuf> {
    environment.folder("CODEX_HOME", ".codex")
}

pub fn discover(files: &mut dyn Files) {
    let system = SYSTEM.path(files.environment());
    for name in ["requirements.toml", "hooks.json", "config.toml"] {
        files.add(system.join(name), Scope::Managed);
    }
    let home = files.require_home(home(files.environment()));
    if let Some(home) = &home {
        files.add(home.join("hooks.json"), Scope::User);
        files.add(home.join("config.toml"), Scope::User);
    }
    files.add_in_project(&[".codex/hooks.json", ".codex/config.toml"]);
    if let Some(home) = &home {
        add_plugins(files, home);
    }
}

fn add_plugins(files: &mut dyn Files, home: &Path) {
    let choices = Settings::all(files.loaded()).of(SettingKind::Plugin);
    let choices: BTreeMap<String, bool> = choices.map(|choice| (choice.name.clone(), choice.value.is_true())).collect();
    for (id, is_on) in choices {
        let Some((name, market)) = id.rsplit_once('@') else { continue };
        if !is_on && !files.is_thorough() {
            continue;
        }
        let versions = join_relative(home, "plugins/cache").join(market).join(name);
        let Some(root) = files.children(&versions).into_iter().max_by_key(|folder| version_rank(folder)) else {
            if is_on {
                // Codex fetches its built-in plugins when it needs them, so this need not be a loss.
                let message = format!("the plugin {id} is on and not installed, so no hook of it can run");
                files.mention(&versions, &message, "Install it, or set `enabled = false` for it");
            }
            continue;
        };
        let base = files.source(root.clone(), Scope::Plugin).of_plugin(&Plugin::new(id, root));
        add_plugin(files, &Source { off: (!is_on).then_some("the plugin is not enabled"), ..base });
    }
}

/// A copy named `local` is preferred, and then the highest version.
fn version_rank(folder: &Path) -> (bool, Vec<u64>) {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    (name == "local", name.split(['.', '-', '+']).map_while(|number| number.parse().ok()).collect())
}

/// `base` is a source whose path is the plugin's root. Hooks that the manifest declares replace the usual file.
fn add_plugin(files: &mut dyn Files, base: &Source) {
    let manifest_path = join_relative(&base.path, MANIFEST);
    let manifest = files.peek(manifest_path.clone()).unwrap_or_default();
    if manifest["hooks"].is_null() {
        files.load(base.at(join_relative(&base.path, "hooks/hooks.json")));
        return;
    }
    for path in one_or_many(&manifest["hooks"]).iter().filter_map(Value::as_str) {
        let path = normalize(&base.path.join(path));
        if base.off.is_none() && !files.exists(&path) {
            files.report_lost(&manifest_path, &format!("there is no hook file {}", path.display()), "Fix the path");
        }
        files.load(base.at(path));
    }
    files.load(base.at(manifest_path).read_by(read_manifest));
}

pub fn add_shipped(files: &mut dyn Files, folder: &Path) {
    let base = files.source(folder.to_owned(), Scope::Explicit).of_plugin(&Plugin::at(folder));
    add_plugin(files, &base);
}

/// A manifest's `hooks` is a path, the contents of a hook file, or a list of those.
pub fn read_manifest(reader: &mut Reader, root: &Node) {
    for item in root.get("hooks").map(Node::one_or_many).unwrap_or_default() {
        reader.hooks_key(item);
    }
}

pub fn read(reader: &mut Reader, root: &Node) {
    if !reader.settings_object(root) {
        return;
    }
    if reader.document.is_toml() {
        return read_settings(reader, root);
    }
    // Misplaced events have a finding already.
    let is_known = |key: &str| key == "hooks" || key == "description" || CODEX.event_named(key).is_some();
    for stray in root.entries().iter().filter(|entry| !is_known(&entry.key)) {
        let message = format!("Codex takes no `{}` beside `hooks`", stray.key);
        reader.report_loss(Impact::Quiet, Loss::File, Code::Shape, &stray.key_span, message, "Remove it");
    }
}

fn read_settings(reader: &mut Reader, root: &Node) {
    let scope = reader.file.source.scope;
    let is_enabled = |table: &Node| table.get("enabled").and_then(Node::as_bool);
    if scope == Scope::Managed {
        reader.switch(root, ONLY_MANAGED);
    }
    // `codex_hooks` is the feature's earlier name.
    let feature = root.get("features").and_then(|features| features.get("hooks").or(features.get("codex_hooks")));
    match feature.and_then(Node::as_bool) {
        // Hooks are on by default, so nobody is asked to approve a project's `true`.
        Some(true) if scope == Scope::Project => {}
        Some(is_on) => reader.setting(SettingKind::Switch, FEATURE, Scalar::Flag(is_on)),
        None => {}
    }
    if scope == Scope::Project {
        return;
    }
    for plugin in reader.entries(root, "plugins") {
        reader.setting(SettingKind::Plugin, &plugin.key, Scalar::Flag(is_enabled(&plugin.node) != Some(false)));
    }
    let states = root.get("hooks").and_then(|hooks| hooks.get("state")).map(Node::entries).unwrap_or_default();
    for state in states.iter().filter(|state| is_enabled(&state.node) == Some(false)) {
        reader.setting(SettingKind::Item, DISABLED, Scalar::Text(state.key.to_string()));
    }
}

struct Switches {
    is_feature_off: bool,
    only_managed: bool,
    disabled: HashSet<String>,
}

pub fn apply_switches(files: &mut [ConfigFile]) {
    let read = |settings: Settings| Switches {
        is_feature_off: settings.switch(FEATURE) == Some(false),
        only_managed: settings.switch(ONLY_MANAGED) == Some(true),
        disabled: settings.list(DISABLED).map(str::to_owned).collect(),
    };
    apply_by_folder(files, read, |file, switches| {
        let is_managed = file.source.scope == Scope::Managed;
        if switches.is_feature_off {
            file.switch_off("[features] hooks = false");
        } else if switches.only_managed && !is_managed {
            file.switch_off("allow_managed_hooks_only is true");
        } else if !switches.disabled.is_empty() && !is_managed {
            for hook in file.hooks.iter_mut().filter(|hook| switches.disabled.contains(&state_key(hook))) {
                hook.switch_off("hooks.state has `enabled = false` for it");
            }
        }
    });
}

/// A hook's key under `hooks.state`, such as `/home/me/.codex/hooks.json:pre_tool_use:0:1`.
pub fn state_key(hook: &Hook) -> String {
    let file = match &hook.source.plugin {
        Some(plugin) => {
            let inside = hook.path().strip_prefix(&plugin.root).unwrap_or(hook.path());
            format!("{}:{}", plugin.name, inside.to_string_lossy().replace('\\', "/"))
        }
        None => hook.path().display().to_string(),
    };
    format!("{file}:{}:{}:{}", snake_case(hook.event.name), hook.position.group, hook.position.handler)
}

pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
