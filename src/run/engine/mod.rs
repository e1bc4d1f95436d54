//! Plans a call, runs its hooks and folds their answers. It asks each dialect for its rules, never for its name.
//!
//! `Engine::decide` is the one way from a payload to a decision. For each dialect, `plan` picks the hooks, `schedule`
//! runs them, and `fold` adds their answers to the decision.

mod blind_spots;
mod exports;
mod fold;
mod job;
mod judge;
mod omission;
pub mod payload;
mod permissions;
pub mod plan;
mod refusers;
mod rules;
mod schedule;
mod session;
mod setup;
mod tool;
mod twins;

use std::time::{Duration, Instant};

use exports::Exports;
use fold::Fold;
use job::Origin;
pub use omission::Omission;
use plan::Circumstances;
pub use session::Session;
use session::Skills;
pub use tool::{ToolConsent, ToolRun};

use crate::base::document::Impact;
use crate::base::json::{Object, Wire};
use crate::base::model::{Answer, Code, Decision, Environment, Error, ErrorCode, Event, Outcome};
use crate::contract::{Call, Hook};
use crate::process::Runner;
use crate::run::caller::Caller;
use crate::run::history::{DecidedCall, Destinations};
use crate::run::load::Config;
use crate::tool::Part;

/// A hook that starts an agent, whose hook starts an agent, ends here.
const DEEPEST: u32 = 4;
const DEPTH_VARIABLE: &str = "HOOKRUN_DEPTH";

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub fail_closed: bool,
    pub plan_mode: bool,
    pub bare: bool,
    pub no_rewrite: bool,
    pub sandbox: bool,
    /// Nobody can be asked, so an `ask` rule would forbid its calls for good. Only the deny rules vote.
    pub cannot_ask: bool,
    /// Keep what each hook received and printed, and which hooks were left out.
    pub traces: bool,
    /// Hooks get sockets as their streams, as some agents give them.
    pub sockets: bool,
    /// Leave out the guards that hookrun adds to those that the hooks' own agent would run.
    pub as_own_agent: bool,
}

pub struct Engine<'a> {
    pub config: &'a Config<'a>,
    /// The files that the host runs by itself, where a hook here may have a twin.
    pub hosts_own: Option<&'a Config<'a>>,
    pub runner: &'a Runner,
    pub caller: Caller,
    pub options: Options,
    pub history: Destinations,
    pub session: Option<Session>,
    /// The value of `HOOKRUN_DEPTH` for the hooks.
    pub depth: u32,
}

/// A decision, and how it came about.
pub struct Firing<'a> {
    /// The call before any hook rewrote it.
    pub call: Call,
    pub decision: Decision,
    /// Only with `Options::traces`.
    pub traces: Vec<Trace<'a>>,
    /// The hooks of this event that did not match. Only with `Options::traces`.
    pub left_out: Vec<LeftOut<'a>>,
}

/// One run of one hook.
pub struct Trace<'a> {
    pub hook: &'a Hook,
    pub part: Option<Part>,
    pub payload: Wire,
    /// `None` for a hook that was started and not waited for.
    pub outcome: Option<Outcome>,
    pub answer: Answer,
}

pub struct LeftOut<'a> {
    pub hook: &'a Hook,
    pub why: Omission,
}

/// What all the hooks of one call share.
struct CallState<'s> {
    circumstances: Circumstances<'s>,
    exports: Exports,
    /// From the first hook to the deadline.
    time_for_all: Duration,
}

/// The depth of the hooks that this process would start.
pub fn next_depth(environment: &Environment) -> Result<u32, Error> {
    let depth: u64 = environment.text(DEPTH_VARIABLE).and_then(|depth| depth.trim().parse().ok()).unwrap_or(0);
    if depth >= DEEPEST.into() {
        let message = format!(
            "{DEPTH_VARIABLE} is {depth}: hooks have started hookrun {DEEPEST} levels deep, which is the limit"
        );
        return Err(ErrorCode::Depth.because(message));
    }
    Ok(depth as u32 + 1)
}

