//! Which hooks of one dialect a call runs, and why the others do not. Every command that needs to know asks here.

mod duplicates;
mod matching;
mod offers;

use std::collections::HashSet;
use std::time::Instant;

pub use matching::Miss;
use matching::{Filter, Subjects};
pub use offers::{Offer, plugin_tools};

use super::judge;
use super::session::once_key;
use crate::agent;
use crate::base::json::Object;
use crate::base::model::{Event, Status};
use crate::contract::{Active, Call, EventSpec, Hook, Trust};
use crate::matcher::Matcher;
use crate::run::load::{ApprovalState, Config, DialectFiles, LostApproval};
use crate::run::trust::Guard;
use crate::tool::{Part, ToolCall};

/// What is known of a call. Whatever is not known counts as a match.
#[derive(Clone, Copy, Default)]
pub struct Query<'q> {
    pub event: Option<Event>,
    pub tool: Option<&'q ToolCall>,
    /// The payload. Without one, only the name of `tool` is known.
    pub fields: Option<&'q Object>,
    pub plan_mode: bool,
}

impl<'q> Query<'q> {
    pub fn of(call: &'q Call, plan_mode: bool) -> Self {
        Self { event: Some(call.event), tool: call.tool.as_ref(), fields: Some(&call.fields), plan_mode }
    }
}

/// What only a call that is really made has.
#[derive(Clone, Copy, Default)]
pub struct Circumstances<'c> {
    /// The subagent and the skills at work. When it is not known, the hooks of all of them match.
    pub active: Option<&'c Active>,
    /// The `once` hooks that have had their run.
    pub spent_hooks: Option<&'c HashSet<String>>,
    pub deadline: Option<Instant>,
    pub as_own_agent: bool,
}

pub struct Plan<'a> {
    pub steps: Vec<Step<'a>>,
    /// The tool call in the dialect's spelling; empty without a tool or without a hook for the event.
    pub parts: Vec<Part>,
    /// Approved guards that would have matched, and that are no longer there.
    pub lost_approvals: Vec<LostApproval<'a>>,
}

pub struct Step<'a> {
    pub hook: &'a Hook,
    pub status: Status,
    /// More on why it does not run, where the status does not say it all.
    pub detail: Option<String>,
    /// The parts that it matches, by index.
    pub parts: Vec<usize>,
    /// With `Status::NoMatch`, what left it out.
    pub miss: Option<Miss>,
}

impl<'a> Step<'a> {
    fn new(hook: &'a Hook, status: Status, detail: Option<String>) -> Self {
        Self { hook, status, detail, parts: Vec::new(), miss: None }
    }

    fn missed(hook: &'a Hook, miss: Miss) -> Self {
        Self { miss: Some(miss), ..Self::new(hook, Status::NoMatch, miss.explanation().map(str::to_owned)) }
    }
}

pub fn plan<'a>(config: &'a Config, loaded: &'a DialectFiles, query: Query) -> Plan<'a> {
    plan_call(config, loaded, query, Circumstances::default())
}

pub fn plan_call<'a>(
    config: &'a Config,
    loaded: &'a DialectFiles,
    query: Query,
    circumstances: Circumstances,
) -> Plan<'a> {
    let is_for_event = |hook: &&Hook| match query.event {
        Some(event) => hook.fires_on(event),
        None => query.tool.is_none() || agent::is_tool_event(hook.event.event),
    };
    let hooks: Vec<&Hook> = loaded.hooks().filter(is_for_event).collect();
    let may_guard = query.event.is_none_or(Event::is_gate);
    let mut lost_approvals = if may_guard { config.lost_approvals(loaded) } else { Vec::new() };
    if hooks.is_empty() && lost_approvals.is_empty() {
        return Plan { steps: Vec::new(), parts: Vec::new(), lost_approvals };
    }

    let parts = matching::parts_of(query, loaded.dialect);
    let planner = Planner {
        config,
        loaded,
        query,
        circumstances,
        subjects: Subjects::new(loaded.dialect, query, circumstances, &parts),
    };
    let mut steps: Vec<Step> = hooks.into_iter().map(|hook| planner.step(hook)).collect();
    duplicates::mark(&mut steps);
    lost_approvals.retain(|lost| lost.guards.iter().any(|guard| planner.would_have_guarded(guard, lost)));
    drop(planner);
    Plan { steps, parts: parts.into_all(), lost_approvals }
}

