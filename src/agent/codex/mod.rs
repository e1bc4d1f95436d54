//! Codex CLI (github.com/openai/codex). Observed in version 0.177.3, and read in its source, December 2026.

mod answer;
mod approval;
mod files;
pub mod host;

use std::time::Duration;

pub use files::{home, state_key};

use crate::agent::shared::{content_blocks, usual};
use crate::base::files::is_executable;
use crate::base::json::{Json, Object};
use crate::base::model::{Event, Platform, join_relative};
use crate::contract::output::picked;
use crate::contract::{
    CommandHandler, Dialect, Effect, EventSpec, Fallback, Field, Handler, Hook, Launch, LaunchContext, LintFacts, Loss,
    Manifest, PayloadContext, PayloadKey, ProjectFiles, Reader, Schedule, Schema, Subject, Timeouts, UnixShell,
    WindowsShell, Written, Zero, on,
};
use crate::matcher::Matcher;
use crate::shell::is_shell;
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, tool};

const SPAWN: &[(Key, &str)] = &[(Key::PROMPT, "message"), (Key::Named("subagent_type"), "agent_type")];
/// The cap on the events that Codex runs on its way out.
const LONGEST_AT_EXIT: Duration = Duration::from_secs(3);

pub static CODEX: Dialect = Dialect {
    name: "codex",
    title: "Codex",
    folders: &[".codex", "etc/codex", "OpenAI/Codex", ".codex-plugin"],
    discover: files::discover,
    project_files: ProjectFiles::RootToStart,
    read: files::read,
    plugin_manifest: Some(Manifest { path: files::MANIFEST, read: files::read_manifest, shipped: files::add_shipped }),
    apply_switches: files::apply_switches,
    schema: Schema {
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("commandWindows", Field::WindowsCommand),
            ("command_windows", Field::WindowsCommand),
            ("timeout", Field::Timeout),
            ("async", Field::Async),
            ("statusMessage", Field::StatusMessage),
            ("additionalContextLimit", Field::Ignored),
        ],
        command_keys: |platform| match platform {
            Platform::Windows => &["commandWindows", "command_windows", "command"],
            Platform::Linux | Platform::MacOs => &["command"],
        },
        other_handlers: &["mcp_tool"],
        other_keys: &["state", "managed_dir", "windows_managed_dir"],
        timeouts: Timeouts::whole_seconds(600.0, Zero::OneSecond),
        on_bad_entry: |_, _| Loss::File,
        refine,
        ..usual::SCHEMA
    },
    events: &[
        on(Event::SESSION_START, Subject::START_SOURCE, Effect::Nothing),
        on(Event::SESSION_END, Subject::Key("reason", &[]), Effect::Nothing).timeout(1.0),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks),
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Blocks),
        on(Event::PERMISSION_REQUEST, Subject::Tool, Effect::Permits),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback),
        on(Event::STOP, Subject::Ignored, Effect::Blocks),
        on(Event::SUBAGENT_START, Subject::AGENT_TYPE, Effect::Nothing),
        on(Event::SUBAGENT_STOP, Subject::AGENT_TYPE, Effect::Blocks),
        on(Event::PRE_COMPACT, Subject::TRIGGER, Effect::Nothing),
        on(Event::POST_COMPACT, Subject::TRIGGER, Effect::Nothing),
        on(Event::INTERRUPT, Subject::Ignored, Effect::Nothing).timeout(1.0),
    ],
    matcher: |text, _| Matcher::names_or_regex(text),
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "Bash", &[]).form(Form::ReadsFiles),
            tool(Kind::Read, "view_image", &[(Key::Path, "path")]).form(Form::Image),
            tool(Kind::Patch, "apply_patch", &[(Key::Patch, "command")]).aliases(&["Edit", "Write"]),
            tool(Kind::Agent, "spawn_agent", SPAWN).aliases(&["Agent"]),
        ],
        others: &[
            "update_plan",
            "request_user_input",
            "send_input",
            "wait_agent",
            "close_agent",
            "resume_agent",
            "list_mcp_resources",
            "list_mcp_resource_templates",
            "read_mcp_resource",
        ],
        mcp: Mcp::OnlyUnderscores,
        absolute_paths: false,
    },
    keys: payload_keys,
    launch,
    windows: WindowsShell::POWERSHELL,
    decode: answer::decode,
    how_to_deny: |_| "use exit 2 with a reason on stderr, which must not be empty",
    schedule: Schedule::PARALLEL,
    lint: LintFacts {
        needs_type: true,
        other_variables: &["CODEX_HOME"],
        keys_below: |_, key, tool| match (key, tool) {
            ("tool_input", "Bash" | "apply_patch") => Some(&["command", "description"]),
            _ => None,
        },
        ..usual::LINT
    },
    ..usual::DIALECT
};

