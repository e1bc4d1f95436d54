//! Claurst (github.com/AiFeatures/claurst, a fork of Kuberwastaken/claurst). Read in its source, December 2026; not run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::agent::shared::usual;
use crate::base::document::Node;
use crate::base::json::{Object, Type};
use crate::base::model::{Answer, Code, Event, Fault, Scope, Verdict, join_relative};
use crate::contract::output::{IN_NESTED, NESTED, Null, Printed, check_types, verdict};
use crate::contract::{
    CommandHandler, Dialect, Effect, EventSpec, FileStatus, Files, Launch, LaunchContext, LintFacts, Loss, Manifest,
    PayloadKey, Plugin, ProjectFiles, Reader, Run, Schema, Subject, Trust, UnixShell, Waiting, WindowsShell, on,
};
use crate::matcher::Matcher;
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

const POST_MODEL_TURN: Event = Event("PostModelTurn");

pub static CLAURST: Dialect = Dialect {
    name: "claurst",
    title: "Claurst",
    by_default: true,
    folders: &[".claurst", ".config/claurst"],
    discover,
    project_files: ProjectFiles::RootToStart,
    read,
    plugin_manifest: Some(Manifest { path: "plugin.json", read: read_manifest, shipped: |_, _| {} }),
    schema: Schema { on_bad_entry: |_, _| Loss::Group, ..usual::SCHEMA },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks),
        on(Event::STOP, Subject::Ignored, Effect::Blocks),
        on(Event::SUBAGENT_STOP, Subject::Ignored, Effect::Blocks),
        on(Event::SESSION_START, Subject::Key("source", &["startup", "resume"]), Effect::Nothing),
        on(Event::SESSION_END, Subject::Key("reason", &["prompt_input_exit", "other"]), Effect::Nothing),
        on(Event::NOTIFICATION, Subject::Ignored, Effect::Nothing).waiting(Waiting::Never),
        on(Event::PRE_COMPACT, Subject::TRIGGER, Effect::Nothing),
        on(POST_MODEL_TURN, Subject::Ignored, Effect::Blocks),
    ],
    matcher: |text, _| Matcher::of(text.trim(), |text| Matcher::names_or_regex(text).or_else(|| Matcher::glob(text))),
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "Bash", &[(Key::Background, "run_in_background")]),
            tool(Kind::Shell, "PowerShell", &[]),
            tool(Kind::Write, "Write", keys::WRITE),
            tool(Kind::Edit, "Edit", keys::EDIT),
            tool(Kind::Edit, "BatchEdit", keys::EDIT).form(Form::Batch),
            tool(Kind::Edit, "NotebookEdit", keys::NOTEBOOK).form(Form::Notebook),
            tool(Kind::Patch, "ApplyPatch", &[(Key::Patch, "patch")]),
            tool(Kind::Read, "Read", keys::READ),
            tool(Kind::Glob, "Glob", keys::SEARCH),
            tool(Kind::Grep, "Grep", keys::SEARCH),
            tool(Kind::Agent, "Agent", &[]),
            tool(Kind::WebFetch, "WebFetch", &[]),
            tool(Kind::WebSearch, "WebSearch", &[]),
            tool(Kind::Todo, "TodoWrite", &[]),
        ],
        others: &[],
        mcp: Mcp::DoubleUnderscore,
        absolute_paths: false,
    },
    keys: payload_keys,
    launch,
    windows: WindowsShell::CMD,
    streams: Streams { cap: 1 << 20, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode,
    lint: LintFacts {
        follows_cd: true,
        other_variables: &["CLAURST_HOME"],
        keys_below: |_, key, tool| match (key, tool) {
            ("tool_input", "Bash") => Some(&["command", "description", "timeout", "run_in_background"]),
            ("tool_input", "Write") => Some(&["file_path", "content"]),
            ("tool_input", "Edit") => Some(&["file_path", "old_string", "new_string", "replace_all"]),
            ("tool_input", "Read") => Some(&["file_path", "offset", "limit"]),
            ("tool_response", _) => Some(&["content", "is_error"]),
            _ => None,
        },
        ..usual::LINT
    },
    ..usual::DIALECT
};

