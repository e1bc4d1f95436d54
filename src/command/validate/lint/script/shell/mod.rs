//! The facts of a shell script.

mod input;
mod jq;
mod output;
mod printer;

use std::collections::{HashMap, HashSet};

pub use input::{Flow, Input, lone_variable};
pub use output::reaches_stdout;

use super::facts::{
    Facts, FunctionCall, MOST_OF_EACH, NeededProgram, StreamPath, VariableRead, is_piece_of_a_path, runs_of_functions,
};
use crate::base::model::Span;
use crate::shell::{Command, Join, Runs, Script, Variable, Word, is_builtin, is_interpreter, is_name};

/// A longer pipeline or path is not followed to its end, which keeps the work linear.
const LONGEST_PIPELINE: usize = 32;
/// A script that looks with one of these before it runs something means to do without it.
const PROBES: [&str; 7] = ["[", "[[", "test", "command", "which", "type", "hash"];
const LOOKUPS: [&str; 4] = ["command", "which", "type", "hash"];
/// These only turn text into text.
const TEXT_TOOLS: &str = "awk basename cat cut dirname egrep grep head jq sed sort tail tr uniq wc";

pub struct Shell {
    pub script: Script,
    pub flow: Flow,
    /// The commands that run a script or inline code.
    pub launches: Vec<usize>,
    /// The names and paths that it looks for.
    pub probed: HashSet<String>,
    /// The variables that it gives a value of its own.
    pub assigned: HashSet<String>,
    /// It has `set -e`.
    pub stops_on_failure: bool,
    pub has_pipefail: bool,
}

impl Shell {
    /// The value of a variable, if the script assigns it only once.
    pub fn only_value_of(&self, name: &str) -> Option<&Word> {
        let assignments = self.script.commands.iter().flat_map(|command| command.named_assignments());
        let mut values = assignments.filter(|(assigned, _)| *assigned == name);
        match (values.next(), values.next()) {
            (Some((_, value)), None) => Some(value),
            _ => None,
        }
    }
}

pub fn read(script: Script, text: &str) -> (Shell, Facts) {
    let mut facts = Facts::default();
    let flow = input::follow(&script, text, &mut facts);
    let probes = script.commands.iter().filter(|command| PROBES.contains(&command.name().as_str()));
    let options: Vec<String> = options_that_are_set(&script, text);
    let has_option = |letter: char, name: &str| {
        options.iter().any(|option| option == name || (option.starts_with('-') && option.contains(letter)))
    };
    let launches = (0..script.commands.len()).filter(|index| runs_code(&script.commands[*index]));
    let shell = Shell {
        flow,
        launches: launches.take(MOST_OF_EACH).collect(),
        probed: probes.flat_map(Command::arguments).map(Word::literal_tail).collect(),
        assigned: own_variables(&script, text),
        stops_on_failure: has_option('e', "errexit"),
        has_pipefail: options.iter().any(|option| option == "pipefail"),
        script,
    };
    let function_runs = function_runs(&shell.script);
    facts.steps = output::steps(&shell.script, text, &function_runs);
    note_programs(&shell, &function_runs, &mut facts);
    note_variables(&shell, text, &mut facts);
    note_words(&shell.script, text, &mut facts);
    (shell, facts)
}

/// `NAME=${NAME:-}` only gives a default to a variable of the environment, so that does not count.
fn own_variables(script: &Script, text: &str) -> HashSet<String> {
    let mut counts = script.assignment_counts();
    for command in &script.commands {
        for (name, value) in command.named_assignments() {
            let has_plain_default =
                text.get(value.span.clone()).is_some_and(|written| written.matches(['$', '`']).count() == 1);
            if has_plain_default
                && lone_variable(value).is_some_and(|variable| variable.name == *name)
                && let Some(count) = counts.get_mut(name.as_str())
            {
                *count = count.saturating_sub(1);
            }
        }
    }
    counts.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name.to_owned()).collect()
}

fn commands_by_name(script: &Script) -> HashMap<String, Vec<&Command>> {
    let mut commands: HashMap<String, Vec<&Command>> = HashMap::new();
    for command in &script.commands {
        commands.entry(command.name()).or_default().push(command);
    }
    commands
}

