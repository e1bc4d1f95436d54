//! Reading what a hook did: the parts that decoders share, and what is done with any decoder's answer.

use serde_json::value::RawValue;

use super::{Call, Dialect, Effect, EventSpec, Handler, Hook};
use crate::json::{Json, Object, Type};
use crate::model::text::{non_blank, shorten};
use crate::model::{Answer, Ending, Fault, Outcome, RunCode, Verdict};
use crate::tool::Part;

/// The keys under which any agent reads a verdict.
const VERDICT_KEYS: [&str; 4] = ["decision", "permissionDecision", "permission", "behavior"];
const INPUT_KEYS: [&str; 3] = ["updatedInput", "updated_input", "modifiedArgs"];
const CONTEXT_KEYS: [&str; 3] = ["additionalContext", "additional_context", "context"];
pub const NESTED: &str = "hookSpecificOutput";

/// One finished run, with all that a decoder may know of it.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub event: &'static EventSpec,
    pub outcome: &'a Outcome,
    pub call: Option<&'a Call>,
    pub part: Option<&'a Part>,
    pub command: &'a str,
    pub fails_closed: bool,
    pub in_plugin: bool,
    pub loop_limit: Option<u64>,
    /// `None` for a command that is no hook of a file.
    pub hook: Option<&'a Hook>,
}

pub enum Printed {
    Nothing,
    Text(String),
    Object(Object),
    /// It starts as an object does, and is not one.
    Broken(Fault),
}

impl Printed {
    pub fn read(text: &str) -> Self {
        match text.trim() {
            "" => Self::Nothing,
            text if !text.starts_with('{') => Self::Text(text.to_owned()),
            text => Object::parse(text.to_owned()).map(Self::Object).unwrap_or_else(|error| {
                Self::Broken(discarded(&match leading_object(text) {
                    Some(_) => "more follows the JSON object; print one object, and send all else to stderr".into(),
                    None => format!("it is not valid JSON ({error}); build it with a JSON encoder such as jq"),
                }))
            }),
        }
    }
}

/// The object that `text` starts with, whatever follows it.
pub fn leading_object(text: &str) -> Option<Object> {
    let first = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().next()?.ok()?;
    Object::parse(first.get().to_owned()).ok()
}

pub fn discarded(why: &str) -> Fault {
    Fault::bad_output(format!("gave an answer that was discarded: {why}"))
}

impl<'a> Run<'a> {
    /// A run of a hook with no options.
    pub fn plain(event: &'static EventSpec, outcome: &'a Outcome, command: &'a str) -> Self {
        Self {
            event,
            outcome,
            call: None,
            part: None,
            command,
            fails_closed: false,
            in_plugin: false,
            loop_limit: None,
            hook: None,
        }
    }

    /// A run of a hook, with its options.
    pub fn of(hook: &'a Hook, outcome: &'a Outcome) -> Self {
        Self {
            fails_closed: hook.fails_closed && !hook.is_async,
            in_plugin: hook.source.plugin.is_some(),
            loop_limit: hook.loop_limit(),
            hook: Some(hook),
            ..Self::plain(hook.event, outcome, hook.command().map_or("", |command| &command.text))
        }
    }

    pub fn code(&self) -> Option<i32> {
        self.outcome.exit_code()
    }

    pub fn field_is(&self, key: &str, value: &str) -> bool {
        self.call.is_some_and(|call| call.text(key) == value)
    }

    pub fn loop_count(&self) -> u64 {
        self.call.map_or(0, Call::loop_count)
    }

    pub fn printed(&self) -> Printed {
        Printed::read(&self.outcome.stdout.text())
    }

    pub fn stderr(&self) -> Option<String> {
        non_blank(self.outcome.stderr.text())
    }

    /// How the run ended, taken as a failure.
    pub fn ending(&self) -> Fault {
        let (code, what) = match &self.outcome.ending {
            Ending::Exited(code) => (RunCode::Exit, format!("exited {code}")),
            Ending::Signalled(signal) => (RunCode::Signal, format!("exited signal {signal}")),
            Ending::TimedOut(limit) if limit.is_zero() => {
                (RunCode::Timeout, "was not reached before the deadline".into())
            }
            Ending::TimedOut(limit) => {
                (RunCode::Timeout, format!("timed out after {}s", (limit.as_secs_f64() * 1000.0).round() / 1000.0))
            }
            Ending::LeftRunning => (RunCode::Exit, "was left running".into()),
            Ending::SpawnFailed(error) => (RunCode::Spawn, format!("could not start: {error}")),
        };
        Fault { code, what }
    }

    /// Why an `http` hook has no response to read.
    pub fn failed_request(&self) -> Fault {
        let mut fault = self.ending();
        if let (Some(_), Some(why)) = (self.code(), self.stderr()) {
            fault.what = format!("failed: {}", shorten(&why, 300));
        }
        fault
    }

    /// The ending, with the last of what the hook said on stderr.
    pub fn failure(&self) -> Fault {
        let mut fault = self.ending();
        if let Some(said) = self.stderr() {
            fault.what = format!("{}: {}", fault.what, shorten(said.lines().last().unwrap_or_default().trim(), 300));
        }
        fault
    }
}