fn discover(files: &mut dyn Files) {
    if let Some(home) = files.require_home(home(files)) {
        files.add(home.join("settings.json"), Scope::User);
        add_plugins(files, &home.join("plugins"), Trust::Given);
    }
    // A project's files are read only to say that they never run.
    for folder in files.project().folders.clone() {
        let base = folder.join(".claurst");
        for name in ["settings.json", "settings.jsonc"] {
            files.load(files.source(base.join(name), Scope::Project).with_trust(Trust::Refused));
        }
        add_plugins(files, &base.join("plugins"), Trust::Refused);
    }
}

/// `~/.claurst` is the older place, and is used where it exists.
fn home(files: &dyn Files) -> Option<PathBuf> {
    let environment = files.environment();
    if let Some(named) = environment.path("CLAURST_HOME") {
        return Some(named.to_owned());
    }
    let old = environment.home().map(|home| home.join(".claurst")).filter(|old| files.exists(old));
    old.or_else(|| Some(environment.xdg_folder("XDG_CONFIG_HOME", ".config")?.join("claurst")))
}

struct Found {
    plugin: Plugin,
    manifest: Option<PathBuf>,
}

fn add_plugins(files: &mut dyn Files, folder: &Path, trust: Trust) {
    let mut found: Vec<Found> = files.children(folder).iter().map(|root| find_plugin(files, root)).collect();
    found.sort_by(|left, right| left.plugin.name.cmp(&right.plugin.name));
    let mut names = HashSet::new();
    for Found { plugin, manifest } in &found {
        let rejection = if manifest.is_none() {
            Some(("this folder has no manifest, so it is no plugin", "Add a plugin.json with a `name` at its root"))
        } else if !names.insert(&plugin.name) {
            Some(("another plugin has this one's name, and came first", "Rename one of the two"))
        } else {
            None
        };
        let mut sources = vec![files.source(join_relative(&plugin.root, "hooks/hooks.json"), Scope::Plugin)];
        sources.extend(manifest.clone().map(|path| files.source(path, Scope::Plugin).read_by(read_manifest)));
        for source in sources {
            let Some(file) = files.load(source.of_plugin(plugin).with_trust(trust)) else { continue };
            if let Some((message, help)) = rejection {
                file.reject(Code::BadPlugin, message, help);
            }
            // The manifest's hooks only stand in for a file that is missing or does not parse.
            if file.status == FileStatus::Loaded {
                break;
            }
        }
    }
}

fn find_plugin(files: &mut dyn Files, root: &Path) -> Found {
    let mut plugin = Plugin::at(root);
    for path in [root.join("plugin.json"), root.join("plugin.toml")] {
        if let Some(manifest) = files.peek(path.clone()) {
            if let Some(name) = manifest["name"].as_str() {
                plugin.name = name.to_owned();
            }
            return Found { plugin, manifest: Some(path) };
        }
    }
    Found { plugin, manifest: None }
}

fn read(reader: &mut Reader, root: &Node) {
    if !reader.expect_object(root) {
        return;
    }
    if reader.file.source.plugin.is_some() {
        return read_plugin_hooks(reader, root);
    }
    for config in root.all("config") {
        reader.hooks_key(&config.node);
    }
    reader.hooks_key(root);
}

fn read_manifest(reader: &mut Reader, root: &Node) {
    for hooks in root.all("hooks") {
        read_plugin_hooks(reader, &hooks.node);
    }
}

/// An event map, bare or under a `hooks` key.
fn read_plugin_hooks(reader: &mut Reader, node: &Node) {
    if node.get("hooks").is_some() { reader.hooks_key(node) } else { reader.hooks_value(node) }
}

