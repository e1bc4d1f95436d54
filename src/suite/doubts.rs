//! Runs that prove nothing, even when the decision is the expected one.

use crate::document::Impact;
use crate::engine::{Firing, Trace};
use crate::lint;
use crate::load::Config;
use crate::model::{RunCode, Verdict};

pub fn doubts(config: &Config, Firing { decision, traces, .. }: &Firing) -> Vec<String> {
    let mut doubts: Vec<String> = traces.iter().filter_map(|trace| never_judged(config, trace)).collect();
    doubts.dedup();
    let is_about_trust = |code: &str| [RunCode::Untrusted, RunCode::Changed].iter().any(|c| c.to_string() == code);
    if decision.notices.iter().any(|notice| is_about_trust(&notice.code)) {
        doubts.push("a hook was not tried, since it is not approved; pass --trust-project".into());
    }
    if decision.decision < Verdict::Ask && config.noticed().any(|finding| finding.impact == Impact::Lost) {
        doubts.push("the call went ahead while some hooks did not load".into());
    }
    doubts
}

/// An interpreter that cannot find its script exits 2, which looks like a deny.
fn never_judged(config: &Config, Trace { hook, outcome, .. }: &Trace) -> Option<String> {
    let outcome = outcome.as_ref().filter(|outcome| outcome.exit_code() != Some(0))?;
    let why = lint::broken_command(config, hook).map(|finding| format!(": {}", finding.message));
    (why.is_some() || outcome.never_started())
        .then(|| format!("{} could not start{}", hook.label(), why.unwrap_or_default()))
}
