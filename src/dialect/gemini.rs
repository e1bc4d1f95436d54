//! Gemini CLI (github.com/google-gemini/gemini-cli). Observed in version 0.72.0, and read in its source, December 2026.

use crate::contract::output::{NESTED, Printed};
use crate::contract::{
    CommandHandler, ConfigFile, DEFAULT_CAP, Dialect, Effect, EventSpec, Field, Files, Launch, LaunchContext, Layout,
    LintFacts, Loss, PayloadContext, Plugin, Reader, Run, Schedule, Schema, Settings, Subject, Timeouts, Zero, on,
    switch_off_where,
};
use crate::document::Node;
use crate::json::{Object, Type};
use crate::matcher::{Flavor, Matcher};
use crate::model::text::non_blank;
use crate::model::{Answer, Ending, Event, Scope, Verdict};
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Key, Kind, Mcp, Vocabulary, keys, tool};

const FOLDER_VARIABLES: [&str; 3] = ["GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"];
const SEARCH: &[(Key, &str)] = &[(Key::Folder, "dir_path")];

pub static GEMINI: Dialect = Dialect {
    name: "gemini",
    title: "Gemini CLI",
    by_default: false,
    folders: &[".gemini", "etc/gemini-cli"],
    trust_variable: None,
    discover,
    read,
    manifest: None,
    apply_switches,
    schema: Schema {
        layout: Layout::Groups,
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("name", Field::Name),
            ("description", Field::Ignored),
            ("timeout", Field::Timeout),
            ("env", Field::Env),
            ("sequential", Field::Sequential),
        ],
        other_handlers: &[],
        other_keys: &["enabled", "disabled", "notifications"],
        timeouts: Timeouts { default: 60.0, units_per_second: 1000.0, takes_fractions: true, zero: Zero::Invalid },
        reads_null_as_absent: true,
        on_bad_entry: |_, _| Loss::Hook,
        example: r#"{"hooks": {"BeforeTool": [{"matcher": "run_shell_command", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
    },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits).named("BeforeTool"),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback).named("AfterTool"),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks).named("BeforeAgent"),
        on(Event::STOP, Subject::Ignored, Effect::Blocks).named("AfterAgent"),
        on(Event::SESSION_START, Subject::Key("source", &["startup", "resume", "clear"]), Effect::Nothing),
        on(
            Event::SESSION_END,
            Subject::Key("reason", &["exit", "clear", "logout", "prompt_input_exit", "other"]),
            Effect::Nothing,
        ),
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
            tool(
                Kind::Edit,
                "replace",
                &[
                    (Key::Path, "file_path"),
                    (Key::Old, "old_string"),
                    (Key::New, "new_string"),
                    (Key::ReplaceAll, "allow_multiple"),
                ],
            ),
            tool(Kind::Grep, "grep_search", SEARCH),
            tool(Kind::Glob, "glob", SEARCH),
            tool(Kind::WebFetch, "web_fetch", &[]),
            tool(Kind::WebSearch, "google_web_search", &[]),
        ],
        others: &[
            "list_directory",
            "read_many_files",
            "save_memory",
            "write_todos",
            "activate_skill",
            "ask_user",
            "enter_plan_mode",
            "exit_plan_mode",
            "invoke_agent",
        ],
        mcp: Mcp::SingleUnderscore,
        absolute_paths: false,
    },
    payload,
    launch,
    streams: Streams { cap: DEFAULT_CAP, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode,
    how_to_deny: |_| r#"print {"decision":"deny","reason":"…"}"#,
    schedule: Schedule {
        passes_rewrites_on: true,
        duplicate_key: Some(|hook| format!("{:?}", hook.duplicate_key())),
        merges_duplicates_by: Some(Field::Name),
        ..Schedule::PARALLEL
    },
    project_files: crate::contract::ProjectFiles::StartFolder,
    has_permission_rules: false,
    keys: |_| Vec::new(),
    windows: crate::contract::WindowsShell::POWERSHELL_WITH_EXIT_CODE,
    exports: None,
    http: None,
    prompts: None,
    plugin_tools: None,
    lint: LintFacts {
        needs_type: true,
        reads_comments: true,
        reads_bom: false,
        follows_cd: false,
        context_limit: None,
        streams_are_sockets: false,
        plugin_servers: None,
        drops_foreign_file: |_| false,
        keys_below: |_, _, _| None,
        other_variables: &["GEMINI_PLANS_DIR"],
    },
};

pub fn home(environment: &crate::model::Environment) -> Option<std::path::PathBuf> {
    Some(environment.folder("GEMINI_CLI_HOME", "")?.join(".gemini"))
}

fn discover(files: &mut dyn Files) {
    let system = files.environment().system_path("/etc/gemini-cli");
    files.add(system.join("system-defaults.json"), Scope::User);
    files.add_in_home(".gemini/settings.json");
    files.add_in_project(&[".gemini/settings.json"]);
    files.add(system.join("settings.json"), Scope::Managed);
    let Some(extensions) = files.environment().home().map(|home| home.join(".gemini/extensions")) else { return };
    for root in files.children(&extensions) {
        files.load(files.source(root.join("hooks/hooks.json"), Scope::Plugin).of_plugin(&Plugin::at(&root)));
    }
}

