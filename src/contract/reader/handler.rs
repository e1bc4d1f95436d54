//! One handler and its fields.

use std::rc::Rc;
use std::time::Duration;

use super::Reader;
use crate::contract::{
    CommandHandler, EventSpec, Field, Flaw, Handler, Hook, Layout, Loss, Selector, Waiting, WrittenField, Zero,
};
use crate::document::{Entry, Node, Scalar};
use crate::json::Type;
use crate::model::{Code, text};

/// A year; more would overflow a clock.
const LONGEST_TIMEOUT: f64 = 365.0 * 86_400.0;

impl Reader<'_> {
    pub(super) fn handler(&mut self, node: &Node, event: &'static EventSpec, selector: &Rc<Selector>) {
        if node.kind() != Type::Object {
            let message = format!("this handler is {}, not an object", node.kind());
            return self.misshapen(&node.span, message, self.cost_of(event.event, Flaw::Mistyped));
        }
        self.repeated_keys(node, |_| false);
        let mut hook = Hook::new(&self.file.source, self.document, event, selector.clone(), Handler::script(""));
        let kind = self.given(node, Field::Type).map(|entry| &entry.node);
        if let Some(kind) = kind.filter(|kind| kind.as_str() != Some("command")) {
            self.unsupported(node, kind, &mut hook);
        } else if let Some(Entry { key, node: command, .. }) = self.given(node, Field::WindowsCommand)
            && self.given(node, Field::Command).or(self.given(node, Field::Program)).is_none()
        {
            hook.handler =
                Handler::Unsupported { kind: key.to_string(), detail: command.as_str().unwrap_or_default().into() };
            hook.span = command.span.clone();
            let message = format!("this hook has only `{key}`, so it runs only on Windows");
            self.error(Code::Unsupported, &command.span, message, "Add `command` for Linux and macOS")
                .warning()
                .noticed();
        } else if self.command(node, &mut hook).is_none() {
            return;
        } else {
            if kind.is_none() && self.dialect().lint.needs_type {
                let (message, cost) = ("this handler has no `type`", self.cost_of(event.event, Flaw::Incomplete));
                self.error(Code::MissingType, &hook.span, message, r#"Add "type": "command""#).costs(cost);
            }
            self.options(node, &mut hook);
        }
        self.timeout(node, &mut hook);
        self.file.hooks.push(hook);
    }

    fn given<'n, 't>(&self, node: &'n Node<'t>, wanted: Field) -> Option<&'n Entry<'t>> {
        let keys = self.dialect().schema.fields.iter().filter(|(_, field)| *field == wanted);
        keys.filter_map(|(key, _)| node.entry(key)).find(|entry| !self.is_absent(&entry.node))
    }

    fn unsupported(&mut self, node: &Node, kind: &Node, hook: &mut Hook) {
        let name = kind.scalar_text().unwrap_or_else(|| kind.kind().to_string());
        let detail = ["url", "prompt", "tool", "command"].iter().find_map(|key| node.text(key)).unwrap_or_default();
        hook.handler = Handler::Unsupported { kind: name.clone(), detail: detail.into() };
        hook.span = kind.span.clone();
        let title = self.dialect().title;
        if self.dialect().schema.other_handlers.contains(&name.as_str()) {
            let message = format!("hookrun runs only `command` handlers, and skips this `{name}` one");
            let help = format!("Leave it to {title}, or do its work in a command");
            self.error(Code::Unsupported, &kind.span, message, help).warning().noticed();
        } else {
            let is_another_agents = self.all.iter().any(|other| other.schema.other_handlers.contains(&name.as_str()));
            let cost = if is_another_agents {
                self.cost(Loss::Hook)
            } else {
                self.cost_of(hook.event.event, Flaw::Incomplete)
            };
            let message = format!("{title} runs no handler of type `{name}`");
            self.error(Code::Unsupported, &kind.span, message, r#"Write "type": "command""#).noticed().costs(cost);
        }
    }

    fn command(&mut self, node: &Node, hook: &mut Hook) -> Option<()> {
        let event = hook.event.event;
        let program = self.given(node, Field::Program);
        let entry = program.or(self.given(node, Field::Command));
        let Some(command) = entry.and_then(|entry| entry.node.as_str()).filter(|text| !text.trim().is_empty()) else {
            let (span, message, flaw) = match entry.map(|entry| &entry.node) {
                Some(blank) if blank.kind() == Type::String => {
                    (&blank.span, "its command is empty".into(), Flaw::Incomplete)
                }
                Some(other) => (&other.span, format!("its command is {}, not a string", other.kind()), Flaw::Mistyped),
                None => (&node.span, "it has no command".into(), Flaw::Mistyped),
            };
            let help = match node.entries().iter().find(|entry| text::nearest(&entry.key, ["command"]).is_some()) {
                Some(slip) if entry.is_none() => format!("Write `command` for `{}`", slip.key),
                _ => format!("Give it one, as in: {}", self.dialect().schema.example),
            };
            let (message, cost) =
                (format!("this {} hook is ignored: {message}", hook.event.name), self.cost_of(event, flaw));
            self.error(Code::MissingCommand, span, message, help).lost().costs(cost);
            return None;
        };
        hook.span = entry?.node.span.clone();
        let mut handler =
            CommandHandler { text: command.to_owned(), args: program.map(|_| Vec::new()), env: Vec::new() };
        let needs_program = self.dialect().schema.has(Field::Program);
        if let Some(Entry { node: args, .. }) =
            self.given(node, Field::Args).filter(|_| program.is_some() || !needs_program)
        {
            let strings: Option<Vec<_>> = args.items().iter().map(|item| item.as_str().map(str::to_owned)).collect();
            handler.args = strings.filter(|_| args.kind() == Type::Array);
            if handler.args.is_none() {
                let (cost, help) = (self.cost_of(event, Flaw::Mistyped), r#"Write it as in ["--strict", "5"]"#);
                self.error(Code::BadField, &args.span, "`args` is not a list of strings", help).lost().costs(cost);
                return None;
            }
        }
        hook.handler = Handler::Command(handler);
        Some(())
    }

    fn options(&mut self, node: &Node, hook: &mut Hook) {
        let schema = &self.dialect().schema;
        let is_in_group = schema.layout == Layout::Groups;
        let belongs = |field: Field| field != Field::Sequential && !(is_in_group && field == Field::Matcher);
        for entry in node.entries().iter().rev() {
            match schema.fields.iter().find(|(key, field)| *key == entry.key && belongs(*field)) {
                Some((_, Field::LoopLimit)) if entry.node.kind() == Type::Null => {
                    hook.fields.push(WrittenField {
                        field: Field::LoopLimit,
                        value: Scalar::Unlimited,
                        text: u64::MAX.to_string(),
                        span: entry.node.span.clone(),
                    });
                }
                Some(_) if self.is_absent(&entry.node) => {}
                Some((_, field)) => self.option(*field, entry, hook),
                None => {
                    let known = schema.fields.iter().filter(|(_, field)| belongs(*field));
                    self.unknown_key(entry, &known.map(|(key, _)| *key).collect::<Vec<_>>());
                }
            }
        }
    }

    fn option(&mut self, field: Field, Entry { key, node, .. }: &Entry, hook: &mut Hook) {
        let (is_valid, wanted) = match field {
            Field::Async | Field::FailClosed => (node.kind() == Type::Boolean, "true or false"),
            Field::Condition | Field::Cwd | Field::Name => (node.kind() == Type::String, "a string"),
            Field::OnFailure => (matches!(node.as_str(), Some("block" | "continue")), r#""block" or "continue""#),
            Field::Shell => (matches!(node.as_str(), Some("bash" | "powershell")), r#""bash" or "powershell""#),
            Field::LoopLimit => (node.as_number().is_some_and(|limit| limit >= 0.0), "a number or null"),
            Field::Env => (node.kind() == Type::Object, "an object"),
            _ => return,
        };
        if !is_valid {
            let cost = self.cost_of(hook.event.event, Flaw::Mistyped);
            let (message, help) = (format!("`{key}` has a value that it cannot take"), format!("Make it {wanted}"));
            self.error(Code::BadField, &node.span, message, help).noticed().costs(cost);
            return;
        }
        if hook.field(field).is_some() {
            return;
        }
        let value = node.scalar_text().unwrap_or_default();
        match field {
            Field::Async if hook.event.waiting == Waiting::UnlessAsync => hook.is_async = value == "true",
            Field::OnFailure | Field::FailClosed => hook.fails_closed = value == "block" || value == "true",
            Field::Env => {
                if let Handler::Command(command) = &mut hook.handler {
                    command.env = node
                        .entries()
                        .iter()
                        .filter_map(|e| Some((e.key.to_string(), e.node.scalar_text()?)))
                        .collect();
                }
            }
            _ => {}
        }
        hook.fields.push(WrittenField {
            field,
            value: node.as_scalar().unwrap_or(Scalar::Text(String::new())),
            text: value,
            span: node.span.clone(),
        });
    }

    /// An unusable timeout leaves the default in place.
    pub fn timeout(&mut self, handler: &Node, hook: &mut Hook) {
        let rule = &self.dialect().schema.timeouts;
        let unread = self.given(handler, Field::UnreadTimeout);
        let Some(Entry { key, node, .. }) = unread.or(self.given(handler, Field::Timeout)) else { return };
        let (seconds, is_valid) = match node.as_number().filter(|number| !number.is_nan()) {
            Some(number) if number > 0.0 => {
                (Some(number / rule.units_per_second), rule.takes_fractions || number.fract() == 0.0)
            }
            Some(0.0) => ((rule.zero == Zero::OneSecond).then_some(1.0), rule.zero != Zero::Invalid),
            Some(_) => (None, rule.zero == Zero::ZeroOrLessIsDefault),
            None => (None, false),
        };
        if unread.is_some() {
            let message = format!("{} does not read `{key}`", self.dialect().title);
            let cost = format!("There the hook always has {} seconds; hookrun honours the value", rule.default);
            self.error(Code::IgnoredField, &node.span, message, "Remove it, unless only hookrun runs this file")
                .warning()
                .costs(cost);
        } else if !is_valid {
            let unit = if rule.units_per_second == 1.0 { "seconds" } else { "milliseconds" };
            let whole = if rule.takes_fractions { "" } else { "whole " };
            let help = format!("Write a {whole}number of {unit} above zero, with no quotes and no unit");
            let cost = self.cost_of(hook.event.event, Flaw::Mistyped);
            self.error(Code::BadTimeout, &node.span, format!("`{key}` is not a usable timeout"), help).costs(cost);
        }
        if let Some(seconds) = seconds {
            hook.timeout = Duration::from_secs_f64(seconds.clamp(0.001, LONGEST_TIMEOUT));
            hook.fields.push(WrittenField {
                field: Field::Timeout,
                value: Scalar::Number(seconds),
                text: seconds.to_string(),
                span: node.span.clone(),
            });
        }
    }
}