fn refine(reader: &mut Reader, _: Written, hook: &mut Hook) {
    if matches!(hook.event.event, Event::SESSION_END | Event::INTERRUPT) {
        hook.timeout = hook.timeout.min(LONGEST_AT_EXIT);
    }
    // Codex knows these two types and skips them, where an unknown one costs the whole file.
    if matches!(&hook.handler, Handler::Unsupported { kind, .. } if kind == "prompt" || kind == "agent")
        && let Some(finding) = reader.file.findings.iter_mut().rfind(|finding| finding.span == hook.span)
    {
        finding.loses(Loss::Hook, CODEX.title);
    }
}

fn payload_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let (text, sometimes) = (PayloadKey::text, PayloadKey::sometimes);
    let mut keys = vec![
        PayloadKey::SESSION_ID,
        PayloadKey::always("transcript_path", Fallback::Null),
        PayloadKey::CWD,
        PayloadKey::EVENT_NAME,
        sometimes("agent_id"),
        sometimes("agent_type"),
    ];
    let (model, turn, mode) = (text("model"), text("turn_id"), PayloadKey::PERMISSION_MODE);
    if spec.matches_tools() {
        keys.extend([PayloadKey::TOOL_NAME, PayloadKey::TOOL_INPUT]);
        keys.extend(["parent_tool_use_id", "workspace_cwd", "tool_target_is_remote", "review_only"].map(sometimes));
    }
    if spec.event.is_stop() {
        keys.extend([PayloadKey::STOP_HOOK_ACTIVE, PayloadKey::LAST_MESSAGE]);
    }
    let own = match spec.event {
        Event::SESSION_START => vec![model, mode, PayloadKey::START_SOURCE],
        Event::SESSION_END => vec![PayloadKey::END_REASON],
        Event::USER_PROMPT_SUBMIT => vec![model, turn, mode, PayloadKey::PROMPT],
        Event::PRE_TOOL_USE => vec![model, turn, mode, PayloadKey::TOOL_USE_ID],
        Event::POST_TOOL_USE => {
            vec![model, turn, mode, PayloadKey::TOOL_USE_ID, PayloadKey::built("tool_response", tool_response)]
        }
        Event::SUBAGENT_START => vec![model, turn, mode, text("agent_id"), text("agent_type")],
        Event::SUBAGENT_STOP => {
            let transcript = PayloadKey::always("agent_transcript_path", Fallback::Null);
            vec![model, turn, mode, text("agent_id"), text("agent_type"), transcript]
        }
        Event::PRE_COMPACT | Event::POST_COMPACT => vec![model, turn, PayloadKey::TRIGGER],
        _ => vec![model, turn, mode],
    };
    PayloadKey::merged(&[&keys, &own])
}

/// Text, except that an MCP tool's result stays as MCP has it.
fn tool_response(context: &PayloadContext) -> Option<Json> {
    let call = context.call;
    if context.part.is_none_or(|part| part.mcp.is_none()) {
        return Some(call.result_text());
    }
    let result = call.result.clone().unwrap_or_else(|| call.result_text());
    let mut response = Object::default().with("content", content_blocks(&result));
    if call.failed() {
        response.set("isError", true);
    }
    let callers_own = picked(&result.as_object().unwrap_or_default(), &["structuredContent", "isError"]);
    Some(response.filled_from(&callers_own).into())
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let shell = match context.environment.path("SHELL") {
        Some(shell) if is_shell(&shell.file_name().unwrap_or_default().to_string_lossy()) && is_executable(shell) => {
            UnixShell::At(shell.to_owned())
        }
        _ => UnixShell::Bash,
    };
    let mut launch = context.launch(command, shell, context.folder());
    if let Some(plugin) = &context.hook.source.plugin {
        let data = home(context.environment)
            .map(|home| join_relative(&home, "plugins/data").join(plugin.name.replace('@', "-")));
        launch = launch
            .with_each(&["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"], &plugin.root)
            .with_each(&["PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"], data.clone().unwrap_or_default());
        launch.data_folder = data;
    }
    Ok(launch)
}
