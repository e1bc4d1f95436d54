//! The `.agents` folder of kyotoagent (github.com/pmdroid/kyotoagent). Read in its source, December 2026; not run.

use crate::contract::{
    CommandHandler, DEFAULT_CAP, Dialect, Effect, Field, Files, Flaw, Launch, LaunchContext, Layout, LintFacts, Loss,
    Only, PayloadContext, Reader, Run, Schedule, Schema, Subject, Timeouts, Zero, on,
};
use crate::document::Node;
use crate::json::{Object, Type};
use crate::matcher::Matcher;
use crate::model::{Answer, Code, Ending, Event, Scope};
use crate::process::{Linger, Program, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, tool};

const HOOKED: Only = Only::Kinds(&[Kind::Shell, Kind::Write, Kind::Edit]);
const FILE_ALIASES: &[&str] = &["Write", "Edit", "MultiEdit", "write", "search_replace", "write_file"];

pub static AGENTS: Dialect = Dialect {
    name: "agents",
    title: ".agents",
    by_default: true,
    folders: &[".agents"],
    trust_variable: None,
    discover,
    read,
    manifest: None,
    apply_switches: |_| {},
    schema: Schema {
        layout: Layout::Groups,
        fields: &[("type", Field::Type), ("command", Field::Command), ("timeout", Field::UnreadTimeout)],
        other_handlers: &[],
        other_keys: &[],
        timeouts: Timeouts::whole_seconds(30.0, Zero::Default),
        reads_null_as_absent: false,
        on_bad_entry: |_, flaw| if flaw == Flaw::Mistyped { Loss::File } else { Loss::Hook },
        example: r#"{"hooks": {"PreToolUse": [{"matcher": "run", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
    },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Blocks).only(HOOKED),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback).only(HOOKED),
        on(Event::STOP, Subject::Ignored, Effect::Blocks),
    ],
    matcher: |text, _| {
        if has_star(text) { Matcher::All } else { Matcher::of(text.trim(), |text| Matcher::names(text, &['|'])) }
    },
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "run", &[]).form(Form::Argv).aliases(&["Bash", "run_terminal_command"]),
            tool(Kind::Write, "write_file", &[(Key::Path, "path"), (Key::Content, "contents")]).aliases(FILE_ALIASES),
            tool(
                Kind::Edit,
                "search_replace",
                &[
                    (Key::Path, "path"),
                    (Key::Old, "old_string"),
                    (Key::New, "new_string"),
                    (Key::ReplaceAll, "replace_all"),
                ],
            )
            .aliases(FILE_ALIASES),
        ],
        others: &[],
        mcp: Mcp::AsGiven,
        absolute_paths: false,
    },
    payload,
    launch,
    streams: Streams { cap: DEFAULT_CAP, linger: Linger::UntilTimeout, stdout: Reading::Never },
    decode,
    how_to_deny: |_| "use exit 2 with the reason on stderr",
    schedule: Schedule { stops_at_deny: true, ..Schedule::SERIAL },
    project_files: crate::contract::ProjectFiles::RootToStart,
    has_permission_rules: false,
    keys: |_| Vec::new(),
    windows: crate::contract::WindowsShell::SH,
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
        other_variables: &[],
    },
};

fn discover(files: &mut dyn Files) {
    let home = files.environment().home().map(|home| (home.to_owned(), Scope::User));
    let project = files.project().clone();
    for (base, scope) in home.into_iter().chain(project.folders.iter().map(|folder| (folder.clone(), Scope::Project))) {
        let folder = if scope == Scope::User { &project.root } else { &base };
        for path in
            [base.join(".agents/hooks.json")].into_iter().chain(files.json_children(&base.join(".agents/hooks")))
        {
            files.load(files.source(path, scope).in_folder(folder));
        }
    }
}

fn read(reader: &mut Reader, root: &Node) {
    let is_event = |key: &str| reader.all.iter().any(|dialect| dialect.event_named(key).is_some());
    let names_hooks = root.entries().iter().any(|hook| hook.node.entries().iter().any(|entry| is_event(&entry.key)));
    if names_hooks && !root.entries().iter().any(|entry| entry.key.eq_ignore_ascii_case("hooks")) {
        let message =
            "this file maps hook names to events, which is Google Antigravity's format; hookrun does not run it";
        let help = "Leave it to Antigravity, and put hooks for hookrun in .agents/hooks/*.json";
        reader.error(Code::ForeignFormat, &root.entries()[0].key_span, message, help).warning().noticed();
    } else if reader.expect_object(root) {
        reader.hooks_key(root);
    }
    let starred = reader
        .file
        .hooks
        .iter()
        .filter(|hook| hook.event.matches_tools() && hook.selector.text.as_deref().is_some_and(has_star));
    for span in starred.map(|hook| hook.selector.span.clone()).collect::<Vec<_>>() {
        let (message, help) = ("`*` is no wildcard in .agents", "Leave the matcher out to match every hooked tool");
        reader
            .error(Code::DeadMatcher, &span, message, help)
            .costs("There it matches nothing; hookrun takes it as every tool");
    }
}

fn has_star(matcher: &str) -> bool {
    matcher.split('|').any(|piece| piece.trim() == "*")
}

fn payload(context: &PayloadContext) -> Object {
    let mut own = context.tool().with_some("tool_result", context.result_text());
    match context.part {
        Some(part) if part.input.kind() != Type::Object => own.set("tool_input", Object::default()),
        Some(_) => {}
        None => own.set("reason", "end_turn"),
    }
    own.filled_from(&context.call.other_fields())
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let mut launch = context.launch(command, "/bin/sh", context.folder());
    // The agent replaces it as text, even between single quotes. Elsewhere the shell gives the same.
    if let (Program::Script { text: command, .. }, Some(home)) = (&mut launch.program, context.environment.text("HOME"))
    {
        *command = command.replace("$HOME", &home);
    }
    Ok(launch)
}

fn decode(run: &Run) -> Answer {
    let reason = match &run.outcome.ending {
        Ending::Exited(0) => return Answer::default(),
        Ending::Exited(2) => return Answer::deny(run.stderr().unwrap_or_else(|| "blocked by a hook".into())),
        Ending::TimedOut(_) => "the hook timed out".into(),
        Ending::SpawnFailed(error) => error.clone(),
        _ => run.stderr().unwrap_or_else(|| "the hook failed".into()),
    };
    let failed = Answer::failed(run.failure());
    if run.event.event == Event::PRE_TOOL_USE { failed.denying(reason) } else { failed }
}
