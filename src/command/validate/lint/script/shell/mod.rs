//! The facts of a shell script.

mod input;
mod jq;
mod output;

use std::collections::{HashMap, HashSet};

use input::PayloadMachine;

use super::facts::{Facts, NeededProgram, ShellFacts, StreamPath, VariableRead};
use crate::code::SourceText;
use crate::command::validate::lint::wording::is_piece_of_a_path;
use crate::shell::{
    Budget, Flow, FlowStep, Join, Runs, Script, SimpleCommand, Variable, Variables, Word, is_builtin, is_listed,
    is_name, runs_in_own_shell,
};

/// A script that looks with one of these before it runs something means to do without it.
pub const LOOKUPS: [&str; 4] = ["command", "which", "type", "hash"];
/// These only turn text into text.
const TEXT_TOOLS: &str = "awk basename cat cut dirname egrep grep head jq sed sort tail tr uniq wc";

pub fn facts(source: &SourceText) -> Facts {
    let SourceText { script, text, .. } = source;
    let flow = Flow::of(script, Variables::default(), &PayloadMachine, &mut Budget::default());
    let probes = script.commands.iter().filter(|command| command.is_test() || LOOKUPS.contains(&command.name()));
    let shebang = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let set = named(script, "set").flat_map(SimpleCommand::arguments).map(|word| word.text.as_str());
    let shell = ShellFacts {
        probed: probes.flat_map(SimpleCommand::arguments).map(|word| word.literal_tail().to_owned()).collect(),
        assigned: own_variables(script),
        options: set.chain(shebang.split_whitespace()).map(str::to_owned).collect(),
        ..ShellFacts::default()
    };
    let steps = output::steps(source, &flow.steps);
    let mut facts = Facts { steps, shell, has_unseen_code: flow.is_cut, ..Facts::default() };
    input::follow(source, &flow.steps, &mut facts);
    note_programs(script, &flow.steps, &mut facts);
    note_variables(script, &mut facts);
    note_first_argument(script, &mut facts);
    note_paths(script, &flow.steps, &mut facts);
    facts
}

fn named<'s>(script: &'s Script, name: &'s str) -> impl Iterator<Item = &'s SimpleCommand> {
    script.commands.iter().filter(move |command| command.name() == name)
}

/// `NAME=${NAME:-}` only gives a default to a variable of the environment, so that does not count.
fn own_variables(script: &Script) -> HashSet<String> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for name in &script.assigned {
        *counts.entry(name).or_default() += 1;
    }
    for assignment in script.commands.iter().flat_map(|command| &command.assignments) {
        let Some(variable) = assignment.value.lone_variable().filter(|read| read.name == assignment.name) else {
            continue;
        };
        if variable.fallback.as_ref().is_none_or(|fallback| fallback.is_known()) {
            counts.entry(&assignment.name).and_modify(|count| *count = count.saturating_sub(1));
        }
    }
    counts.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name.to_owned()).collect()
}

fn note_programs(script: &Script, steps: &[FlowStep], facts: &mut Facts) {
    let functions: HashSet<&str> = script.functions.iter().map(|function| function.name.as_str()).collect();
    // A file that it sources may define the name, and may change PATH.
    let mut may_find_more = facts.shell.assigned.contains("PATH");
    // With `command -v "$1"` it may have looked for any of them.
    let mut lookups = script.commands.iter().filter(|command| command.starts_with(&LOOKUPS));
    let looks_for_any = lookups.any(|command| command.words.iter().any(|word| word.lone_variable().is_some()));
    let mut has_fallback = vec![false; script.commands.len() + 1];
    for (index, command) in script.commands.iter().enumerate().rev() {
        let is_part_of_the_next = command.substituted || command.followed_by == Join::Pipe;
        has_fallback[index] = command.followed_by == Join::Or || (is_part_of_the_next && has_fallback[index + 1]);
    }
    for step in steps {
        let (command, name) = (&step.command, step.command.name());
        may_find_more |= runs_in_own_shell(name);
        facts.uses_the_machine |= command.redirections.outputs.iter().any(|file| !file.text.starts_with("/dev/"));
        let Some(program) = script.commands[step.index].innermost().first() else { continue };
        if command.words.is_empty() || is_builtin(name) || functions.contains(name) {
            continue;
        }
        facts.uses_the_machine |= !is_listed(name, TEXT_TOOLS) && !command.runs_code();
        let is_probed = looks_for_any || facts.shell.probed.contains(name);
        let asks_its_version = command.place.is_condition && command.has_argument(&["--version"]);
        let is_optional = has_fallback[step.index] || is_probed || asks_its_version;
        if program.is(name) && step.runs == Runs::Always && !is_optional && !may_find_more {
            facts.needed_programs.push(NeededProgram { name: name.to_owned(), span: program.span.clone() });
        }
    }
}

