//! What a shell script prints, and how it exits.
//!
//! The script's `Flow` has a step for each way in which a command may run, such as each call of its function. Here
//! the steps of one command become one `ScriptStep`, which prints any of their texts.

use std::collections::{HashMap, HashSet};

use super::input::without_marks;
use super::jq::{self, Jq};
use crate::code::SourceText;
use crate::code::program::library::Stream;
use crate::command::validate::lint::script::facts::{MOST_OF_EACH, ScriptStep, StepKind, Text};
use crate::shell::{FlowStep, HOLE, Join, Runs, SimpleCommand, Sink, Word, is_listed};

/// With more texts than this, only what they share is known.
const MOST_TEXTS: usize = 12;

struct OutputReader<'a> {
    source: &'a SourceText,
    /// For each command, its steps.
    steps: Vec<Vec<&'a FlowStep>>,
    /// For each variable, the commands that assign it.
    assigners: HashMap<&'a str, Vec<usize>>,
    /// How often each word occurs in the text.
    mentions: HashMap<&'a str, usize>,
}

/// What the test before a branch says of the commands in it.
#[derive(Clone, Copy, Default)]
struct OutputBranch {
    number: usize,
    handles_failure: bool,
    has_nothing_to_judge: bool,
    needs_an_option: bool,
}

pub fn steps(source: &SourceText, flow: &[FlowStep]) -> Vec<ScriptStep> {
    let reader = OutputReader::new(source, flow);
    let (commands, functions) = (&source.script.commands, &source.script.functions);
    let statuses = reader.status_variables();
    // A function's name may be computed, as in `"check_$tool"`.
    let computes_a_name = commands.iter().any(|command| command.words.first().is_some_and(|word| !word.is_known()));
    let mut steps: Vec<ScriptStep> = Vec::new();
    let mut branch = OutputBranch::default();
    let mut has_moved_stdout = false;
    // For each name that is called, whether every call needs an option.
    let mut calls: HashMap<&str, bool> = HashMap::new();
    let mut previous: Option<&SimpleCommand> = None;
    for (index, command) in commands.iter().enumerate().filter(|(_, command)| !command.substituted) {
        if let Some(previous) = previous.replace(command).filter(|previous| starts_a_branch(previous, command)) {
            branch = OutputBranch::after(previous, command, &source.text, branch.number + 1);
        }
        *calls.entry(command.name()).or_insert(true) &= branch.needs_an_option;
        has_moved_stdout |= command.name() == "exec" && command.redirections.stdout.is_some();
        let function = command.place.function;
        let is_unused = function.is_some_and(|index| reader.mentions.get(&*functions[index].name) == Some(&1));
        if (is_unused && !computes_a_name) || steps.len() > MOST_OF_EACH {
            continue;
        }
        let action = match reader.action(index, &statuses) {
            Some(StepKind::Print(Stream::Stdout, _)) if has_moved_stdout => {
                StepKind::Print(Stream::Stdout, vec![Text::always(HOLE)])
            }
            Some(action) => action,
            None => continue,
        };
        let runs = match command.name() {
            // A status that is assigned may be replaced before the script exits with it.
            "" => reader.runs(index).max(Runs::Otherwise),
            "trap" => Runs::Sometimes,
            _ => reader.runs(index),
        };
        let handles_failure =
            branch.handles_failure || (branch.has_nothing_to_judge && matches!(action, StepKind::Exit(Some(0))));
        let OutputBranch { number: branch, needs_an_option, .. } = branch;
        let step =
            ScriptStep { action, span: command.span.clone(), runs, function, branch, handles_failure, needs_an_option };
        if !steps.last_mut().is_some_and(|last| continue_answer(last, &step)) {
            steps.push(step);
        }
    }
    for step in &mut steps {
        step.needs_an_option |= step.function.is_some_and(|index| calls.get(&*functions[index].name) == Some(&true));
    }
    steps
}

impl<'a> OutputReader<'a> {
    fn new(source: &'a SourceText, flow: &'a [FlowStep]) -> Self {
        let commands = &source.script.commands;
        let steps = vec![Vec::new(); commands.len()];
        let mut reader = Self { source, steps, assigners: HashMap::new(), mentions: HashMap::new() };
        for step in flow.iter().filter(|step| step.command.span == commands[step.index].span) {
            reader.steps[step.index].push(step);
        }
        for (index, steps) in reader.steps.iter_mut().enumerate() {
            // Arguments that lead into another branch of a function are not printed in this one.
            if steps.iter().any(|step| step.is_reached) {
                steps.retain(|step| step.is_reached);
            }
            for assignment in &commands[index].assignments {
                reader.assigners.entry(&assignment.name).or_default().push(index);
            }
        }
        for word in source.text.split(|character: char| !character.is_alphanumeric() && character != '_') {
            *reader.mentions.entry(word).or_default() += 1;
        }
        reader
    }

