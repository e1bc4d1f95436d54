//! Guards that cannot block, and Stop hooks that always do. Each way to end is put to the dialect's own decoder.

use super::Inspection;
use super::endings::{Endings, Way};
use super::script_file::ScriptFile;
use crate::contract::{Call, Field, Hook, Run};
use crate::document::Finding;
use crate::json::Object;
use crate::model::{Answer, Code, Ending, Outcome, Verdict};
use crate::shell::Command;

/// The command's own text, or a script that it runs.
struct Body<'a> {
    file: Option<&'a ScriptFile>,
    endings: Endings,
    answers: Vec<Answer>,
}

impl<'a> Body<'a> {
    fn new(hook: &Hook, file: Option<&'a ScriptFile>, endings: Endings) -> Self {
        Self { file, answers: endings.ways.iter().map(|way| judge(hook, &endings, way, None)).collect(), endings }
    }

    fn judged(&self) -> impl Iterator<Item = (&Way, &Answer)> {
        self.endings.ways.iter().zip(&self.answers)
    }

    fn denies(&self) -> bool {
        self.answers.iter().any(|answer| answer.verdict == Verdict::Deny)
    }

    /// An error at the way, or at the whole command when the way is in a file.
    fn report<'r>(&self, run: &'r mut Inspection, code: Code, way: &Way, what: &str, help: &str) -> &'r mut Finding {
        match self.file {
            Some(file) => run.report(code, &(0..0), format!("in {}, {what}", file.name), help),
            None => run.report(code, &way.span, what, help),
        }
    }
}

fn judge(hook: &Hook, endings: &Endings, way: &Way, call: Option<&Call>) -> Answer {
    let stderr = if way.exit != 0 && endings.may_write_stderr { "a reason" } else { "" };
    let ending = Outcome::new(Ending::Exited(way.exit));
    let outcome = Outcome { stdout: way.stdout.as_str().into(), stderr: stderr.into(), ..ending };
    hook.dialect().judge(&Run { call, ..Run::of(hook, &outcome) })
}

pub fn check(run: &mut Inspection, files: &[ScriptFile]) {
    let (hook, event) = (run.hook, run.hook.event.event);
    let mut bodies = vec![Body::new(hook, None, Endings::of_shell(run.script, run.text()))];
    bodies.extend(files.iter().map(|file| Body::new(hook, Some(file), file.endings())));
    if hook.is_async {
        return check_async(run, bodies.iter().any(|body| body.denies() || body.endings.refuses));
    }
    let may_deny = bodies.iter().any(|body| body.denies() || body.endings.has_other_ways);
    // A script may hold the answers for several agents or events, so its others count only when none denies.
    bodies.iter().filter(|body| body.file.is_none() || !may_deny).for_each(|body| check_printed(run, body));
    if event.is_gate() || event.is_stop() {
        if may_deny { check_swallowed(run, &bodies) } else { check_exits(run, &bodies) }
    }
    if event.is_stop() {
        check_endless(run, &bodies);
    }
}

fn check_printed(run: &mut Inspection, body: &Body) {
    for (way, answer) in body.judged().filter(|(way, answer)| way.exit == 0 && answer.verdict != Verdict::Deny) {
        let is_a_block = way.stdout.contains("deny") || way.stdout.contains("block");
        if let Some(fault) = answer.fault.as_ref().filter(|_| is_a_block || body.file.is_none()) {
            let what = format!("the hook {}", fault.what.replacen("gave", "gives", 1).replacen("was", "is", 1));
            let help = format!("Mend it, and try it with `hookrun test --dialect {}`", run.hook.dialect().name);
            let finding = body.report(run, Code::NoBlock, way, &what, &help);
            if !is_a_block {
                finding.warning();
            }
        }
    }
}

