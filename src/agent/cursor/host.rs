//! hookrun as a hook of Cursor. From its documentation and the hook engine in its SDK; never run.

use std::path::PathBuf;

use super::{CURSOR, LONGEST_CONTEXT, SYSTEM};
use crate::agent::claude;
use crate::agent::shared::reply::{denial, for_model, for_user, joined, notices_for_model, verdict_word};
use crate::agent::shared::{mcp, usual};
use crate::base::json::{Json, Object};
use crate::base::model::text::shorten;
use crate::base::model::{Decision, Environment, Event, Verdict, normalize};
use crate::contract::host::Ability::{Ask, Block, Context, Feedback, ReplaceResult, Rewrite};
use crate::contract::host::Registered::{Never, WhenNeeded};
use crate::contract::host::{
    Borrowed, Host, HostEvent, Incoming, Installer, Method, Quirk, SettingsFile, WhenMissing, named_by, on,
};
use crate::contract::{Call, ConfigFile, ProjectFiles};

const BEFORE_MCP: &str = "beforeMCPExecution";
const BEFORE_SHELL: &str = "beforeShellExecution";
const BEFORE_READ: &str = "beforeReadFile";
const RENAMED_KEYS: &[(&str, &str)] = &[
    ("conversation_id", "session_id"),
    ("error_message", "error"),
    ("subagent_type", "agent_type"),
    ("subagent_id", "agent_id"),
    ("tool_output", "tool_response"),
];
const REWRITTEN_KEYS: &[&str] =
    &["file_path", "pattern", "command", "cwd", "timeout", "url", "server", "uri", "download_path"];

pub static HOST: Host = Host {
    borrows: Some(Borrowed {
        from: &claude::host::HOST,
        includes_user_file: true,
        is_calling: |payload, _| {
            ["cursor_version", "conversation_id", "workspace_roots"].iter().any(|key| payload.has(key))
        },
        obstacle: |_, _| None,
        starts_on,
        runs_on: |file, event| starts_on(file, event) && !claude::host::reads_conversation(file, event),
    }),
    quirks: &[Quirk::MergesRewrites, Quirk::RewritesOnly(REWRITTEN_KEYS)],
    start_folder,
    renamed_keys: RENAMED_KEYS,
    translate,
    replacement,
    answer,
    unseen: &[
        "whether you have told it to trust this workspace",
        "whether it is set to run Claude Code's files",
        "whether it acts as documented, since hookrun was never run in it",
    ],
    ..usual::host_with(&CURSOR, EVENTS, &INSTALLER)
};

/// Its command-line client is reported to lose its output with many events registered, and to be sound with seven.
static EVENTS: &[HostEvent] = &named_by(
    &CURSOR,
    [
        on(Event::PRE_TOOL_USE, 60, &[Block, Rewrite, Context]),
        // `preToolUse` fires for an MCP call too, but only this event names the server, which a guard may match.
        on(Event::PRE_TOOL_USE, 60, &[Block]).named(BEFORE_MCP),
        on(Event::PRE_TOOL_USE, 60, &[Block, Ask]).named(BEFORE_SHELL).registered(Never),
        on(Event::PRE_TOOL_USE, 60, &[Block]).named(BEFORE_READ).registered(Never),
        on(Event::POST_TOOL_USE, 60, &[Context, Feedback, ReplaceResult]),
        on(Event::POST_TOOL_USE_FAILURE, 60, &[Context, Feedback]),
        on(Event::USER_PROMPT_SUBMIT, 60, &[Block, Context]),
        on(Event::STOP, 60, &[Block]),
        on(Event::SESSION_START, 60, &[Context]),
        on(Event::SESSION_END, 60, &[]).registered(WhenNeeded),
        on(Event::SUBAGENT_START, 60, &[Block]).registered(WhenNeeded),
        on(Event::SUBAGENT_STOP, 60, &[Block]).registered(WhenNeeded),
        on(Event::PRE_COMPACT, 60, &[]).registered(WhenNeeded),
    ],
);

static INSTALLER: Installer = Installer {
    project_file: Some(".cursor/hooks.json"),
    project_files: ProjectFiles::StartFolder,
    settings_folders: &[".cursor"],
    user_folder: |environment| Some(environment.home()?.join(".cursor")),
    user_file: "hooks.json",
    system_file: Some((SYSTEM, "hooks.json")),
    method: Method::Settings(SettingsFile { when_missing: WhenMissing::NeedsFailClosed, ..SettingsFile::of(&CURSOR) }),
    next_step: "Restart Cursor. It runs a project's hooks only in a workspace that you have told it to trust.",
};

