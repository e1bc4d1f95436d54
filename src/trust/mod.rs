//! Approvals of a project's hooks and settings. Knows no dialect.
//!
//! The digests are part of the store's format: a change to what goes into one withdraws every user's approvals.

mod git;
mod named_files;
mod store;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use git::GitCheckout;
pub use store::Store;

use crate::contract::{
    CommandHandler, ConfigFile, Field, Handler, Hook, HttpHandler, LaunchContext, PromptHandler, Setting, SettingKind,
    Source, Trust,
};
use crate::model::text::shorten;

/// The user's word for one hook or one setting. Paths are relative to the project root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub dialect: String,
    pub source: String,
    pub folder: String,
    /// How messages name it.
    pub label: String,
    pub digest: String,
    /// The hash of each project file that the command names.
    pub files: BTreeMap<String, String>,
    /// The calls that go unguarded if it is lost: a hook's own, or those of the hooks that depend on a setting.
    pub guards: Vec<Guard>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    /// In the dialect's spelling.
    pub event: String,
    pub matcher: Option<String>,
    pub condition: Option<String>,
}

impl Guard {
    pub fn of(hook: &Hook) -> Self {
        let condition = hook.field(Field::Condition).map(str::to_owned);
        Self { event: hook.event.name.to_owned(), matcher: hook.selector.text.clone(), condition }
    }
}

impl Approval {
    pub fn of_hook(context: &LaunchContext) -> Self {
        let (hook, root) = (context.hook, &context.project.root);
        Self {
            files: named_files::hashes(context),
            guards: vec![Guard::of(hook)],
            ..Self::new(&hook.source, root, hook.label(), hook_digest(hook, context.settings.files(), root))
        }
    }

    pub fn of_setting(source: &Source, setting: &Setting, files: &[ConfigFile], root: &Path) -> Self {
        let depends_on_it = |file: &&ConfigFile| match setting.group {
            SettingKind::Plugin => file.source.plugin.as_ref().is_some_and(|plugin| plugin.name == setting.name),
            _ => file.source.trust == Trust::Needed && file.source.folder.starts_with(&source.folder),
        };
        let hooks = files.iter().filter(depends_on_it).flat_map(|file| &file.hooks);
        let label = format!("The setting '{}'", shorten(&setting.name, 200));
        Self {
            guards: hooks.filter(|hook| hook.can_run()).map(Guard::of).collect(),
            ..Self::new(source, root, label, setting_digest(source, setting, root))
        }
    }

    fn new(source: &Source, root: &Path, label: String, digest: String) -> Self {
        let (dialect, folder) = (source.dialect.name.to_owned(), relative(&source.folder, root));
        let (files, guards) = Default::default();
        Self { dialect, source: relative(&source.path, root), folder, label, digest, files, guards }
    }

    /// A file that the hook's command names, and that is not as it was approved.
    pub fn changed_file(&self, context: &LaunchContext) -> Option<String> {
        let now = named_files::hashes(context);
        let is_new_or_edited = |(path, hash): &(&String, &String)| self.files.get(*path) != Some(hash);
        let is_gone_or_edited = |(path, hash): &(&String, &String)| {
            !now.contains_key(*path) && named_files::hash(&context.project.root.join(path)).as_ref() != Some(hash)
        };
        now.iter().find(is_new_or_edited).or(self.files.iter().find(is_gone_or_edited)).map(|(path, _)| path.clone())
    }
}

/// A field's place and name in a digest. `None` for one that is covered elsewhere, or that does not shape a run.
fn name_in_digest(field: Field) -> Option<(usize, &'static str)> {
    match field {
        Field::Timeout => Some((0, "timeout")),
        Field::Async => Some((1, "async")),
        Field::Condition => Some((2, "if")),
        Field::OnFailure => Some((3, "on-failure")),
        Field::FailClosed => Some((4, "fail-closed")),
        Field::Shell => Some((5, "shell")),
        Field::Cwd => Some((6, "cwd")),
        Field::Name => Some((7, "name")),
        Field::LoopLimit => Some((8, "loop-limit")),
        // The selector has these.
        Field::Event | Field::Matcher | Field::Sequential => None,
        // The handler has these.
        Field::Type | Field::Command | Field::Program | Field::Args | Field::WindowsCommand | Field::Env => None,
        // It is kept as `Timeout`.
        Field::UnreadTimeout => None,
        Field::Ignored => None,
    }
}

/// Every field is named, so that a new one does not compile until it is covered.
fn handler_in_digest(handler: &Handler) -> [Value; 3] {
    match handler {
        Handler::Command(CommandHandler { text, args, env }) => [json!(text), json!(args), json!(env)],
        Handler::Http(HttpHandler { url, headers, allowed_variables }) => {
            [json!({"http": url}), json!(headers), json!(allowed_variables)]
        }
        Handler::Prompt(PromptHandler { kind, prompt, model, continue_on_block }) => {
            [json!({kind.name(): prompt}), json!(model), json!(continue_on_block)]
        }
        Handler::Unsupported { kind, detail } => [json!({"unsupported": kind}), json!(detail), Value::Null],
    }
}

pub fn hook_digest<'a>(hook: &Hook, files: impl IntoIterator<Item = &'a ConfigFile>, root: &Path) -> String {
    let mut by_place = BTreeMap::new();
    for written in &hook.fields {
        if let Some((place, name)) = name_in_digest(written.field) {
            by_place.insert(place, (name, &written.text));
        }
    }
    let fields: Vec<_> = by_place.into_values().collect();
    let [what, arguments, options] = handler_in_digest(&hook.handler);
    let own_file = files.into_iter().filter(|file| Rc::ptr_eq(&file.source, &hook.source));
    let variables: Vec<_> = own_file
        .flat_map(|file| &file.settings)
        .filter(|setting| setting.group == SettingKind::Env)
        .map(|setting| (&setting.name, &setting.value))
        .collect();
    let selector = (hook.event.name, &hook.selector.text, hook.selector.sequential);
    digest(&hook.source, root, json!(["hook", selector, what, arguments, options, fields, variables]))
}

pub fn setting_digest(source: &Source, setting: &Setting, root: &Path) -> String {
    let group = match setting.group {
        SettingKind::Env => "env",
        SettingKind::Switch => "switch",
        SettingKind::Plugin => "plugin",
        SettingKind::Item => "item",
    };
    digest(source, root, json!([group, setting.name, setting.value]))
}

fn digest(source: &Source, root: &Path, what: Value) -> String {
    let place = (source.dialect.name, relative(&source.path, root), relative(&source.folder, root));
    hex::encode(Sha256::digest(json!([place, what]).to_string()))
}

pub fn relative(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned()
}
