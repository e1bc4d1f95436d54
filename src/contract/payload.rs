//! The keys that an agent sends with an event. One table builds the payload, and tells `validate` what a hook can read.

use super::{Dialect, EventSpec, PayloadContext};
use crate::base::json::{Json, Object};

#[derive(Clone, Copy)]
pub struct PayloadKey {
    pub name: &'static str,
    origin: KeyOrigin,
}

/// Where the value of a key comes from.
#[derive(Clone, Copy)]
enum KeyOrigin {
    /// The caller's payload, where it may have another name.
    Caller { key: &'static str, fallback: Fallback },
    /// The call itself. `None` leaves the key out.
    Built { build: fn(&PayloadContext) -> Option<Json>, is_always_sent: bool },
}

/// What to send when the caller gave no value.
#[derive(Clone, Copy)]
pub enum Fallback {
    /// The agent sends the key only in some calls.
    LeaveOut,
    Text(&'static str),
    Number(i64),
    Flag(bool),
    Null,
    EmptyList,
    EmptyObject,
}

impl PayloadKey {
    /// A key that the agent always sends.
    pub const fn always(name: &'static str, fallback: Fallback) -> Self {
        Self { name, origin: KeyOrigin::Caller { key: name, fallback } }
    }

    /// A key that is always sent, and is empty when the caller gave none.
    pub const fn text(name: &'static str) -> Self {
        Self::always(name, Fallback::Text(""))
    }

    /// A key that the agent sends only in some calls, such as those of a subagent.
    pub const fn sometimes(name: &'static str) -> Self {
        Self::always(name, Fallback::LeaveOut)
    }

    /// A key that is always sent, with a value that is worked out from the call.
    pub const fn built(name: &'static str, build: fn(&PayloadContext) -> Option<Json>) -> Self {
        Self { name, origin: KeyOrigin::Built { build, is_always_sent: true } }
    }

    pub const fn built_sometimes(name: &'static str, build: fn(&PayloadContext) -> Option<Json>) -> Self {
        Self { name, origin: KeyOrigin::Built { build, is_always_sent: false } }
    }

    /// The keys of several lists in order. Of two with one name the later counts, in the earlier one's place.
    pub fn merged(lists: &[&[Self]]) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        for key in lists.iter().copied().flatten() {
            match merged.iter_mut().find(|earlier| earlier.name == key.name) {
                Some(earlier) => *earlier = *key,
                None => merged.push(*key),
            }
        }
        merged
    }

    /// The same key under the agent's own name for it.
    pub const fn sent_as(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// The key of the caller's payload whose value it passes on.
    pub fn callers_key(&self) -> Option<&'static str> {
        match self.origin {
            KeyOrigin::Caller { key, .. } => Some(key),
            KeyOrigin::Built { .. } => None,
        }
    }

    pub fn is_always_sent(&self) -> bool {
        match self.origin {
            KeyOrigin::Caller { fallback, .. } => !matches!(fallback, Fallback::LeaveOut),
            KeyOrigin::Built { is_always_sent, .. } => is_always_sent,
        }
    }

    /// What hooks get when the caller gave no value, where that is always the same.
    pub fn default_value(&self) -> Option<Json> {
        let KeyOrigin::Caller { fallback, .. } = self.origin else { return None };
        match fallback {
            Fallback::LeaveOut => None,
            Fallback::Text(text) => Some(text.into()),
            Fallback::Number(number) => Some(number.into()),
            Fallback::Flag(flag) => Some(flag.into()),
            Fallback::Null => Some(Json::null()),
            Fallback::EmptyList => Some(Vec::new().into()),
            Fallback::EmptyObject => Some(Object::default().into()),
        }
    }

