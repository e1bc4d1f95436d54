//! An error that `validate` finds in a guard that the host would run is a gap.

use super::gap::Gaps;
use super::{GapCode, Situation};
use crate::base::document::{Finding, Impact};
use crate::base::model::{Code, Error, Severity};
use crate::command::validate::lint;
use crate::contract::Hook;
use crate::contract::host::Host;
use crate::run::load::{Config, DialectFiles, LoadScope, Request};
use crate::run::policy::PolicyOwner;

type IsRun<'a> = &'a dyn Fn(&Hook) -> bool;

/// Gives how many guards have such an error.
pub(super) fn check(host: &Host, situation: &Situation, is_run: IsRun, gaps: &mut Gaps) -> Result<usize, Error> {
    let mut request = situation.request_of(&["fire".to_owned()])?;
    request.dialects.extend(host.dialect);
    let mut config = Config::load(Request { trust_project: true, scope: LoadScope::Thorough, ..request })?;
    let mut errors = config.stray_files();
    for file in config.dialects.iter_mut().flat_map(|loaded| &mut loaded.files) {
        file.hooks.retain(|hook| hook.event.event.is_gate_or_stop() && is_run(hook));
        file.findings.retain(|finding| file.hooks.iter().any(|guard| is_at(finding, guard)));
    }
    errors.extend(lint::review_only(&config, &|_| true).findings);
    let is_gap = |finding: &Finding| {
        // When only the repository is checked, the home folder is the policy's path.
        let is_the_machines =
            finding.code == Code::MissingProgram || finding.message.contains(PolicyOwner::PROJECT_FILE);
        // What an agent or hookrun drops on loading has a gap of its own.
        let is_dropped = finding.loss.is_some() || finding.impact == Impact::Lost;
        finding.severity == Severity::Error && !is_dropped && (situation.has_approvals || !is_the_machines)
    };
    errors.retain(is_gap);
    let is_dead = |guard: &&Hook| {
        errors.iter().any(|error| is_at(error, guard)) || lint::review_hook(&config, guard).findings.iter().any(is_gap)
    };
    let guards = config.dialects.iter().flat_map(DialectFiles::hooks);
    let dead = if errors.is_empty() { 0 } else { guards.filter(is_dead).count() };
    for error in lint::repeats::folded(errors) {
        let message = format!("{}:{}: {}", situation.show(&error.document.path), error.line(), error.message);
        gaps.add(GapCode::Unsupported, message, "Run `hookrun validate`");
    }
    Ok(dead)
}

fn is_at(finding: &Finding, hook: &Hook) -> bool {
    let start = finding.span.start;
    (hook.span.contains(&start) || hook.selector.span.contains(&start)) && finding.document.path == hook.path()
}
