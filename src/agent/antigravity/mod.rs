//! Google Antigravity. From its documentation (antigravity.google/docs/hooks, autumn 2026) and other projects'
//! reports; not run. `docs/agents.md` names the value chosen for each thing that they leave open.

use crate::agent::dialect_named;
use crate::agent::shared::{mention_plugins, usual};
use crate::base::document::{Entry, Impact, Node};
use crate::base::json::{Json, Object, Type};
use crate::base::model::{Answer, Code, Ending, Event, Fault, Scope, Verdict, join_relative};
use crate::contract::output::{Printed, discarded, picked};
use crate::contract::{
    CommandHandler, Dialect, Effect, EventSpec, Fallback, Field, Files, Launch, LaunchContext, Layout, PayloadContext,
    PayloadKey, Reader, Run, Schedule, Schema, Subject, Timeouts, UnixShell, WindowsShell, Zero, on,
};
use crate::matcher::Matcher;
use crate::shell::{Script, SimpleCommand, Word};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, tool};

const EDIT: &[(Key, &str)] = &[
    (Key::Path, "TargetFile"),
    (Key::Old, "TargetContent"),
    (Key::New, "ReplacementContent"),
    (Key::ReplaceAll, "AllowMultiple"),
];
const EDITS: &[(Key, &str)] = &[
    (Key::Path, "TargetFile"),
    (Key::EDITS, "ReplacementChunks"),
    (Key::Old, "TargetContent"),
    (Key::New, "ReplacementContent"),
];
const POST_INVOCATION: Event = Event("PostInvocation");

const MCP_TOOL: &str = "call_mcp_tool";

pub static ANTIGRAVITY: Dialect = Dialect {
    name: "antigravity",
    title: "Antigravity",
    // Its project file is in `.agents`, where only the file's shape tells the two dialects apart.
    folders: &[".gemini/config", ".gemini/antigravity-cli"],
    discover,
    read,
    schema: Schema {
        layout: Layout::GroupsOrHandlers,
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("timeout", Field::Timeout),
            ("matcher", Field::Matcher),
        ],
        other_keys: &["enabled"],
        timeouts: Timeouts::seconds(30.0, Zero::Default),
        example: r#"{"my-guard": {"PreToolUse": [{"matcher": "run_command", "hooks": [{"command": "…"}]}]}}"#,
        ..usual::SCHEMA
    },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Nothing),
        on(Event::SESSION_START, Subject::Ignored, Effect::Nothing),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Nothing).named("PreInvocation"),
        on(POST_INVOCATION, Subject::Ignored, Effect::Nothing),
        on(Event::STOP, Subject::Ignored, Effect::Blocks),
    ],
    matcher: |text, _| Matcher::names_or_regex(text),
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "run_command", &[(Key::COMMAND, "CommandLine"), (Key::Folder, "Cwd")]),
            tool(Kind::Read, "view_file", &[(Key::Path, "AbsolutePath")]),
            tool(Kind::Write, "write_to_file", &[(Key::Path, "TargetFile"), (Key::Content, "CodeContent")]),
            tool(Kind::Edit, "replace_file_content", EDIT),
            tool(Kind::Edit, "multi_replace_file_content", EDITS).form(Form::EditList),
            tool(Kind::Grep, "grep_search", &[(Key::Named("pattern"), "Query"), (Key::Folder, "SearchPath")]),
            tool(Kind::Glob, "find_by_name", &[(Key::Named("pattern"), "Pattern"), (Key::Folder, "SearchDirectory")]),
            tool(Kind::WebFetch, "read_url_content", &[(Key::URL, "Url")]),
            tool(Kind::WebSearch, "search_web", &[]),
            tool(Kind::Agent, "invoke_subagent", &[]),
        ],
        others: &["manage_task", "list_dir", MCP_TOOL],
        mcp: Mcp::Through(MCP_TOOL),
        absolute_paths: true,
    },
    keys: payload_keys,
    launch,
    windows: WindowsShell::CMD,
    decode,
    how_to_deny: |event| match event {
        Event::STOP => r#"print {"decision":"continue","reason":"…"}"#,
        _ => r#"print {"decision":"deny","reason":"…"}"#,
    },
    schedule: Schedule { passes_rewrites_on: true, ..Schedule::SERIAL },
    ..usual::DIALECT
};

