//! hookrun as a hook of Kimi Code. Observed in version 2.11.1.

use std::path::PathBuf;

use serde_json::Value;

use crate::agent::shared::reply::NestedAnswer;
use crate::agent::shared::{text_of_parts, usual};
use crate::base::json::Object;
use crate::base::model::{Decision, Environment, Event, SystemFolder};
use crate::contract::host::Ability::{Block, Context, ReplaceResult, Rewrite};
use crate::contract::host::{
    Ability, Host, HostEvent, HostFile, Incoming, Installer, Method, Obstacle, OnWindows, SettingsFile, WrittenHandler,
    event,
};
use crate::contract::{Layout, ProjectFiles};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, same_as, tool};

pub static HOST: Host = Host {
    obstacle,
    machine_obstacle,
    renamed_keys: &[
        ("tool_call_id", "tool_use_id"),
        ("tool_output", "tool_response"),
        ("response_text", "last_assistant_message"),
        ("response", "last_assistant_message"),
        ("agent_name", "agent_type"),
    ],
    translate,
    answer,
    notes: &["It shows hooks 2,000 characters of a result, takes no feedback, and fires no stop under --prompt"],
    ..usual::host("kimi", "Kimi Code", &TOOLS, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &[
    on(Event::PRE_TOOL_USE, &[Block, Rewrite]),
    on(Event::PERMISSION_REQUEST, &[]),
    on(Event::POST_TOOL_USE, &[ReplaceResult]),
    on(Event::POST_TOOL_USE_FAILURE, &[]),
    on(Event::USER_PROMPT_SUBMIT, &[Block, Context]),
    on(Event::STOP, &[Block]),
    on(Event::SUBAGENT_START, &[]),
    on(Event::SUBAGENT_STOP, &[]),
    on(Event::SESSION_START, &[Context]),
    on(Event::SESSION_END, &[]),
    on(Event::PRE_COMPACT, &[]),
    on(Event::POST_COMPACT, &[]),
    on(Event::NOTIFICATION, &[]),
    on(Event::INTERRUPT, &[]),
];

/// It has these too, and hookrun is registered for none of them.
const OTHER_EVENTS: [&str; 6] =
    ["PermissionResult", "UserPromptQueued", "TurnStarted", "StopFailure", "SessionHeartbeat", "TaskStarted"];
const LONGEST_TIMEOUT: u64 = 600;

const fn on(event: Event, abilities: &'static [Ability]) -> HostEvent {
    event::on(event, 60, abilities).at_most(LONGEST_TIMEOUT)
}

static TOOLS: Vocabulary = Vocabulary::of(
    Mcp::DoubleUnderscore,
    &[
        tool(Kind::Shell, "Bash", &[(Key::Folder, "cwd"), (Key::Background, "run_in_background")]),
        tool(Kind::Read, "Read", &[keys::PATH]),
        tool(Kind::Read, "ReadMediaFile", &[keys::PATH]),
        tool(Kind::Write, "Write", keys::WRITE_AT_PATH),
        tool(Kind::Edit, "Edit", keys::EDIT_AT_PATH),
        tool(Kind::WebFetch, "FetchURL", &[]),
        tool(Kind::Agent, "AgentSwarm", &[(Key::PROMPT, "prompt_template")]).form(Form::Swarm),
        same_as("Skill", "Skill", &[]),
    ],
);

const SYSTEM: SystemFolder = SystemFolder {
    linux: "/etc/kimi/code",
    macos: "/Library/Application Support/Kimi/Code",
    windows: r"C:\Program Files\Kimi\Code",
};
const SYSTEM_FILE: &str = "config.d/hookrun.toml";

static INSTALLER: Installer = Installer {
    project_file: None,
    project_files: ProjectFiles::Root,
    settings_folders: &[".kimi-code"],
    user_folder: |environment| environment.folder("KIMI_CODE_HOME", ".kimi-code"),
    user_file: "config.toml",
    system_file: Some((SYSTEM, SYSTEM_FILE)),
    method: Method::Settings(SettingsFile {
        layout: Layout::List,
        on_windows: OnWindows::ShOrCmd,
        ..SettingsFile::USUAL
    }),
    next_step: "Restart Kimi Code.",
};

fn obstacle(file: &HostFile) -> Option<Obstacle> {
    let is_valid_field = |(key, value): (&String, &Value)| match key.as_str() {
        "event" | "command" | "matcher" => value.is_string(),
        "timeout" => value.as_u64().is_some_and(|seconds| (1..=LONGEST_TIMEOUT).contains(&seconds)),
        _ => false,
    };
    let is_valid = |handler: &WrittenHandler| {
        let has_event = EVENTS.iter().any(|event| event.name == handler.event) || OTHER_EVENTS.contains(&handler.event);
        let has_command = handler.fields["command"].as_str().is_some_and(|command| !command.is_empty());
        has_event && has_command && handler.fields.as_object().into_iter().flatten().all(is_valid_field)
    };
    let help = "Give each hook a known `event`, a `command`, and at most a `matcher` and a `timeout` up to 600";
    let are_valid = file.handlers().iter().all(is_valid);
    (!are_valid).then(|| Obstacle::in_file("has an invalid hook, so Kimi Code drops them all", help))
}

fn machine_obstacle(environment: &Environment) -> Option<(PathBuf, Obstacle)> {
    let path = SYSTEM.path(environment).join("policy.toml");
    let policy = &HostFile::read(&path).root["hooks"];
    if policy["allow_managed_only"] == true && !path.with_file_name(SYSTEM_FILE).exists() {
        return Some((path, Obstacle::everywhere("has `allow_managed_only`", "Run `hookrun install kimi --system`")));
    }
    let disabled = policy["disabled"].as_array()?;
    let is_off = EVENTS.iter().any(|event| !event.abilities.is_empty() && disabled.contains(&event.name.into()));
    is_off.then(|| (path, Obstacle::everywhere("disables an event that hookrun answers", "Change `hooks.disabled`")))
}

fn translate(incoming: &mut Incoming) {
    if incoming.has_text("agent_id", "main") {
        incoming.payload.remove("agent_id");
    }
    // A subagent's end fires this event and then its own.
    incoming.particulars.is_skipped = incoming.event == Event::STOP && incoming.payload.has("agent_id");
    incoming.set_if_given("error", incoming.payload.object("error").unwrap_or_default().given("message"));
    incoming.set_if_given("prompt", incoming.payload.get("prompt").and_then(text_of_parts).as_ref());
}

/// It reads a deny in one form, on every event.
fn answer(event: &HostEvent, decision: &Decision) -> Object {
    let mut answer = NestedAnswer::usual(event, decision);
    answer.permission(decision);
    answer.finish(event)
}
