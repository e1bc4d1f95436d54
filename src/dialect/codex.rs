//! Codex CLI (github.com/openai/codex). Observed in version 0.177.3, and read in its source, December 2026.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::contract::output::{NESTED, Printed, check_types, discarded, verdict};
use crate::contract::{
    CommandHandler, ConfigFile, DEFAULT_CAP, Dialect, Effect, Field, Files, Launch, LaunchContext, Layout, LintFacts,
    Loss, PayloadContext, Reader, Run, Schedule, Schema, Subject, Timeouts, Zero, on, switch_off_where,
};
use crate::document::Node;
use crate::json::{Json, Object, Type};
use crate::matcher::Matcher;
use crate::model::text::non_blank;
use crate::model::{Answer, Code, Environment, Event, Fault, Scope, Verdict};
use crate::process::{Linger, Reading, Streams, is_executable};
use crate::shell::is_shell;
use crate::tool::{Key, Kind, Mcp, Vocabulary, tool};

const TRIGGER: Subject = Subject::Key("trigger", &["manual", "auto"]);
/// The cap on the events that Codex runs on its way out.
const LONGEST_AT_EXIT: Duration = Duration::from_secs(3);

pub static CODEX: Dialect = Dialect {
    name: "codex",
    title: "Codex",
    by_default: false,
    folders: &[".codex", "etc/codex"],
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
            ("commandWindows", Field::WindowsCommand),
            ("timeout", Field::Timeout),
            ("async", Field::Async),
            ("statusMessage", Field::Ignored),
            ("additionalContextLimit", Field::Ignored),
        ],
        other_handlers: &["mcp_tool"],
        other_keys: &["state", "managed_dir", "windows_managed_dir"],
        timeouts: Timeouts::whole_seconds(600.0, Zero::OneSecond),
        reads_null_as_absent: true,
        on_bad_entry: |_, _| Loss::File,
        example: r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
    },
    events: &[
        on(
            Event::SESSION_START,
            Subject::Key("source", &["startup", "resume", "clear", "compact", "fork"]),
            Effect::Nothing,
        ),
        on(Event::SESSION_END, Subject::Key("reason", &[]), Effect::Nothing).timeout(1.0),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks),
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Blocks),
        on(Event::PERMISSION_REQUEST, Subject::Tool, Effect::Permits),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback),
        on(Event::STOP, Subject::Ignored, Effect::Blocks),
        on(Event::SUBAGENT_START, Subject::Key("agent_type", &[]), Effect::Nothing),
        on(Event::SUBAGENT_STOP, Subject::Key("agent_type", &[]), Effect::Blocks),
        on(Event::PRE_COMPACT, TRIGGER, Effect::Nothing),
        on(Event::POST_COMPACT, TRIGGER, Effect::Nothing),
        on(Event::INTERRUPT, Subject::Ignored, Effect::Nothing).timeout(1.0),
    ],
    matcher: |text, _| Matcher::names_or_regex(text),
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "Bash", &[]),
            tool(Kind::Patch, "apply_patch", &[(Key::Patch, "command")]).aliases(&["Edit", "Write"]),
        ],
        others: &["spawn_agent", "update_plan", "view_image"],
        mcp: Mcp::DoubleUnderscore,
        absolute_paths: false,
    },
    payload,
    launch,
    streams: Streams { cap: DEFAULT_CAP, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode,
    how_to_deny: |_| "use exit 2 with a reason on stderr, which must not be empty",
    schedule: Schedule::PARALLEL,
    project_files: crate::contract::ProjectFiles::RootToStart,
    has_permission_rules: false,
    keys: |_| Vec::new(),
    windows: crate::contract::WindowsShell::POWERSHELL,
    exports: None,
    http: None,
    prompts: None,
    plugin_tools: None,
    lint: LintFacts {
        needs_type: true,
        reads_comments: false,
        reads_bom: false,
        follows_cd: false,
        context_limit: None,
        streams_are_sockets: false,
        plugin_servers: None,
        drops_foreign_file: |_| false,
        keys_below: |_, _, _| None,
        other_variables: &["CODEX_HOME"],
    },
};

