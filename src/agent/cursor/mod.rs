//! Cursor. From its documentation (cursor.com/docs/hooks) and the hook engine in `@cursor/sdk` 1.5.3; not run.
//!
//! `docs/agents.md` names the value chosen for each thing that the documentation leaves open.

mod answer;
pub mod host;
mod payload;

use std::path::Path;

use crate::agent::shared::{mention_plugins, usual};
use crate::base::document::{Impact, Node};
use crate::base::model::{Code, Event, Scope, Span, SystemFolder, join_relative, normalize};
use crate::contract::{
    CommandHandler, Dialect, Effect, EventSpec, Field, Files, Launch, LaunchContext, Layout, LintFacts, Loss, Manifest,
    Only, Plugin, Reader, Schedule, Schema, Subject, Timeouts, UnixShell, Waiting, WindowsShell, Zero, on,
};
use crate::matcher::{Flavor, Matcher};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

pub const SYSTEM: SystemFolder = SystemFolder {
    linux: "/etc/cursor",
    macos: "/Library/Application Support/Cursor",
    windows: r"C:\ProgramData\Cursor",
};

const SHELL: Only = Only::Kinds(&[Kind::Shell]);
const LONGEST_CONTEXT: usize = 10_000;
const MANIFEST: &str = ".cursor-plugin/plugin.json";
const HOOKS_FILE: &str = ".cursor/hooks.json";

pub static CURSOR: Dialect = Dialect {
    name: "cursor",
    title: "Cursor",
    folders: &[".cursor", "etc/cursor", "Application Support/Cursor", "ProgramData/Cursor", ".cursor-plugin"],
    discover,
    read,
    plugin_manifest: Some(Manifest { path: MANIFEST, read: |_, _| {}, shipped: add_shipped }),
    schema: Schema {
        layout: Layout::Handlers,
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("matcher", Field::Matcher),
            ("timeout", Field::Timeout),
            ("failClosed", Field::FailClosed),
            ("loop_limit", Field::LoopLimit),
        ],
        other_handlers: &["prompt"],
        timeouts: Timeouts::seconds(60.0, Zero::Invalid),
        on_bad_entry: |_, _| Loss::File,
        example: r#"{"version": 1, "hooks": {"beforeShellExecution": [{"command": "…"}]}}"#,
        ..usual::SCHEMA
    },
    events: EVENTS,
    matcher: |text, _| Matcher::regex(text, Flavor::JavaScript),
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "Shell", &[(Key::Folder, "cwd")]),
            tool(Kind::Read, "Read", keys::READ),
            tool(Kind::Write, "Write", keys::WRITE).form(Form::EditsFiles),
            tool(Kind::Edit, "Write", &[(Key::Path, "file_path"), (Key::Old, "old_string"), (Key::New, "content")]),
            tool(Kind::Write, "Delete", keys::READ).form(Form::NoContent).aliases(&["Write"]),
            tool(Kind::Write, "FetchMcpResource", &[(Key::Path, "download_path")])
                .form(Form::NoContent)
                .when(&[("download_path", "*")]),
            tool(Kind::Other, "FetchMcpResource", &[]),
            tool(Kind::Grep, "Grep", &[(Key::Folder, "file_path")]),
            tool(Kind::Glob, "List", &[(Key::Folder, "file_path")]).form(Form::Listing),
            tool(Kind::WebFetch, "Fetch", &[]),
            tool(Kind::Agent, "Task", &[]),
        ],
        others: &["WriteShellStdin", "ComputerUse", "ListMcpResources", "RecordScreen"],
        mcp: Mcp::ToolOnly,
        absolute_paths: true,
    },
    keys: payload::keys,
    launch,
    windows: WindowsShell { payload_has_bom: true, ..WindowsShell::POWERSHELL_WITH_EXIT_CODE },
    decode: answer::decode,
    schedule: Schedule::PARALLEL,
    lint: LintFacts {
        reads_comments: true,
        reads_bom: true,
        other_variables: &[
            "CURSOR_VERSION",
            "CURSOR_USER_EMAIL",
            "CURSOR_TRANSCRIPT_PATH",
            "CURSOR_CODE_REMOTE",
            "CLAUDE_CODE_REMOTE",
        ],
        context_limit: Some(LONGEST_CONTEXT),
        ..usual::LINT
    },
    ..usual::DIALECT
};

