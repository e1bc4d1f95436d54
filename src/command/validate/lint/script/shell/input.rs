//! Follows the payload through a shell script: from stdin, into variables, and through pipes to jq.

use std::collections::{HashMap, HashSet};

use super::jq::{self, Jq};
use super::{commands_by_name, operands, runs_code};
use crate::base::model::Span;
use crate::command::validate::lint::script::facts::{Facts, KeyRead, Stream, StreamPath};
use crate::shell::{Command, Join, Part, Runs, Script, Variable, Word};

/// These read stdin when they have no more operands than this.
const FILTERS: [(&str, usize); 14] = [
    ("cat", 0),
    ("head", 1),
    ("tail", 1),
    ("wc", 0),
    ("grep", 1),
    ("egrep", 1),
    ("rg", 1),
    ("sed", 1),
    ("awk", 1),
    ("tr", usize::MAX),
    ("tee", usize::MAX),
    ("dd", usize::MAX),
    ("read", usize::MAX),
    ("mapfile", usize::MAX),
];

/// What a command gets on stdin.
#[derive(Clone, PartialEq)]
pub enum Input {
    /// The script's own stdin.
    Inherited,
    /// The payload, or the value at this path in it.
    Payload(Vec<String>),
    Other,
}

#[derive(Default)]
pub struct Flow {
    /// For each command.
    pub inputs: Vec<Input>,
    /// The commands that print a variable with the payload into a JSON parser.
    pub payload_printers: Vec<usize>,
    /// A `read` without `-r` whose variable goes into a JSON parser.
    pub unescaping_read: Option<usize>,
    /// The first command that always runs, and reads all of stdin.
    pub first_reader: Option<usize>,
    /// A command that reads stdin after another has read all of it.
    pub second_reader: Option<usize>,
}

struct Tracker<'a> {
    script: &'a Script,
    text: &'a str,
    /// The variables that hold the payload, or the value at a path in it.
    holders: HashMap<&'a str, Vec<String>>,
    inputs: Vec<Input>,
    callers: HashMap<String, Vec<&'a Command>>,
}

struct Filter {
    text: String,
    span: Span,
}

pub fn follow(script: &Script, text: &str, facts: &mut Facts) -> Flow {
    let mut tracker =
        Tracker { script, text, holders: HashMap::new(), inputs: Vec::new(), callers: commands_by_name(script) };
    // Twice, since a function may use a variable that is set below it.
    tracker.track();
    tracker.track();
    let mut flow = Flow::default();
    // The starts of the uses of variables whose readers are known.
    let mut followed = HashSet::new();
    let mut unescaping_read = None;
    for (index, command) in script.commands.iter().enumerate() {
        let is_parser = Jq::of(command).is_some() || runs_code(command);
        if tracker.inputs[index] == Input::Inherited && reads_stdin(command) {
            facts.reads_stdin = true;
            let is_certain = command.function.is_none() && command.runs == Runs::Always;
            if reads_all_of_stdin(command) && is_certain {
                match flow.first_reader {
                    None => flow.first_reader = Some(index),
                    Some(_) => flow.second_reader = flow.second_reader.or(Some(index)),
                }
            }
            let has_raw_option = command
                .arguments()
                .iter()
                .any(|word| word.literal_head().starts_with('-') && word.literal_head().contains('r'));
            if command.name() == "read" && is_certain && !has_raw_option {
                unescaping_read = Some(index);
            }
        }
        tracker.note_reads(index, facts);
        if is_parser && matches!(tracker.inputs[index], Input::Payload(_)) {
            let is_a_copier = |before: &usize| matches!(script.commands[*before].name().as_str(), "tee" | "cat");
            let source =
                command.upstream.clone().rev().take(super::LONGEST_PIPELINE).find(|before| !is_a_copier(before));
            let printer = source.filter(|before| is_printer(&script.commands[*before]));
            let words = printer.map_or(command.here_text.as_slice(), |before| script.commands[before].arguments());
            followed.extend(words.iter().filter_map(lone_variable).map(|variable| variable.span.start));
            flow.payload_printers.extend(printer);
            flow.unescaping_read = flow.unescaping_read.or(unescaping_read);
        } else if command.words.iter().any(|word| word.is("-z") || word.is("-n")) && super::is_test(command) {
            followed.extend(command.words.iter().filter_map(lone_variable).map(|variable| variable.span.start));
        }
    }
    for variable in script.variables.iter().filter(|variable| !followed.contains(&variable.span.start)) {
        if let Some(path) = tracker.holders.get(variable.name.as_str()) {
            facts.keys.push(KeyRead { path: path.clone(), span: variable.span.clone(), is_used_whole: true });
        }
    }
    flow.inputs = tracker.inputs;
    flow
}

