//! Copilot CLI's hook files and switches, and the entries that it drops.

use std::path::{Path, PathBuf};

use super::is_pascal_case;
use crate::agent::claude::CLAUDE;
use crate::agent::shared::{mention_front_matter, mention_plugins};
use crate::base::document::{Document, Entry, Impact, Node};
use crate::base::json::Type;
use crate::base::model::{Code, Environment, Event, Scope, SystemFolder, join_relative};
use crate::contract::{
    ConfigFile, Files, Hook, Loss, Reader, Settings, Source, Written, apply_by_folder, has_ending, is_companion,
};

pub const SYSTEM: SystemFolder = SystemFolder {
    linux: "/etc/github-copilot/policy.d",
    macos: "/etc/github-copilot/policy.d",
    windows: r"C:\ProgramData\GitHub\Copilot\policy.d",
};

const DISABLE_ALL: &str = "disableAllHooks";
/// The project's files for Claude Code, which Copilot CLI reads too.
const CLAUDE_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
/// The bound ends a circle of links.
const DEEPEST_FOLDER: usize = 8;

pub fn home(environment: &Environment) -> Option<PathBuf> {
    environment.folder("COPILOT_HOME", ".copilot")
}

pub fn discover(files: &mut dyn Files) {
    let policy = SYSTEM.path(files.environment());
    for path in files.json_children(&policy) {
        files.add(path, Scope::Managed);
    }
    if let Some(home) = files.require_home(home(files.environment())) {
        for path in hook_files(files, &home.join("hooks"), DEEPEST_FOLDER) {
            let source = files.source(path, Scope::User);
            add_hook_file(files, source);
        }
        files.add(home.join("settings.json"), Scope::User);
        if files.is_thorough() {
            mention_plugins(files, &home.join("installed-plugins"), "Copilot CLI");
            mention_front_matter(files, &home.join("agents"), "Copilot CLI");
        }
    }
    for folder in files.project().folders.clone() {
        add_project_folder(files, &folder);
    }
}

fn add_project_folder(files: &mut dyn Files, folder: &Path) {
    let is_root = folder == files.project().root;
    for path in hook_files(files, &join_relative(folder, ".github/hooks"), DEEPEST_FOLDER) {
        let is_a_git_root = is_root || files.exists(&folder.join(".git"));
        let source = files.source(path, Scope::Project).in_folder(folder);
        if let Some(file) = add_hook_file(files, source)
            && !is_a_git_root
            && let Some(first) = file.hooks.first()
        {
            let message = "Copilot CLI reads .github/hooks only at the root of a repository";
            let finding = first.finding(Code::MisplacedHooks, first.span.clone(), message, "Move the file there");
            file.findings.push_mut(finding).warning().costs("There its hooks never run; hookrun runs them");
        }
    }
    if is_root {
        for name in CLAUDE_FILES {
            let source = files.source(join_relative(folder, name), Scope::Project).in_folder(folder);
            add_claude_file(files, source);
        }
        if files.is_thorough() {
            mention_front_matter(files, &join_relative(folder, ".github/agents"), "Copilot CLI");
        }
    }
    for name in [".github/copilot/settings.json", ".github/copilot/settings.local.json"] {
        files.add_in_folder(join_relative(folder, name), folder);
    }
}

