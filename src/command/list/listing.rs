//! What `list` found. Its keys are a released interface: add, never change or remove.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::agent;
use crate::base::document::{Finding, Loss};
use crate::base::files::find_program;
use crate::base::model::{Code, Notice, OUTPUT_VERSION, Scope, Status, normalize};
use crate::command::status::check::registered_files;
use crate::command::validate::lint::{Scripts, refused_syntax, scripts_run};
use crate::contract::{ConfigFile, Field, FileStatus, Handler, LaunchContext, Owner, PluginTool};
use crate::run::engine::plan::{Query, Step, plan, plugin_tools};
use crate::run::load::{Config, DialectFiles};
use crate::shell::is_builtin;

#[derive(Serialize, JsonSchema)]
pub struct Listing {
    pub version: u32,
    /// The project root.
    pub project: String,
    /// In run order.
    pub hooks: Vec<ListedHook>,
    /// Every file that was looked for.
    pub sources: Vec<ListedSource>,
    pub plugin_tools: Vec<ListedTool>,
    pub notices: Vec<Notice>,
    /// The command that approves these hooks from the current folder.
    #[serde(skip)]
    pub trust_command: String,
    /// One for each file that registers hookrun, however many events it does so for.
    #[serde(skip)]
    pub registrations: Vec<ListedRegistration>,
}

