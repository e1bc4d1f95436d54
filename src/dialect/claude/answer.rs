//! A hook's answer, judged as strictly as Claude Code judges it.

use crate::contract::Run;
use crate::contract::output::{NESTED, Printed, check_types, discarded, leading_object, verdict};
use crate::json::{Json, Object, Type};
use crate::model::text::non_blank;
use crate::model::{Answer, Ending, Event, Fault, Verdict};
use crate::tool::{Kind, Part};

const TAKES_TEXT: [&str; 4] = ["SessionStart", "UserPromptSubmit", "UserPromptExpansion", "PostModelSwitch"];
/// The line is looked for after every read of a running hook.
const LONGEST_ASYNC_LINE: usize = 1024;
const IN_NESTED: &str = "hookSpecificOutput.";

/// The agent stops listening to a hook whose first line is `{"async":true}`.
pub fn goes_async(stdout: &[u8]) -> bool {
    let start = &stdout[..stdout.len().min(LONGEST_ASYNC_LINE)];
    let line = start.trim_ascii_start().split(|byte| *byte == b'\n').next().unwrap_or_default();
    serde_json::from_slice::<serde_json::Value>(line).is_ok_and(|answer| answer["async"] == true)
}

pub fn decode(run: &Run) -> Answer {
    let event = run.event.event;
    let stdout = run.outcome.stdout.text();
    let text = Answer {
        context: (run.code() == Some(0) && TAKES_TEXT.contains(&event.0)).then(|| stdout.to_string()),
        ..Answer::default()
    };
    let printed = run.printed();
    let is_async_as_a_whole = matches!(&printed, Printed::Object(object) if object.flag("async") == Some(true));
    let mut answer = match (&run.outcome.ending, printed) {
        (Ending::TimedOut(_) | Ending::SpawnFailed(_), _) | (_, Printed::Nothing) => Answer::default(),
        _ if goes_async(stdout.as_bytes()) || is_async_as_a_whole => {
            return Answer { fault: (run.code() != Some(0)).then(|| run.failure()), ..Answer::default() };
        }
        (_, Printed::Object(object)) => read(run, &object).unwrap_or_else(Answer::failed),
        // JSON with words after it is plain text there, which is no failure for `onFailure`.
        (Ending::Exited(0), Printed::Broken(fault))
            if !stdout.trim_end().ends_with('}') && leading_object(&stdout).is_some() =>
        {
            return Answer { fault: Some(fault), ..text };
        }
        (_, Printed::Broken(fault)) => Answer::failed(fault),
        (_, Printed::Text(_)) => text,
    };
    let blocks = match run.code() {
        Some(0) => false,
        _ if event.0.starts_with("Worktree") => true,
        Some(2) => event != Event::PERMISSION_REQUEST && !is_missing_script(run),
        _ => false,
    };
    if blocks {
        let own_reason = answer.reason.take().and_then(non_blank).filter(|_| answer.verdict == Verdict::Deny);
        answer = Answer { fault: (run.code() != Some(2)).then(|| run.failure()), ..answer };
        answer = answer.denying(own_reason.or(run.stderr()).unwrap_or_default());
    } else if run.code() != Some(0) {
        answer.fault = Some(run.failure());
    }
    with_failure_policy(run, answer)
}

pub(super) fn with_failure_policy(run: &Run, mut answer: Answer) -> Answer {
    let event = run.event.event;
    if let Some(fault) =
        answer.fault.as_ref().filter(|_| run.fails_closed && answer.verdict != Verdict::Deny && !event.is_stop())
    {
        let reason = format!("a hook with onFailure \"block\" {}", fault.what);
        answer = answer.denying(reason);
    }
    if run.field_is("source", "policy_settings") && event.0 == "ConfigChange" && answer.verdict == Verdict::Deny {
        (answer.verdict, answer.fault) =
            (Verdict::None, Some(discarded("no hook can block a change of policy settings")));
    }
    answer
}

/// `sh` and Python exit 2 when their script is missing. Where that would block for ever, it is only a failure.
fn is_missing_script(run: &Run) -> bool {
    let event = run.event.event;
    let is_spared =
        event.is_stop() || event.0 == "TaskCompleted" || (event == Event::USER_PROMPT_SUBMIT && run.in_plugin);
    let said = run.stderr().unwrap_or_default().to_lowercase();
    is_spared
        && matches!(run.printed(), Printed::Nothing)
        && ["no such file", "cannot open", "can't open"].iter().any(|words| said.contains(words))
}

