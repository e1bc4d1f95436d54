//! The payload of a single call: what was piped in, or a realistic sample for any event and tool.
//! A sample holds what a caller sends, and the engine fills in the rest.

use std::path::Path;

use anyhow::{bail, ensure};
use serde_json::{Value, json};

use super::Tester;
use super::trial::TrialInput;
use crate::agent;
use crate::base::json::{Json, Object};
use crate::base::model::text::{closest, nearest};
use crate::base::model::{Error, ErrorCode, Event, join_relative};
use crate::command::shared::options::read_payload;
use crate::contract::{Dialect, Only, Subject};
use crate::run::caller::Caller;
use crate::tool::{Kind, Tool, Vocabulary};

/// A file that any hook can open, and that holds nothing.
const EMPTY_FILE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };
const SESSION_ID: &str = "00000000-0000-4000-8000-000000000000";
const SAMPLE_FILE: &str = "src/example.txt";

impl Tester<'_> {
    pub(super) fn input(&self) -> anyhow::Result<TrialInput> {
        let options = self.options;
        if options.tool.is_none() && options.set.is_empty() {
            let payload = read_payload(&options.running.runner())?;
            if !payload.is_empty() {
                return Ok(TrialInput::new(options.event.clone(), payload));
            }
            let message = "no payload: pipe one in, or ask for a sample with --event or --tool";
            ensure!(options.event.is_some(), ErrorCode::Payload.because(message));
        }
        self.sample(options.tool.as_deref(), &options.set)
    }

    pub(super) fn sample(&self, tool: Option<&str>, assignments: &[Assignment]) -> anyhow::Result<TrialInput> {
        let options = self.options;
        let tool = tool.or(Assignment::value_of(assignments, "tool_name"));
        let event_name = options.event.as_deref().or(Assignment::value_of(assignments, "hook_event_name"));
        let event = match (event_name, options.host) {
            (None, _) => Event::PRE_TOOL_USE,
            (Some(name), Some(host)) if name != Event::POST_TOOL_USE_FAILURE.0 => agent::host_event(host, name)?.event,
            (Some(name), _) => agent::event(name, self.named_dialect())?,
        };
        if tool.is_some() && !agent::is_tool_event(event) {
            bail!(ErrorCode::Event.because(format!("{event} is not about a tool; leave --tool out")));
        }
        // An agent's own event may fire for some tools only, as Cursor's `beforeReadFile` does.
        let own_event = event_name.and_then(|name| self.named_dialect()?.event_named(name));
        let tool = tool.unwrap_or(match own_event.and_then(|spec| spec.only) {
            Some(Only::Mcp) => "mcp__example__search",
            Some(Only::Kinds(&[kind, ..])) => agent::FALLBACK.tools.of_kind(kind).map_or("", |tool| tool.name),
            _ => "Bash",
        });
        let caller = options.sources.caller(self.environment)?;
        let sample = Sample {
            event,
            tool,
            declared: caller.tool_names().declared_form(tool),
            hosts_tools: options.host.map(|host| host.tools),
            cwd: &options.sources.project()?.start,
            has_session: options.running.session.is_some(),
            assignments,
        };
        Ok(TrialInput::new(event_name.map(str::to_owned), sample.payload()?))
    }
}

/// `--set tool_input.command=ls`
#[derive(Clone)]
pub struct Assignment {
    keys: Vec<String>,
    value: String,
}

impl std::str::FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (path, value) = text.split_once('=').ok_or("expected KEY=VALUE, as in tool_input.command='ls -l'")?;
        let keys: Vec<String> = path.split('.').map(str::to_owned).collect();
        if keys.iter().any(String::is_empty) {
            return Err("a key is empty");
        }
        Ok(Self { keys, value: value.to_owned() })
    }
}

impl Assignment {
    /// The value given for a key of the payload itself.
    fn value_of<'a>(all: &'a [Self], key: &str) -> Option<&'a str> {
        all.iter().rfind(|assignment| assignment.keys == [key]).map(|assignment| assignment.value.as_str())
    }

    fn apply(&self, payload: &mut Value) {
        // `--set command=…` can only mean the tool's own key.
        let first_key = &self.keys[0];
        let is_the_tools_key = payload.get(first_key).is_none() && payload["tool_input"].get(first_key).is_some();
        let mut slot = if is_the_tools_key { &mut payload["tool_input"] } else { payload };
        for key in &self.keys {
            slot = child(slot, key);
        }
        // Where the sample has a string, the value stays one: `command=true` is a command.
        *slot = match serde_json::from_str(&self.value) {
            Ok(json) if !slot.is_string() => json,
            _ => self.value.as_str().into(),
        };
    }

    /// With the tool's own names for any of Claude Code's keys, which its guards would otherwise never see.
    fn for_declared(&self, tool: &Tool) -> Self {
        let is_own = |key: &str| tool.keys.iter().any(|(_, own)| *own == key);
        let meant = |key: &str| if is_own(key) { key } else { tool.own_key(key) }.to_owned();
        let mut keys = self.keys.clone();
        if meant(&keys[0]) != keys[0] {
            keys.insert(0, "tool_input".to_owned());
        }
        if keys[0] == "tool_input" || keys[0] == "edits" {
            for key in &mut keys[1..] {
                *key = meant(key);
            }
        }
        let keys = keys.iter().flat_map(|key| key.split('.')).map(str::to_owned).collect();
        Self { keys, value: self.value.clone() }
    }

    fn names_a_key_of(&self, input: &Value) -> bool {
        let key = if self.keys[0] == "tool_input" { self.keys.get(1) } else { self.keys.first() };
        key.is_some_and(|key| input.get(key).is_some())
    }
}