fn payload_keys(spec: &EventSpec) -> Vec<PayloadKey> {
    let mut keys = vec![PayloadKey::SESSION_ID, PayloadKey::CWD, PayloadKey::EVENT_NAME];
    let response = PayloadKey::built("tool_response", |context| {
        let call = context.call;
        Some(Object::default().with("content", call.result_text()).with("is_error", call.failed()).into())
    });
    keys.extend(match spec.event {
        Event::PRE_TOOL_USE => vec![PayloadKey::TOOL_NAME, PayloadKey::TOOL_INPUT],
        Event::POST_TOOL_USE => vec![PayloadKey::TOOL_NAME, PayloadKey::TOOL_INPUT, response],
        Event::USER_PROMPT_SUBMIT => vec![PayloadKey::PROMPT],
        Event::STOP | Event::SUBAGENT_STOP => vec![PayloadKey::STOP_HOOK_ACTIVE, PayloadKey::LAST_MESSAGE],
        POST_MODEL_TURN => vec![PayloadKey::LAST_MESSAGE],
        Event::SESSION_START => vec![PayloadKey::START_SOURCE],
        Event::SESSION_END => vec![PayloadKey::END_REASON],
        Event::NOTIFICATION => vec![PayloadKey::text("message")],
        Event::PRE_COMPACT => vec![PayloadKey::TRIGGER, PayloadKey::text("custom_instructions")],
        _ => Vec::new(),
    });
    keys
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let launch =
        context.launch(command, UnixShell::Sh, &context.project.start).with("CLAUDE_PROJECT_DIR", context.folder());
    Ok(match &context.hook.source.plugin {
        Some(plugin) => launch.with("CLAUDE_PLUGIN_ROOT", &plugin.root).with("CLAUDE_PLUGIN_NAME", &plugin.name),
        None => launch,
    })
}

fn decode(run: &Run) -> Answer {
    match run.code() {
        Some(0) => {}
        Some(2) => return Answer::deny(run.stderr().unwrap_or_else(|| format!("blocked by hook `{}`", run.command))),
        _ => return Answer::failed(run.failure()),
    }
    let fault = match run.printed() {
        Printed::Object(object) => match read_answer(&object) {
            Ok(answer) => return answer,
            Err(fault) => Some(fault),
        },
        Printed::Broken(fault) => Some(fault),
        Printed::Nothing | Printed::Text(_) => None,
    };
    // Whatever is not a valid answer is plain text.
    let takes_text = matches!(run.event.event, Event::USER_PROMPT_SUBMIT | Event::SESSION_START);
    Answer { context: takes_text.then(|| run.outcome.stdout.text().into_owned()), fault, ..Answer::default() }
}

/// The nested fields override those at the top, one at a time.
fn read_answer(top: &Object) -> Result<Answer, Fault> {
    const WORDS: &[&str] = &["allow", "approve", "ask", "deny", "block"];
    let context = ("additionalContext", Type::String);
    check_types(top, "", &[("reason", Type::String), context, (NESTED, Type::Object)], Null::IsAbsent)?;
    let nested = top.object(NESTED).unwrap_or_default();
    check_types(&nested, IN_NESTED, &[("permissionDecisionReason", Type::String), context], Null::IsAbsent)?;
    let verdict =
        verdict(&nested, "permissionDecision", WORDS)?.or(verdict(top, "decision", WORDS)?).unwrap_or_default();
    let mut reason = nested.text("permissionDecisionReason").or(top.text("reason"));
    if verdict == Verdict::Deny && reason.is_none() {
        reason = Some("blocked by hook".into());
    }
    Ok(Answer {
        verdict,
        reason,
        input: nested.given("updatedInput").or(top.given("updatedInput")).cloned(),
        context: nested.text("additionalContext").or(top.text("additionalContext")),
        ..Answer::default()
    })
}
