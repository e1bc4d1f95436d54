//! hookrun as a hook of Gemini CLI.

use super::Host;
use super::reply::{for_user, joined, replacement, with_block, with_halt, with_nested};
use crate::contract::Call;
use crate::dialect::gemini::GEMINI;
use crate::json::Object;
use crate::model::{Decision, Event, Verdict};

pub static HOST: Host = Host {
    dialect: &GEMINI,
    project_variable: Some("GEMINI_PROJECT_DIR"),
    project_file: ".gemini/settings.json",
    user_file: |environment| Some(environment.home()?.join(".gemini/settings.json")),
    gate_fields: &[],
    next_step: "Restart Gemini CLI. It runs hooks only in a folder that you have told it to trust.",
    tool_failed: |payload| payload.object("tool_response").is_some_and(|response| response.given("error").is_some()),
    in_usual_names: |payload| {
        let response = payload.given("prompt_response").cloned();
        // `mcp_git_hub_push` alone does not say where the server's name ends.
        let mcp = payload.object("mcp_context").unwrap_or_default();
        let tool =
            mcp.text("server_name").zip(mcp.text("tool_name")).map(|(server, tool)| format!("mcp__{server}__{tool}"));
        payload.with_some("last_assistant_message", response).with_some("tool_name", tool)
    },
    answer: host_answer,
};

fn host_answer(decision: &Decision, _: Option<&Call>) -> Object {
    let event = GEMINI.event_for(Event(decision.event));
    let takes_context = matches!(event, Event::POST_TOOL_USE | Event::USER_PROMPT_SUBMIT | Event::SESSION_START);
    let mut answer = with_halt(for_user(decision, takes_context), decision);
    let context = joined(&decision.context).filter(|_| takes_context);
    match (decision.decision, replacement(decision)) {
        // A deny after a tool drops the context, so that goes with the reason.
        (_, Some(result)) => answer = with_block(answer, "deny", joined([&result].into_iter().chain(&context))),
        (Verdict::Deny, None) => answer = with_block(answer, "deny", decision.reason.clone()),
        (Verdict::Ask, None) => answer = answer.with("decision", "ask").with_some("reason", decision.reason.clone()),
        _ => {}
    }
    let nested = Object::default()
        .with_some("tool_input", decision.updated_input.clone())
        .with_some("additionalContext", context);
    with_nested(answer, GEMINI.spec_for(event).map_or(event.0, |spec| spec.name), &nested)
}
