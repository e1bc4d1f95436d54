//! GitHub Copilot CLI. Observed in version 1.0.102, and read in its hooks reference, December 2026.

mod answer;
mod files;
pub mod host;
mod payload;

pub use files::home;

use crate::agent::shared::usual;
use crate::base::model::{Event, Platform, normalize};
use crate::contract::{
    CommandHandler, Dialect, Effect, EventSpec, Field, Flaw, HttpHandler, HttpRules, Launch, LaunchContext, Layout,
    LintFacts, Loss, ProjectFiles, Schedule, Schema, Subject, Timeouts, UnixShell, Waiting, WindowsShell, Zero, on,
};
use crate::matcher::{Flavor, Matcher};
use crate::process::{HttpRequest, Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, same_as, tool};

const EDIT: &[(Key, &str)] = &[(Key::Path, "path"), (Key::Old, "old_str"), (Key::New, "new_str")];
const SEARCH: &[(Key, &str)] = &[(Key::Folder, "paths")];
const NOTIFICATION: Subject = Subject::Key("notification_type", &[]);
const ERROR: Event = Event("errorOccurred");

pub static COPILOT: Dialect = Dialect {
    name: "copilot",
    title: "Copilot CLI",
    folders: &[".copilot", ".github/hooks", ".github/copilot", "etc/github-copilot", "GitHub/Copilot"],
    discover: files::discover,
    project_files: ProjectFiles::Root,
    read: files::read,
    apply_switches: files::apply_switches,
    schema: Schema {
        layout: Layout::GroupsOrHandlers,
        fields: &[
            ("type", Field::Type),
            ("bash", Field::Command),
            ("command", Field::Command),
            ("linux", Field::Command),
            ("osx", Field::Command),
            ("powershell", Field::WindowsCommand),
            ("windows", Field::WindowsCommand),
            ("exec", Field::Program),
            ("args", Field::Args),
            ("cwd", Field::Cwd),
            ("env", Field::Env),
            ("timeoutSec", Field::Timeout),
            ("timeout", Field::Timeout),
            ("matcher", Field::Matcher),
        ],
        command_keys: |platform| match platform {
            Platform::Linux => &["linux", "bash", "command", "powershell"],
            Platform::MacOs => &["osx", "bash", "command", "powershell"],
            Platform::Windows => &["windows", "powershell", "command"],
        },
        other_handlers: &["http", "prompt"],
        timeouts: Timeouts::seconds(30.0, Zero::Invalid),
        on_bad_entry: |_, flaw| if flaw == Flaw::NotAList { Loss::File } else { Loss::Hook },
        refine: files::refine,
        example: r#"{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "…"}]}}"#,
        ..usual::SCHEMA
    },
    events: EVENTS,
    matcher,
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "bash", &[]).aliases(&["Bash"]),
            tool(Kind::Shell, "powershell", &[]).aliases(&["Bash"]),
            tool(Kind::Read, "view", &[(Key::Path, "path")]).aliases(&["Read"]),
            tool(Kind::Write, "create", &[(Key::Path, "path"), (Key::Content, "file_text")]).aliases(&["Write"]),
            tool(Kind::Edit, "edit", EDIT).aliases(&["Edit"]),
            tool(Kind::Edit, "str_replace_editor", EDIT).aliases(&["Edit"]),
            tool(Kind::Patch, "apply_patch", &[]).form(Form::BareText).aliases(&["Edit"]),
            tool(Kind::Grep, "grep", SEARCH).aliases(&["Grep"]),
            tool(Kind::Grep, "rg", SEARCH).aliases(&["Grep"]),
            tool(Kind::Glob, "glob", SEARCH).aliases(&["Glob"]),
            tool(Kind::WebFetch, "web_fetch", &[]).aliases(&["WebFetch"]),
            tool(Kind::Agent, "task", &[(Key::Named("subagent_type"), "agent_type")]).aliases(&["Agent", "Task"]),
            // A rename changes other files too, which are not known beforehand.
            tool(Kind::Edit, "lsp", &[(Key::Path, "file"), (Key::Old, "symbolName"), (Key::New, "newName")])
                .when(&[("operation", "rename")]),
            tool(Kind::Other, "lsp", &[(Key::ALSO_READS, "file")]),
            same_as("Skill", "skill", &[]),
        ],
        others: &[
            "ask_user",
            "read_bash",
            "write_bash",
            "stop_bash",
            "list_bash",
            "sql",
            "read_agent",
            "write_agent",
            "list_agents",
            "report_intent",
            "update_todo",
            "web_search",
        ],
        mcp: Mcp::Hyphen,
        absolute_paths: false,
    },
    keys: payload::keys,
    launch,
    windows: WindowsShell::POWERSHELL,
    streams: Streams { cap: 10 << 20, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode: answer::decode,
    http: Some(HttpRules { runs_on: |_| true, request, decode: answer::decode_response, how_to_deny }),
    how_to_deny,
    schedule: Schedule {
        stops_at_deny: true,
        runs_all_on: &[Event::PERMISSION_REQUEST],
        passes_rewrites_on: true,
        ..Schedule::SERIAL
    },
    lint: LintFacts {
        other_variables: &["COPILOT_HOME", "COPILOT_AGENT_PROMPT", "COPILOT_PLUGIN_DATA"],
        drops_foreign_file: files::drops_claude_file,
        keys_below: payload::keys_below,
        ..usual::LINT
    },
    ..usual::DIALECT
};

