//! hookrun as a hook of GitHub Copilot CLI. Observed in version 1.0.102.

use std::path::Path;

use super::files::SYSTEM;
use super::{COPILOT, home};
use crate::agent::claude;
use crate::agent::shared::reply::{denial, for_model, for_user, joined, new_result, notices_for_model, verdict_word};
use crate::agent::shared::{mcp, usual};
use crate::base::json::Object;
use crate::base::model::{Decision, Environment, Event};
use crate::contract::host::Ability::{Allow, Ask, Block, Context, Feedback, ReplaceResult, Rewrite};
use crate::contract::host::{
    Borrowed, Host, HostEvent, Incoming, Installer, Method, Obstacle, OnWindows, SettingsFile, WhenMissing, named_by,
    on,
};
use crate::contract::{ConfigFile, ProjectFiles};

const RENAMED_KEYS: &[(&str, &str)] = &[
    ("sessionId", "session_id"),
    ("transcriptPath", "transcript_path"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolInput", "tool_input"),
    ("toolResult", "tool_result"),
    ("agentId", "agent_id"),
    ("agentType", "agent_type"),
    ("parentAgentId", "parent_agent_id"),
    ("response", "last_assistant_message"),
];

/// Under Claude Code's event names, a tool has Claude Code's name and Copilot CLI's keys. The keys of the shell and file
/// tools tell them apart. These tools have no such key, so they get their own names back.
const RENAMED_TOOLS: [(&str, &str); 3] = [("Grep", "grep"), ("Glob", "glob"), ("Agent", "task")];

pub static HOST: Host = Host {
    borrows: Some(Borrowed {
        from: &claude::host::HOST,
        includes_user_file: false,
        is_calling,
        obstacle,
        starts_on: |_, _| true,
        runs_on: |file, event| !claude::host::reads_conversation(file, event),
    }),
    start_folder: |_, environment| environment.path("COPILOT_PROJECT_DIR").map(Path::to_owned),
    renamed_keys: RENAMED_KEYS,
    translate,
    answer,
    unseen: &["whether you have told it to trust this folder"],
    ..usual::host_with(&COPILOT, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &named_by(
    &COPILOT,
    [
        on(Event::PRE_TOOL_USE, 60, &[Block, Ask, Allow, Rewrite, Context]),
        // It fires under `--yolo` too, where silence would not lead to a question.
        on(Event::PERMISSION_REQUEST, 60, &[Block, Allow]),
        on(Event::POST_TOOL_USE, 60, &[Context, Feedback, ReplaceResult]),
        on(Event::POST_TOOL_USE_FAILURE, 60, &[Context, Feedback]),
        on(Event::USER_PROMPT_SUBMIT, 60, &[Block, Context]),
        on(Event::STOP, 60, &[Block]),
        on(Event::SUBAGENT_START, 60, &[Context]),
        on(Event::SUBAGENT_STOP, 60, &[Block]),
        on(Event::SESSION_START, 60, &[Context]),
        on(Event::SESSION_END, 60, &[]),
        on(Event::PRE_COMPACT, 60, &[]),
        on(Event::NOTIFICATION, 60, &[Context]),
    ],
);

pub static INSTALLER: Installer = Installer {
    project_file: Some(".github/hooks/hookrun.json"),
    project_files: ProjectFiles::Root,
    settings_folders: &[".github/hooks", ".github/copilot"],
    user_folder: home,
    user_file: "hooks/hookrun.json",
    system_file: Some((SYSTEM, "hookrun.json")),
    method: Method::Settings(SettingsFile {
        command_key: "bash",
        timeout_key: "timeoutSec",
        when_missing: WhenMissing::BlocksTools,
        on_windows: OnWindows::PowerShellUnder("powershell"),
        reads_reason_from_stderr: false,
        ..SettingsFile::of(&COPILOT)
    }),
    next_step: "Restart Copilot CLI. It runs a project's hooks only in a folder that you have told it to trust.",
};

/// The variable alone proves nothing: a Claude Code that Copilot CLI has started inherits it.
fn is_calling(payload: &Object, environment: &Environment) -> bool {
    let has_its_keys = payload.has("timestamp") && !payload.has("permission_mode");
    let lacks_claudes_keys = environment.get("COPILOT_CLI").is_some() && !payload.has("transcript_path");
    has_its_keys || lacks_claudes_keys
}

fn obstacle(file: &ConfigFile, _: &Environment) -> Option<Obstacle> {
    if file.switch("disableAllHooks") == Some(true) {
        let problem = "has `disableAllHooks`, which switches off Copilot CLI's own hooks too";
        return Some(Obstacle::everywhere(problem, "Remove that setting"));
    }
    if file.hooks.iter().any(COPILOT.lint.drops_foreign_file) {
        let problem = "has an empty `matcher`, so Copilot CLI drops the whole file";
        return Some(Obstacle::in_file(problem, "Remove that `matcher`"));
    }
    None
}

fn translate(incoming: &mut Incoming) {
    // It is a number here, and text to every other agent.
    incoming.payload.remove("timestamp");
    // A subagent's end fires this event and then its own.
    incoming.particulars.is_skipped = incoming.event == Event::STOP && incoming.payload.has("parent_agent_id");

    if let Some(result) = incoming.payload.object("tool_result") {
        incoming.payload.remove("tool_result");
        incoming
            .set_if_given("tool_response", result.given("textResultForLlm").or(result.given("text_result_for_llm")));
    }
    if let Some((_, own)) = RENAMED_TOOLS.iter().find(|(claudes, _)| *claudes == incoming.tool_name()) {
        incoming.payload.set("tool_name", *own);
    }
    if let Some(name) = mcp_name(incoming) {
        incoming.payload.set("tool_name", name);
    }
    if incoming.event == Event::PERMISSION_REQUEST && incoming.tool_name() == "edit" {
        rebuild_file_call(incoming);
    }
}

/// A permission request has any change of a file as `edit` with a diff, where guards look for the old and the new text.
fn rebuild_file_call(incoming: &mut Incoming) {
    let input = incoming.input();
    let (Some(path), Some(diff)) = (input.text("file_path"), input.text("diff")) else { return };
    let Some((header, hunks)) = diff.split_once("\n@@") else { return };

    let (mut old, mut new) = (String::new(), String::new());
    for line in hunks.split_inclusive('\n').skip(1) {
        if let Some(kept) = line.strip_prefix(' ') {
            old += kept;
            new += kept;
        } else if let Some(removed) = line.strip_prefix('-') {
            old += removed;
        } else if let Some(added) = line.strip_prefix('+') {
            new += added;
        }
    }
    let call = Object::default().with("path", path);
    if header.contains("\ncreate file mode") {
        incoming.payload.set("tool_name", "create");
        incoming.payload.set("tool_input", call.with("file_text", new));
    } else {
        incoming.payload.set("tool_input", call.with("old_str", old).with("new_str", new));
    }
}

/// An MCP tool is `SERVER/TOOL` in a permission request and `SERVER-TOOL` elsewhere. No built-in tool has a hyphen.
///
/// The name of a server that is in none of its files stays as it came, and matchers are tried on each way to split it.
fn mcp_name(incoming: &Incoming) -> Option<String> {
    let name = incoming.tool_name();
    if name.starts_with("mcp__") {
        return None;
    }
    if let Some((server, tool)) = name.rsplit_once('/') {
        return Some(mcp::usual_name(server, tool));
    }
    if !name.contains('-') {
        return None;
    }
    let mut files = mcp::in_and_above(incoming.start, ".mcp.json");
    files.extend(mcp::in_and_above(incoming.start, ".github/mcp.json"));
    files.extend(home(incoming.environment).map(|home| home.join("mcp-config.json")));
    let servers = mcp::configured_servers(&files, "mcpServers");
    mcp::with_known_server(&name, "-", &servers, "-")
}

fn answer(event: &HostEvent, decision: &Decision) -> Object {
    let verdict = verdict_word(decision);
    let as_result = |text: String| Object::default().with("resultType", "success").with("textResultForLlm", text);
    let mut answer = match event.event {
        Event::PRE_TOOL_USE => Object::default()
            .with_some("permissionDecision", verdict)
            .with_some("permissionDecisionReason", decision.reason.clone())
            .with_some("modifiedArgs", decision.updated_input.clone()),
        Event::PERMISSION_REQUEST => {
            Object::default().with_some("behavior", verdict).with_some("message", denial(decision))
        }
        Event::POST_TOOL_USE => Object::default().with_some("modifiedResult", new_result(decision).map(as_result)),
        _ => match denial(decision) {
            Some(reason) => Object::default().with("decision", "block").with("reason", reason),
            None => Object::default(),
        },
    };
    // No field is known to reach the user, so the model is told that there are notices, and can pass that on.
    if event.can(Context) {
        let context = joined(for_model(decision).iter().chain(&notices_for_model(decision)));
        answer = answer.with_some("additionalContext", context);
    }
    answer.with_some("systemMessage", for_user(decision))
}
