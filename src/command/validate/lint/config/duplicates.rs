//! The same hook given twice.

use std::collections::HashMap;
use std::path::Path;

use crate::base::model::Code;
use crate::command::validate::lint::report::Report;
use crate::contract::{Field, Handler, Hook, Owner};

/// The hooks of one dialect so far.
#[derive(Default)]
pub struct Duplicates<'a> {
    first: HashMap<HookIdentity<'a>, &'a Hook>,
}

/// All that decides when and how a hook runs.
#[derive(PartialEq, Eq, Hash)]
struct HookIdentity<'a> {
    event: &'static str,
    matcher: Option<&'a str>,
    handler: &'a Handler,
    condition: Option<&'a str>,
    cwd: Option<&'a str>,
    folder: &'a Path,
    plugin_root: Option<&'a Path>,
    owner: Option<&'a Owner>,
}

impl<'a> Duplicates<'a> {
    pub fn check(&mut self, hook: &'a Hook, report: &mut Report) {
        let is_a_plugins_tool = hook.dialect().event_named(hook.event.name).is_none();
        if !hook.can_run() || is_a_plugins_tool {
            return;
        }
        let identity = HookIdentity {
            event: hook.event.name,
            matcher: hook.selector.text.as_deref().filter(|text| !matches!(*text, "" | "*")),
            handler: &hook.handler,
            condition: hook.condition(),
            cwd: hook.field(Field::Cwd),
            folder: &hook.source.folder,
            plugin_root: hook.source.plugin_root(),
            owner: hook.source.owner.as_ref(),
        };
        let first = *self.first.entry(identity).or_insert(hook);
        if std::ptr::eq(first, hook) {
            return;
        }
        let file = if first.path() == hook.path() { String::new() } else { format!(" of {}", first.path().display()) };
        let message = format!("this hook is on line {}{file} already", first.line());
        let cost = if hook.duplicate_key().is_some() { "Only one of the two runs" } else { "It runs twice" };
        report.push(hook.finding(Code::Duplicate, hook.span.clone(), message, "Remove one")).warning().costs(cost);
    }
}
