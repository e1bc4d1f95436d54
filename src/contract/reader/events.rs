//! From the `hooks` key down to each handler: events, groups and matchers.

use std::rc::Rc;

use super::Reader;
use crate::contract::{EventSpec, Field, Flaw, Layout, Loss, Selector, Subject};
use crate::document::{Entry, Node};
use crate::json::Type;
use crate::matcher::Matcher;
use crate::model::{Code, Scope, Span, text};

impl Reader<'_> {
    /// Reads the `hooks` of a settings object, and reports hooks that sit beside that key.
    pub fn hooks_key(&mut self, settings: &Node) {
        if settings.all("hooks").nth(1).is_some() {
            self.repeated_keys(settings, |_| true);
        }
        for Entry { key, key_span, node } in settings.entries() {
            if key == "hooks" {
                self.hooks_value(node);
            } else if self.is_event_list(key, node) || self.is_slip_for_hooks(key, node) {
                let help = format!("Put them under `hooks`: {}", self.dialect().schema.example);
                let cost = format!("{} never runs them", self.dialect().title);
                let message = format!("the hooks under `{key}` are in the wrong place");
                self.error(Code::MisplacedHooks, key_span, message, help).lost().costs(cost);
            }
        }
    }

    pub fn is_event_list(&self, key: &str, node: &Node) -> bool {
        !node.items().is_empty() && self.dialect().event_named(key).is_some()
    }

    fn is_slip_for_hooks(&self, key: &str, node: &Node) -> bool {
        let holds_hooks = || {
            node.entries().iter().any(|entry| self.is_event_list(&entry.key, &entry.node))
                || node.items().iter().any(|item| item.get("command").is_some())
        };
        // A leading underscore is how people park hooks on purpose.
        !key.starts_with('_') && holds_hooks() && text::nearest(key, ["hooks"]).is_some()
    }

    pub fn hooks_value(&mut self, hooks: &Node) {
        let is_list = self.dialect().schema.layout == Layout::List;
        match hooks.kind() {
            Type::Array if is_list => hooks.items().iter().for_each(|entry| self.listed_handler(entry)),
            Type::Object if !is_list => {
                self.repeated_keys(hooks, |_| true);
                hooks.entries().iter().for_each(|entry| self.event(entry));
            }
            _ if self.is_absent(hooks) => {}
            found => {
                let wanted = if is_list { "a list of entries" } else { "an object with a key for each event" };
                let opening = hooks.span.start..self.document.line_span(hooks.span.start).end.min(hooks.span.end);
                self.misshapen(&opening, format!("`hooks` is {found}, not {wanted}"), self.cost(Loss::File));
            }
        }
    }

    fn listed_handler(&mut self, entry: &Node) {
        match entry.get("event").and_then(|event| Some((event.as_str()?, &event.span))) {
            Some((name, span)) => {
                if let Some(event) = self.event_named(name.trim(), span) {
                    self.lone_handler(entry, event);
                }
            }
            None => self.misshapen(&entry.span, "this entry has no `event` that is a string", self.cost(Loss::File)),
        }
    }

    fn event(&mut self, Entry { key, key_span, node }: &Entry) {
        let is_comment = node.kind() == Type::String && (key.starts_with(['_', '$', '/', '#']) || key == "description");
        if is_comment || self.dialect().schema.other_keys.contains(&key.as_ref()) {
            return;
        }
        let Some(event) = self.event_named(key, key_span) else { return };
        let layout = self.dialect().schema.layout;
        if node.kind() != Type::Array && !self.is_absent(node) {
            let cost = self.cost_of(event.event, Flaw::Mistyped);
            self.misshapen(key_span, format!("`{key}` is {}, not a list", node.kind()), cost);
        }
        for item in node.items() {
            let is_group = item.get("hooks").is_some();
            let problem = match layout {
                _ if item.kind() != Type::Object => format!("this entry is {}, not an object", item.kind()),
                Layout::Groups if !is_group => "this entry has no `hooks` list; a handler goes inside a group".into(),
                Layout::Handlers if is_group => format!("{} has no matcher groups", self.dialect().title),
                _ if is_group => {
                    self.group(item, event);
                    continue;
                }
                _ => {
                    self.lone_handler(item, event);
                    continue;
                }
            };
            self.misshapen(&item.span, problem, self.cost_of(event.event, Flaw::Mistyped));
        }
    }

    fn event_named(&mut self, name: &str, span: &Span) -> Option<&'static EventSpec> {
        let dialect = self.dialect();
        let found = dialect.event_named(name);
        if found.is_none() {
            let names = || dialect.events.iter().map(|spec| spec.name);
            let foreign = self.all.iter().find_map(|other| other.event_named(name));
            let meant = match foreign {
                Some(spec) => dialect.spec_for(spec.event).map(|own| own.name),
                None => text::nearest(name, names()),
            };
            let mut help = match meant {
                Some(meant) => format!("Write `{meant}`"),
                None => format!("The events are {}", names().collect::<Vec<_>>().join(", ")),
            };
            let is_a_guess =
                self.file.source.scope == Scope::Explicit && dialect.base_of(&self.document.path).is_none();
            if let Some(owner) = self.all.iter().find(|other| other.event_named(name).is_some()).filter(|_| is_a_guess)
            {
                help += &format!("; or, if the file is for {}, name it as {}:FILE", owner.title, owner.name);
            }
            let message = format!("'{}' is not a hook event of {}", text::shorten(name, 80), dialect.title);
            self.error(Code::UnknownEvent, span, message, help).lost().costs("Its hooks never run");
        }
        found
    }

    fn group(&mut self, group: &Node, event: &'static EventSpec) {
        self.repeated_keys(group, |key| key == "hooks");
        let Some(selector) = self.selector(group, event) else { return };
        let has_sequential = self.dialect().schema.has(Field::Sequential);
        let known = &["matcher", "hooks", "sequential"][..2 + usize::from(has_sequential)];
        for entry in group.entries() {
            if entry.key == "hooks" && entry.node.kind() != Type::Array && !self.is_absent(&entry.node) {
                let message = format!("a group's `hooks` is {}, not a list", entry.node.kind());
                self.misshapen(&entry.key_span, message, self.cost_of(event.event, Flaw::Mistyped));
            } else if entry.key == "hooks" {
                entry.node.items().iter().for_each(|handler| self.handler(handler, event, &selector));
            } else if !known.contains(&entry.key.as_ref()) && !matches!(entry.key.as_ref(), "id" | "name") {
                self.unknown_key(entry, known);
            }
        }
    }

    fn lone_handler(&mut self, handler: &Node, event: &'static EventSpec) {
        if let Some(selector) = self.selector(handler, event) {
            self.handler(handler, event, &selector);
        }
    }

    fn selector(&mut self, owner: &Node, event: &'static EventSpec) -> Option<Rc<Selector>> {
        let sequential = owner.get("sequential").and_then(Node::as_bool) == Some(true)
            && self.dialect().schema.has(Field::Sequential);
        let mut selector = Selector { sequential, ..Selector::all() };
        let Some(node) = owner.get("matcher").filter(|node| !self.is_absent(node)) else {
            return Some(selector.into());
        };
        let Some(written) = node.as_str() else {
            let cost = self.cost_of(event.event, Flaw::Mistyped);
            let message = format!("the matcher is {}, not a string", node.kind());
            let help = "Write it as one string, or leave it out to match everything";
            let finding = self.error(Code::BadMatcher, &node.span, message, help).costs(cost);
            if node.kind() == Type::Null {
                return Some(selector.into());
            }
            finding.lost();
            return None;
        };
        (selector.text, selector.span) = (Some(written.to_owned()), node.span.clone());
        selector.matcher = Matcher::of(written, |text| (self.dialect().matcher)(text, event));
        if let Some(problem) = selector.matcher.problem().filter(|_| event.subject != Subject::Ignored) {
            let message = format!("matcher '{}' is not a valid {problem}", text::shorten(written, 80));
            let help = match written.starts_with('*') {
                true => "In a regex, write `.*` for any text",
                false => "Mend the pattern, or leave it out to match everything",
            };
            self.error(Code::BadMatcher, &node.span, message, help).lost().costs("It never matches");
        }
        Some(selector.into())
    }
}
