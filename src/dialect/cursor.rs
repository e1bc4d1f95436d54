//! Cursor. From its documentation alone (cursor.com/docs/hooks, September 2026); not run.
//!
//! `docs/dialects.md` names the value chosen for each thing that the documentation leaves open.

use crate::contract::output::{NESTED, Printed, check_types, discarded, verdict};
use crate::contract::{
    CommandHandler, DEFAULT_CAP, Dialect, Effect, EventSpec, Field, Launch, LaunchContext, Layout, LintFacts, Loss,
    Only, PayloadContext, Run, Schedule, Schema, Subject, Timeouts, Waiting, Zero, on,
};
use crate::json::{Json, Object, Type};
use crate::matcher::{Flavor, Matcher};
use crate::model::text::non_blank;
use crate::model::{Answer, Event, Fault, Scope, Verdict};
use crate::process::{Linger, Reading, Streams, read_regular};
use crate::tool::{Key, Kind, Mcp, Part, Vocabulary, keys, tool};

const MANAGED: &str = if cfg!(target_os = "macos") { "/Library/Application Support/Cursor" } else { "/etc/cursor" };
const SHELL: Only = Only::Kinds(&[Kind::Shell]);
const SUBAGENT: Subject = Subject::Key("agent_type", &[]);
const LARGEST_CONTENT: u64 = 16 << 20;
const LOOP_LIMIT: u64 = 5;

