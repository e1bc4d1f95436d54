//! Jan (github.com/janhq/jan). Read in its source and manual, December 2026; not run.

mod files;
mod launch;
mod plugin_tools;

use crate::agent::shared::usual;
use crate::base::json::{Object, Type};
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Event, Fault};
use crate::contract::output::{Null, Printed, check_types};
use crate::contract::{
    Dialect, Effect, EventSpec, Fallback, Field, Flaw, Layout, LintFacts, Manifest, PayloadKey, Run, Schedule, Schema,
    Subject, Timeouts, WindowsShell, Zero, on,
};
use crate::matcher::Matcher;
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

pub static JAN: Dialect = Dialect {
    name: "jan",
    title: "Jan",
    by_default: true,
    // The second is the store's old place, which Jan reads only when there is no home.
    folders: &[".jan", ".jan/agent"],
    discover: files::discover,
    read: files::read,
    plugin_manifest: Some(Manifest { path: plugin_tools::MANIFEST, read: plugin_tools::read, shipped: |_, _| {} }),
    apply_switches: files::apply_switches,
    schema: Schema {
        layout: Layout::List,
        fields: &[
            ("event", Field::Event),
            ("matcher", Field::Matcher),
            ("command", Field::Command),
            ("timeout_secs", Field::Timeout),
        ],
        timeouts: Timeouts::whole_seconds(60.0, Zero::OneSecond),
        on_bad_entry: Flaw::loss_when_decoded,
        refine: files::refine,
        example: r#"[[hooks]] with event = "PreToolUse" and command = "…", or in JSON [{"event": "PreToolUse", "command": "…"}]"#,
        ..usual::SCHEMA
    },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Blocks),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Nothing),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Nothing),
        on(Event::SESSION_START, Subject::Ignored, Effect::Nothing),
        on(Event::SESSION_END, Subject::Ignored, Effect::Nothing),
        on(Event::PRE_COMPACT, Subject::Ignored, Effect::Nothing),
    ],
    matcher: |text, _| Matcher::of(text.trim(), Matcher::glob),
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "shell", &[]),
            tool(Kind::Write, "write", keys::WRITE_AT_PATH),
            tool(Kind::Edit, "edit", &[keys::PATH, (Key::Old, "old_string"), (Key::New, "new_string")])
                .form(Form::EditList),
            tool(Kind::Read, "read", &[(Key::Path, "path")]),
            tool(Kind::Grep, "grep", keys::SEARCH),
            tool(Kind::Glob, "find", keys::SEARCH),
            tool(Kind::WebFetch, "web_fetch", &[]),
            tool(Kind::WebSearch, "web_search", &[]),
        ],
        others: &[
            "ls",
            "screenshot",
            "ask",
            "todo",
            "memory_list",
            "memory_read",
            "memory_write",
            "skill_list",
            "skill_read",
            "skill_write",
        ],
        mcp: Mcp::AsGiven,
        absolute_paths: false,
    },
    keys: payload_keys,
    launch: launch::launch,
    windows: WindowsShell::POWERSHELL_WITH_EXIT_CODE,
    streams: Streams { cap: 64 << 10, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode: |run| Answer { tells_model_of_fault: true, ..decode(run) },
    how_to_deny: |_| r#"print {"decision":"deny","reason":"…"} and exit 0"#,
    schedule: Schedule { stops_at_deny: true, skips_tool_events_in_plan_mode: true, ..Schedule::SERIAL },
    plugin_tools: Some(plugin_tools::RULES),
    lint: LintFacts {
        keys_below: |_, key, tool| match (key, tool) {
            ("tool_input", "write") => Some(&["path", "content"]),
            ("tool_input", "edit") => Some(&["path", "edits"]),
            ("tool_input", "read") => Some(&["path", "offset", "limit"]),
            _ => None,
        },
        ..usual::LINT
    },
    ..usual::DIALECT
};

fn payload_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let mut keys = vec![
        PayloadKey::EVENT_NAME.sent_as("event"),
        PayloadKey::built("project_root", |context| Some(context.hook.source.folder.as_path().into())),
    ];
    let session = PayloadKey::SESSION_ID;
    let maybe_session = PayloadKey::sometimes("session_id");
    let messages = PayloadKey::always("message_count", Fallback::Number(0));
    let (name, input) = (PayloadKey::TOOL_NAME, PayloadKey::TOOL_INPUT);
    keys.extend(match spec.event {
        Event::PRE_TOOL_USE => vec![name, input, maybe_session],
        Event::POST_TOOL_USE => vec![name, input, PayloadKey::RESULT_TEXT.sent_as("tool_result"), maybe_session],
        Event::USER_PROMPT_SUBMIT => vec![session, PayloadKey::PROMPT, messages],
        Event::SESSION_START => vec![session, messages],
        Event::PRE_COMPACT => vec![maybe_session, messages],
        _ => vec![session],
    });
    keys
}

fn decode(run: &Run) -> Answer {
    // Jan discards stderr, so none of it goes into a notice, which the model reads.
    if run.code() != Some(0) {
        return Answer::failed(run.ending());
    }
    match run.printed() {
        Printed::Nothing => Answer::default(),
        Printed::Object(object) => read_answer(&object).unwrap_or_else(Answer::failed),
        _ => Answer::failed(Fault::bad_output("emitted stdout that is not a JSON object")),
    }
}

fn read_answer(object: &Object) -> Result<Answer, Fault> {
    check_types(object, "", &["decision", "reason", "context"].map(|key| (key, Type::String)), Null::IsAbsent)?;
    let answer = Answer { context: object.text("context"), ..Answer::default() };
    if object.text("decision").as_deref() != Some("deny") {
        return Ok(answer);
    }
    let reason = object.text("reason").and_then(non_blank);
    Ok(answer.denying(reason.unwrap_or_else(|| "denied by a PreToolUse hook".into())))
}
