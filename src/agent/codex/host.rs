//! hookrun as a hook of Codex. Observed in version 0.177.3.

use super::files::SYSTEM;
use super::{CODEX, approval, home};
use crate::agent::shared::reply::{NestedAnswer, denial, for_model, new_result};
use crate::agent::shared::{mcp, usual};
use crate::base::json::Object;
use crate::base::model::{Decision, Event};
use crate::contract::ProjectFiles;
use crate::contract::host::Ability::{Allow, Ask, Block, Context, Feedback, Halt, ReplaceResult, Rewrite};
use crate::contract::host::{Host, HostEvent, Incoming, Installer, Method, OnWindows, Quirk, SettingsFile, on};

pub static HOST: Host = Host {
    quirks: &[Quirk::ReadsMainCheckout],
    translate: |incoming| mcp::restore_server(incoming, mcp_servers),
    answer,
    withheld: approval::withheld,
    unseen: &["whether you have told it to trust this project"],
    ..usual::host_with(&CODEX, EVENTS, &INSTALLER)
};

/// One key too many voids a deny, so these lists must not claim more than each event takes.
static EVENTS: &[HostEvent] = &[
    on(Event::SESSION_START, 600, &[Context, Halt]),
    on(Event::SESSION_END, 3, &[]).at_most(3),
    on(Event::USER_PROMPT_SUBMIT, 600, &[Block, Context, Halt]),
    on(Event::PRE_TOOL_USE, 600, &[Block, Rewrite, Context]),
    on(Event::PERMISSION_REQUEST, 600, &[Block, Ask, Allow]),
    on(Event::POST_TOOL_USE, 600, &[Context, Feedback, ReplaceResult, Halt]),
    on(Event::STOP, 600, &[Block, Halt]),
    on(Event::SUBAGENT_START, 600, &[Context, Halt]),
    on(Event::SUBAGENT_STOP, 600, &[Block, Halt]),
    on(Event::PRE_COMPACT, 600, &[Block, Halt]),
    on(Event::POST_COMPACT, 600, &[Halt]),
    on(Event::INTERRUPT, 3, &[]).at_most(3),
];

static INSTALLER: Installer = Installer {
    project_file: Some(".codex/hooks.json"),
    project_files: ProjectFiles::RootToStart,
    settings_folders: &[".codex"],
    user_folder: home,
    user_file: "hooks.json",
    system_file: Some((SYSTEM, "hooks.json")),
    method: Method::Settings(SettingsFile {
        on_windows: OnWindows::PowerShellUnder("commandWindows"),
        ..SettingsFile::of(&CODEX)
    }),
    next_step: "Start Codex, trust the project, then open /hooks and approve each entry.",
};

fn mcp_servers(incoming: &Incoming) -> Vec<String> {
    let mut files = mcp::in_and_above(incoming.start, ".codex/config.toml");
    files.extend(home(incoming.environment).map(|home| home.join("config.toml")));
    mcp::configured_servers(&files, "mcp_servers")
}

fn answer(event: &HostEvent, decision: &Decision) -> Object {
    let mut answer = NestedAnswer::new(decision);
    answer.nest("additionalContext", for_model(decision));
    match event.event {
        Event::PRE_TOOL_USE => {
            answer.permission(decision);
            // This `allow` only carries the rewrite: Codex takes one in no other form.
            if let Some(input) = &decision.updated_input {
                answer.nested.set("permissionDecision", "allow");
                answer.nested.set("updatedInput", input.clone());
            }
        }
        Event::PERMISSION_REQUEST => answer.permission_request(decision),
        // The reason of a block takes the result's place, so mere feedback goes as context.
        Event::POST_TOOL_USE => answer.block("block", new_result(decision)),
        Event::PRE_COMPACT => {
            if let Some(reason) = denial(decision) {
                answer.top.set("continue", false);
                answer.top.set("stopReason", reason);
            }
        }
        _ => answer.block("block", denial(decision)),
    }
    answer.finish(event)
}