/// The files of a folder from the last name to the first, and then those of its subfolders.
fn hook_files(files: &mut dyn Files, folder: &Path, depth: usize) -> Vec<PathBuf> {
    let (mut found, others): (Vec<_>, Vec<_>) =
        files.children(folder).into_iter().rev().partition(|path| has_ending(path, "json"));
    found.retain(|path| !is_companion(path));
    if depth > 1 {
        for subfolder in others.iter().filter(|path| !is_hidden(path) && !path.ends_with("node_modules")) {
            found.extend(hook_files(files, subfolder, depth - 1));
        }
    }
    found
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn add_hook_file(files: &mut dyn Files, mut source: Source) -> Option<&mut ConfigFile> {
    if is_hidden(&source.path) {
        source.off = Some("Copilot CLI does not open a file whose name starts with a dot");
    }
    files.load(source)
}

/// Its hooks belong to the `claude` dialect, which gives them the keys that they read. Its switch counts here too.
fn add_claude_file(files: &mut dyn Files, source: Source) {
    let Some(text) = files.text_of(&source.path) else { return };
    let document = Document::new(&source.path, text.as_bytes());
    let Ok(Some(root)) = document.parse() else { return };
    if root.get("hooks").is_some_and(|hooks| !hooks.entries().is_empty())
        && !files.is_selected(&CLAUDE)
        && files.is_selected(source.dialect)
    {
        let message = "Copilot CLI also runs the hooks in this file";
        files.mention(&source.path, message, "To run them, add claude to --dialect");
    }
    if root.get(DISABLE_ALL).and_then(Node::as_bool) == Some(true) {
        files.load(source.read_by(|reader, root| reader.switch(root, DISABLE_ALL)));
    }
}

pub fn read(reader: &mut Reader, root: &Node) {
    if !reader.settings_object(root) {
        return;
    }
    reader.switch(root, DISABLE_ALL);
    if let Some(version) = root.get("version")
        && version.as_number() != Some(1.0)
        && !is_settings(&reader.file.source)
    {
        let (message, help) = ("`version` is not the number 1", r#"Write "version": 1"#);
        reader.report_loss(Impact::Quiet, Loss::File, Code::BadSetting, &version.span, message, help);
    }
    // Within a file, the entries under camelCase events run first.
    reader.file.hooks.sort_by_key(|hook| is_pascal_case(hook.event));
}

/// Reports what hookrun puts up with and Copilot CLI does not.
pub fn refine(reader: &mut Reader, written: Written, hook: &mut Hook) {
    if let Some(matcher) = written.matcher
        && checks_matcher(hook.event.event)
    {
        check_matcher(reader, matcher, hook);
    }
    if let Some(timeout) = written.handler.get("timeoutSec")
        && timeout.kind() == Type::Null
    {
        let help = "Write a number of seconds, or leave it out";
        reader.report_loss(Impact::Quiet, Loss::Hook, Code::BadTimeout, &timeout.span, "`timeoutSec` is null", help);
    }
    let variables = written.handler.get("env").map(Node::entries).unwrap_or_default();
    for Entry { key, node, .. } in variables.iter().filter(|variable| variable.node.kind() != Type::String) {
        let message = format!("the variable `{key}` is {}", node.kind());
        reader.report_loss(Impact::Quiet, Loss::Hook, Code::BadField, &node.span, message, "Make it a string");
    }
}

/// The events that Copilot CLI has a matcher for. On the others it passes over an empty one.
fn checks_matcher(event: Event) -> bool {
    let is_about_a_tool = event.is_before_tool() || event.is_after_tool();
    is_about_a_tool || matches!(event, Event::NOTIFICATION | Event::PRE_COMPACT | Event::SUBAGENT_START)
}

fn check_matcher(reader: &mut Reader, matcher: &Node, hook: &Hook) {
    let help = "Leave the matcher out to match everything";
    let is_empty = matcher.as_str() == Some("");
    if is_empty || matcher.kind() == Type::Null {
        let loss = if is_empty && is_settings(&hook.source) { Loss::File } else { Loss::Hook };
        let message = format!("the matcher is {}", if is_empty { "empty" } else { "null" });
        reader.report_loss(Impact::Quiet, loss, Code::BadMatcher, &matcher.span, message, help);
    } else if let Some(stars @ ("*" | "**")) = matcher.as_str()
        && hook.event.matches_tools()
        && !is_pascal_case(hook.event)
    {
        let message = format!("`{stars}` is no wildcard under {}", hook.event.name);
        reader
            .report(Impact::Quiet, Code::DeadMatcher, &matcher.span, message, help)
            .costs("There it matches nothing; hookrun takes it as every tool");
    }
}

pub fn drops_claude_file(hook: &Hook) -> bool {
    let is_read = hook.source.scope != Scope::User && CLAUDE_FILES.iter().any(|name| hook.path().ends_with(name));
    is_read && checks_matcher(hook.event.event) && hook.selector.text.as_deref() == Some("")
}

/// Whether a file is for settings of every kind, and not for hooks alone.
fn is_settings(source: &Source) -> bool {
    let has_its_name = source.path.ends_with("settings.json") || source.path.ends_with("settings.local.json");
    has_its_name && !source.path.parent().is_some_and(|folder| folder.ends_with("hooks"))
}

/// In a hook file `disableAllHooks` covers that file; in settings, all but policy.
pub fn apply_switches(files: &mut [ConfigFile]) {
    let are_all_off = |settings: Settings| {
        let settings_files = settings.files().filter(|file| is_settings(&file.source));
        settings_files.filter_map(|file| file.switch(DISABLE_ALL)).next_back() == Some(true)
    };
    apply_by_folder(files, are_all_off, |file, are_all_off| {
        if file.source.scope != Scope::Managed && (*are_all_off || file.switch(DISABLE_ALL) == Some(true)) {
            file.switch_off("disableAllHooks is true");
        }
    });
}
