//! hookrun as a plugin of Hermes Agent, whose terminal interface skips shell hooks. Observed in version 0.19.0.
//!
//! The plugin sends nearly the payload that callers of `fire` write, with the folder that the agent's shell is in.

use std::path::PathBuf;

use crate::agent::shared::{mcp, plugin, text_of_parts, usual};
use crate::base::files::read_text;
use crate::base::json::Object;
use crate::base::model::{Environment, Event};
use crate::contract::ProjectFiles;
use crate::contract::host::Ability::{Block, Context, Feedback, ReplaceResult, Rewrite};
use crate::contract::host::{Host, HostEvent, HostFile, Incoming, Installer, Method, Obstacle, PluginTemplate, on};
use crate::tool::{Key, Kind, Mcp, Vocabulary, keys, same_as, tool};

pub static HOST: Host = Host {
    other_files: &["../../config.yaml"],
    obstacle,
    machine_obstacle,
    renamed_keys: &[
        ("args", "tool_input"),
        ("tool_call_id", "tool_use_id"),
        ("user_message", "prompt"),
        ("final_response", "last_assistant_message"),
    ],
    translate,
    answer: plugin::answer,
    unseen: &["whether it is started with --safe-mode, or with a profile that has other settings"],
    notes: &["No hook can block a prompt, and stop hooks run only after a file was edited"],
    ..usual::host("hermes", "Hermes", &TOOLS, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &[
    on(Event::PRE_TOOL_USE, 60, &[Block, Rewrite, Context]).named("pre_tool_call"),
    on(Event::POST_TOOL_USE, 60, &[Context, Feedback, ReplaceResult]).named("transform_tool_result").with_failures(),
    on(Event::USER_PROMPT_SUBMIT, 60, &[Context]).named("pre_llm_call"),
    on(Event::STOP, 60, &[Block]).named("pre_verify"),
    on(Event::SESSION_START, 60, &[Context]).named("on_session_start"),
    on(Event::SESSION_END, 60, &[]).named("on_session_finalize"),
];

const SEARCH: &[(Key, &str)] = &[(Key::Folder, "path"), (Key::Named("glob"), "file_glob")];

static TOOLS: Vocabulary = Vocabulary::of(
    Mcp::OnlyUnderscores,
    &[
        tool(Kind::Shell, "terminal", &[(Key::Folder, "workdir"), (Key::Background, "background")]),
        // Python, and text that is typed into a running command, can do what a command can.
        tool(Kind::Shell, "execute_code", &[(Key::COMMAND, "code")]),
        tool(Kind::Shell, "process", &[(Key::COMMAND, "data")]).when(&[("data", "*")]),
        tool(Kind::Other, "process", &[]),
        tool(Kind::Shell, "cronjob", &[(Key::COMMAND, "script"), (Key::Folder, "workdir")]).when(&[("script", "*")]),
        tool(Kind::Other, "cronjob", &[]),
        tool(Kind::Read, "read_file", &[keys::PATH]),
        tool(Kind::Write, "write_file", keys::WRITE_AT_PATH),
        tool(Kind::Patch, "patch", &[(Key::Patch, "patch")]).when(&[("mode", "patch")]),
        tool(Kind::Edit, "patch", keys::EDIT_AT_PATH),
        tool(Kind::Glob, "search_files", SEARCH).when(&[("target", "files")]),
        tool(Kind::Grep, "search_files", SEARCH),
        tool(Kind::WebFetch, "browser_navigate", &[]),
        tool(Kind::WebFetch, "vision_analyze", &[(Key::URL, "image_url"), (Key::ALSO_READS, "image_url")]),
        same_as("WebFetch", "web_extract", &[(Key::URL, "urls")]).each("urls"),
        same_as("Agent", "delegate_task", &[(Key::PROMPT, "goal")]).each("tasks"),
        same_as("Skill", "skill_view", &[(Key::Named("skill"), "name")]),
        tool(Kind::Other, "skill_manage", &[]),
    ],
);

static INSTALLER: Installer = Installer {
    project_file: None,
    project_files: ProjectFiles::Root,
    settings_folders: &[".hermes"],
    user_folder: home,
    user_file: "plugins/hookrun/__init__.py",
    system_file: None,
    method: Method::PluginFile(PluginTemplate {
        parts: &[include_str!("plugin.py")],
        comment: "#",
        manifest: Some(("plugin.yaml", "name: hookrun\ndescription: Runs the hooks of other coding agents\n")),
        listed_under: &["plugins", "enabled"],
    }),
    next_step: "Restart Hermes.",
};

/// The folder of the profile that `hermes profile use` has chosen. Each has its own settings and plugins.
fn home(environment: &Environment) -> Option<PathBuf> {
    let usual = if environment.platform().is_windows() { "AppData/Local/hermes" } else { ".hermes" };
    let root = environment.folder("HERMES_HOME", usual)?;
    let active = read_text(&root.join("active_profile"), 1024).ok().flatten().unwrap_or_default();
    Some(if matches!(active.trim(), "" | "default") { root } else { root.join("profiles").join(active.trim()) })
}

fn obstacle(file: &HostFile) -> Option<Obstacle> {
    if file.root.is_null() && file.document.parse_settings().is_err() {
        let help = "Fix the line that `hookrun install hermes` names. Indent a value's later lines more than its key";
        return Some(Obstacle::everywhere("is not valid YAML, so hookrun cannot tell if its plugin is enabled", help));
    }
    let is_under = |key| file.root["plugins"][key].as_array().is_some_and(|names| names.contains(&"hookrun".into()));
    let is_off = !is_under("enabled") || is_under("disabled");
    is_off.then(|| Obstacle::everywhere("does not enable hookrun's plugin", "Run `hermes plugins enable hookrun`"))
}

/// The machine's list of plugins replaces the user's.
fn machine_obstacle(environment: &Environment) -> Option<(PathBuf, Obstacle)> {
    let path = environment.system_path("/etc/hermes/config.yaml");
    let is_off = !HostFile::read(&path).root["plugins"]["enabled"].as_array()?.contains(&"hookrun".into());
    is_off.then(|| (path, Obstacle::everywhere("does not enable hookrun's plugin", "Add it to `plugins.enabled`")))
}

fn translate(incoming: &mut Incoming) {
    incoming.set_if_given("prompt", incoming.payload.get("prompt").and_then(text_of_parts).as_ref());
    // A result is JSON as text. Most tools have what the model reads under one of these keys.
    if let Some(whole) = incoming.payload.remove("result") {
        let result = Object::parse(whole.to_text()).unwrap_or_default();
        let text = ["error", "output", "content", "result"].iter().find_map(|key| result.given(key)).unwrap_or(&whole);
        if incoming.has_text("status", "error") {
            incoming.event = Event::POST_TOOL_USE_FAILURE;
        }
        incoming.payload.set("tool_response", text.clone());
    }
    mcp::restore_server(incoming, |incoming| {
        let settings = home(incoming.environment).map(|home| home.join("config.yaml"));
        mcp::configured_servers(settings.as_slice(), "mcp_servers")
    });
}
