//! Which hooks of one dialect a call runs, and why the others do not. Every command that needs to know asks here.

mod duplicates;
mod matching;
mod offers;

use std::cell::Cell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use matching::{Filter, Subjects};
pub use offers::{Offer, plugin_tools};

use super::Omission;
use super::session::once_key;
use crate::agent;
use crate::base::json::Object;
use crate::base::model::{Event, Status};
use crate::contract::{Active, Call, EventSpec, Hook, Trust};
use crate::matcher::Matcher;
use crate::run::load::{ApprovalState, Config, DialectFiles, LostApproval, TIME_FOR_UNAPPROVED};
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
    /// The files whose commands the host runs by itself, though with its own keys for a tool.
    pub run_by_host: &'c [PathBuf],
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
    /// Why it does not run.
    pub omission: Option<Omission>,
    /// More on that, where the omission does not say it all.
    pub detail: Option<String>,
    /// The parts that it matches, by index.
    pub parts: Vec<usize>,
}

impl<'a> Step<'a> {
    fn omitted(hook: &'a Hook, omission: Omission, detail: Option<String>) -> Self {
        let usual_detail = match omission {
            Omission::OwnerNotActive => Some("its skill or subagent is not in use".to_owned()),
            Omission::OtherTool => Some("the event does not fire for this tool".to_owned()),
            Omission::Condition => Some("its `if` rule does not match".to_owned()),
            _ => None,
        };
        Self { hook, omission: Some(omission), detail: detail.or(usual_detail), parts: Vec::new() }
    }

    pub fn runs(&self) -> bool {
        self.omission.is_none()
    }

    /// Whether it matches the call, and so either runs or is listed as one that did not.
    pub fn matches(&self) -> bool {
        self.omission.is_none_or(Omission::is_listed)
    }

    /// The index of each part that it has a turn for. With no tool, or when it is skipped, it has one turn.
    pub fn turns(&self) -> Vec<usize> {
        if self.parts.is_empty() || !self.runs() { vec![0] } else { self.parts.clone() }
    }

    pub fn status(&self) -> Status {
        self.omission.map_or(Status::Active, Omission::status)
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
    let subjects = Subjects::new(loaded.dialect, query, circumstances, &parts);
    let time_for_unapproved = Cell::new(TIME_FOR_UNAPPROVED);
    let planner = Planner { config, loaded, query, circumstances, subjects, time_for_unapproved };
    let mut steps: Vec<Step> = hooks.into_iter().map(|hook| planner.step(hook)).collect();
    duplicates::mark(&mut steps);
    lost_approvals.retain(|lost| lost.guards.iter().any(|guard| planner.would_have_guarded(guard, lost)));
    drop(planner);
    Plan { steps, parts: parts.all, lost_approvals }
}

struct Planner<'p> {
    config: &'p Config<'p>,
    loaded: &'p DialectFiles,
    query: Query<'p>,
    circumstances: Circumstances<'p>,
    subjects: Subjects<'p>,
    time_for_unapproved: Cell<Duration>,
}

