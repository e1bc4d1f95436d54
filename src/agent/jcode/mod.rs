//! jcode (github.com/cnjack/jcode). Read in its source, December 2026; not run.

use std::time::Duration;

use crate::agent::shared::usual;
use crate::base::document::Impact;
use crate::base::json::{Json, Object, Type};
use crate::base::model::{Answer, Code, Ending, Event, Fault, RunCode, Verdict};
use crate::contract::output::{IN_NESTED, NESTED, Null, check_types};
use crate::contract::{
    CommandHandler, Dialect, Effect, EventSpec, Field, Flaw, Hook, Launch, LaunchContext, LintFacts, PayloadContext,
    PayloadKey, Reader, Run, Schedule, Schema, Subject, Timeouts, UnixShell, Waiting, Written, Zero, on,
};
use crate::matcher::{Flavor, Matcher};
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

/// Events without a tool test their matchers against the empty string.
const NO_TOOL: Subject = Subject::Fixed("");
const LONGEST_ASYNC: Duration = Duration::from_secs(30);
/// A part of a matcher with one of these in it is a regex.
const REGEX_CHARACTERS: &str = r".^$*+?()[]{}\";
const TOP_FIELDS: &[(&str, Type)] = &[
    ("continue", Type::Boolean),
    ("decision", Type::String),
    ("reason", Type::String),
    ("systemMessage", Type::String),
    (NESTED, Type::Object),
];
const NESTED_FIELDS: &[(&str, Type)] = &[
    ("permissionDecision", Type::String),
    ("permissionDecisionReason", Type::String),
    ("modifiedResult", Type::String),
    ("additionalContext", Type::String),
];

pub static JCODE: Dialect = Dialect {
    name: "jcode",
    title: "jcode",
    by_default: true,
    folders: &[".jcode"],
    trust_variable: Some("JCODE_HOOKS_TRUST_PROJECT"),
    discover: |files| {
        files.add_in_home(".jcode/hooks.json");
        files.add_in_project(&[".jcode/hooks.json", ".jcode/hooks.local.json"]);
    },
    read: |reader, root| match root.entry("hooks") {
        Some(hooks) if reader.document.is_toml() => reader.foreign_format(&hooks.key_span, "another agent named jcode"),
        _ => _ = reader.settings_object(root),
    },
    schema: Schema {
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("timeout", Field::Timeout),
            ("async", Field::Async),
        ],
        timeouts: Timeouts::whole_seconds(60.0, Zero::DefaultAlsoIfNegative),
        on_bad_entry: Flaw::loss_when_decoded,
        refine,
        example: r#"{"hooks": {"PreToolUse": [{"matcher": "execute", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
        ..usual::SCHEMA
    },
    events: &[
        on(Event::SESSION_START, NO_TOOL, Effect::Nothing),
        on(Event::USER_PROMPT_SUBMIT, NO_TOOL, Effect::Blocks).waiting(Waiting::Always),
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits).waiting(Waiting::Always),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Nothing),
        on(Event::POST_TOOL_USE_FAILURE, Subject::Tool, Effect::Nothing),
        on(Event::STOP, NO_TOOL, Effect::Blocks).waiting(Waiting::Always),
    ],
    matcher: |text, _| as_one_regex(text).unwrap_or_else(|| split_first(text)),
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "execute", &[(Key::Background, "background")]).aliases(&["Bash", "run_shell"]),
            tool(Kind::Write, "write", keys::WRITE).aliases(&["Write"]),
            tool(Kind::Edit, "edit", keys::EDIT).form(Form::OneEditOrList).aliases(&["Edit"]),
            tool(Kind::Read, "read", keys::READ).aliases(&["Read"]),
            tool(Kind::Glob, "glob", keys::SEARCH).aliases(&["Glob"]),
            tool(Kind::Grep, "grep", keys::SEARCH).aliases(&["Grep"]),
            tool(Kind::Agent, "subagent", &[(Key::Named("subagent_type"), "agent_type")]),
            tool(Kind::Todo, "todowrite", &[]),
        ],
        others: &["todoread"],
        mcp: Mcp::AsGiven,
        absolute_paths: false,
    },
    keys: payload_keys,
    launch,
    streams: Streams { cap: 1 << 20, linger: Linger::AtMost(Duration::from_millis(500)), stdout: Reading::Always },
    decode,
    schedule: Schedule { stops_at_deny: true, passes_rewrites_on: true, ..Schedule::SERIAL },
    lint: LintFacts {
        keys_below: |_, key, tool| match (key, tool) {
            ("tool_input", "execute") => Some(&["command", "description", "timeout", "background"]),
            ("tool_input", "write") => Some(&["file_path", "content"]),
            ("tool_input", "read") => Some(&["file_path", "offset", "limit"]),
            _ => None,
        },
        ..usual::LINT
    },
    ..usual::DIALECT
};

fn refine(reader: &mut Reader, _: Written, hook: &mut Hook) {
    if hook.is_async {
        hook.timeout = hook.timeout.min(LONGEST_ASYNC);
    }
    if hook.selector.text.as_deref().and_then(as_one_regex).is_some() {
        let message = "jcode splits a matcher at every `|`, even inside brackets";
        let help = "Write `edit|write` for `^(edit|write)$`";
        let finding = reader.report(Impact::Quiet, Code::DeadMatcher, &hook.selector.span, message, help);
        finding.costs("There the broken halves match nothing; hookrun takes it as one regex");
    }
}