impl<'a> Engine<'a> {
    /// The one way from a payload to a decision.
    pub fn decide(&self, event: Event, payload: Object) -> Result<Firing<'a>, Error> {
        let mut firing = self.fire(self.call(event, payload)?);
        self.record(&firing.call, &mut firing.decision);
        Ok(firing)
    }

    fn call(&self, event: Event, payload: Object) -> Result<Call, Error> {
        payload::call(&self.caller, event, payload, &self.config.project, self.config.environment)
    }

    fn record(&self, call: &Call, decision: &mut Decision) {
        self.history.write(&DecidedCall::of(call, self.caller.host, &self.config.project), decision);
    }

    fn fire(&self, mut call: Call) -> Firing<'a> {
        let Some(session) = &self.session else { return self.run_hooks(call, Some(Skills::default())) };
        let mut earlier = Decision::new(call.event);
        let skills = session.before_hooks(&mut call, &self.config.project, &mut earlier);
        let mut firing = self.run_hooks(call, skills);
        session.after_hooks(&firing.call, &self.config.project, earlier, &mut firing.decision);
        firing
    }

    /// `skills` is `None` if the session cannot say which are in use.
    fn run_hooks(&self, call: Call, skills: Option<Skills>) -> Firing<'a> {
        let mut fold = Fold::new(call, self.options);
        if self.options.bare {
            return fold.finish();
        }
        self.report_loading_faults(&mut fold);
        self.report_unread_rules(&mut fold);
        if skills.is_none()
            && self.config.has_skill_hooks()
            && let Some(notice) = self.session.as_ref().and_then(Session::lost_skills_notice)
        {
            fold.omit(Omission::OutOfReach, notice);
        }
        let skills = skills.unwrap_or_default();
        let active = skills.active(&fold.call);
        let circumstances = Circumstances {
            active: Some(&active),
            spent_hooks: Some(&skills.spent_hooks),
            deadline: self.runner.deadline,
            as_own_agent: self.options.as_own_agent,
            run_by_host: &self.caller.runs_files,
        };
        let exports = Exports::new(self.session.as_ref(), self.config.environment);
        let time_left = self.runner.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let state = CallState { circumstances, exports, time_for_all: time_left.unwrap_or_default() };
        self.find_readings(&mut fold);
        self.apply_permission_rules(&mut fold);
        self.run_dialects(&state, &mut fold);
        if fold.updated_input().is_some() {
            self.apply_permission_rules(&mut fold);
        }
        self.guard_the_setup(&mut fold);
        self.withdraw_allow_against_rules(&mut fold);
        self.report_blind_spots(&mut fold);
        if let Some(session) = &self.session {
            session.spend(fold.once_hooks_done());
        }
        fold.finish()
    }

    /// Each dialect whose hooks may run, in the call's project and then in the one where hookrun was started.
    fn origins(&self) -> impl Iterator<Item = Origin<'a>> + use<'a> {
        self.config
            .with_start_project()
            .flat_map(|config| config.running().map(move |loaded| Origin { config, loaded }))
    }

    fn report_loading_faults(&self, fold: &mut Fold) {
        // Another agent's malformed file is told of only where it denies, or where someone is testing.
        let is_told = self.options.fail_closed || self.options.traces;
        for file in self.config.running().flat_map(|loaded| &loaded.files) {
            for finding in self.config.noticed_in(file) {
                match (finding.impact, finding.code) {
                    (Impact::Lost, Code::Unreadable) => fold.omit(Omission::OutOfReach, finding.notice()),
                    _ if !is_told && self.config.request().only_refuses(&file.source) => {}
                    (Impact::Lost, _) => fold.omit(Omission::Failed, finding.notice()),
                    _ => fold.notice(finding.notice()),
                }
            }
        }
        // Each hook that matches is then unapproved, and counts as that.
        if let Some(notice) = &self.config.store_notice {
            fold.omit(Omission::Failed, notice.clone());
        }
        for config in self.config.with_start_project() {
            if let Some(notice) = config.policy_fault_notice() {
                fold.omit(Omission::CannotRun, notice);
            }
            if fold.call.event.is_before_tool() {
                fold.omit_lost(config, &config.lost_from_policy(), &[]);
            }
        }
    }

    /// A host still runs commands in its plan mode.
    fn is_plan_mode(&self, call: &Call) -> bool {
        self.options.plan_mode || (self.caller.host.is_none() && call.text("permission_mode") == "plan")
    }
}

#[cfg(test)]
mod tests;
