//! GitHub Copilot CLI. From its hooks reference and changelog alone (to version 1.0.78); not run.
//!
//! `docs/dialects.md` names the value chosen for each thing that the documentation leaves open.

use crate::contract::output::{NESTED, Printed};
use crate::contract::{
    CommandHandler, ConfigFile, Dialect, Effect, EventSpec, Field, Files, Launch, LaunchContext, Layout, LintFacts,
    Loss, PayloadContext, Run, Schedule, Schema, Subject, Timeouts, Waiting, Zero, on, switch_off_where,
};
use crate::json::{Object, Type};
use crate::matcher::{Flavor, Matcher};
use crate::model::{Answer, Ending, Event, Scope, Verdict, normalize};
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, tool};

const EDIT: &[(Key, &str)] = &[(Key::Path, "path"), (Key::Old, "old_str"), (Key::New, "new_str")];
const TRIGGER: Subject = Subject::Key("trigger", &["manual", "auto"]);
const AGENT: Subject = Subject::Key("agent_type", &[]);
const NOTIFICATION: Subject = Subject::Key("notification_type", &[]);
const ERROR: Event = Event("errorOccurred");

pub static COPILOT: Dialect = Dialect {
    name: "copilot",
    title: "Copilot CLI",
    by_default: false,
    folders: &[".copilot", ".github/hooks", ".github/copilot", "etc/github-copilot"],
    trust_variable: None,
    discover,
    read: |reader, root| {
        if reader.expect_object(root) {
            reader.hooks_key(root);
            reader.switch(root, "disableAllHooks");
        }
    },
    manifest: None,
    apply_switches,
    schema: Schema {
        layout: Layout::GroupsOrHandlers,
        fields: &[
            ("type", Field::Type),
            ("bash", Field::Command),
            ("command", Field::Command),
            ("powershell", Field::WindowsCommand),
            ("exec", Field::Program),
            ("args", Field::Args),
            ("cwd", Field::Cwd),
            ("env", Field::Env),
            ("timeoutSec", Field::Timeout),
            ("timeout", Field::Timeout),
            ("matcher", Field::Matcher),
        ],
        other_handlers: &["http", "prompt"],
        other_keys: &[],
        timeouts: Timeouts { default: 30.0, units_per_second: 1.0, takes_fractions: true, zero: Zero::Default },
        reads_null_as_absent: true,
        on_bad_entry: |_, _| Loss::Hook,
        example: r#"{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "…"}]}}"#,
    },
    events: EVENTS,
    matcher: |text, _| if text == "**" { Matcher::All } else { Matcher::regex(text, Flavor::JavaScriptWhole) },
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "bash", &[]).aliases(&["Bash"]),
            tool(Kind::Shell, "powershell", &[]).aliases(&["Bash"]),
            tool(Kind::Read, "view", &[(Key::Path, "path")]).aliases(&["Read"]),
            tool(Kind::Write, "create", &[(Key::Path, "path"), (Key::Content, "file_text")]).aliases(&["Write"]),
            tool(Kind::Edit, "edit", EDIT).aliases(&["Edit"]),
            tool(Kind::Edit, "str_replace_editor", EDIT).aliases(&["Edit"]),
            tool(Kind::Patch, "apply_patch", &[]).form(Form::BareText).aliases(&["Edit"]),
            tool(Kind::Grep, "grep", &[]).aliases(&["Grep"]),
            tool(Kind::Grep, "rg", &[]).aliases(&["Grep"]),
            tool(Kind::Glob, "glob", &[]).aliases(&["Glob"]),
            tool(Kind::WebFetch, "web_fetch", &[]).aliases(&["WebFetch"]),
            tool(Kind::Agent, "task", &[]).aliases(&["Agent"]),
        ],
        others: &["ask_user"],
        mcp: Mcp::AsGiven,
        absolute_paths: false,
    },
    payload,
    launch,
    streams: Streams { cap: 10 << 20, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode,
    how_to_deny: |event| match event.is_stop() {
        true => r#"print {"decision":"block","reason":"…"}"#,
        false => "use exit 2",
    },
    schedule: Schedule { passes_rewrites_on: true, ..Schedule::SERIAL },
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
        reads_comments: false,
        reads_bom: true,
        follows_cd: false,
        context_limit: None,
        streams_are_sockets: false,
        plugin_servers: None,
        drops_foreign_file: |_| false,
        keys_below: |_, _, _| None,
        other_variables: &["COPILOT_HOME", "COPILOT_AGENT_PROMPT", "COPILOT_PLUGIN_DATA"],
    },
};

