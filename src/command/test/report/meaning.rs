//! A hook's answer in plain words.

use crate::base::model::{Answer, Event, Outcome, Verdict};
use crate::command::test::suite::interpreters_error;
use crate::contract::{Call, Dialect, Run};
use crate::run::engine::Trace;

/// What an answer does, in a few words.
pub fn effects(answer: &Answer, event: Event) -> String {
    let mut effects = Vec::new();
    match answer.verdict {
        Verdict::None => {}
        Verdict::Deny if event.is_stop() => effects.push("deny (keep working)".to_owned()),
        verdict => effects.push(verdict.to_string()),
    }
    let others = [
        ("rewrite", answer.input.is_some()),
        ("new result", answer.result.is_some()),
        ("feedback", answer.feedback.is_some()),
        ("context", answer.context.is_some()),
        ("message", answer.message.is_some()),
        ("halt", answer.halt.is_some()),
    ];
    for (name, is_present) in others {
        if is_present {
            effects.push(name.to_owned());
        }
    }
    effects.extend(answer.extra.iter().map(|(key, _)| key.to_owned()));

    if !effects.is_empty() {
        effects.join(", ")
    } else if answer.fault.is_some() {
        "ignored".to_owned()
    } else {
        "no effect".to_owned()
    }
}

/// What a run means to the hook's own agent, with the remedy where it failed to block.
pub(super) fn meaning(trace: &Trace, outcome: &Outcome) -> String {
    let dialect = trace.hook.dialect();
    let title = dialect.title;
    let event = trace.hook.event;
    let effects = effects(&trace.answer, event.event);
    let Some(fault) = &trace.answer.fault else { return effects };

    // Only a command chooses its exit code.
    let exit_code = if trace.hook.command().is_some() { outcome.exit_code() } else { None };
    match exit_code {
        Some(code) if outcome.never_started() => {
            format!("the command could not start (exit {code}); to {title}: {effects}")
        }
        Some(code) if interpreters_error(trace, outcome).is_some() => {
            format!("the script crashed (exit {code}); to {title}: {effects}")
        }
        Some(code @ 1..) if event.can_block() && trace.answer.verdict != Verdict::Deny => {
            format!("exit {code} does not block under {title}; to block, {}", (dialect.how_to_deny)(event.event))
        }
        Some(1..) if !event.can_block() && event.event.is_gate() => {
            format!("a failure, and {title} lets no hook block {}", event.name)
        }
        _ => format!("it {}; to {title}: {effects}", fault.what),
    }
}

/// What another agent would make of a run. `None` when it has no such event.
pub fn elsewhere(dialect: &Dialect, call: &Call, command: &str, outcome: &Outcome) -> Option<Answer> {
    let event = dialect.spec_for(call.event)?;
    let parts = call.tool.as_ref().map(|tool| tool.parts(&dialect.tools)).unwrap_or_default();
    Some(dialect.answer_for(&Run { call: Some(call), part: parts.first(), ..Run::plain(event, outcome, command) }))
}
