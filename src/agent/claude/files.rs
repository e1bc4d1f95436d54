//! Claude Code's settings files and their switches.

use std::collections::HashSet;

pub use super::plugins::config_folder;
use super::{front_matter, http, plugins};
use crate::base::document::{Entry, FileFormat, Impact, Node, Scalar};
use crate::base::json::{Object, Type};
use crate::base::model::{Code, Scope, SystemFolder, Verdict, join_relative};
use crate::contract::{ConfigFile, Files, Loss, Reader, Setting, SettingKind, Settings, Source, apply_by_folder};

pub const SYSTEM: SystemFolder = SystemFolder {
    linux: "/etc/claude-code",
    macos: "/Library/Application Support/ClaudeCode",
    windows: r"C:\Program Files\ClaudeCode",
};

const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const DISABLE_ALL: &str = "disableAllHooks";
const ONLY_MANAGED: &str = "allowManagedHooksOnly";
const ONLY_PLUGINS: &str = "strictPluginOnlyCustomization";

/// Common settings that hookrun has no use for. One of the wrong type costs the file its hooks all the same.
const OTHER_SETTINGS: [(&str, Type); 9] = [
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

pub fn discover(files: &mut dyn Files) {
    let managed = SYSTEM.path(files.environment());
    files.add(managed.join("managed-settings.json"), Scope::Managed);
    for path in files.json_children(&managed.join("managed-settings.d")) {
        files.add(path, Scope::Managed);
    }
    let config = files.require_home(config_folder(files.environment()));
    if let Some(config) = &config {
        files.add(config.join("settings.json"), Scope::User);
    }
    // The local file is not in git, so a worktree has no copy, and the agent reads the main checkout's.
    if let Some(main_checkout) = files.project().main_checkout.clone() {
        let root = files.project().root.clone();
        files.add_in_folder(join_relative(&main_checkout, LOCAL_SETTINGS), &root);
    }
    files.add_in_project(&[".claude/settings.json", LOCAL_SETTINGS]);
    plugins::discover(files, config.as_deref());
    front_matter::discover(files, config.as_deref());
    if files.loaded().iter().any(|file| !file.hooks.is_empty()) {
        add_variables_of_state_file(files);
    }
}

/// `~/.claude.json` is mostly the agent's own state, and can be large. It is read in full only if it has an `env`.
fn add_variables_of_state_file(files: &mut dyn Files) {
    let Some(path) = files.environment().folder("CLAUDE_CONFIG_DIR", "").map(|home| home.join(".claude.json")) else {
        return;
    };
    let text = files.text_of(&path).filter(|text| text.contains("\"env\""));
    let state = text.and_then(|text| Object::parse(text).ok());
    if state.and_then(|state| state.object("env")).is_none_or(|variables| variables.is_empty()) {
        return;
    }
    let in_settings: HashSet<String> =
        Settings::all(files.loaded()).of(SettingKind::Env).map(|variable| variable.name.clone()).collect();
    let source = files.source(path, Scope::User).read_by(|reader, root| reader.variables(root, "env"));
    if let Some(file) = files.load(source) {
        file.settings.retain(|variable| !in_settings.contains(&variable.name));
    }
}

pub fn read(reader: &mut Reader, root: &Node) {
    if reader.document.format() == FileFormat::FrontMatter {
        front_matter::read(reader, root);
        if !reader.file.hooks.is_empty() {
            check_for_guards_elsewhere(reader, root);
        }
        return;
    }
    if !reader.settings_object(root) {
        return;
    }
    if reader.file.source.plugin.is_some() {
        // Nobody can say which calls a module is for, so calls get no notice of it.
        if let Some(modules) = root.entry("modules").filter(|_| reader.options.only_event.is_none()) {
            let message = "only Claude Code can run the hooks in a plugin's `modules`";
            let help = "Write any guard among them as a command too";
            reader.report(Impact::Notice, Code::Unsupported, &modules.key_span, message, help).warning();
        }
        return;
    }
    reader.variables(root, "env");
    reader.switch(root, DISABLE_ALL);
    for Entry { key, node, .. } in reader.entries(root, "enabledPlugins") {
        // A list of versions switches a plugin on too.
        reader.setting(SettingKind::Plugin, key, node.as_scalar().unwrap_or(Scalar::Flag(true)));
    }
    for list in [http::ALLOWED_URLS, http::ALLOWED_VARIABLES] {
        reader.list(root, list);
        if root.get(list).is_some_and(|node| node.kind() == Type::Array) {
            reader.setting(SettingKind::Switch, list, Scalar::Flag(true));
        }
    }
    if let Some(permissions) = root.get("permissions") {
        read_permissions(reader, permissions);
    }
    if !matches!(reader.file.source.scope, Scope::Project | Scope::User) {
        read_managed_switches(reader, root);
    }
    if !reader.file.hooks.is_empty() {
        check_setting_types(reader, root);
        check_for_guards_elsewhere(reader, root);
    }
}

fn read_permissions(reader: &mut Reader, permissions: &Node) {
    if permissions.kind() != Type::Object {
        return reader.misshapen_rules("permissions", permissions, Type::Object);
    }
    reader.permission_rules(permissions, "deny", Verdict::Deny);
    reader.permission_rules(permissions, "ask", Verdict::Ask);
}

fn read_managed_switches(reader: &mut Reader, root: &Node) {
    reader.switch(root, ONLY_MANAGED);
    // It is true, or a list of the things that only plugins may bring.
    if let Some(node) = root.get(ONLY_PLUGINS) {
        let lists_hooks = node.items().iter().any(|item| item.as_str() == Some("hooks"));
        reader.setting(SettingKind::Switch, ONLY_PLUGINS, Scalar::Flag(lists_hooks || node.as_bool() == Some(true)));
    }
}

fn check_setting_types(reader: &mut Reader, root: &Node) {
    let mut check = |parent: &Node, key, wanted| {
        if let Some(node) = parent.get(key).filter(|node| node.kind() != wanted) {
            reader.mistyped_setting(key, node, wanted);
        }
    };
    for (key, wanted) in OTHER_SETTINGS {
        check(root, key, wanted);
    }
    if let Some(permissions) = root.get("permissions") {
        check(permissions, "allow", Type::Array);
    }
}

/// The agent drops a file that has guards under any key but `hooks`.
fn check_for_guards_elsewhere(reader: &mut Reader, root: &Node) {
    let is_list_of_guards = |entry: &Entry| {
        matches!(entry.key.as_ref(), "PreToolUse" | "PermissionRequest") && !entry.node.items().is_empty()
    };
    for entry in root.entries() {
        if entry.key != "hooks" && entry.node.find_entry(&is_list_of_guards).is_some() {
            let message = format!("`{}` has guards outside `hooks`", entry.key);
            let help = "Move them into `hooks`, or out of this file";
            reader.report_loss(Impact::Quiet, Loss::File, Code::MisplacedHooks, &entry.key_span, message, help);
        }
    }
}

struct Switches {
    only_managed: bool,
    only_plugins: bool,
    all_disabled: bool,
    /// The plugins that managed settings switch on.
    managed_plugins: HashSet<String>,
}

pub fn apply_switches(files: &mut [ConfigFile]) {
    apply_by_folder(files, Switches::read, |file, switches| {
        if let Some(why) = switches.reason_to_leave_off(&file.source) {
            file.switch_off(why);
        }
    });
}

impl Switches {
    fn read(settings: Settings) -> Self {
        let is_set_anywhere = |name| settings.files().any(|file| file.switch(name) == Some(true));
        let managed_files = settings.files().filter(|file| file.source.scope == Scope::Managed);
        let is_plugin_on = |setting: &&Setting| setting.group == SettingKind::Plugin && setting.value.is_true();
        let managed_plugins = managed_files.flat_map(|file| &file.settings).filter(is_plugin_on);
        Self {
            only_managed: is_set_anywhere(ONLY_MANAGED),
            only_plugins: is_set_anywhere(ONLY_PLUGINS),
            all_disabled: all_are_disabled(settings),
            managed_plugins: managed_plugins.map(|setting| setting.name.clone()).collect(),
        }
    }

    fn reason_to_leave_off(&self, source: &Source) -> Option<&'static str> {
        let is_managed_plugin =
            source.plugin.as_ref().is_some_and(|plugin| self.managed_plugins.contains(&plugin.name));
        if source.scope == Scope::Managed {
            None
        } else if self.only_managed && !is_managed_plugin {
            Some("allowManagedHooksOnly is true")
        } else if self.only_plugins && source.plugin.is_none() {
            Some("strictPluginOnlyCustomization covers hooks")
        } else if self.all_disabled {
            Some("disableAllHooks is true")
        } else {
            None
        }
    }
}

fn all_are_disabled(settings: Settings) -> bool {
    let mut are_disabled = false;
    for file in settings.files() {
        match file.switch(DISABLE_ALL) {
            Some(true) if file.source.scope == Scope::Managed => return true,
            Some(true) => are_disabled = true,
            // Only the local file can undo another's `true`.
            Some(false) if file.source.path.ends_with("settings.local.json") => are_disabled = false,
            _ => {}
        }
    }
    are_disabled
}
