//! Claude Code. Observed in version 2.1.358, and read in its documentation (code.claude.com/docs), December 2026.

pub mod answer;
pub mod files;
mod http;
mod plugins;
mod prompt;
pub mod session;

use std::time::Duration;

use crate::contract::{
    CommandHandler, DEFAULT_CAP, Dialect, Effect, EventSpec, Field, Launch, LaunchContext, Layout, LintFacts, Loss,
    PayloadContext, Schedule, Schema, SettingKind, Subject, Timeouts, Zero, on,
};
use crate::json::{Json, Object};
use crate::matcher::{Flavor, Matcher, is_made_of};
use crate::model::Event;
use crate::process::{Linger, Program, Reading, Streams};
use crate::tool::{Key, Kind, Mcp, Part, Vocabulary, is_wrapped_text, keys, result_text, tool};

const PLUGIN_VARIABLES: [&str; 2] = ["CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];

pub static CLAUDE: Dialect = Dialect {
    name: "claude",
    title: "Claude Code",
    by_default: true,
    folders: &[".claude", "etc/claude-code", "ClaudeCode", ".claude-plugin"],
    trust_variable: None,
    discover: files::discover,
    read: files::read,
    manifest: Some((plugins::MANIFEST, plugins::read_manifest)),
    apply_switches: files::apply_switches,
    schema: Schema {
        layout: Layout::Groups,
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("args", Field::Args),
            ("timeout", Field::Timeout),
            ("if", Field::Condition),
            ("async", Field::Async),
            ("onFailure", Field::OnFailure),
            ("shell", Field::Shell),
            ("asyncRewake", Field::Ignored),
            ("rewakeMessage", Field::Ignored),
            ("rewakeSummary", Field::Ignored),
            ("statusMessage", Field::Ignored),
            ("once", Field::Ignored),
        ],
        other_handlers: &["http", "prompt", "agent", "mcp_tool"],
        other_keys: &[],
        timeouts: Timeouts { default: 600.0, units_per_second: 1.0, takes_fractions: true, zero: Zero::Invalid },
        reads_null_as_absent: false,
        on_bad_entry: |event, _| if event.is_before_tool() { Loss::File } else { Loss::Hook },
        example: r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
    },
    events: EVENTS,
    matcher: |text, _| match is_made_of(text, " _-,|") {
        true => Matcher::names(text, &['|', ',']),
        false => Matcher::regex(text, Flavor::JavaScript),
    },
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "Bash", &[(Key::Background, "run_in_background")]),
            tool(Kind::Shell, "PowerShell", &[(Key::Background, "run_in_background")]),
            tool(Kind::Write, "Write", keys::WRITE),
            tool(Kind::Edit, "Edit", keys::EDIT),
            tool(Kind::Read, "Read", keys::READ),
            tool(Kind::Glob, "Glob", keys::SEARCH),
            tool(Kind::Grep, "Grep", keys::SEARCH),
            tool(Kind::Agent, "Agent", &[]).aliases(&["Task"]),
            tool(Kind::WebFetch, "WebFetch", &[]),
            tool(Kind::WebSearch, "WebSearch", &[]),
            tool(Kind::Todo, "TodoWrite", &[]),
        ],
        others: &[
            "NotebookEdit",
            "Skill",
            "AskUserQuestion",
            "EnterPlanMode",
            "ExitPlanMode",
            "EnterWorktree",
            "ExitWorktree",
            "TaskCreate",
            "TaskGet",
            "TaskUpdate",
            "TaskList",
            "TaskStop",
            "TaskOutput",
            "ListMcpResourcesTool",
            "ReadMcpResourceTool",
            "ListMcpResources",
            "ReadMcpResource",
            "RefreshMcpTools",
            "ReportFindings",
            "Projects",
            "Workflow",
            "CronCreate",
            "CronDelete",
            "CronList",
            "ScheduleWakeup",
            "RemoteTrigger",
            "ReadNotifications",
            "Monitor",
            "Artifact",
            "PushNotification",
            "SendMessage",
            "ToolSearch",
            "LSP",
        ],
        mcp: Mcp::DoubleUnderscore,
        absolute_paths: true,
    },
    payload,
    launch,
    streams: Streams {
        cap: DEFAULT_CAP,
        linger: Linger::AtMost(Duration::from_millis(100)),
        stdout: Reading::DetachWhen(answer::goes_async),
    },
    decode: answer::decode,
    how_to_deny: |event| match event {
        Event::PERMISSION_REQUEST => r#"print "decision": {"behavior": "deny"} inside `hookSpecificOutput`"#,
        _ => "use exit 2 with the reason on stderr",
    },
    schedule: Schedule {
        duplicate_key: Some(|hook| format!("{:?}", hook.duplicate_key())),
        merges_duplicates_by: Some(Field::Condition),
        ..Schedule::PARALLEL
    },
    project_files: crate::contract::ProjectFiles::StartFolderAndLocalAtRoot,
    has_permission_rules: true,
    keys: |_| Vec::new(),
    windows: crate::contract::WindowsShell::SH,
    exports: Some(crate::contract::Exports { variable: "CLAUDE_ENV_FILE", events: &[Event::SESSION_START] }),
    http: Some(http::RULES),
    prompts: Some(prompt::RULES),
    plugin_tools: None,
    lint: LintFacts {
        needs_type: true,
        reads_comments: false,
        reads_bom: true,
        follows_cd: true,
        context_limit: Some(10_000),
        streams_are_sockets: true,
        plugin_servers: None,
        drops_foreign_file: |_| false,
        keys_below: |_, _, _| None,
        other_variables: &[
            "CLAUDE_CODE_*",
            "CLAUDE_EFFORT",
            "CLAUDE_PID",
            "CLAUDE_PLUGIN_OPTION_*",
            "CLAUDE_CONFIG_DIR",
        ],
    },
};

