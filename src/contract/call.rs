//! One event as the caller reported it, and as it is handed to one hook.

use std::cell::OnceCell;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use super::{Dialect, Hook};
use crate::base::json::{Json, Object};
use crate::base::model::{Event, Project};
use crate::tool::{Part, ToolCall, result_text};

/// Each dialect has its own form of these, or none. All other keys pass through.
const CORE_KEYS: [&str; 5] = ["hook_event_name", "project_root", "cwd", "session_id", "stop_hook_active"];
/// The same, on an event that is about a tool.
const TOOL_KEYS: [&str; 4] = ["tool_name", "tool_input", "tool_response", "tool_result"];

#[derive(Clone)]
pub struct Call {
    pub event: Event,
    /// The payload as it came.
    pub fields: Object,
    pub tool: Option<ToolCall>,
    pub result: Option<Json>,
    /// Values that the hooks of one dialect get in place of the caller's.
    pub fields_for: Option<(&'static Dialect, Object)>,
    /// The items of `tool_calls`, on `PostToolBatch`.
    batch: Rc<[BatchedCall]>,
    /// Shared by the copies of this call, so that all its hooks get the same one.
    fresh_id: Rc<OnceCell<String>>,
}

#[derive(Clone)]
pub struct BatchedCall {
    pub fields: Object,
    pub tool: ToolCall,
}

impl Call {
    pub fn new(event: Event, fields: Object, tool: Option<ToolCall>) -> Self {
        let result = fields.given("tool_response").or(fields.given("tool_result")).cloned();
        Self { event, fields, tool, result, fields_for: None, batch: Rc::default(), fresh_id: Rc::default() }
    }

    pub fn with_batch(self, batch: Vec<BatchedCall>) -> Self {
        Self { batch: batch.into(), ..self }
    }

    /// Takes the identifier that was made up for this use of a tool in an earlier call.
    pub fn use_id(&mut self, id: String) {
        self.fresh_id = Rc::new(OnceCell::from(id));
    }

    /// A new identifier, in the form of a UUID.
    pub fn new_id() -> String {
        let high = RandomState::new().hash_one(0);
        let low = RandomState::new().hash_one(1);
        let hex = format!("{high:016x}{low:016x}");
        format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
    }

    /// The caller's value as text, or nothing.
    pub fn text(&self, key: &str) -> String {
        self.fields.given(key).map(Json::to_text).unwrap_or_default()
    }

    /// The caller's name for this use of a tool, else a new one.
    pub fn tool_use_id(&self) -> String {
        self.fields.text("tool_use_id").unwrap_or_else(|| self.fresh_id())
    }

    /// An identifier that is made up once, and is then the same for all the hooks of this call.
    pub fn fresh_id(&self) -> String {
        self.fresh_id.get_or_init(Self::new_id).clone()
    }

    pub fn failed(&self) -> bool {
        let result = self.result.as_ref().and_then(Json::as_object);
        self.event == Event::POST_TOOL_USE_FAILURE || result.is_some_and(|result| result.flag("is_error") == Some(true))
    }

    /// The result, or a failed tool's error, as one string.
    pub fn result_text(&self) -> Json {
        match self.result.as_ref().or(self.fields.given("error")) {
            Some(result) => result_text(result),
            None => "".into(),
        }
    }

    /// The keys that every dialect gets as they came.
    pub fn other_fields(&self) -> Object {
        self.fields.filtered(|key, _| !self.is_core_key(key))
    }

    fn is_core_key(&self, key: &str) -> bool {
        if key == "event" {
            // A caller may name the event with this key. On `FileChanged` it says how the file changed.
            return self.text("event") == self.event.0;
        }
        CORE_KEYS.contains(&key) || (self.tool.is_some() && TOOL_KEYS.contains(&key))
    }
}

/// What a dialect builds a payload from.
pub struct PayloadContext<'a> {
    pub call: &'a Call,
    pub hook: &'a Hook,
    pub project: &'a Project,
    /// The tool call in the dialect's spelling.
    pub part: Option<&'a Part>,
}

impl PayloadContext<'_> {
    /// The calls of a `PostToolBatch`, in the dialect's spelling. One that changes several files gives an item for each.
    pub fn batch(&self) -> Vec<Object> {
        let mut batch = Vec::new();
        for (index, call) in self.call.batch.iter().enumerate() {
            let mut fields = call.fields.clone();
            if fields.given("tool_use_id").is_none() {
                fields.set("tool_use_id", format!("{}-{index}", self.call.tool_use_id()));
            }
            for part in call.tool.parts(&self.hook.dialect().tools) {
                batch.push(fields.clone().with("tool_name", part.name).with("tool_input", part.input));
            }
        }
        batch
    }
}