pub static CURSOR: Dialect = Dialect {
    name: "cursor",
    title: "Cursor",
    by_default: false,
    folders: &[".cursor", "etc/cursor", "Application Support/Cursor"],
    trust_variable: None,
    discover: |files| {
        files.add(files.environment().system_path(MANAGED).join("hooks.json"), Scope::Managed);
        // Cursor has the project's before the user's; a project that is the home folder must load as the user's.
        if files.environment().home().is_some_and(|home| files.project().folders.iter().any(|folder| folder == home)) {
            files.add_in_home(".cursor/hooks.json");
        }
        files.add_in_project(&[".cursor/hooks.json"]);
        files.add_in_home(".cursor/hooks.json");
    },
    read: |reader, root| {
        if reader.expect_object(root) {
            reader.hooks_key(root);
        }
    },
    manifest: None,
    apply_switches: |_| {},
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
        other_keys: &[],
        timeouts: Timeouts { default: 60.0, units_per_second: 1.0, takes_fractions: true, zero: Zero::Default },
        reads_null_as_absent: true,
        on_bad_entry: |_, _| Loss::Hook,
        example: r#"{"version": 1, "hooks": {"beforeShellExecution": [{"command": "…"}]}}"#,
    },
    events: EVENTS,
    matcher: |text, _| Matcher::regex(text, Flavor::JavaScript),
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "Shell", &[(Key::Folder, "working_directory")]),
            tool(Kind::Read, "Read", keys::READ),
            tool(Kind::Write, "Write", keys::WRITE),
            tool(Kind::Edit, "Write", keys::EDIT),
            tool(Kind::Grep, "Grep", &[]),
            tool(Kind::Agent, "Task", &[]),
        ],
        others: &["Delete"],
        mcp: Mcp::ToolOnly,
        absolute_paths: true,
    },
    payload,
    launch,
    streams: Streams { cap: DEFAULT_CAP, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode,
    how_to_deny: |_| "use exit 2 with the reason on stderr",
    schedule: Schedule::PARALLEL,
    project_files: crate::contract::ProjectFiles::Root,
    has_permission_rules: false,
    keys: |_| Vec::new(),
    windows: crate::contract::WindowsShell::POWERSHELL,
    exports: None,
    http: None,
    prompts: None,
    plugin_tools: None,
    lint: LintFacts {
        needs_type: false,
        reads_comments: true,
        reads_bom: true,
        follows_cd: false,
        context_limit: None,
        streams_are_sockets: false,
        plugin_servers: None,
        drops_foreign_file: |_| false,
        keys_below: |_, _, _| None,
        other_variables: &["CURSOR_VERSION", "CURSOR_USER_EMAIL", "CURSOR_TRANSCRIPT_PATH", "CLAUDE_CODE_REMOTE"],
    },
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
    on(Event::SUBAGENT_START, SUBAGENT, Effect::Blocks).named("subagentStart"),
    on(Event::SUBAGENT_STOP, SUBAGENT, Effect::Blocks).named("subagentStop"),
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

fn payload(context: &PayloadContext) -> Object {
    let (call, event) = (context.call, context.event());
    let session = call.text("session_id");
    let mut own = context.with_defaults(
        Object::default(),
        &[
            ("conversation_id", &session),
            ("session_id", &session),
            ("generation_id", ""),
            ("model", ""),
            ("cursor_version", ""),
        ],
    );
    own = own
        .with("hook_event_name", event.name)
        .with("workspace_roots", vec![context.project.root.as_path().into()])
        .with("cwd", context.cwd());
    own = ["user_email", "transcript_path"]
        .iter()
        .fold(own, |own, key| own.with(key, context.given_or(key, Json::null())));
    own = match (event.event, context.part) {
        (_, Some(part)) => own.filled_from(&tool_fields(context, part)),
        (Event::USER_PROMPT_SUBMIT, _) => context
            .with_defaults(own, &[("prompt", "")])
            .with("attachments", context.given_or("attachments", Vec::new())),
        _ => own,
    };
    if event.event.is_stop() {
        own = context.with_defaults(own, &[("status", "completed")]).with("loop_count", call.loop_count() as i64);
    }
    if event.subject == SUBAGENT {
        own = context.with_defaults(
            own,
            &[("subagent_type", &call.text("agent_type")), ("subagent_id", &call.text("agent_id"))],
        );
    }
    own.filled_from(&call.other_fields())
}

fn tool_fields(context: &PayloadContext, part: &Part) -> Object {
    let (fields, text) = (Object::default(), context.result_text());
    let as_json_text = || context.call.result.as_ref().map(|result| result.to_string());
    let file = || Object::default().with_some("file_path", part.value(Key::Path));
    match context.event().name {
        "beforeShellExecution" | "afterShellExecution" => {
            fields.with_some("command", part.get("command")).with_some("output", text).with("sandbox", false)
        }
        "beforeMCPExecution" | "afterMCPExecution" => {
            let (server, tool) = part.mcp.clone().unwrap_or_default();
            let fields = fields
                .with("tool_name", tool)
                .with("tool_input", part.input.to_string())
                .with("mcp_server_name", server);
            fields.with_some("result_json", as_json_text())
        }
        "beforeReadFile" => file().with("content", content_of(context, part)).with("attachments", Vec::new()),
        "afterFileEdit" => {
            let edit = fields.with("old_string", part.value(Key::Old).unwrap_or_else(|| "".into()));
            file().with(
                "edits",
                vec![edit.with_some("new_string", part.value(Key::New).or(part.value(Key::Content))).into()],
            )
        }
        "postToolUseFailure" => context
            .tool()
            .with_some("error_message", text)
            .with("failure_type", context.given_or("failure_type", "error")),
        _ => context.tool().with_some("tool_output", as_json_text()),
    }
}

/// Cursor sends the text of the file that is about to be read, and guards search it for secrets.
fn content_of(context: &PayloadContext, part: &Part) -> Json {
    let from_disk = || {
        let (bytes, _) = read_regular(part.value(Key::Path)?.to_text().as_ref(), LARGEST_CONTENT).ok()??;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into())
    };
    context.call.fields.given("content").cloned().or_else(from_disk).unwrap_or_else(|| "".into())
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let is_the_users =
        context.environment.home().is_some_and(|home| context.hook.path() == home.join(".cursor/hooks.json"));
    let beside_its_file = is_the_users || context.hook.source.scope == Scope::Managed;
    let own_folder = context.hook.path().parent().filter(|_| beside_its_file).or(context.hook.source.plugin_root());
    let cwd = own_folder.unwrap_or(context.folder());
    let mut launch = context
        .launch(command, context.bash(), cwd)
        .with("CURSOR_PROJECT_DIR", context.folder())
        .with("CLAUDE_PROJECT_DIR", context.folder());
    if let Some(root) = context.hook.source.plugin_root() {
        launch = launch.with("CURSOR_PLUGIN_ROOT", root).with("CLAUDE_PLUGIN_ROOT", root);
    }
    Ok(if context.transcript_path.is_empty() {
        launch
    } else {
        launch.with("CURSOR_TRANSCRIPT_PATH", context.transcript_path)
    })
}

