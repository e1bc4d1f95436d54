//! Qwen Code (github.com/QwenLM/qwen-code), a fork of Gemini CLI that took Claude Code's event names.
//! Observed in version 0.24.4, and read in its documentation, December 2026.

use std::path::PathBuf;

use super::claude::answer::read_request_decision;
use super::gemini::{self, extensions};
use crate::contract::output::{NESTED, Printed};
use crate::contract::{
    CommandHandler, ConfigFile, DEFAULT_CAP, Dialect, Effect, EventSpec, Fallback, Field, Files, Launch, LaunchContext,
    Layout, LintFacts, Loss, PayloadKey, ProjectFiles, Run, Schedule, Schema, Subject, Timeouts, UnixShell,
    WindowsShell, Zero, apply_by_folder, on,
};
use crate::json::Object;
use crate::matcher::{Flavor, Matcher};
use crate::model::{Answer, Environment, Event, Fault, Platform, Scope, Verdict};
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

const TRIGGER: Subject = Subject::Key("trigger", &["manual", "auto"]);
const AGENT: Subject = Subject::Key("agent_type", &[]);

pub static QWEN: Dialect = Dialect {
    name: "qwen",
    title: "Qwen Code",
    by_default: false,
    folders: &[".qwen", "etc/qwen-code", "QwenCode", "ProgramData/qwen-code"],
    trust_variable: None,
    discover,
    project_files: ProjectFiles::StartFolder,
    read: |reader, root| {
        if reader.settings_object(root) && reader.file.source.plugin.is_none() {
            reader.switch(root, "disableAllHooks");
        }
    },
    manifest: None,
    plugin_manifest: None,
    has_permission_rules: false,
    apply_switches,
    schema: Schema {
        layout: Layout::Groups,
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("name", Field::Name),
            ("description", Field::Ignored),
            ("timeout", Field::Timeout),
            ("async", Field::Async),
            ("env", Field::Env),
            ("shell", Field::Shell),
            ("statusMessage", Field::Ignored),
            ("sequential", Field::Sequential),
        ],
        command_keys: Schema::ONE_COMMAND,
        other_handlers: &["http", "prompt"],
        other_keys: &["enabled", "disabled", "notifications"],
        timeouts: Timeouts { milliseconds_from: Some(1000.0), ..Timeouts::seconds(60.0, Zero::Default) },
        reads_null_as_absent: true,
        on_bad_entry: |_, _| Loss::Hook,
        refine: |_, _, _| {},
        example: r#"{"hooks": {"PreToolUse": [{"matcher": "run_shell_command", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
    },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits),
        on(Event::PERMISSION_REQUEST, Subject::Tool, Effect::Permits),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Nothing),
        on(Event::POST_TOOL_USE_FAILURE, Subject::Tool, Effect::Nothing),
        on(Event("PermissionDenied"), Subject::Tool, Effect::Nothing),
        on(Event("PostToolBatch"), Subject::Ignored, Effect::Blocks),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks),
        on(Event("UserPromptExpansion"), Subject::Key("command_name", &[]), Effect::Blocks),
        on(Event::STOP, Subject::Ignored, Effect::Blocks),
        on(Event("StopFailure"), Subject::Key("error", &[]), Effect::Nothing),
        on(Event::SUBAGENT_START, AGENT, Effect::Nothing),
        on(Event::SUBAGENT_STOP, AGENT, Effect::Blocks),
        on(Event::SESSION_START, Subject::Key("source", &[]), Effect::Nothing),
        on(Event::SESSION_END, Subject::Key("reason", &[]), Effect::Nothing),
        on(Event::PRE_COMPACT, TRIGGER, Effect::Nothing),
        on(Event::POST_COMPACT, TRIGGER, Effect::Nothing),
        on(Event::NOTIFICATION, Subject::Key("notification_type", &[]), Effect::Nothing),
        on(Event("MessageDisplay"), Subject::Ignored, Effect::Nothing),
        on(Event("InstructionsLoaded"), Subject::Ignored, Effect::Nothing),
        on(Event("TodoCreated"), Subject::Ignored, Effect::Blocks),
        on(Event("TodoCompleted"), Subject::Ignored, Effect::Blocks),
        on(Event("SessionDelete"), Subject::Ignored, Effect::Nothing),
    ],
    matcher,
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "run_shell_command", &[(Key::Folder, "directory"), (Key::Background, "is_background")])
                .aliases(&["Bash", "Shell"]),
            tool(Kind::Shell, "monitor", &[]).aliases(&["Monitor"]),
            tool(Kind::Read, "read_file", keys::READ).aliases(&["Read", "ReadFile"]),
            tool(Kind::Write, "write_file", keys::WRITE).aliases(&["Write", "WriteFile"]),
            tool(Kind::Edit, "edit", keys::EDIT).aliases(&["Edit"]),
            tool(Kind::Edit, "notebook_edit", keys::NOTEBOOK).form(Form::Notebook).aliases(&["NotebookEdit"]),
            tool(Kind::Grep, "grep_search", keys::SEARCH).aliases(&["Grep"]),
            tool(Kind::Glob, "glob", keys::SEARCH).aliases(&["Glob"]),
            tool(Kind::Agent, "agent", &[]).aliases(&["Agent"]),
            tool(Kind::WebFetch, "web_fetch", &[]).aliases(&["WebFetch"]),
            tool(Kind::WebSearch, "web_search", &[]).aliases(&["WebSearch"]),
            tool(Kind::Todo, "todo_write", &[]),
        ],
        others: &[
            "list_directory",
            "skill",
            "ask_user_question",
            "enter_plan_mode",
            "exit_plan_mode",
            "tool_search",
            "lsp",
        ],
        mcp: Mcp::DoubleUnderscore,
        absolute_paths: true,
    },
    keys: payload_keys,
    launch,
    windows: WindowsShell::POWERSHELL,
    exports: None,
    streams: Streams { cap: DEFAULT_CAP, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode,
    http: None,
    prompts: None,
    how_to_deny: |_| "use exit 2 with a reason on stderr, which must not be empty",
    schedule: Schedule { merges_duplicates_by: Some(Field::Name), ..Schedule::PARALLEL },
    plugin_tools: None,
    lint: LintFacts {
        needs_type: true,
        reads_comments: true,
        reads_bom: false,
        follows_cd: false,
        other_variables: &["QWEN_*"],
        context_limit: None,
        streams_are_sockets: false,
        plugin_servers: None,
        drops_foreign_file: |_| false,
        keys_below: |_, key, tool| match (key, tool) {
            ("tool_input", "run_shell_command") => {
                Some(&["command", "description", "directory", "is_background", "timeout"])
            }
            ("tool_input", "edit") => Some(&["file_path", "old_string", "new_string", "replace_all"]),
            _ => None,
        },
    },
};

