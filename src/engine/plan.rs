//! Which hooks of one dialect a call runs, and why the others do not. `fire`, `list` and `test` all ask here.

use std::collections::HashMap;
use std::path::Path;

use crate::contract::{Call, EventSpec, Field, Hook, Only, PluginTool, PluginTools, Subject, Trust};
use crate::json::Object;
use crate::load::{ApprovalState, Config, DialectFiles};
use crate::matcher::{Matcher, Rule, RuleSubject, Undecided};
use crate::model::{Event, Scope, Status};
use crate::tool::{Key, Kind, Part, ToolCall};
use crate::trust::{Approval, Guard};

/// What is known of a call. Whatever is not known counts as a match.
#[derive(Clone, Copy, Default)]
pub struct Query<'q> {
    pub event: Option<Event>,
    pub tool: Option<&'q ToolCall>,
    pub fields: Option<&'q Object>,
    pub plan_mode: bool,
}

impl<'q> Query<'q> {
    pub fn of(call: &'q Call, plan_mode: bool) -> Self {
        Self { event: Some(call.event), tool: call.tool.as_ref(), fields: Some(&call.fields), plan_mode }
    }
}

pub struct Plan<'a> {
    pub steps: Vec<Step<'a>>,
    /// The tool call in the dialect's spelling; empty without a tool or without a hook for the event.
    pub parts: Vec<Part>,
    /// Approved guards that would have matched, and that are no longer there.
    pub missing_approvals: Vec<&'a Approval>,
}

pub struct Step<'a> {
    pub hook: &'a Hook,
    pub status: Status,
    /// More on why it does not run, where the status does not say it all.
    pub detail: Option<String>,
    /// The parts that it matches, by index.
    pub parts: Vec<usize>,
    /// Its matcher ran into a limit.
    pub is_undecided: bool,
}

pub fn plan<'a>(config: &'a Config, loaded: &'a DialectFiles, query: Query) -> Plan<'a> {
    let dialect = loaded.dialect;
    let wanted = query.event.map(|event| dialect.event_for(event));
    let is_wanted = |spec: &EventSpec| match wanted {
        Some(event) => spec.event == event,
        None => query.tool.is_none() || crate::dialect::is_tool_event(spec.event),
    };
    let hooks: Vec<&Hook> = loaded.hooks().filter(|hook| is_wanted(hook.event)).collect();
    let mut missing_approvals = if loaded.trusts_project { Vec::new() } else { config.missing_approvals(loaded) };
    let tool = query.tool.filter(|_| !hooks.is_empty() || !missing_approvals.is_empty());
    let parts = tool.map(|tool| tool.parts(&dialect.tools)).unwrap_or_default();
    let planner = Planner { config, loaded, query, parts: &parts };
    let mut steps: Vec<Step> = hooks.into_iter().map(|hook| planner.step(hook, &missing_approvals)).collect();
    if let Some(key) = dialect.schedule.duplicate_key {
        mark_duplicates(&mut steps, key);
    }
    missing_approvals.retain(|approval| {
        let folder = config.project.root.join(&approval.folder);
        approval.guards.iter().any(|guard| planner.would_have_guarded(guard, &folder, is_wanted))
    });
    Plan { steps, parts, missing_approvals }
}

struct Planner<'p> {
    config: &'p Config<'p>,
    loaded: &'p DialectFiles,
    query: Query<'p>,
    parts: &'p [Part],
}

/// What decides whether a hook is for a call.
#[derive(Clone, Copy)]
struct Filter<'f> {
    event: &'f EventSpec,
    matcher: &'f Matcher,
    condition: Option<&'f str>,
    folder: &'f Path,
}

enum Miss {
    Tool,
    Matcher,
    Condition,
    Undecided,
}

