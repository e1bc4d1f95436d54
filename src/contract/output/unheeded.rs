//! Finds an answer that was plainly meant, and that the agent passes over without a word.
//!
//! The words here are those that people write, whether they took them from some agent or made them up. Keys are
//! compared in lower case and without separators. A test holds that every agent's own refusal is among them.

use super::{NESTED, Printed, Run, discarded, leading_object};
use crate::base::json::{Json, Object, Type};
use crate::base::model::text::{non_blank, shorten};
use crate::base::model::{Answer, Ending, Fault, Outcome, Verdict};
use crate::contract::{Dialect, Effect};

/// These hold nothing but a verdict.
const VERDICT_KEYS: [&str; 4] = ["decision", "permissiondecision", "permission", "behavior"];
/// These hold a verdict when their value is a word for one.
const LOOSE_VERDICT_KEYS: [&str; 6] = ["action", "verdict", "result", "status", "outcome", "behaviour"];
const DENY_WORDS: [&str; 12] = [
    "deny",
    "denied",
    "block",
    "blocked",
    "reject",
    "rejected",
    "refuse",
    "refused",
    "forbid",
    "forbidden",
    "abort",
    "cancel",
];
const ASK_WORDS: [&str; 3] = ["ask", "defer", "forceask"];
/// `false` under one of these refuses.
const GO_AHEAD_KEYS: [&str; 8] = ["allow", "allowed", "approve", "approved", "permit", "permitted", "proceed", "ok"];
const INPUT_KEYS: [&str; 2] = ["updatedinput", "modifiedargs"];
const CONTEXT_KEYS: [&str; 2] = ["additionalcontext", "context"];
/// How many `{` at each end of a text are tried as the start of an answer.
const MOST_STARTS: usize = 16;

/// One field of an answer.
struct AnswerField {
    /// As it is written, with the key of the object that it is in.
    path: String,
    /// In lower case, without separators.
    key: String,
    value: Json,
}

pub fn find(dialect: &Dialect, run: &Run, answer: &Answer) -> Option<Fault> {
    let stdout = run.outcome.stdout.text();
    let has_blocked = answer.verdict == Verdict::Deny || answer.halt.is_some() || answer.feedback.is_some();
    let Printed::Object(top) = Printed::read(&stdout) else {
        let why = "there is other text around the JSON; print one object, and send all else to stderr";
        let is_read = || stdout.trim_end().ends_with('}') && reads_json_after_text(dialect, run);
        return (!has_blocked && hides_an_answer(&stdout, run) && !is_read()).then(|| discarded(why));
    };
    let fields = fields_of(&top, run);
    let title = dialect.title;
    let event = run.event.name;

    // A nested verdict that the agent reads may overrule the outer one on purpose.
    let has_nested_verdict = top.object(NESTED).is_some_and(|nested| nested.has("permissionDecision"));
    let is_overruled = answer.verdict != Verdict::None && has_nested_verdict;
    let is_stricter = |field: &&AnswerField| meant_by(field, run) > answer.verdict.max(Verdict::Allow);
    if !has_blocked
        && !is_overruled
        && let Some(field) = fields.iter().find(is_stricter)
    {
        let value = field.value.to_text();
        let mut why = format!("{title} does not act on `{}: {}` on {event}", field.path, shorten(&value, 60));
        if answer_if_nested(dialect, run, field).verdict > Verdict::Allow {
            why += &how_to_nest(event);
        } else if run.event.can_block() {
            why += &format!("; to block, {}", dialect.how_to_block(run));
        }
        return Some(discarded(&why));
    }

    let is_unread = |field: &&AnswerField| {
        let is_input = INPUT_KEYS.contains(&field.key.as_str());
        let is_context = CONTEXT_KEYS.contains(&field.key.as_str()) && non_blank(field.value.to_text()).is_some();
        (is_input && answer.input.is_none() && !has_blocked) || (is_context && answer.context.is_none())
    };
    let field = fields.iter().find(is_unread)?;
    let mut what = format!("gave `{}`, which {title} does not read there on {event}", field.path);
    let nested = answer_if_nested(dialect, run, field);
    if nested.input.is_some() || nested.context.is_some() {
        what += &how_to_nest(event);
    }
    Some(Fault::bad_output(what))
}