    fn runs(&self, command: usize) -> Runs {
        self.steps[command].iter().map(|step| step.runs).min().unwrap_or(Runs::Sometimes)
    }

    /// The numbers that a word of a command may be. `None` if it may be anything else.
    fn codes(&self, command: usize, word: impl Fn(&SimpleCommand) -> Option<&Word>) -> Option<HashSet<i32>> {
        self.steps[command].iter().map(|step| word(&step.command)?.text.parse().ok()).collect()
    }

    fn only_code(&self, command: usize, word: impl Fn(&SimpleCommand) -> Option<&Word>) -> Option<i32> {
        self.codes(command, word).filter(|codes| codes.len() == 1)?.into_iter().next()
    }

    /// With `status=1` and a later `exit $status`, the choice is made at the assignment, so the exit is placed there.
    fn status_variables(&self) -> HashSet<&'a str> {
        let mut names = HashSet::new();
        let commands = &self.source.script.commands;
        for (index, exit) in commands.iter().enumerate().filter(|(_, command)| command.name() == "exit") {
            if self.codes(index, |exit| exit.arguments().first()).is_some_and(|codes| codes.len() > 1) {
                names.extend(exit.arguments().first().and_then(Word::lone_variable).map(|variable| &*variable.name));
            }
        }
        names.retain(|name| self.assigners.get(name).is_some_and(|commands| commands.len() > 1));
        names
    }

    fn action(&self, index: usize, statuses: &HashSet<&str>) -> Option<StepKind> {
        let command = &self.source.script.commands[index];
        let first = command.arguments().first();
        match command.name() {
            "exit" if first.and_then(Word::lone_variable).is_some_and(|code| statuses.contains(&*code.name)) => None,
            "exit" => Some(StepKind::Exit(self.only_code(index, |exit| exit.arguments().first()))),
            "" if statuses.contains(&*command.assignments.first()?.name) => {
                Some(StepKind::Exit(self.only_code(index, |command| Some(&command.assignments.first()?.value))))
            }
            // It turns other exit codes into that one.
            "trap" if first?.text.contains("exit 2") && command.has_argument(&["EXIT", "0"]) => {
                Some(StepKind::Exit(Some(2)))
            }
            // The script ends with a function's code, if the call is its last command.
            "return" if first?.is("2") => Some(StepKind::Exit(None)),
            _ => self.print(index, Stream::Stdout).or_else(|| self.print(index, Stream::Stderr)),
        }
    }

    fn print(&self, index: usize, stream: Stream) -> Option<StepKind> {
        let sink = if stream == Stream::Stdout { Sink::Stdout } else { Sink::Stderr };
        // The variables in it that have several values, each with the commands that assign it.
        let command = &self.source.script.commands[index];
        let variables = command.words.iter().chain(self.source.script.here_text(command)).flat_map(Word::variables);
        let assigned = variables.filter_map(|variable| self.assigners.get_key_value(&*variable.name));
        let varying: Vec<_> = assigned.filter(|(_, assigners)| assigners.len() > 1).collect();
        let mut texts: Vec<Text> = Vec::new();
        for step in self.steps[index].iter().filter(|step| step.stdout == sink) {
            for text in printed(step)?.iter().map(|text| without_marks(text.trim_end_matches('\n'))) {
                // A text that is always given, and is not the only one, is a default.
                let chosen = varying.first().map_or(step.runs, |(_, assigners)| self.when_assigned(assigners, &text));
                let chosen = chosen.max(Runs::Otherwise);
                match texts.iter().position(|earlier| earlier.text == text) {
                    Some(earlier) => texts[earlier].chosen = texts[earlier].chosen.min(chosen),
                    None if texts.len() <= MOST_TEXTS => texts.push(Text { text, chosen }),
                    None => return Some(StepKind::Print(stream, vec![Text::always(HOLE)])),
                }
            }
        }
        // Another use of a variable may be a test that keeps some of its values from being printed.
        let may_be_tested =
            varying.iter().any(|(name, assigners)| self.mentions.get(*name) > Some(&(assigners.len() + 1)));
        if texts.len() == 1 || may_be_tested {
            texts = vec![Text::always(shared_text(&texts)?)];
        }
        (!texts.is_empty()).then_some(StepKind::Print(stream, texts))
    }

    /// When the assignment runs whose value is in a text.
    fn when_assigned(&self, assigners: &[usize], text: &str) -> Runs {
        let is_in_it = |index: &&usize| {
            self.source.script.commands[**index].assignments.iter().any(|given| text.contains(&given.value.text))
        };
        let given = assigners.iter().take(MOST_TEXTS).filter(is_in_it);
        given.map(|index| self.runs(*index)).max().unwrap_or(Runs::Sometimes)
    }
}