impl<'a> Tracker<'a> {
    fn track(&mut self) {
        self.inputs.clear();
        let mut overwritten = Vec::new();
        for command in &self.script.commands {
            let input = self.input_of(command);
            if command.name() == "read" && input == Input::Inherited && command.function.is_none() {
                let name = command.words.last().and_then(|word| self.text.get(word.span.clone()));
                self.holders.extend(name.map(|name| (name, Vec::new())));
            }
            self.inputs.push(input);
            for (name, value) in command.named_assignments() {
                match self.value_of(command, value) {
                    Some(path) => _ = self.holders.insert(name, path),
                    None if value.literal().is_none() => overwritten.push(name.as_str()),
                    None => {}
                }
            }
        }
        for name in overwritten {
            self.holders.remove(name);
        }
    }

    fn input_of(&self, command: &Command) -> Input {
        let held = if let Some(word) = &command.here_text {
            self.held_by(word)
        } else if let Some(file) = command.inputs.first() {
            is_stdin_path(file).then(Vec::new)
        } else if let Some(before) = command.upstream.clone().last() {
            self.output_of(before)
        } else if command.preceded_by == Join::Pipe {
            None
        } else {
            return Input::Inherited;
        };
        held.map_or(Input::Other, Input::Payload)
    }

    fn held_by(&self, word: &Word) -> Option<Vec<String>> {
        self.holders.get(lone_variable(word)?.name.as_str()).cloned()
    }

    /// The part of the payload that an assignment's value is, if any.
    fn value_of(&self, command: &Command, value: &Word) -> Option<Vec<String>> {
        if let Some(path) = self.held_by(value) {
            return Some(path);
        }
        // What comes after `||` is a fallback.
        let is_inside = |index: &usize| value.span.contains(&self.script.commands[*index].span.start);
        let mut inner = command.inner.clone().take(super::LONGEST_PIPELINE).filter(is_inside);
        self.output_of(inner.find(|index| self.script.commands[*index].followed_by != Join::Pipe)?)
    }

    /// The part of the payload that a command prints, if that is all that it prints.
    fn output_of(&self, index: usize) -> Option<Vec<String>> {
        let command = &self.script.commands[index];
        if is_printer(command) {
            return self.held_by(command.arguments().last()?);
        }
        let mut path = self.payload_on_stdin(index)?;
        if let Some(jq) = Jq::of(command) {
            let filter = jq.filter?.literal().filter(|filter| jq.reads_stdin && jq::is_one_path(filter))?;
            path.extend(jq::paths(&filter).pop()?.keys);
            path.truncate(super::LONGEST_PIPELINE);
            return Some(path);
        }
        let copies_stdin = match command.name().as_str() {
            "cat" => operands(command).all(is_stdin_path),
            name => name == "tee" || command.words.is_empty(),
        };
        copies_stdin.then_some(path)
    }

    fn payload_on_stdin(&self, index: usize) -> Option<Vec<String>> {
        match self.inputs.get(index)? {
            Input::Inherited => Some(Vec::new()),
            Input::Payload(path) => Some(path.clone()),
            Input::Other => None,
        }
    }

