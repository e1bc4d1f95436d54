//! Gemini CLI (github.com/google-gemini/gemini-cli). Observed in version 0.72.0, and read in its source, December 2026.

pub mod answer;
pub mod extensions;
pub mod host;
mod redaction;

use std::collections::HashSet;
use std::path::PathBuf;

use crate::agent::shared::{insert_at, usual};
use crate::base::document::Node;
use crate::base::json::{Json, Object, Type};
use crate::base::model::{Environment, Event, Scope, SystemFolder};
use crate::contract::{
    CommandHandler, ConfigFile, Dialect, Effect, EventSpec, Fallback, Field, Files, Launch, LaunchContext, LintFacts,
    Manifest, PayloadContext, PayloadKey, Reader, Schedule, Schema, Settings, Subject, Timeouts, UnixShell,
    WindowsShell, Zero, apply_by_folder, on,
};
use crate::matcher::{Flavor, Matcher};
use crate::process::Language;
use crate::shell::Script;
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, same_as, tool};

pub const SYSTEM: SystemFolder = SystemFolder {
    linux: "/etc/gemini-cli",
    macos: "/Library/Application Support/GeminiCli",
    windows: r"C:\ProgramData\gemini-cli",
};

const FOLDER_VARIABLES: [&str; 3] = ["GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"];
const SEARCH: &[(Key, &str)] = &[(Key::Folder, "dir_path")];
const GREP: &[(Key, &str)] = &[(Key::Folder, "dir_path"), (Key::Named("glob"), "include_pattern")];
const EDIT: &[(Key, &str)] = &[
    (Key::Path, "file_path"),
    (Key::Old, "old_string"),
    (Key::New, "new_string"),
    (Key::ReplaceAll, "allow_multiple"),
];
const END_REASONS: &[&str] = &["exit", "clear", "logout", "prompt_input_exit", "other"];

pub static GEMINI: Dialect = Dialect {
    name: "gemini",
    title: "Gemini CLI",
    folders: &[".gemini", "etc/gemini-cli", "GeminiCli", "ProgramData/gemini-cli"],
    discover,
    read,
    plugin_manifest: Some(Manifest {
        path: "gemini-extension.json",
        read: |_, _| {},
        shipped: Manifest::add_usual_file,
    }),
    apply_switches,
    schema: Schema {
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("name", Field::Name),
            ("description", Field::Ignored),
            ("timeout", Field::Timeout),
            ("env", Field::Env),
            ("sequential", Field::Sequential),
        ],
        other_keys: &["enabled", "disabled", "notifications"],
        timeouts: Timeouts { units_per_second: 1000.0, ..Timeouts::seconds(60.0, Zero::Invalid) },
        example: r#"{"hooks": {"BeforeTool": [{"matcher": "run_shell_command", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
        ..usual::SCHEMA
    },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits).named("BeforeTool"),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback).named("AfterTool"),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks).named("BeforeAgent"),
        on(Event::STOP, Subject::Ignored, Effect::Blocks).named("AfterAgent"),
        on(Event::SESSION_START, Subject::Key("source", &["startup", "resume", "clear"]), Effect::Nothing),
        on(Event::SESSION_END, Subject::Key("reason", END_REASONS), Effect::Nothing),
        on(Event::PRE_COMPACT, Subject::Key("trigger", &["auto", "manual"]), Effect::Nothing).named("PreCompress"),
        on(Event::NOTIFICATION, Subject::Ignored, Effect::Nothing),
        on(Event("BeforeModel"), Subject::Ignored, Effect::Blocks),
        on(Event("AfterModel"), Subject::Ignored, Effect::Blocks),
        on(Event("BeforeToolSelection"), Subject::Ignored, Effect::Nothing),
    ],
    matcher,
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "run_shell_command", &[(Key::Folder, "dir_path"), (Key::Background, "is_background")]),
            tool(Kind::Read, "read_file", keys::READ),
            tool(Kind::Write, "write_file", keys::WRITE),
            tool(Kind::Edit, "replace", EDIT).form(Form::FindsFile),
            tool(Kind::Grep, "grep_search", GREP),
            tool(Kind::Grep, "search_file_content", GREP),
            tool(Kind::Glob, "glob", SEARCH),
            tool(Kind::Glob, "list_directory", SEARCH).form(Form::Listing),
            tool(Kind::WebFetch, "web_fetch", &[]).form(Form::AddressesInPrompt),
            tool(Kind::WebSearch, "google_web_search", &[]),
            tool(Kind::Agent, "invoke_agent", &[(Key::Named("subagent_type"), "agent_name")]),
            same_as("Skill", "activate_skill", &[(Key::Named("skill"), "name")]),
        ],
        others: &[
            "read_many_files",
            "save_memory",
            "write_todos",
            "ask_user",
            "enter_plan_mode",
            "exit_plan_mode",
            "update_topic",
            "list_background_processes",
            "read_background_output",
            "list_mcp_resources",
            "read_mcp_resource",
            "get_internal_docs",
        ],
        mcp: Mcp::SingleUnderscore,
        absolute_paths: false,
    },
    keys: payload_keys,
    launch,
    windows: WindowsShell::POWERSHELL_WITH_EXIT_CODE,
    decode: answer::decode,
    how_to_deny: |_| r#"print {"decision":"deny","reason":"…"}"#,
    schedule: Schedule { passes_rewrites_on: true, merges_duplicates_by: Some(Field::Name), ..Schedule::PARALLEL },
    lint: LintFacts {
        needs_type: true,
        reads_comments: true,
        other_variables: &["GEMINI_PLANS_DIR", "GEMINI_CLI_HOME"],
        keys_below: |_, key, tool| match (key, tool) {
            ("tool_input", "run_shell_command") => {
                Some(&["command", "description", "dir_path", "is_background", "delay_ms"])
            }
            ("tool_input", "read_file") => Some(&["file_path", "start_line", "end_line"]),
            ("tool_input", "write_file") => Some(&["file_path", "content"]),
            ("tool_input", "replace") => {
                Some(&["file_path", "old_string", "new_string", "instruction", "allow_multiple"])
            }
            ("tool_response", _) => Some(&["llmContent", "returnDisplay", "error"]),
            _ => None,
        },
        ..usual::LINT
    },
    ..usual::DIALECT
};