fn read(reader: &mut Reader, root: &Node) {
    if reader.expect_object(root) {
        reader.hooks_key(root);
    }
    if let Some(config) = reader.typed(root, "hooksConfig", Type::Object) {
        reader.switch(config, "enabled");
        reader.list(config, "disabled");
    }
}

fn apply_switches(files: &mut [ConfigFile]) {
    for index in 0..files.len() {
        let settings = Settings::reaching(files, &files[index].source.folder);
        let disabled: Vec<String> = settings.list("disabled").map(str::to_owned).collect();
        for hook in &mut files[index].hooks {
            if disabled.iter().any(|name| name == hook.field(Field::Name).unwrap_or(&hook.handler.describe())) {
                hook.off = Some("hooksConfig.disabled names it".into());
            }
        }
    }
    switch_off_where(files, |_, settings| {
        (settings.switch("enabled") == Some(false)).then_some("hooksConfig.enabled is false")
    });
}

fn matcher(text: &str, event: &EventSpec) -> Matcher {
    Matcher::of(text.trim(), |text| match event.subject {
        Subject::Tool => Matcher::regex(text, Flavor::JavaScript).or_else(|| Matcher::names(text, &[])),
        _ => Matcher::names(text, &[]),
    })
}

fn payload(context: &PayloadContext) -> Object {
    let call = context.call;
    let mut own =
        context.with_defaults(context.session(), &[("transcript_path", "")]).with("timestamp", context.iso_time());
    if let Some(text) = context.result_text() {
        let error = call.failed().then(|| Object::default().with("message", text.clone()));
        let made =
            Object::default().with("llmContent", text.clone()).with("returnDisplay", text).with_some("error", error);
        let given =
            call.result.as_ref().filter(|result| result.as_object().is_some_and(|object| object.has("llmContent")));
        own.set("tool_response", given.cloned().unwrap_or(made.into()));
    } else if call.event == Event::STOP {
        own = context.with_defaults(own, &[("prompt", ""), ("prompt_response", &call.text("last_assistant_message"))]);
    }
    own.filled_from(&call.other_fields())
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let mut launch =
        context.launch(command, context.bash(), context.folder()).with("GEMINI_SESSION_ID", context.session_id);
    launch = FOLDER_VARIABLES.iter().fold(launch, |launch, name| launch.with(name, context.folder()));
    if let Some(root) = context.hook.source.plugin_root() {
        launch = launch.with("extensionPath", root).with("workspacePath", context.folder());
    }
    // Gemini CLI pastes these in, escaped; quoting them gives the same words.
    Ok(launch.with_expanded(&command.env).inserting(|script| {
        let bare = script
            .variables
            .iter()
            .filter(|variable| !variable.quoted && FOLDER_VARIABLES.contains(&variable.name.as_str()));
        bare.flat_map(|variable| [(variable.span.start, "\""), (variable.span.end, "\"")]).collect()
    }))
}

fn decode(run: &Run) -> Answer {
    let said = non_blank(run.outcome.stdout.text()).or(run.stderr());
    let mut answer = match (&run.outcome.ending, Printed::read(said.as_deref().unwrap_or_default())) {
        (Ending::TimedOut(_) | Ending::SpawnFailed(_), _) => Answer::failed(run.failure()),
        // With JSON, the exit code plays no part.
        (_, Printed::Object(object)) => {
            let answer = read_answer(run, &object);
            Answer {
                fault: (run.code() != Some(0) && answer.verdict != Verdict::Deny).then(|| run.failure()),
                ..answer
            }
        }
        (Ending::Exited(0), Printed::Broken(fault)) => Answer { message: said, ..Answer::failed(fault) },
        (Ending::Exited(0), _) => Answer { message: said, ..Answer::default() },
        (Ending::Exited(code @ 2..), Printed::Text(_) | Printed::Broken(_)) => {
            Answer { fault: (*code != 2).then(|| run.failure()), ..Answer::deny(said.unwrap_or_default()) }
        }
        _ => Answer::failed(run.failure()),
    };
    // After a tool, the reason of a deny takes the result's place.
    answer.result = answer.reason.as_deref().filter(|_| answer.verdict == Verdict::Deny).map(Into::into);
    answer
}

fn read_answer(run: &Run, top: &Object) -> Answer {
    let nested = top.object(NESTED).unwrap_or_default();
    let halt = (top.flag("continue") == Some(false))
        .then(|| top.text("stopReason").or(top.text("reason")).unwrap_or_default());
    let verdict = match top.text("decision").as_deref() {
        Some("deny" | "block") => Verdict::Deny,
        _ if halt.is_some() && run.event.event == Event::PRE_TOOL_USE => Verdict::Deny,
        Some("ask") => Verdict::Ask,
        // `allow` does not skip the prompt there.
        _ => Verdict::None,
    };
    Answer {
        verdict,
        reason: top.text("reason").or(halt.clone()),
        input: nested.get("tool_input").filter(|input| input.kind() == Type::Object).cloned(),
        context: nested.text("additionalContext"),
        message: top.text("systemMessage"),
        halt,
        ..Answer::default()
    }
}
