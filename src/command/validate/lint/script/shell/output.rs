//! What a shell script prints, and how it exits.

use std::collections::{HashMap, HashSet};

use super::input::lone_variable;
use super::is_test;
use super::printer::Printer;
use crate::command::validate::lint::script::facts::{Action, HOLE, MOST_OF_EACH, Step, Stream};
use crate::shell::{Command, Join, Runs, Script};

/// A branch that one of these decides is about the machine, not about the call.
const PRECONDITIONS: [&str; 7] = ["cd", "command", "which", "type", "hash", "source", "."];
/// The failure of one of these is the script's own trouble.
const FILE_TOOLS: [&str; 9] = ["mkdir", "mktemp", "touch", "cp", "mv", "rm", "ln", "chmod", "tee"];
const FILE_TESTS: [&str; 6] = ["-d", "-e", "-f", "-r", "-w", "-x"];
const BRANCH_WORDS: [&str; 7] = ["then", "else", "elif", "fi", "do", "done", "esac"];

/// `function_runs` says how often each of the script's functions runs.
pub fn steps(script: &Script, text: &str, function_runs: &[Runs]) -> Vec<Step> {
    let printer = Printer::new(script, function_runs);
    let unused = unused_functions(script, text);
    let mut has_moved_stdout = false;
    let mut has_nothing_to_judge = false;
    let captured = captured_functions(script);
    let mut steps: Vec<Step> = Vec::new();
    let mut branch = 0;
    let mut handles_failure = false;
    let mut needs_an_option = false;
    // For each name that is called, whether every call needs an option.
    let mut calls: HashMap<String, bool> = HashMap::new();
    let mut previous: Option<&Command> = None;
    for command in script.commands.iter().filter(|command| !command.substituted) {
        if let Some(previous) = previous
            && starts_a_branch(previous, command, text)
        {
            branch += 1;
            handles_failure = command.runs != Runs::Always && (is_precondition(previous) || is_tested_write(previous));
            needs_an_option = starts_an_options_branch(previous, command, text);
            has_nothing_to_judge = tests_for_a_call_to_judge(previous, text);
        }
        previous = Some(command);
        *calls.entry(command.name()).or_insert(true) &= needs_an_option;
        if steps.len() > MOST_OF_EACH {
            break;
        }
        has_moved_stdout |= command.stdout_redirected && matches!(command.words.as_slice(), [word] if word.is("exec"));
        if command.function.is_some_and(|function| unused.contains(&function)) {
            continue;
        }
        let is_captured =
            command.function.is_some_and(|function| captured.contains(script.functions[function].as_str()));
        let action = match printer.action(command) {
            Some(Action::Print(Stream::Stdout, _)) if is_captured => continue,
            Some(Action::Print(Stream::Stdout, _)) if has_moved_stdout => {
                Action::Print(Stream::Stdout, vec![HOLE.to_string().into()])
            }
            Some(action) => action,
            None => continue,
        };
        let mut runs = printer.runs(command);
        // A status that is assigned may be replaced before the script exits with it.
        if command.words.is_empty() {
            runs = runs.max(Runs::Otherwise);
        } else if command.name() == "trap" {
            runs = Runs::Sometimes;
        }
        let span = command.span.clone();
        let handles_failure = handles_failure || (has_nothing_to_judge && matches!(action, Action::Exit(Some(0))));
        let step = Step { action, span, runs, function: command.function, branch, handles_failure, needs_an_option };
        if !steps.last_mut().is_some_and(|last| continue_answer(last, &step)) {
            steps.push(step);
        }
    }
    for step in &mut steps {
        let function = step.function.map(|function| &script.functions[function]);
        step.needs_an_option |= function.is_some_and(|name| calls.get(name) == Some(&true));
    }
    steps
}

/// Adds what `next` prints to an answer that `last` has opened and not closed. Says whether it did.
fn continue_answer(last: &mut Step, next: &Step) -> bool {
    let (Action::Print(Stream::Stdout, so_far), Action::Print(Stream::Stdout, more)) = (&mut last.action, &next.action)
    else {
        return false;
    };
    let ([so_far], [more]) = (so_far.as_mut_slice(), more.as_slice()) else { return false };
    let text = &so_far.text;
    let is_open = text.trim_start().starts_with('{') && text.matches('{').count() > text.matches('}').count();
    if !is_open || last.branch != next.branch {
        return false;
    }
    so_far.text += &more.text;
    true
}