/// The arguments of `set`, and of the `#!` line.
fn options_that_are_set(script: &Script, text: &str) -> Vec<String> {
    let shebang = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let sets = script.commands.iter().filter(|command| command.name() == "set");
    let set = sets.flat_map(Command::arguments).filter_map(Word::literal);
    set.chain(shebang.split_whitespace().map(str::to_owned)).collect()
}

/// Whether it starts a script, or gives an interpreter code to run.
pub fn runs_code(command: &Command) -> bool {
    let name = command.name();
    // `/bin/true` is given by its path, and is no script.
    let runs_a_file = command.files_run().next().is_some() && !matches!(name.as_str(), "true" | "false" | "echo");
    runs_a_file || is_interpreter(&name) || command.sourced_file().is_some()
}

fn is_test(command: &Command) -> bool {
    matches!(command.name().as_str(), "[" | "[[" | "test")
}

/// The arguments that are not options.
fn operands(command: &Command) -> impl Iterator<Item = &Word> {
    command.arguments().iter().filter(|word| !word.literal_head().starts_with('-'))
}

fn function_runs(script: &Script) -> Vec<Runs> {
    let functions: HashMap<&String, usize> = script.functions.iter().zip(0..).collect();
    let mut calls = Vec::new();
    for command in &script.commands {
        if let Some(&callee) = functions.get(&command.name()) {
            calls.push(FunctionCall { caller: command.function, callee, runs: command.runs });
        }
    }
    runs_of_functions(script.functions.len(), &calls)
}

fn note_programs(shell: &Shell, function_runs: &[Runs], facts: &mut Facts) {
    let script = &shell.script;
    let functions: HashSet<&String> = script.functions.iter().collect();
    // A file that it sources may define the name, and may change PATH.
    let mut may_find_more = shell.assigned.contains("PATH");
    // With `command -v "$1"` it may have looked for any of them.
    let looks_for_any = script.commands.iter().any(|command| {
        let is_a_lookup = command.words.first().is_some_and(|word| LOOKUPS.iter().any(|name| word.is(name)));
        is_a_lookup && command.words.iter().any(|word| lone_variable(word).is_some())
    });
    let mut has_fallback = vec![false; script.commands.len() + 1];
    for (index, command) in script.commands.iter().enumerate().rev() {
        let is_part_of_the_next = command.substituted || command.followed_by == Join::Pipe;
        has_fallback[index] = command.followed_by == Join::Or || (is_part_of_the_next && has_fallback[index + 1]);
    }
    for (index, command) in script.commands.iter().enumerate() {
        let Some(program) = command.innermost().first() else { continue };
        let name = command.name();
        may_find_more |= command.sourced_file().is_some() || name == "eval";
        facts.has_unseen_code |= name == "eval" || (program.literal().is_none() && !runs_code(command));
        facts.uses_the_machine |= command.outputs.iter().any(|file| !file.literal_head().starts_with("/dev/"));
        if is_builtin(&name) || functions.contains(&name) {
            continue;
        }
        facts.uses_the_machine |= !TEXT_TOOLS.split(' ').any(|tool| tool == name) && !runs_code(command);
        let runs = command.function.map_or(Runs::Always, |function| function_runs[function]).max(command.runs);
        let is_optional =
            has_fallback[index] || shell.probed.contains(&name) || looks_for_any || asks_its_version(command);
        if program.is(&name) && runs == Runs::Always && !is_optional && !may_find_more {
            facts.needed_programs.push(NeededProgram { name, span: program.span.clone() });
        }
    }
}

fn asks_its_version(command: &Command) -> bool {
    command.is_condition && command.arguments().iter().any(|word| word.is("--version"))
}

/// The places of the functions whose `$1` is not the script's own. After `main "$@"`, it is.
fn functions_with_own_arguments(script: &Script) -> Vec<Span> {
    let mut gets_the_scripts: HashMap<String, bool> = HashMap::new();
    for command in &script.commands {
        let first = command.arguments().first().and_then(lone_variable);
        let passes_them = command.function.is_none() && first.is_some_and(|variable| variable.name == "@");
        *gets_the_scripts.entry(command.name()).or_insert(true) &= passes_them;
    }
    let mut spans = Vec::new();
    for (name, span) in script.functions.iter().zip(&script.function_spans) {
        if gets_the_scripts.get(name) != Some(&true) {
            spans.push(span.clone());
        }
    }
    spans.sort_by_key(|span| span.start);
    spans
}

