//! A hook's answer in plain words.

use crate::base::model::{Answer, Ending, Event, Outcome, Verdict};
use crate::command::test::doubts::interpreters_error;
use crate::contract::{Call, Dialect, Handler, Run};
use crate::run::engine::Trace;

/// What an answer does, in a few words.
fn effects(answer: &Answer, event: Event) -> String {
    let is_kept_working = answer.verdict == Verdict::Deny && event.is_stop();
    let verdict = format!("{}{}", answer.verdict, if is_kept_working { " (keep working)" } else { "" });
    let possible = [
        (verdict.as_str(), answer.verdict != Verdict::None),
        ("rewrite", answer.input.is_some()),
        ("new result", answer.result.is_some()),
        ("feedback", answer.feedback.is_some()),
        ("context", answer.context.is_some()),
        ("message", answer.message.is_some()),
        ("halt", answer.halt.is_some()),
    ];
    let mut effects: Vec<&str> = possible.iter().filter(|(_, is_present)| *is_present).map(|(name, _)| *name).collect();
    effects.extend(answer.extra.iter().map(|(key, _)| key));
    let nothing = if answer.fault.is_some() { "ignored" } else { "no effect" };
    if effects.is_empty() { nothing.to_owned() } else { effects.join(", ") }
}

/// What a run means to the hook's own agent, with the remedy where it failed to block.
pub fn meaning(trace: &Trace, outcome: &Outcome) -> String {
    let Dialect { title, how_to_deny, .. } = trace.hook.dialect();
    let event = trace.hook.event;
    let effects = effects(&trace.answer, event.event);
    let Some(fault) = &trace.answer.fault else { return effects };

    // Only a command chooses its exit code.
    let exit_code = if trace.hook.command().is_some() { outcome.exit_code() } else { None };
    let what_happened = match exit_code {
        Some(code) if outcome.never_started() => format!("the command could not start (exit {code})"),
        Some(code) if interpreters_error(trace, outcome).is_some() => format!("the script crashed (exit {code})"),
        Some(code @ 1..) if event.can_block() && trace.answer.verdict != Verdict::Deny => {
            return format!("exit {code} does not block under {title}; to block, {}", how_to_deny(event.event));
        }
        Some(1..) if !event.can_block() && event.event.is_gate() => {
            return format!("a failure, and {title} lets no hook block {}", event.name);
        }
        _ => format!("it {}", fault.what),
    };
    format!("{what_happened}; to {title}: {effects}")
}

/// What another agent would make of a run.
pub fn elsewhere(dialect: &Dialect, call: &Call, command: &str, outcome: &Outcome) -> String {
    let Some(event) = dialect.spec_for(call.event) else { return "has no such event".to_owned() };
    let parts = call.tool.as_ref().map(|tool| tool.parts(&dialect.tools)).unwrap_or_default();
    let run = Run { call: Some(call), part: parts.first(), ..Run::plain(event, outcome, command) };
    effects(&dialect.answer_for(&run), call.event)
}

pub fn ending(handler: &Handler, outcome: &Outcome) -> String {
    let is_request = matches!(handler, Handler::Http(_));
    match &outcome.ending {
        Ending::Exited(0) if is_request => "a response".to_owned(),
        Ending::Exited(_) if is_request => "a failed request".to_owned(),
        Ending::Exited(code) => format!("exit {code}"),
        Ending::Signalled(signal) => format!("signal {signal}"),
        Ending::TimedOut(_) => "a timeout".to_owned(),
        Ending::LeftRunning => "no wait".to_owned(),
        Ending::SpawnFailed(_) => "a failure to start".to_owned(),
    }
}
