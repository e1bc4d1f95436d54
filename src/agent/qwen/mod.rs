//! Qwen Code (github.com/QwenLM/qwen-code), a fork of Gemini CLI that took Claude Code's event names.
//! Observed in version 0.24.4, and read in its bundled source and documentation, December 2026.

mod answer;
mod files;
pub mod host;
mod payload;

pub use files::home;

use super::gemini::extensions;
use crate::agent::shared::usual;
use crate::base::model::Event;
use crate::contract::{
    CommandHandler, Dialect, Effect, EventSpec, Field, Launch, LaunchContext, LintFacts, Manifest, Schedule, Schema,
    Subject, Timeouts, UnixShell, WindowsShell, Zero, on,
};
use crate::matcher::{Flavor, Matcher};
use crate::process::Language;
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, same_as, tool};

const FOLDER_VARIABLES: [&str; 3] = ["QWEN_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"];

pub static QWEN: Dialect = Dialect {
    name: "qwen",
    title: "Qwen Code",
    folders: &[".qwen", "etc/qwen-code", "QwenCode", "ProgramData/qwen-code"],
    discover: files::discover,
    read: files::read,
    plugin_manifest: Some(Manifest { path: files::MANIFEST, read: files::read_manifest, shipped: files::add_shipped }),
    apply_switches: files::apply_switches,
    schema: Schema {
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("name", Field::Name),
            ("description", Field::Ignored),
            ("timeout", Field::Timeout),
            ("async", Field::Async),
            ("env", Field::Env),
            ("shell", Field::Shell),
            ("statusMessage", Field::StatusMessage),
            ("sequential", Field::Sequential),
        ],
        other_handlers: &["http", "prompt"],
        other_keys: &["enabled", "disabled", "notifications"],
        timeouts: Timeouts { milliseconds_from: Some(1000.0), ..Timeouts::seconds(60.0, Zero::Default) },
        example: r#"{"hooks": {"PreToolUse": [{"matcher": "run_shell_command", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
        ..usual::SCHEMA
    },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::RealTool, Effect::Permits),
        on(Event::PERMISSION_REQUEST, Subject::RealTool, Effect::Permits),
        on(Event::POST_TOOL_USE, Subject::RealTool, Effect::Nothing),
        on(Event::POST_TOOL_USE_FAILURE, Subject::RealTool, Effect::Nothing),
        on(Event("PermissionDenied"), Subject::RealTool, Effect::Nothing),
        on(Event("PostToolBatch"), Subject::Ignored, Effect::Blocks),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks),
        on(Event("UserPromptExpansion"), Subject::Key("command_name", &[]), Effect::Blocks),
        on(Event::STOP, Subject::Ignored, Effect::Blocks),
        on(Event("StopFailure"), Subject::Key("error", &[]), Effect::Nothing),
        on(Event::SUBAGENT_START, Subject::AGENT_TYPE, Effect::Nothing),
        on(Event::SUBAGENT_STOP, Subject::AGENT_TYPE, Effect::Blocks),
        on(Event::SESSION_START, Subject::Key("source", &[]), Effect::Nothing),
        on(Event::SESSION_END, Subject::Key("reason", &[]), Effect::Nothing),
        on(Event::PRE_COMPACT, Subject::TRIGGER, Effect::Nothing),
        on(Event::POST_COMPACT, Subject::TRIGGER, Effect::Nothing),
        on(Event::NOTIFICATION, Subject::Key("notification_type", &[]), Effect::Nothing),
        on(Event("MessageDisplay"), Subject::Ignored, Effect::Nothing),
        on(Event("InstructionsLoaded"), Subject::Key("file_path", &[]), Effect::Nothing),
        on(Event("TodoCreated"), Subject::Ignored, Effect::Blocks),
        on(Event("TodoCompleted"), Subject::Ignored, Effect::Blocks),
        on(Event("SessionDelete"), Subject::Ignored, Effect::Nothing),
    ],
    matcher,
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "run_shell_command", &[(Key::Folder, "directory"), (Key::Background, "is_background")])
                .aliases(&["Bash", "Shell", "ShellTool"]),
            tool(Kind::Shell, "monitor", &[(Key::Folder, "directory")]).aliases(&["Monitor", "MonitorTool"]),
            tool(Kind::Read, "read_file", keys::READ).aliases(&["Read", "ReadFile", "ReadFileTool"]),
            tool(Kind::Write, "write_file", keys::WRITE).aliases(&["Write", "WriteFile", "WriteFileTool"]),
            tool(Kind::Edit, "edit", keys::EDIT).aliases(&["Edit", "EditTool", "replace"]),
            tool(Kind::Edit, "notebook_edit", keys::NOTEBOOK)
                .form(Form::Notebook)
                .aliases(&["NotebookEdit", "NotebookEditTool"]),
            tool(Kind::Grep, "grep_search", keys::SEARCH).aliases(&[
                "Grep",
                "GrepTool",
                "SearchFiles",
                "search_file_content",
            ]),
            tool(Kind::Glob, "glob", keys::SEARCH).aliases(&["Glob", "GlobTool", "FindFiles"]),
            tool(Kind::Agent, "agent", &[]).aliases(&["Agent", "AgentTool", "Task", "TaskTool", "task"]),
            tool(Kind::WebFetch, "web_fetch", &[]).aliases(&["WebFetch", "WebFetchTool"]),
            tool(Kind::WebSearch, "web_search", &[]).aliases(&["WebSearch", "WebSearchTool"]),
            tool(Kind::Todo, "todo_write", &[]).aliases(&["TodoWrite", "TodoList", "TodoWriteTool"]),
            tool(Kind::Read, "zoom_image", keys::READ).form(Form::Image),
            tool(Kind::Glob, "list_directory", keys::SEARCH).form(Form::Listing),
            tool(Kind::Other, "lsp", &[(Key::ALSO_READS, "filePath")]),
            tool(Kind::Other, "record_artifact", &[(Key::ALSO_READS, "workspacePath")]),
            tool(Kind::Other, "workflow", &[(Key::ALSO_READS, "scriptPath")]),
            same_as("Skill", "skill", &[]),
            same_as("EnterWorktree", "enter_worktree", &[]),
            same_as("ExitWorktree", "exit_worktree", &[]),
            same_as("CronCreate", "cron_create", &[]),
            same_as("CronDelete", "cron_delete", &[]),
        ],
        others: &["ask_user_question", "enter_plan_mode", "exit_plan_mode", "tool_search"],
        mcp: Mcp::DoubleUnderscore,
        absolute_paths: true,
    },
    keys: payload::keys,
    launch,
    windows: WindowsShell::CMD,
    decode: answer::decode,
    how_to_deny: |_| "use exit 2 with a reason on stderr, which must not be empty",
    schedule: Schedule { merges_duplicates_by: Some(Field::Name), ..Schedule::PARALLEL },
    lint: LintFacts {
        needs_type: true,
        reads_comments: true,
        other_variables: &["QWEN_*"],
        keys_below: |_, key, tool| match (key, tool) {
            ("tool_input", "run_shell_command") => {
                Some(&["command", "description", "directory", "is_background", "timeout"])
            }
            ("tool_input", "edit") => Some(&["file_path", "old_string", "new_string", "replace_all"]),
            _ => None,
        },
        ..usual::LINT
    },
    ..usual::DIALECT
};

