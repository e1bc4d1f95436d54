//! Claude Code's settings files and their switches.

use std::path::PathBuf;

use super::plugins;
use crate::contract::{ConfigFile, Files, Loss, Reader, SettingKind, Settings, switch_off_where};
use crate::document::{Entry, Node};
use crate::json::Type;
use crate::model::{Code, Environment, Scope};

const MANAGED: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };

/// Common settings that hookrun has no use for. One of the wrong type costs the file its hooks all the same.
const OTHER_SETTINGS: [(&str, Type); 10] = [
    ("permissions", Type::Object),
    ("statusLine", Type::Object),
    ("sandbox", Type::Object),
    ("model", Type::String),
    ("outputStyle", Type::String),
    ("apiKeyHelper", Type::String),
    ("cleanupPeriodDays", Type::Number),
    ("includeCoAuthoredBy", Type::Boolean),
    ("enableAllProjectMcpServers", Type::Boolean),
    ("enabledMcpjsonServers", Type::Array),
];

pub fn config_folder(environment: &Environment) -> Option<PathBuf> {
    environment.folder("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn discover(files: &mut dyn Files) {
    let managed = files.environment().system_path(MANAGED);
    for path in [managed.join("managed-settings.json")]
        .into_iter()
        .chain(files.json_children(&managed.join("managed-settings.d")))
    {
        files.add(path, Scope::Managed);
    }
    let config = config_folder(files.environment());
    if let Some(config) = &config {
        files.add(config.join("settings.json"), Scope::User);
    }
    files.add_in_project(&[".claude/settings.json", ".claude/settings.local.json"]);
    if let Some(config) = &config {
        plugins::discover(files, config);
    }
}

pub fn read(reader: &mut Reader, root: &Node) {
    if !reader.expect_object(root) {
        return;
    }
    reader.hooks_key(root);
    if reader.file.source.plugin.is_some() {
        return;
    }
    reader.variables(root, "env");
    reader.switch(root, "disableAllHooks");
    for Entry { key, node, .. } in reader.typed(root, "enabledPlugins", Type::Object).map_or(&[][..], Node::entries) {
        reader.setting(SettingKind::Plugin, key, node);
    }
    if reader.file.source.scope != Scope::Project && reader.file.source.scope != Scope::User {
        reader.switch(root, "allowManagedHooksOnly");
        let covers_hooks =
            |node: &&Node| node.as_bool().is_some() || node.items().iter().any(|item| item.as_str() == Some("hooks"));
        if let Some(node) = root.get("strictPluginOnlyCustomization").filter(covers_hooks) {
            reader.setting(SettingKind::Switch, "strictPluginOnlyCustomization", node);
        }
    }
    if !reader.file.hooks.is_empty() {
        check_what_voids_the_file(reader, root);
    }
}

fn check_what_voids_the_file(reader: &mut Reader, root: &Node) {
    let rules = root.get("permissions").map_or(&[][..], Node::entries).iter();
    let rules =
        rules.filter(|entry| matches!(entry.key.as_ref(), "allow" | "deny" | "ask")).map(|entry| (entry, Type::Array));
    let others = OTHER_SETTINGS.iter().filter_map(|(key, wanted)| Some((root.entry(key)?, *wanted)));
    for (Entry { key, node, .. }, wanted) in others.chain(rules).filter(|(entry, wanted)| entry.node.kind() != *wanted)
    {
        let cost = reader.cost(Loss::File);
        reader
            .error(Code::BadSetting, &node.span, format!("`{key}` is {}", node.kind()), format!("Make it {wanted}"))
            .costs(cost);
    }
    let has_guards = |node: &&Node| {
        ["PreToolUse", "PermissionRequest"]
            .iter()
            .any(|event| node.get(event).is_some_and(|list| !list.items().is_empty()))
    };
    for entry in
        root.entries().iter().filter(|entry| entry.key != "hooks" && entry.node.descendants().iter().any(has_guards))
    {
        let (message, cost) = (format!("`{}` holds guards outside `hooks`", entry.key), reader.cost(Loss::File));
        reader
            .error(Code::MisplacedHooks, &entry.key_span, message, "Move them into `hooks`, or out of this file")
            .costs(cost);
    }
}

pub fn apply_switches(files: &mut [ConfigFile]) {
    switch_off_where(files, |file, settings| {
        let is_set =
            |name| settings.of(SettingKind::Switch).any(|setting| setting.name == name && setting.value.is_true());
        let only_plugins = is_set("strictPluginOnlyCustomization") && file.source.plugin.is_none();
        let switches = [
            (is_set("allowManagedHooksOnly"), "allowManagedHooksOnly is true"),
            (only_plugins, "strictPluginOnlyCustomization covers hooks"),
            (all_are_disabled(settings), "disableAllHooks is true"),
        ];
        switches.into_iter().find(|(applies, _)| *applies && file.source.scope != Scope::Managed).map(|(_, why)| why)
    });
}

fn all_are_disabled(settings: Settings) -> bool {
    let mut disabled = false;
    for file in settings.files() {
        match file.switch("disableAllHooks") {
            Some(true) if file.source.scope == Scope::Managed => return true,
            // Only the local file can undo another's `true`.
            Some(value) if value || file.source.path.ends_with("settings.local.json") => disabled = value,
            _ => {}
        }
    }
    disabled
}
