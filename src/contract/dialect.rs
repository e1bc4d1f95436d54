//! One agent's whole contract, as a value.

use std::path::Path;
use std::time::Duration;

use super::{
    CommandHandler, ConfigFile, EventSpec, Field, Files, Hook, HttpHandler, Launch, LaunchContext, PayloadKey, Plugin,
    PromptHandler, PromptKind, Reader, Run, Schema, Settings,
};
use crate::base::document::Node;
use crate::base::model::{Answer, Event, Outcome, Scope, join_relative};
use crate::matcher::Matcher;
use crate::process::{HttpRequest, Language, Streams};
use crate::tool::Vocabulary;

/// The cap on a stream where the agent has none of its own.
pub const DEFAULT_CAP: usize = 16 << 20;

/// Reads the hooks and settings out of one parsed file.
pub type Read = fn(&mut Reader, &Node);

/// `agent::shared::usual` has the values for what an agent leaves out. The fields are in the order of a call.
pub struct Dialect {
    /// The name that `--dialect` takes.
    pub name: &'static str,
    /// The agent's name in messages.
    pub title: &'static str,
    /// Whether `fire` looks for its files unasked. The set of these never grows.
    pub by_default: bool,
    /// A path with one of these in it is this dialect's.
    pub folders: &'static [&'static str],
    /// Set to `1`, this variable trusts the dialect's project files.
    pub trust_variable: Option<&'static str>,
    /// Asks for its files, in run order.
    pub discover: fn(&mut dyn Files),
    /// Where the agent itself looks for a project's files. hookrun looks in every folder from the root to the start.
    pub project_files: ProjectFiles,
    /// Reads an ordinary file of this agent.
    pub read: Read,
    /// The file that makes a folder one of its plugins.
    pub plugin_manifest: Option<Manifest>,
    /// Whether its files have rules that deny a call or ask about it, with no hook.
    pub has_permission_rules: bool,
    /// Applies the switches in its files, once all are read.
    pub apply_switches: fn(&mut [ConfigFile]),
    pub schema: Schema,
    /// Its events. Where several stand for one of the caller's, the first is the usual one.
    pub events: &'static [EventSpec],
    /// Reads a matcher that is not empty and not a lone `*`.
    pub matcher: fn(&str, &EventSpec) -> Matcher,
    pub tools: Vocabulary,
    /// The keys of an event's payload, in order.
    pub keys: fn(&EventSpec) -> Vec<PayloadKey>,
    /// The shell, folder and variables of a command. An error is why it cannot start.
    pub launch: fn(&LaunchContext, &CommandHandler) -> Result<Launch, String>,
    /// How a script starts on Windows.
    pub windows: WindowsShell,
    /// How a hook hands variables to the agent's later shell commands.
    pub exports: Option<ExportRules>,
    /// How much of a hook's output is read, and for how long.
    pub streams: Streams,
    /// Reads a command's run as the agent does. A block is a deny here; the event's `effect` says what comes of it.
    pub decode: fn(&Run) -> Answer,
    /// How `http` handlers run, if the agent has them.
    pub http: Option<HttpRules>,
    /// How `prompt` and `agent` handlers run, if hookrun knows that for the agent.
    pub prompts: Option<PromptRules>,
    /// Completes "To block, …".
    pub how_to_deny: fn(Event) -> &'static str,
    pub schedule: Schedule,
    /// How the tools that plugins declare run, if the agent has them.
    pub plugin_tools: Option<PluginTools>,
    pub lint: LintFacts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProjectFiles {
    /// Only in the folder where it is started.
    StartFolder,
    /// There, and the user's local settings at the root too.
    StartFolderAndLocalAtRoot,
    /// Only at the root, wherever it is started.
    Root,
    /// In every folder from the root to where it is started.
    RootToStart,
}

#[derive(Clone, Copy)]
pub struct Manifest {
    /// Where it is, below the plugin's root.
    pub path: &'static str,
    /// How it is read when a caller names it.
    pub read: Read,
    /// Adds the hook files of a folder in which a plugin is being written, for `list` and `validate`.
    pub shipped: fn(&mut dyn Files, &Path),
}