/// The user's `.gemini` folder. `GEMINI_CLI_HOME` takes the place of the home folder above it.
pub fn home(environment: &Environment) -> Option<PathBuf> {
    Some(environment.folder("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

fn discover(files: &mut dyn Files) {
    let system = SYSTEM.path(files.environment());
    files.add(system.join("system-defaults.json"), Scope::User);
    let home = files.require_home(home(files.environment()));
    if let Some(home) = &home {
        files.add(home.join("settings.json"), Scope::User);
    }
    files.add_in_project(&[".gemini/settings.json"]);
    files.add(system.join("settings.json"), Scope::Managed);
    if let Some(home) = &home {
        extensions::discover(files, home, "gemini", |files, usual_file, _| {
            files.load(usual_file);
        });
    }
}

fn read(reader: &mut Reader, root: &Node) {
    if !reader.settings_object(root) || reader.file.source.plugin.is_some() {
        return;
    }
    redaction::read(reader, root);
    if let Some(config) = reader.typed(root, "hooksConfig", Type::Object) {
        reader.switch(config, "enabled");
        reader.list(config, "disabled");
    }
}

struct HooksConfig {
    is_enabled: bool,
    /// Names, or commands for hooks that have none.
    disabled: HashSet<String>,
}

fn apply_switches(files: &mut [ConfigFile]) {
    let read = |settings: Settings| HooksConfig {
        is_enabled: settings.switch("enabled") != Some(false),
        disabled: settings.list("disabled").map(str::to_owned).collect(),
    };
    apply_by_folder(files, read, |file, config| {
        if !config.is_enabled {
            return file.switch_off("hooksConfig.enabled is false");
        }
        for hook in &mut file.hooks {
            let command = hook.command().map(|command| command.text.as_str());
            if hook.field(Field::Name).or(command).is_some_and(|name| config.disabled.contains(name)) {
                hook.switch_off("hooksConfig.disabled names it");
            }
        }
    });
}

fn matcher(text: &str, event: &EventSpec) -> Matcher {
    Matcher::of(text.trim(), |text| match event.subject {
        Subject::Tool => Matcher::regex(text, Flavor::JavaScript).or_else(|| Matcher::names(text, &[])),
        _ => Matcher::names(text, &[]),
    })
}

fn payload_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let object = |name| PayloadKey::always(name, Fallback::EmptyObject);
    let common = [
        PayloadKey::SESSION_ID,
        PayloadKey::text("transcript_path"),
        PayloadKey::CWD,
        PayloadKey::EVENT_NAME,
        PayloadKey::ISO_TIME,
    ];
    let tool = [
        PayloadKey::TOOL_NAME,
        PayloadKey::TOOL_INPUT,
        PayloadKey::built_sometimes("mcp_context", mcp_context),
        PayloadKey::sometimes("original_request_name"),
    ];
    let own = match spec.name {
        "AfterTool" => vec![PayloadKey::built("tool_response", tool_response)],
        "BeforeAgent" => vec![PayloadKey::PROMPT],
        "AfterAgent" => {
            vec![PayloadKey::PROMPT, PayloadKey::LAST_MESSAGE.sent_as("prompt_response"), PayloadKey::STOP_HOOK_ACTIVE]
        }
        "SessionStart" => vec![PayloadKey::START_SOURCE],
        "SessionEnd" => vec![PayloadKey::END_REASON],
        "PreCompress" => vec![PayloadKey::TRIGGER],
        "Notification" => vec![PayloadKey::text("notification_type"), PayloadKey::text("message"), object("details")],
        "BeforeModel" | "BeforeToolSelection" => vec![object("llm_request")],
        "AfterModel" => vec![object("llm_request"), object("llm_response")],
        _ => Vec::new(),
    };
    PayloadKey::merged(&[&common, if spec.matches_tools() { &tool } else { &[] }, &own])
}

fn mcp_context(context: &PayloadContext) -> Option<Json> {
    if let Some(given) = context.call.fields.given("mcp_context") {
        return Some(given.clone());
    }
    let (server, tool) = context.part?.mcp.clone()?;
    Some(Object::default().with("server_name", server).with("tool_name", tool).into())
}

/// A result as the model gets it and as the user is shown it. An MCP tool's is a list of parts.
pub fn tool_response(context: &PayloadContext) -> Option<Json> {
    let call = context.call;
    if let Some(given) = &call.result
        && given.as_object().is_some_and(|object| object.has("llmContent"))
    {
        return Some(given.clone());
    }
    let text = call.result_text();
    let is_mcp = context.part.is_some_and(|part| part.mcp.is_some());
    let content = if is_mcp { vec![Object::default().with("text", text.clone()).into()].into() } else { text.clone() };
    let error = call.failed().then(|| Object::default().with("message", text.clone()));
    Some(Object::default().with("llmContent", content).with("returnDisplay", text).with_some("error", error).into())
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let mut launch = context.launch(command, UnixShell::Bash, context.folder());
    redaction::hide_variables(&mut launch.environment, context, command);
    launch = launch.with("GEMINI_SESSION_ID", context.session_id).with_each(&FOLDER_VARIABLES, context.folder());
    if let Some(plugin) = &context.hook.source.plugin {
        launch = extensions::fill_in(launch, plugin, context);
    }
    // Gemini CLI pastes these variables into the command, escaped for its shell.
    if let Some(text) = launch.text_in(Language::Posix) {
        quote_folder_variables(text);
    } else if let Some(text) = launch.text_in(Language::PowerShell) {
        let quoted = format!("'{}'", context.folder().to_string_lossy().replace('\'', "''"));
        for name in FOLDER_VARIABLES {
            *text = text.replace(&format!("${name}"), &quoted);
        }
    }
    Ok(launch.with_expanded(&command.env))
}

fn quote_folder_variables(text: &mut String) {
    let mut variables = Script::parse(text).unwrap_or_default().variables;
    variables.retain(|variable| !variable.quoted && FOLDER_VARIABLES.contains(&variable.name.as_str()));
    let ends = variables.iter().flat_map(|variable| [variable.span.start, variable.span.end]);
    insert_at(text, ends.collect(), "\"");
}