    fn note_reads(&self, index: usize, facts: &mut Facts) {
        let command = &self.script.commands[index];
        let Some(start) = self.payload_on_stdin(index) else { return };
        let is_inherited = self.inputs[index] == Input::Inherited;
        if runs_code(command) || (is_inherited && !reads_stdin(command)) {
            return;
        }
        // What it passes on is judged where that arrives.
        let passes_on = (command.substituted || command.followed_by == Join::Pipe) && self.output_of(index).is_some();
        // A function's stdin may be a pipe of its caller's.
        let is_surely_the_payload = !is_inherited || command.function.is_none();
        let filter = Jq::of(command).filter(|jq| jq.reads_stdin && is_surely_the_payload).and_then(|jq| jq.filter);
        let filters = filter.and_then(|filter| self.filters(command, filter)).unwrap_or_default();
        if filters.is_empty() && !passes_on && command.name() != "read" {
            facts.keys.push(KeyRead { path: start.clone(), span: command.span.clone(), is_used_whole: true });
        }
        for filter in filters {
            for path in jq::paths(&filter.text).into_iter().take(super::LONGEST_PIPELINE) {
                let span = self.place_in(&filter.span, &path.written);
                facts.keys.push(KeyRead { path: [start.clone(), path.keys].concat(), span, is_used_whole: !passes_on });
            }
        }
    }

    /// The filter itself or, in a helper such as `field() { jq -r "$1"; }`, what each call makes of it.
    fn filters(&self, command: &Command, filter: &Word) -> Option<Vec<Filter>> {
        if let Some(text) = filter.literal() {
            return Some(vec![Filter { text, span: filter.span.clone() }]);
        }
        let callers = self.callers.get(&self.script.functions[command.function?])?;
        if callers.len() > super::LONGEST_PIPELINE {
            return None;
        }
        let mut filters = Vec::new();
        for caller in callers {
            let argument = caller.arguments().first()?;
            let mut text = String::new();
            for part in &filter.parts {
                match part {
                    Part::Variable(variable) if variable.name == "1" => text += &argument.literal()?,
                    other => text += other.text()?,
                }
            }
            filters.push(Filter { text, span: argument.span.clone() });
        }
        Some(filters)
    }

    fn place_in(&self, span: &Span, piece: &str) -> Span {
        match self.text.get(span.clone()).and_then(|text| text.find(piece)) {
            Some(offset) => span.start + offset..span.start + offset + piece.len(),
            None => span.clone(),
        }
    }
}

/// The variable that a word consists of, quotes and a final line break aside.
pub fn lone_variable(word: &Word) -> Option<&Variable> {
    let mut parts = word.parts.iter().filter(|part| !matches!(part.text(), Some("" | "\n")));
    match (parts.next(), parts.next()) {
        (Some(Part::Variable(variable)), None) => Some(variable),
        _ => None,
    }
}

fn is_printer(command: &Command) -> bool {
    matches!(command.name().as_str(), "echo" | "printf")
}

fn is_stdin_path(word: &Word) -> bool {
    let path = word.literal().and_then(|text| StreamPath::of(&text, &word.span));
    word.is("-") || path.is_some_and(|path| path.stream == Stream::Stdin)
}

fn reads_stdin(command: &Command) -> bool {
    if let Some(jq) = Jq::of(command) {
        return jq.reads_stdin && !operands(command).any(|word| word.is("/dev/stdin"));
    }
    let name = command.name();
    let names_stdin = command.arguments().iter().any(|word| word.is("-") || word.is("@-"));
    let is_filter = FILTERS.iter().any(|(filter, most)| *filter == name && operands(command).count() <= *most);
    is_filter || names_stdin || command.words.first().is_some_and(|word| word.is("xargs"))
}

fn reads_all_of_stdin(command: &Command) -> bool {
    Jq::of(command).is_some_and(|jq| jq.filter.is_some()) || command.name() == "cat"
}
