//! Answers that the agent drops, that nobody reads, or that do more than their author meant.

use super::{Body, EndingForm, Inspection, Judged, LintReport, ScriptEnding, blocks, wording};
use crate::agent;
use crate::base::json::Object;
use crate::base::model::{Answer, Code, Ending, Event, Outcome, Verdict};
use crate::command::validate::lint::body::has_letter;
use crate::command::validate::lint::script::printed::EVENT_KEY;
use crate::contract::{Call, Field, Run};
use crate::shell::{Runs, is_shell};

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    if inspection.hook.is_async {
        return async_guard(inspection, report);
    }
    let is_json = |judged: &&Judged| matches!(judged.ending.form, EndingForm::Json | EndingForm::JsonOnStderr);
    for judged in inspection.judged.iter().filter(is_json) {
        dropped_answer(inspection, judged, report);
    }
    unread_text(inspection, report);
    allows_everything(inspection, report);
    login_shell(inspection, report);
    if inspection.hook.event.event.is_stop() {
        endless_stop(inspection, report);
    }
}

fn dropped_answer(inspection: &Inspection, judged: &Judged, report: &mut LintReport) {
    let Judged { body, ending, .. } = judged;
    let is_refusal = ending.is_refusal();
    let code = if is_refusal { Code::NoBlock } else { Code::DroppedAnswer };
    let help = match (&judged.answer.fault, ending.form) {
        _ if blocks(&judged.answer) => return report.excuse(body, code, &ending.span),
        // Where the hook can block, this is the reason for that, or a line of its log.
        (_, EndingForm::JsonOnStderr) if is_refusal && ending.exit == 0 && !inspection.can_block() => {
            "Print it on stdout".to_owned()
        }
        (Some(fault), EndingForm::Json) if ending.exit == 0 => format!("By its rules, the hook {}", fault.what),
        _ => return report.excuse(body, code, &ending.span),
    };
    // An answer that says nothing loses nothing by the text around it.
    let alone = inspection.decode(0, &ending.said, "", None);
    if !is_refusal && alone.fault.is_none() && !reaches_anyone(&alone) && alone.input.is_none() {
        return;
    }
    let has_other_ways = inspection.can_block() || inspection.may_answer_otherwise();
    let is_one_of_several = !body.unit.is_in_config && serves_others(inspection, body, ending);
    if is_one_of_several && (has_other_ways || !is_refusal || !inspection.hook.event.event.is_gate()) {
        return;
    }
    let message = format!("{} does not act on this answer to {}", inspection.title(), inspection.hook.event.name);
    let cost = if is_refusal { "The agent goes ahead" } else { "The answer has no effect" };
    let finding = report.add(body, code, &ending.span, message, help).costs(cost);
    if !is_refusal || (has_other_ways && !body.unit.is_in_config) {
        finding.warning();
    }
}

/// Whether a script seems to hold answers for other agents or other events, of which this may be one.
fn serves_others(inspection: &Inspection, body: &Body, ending: &ScriptEnding) -> bool {
    let own = inspection.dialect();
    let mut others = agent::DIALECTS.iter().filter(|other| **other != own && **other != agent::FALLBACK);
    let names_another_agent =
        others.any(|other| body.analysis().mentions(other.title.split(' ').next().unwrap_or_default()));
    let event = format!("\"{}\"", inspection.hook.event.name);
    let is_for_another_event = ending.said.contains(EVENT_KEY)
        && !ending.said.contains(&event)
        && body.endings().known.iter().any(|other| other.said.contains(&event));
    let reads_the_event =
        body.facts().keys.iter().flat_map(|read| &read.path).any(|key| wording::folded(key).contains("event"));
    let chooses_by_argument = body.has_arguments && !ending.said.contains(&event) && ending.runs != Runs::Always;
    names_another_agent || is_for_another_event || reads_the_event || chooses_by_argument
}

fn reaches_anyone(answer: &Answer) -> bool {
    answer.context.is_some() || answer.message.is_some() || answer.feedback.is_some() || answer.verdict != Verdict::None
}

/// Reports the first text of a hook that is meant for a reader and has none.
fn unread_text(inspection: &Inspection, report: &mut LintReport) {
    // An agent may put such text to a use of its own, such as guiding the summary.
    if matches!(inspection.hook.event.event, Event::PRE_COMPACT | Event::POST_COMPACT) {
        return;
    }
    let texts = inspection.judged.iter().filter(|judged| judged.ending.form == EndingForm::Text);
    let only_prints = !inspection.may_answer_otherwise()
        && !inspection.uses_the_machine()
        && inspection.judged.iter().all(|judged| judged.ending.form == EndingForm::Text);
    let (title, event) = (inspection.title(), inspection.hook.event.name);
    let mut unread = None;
    for Judged { body, ending, answer } in texts {
        if ending.exit == 0 && reaches_anyone(answer) {
            report.excuse(body, Code::UnreadText, &ending.span);
        } else if !wording::is_sentence(&ending.said) || ending.handles_failure {
            continue;
        } else if is_lost_reason(inspection, ending) {
            let message = format!("with exit {}, {title} takes the reason from stderr", ending.exit);
            let finding = report.warn(body, Code::UnreadText, &ending.span, message, "Print this on stderr");
            finding.costs("The model is not told why it was blocked");
            return;
        } else if ending.exit == 0 && (only_prints || wording::is_advice(&ending.said)) {
            unread = unread.or(Some((body, ending)));
        }
    }
    let Some((body, ending)) = unread else { return };
    if !body.unit.is_in_config && serves_others(inspection, body, ending) {
        return;
    }
    let message = format!("{title} does not pass on plain text that a {event} hook prints");
    let advice = inspection.dialect().how_to_be_heard(&Run::of(inspection.hook, &Outcome::new(Ending::Exited(0))));
    let help = advice.unwrap_or("Write it to a log, or move the hook to an event whose output is read".into());
    report.warn(body, Code::UnreadText, &ending.span, message, help).costs("The model never reads it");
}