impl Manifest {
    /// Where most agents look for a plugin's hooks, below its root.
    pub const USUAL_FILE: &str = "hooks/hooks.json";

    pub fn add_usual_file(files: &mut dyn Files, root: &Path) {
        files.load(files.source(join_relative(root, Self::USUAL_FILE), Scope::Explicit).of_plugin(&Plugin::at(root)));
    }
}

/// The shell that an agent uses on Windows.
pub struct WindowsShell {
    pub language: Language,
    /// The first of these that is on `PATH` runs the script.
    pub programs: &'static [&'static str],
    /// What the agent appends to a PowerShell script, to keep a program's exit code.
    pub suffix: &'static str,
    /// The agent puts a byte order mark before the payload. hookrun does not.
    pub payload_has_bom: bool,
}

impl WindowsShell {
    pub const SH: Self = Self { language: Language::Posix, programs: &["sh"], suffix: "", payload_has_bom: false };
    pub const BASH: Self = Self { programs: &["bash"], ..Self::SH };
    pub const CMD: Self = Self { language: Language::Cmd, programs: &["cmd"], ..Self::SH };
    pub const POWERSHELL: Self = Self { language: Language::PowerShell, programs: &["pwsh", "powershell"], ..Self::SH };
    pub const POWERSHELL_WITH_EXIT_CODE: Self =
        Self { suffix: "\n; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }", ..Self::POWERSHELL };

    /// Left to itself, PowerShell turns a program's exit 2 into 1.
    pub fn keeps_exit_code(&self) -> bool {
        self.language != Language::PowerShell || !self.suffix.is_empty()
    }
}

pub struct ExportRules {
    /// The variable that names a file for `export` lines.
    pub variable: &'static str,
    /// The events whose hooks get it.
    pub events: &'static [Event],
}

pub struct HttpRules {
    /// Whether the agent sends requests on an event.
    pub runs_on: fn(Event) -> bool,
    /// The address and the headers to send. An error is why nothing may be sent.
    pub request: fn(&LaunchContext, &HttpHandler) -> Result<HttpRequest, String>,
    /// Reads the response. A 2xx comes as exit 0 with the body on stdout.
    pub decode: fn(&Run) -> Answer,
    /// As [`Dialect::how_to_deny`], for a server, which has no exit code.
    pub how_to_deny: fn(Event) -> &'static str,
}

pub struct PromptRules {
    /// Whether the agent acts on a model's reply on an event.
    pub runs_on: fn(Event) -> bool,
    /// In seconds.
    pub default_timeout: fn(PromptKind) -> u64,
    /// The handler's prompt with the payload's JSON filled in.
    pub question: fn(&PromptHandler, &str) -> String,
    /// Reads the model's reply, which is on stdout.
    pub decode: fn(&Run, &PromptHandler) -> Answer,
}

/// Facts that only `validate` and `test` report on.
pub struct LintFacts {
    /// Whether the agent drops a handler that has no `type`.
    pub needs_type: bool,
    pub reads_comments: bool,
    /// Whether the agent reads JSON that starts with a byte order mark.
    pub reads_bom: bool,
    /// Whether hooks run in the folder that the agent has moved to, so that a relative path breaks.
    pub follows_cd: bool,
    /// Variables that the agent sets and `launch` does not. A `*` stands for any text.
    pub other_variables: &'static [&'static str],
    /// The most characters of one hook's context that the agent hands to the model.
    pub context_limit: Option<usize>,
    /// Whether a hook's standard streams are sockets, so that opening `/dev/stdin` fails.
    pub streams_are_sockets: bool,
    /// How a plugin declares MCP servers, where that is known.
    pub plugin_servers: Option<PluginServers>,
    /// Whether the agent also reads the file of another dialect's hook, and drops all of it because of this hook.
    pub drops_foreign_file: fn(&Hook) -> bool,
    /// Every key inside a tool's input or result, given the payload's key for that and the tool's name.
    pub keys_below: fn(&EventSpec, &str, &str) -> Option<&'static [&'static str]>,
}

pub struct PluginServers {
    /// The file that declares them, below the plugin's root.
    pub file: &'static str,
    /// The key that holds them, in that file or in the manifest.
    pub key: &'static str,
    /// What the names of a server's tools start with, given the plugin's name and the server's.
    pub tool_prefix: fn(&str, &str) -> String,
    /// The folder of the plugin's subagents, whose names start with the plugin's and a colon.
    pub subagents: &'static str,
}

