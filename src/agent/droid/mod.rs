//! hookrun as a hook of Factory Droid. Observed in version 0.215.0.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::shared::{mcp, usual};
use crate::base::json::Object;
use crate::base::model::{Event, SystemFolder};
use crate::contract::ProjectFiles;
use crate::contract::host::Ability::{Allow, Block, Context, Feedback, Halt, Rewrite};
use crate::contract::host::{
    Host, HostEvent, HostFile, Incoming, Installer, Method, Obstacle, OnWindows, Quirk, SettingsFile, on,
};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, same_as, tool};

pub static HOST: Host = Host {
    other_files: &[OLDER_FILE, SETTINGS],
    file_for,
    obstacle,
    quirks: &[Quirk::NeedsExit2, Quirk::MergesRewrites],
    translate,
    unseen: &["whether you have told it to trust this folder"],
    notes: &["`droid exec` shows its prompt to no hook"],
    ..usual::host("droid", "Factory Droid", &TOOLS, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &[
    on(Event::PRE_TOOL_USE, 60, &[Block, Allow, Rewrite, Halt]),
    on(Event::POST_TOOL_USE, 60, &[Context, Feedback, Halt]),
    on(Event::USER_PROMPT_SUBMIT, 60, &[Block, Context]),
    on(Event::STOP, 60, &[Block]),
    on(Event::SUBAGENT_STOP, 60, &[Block]),
    on(Event::SESSION_START, 60, &[Context]),
    on(Event::SESSION_END, 60, &[]),
    on(Event::PRE_COMPACT, 60, &[]),
    on(Event::NOTIFICATION, 60, &[]),
];

const EDIT: &[(Key, &str)] =
    &[(Key::Path, "file_path"), (Key::Old, "old_str"), (Key::New, "new_str"), (Key::ReplaceAll, "change_all")];

static TOOLS: Vocabulary = Vocabulary::of(
    Mcp::DoubleUnderscore,
    &[
        tool(Kind::Shell, "Execute", &[(Key::Background, "fireAndForget")]),
        tool(Kind::Read, "Read", keys::READ),
        tool(Kind::Write, "Create", keys::WRITE),
        tool(Kind::Edit, "Edit", EDIT),
        tool(Kind::Patch, "ApplyPatch", &[(Key::Patch, "input")]),
        tool(Kind::Grep, "Grep", &[(Key::Folder, "path"), (Key::Named("glob"), "glob_pattern")]),
        same_as("Glob", "Glob", &[(Key::PATTERN, "patterns"), (Key::Named("path"), "folder")]).each("patterns"),
        tool(Kind::Glob, "LS", &[(Key::Folder, "directory_path")]).form(Form::Listing),
        tool(Kind::WebFetch, "FetchUrl", &[]),
        tool(Kind::Agent, "Task", &[(Key::ALSO_READS, "image_paths")]),
        tool(Kind::Other, "GenerateImage", &[(Key::ALSO_READS, "input_image_paths")]),
        tool(Kind::Other, "slack_post_file", &[(Key::ALSO_READS, "filePath")]),
        same_as("Skill", "Skill", &[]),
    ],
);

const SYSTEM: SystemFolder = SystemFolder {
    linux: "/etc/factory",
    macos: "/Library/Application Support/Factory",
    windows: r"C:\Program Files\Factory",
};
const FILE: &str = "hooks.json";
const OLDER_FILE: &str = "hooks/hooks.json";
const SETTINGS: &str = "settings.json";

static INSTALLER: Installer = Installer {
    project_file: Some(".factory/hooks.json"),
    project_files: ProjectFiles::RootToStart,
    settings_folders: &[".factory"],
    user_folder: |environment| Some(environment.folder("FACTORY_HOME_OVERRIDE", "")?.join(".factory")),
    user_file: FILE,
    system_file: Some((SYSTEM, SETTINGS)),
    method: Method::Settings(SettingsFile {
        bare_file: Some(FILE),
        on_windows: OnWindows::ShOrCmd,
        ..SettingsFile::USUAL
    }),
    next_step: "Restart Droid. It runs hooks only in a folder that you have told it to trust.",
};

/// `hooks.json` hides the older file whole, and either hides the same event in the settings.
fn file_for(usual: &Path, event: &str) -> PathBuf {
    let (older, settings) = (usual.with_file_name(OLDER_FILE), usual.with_file_name(SETTINGS));
    let first = if !usual.exists() && older.exists() { older } else { usual.to_owned() };
    let lists_it = |path: &Path| events_of(&HostFile::read(path)).get(event).is_some();
    if !lists_it(&first) && lists_it(&settings) { settings } else { first }
}

fn events_of(file: &HostFile) -> &Value {
    if file.document.path.ends_with(SETTINGS) { &file.root["hooks"] } else { &file.root }
}

fn obstacle(file: &HostFile) -> Option<Obstacle> {
    let path = &file.document.path;
    let usual = path.ancestors().nth(if path.ends_with(OLDER_FILE) { 2 } else { 1 })?.join(FILE);
    let is_valid = |(_, groups): (_, &Value)| groups.as_array().into_iter().flatten().all(is_valid_group);
    let help = "Put each hook in a group's `hooks`, with the type `command` and a number as any `timeout`";
    if events_of(file)["hooksDisabled"] == true {
        Some(Obstacle::everywhere("has `hooksDisabled`", "Remove that setting"))
    } else if file.root["allowManagedHooksOnly"] == true && !file.document.text.contains("--host") {
        Some(Obstacle::everywhere("has `allowManagedHooksOnly`", "Run `hookrun install droid --system`"))
    } else if !file.events().all(is_valid) {
        Some(Obstacle::in_file("has an invalid hook, so Droid drops them all", help))
    } else if file.handlers().iter().any(|handler| file_for(&usual, handler.event) != *path) {
        Some(Obstacle::in_file("has hooks that `hooks.json` hides", "Move them there"))
    } else {
        None
    }
}

fn is_valid_group(group: &Value) -> bool {
    let is_valid = |hook: &Value| {
        hook["type"] == "command" && hook["command"].is_string() && hook.get("timeout").is_none_or(Value::is_number)
    };
    group.get("matcher").is_none_or(Value::is_string)
        && group["hooks"].as_array().is_some_and(|hooks| hooks.iter().all(is_valid))
}

fn translate(incoming: &mut Incoming) {
    let name = incoming.tool_name();
    if let Some((server, tool)) = name.split_once("___") {
        incoming.payload.set("tool_name", mcp::usual_name(server, tool));
    }
    // With some models, the text of the patch is the JSON of the whole call.
    if name == "ApplyPatch"
        && let Some(Ok(call)) = incoming.input().text("input").map(Object::parse)
    {
        incoming.payload.set("tool_input", call);
    }
}