/// An item of a list by its index, or else the value of a key, which is made if it is not there.
fn child<'a>(parent: &'a mut Value, key: &str) -> &'a mut Value {
    if let Ok(index) = key.parse::<usize>()
        && parent.get(index).is_some()
    {
        return &mut parent[index];
    }
    if !parent.is_object() {
        *parent = json!({});
    }
    &mut parent[key]
}

struct Sample<'a> {
    event: Event,
    /// It counts only on a tool's event.
    tool: &'a str,
    /// Under `--host`, the host's spelling of a tool comes first.
    hosts_tools: Option<&'static Vocabulary>,
    /// What the profile says of the tool.
    declared: Option<&'a Tool>,
    cwd: &'a Path,
    /// `--session` keeps a real transcript.
    has_session: bool,
    assignments: &'a [Assignment],
}

impl Sample<'_> {
    /// An error names a key that the tool does not have, with which a guard would judge the sample's own value.
    fn payload(&self) -> Result<Object, Error> {
        let mut payload = json!({"session_id": SESSION_ID, "cwd": self.cwd.to_string_lossy()});
        if !self.has_session {
            payload["transcript_path"] = EMPTY_FILE.into();
        }
        add_event_fields(self.event, &mut payload);
        if agent::is_tool_event(self.event) {
            payload["tool_name"] = self.tool.into();
            payload["tool_input"] = self.declared.map_or_else(|| self.tool_input(), |tool| self.declared_input(tool));
        }
        for assignment in self.assignments {
            let assignment = self.declared.map_or_else(|| assignment.clone(), |tool| assignment.for_declared(tool));
            self.check_key(&assignment, &payload)?;
            assignment.apply(&mut payload);
        }
        Ok(Json::from(payload).as_object().unwrap_or_default())
    }

    fn check_key(&self, assignment: &Assignment, payload: &Value) -> Result<(), Error> {
        let first = &assignment.keys[0];
        let usual = payload.as_object().into_iter().flat_map(|payload| payload.keys()).map(String::as_str);
        let is_new = payload.get(first).is_none() && payload["tool_input"].get(first).is_none();
        // `agent_transcript_path` is no slip of `transcript_path`.
        if let Some(meant) = nearest(first, usual).filter(|meant| is_new && !first.contains(meant)) {
            return Err(
                ErrorCode::Payload.because(format!("--set: there is no key `{first}`; the nearest is `{meant}`"))
            );
        }
        let Some(input) = payload["tool_input"].as_object() else { return Ok(()) };
        let (key, is_of_tool) = match assignment.keys.as_slice() {
            [first, key, ..] if first == "tool_input" => (key.as_str(), true),
            [key] if payload.get(key).is_none() => (key.as_str(), false),
            _ => return Ok(()),
        };
        let claude = agent::FALLBACK;
        let is_claudes = self.declared.is_none() && self.hosts_tools.is_none_or(|own| std::ptr::eq(own, &claude.tools));
        let keys_in = |dialect: &&Dialect| dialect.keys_below(dialect.spec_for(self.event)?, "tool_input", self.tool);
        let of_any_agent = || agent::DIALECTS.iter().filter_map(keys_in).reduce(|some, more| [some, more].concat());
        let all_keys = keys_in(&claude).or_else(of_any_agent).filter(|_| is_claudes);
        let known: Vec<&str> = input.keys().map(String::as_str).chain(all_keys.iter().flatten().copied()).collect();
        // Where not all of the tool's keys are known, only a slip of one that is known counts.
        let meant = if is_of_tool && all_keys.is_some() {
            closest(key, known.clone()).map(|found| found.0)
        } else {
            nearest(key, known.clone())
        };
        let Some(meant) = meant.filter(|_| !known.contains(&key)) else { return Ok(()) };
        Err(ErrorCode::Payload.because(format!("--set: {} has no key `{key}`; the nearest is `{meant}`", self.tool)))
    }

    /// The sample of the tool that does the same job, in the declared tool's keys.
    fn declared_input(&self, declared: &Tool) -> Value {
        let Some(tool) = &declared.standard_name(self.tool) else { return json!({}) };
        let cwd = if declared.paths_from_project { Path::new("/") } else { self.cwd };
        let standard = Sample { tool, cwd, hosts_tools: Some(&agent::FALLBACK.tools), assignments: &[], ..*self };
        let input = Json::from(standard.tool_input()).as_object().unwrap_or_default();
        serde_json::to_value(Json::from(declared.example_input(input))).unwrap_or_default()
    }

    /// Agents that share a tool's name may not share its keys. The first spelling with most of the assigned keys wins.
    fn tool_input(&self) -> Value {
        let vocabularies = self.hosts_tools.into_iter().chain(agent::DIALECTS.iter().map(|dialect| &dialect.tools));
        let spellings = vocabularies.filter_map(|vocabulary| self.input_in(vocabulary));
        let spellings = special_edit_input(self.tool, self.cwd).into_iter().chain(spellings);
        let unmet_assignments =
            |input: &Value| self.assignments.iter().filter(|assignment| !assignment.names_a_key_of(input)).count();
        spellings.min_by_key(unmet_assignments).unwrap_or_else(|| json!({}))
    }

    /// `None` when that agent has no tool of this name.
    fn input_in(&self, vocabulary: &'static Vocabulary) -> Option<Value> {
        let tool = vocabulary.tools.iter().find(|tool| tool.name == self.tool && tool.kind != Kind::Other)?;
        let kind = if tool.kind == Kind::Patch { Kind::Edit } else { tool.kind };
        let standard_name = agent::FALLBACK.tools.of_kind(kind)?.name;
        let call = Caller::standard().tool_call(standard_name, standard_input(kind, self.cwd).into(), self.cwd).ok()?;
        serde_json::to_value(call.parts(vocabulary).pop()?.input).ok()
    }
}