/// The user's hooks run in `~/.cursor`, so the folder that hookrun runs in says nothing.
fn start_folder(payload: &Object, environment: &Environment) -> Option<PathBuf> {
    if let Some(folder) = environment.path("CURSOR_PROJECT_DIR") {
        return Some(folder.to_owned());
    }
    workspace_roots(payload).into_iter().next()
}

/// On Windows, Cursor writes `c:/work` as `/c:/work`.
fn workspace_roots(payload: &Object) -> Vec<PathBuf> {
    let roots = payload.get("workspace_roots").and_then(Json::as_array).unwrap_or_default();
    let as_path =
        |root: String| PathBuf::from(if root.get(2..3) == Some(":") { root.trim_start_matches('/') } else { &root });
    roots.iter().map(Json::to_text).map(as_path).collect()
}

/// A workspace may have several repositories, and the user's hooks are always told the first.
fn root_of_call(incoming: &Incoming) -> Option<PathBuf> {
    let input = incoming.payload.object("tool_input")?;
    let path = input.text("file_path").or(input.text("download_path")).or(incoming.payload.text("cwd"))?;
    let path = normalize(&incoming.start.join(path));
    workspace_roots(&incoming.payload).into_iter().filter(|root| path.starts_with(root)).max()
}

fn translate(incoming: &mut Incoming) {
    let given = incoming.payload.clone();
    if let Some(loops) = given.given("loop_count") {
        incoming.payload.set("stop_hook_active", loops.to_text() != "0");
    }
    // Other agents fire no stop when the user has interrupted the turn, or when it has failed.
    incoming.particulars.is_skipped =
        incoming.event == Event::STOP && given.text("status").is_some_and(|status| status != "completed");

    incoming.parse_text_under("tool_response");

    let tool_with = |key: &str| Object::default().with_some(key, given.given(key).cloned());
    match incoming.native_name {
        BEFORE_MCP => {
            let name = match given.text("mcp_server_name") {
                Some(server) => mcp::usual_name(&server, &incoming.tool_name()),
                None => format!("MCP:{}", incoming.tool_name()),
            };
            incoming.payload.set("tool_name", name);
        }
        BEFORE_SHELL => {
            incoming.payload.set("tool_name", "Shell");
            incoming.payload.set("tool_input", tool_with("command"));
        }
        BEFORE_READ => {
            incoming.payload.set("tool_name", "Read");
            incoming.payload.set("tool_input", tool_with("file_path"));
        }
        _ => {}
    }
    incoming.particulars.other_start = root_of_call(incoming);
    if given.text("cwd").is_none_or(|cwd| cwd.is_empty()) {
        incoming.payload.set("cwd", incoming.particulars.other_start.as_deref().unwrap_or(incoming.start));
    }
}

fn replacement(result: &Json, call: &Call) -> Option<Json> {
    let name = &call.tool.as_ref()?.name;
    let is_mcp = name.starts_with("MCP:") || name.starts_with("mcp__");
    is_mcp.then(|| result.clone())
}

fn answer(event: &HostEvent, decision: &Decision) -> Object {
    // Most events have no message for the user, so the model gets the notices there.
    let notices = if event.can(Block) { Vec::new() } else { notices_for_model(decision) };
    let context = joined(for_model(decision).iter().chain(&notices)).filter(|_| event.can(Context));
    // It drops a longer context whole. It counts an emoji as two, so this leaves some room.
    let answer = Object::default()
        .with_some("additional_context", context.map(|text| shorten(&text, LONGEST_CONTEXT - 100).into_owned()));
    // Reports differ on which of the two messages reaches the model, so both have the reason.
    let shown = joined(decision.reason.iter().chain(&for_user(decision)));
    match event.event {
        Event::PRE_TOOL_USE | Event::SUBAGENT_START => answer
            .with_some("permission", verdict_word(decision))
            .with_some("user_message", shown)
            .with_some("agent_message", decision.reason.clone())
            .with_some("updated_input", decision.updated_input.clone()),
        Event::USER_PROMPT_SUBMIT => {
            answer.with("continue", decision.decision != Verdict::Deny).with_some("user_message", shown)
        }
        Event::STOP | Event::SUBAGENT_STOP => answer.with_some("followup_message", denial(decision)),
        _ if event.can(Context) => answer.with_some("updated_mcp_tool_output", decision.updated_result.clone()),
        _ => answer.with_some("user_message", shown),
    }
}

/// It takes a file for Claude Code's only if some group has a matcher.
fn starts_on(file: &ConfigFile, event: Event) -> bool {
    file.hooks.iter().any(|hook| hook.selector.text.is_some())
        && ![Event::POST_TOOL_USE_FAILURE, Event::SUBAGENT_START].contains(&event)
}
