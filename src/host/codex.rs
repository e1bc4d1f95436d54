//! hookrun as a hook of Codex.

use super::Host;
use super::reply::{context, for_user, replacement, with_block, with_halt, with_nested};
use crate::contract::Call;
use crate::dialect::codex::{CODEX, home, keys_of};
use crate::json::Object;
use crate::model::{Decision, Event, Verdict};

pub static HOST: Host = Host {
    dialect: &CODEX,
    // The payload's `cwd` follows the model's own `workdir`, so hookrun's working folder gives the root.
    project_variable: None,
    project_file: ".codex/hooks.json",
    user_file: |environment| Some(home(environment)?.join("hooks.json")),
    gate_fields: &[],
    next_step: "Codex skips a hook until you approve it: start Codex, open /hooks and approve each entry. The project must be trusted too.",
    tool_failed: |_| false,
    in_usual_names: |payload| payload,
    answer: host_answer,
};

/// One key too many voids a deny, so each event gets only what it takes.
fn host_answer(decision: &Decision, _: Option<&Call>) -> Object {
    let event = Event(decision.event);
    let takes_context = keys_of(event).1.contains(&"additionalContext");
    let (mut answer, mut nested) = (for_user(decision, takes_context), context(decision, takes_context));
    let denial = match decision.decision {
        Verdict::Deny => decision.reason.clone(),
        Verdict::Ask if event == Event::PRE_TOOL_USE => Some(format!(
            "a hook wants the user to confirm this, and Codex cannot ask: {}",
            decision.reason.as_deref().unwrap_or("no reason given")
        )),
        // Codex cannot halt before a tool; it can keep the tool from running.
        _ => decision.halt.clone().filter(|_| event.is_before_tool()),
    };
    let behave = |word: &str| Object::default().with("behavior", word);
    match (event, denial, decision.updated_input.clone()) {
        (Event::PRE_TOOL_USE, Some(reason), _) => {
            nested = nested.with("permissionDecision", "deny").with("permissionDecisionReason", reason)
        }
        // This `allow` only carries the rewrite: Codex takes it in no other form.
        (Event::PRE_TOOL_USE, None, Some(input)) => {
            nested = nested.with("permissionDecision", "allow").with("updatedInput", input)
        }
        (Event::PERMISSION_REQUEST, Some(reason), _) => nested.set("decision", behave("deny").with("message", reason)),
        (Event::PERMISSION_REQUEST, None, Some(_)) => {
            nested.set(
                "decision",
                behave("deny").with("message", "a hook rewrote this call, which Codex cannot apply here"),
            );
        }
        (Event::PERMISSION_REQUEST, None, None) if decision.decision == Verdict::Allow => {
            nested.set("decision", behave("allow"))
        }
        (Event::PRE_TOOL_USE | Event::PERMISSION_REQUEST, ..) => {}
        (Event::POST_TOOL_USE, ..) => answer = with_halt(with_block(answer, "block", replacement(decision)), decision),
        (_, denial, _) if keys_of(event).0.contains(&"decision") => {
            answer = with_halt(with_block(answer, "block", denial), decision)
        }
        (_, Some(reason), _) => answer = answer.with("continue", false).with("stopReason", reason),
        (_, None, _) => answer = with_halt(answer, decision),
    }
    with_nested(answer, event.0, &nested)
}
