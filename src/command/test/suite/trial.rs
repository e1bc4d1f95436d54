//! One payload, put to the hooks by `test`.

use crate::base::model::{Decision, Event, Project, Verdict};
use crate::contract::Call;
use crate::contract::host::Host;
use crate::run::engine::{Firing, LeftOut, Trace};
use crate::run::load::Config;

pub struct Trial<'a> {
    /// The agent that `--host` names.
    pub host: Option<&'static Host>,
    /// The hooks that hookrun runs.
    pub through_hookrun: Round<'a>,
    /// The hooks that the host runs by itself.
    pub hosts_own: Option<Round<'a>>,
    /// What the caller or the host acts on.
    pub decision: Decision,
}

/// One decision of the engine, with the hooks that it was made from.
pub struct Round<'a> {
    pub config: &'a Config<'a>,
    pub firing: Firing<'a>,
}

impl<'a> Trial<'a> {
    pub fn new(host: Option<&'static Host>, through_hookrun: Round<'a>, hosts_own: Option<Round<'a>>) -> Self {
        let mut decision = through_hookrun.firing.decision.clone();
        if let Some(own) = &hosts_own {
            decision = join(own.firing.decision.clone(), decision);
        }
        Self { host, through_hookrun, hosts_own, decision }
    }

    pub fn call(&self) -> &Call {
        &self.through_hookrun.firing.call
    }

    pub fn project(&self) -> &Project {
        &self.through_hookrun.config.project
    }

    pub fn rounds(&self) -> impl Iterator<Item = &Round<'a>> {
        self.hosts_own.iter().chain([&self.through_hookrun])
    }

    pub fn traces(&self) -> impl Iterator<Item = &Trace<'a>> {
        self.rounds().flat_map(|round| &round.firing.traces)
    }

    /// hookrun's own registration is not among them: the trial stands in for it.
    pub fn left_out(&self) -> impl Iterator<Item = &LeftOut<'a>> {
        self.rounds().flat_map(|round| &round.firing.left_out).filter(|left_out| !left_out.hook.is_registration())
    }
}

/// A host runs hookrun as one more of its hooks, and acts on the strictest answer.
fn join(own: Decision, hookruns: Decision) -> Decision {
    let is_halted_stop = Event(own.event).is_stop() && (own.halt.is_some() || hookruns.halt.is_some());
    let verdict = if is_halted_stop { Verdict::None } else { own.decision.max(hookruns.decision) };
    let mut reasons = Vec::new();
    for decision in [&own, &hookruns] {
        if decision.decision == verdict {
            reasons.extend(decision.reason.clone());
        }
    }
    let rewrite = hookruns.updated_input.clone().or(own.updated_input.clone());
    let with_result = if hookruns.updated_result.is_some() { &hookruns } else { &own };
    let updated_result = with_result.updated_result.clone();
    let updated_result_text = with_result.updated_result_text.clone();

    let mut lists = own;
    lists.append(hookruns);
    Decision {
        decision: verdict,
        reason: if reasons.is_empty() { None } else { Some(reasons.join("\n")) },
        updated_input: if verdict == Verdict::Deny { None } else { rewrite },
        updated_result,
        updated_result_text,
        ..lists
    }
}