fn add_event_fields(event: Event, payload: &mut Value) {
    match event {
        Event::POST_TOOL_USE => payload["tool_response"] = "ok".into(),
        Event::POST_TOOL_USE_FAILURE => payload["error"] = "Exit code 1".into(),
        Event::USER_PROMPT_SUBMIT => payload["prompt"] = "Add a test for the parser".into(),
        Event::NOTIFICATION => payload["message"] = "The agent is waiting for your input".into(),
        Event::STOP | Event::SUBAGENT_STOP => {
            payload["stop_hook_active"] = false.into();
            payload["last_assistant_message"] = "Done.".into();
        }
        _ => {}
    }
    // What the event's matchers are tested against.
    match agent::DIALECTS.iter().find_map(|dialect| dialect.spec_for(event)).map(|spec| spec.subject) {
        Some(Subject::Key(key, values)) => payload[key] = values.first().copied().unwrap_or("other").into(),
        Some(Subject::FileName) => payload["file_path"] = ".env".into(),
        _ => {}
    }
}

/// No other call is translated to these tools, so their samples are written out.
fn special_edit_input(tool: &str, cwd: &Path) -> Option<Value> {
    let in_cwd = |file| join_relative(cwd, file).to_string_lossy().into_owned();
    let edit = json!({"old_string": "Hello", "new_string": "Goodbye"});
    match tool {
        "MultiEdit" => Some(json!({"file_path": in_cwd(SAMPLE_FILE), "edits": [edit]})),
        "NotebookEdit" => Some(json!({"notebook_path": in_cwd("example.ipynb"), "new_source": "print('Hello')"})),
        "Delete" => Some(json!({"file_path": in_cwd(SAMPLE_FILE)})),
        "Move" => Some(json!({"file_path": in_cwd(SAMPLE_FILE), "destination": in_cwd("src/moved.txt")})),
        _ => None,
    }
}

/// With Claude Code's keys.
fn standard_input(kind: Kind, cwd: &Path) -> Value {
    let file = join_relative(cwd, SAMPLE_FILE);
    let file = file.to_string_lossy();
    match kind {
        Kind::Shell => json!({"command": "ls -l"}),
        Kind::Read => json!({"file_path": file}),
        Kind::Write => json!({"file_path": file, "content": "Hello, world\n"}),
        Kind::Edit | Kind::Patch => json!({"file_path": file, "old_string": "Hello", "new_string": "Goodbye"}),
        Kind::Glob => json!({"pattern": "**/*.txt"}),
        Kind::Grep => json!({"pattern": "TODO"}),
        Kind::Agent => json!({"description": "Find the parser", "prompt": "Find where the parser is tested"}),
        Kind::WebFetch => json!({"url": "https://example.com/", "prompt": "Sum up the page"}),
        Kind::WebSearch => json!({"query": "semantic versioning"}),
        Kind::Todo => json!({"todos": [{"content": "Add a test", "status": "pending"}]}),
        Kind::Other => json!({}),
    }
}
