//! A hook's answer to Qwen Code, which reads JSON from stderr too.

use crate::agent::claude::answer::read_request_decision;
use crate::agent::gemini::answer::whatever_the_exit_code;
use crate::base::json::Object;
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Ending, Event, Fault, Verdict};
use crate::contract::Run;
use crate::contract::output::{NESTED, Printed, verdict_or_none};

/// The events on which plain text on stdout is context for the model.
const TAKES_TEXT: [&str; 3] = ["SessionStart", "UserPromptSubmit", "UserPromptExpansion"];

pub fn decode(run: &Run) -> Answer {
    if matches!(run.outcome.ending, Ending::TimedOut(_) | Ending::SpawnFailed(_)) {
        return Answer::failed(run.failure());
    }
    // After exit 2 it reads only stderr. Otherwise it reads stdout, or stderr when that is blank.
    let stdout = if run.code() == Some(2) { None } else { non_blank(run.outcome.stdout.text()) };
    let takes_text = stdout.is_some() && TAKES_TEXT.contains(&run.event.name);
    let said = stdout.or(run.stderr()).unwrap_or_default();
    match (run.code(), Printed::read(&said)) {
        (_, json @ Printed::Object(_)) => whatever_the_exit_code(run, json.answer(|top| read_answer(run, top))),
        (Some(2), Printed::Nothing) => Answer::failed(run.silent_block()),
        (Some(2), _) => Answer::deny(said),
        (Some(0), Printed::Broken(fault)) => Answer::failed(fault),
        (Some(0), Printed::Text(text)) if takes_text => Answer { context: Some(text), ..Answer::default() },
        (Some(0), _) => Answer::default(),
        _ => Answer::failed(run.failure()),
    }
}

fn read_answer(run: &Run, top: &Object) -> Result<Answer, Fault> {
    let nested = top.object(NESTED).unwrap_or_default();
    let stops = top.flag("continue") == Some(false);
    let mut answer = Answer { reason: top.text("reason"), message: top.text("systemMessage"), ..Answer::default() };
    answer.verdict = verdict_or_none(top, "decision", &["block", "deny"]);
    match run.event.event {
        // Neither `allow`, a rewrite nor context has any effect here, and `continue: false` only blocks the call.
        Event::PRE_TOOL_USE => {
            match nested.text("permissionDecision").as_deref() {
                Some("deny") => answer.verdict = Verdict::Deny,
                _ if stops => answer.verdict = Verdict::Deny,
                Some("ask") => answer.verdict = answer.verdict.max(Verdict::Ask),
                None if top.text("decision").as_deref() == Some("ask") => answer.verdict = Verdict::Ask,
                _ => {}
            }
            answer.reason = nested.text("permissionDecisionReason").or(answer.reason).or(top.text("stopReason"));
        }
        Event::PERMISSION_REQUEST => read_request_decision(&nested, &mut answer)?,
        _ => {
            answer.context = nested.text("additionalContext");
            answer.halt = stops.then(|| top.text("stopReason").unwrap_or_default());
        }
    }
    Ok(answer)
}