const fn any(key: &'static str) -> Subject {
    Subject::Key(key, &[])
}

const TRIGGER: Subject = Subject::Key("trigger", &["manual", "auto"]);

static EVENTS: &[EventSpec] = &[
    on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits),
    on(Event::PERMISSION_REQUEST, Subject::Tool, Effect::Permits),
    on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback),
    on(Event::POST_TOOL_USE_FAILURE, Subject::Tool, Effect::Feedback),
    on(Event("PermissionDenied"), Subject::Tool, Effect::Nothing),
    on(Event("PostToolBatch"), Subject::Ignored, Effect::Blocks),
    on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks).timeout(30.0),
    on(Event("UserPromptExpansion"), any("command_name"), Effect::Blocks),
    on(Event::STOP, Subject::Ignored, Effect::Blocks),
    on(Event::SUBAGENT_START, any("agent_type"), Effect::Nothing),
    on(Event::SUBAGENT_STOP, any("agent_type"), Effect::Blocks),
    on(
        Event::SESSION_START,
        Subject::Key("source", &["startup", "resume", "clear", "compact", "fork"]),
        Effect::Nothing,
    ),
    on(Event::SESSION_END, any("reason"), Effect::Nothing).timeout(1.5),
    on(Event::PRE_COMPACT, TRIGGER, Effect::Blocks),
    on(Event::POST_COMPACT, TRIGGER, Effect::Nothing),
    on(Event::NOTIFICATION, any("notification_type"), Effect::Nothing),
    on(Event::INTERRUPT, Subject::Ignored, Effect::Nothing),
    on(Event("PreModelSwitch"), any("to_model"), Effect::Permits).timeout(30.0),
    on(Event("PostModelSwitch"), any("to_model"), Effect::Nothing).timeout(30.0),
    on(Event("TaskCreated"), Subject::Ignored, Effect::Blocks),
    on(Event("TaskCompleted"), Subject::Ignored, Effect::Blocks),
    on(Event("TeammateIdle"), Subject::Ignored, Effect::Blocks),
    on(Event("ConfigChange"), any("source"), Effect::Blocks),
    on(Event("Elicitation"), any("mcp_server_name"), Effect::Blocks),
    on(Event("ElicitationResult"), any("mcp_server_name"), Effect::Blocks),
    on(Event("WorktreeCreate"), Subject::Ignored, Effect::Blocks),
    on(Event("WorktreeRemove"), Subject::Ignored, Effect::Blocks),
    on(Event("FileChanged"), Subject::FileName, Effect::Nothing),
    on(Event("CwdChanged"), Subject::Ignored, Effect::Nothing),
    on(Event("Setup"), any("trigger"), Effect::Nothing),
    on(Event("StopFailure"), any("error"), Effect::Nothing),
    on(Event("InstructionsLoaded"), any("load_reason"), Effect::Nothing),
    on(Event("DirectoryAdded"), any("source"), Effect::Nothing),
    on(Event("MessageDisplay"), Subject::Ignored, Effect::Nothing).timeout(10.0),
    on(Event("PreSkillShellCommand"), Subject::Tool, Effect::Permits),
];

