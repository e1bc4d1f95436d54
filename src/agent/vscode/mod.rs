//! VS Code's own agent, which runs the registration for Copilot CLI. Observed in version 1.139.1.
//!
//! Its makers will remove this way of running hooks, so hookrun answers its calls and is never registered in it.

use crate::agent::copilot;
use crate::agent::shared::reply::{NestedAnswer, denial};
use crate::agent::shared::{mcp, usual};
use crate::base::json::Object;
use crate::base::model::{Decision, Environment, Event};
use crate::contract::SecondReader;
use crate::contract::host::Ability::{Allow, Ask, Block, Context, Feedback, Rewrite};
use crate::contract::host::{Borrowed, Host, HostEvent, Incoming, on};
use crate::tool::{Form, Key, Kind, Mcp, Vocabulary, keys, same_as, tool};

pub static HOST: Host = Host {
    borrows: Some(Borrowed {
        from: &copilot::host::HOST,
        includes_user_file: true,
        is_calling,
        obstacle: |_, _| None,
        starts_on: |_, _| true,
        // It starts a stop hook, and then ignores an answer in Copilot CLI's form.
        runs_on: |_, event| EVENTS.iter().any(|listed| listed.event == event) && !event.is_stop(),
    }),
    translate,
    answer,
    ..usual::host("vscode", "VS Code", &TOOLS, EVENTS, &copilot::host::INSTALLER)
};

pub static READER: SecondReader = SecondReader {
    title: HOST.title,
    dialect: &copilot::COPILOT,
    keys: "hook_event_name session_id transcript_path cwd timestamp tool_name tool_input tool_use_id tool_response \
        prompt stop_hook_active source model agent_id agent_type",
    input_keys: "command explanation goal mode task filePath dirPath path content oldString newString replacements \
        input code newCode query urls prompt description",
};

static EVENTS: &[HostEvent] = &[
    on(Event::PRE_TOOL_USE, 60, &[Block, Ask, Allow, Rewrite, Context]),
    on(Event::POST_TOOL_USE, 60, &[Context, Feedback]),
    on(Event::USER_PROMPT_SUBMIT, 60, &[Block, Context]),
    on(Event::STOP, 60, &[Block]),
    on(Event::SUBAGENT_START, 60, &[Context]),
    on(Event::SUBAGENT_STOP, 60, &[Block]),
    on(Event::SESSION_START, 60, &[Context]),
];

const PATH: (Key, &str) = (Key::Path, "filePath");
const EDIT: &[(Key, &str)] = &[PATH, (Key::Old, "oldString"), (Key::New, "newString")];
const RENAME: &[(Key, &str)] = &[PATH, (Key::Path, "uri"), (Key::Old, "symbol"), (Key::New, "newName")];
const TASK: &[(Key, &str)] =
    &[(Key::COMMAND, "task.command"), (Key::Named("args"), "task.args"), (Key::Named("cwd"), "workspaceFolder")];

static TOOLS: Vocabulary = Vocabulary::of(
    Mcp::SingleUnderscore,
    &[
        tool(Kind::Shell, "run_in_terminal", &[]),
        tool(Kind::Shell, "send_to_terminal", &[]),
        same_as("Bash", "create_and_run_task", TASK),
        tool(Kind::Read, "read_file", &[PATH]),
        tool(Kind::Read, "view_image", &[PATH]),
        tool(Kind::Write, "create_file", &[PATH, (Key::Content, "content")]),
        tool(Kind::Write, "create_directory", &[(Key::Path, "dirPath")]).form(Form::NoContent),
        tool(Kind::Edit, "replace_string_in_file", EDIT),
        tool(Kind::Edit, "multi_replace_string_in_file", EDIT).each("replacements"),
        tool(Kind::Edit, "insert_edit_into_file", &[PATH, (Key::New, "code")]),
        tool(Kind::Edit, "edit_notebook_file", &[PATH, (Key::New, "newCode")]).form(Form::Notebook),
        tool(Kind::Edit, "vscode_renameSymbol", RENAME),
        tool(Kind::Patch, "apply_patch", &[(Key::Patch, "input")]),
        tool(Kind::Grep, "grep_search", &[(Key::PATTERN, "query"), (Key::Named("glob"), "includePattern")]),
        tool(Kind::Glob, "file_search", &[(Key::PATTERN, "query")]),
        tool(Kind::Glob, "list_dir", keys::SEARCH).form(Form::Listing),
        same_as("WebFetch", "fetch_webpage", &[(Key::URL, "urls")]).each("urls"),
        tool(Kind::Agent, "runSubagent", &[]),
        // Its `command` is no shell command.
        tool(Kind::Other, "memory", &[]),
    ],
);

fn is_calling(payload: &Object, _: &Environment) -> bool {
    let has = |key, piece| payload.text(key).is_some_and(|text| text.to_lowercase().contains(piece));
    has("transcript_path", "github.copilot-chat") || has("tool_use_id", "__vscode-")
}

/// It writes an MCP server's name in lower case, and cuts it short. Guards know the name that is configured.
fn translate(incoming: &mut Incoming) {
    const LONGEST_NAME: usize = 13;
    let called = incoming.tool_name();
    let Some(name) = called.strip_prefix("mcp_") else { return };
    let mut servers = mcp::configured_servers(&mcp::in_and_above(incoming.start, ".mcp.json"), "mcpServers");
    servers.extend(mcp::configured_servers(&mcp::in_and_above(incoming.start, ".vscode/mcp.json"), "servers"));
    let spell = |server: &String| format!("{:.LONGEST_NAME$}_", server.to_lowercase().replace([' ', '/'], "_"));
    let fitting = servers.iter().filter_map(|server| Some((server, name.strip_prefix(&spell(server))?)));
    if let Some((server, tool)) = fitting.min_by_key(|(_, tool)| tool.len()) {
        incoming.payload.set("tool_name", mcp::usual_name(server, tool));
    }
}

/// It reads the block of a stop only in the nested form.
fn answer(event: &HostEvent, decision: &Decision) -> Object {
    let mut answer = NestedAnswer::usual(event, decision);
    if event.event.is_stop()
        && let Some(reason) = denial(decision)
    {
        answer.nested = answer.nested.with("decision", "block").with("reason", reason);
    }
    answer.finish(event)
}