/// `None` for a command that is not known to print.
fn printed(step: &FlowStep) -> Option<Vec<String>> {
    if Jq::of(&step.command).is_some() {
        return Some(jq::answers(step).unwrap_or(vec![HOLE.into()]));
    }
    let text = step.printed()?;
    // A `cat` after a pipe passes on what is judged where it is printed.
    let only_passes_on = step.command.preceded_by == Join::Pipe && text == HOLE.to_string();
    if only_passes_on { None } else { Some(vec![text]) }
}

/// The start and the end that texts have in common, with a hole where they differ.
fn shared_text(texts: &[Text]) -> Option<String> {
    let first = &texts.first()?.text;
    let all = |holds: &dyn Fn(&str) -> bool| texts.iter().all(|other| holds(&other.text));
    if all(&|other| other == first) {
        return Some(first.clone());
    }
    let cuts: Vec<usize> = first.char_indices().map(|(index, _)| index).chain([first.len()]).collect();
    let start = cuts[cuts.partition_point(|cut| all(&|other| other.starts_with(&first[..*cut]))) - 1];
    let end = cuts[cuts.partition_point(|cut| *cut < start || !all(&|other| other.ends_with(&first[*cut..])))];
    Some(format!("{}{HOLE}{}", &first[..start], &first[end..]))
}

/// Adds what `next` prints to an answer that `last` has opened and not closed. Says whether it did.
fn continue_answer(last: &mut ScriptStep, next: &ScriptStep) -> bool {
    let StepKind::Print(Stream::Stdout, so_far) = &mut last.action else { return false };
    let StepKind::Print(Stream::Stdout, more) = &next.action else { return false };
    let ([so_far], [more]) = (so_far.as_mut_slice(), more.as_slice()) else { return false };
    let text = &so_far.text;
    let is_open = text.trim_start().starts_with('{') && text.matches('{').count() > text.matches('}').count();
    if !is_open || last.branch != next.branch {
        return false;
    }
    so_far.text += &more.text;
    true
}

/// The exit goes with the echo in `test && echo no && exit 2`, and in `jq -n … || echo no; exit 2`.
fn starts_a_branch(previous: &SimpleCommand, command: &SimpleCommand) -> bool {
    let follows_a_fallback = previous.preceded_by == Join::Or
        && command.place.branch == previous.place.branch + 1
        && command.place.runs == Runs::Sometimes;
    let goes_with_it = previous.is_printer() && (command.preceded_by == Join::And || follows_a_fallback);
    previous.place.branch != command.place.branch && !goes_with_it
}

impl OutputBranch {
    /// The branch that starts with `first`, where `test` is the command before it.
    fn after(test: &SimpleCommand, first: &SimpleCommand, text: &str, number: usize) -> Self {
        let written = text.get(test.span.clone()).unwrap_or_default().to_ascii_lowercase();
        Self {
            number,
            handles_failure: first.place.runs != Runs::Always && is_about_the_machine(test),
            has_nothing_to_judge: test.is_test()
                && [" -z ", "$tool\"", "tool_name"].iter().any(|sign| written.contains(sign)),
            needs_an_option: needs_an_option(test, first, text),
        }
    }
}

/// Whether a command looks for a file or a program, or is a write to the disk whose failure the script asks about.
fn is_about_the_machine(command: &SimpleCommand) -> bool {
    let prints_to_a_file = is_listed(command.name(), "echo printf cat :")
        && command.redirections.outputs.iter().any(|file| !file.text.starts_with("/dev/"));
    let writes = prints_to_a_file || is_listed(command.name(), "mkdir mktemp touch cp mv rm ln chmod tee");
    (writes && (command.place.is_condition || command.followed_by == Join::Or))
        || (command.is_test() && command.has_argument(&["-d", "-e", "-f", "-r", "-w", "-x"]))
        || command.starts_with(&["cd", "command", "which", "type", "hash", "source", "."])
}

/// Whether `first` starts the branch after `[ "$1" = --test ]`, or the arm `--test)`.
fn needs_an_option(test: &SimpleCommand, first: &SimpleCommand, text: &str) -> bool {
    let follows = |command: &SimpleCommand, end: &str| {
        text.get(..command.span.start).is_some_and(|before| before.trim_end().ends_with(end))
    };
    if follows(first, "--test)") || follows(first, "--self-test)") {
        return true;
    }
    let [subject, operator, option, ..] = test.arguments() else { return false };
    let is_on_success = first.preceded_by == Join::And || (test.place.is_condition && !first.place.is_condition);
    let is_the_scripts_argument =
        test.place.function.is_none() && subject.lone_variable().is_some_and(|variable| variable.name == "1");
    let asks_for_one = (operator.is("=") || operator.is("==")) && option.text.starts_with("--") && !follows(test, "!");
    test.is_test() && test.preceded_by != Join::Or && is_on_success && is_the_scripts_argument && asks_for_one
}