/// What the agent would make of the field alone, inside `hookSpecificOutput`.
fn answer_if_nested(dialect: &Dialect, run: &Run, field: &AnswerField) -> Answer {
    let nested = Object::default().with("hookEventName", run.event.name).with(&field.path, field.value.clone());
    let answer = decode_printed(dialect, run, &Json::from(Object::default().with(NESTED, nested)).to_string());
    // An agent that fails closed denies whatever it cannot read.
    if answer.fault.is_some() { Answer::default() } else { answer }
}

fn reads_json_after_text(dialect: &Dialect, run: &Run) -> bool {
    let answer =
        decode_printed(dialect, run, "text\n{\"decision\":\"block\",\"reason\":\"no\",\"permission\":\"deny\"}");
    answer.verdict == Verdict::Deny && answer.fault.is_none()
}

fn decode_printed(dialect: &Dialect, run: &Run, stdout: &str) -> Answer {
    let outcome = Outcome { stdout: stdout.into(), ..Outcome::new(Ending::Exited(0)) };
    (dialect.decode)(&Run { outcome: &outcome, ..*run })
}

fn how_to_nest(event: &str) -> String {
    format!("; put it inside `{NESTED}`, with `hookEventName` set to \"{event}\"")
}

/// Whether a text that is not one JSON object has an answer somewhere in it.
fn hides_an_answer(stdout: &str, run: &Run) -> bool {
    let is_answer = |field: &AnswerField| {
        VERDICT_KEYS.contains(&field.key.as_str()) || field.key == "continue" || meant_by(field, run) != Verdict::None
    };
    let starts = stdout.match_indices('{').take(MOST_STARTS).chain(stdout.rmatch_indices('{').take(MOST_STARTS));
    let mut objects = starts.filter_map(|(at, _)| leading_object(&stdout[at..]));
    objects.any(|object| object.has(NESTED) || fields_of(&object, run).iter().any(is_answer))
}

/// The fields at the top and under `hookSpecificOutput`, less those that only echo the payload.
fn fields_of(top: &Object, run: &Run) -> Vec<AnswerField> {
    let mut fields = Vec::new();
    for (written, value) in top.iter() {
        let key = simplified(written);
        if key == simplified(NESTED) {
            for (inner, value) in value.as_object().unwrap_or_default().iter() {
                fields.push(AnswerField {
                    path: format!("{written}.{inner}"),
                    key: simplified(inner),
                    value: value.clone(),
                });
            }
        } else if is_known(&key) && !run.call.is_some_and(|call| call.fields.get(written) == Some(value)) {
            fields.push(AnswerField { path: written.to_owned(), key, value: value.clone() });
        }
    }
    fields.retain(|field| field.value.kind() != Type::Null);
    fields
}

fn is_known(key: &str) -> bool {
    let lists: [&[&str]; 6] =
        [&VERDICT_KEYS, &LOOSE_VERDICT_KEYS, &DENY_WORDS, &GO_AHEAD_KEYS, &INPUT_KEYS, &CONTEXT_KEYS];
    key == "continue" || lists.iter().any(|keys| keys.contains(&key))
}

fn simplified(word: &str) -> String {
    word.trim().replace(['_', '-'], "").to_lowercase()
}

/// The ask or deny that the author of a field had in mind.
fn meant_by(field: &AnswerField, run: &Run) -> Verdict {
    let key = field.key.as_str();
    // Where nothing can be refused, `{"ok":false}` or `{"status":"blocked"}` is more likely a report.
    let can_refuse = run.event.effect != Effect::Nothing;
    match field.value.as_bool() {
        Some(false) if key == "continue" || (can_refuse && GO_AHEAD_KEYS.contains(&key)) => Verdict::Deny,
        Some(true) if can_refuse && DENY_WORDS.contains(&key) => Verdict::Deny,
        None if VERDICT_KEYS.contains(&key) || (can_refuse && LOOSE_VERDICT_KEYS.contains(&key)) => {
            verdict_in(&field.value)
        }
        _ => Verdict::None,
    }
}

/// The verdict in a word, or in an object such as `{"behavior":"deny"}`.
fn verdict_in(value: &Json) -> Verdict {
    let inner = value.as_object().and_then(|object| object.text("behavior"));
    let word = simplified(&shorten(&inner.unwrap_or_else(|| value.to_text()), 40));
    if DENY_WORDS.contains(&word.as_str()) {
        Verdict::Deny
    } else if ASK_WORDS.contains(&word.as_str()) {
        Verdict::Ask
    } else {
        Verdict::None
    }
}