/// The spelling of an event in the file picks the style of its payload, so most have two.
static EVENTS: &[EventSpec] = &[
    on(Event::PRE_TOOL_USE, Subject::RealTool, Effect::Permits).named("preToolUse"),
    on(Event::PERMISSION_REQUEST, Subject::RealTool, Effect::Permits).named("permissionRequest"),
    on(Event::POST_TOOL_USE, Subject::RealTool, Effect::Feedback).named("postToolUse"),
    on(Event::POST_TOOL_USE_FAILURE, Subject::RealTool, Effect::Nothing).named("postToolUseFailure"),
    on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks).named("userPromptSubmitted"),
    on(Event::STOP, Subject::Ignored, Effect::Blocks).named("agentStop"),
    on(Event::SUBAGENT_START, Subject::AGENT_TYPE, Effect::Nothing).named("subagentStart"),
    on(Event::SUBAGENT_STOP, Subject::AGENT_TYPE, Effect::Blocks).named("subagentStop"),
    on(Event::SESSION_START, Subject::Ignored, Effect::Nothing).named("sessionStart"),
    on(Event::SESSION_END, Subject::Ignored, Effect::Nothing).named("sessionEnd"),
    on(Event::PRE_COMPACT, Subject::TRIGGER, Effect::Nothing).named("preCompact"),
    on(Event::NOTIFICATION, NOTIFICATION, Effect::Nothing).named("notification").waiting(Waiting::Never),
    on(ERROR, Subject::Ignored, Effect::Nothing),
    on(Event("userPromptTransformed"), Subject::Ignored, Effect::Nothing),
    on(Event("preMcpToolCall"), Subject::Ignored, Effect::Nothing),
    on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits),
    on(Event::PERMISSION_REQUEST, Subject::Tool, Effect::Permits),
    on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback),
    on(Event::POST_TOOL_USE_FAILURE, Subject::Tool, Effect::Nothing),
    on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks),
    on(Event::STOP, Subject::Ignored, Effect::Blocks),
    on(Event::SUBAGENT_START, Subject::AGENT_TYPE, Effect::Nothing),
    on(Event::SUBAGENT_STOP, Subject::AGENT_TYPE, Effect::Blocks),
    on(Event::SESSION_START, Subject::Ignored, Effect::Nothing),
    on(Event::SESSION_END, Subject::Ignored, Effect::Nothing),
    on(Event::PRE_COMPACT, Subject::TRIGGER, Effect::Nothing),
    on(Event::NOTIFICATION, NOTIFICATION, Effect::Nothing).waiting(Waiting::Never),
    on(ERROR, Subject::Ignored, Effect::Nothing).named("ErrorOccurred"),
];

fn is_pascal_case(spec: &EventSpec) -> bool {
    spec.name.starts_with(char::is_uppercase)
}

fn matcher(text: &str, spec: &EventSpec) -> Matcher {
    if text == "**" {
        return Matcher::All;
    }
    let written = Matcher::regex(text, Flavor::JavaScriptWhole);
    if spec.event != Event::PERMISSION_REQUEST {
        return written;
    }
    // A request for permission calls every change to a file `edit`, and an MCP tool `SERVER/TOOL`.
    let mut matchers = Vec::new();
    if written.test_any(["edit", "Edit"]) == Ok(true) {
        matchers.push(Matcher::names("create|apply_patch", &['|']));
    }
    if text.contains('/') {
        matchers.push(Matcher::regex(&text.replace('/', "-"), Flavor::JavaScriptWhole));
    }
    matchers.insert(0, written);
    Matcher::Any(matchers)
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let hook = context.hook;
    let cwd = normalize(&context.folder().join(hook.field(Field::Cwd).unwrap_or_default()));
    let mut launch = context
        .launch(command, UnixShell::Bash, &cwd)
        .with("COPILOT_CLI", "1")
        .with_each(&["COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"], context.folder())
        .with("COPILOT_HOOK_DIR", hook.path().parent().unwrap_or(context.folder()));
    launch.environment.retain(|name| name != "COPILOT_PROVIDER_BASE_URL");
    if let Some(root) = hook.source.plugin_root() {
        launch = launch.with_each(&["PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"], root);
    }
    Ok(launch.with_all(&command.env))
}

/// A command prints the same as a server sends.
fn how_to_deny(event: Event) -> &'static str {
    match event {
        Event::PRE_TOOL_USE => r#"answer with {"permissionDecision":"deny","permissionDecisionReason":"…"}"#,
        Event::PERMISSION_REQUEST => r#"answer with {"behavior":"deny","message":"…"}"#,
        _ => r#"answer with {"decision":"block","reason":"…"}"#,
    }
}

fn request(context: &LaunchContext, handler: &HttpHandler) -> Result<HttpRequest, String> {
    let headers = handler.headers_with(|name| context.environment.text(name).map(String::from));
    Ok(HttpRequest { url: handler.url.clone(), headers })
}
