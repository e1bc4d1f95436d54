//! hookrun as a hook of Gemini CLI. Observed in version 0.72.0.

use std::path::Path;

use super::{GEMINI, SYSTEM, home, real_path};
use crate::agent::shared::mcp;
use crate::agent::shared::reply::{NestedAnswer, denial, for_model, for_user, joined, new_result, replacement_as_text};
use crate::base::json::Object;
use crate::base::model::{Decision, Event, Verdict};
use crate::contract::ProjectFiles;
use crate::contract::host::Ability::{Ask, Block, Context, Feedback, Halt, ReplaceResult, Rewrite};
use crate::contract::host::event::on;
use crate::contract::host::{
    Host, HostEvent, Incoming, Installer, Layout, Method, OnWindows, SettingsFile, WhenMissing,
};

pub static HOST: Host = Host {
    name: "gemini",
    title: "Gemini CLI",
    dialect: Some(&GEMINI),
    borrows: None,
    tools: &GEMINI.tools,
    events: &[
        on(Event::PRE_TOOL_USE, 60, &[Block, Ask, Rewrite, Halt]).named("BeforeTool"),
        on(Event::POST_TOOL_USE, 60, &[Context, Feedback, ReplaceResult, Halt]).named("AfterTool").with_failures(),
        on(Event::USER_PROMPT_SUBMIT, 60, &[Block, Context, Halt]).named("BeforeAgent"),
        on(Event::STOP, 60, &[Block, Halt]).named("AfterAgent"),
        on(Event::SESSION_START, 60, &[Context]),
        on(Event::SESSION_END, 60, &[]),
        on(Event::PRE_COMPACT, 60, &[]).named("PreCompress"),
        on(Event::NOTIFICATION, 60, &[]),
    ],
    installer: Installer {
        project_file: ".gemini/settings.json",
        project_files: ProjectFiles::StartFolder,
        settings_folders: &[".gemini"],
        user_folder: home,
        user_file: "settings.json",
        system_file: Some((SYSTEM, "settings.json")),
        method: Method::Settings(SettingsFile {
            layout: Layout::Groups,
            command_key: "command",
            timeout_key: "timeout",
            timeout_units_per_second: 1000,
            when_missing: WhenMissing::BlocksTools,
            on_windows: OnWindows::PowerShell,
            reads_reason_from_stderr: true,
        }),
        next_step: "Restart Gemini CLI. It runs hooks only in a folder that you have told it to trust.",
    },
    reads_main_checkout: false,
    gives_sockets: false,
    dotenv_files: &[".gemini/.env", ".env"],
    start_folder: |_, environment| environment.path("GEMINI_PROJECT_DIR").map(Path::to_owned),
    translate,
    replacement: replacement_as_text,
    takes_extra_fields: false,
    answer,
    withheld: |_, _| Vec::new(),
    unseen: &["whether you have told it to trust this folder"],
};

fn translate(incoming: &mut Incoming) -> Result<(), String> {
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
    real_path::show(incoming)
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
