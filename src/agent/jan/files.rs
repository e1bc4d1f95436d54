//! Where Jan keeps hooks, and what else in those files shapes a run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::plugin_tools;
use crate::base::document::{Impact, Node};
use crate::base::json::Type;
use crate::base::model::{Code, Scope, join_relative, normalize};
use crate::contract::{ConfigFile, Files, Handler, Hook, Loss, Plugin, Reader, Source, Subject, Trust, Written};

pub fn discover(files: &mut dyn Files) {
    let stores = stores(files);
    for store in &stores {
        for root in files.children(&store.path.join("plugins")) {
            add_plugin(files, store, &Plugin::at(&root));
        }
    }
    files.add_in_home(".jan/config.toml");
    for store in stores {
        files.load(Source { path: store.path.join("agent.toml"), ..store });
    }
}

/// For each project folder, a source whose path is the folder in which Jan keeps its settings and plugins.
fn stores(files: &dyn Files) -> Vec<Source> {
    let folders = &files.project().folders;
    let store = |path, folder: &Path| files.source(path, Scope::Project).in_folder(folder);
    let Some(home) = files.environment().home().filter(|home| home.parent().is_some()) else {
        // With no home, the store is in the checkout, and may have come with it.
        return folders.iter().map(|folder| store(join_relative(folder, ".jan/agent"), folder)).collect();
    };
    let projects = join_relative(home, ".jan/projects");
    // Most machines have no store, and only a listing needs to say where it would look.
    if !files.is_thorough() && !files.exists(&projects) {
        return Vec::new();
    }
    let mut known = HashMap::new();
    let mut stores = Vec::new();
    for folder in folders {
        let twin = in_main_checkout(files, folder, &known);
        let path = projects.join(store_name(twin.as_ref().unwrap_or(folder)));
        stores.push(store(path, folder).with_trust(Trust::Given));
        known.insert(folder.as_path(), twin);
    }
    stores
}

/// A folder of a linked git worktree shares the store of the same folder in the main checkout.
///
/// `known` has the answers for the folders above, so that each `.git` is looked for once.
fn in_main_checkout(files: &dyn Files, folder: &Path, known: &HashMap<&Path, Option<PathBuf>>) -> Option<PathBuf> {
    for top in folder.ancestors() {
        let moved_to = |other: &Path| Some(normalize(&other.join(folder.strip_prefix(top).ok()?)));
        if let Some(answer) = known.get(top) {
            return moved_to(answer.as_ref()?);
        }
        let git = top.join(".git");
        if let Some(kind) = files.file_type(&git) {
            if kind.is_dir() {
                return None;
            }
            let git_folder = normalize(&top.join(files.text_of(&git)?.strip_prefix("gitdir:")?.trim()));
            let worktrees = git_folder.parent().filter(|above| above.ends_with(".git/worktrees"))?;
            return moved_to(worktrees.parent()?.parent()?);
        }
    }
    None
}

/// The last component, and the first half of the path's 64-bit FNV-1a hash.
fn store_name(key: &Path) -> String {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    for byte in key.to_string_lossy().bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    }
    let name = key.file_name().map_or("repo".into(), |name| name.to_string_lossy());
    format!("{name}-{:08x}", hash >> 32)
}

fn add_plugin(files: &mut dyn Files, store: &Source, plugin: &Plugin) {
    if plugin.name.starts_with(".installing-") {
        return;
    }
    let source = files.source(join_relative(&plugin.root, "hooks/hooks.json"), Scope::Plugin);
    let source = source.in_folder(&store.folder).of_plugin(plugin).with_trust(store.trust);
    let is_link = files.file_type(&plugin.root).is_some_and(|kind| kind.is_symlink());
    if files.is_thorough() && !is_link {
        files.load(source.at(plugin.root.join(plugin_tools::MANIFEST)).read_by(plugin_tools::read));
    }
    if let Some(file) = files.load(source)
        && is_link
    {
        let message = "Jan skips a plugin whose folder is a symbolic link";
        file.reject(Code::BadPlugin, message, "Copy the folder into the store");
    }
}

