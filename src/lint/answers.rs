//! Guards that cannot block, and Stop hooks that always do.
//!
//! The answers that a command can give are read from its text, and put to the dialect's own decoder.

use std::sync::LazyLock;

use regex::Regex;

use super::Inspection;
use super::scripts::ScriptFile;
use crate::contract::output::Printed;
use crate::contract::{Call, Field, Run};
use crate::json::Object;
use crate::matcher::Matcher;
use crate::model::{Answer, Code, Ending, Outcome, Span, Verdict};
use crate::shell::{Command, Script, Word};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// What a script that means to stop something says.
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i-u)\b(block(ed|ing)|denied|forbidden|not (allowed|permitted)|refus(ed|ing)|prohibited)\b")
});
/// An exit with a constant code, in the usual languages.
static EXIT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?-u)\b(?:[eE]xit|SystemExit)(?:Code *= *|\( *| +)([0-9]{1,3})\b"));
/// A sign that a script can answer in ways that are not plain to see.
static OTHER_WAYS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?i-u)decision|permission\b|behavior|\bexit\( *[a-z_]|\bexit +"?\$|\breturn +2\b|\bexec "#)
});

/// One way in which a command can end.
struct Way {
    span: Span,
    exit: i32,
    stdout: String,
    is_certain: bool,
}

pub fn check(run: &mut Inspection, files: &[ScriptFile]) {
    let ways = ways(run.script);
    let judged: Vec<(&Way, Answer)> = ways.iter().map(|way| (way, judge(run, way, None))).collect();
    let (hook, dialect) = (run.hook, run.hook.dialect());
    let denies = judged.iter().any(|(_, answer)| answer.verdict == Verdict::Deny);
    if hook.is_async {
        return check_async(run, denies || files.iter().any(|file| REFUSAL.is_match(&file.text)));
    }
    for (way, answer) in judged.iter().filter(|(way, _)| way.exit == 0) {
        if let Some(fault) = answer.fault.as_ref().filter(|_| answer.verdict != Verdict::Deny) {
            let message = format!("here the hook {}", fault.what.replacen("gave", "gives", 1).replacen("was", "is", 1));
            let help = format!("Try it with `hookrun test --dialect {}`", dialect.name);
            let finding = run.report(Code::NoBlock, &way.span, message, help);
            if !way.stdout.contains("deny") && !way.stdout.contains("block") {
                finding.warning();
            }
        }
    }
    if hook.event.event.is_gate() && !denies {
        check_exits(run, &ways, files);
    } else if hook.event.event.is_stop() {
        check_endless(run, &ways, files);
    }
}

fn ways(script: &Script) -> Vec<Way> {
    let is_piped = |index| script.commands.iter().any(|later: &Command| later.upstream.contains(&index));
    let (mut ways, mut may_have_left) = (Vec::new(), false);
    for (index, command) in script.commands.iter().enumerate().filter(|(_, command)| !command.substituted) {
        let (Some(first), Some(last)) = (command.words.first(), command.words.last()) else { continue };
        let way = |exit, stdout| Way {
            span: first.span.start..last.span.end,
            exit,
            stdout,
            is_certain: !command.conditional && !may_have_left,
        };
        let text = last.literal().unwrap_or_default();
        if first.is("exit") {
            ways.extend(text.parse().ok().filter(|code| *code != 0).map(|code| way(code, String::new())));
            may_have_left = true;
        } else if prints_its_last_word(&command.words) && !command.stdout_redirected && !is_piped(index) {
            let text = text.trim_end_matches("\\n");
            ways.extend(matches!(Printed::read(text), Printed::Object(_)).then(|| way(0, text.to_owned())));
        }
    }
    ways
}

fn prints_its_last_word(words: &[Word]) -> bool {
    match words {
        [program, _] => program.is("echo") || program.is("printf"),
        [program, format, _] => program.is("printf") && (format.is("%s") || format.is("%s\\n")),
        _ => false,
    }
}

