//! A host's settings as plain values, for the hosts whose files no dialect reads.

use std::path::Path;
use std::rc::Rc;

use serde_json::Value;

use crate::base::document::{Document, MAX_BYTES};
use crate::base::files::read_regular;

pub struct HostFile {
    pub document: Rc<Document>,
    /// `null` for a file that is absent or cannot be read. The host cannot use that either.
    pub root: Value,
}

pub struct WrittenHandler<'a> {
    pub event: &'a str,
    pub matcher: &'a Value,
    pub fields: &'a Value,
}

impl HostFile {
    pub fn read(path: &Path) -> Self {
        let bytes = read_regular(path, MAX_BYTES).ok().flatten().map(|(bytes, _)| bytes);
        Self::of(Document::from_bytes(path, bytes.unwrap_or_default()))
    }

    pub fn of(document: Rc<Document>) -> Self {
        let root = document.parse_settings().ok().flatten().map(|root| root.to_json()).unwrap_or_default();
        Self { document, root }
    }

    /// Each event with its list. Events may be at the top, where only they have a capital.
    pub fn events(&self) -> impl Iterator<Item = (&String, &Value)> {
        let entries = |object| Value::as_object(object).into_iter().flatten();
        let at_the_top = entries(&self.root).filter(|(key, _)| key.starts_with(char::is_uppercase));
        entries(&self.root["hooks"]).chain(at_the_top)
    }

    /// Every handler, in any of the layouts.
    pub fn handlers(&self) -> Vec<WrittenHandler<'_>> {
        let items = |list| Value::as_array(list).into_iter().flatten();
        let mut handlers = Vec::new();
        for fields in items(&self.root["hooks"]) {
            let event = fields["event"].as_str().unwrap_or_default();
            handlers.push(WrittenHandler { event, matcher: &fields["matcher"], fields });
        }
        for (event, groups) in self.events() {
            for group in items(groups) {
                let inside = group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice);
                handlers.extend(inside.iter().map(|fields| WrittenHandler {
                    event,
                    matcher: &group["matcher"],
                    fields,
                }));
            }
        }
        handlers
    }
}

impl WrittenHandler<'_> {
    /// A handler's command, with any `args`.
    pub fn command_of(fields: &Value) -> Option<String> {
        let command = ["command", "bash", "powershell"].iter().find_map(|key| fields[key].as_str())?;
        let Some(arguments) = fields["args"].as_array() else { return Some(command.to_owned()) };
        Some(shell_words::join([command].into_iter().chain(arguments.iter().filter_map(Value::as_str))))
    }
}