pub fn home(environment: &Environment) -> Option<PathBuf> {
    environment.folder("QWEN_HOME", ".qwen")
}

fn discover(files: &mut dyn Files) {
    let system = files.environment().system_path(match files.environment().platform() {
        Platform::Linux => "/etc/qwen-code",
        Platform::MacOs => "/Library/Application Support/QwenCode",
        Platform::Windows => r"C:\ProgramData\qwen-code",
    });
    files.add(system.join("system-defaults.json"), Scope::User);
    let home = files.require_home(home(files.environment()));
    if let Some(home) = &home {
        files.add(home.join("settings.json"), Scope::User);
    }
    files.add_in_project(&[".qwen/settings.json"]);
    files.add(system.join("settings.json"), Scope::Managed);
    if let Some(home) = &home {
        extensions::discover(files, home, "qwen");
    }
}

fn apply_switches(files: &mut [ConfigFile]) {
    apply_by_folder(
        files,
        |settings| settings.switch("disableAllHooks") == Some(true),
        |file, are_all_off| {
            if *are_all_off {
                file.switch_off("disableAllHooks is true");
            }
        },
    );
}

/// A list of names takes aliases too, and a name that is no tool's, such as `shell`, is searched for as a regex.
fn matcher(text: &str, _: &EventSpec) -> Matcher {
    Matcher::of(text.trim(), |text| Matcher::regex(text, Flavor::JavaScript).or_else(|| Matcher::names(text, &['|'])))
}

