//! A hook's answer to Cursor, where a request for permission that gets a malformed answer is denied.

use super::payload::loop_count;
use crate::base::json::{Object, Type};
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Event, Fault, Verdict};
use crate::contract::output::{NESTED, Null, Printed, check_types, discarded, picked, verdict};
use crate::contract::{Effect, Hook, Run};

/// How often in a row a hook may keep the agent working, unless it has a `loop_limit`.
const LOOP_LIMIT: u64 = 5;
const FIELDS: &[(&str, Type)] = &[
    ("user_message", Type::String),
    ("agent_message", Type::String),
    ("followup_message", Type::String),
    ("additional_context", Type::String),
    ("continue", Type::Boolean),
    ("updated_input", Type::Object),
];

pub fn decode(run: &Run) -> Answer {
    let answer = match (run.code(), printed(run)) {
        (Some(2), Printed::Object(object)) => Answer::deny(message(&object).or(run.stderr()).unwrap_or_default()),
        (Some(2), _) => Answer::deny(non_blank(run.outcome.stdout.text()).or(run.stderr()).unwrap_or_default()),
        (Some(0), Printed::Object(object)) => read(run, &object).unwrap_or_else(|fault| malformed(run, fault)),
        (Some(0), Printed::Broken(fault)) => malformed(run, fault),
        (Some(0), _) if !asks_permission(run) => Answer::default(),
        (Some(0), Printed::Text(_)) => malformed(run, discarded("it is not JSON; send text to stderr")),
        (Some(0), Printed::Nothing) => {
            failed(run, Fault::bad_output("printed nothing, which is a failure to Cursor; print {}"))
        }
        _ => failed(run, run.failure()),
    };
    let limit = run.hook.and_then(Hook::loop_limit).unwrap_or(LOOP_LIMIT);
    if run.event.event.is_stop() && answer.verdict == Verdict::Deny && run.call.map_or(0, loop_count) >= limit {
        return Answer::failed(discarded(&format!("it has reached its loop_limit of {limit}")));
    }
    answer
}

/// Cursor also takes an object that follows lines of text.
fn printed(run: &Run) -> Printed {
    /// Each try reads to the end of the text.
    const MOST_TRIES: usize = 64;
    let printed = run.printed();
    if matches!(printed, Printed::Object(_)) {
        return printed;
    }
    let text = run.outcome.stdout.text();
    let mut starts = text.rmatch_indices('{').take(MOST_TRIES);
    starts.find_map(|(start, _)| Object::parse(text[start..].to_owned()).ok()).map_or(printed, Printed::Object)
}

/// Whether the event's answer is a `permission`.
fn asks_permission(run: &Run) -> bool {
    let event = run.event.event;
    run.event.can_block() && !event.is_stop() && event != Event::USER_PROMPT_SUBMIT
}

fn malformed(run: &Run, fault: Fault) -> Answer {
    if asks_permission(run) { Answer::denied_for(fault) } else { failed(run, fault) }
}

fn failed(run: &Run, fault: Fault) -> Answer {
    if run.fails_closed() && !run.event.event.is_stop() { Answer::denied_for(fault) } else { Answer::failed(fault) }
}

fn message(answer: &Object) -> Option<String> {
    let mut texts: Vec<String> =
        ["user_message", "agent_message"].iter().filter_map(|key| non_blank(answer.text(key)?)).collect();
    texts.dedup();
    non_blank(texts.join("\n"))
}

fn read(run: &Run, top: &Object) -> Result<Answer, Fault> {
    check_types(top, "", FIELDS, Null::IsAbsent)?;
    let nested = top.object(NESTED).unwrap_or_default();
    let mut answer = Answer { context: top.text("additional_context"), ..Answer::default() };
    let decision = top.text("decision").unwrap_or_default();
    if run.event.event.is_stop() {
        // Claude Code's form of a blocked stop is read too.
        let reason = if decision == "block" { top.text("reason") } else { None };
        return Ok(match top.text("followup_message").or(reason).and_then(non_blank) {
            Some(text) => answer.denying(text),
            None => answer,
        });
    }
    match run.event.name {
        "preToolUse" => answer.input = top.given("updated_input").or(nested.given("updatedInput")).cloned(),
        "sessionStart" => answer.extra = picked(top, &["env"]),
        _ => {}
    }
    if run.part.is_some_and(|part| part.mcp.is_some()) {
        answer.result = top.given("updated_mcp_tool_output").cloned();
    }
    // On two events, each of Claude Code's ways to refuse counts, whatever else the answer says.
    let blocks = decision == "block" || top.flag("continue") == Some(false);
    let denies = decision == "deny" || nested.text("permissionDecision").as_deref() == Some("deny");
    let refuses = match run.event.name {
        "preToolUse" => blocks || denies,
        "beforeSubmitPrompt" => blocks,
        _ => false,
    };
    if refuses {
        answer.verdict = Verdict::Deny;
    } else if asks_permission(run) {
        answer.verdict = permission(run, top, &nested)?;
    }
    if answer.verdict == Verdict::None {
        answer.message = top.text("user_message");
    }
    answer.reason =
        message(top).or(nested.text("permissionDecisionReason")).or(top.text("reason")).or(top.text("stopReason"));
    Ok(answer)
}

fn permission(run: &Run, top: &Object, nested: &Object) -> Result<Verdict, Fault> {
    const WORDS: &[&str] = &["allow", "deny", "ask"];
    Ok(match verdict(top, "permission", WORDS)?.or(verdict(nested, "permissionDecision", WORDS)?) {
        Some(Verdict::Ask) if run.event.effect == Effect::Permits => Verdict::Ask,
        Some(Verdict::Ask) if run.event.name == "preToolUse" => Verdict::None,
        Some(Verdict::Ask | Verdict::Deny) => Verdict::Deny,
        // Hooks print `allow` for "no objection", so it is not taken as leave to skip a prompt.
        _ => Verdict::None,
    })
}