/// Checks the types of an answer's fields. `prefix` is the path to the object, for the message.
pub fn check_types(object: &Object, prefix: &str, fields: &[(&str, Type)], null_is_absent: bool) -> Result<(), Fault> {
    for (key, wanted) in fields {
        match object.get(key).map(Json::kind) {
            Some(Type::Null) if null_is_absent => {}
            Some(Type::Null) => return Err(discarded(&format!("`{prefix}{key}` is null; leave it out instead"))),
            Some(found) if found != *wanted => {
                return Err(discarded(&format!("`{prefix}{key}` is {found}; make it {wanted}")));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The verdict under `key`, which must be one of `words`.
pub fn verdict(object: &Object, key: &str, words: &[&str]) -> Result<Option<Verdict>, Fault> {
    let Some(word) = object.given(key).map(Json::to_text) else { return Ok(None) };
    match meaning(&word).filter(|_| words.contains(&word.as_str())) {
        Some(verdict) => Ok(Some(verdict)),
        None => Err(discarded(&format!("`{key}` is '{}'; make it one of {}", shorten(&word, 40), words.join(", ")))),
    }
}

fn meaning(word: &str) -> Option<Verdict> {
    match word {
        "allow" | "approve" => Some(Verdict::Allow),
        "ask" | "defer" => Some(Verdict::Ask),
        "deny" | "block" => Some(Verdict::Deny),
        _ => None,
    }
}

impl Dialect {
    /// What a run means to this agent, on this event.
    pub fn judge(&self, run: &Run) -> Answer {
        let mut answer = match (run.hook.map(|hook| &hook.handler), &self.http, &self.prompts) {
            (Some(Handler::Http(_)), Some(http), _) => (http.decode)(run),
            (Some(Handler::Prompt(prompt)), _, Some(prompts)) => (prompts.decode)(run, prompt),
            _ => (self.decode)(run),
        };
        for text in [&mut answer.reason, &mut answer.context, &mut answer.feedback, &mut answer.message] {
            *text = text.take().and_then(non_blank);
        }
        if answer.fault.is_none() && run.code() == Some(0) {
            answer.fault = self.unheeded(run, &answer);
        }
        match (run.event.effect, answer.verdict) {
            (Effect::Permits, _) | (Effect::Blocks, Verdict::Deny) => {}
            (Effect::Feedback, Verdict::Deny) => {
                answer.feedback = answer.reason.take().or_else(|| Some("blocked by a hook".into()));
                answer.verdict = Verdict::None;
            }
            (Effect::Nothing, Verdict::Deny) => {
                let fault = match run.code() {
                    Some(0) => discarded(&format!("{} lets no hook block {}", self.title, run.event.name)),
                    _ => run.failure(),
                };
                (answer.verdict, answer.fault) = (Verdict::None, answer.fault.or(Some(fault)));
            }
            _ => answer.verdict = Verdict::None,
        }
        if answer.verdict == Verdict::None {
            answer.reason = None;
        }
        answer.input = answer.input.filter(|_| run.event.event.is_before_tool());
        answer.result = answer.result.filter(|_| run.event.event.is_after_tool());
        answer
    }

    /// Finds an answer that was plainly meant, and that the agent passed over without a word.
    fn unheeded(&self, run: &Run, answer: &Answer) -> Option<Fault> {
        let stdout = run.outcome.stdout.text();
        let blocked = answer.verdict == Verdict::Deny || answer.halt.is_some() || answer.feedback.is_some();
        let Printed::Object(top) = Printed::read(&stdout) else {
            let is_answer =
                |object: Object| VERDICT_KEYS.iter().chain(&[NESTED, "continue"]).any(|key| object.has(key));
            let starts = stdout.match_indices('{').take(16).chain(stdout.rmatch_indices('{').take(16));
            let mut objects = starts.filter_map(|(at, _)| leading_object(&stdout[at..]));
            let why = "there is other text around the JSON; print one object, and send all else to stderr";
            return (!blocked && objects.any(is_answer)).then(|| discarded(why));
        };
        let nested = top.object(NESTED).unwrap_or_default();
        let levels = [("", &top), ("hookSpecificOutput.", &nested)];
        let find = |keys: &[&str], is_meant: &dyn Fn(&Json) -> bool| {
            let mut places = levels.iter().flat_map(|level| keys.iter().map(move |key| (level, key)));
            places.find_map(|((prefix, object), key)| {
                object
                    .given(key)
                    .filter(|value| is_meant(value))
                    .map(|value| (format!("{prefix}{key}"), value.to_text()))
            })
        };
        let is_stricter = |value: &Json| {
            let word = value.as_object().and_then(|inner| inner.text("behavior")).unwrap_or_else(|| value.to_text());
            meaning(&word.trim().to_lowercase()).is_some_and(|meant| meant > answer.verdict.max(Verdict::Allow))
        };
        let (title, how_to_deny) = (self.title, (self.how_to_deny)(run.event.event));
        let event = run.event.name;
        let stop =
            find(&VERDICT_KEYS, &is_stricter).or_else(|| find(&["continue"], &|value| value.as_bool() == Some(false)));
        // A nested verdict that the agent reads may overrule the outer one on purpose.
        let overruled = answer.verdict != Verdict::None && nested.has("permissionDecision") && top.has("decision");
        if let Some((key, word)) = stop.filter(|_| !blocked && !overruled) {
            let mend = if run.event.can_block() { format!("; to block, {how_to_deny}") } else { String::new() };
            return Some(discarded(&format!(
                "{title} does not act on `{key}: {}` on {event}{mend}",
                shorten(&word, 60)
            )));
        }
        let lost_input = find(&INPUT_KEYS, &|_| answer.input.is_none() && !blocked);
        let lost_context =
            || find(&CONTEXT_KEYS, &|value| answer.context.is_none() && non_blank(value.to_text()).is_some());
        let (key, _) = lost_input.or_else(lost_context)?;
        Some(Fault::bad_output(format!("gave `{key}`, which {title} does not read there on {event}")))
    }
}
