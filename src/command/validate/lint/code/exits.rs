//! Exit codes that do not block, and codes that block and are lost on their way to the agent.

use super::{Body, EndingForm, Inspection, Judged, LintReport, blocks, wording};
use crate::base::model::{Code, Span};
use crate::command::validate::lint::script::facts::{ExitLoss, StdinSource};
use crate::shell::{Join, Runs, SimpleCommand, program_name};

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    let event = inspection.hook.event.event;
    if inspection.hook.is_async || !event.is_gate_or_stop() {
        return;
    }
    if inspection.can_block() {
        lost_exit(inspection, report);
    } else {
        harmless_exit(inspection, report);
        announced_block(inspection, report);
    }
}

fn harmless_exit(inspection: &Inspection, report: &mut LintReport) {
    let is_candidate = |judged: &&Judged| {
        judged.ending.form == EndingForm::Exit && !judged.ending.handles_failure && judged.body.answers
    };
    let judges_calls = inspection.hook.event.event.is_gate() && !inspection.ignores_stdin();
    let is_plainly_meant = |judged: &&Judged| {
        judged.ending.exit == 2 || judged.ending.is_refusal() || (judges_calls && is_a_verdict(inspection, judged))
    };
    let Some(judged) = inspection.judged.iter().rev().filter(is_candidate).max_by_key(is_plainly_meant) else { return };
    let (body, ending) = (judged.body, judged.ending);
    let (dialect, event) = (inspection.dialect(), inspection.hook.event);
    let is_meant = is_plainly_meant(&judged);
    if inspection.may_answer_otherwise() && !ending.is_refusal() {
        return;
    }
    let may_be_own_trouble =
        wording::may_report_a_system_denial(&ending.said) && follows_a_failed_program(body, &ending.span);
    if may_be_own_trouble && inspection.ignores_stdin() {
        return;
    }
    let may_be_a_verdict =
        (event.event.is_gate() && body.unit.is_in_config) || (judges_calls && ending.runs != Runs::Always);
    let may_be_meant = may_be_a_verdict && !wording::OWN_FAILURE.is_match(&ending.said);
    if !is_meant && !may_be_meant {
        return;
    }
    let lacks_a_reason = blocks(&inspection.decode(ending.exit, &ending.stdout, "a reason", None));
    let how = if lacks_a_reason { " with nothing on stderr" } else { "" };
    let message = format!("exit {}{how} does not block under {}", ending.exit, dialect.title);
    let help = if event.can_block() {
        format!("To block, {}", (dialect.how_to_deny)(event.event))
    } else {
        format!("{} lets no hook block {}", dialect.title, event.name)
    };
    let finding = report.add(body, Code::NoBlock, &ending.span, message, help).costs("The agent goes ahead");
    if !is_meant || may_be_own_trouble || inspection.may_answer_otherwise() {
        finding.warning();
    }
}

/// Whether a gate takes an exit because of what the payload holds: `grep` has just searched that, or the hook has
/// nothing else to go by and nothing else to do. A warning, or a report of its own trouble, is no verdict.
fn is_a_verdict(inspection: &Inspection, Judged { body, ending, .. }: &Judged) -> bool {
    // A refusal often starts with "Error:", so here that word alone is no sign of the hook's own trouble.
    let said = ending.said.to_lowercase().replace("error", "");
    if ending.runs == Runs::Always || said.contains("warn") || wording::OWN_FAILURE.is_match(&said) {
        return false;
    }
    let commands = body.commands();
    let test = commands.iter().rposition(|command| command.span.end <= ending.span.start && !command.is_printer());
    let searches_the_payload = test.is_some_and(|index| {
        let is_a_search = commands[index].name().ends_with("grep") && commands[index].redirections.stdout.is_none();
        is_a_search && body.gets_payload && *body.input_of(index) != StdinSource::Other
    });
    let does_more = inspection.uses_the_machine() || inspection.judged.iter().any(|other| other.ending.exit == 0);
    searches_the_payload || (!does_more && body.facts().variables.is_empty())
}

