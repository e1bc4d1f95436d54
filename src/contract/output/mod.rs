//! Reading what a hook did: the parts that decoders share, and what is done with any decoder's answer.

mod advice;
mod answer;
mod run;
mod unheeded;

pub use run::Run;
use serde_json::value::RawValue;

use crate::base::json::{Json, Object, Type};
use crate::base::model::text::shorten;
use crate::base::model::{Answer, Fault, Verdict};

/// The key under which several agents take the fields that belong to one event.
pub const NESTED: &str = "hookSpecificOutput";
/// The start of such a field's path, in a message.
pub const IN_NESTED: &str = "hookSpecificOutput.";

pub enum Printed {
    Nothing,
    Text(String),
    Object(Object),
    /// It starts as an object does, and is not one.
    Broken(Fault),
}

impl Printed {
    pub fn read(text: &str) -> Self {
        let text = text.trim();
        if text.is_empty() {
            return Self::Nothing;
        }
        if !text.starts_with('{') {
            return Self::Text(text.to_owned());
        }
        match Object::parse(text.to_owned()) {
            Ok(object) => Self::Object(object),
            Err(_) if leading_object(text).is_some() => {
                Self::Broken(discarded("more follows the JSON object; print one object, and send all else to stderr"))
            }
            Err(error) => Self::Broken(discarded(&format!(
                "it is not valid JSON ({error}); build it with a JSON encoder such as jq"
            ))),
        }
    }

    /// What `read` makes of an object. A broken one is a failure, and plain text is no answer.
    pub fn answer(self, read: impl FnOnce(&Object) -> Result<Answer, Fault>) -> Answer {
        match self {
            Self::Object(object) => read(&object).unwrap_or_else(Answer::failed),
            Self::Broken(fault) => Answer::failed(fault),
            Self::Nothing | Self::Text(_) => Answer::default(),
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

/// What an agent makes of `null` as the value of a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Null {
    IsAbsent,
    IsAnError,
}

/// Checks the types of an answer's fields. `prefix` is the path to the object, for the message.
pub fn check_types(object: &Object, prefix: &str, fields: &[(&str, Type)], null: Null) -> Result<(), Fault> {
    for (key, wanted) in fields {
        match object.get(key).map(Json::kind) {
            Some(Type::Null) if null == Null::IsAbsent => {}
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
    if !words.contains(&word.as_str()) {
        return Err(discarded(&format!("`{key}` is '{}'; make it one of {}", shorten(&word, 40), words.join(", "))));
    }
    Ok(Some(meaning(&word)))
}

/// The same, for an agent that passes over any other word.
pub fn verdict_or_none(object: &Object, key: &str, words: &[&str]) -> Verdict {
    object.text(key).filter(|word| words.contains(&word.as_str())).map_or(Verdict::None, |word| meaning(&word))
}

fn meaning(word: &str) -> Verdict {
    match word {
        "allow" | "approve" => Verdict::Allow,
        "ask" | "defer" => Verdict::Ask,
        "deny" | "block" => Verdict::Deny,
        _ => Verdict::None,
    }
}

/// Those of `keys` that an object has, for `Answer::extra`.
pub fn picked(object: &Object, keys: &[&str]) -> Object {
    keys.iter().filter_map(|key| Some((key.to_string(), object.given(key)?.clone()))).collect()
}
