//! A guard of shell commands on an event that comes when the command has run.
//!
//! A block there is rightly used for feedback, so every sign must agree before this warns.

use super::{Body, Inspection, Judged, LintReport, wording};
use crate::base::model::{Code, Event};
use crate::tool::Kind;

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    let (hook, dialect) = (inspection.hook, inspection.dialect());
    if hook.event.event != Event::POST_TOOL_USE || !is_only_for_the_shell(inspection) || inspection.has_unseen_code {
        return;
    }
    if inspection.ignores_stdin() || !inspection.bodies.iter().copied().all(knows_only_the_call) {
        return;
    }
    let Some(earlier) = dialect.spec_for(Event::PRE_TOOL_USE) else { return };
    for Judged { body, ending, .. } in inspection.blocking() {
        if wording::announces_a_block(&ending.said) && !wording::ABOUT_A_RESULT.is_match(&ending.said) {
            let message = format!("this says that it blocks, and {} comes after the command has run", hook.event.name);
            let help = format!("To stop the command, move the hook to {}", earlier.name);
            report
                .warn(body, Code::NoBlock, &ending.span, message, help)
                .costs("The command runs, and the model is only told afterwards");
            return;
        }
    }
}

fn is_only_for_the_shell(inspection: &Inspection) -> bool {
    let is_matched = |kind| inspection.dialect().tools.of_kind(kind).is_some_and(|tool| inspection.matches(tool));
    inspection.hook.event.matches_tools()
        && is_matched(Kind::Shell)
        && ![Kind::Write, Kind::Edit, Kind::Patch].into_iter().any(is_matched)
}

/// Whether it runs no program, looks at no result, and cannot tell one event from another.
fn knows_only_the_call(body: &Body) -> bool {
    let mut keys = body.facts().keys.iter().flat_map(|read| &read.path);
    let reads_more =
        keys.any(|key| wording::are_synonyms(key, "tool_response") || wording::folded(key).contains("event"));
    !reads_more && !body.facts().reads_unknown_keys && !body.facts().uses_the_machine && !body.has_arguments
}