fn note_variables(script: &Script, facts: &mut Facts) {
    let test_words = script.commands.iter().filter(|command| command.is_test()).flat_map(SimpleCommand::arguments);
    let tested: HashSet<&String> = test_words.filter_map(Word::lone_variable).map(|variable| &variable.name).collect();
    for word in named(script, "printenv").flat_map(SimpleCommand::arguments) {
        facts.variables.push(VariableRead { name: word.text.clone(), span: word.span.clone(), is_optional: true });
    }
    for Variable { name, span, fallback, .. } in &script.variables {
        let is_optional = fallback.is_some() || tested.contains(name);
        facts.variables.push(VariableRead { name: name.clone(), span: span.clone(), is_optional });
    }
    facts.variables.retain(|read| is_name(&read.name) && !facts.shell.assigned.contains(&read.name));
}

/// Notes where the script first reads an argument of its own, with no default for it.
fn note_first_argument(script: &Script, facts: &mut Facts) {
    if named(script, "set").any(|command| command.has_argument(&["--"])) {
        return;
    }
    // Whether every call of a function is like `main "$@"`, so that its arguments are the script's.
    let mut gets_the_scripts: HashMap<&str, bool> = HashMap::new();
    let mut passed_on = HashSet::new();
    for command in &script.commands {
        let first = command.arguments().first().and_then(Word::lone_variable);
        let passes_them = command.place.function.is_none() && first.is_some_and(|variable| variable.name == "@");
        *gets_the_scripts.entry(command.name()).or_insert(true) &= passes_them;
        if !command.is_printer() && command.name() != "[[" {
            passed_on.extend(command.words.iter().filter_map(Word::lone_variable).map(|variable| variable.span.start));
        }
    }
    let is_an_argument = |variable: &&Variable| {
        let reads_them_all = is_listed(&variable.name, "@ *") && !passed_on.contains(&variable.span.start);
        let has_a_default = variable.fallback.as_ref().is_some_and(|fallback| !fallback.is(""));
        (is_listed(&variable.name, "1 2") || reads_them_all)
            && !has_a_default
            && variable.function.is_none_or(|index| gets_the_scripts.get(&*script.functions[index].name) == Some(&true))
    };
    facts.first_argument = script.variables.iter().find(is_an_argument).map(|variable| variable.span.clone());
}

/// Notes the streams that are opened by a path, and the first pattern with a piece of a path in it.
fn note_paths(script: &Script, steps: &[FlowStep], facts: &mut Facts) {
    for command in steps.iter().map(|step| &step.command) {
        let arguments = if command.is_printer() || command.is_test() { &[] } else { command.arguments() };
        for word in arguments.iter().chain(&command.redirections.inputs).chain(&command.redirections.outputs) {
            facts.stream_paths.extend(StreamPath::of(word.text.trim_start_matches('@'), &word.span));
        }
    }
    let greps = named(script, "grep").filter(|command| command.operands().count() == 1);
    let globs = script.case_patterns.iter().chain(named(script, "[[").flat_map(SimpleCommand::arguments));
    let mut patterns =
        globs.filter(|word| word.is_pattern && word.text.contains('*')).chain(greps.flat_map(SimpleCommand::operands));
    facts.slash_test = patterns.find(|word| is_piece_of_a_path(word.literal_tail())).map(|word| word.span.clone());
}
