//! The `.agents` folder of kyotoagent (github.com/pmdroid/kyotoagent). Read in its source, December 2026; not run.

use std::path::PathBuf;

use super::antigravity::{self, ANTIGRAVITY};
use crate::agent::shared::usual;
use crate::base::document::{Impact, Node};
use crate::base::json::{Object, Type};
use crate::base::model::{Answer, Code, Ending, Event, Scope, join_relative};
use crate::contract::{
    CommandHandler, DEFAULT_CAP, Dialect, Effect, EventSpec, Field, Files, Flaw, Hook, Launch, LaunchContext,
    LintFacts, Only, PayloadKey, ProjectFiles, Reader, Run, Schedule, Schema, Source, Subject, Timeouts, UnixShell,
    Written, Zero, has_ending, is_companion, on,
};
use crate::matcher::Matcher;
use crate::process::{Language, Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

const FOR_ANTIGRAVITY: &str = "this file maps hook names to events, which is Google Antigravity's format";
const HOOKED: Only = Only::Kinds(&[Kind::Shell, Kind::Write, Kind::Edit]);
const FILE_ALIASES: &[&str] = &["Write", "Edit", "MultiEdit", "write", "search_replace", "write_file"];

pub static AGENTS: Dialect = Dialect {
    name: "agents",
    title: ".agents",
    by_default: true,
    folders: &[".agents"],
    discover,
    project_files: ProjectFiles::RootToStart,
    read,
    schema: Schema {
        fields: &[("type", Field::Type), ("command", Field::Command), ("timeout", Field::UnreadTimeout)],
        timeouts: Timeouts::whole_seconds(30.0, Zero::Default),
        reads_null_as_absent: false,
        on_bad_entry: Flaw::loss_when_decoded,
        refine,
        example: r#"{"hooks": {"PreToolUse": [{"matcher": "run", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
        ..usual::SCHEMA
    },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Blocks).only(HOOKED),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback).only(HOOKED),
        on(Event::STOP, Subject::Ignored, Effect::Blocks),
    ],
    matcher,
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "run", &[]).form(Form::Argv).aliases(&["Bash", "run_terminal_command"]),
            tool(Kind::Write, "write_file", &[(Key::Path, "path"), (Key::Content, "contents")]).aliases(FILE_ALIASES),
            tool(Kind::Edit, "search_replace", keys::EDIT_AT_PATH).aliases(FILE_ALIASES),
        ],
        others: &[],
        mcp: Mcp::AsGiven,
        absolute_paths: false,
    },
    keys: payload_keys,
    launch,
    streams: Streams { cap: DEFAULT_CAP, linger: Linger::UntilTimeout, stdout: Reading::Never },
    decode,
    schedule: Schedule { stops_at_deny: true, ..Schedule::SERIAL },
    lint: LintFacts {
        needs_type: true,
        keys_below: |_, key, tool| match (key, tool) {
            ("tool_input", "run") => Some(&["argv", "command", "timeout_sec"]),
            ("tool_input", "write_file") => Some(&["path", "contents"]),
            ("tool_input", "search_replace") => Some(&["path", "old_string", "new_string", "replace_all"]),
            _ => None,
        },
        ..usual::LINT
    },
    ..usual::DIALECT
};

fn discover(files: &mut dyn Files) {
    if let Some(home) = files.in_home("") {
        let base = files.source(home, Scope::User);
        add_below(files, &base);
    }
    for folder in files.project().folders.clone() {
        let base = files.source(folder.clone(), Scope::Project).in_folder(&folder);
        add_below(files, &base);
    }
}

/// Adds the files below `base.path`, which is the home folder or a project folder. Each is a source like `base`.
fn add_below(files: &mut dyn Files, base: &Source) {
    let is_antigravity_loaded = files.is_selected(&ANTIGRAVITY);
    if let Some(file) = files.load(base.at(join_relative(&base.path, ".agents/hooks.json")))
        && is_antigravity_loaded
        && base.scope == Scope::Project
    {
        file.findings.retain(|finding| finding.message != FOR_ANTIGRAVITY);
    }
    let children = files.children(&join_relative(&base.path, ".agents/hooks"));
    for path in children.iter().filter(|path| has_ending(path, "json") && !is_companion(path)) {
        files.load(base.at(path.clone()));
    }
    mention_scripts(files, &children);
    if files.is_thorough() {
        for path in files.files_below(&base.path.join(".kyotoagent"), "json", 2) {
            if path.ends_with("hooks.json") || path.parent().is_some_and(|folder| folder.ends_with("hooks")) {
                files.mention(&path, "hookrun does not load .kyotoagent", "Move the file to .agents/hooks");
            }
        }
        let children = files.children(&join_relative(&base.path, ".kyotoagent/hooks"));
        mention_scripts(files, &children);
    }
}

