//! What `list` found. Its keys are a released interface: add, never change or remove.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::contract::{FileStatus, LaunchContext};
use crate::document::Finding;
use crate::engine::plan::{Query, Step, plan, plugin_tools};
use crate::load::{Config, DialectFiles};
use crate::model::text::count;
use crate::model::{Code, Notice, OUTPUT_VERSION, RunCode, Scope, Status, normalize};
use crate::process::find_program;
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
}

#[derive(Serialize, JsonSchema)]
pub struct ListedHook {
    pub dialect: &'static str,
    /// As a caller of `fire` names it.
    pub event: &'static str,
    /// As the hook's file names it.
    pub native_event: &'static str,
    pub matcher: Option<String>,
    pub command: String,
    pub timeout_secs: serde_json::Number,
    pub source: String,
    pub line: usize,
    pub scope: Scope,
    pub plugin: Option<String>,
    /// The file that the command starts with, if it is found.
    pub program: Option<String>,
    pub status: Status,
    /// More on the status, for people.
    pub detail: Option<String>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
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

fn text(path: &Path) -> String {
    path.display().to_string()
}

/// Whole where it can be, so that a reader with an integer type is not turned away needlessly.
fn seconds(timeout: std::time::Duration) -> serde_json::Number {
    let fractional = serde_json::Number::from_f64(timeout.as_secs_f64()).filter(|_| timeout.subsec_nanos() > 0);
    fractional.unwrap_or_else(|| timeout.as_secs().into())
}

impl Listing {
    pub fn of(config: &Config, query: Query) -> Self {
        let (hooks, sources, plugin_tools) = Default::default();
        let (project, notices) = (text(&config.project.root), config.notices());
        let mut listing = Self { version: OUTPUT_VERSION, project, hooks, sources, plugin_tools, notices };
        config.dialects.iter().for_each(|loaded| listing.add(config, loaded, query));
        listing
    }

    /// Adds a notice for each file whose hooks are where no agent looks.
    pub fn add_unread(&mut self, config: &Config) {
        self.notices.extend(config.stray_files().iter().map(Finding::notice));
        for file in config.loose_files().iter().flat_map(|loaded| &loaded.files) {
            let path = &file.source.path;
            let message = format!("{} has hooks, and no agent looks there. Load it with --config", path.display());
            self.notices.push(Notice::new(Code::MisplacedHooks, message, path));
        }
    }

    fn add(&mut self, config: &Config, loaded: &DialectFiles, query: Query) {
        let plan = plan(config, loaded, query);
        self.hooks.extend(plan.steps.into_iter().map(|step| listed(&config.launch_context(loaded, step.hook), step)));
        for file in &loaded.files {
            let source =
                ListedSource { path: text(&file.source.path), dialect: loaded.dialect.name, status: file.status };
            if !self.sources.iter().any(|known| known.path == source.path && known.dialect == source.dialect) {
                self.sources.push(source);
            }
        }
        if !loaded.is_selected {
            return;
        }
        self.notices.extend(plan.missing_approvals.iter().map(|approval| config.missing_approval_notice(approval)));
        for file in &loaded.files {
            if let waiting @ 1.. = file.settings.iter().filter(|setting| !setting.applies).count() {
                let (path, remedy) = (&file.source.path, config.remedy(&file.source.folder));
                let message = format!(
                    "{}: {} not approved, and so not in force. Run {remedy}",
                    path.display(),
                    count(waiting, "setting")
                );
                self.notices.push(Notice::new(RunCode::Untrusted, message, path));
            }
        }
        let offered = plugin_tools(config, loaded).filter(|offer| offer.withheld.is_none());
        self.plugin_tools.extend(offered.map(|offer| offer.tool).map(|tool| ListedTool {
            name: tool.name.clone(),
            plugin: tool.command.source.plugin.as_ref().map(|plugin| plugin.name.clone()),
            description: tool.description.clone(),
            command: tool.command.handler.describe(),
            parameters: tool.parameters.clone(),
            timeout_secs: seconds(tool.command.timeout),
            source: text(tool.command.path()),
        }));
    }
}

fn listed(context: &LaunchContext, Step { hook, status, detail, .. }: Step) -> ListedHook {
    ListedHook {
        dialect: hook.dialect().name,
        event: hook.event.event.0,
        native_event: hook.event.name,
        matcher: hook.selector.text.clone(),
        command: hook.handler.describe(),
        timeout_secs: seconds(hook.timeout),
        source: text(hook.path()),
        line: hook.line(),
        scope: hook.source.scope,
        plugin: hook.source.plugin.as_ref().map(|plugin| plugin.name.clone()),
        program: program(context).as_deref().map(text),
        status,
        detail,
    }
}

fn program(context: &LaunchContext) -> Option<PathBuf> {
    let launch = context.prepare().ok().filter(|_| !context.hook.is_unsupported())?;
    let script = launch.script().ok()?;
    let mut programs = script.commands.iter().filter(|c| !c.substituted).filter_map(|c| c.innermost().first());
    let name =
        programs.find(|word| !word.literal().is_some_and(|name| is_builtin(&name)))?.expand(&launch.environment)?;
    find_program(Path::new(&name), &launch.environment, &launch.cwd).as_deref().map(normalize)
}
