//! hookrun as a hook of Cursor. From its documentation alone; never run.

use std::path::PathBuf;

use super::{CURSOR, SYSTEM};
use crate::agent::claude;
use crate::agent::shared::mcp;
use crate::agent::shared::paths::without_slash_before_drive;
use crate::agent::shared::reply::{denial, for_model, for_user, joined, notices_for_model, verdict_word};
use crate::base::json::{Json, Object};
use crate::base::model::{Decision, Environment, Event, Verdict};
use crate::contract::host::Ability::{Ask, Block, Context, Feedback, ReplaceResult, Rewrite};
use crate::contract::host::Registered::{Never, WhenNeeded};
use crate::contract::host::event::on;
use crate::contract::host::{
    Borrowed, Host, HostEvent, Incoming, Installer, Layout, Method, OnWindows, SettingsFile, WhenMissing,
};
use crate::contract::{Call, ProjectFiles};

const BEFORE_MCP: &str = "beforeMCPExecution";
const BEFORE_SHELL: &str = "beforeShellExecution";
const BEFORE_READ: &str = "beforeReadFile";

pub static HOST: Host = Host {
    name: "cursor",
    title: "Cursor",
    dialect: Some(&CURSOR),
    borrows: Some(Borrowed {
        from: &claude::host::HOST,
        includes_user_file: true,
        is_calling: |payload, _| {
            ["cursor_version", "conversation_id", "workspace_roots"].iter().any(|key| payload.has(key))
        },
        obstacle: |_| None,
    }),
    tools: &CURSOR.tools,
    // Its command-line client is reported to lose its output with many events registered, and to be sound with seven.
    events: &[
        on(Event::PRE_TOOL_USE, 60, &[Block, Rewrite]).named("preToolUse"),
        // `preToolUse` fires for an MCP call too, but only this event names the server, which a guard may match.
        on(Event::PRE_TOOL_USE, 60, &[Block, Ask]).named(BEFORE_MCP),
        on(Event::PRE_TOOL_USE, 60, &[Block, Ask]).named(BEFORE_SHELL).registered(Never),
        on(Event::PRE_TOOL_USE, 60, &[Block]).named(BEFORE_READ).registered(Never),
        on(Event::POST_TOOL_USE, 60, &[Context, Feedback, ReplaceResult]).named("postToolUse"),
        on(Event::POST_TOOL_USE_FAILURE, 60, &[Context, Feedback]).named("postToolUseFailure"),
        on(Event::USER_PROMPT_SUBMIT, 60, &[Block]).named("beforeSubmitPrompt"),
        on(Event::STOP, 60, &[Block]).named("stop"),
        on(Event::SESSION_START, 60, &[Context]).named("sessionStart"),
        on(Event::SESSION_END, 60, &[]).named("sessionEnd").registered(WhenNeeded),
        on(Event::SUBAGENT_START, 60, &[Block]).named("subagentStart").registered(WhenNeeded),
        on(Event::SUBAGENT_STOP, 60, &[Block]).named("subagentStop").registered(WhenNeeded),
        on(Event::PRE_COMPACT, 60, &[]).named("preCompact").registered(WhenNeeded),
    ],
    installer: Installer {
        project_file: ".cursor/hooks.json",
        project_files: ProjectFiles::StartFolder,
        settings_folders: &[".cursor"],
        user_folder: |environment| Some(environment.home()?.join(".cursor")),
        user_file: "hooks.json",
        system_file: Some((SYSTEM, "hooks.json")),
        method: Method::Settings(SettingsFile {
            layout: Layout::VersionedHandlers,
            command_key: "command",
            timeout_key: "timeout",
            timeout_units_per_second: 1,
            when_missing: WhenMissing::NeedsFailClosed,
            on_windows: OnWindows::PowerShell,
            reads_reason_from_stderr: true,
        }),
        next_step: "Restart Cursor. It runs a project's hooks only in a workspace that you have told it to trust.",
    },
    reads_main_checkout: false,
    gives_sockets: false,
    dotenv_files: &[],
    start_folder,
    translate,
    replacement,
    takes_extra_fields: false,
    answer,
    withheld: |_, _| Vec::new(),
    unseen: &[
        "whether you have told it to trust this workspace",
        "whether it is set to run Claude Code's files",
        "whether it acts as documented, since hookrun was never run in it",
    ],
};

/// The user's hooks run in `~/.cursor`, so the folder that hookrun runs in says nothing.
fn start_folder(payload: &Object, environment: &Environment) -> Option<PathBuf> {
    if let Some(folder) = environment.path("CURSOR_PROJECT_DIR") {
        return Some(folder.to_owned());
    }
    let roots = payload.get("workspace_roots")?.as_array()?;
    Some(without_slash_before_drive(&roots.first()?.to_text()).into())
}

fn translate(incoming: &mut Incoming) -> Result<(), String> {
    let given = incoming.payload.clone();
    incoming.rename("conversation_id", "session_id");
    incoming.rename("error_message", "error");
    incoming.rename("subagent_type", "agent_type");
    incoming.rename("subagent_id", "agent_id");
    if given.text("cwd").is_none_or(|cwd| cwd.is_empty()) {
        incoming.payload.set("cwd", incoming.start);
    }
    if let Some(loops) = given.given("loop_count") {
        incoming.payload.set("stop_hook_active", loops.to_text() != "0");
    }
    // Other agents fire no stop when the user has interrupted the turn, or when it has failed.
    incoming.is_skipped =
        incoming.event == Event::STOP && given.text("status").is_some_and(|status| status != "completed");

    incoming.rename("tool_output", "tool_response");
    for key in ["tool_input", "tool_response"] {
        if let Some(text) = incoming.payload.text(key)
            && let Ok(object) = Object::parse(text)
        {
            incoming.payload.set(key, object);
        }
    }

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
    Ok(())
}

fn replacement(result: &Json, call: &Call) -> Option<Json> {
    let name = &call.tool.as_ref()?.name;
    let is_mcp = name.starts_with("MCP:") || name.starts_with("mcp__");
    is_mcp.then(|| result.clone())
}

fn answer(event: &HostEvent, decision: &Decision) -> Object {
    let answer = Object::default();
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
        // These events have no message for the user, so the model gets the notices.
        _ if event.can(Context) => answer
            .with_some("additional_context", joined(for_model(decision).iter().chain(&notices_for_model(decision))))
            .with_some("updated_mcp_tool_output", decision.updated_result.clone()),
        _ => answer.with_some("user_message", shown),
    }
}