fn decode(run: &Run) -> Answer {
    let event = run.event.event;
    let is_permission = run.event.can_block() && !event.is_stop() && event != Event::USER_PROMPT_SUBMIT;
    let read = match (run.code(), run.printed()) {
        (Some(2), printed) => {
            let told = if let Printed::Object(object) = printed { message(&object) } else { None };
            Ok(Answer::deny(told.or(run.stderr()).unwrap_or_default()))
        }
        (Some(0), Printed::Object(object)) => {
            read_answer(run, &object, is_permission).map_err(|fault| (fault, is_permission))
        }
        (Some(0), Printed::Broken(fault)) => Err((fault, is_permission)),
        (Some(0), Printed::Text(_)) if is_permission => Err((discarded("it is not JSON; send text to stderr"), true)),
        (Some(0), Printed::Nothing) if is_permission => {
            Err((Fault::bad_output("printed nothing, which is a failure to Cursor; print {}"), false))
        }
        (Some(0), _) => Ok(Answer::default()),
        _ => Err((run.failure(), false)),
    };
    let answer = read.unwrap_or_else(|(fault, blocks)| match blocks || (run.fails_closed && !event.is_stop()) {
        true => Answer::failed(fault.clone()).denying(format!("a hook {}", fault.what)),
        false => Answer::failed(fault),
    });
    let limit = run.loop_limit.unwrap_or(LOOP_LIMIT);
    if event.is_stop() && answer.verdict == Verdict::Deny && run.loop_count() >= limit {
        return Answer::failed(discarded(&format!("it has reached its loop_limit of {limit}")));
    }
    answer
}

fn message(answer: &Object) -> Option<String> {
    let mut texts: Vec<String> =
        ["user_message", "agent_message"].iter().filter_map(|key| non_blank(answer.text(key)?)).collect();
    texts.dedup();
    non_blank(texts.join("\n"))
}

fn read_answer(run: &Run, top: &Object, is_permission: bool) -> Result<Answer, Fault> {
    let texts =
        ["user_message", "agent_message", "followup_message", "additional_context"].map(|key| (key, Type::String));
    check_types(
        top,
        "",
        &[&texts[..], &[("continue", Type::Boolean), ("updated_input", Type::Object)]].concat(),
        true,
    )?;
    let nested = top.object(NESTED).unwrap_or_default();
    let answer = Answer {
        input: top
            .given("updated_input")
            .or(nested.given("updatedInput"))
            .filter(|_| run.event.name == "preToolUse")
            .cloned(),
        result: top
            .given("updated_mcp_tool_output")
            .filter(|_| run.part.is_some_and(|part| part.mcp.is_some()))
            .cloned(),
        context: top.text("additional_context"),
        ..Answer::default()
    };
    let reason = message(top).or(nested.text("permissionDecisionReason"));
    let verdict = if is_permission {
        const WORDS: &[&str] = &["allow", "deny", "ask"];
        match verdict(top, "permission", WORDS)?.or(verdict(&nested, "permissionDecision", WORDS)?) {
            Some(Verdict::Ask) if run.event.effect == Effect::Permits => Verdict::Ask,
            Some(Verdict::Ask) if run.event.name == "preToolUse" => Verdict::None,
            Some(Verdict::Ask | Verdict::Deny) => Verdict::Deny,
            // Hooks print `allow` for "no objection", so it is not taken as leave to skip a prompt.
            _ => Verdict::None,
        }
    } else if run.event.event.is_stop() {
        let claude_form = top.text("reason").filter(|_| top.text("decision").as_deref() == Some("block"));
        let follow_up = top.text("followup_message").or(claude_form).and_then(non_blank);
        return Ok(follow_up.into_iter().fold(answer, Answer::denying));
    } else if run.event.can_block() && top.flag("continue") == Some(false) {
        Verdict::Deny
    } else {
        Verdict::None
    };
    Ok(Answer { verdict, message: top.text("user_message").filter(|_| verdict == Verdict::None), reason, ..answer })
}