/// The branch after `[ "$1" = --test ]`, or the arm `--test)`.
fn starts_an_options_branch(previous: &Command, command: &Command, text: &str) -> bool {
    let between = text.get(previous.span.end..command.span.start).unwrap_or_default();
    if ["--test)", "--self-test)"].iter().any(|arm| between.trim_end().ends_with(arm)) {
        return true;
    }
    let [subject, operator, option, ..] = previous.arguments() else { return false };
    let is_negated = text.get(..previous.span.start).is_some_and(|before| before.trim_end().ends_with('!'));
    let is_on_success = command.preceded_by == Join::And || (previous.is_condition && !command.is_condition);
    is_test(previous)
        && previous.function.is_none()
        && previous.preceded_by != Join::Or
        && is_on_success
        && !is_negated
        && lone_variable(subject).is_some_and(|variable| variable.name == "1")
        && (operator.is("=") || operator.is("=="))
        && option.literal_head().starts_with("--")
}

/// Whether a command only writes to the disk, and the script asks whether that failed.
fn is_tested_write(command: &Command) -> bool {
    let name = command.name();
    let prints_to_a_file = matches!(name.as_str(), "echo" | "printf" | "cat" | ":")
        && command.outputs.iter().any(|file| !file.literal_head().starts_with("/dev/"));
    (command.is_condition || command.followed_by == Join::Or)
        && (prints_to_a_file || FILE_TOOLS.contains(&name.as_str()))
}

/// The functions whose name occurs only where they are defined.
fn unused_functions(script: &Script, text: &str) -> HashSet<usize> {
    let mut once = HashSet::new();
    let mut again = HashSet::new();
    for name in text.split(|character: char| !character.is_alphanumeric() && character != '_') {
        if !once.insert(name) {
            again.insert(name);
        }
    }
    // A name may be computed, as in `"check_$tool"`.
    let computes_a_name =
        script.commands.iter().any(|command| command.words.first().is_some_and(|word| word.literal().is_none()));
    let is_unused = |name: &str| !computes_a_name && once.contains(name) && !again.contains(name);
    (0..script.functions.len()).filter(|index| is_unused(&script.functions[*index])).collect()
}

/// `[ -z "$command" ]`, or a test of the tool's name.
fn tests_for_a_call_to_judge(command: &Command, text: &str) -> bool {
    let written = text.get(command.span.clone()).unwrap_or_default().to_ascii_lowercase();
    is_test(command) && (written.contains(" -z ") || written.contains("$tool\"") || written.contains("tool_name"))
}

/// The names that are called with their output going somewhere else than the script's stdout.
fn captured_functions(script: &Script) -> HashSet<String> {
    let is_captured = |command: &&Command| command.substituted || !reaches_stdout(command);
    script.commands.iter().filter(is_captured).map(Command::name).collect()
}

pub fn reaches_stdout(command: &Command) -> bool {
    !command.substituted && !command.stdout_redirected && command.followed_by != Join::Pipe
}

fn starts_a_branch(previous: &Command, command: &Command, text: &str) -> bool {
    match command.preceded_by {
        Join::Or => return true,
        // In `test && echo no && exit 2`, the exit goes with the echo.
        Join::And if !matches!(previous.name().as_str(), "echo" | "printf") => return true,
        _ => {}
    }
    let end = previous.span.end.max(previous.here_text.as_ref().map_or(0, |here| here.span.end));
    let between = text.get(end..command.span.start).unwrap_or_default();
    let mut lines = between.lines().map(|line| line.split('#').next().unwrap_or_default());
    let has_keyword = |line: &str| line.split([' ', '\t', ';']).any(|word| BRANCH_WORDS.contains(&word));
    previous.runs != command.runs || lines.any(|line| line.contains(['{', '}', '(', ')']) || has_keyword(line))
}

fn is_precondition(command: &Command) -> bool {
    let tests_a_file = is_test(command) && command.words.iter().any(|word| FILE_TESTS.iter().any(|test| word.is(test)));
    tests_a_file || command.words.first().is_some_and(|word| PRECONDITIONS.iter().any(|name| word.is(name)))
}
