//! hookrun as a plugin of OpenCode. Observed in version 1.19.5.
//!
//! The plugin sends a hook's two arguments as `input` and `output`, with `cwd` and the names of the MCP servers.

use crate::agent::shared::{mcp, plugin, text_of_parts, usual};
use crate::base::json::Json;
use crate::base::model::Event;
use crate::contract::ProjectFiles;
use crate::contract::host::Ability::{Block, Context, Feedback, ReplaceResult, Rewrite};
use crate::contract::host::{Host, HostEvent, Incoming, Installer, on};
use crate::tool::{Key, Kind, Mcp, Vocabulary, keys, same_as, tool};

pub static HOST: Host = Host {
    translate,
    answer: plugin::answer,
    unseen: &["whether it is started as `opencode run`, which exits before a hook can block a stop"],
    ..usual::host("opencode", "OpenCode", &TOOLS, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &[
    on(Event::PRE_TOOL_USE, 60, &[Block, Rewrite, Context]).named("tool.execute.before"),
    on(Event::POST_TOOL_USE, 60, &[Context, Feedback, ReplaceResult]).named("tool.execute.after"),
    on(Event::USER_PROMPT_SUBMIT, 60, &[Block, Context]).named("chat.message"),
    on(Event::STOP, 60, &[Block]).named("session.idle"),
    on(Event::SESSION_START, 60, &[Context]).named("session.created"),
    on(Event::PRE_COMPACT, 60, &[Context]).named("experimental.session.compacting"),
];

const PATH: (Key, &str) = (Key::Path, "filePath");
const EDIT: &[(Key, &str)] = &[PATH, (Key::Old, "oldString"), (Key::New, "newString"), (Key::ReplaceAll, "replaceAll")];

static TOOLS: Vocabulary = Vocabulary {
    tools: &[
        tool(Kind::Shell, "bash", &[(Key::Folder, "workdir")]),
        tool(Kind::Read, "read", &[PATH]),
        tool(Kind::Write, "write", &[PATH, (Key::Content, "content")]),
        tool(Kind::Edit, "edit", EDIT),
        tool(Kind::Patch, "apply_patch", &[(Key::Patch, "patchText")]),
        tool(Kind::Grep, "grep", &[(Key::Folder, "path"), (Key::Named("glob"), "include")]),
        tool(Kind::Glob, "glob", keys::SEARCH),
        tool(Kind::WebFetch, "webfetch", &[]),
        tool(Kind::WebSearch, "websearch", &[]),
        tool(Kind::Agent, "task", &[]),
        tool(Kind::Todo, "todowrite", &[]),
        tool(Kind::Other, "lsp", &[(Key::ALSO_READS, "filePath")]),
        same_as("Skill", "skill", &[(Key::Named("skill"), "name")]),
    ],
    others: &["question"],
    mcp: Mcp::DoubleUnderscore,
    absolute_paths: false,
};

static INSTALLER: Installer = Installer {
    project_file: Some(".opencode/plugins/hookrun.js"),
    project_files: ProjectFiles::RootToStart,
    settings_folders: &[".opencode"],
    user_folder: |environment| Some(environment.xdg_folder("XDG_CONFIG_HOME", ".config")?.join("opencode")),
    user_file: "plugins/hookrun.js",
    system_file: None,
    method: plugin::in_javascript(&[plugin::PIPE, include_str!("plugin.mjs")]),
    next_step: "Restart OpenCode.",
};

fn translate(incoming: &mut Incoming) {
    let input = incoming.payload.remove("input").and_then(|input| input.as_object()).unwrap_or_default();
    let output = incoming.payload.remove("output").and_then(|output| output.as_object()).unwrap_or_default();
    let servers = incoming.payload.remove("mcp_servers").and_then(|servers| servers.as_array()).unwrap_or_default();

    incoming.set_if_given("session_id", input.given("sessionID"));
    incoming.set_if_given("tool_use_id", input.given("callID"));
    incoming.set_if_given("tool_name", input.given("tool"));
    incoming.set_if_given("tool_input", output.given("args").or(input.given("args")));
    incoming.set_if_given("tool_response", output.given("output").or(output.given("content")));
    incoming.set_if_given("prompt", output.get("parts").and_then(text_of_parts).as_ref());

    // An MCP tool is `SERVER_TOOL`, which looks like any other name. A server may be called `apply`, too.
    let name = incoming.tool_name();
    let servers: Vec<String> = servers.iter().map(Json::to_text).collect();
    let is_built_in = TOOLS.tools.iter().any(|tool| tool.name == name);
    if !is_built_in && let Some(usual) = mcp::with_known_server(&name, "_", &servers, "-") {
        incoming.payload.set("tool_name", usual);
    }
}