fn payload_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let (text, always, sometimes) = (PayloadKey::text, PayloadKey::always, PayloadKey::sometimes);
    let common = [
        PayloadKey::SESSION_ID,
        text("transcript_path"),
        PayloadKey::CWD,
        PayloadKey::EVENT_NAME,
        PayloadKey::ISO_TIME,
        PayloadKey::PERMISSION_MODE,
        sometimes("prompt_id"),
        sometimes("agent_id"),
        sometimes("agent_type"),
    ];
    let ids = [PayloadKey::TOOL_USE_ID, PayloadKey::TOOL_USE_ID.sent_as("tool_call_id")];
    let tool = [PayloadKey::TOOL_NAME, PayloadKey::TOOL_INPUT, ids[0], ids[1]];
    let duration = always("duration_ms", Fallback::Number(0));
    let own = match spec.name {
        "PermissionRequest" => vec![sometimes("permission_suggestions")],
        "PermissionDenied" => vec![text("reason")],
        "PostToolUse" => vec![PayloadKey::built("tool_response", gemini::tool_response), duration],
        "PostToolUseFailure" => vec![PayloadKey::ERROR, always("is_interrupt", Fallback::Flag(false)), duration],
        "PostToolBatch" => vec![PayloadKey::TOOL_CALLS],
        "UserPromptSubmit" => vec![PayloadKey::PROMPT, PayloadKey::PROMPT.sent_as("submitted_prompt")],
        "UserPromptExpansion" => vec![text("command_name"), text("command_args"), PayloadKey::PROMPT],
        "Stop" => vec![
            PayloadKey::STOP_HOOK_ACTIVE,
            PayloadKey::LAST_MESSAGE,
            always("background_tasks", Fallback::EmptyList),
            always("crons", Fallback::EmptyList),
            always("context_usage", Fallback::Number(0)),
            always("context_limit", Fallback::Number(0)),
            always("input_tokens", Fallback::Number(0)),
        ],
        "StopFailure" => vec![text("error"), sometimes("error_details"), sometimes("last_assistant_message")],
        "SubagentStart" => vec![text("agent_id"), text("agent_type")],
        "SubagentStop" => vec![
            text("agent_id"),
            text("agent_type"),
            text("agent_transcript_path"),
            PayloadKey::STOP_HOOK_ACTIVE,
            PayloadKey::LAST_MESSAGE,
        ],
        "SessionStart" => vec![PayloadKey::START_SOURCE, text("model")],
        "SessionEnd" => vec![PayloadKey::END_REASON],
        "PreCompact" => vec![PayloadKey::TRIGGER, text("custom_instructions")],
        "PostCompact" => vec![PayloadKey::TRIGGER, text("compact_summary")],
        "Notification" => vec![text("message"), text("notification_type"), text("title")],
        "MessageDisplay" => ["message_id", "displayed_text", "is_final"].map(sometimes).into(),
        "InstructionsLoaded" => ["file_path", "memory_type", "load_reason"].map(sometimes).into(),
        "TodoCreated" | "TodoCompleted" => {
            ["todo_id", "todo_content", "todo_status", "previous_status", "all_todos", "phase"].map(sometimes).into()
        }
        "SessionDelete" => vec![sometimes("deleted_session_id")],
        _ => Vec::new(),
    };
    PayloadKey::merged(&[&common, if spec.matches_tools() { &tool } else { &[] }, &own])
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let mut launch = context
        .launch(command, UnixShell::Bash, context.folder())
        .with_each(&["QWEN_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"], context.folder())
        .with("QWEN_CODE_SESSION_ID", context.session_id);
    if let Some(plugin) = &context.hook.source.plugin {
        launch = extensions::fill_in(launch, plugin, context).with("CLAUDE_PLUGIN_ROOT", &plugin.root);
    }
    Ok(launch.with_all(&command.env))
}

fn decode(run: &Run) -> Answer {
    match (run.code(), run.printed()) {
        (Some(2), _) => match run.stderr() {
            Some(reason) => Answer::deny(reason),
            None => Answer::failed(run.silent_block()),
        },
        // JSON counts with any other exit code.
        (Some(code), Printed::Object(object)) => {
            let mut answer = read_answer(run, &object).unwrap_or_else(Answer::failed);
            if code != 0 && answer.verdict != Verdict::Deny {
                answer.fault = Some(run.failure());
            }
            answer
        }
        (Some(0), Printed::Broken(fault)) => Answer::failed(fault),
        (Some(0), _) => Answer::default(),
        _ => Answer::failed(run.failure()),
    }
}

fn read_answer(run: &Run, top: &Object) -> Result<Answer, Fault> {
    let nested = top.object(NESTED).unwrap_or_default();
    let stops = top.flag("continue") == Some(false);
    let mut answer = Answer { reason: top.text("reason"), message: top.text("systemMessage"), ..Answer::default() };
    if matches!(top.text("decision").as_deref(), Some("block" | "deny")) {
        answer.verdict = Verdict::Deny;
    }
    match run.event.event {
        // Neither `allow`, a rewrite nor context has any effect here, and `continue: false` only blocks the call.
        Event::PRE_TOOL_USE => {
            match nested.text("permissionDecision").as_deref() {
                Some("deny") => answer.verdict = Verdict::Deny,
                _ if stops => answer.verdict = Verdict::Deny,
                Some("ask") => answer.verdict = answer.verdict.max(Verdict::Ask),
                _ => {}
            }
            answer.reason = nested.text("permissionDecisionReason").or(answer.reason).or(top.text("stopReason"));
        }
        Event::PERMISSION_REQUEST => read_request_decision(&nested, &mut answer)?,
        _ => {
            answer.context = nested.text("additionalContext");
            answer.halt = stops.then(|| top.text("stopReason").unwrap_or_default());
        }
    }
    Ok(answer)
}