/// Whether an exit is that of `program || { echo …; exit 1; }`, where the program is no mere test of a text.
fn follows_a_failed_program(body: &Body, exit: &Span) -> bool {
    const TESTS: [&str; 7] = ["", "[", "[[", "test", "grep", "egrep", "jq"];
    let before = body.commands().iter().filter(|command| !command.substituted && command.span.end <= exit.start);
    let failed = before.rev().find(|command| !command.is_printer());
    failed.is_some_and(|command| command.followed_by == Join::Or && !TESTS.contains(&command.name()))
}

/// A script that says that it blocks, and exits 0.
fn announced_block(inspection: &Inspection, report: &mut LintReport) {
    let (dialect, event) = (inspection.dialect(), inspection.hook.event);
    let has_other_answers = inspection.judged.iter().any(|judged| judged.ending.form != EndingForm::Text);
    if has_other_answers || inspection.may_answer_otherwise() || !event.can_block() {
        return;
    }
    for body in inspection.bodies.iter().filter(|body| body.answers) {
        let endings = &body.endings().spoken_successes;
        if let Some(ending) = endings.iter().find(|ending| wording::announces_a_block(&ending.said)) {
            let message = format!("this says that it blocks, and exit 0 does not block under {}", dialect.title);
            let help = format!("To block, {}", (dialect.how_to_deny)(event.event));
            report.add(body, Code::NoBlock, &ending.span, message, help).costs("The agent goes ahead");
        }
    }
}

const PASS_IT_ON: &str = "Let the guard be the last command, or pass its code on with `|| exit $?`";

fn lost_exit(inspection: &Inspection, report: &mut LintReport) {
    let mut losses = Vec::new();
    let mut is_any_kept = false;
    for Judged { body, ending, .. } in inspection.blocking() {
        if ending.form == EndingForm::Json && blocks(&inspection.decode(0, &ending.stdout, "", None)) {
            return;
        }
        if ending.form != EndingForm::Exit || ending.handles_failure || !(ending.exit == 2 || ending.is_refusal()) {
            continue;
        }
        let inside =
            body.facts().lost_exits.get(&ending.span).cloned().or_else(|| lost_in_subshell(body, &ending.span));
        match inside.map(|loss| (*body, loss)).or_else(|| lost_on_the_way(inspection, body)) {
            Some((wrapper, loss)) => losses.push((body, wrapper, loss)),
            None => is_any_kept = true,
        }
    }
    for (guard, wrapper, loss) in losses {
        let message = format!("{} throws away the exit code by which {} blocks", loss.how, guard.name);
        let finding = report.add(wrapper, Code::NoBlock, &loss.span, message, loss.help).costs("The agent goes ahead");
        // A program that is not there gives no answer of its own.
        let next = wrapper.commands().iter().find(|command| command.span == loss.span);
        let is_sure = next.is_some_and(|command| command.runs_code() && inspection.lacks(&command.innermost()[0].text));
        if is_any_kept || (inspection.may_answer_otherwise() && !is_sure) {
            finding.warning();
        }
    }
}

/// Follows a body's exit code up through the scripts that started it.
fn lost_on_the_way<'b>(inspection: &Inspection, body: &'b Body) -> Option<(&'b Body<'b>, ExitLoss)> {
    for start in body.starts() {
        let wrapper = &*start.parent;
        // A wrapper that can block by itself may turn the guard's failure into its own answer.
        let has_own_answer = inspection.blocking().any(|judged| std::ptr::eq(judged.body, wrapper));
        if has_own_answer || wrapper.unit.is_foreign || wrapper.endings().has_unknown_exit {
            return None;
        }
        if let Some(loss) = loss_after(wrapper, start.step.index) {
            return Some((wrapper, loss));
        }
    }
    None
}