/// An agent that has no dialect, and runs the files of another with payloads of its own.
pub struct SecondReader {
    pub title: &'static str,
    pub dialect: &'static Dialect,
    /// The keys of its payloads, and those of its tools' inputs, each with spaces between them.
    pub keys: &'static str,
    pub input_keys: &'static str,
}

/// How the hooks of one call take their turns.
pub struct Schedule {
    /// The hooks run side by side, unless a group asks for `sequential`.
    pub parallel: bool,
    /// Once a hook has denied, the rest are skipped.
    pub stops_at_deny: bool,
    /// The events on which the rest run all the same.
    pub runs_all_on: &'static [Event],
    /// In a series, each hook gets the input and the result as the one before left them.
    pub passes_rewrites_on: bool,
    /// Hooks that do the same, and agree in this field, run once, by the last definition.
    pub merges_duplicates_by: Option<Field>,
    /// In plan mode the agent runs no tool, and so none of these hooks.
    pub skips_tool_events_in_plan_mode: bool,
}

impl Schedule {
    /// One at a time, all of them, each with the same input.
    pub const SERIAL: Self = Self {
        parallel: false,
        stops_at_deny: false,
        runs_all_on: &[],
        passes_rewrites_on: false,
        merges_duplicates_by: None,
        skips_tool_events_in_plan_mode: false,
    };
    pub const PARALLEL: Self = Self { parallel: true, ..Self::SERIAL };

    pub fn stops_at_deny_on(&self, event: Event) -> bool {
        self.stops_at_deny && !self.runs_all_on.contains(&event)
    }
}

pub struct PluginTools {
    /// How much of a tool's output is read, and for how long.
    pub streams: Streams,
    /// Why the settings forbid the named tool.
    pub forbids: fn(Settings, &str) -> Option<String>,
    /// What the model is told of a call that was denied, given the tool's name and the reason.
    pub denial: fn(&str, &str) -> String,
    /// What the model is told of a run; an `Err` when the tool failed.
    pub result: fn(&str, &Outcome) -> Result<String, String>,
}

impl Dialect {
    pub fn event_named(&self, name: &str) -> Option<&'static EventSpec> {
        self.events.iter().find(|spec| spec.name == name)
    }

    /// The event whose hooks run: a dialect with no event for a failed tool gets its ordinary one.
    pub fn event_for(&self, event: Event) -> Event {
        let lacks_it = event == Event::POST_TOOL_USE_FAILURE && self.events.iter().all(|spec| spec.event != event);
        if lacks_it { Event::POST_TOOL_USE } else { event }
    }

    pub fn spec_for(&self, event: Event) -> Option<&'static EventSpec> {
        let event = self.event_for(event);
        self.events.iter().find(|spec| spec.event == event)
    }

    pub fn default_timeout(&self, event: &EventSpec) -> Duration {
        Duration::from_secs_f64(event.timeout.unwrap_or(self.schema.timeouts.default))
    }

    /// Whether hookrun can run this agent's handlers of a type other than `command`.
    pub fn has_rules_for(&self, kind: &str) -> bool {
        match kind {
            "http" => self.http.is_some(),
            "prompt" | "agent" => self.prompts.is_some(),
            _ => false,
        }
    }

    pub fn exports_variable(&self) -> Option<&'static str> {
        Some(self.exports.as_ref()?.variable)
    }

    /// What a model is asked for a `prompt` or `agent` handler, given the payload as JSON.
    pub fn question(&self, handler: &PromptHandler, payload: &str) -> String {
        match &self.prompts {
            Some(rules) => (rules.question)(handler, payload),
            None => handler.prompt.clone(),
        }
    }

    /// The folder that holds the last of this dialect's own folders in `path`: `/p` for `/p/.claude/settings.json`.
    pub fn base_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        for above in path.ancestors() {
            if let Some(folder) = self.folders.iter().find(|folder| above.ends_with(folder)) {
                return above.ancestors().nth(Path::new(folder).components().count());
            }
        }
        None
    }
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Dialect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
