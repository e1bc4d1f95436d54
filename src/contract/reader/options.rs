//! The fields that handlers of every type may have, such as `if` and `timeout`.

use std::time::Duration;

use super::Reader;
use crate::base::document::{Entry, Impact, Node, Scalar};
use crate::base::json::Type;
use crate::base::model::Code;
use crate::contract::{Field, Flaw, Handler, Hook, Layout, Waiting};

/// A year; more would overflow a clock.
const LONGEST_TIMEOUT: f64 = 365.0 * 86_400.0;

impl Reader<'_> {
    /// `own_keys` are those of the handler's type. With `None` they are not known, so no key is reported.
    pub(super) fn options(&mut self, node: &Node, own_keys: Option<&[&'static str]>, hook: &mut Hook) {
        let schema = &self.dialect().schema;
        let is_for_groups =
            |field: Field| field == Field::Sequential || (field == Field::Matcher && schema.layout == Layout::Groups);
        let fields = || schema.fields.iter().filter(|(_, field)| !is_for_groups(*field));
        // Of a repeated key the last counts, and a field keeps the first value that it gets.
        for entry in node.entries().iter().rev() {
            if let Some((_, field)) = fields().find(|(key, _)| *key == entry.key) {
                self.option(*field, entry, hook);
            } else if let Some(own_keys) = own_keys
                && !own_keys.contains(&entry.key.as_ref())
            {
                let known: Vec<&str> = fields().map(|(key, _)| *key).chain(own_keys.iter().copied()).collect();
                self.unknown_key(entry, &known);
            }
        }
    }

    fn option(&mut self, field: Field, entry: &Entry, hook: &mut Hook) {
        let node = &entry.node;
        let (is_valid, wanted) = match field {
            Field::LoopLimit if node.kind() == Type::Null => {
                return hook.add_field(field, Scalar::Unlimited, &node.span);
            }
            _ if self.is_absent(node) => return,
            Field::StatusMessage if node.kind() == Type::String => (true, "a string"),
            Field::Async | Field::FailClosed => (node.kind() == Type::Boolean, "true or false"),
            Field::Condition | Field::Cwd | Field::Name => (node.kind() == Type::String, "a string"),
            Field::OnFailure => (matches!(node.as_str(), Some("block" | "continue")), r#""block" or "continue""#),
            Field::Shell => (matches!(node.as_str(), Some("bash" | "powershell")), r#""bash" or "powershell""#),
            Field::LoopLimit => (node.as_number().is_some_and(|limit| limit >= 0.0), "a number or null"),
            Field::Env => (node.kind() == Type::Object, "an object"),
            _ => return,
        };
        if !is_valid {
            self.unusable_value(entry, wanted, hook);
        } else if !hook.has_field(field) {
            apply(field, node, hook);
        }
    }

    /// Reports a value that hookrun can run the hook without.
    pub(super) fn unusable_value(&mut self, Entry { key, node, .. }: &Entry, wanted: &str, hook: &Hook) {
        let loss = self.loss(hook.event.event, Flaw::Mistyped);
        let message = format!("`{key}` has a value that it cannot take");
        self.report_loss(Impact::Notice, loss, Code::BadField, &node.span, message, format!("Make it {wanted}"));
    }

    /// An unusable timeout leaves the default in place.
    pub fn timeout(&mut self, handler: &Node, hook: &mut Hook) {
        let rule = &self.dialect().schema.timeouts;
        let unread = self.given(handler, Field::UnreadTimeout);
        let Some(Entry { key, node, .. }) = unread.or(self.given(handler, Field::Timeout)) else { return };
        if unread.is_some() {
            let message = format!("{} does not read `{key}`", self.dialect().title);
            let help = "Remove it, unless only hookrun runs this file";
            let cost = format!("There the hook always has {} seconds; hookrun honours the value", rule.default);
            self.report(Impact::Quiet, Code::IgnoredField, &node.span, message, help).warning().costs(cost);
        } else if !node.as_number().is_some_and(|number| rule.accepts(number)) {
            let unit = if rule.units_per_second == 1.0 { "seconds" } else { "milliseconds" };
            let whole = if rule.takes_fractions { "" } else { "whole " };
            let message = format!("`{key}` is not a usable timeout");
            let help = format!("Write a {whole}number of {unit} above zero, with no quotes and no unit");
            let loss = self.loss(hook.event.event, Flaw::Mistyped);
            self.report_loss(Impact::Quiet, loss, Code::BadTimeout, &node.span, message, help);
        }
        if let Some(seconds) = node.as_number().and_then(|number| rule.in_seconds(number)) {
            hook.timeout = Duration::from_secs_f64(seconds.clamp(0.001, LONGEST_TIMEOUT));
            hook.add_field(Field::Timeout, Scalar::Number(seconds), &node.span);
        }
    }
}

fn apply(field: Field, node: &Node, hook: &mut Hook) {
    match (field, &mut hook.handler) {
        (Field::Async, Handler::Command(_)) if hook.event.waiting == Waiting::UnlessAsync => {
            hook.is_async = node.as_bool() == Some(true);
        }
        // The other types are always waited for.
        (Field::Async, Handler::Http(_) | Handler::Prompt(_)) => return,
        (Field::OnFailure, _) => hook.fails_closed = node.as_str() == Some("block"),
        (Field::FailClosed, _) => hook.fails_closed = node.as_bool() == Some(true),
        (Field::Env, Handler::Command(command)) => {
            for variable in node.entries() {
                command.env.extend(variable.node.scalar_text().map(|value| (variable.key.to_string(), value)));
            }
        }
        _ => {}
    }
    // The handler keeps the variables themselves, so `env` has only its place here.
    hook.add_field(field, node.as_scalar().unwrap_or(Scalar::Flag(true)), &node.span);
}