struct Planner<'p> {
    config: &'p Config<'p>,
    loaded: &'p DialectFiles,
    query: Query<'p>,
    circumstances: Circumstances<'p>,
    subjects: Subjects<'p>,
}

impl Planner<'_> {
    fn step<'a>(&self, hook: &'a Hook) -> Step<'a> {
        if !self.loaded.is_selected {
            return Step::new(hook, Status::NotSelected, None);
        }
        if hook.off.is_some() {
            return Step::new(hook, Status::Disabled, hook.off.clone());
        }
        if self.circumstances.active.is_some_and(|active| !active.includes(hook)) {
            return Step::missed(hook, Miss::OwnerNotActive);
        }
        if hook.once && self.circumstances.spent_hooks.is_some_and(|spent| spent.contains(&once_key(hook))) {
            return Step::new(hook, Status::Disabled, Some("it runs once, and has run".into()));
        }
        let filter = Filter {
            event: self.query.event.map_or(hook.event, |event| hook.event_on(event)),
            matcher: &hook.selector.matcher,
            condition: hook.condition(),
            folder: &hook.source.folder,
        };
        match self.subjects.matching(filter) {
            Ok(parts) => Step { parts, ..self.matched_step(hook) },
            Err(miss) => Step::missed(hook, miss),
        }
    }

    /// Whether a hook that matches the call can run.
    fn matched_step<'a>(&self, hook: &'a Hook) -> Step<'a> {
        if hook.source.trust == Trust::Refused {
            let why = format!("{} never runs a project's hooks", hook.dialect().title);
            return Step::new(hook, Status::Unsupported, Some(why));
        }
        if self.is_skipped_in_plan_mode(hook.event) {
            return Step::new(hook, Status::PlanMode, None);
        }
        if hook.is_unsupported() {
            return Step::new(hook, Status::Unsupported, None);
        }
        if let Some(why) = judge::why_no_model(self.config, hook) {
            return Step::new(hook, Status::Unsupported, Some(why.into()));
        }
        match self.config.hook_approval(self.loaded, hook) {
            ApprovalState::Approved => Step::new(hook, Status::Active, None),
            ApprovalState::Untrusted => Step::new(hook, Status::Untrusted, None),
            ApprovalState::Changed(file) => Step::new(hook, Status::Changed, Some(file)),
        }
    }

    fn is_skipped_in_plan_mode(&self, event: &EventSpec) -> bool {
        self.query.plan_mode && self.loaded.dialect.schedule.skips_tool_events_in_plan_mode && event.matches_tools()
    }

    fn would_have_guarded(&self, guard: &Guard, lost: &LostApproval) -> bool {
        let dialect = self.loaded.dialect;
        let Some(event) = dialect.event_named(&guard.event) else { return false };
        let is_for_event = match self.query.event {
            Some(fired) => event.event == fired,
            None => self.query.tool.is_none() || agent::is_tool_event(event.event),
        };
        if !is_for_event || !event.event.is_gate() || self.is_skipped_in_plan_mode(event) {
            return false;
        }
        let matcher = Matcher::of(guard.matcher.as_deref().unwrap_or_default(), |text| (dialect.matcher)(text, event));
        let condition = guard.condition.as_deref().filter(|rule| !rule.trim().is_empty());
        let matched = self.subjects.matching(Filter { event, matcher: &matcher, condition, folder: &lost.folder });
        matches!(matched, Ok(_) | Err(Miss::Undecided | Miss::OutOfTime))
    }
}