/// An exit that ends only a subshell, as in `(exit 2) || true`, `jq … | while …; do exit 2; done` or `main | tee log`.
fn lost_in_subshell(body: &Body, exit: &Span) -> Option<ExitLoss> {
    let (script, commands) = (&body.unit.source.script, body.commands());
    // These run the last stage of a pipeline in the shell itself.
    if body.unit.runner == "zsh" || body.analysis().mentions("lastpipe") {
        return None;
    }
    let index = commands.iter().position(|command| command.span == *exit)?;
    let last = match commands[index].place.function {
        Some(function) => only_piped_call(commands, &script.functions[function].name)?,
        None => script.subshells.iter().find(|inside| inside.contains(&index))?.end - 1,
    };
    let may_fail = |exit: &SimpleCommand| !exit.arguments().first().is_some_and(|code| code.is("0"));
    if commands[last + 1..].iter().any(|later| later.name() == "exit" && may_fail(later)) {
        return None;
    }
    let help = "`exit` ends only a subshell there: add `|| exit $?` after it, with `set -o pipefail` if a pipe follows";
    Some(ExitLoss { help, ..loss_after(body, last)? })
}

/// The index of a function's only call, if its output goes into a pipe.
fn only_piped_call(commands: &[SimpleCommand], function: &str) -> Option<usize> {
    let calls: Vec<usize> = (0..commands.len()).filter(|index| commands[*index].name() == function).collect();
    let [call] = calls[..] else { return None };
    (commands[call].followed_by == Join::Pipe).then_some(call)
}

/// What becomes of the exit code of a shell script's command.
fn loss_after(body: &Body, index: usize) -> Option<ExitLoss> {
    let commands = body.commands();
    // `output=$(guard)` has the guard's exit code.
    let is_its_assignment =
        |next: &SimpleCommand| next.words.is_empty() && next.span.contains(&commands[index].span.start);
    let index = if commands.get(index + 1).is_some_and(is_its_assignment) { index + 1 } else { index };
    let guard = &commands[index];
    let replaces_the_shell = guard.starts_with(&["exec"]) && guard.preceded_by != Join::Pipe;
    let uses_the_code =
        body.unit.source.script.variables.iter().any(|variable| matches!(variable.name.as_str(), "?" | "PIPESTATUS"));
    if guard.substituted || guard.place.function.is_some() || replaces_the_shell || uses_the_code {
        return None;
    }
    let lost_at = |command: &SimpleCommand, how| Some(ExitLoss { span: command.span.clone(), how, help: PASS_IT_ON });
    if guard.place.is_condition {
        // Any other command after `if guard; then` may give an answer of its own.
        let is_harmless = |later: &SimpleCommand| matches!(later.name(), "echo" | "printf" | "exit" | "true" | ":");
        return if commands[index + 1..].iter().all(is_harmless) { lost_at(guard, "testing it") } else { None };
    }
    if let Some(xargs) = guard.words.first().filter(|word| word.is("xargs")) {
        let help = "Give the guard the payload on stdin, since xargs exits 123 for any failure";
        return Some(ExitLoss { span: xargs.span.clone(), how: "xargs", help });
    }
    // A failure skips whatever follows it with `&&`.
    let mut later = commands[index + 1..].iter().filter(|later| !later.substituted && later.place.function.is_none());
    let mut last = guard;
    while last.followed_by == Join::And || (last.followed_by == Join::Pipe && !std::ptr::eq(last, guard)) {
        last = later.next()?;
    }
    match last.followed_by {
        Join::Background => lost_at(guard, "running it in the background"),
        Join::Pipe if !body.has_pipefail() => lost_at(later.next()?, "the pipe"),
        Join::Or => lost_at(later.next().filter(|next| !may_be_the_same_guard(next, guard))?, "this `||`"),
        Join::Sequence if !body.stops_on_failure() => {
            lost_at(later.find(|next| next.place.runs == Runs::Always)?, "this command")
        }
        _ => None,
    }
}

/// In `a || b`, the second may be the first from another place or under another interpreter.
fn may_be_the_same_guard(next: &SimpleCommand, guard: &SimpleCommand) -> bool {
    let file_name = |command: &SimpleCommand| Some(program_name(command.files_run().last()?.literal_tail()).to_owned());
    next.runs_code() && (file_name(next) == file_name(guard) || file_name(next).is_none_or(|name| name.is_empty()))
}
