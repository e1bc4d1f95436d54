//! Where Jan keeps hooks, and what else in those files shapes a run.

use std::path::{Path, PathBuf};

use super::plugin_tools;
use crate::contract::{ConfigFile, Files, Handler, Loss, Plugin, Reader, Subject, Trust};
use crate::document::Node;
use crate::json::Type;
use crate::model::{Code, Scope, normalize};

pub fn discover(files: &mut dyn Files) {
    let home = files.environment().home().filter(|home| *home != Path::new("/")).map(Path::to_owned);
    let store_of = |folder: &PathBuf| match &home {
        Some(home) => (folder.clone(), home.join(".jan/projects").join(store_name(&key(files, folder))), Trust::Given),
        // With no home, the store is in the checkout, and may have come with it.
        None => (folder.clone(), folder.join(".jan/agent"), Trust::Needed),
    };
    let stores: Vec<_> = files.project().folders.iter().map(store_of).collect();
    for (folder, store, trust) in &stores {
        for plugin in files.children(&store.join("plugins")).iter().map(|root| Plugin::at(root)) {
            if plugin.name.starts_with(".installing-") {
                continue;
            }
            let source = files.source(plugin.root.join("hooks/hooks.json"), Scope::Plugin);
            let source = source.in_folder(folder).of_plugin(&plugin).with_trust(*trust);
            let is_link = plugin.root.is_symlink();
            if files.is_thorough() && !is_link {
                let mut manifest = source.clone().read_by(plugin_tools::read);
                manifest.path = plugin.root.join(plugin_tools::MANIFEST);
                files.load(manifest);
            }
            if let Some(file) = files.load(source).filter(|_| is_link) {
                file.reject(
                    Code::BadPlugin,
                    "Jan skips a plugin whose folder is a symbolic link",
                    "Copy the folder into the store",
                );
            }
        }
    }
    files.add_in_home(".jan/config.toml");
    for (folder, store, trust) in stores {
        files.load(files.source(store.join("agent.toml"), Scope::Project).in_folder(&folder).with_trust(trust));
    }
}

/// A linked worktree shares the store of the same folder in the main checkout.
fn key(files: &dyn Files, folder: &Path) -> PathBuf {
    let in_main_checkout = || {
        let (top, pointer) = folder.ancestors().find_map(|top| Some((top, files.text_of(&top.join(".git"))?)))?;
        let git_folder = normalize(&top.join(pointer.strip_prefix("gitdir:")?.trim()));
        let main = git_folder.parent().filter(|above| above.ends_with(".git/worktrees"))?.ancestors().nth(2)?;
        Some(normalize(&main.join(folder.strip_prefix(top).ok()?)))
    };
    in_main_checkout().unwrap_or_else(|| folder.to_owned())
}

/// The last component, and the first half of the path's 64-bit FNV-1a hash.
fn store_name(key: &Path) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = key.to_string_lossy().bytes().fold(0xcbf2_9ce4_8422_2325, step);
    format!("{}-{:08x}", key.file_name().map_or("repo".into(), |name| name.to_string_lossy()), hash >> 32)
}

pub fn read(reader: &mut Reader, root: &Node) {
    if root.kind() == Type::Array {
        reader.hooks_value(root);
    } else if reader.expect_object(root) {
        reader.hooks_key(root);
        read_settings(reader, root);
        if let Some(wrapper) =
            root.entry("hooks").filter(|entry| entry.node.kind() == Type::Array && !reader.document.is_toml())
        {
            let cost = reader.cost(Loss::File);
            reader
                .error(
                    Code::Shape,
                    &wrapper.key_span,
                    "Jan's hooks.json is a bare list",
                    "Remove the object around the list",
                )
                .costs(cost);
        }
    }
    let ConfigFile { hooks, findings, .. } = reader.file;
    hooks.retain(|hook| hook.selector.matcher.problem().is_none() || hook.event.subject == Subject::Ignored);
    for hook in hooks {
        if let Handler::Command(command) = &mut hook.handler {
            command.text = command.text.trim().to_owned();
        }
        let span = hook.selector.span.clone();
        if let Some(problem) = hook.selector.matcher.problem() {
            let finding = hook.finding(
                Code::BadMatcher,
                span,
                format!("the matcher is not a valid {problem}"),
                "Remove it; this event has no use for one",
            );
            findings.push_mut(finding).costs(Loss::Hook.in_words("Jan"));
        } else if hook.event.matches_tools()
            && hook.selector.text.as_ref().is_some_and(|text| text.trim().eq_ignore_ascii_case("bash"))
        {
            let finding = hook.finding(
                Code::DeadMatcher,
                span,
                "Jan's shell tool is now named `shell`, not `bash`",
                r#"Write matcher = "shell""#,
            );
            findings.push_mut(finding).noticed().costs("The hook never runs");
        }
    }
}

fn read_settings(reader: &mut Reader, root: &Node) {
    if let Some(plugins) = reader.typed(root, "plugins", Type::Object) {
        reader.switch(plugins, "hooks");
        reader.switch(plugins, "tools");
    }
    // The user's file has at its top what a project's has under `[tools]`.
    let top = Some(root).filter(|_| reader.document.path.ends_with("config.toml"));
    for table in top.into_iter().chain(reader.typed(root, "tools", Type::Object)) {
        reader.variables(table, "env_set");
        ["env_passthrough", "deny"].iter().for_each(|key| reader.list(table, key));
        ["sandbox", "allow_network", "allow_home_read"].iter().for_each(|key| reader.switch(table, key));
    }
}

pub fn apply_switches(files: &mut [ConfigFile]) {
    let folders_without = |switch: &str| -> Vec<PathBuf> {
        let off = files.iter().filter(|file| file.source.scope != Scope::User && file.switch(switch) == Some(false));
        off.map(|file| file.source.folder.clone()).collect()
    };
    let (no_hooks, no_tools) = (folders_without("hooks"), folders_without("tools"));
    for file in files.iter_mut().filter(|file| file.source.plugin.is_some()) {
        let is_manifest = file.source.path.ends_with(plugin_tools::MANIFEST);
        if if is_manifest { &no_tools } else { &no_hooks }.contains(&file.source.folder) {
            file.switch_off("[plugins] hooks = false");
            file.tools.iter_mut().for_each(|tool| tool.command.off = Some("[plugins] tools = false".into()));
        }
    }
}

#[test]
fn store_names_are_the_ones_that_jan_computes() {
    assert_eq!(store_name(Path::new("/home/you/code/app")), "app-7a758a5d");
    assert_eq!(store_name(Path::new("/srv/demo")), "demo-60f704c1");
}
