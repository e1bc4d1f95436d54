//! One handler: its type, and what it does.

use std::time::Duration;

use super::events::Parent;
use super::{Reader, repairs};
use crate::base::document::{Entry, Impact, Node, Scalar};
use crate::base::json::Type;
use crate::base::model::{Code, Span, text};
use crate::base::secrets;
use crate::contract::{
    CommandHandler, Field, Flaw, Handler, Hook, HttpHandler, Loss, Position, PromptHandler, PromptKind, Written,
    host_of,
};

const HTTP_KEYS: &[&str] = &["url", "headers", "allowedEnvVars"];
const PROMPT_KEYS: &[&str] = &["prompt", "model", "continueOnBlock"];

impl Reader<'_> {
    pub(super) fn handler(&mut self, node: &Node, parent: &Parent, position: Position) {
        let event = parent.event;
        if node.kind() != Type::Object {
            let message = format!("this handler is {}, not an object", node.kind());
            self.misshapen(self.loss(event.event, Flaw::Mistyped), &node.span, message);
            return;
        }
        self.repeated_keys(node, |_| false);
        let mut hook = Hook::new(&self.file.source, self.document, event, parent.selector.clone(), Handler::script(""));
        hook.position = position;
        let Some(handler) = self.action(node, &mut hook) else { return };
        hook.handler = handler;
        let own_keys = match &hook.handler {
            Handler::Command(_) => Some(&[][..]),
            Handler::Http(_) => Some(HTTP_KEYS),
            Handler::Prompt(_) => Some(PROMPT_KEYS),
            Handler::Unsupported { .. } => None,
        };
        self.options(node, own_keys, &mut hook);
        self.timeout(node, &mut hook);
        (self.dialect().schema.refine)(self, Written { handler: node, matcher: parent.matcher }, &mut hook);

        if self.is_wanted(event) || self.file.hooks.is_empty() {
            self.file.hooks.push(hook);
        }
    }

    /// The entry for a field, under whichever of its keys comes first in the schema.
    pub(super) fn given<'n, 't>(&self, node: &'n Node<'t>, wanted: Field) -> Option<&'n Entry<'t>> {
        let keys = self.dialect().schema.fields.iter().filter(|(_, field)| *field == wanted);
        keys.filter_map(|(key, _)| self.entry(node, key)).next()
    }

    fn entry<'n, 't>(&self, node: &'n Node<'t>, key: &str) -> Option<&'n Entry<'t>> {
        node.entry(key).filter(|entry| !self.is_absent(&entry.node))
    }

    /// What the handler does, or `None` if it is too broken to list. It also sets the hook's `span` and, where the
    /// type has its own, the default `timeout`.
    fn action(&mut self, node: &Node, hook: &mut Hook) -> Option<Handler> {
        let Some(kind) = self.given(node, Field::Type).map(|entry| &entry.node) else {
            let handler = self.command(node, hook)?;
            if self.dialect().lint.needs_type && matches!(handler, Handler::Command(_)) {
                self.missing_type(node, hook);
            }
            return Some(handler);
        };
        let dialect = self.dialect();
        let event = hook.event.event;
        let prompt_kind = match kind.as_str() {
            Some("command") => return self.command(node, hook),
            Some("prompt") => Some(PromptKind::Prompt),
            Some("agent") => Some(PromptKind::Agent),
            _ => None,
        };
        let (handler, runs_here) = if let (Some("http"), Some(rules)) = (kind.as_str(), &dialect.http) {
            (self.http(node, hook)?, (rules.runs_on)(event))
        } else if let (Some(prompt_kind), Some(rules)) = (prompt_kind, &dialect.prompts) {
            hook.timeout = Duration::from_secs((rules.default_timeout)(prompt_kind));
            (self.prompt(node, prompt_kind, hook)?, (rules.runs_on)(event))
        } else {
            self.unknown_type(kind, hook);
            return Some(unsupported(node, kind, hook));
        };
        if runs_here {
            return Some(handler);
        }
        let name = kind.as_str().unwrap_or_default();
        let message = format!("{} does not act on a handler of type `{name}` on {event}", dialect.title);
        let help = "Use a command on this event";
        self.report_loss(Impact::Notice, Loss::Hook, Code::Unsupported, &kind.span, message, help);
        Some(unsupported(node, kind, hook))
    }

    fn missing_type(&mut self, node: &Node, hook: &Hook) {
        let loss = self.loss(hook.event.event, Flaw::Incomplete);
        let (message, help) = ("this handler has no `type`", r#"Add "type": "command""#);
        let repair = if self.has_only_known_keys(node) { repairs::add_type(self.document, node) } else { None };
        self.report_loss(Impact::Quiet, loss, Code::MissingType, &hook.span, message, help).repair = repair;
    }

    /// Reports a type that hookrun cannot run for this agent.
    fn unknown_type(&mut self, kind: &Node, hook: &Hook) {
        let name = type_name(kind);
        let title = self.dialect().title;
        if self.dialect().schema.other_handlers.contains(&name.as_str()) {
            let message = format!("hookrun cannot run {title}'s `{name}` handlers, and skips this one");
            let help = format!("Leave it to {title}, or do its work in a command");
            self.report(Impact::Notice, Code::Unsupported, &kind.span, message, help).warning();
            return;
        }
        let loss = self.loss(hook.event.event, Flaw::Incomplete);
        let message = format!("{title} runs no handler of type `{name}`");
        self.report_loss(Impact::Notice, loss, Code::Unsupported, &kind.span, message, r#"Write "type": "command""#);
    }

    fn command(&mut self, node: &Node, hook: &mut Hook) -> Option<Handler> {
        let schema = &self.dialect().schema;
        let program = self.given(node, Field::Program);
        let keys = (schema.command_keys)(self.options.platform);
        let entry = program.or_else(|| keys.iter().find_map(|key| self.entry(node, key)));
        if entry.is_none()
            && let Some(elsewhere) = self.given(node, Field::Command).or(self.given(node, Field::WindowsCommand))
        {
            return Some(self.command_for_another_platform(elsewhere, hook));
        }
        let text = self.required_text(node, entry, "command", hook)?;
        if let Some(Entry { key, node, .. }) = entry
            && schema.fields.contains(&(key.as_ref(), Field::WindowsCommand))
            && !self.options.platform.is_windows()
        {
            hook.add_field(Field::Shell, Scalar::Text("powershell".into()), &node.span);
            let message = format!("this hook has only `{key}`, so it fails wherever PowerShell is missing");
            self.report(Impact::Quiet, Code::Unsupported, &node.span, message, "Add `command` for Linux and macOS")
                .warning();
        }
        // Where a program has a key of its own, `args` belongs to that key.
        let takes_args = program.is_some() || !schema.has(Field::Program);
        let args = match self.given(node, Field::Args) {
            Some(args) if takes_args => Some(self.strings(args, hook)?),
            _ => program.map(|_| Vec::new()),
        };
        Some(Handler::Command(CommandHandler { text, args, env: Vec::new() }))
    }

    fn command_for_another_platform(&mut self, Entry { key, node, .. }: &Entry, hook: &mut Hook) -> Handler {
        let message = format!("this hook has only `{key}`, so it does not run on {}", self.options.platform);
        let help = "Add `command`, which serves every platform";
        self.report(Impact::Notice, Code::Unsupported, &node.span, message, help).warning();
        hook.span = node.span.clone();
        Handler::Unsupported { kind: key.to_string(), detail: node.as_str().unwrap_or_default().into() }
    }

    fn http(&mut self, node: &Node, hook: &mut Hook) -> Option<Handler> {
        let url = self.required_text(node, self.entry(node, "url"), "url", hook)?;
        if !is_web_address(&url) {
            let help = "Write a whole address, such as http://localhost:8080/check; variables are not filled in";
            self.bad_field(&hook.span, "`url` is not an http or https address", help, hook);
            return None;
        }
        let mut http = HttpHandler { url, headers: Vec::new(), allowed_variables: Vec::new() };
        if let Some(Entry { node: headers, .. }) = self.entry(node, "headers") {
            for header in headers.entries() {
                http.headers.extend(header.node.as_str().map(|value| (header.key.to_string(), value.to_owned())));
            }
            if headers.kind() != Type::Object || http.headers.len() < headers.entries().len() {
                let help = r#"Write it as in {"Authorization": "Bearer $TOKEN"}"#;
                self.bad_field(&headers.span, "`headers` is not an object of strings", help, hook);
                return None;
            }
        }
        if let Some(allowed) = self.entry(node, "allowedEnvVars") {
            http.allowed_variables = self.strings(allowed, hook)?;
        }
        Some(Handler::Http(http))
    }

    fn prompt(&mut self, node: &Node, kind: PromptKind, hook: &mut Hook) -> Option<Handler> {
        let prompt = self.required_text(node, self.entry(node, "prompt"), "prompt", hook)?;
        for (key, wanted) in [("model", Type::String), ("continueOnBlock", Type::Boolean)] {
            if let Some(entry) = self.entry(node, key)
                && entry.node.kind() != wanted
            {
                self.unusable_value(entry, &wanted.to_string(), hook);
            }
        }
        Some(Handler::Prompt(PromptHandler {
            kind,
            prompt,
            model: node.text("model").map(str::to_owned),
            continue_on_block: node.get("continueOnBlock").and_then(Node::as_bool) == Some(true),
        }))
    }

    /// The text that a handler cannot do without, which becomes the hook's place. `name` is its usual key.
    fn required_text(&mut self, handler: &Node, entry: Option<&Entry>, name: &str, hook: &mut Hook) -> Option<String> {
        let value = entry.map(|entry| &entry.node);
        let (problem, flaw) = match value.map(|value| (value, value.as_str())) {
            Some((value, Some(text))) if !text.trim().is_empty() => {
                hook.span = value.span.clone();
                return Some(text.to_owned());
            }
            Some((_, Some(_))) => (format!("its {name} is empty"), Flaw::Incomplete),
            Some((value, None)) => (format!("its {name} is {}, not a string", value.kind()), Flaw::Mistyped),
            None => (format!("it has no {name}"), Flaw::Mistyped),
        };
        let slip = handler.entries().iter().find(|entry| text::nearest(&entry.key, [name]).is_some());
        let help = match slip {
            Some(slip) if entry.is_none() && slip.key != name => format!("Write `{name}` for `{}`", slip.key),
            _ if name == "command" => format!("Give it one, as in: {}", self.dialect().schema.example),
            _ => format!("Give it a `{name}` as a string"),
        };
        let message = format!("this {} hook is ignored: {problem}", hook.event.name);
        let span = &value.unwrap_or(handler).span;
        self.report_loss(Impact::Lost, self.loss(hook.event.event, flaw), Code::MissingCommand, span, message, help);
        None
    }

    fn strings(&mut self, Entry { key, node, .. }: &Entry, hook: &Hook) -> Option<Vec<String>> {
        let strings: Option<Vec<String>> = node.items().iter().map(|item| item.as_str().map(str::to_owned)).collect();
        if strings.is_none() || node.kind() != Type::Array {
            let help = r#"Write it as in ["one", "two"]"#;
            self.bad_field(&node.span, &format!("`{key}` is not a list of strings"), help, hook);
            return None;
        }
        strings
    }

    /// Reports a value without which the hook cannot run.
    fn bad_field(&mut self, span: &Span, message: &str, help: &str, hook: &Hook) {
        let loss = self.loss(hook.event.event, Flaw::Mistyped);
        self.report_loss(Impact::Lost, loss, Code::BadField, span, message, help);
    }
}

fn type_name(kind: &Node) -> String {
    kind.scalar_text().unwrap_or_else(|| kind.kind().to_string())
}

fn unsupported(node: &Node, kind: &Node, hook: &mut Hook) -> Handler {
    hook.span = kind.span.clone();
    let other_text = ["prompt", "tool", "command"].iter().find_map(|key| node.text(key)).unwrap_or_default();
    let detail = node.text("url").map_or_else(|| other_text.to_owned(), secrets::hidden_url);
    Handler::Unsupported { kind: type_name(kind), detail }
}

fn is_web_address(url: &str) -> bool {
    let Some((scheme, _)) = url.trim().split_once("://") else { return false };
    let host = host_of(url.trim());
    let is_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
    is_web && !host.is_empty() && !host.contains([' ', '$'])
}
