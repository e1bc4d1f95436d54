//! A command's answer, judged as strictly as Claude Code judges it.

use super::tools::{missing_key, wanted_shape};
use crate::base::json::{Object, Type};
use crate::base::model::text::non_blank;
use crate::base::model::{Answer, Ending, Event, Fault, Verdict};
use crate::contract::Run;
use crate::contract::output::{
    IN_NESTED, NESTED, Null, Printed, check_types, discarded, leading_object, picked, verdict,
};
use crate::tool::Part;

/// The events on which plain text on stdout is context for the model.
const TAKES_TEXT: [&str; 4] = ["SessionStart", "UserPromptSubmit", "UserPromptExpansion", "PostModelSwitch"];
/// The line is looked for after every read of a running hook.
const LONGEST_ASYNC_LINE: usize = 1024;
const TOP_FIELDS: &[(&str, Type)] = &[
    ("continue", Type::Boolean),
    ("suppressOutput", Type::Boolean),
    ("stopReason", Type::String),
    ("systemMessage", Type::String),
    ("terminalSequence", Type::String),
    ("decision", Type::String),
    ("reason", Type::String),
    (NESTED, Type::Object),
];
const PERMISSION_FIELDS: &[(&str, Type)] =
    &[("permissionDecision", Type::String), ("permissionDecisionReason", Type::String), ("updatedInput", Type::Object)];

/// The agent stops listening to a hook whose first line is `{"async":true}`.
pub fn goes_async(stdout: &[u8]) -> bool {
    let start = &stdout[..stdout.len().min(LONGEST_ASYNC_LINE)];
    let line = start.trim_ascii_start().split(|byte| *byte == b'\n').next().unwrap_or_default();
    serde_json::from_slice::<serde_json::Value>(line).is_ok_and(|answer| answer["async"] == true)
}

pub fn decode(run: &Run) -> Answer {
    if matches!(run.outcome.ending, Ending::TimedOut(_) | Ending::SpawnFailed(_)) {
        return with_exit_code(run, Answer::default());
    }
    let stdout = run.outcome.stdout.text();
    let printed = Printed::read(&stdout);
    let is_async_as_a_whole = matches!(&printed, Printed::Object(object) if object.flag("async") == Some(true));
    if is_async_as_a_whole || goes_async(stdout.as_bytes()) {
        return if run.code() == Some(0) { Answer::default() } else { Answer::failed(run.failure()) };
    }
    let answer = match printed {
        Printed::Nothing => Answer::default(),
        Printed::Text(text) => plain_text(run, &text),
        Printed::Object(object) => read(run, &object).unwrap_or_else(Answer::failed),
        // JSON with words after it is plain text there, which is no failure for `onFailure`.
        Printed::Broken(fault) if run.code() == Some(0) && has_words_after_json(&stdout) => {
            return Answer { fault: Some(fault), ..plain_text(run, &stdout) };
        }
        Printed::Broken(fault) => Answer::failed(fault),
    };
    with_exit_code(run, answer)
}

fn has_words_after_json(stdout: &str) -> bool {
    !stdout.trim_end().ends_with('}') && leading_object(stdout).is_some()
}

fn plain_text(run: &Run, text: &str) -> Answer {
    let mut answer = Answer::default();
    if run.code() != Some(0) {
        return answer;
    }
    if TAKES_TEXT.contains(&run.event.name) {
        answer.context = Some(text.to_owned());
    } else if run.event.event == Event::PRE_COMPACT {
        answer.extra.set("custom_instructions", text);
    } else if run.event.name == "WorktreeCreate" {
        answer.extra.set("worktreePath", text.lines().last().unwrap_or_default().trim());
    }
    answer
}

fn with_exit_code(run: &Run, mut answer: Answer) -> Answer {
    if exit_blocks(run) {
        let own_reason = if answer.verdict == Verdict::Deny { answer.reason.take().and_then(non_blank) } else { None };
        answer.fault = if run.code() == Some(2) { None } else { Some(run.failure()) };
        answer = answer.denying(own_reason.or(run.stderr()).unwrap_or_default());
    } else if run.code() != Some(0) {
        answer.fault = Some(run.failure());
    }
    with_failure_policy(run, answer)
}