/// The spelling of an event in the file picks the style of its payload, so most have two.
static EVENTS: &[EventSpec] = &[
    on(Event::PRE_TOOL_USE, Subject::RealTool, Effect::Permits).named("preToolUse"),
    on(Event::PERMISSION_REQUEST, Subject::RealTool, Effect::Permits).named("permissionRequest"),
    on(Event::POST_TOOL_USE, Subject::RealTool, Effect::Nothing).named("postToolUse"),
    on(Event::POST_TOOL_USE_FAILURE, Subject::RealTool, Effect::Nothing).named("postToolUseFailure"),
    on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Nothing).named("userPromptSubmitted"),
    on(Event::STOP, Subject::Ignored, Effect::Blocks).named("agentStop"),
    on(Event::SUBAGENT_START, AGENT, Effect::Nothing).named("subagentStart"),
    on(Event::SUBAGENT_STOP, AGENT, Effect::Blocks).named("subagentStop"),
    on(Event::SESSION_START, Subject::Ignored, Effect::Nothing).named("sessionStart"),
    on(Event::SESSION_END, Subject::Ignored, Effect::Nothing).named("sessionEnd"),
    on(Event::PRE_COMPACT, TRIGGER, Effect::Nothing).named("preCompact"),
    on(Event::NOTIFICATION, NOTIFICATION, Effect::Nothing).named("notification").waiting(Waiting::Never),
    on(ERROR, Subject::Ignored, Effect::Nothing),
    on(Event("userPromptTransformed"), Subject::Ignored, Effect::Nothing),
    on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits),
    on(Event::PERMISSION_REQUEST, Subject::Tool, Effect::Permits),
    on(Event::POST_TOOL_USE, Subject::Tool, Effect::Nothing),
    on(Event::POST_TOOL_USE_FAILURE, Subject::Tool, Effect::Nothing),
    on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Nothing),
    on(Event::STOP, Subject::Ignored, Effect::Blocks),
    on(Event::SUBAGENT_START, AGENT, Effect::Nothing),
    on(Event::SUBAGENT_STOP, AGENT, Effect::Blocks),
    on(Event::SESSION_START, Subject::Ignored, Effect::Nothing),
    on(Event::SESSION_END, Subject::Ignored, Effect::Nothing),
    on(Event::PRE_COMPACT, TRIGGER, Effect::Nothing),
    on(Event::NOTIFICATION, NOTIFICATION, Effect::Nothing).waiting(Waiting::Never),
    on(ERROR, Subject::Ignored, Effect::Nothing).named("ErrorOccurred"),
];

pub fn home(environment: &crate::model::Environment) -> Option<std::path::PathBuf> {
    environment.folder("COPILOT_HOME", ".copilot")
}

fn discover(files: &mut dyn Files) {
    for path in files.json_children(&files.environment().system_path("/etc/github-copilot/policy.d")) {
        files.add(path, Scope::Managed);
    }
    if let Some(home) = files.environment().folder("COPILOT_HOME", ".copilot") {
        for path in files.json_children(&home.join("hooks")).into_iter().chain([home.join("settings.json")]) {
            files.add(path, Scope::User);
        }
    }
    for folder in files.project().folders.clone() {
        let settings = ["settings.json", "settings.local.json"].map(|name| folder.join(".github/copilot").join(name));
        for path in files.json_children(&folder.join(".github/hooks")).into_iter().chain(settings) {
            files.load(files.source(path, Scope::Project).in_folder(&folder));
        }
    }
}

/// In a hook file `disableAllHooks` covers that file; in settings, all but policy.
fn apply_switches(files: &mut [ConfigFile]) {
    let switch = |file: &ConfigFile| file.switch("disableAllHooks");
    let is_settings = |file: &&ConfigFile| {
        file.source.path.parent().is_some_and(|folder| !folder.ends_with("hooks") && !folder.ends_with("policy.d"))
    };
    switch_off_where(files, |file, settings| {
        let all_off = settings.files().filter(is_settings).filter_map(switch).next_back() == Some(true);
        let is_off = file.source.scope != Scope::Managed && (all_off || switch(file) == Some(true));
        is_off.then_some("disableAllHooks is true")
    });
}