pub(super) fn read(run: &Run, top: &Object) -> Result<Answer, Fault> {
    let event = run.event.event;
    let flags = ["continue", "suppressOutput"].map(|key| (key, Type::Boolean));
    let texts =
        ["stopReason", "systemMessage", "terminalSequence", "decision", "reason"].map(|key| (key, Type::String));
    check_types(top, "", &[&flags[..], &texts, &[(NESTED, Type::Object)]].concat(), false)?;
    let legacy = verdict(top, "decision", &["approve", "block"])?.filter(|_| event != Event::PERMISSION_REQUEST);
    let halts = top.flag("continue") == Some(false) && event != Event::SESSION_START;
    let mut answer = Answer {
        verdict: legacy.unwrap_or_default(),
        reason: top.text("reason"),
        message: top.text("systemMessage"),
        halt: halts.then(|| top.text("stopReason").unwrap_or_default()),
        ..Answer::default()
    };
    let Some(nested) = top.object(NESTED) else { return Ok(answer) };
    if nested.text("hookEventName").as_deref() != Some(event.0) {
        let state = if nested.has("hookEventName") { "wrong" } else { "missing" };
        return Err(discarded(&format!("`{IN_NESTED}hookEventName` is {state}; set it to \"{event}\"")));
    }
    check_types(&nested, IN_NESTED, &[("additionalContext", Type::String)], false)?;
    answer.context = nested.text("additionalContext");
    match event.0 {
        "PreToolUse" | "PreModelSwitch" | "PreSkillShellCommand" => read_permission(&nested, &mut answer)?,
        "PermissionRequest" => read_request_decision(&nested, &mut answer)?,
        "PostToolUse" => read_output(run.part, &nested, &mut answer),
        "Elicitation" | "ElicitationResult" if nested.text("action").is_some_and(|action| action != "accept") => {
            answer.verdict = Verdict::Deny;
        }
        // Context here is something for the model to act on, so it goes on working.
        "Stop" | "SubagentStop" if answer.verdict != Verdict::Deny => {
            if let Some(context) = answer.context.as_ref().and_then(non_blank) {
                answer = answer.denying(context);
            }
        }
        _ => {}
    }
    if let Some(key) = answer.input.as_ref().zip(run.part).and_then(|(input, part)| missing_key(part, input)) {
        answer = answer
            .denying(format!("a hook's updatedInput has no `{key}`; it replaces the whole input, so repeat every key"));
    }
    Ok(answer)
}

fn read_permission(nested: &Object, answer: &mut Answer) -> Result<(), Fault> {
    let fields = [
        ("permissionDecision", Type::String),
        ("permissionDecisionReason", Type::String),
        ("updatedInput", Type::Object),
    ];
    check_types(nested, IN_NESTED, &fields, false)?;
    let verdict = verdict(nested, "permissionDecision", &["allow", "deny", "ask", "defer"])?;
    if let Some(verdict) = verdict.filter(|verdict| *verdict >= answer.verdict) {
        (answer.verdict, answer.reason) = (verdict, nested.text("permissionDecisionReason").or(answer.reason.take()));
    }
    answer.input = nested.get("updatedInput").cloned();
    Ok(())
}

fn read_request_decision(nested: &Object, answer: &mut Answer) -> Result<(), Fault> {
    check_types(nested, IN_NESTED, &[("decision", Type::Object)], false)?;
    let Some(decision) = nested.object("decision") else { return Ok(()) };
    let fields = [("message", Type::String), ("interrupt", Type::Boolean), ("updatedInput", Type::Object)];
    check_types(&decision, "hookSpecificOutput.decision.", &fields, false)?;
    let missing = || discarded("`hookSpecificOutput.decision.behavior` is missing; set it to allow or deny");
    answer.verdict = verdict(&decision, "behavior", &["allow", "deny"])?.ok_or_else(missing)?;
    (answer.reason, answer.input) = (decision.text("message"), decision.get("updatedInput").cloned());
    if answer.verdict == Verdict::Deny && decision.flag("interrupt") == Some(true) {
        answer.halt = Some(answer.reason.clone().unwrap_or_default());
    }
    Ok(())
}

fn read_output(part: Option<&Part>, nested: &Object, answer: &mut Answer) {
    let for_mcp = nested.given("updatedMCPToolOutput");
    let is_mcp = part.is_some_and(|part| part.mcp.is_some());
    match nested.given("updatedToolOutput").or(for_mcp.filter(|_| is_mcp)) {
        Some(output) => match wanted_shape(part.and_then(Part::kind), output) {
            Some(shape) => {
                answer.fault =
                    Some(discarded(&format!("`updatedToolOutput` is not in this tool's result shape; make it {shape}")))
            }
            None => answer.result = Some(output.clone()),
        },
        None if for_mcp.is_some() => {
            answer.fault = Some(discarded("`updatedMCPToolOutput` is for MCP tools; use `updatedToolOutput`"))
        }
        None => {}
    }
}

/// The shape that a result of this tool must have, when `output` does not.
pub fn wanted_shape(kind: Option<Kind>, output: &Json) -> Option<&'static str> {
    let object = output.as_object();
    let has = |keys: &[&str]| object.as_ref().is_some_and(|object| keys.iter().all(|key| object.has(key)));
    match kind? {
        Kind::Shell if !has(&["stdout", "stderr", "interrupted"]) => {
            Some("an object with stdout, stderr and interrupted")
        }
        Kind::Read if !has(&["type", "file"]) => Some("an object with type and file"),
        _ if object.is_none() => Some("an object like the `tool_response` that the hook got"),
        _ => None,
    }
}

fn missing_key(part: &Part, input: &Json) -> Option<&'static str> {
    let needed: &[&str] = match part.kind()? {
        Kind::Shell => &["command"],
        Kind::Write => &["file_path", "content"],
        Kind::Edit => &["file_path", "old_string", "new_string"],
        Kind::Read => &["file_path"],
        Kind::Glob | Kind::Grep => &["pattern"],
        _ => &[],
    };
    let input = input.as_object()?;
    needed.iter().copied().find(|key| input.get(key).is_none_or(|value| value.kind() != Type::String))
}