fn exit_blocks(run: &Run) -> bool {
    match run.code() {
        Some(0) => false,
        _ if matches!(run.event.name, "WorktreeCreate" | "WorktreeRemove") => true,
        Some(2) => run.event.event != Event::PERMISSION_REQUEST && !is_missing_script(run),
        _ => false,
    }
}

/// `sh` and Python exit 2 when their script is missing. Where that would block for ever, it is only a failure.
/// The agent itself tells the two apart by these words on stderr.
fn is_missing_script(run: &Run) -> bool {
    let event = run.event.event;
    let is_in_a_plugin = run.hook.is_some_and(|hook| hook.source.plugin.is_some());
    let would_block_for_ever =
        event.is_stop() || event.0 == "TaskCompleted" || (event == Event::USER_PROMPT_SUBMIT && is_in_a_plugin);
    if !would_block_for_ever || !matches!(run.printed(), Printed::Nothing) {
        return false;
    }
    let said = run.stderr().unwrap_or_default().to_lowercase();
    ["no such file", "cannot open", "can't open"].iter().any(|words| said.contains(words))
}

/// Applies `onFailure`, and the one case in which no hook may block.
pub(super) fn with_failure_policy(run: &Run, mut answer: Answer) -> Answer {
    let may_block = run.fails_closed() && !run.event.event.is_stop();
    if let Some(fault) = &answer.fault
        && may_block
        && answer.verdict != Verdict::Deny
    {
        let reason = format!("a hook with onFailure \"block\" {}", fault.what);
        answer = answer.denying(reason);
    }
    let is_policy_change =
        run.event.name == "ConfigChange" && run.call.is_some_and(|call| call.text("source") == "policy_settings");
    if is_policy_change && answer.verdict == Verdict::Deny {
        answer.verdict = Verdict::None;
        answer.fault = Some(discarded("no hook can block a change of policy settings"));
    }
    answer
}

/// An error discards the whole answer.
pub(super) fn read(run: &Run, top: &Object) -> Result<Answer, Fault> {
    let event = run.event.event;
    check_types(top, "", TOP_FIELDS, Null::IsAnError)?;
    let mut answer = Answer {
        reason: top.text("reason"),
        message: top.text("systemMessage"),
        extra: picked(top, &["terminalSequence"]),
        ..Answer::default()
    };
    let top_verdict = verdict(top, "decision", &["approve", "block"])?;
    if event != Event::PERMISSION_REQUEST {
        answer.verdict = top_verdict.unwrap_or_default();
    }
    if top.flag("continue") == Some(false) && event != Event::SESSION_START {
        answer.halt = Some(top.text("stopReason").unwrap_or_default());
    }
    if let Some(nested) = top.object(NESTED) {
        read_nested(run, &nested, &mut answer)?;
    }
    if let (Some(input), Some(part)) = (&answer.input, run.part)
        && let Some(key) = missing_key(part, input)
    {
        let reason = format!("a hook's updatedInput has no `{key}`; it replaces the whole input, so repeat every key");
        answer = answer.denying(reason);
    }
    Ok(answer)
}

fn read_nested(run: &Run, nested: &Object, answer: &mut Answer) -> Result<(), Fault> {
    let event = run.event.name;
    if nested.text("hookEventName").as_deref() != Some(event) {
        let state = if nested.has("hookEventName") { "wrong" } else { "missing" };
        return Err(discarded(&format!("`{IN_NESTED}hookEventName` is {state}; set it to \"{event}\"")));
    }
    check_types(nested, IN_NESTED, &[("additionalContext", Type::String)], Null::IsAnError)?;
    answer.context = nested.text("additionalContext");
    answer.extra = picked(nested, extra_fields(event)).filled_from(&answer.extra);
    match event {
        "PreToolUse" | "PreModelSwitch" | "PreSkillShellCommand" => read_permission(nested, answer)?,
        "PermissionRequest" => read_request_decision(nested, answer)?,
        "PostToolUse" => read_output(run.part, nested, answer),
        "Elicitation" | "ElicitationResult" if nested.text("action").is_some_and(|action| action != "accept") => {
            answer.verdict = Verdict::Deny;
        }
        // Context here is something for the model to act on, so it goes on working.
        "Stop" | "SubagentStop" if answer.verdict != Verdict::Deny => {
            if let Some(context) = answer.context.as_ref().and_then(non_blank) {
                answer.verdict = Verdict::Deny;
                answer.reason = Some(context);
            }
        }
        _ => {}
    }
    Ok(())
}

