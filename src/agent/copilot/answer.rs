//! A hook's answer to Copilot CLI, which reads top-level fields, and denies a call when its guard fails.

use super::is_pascal_case;
use crate::base::json::{Json, Object, Type};
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Ending, Event, Fault, Verdict};
use crate::contract::Run;
use crate::contract::output::{NESTED, Printed, discarded, picked, verdict_or_none};

const MISSHAPEN_RESULT: &str = "`modifiedResult` must be an object with resultType and textResultForLlm";

pub fn decode(run: &Run) -> Answer {
    let stdout = without_progress(&run.outcome.stdout.text());
    let printed = Printed::read(&stdout).answer(|top| read(run, top));
    let event = run.event.event;
    match &run.outcome.ending {
        Ending::Exited(0) => printed,
        // The reason comes from the JSON on stdout, and never from stderr.
        Ending::Exited(2) if event.is_before_tool() => {
            let reason = if printed.verdict == Verdict::Deny { printed.reason } else { None };
            Answer::deny(reason.unwrap_or_default())
        }
        Ending::Exited(2) if event == Event::POST_TOOL_USE_FAILURE => {
            Answer { context: printed.context.or(Some(stdout)), ..Answer::default() }
        }
        Ending::TimedOut(_) => Answer::failed(run.failure()),
        _ if event.is_before_tool() => Answer::denied_for(run.failure()),
        _ => Answer::failed(run.failure()),
    }
}

/// Unlike a command, a request that fails lets the call through.
pub fn decode_response(run: &Run) -> Answer {
    if run.code() != Some(0) {
        return Answer::failed(run.failed_request());
    }
    run.printed().answer(|top| read(run, top))
}

/// A hook may report its progress in lines such as `{"type":"progress","message":"…"}`.
fn without_progress(stdout: &str) -> String {
    stdout.split_inclusive('\n').filter(|line| !is_progress(line)).collect()
}

fn is_progress(line: &str) -> bool {
    let Printed::Object(object) = Printed::read(line) else { return false };
    object.text("type").as_deref() == Some("progress")
}

fn read(run: &Run, top: &Object) -> Result<Answer, Fault> {
    let mut answer = Answer { context: top.text("additionalContext"), ..Answer::default() };
    let blocks = top.text("decision").as_deref() == Some("block");
    let reason = top.text("reason").and_then(non_blank);
    match run.event.event.0 {
        "PreToolUse" => read_before_tool(run, top, &mut answer),
        "PermissionRequest" => read_permission(top, &mut answer),
        "PostToolUse" if blocks => {
            let reason = reason.unwrap_or_else(|| "blocked by a hook".into());
            answer.result = Some(format!("Tool result blocked: {reason}").into());
            answer = answer.denying(reason);
        }
        "PostToolUse" => match top.given("modifiedResult") {
            Some(result) if result.kind() == Type::Object => answer.result = Some(result.clone()),
            Some(_) => answer.fault = Some(discarded(MISSHAPEN_RESULT)),
            None => {}
        },
        "UserPromptSubmit" if blocks => answer = answer.denying(reason.unwrap_or_default()),
        // The hook answers in the model's place, so the prompt goes no further.
        "UserPromptSubmit" if top.flag("handled") == Some(true) => {
            answer.extra = picked(top, &["handled", "responseContent"]);
            answer = answer.denying(top.text("responseContent").unwrap_or_default());
        }
        "Stop" | "SubagentStop" if blocks => match reason {
            Some(reason) => answer = answer.denying(reason),
            None => answer.fault = Some(discarded("a block needs a `reason`")),
        },
        "SubagentStop" => answer.extra = picked(top, &["modifiedResponse"]),
        "userPromptTransformed" => answer.extra = picked(top, &["modifiedTransformedPrompt"]),
        "preMcpToolCall" => answer.extra = picked(top, &["metaToUse"]),
        _ => {}
    }
    Ok(answer)
}

fn read_before_tool(run: &Run, top: &Object, answer: &mut Answer) {
    // This is the one event, in the one spelling, on which Claude Code's nested form is read. It wins there.
    let nested = if is_pascal_case(run.event) { top.object(NESTED).unwrap_or_default() } else { Object::default() };
    let deciding = if nested.given("permissionDecision").is_some() { &nested } else { top };
    answer.verdict = verdict_or_none(deciding, "permissionDecision", &["allow", "ask", "deny"]);
    answer.reason = deciding.text("permissionDecisionReason");
    answer.context = nested.text("additionalContext").or(answer.context.take());
    answer.input = nested.given("updatedInput").or(top.given("modifiedArgs")).and_then(|input| new_input(run, input));
}

/// An object, an object as JSON text or, for a tool that takes bare text, that text.
fn new_input(run: &Run, input: &Json) -> Option<Json> {
    let Some(text) = input.as_str() else { return input.as_object().map(Json::from) };
    if run.part.is_some_and(|part| part.input.kind() == Type::String) {
        return Some(input.clone());
    }
    Object::parse(text.into_owned()).ok().map(Json::from)
}

fn read_permission(top: &Object, answer: &mut Answer) {
    answer.verdict = verdict_or_none(top, "behavior", &["allow", "deny"]);
    answer.reason = top.text("message");
    if answer.verdict == Verdict::Deny && top.flag("interrupt") == Some(true) {
        answer.halt = Some(answer.reason.clone().unwrap_or_default());
    }
}