pub fn home(environment: &Environment) -> Option<PathBuf> {
    environment.folder("CODEX_HOME", ".codex")
}

fn discover(files: &mut dyn Files) {
    let system = files.environment().system_path("/etc/codex");
    ["requirements.toml", "hooks.json", "config.toml"]
        .iter()
        .for_each(|name| files.add(system.join(name), Scope::Managed));
    if let Some(home) = home(files.environment()) {
        ["hooks.json", "config.toml"].iter().for_each(|name| files.add(home.join(name), Scope::User));
    }
    files.add_in_project(&[".codex/hooks.json", ".codex/config.toml"]);
}

fn read(reader: &mut Reader, root: &Node) {
    if !reader.expect_object(root) {
        return;
    }
    reader.hooks_key(root);
    if reader.file.source.scope == Scope::Managed {
        reader.switch(root, "allow_managed_hooks_only");
    }
    // Misplaced events have a finding already.
    let is_known = |key: &str| matches!(key, "hooks" | "description") || CODEX.event_named(key).is_some();
    let is_json = !reader.document.is_toml();
    for stray in root.entries().iter().filter(|entry| is_json && !is_known(&entry.key)) {
        let (message, cost) = (format!("Codex takes no `{}` beside `hooks`", stray.key), reader.cost(Loss::File));
        reader.error(Code::Shape, &stray.key_span, message, "Remove it").costs(cost);
    }
    for hook in reader.file.hooks.iter_mut().filter(|hook| hook.event.timeout.is_some()) {
        hook.timeout = hook.timeout.min(LONGEST_AT_EXIT);
    }
}

fn apply_switches(files: &mut [ConfigFile]) {
    switch_off_where(files, |file, settings| {
        let only_managed = settings.switch("allow_managed_hooks_only") == Some(true);
        (only_managed && file.source.scope != Scope::Managed).then_some("allow_managed_hooks_only is true")
    });
}

fn payload(context: &PayloadContext) -> Object {
    let own = context.session().with("transcript_path", context.given_or("transcript_path", Json::null()));
    own.with_some("tool_response", context.result_text()).filled_from(&context.call.other_fields())
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let is_usable =
        |shell: &&Path| shell.file_name().is_some_and(|name| is_shell(&name.to_string_lossy())) && is_executable(shell);
    let shell = context.environment.path("SHELL").filter(is_usable).map_or_else(|| context.bash(), Path::to_owned);
    let mut launch = context.launch(command, shell, context.folder());
    if let Some(plugin) = &context.hook.source.plugin {
        launch.data_folder = home(context.environment).map(|home| home.join("plugins/data").join(&plugin.name));
        let data = launch.data_folder.clone().unwrap_or_default();
        launch = launch.with("PLUGIN_ROOT", &plugin.root).with("CLAUDE_PLUGIN_ROOT", &plugin.root);
        launch = launch.with("PLUGIN_DATA", &data).with("CLAUDE_PLUGIN_DATA", &data);
    }
    Ok(launch)
}

fn decode(run: &Run) -> Answer {
    let event = run.event.event;
    let mut answer = match (run.code(), run.stderr(), run.printed()) {
        (Some(2), Some(reason), _) => Answer::deny(reason),
        (Some(2), None, _) => Answer::failed(Fault {
            what: "exited 2 with nothing on stderr, which does not block".into(),
            ..run.ending()
        }),
        (Some(0), _, Printed::Object(object)) => read_answer(event, &object).unwrap_or_else(Answer::failed),
        (Some(0), _, Printed::Broken(fault)) => Answer::failed(fault),
        (Some(0), _, Printed::Text(_)) if event.is_stop() => {
            Answer::failed(discarded("Codex takes only JSON on this event; send text to stderr"))
        }
        (Some(0), _, Printed::Text(text)) if matches!(event, Event::SESSION_START | Event::USER_PROMPT_SUBMIT) => {
            Answer { context: Some(text), ..Answer::default() }
        }
        (Some(0), ..) => Answer::default(),
        _ => Answer::failed(run.failure()),
    };
    // After a tool, the reason of a block takes the result's place.
    answer.result = answer.reason.as_deref().filter(|_| answer.verdict == Verdict::Deny).map(Into::into);
    answer
}

