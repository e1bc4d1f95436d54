//! hookrun as a hook of Gemini CLI. Observed in version 0.72.0.

use std::path::Path;

use super::{GEMINI, SYSTEM, home};
use crate::agent::shared::reply::{NestedAnswer, denial, for_model, for_user, joined, new_result};
use crate::agent::shared::{checkouts_in, mcp, usual};
use crate::base::json::Object;
use crate::base::model::{Decision, Event, Verdict};
use crate::contract::ProjectFiles;
use crate::contract::host::Ability::{Ask, Block, Context, Feedback, Halt, ReplaceResult, Rewrite};
use crate::contract::host::{Host, HostEvent, Incoming, Installer, Method, SettingsFile, WhenMissing, named_by, on};

pub static HOST: Host = Host {
    dotenv_files: &[".gemini/.env", ".env"],
    start_folder: |_, environment| environment.path("GEMINI_PROJECT_DIR").map(Path::to_owned),
    translate,
    answer,
    unseen: &[
        "whether you have told it to trust this folder",
        "whether an editor drives it over ACP, where it runs no hook on a tool call",
    ],
    ..usual::host_with(&GEMINI, EVENTS, &INSTALLER)
};

static EVENTS: &[HostEvent] = &named_by(
    &GEMINI,
    [
        on(Event::PRE_TOOL_USE, 60, &[Block, Ask, Rewrite, Halt]),
        on(Event::POST_TOOL_USE, 60, &[Context, Feedback, ReplaceResult, Halt]).with_failures(),
        on(Event::USER_PROMPT_SUBMIT, 60, &[Block, Context, Halt]),
        on(Event::STOP, 60, &[Block, Halt]),
        on(Event::SESSION_START, 60, &[Context]),
        on(Event::SESSION_END, 60, &[]),
        on(Event::PRE_COMPACT, 60, &[]),
        on(Event::NOTIFICATION, 60, &[]),
    ],
);

static INSTALLER: Installer = Installer {
    project_file: Some(".gemini/settings.json"),
    project_files: ProjectFiles::StartFolder,
    settings_folders: &[".gemini"],
    user_folder: home,
    user_file: "settings.json",
    system_file: Some((SYSTEM, "settings.json")),
    method: Method::Settings(SettingsFile { when_missing: WhenMissing::BlocksTools, ..SettingsFile::of(&GEMINI) }),
    next_step: "Restart Gemini CLI. It runs hooks only in a folder that you have told it to trust.",
};

fn translate(incoming: &mut Incoming) {
    let given = incoming.payload.clone();
    incoming.set_if_given("last_assistant_message", given.given("prompt_response"));

    let has_error = given.object("tool_response").is_some_and(|response| response.given("error").is_some());
    if incoming.event == Event::POST_TOOL_USE && has_error {
        incoming.event = Event::POST_TOOL_USE_FAILURE;
    }

    // `mcp_git_hub_push` alone does not say where the server's name ends.
    if let Some(context) = given.object("mcp_context")
        && let Some(server) = context.text("server_name")
        && let Some(tool) = context.text("tool_name")
    {
        incoming.payload.set("tool_name", mcp::usual_name(&server, &tool));
    }
    // With an editor, a relative path starts at the workspace folder or the repository of the file that is open.
    let folders = incoming.environment.get("GEMINI_CLI_IDE_WORKSPACE_PATH").map(std::env::split_paths);
    for folder in folders.into_iter().flatten().filter(|folder| folder.is_absolute()) {
        if ["read_file", "write_file", "replace"].contains(&incoming.tool_name().as_str()) {
            incoming.particulars.other_cwds.extend(checkouts_in(&folder).into_iter().chain([folder]));
        }
    }
}

fn answer(event: &HostEvent, decision: &Decision) -> Object {
    let mut answer = NestedAnswer::new(decision);
    answer.nest("tool_input", decision.updated_input.clone());
    match new_result(decision) {
        // The reason of a deny takes the result's place. A deny also drops the context, so that goes with the reason.
        Some(result) => answer.block("deny", joined([&result].into_iter().chain(&for_model(decision)))),
        None => {
            answer.block("deny", denial(decision));
            answer.nest("additionalContext", for_model(decision));
        }
    }
    if decision.decision == Verdict::Ask {
        answer.block("ask", decision.reason.clone());
        // Its question shows only this text, and never the reason.
        if let Some(shown) = joined(decision.reason.iter().chain(&for_user(decision))) {
            answer.top.set("systemMessage", shown);
        }
    }
    answer.finish(event)
}