/// The nested fields that the agent honours on an event, and that the decision has no key for.
fn extra_fields(event: &str) -> &'static [&'static str] {
    match event {
        "PostToolUse" => &["classifierContext"],
        "UserPromptSubmit" => &["sessionTitle", "suppressOriginalPrompt"],
        "UserPromptExpansion" => &["suppressOriginalPrompt"],
        "SessionStart" => &["initialUserMessage", "sessionTitle", "reloadSkills", "watchPaths"],
        "CwdChanged" | "FileChanged" => &["watchPaths"],
        "PermissionDenied" => &["retry"],
        "Elicitation" | "ElicitationResult" => &["action", "content"],
        "MessageDisplay" => &["displayContent"],
        "WorktreeCreate" => &["worktreePath"],
        _ => &[],
    }
}

fn read_permission(nested: &Object, answer: &mut Answer) -> Result<(), Fault> {
    check_types(nested, IN_NESTED, PERMISSION_FIELDS, Null::IsAnError)?;
    if let Some(verdict) = verdict(nested, "permissionDecision", &["allow", "deny", "ask", "defer"])?
        && verdict >= answer.verdict
    {
        answer.verdict = verdict;
        answer.reason = nested.text("permissionDecisionReason").or(answer.reason.take());
    }
    answer.input = nested.get("updatedInput").cloned();
    Ok(())
}

/// Reads the `decision` object of an answer to `PermissionRequest`.
pub fn read_request_decision(nested: &Object, answer: &mut Answer) -> Result<(), Fault> {
    check_types(nested, IN_NESTED, &[("decision", Type::Object)], Null::IsAnError)?;
    let Some(decision) = nested.object("decision") else { return Ok(()) };
    let fields = [("message", Type::String), ("interrupt", Type::Boolean), ("updatedInput", Type::Object)];
    check_types(&decision, "hookSpecificOutput.decision.", &fields, Null::IsAnError)?;
    let Some(behavior) = verdict(&decision, "behavior", &["allow", "deny"])? else {
        return Err(discarded("`hookSpecificOutput.decision.behavior` is missing; set it to allow or deny"));
    };
    answer.verdict = behavior;
    answer.reason = decision.text("message");
    answer.input = decision.get("updatedInput").cloned();
    if behavior == Verdict::Allow {
        answer.extra = picked(&decision, &["updatedPermissions"]).filled_from(&answer.extra);
    } else if decision.flag("interrupt") == Some(true) {
        answer.halt = Some(answer.reason.clone().unwrap_or_default());
    }
    Ok(())
}

fn read_output(part: Option<&Part>, nested: &Object, answer: &mut Answer) {
    let is_mcp = part.is_some_and(|part| part.mcp.is_some());
    let output = match (nested.given("updatedToolOutput"), nested.given("updatedMCPToolOutput")) {
        (Some(output), _) => output,
        (None, Some(output)) if is_mcp => output,
        (None, Some(_)) => {
            answer.fault = Some(discarded("`updatedMCPToolOutput` is for MCP tools; use `updatedToolOutput`"));
            return;
        }
        (None, None) => return,
    };
    match wanted_shape(part.and_then(Part::kind), output) {
        Some(shape) => {
            let why = format!("`updatedToolOutput` is not in this tool's result shape; make it {shape}");
            answer.fault = Some(discarded(&why));
        }
        None => answer.result = Some(output.clone()),
    }
}
