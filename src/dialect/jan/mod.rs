//! Jan (github.com/janhq/jan). Read in its source and manual, December 2026; not run.

mod files;
mod launch;
mod plugin_tools;

use crate::contract::output::{Printed, check_types};
use crate::contract::{
    Dialect, Effect, Field, Flaw, Layout, LintFacts, Loss, PayloadContext, Run, Schedule, Schema, Subject, Timeouts,
    Zero, on,
};
use crate::json::{Object, Type};
use crate::matcher::Matcher;
use crate::model::text::non_blank;
use crate::model::{Answer, Event, Fault};
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, tool};

pub static JAN: Dialect = Dialect {
    name: "jan",
    title: "Jan",
    by_default: true,
    // The second is the store's old place, which Jan reads only when there is no home.
    folders: &[".jan", ".jan/agent"],
    trust_variable: None,
    discover: files::discover,
    read: files::read,
    manifest: Some((plugin_tools::MANIFEST, plugin_tools::read)),
    apply_switches: files::apply_switches,
    schema: Schema {
        layout: Layout::List,
        fields: &[
            ("event", Field::Event),
            ("matcher", Field::Matcher),
            ("command", Field::Command),
            ("timeout_secs", Field::Timeout),
        ],
        other_handlers: &[],
        other_keys: &[],
        timeouts: Timeouts::whole_seconds(60.0, Zero::OneSecond),
        reads_null_as_absent: true,
        on_bad_entry: |_, flaw| if flaw == Flaw::Mistyped { Loss::File } else { Loss::Hook },
        example: r#"[[hooks]] with event = "PreToolUse" and command = "…", or in JSON [{"event": "PreToolUse", "command": "…"}]"#,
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
            tool(Kind::Write, "write", &[(Key::Path, "path"), (Key::Content, "content")]),
            tool(Kind::Edit, "edit", &[(Key::Path, "path"), (Key::Old, "old_string"), (Key::New, "new_string")])
                .form(Form::EditList),
            tool(Kind::Read, "read", &[(Key::Path, "path")]),
            tool(Kind::Grep, "grep", &[]),
            tool(Kind::WebFetch, "web_fetch", &[]),
            tool(Kind::WebSearch, "web_search", &[]),
        ],
        others: &[
            "ls",
            "find",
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
    payload,
    launch: launch::launch,
    streams: Streams { cap: 64 << 10, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode,
    how_to_deny: |_| r#"print {"decision":"deny","reason":"…"} and exit 0"#,
    schedule: Schedule { stops_at_deny: true, skips_tool_events_in_plan_mode: true, ..Schedule::SERIAL },
    project_files: crate::contract::ProjectFiles::StartFolder,
    has_permission_rules: false,
    keys: |_| Vec::new(),
    windows: crate::contract::WindowsShell::POWERSHELL_WITH_EXIT_CODE,
    exports: None,
    http: None,
    prompts: None,
    plugin_tools: Some(plugin_tools::RULES),
    lint: LintFacts {
        needs_type: false,
        reads_comments: false,
        reads_bom: false,
        follows_cd: false,
        context_limit: None,
        streams_are_sockets: false,
        plugin_servers: None,
        drops_foreign_file: |_| false,
        keys_below: |_, _, _| None,
        other_variables: &[],
    },
};

fn payload(context: &PayloadContext) -> Object {
    let event = context.event().event;
    let mut own = Object::default().with("event", event.0).with("project_root", context.folder());
    own = own.filled_from(&context.tool()).with_some("tool_result", context.result_text());
    own = own.with_some("session_id", context.call.fields.given("session_id").cloned());
    if matches!(event, Event::USER_PROMPT_SUBMIT | Event::SESSION_START | Event::SESSION_END) {
        own = context.with_defaults(own, &[("session_id", "")]);
    }
    if event == Event::USER_PROMPT_SUBMIT {
        own = context.with_defaults(own, &[("prompt", "")]);
    }
    if matches!(event, Event::USER_PROMPT_SUBMIT | Event::SESSION_START | Event::PRE_COMPACT) {
        own.set("message_count", context.given_or("message_count", 0));
    }
    own.filled_from(&context.call.other_fields())
}

fn decode(run: &Run) -> Answer {
    // Jan discards stderr, so none of it goes into a notice, which the model reads.
    if run.code() != Some(0) {
        return Answer::failed(run.ending());
    }
    let object = match run.printed() {
        Printed::Nothing => return Answer::default(),
        Printed::Object(object) => object,
        _ => return Answer::failed(Fault::bad_output("emitted stdout that is not a JSON object")),
    };
    if let Err(fault) =
        check_types(&object, "", &["decision", "reason", "context"].map(|key| (key, Type::String)), true)
    {
        return Answer::failed(fault);
    }
    let answer = Answer { context: object.text("context"), ..Answer::default() };
    match object.text("decision").as_deref() {
        Some("deny") => answer
            .denying(object.text("reason").and_then(non_blank).unwrap_or_else(|| "denied by a PreToolUse hook".into())),
        _ => answer,
    }
}