fn note_variables(shell: &Shell, text: &str, facts: &mut Facts) {
    let script = &shell.script;
    let tests = script.commands.iter().filter(|command| is_test(command));
    let tested: HashSet<&String> =
        tests.flat_map(Command::arguments).filter_map(lone_variable).map(|variable| &variable.name).collect();
    let sets_its_arguments =
        script.commands.iter().any(|command| command.name() == "set" && command.words.iter().any(|word| word.is("--")));
    let others = script.commands.iter().filter(|command| !matches!(command.name().as_str(), "echo" | "printf" | "[["));
    let passed_on: HashSet<usize> = others
        .flat_map(|command| &command.words)
        .filter_map(lone_variable)
        .map(|variable| variable.span.start)
        .collect();
    for command in script.commands.iter().filter(|command| command.name() == "printenv") {
        for word in command.arguments() {
            let name = word.literal().filter(|name| !shell.assigned.contains(name));
            facts.variables.extend(name.map(|name| VariableRead { name, span: word.span.clone(), is_optional: true }));
        }
    }
    let function_spans = functions_with_own_arguments(script);
    for variable in &script.variables {
        if is_name(&variable.name) && !shell.assigned.contains(&variable.name) {
            let is_optional = variable.has_fallback || tested.contains(&variable.name);
            facts.variables.push(VariableRead {
                name: variable.name.clone(),
                span: variable.span.clone(),
                is_optional,
            });
            continue;
        }
        let reads_them_all = matches!(variable.name.as_str(), "@" | "*") && !passed_on.contains(&variable.span.start);
        let is_an_argument = (matches!(variable.name.as_str(), "1" | "2") || reads_them_all) && !sets_its_arguments;
        if is_an_argument && !has_a_default(variable, text) && !is_inside(&function_spans, &variable.span) {
            facts.first_argument.get_or_insert(variable.span.clone());
        }
    }
}

/// `${1:-x}` has one, and `${1:-}` has none.
fn has_a_default(variable: &Variable, text: &str) -> bool {
    let written = text.get(variable.span.clone()).unwrap_or_default();
    variable.has_fallback && !written.ends_with("-}") && !written.ends_with("-\"\"}") && !written.contains('?')
}

/// `spans` are in order of their starts.
fn is_inside(spans: &[Span], inner: &Span) -> bool {
    let before = &spans[..spans.partition_point(|span| span.start <= inner.start)];
    // Functions may be nested, but never many deep.
    before.iter().rev().take(LONGEST_PIPELINE).any(|span| span.contains(&inner.start))
}

fn note_words(script: &Script, text: &str, facts: &mut Facts) {
    for command in &script.commands {
        let is_text = matches!(command.name().as_str(), "echo" | "printf") || is_test(command);
        let arguments = if is_text { &[] } else { command.arguments() };
        for word in arguments.iter().chain(&command.inputs).chain(&command.outputs) {
            let path = word.literal().and_then(|text| StreamPath::of(text.trim_start_matches('@'), &word.span));
            facts.stream_paths.extend(path);
        }
    }
    for variable in script.variables.iter().filter(|variable| variable.name == "1") {
        let written = text.get(variable.span.clone()).unwrap_or_default();
        let default = written.strip_prefix("${1:-").and_then(|rest| rest.strip_suffix('}'));
        facts.stream_paths.extend(default.and_then(|path| StreamPath::of(path, &variable.span)));
    }
    let tests = script.commands.iter().filter(|command| command.name() == "[[");
    let greps = script.commands.iter().filter(|command| command.name() == "grep" && operands(command).count() == 1);
    let globs = script.case_patterns.iter().chain(tests.flat_map(Command::arguments));
    let mut patterns = globs.filter(|word| word.has_unquoted(&['*'])).chain(greps.flat_map(operands));
    let slash_test = patterns.find(|word| is_piece_of_a_path(&word.literal_tail()));
    facts.slash_test = slash_test.map(|word| word.span.clone());
}
