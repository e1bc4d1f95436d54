//! What the user agrees to. One pass over a hook makes both its digest and the text that `trust` shows, and that pass
//! names every [`Field`] and every field of a handler, so a new one does not compile until it is covered.
//!
//! The digests are part of the store's format: a change to what goes into one withdraws every user's approvals.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Checkout;
use crate::base::secrets;
use crate::contract::{
    CommandHandler, ConfigFile, Field, Handler, Hook, HttpHandler, Owner, PromptHandler, Selector, Setting,
    SettingKind, Source, WrittenField, host_of,
};

/// The `env` of a hook's own file, in the form that goes into the hook's digest.
pub struct FileVariables(Value);

impl FileVariables {
    pub fn none() -> Self {
        Self(json!([]))
    }

    /// Their hash, so that a file with many hooks and many variables is hashed in linear time.
    pub fn of(file: &ConfigFile) -> Self {
        let listed = Self::in_format_1(file);
        if listed.is_empty() { listed } else { Self(json!(sha256(&listed.0))) }
    }

    /// Each name with its value.
    pub fn in_format_1(file: &ConfigFile) -> Self {
        let variables = file.settings.iter().filter(|setting| setting.group == SettingKind::Env);
        Self(variables.map(|setting| json!([setting.name, setting.value])).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.as_array().is_some_and(Vec::is_empty)
    }
}

pub fn hook_digest(hook: &Hook, variables: &FileVariables, checkout: &Checkout) -> String {
    digest(&hook.source, checkout, Terms { lines: None }.hook(hook, variables))
}

/// The hook in full, one term a line, without the secrets that it may hold.
pub fn describe_hook(hook: &Hook) -> Vec<String> {
    let mut terms = Terms { lines: Some(Vec::new()) };
    terms.hook(hook, &FileVariables::none());
    terms.lines.unwrap_or_default()
}

pub fn setting_digest(source: &Source, setting: &Setting, checkout: &Checkout) -> String {
    digest(source, checkout, Terms { lines: None }.setting(setting))
}

pub fn describe_setting(setting: &Setting) -> Vec<String> {
    let mut terms = Terms { lines: Some(Vec::new()) };
    terms.setting(setting);
    terms.lines.unwrap_or_default()
}

/// It names no project, so that a user's hook has the same one everywhere.
pub fn unrunnable_digest(hook: &Hook) -> String {
    let covered = Terms { lines: None }.hook(hook, &FileVariables::none());
    sha256(&json!([hook.dialect().name, hook.path().to_string_lossy(), covered]))
}

/// A file may have hundreds of rules, and every call looks each one up. So this is no hash.
pub fn rule_digest(file_key: &str, rule: &str) -> String {
    format!("rule {file_key} {rule}")
}

pub fn policy_digest(text: &str) -> String {
    sha256(&json!(["policy", text]))
}

fn digest(source: &Source, checkout: &Checkout, covered: Value) -> String {
    let place = json!([source.dialect.name, checkout.key(&source.path), checkout.key(&source.folder)]);
    sha256(&Value::Array(vec![place, covered]))
}

fn sha256(value: &Value) -> String {
    hex::encode(Sha256::digest(value.to_string()))
}

/// Each method returns what goes into the digest, and adds the lines that show it.
struct Terms {
    /// `None` when only the digest is wanted, as on every call of `fire`.
    lines: Option<Vec<String>>,
}

/// A field in a digest, which has them in a fixed order.
struct FieldTerm {
    place: usize,
    name: &'static str,
}

impl Terms {
    fn show(&mut self, line: impl FnOnce() -> String) {
        if let Some(lines) = &mut self.lines {
            lines.push(secrets::hidden(&line()));
        }
    }

    fn hook(&mut self, hook: &Hook, variables: &FileVariables) -> Value {
        let Selector { text: matcher, sequential, span: _, matcher: _ } = &*hook.selector;
        self.show(|| {
            let on = matcher.as_ref().map(|text| format!(" on {text}")).unwrap_or_default();
            format!("{}{on}: {}", hook.event.name, hook.handler.describe())
        });
        let mut covered = vec![json!("hook"), json!([hook.event.name, matcher, sequential])];
        covered.extend(self.handler(&hook.handler));
        covered.push(self.fields(&hook.fields));
        covered.push(variables.0.clone());
        if *sequential {
            self.show(|| "one hook at a time".into());
        }
        if hook.is_async {
            self.show(|| "in the background, where it can block nothing".into());
        }
        // What follows is left out when it is not set, so that the digests of format 1 still hold.
        if hook.once {
            self.show(|| "only until it has succeeded once in a session".into());
            covered.push(json!("once"));
        }
        for owner in hook.source.owner.iter().chain(&hook.source.owner_alias) {
            self.show(|| match owner {
                Owner::Subagent(name) => format!("while the subagent '{name}' works"),
                Owner::Skill(name) => format!("once the skill '{name}' is invoked"),
            });
            covered.push(json!(owner));
        }
        Value::Array(covered)
    }