/// Whether a block comes with its reason on stdout, where the agent does not look for one.
fn is_lost_reason(inspection: &Inspection, ending: &ScriptEnding) -> bool {
    if ending.exit == 0 || ending.writes_stderr {
        return false;
    }
    let reason_of = |answer: Answer| answer.reason.or(answer.feedback).unwrap_or_default();
    let is_read_from_stderr = reason_of(inspection.decode(ending.exit, "", "why", None)).contains("why");
    is_read_from_stderr && !reason_of(inspection.decode(ending.exit, "why", "", None)).contains("why")
}

fn allows_everything(inspection: &Inspection, report: &mut LintReport) {
    let matches_every_tool = inspection.hook.selector.matcher.test("any_tool") == Ok(true);
    // A hook for chosen tools that never refuses is there to approve them.
    if !inspection.is_guard() && (!matches_every_tool || inspection.hook.condition().is_some()) {
        return;
    }
    let has_no_opinion = |Judged { ending, answer, .. }: &Judged| {
        ending.form == EndingForm::Json && !ending.handles_failure && answer.verdict == Verdict::None
    };
    // A guard that asks about all but some calls has chosen the ones that need no prompt.
    let asks = |judged: &Judged| judged.answer.verdict == Verdict::Ask && wording::asks_unless(judged.body.text());
    if inspection.judged.iter().any(|judged| has_no_opinion(judged) || asks(judged)) {
        return;
    }
    for Judged { body, ending, answer } in &inspection.judged {
        let is_the_rest = ending.runs != Runs::Sometimes && !body.endings().has_silent_exit;
        if answer.verdict == Verdict::Allow && is_the_rest && answer.input.is_none() && body.always_runs() {
            let message = "every call that the hook does not stop is answered with `allow`";
            report
                .warn(body, Code::AllowsEverything, &ending.span, message, "Print nothing to have no opinion")
                .costs("Those calls skip every permission prompt");
        }
    }
}

fn login_shell(inspection: &Inspection, report: &mut LintReport) {
    let answers_with_json = inspection.judged.iter().any(|judged| judged.ending.form == EndingForm::Json);
    let may_do_so = inspection.bodies.iter().any(|body| body.answers && body.endings().has_unknown_answer);
    if !answers_with_json && !may_do_so {
        return;
    }
    let is_login_option = |option: &str| option == "--login" || has_letter(option, 'l');
    for body in inspection.bodies.iter().filter(|body| body.answers && is_shell(&body.unit.runner)) {
        let Some(start) = &body.started_by else { continue };
        let is_given_a_shell = is_shell(start.step.command.name());
        let shebang = body.unit.file.as_ref().and_then(|file| file.shebang.as_deref()).unwrap_or_default();
        let (holder, span) = match start.shell_options().iter().find(|word| is_login_option(&word.text)) {
            Some(option) => (&*start.parent, option.span.clone()),
            None if !is_given_a_shell && shebang.split(' ').any(is_login_option) => (*body, 0..shebang.len() + 2),
            None => continue,
        };
        let message = "a login shell runs the user's profile, which may print before the hook's JSON";
        let help = "Remove the `l` option, and set what the script needs in it";
        report
            .warn(holder, Code::LoginShell, &span, message, help)
            .costs("Where a profile prints anything, the answer is dropped");
    }
}

fn async_guard(inspection: &Inspection, report: &mut LintReport) {
    let hook = inspection.hook;
    let matcher = &hook.selector.matcher;
    let refuses = |judged: &Judged| blocks(&judged.answer) || judged.ending.is_refusal();
    let is_for_chosen_calls =
        hook.event.event.is_before_tool() && matcher.problem().is_none() && matcher.test("any_tool") == Ok(false);
    let may_be_a_guard = inspection.judged.iter().any(refuses) || is_for_chosen_calls;
    if hook.event.can_block() && hook.has_field(Field::Async) && may_be_a_guard {
        let message = format!("an async hook cannot block {}", hook.event.name);
        let help = "Remove `async`, if it is a guard";
        report
            .push_warning(hook.finding(Code::AsyncGuard, hook.span_of(Field::Async), message, help))
            .costs("The agent goes on without its answer");
    }
}

fn endless_stop(inspection: &Inspection, report: &mut LintReport) {
    let fields = Object::default().with("stop_hook_active", true).with("loop_count", 1_000_000);
    let call = Call::new(inspection.hook.event.event, fields, None);
    let may_end_early = |body: &Body| {
        body.stops_on_failure() || body.endings().has_early_exit || body.text().contains("stop_hook_active")
    };
    if inspection.has_unseen_code || inspection.bodies.iter().copied().any(may_end_early) {
        return;
    }
    for Judged { body, ending, .. } in &inspection.judged {
        let is_certain = ending.form != EndingForm::Text && ending.runs == Runs::Always && body.always_runs();
        let is_last_word = body.started_by.is_none() || inspection.bodies[0].commands().len() == 1;
        if is_certain && is_last_word && inspection.judge(body, ending, Some(&call)).verdict == Verdict::Deny {
            let help = "Exit 0 when the payload's `stop_hook_active` is true, or when the work is done";
            report
                .warn(body, Code::EndlessStop, &ending.span, "the hook blocks every stop", help)
                .costs("The agent is sent back to work again and again");
            return;
        }
    }
}