fn discover(files: &mut dyn Files) {
    files.add_in_home(".gemini/config/hooks.json");
    if let Some(folder) = files.in_home(".gemini/antigravity-cli") {
        files.load(files.source(folder.join("settings.json"), Scope::User).read_by(read_settings));
        if files.is_thorough() {
            mention_plugins(files, &folder.join("plugins"), "Antigravity");
        }
    }
    let leaves_the_rest_to_agents = dialect_named("agents").is_some_and(|agents| files.is_selected(agents));
    for folder in files.project().folders.clone() {
        let source = files.source(join_relative(&folder, ".agents/hooks.json"), Scope::Project).in_folder(&folder);
        if let Some(file) = files.load(source)
            && leaves_the_rest_to_agents
        {
            // That dialect reads the same file, and reports these.
            file.findings.retain(|finding| !matches!(finding.code, Code::ForeignFormat | Code::Syntax));
        }
    }
}

/// The first entry that maps a hook's name to events. kyotoagent's file has only `hooks`.
pub fn first_named_hook<'n, 't>(reader: &Reader, root: &'n Node<'t>) -> Option<&'n Entry<'t>> {
    let is_event = |entry: &Entry| reader.options.all.iter().any(|dialect| dialect.event_named(&entry.key).is_some());
    root.entries().iter().find(|entry| !is_hooks_key(entry) && entry.node.entries().iter().any(is_event))
}

pub fn is_hooks_key(entry: &Entry) -> bool {
    entry.key.eq_ignore_ascii_case("hooks")
}

fn read(reader: &mut Reader, root: &Node) {
    if !reader.expect_object(root) {
        return;
    }
    let is_shared_file = reader.document.path.ends_with(".agents/hooks.json");
    for entry in root.entries() {
        if is_shared_file && is_hooks_key(entry) {
            let message = "a `hooks` key is kyotoagent's format";
            let help = "To run the hooks under it, add agents to --dialect";
            reader.report(Impact::Notice, Code::ForeignFormat, &entry.key_span, message, help).warning();
        } else {
            read_named_hook(reader, &entry.node);
        }
    }
}

fn read_settings(reader: &mut Reader, root: &Node) {
    for named in reader.entries(root, "hooks") {
        read_named_hook(reader, &named.node);
    }
}

fn read_named_hook(reader: &mut Reader, events: &Node) {
    // Text here is a comment, or a `$schema`.
    if !matches!(events.kind(), Type::Object | Type::Array) {
        return;
    }
    let earlier_hooks = reader.file.hooks.len();
    let earlier_findings = reader.file.findings.len();
    reader.hooks_value(events);
    if events.get("enabled").and_then(Node::as_bool) == Some(false) {
        reader.file.findings.truncate(earlier_findings);
        for hook in &mut reader.file.hooks[earlier_hooks..] {
            hook.switch_off("its `enabled` is false");
        }
    }
}

fn payload_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let number = |name| PayloadKey::always(name, Fallback::Number(0));
    let common = [
        PayloadKey::SESSION_ID.sent_as("conversationId"),
        PayloadKey::built("workspacePaths", |context| Some(vec![context.hook.source.folder.as_path().into()].into())),
        PayloadKey::text("transcript_path").sent_as("transcriptPath"),
        PayloadKey::text("artifactDirectoryPath"),
        PayloadKey::text("model").sent_as("modelName"),
        PayloadKey::EVENT_NAME.sent_as("hookEventName"),
        PayloadKey::CWD,
    ];
    let own = match spec.event {
        Event::PRE_TOOL_USE => vec![PayloadKey::built("toolCall", tool_call), number("stepIdx")],
        Event::POST_TOOL_USE => {
            vec![PayloadKey::built("toolCall", tool_call), number("stepIdx"), PayloadKey::text("error")]
        }
        Event::USER_PROMPT_SUBMIT | POST_INVOCATION => vec![number("invocationNum"), number("initialNumSteps")],
        Event::STOP => vec![
            PayloadKey::built("executionNum", |context| {
                Some(i64::from(context.call.fields.flag("stop_hook_active") == Some(true)).into())
            }),
            PayloadKey::always("terminationReason", Fallback::Text("model_stop")),
            PayloadKey::text("error"),
            PayloadKey::always("fullyIdle", Fallback::Flag(true)),
        ],
        _ => Vec::new(),
    };
    PayloadKey::merged(&[&common, &own])
}

