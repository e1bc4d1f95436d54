//! hookrun as an extension of pi. Observed in version 1.10.0.
//!
//! The extension sends pi's event as it is, with `cwd` and `session_id`.

use std::path::PathBuf;

use crate::agent::shared::{mcp, plugin, usual};
use crate::base::model::{Environment, Event};
use crate::contract::ProjectFiles;
use crate::contract::host::Ability::{Allow, Ask, Block, Context, Feedback, Halt, ReplaceResult, Rewrite};
use crate::contract::host::{Host, HostEvent, Incoming, Installer, on};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, result_text, tool};

pub static HOST: Host = Host {
    renamed_keys: &[
        ("toolName", "tool_name"),
        ("toolCallId", "tool_use_id"),
        ("input", "tool_input"),
        ("text", "prompt"),
    ],
    translate,
    answer: plugin::answer,
    unseen: &["whether you have told it to trust this project, or start it with --no-extensions"],
    ..usual::host("pi", "pi", &TOOLS, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &[
    // pi has no permission prompts, so an `allow` holds as it is.
    on(Event::PRE_TOOL_USE, 60, &[Block, Ask, Allow, Rewrite, Context, Halt]).named("tool_call"),
    on(Event::POST_TOOL_USE, 60, &[Context, Feedback, ReplaceResult]).named("tool_result").with_failures(),
    on(Event::USER_PROMPT_SUBMIT, 60, &[Block, Context]).named("input"),
    on(Event::STOP, 60, &[Block]).named("agent_before_settle"),
    on(Event::SESSION_START, 60, &[Context]).named("session_start"),
    on(Event::SESSION_END, 60, &[]).named("session_shutdown"),
    on(Event::PRE_COMPACT, 60, &[Block]).named("session_before_compact"),
];

static TOOLS: Vocabulary = Vocabulary::of(
    Mcp::OnlyUnderscores,
    &[
        tool(Kind::Shell, "bash", &[]),
        tool(Kind::Shell, "powershell", &[]),
        tool(Kind::Read, "read", &[keys::PATH]),
        tool(Kind::Write, "write", keys::WRITE_AT_PATH),
        tool(Kind::Edit, "edit", &[keys::PATH, (Key::Old, "oldText"), (Key::New, "newText")]).form(Form::EditList),
        tool(Kind::Grep, "grep", keys::SEARCH),
        tool(Kind::Glob, "find", keys::SEARCH),
        tool(Kind::Glob, "ls", keys::SEARCH).form(Form::Listing),
    ],
);

static INSTALLER: Installer = Installer {
    project_file: Some(".pi/extensions/hookrun.js"),
    project_files: ProjectFiles::StartFolder,
    settings_folders: &[".pi"],
    user_folder: home,
    user_file: "extensions/hookrun.js",
    system_file: None,
    method: plugin::in_javascript(&[plugin::PIPE, include_str!("plugin.mjs")]),
    next_step: "Restart pi. It loads a project's extensions only once you trust the project, with /trust.",
};

fn home(environment: &Environment) -> Option<PathBuf> {
    environment.folder("PI_CODING_AGENT_DIR", ".pi/agent")
}

fn translate(incoming: &mut Incoming) {
    incoming.payload.remove("type");
    match incoming.event {
        Event::POST_TOOL_USE => translate_result(incoming),
        Event::SESSION_START => translate_start(incoming),
        _ => {}
    }
    mcp::restore_server(incoming, mcp_servers);
}

fn translate_result(incoming: &mut Incoming) {
    let Some(content) = incoming.payload.remove("content") else { return };
    if incoming.payload.remove("isError").and_then(|flag| flag.as_bool()) == Some(true) {
        incoming.event = Event::POST_TOOL_USE_FAILURE;
        incoming.payload.set("error", result_text(&content));
    } else {
        incoming.payload.set("tool_response", result_text(&content));
    }
}

fn translate_start(incoming: &mut Incoming) {
    let Some(reason) = incoming.payload.remove("reason") else { return };
    let source = match reason.to_text().as_str() {
        "resume" | "reload" => "resume",
        "new" => "clear",
        "fork" => "fork",
        _ => "startup",
    };
    incoming.payload.set("source", source);
}

fn mcp_servers(incoming: &Incoming) -> Vec<String> {
    let mut files = vec![incoming.start.join(".pi/mcp.json")];
    files.extend(home(incoming.environment).map(|home| home.join("mcp.json")));
    mcp::configured_servers(&files, "mcpServers")
}