    fn value(&self, context: &PayloadContext) -> Option<Json> {
        match self.origin {
            KeyOrigin::Caller { key, .. } => {
                let fields = &context.call.fields;
                fields.given(self.name).or(fields.given(key)).cloned().or_else(|| self.default_value())
            }
            KeyOrigin::Built { build, .. } => build(context),
        }
    }
}

/// The keys that several agents send alike.
impl PayloadKey {
    pub const SESSION_ID: Self = Self::text("session_id");
    pub const EVENT_NAME: Self = Self::built("hook_event_name", |context| Some(context.spec().name.into()));
    pub const CWD: Self = Self::built("cwd", |context| {
        if let Some(folder) = context.part.and_then(|part| part.cwd.as_deref()) {
            return Some(folder.into());
        }
        let given = context.call.fields.given("cwd").filter(|cwd| !cwd.is_empty_or_false());
        Some(given.cloned().unwrap_or_else(|| context.project.start.as_path().into()))
    });
    pub const ISO_TIME: Self = Self::built("timestamp", |context| {
        let given = context.call.fields.text("timestamp");
        Some(given.unwrap_or_else(|| format!("{:.3}", jiff::Timestamp::now())).into())
    });
    pub const PERMISSION_MODE: Self = Self::always("permission_mode", Fallback::Text("default"));
    pub const TOOL_NAME: Self = Self::built("tool_name", |context| Some(context.part?.name.as_str().into()));
    pub const TOOL_INPUT: Self = Self::built("tool_input", |context| Some(context.part?.input.clone()));
    pub const TOOL_USE_ID: Self = Self::built("tool_use_id", |context| Some(context.call.tool_use_id().into()));
    /// The tool's result, or its error, as one string.
    pub const RESULT_TEXT: Self = Self::built("tool_response", |context| Some(context.call.result_text()));
    pub const ERROR: Self = Self::built("error", |context| {
        Some(context.call.fields.given("error").cloned().unwrap_or_else(|| context.call.result_text()))
    });
    pub const PROMPT_ID: Self =
        Self::built("prompt_id", |context| context.given_or("prompt_id", context.call.fresh_id()));
    pub const PROMPT: Self = Self::text("prompt");
    pub const START_SOURCE: Self = Self::always("source", Fallback::Text("startup"));
    pub const END_REASON: Self = Self::always("reason", Fallback::Text("other"));
    pub const TRIGGER: Self = Self::always("trigger", Fallback::Text("auto"));
    pub const LAST_MESSAGE: Self = Self::text("last_assistant_message");
    pub const STOP_HOOK_ACTIVE: Self = Self::built("stop_hook_active", |context| {
        Some((context.call.fields.flag("stop_hook_active") == Some(true)).into())
    });
}

impl PayloadContext<'_> {
    /// The agent's event that the hook runs under.
    pub fn spec(&self) -> &'static EventSpec {
        self.hook.event_on(self.call.event)
    }

    /// The caller's value of a key, else a made-up one.
    pub fn given_or(&self, key: &str, made_up: impl Into<Json>) -> Option<Json> {
        Some(self.call.fields.given(key).cloned().unwrap_or_else(|| made_up.into()))
    }

    /// What the hook reads: its agent's keys, and then whatever else the caller sent.
    pub fn payload(&self) -> Object {
        let mut payload = Object::default();
        let mut passed_through = self.call.other_fields();
        for key in self.hook.dialect().payload_keys(self.spec()) {
            passed_through.remove(key.name);
            payload = payload.with_some(key.name, key.value(self));
        }
        if let Some((_, fields)) = self.call.fields_for.as_ref().filter(|(dialect, _)| *dialect == self.hook.dialect())
        {
            for (key, value) in fields.iter() {
                payload.set(key, value.clone());
            }
        }
        payload.filled_from(&passed_through)
    }
}

impl Dialect {
    /// Every key that the agent sends with an event.
    pub fn payload_keys(&self, event: &EventSpec) -> Vec<PayloadKey> {
        (self.keys)(event)
    }

    /// The text that a matcher is tested against: the caller's value of a key, else what hooks are told in its place.
    pub fn subject_text(&self, event: &EventSpec, key: &str, fields: &Object) -> String {
        if let Some(given) = fields.given(key) {
            return given.to_text();
        }
        let sent = self.payload_keys(event).into_iter().find(|sent| sent.callers_key() == Some(key));
        sent.and_then(|sent| sent.default_value()).map(|value| value.to_text()).unwrap_or_default()
    }

    /// The keys inside a tool's input or result, given the payload's key for that. `None` where they are not all known.
    pub fn keys_below(&self, event: &EventSpec, key: &str, tool_name: &str) -> Option<Vec<&'static str>> {
        Some((self.lint.keys_below)(event, key, tool_name)?.to_vec())
    }
}
