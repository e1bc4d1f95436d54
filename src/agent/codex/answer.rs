//! A hook's answer to Codex, where one key too many voids even a deny.

use crate::agent::shared::with_reason_as_result;
use crate::base::json::{Object, Type};
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Event, Fault, Verdict};
use crate::contract::Run;
use crate::contract::output::{IN_NESTED, NESTED, Null, Printed, check_types, discarded, verdict};

const COMMON_KEYS: &[&str] = &["continue", "stopReason", "systemMessage", "suppressOutput"];
const TOP_TYPES: &[(&str, Type)] = &[
    ("continue", Type::Boolean),
    ("suppressOutput", Type::Boolean),
    ("reason", Type::String),
    ("systemMessage", Type::String),
    (NESTED, Type::Object),
];
const NESTED_TYPES: &[(&str, Type)] =
    &[("permissionDecisionReason", Type::String), ("additionalContext", Type::String), ("decision", Type::Object)];

pub fn decode(run: &Run) -> Answer {
    let event = run.event.event;
    let answer = match (run.code(), run.printed()) {
        (Some(2), _) => match run.stderr() {
            Some(reason) => Answer::deny(reason),
            None => Answer::failed(run.silent_block()),
        },
        (Some(0), Printed::Text(_)) if event.is_stop() => {
            Answer::failed(discarded("Codex takes only JSON on this event; send text to stderr"))
        }
        (Some(0), Printed::Text(text)) if matches!(event, Event::SESSION_START | Event::USER_PROMPT_SUBMIT) => {
            Answer { context: Some(text), ..Answer::default() }
        }
        (Some(0), printed) => printed.answer(|top| read(event, top)),
        _ => Answer::failed(run.failure()),
    };
    with_reason_as_result(answer)
}

/// The keys that an answer may have on one event.
struct AllowedKeys {
    /// Besides the common ones.
    top: &'static [&'static str],
    /// In `hookSpecificOutput`, besides `hookEventName`.
    nested: &'static [&'static str],
}

fn allowed_keys(event: Event) -> AllowedKeys {
    const BLOCKING: &[&str] = &["decision", "reason", NESTED];
    const CONTEXT: &[&str] = &["additionalContext"];
    const PERMISSION: &[&str] =
        &["permissionDecision", "permissionDecisionReason", "updatedInput", "additionalContext"];
    match event {
        Event::PRE_TOOL_USE => AllowedKeys { top: BLOCKING, nested: PERMISSION },
        Event::PERMISSION_REQUEST => AllowedKeys { top: &[NESTED], nested: &["decision"] },
        Event::POST_TOOL_USE | Event::USER_PROMPT_SUBMIT => AllowedKeys { top: BLOCKING, nested: CONTEXT },
        Event::SESSION_START | Event::SUBAGENT_START => AllowedKeys { top: &[NESTED], nested: CONTEXT },
        Event::STOP | Event::SUBAGENT_STOP => AllowedKeys { top: &["decision", "reason"], nested: &[] },
        _ => AllowedKeys { top: &[], nested: &[] },
    }
}

fn only_keys(object: &Object, known: &[&str]) -> Result<(), Fault> {
    match object.iter().find(|(key, _)| !known.contains(key)) {
        Some((key, _)) => Err(discarded(&format!("Codex takes no `{key}` here; remove it"))),
        None => Ok(()),
    }
}

fn check_shape(event: Event, top: &Object, nested: &Object) -> Result<(), Fault> {
    let allowed = allowed_keys(event);
    only_keys(top, &[allowed.top, COMMON_KEYS].concat())?;
    check_types(top, "", TOP_TYPES, Null::IsAbsent)?;
    only_keys(nested, &[allowed.nested, &["hookEventName"]].concat())?;
    check_types(nested, IN_NESTED, NESTED_TYPES, Null::IsAbsent)?;
    if top.given(NESTED).is_some() && nested.text("hookEventName").as_deref() != Some(event.0) {
        return Err(discarded(&format!("`{IN_NESTED}hookEventName` must be \"{event}\"")));
    }
    if event.is_before_tool() && (top.flag("continue") == Some(false) || top.flag("suppressOutput") == Some(true)) {
        let why = "Codex takes neither `continue: false` nor `suppressOutput: true` before a tool; remove it";
        return Err(discarded(why));
    }
    Ok(())
}

fn read(event: Event, top: &Object) -> Result<Answer, Fault> {
    let nested = top.object(NESTED).unwrap_or_default();
    check_shape(event, top, &nested)?;
    let mut answer =
        Answer { context: nested.text("additionalContext"), message: top.text("systemMessage"), ..Answer::default() };
    if top.flag("continue") == Some(false) {
        answer.halt = Some(top.text("stopReason").unwrap_or_default());
    }
    if let Some(decision) = nested.object("decision") {
        only_keys(&decision, &["behavior", "message"])?;
        answer.verdict = verdict(&decision, "behavior", &["allow", "deny"])?.unwrap_or_default();
        answer.reason = decision.text("message");
        return Ok(answer);
    }
    let blocks = verdict(top, "decision", &["block"])?.is_some();
    match (verdict(&nested, "permissionDecision", &["allow", "deny"])?, nested.given("updatedInput")) {
        (Some(Verdict::Allow), None) => {
            Err(discarded("Codex takes `allow` only beside `updatedInput`; print nothing instead"))
        }
        // This `allow` only carries the rewrite, and skips no prompt.
        (Some(Verdict::Allow), Some(input)) if !blocks => Ok(Answer { input: Some(input.clone()), ..answer }),
        (Some(Verdict::Deny) | None, Some(_)) => {
            Err(discarded("`updatedInput` needs `permissionDecision: allow` beside it"))
        }
        (Some(Verdict::Deny), None) => Ok(answer.denying(required_reason(&nested, "permissionDecisionReason")?)),
        _ if blocks => Ok(answer.denying(required_reason(top, "reason")?)),
        _ => Ok(answer),
    }
}

fn required_reason(object: &Object, key: &str) -> Result<String, Fault> {
    object.text(key).and_then(non_blank).ok_or_else(|| discarded(&format!("a block needs a `{key}`")))
}