/// The agent makes a hook of a script such as `pre_guard.sh`, with no entry in any file, unless a command names it.
fn mention_scripts(files: &mut dyn Files, paths: &[PathBuf]) {
    for script in paths.iter().filter(|path| has_ending(path, "sh") || has_ending(path, "py")) {
        let name = script.file_name().unwrap_or_default().to_string_lossy();
        let is_bound_by_name = ["pre_", "post_", "stop_"].iter().any(|prefix| name.starts_with(prefix));
        let mut documents = files.loaded().iter().filter_map(|file| file.document.as_ref());
        if is_bound_by_name && !documents.any(|document| document.text.contains(name.as_ref())) {
            let message = "kyotoagent runs this script because of its name, and hookrun does not";
            files.mention(script, message, "Name it in a command in .agents/hooks.json");
        }
    }
}

fn read(reader: &mut Reader, root: &Node) {
    if let Some(version) = root.entry("protocolVersion") {
        return reader.foreign_format(&version.key_span, "the Agent Hooks Protocol");
    }
    let Some(named) = antigravity::first_named_hook(reader, root) else {
        reader.settings_object(root);
        return;
    };
    // One file may serve both agents.
    if root.get("hooks").is_some() {
        for hooks in root.all("hooks") {
            reader.hooks_value(&hooks.node);
        }
        // A leading underscore is how people park hooks on purpose.
        if named.key.starts_with('_') {
            return;
        }
    } else if root.entries().iter().any(antigravity::is_hooks_key) {
        // It is in the wrong letter case, which this reports.
        reader.hooks_key(root);
    }
    let help = if reader.file.source.scope == Scope::Explicit {
        "To read those hooks, name the file as antigravity:FILE"
    } else {
        "To run those hooks, add antigravity to --dialect"
    };
    reader.report(Impact::Notice, Code::ForeignFormat, &named.key_span, FOR_ANTIGRAVITY, help).warning();
}

fn refine(reader: &mut Reader, _: Written, hook: &mut Hook) {
    if hook.event.matches_tools() && hook.selector.text.as_deref().is_some_and(has_star) {
        let help = "Leave the matcher out to match every hooked tool";
        reader
            .report(Impact::Quiet, Code::DeadMatcher, &hook.selector.span, "`*` is no wildcard in .agents", help)
            .costs("There it matches nothing; hookrun takes it as every tool");
    }
}

fn has_star(matcher: &str) -> bool {
    matcher.split('|').any(|piece| piece.trim() == "*")
}

fn matcher(text: &str, _: &EventSpec) -> Matcher {
    if has_star(text) { Matcher::All } else { Matcher::of(text.trim(), |text| Matcher::names(text, &['|'])) }
}

fn payload_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let input = PayloadKey::built("tool_input", |context| {
        let input = &context.part?.input;
        Some(if input.kind() == Type::Object { input.clone() } else { Object::default().into() })
    });
    match spec.event {
        Event::PRE_TOOL_USE => vec![PayloadKey::TOOL_NAME, input],
        Event::POST_TOOL_USE => vec![PayloadKey::TOOL_NAME, input, PayloadKey::RESULT_TEXT.sent_as("tool_result")],
        _ => vec![PayloadKey::built("reason", |_| Some("end_turn".into()))],
    }
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let mut launch = context.launch(command, UnixShell::Sh, context.folder());
    // The agent replaces it as text, even between single quotes. Elsewhere the shell gives the same.
    if let (Some(text), Some(home)) = (launch.text_in(Language::Posix), context.environment.text("HOME")) {
        *text = text.replace("$HOME", &home);
    }
    Ok(launch)
}

/// Stdout is never read, and before a tool every failure denies.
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