impl Planner<'_> {
    fn step<'a>(&self, hook: &'a Hook) -> Step<'a> {
        if !self.is_selected(hook) {
            return Step::omitted(hook, Omission::NotSelected, None);
        }
        if hook.off.is_some() {
            return Step::omitted(hook, Omission::Disabled, hook.off.clone());
        }
        if self.circumstances.active.is_some_and(|active| !active.includes(hook)) {
            return Step::omitted(hook, Omission::OwnerNotActive, None);
        }
        if hook.once && self.circumstances.spent_hooks.is_some_and(|spent| spent.contains(&once_key(hook))) {
            return Step::omitted(hook, Omission::Disabled, Some("it runs once, and has run".into()));
        }
        // Only a guard on a tool call is run again, since the host shows it too little.
        let is_tool_guard = hook.event.event.is_before_tool() && !hook.is_async;
        if !is_tool_guard && hook.command().is_some() && self.circumstances.run_by_host.contains(&hook.source.path) {
            return Step::omitted(hook, Omission::Duplicate, None);
        }
        match self.matching(hook) {
            Ok(parts) => Step { parts, ..self.matched_step(hook) },
            // It may match, so it counts wherever a match would have let it run.
            Err(omission @ (Omission::Undecided | Omission::NeverStarted)) => match self.matched_step(hook) {
                step if step.runs() => Step::omitted(hook, omission, None),
                step => step,
            },
            Err(omission) => Step::omitted(hook, omission, None),
        }
    }

    /// A hook that may only refuse has nothing to do unless the call waits for it.
    fn is_selected(&self, hook: &Hook) -> bool {
        if self.config.request().only_refuses(&hook.source) {
            return hook.event.event.is_guarded_by_all() && !hook.is_async;
        }
        self.loaded.is_selected
    }

    fn matching(&self, hook: &Hook) -> Result<Vec<usize>, Omission> {
        let filter = Filter {
            event: self.query.event.map_or(hook.event, |event| hook.event_on(event)),
            matcher: &hook.selector.matcher,
            condition: hook.condition(),
            folder: &hook.source.folder,
        };
        if hook.source.trust == Trust::Given || self.circumstances.active.is_none() {
            return self.subjects.matching(filter);
        }
        let time_left = self.time_for_unapproved.get();
        if time_left.is_zero() && !matches!(self.config.hook_approval(self.loaded, hook), ApprovalState::Approved) {
            return Ok(Vec::new());
        }
        let started = Instant::now();
        let matched = self.subjects.matching(filter);
        self.time_for_unapproved.set(time_left.saturating_sub(started.elapsed()));
        matched
    }

    /// Whether a hook that matches the call can run.
    fn matched_step<'a>(&self, hook: &'a Hook) -> Step<'a> {
        let omitted = |omission, detail| Step::omitted(hook, omission, detail);
        if hook.source.trust == Trust::Refused {
            let why = format!("{} never runs a project's hooks", hook.dialect().title);
            return omitted(Omission::DeadInItsAgent, Some(why));
        }
        if self.is_skipped_in_plan_mode(hook.event) {
            return omitted(Omission::PlanMode, None);
        }
        let approval = self.config.hook_approval(self.loaded, hook);
        if self.config.runs_only_approved && matches!(approval, ApprovalState::Untrusted) {
            return omitted(Omission::NotSelected, None);
        }
        match (self.config.why_unrunnable(hook), approval) {
            (_, ApprovalState::Skipped) => omitted(Omission::SkippedByUser, None),
            (Some(_), _) if self.config.is_skipped_unrunnable(hook) => omitted(Omission::SkippedByUser, None),
            (Some(why), _) => omitted(Omission::CannotRun, Some(why)),
            (None, _) if hook.is_unsupported() => omitted(Omission::DeadInItsAgent, None),
            (None, ApprovalState::Untrusted) => omitted(Omission::Unapproved, None),
            (None, ApprovalState::Changed(file)) => omitted(Omission::Changed, Some(file)),
            (None, ApprovalState::Approved) => Step { hook, omission: None, detail: None, parts: Vec::new() },
        }
    }

    fn is_skipped_in_plan_mode(&self, event: &EventSpec) -> bool {
        self.query.plan_mode && self.loaded.dialect.schedule.skips_tool_events_in_plan_mode && event.matches_tools()
    }

    fn would_have_guarded(&self, guard: &Guard, lost: &LostApproval) -> bool {
        let dialect = self.loaded.dialect;
        // The engine tests a lost rule with the other rules, so only `list` and `status` get it here.
        let Some(event) = dialect.event_named(&guard.event) else { return self.query.fields.is_none() };
        let is_for_event = match self.query.event {
            Some(fired) => event.event == fired,
            None => self.query.tool.is_none() || agent::is_tool_event(event.event),
        };
        if !is_for_event || guard.is_async || !event.event.is_gate() || self.is_skipped_in_plan_mode(event) {
            return false;
        }
        let matcher = Matcher::of(guard.matcher.as_deref().unwrap_or_default(), |text| (dialect.matcher)(text, event));
        let condition = guard.condition.as_deref().filter(|rule| !rule.trim().is_empty());
        let matched = self.subjects.matching(Filter { event, matcher: &matcher, condition, folder: &lost.folder });
        matches!(matched, Ok(_) | Err(Omission::Undecided | Omission::NeverStarted))
    }
}