fn payload(context: &PayloadContext) -> Object {
    let (call, event) = (context.call, context.event());
    let result = |kind: &str, text: &str| {
        let text_of = context.result_text().filter(|_| call.event == Event::POST_TOOL_USE)?;
        Some(Object::default().with(kind, "success").with(text, text_of))
    };
    let mut own = Object::default().with("cwd", context.cwd());
    if event.name.starts_with(char::is_uppercase) {
        own = context
            .session()
            .with("timestamp", context.iso_time())
            .with_some("tool_result", result("result_type", "text_result_for_llm"));
        own = own.with_some("tool_name", context.part.and_then(|part| part.names().nth(1)));
    } else {
        own = own
            .with("sessionId", context.given_or("session_id", ""))
            .with("timestamp", jiff::Timestamp::now().as_millisecond());
        own = own
            .with_some("toolName", context.part.map(|part| part.name.as_str()))
            .with_some("toolArgs", context.part.map(|part| part.input.clone()));
        own = own.with_some(
            "toolInput",
            context.part.filter(|_| call.event == Event::PERMISSION_REQUEST).map(|part| part.input.clone()),
        );
        own = own.with_some("toolResult", result("resultType", "textResultForLlm"));
        own = own.with_some("hook_event_name", (call.event == Event::NOTIFICATION).then_some("Notification"));
        own = own.with_some("stop_hook_active", call.event.is_stop().then(|| call.stop_hook_active()));
        let renamed = [
            ("transcriptPath", "transcript_path"),
            ("agentName", "agent_type"),
            ("agentType", "agent_type"),
            ("agentId", "agent_id"),
            ("response", "last_assistant_message"),
            ("customInstructions", "custom_instructions"),
        ];
        own = renamed.iter().fold(own, |own, (key, from)| own.with_some(key, call.fields.given(from).cloned()));
    }
    own.filled_from(&call.other_fields())
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let cwd = context.folder().join(context.hook.field(Field::Cwd).unwrap_or_default());
    let mut launch = context.launch(command, context.bash(), &normalize(&cwd)).with("COPILOT_CLI", "1");
    launch = launch.with("COPILOT_PROJECT_DIR", context.folder()).with("CLAUDE_PROJECT_DIR", context.folder());
    if let Some(root) = context.hook.source.plugin_root() {
        launch = ["PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"]
            .iter()
            .fold(launch, |launch, name| launch.with(name, root));
    }
    Ok(launch.with_expanded(&command.env))
}

fn decode(run: &Run) -> Answer {
    let stdout = run.outcome.stdout.text();
    let is_progress = |line: &&str| matches!(Printed::read(line), Printed::Object(object) if object.text("type").as_deref() == Some("progress"));
    let stdout = stdout.lines().filter(|line| !is_progress(line)).collect::<Vec<_>>().join("\n");
    let printed = match Printed::read(&stdout) {
        Printed::Object(object) => read_answer(run, &object),
        Printed::Broken(fault) => Answer::failed(fault),
        Printed::Nothing | Printed::Text(_) => Answer::default(),
    };
    let denial = printed.reason.clone().filter(|_| printed.verdict == Verdict::Deny);
    match (&run.outcome.ending, run.event.event) {
        (Ending::Exited(0), _) => printed,
        (Ending::Exited(2), Event::PRE_TOOL_USE) => Answer::deny(denial.or(run.stderr()).unwrap_or_default()),
        (Ending::Exited(2), Event::PERMISSION_REQUEST) => Answer::deny(denial.unwrap_or_default()),
        (Ending::Exited(2), Event::POST_TOOL_USE_FAILURE) => {
            Answer { context: printed.context.or(Some(stdout)), ..Answer::default() }
        }
        (Ending::TimedOut(_), _) => Answer::failed(run.failure()),
        (_, Event::PRE_TOOL_USE) => Answer::failed(run.failure()).denying(format!("a hook {}", run.failure().what)),
        _ => Answer::failed(run.failure()),
    }
}

fn read_answer(run: &Run, top: &Object) -> Answer {
    let fields = top.clone().filled_from(&top.object(NESTED).unwrap_or_default());
    let (verdict_key, reason_key) = match run.event.event {
        Event::PRE_TOOL_USE => ("permissionDecision", "permissionDecisionReason"),
        Event::PERMISSION_REQUEST => ("behavior", "message"),
        _ => ("decision", "reason"),
    };
    let verdict = match (run.event.effect, fields.text(verdict_key).as_deref()) {
        (Effect::Permits, Some("deny")) | (Effect::Blocks, Some("block")) => Verdict::Deny,
        (Effect::Permits, Some("ask")) => Verdict::Ask,
        (Effect::Permits, Some("allow")) => Verdict::Allow,
        _ => Verdict::None,
    };
    let reason = fields.text(reason_key);
    let interrupts = verdict == Verdict::Deny && fields.flag("interrupt") == Some(true);
    Answer {
        verdict,
        halt: interrupts.then(|| reason.clone().unwrap_or_default()),
        reason,
        input: fields
            .given("modifiedArgs")
            .or(fields.given("updatedInput"))
            .filter(|input| matches!(input.kind(), Type::Object | Type::String))
            .cloned(),
        result: fields.given("modifiedResult").cloned(),
        context: fields.text("additionalContext"),
        ..Answer::default()
    }
}