fn judge(run: &Inspection, way: &Way, call: Option<&Call>) -> Answer {
    let is_quiet = |command: &Command| {
        !command.stdout_redirected && ["exit", "echo", "grep", "[", "test"].contains(&command.name().as_str())
    };
    let stderr = if way.exit == 0 || run.script.commands.iter().all(is_quiet) { "" } else { "a reason" };
    let outcome =
        Outcome { stdout: way.stdout.as_str().into(), stderr: stderr.into(), ..Outcome::new(Ending::Exited(way.exit)) };
    run.hook.dialect().judge(&Run { call, ..Run::of(run.hook, &outcome) })
}

fn check_exits(run: &mut Inspection, ways: &[Way], files: &[ScriptFile]) {
    let (dialect, event) = (run.hook.dialect(), run.hook.event);
    let help = match event.can_block() {
        true => format!("To block, {}", dialect.how_to_deny),
        false => format!("{} lets no hook block {}", dialect.title, event.name),
    };
    let says = |code| format!("exit {code} does not block under {}", dialect.title);
    if let Some(way) =
        ways.iter().find(|way| way.exit != 0).filter(|_| files.is_empty() || REFUSAL.is_match(run.text()))
    {
        let is_plainly_meant = way.exit == 2 || REFUSAL.is_match(run.text());
        let finding = run.report(Code::NoBlock, &way.span, says(way.exit), help).costs("The call goes ahead");
        if !is_plainly_meant {
            finding.warning();
        }
        return;
    }
    for file in files.iter().filter(|file| !OTHER_WAYS.is_match(&file.text)) {
        let codes: Vec<i32> = match Script::parse(&file.text).ok().filter(|_| file.is_shell) {
            Some(script) => self::ways(&script).iter().map(|way| way.exit).collect(),
            None => EXIT.captures_iter(&file.text).filter_map(|found| found[1].parse().ok()).collect(),
        };
        let blocks = |code: &i32| {
            judge(run, &Way { span: 0..0, exit: *code, stdout: String::new(), is_certain: false }, None).verdict
                == Verdict::Deny
        };
        let is_a_guard = codes.contains(&2) || REFUSAL.is_match(&file.text);
        if let Some(code) = codes.iter().max().filter(|code| **code != 0 && is_a_guard && !codes.iter().any(blocks)) {
            let message = format!("{} looks like a guard, and its {}", file.name, says(*code));
            run.report(Code::NoBlock, &(0..0), message, &help).warning().costs("The call goes ahead");
        }
    }
}

fn check_async(run: &mut Inspection, looks_like_a_guard: bool) {
    let hook = run.hook;
    let is_for_chosen_calls = hook.event.event.is_before_tool() && hook.selector.matcher.test("any_tool") == Ok(false);
    let is_for_chosen_calls = is_for_chosen_calls && !matches!(hook.selector.matcher, Matcher::Invalid(_));
    if hook.event.can_block() && hook.field(Field::Async).is_some() && (looks_like_a_guard || is_for_chosen_calls) {
        let message = format!("an async hook cannot block {}", hook.event.name);
        let finding =
            hook.finding(Code::AsyncGuard, hook.span_of(Field::Async), message, "Remove `async`, if it is a guard");
        run.findings.push_mut(finding).warning().costs("The agent goes on without its answer");
    }
}

fn check_endless(run: &mut Inspection, ways: &[Way], files: &[ScriptFile]) {
    let fields = Object::default().with("stop_hook_active", true).with("loop_count", 1_000_000);
    let call = Call { event: run.hook.event.event, fields, tool: None, result: None };
    let always_blocks = |way: &&Way| way.is_certain && judge(run, way, Some(&call)).verdict == Verdict::Deny;
    let is_all_of_the_hook = run.script.plain_words().is_some();
    let in_a_file = || {
        let scripts =
            files.iter().filter(|file| file.is_shell && is_all_of_the_hook && !file.text.contains("stop_hook_active"));
        scripts
            .filter_map(|file| Script::parse(&file.text).ok())
            .any(|script| self::ways(&script).iter().any(|way| always_blocks(&way)))
    };
    if let Some(span) =
        ways.iter().find(always_blocks).map(|way| way.span.clone()).or_else(|| in_a_file().then_some(0..0))
    {
        let help = "Exit 0 when the payload's `stop_hook_active` is true, or when the work is done";
        run.report(Code::EndlessStop, &span, "this hook blocks every stop", help)
            .warning()
            .costs("The agent cannot end its turn");
    }
}
