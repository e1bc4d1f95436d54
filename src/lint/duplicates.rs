//! The same hook given twice.

use std::collections::HashMap;
use std::path::Path;

use crate::contract::{Field, Hook};
use crate::document::Finding;
use crate::model::Code;

/// The hooks of one dialect so far, by all that decides when and how they run.
#[derive(Default)]
pub struct Seen<'a>(HashMap<(String, &'a Path, Option<&'a Path>), &'a Hook>);

impl<'a> Seen<'a> {
    pub fn check(&mut self, hook: &'a Hook, findings: &mut Vec<Finding>) {
        if !hook.can_run() || hook.dialect().event_named(hook.event.name).is_none() {
            return;
        }
        let matcher = hook.selector.text.as_deref().filter(|text| !matches!(*text, "" | "*"));
        let fields = [Field::Condition, Field::Cwd].map(|field| hook.field(field));
        let what = format!(
            "{:?}",
            (hook.event.name, matcher, hook.handler.describe(), fields, hook.command().map(|command| &command.env))
        );
        let first = *self.0.entry((what, &hook.source.folder, hook.source.plugin_root())).or_insert(hook);
        if !std::ptr::eq(first, hook) {
            let file =
                if first.path() == hook.path() { String::new() } else { format!(" of {}", first.path().display()) };
            let message = format!("this hook is on line {}{file} already", first.line());
            let cost = match hook.duplicate_key() {
                Some(_) => "Only one of the two runs",
                None => "It runs twice",
            };
            findings
                .push_mut(hook.finding(Code::Duplicate, hook.span.clone(), message, "Remove one"))
                .warning()
                .costs(cost);
        }
    }
}