pub fn read(reader: &mut Reader, root: &Node) {
    if root.kind() == Type::Array {
        reader.hooks_value(root);
    } else if reader.settings_object(root) {
        read_settings(reader, root);
        if let Some(wrapper) = root.entry("hooks")
            && wrapper.node.kind() == Type::Array
            && !reader.document.is_toml()
        {
            let (message, help) = ("Jan's hooks.json is a bare list", "Remove the object around the list");
            reader.report_loss(Impact::Quiet, Loss::File, Code::Shape, &wrapper.key_span, message, help);
        }
    }
    // Jan drops an entry whose glob is bad. Where the event has no use for a matcher, hookrun keeps it.
    let is_kept = |hook: &Hook| hook.selector.matcher.problem().is_none() || hook.event.subject == Subject::Ignored;
    reader.file.hooks.retain(is_kept);
}

pub fn refine(reader: &mut Reader, _: Written, hook: &mut Hook) {
    if let Handler::Command(command) = &mut hook.handler {
        command.text = command.text.trim().to_owned();
    }
    let selector = &hook.selector;
    if hook.event.matches_tools() {
        if selector.text.as_ref().is_some_and(|text| text.trim().eq_ignore_ascii_case("bash")) {
            let (message, help) = ("Jan's shell tool is now named `shell`, not `bash`", r#"Write matcher = "shell""#);
            reader
                .report(Impact::Notice, Code::DeadMatcher, &selector.span, message, help)
                .costs("The hook never runs");
        }
    } else if let Some(problem) = selector.matcher.problem() {
        let message = format!("the matcher is not a valid {problem}");
        let help = "Remove it; this event has no use for one";
        reader.report_loss(Impact::Quiet, Loss::Hook, Code::BadMatcher, &selector.span, message, help);
    }
}

fn read_settings(reader: &mut Reader, root: &Node) {
    if let Some(plugins) = reader.typed(root, "plugins", Type::Object) {
        reader.switch(plugins, "hooks");
        reader.switch(plugins, "tools");
    }
    // The user's file has at its top what a project's has under `[tools]`.
    if reader.document.path.ends_with("config.toml") {
        read_tool_settings(reader, root);
    }
    if let Some(tools) = reader.typed(root, "tools", Type::Object) {
        read_tool_settings(reader, tools);
    }
}

fn read_tool_settings(reader: &mut Reader, table: &Node) {
    reader.variables(table, "env_set");
    reader.list(table, "env_passthrough");
    reader.list(table, "deny");
    for key in ["sandbox", "allow_network", "allow_home_read"] {
        reader.switch(table, key);
    }
}

/// A project's `[plugins]` table switches off the hooks or the tools of the plugins in its own store.
pub fn apply_switches(files: &mut [ConfigFile]) {
    let without_hooks = folders_without(files, "hooks");
    let without_tools = folders_without(files, "tools");
    for file in files.iter_mut().filter(|file| file.source.plugin.is_some()) {
        if !file.source.path.ends_with(plugin_tools::MANIFEST) {
            if without_hooks.contains(&file.source.folder) {
                file.switch_off("[plugins] hooks = false");
            }
        } else if without_tools.contains(&file.source.folder) {
            file.is_off = true;
            for tool in &mut file.tools {
                tool.command.switch_off("[plugins] tools = false");
            }
        }
    }
}

fn folders_without(files: &[ConfigFile], switch: &str) -> Vec<PathBuf> {
    let is_off = |file: &&ConfigFile| file.source.scope != Scope::User && file.switch(switch) == Some(false);
    files.iter().filter(is_off).map(|file| file.source.folder.clone()).collect()
}

#[test]
fn store_names_are_the_ones_that_jan_computes() {
    assert_eq!(store_name(Path::new("/home/you/code/app")), "app-7a758a5d");
    assert_eq!(store_name(Path::new("/srv/demo")), "demo-60f704c1");
}