/// jcode splits at each `|` first, and then takes each part as a name or a regex.
fn split_first(text: &str) -> Matcher {
    let mut parts = Vec::new();
    for part in text.split('|').map(str::trim) {
        let is_regex = part.contains(|character| REGEX_CHARACTERS.contains(character));
        parts.push(if is_regex { Matcher::regex(part, Flavor::Rust) } else { Matcher::names(part, &[]) });
    }
    Matcher::Any(parts)
}

/// The whole text as a regex, when only the split breaks it.
fn as_one_regex(text: &str) -> Option<Matcher> {
    if !text.contains(['(', '[']) {
        return None;
    }
    let split = split_first(text);
    let whole = Matcher::regex(text.trim(), Flavor::Rust);
    if split.problem().is_none() || whole.problem().is_some() {
        return None;
    }
    // The parts that survive the split still match, as they do in jcode.
    let surviving = split.alternatives().into_iter().map(|(_, part)| part);
    Some(Matcher::Any([whole].into_iter().chain(surviving).collect()))
}

/// jcode leaves out a key whose value is empty or false.
fn payload_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let built = PayloadKey::built_sometimes;
    let session = built("session_id", |context| unless_empty(context, "session_id"));
    let mut keys = vec![session, PayloadKey::CWD, PayloadKey::EVENT_NAME];
    if spec.matches_tools() {
        keys.extend([PayloadKey::TOOL_NAME, PayloadKey::TOOL_INPUT]);
    }
    let result =
        built("tool_response", |context| Some(context.call.result_text()).filter(|text| !text.is_empty_or_false()));
    match spec.event {
        Event::POST_TOOL_USE | Event::POST_TOOL_USE_FAILURE => keys.push(result),
        Event::USER_PROMPT_SUBMIT => keys.push(built("prompt", |context| unless_empty(context, "prompt"))),
        Event::STOP => keys.push(built("stop_hook_active", |context| unless_empty(context, "stop_hook_active"))),
        _ => {}
    }
    keys
}

fn unless_empty(context: &PayloadContext, key: &str) -> Option<Json> {
    context.call.fields.given(key).filter(|value| !value.is_empty_or_false()).cloned()
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    // jcode reads project files only in its working folder, so their relative paths start there.
    let is_project_file = context.hook.path().starts_with(context.folder().join(".jcode"))
        && context.environment.home() != Some(context.folder());
    let cwd = if is_project_file { context.folder() } else { &context.project.start };
    Ok(context
        .launch(command, UnixShell::Sh, cwd)
        .with("JCODE_SESSION_ID", context.session_id)
        .with("JCODE_TOOL_NAME", context.tool_name)
        .with("JCODE_CWD", cwd)
        .with("JCODE_TRANSCRIPT_PATH", context.transcript_path)
        .with("JCODE_HOOK_EVENT", context.hook.event.name))
}

fn decode(run: &Run) -> Answer {
    match (&run.outcome.ending, run.printed()) {
        (Ending::Exited(0), _) if run.outcome.pipes_held => {
            let what = "left a background process holding its output, which jcode takes as a failure; \
                send that process's output to /dev/null";
            Answer::failed(Fault { code: RunCode::Exit, what: what.into() })
        }
        (Ending::Exited(0), printed) => printed.answer(|top| read_answer(run, top)),
        (Ending::Exited(2), _) => Answer::deny(run.stderr().unwrap_or_default()),
        (Ending::TimedOut(_), _) => Answer::failed(run.failure()),
        (Ending::SpawnFailed(error), _) => {
            Answer { message: Some(format!("hook failed to run: {error}")), ..Answer::failed(run.ending()) }
        }
        _ => Answer { message: run.stderr(), ..Answer::failed(run.failure()) },
    }
}

/// Go's JSON decoder takes a key in any letter case. This gives each known key its usual one.
fn in_usual_case(object: &Object, fields: &[(&str, Type)]) -> Object {
    let usual = |key: &str| {
        let mut known = fields.iter().map(|(name, _)| *name).chain(["updatedInput"]);
        known.find(|name| name.eq_ignore_ascii_case(key)).unwrap_or(key).to_owned()
    };
    object.iter().map(|(key, value)| (usual(key), value.clone())).collect()
}

fn read_answer(run: &Run, printed: &Object) -> Result<Answer, Fault> {
    let top = in_usual_case(printed, TOP_FIELDS);
    check_types(&top, "", TOP_FIELDS, Null::IsAbsent)?;
    let nested = in_usual_case(&top.object(NESTED).unwrap_or_default(), NESTED_FIELDS);
    check_types(&nested, IN_NESTED, NESTED_FIELDS, Null::IsAbsent)?;
    let answer = Answer {
        input: nested.given("updatedInput").cloned(),
        result: nested.given("modifiedResult").cloned(),
        context: nested.text("additionalContext"),
        message: top.text("systemMessage"),
        ..Answer::default()
    };
    let blocks = top.flag("continue") == Some(false) || top.text("decision").is_some_and(|word| word == "block");
    Ok(match (run.event.effect, nested.text("permissionDecision").as_deref()) {
        (Effect::Blocks, _) if blocks => answer.denying(top.text("reason").unwrap_or_default()),
        (Effect::Permits, Some("deny")) => answer.denying(nested.text("permissionDecisionReason").unwrap_or_default()),
        // jcode keeps a reason only with a deny.
        (Effect::Permits, Some("ask")) => Answer { verdict: Verdict::Ask, ..answer },
        (Effect::Permits, Some("allow")) => Answer { verdict: Verdict::Allow, ..answer },
        _ => answer,
    })
}
