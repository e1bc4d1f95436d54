//! hookrun as a hook of Claude Code.

use super::Host;
use super::reply::{context, for_user, joined, with_block, with_halt, with_nested};
use crate::contract::Call;
use crate::dialect::claude::answer::wanted_shape;
use crate::dialect::claude::files::config_folder;
use crate::dialect::claude::{CLAUDE, in_tool_shape};
use crate::json::{Json, Object};
use crate::model::{Decision, Event, Verdict};
use crate::tool::{Kind, result_text};

pub static HOST: Host = Host {
    dialect: &CLAUDE,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    project_file: ".claude/settings.json",
    user_file: |environment| Some(config_folder(environment)?.join("settings.json")),
    gate_fields: &[("onFailure", "block")],
    next_step: "Restart Claude Code, or look the hooks over with /hooks in a running session.",
    tool_failed: |_| false,
    in_usual_names: |payload| payload,
    answer,
};

fn answer(decision: &Decision, call: Option<&Call>) -> Object {
    let event = Event(decision.event);
    let denial = decision.reason.clone().filter(|_| decision.decision == Verdict::Deny);
    let takes_context = match event {
        // Context on a Stop would force another turn.
        Event::STOP | Event::SUBAGENT_STOP => denial.is_some(),
        Event::PERMISSION_REQUEST
        | Event::SESSION_END
        | Event::PRE_COMPACT
        | Event::POST_COMPACT
        | Event::INTERRUPT => false,
        _ => true,
    };
    let mut answer = with_halt(for_user(decision, takes_context), decision);
    let mut nested = context(decision, takes_context);
    match event {
        Event::PRE_TOOL_USE => {
            let verdict = (decision.decision != Verdict::None).then(|| decision.decision.to_string());
            nested = nested
                .with_some("permissionDecision", verdict)
                .with_some("permissionDecisionReason", decision.reason.clone());
            nested = nested.with_some("updatedInput", decision.updated_input.clone());
        }
        Event::PERMISSION_REQUEST => nested = nested.with_some("decision", request_decision(decision)),
        Event::POST_TOOL_USE | Event::POST_TOOL_USE_FAILURE => {
            answer = with_block(answer, "block", joined(&decision.feedback));
            match decision.updated_result.as_ref().map(|result| output(result, call?)) {
                Some(Some(output)) => nested.set("updatedToolOutput", output),
                Some(None) => {
                    let lost =
                        "hookrun: a hook replaced this tool's result, and Claude Code cannot take the replacement";
                    answer.set(
                        "systemMessage",
                        joined(answer.text("systemMessage").iter().chain([&lost.to_owned()])).unwrap_or_default(),
                    );
                }
                None => {}
            }
        }
        _ => answer = with_block(answer, "block", denial),
    }
    with_nested(answer, event.0, &nested)
}

/// With no decision, Claude Code goes on to ask the user.
fn request_decision(decision: &Decision) -> Option<Object> {
    let behave = |word: &str| Object::default().with("behavior", word);
    match (decision.decision, &decision.updated_input) {
        (Verdict::Deny, _) => Some(behave("deny").with_some("message", decision.reason.clone())),
        (Verdict::Allow, input) => Some(behave("allow").with_some("updatedInput", input.clone())),
        (_, Some(_)) => Some(
            behave("deny")
                .with("message", "a hook rewrote this call without allowing it, which Claude Code cannot apply"),
        ),
        (_, None) => None,
    }
}

/// A replacement in the shape that Claude Code takes for this tool.
fn output(result: &Json, call: &Call) -> Option<Json> {
    let part = call.tool.as_ref().filter(|_| call.event == Event::POST_TOOL_USE)?.parts(&CLAUDE.tools).pop()?;
    let output = match (part.kind(), call.result.as_ref().and_then(Json::as_object)) {
        _ if part.kind().is_some() && wanted_shape(part.kind(), result).is_none() => result.clone(),
        // The rest of a read's result is required too.
        (Some(Kind::Read), Some(read)) => {
            let file = read.object("file")?.with("content", result_text(result));
            read.with("file", file).into()
        }
        (Some(Kind::Shell), _) => in_tool_shape(&part, result_text(result)),
        _ if part.mcp.is_some() => in_tool_shape(&part, result.clone()),
        _ => return None,
    };
    Some(output)
}