pub struct ListedRegistration {
    /// The agent whose file has it.
    pub agent: &'static str,
    pub path: PathBuf,
    pub is_switched_off: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedHook {
    pub dialect: &'static str,
    /// As a caller of `fire` names it.
    pub event: &'static str,
    /// As the hook's file names it.
    pub native_event: &'static str,
    pub matcher: Option<String>,
    /// The handler's type, such as `command`, `http` or `prompt`.
    pub handler: String,
    /// For another type of handler, that type in brackets and then its URL or its prompt.
    pub command: String,
    pub timeout_secs: serde_json::Number,
    pub source: String,
    pub line: usize,
    pub scope: Scope,
    pub plugin: Option<String>,
    /// The subagent whose front matter has it. It runs only for that subagent's calls.
    pub subagent: Option<String>,
    /// The skill whose front matter has it. It runs only while that skill is active.
    pub skill: Option<String>,
    /// The file that the command starts with, if it is found.
    pub program: Option<String>,
    /// The scripts that it starts, sources or imports.
    pub files: Vec<String>,
    /// What its agent shows while it runs.
    pub status_message: Option<String>,
    pub status: Status,
    /// More on the status, for people.
    pub detail: Option<String>,
    /// The hook is hookrun itself, as `install` registers it.
    #[serde(skip)]
    pub is_registration: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedSource {
    pub path: String,
    pub dialect: &'static str,
    pub status: FileStatus,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedTool {
    pub name: String,
    pub plugin: Option<String>,
    pub description: String,
    pub command: String,
    /// A JSON Schema for its arguments.
    pub parameters: serde_json::Value,
    pub timeout_secs: serde_json::Number,
    pub source: String,
}

impl Listing {
    /// Only with `scripts` are the hooks' scripts read, for `files`.
    pub fn of(config: &Config, query: Query, scripts: Option<&Scripts>) -> Self {
        let mut listing = Self {
            version: OUTPUT_VERSION,
            project: text(&config.project.root),
            hooks: Vec::new(),
            sources: Vec::new(),
            plugin_tools: Vec::new(),
            notices: config.notices(),
            trust_command: config.trust_command(&config.project.start),
            registrations: Vec::new(),
        };
        for loaded in &config.dialects {
            listing.add(config, loaded, query, scripts);
        }
        listing.notices.extend(config.unapproved_policy_notice());
        listing.notices.extend(config.lost_from_policy().iter().map(|lost| config.lost_notice(lost)));
        listing
    }

    /// Adds a notice for each file whose hooks are where no agent looks.
    pub fn add_unread(&mut self, config: &Config) {
        self.notices.extend(config.stray_files().iter().map(Finding::notice));
        let loose = config.loose_files();
        let files = || loose.iter().flat_map(|loaded| &loaded.files);
        for file in files() {
            self.add_fault(file);
        }
        for path in BTreeSet::from_iter(files().filter(|file| !file.hooks.is_empty()).map(|file| &file.source.path)) {
            let message = format!("{} has hooks, and no agent looks there. Load it with --config", path.display());
            self.notices.push(Notice::new(Code::MisplacedHooks, message, path));
        }
    }

    /// Tells of a file that its agent drops as a whole, even where hookrun reads past the fault or does not run it.
    fn add_fault(&mut self, file: &ConfigFile) {
        let of_loading = file.findings.iter().find(|finding| finding.loss == Some(Loss::File)).cloned();
        let of_syntax =
            || refused_syntax(file.document.as_ref().filter(|_| !file.hooks.is_empty())?, file.source.dialect);
        let Some(fault) = of_loading.or_else(of_syntax).filter(|_| !file.is_off) else { return };
        let with_cost = Finding { message: fault.message_with_cost(), cost: None, ..fault.clone() }.notice();
        let wordings = [fault.notice().message, with_cost.message.clone()];
        if !self.notices.iter().any(|told| wordings.contains(&told.message)) {
            self.notices.push(with_cost);
        }
    }

    /// Adds the registrations of the hosts whose files no dialect reads.
    pub fn add_other_registrations(&mut self, config: &Config) {
        for host in agent::HOSTS.iter().filter(|host| host.dialect.is_none()) {
            for path in registered_files(host, &config.project, config.environment) {
                self.registrations.push(ListedRegistration { agent: host.title, path, is_switched_off: false });
            }
        }
    }

    fn add(&mut self, config: &Config, loaded: &DialectFiles, query: Query, scripts: Option<&Scripts>) {
        let plan = plan(config, loaded, query);
        for step in plan.steps {
            let hook = step.hook;
            let only_refuses = step.runs() && config.request().only_refuses(&hook.source);
            let context = config.launch_context(loaded, hook);
            let listed = self.hooks.push_mut(ListedHook::of(&context, step));
            if let Some(scripts) = scripts {
                listed.files = scripts_run(&context, scripts).iter().map(|path| text(path)).collect();
            }
            if only_refuses {
                listed.detail = Some("it may only refuse, since its dialect is not selected".into());
            }
            if listed.is_registration && self.registrations.iter().all(|known| known.path != hook.path()) {
                let (agent, path) = (loaded.dialect.title, hook.path().to_owned());
                self.registrations.push(ListedRegistration { agent, path, is_switched_off: hook.is_switched_off() });
            }
        }
        let mut listed_paths = HashSet::new();
        for file in &loaded.files {
            if listed_paths.insert(&file.source.path) {
                self.add_fault(file);
                let path = text(&file.source.path);
                self.sources.push(ListedSource { path, dialect: loaded.dialect.name, status: file.status });
            }
        }
        self.notices.extend(plan.lost_approvals.iter().map(|lost| config.lost_notice(lost)));
        if !loaded.is_selected {
            return;
        }
        self.notices.extend(loaded.files.iter().filter_map(|file| config.unapproved_settings_notice(file)));
        for offer in plugin_tools(config, loaded).filter(|offer| offer.withheld.is_none()) {
            self.plugin_tools.push(ListedTool::of(offer.tool));
        }
    }
}

impl ListedHook {
    fn of(context: &LaunchContext, step: Step) -> Self {
        let (hook, status, detail) = (step.hook, step.status(), step.detail);
        let handler = match &hook.handler {
            Handler::Command(_) => "command",
            Handler::Http(_) => "http",
            Handler::Prompt(prompt) => prompt.kind.name(),
            Handler::Unsupported { kind, .. } => kind,
        };
        let (subagent, skill) = match hook.source.owner.clone() {
            Some(Owner::Subagent(name)) => (Some(name), None),
            Some(Owner::Skill(name)) => (None, Some(name)),
            None => (None, None),
        };
        Self {
            dialect: hook.dialect().name,
            event: hook.event.event.0,
            native_event: hook.event.name,
            matcher: hook.selector.text.clone(),
            handler: handler.to_owned(),
            command: hook.handler.describe(),
            timeout_secs: seconds(hook.timeout),
            source: text(hook.path()),
            line: hook.line(),
            scope: hook.source.scope,
            plugin: hook.source.plugin.as_ref().map(|plugin| plugin.name.clone()),
            subagent,
            skill,
            program: program(context).as_deref().map(text),
            files: Vec::new(),
            status_message: hook.field(Field::StatusMessage).map(str::to_owned),
            status,
            detail,
            is_registration: hook.is_registration(),
        }
    }
}

impl ListedTool {
    fn of(tool: &PluginTool) -> Self {
        Self {
            name: tool.name.clone(),
            plugin: tool.command.source.plugin.as_ref().map(|plugin| plugin.name.clone()),
            description: tool.description.clone(),
            command: tool.command.handler.describe(),
            parameters: tool.parameters.clone(),
            timeout_secs: seconds(tool.command.timeout),
            source: text(tool.command.path()),
        }
    }
}

fn text(path: &Path) -> String {
    path.display().to_string()
}

/// A whole number where it is one, for readers that parse it as an integer.
fn seconds(timeout: Duration) -> serde_json::Number {
    match serde_json::Number::from_f64(timeout.as_secs_f64()) {
        Some(fractional) if timeout.subsec_nanos() > 0 => fractional,
        _ => timeout.as_secs().into(),
    }
}

/// The first program that a command runs, leaving aside the shell's builtins and any substitution.
fn program(context: &LaunchContext) -> Option<PathBuf> {
    let launch = context.prepare().ok()?;
    for command in launch.script().ok()?.commands.iter().filter(|command| !command.substituted) {
        let Some(word) = command.innermost().first() else { continue };
        if word.literal().is_some_and(|name| is_builtin(&name)) {
            continue;
        }
        let name = word.expand(&launch.environment)?;
        return Some(normalize(&find_program(Path::new(&name), &launch.environment, &launch.cwd)?));
    }
    None
}
