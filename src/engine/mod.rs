//! Plans a call, runs its hooks and folds their answers. It asks each dialect for its rules, never for its name.

mod fold;
mod job;
pub mod payload;
pub mod plan;
mod schedule;
mod tool;

use crate::caller::Caller;
use crate::contract::{Call, Hook};
use crate::document::Impact;
use crate::history::{Destinations, Entry};
use crate::json::{Object, Wire};
use crate::load::Config;
use crate::model::{Answer, Decision, Environment, Error, ErrorCode, Event, Outcome};
use crate::process::Runner;
use crate::tool::Part;
use fold::Fold;

pub use tool::{Consent, ToolRun};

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
    /// Keep what each hook received and printed.
    pub traces: bool,
    /// Hooks get sockets as their streams, as some agents give them.
    pub sockets: bool,
}

pub struct Engine<'a> {
    pub config: &'a Config<'a>,
    pub runner: &'a Runner,
    pub caller: Caller,
    pub options: Options,
    pub history: Destinations,
    /// The value of `HOOKRUN_DEPTH` for the hooks.
    pub depth: u32,
}

pub struct Firing<'a> {
    /// The call as the caller made it.
    pub call: Call,
    pub decision: Decision,
    pub traces: Vec<Trace<'a>>,
    /// The hooks of this event that did not match. Only with `Options::traces`.
    pub left_out: Vec<LeftOut<'a>>,
}

pub struct LeftOut<'a> {
    pub hook: &'a Hook,
    pub why: LeftOutBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeftOutBy {
    Matcher,
    /// Its `if` rule.
    Condition,
    Other(crate::model::Status),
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

/// The depth of the hooks that this process would start.
pub fn next_depth(environment: &Environment) -> Result<u32, Error> {
    match environment.text(DEPTH_VARIABLE).and_then(|depth| depth.trim().parse().ok()).unwrap_or(0_u64) {
        depth if depth < DEEPEST.into() => Ok(depth as u32 + 1),
        depth => Err(ErrorCode::Depth.because(format!(
            "{DEPTH_VARIABLE} is {depth}: hooks have started hookrun {DEEPEST} levels deep, which is the limit"
        ))),
    }
}

impl<'a> Engine<'a> {
    /// The one way from a payload to a decision.
    pub fn decide(&self, event: Event, payload: Object) -> Result<Firing<'a>, Error> {
        let call = payload::call(&self.caller, event, payload, &self.config.project.start)?;
        let mut firing = self.fire(&call);
        self.record(&call, &mut firing.decision);
        Ok(firing)
    }

    fn record(&self, call: &Call, decision: &mut Decision) {
        self.history.write(&Entry { host: self.caller.host, project: &self.config.project, call }, decision);
    }

    fn fire(&self, call: &Call) -> Firing<'a> {
        let mut fold = Fold::new(self.config, call, self.options);
        if self.options.bare {
            return fold.finish(call);
        }
        fold.decision.notices = self.config.notices();
        for finding in self.config.noticed().filter(|finding| finding.impact == Impact::Lost) {
            fold.unjudged(finding.notice().message);
        }
        self.config.store_notice.iter().for_each(|notice| fold.unjudged(notice.message.clone()));
        for loaded in self.config.selected() {
            self.run_dialect(loaded, &mut fold);
        }
        fold.finish(call)
    }

    fn is_plan_mode(&self, call: &Call) -> bool {
        self.options.plan_mode || (self.caller.plan_mode_counts && call.text("permission_mode") == "plan")
    }
}
