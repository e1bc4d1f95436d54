//! What a shell script prints, and how it exits.

use std::collections::{HashMap, HashSet};

use super::input::lone_variable;
use super::jq::Jq;
use super::{is_test, operands};
use crate::lint::script::facts::{Action, HOLE, Step, Stream, Text};
use crate::lint::script::program::object_literal;
use crate::shell::{Command, Join, Part, Runs, Script, Word};

/// A branch that one of these decides is about the machine, not about the call.
const PRECONDITIONS: [&str; 7] = ["cd", "command", "which", "type", "hash", "source", "."];
const FILE_TESTS: [&str; 5] = ["-d", "-e", "-f", "-r", "-x"];
const BRANCH_WORDS: [&str; 7] = ["then", "else", "elif", "fi", "do", "done", "esac"];

/// `function_runs` says how often each of the script's functions runs.
pub fn steps(script: &Script, text: &str, function_runs: &[Runs]) -> Vec<Step> {
    let printer = Printer::new(script);
    let captured = captured_functions(script);
    let mut steps = Vec::new();
    let mut branch = 0;
    let mut handles_failure = false;
    let mut previous: Option<&Command> = None;
    for command in script.commands.iter().filter(|command| !command.substituted) {
        if let Some(previous) = previous
            && starts_a_branch(previous, command, text)
        {
            branch += 1;
            handles_failure = command.runs != Runs::Always && is_precondition(previous);
        }
        previous = Some(command);
        let is_captured =
            command.function.is_some_and(|function| captured.contains(script.functions[function].as_str()));
        let action = match printer.action(command) {
            Some(Action::Print(Stream::Stdout, _)) if is_captured => continue,
            Some(action) => action,
            None => continue,
        };
        let runs = command.function.map_or(Runs::Always, |function| function_runs[function]).max(command.runs);
        let span = command.span.clone();
        steps.push(Step { action, span, runs, function: command.function, branch, handles_failure });
    }
    steps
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

struct Printer<'a> {
    /// The values that the script gives each variable.
    values: HashMap<&'a str, Vec<&'a Word>>,
}

impl<'a> Printer<'a> {
    fn new(script: &'a Script) -> Self {
        let mut values: HashMap<&str, Vec<&Word>> = HashMap::new();
        for command in &script.commands {
            for (name, value) in command.assigned_names.iter().zip(&command.assignments) {
                values.entry(name).or_default().push(value);
            }
        }
        Self { values }
    }

    fn action(&self, command: &Command) -> Option<Action> {
        if command.name() == "exit" {
            let code = command.arguments().first().and_then(Word::literal);
            return Some(Action::Exit(code.and_then(|code| code.parse().ok())));
        }
        let stream = if command.stdout_to_stderr || command.outputs.iter().any(|file| file.is("/dev/stderr")) {
            Stream::Stderr
        } else if reaches_stdout(command) {
            Stream::Stdout
        } else {
            return None;
        };
        let texts = match command.name().as_str() {
            "echo" => {
                let words = command.arguments().iter().skip_while(|word| word.is("-e") || word.is("-n"));
                vec![words.map(|word| self.text(word)).collect::<Vec<_>>().join(" ")]
            }
            "printf" if !command.arguments().first()?.is("-v") => vec![self.formatted(command)],
            "cat" if operands(command).next().is_none() && command.upstream.is_empty() => {
                vec![command.here_text.as_ref().map_or(HOLE.into(), text_with_holes)]
            }
            _ => jq_output(&Jq::of(command)?).unwrap_or_else(|| vec![HOLE.into()]),
        };
        Some(Action::Print(stream, texts.into_iter().map(Text::from).collect()))
    }

    /// A variable that is given one value stands for that.
    fn text(&self, word: &Word) -> String {
        let values = lone_variable(word).and_then(|variable| self.values.get(variable.name.as_str()));
        match values.map(Vec::as_slice) {
            Some([value]) if value.span.len() < 4096 && !value.is("") => text_with_holes(value),
            _ => text_with_holes(word),
        }
    }

    fn formatted(&self, command: &Command) -> String {
        let mut arguments = command.arguments().iter().skip_while(|word| word.is("--")).map(|word| self.text(word));
        let format = arguments.next().unwrap_or_default().replace("\\n", "\n").replace("\\\"", "\"");
        let mut pieces = format.split("%s");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text += &arguments.next().unwrap_or_default();
            text += piece;
        }
        // With arguments left over, the format is used again or has other placeholders.
        if arguments.next().is_some() { HOLE.into() } else { text }
    }
}

fn text_with_holes(word: &Word) -> String {
    let mut text = String::new();
    for part in &word.parts {
        match part {
            Part::Text { text: piece, .. } => text.push_str(piece),
            _ => text.push(HOLE),
        }
    }
    text
}

fn jq_output(jq: &Jq) -> Option<Vec<String>> {
    let filter = jq.filter?.literal()?;
    if filter.trim_start().starts_with('{') { object_literal(filter.trim()) } else { None }
}
