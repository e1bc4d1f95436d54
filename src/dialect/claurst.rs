//! Claurst (github.com/AiFeatures/claurst, a fork of Kuberwastaken/claurst). Read in its source, December 2026; not run.

use std::path::{Path, PathBuf};

use crate::contract::output::{NESTED, Printed, check_types, verdict};
use crate::contract::{
    CommandHandler, Dialect, Effect, Field, FileStatus, Files, Launch, LaunchContext, Layout, LintFacts, Loss,
    PayloadContext, Plugin, Reader, Run, Schedule, Schema, Subject, Timeouts, Trust, Waiting, Zero, on,
};
use crate::document::Node;
use crate::json::{Object, Type};
use crate::matcher::Matcher;
use crate::model::{Answer, Code, Event, Fault, Scope, Verdict};
use crate::process::{Linger, Reading, Streams};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, tool};

const POST_MODEL_TURN: Event = Event("PostModelTurn");

pub static CLAURST: Dialect = Dialect {
    name: "claurst",
    title: "Claurst",
    by_default: true,
    folders: &[".claurst", ".config/claurst"],
    trust_variable: None,
    discover,
    read,
    manifest: Some(("plugin.json", read_manifest)),
    apply_switches: |_| {},
    schema: Schema {
        layout: Layout::Groups,
        fields: &[("type", Field::Type), ("command", Field::Command), ("timeout", Field::Timeout)],
        other_handlers: &[],
        other_keys: &[],
        timeouts: Timeouts::whole_seconds(60.0, Zero::Default),
        reads_null_as_absent: true,
        on_bad_entry: |_, _| Loss::Group,
        example: r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}}"#,
    },
    events: &[
        on(Event::PRE_TOOL_USE, Subject::Tool, Effect::Permits),
        on(Event::POST_TOOL_USE, Subject::Tool, Effect::Feedback),
        on(Event::USER_PROMPT_SUBMIT, Subject::Ignored, Effect::Blocks),
        on(Event::STOP, Subject::Ignored, Effect::Blocks),
        on(Event::SUBAGENT_STOP, Subject::Ignored, Effect::Blocks),
        on(Event::SESSION_START, Subject::Key("source", &["startup", "resume"]), Effect::Nothing),
        on(Event::SESSION_END, Subject::Key("reason", &["prompt_input_exit", "other"]), Effect::Nothing),
        on(Event::NOTIFICATION, Subject::Ignored, Effect::Nothing).waiting(Waiting::Never),
        on(Event::PRE_COMPACT, Subject::Key("trigger", &["manual", "auto"]), Effect::Nothing),
        on(POST_MODEL_TURN, Subject::Ignored, Effect::Blocks),
    ],
    matcher: |text, _| Matcher::of(text.trim(), |text| Matcher::names_or_regex(text).or_else(|| Matcher::glob(text))),
    tools: Vocabulary {
        tools: &[
            tool(Kind::Shell, "Bash", &[(Key::Background, "run_in_background")]),
            tool(Kind::Write, "Write", keys::WRITE),
            tool(Kind::Edit, "Edit", keys::EDIT),
            tool(Kind::Edit, "BatchEdit", keys::EDIT).form(Form::Batch),
            tool(Kind::Patch, "ApplyPatch", &[(Key::Patch, "patch")]),
            tool(Kind::Read, "Read", keys::READ),
            tool(Kind::Glob, "Glob", keys::SEARCH),
            tool(Kind::Grep, "Grep", keys::SEARCH),
            tool(Kind::Agent, "Agent", &[]),
            tool(Kind::WebFetch, "WebFetch", &[]),
            tool(Kind::WebSearch, "WebSearch", &[]),
            tool(Kind::Todo, "TodoWrite", &[]),
        ],
        others: &["NotebookEdit"],
        mcp: Mcp::DoubleUnderscore,
        absolute_paths: false,
    },
    payload,
    launch,
    streams: Streams { cap: 1 << 20, linger: Linger::UntilTimeout, stdout: Reading::Always },
    decode,
    how_to_deny: |_| "use exit 2 with the reason on stderr",
    schedule: Schedule::SERIAL,
    project_files: crate::contract::ProjectFiles::RootToStart,
    has_permission_rules: false,
    keys: |_| Vec::new(),
    windows: crate::contract::WindowsShell::CMD,
    exports: None,
    http: None,
    prompts: None,
    plugin_tools: None,
    lint: LintFacts {
        needs_type: false,
        reads_comments: false,
        reads_bom: false,
        follows_cd: true,
        context_limit: None,
        streams_are_sockets: false,
        plugin_servers: None,
        drops_foreign_file: |_| false,
        keys_below: |_, _, _| None,
        other_variables: &["CLAURST_HOME"],
    },
};

