//! hookrun as a hook of Grok Build. Observed in version 1.0.41.

use std::path::Path;

use serde_json::Value;

use crate::agent::claude;
use crate::agent::shared::reply::replacement_as_text;
use crate::agent::shared::usual;
use crate::base::json::{Json, Object};
use crate::base::model::{Environment, Event};
use crate::contract::host::Ability::{Ask, Block, Context, Feedback, Halt, ReplaceResult, Rewrite};
use crate::contract::host::{
    Borrowed, Host, HostEvent, HostFile, Incoming, Installer, Method, Obstacle, Quirk, SettingsFile, on,
};
use crate::contract::{Call, ConfigFile, Hook, ProjectFiles};
use crate::shell::is_name;
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

pub static HOST: Host = Host {
    borrows: Some(Borrowed {
        from: &claude::host::HOST,
        includes_user_file: true,
        is_calling: |payload, _| payload.has("hookEventName") && payload.has("workspaceRoot"),
        obstacle: |file, environment| {
            obstacle(&HostFile::of(file.document.clone()?)).or_else(|| switched_off(environment))
        },
        starts_on: |_, _| true,
        runs_on,
    }),
    obstacle,
    quirks: &[Quirk::NeedsRepository, Quirk::MergesDuplicates],
    renamed_keys: RENAMED_KEYS,
    translate,
    replacement,
    unseen: &["whether you have told it to trust this folder"],
    notes: &["Context reaches its model only with a tool's result"],
    ..usual::host("grok", "Grok Build", &TOOLS, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &[
    on(Event::PRE_TOOL_USE, 60, &[Block, Ask, Rewrite, Context]),
    on(Event::POST_TOOL_USE, 60, &[Context, Feedback, ReplaceResult]),
    on(Event::POST_TOOL_USE_FAILURE, 60, &[Context, Feedback]),
    on(Event::USER_PROMPT_SUBMIT, 60, &[Block]),
    on(Event::STOP, 60, &[Block, Halt]),
    on(Event::SUBAGENT_START, 60, &[]),
    on(Event::SUBAGENT_STOP, 60, &[Block]),
    on(Event::SESSION_START, 60, &[]),
    on(Event::SESSION_END, 60, &[]),
    on(Event::PRE_COMPACT, 60, &[]),
    on(Event::POST_COMPACT, 60, &[]),
    on(Event::NOTIFICATION, 60, &[]),
];

const FRAMES: &[(Key, &str)] =
    &[(Key::ALSO_READS, "images"), (Key::ALSO_READS, "first_frame"), (Key::ALSO_READS, "last_frame")];

static TOOLS: Vocabulary = Vocabulary::of(
    Mcp::DoubleUnderscore,
    &[
        tool(Kind::Shell, "run_terminal_command", &[(Key::Background, "background")]),
        tool(Kind::Shell, "monitor", &[]),
        tool(Kind::Read, "read_file", &[(Key::Path, "target_file")]),
        tool(Kind::Read, "hashline_read", &[(Key::Path, "target_file")]),
        tool(Kind::Write, "write", keys::WRITE),
        tool(Kind::Edit, "search_replace", keys::EDIT),
        tool(Kind::Edit, "hashline_edit", &[(Key::Path, "file_path"), (Key::New, "content")]).form(Form::EditList),
        tool(Kind::Grep, "hashline_grep", keys::SEARCH),
        tool(Kind::Glob, "list_dir", &[(Key::Folder, "target_directory")]).form(Form::Listing),
        tool(Kind::WebFetch, "web_fetch", &[]),
        tool(Kind::Agent, "spawn_subagent", &[]),
        tool(Kind::Other, "workflow", &[(Key::ALSO_READS, "source.script_path")]),
        tool(Kind::Other, "image_edit", &[(Key::ALSO_READS, "image")]),
        tool(Kind::Other, "image_to_video", &[(Key::ALSO_READS, "image")]),
        tool(Kind::Other, "reference_to_video", FRAMES),
    ],
);

static INSTALLER: Installer = Installer {
    project_file: Some(".grok/hooks/hookrun.json"),
    project_files: ProjectFiles::Root,
    settings_folders: &[".grok"],
    user_folder: |environment| environment.folder("GROK_HOME", ".grok"),
    user_file: "hooks/hookrun.json",
    system_file: None,
    // Of stderr it takes the first line, which is the shell's own when hookrun is missing.
    method: Method::Settings(SettingsFile { reads_reason_from_stderr: false, ..SettingsFile::USUAL }),
    next_step: "Restart Grok Build. It runs a project's hooks only once you trust the folder, with /hooks-trust.",
};

const RENAMED_KEYS: &[(&str, &str)] = &[
    ("toolName", "tool_name"),
    ("toolInput", "tool_input"),
    ("stopHookActive", "stop_hook_active"),
    ("lastAssistantMessage", "last_assistant_message"),
    ("subagentId", "agent_id"),
    ("subagentType", "agent_type"),
    ("notificationType", "notification_type"),
];

/// Where each kind of result has the text that the model reads.
const RESULT_TEXTS: [&str; 6] = [
    "/output_for_prompt",
    "/FileContent/content",
    "/Content/content",
    "/EditsApplied/tool_output_for_prompt",
    "/output/OkayOutput",
    "/stdout",
];

fn obstacle(file: &HostFile) -> Option<Obstacle> {
    let is_loose = !file.root.is_null() && serde_json::from_str::<Value>(&file.document.text).is_err();
    is_loose.then(|| Obstacle::in_file("is not strict JSON, so Grok Build drops it", "Remove its comments"))
}

/// It skips a command that names a variable which is not set, even one that the command itself would set.
fn runs_on(file: &ConfigFile, event: Event) -> bool {
    let commands = file.hooks.iter().filter(|hook| hook.fires_on(event)).filter_map(Hook::command);
    let after_dollars = commands.flat_map(|command| command.text.split('$').skip(1));
    let ends_name = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut names = after_dollars.filter_map(|rest| rest.trim_start_matches('{').split(ends_name).next());
    names.all(|name| !is_name(name) || ["CLAUDE_PROJECT_DIR", "HOME", "PATH"].contains(&name))
        && !claude::host::reads_conversation(file, event)
}

fn switched_off(environment: &Environment) -> Option<Obstacle> {
    let settings = HostFile::read(&(INSTALLER.user_folder)(environment)?.join("config.toml")).root;
    let problem = "is skipped, since Grok Build's `compat.claude.hooks` is false";
    (settings["compat"]["claude"]["hooks"] == false).then(|| Obstacle::until_registered(problem))
}

fn translate(incoming: &mut Incoming) {
    // No other agent fires these for a subagent, for a finished task, or for the end of the session.
    incoming.particulars.is_skipped = match incoming.event {
        Event::STOP => incoming.has_text("reason", "shutdown") || incoming.has_text("reason", "channel_closed"),
        Event::USER_PROMPT_SUBMIT | Event::SESSION_END => incoming.payload.has("agent_type"),
        _ => false,
    };
    incoming.particulars.is_cut_short = incoming.payload.flag("toolInputTruncated") == Some(true);
    // It answers its own question with yes in this mode.
    if incoming.event == Event::PRE_TOOL_USE && incoming.has_text("permission_mode", "bypassPermissions") {
        incoming.particulars.abilities = Some(&[Block, Rewrite, Context]);
    }
    let name = incoming.tool_name();
    if !name.starts_with("mcp__") && name.contains("__") {
        if incoming.input().text("tool_name").as_ref() == Some(&name) {
            incoming.unwrap_input("tool_input");
        }
        incoming.payload.set("tool_name", format!("mcp__{name}"));
    }
    // It gives a path its missing first slash, if that puts it in the folder where it runs.
    let cwd = incoming.payload.text("cwd").unwrap_or_default();
    let lacks_slash = |path: String| {
        let path = path.trim_start_matches(|letter: char| letter.is_whitespace() || "\"'".contains(letter));
        !path.starts_with('/') && Path::new("/").join(path).starts_with(&cwd)
    };
    let path_keys = ["file_path", "target_file", "target_directory", "path"];
    let input = incoming.input();
    if path_keys.iter().filter_map(|key| input.text(key)).any(lacks_slash) {
        incoming.particulars.other_cwds.push("/".into());
    }
    if let Some(text) = own_result(&incoming.payload).and_then(|result| text_of(&result)) {
        incoming.payload.set("tool_response", text);
    }
}

fn own_result(payload: &Object) -> Option<Value> {
    serde_json::from_str(&payload.given("toolResult")?.to_string()).ok()
}

/// A read has its text without line numbers too, and a search has bytes.
fn text_of(result: &Value) -> Option<String> {
    let text = ["/FileContent/raw_output"].iter().chain(&RESULT_TEXTS).find_map(|place| result.pointer(place))?;
    if let Some(text) = text.as_str() {
        return Some(text.to_owned());
    }
    let bytes: Vec<u8> = serde_json::from_value(text.clone()).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// It takes text for an MCP tool, and for any other only a result of the shape that the tool gave.
fn replacement(new: &Json, call: &Call) -> Option<Json> {
    let text = replacement_as_text(new, call)?.to_text();
    if call.tool.as_ref()?.name.starts_with("mcp__") {
        return Some(text.into());
    }
    let mut result = own_result(&call.fields)?;
    let place = RESULT_TEXTS.iter().find(|place| result.pointer(place).is_some())?;
    let old = result.pointer_mut(place)?;
    *old = if old.is_array() { text.as_bytes().into() } else { text.into() };
    Some(result.into())
}
