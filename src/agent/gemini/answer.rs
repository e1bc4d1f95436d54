//! A hook's answer to Gemini CLI, where JSON counts whatever the exit code is.

use crate::agent::shared::with_reason_as_result;
use crate::base::json::{Json, Object};
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Ending, Event, Verdict};
use crate::contract::Run;
use crate::contract::output::{NESTED, Printed, picked, verdict_or_none};

pub fn decode(run: &Run) -> Answer {
    // It reads stdout, or stderr when stdout is blank.
    let said = non_blank(run.outcome.stdout.text()).or(run.stderr());
    let answer = match (&run.outcome.ending, Printed::read(said.as_deref().unwrap_or_default())) {
        (Ending::TimedOut(_) | Ending::SpawnFailed(_), _) => Answer::failed(run.failure()),
        (_, Printed::Object(object)) => whatever_the_exit_code(run, read_answer(run, &object)),
        (Ending::Exited(0), Printed::Broken(fault)) => Answer { message: said, ..Answer::failed(fault) },
        (Ending::Exited(0), _) => Answer { message: said, ..Answer::default() },
        (Ending::Exited(2), Printed::Text(_) | Printed::Broken(_)) => Answer::deny(said.unwrap_or_default()),
        (Ending::Exited(3..), Printed::Text(_) | Printed::Broken(_)) => {
            Answer::failed(run.failure()).denying(said.unwrap_or_default())
        }
        _ => Answer::failed(run.failure()),
    };
    with_reason_as_result(answer)
}

/// With JSON, the exit code plays no part. A failure is only noted, and not beside a deny.
pub fn whatever_the_exit_code(run: &Run, mut answer: Answer) -> Answer {
    if run.code() != Some(0) && answer.verdict != Verdict::Deny {
        answer.fault = Some(run.failure());
    }
    answer
}

fn read_answer(run: &Run, top: &Object) -> Answer {
    let nested = top.object(NESTED).unwrap_or_default();
    let stops = top.flag("continue") == Some(false);
    let halt = stops.then(|| top.text("stopReason").or(top.text("reason")).unwrap_or_default());
    // `allow` does not skip the prompt there.
    let said = verdict_or_none(top, "decision", &["deny", "block", "ask"]);
    let verdict = if stops && run.event.event == Event::PRE_TOOL_USE { Verdict::Deny } else { said };
    let extra_fields: &[&str] = match run.event.name {
        "AfterTool" => &["tailToolCallRequest"],
        "AfterAgent" => &["clearContext"],
        "BeforeModel" => &["llm_request", "llm_response"],
        "AfterModel" => &["llm_response"],
        "BeforeToolSelection" => &["toolConfig"],
        _ => &[],
    };
    Answer {
        verdict,
        reason: top.text("reason").or(halt.clone()),
        input: nested.object("tool_input").map(Json::from),
        context: nested.text("additionalContext"),
        message: top.text("systemMessage"),
        halt,
        extra: picked(&nested, extra_fields),
        ..Answer::default()
    }
}