/// The keys that the event takes at the top, besides the common four, and in `hookSpecificOutput`.
pub fn keys_of(event: Event) -> (&'static [&'static str], &'static [&'static str]) {
    const BLOCKING: &[&str] = &["decision", "reason", NESTED];
    match event {
        Event::PRE_TOOL_USE => {
            (BLOCKING, &["permissionDecision", "permissionDecisionReason", "updatedInput", "additionalContext"])
        }
        Event::PERMISSION_REQUEST => (&[NESTED], &["decision"]),
        Event::POST_TOOL_USE | Event::USER_PROMPT_SUBMIT => (BLOCKING, &["additionalContext"]),
        Event::SESSION_START | Event::SUBAGENT_START => (&[NESTED], &["additionalContext"]),
        Event::STOP | Event::SUBAGENT_STOP => (&["decision", "reason"], &[]),
        _ => (&[], &[]),
    }
}

fn only_keys(object: &Object, known: &[&[&str]]) -> Result<(), Fault> {
    let unknown = object.iter().find(|(key, _)| !known.iter().any(|keys| keys.contains(key)));
    unknown.map_or(Ok(()), |(key, _)| Err(discarded(&format!("Codex takes no `{key}` here; remove it"))))
}

fn read_answer(event: Event, top: &Object) -> Result<Answer, Fault> {
    let (outer, inner) = keys_of(event);
    let text = |key| (key, Type::String);
    only_keys(top, &[outer, &["continue", "stopReason", "systemMessage", "suppressOutput"]])?;
    let types = [
        ("continue", Type::Boolean),
        ("suppressOutput", Type::Boolean),
        text("reason"),
        text("systemMessage"),
        (NESTED, Type::Object),
    ];
    check_types(top, "", &types, true)?;
    let nested = top.object(NESTED).unwrap_or_default();
    only_keys(&nested, &[inner, &["hookEventName"]])?;
    check_types(
        &nested,
        "hookSpecificOutput.",
        &[text("permissionDecisionReason"), text("additionalContext"), ("decision", Type::Object)],
        true,
    )?;
    if top.given(NESTED).is_some() && nested.text("hookEventName").as_deref() != Some(event.0) {
        return Err(discarded(&format!("`hookSpecificOutput.hookEventName` must be \"{event}\"")));
    }
    let halts = top.flag("continue") == Some(false);
    if event.is_before_tool() && (halts || top.flag("suppressOutput") == Some(true)) {
        return Err(discarded(
            "Codex takes neither `continue: false` nor `suppressOutput: true` before a tool; remove it",
        ));
    }
    let answer = Answer {
        context: nested.text("additionalContext"),
        message: top.text("systemMessage"),
        halt: halts.then(|| top.text("stopReason").unwrap_or_default()),
        ..Answer::default()
    };
    if let Some(decision) = nested.object("decision") {
        only_keys(&decision, &[&["behavior", "message"]])?;
        return Ok(Answer {
            verdict: verdict(&decision, "behavior", &["allow", "deny"])?.unwrap_or_default(),
            reason: decision.text("message"),
            ..answer
        });
    }
    let reason = |object: &Object, key| {
        object.text(key).and_then(non_blank).ok_or_else(|| discarded(&format!("a block needs a `{key}`")))
    };
    let blocks = verdict(top, "decision", &["block"])?.is_some();
    match (verdict(&nested, "permissionDecision", &["allow", "deny"])?, nested.given("updatedInput")) {
        (Some(Verdict::Allow), None) => {
            Err(discarded("Codex takes `allow` only beside `updatedInput`; print nothing instead"))
        }
        (Some(Verdict::Allow), input) if !blocks => Ok(Answer { input: input.cloned(), ..answer }),
        (Some(Verdict::Deny) | None, Some(_)) => {
            Err(discarded("`updatedInput` needs `permissionDecision: allow` beside it"))
        }
        (Some(Verdict::Deny), None) => Ok(answer.denying(reason(&nested, "permissionDecisionReason")?)),
        _ if blocks => Ok(answer.denying(reason(top, "reason")?)),
        _ => Ok(answer),
    }
}