impl Planner<'_> {
    fn step<'a>(&self, hook: &'a Hook, missing_approvals: &[&Approval]) -> Step<'a> {
        let step = |status, detail| Step { hook, status, detail, parts: Vec::new(), is_undecided: false };
        if !self.loaded.is_selected {
            return step(Status::NotSelected, None);
        } else if hook.off.is_some() {
            return step(Status::Disabled, hook.off.clone());
        }
        let (matcher, condition) = (&hook.selector.matcher, hook.field(Field::Condition));
        let parts = match self.matching(Filter { event: hook.event, matcher, condition, folder: &hook.source.folder }) {
            Ok(parts) => parts,
            Err(Miss::Matcher) => return step(Status::NoMatch, None),
            Err(Miss::Tool) => return step(Status::NoMatch, Some("the event does not fire for this tool".into())),
            Err(Miss::Condition) => return step(Status::NoMatch, Some("its `if` rule does not hold".into())),
            Err(Miss::Undecided) => return Step { is_undecided: true, ..step(Status::NoMatch, None) },
        };
        let (status, detail) = if hook.source.trust == Trust::Refused {
            (Status::Unsupported, Some(format!("{} never runs a project's hooks", hook.dialect().title)))
        } else if self.is_skipped_in_plan_mode(hook.event) {
            (Status::PlanMode, None)
        } else if hook.is_unsupported() {
            (Status::Unsupported, None)
        } else {
            match self.config.approval_state(self.loaded, hook, missing_approvals) {
                ApprovalState::Approved => (Status::Active, None),
                ApprovalState::Untrusted => (Status::Untrusted, None),
                ApprovalState::Changed(file) => (Status::Changed, Some(file)),
            }
        };
        Step { parts, ..step(status, detail) }
    }

    fn is_skipped_in_plan_mode(&self, event: &EventSpec) -> bool {
        self.query.plan_mode && self.loaded.dialect.schedule.skips_tool_events_in_plan_mode && event.matches_tools()
    }

    fn would_have_guarded(&self, guard: &Guard, folder: &Path, is_wanted: impl Fn(&EventSpec) -> bool) -> bool {
        let dialect = self.loaded.dialect;
        let event = dialect.event_named(&guard.event).filter(|spec| spec.event.is_gate());
        event.filter(|event| is_wanted(event) && !self.is_skipped_in_plan_mode(event)).is_some_and(|event| {
            let matcher = &Matcher::of(guard.matcher.as_deref().unwrap_or_default(), |t| (dialect.matcher)(t, event));
            let filter = Filter { event, matcher, condition: guard.condition.as_deref(), folder };
            matches!(self.matching(filter), Ok(_) | Err(Miss::Undecided))
        })
    }

    fn matching(&self, filter: Filter) -> Result<Vec<usize>, Miss> {
        if self.parts.is_empty() {
            return self.test(filter, None).map(|()| Vec::new());
        }
        let (mut matching, mut miss) = (Vec::new(), Miss::Matcher);
        for (index, part) in self.parts.iter().enumerate() {
            match self.test(filter, Some(part)) {
                Ok(()) => matching.push(index),
                Err(_) if matches!(miss, Miss::Undecided) => {}
                Err(why) => miss = why,
            }
        }
        if matching.is_empty() { Err(miss) } else { Ok(matching) }
    }

    fn test(&self, filter: Filter, part: Option<&Part>) -> Result<(), Miss> {
        let Filter { event, matcher, .. } = filter;
        let fires = part.zip(event.only).is_none_or(|(part, only)| match only {
            Only::Kinds(kinds) => part.kind().is_some_and(|kind| kinds.contains(&kind)),
            Only::Mcp => part.mcp.is_some(),
        });
        fires.then_some(()).ok_or(Miss::Tool)?;
        let field = |key| self.query.fields.map(|fields| fields.given(key).map(|v| v.to_text()).unwrap_or_default());
        let matches = match (event.subject, part) {
            (Subject::Ignored, _) => Some(Ok(true)),
            (Subject::Tool, Some(part)) => Some(matcher.test_any(part.names())),
            (Subject::RealTool, Some(part)) => Some(matcher.test(&part.name)),
            (Subject::Command, Some(part)) => self.command(part).map(|command| matcher.test(&command)),
            (Subject::Key(key, _), _) => field(key).map(|value| matcher.test(&value)),
            (Subject::FileName, _) => field("file_path").map(|p| matcher.test(p.rsplit('/').next().unwrap_or(&p))),
            (Subject::Fixed(text), _) => Some(matcher.test(text)),
            (Subject::Tool | Subject::RealTool | Subject::Command, None) => None,
        };
        match matches.unwrap_or(Ok(!matches!(matcher, Matcher::Invalid(_)))) {
            Ok(true) => self.condition_holds(filter, part).then_some(()).ok_or(Miss::Condition),
            Ok(false) => Err(Miss::Matcher),
            Err(Undecided) => Err(Miss::Undecided),
        }
    }

    fn command(&self, part: &Part) -> Option<String> {
        self.query.fields.map(|_| part.get("command").map(|command| command.to_text()).unwrap_or_default())
    }

    fn condition_holds(&self, filter: Filter, part: Option<&Part>) -> bool {
        let Some(rule) = filter.condition.filter(|text| !text.trim().is_empty()).map(Rule::parse) else { return true };
        let Some(part) = part else { return filter.event.matches_tools() };
        let command = part.get("command").filter(|_| part.kind() == Some(Kind::Shell));
        let (command, path) = (command.map(|text| text.to_text()), part.value(Key::Path).map(|path| path.to_text()));
        let subject = match (&command, &path) {
            (Some(command), _) => RuleSubject::Command(command),
            (_, Some(path)) => RuleSubject::File {
                path: Path::new(path),
                project: filter.folder,
                cwd: &self.config.project.start,
                home: self.config.environment.home(),
            },
            _ => RuleSubject::Unknown,
        };
        part.names().any(|name| rule.names_tool(name)) && rule.covers(&subject)
    }
}

/// Of equal hooks the last definition runs, unless an earlier one is managed.
fn mark_duplicates(steps: &mut [Step], key: fn(&Hook) -> String) {
    let mut winners: HashMap<(String, &str, &[usize]), usize> = HashMap::new();
    let mut losers = Vec::new();
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| step.status == Status::Active) {
        let winner = winners.entry((key(step.hook), step.hook.event.name, &step.parts)).or_insert(index);
        let is_managed = |step: &Step| step.hook.source.scope == Scope::Managed;
        if is_managed(&steps[*winner]) && !is_managed(step) {
            losers.push(index);
        } else if *winner != index {
            losers.push(std::mem::replace(winner, index));
        }
    }
    losers.into_iter().for_each(|index| steps[index].status = Status::Duplicate);
}

/// A tool that a plugin declares.
pub struct Offer<'a> {
    pub loaded: &'a DialectFiles,
    pub rules: &'static PluginTools,
    pub tool: &'a PluginTool,
    /// Why it cannot be called.
    pub withheld: Option<String>,
}

pub fn plugin_tools<'a>(config: &'a Config, loaded: &'a DialectFiles) -> impl Iterator<Item = Offer<'a>> {
    loaded.files.iter().flat_map(|file| &file.tools).filter_map(move |tool| {
        let is_approved = matches!(config.approval_state(loaded, &tool.command, &[]), ApprovalState::Approved);
        let unapproved = (!is_approved).then(|| "it is not approved; run `hookrun trust`".to_owned());
        Some(Offer {
            loaded,
            rules: loaded.dialect.plugin_tools.as_ref()?,
            tool,
            withheld: tool.command.off.clone().or(unapproved),
        })
    })
}