fn payload(context: &PayloadContext) -> Object {
    let call = context.call;
    let mut own = context.with_defaults(context.session(), &[("transcript_path", "")]);
    match (call.event, context.part) {
        (Event::POST_TOOL_USE, Some(part)) => {
            own.set("tool_response", in_tool_shape(part, call.result.clone().unwrap_or_else(|| "".into())))
        }
        (Event::POST_TOOL_USE_FAILURE, _) => own.set("error", context.given_or("error", call.result_text())),
        _ => {}
    }
    own.filled_from(&call.other_fields())
}

/// Claude Code's results are objects of each tool's own, and its hooks index into them.
pub fn in_tool_shape(part: &Part, result: Json) -> Json {
    if !is_wrapped_text(&result) {
        return result;
    }
    let (text, object) = (result_text(&result), Object::default());
    let file = Object::default().with_some("filePath", part.value(Key::Path));
    match part.kind() {
        Some(Kind::Shell) => object.with("stdout", text).with("stderr", "").with("interrupted", false).into(),
        Some(Kind::Read) => object.with("type", "text").with("file", file.with("content", text)).into(),
        Some(Kind::Write | Kind::Edit) => file.with("message", text).into(),
        _ if part.mcp.is_some() => vec![object.with("type", "text").with("text", text).into()].into(),
        _ => text,
    }
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let hook = context.hook;
    let mut launch = context.launch(command, "/bin/sh", &context.project.start);
    context
        .settings
        .of(SettingKind::Env)
        .for_each(|variable| launch.environment.set(&variable.name, variable.value.to_string()));
    launch = launch
        .with("CLAUDE_PROJECT_DIR", context.folder())
        .with("CLAUDECODE", "1")
        .with("CLAUDE_CODE_SESSION_ID", context.session_id);
    if hook.event.event == Event::SESSION_START && launch.environment.path("CLAUDE_ENV_FILE").is_none() {
        // A caller that wants the variables names the file; without one, appending to it must still work.
        launch = launch.with("CLAUDE_ENV_FILE", "/dev/null");
    }
    if let Some(plugin) = &hook.source.plugin {
        launch.data_folder = plugins::data_folder(context.environment, plugin);
        let data = launch.data_folder.clone().unwrap_or_default();
        launch = launch.with("CLAUDE_PLUGIN_ROOT", &plugin.root).with("CLAUDE_PLUGIN_DATA", data);
    } else if let Some(name) =
        PLUGIN_VARIABLES.iter().find(|name| hook.handler.describe().contains(&format!("${{{name}}}")))
    {
        return Err(format!("${{{name}}} is only for a plugin's hooks"));
    }
    let substituted = |word: &String| {
        let names = PLUGIN_VARIABLES.iter().chain(&["CLAUDE_PROJECT_DIR"]);
        let value = |name| launch.environment.text(name).unwrap_or_default();
        names.fold(word.clone(), |word, name| word.replace(&format!("${{{name}}}"), &value(name))).into()
    };
    if let Some(args) = &command.args {
        launch.program = Program::Direct([&command.text].into_iter().chain(args).map(substituted).collect());
    } else if hook.field(Field::Shell) == Some("powershell") {
        launch.program = Program::Direct(["pwsh", "-NoProfile", "-Command", &command.text].map(Into::into).into());
    }
    Ok(launch)
}
