//! hookrun as a hook of Qwen Code. Observed in version 0.24.4.

use std::path::Path;

use super::files::SYSTEM;
use super::{QWEN, home};
use crate::agent::shared::reply::{NestedAnswer, denial};
use crate::agent::shared::{checkouts_in, usual};
use crate::base::json::Object;
use crate::base::model::{Decision, Event};
use crate::contract::ProjectFiles;
use crate::contract::host::Ability::{Allow, Ask, Block, Context, Feedback, Rewrite};
use crate::contract::host::{
    Ability, Host, HostEvent, Incoming, Installer, Method, OnWindows, Quirk, SettingsFile, event,
};

pub static HOST: Host = Host {
    quirks: &[Quirk::LosesAsks],
    dotenv_files: &[".qwen/.env", ".env"],
    start_folder: |_, environment| environment.path("QWEN_PROJECT_DIR").map(Path::to_owned),
    translate,
    answer,
    unseen: &[
        "whether you have told it to trust this folder, if folder trust is on",
        "whether it is started with --bare or --safe-mode",
    ],
    ..usual::host_with(&QWEN, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &[
    on(Event::PRE_TOOL_USE, &[Block, Ask]),
    on(Event::PERMISSION_REQUEST, &[Block, Ask, Allow, Rewrite]),
    on(Event::POST_TOOL_USE, &[Context, Feedback]),
    on(Event::POST_TOOL_USE_FAILURE, &[Context, Feedback]),
    on(Event::USER_PROMPT_SUBMIT, &[Block, Context]),
    on(Event::STOP, &[Block]),
    on(Event::SUBAGENT_START, &[Context]),
    on(Event::SUBAGENT_STOP, &[Block]),
    on(Event::SESSION_START, &[Context]),
    on(Event::SESSION_END, &[]),
    on(Event::PRE_COMPACT, &[]),
    on(Event::POST_COMPACT, &[]),
    on(Event::NOTIFICATION, &[]),
];

static INSTALLER: Installer = Installer {
    project_file: Some(".qwen/settings.json"),
    project_files: ProjectFiles::StartFolder,
    settings_folders: &[".qwen"],
    user_folder: home,
    user_file: "settings.json",
    system_file: Some((SYSTEM, "settings.json")),
    method: Method::Settings(SettingsFile { on_windows: OnWindows::PowerShellByName, ..SettingsFile::of(&QWEN) }),
    next_step: "Restart Qwen Code, or open /hooks in a running session.",
};

/// Qwen Code reads a timeout of 1000 or more as milliseconds.
const fn on(event: Event, abilities: &'static [Ability]) -> HostEvent {
    event::on(event, 60, abilities).at_most(999)
}

fn translate(incoming: &mut Incoming) {
    // A subagent may work in a worktree of its own, and its calls still have the project as their `cwd`.
    if incoming.payload.has("agent_id") {
        incoming.particulars.other_cwds = checkouts_in(&incoming.start.join(".qwen/worktrees"));
    }
    // It fires the prompt's event again after every tool result, with no text.
    let has_text = |key| incoming.payload.text(key).is_some_and(|text| !text.is_empty());
    incoming.particulars.is_skipped =
        incoming.event == Event::USER_PROMPT_SUBMIT && !has_text("prompt") && !has_text("submitted_prompt");
}

fn answer(event: &HostEvent, decision: &Decision) -> Object {
    let mut answer = NestedAnswer::usual(event, decision);
    // Of several hooks' verdicts the last counts, but this blocks the one call whatever follows.
    if event.event == Event::PRE_TOOL_USE
        && let Some(reason) = denial(decision)
    {
        answer.top = answer.top.with("continue", false).with("stopReason", reason);
    }
    answer.finish(event)
}
