//! jcode (github.com/cnjack/jcode). Read in its source, December 2026; not run.

use std::time::Duration;

use crate::contract::output::{NESTED, Printed, check_types};
use crate::contract::{
    CommandHandler, Dialect, Effect, Field, Flaw, Launch, LaunchContext, Layout, LintFacts, Loss, PayloadContext,
    Reader, Run, Schedule, Schema, Subject, Timeouts, Waiting, Zero, on,
};
use crate::document::Node;
use crate::json::{Json, Object, Type};
use crate::matcher::{Flavor, Matcher};
use crate::model::{Answer, Code, Ending, Event, Fault, RunCode, Verdict};
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

/// Events without a tool test their matchers against the empty string.
const NO_TOOL: Subject = Subject::Fixed("");
const LONGEST_ASYNC: Duration = Duration::from_secs(30);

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
    read,
    manifest: None,
    apply_switches: |_| {},
    schema: Schema {
        layout: Layout::Groups,
        fields: &[
            ("type", Field::Type),
            ("command", Field::Command),
            ("timeout", Field::Timeout),
            ("async", Field::Async),
        ],
        other_handlers: &[],
        other_keys: &[],
        timeouts: Timeouts::whole_seconds(60.0, Zero::ZeroOrLessIsDefault),
        reads_null_as_absent: true,
        on_bad_entry: |_, flaw| if flaw == Flaw::Mistyped { Loss::File } else { Loss::Hook },
        example: r#"{"hooks": {"PreToolUse": [{"matcher": "execute", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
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
            tool(Kind::Glob, "glob", &[]).aliases(&["Glob"]),
            tool(Kind::Grep, "grep", &[]).aliases(&["Grep"]),
            tool(Kind::Todo, "todowrite", &[]),
        ],
        others: &["todoread"],
        mcp: Mcp::AsGiven,
        absolute_paths: false,
    },
    payload,
    launch,
    streams: Streams { cap: 1 << 20, linger: Linger::AtMost(Duration::from_millis(500)), stdout: Reading::Always },
    decode,
    how_to_deny: |_| "use exit 2 with the reason on stderr",
    schedule: Schedule { stops_at_deny: true, passes_rewrites_on: true, ..Schedule::SERIAL },
    project_files: crate::contract::ProjectFiles::StartFolder,
    has_permission_rules: false,
    keys: |_| Vec::new(),
    windows: crate::contract::WindowsShell::SH,
    exports: None,
    http: None,
    prompts: None,
    plugin_tools: None,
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

fn read(reader: &mut Reader, root: &Node) {
    if reader.expect_object(root) {
        reader.hooks_key(root);
    }
    for hook in &mut reader.file.hooks {
        if hook.is_async {
            hook.timeout = hook.timeout.min(LONGEST_ASYNC);
        }
        if hook.selector.text.as_deref().and_then(as_one_regex).is_some() {
            let message = "jcode splits a matcher at every `|`, even inside brackets";
            let mut finding = hook.finding(
                Code::DeadMatcher,
                hook.selector.span.clone(),
                message,
                "Write `edit|write` for `^(edit|write)$`",
            );
            finding.costs("There the broken halves match nothing; hookrun takes it as one regex");
            reader.file.findings.push(finding);
        }
    }
}

fn split_first(text: &str) -> Matcher {
    let part = |part: &str| match part.contains(['.', '^', '$', '*', '+', '?', '(', ')', '[', ']', '{', '}', '\\']) {
        true => Matcher::regex(part, Flavor::Rust),
        false => Matcher::names(part, &[]),
    };
    Matcher::Any(text.split('|').map(str::trim).map(part).collect())
}

/// The whole text as a regex, when only the split breaks it.
fn as_one_regex(text: &str) -> Option<Matcher> {
    let is_broken = text.contains(['(', '[']) && split_first(text).problem().is_some();
    let whole =
        is_broken.then(|| Matcher::regex(text.trim(), Flavor::Rust)).filter(|whole| whole.problem().is_none())?;
    // The parts that survive the split still match, as they do at home.
    Some(Matcher::Any(
        [whole].into_iter().chain(split_first(text).alternatives().into_iter().map(|(_, part)| part)).collect(),
    ))
}

fn payload(context: &PayloadContext) -> Object {
    let mut own = context.session().with_some("tool_response", context.result_text());
    for key in ["session_id", "prompt", "tool_response", "stop_hook_active"] {
        if own.get(key).is_some_and(Json::is_empty_or_false) {
            own.remove(key);
        }
    }
    let mut others = context.call.other_fields();
    others
        .remove("prompt")
        .into_iter()
        .filter(|prompt| !prompt.is_empty_or_false())
        .for_each(|prompt| own.set("prompt", prompt));
    own.filled_from(&others)
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    // jcode reads project files only in its working folder, so their relative paths start there.
    let is_project_file = context.hook.path().starts_with(context.folder().join(".jcode"))
        && context.environment.home() != Some(context.folder());
    let cwd = if is_project_file { context.folder() } else { &context.project.start };
    Ok(context
        .launch(command, "/bin/sh", cwd)
        .with("JCODE_SESSION_ID", context.session_id)
        .with("JCODE_TOOL_NAME", context.tool_name)
        .with("JCODE_CWD", cwd)
        .with("JCODE_TRANSCRIPT_PATH", context.transcript_path)
        .with("JCODE_HOOK_EVENT", context.hook.event.name))
}

fn decode(run: &Run) -> Answer {
    match (&run.outcome.ending, run.printed()) {
        (Ending::Exited(0), _) if run.outcome.pipes_held => {
            let what = "left a background process holding its output, which jcode takes as a failure; send that process's output to /dev/null";
            Answer::failed(Fault { code: RunCode::Exit, what: what.into() })
        }
        (Ending::Exited(0), Printed::Object(object)) => read_answer(run, &object).unwrap_or_else(Answer::failed),
        (Ending::Exited(0), Printed::Broken(fault)) => Answer::failed(fault),
        (Ending::Exited(0), _) => Answer::default(),
        (Ending::Exited(2), _) => Answer::deny(run.stderr().unwrap_or_default()),
        (Ending::TimedOut(_), _) => Answer::failed(run.failure()),
        (Ending::SpawnFailed(error), _) => {
            Answer { message: Some(format!("hook failed to run: {error}")), ..Answer::failed(run.ending()) }
        }
        _ => Answer { message: run.stderr(), ..Answer::failed(run.ending()) },
    }
}

fn read_answer(run: &Run, top: &Object) -> Result<Answer, Fault> {
    let text = |key| (key, Type::String);
    let outer =
        [("continue", Type::Boolean), text("decision"), text("reason"), text("systemMessage"), (NESTED, Type::Object)];
    check_types(top, "", &outer, true)?;
    let nested = top.object(NESTED).unwrap_or_default();
    let inner = ["permissionDecision", "permissionDecisionReason", "modifiedResult", "additionalContext"].map(text);
    check_types(&nested, "hookSpecificOutput.", &inner, true)?;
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