static EVENTS: &[EventSpec] = &[
    on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Blocks).named("preToolUse"),
    on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback).named("postToolUse"),
    on(Event::POST_TOOL_USE_FAILURE, Subject::Tool, Effect::Feedback).named("postToolUseFailure"),
    on(Event::PRE_TOOL_USE, Subject::Command, Effect::Permits).named("beforeShellExecution").only(SHELL),
    on(Event::POST_TOOL_USE, Subject::Command, Effect::Nothing).named("afterShellExecution").only(SHELL),
    on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits).named("beforeMCPExecution").only(Only::Mcp),
    on(Event::POST_TOOL_USE, Subject::Tool, Effect::Nothing).named("afterMCPExecution").only(Only::Mcp),
    on(Event::PRE_TOOL_USE, Subject::Fixed("Read"), Effect::Blocks)
        .named("beforeReadFile")
        .only(Only::Kinds(&[Kind::Read])),
    on(Event::POST_TOOL_USE, Subject::Fixed("Write"), Effect::Nothing)
        .named("afterFileEdit")
        .only(Only::Kinds(&[Kind::Write, Kind::Edit])),
    on(Event::USER_PROMPT_SUBMIT, Subject::Fixed("UserPromptSubmit"), Effect::Blocks).named("beforeSubmitPrompt"),
    on(Event::STOP, Subject::Fixed("Stop"), Effect::Blocks).named("stop"),
    on(Event::SUBAGENT_START, Subject::AGENT_TYPE, Effect::Blocks).named("subagentStart"),
    on(Event::SUBAGENT_STOP, Subject::AGENT_TYPE, Effect::Blocks).named("subagentStop"),
    // Cursor does not wait for this one, yet takes its context, which hookrun can give only by waiting.
    on(Event::SESSION_START, Subject::Ignored, Effect::Nothing).named("sessionStart").waiting(Waiting::Always),
    on(Event::SESSION_END, Subject::Ignored, Effect::Nothing).named("sessionEnd"),
    on(Event::PRE_COMPACT, Subject::Ignored, Effect::Nothing).named("preCompact"),
    on(Event("afterAgentResponse"), Subject::Fixed("AgentResponse"), Effect::Nothing),
    on(Event("afterAgentThought"), Subject::Fixed("AgentThought"), Effect::Nothing),
    on(Event("beforeTabFileRead"), Subject::Fixed("TabRead"), Effect::Blocks),
    on(Event("afterTabFileEdit"), Subject::Fixed("TabWrite"), Effect::Nothing),
    on(Event("workspaceOpen"), Subject::Ignored, Effect::Nothing),
];

/// Cursor drops a whole file over any one fault. hookrun still runs what it can read.
fn read(reader: &mut Reader, root: &Node) {
    if !reader.settings_object(root) {
        return;
    }
    for finding in &mut reader.file.findings {
        if finding.loss.is_some() || matches!(finding.code, Code::UnknownEvent | Code::BadMatcher | Code::BadTimeout) {
            finding.loses(Loss::File, CURSOR.title);
        }
    }
    let (source, document) = (reader.file.source.clone(), reader.document.clone());
    let mut drop_over = |code, span: &Span, message: &str, help: &str| {
        reader.report_loss(Impact::Quiet, Loss::File, code, span, message, help);
    };
    let start = root.span.start..root.span.start + 1;
    if source.plugin.is_none() && !root.get("version").and_then(Node::as_number).is_some_and(|version| version >= 1.0) {
        drop_over(Code::Shape, &start, "the file has no `version`", r#"Add "version": 1"#);
    }
    if let Some(entry) =
        root.find_entry(&|entry| entry.node.as_str().is_some() && document.text[entry.node.span.clone()].contains("//"))
    {
        let message = "Cursor takes `//` for the start of a comment, even inside a string";
        drop_over(Code::BadField, &entry.node.span, message, "Move the command into a script");
    }
    if source.scope == Scope::Project && source.path.ancestors().take(2).any(Path::is_symlink) {
        drop_over(Code::Shape, &start, "the file, or its folder, is a symbolic link", "Put a copy in its place");
    }
}

fn discover(files: &mut dyn Files) {
    let managed = SYSTEM.path(files.environment());
    files.add(managed.join("hooks.json"), Scope::Managed);
    // Cursor has the project's before the user's, but a project that is the home folder must load as the user's.
    let home = files.environment().home().and_then(|home| files.real_path(home));
    if home.is_some_and(|home| files.project().folders.contains(&home)) {
        files.add_in_home(HOOKS_FILE);
        files.add_in_project(&[HOOKS_FILE]);
    } else {
        files.add_in_project(&[HOOKS_FILE]);
        files.add_in_home(HOOKS_FILE);
    }
    if files.is_thorough()
        && let Some(plugins) = files.in_home(".cursor/plugins")
    {
        mention_plugins(files, &plugins, "Cursor");
    }
}

/// A plugin's manifest may name another file than the usual one.
fn add_shipped(files: &mut dyn Files, folder: &Path) {
    let manifest = files.peek(join_relative(folder, MANIFEST)).unwrap_or_default();
    let path = normalize(&folder.join(manifest["hooks"].as_str().unwrap_or(Manifest::USUAL_FILE)));
    files.load(files.source(path, Scope::Explicit).of_plugin(&Plugin::at(folder)));
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let mut launch = context
        .launch(command, UnixShell::Bash, working_folder(context))
        .with_each(&["CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"], context.folder());
    if let Some(root) = context.hook.source.plugin_root() {
        launch = launch.with_each(&["CURSOR_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"], root);
    }
    if !context.transcript_path.is_empty() {
        launch = launch.with("CURSOR_TRANSCRIPT_PATH", context.transcript_path);
    }
    Ok(launch)
}

/// The user's and the machine's hooks start beside their file, a plugin's at its root, and a project's in the project.
fn working_folder<'a>(context: &LaunchContext<'a>) -> &'a Path {
    let source = &context.hook.source;
    let is_the_users = context.environment.home().is_some_and(|home| source.path == home.join(HOOKS_FILE));
    if is_the_users || source.scope == Scope::Managed {
        source.path.parent().unwrap_or(&source.folder)
    } else {
        source.plugin_root().unwrap_or(&source.folder)
    }
}
