//! From the `hooks` key down to each handler: events, groups and matchers.

use std::rc::Rc;
use std::time::Instant;

use super::{Reader, is_comment_key, repairs};
use crate::base::document::{Entry, Finding, Impact, Node};
use crate::base::json::Type;
use crate::base::model::{Code, Scope, Span, text};
use crate::contract::{EventSpec, Field, Flaw, Layout, Loss, Position, Selector, Subject};
use crate::matcher::{Matcher, is_made_of};

/// What a handler gets from the event and the group that it is under.
pub(super) struct Parent<'a> {
    pub event: &'static EventSpec,
    pub selector: Rc<Selector>,
    pub matcher: Option<&'a Node<'a>>,
}

impl Reader<'_> {
    /// Reads a file that is an object with `hooks`. False when it is no object.
    pub fn settings_object(&mut self, root: &Node) -> bool {
        let is_object = self.expect_object(root);
        if is_object {
            self.hooks_key(root);
        }
        is_object
    }

    /// Reads the `hooks` of an object, and reports hooks that sit beside that key.
    pub fn hooks_key(&mut self, settings: &Node) {
        if settings.all("hooks").count() > 1 {
            self.repeated_keys(settings, |_| true);
        }
        for Entry { key, key_span, node } in settings.entries() {
            if key == "hooks" {
                self.hooks_value(node);
            } else if self.is_event_list(key, node) || self.is_slip_for_hooks(key, node) {
                let message = format!("the hooks under `{key}` are in the wrong place");
                let help = format!("Put them under `hooks`: {}", self.dialect().schema.example);
                let cost = format!("{} never runs them", self.dialect().title);
                self.report(Impact::Lost, Code::MisplacedHooks, key_span, message, help).costs(cost);
            }
        }
    }

    fn is_event_list(&self, key: &str, node: &Node) -> bool {
        !node.items().is_empty() && self.dialect().event_named(key).is_some()
    }

    fn is_slip_for_hooks(&self, key: &str, node: &Node) -> bool {
        let holds_events = node.entries().iter().any(|entry| self.is_event_list(&entry.key, &entry.node));
        let holds_handlers = node.items().iter().any(|item| item.get("command").is_some());
        // A leading underscore is how people park hooks on purpose.
        (holds_events || holds_handlers) && !key.starts_with('_') && text::nearest(key, ["hooks"]).is_some()
    }

    /// Reads what a `hooks` key holds: a key for each event or, in the `List` layout, the handlers.
    pub fn hooks_value(&mut self, hooks: &Node) {
        let is_list = self.dialect().schema.layout == Layout::List;
        if is_list && hooks.kind() == Type::Array {
            for (index, entry) in hooks.items().iter().enumerate() {
                self.listed_handler(entry, index);
            }
        } else if !is_list && hooks.kind() == Type::Object {
            self.repeated_keys(hooks, |_| true);
            for entry in hooks.entries() {
                self.event(entry, hooks);
            }
        } else if !self.is_absent(hooks) {
            let wanted = if is_list { "a list of entries" } else { "an object with a key for each event" };
            let first_line = hooks.span.start..self.document.line_span(hooks.span.start).end.min(hooks.span.end);
            self.misshapen(Loss::File, &first_line, format!("`hooks` is {}, not {wanted}", hooks.kind()));
        }
    }

    fn listed_handler(&mut self, entry: &Node, index: usize) {
        let (Some(node), Some(name)) = (entry.get("event"), entry.text("event").map(str::trim)) else {
            self.misshapen(Loss::File, &entry.span, "this entry has no `event` that is a string");
            return;
        };
        match self.dialect().event_named(name) {
            Some(event) => self.lone_handler(entry, event, index),
            None => {
                let repair =
                    self.surely_meant(name).and_then(|new| repairs::rename(self.document, &node.span, name, new));
                self.unknown_event(name, &node.span, &[]).repair = repair;
            }
        }
    }

    fn event(&mut self, Entry { key, key_span, node }: &Entry, siblings: &Node) {
        let is_comment = node.kind() == Type::String && is_comment_key(key);
        if is_comment || self.dialect().schema.other_keys.contains(&key.as_ref()) {
            return;
        }
        let Some(event) = self.dialect().event_named(key) else {
            let new = self.surely_meant(key).filter(|new| !self.is_taken(new, key, siblings));
            let repair = new.and_then(|new| repairs::rename_event_key(self.document, key_span, key, new));
            let finding = self.unknown_event(key, key_span, siblings.entries());
            finding.repair = repair;
            if node.kind() == Type::Array && node.items().is_empty() {
                finding.impact = Impact::Quiet;
                finding.warning().costs("A hook that is added there will never run");
            }
            return;
        };
        if node.kind() != Type::Array && !self.is_absent(node) {
            let loss = self.loss(event.event, Flaw::NotAList);
            self.misshapen(loss, key_span, format!("`{key}` is {}, not a list", node.kind()));
        }
        let is_wanted = self.is_wanted(event);
        for (index, item) in node.items().iter().enumerate() {
            // A fault of the whole file is reported at its first hook, so that one is always built.
            if is_wanted || self.file.hooks.is_empty() || !self.is_plainly_sound(item, event) {
                self.group_or_handler(item, event, index);
            }
        }
    }

    /// Whether renaming `key` would repeat a key: one that is there, or one that an earlier slip is renamed to.
    fn is_taken(&self, new: &str, key: &str, siblings: &Node) -> bool {
        /// No file that a person wrote has more events, and each costs a search.
        const MOST_EVENTS: usize = 64;
        let mut earlier = siblings.entries().iter().take(MOST_EVENTS).take_while(|entry| entry.key != key);
        let becomes_it = |entry: &Entry| {
            self.dialect().event_named(&entry.key).is_none() && self.surely_meant(&entry.key) == Some(new)
        };
        siblings.get(new).is_some() || earlier.any(becomes_it)
    }

    /// Whether the hooks of an event can run in the call that this file is read for.
    pub(super) fn is_wanted(&self, event: &'static EventSpec) -> bool {
        let Some(fired) = self.options.only_event else { return true };
        self.file.source.event_on(event, fired).event == self.dialect().event_for(fired)
    }

    /// Whether a group has the usual shape, which gives no notice. Under another event it then needs no reading.
    fn is_plainly_sound(&self, group: &Node, event: &EventSpec) -> bool {
        let (matcher, handlers) = match group.entries() {
            [handlers] => (Some(""), handlers),
            [matcher, handlers] if matcher.key == "matcher" => (matcher.node.as_str(), handlers),
            _ => return false,
        };
        let is_valid = |text| is_made_of(text, "_|") || (self.dialect().matcher)(text, event).problem().is_none();
        self.dialect().schema.layout != Layout::Handlers
            && handlers.key == "hooks"
            && handlers.node.kind() == Type::Array
            && handlers.node.items().iter().all(is_plain_command)
            && matcher.is_some_and(is_valid)
    }

    fn group_or_handler(&mut self, item: &Node, event: &'static EventSpec, index: usize) {
        let layout = self.dialect().schema.layout;
        let is_group = item.get("hooks").is_some();
        let loss = self.loss(event.event, Flaw::Mistyped);
        if item.kind() != Type::Object {
            self.misshapen(loss, &item.span, format!("this entry is {}, not an object", item.kind()));
        } else if layout == Layout::Groups && !is_group {
            let repair = if self.has_only_known_keys(item) { repairs::add_group(self.document, item) } else { None };
            let message = "this entry has no `hooks` list; a handler goes inside a group";
            self.misshapen(loss, &item.span, message).repair = repair;
        } else if layout == Layout::Handlers && is_group {
            self.misshapen(loss, &item.span, format!("{} has no matcher groups", self.dialect().title));
        } else if is_group {
            self.group(item, event, index);
        } else {
            self.lone_handler(item, event, index);
        }
    }

    /// This agent's name for an event that another agent calls `name`.
    fn own_name_for(&self, name: &str) -> Option<&'static str> {
        let foreign = self.options.all.iter().find_map(|other| other.event_named(name))?;
        let own = self.dialect().events.iter().find(|own| own.event == foreign.event)?;
        // An event for one kind of tool, such as Cursor's `beforeShellExecution`, would come to cover them all.
        foreign.only.is_none().then_some(own.name)
    }

    /// The one event that `name` can stand for: another agent's name for it, or a slip of case or of one letter.
    fn surely_meant(&self, name: &str) -> Option<&'static str> {
        if self.options.all.iter().any(|other| other.event_named(name).is_some()) {
            // A file whose dialect is a guess may be right as it is.
            return if self.is_dialect_a_guess() { None } else { self.own_name_for(name) };
        }
        // JSON has no comments, so people switch an event off with a mark, as in `_Stop`.
        if name.trim().trim_matches(|c: char| !c.is_alphabetic()) != name.trim() {
            return None;
        }
        let letters = |name: &str| text::shorten(name, 80).replace(['_', '-', ' '], "");
        let is_near = |spec: &&EventSpec| repairs::is_slip_for(&letters(name), &letters(spec.name));
        let near: Vec<&EventSpec> = self.dialect().events.iter().filter(is_near).collect();
        match near.as_slice() {
            [only] => Some(self.in_the_style_of(name, only.name)),
            _ => None,
        }
    }

    /// Where an event has a camelCase and a PascalCase name, each has its own payload, so a mend keeps the style.
    fn in_the_style_of(&self, written: &str, meant: &'static str) -> &'static str {
        let is_in_style = |name: &str| name.starts_with(char::is_uppercase) == written.starts_with(char::is_uppercase);
        match self.dialect().event_named(meant) {
            Some(spec) if !is_in_style(meant) => {
                let mut twins = self.dialect().events.iter().filter(|twin| twin.event == spec.event);
                twins.find(|twin| is_in_style(twin.name)).map_or(meant, |twin| twin.name)
            }
            _ => meant,
        }
    }

    fn is_dialect_a_guess(&self) -> bool {
        let source = &self.file.source;
        source.scope == Scope::Explicit && self.dialect().base_of(&source.path).is_none()
    }

    fn unknown_event(&mut self, name: &str, span: &Span, siblings: &[Entry]) -> &mut Finding {
        let dialect = self.dialect();
        let names: Vec<&str> = dialect.events.iter().map(|spec| spec.name).collect();
        let foreign = self.options.all.iter().find_map(|other| Some((other, other.event_named(name)?)));
        let meant = match foreign {
            Some((_, spec)) => dialect.spec_for(spec.event).map(|own| own.name),
            None => text::nearest(name, names.iter().copied()).map(|nearest| self.in_the_style_of(name, nearest)),
        };
        let mut help = match meant {
            Some(meant) if siblings.iter().any(|entry| entry.key == meant) => {
                format!("Move its entries into the `{meant}` list that this file already has, and remove this key")
            }
            Some(meant) => format!("Write `{meant}`"),
            None => format!("The events are {}", names.join(", ")),
        };
        if let Some((owner, _)) = foreign
            && self.is_dialect_a_guess()
        {
            help += &format!("; or, if the file is for {}, name it as {}:FILE", owner.title, owner.name);
        }
        let message = format!("'{}' is not a hook event of {}", text::shorten(name, 80), dialect.title);
        self.report(Impact::Lost, Code::UnknownEvent, span, message, help).costs("Its hooks never run")
    }

    fn group(&mut self, group: &Node, event: &'static EventSpec, group_index: usize) {
        self.repeated_keys(group, |key| key == "hooks");
        let Some(parent) = self.parent(group, event) else { return };
        for entry in group.entries() {
            match entry.key.as_ref() {
                "hooks" if entry.node.kind() == Type::Array && entry.node.items().is_empty() => {
                    let (message, help) = ("this group has no hooks", "Remove it");
                    let finding = self.report(Impact::Quiet, Code::MissingCommand, &entry.key_span, message, help);
                    finding.warning().costs("It has no effect, and switches off no hook of another file");
                }
                "hooks" if entry.node.kind() == Type::Array || self.is_absent(&entry.node) => {
                    for (index, handler) in entry.node.items().iter().enumerate() {
                        self.handler(handler, &parent, Position { group: group_index, handler: index });
                    }
                }
                "hooks" => {
                    let message = format!("a group's `hooks` is {}, not a list", entry.node.kind());
                    self.misshapen(self.loss(event.event, Flaw::Mistyped), &entry.key_span, message);
                }
                // People label their groups with `id` and `name`.
                "matcher" | "id" | "name" => {}
                key if !self.dialect().schema.fields.contains(&(key, Field::Sequential)) => {
                    self.unknown_key(entry, &self.group_keys());
                }
                _ => {}
            }
        }
    }

    fn group_keys(&self) -> Vec<&'static str> {
        let own = self.dialect().schema.fields.iter().filter(|(_, field)| *field == Field::Sequential);
        ["matcher", "hooks"].into_iter().chain(own.map(|(key, _)| *key)).collect()
    }

    fn lone_handler(&mut self, handler: &Node, event: &'static EventSpec, index: usize) {
        if let Some(parent) = self.parent(handler, event) {
            self.handler(handler, &parent, Position { group: index, handler: 0 });
        }
    }

    /// `None` when the matcher is of a type that says nothing of what was meant.
    fn parent<'n>(&mut self, owner: &'n Node<'n>, event: &'static EventSpec) -> Option<Parent<'n>> {
        let sequential = self.given(owner, Field::Sequential).is_some_and(|entry| entry.node.as_bool() == Some(true));
        let mut selector = Selector { sequential, ..Selector::all() };
        let matcher = owner.get("matcher");
        if let Some(node) = matcher {
            if let Some(written) = node.as_str() {
                selector.matcher = self.matcher(written, &node.span, event);
                selector.text = Some(written.to_owned());
                selector.span = node.span.clone();
            } else if !self.is_absent(node) {
                let impact = if node.kind() == Type::Null { Impact::Quiet } else { Impact::Lost };
                let message = format!("the matcher is {}, not a string", node.kind());
                let help = "Write it as one string, or leave it out to match everything";
                let loss = self.loss(event.event, Flaw::Mistyped);
                self.report_loss(impact, loss, Code::BadMatcher, &node.span, message, help);
                if node.kind() != Type::Null {
                    return None;
                }
            }
        }
        Some(Parent { event, selector: Rc::new(selector), matcher })
    }

    fn matcher(&mut self, written: &str, span: &Span, event: &EventSpec) -> Matcher {
        let matcher = Matcher::of(written, |text| (self.dialect().matcher)(text, event));
        if self.options.checks_matchers_until.is_none_or(|end| Instant::now() < end)
            && let Some(problem) = matcher.problem()
            && event.subject != Subject::Ignored
        {
            let message = format!("matcher '{}' is not a valid {problem}", text::shorten(written, 80));
            let is_for_files = written.starts_with("*.") || written.starts_with("**/");
            let help = if is_for_files && event.matches_tools() {
                "A matcher sees only the tool's name, never a path: name the tools, and test the path in the script"
            } else if written.starts_with('*') {
                "In a regex, write `.*` for any text"
            } else {
                "Fix the pattern, or leave it out to match everything"
            };
            self.report(Impact::Lost, Code::BadMatcher, span, message, help).costs("It never matches");
        }
        matcher
    }
}

/// Whether a handler has `type` and `command`, perhaps a `timeout`, and nothing else.
fn is_plain_command(handler: &Node) -> bool {
    let [kind, command, others @ ..] = handler.entries() else { return false };
    kind.key == "type"
        && kind.node.as_str() == Some("command")
        && command.key == "command"
        && command.node.as_str().is_some_and(|text| !text.trim().is_empty())
        && others.len() <= 1
        && others.iter().all(|other| other.key == "timeout")
}
