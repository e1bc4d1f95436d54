//! hookrun as a hook of Devin CLI. From its documentation and other projects' reports; never run.

use std::path::{Path, PathBuf};

use crate::agent::claude;
use crate::agent::shared::reply::{NestedAnswer, denial};
use crate::agent::shared::{mcp, usual};
use crate::base::json::Object;
use crate::base::model::{Decision, Environment, Event, Verdict};
use crate::contract::ProjectFiles;
use crate::contract::host::Ability::{Allow, Ask, Block, Context, Feedback, Rewrite};
use crate::contract::host::{
    Borrowed, Host, HostEvent, HostFile, Incoming, Installer, Method, Obstacle, Quirk, SettingsFile, on,
};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

pub static HOST: Host = Host {
    borrows: Some(Borrowed {
        from: &claude::host::HOST,
        includes_user_file: true,
        // The variable alone proves nothing: an agent that Devin has started inherits it.
        is_calling: |payload, environment| {
            environment.get("DEVIN_PROJECT_DIR").is_some() && !payload.has("cwd") && !payload.has("transcript_path")
        },
        obstacle: |file, environment| obstacle_in_claudes(&HostFile::of(file.document.clone()?), environment),
        starts_on: |_, _| true,
        // Claude Code's matchers match nothing there. hookrun runs the guards on tools in any case.
        runs_on: |file, event| {
            let has_matcher = file.hooks.iter().any(|hook| hook.fires_on(event) && hook.selector.text.is_some());
            event.is_before_tool() || (!has_matcher && !claude::host::reads_conversation(file, event))
        },
    }),
    obstacle: |file| has_unknown_event(file).then(|| Obstacle::in_file(UNKNOWN_EVENT, "Remove that event")),
    quirks: &[Quirk::MergesRewrites],
    start_folder: |_, environment| environment.path("DEVIN_PROJECT_DIR").map(Path::to_owned),
    renamed_keys: &[("summary", "compact_summary")],
    translate,
    answer,
    unseen: &["whether you have told it to trust this workspace"],
    notes: &["hookrun was never run in it, and follows what others report"],
    ..usual::host("devin", "Devin CLI", &TOOLS, EVENTS, &INSTALLER)
};

/// All that it knows.
static EVENTS: &[HostEvent] = &[
    on(Event::PRE_TOOL_USE, 60, &[Block, Rewrite, Context]),
    on(Event::PERMISSION_REQUEST, 60, &[Block, Ask, Allow]),
    on(Event::POST_TOOL_USE, 60, &[Context, Feedback]).with_failures(),
    on(Event::USER_PROMPT_SUBMIT, 60, &[Block, Context]),
    on(Event::STOP, 60, &[Block]),
    on(Event::SESSION_START, 60, &[Context]),
    on(Event::SESSION_END, 60, &[]),
    on(Event::POST_COMPACT, 60, &[]).named("PostCompaction"),
];

static TOOLS: Vocabulary = Vocabulary::of(
    Mcp::DoubleUnderscore,
    &[
        tool(Kind::Shell, "exec", &[(Key::Folder, "workdir")]),
        tool(Kind::Shell, "write_to_process", &[(Key::COMMAND, "text_input"), (Key::COMMAND, "bytes_input")]),
        tool(Kind::Read, "notebook_read", &[(Key::Path, "notebook_path")]),
        tool(Kind::Edit, "notebook_edit", keys::NOTEBOOK).form(Form::Notebook),
        tool(Kind::Grep, "grep", &[(Key::Folder, "path"), (Key::Named("glob"), "glob_pattern")]),
        tool(Kind::WebFetch, "webfetch", &[]),
        tool(Kind::Agent, "run_subagent", &[(Key::PROMPT, "task"), (Key::Named("subagent_type"), "profile")]),
    ],
);

static INSTALLER: Installer = Installer {
    project_file: Some(".devin/hooks.v1.json"),
    project_files: ProjectFiles::RootToStart,
    settings_folders: &[".devin"],
    user_folder: home,
    user_file: "config.json",
    system_file: None,
    method: Method::Settings(SettingsFile { bare_file: Some("hooks.v1.json"), ..SettingsFile::USUAL }),
    next_step: "Restart Devin CLI. It runs hooks only in a workspace that you have told it to trust.",
};

const UNKNOWN_EVENT: &str = "has an event that Devin CLI does not know, so it drops the whole file";

fn home(environment: &Environment) -> Option<PathBuf> {
    let variable = if environment.platform().is_windows() { "APPDATA" } else { "XDG_CONFIG_HOME" };
    Some(environment.xdg_folder(variable, ".config")?.join("devin"))
}

fn has_unknown_event(file: &HostFile) -> bool {
    file.events().any(|(name, _)| EVENTS.iter().all(|event| event.name != name))
}

fn obstacle_in_claudes(file: &HostFile, environment: &Environment) -> Option<Obstacle> {
    let is_off = |home: PathBuf| HostFile::read(&home.join("config.json")).root["read_config_from"]["claude"] == false;
    if home(environment).is_some_and(is_off) {
        return Some(Obstacle::until_registered("is skipped, since Devin CLI's `read_config_from.claude` is false"));
    }
    has_unknown_event(file).then(|| Obstacle::until_registered(UNKNOWN_EVENT))
}

fn translate(incoming: &mut Incoming) {
    if let Some(result) = incoming.payload.object("tool_response") {
        incoming.set_if_given("tool_response", result.given("output"));
        if result.flag("success") == Some(false) {
            incoming.event = Event::POST_TOOL_USE_FAILURE;
            incoming.set_if_given("error", result.given("error"));
        }
    }
    if incoming.tool_name() == "mcp_call_tool"
        && let (Some(server), Some(tool)) = (incoming.input().text("server_name"), incoming.input().text("tool_name"))
    {
        incoming.unwrap_input("arguments");
        incoming.payload.set("tool_name", mcp::usual_name(&server, &tool));
    }
}

/// Reports name two forms of a verdict, so it gets both.
fn answer(event: &HostEvent, decision: &Decision) -> Object {
    let mut answer = NestedAnswer::usual(event, decision);
    answer.block("block", denial(decision));
    if decision.decision == Verdict::Allow {
        answer.top.set("decision", "approve");
    }
    answer.finish(event)
}