fn check_exits(run: &mut Inspection, bodies: &[Body]) {
    let (dialect, event) = (run.hook.dialect(), run.hook.event);
    let help = match event.can_block() {
        true => format!("To block, {}", (dialect.how_to_deny)(event.event)),
        false => format!("{} lets no hook block {}", dialect.title, event.name),
    };
    for body in bodies {
        let exits = body.endings.ways.iter().filter(|way| way.exit != 0 && !way.is_precondition);
        let Some(way) = exits.max_by_key(|way| way.exit == 2) else { continue };
        let is_plainly_meant = way.exit == 2 || body.endings.refuses;
        if is_plainly_meant || (bodies.len() == 1 && event.event.is_gate()) {
            let how = if way.exit == 2 && !body.endings.may_write_stderr { " with nothing on stderr" } else { "" };
            let what = format!("exit {}{how} does not block under {}", way.exit, dialect.title);
            let finding = body.report(run, Code::NoBlock, way, &what, &help).costs("The agent goes ahead");
            if !is_plainly_meant || body.file.is_some() {
                finding.warning();
            }
        }
    }
}

/// `guard.sh || true`, `guard.sh; exit 0` and `guard.sh | tee log`.
fn check_swallowed(run: &mut Inspection, bodies: &[Body]) {
    let [own, Body { file: Some(file), .. }] = bodies else { return };
    let only_by_its_exit = !bodies[1].endings.has_other_ways && bodies[1].judged().all(|(way, _)| way.exit != 0);
    let succeeds = |command: &Command| match command.name().as_str() {
        "exit" => command.arguments().first().is_some_and(|code| code.is("0")),
        name => matches!(name, "true" | ":" | "tee"),
    };
    let [.., guard, last] = run.script.commands.as_slice() else { return };
    let (Some(before), Some(after)) = (guard.words.last(), last.words.first()) else { return };
    let between = run.text().get(before.span.end..after.span.start).unwrap_or("&&");
    let runs_the_file =
        guard.files_run().next().is_some() && !between.contains("&&") && !run.text().contains("pipefail");
    if runs_the_file && succeeds(last) && only_by_its_exit && bodies[1].denies() && !own.denies() {
        let message = format!("this throws away the exit code of {}, which is how it blocks", file.name);
        let finding = run.report(Code::NoBlock, &after.span, message, "Let the guard be the last command");
        finding.warning().costs("The agent goes ahead");
    }
}

fn check_async(run: &mut Inspection, looks_like_a_guard: bool) {
    let (hook, matcher) = (run.hook, &run.hook.selector.matcher);
    let is_for_chosen_calls =
        hook.event.event.is_before_tool() && matcher.problem().is_none() && matcher.test("any_tool") == Ok(false);
    if hook.event.can_block() && hook.field(Field::Async).is_some() && (looks_like_a_guard || is_for_chosen_calls) {
        let message = format!("an async hook cannot block {}", hook.event.name);
        let finding =
            hook.finding(Code::AsyncGuard, hook.span_of(Field::Async), message, "Remove `async`, if it is a guard");
        run.findings.push_mut(finding).warning().costs("The agent goes on without its answer");
    }
}

fn check_endless(run: &mut Inspection, bodies: &[Body]) {
    let fields = Object::default().with("stop_hook_active", true).with("loop_count", 1_000_000);
    let (hook, call) = (run.hook, Call::new(run.hook.event.event, fields, None));
    let is_all_of_the_hook = run.script.plain_words().is_some();
    let always_runs = |file: &ScriptFile| is_all_of_the_hook && !file.text.contains("stop_hook_active");
    for body in bodies.iter().filter(|body| body.file.is_none_or(always_runs)) {
        let blocks =
            |way: &&Way| way.is_certain && judge(hook, &body.endings, way, Some(&call)).verdict == Verdict::Deny;
        if let Some(way) = body.endings.ways.iter().find(blocks) {
            let help = "Exit 0 when the payload's `stop_hook_active` is true, or when the work is done";
            let finding = body.report(run, Code::EndlessStop, way, "the hook blocks every stop", help);
            finding.warning().costs("The agent is sent back to work again and again");
        }
    }
}