/// Each entry of a list is a tool's alias in full, or a regex that is searched for in the tool's real name.
fn matcher(text: &str, event: &EventSpec) -> Matcher {
    let text = text.trim();
    if text.contains(['(', '[', '\\']) || text.starts_with('^') {
        return with_aliases(text, event, vec![Matcher::regex(text, Flavor::JavaScript)]);
    }
    let entries = text.split('|').map(str::trim).filter(|entry| !entry.is_empty());
    let patterns = entries.map(|entry| Matcher::of(entry, |entry| Matcher::regex(entry, Flavor::JavaScript)));
    if text.is_empty() { Matcher::All } else { with_aliases(text, event, patterns.collect()) }
}

/// Adds the real name of each tool that the text lists by an alias.
fn with_aliases(text: &str, event: &EventSpec, mut matchers: Vec<Matcher>) -> Matcher {
    let is_a_list = event.matches_tools() && !text.starts_with(['^', '(']);
    for tool in QWEN.tools.tools {
        if is_a_list && text.split('|').any(|entry| tool.aliases.contains(&entry.trim())) {
            matchers.push(Matcher::names(tool.name, &[]));
        }
    }
    Matcher::Any(matchers)
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let mut launch = context
        .launch(command, UnixShell::Bash, context.folder())
        .with_each(&FOLDER_VARIABLES, context.folder())
        .with("QWEN_CODE_SESSION_ID", context.session_id);
    match context.hook.field(Field::Shell) {
        Some("powershell") => launch.program = context.script_under(&WindowsShell::POWERSHELL, &command.text),
        Some(_) if context.environment.platform().is_windows() => {
            launch.program = context.script_under(&WindowsShell::BASH, &command.text);
        }
        _ => {}
    }
    // Neither of these shells reads `$NAME` from the environment, so Qwen Code pastes the folder in.
    let folder = context.folder().to_string_lossy();
    for (language, quote) in [(Language::Cmd, "\""), (Language::PowerShell, "'")] {
        if let Some(text) = launch.text_in(language) {
            let quoted = format!("{quote}{}{quote}", folder.replace(quote, &quote.repeat(2)));
            for name in FOLDER_VARIABLES {
                *text = text.replace(&format!("${name}"), &quoted);
            }
        }
    }
    if let Some(plugin) = &context.hook.source.plugin {
        launch = extensions::fill_in(launch, plugin, context).with("CLAUDE_PLUGIN_ROOT", &plugin.root);
    }
    Ok(launch.with_all(&command.env))
}