fn discover(files: &mut dyn Files) {
    let environment = files.environment();
    let old_home = || environment.home().map(|home| home.join(".claurst")).filter(|folder| files.exists(folder));
    let new_home = || Some(environment.xdg_folder("XDG_CONFIG_HOME", ".config")?.join("claurst"));
    if let Some(home) = environment.path("CLAURST_HOME").map(Path::to_owned).or_else(old_home).or_else(new_home) {
        files.add(home.join("settings.json"), Scope::User);
        plugins(files, &home.join("plugins"), Trust::Given);
    }
    // Read only to say that they never run.
    for base in files.project().folders.clone().iter().map(|folder| folder.join(".claurst")) {
        for name in ["settings.json", "settings.jsonc"] {
            files.load(files.source(base.join(name), Scope::Project).with_trust(Trust::Refused));
        }
        plugins(files, &base.join("plugins"), Trust::Refused);
    }
}

fn plugins(files: &mut dyn Files, folder: &Path, trust: Trust) {
    let mut found: Vec<(Plugin, Option<PathBuf>)> = Vec::new();
    for root in files.children(folder) {
        let paths = ["plugin.json", "plugin.toml"].map(|name| root.join(name));
        let manifest = paths.into_iter().find_map(|path| Some((files.peek(path.clone())?, path)));
        let mut plugin = Plugin::at(&root);
        if let Some(name) = manifest.as_ref().and_then(|(manifest, _)| manifest["name"].as_str()) {
            plugin.name = name.to_owned();
        }
        found.push((plugin, manifest.map(|(_, path)| path)));
    }
    found.sort_by(|(left, _), (right, _)| left.name.cmp(&right.name));
    for (index, (plugin, manifest)) in found.iter().enumerate() {
        let is_repeat =
            found[..index].iter().any(|(earlier, manifest)| earlier.name == plugin.name && manifest.is_some());
        let rejection = match manifest {
            None => {
                Some(("this folder has no manifest, so it is no plugin", "Add a plugin.json with a `name` at its root"))
            }
            Some(_) if is_repeat => {
                Some(("another plugin has this one's name, and came first", "Rename one of the two"))
            }
            Some(_) => None,
        };
        let inline = manifest.clone().map(|path| files.source(path, Scope::Plugin).read_by(read_manifest));
        for source in [files.source(plugin.root.join("hooks/hooks.json"), Scope::Plugin)].into_iter().chain(inline) {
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

fn read(reader: &mut Reader, root: &Node) {
    if !reader.expect_object(root) {
        return;
    }
    if reader.file.source.plugin.is_some() {
        return read_plugin_hooks(reader, root);
    }
    root.all("config").for_each(|config| reader.hooks_key(&config.node));
    reader.hooks_key(root);
}

fn read_manifest(reader: &mut Reader, root: &Node) {
    root.all("hooks").for_each(|hooks| read_plugin_hooks(reader, &hooks.node));
}

/// An event map, bare or wrapped.
fn read_plugin_hooks(reader: &mut Reader, node: &Node) {
    if node.get("hooks").is_some() { reader.hooks_key(node) } else { reader.hooks_value(node) }
}

fn payload(context: &PayloadContext) -> Object {
    let response = |text| Object::default().with("content", text).with("is_error", context.call.failed());
    let always_sent: &[_] = match context.event().event {
        Event::STOP | Event::SUBAGENT_STOP | POST_MODEL_TURN => &[("last_assistant_message", "")],
        Event::SESSION_START => &[("source", "")],
        Event::SESSION_END => &[("reason", "")],
        Event::NOTIFICATION => &[("message", "")],
        Event::PRE_COMPACT => &[("trigger", ""), ("custom_instructions", "")],
        _ => &[],
    };
    let own = context.session().with_some("tool_response", context.result_text().map(response));
    context.with_defaults(own, always_sent).filled_from(&context.call.other_fields())
}

fn launch(context: &LaunchContext, command: &CommandHandler) -> Result<Launch, String> {
    let launch =
        context.launch(command, "/bin/sh", &context.project.start).with("CLAUDE_PROJECT_DIR", context.folder());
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

fn read_answer(top: &Object) -> Result<Answer, Fault> {
    const WORDS: &[&str] = &["allow", "approve", "ask", "deny", "block"];
    let text = |key| (key, Type::String);
    check_types(top, "", &[text("reason"), text("additionalContext"), (NESTED, Type::Object)], true)?;
    let nested = top.object(NESTED).unwrap_or_default();
    check_types(&nested, "hookSpecificOutput.", &[text("permissionDecisionReason"), text("additionalContext")], true)?;
    let verdict =
        verdict(&nested, "permissionDecision", WORDS)?.or(verdict(top, "decision", WORDS)?).unwrap_or_default();
    let reason = nested.text("permissionDecisionReason").or(top.text("reason"));
    Ok(Answer {
        verdict,
        reason: reason.or_else(|| (verdict == Verdict::Deny).then(|| "blocked by hook".into())),
        input: nested.given("updatedInput").or(top.given("updatedInput")).cloned(),
        context: nested.text("additionalContext").or(top.text("additionalContext")),
        ..Answer::default()
    })
}