fn tool_call(context: &PayloadContext) -> Option<Json> {
    let part = context.part?;
    let mut arguments = part.input.clone();
    if let Some((server, tool)) = part.mcp.clone() {
        arguments =
            Object::default().with("ServerName", server).with("ToolName", tool).with("Arguments", arguments).into();
    }
    let call = Object::default().with("name", part.name.as_str()).with("args", arguments);
    Some(call.with("id", context.call.tool_use_id()).into())
}

/// Reports say that a hook starts beside its file, and some public files expect the project. Its script decides.
fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let beside_its_file =
        context.hook.path().parent().filter(|folder| folder.is_absolute()).unwrap_or(context.folder());
    let script = Script::parse(&command.text).unwrap_or_default();
    let mut paths = script.commands.iter().flat_map(SimpleCommand::files_run).filter_map(Word::literal);
    let is_in_project = |path: &str| path.starts_with(".agents/") || context.folder().join(path).exists();
    let expects_project = paths.any(|path| !beside_its_file.join(&path).exists() && is_in_project(&path));
    Ok(context.launch(command, UnixShell::Sh, if expects_project { context.folder() } else { beside_its_file }))
}

fn decode(run: &Run) -> Answer {
    let is_guard = run.event.event == Event::PRE_TOOL_USE;
    let read = match (&run.outcome.ending, run.printed()) {
        (Ending::TimedOut(_), _) => return Answer::failed(run.failure()),
        (Ending::Exited(0), Printed::Nothing) => Ok(Answer::default()),
        (Ending::Exited(0), Printed::Object(object)) if is_guard => read_decision(run, &object),
        (Ending::Exited(0), Printed::Object(object)) => Ok(read_other_answer(run, &object)),
        (Ending::Exited(0), Printed::Broken(fault)) => Err(fault),
        (Ending::Exited(0), Printed::Text(_)) => Err(discarded("it is not JSON; send text to stderr")),
        _ => Err(run.failure()),
    };
    match read {
        Ok(answer) => answer,
        Err(fault) if is_guard => Answer::denied_for(fault),
        Err(fault) => Answer::failed(fault),
    }
}

fn read_decision(run: &Run, top: &Object) -> Result<Answer, Fault> {
    let verdict = match top.text("decision").as_deref() {
        // hookrun knows of no earlier grant.
        Some("deny" | "deny_unless_prior_grant") => Verdict::Deny,
        Some("ask" | "force_ask") => Verdict::Ask,
        Some("auto_approve") => Verdict::Allow,
        // It means "no objection", and reports disagree on whether it ever skips the prompt.
        Some("allow") => Verdict::None,
        None if top.flag("allow_tool") == Some(true) => Verdict::None,
        None if top.flag("allow_tool") == Some(false) => Verdict::Deny,
        _ => return Err(discarded("`decision` must be allow, ask, force_ask or deny; for no opinion print nothing")),
    };
    let mut answer = Answer {
        verdict,
        reason: top.text("reason").or(top.text("deny_reason")),
        extra: picked(top, &["permissionOverrides"]),
        ..Answer::default()
    };
    if let Some(changes) = top.object("overwrite") {
        let old_input = run.part.and_then(|part| part.input.as_object()).unwrap_or_default();
        let arguments = changes.get("Arguments").filter(|_| run.part.is_some_and(|part| part.mcp.is_some())).cloned();
        answer.input = Some(arguments.unwrap_or_else(|| changes.filled_from(&old_input).into()));
    }
    Ok(answer)
}

fn read_other_answer(run: &Run, top: &Object) -> Answer {
    let mut answer = Answer::default();
    match run.event.event {
        Event::STOP if top.text("decision").as_deref() == Some("continue") => {
            return answer.denying(top.text("reason").unwrap_or_default());
        }
        Event::STOP | Event::POST_TOOL_USE => return answer,
        POST_INVOCATION => answer.extra = picked(top, &["terminationBehavior"]),
        _ => {}
    }
    let steps = top.get("injectSteps").and_then(Json::as_array).unwrap_or_default();
    let texts: Vec<String> = steps.iter().filter_map(text_of_step).collect();
    answer.context = Some(texts.join("\n"));
    answer.extra = picked(top, &["injectSteps"]).filled_from(&answer.extra);
    answer
}

fn text_of_step(step: &Json) -> Option<String> {
    let step = step.as_object()?;
    let system_message = step.object("systemMessage").and_then(|inner| inner.text("systemMessage"));
    system_message.or(step.text("ephemeralMessage")).or(step.text("userMessage"))
}