    fn handler(&mut self, handler: &Handler) -> [Value; 3] {
        match handler {
            Handler::Command(CommandHandler { text, args, env }) => {
                for (name, value) in env {
                    self.show(|| format!("with {name}={}", secrets::hidden_value(value)));
                }
                [json!(text), json!(args), json!(env)]
            }
            Handler::Http(http @ HttpHandler { url, headers, allowed_variables }) => {
                self.show(|| format!("sends the whole event to {}", host_of(url)));
                for (name, value) in headers {
                    self.show(|| describe_header(name, value, http));
                }
                if !allowed_variables.is_empty() {
                    self.show(|| format!("its headers may use {}", allowed_variables.join(", ")));
                }
                [json!({"http": url}), json!(headers), json!(allowed_variables)]
            }
            Handler::Prompt(PromptHandler { kind, prompt, model, continue_on_block }) => {
                if let Some(model) = model {
                    self.show(|| format!("asks the model {model}"));
                }
                if *continue_on_block {
                    self.show(|| "the turn goes on after a refusal".into());
                }
                [json!({kind.name(): prompt}), json!(model), json!(continue_on_block)]
            }
            Handler::Unsupported { kind, detail } => [json!({"unsupported": kind}), json!(detail), Value::Null],
        }
    }

    fn fields(&mut self, fields: &[WrittenField]) -> Value {
        let mut in_order = BTreeMap::new();
        for WrittenField { field, value, .. } in fields {
            if let Some(FieldTerm { place, name }) = field_term(*field) {
                in_order.entry(place).or_insert_with(|| [name.to_owned(), value.to_string()]);
            }
        }
        for [name, value] in in_order.values() {
            self.show(|| format!("{name}: {value}"));
        }
        in_order.into_values().map(|pair| json!(pair)).collect()
    }

    fn setting(&mut self, setting: &Setting) -> Value {
        let Setting { group, name, value, applies: _ } = setting;
        self.show(|| match group {
            SettingKind::Env => {
                format!("for every hook, yours too: {name}={}", secrets::hidden_value(&value.to_string()))
            }
            SettingKind::Switch => format!("{name} = {value}"),
            SettingKind::Plugin => format!("plugin {name} = {value}"),
            SettingKind::Item => format!("{name} has {value}"),
        });
        let kind = match group {
            SettingKind::Env => "env",
            SettingKind::Switch => "switch",
            SettingKind::Plugin => "plugin",
            SettingKind::Item => "item",
        };
        json!([kind, name, value])
    }
}

/// `None` for a field that is covered elsewhere, or that does not shape a run.
fn field_term(field: Field) -> Option<FieldTerm> {
    let term = |place, name| Some(FieldTerm { place, name });
    match field {
        Field::Timeout => term(0, "timeout"),
        Field::Async => term(1, "async"),
        Field::Condition => term(2, "if"),
        Field::OnFailure => term(3, "on-failure"),
        Field::FailClosed => term(4, "fail-closed"),
        Field::Shell => term(5, "shell"),
        Field::Cwd => term(6, "cwd"),
        Field::Name => term(7, "name"),
        Field::LoopLimit => term(8, "loop-limit"),
        // The selector has these.
        Field::Event | Field::Matcher | Field::Sequential => None,
        // The handler has these.
        Field::Type | Field::Command | Field::Program | Field::Args | Field::WindowsCommand | Field::Env => None,
        // It is kept as `Timeout`.
        Field::UnreadTimeout => None,
        Field::StatusMessage | Field::Ignored => None,
    }
}

/// A header's value may be a secret, so only the variables in it are named.
fn describe_header(name: &str, value: &str, http: &HttpHandler) -> String {
    let is_used =
        |variable: &&String| value.contains(&format!("${variable}")) || value.contains(&format!("${{{variable}}}"));
    let used: Vec<String> = http.allowed_variables.iter().filter(is_used).map(|name| format!("${name}")).collect();
    if used.is_empty() {
        format!("sends the header {name}, whose value is not shown here")
    } else {
        format!("sends your {} to {} in the header {name}", used.join(" and "), host_of(&http.url))
    }
}
