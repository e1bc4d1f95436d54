//! Follows the payload through a shell script: from stdin, into variables and functions, and through pipes to jq.
//!
//! The script's `Flow` does the following. A command that passes a part of the payload on is taken to print a *mark*,
//! which is a hole that names the part. So in `call=$(cat); echo "$call" | jq .tool_input`, `cat` prints the mark of
//! the whole payload, that mark becomes jq's stdin, and jq prints the mark of `tool_input`.

use std::collections::{HashMap, HashSet};

use super::jq::{self, Jq};
use crate::base::model::Span;
use crate::code::program::library::{Stream, stream_at};
use crate::code::{SourceText, compares_texts, matches_pattern};
use crate::command::validate::lint::script::facts::{Facts, KeyRead, StdinSource};
use crate::shell::{FlowStep, HOLE, Machine, Runs, SimpleCommand, Sink, Word, is_listed};

/// A mark is this character, then each key after the same character, and then a `HOLE`.
const MARK: char = '\u{f8f2}';

/// A machine of which nothing is known, except that stdin has the payload.
pub struct PayloadMachine;

impl Machine for PayloadMachine {
    fn output(&self, step: &FlowStep) -> Option<String> {
        let Some(path) = passed_on(step) else { return jq::answers(step).filter(|texts| texts.len() == 1)?.pop() };
        Some(path.iter().fold(MARK.to_string(), |mark, key| format!("{mark}{MARK}{key}")) + &HOLE.to_string())
    }

    fn succeeds(&self, step: &FlowStep) -> Option<bool> {
        step.folder_entered().map(|_| true).or_else(|| compares_texts(step))
    }

    fn matches(&self, pattern: &Word, text: &str) -> Option<bool> {
        matches_pattern(pattern, text)
    }
}

/// The part of the payload that a text is, if it is one mark and nothing else.
fn marked_path(text: &str) -> Option<Vec<String>> {
    let keys =
        text.trim_end_matches('\n').strip_prefix(MARK)?.strip_suffix(HOLE).filter(|keys| !keys.contains(HOLE))?;
    Some(keys.split(MARK).skip(1).map(str::to_owned).collect())
}

/// The text with a plain hole for each mark.
pub fn without_marks(text: &str) -> String {
    let pieces: Vec<&str> = text.split(HOLE).map(|piece| piece.split(MARK).next().unwrap_or(piece)).collect();
    pieces.join(&HOLE.to_string())
}

fn input_of(step: &FlowStep) -> StdinSource {
    match &step.stdin {
        // It has `</dev/stdin`.
        None if !step.command.redirections.inputs.is_empty() => StdinSource::Payload(Vec::new()),
        None => StdinSource::Inherited,
        Some(text) => marked_path(text).map_or(StdinSource::Other, StdinSource::Payload),
    }
}

fn payload_on_stdin(step: &FlowStep) -> Option<Vec<String>> {
    step.stdin.as_deref().map_or(Some(Vec::new()), marked_path)
}

/// The part of the payload that a command copies from its stdin, if that is all that it gives.
fn passed_on(step: &FlowStep) -> Option<Vec<String>> {
    let command = &step.command;
    let mut path = payload_on_stdin(step)?;
    if let Some(jq) = Jq::of(command) {
        let filter = jq.filter.filter(|filter| jq.reads_stdin && filter.is_known() && jq::is_one_path(&filter.text))?;
        path.extend(jq::paths(&filter.text).pop()?.keys);
        return Some(path);
    }
    let copies_stdin = match command.name() {
        "cat" => command.operands().all(|file| stream_at(&file.text) == Some(Stream::Stdin)),
        name => matches!(name, "tee" | "read" | ""),
    };
    copies_stdin.then_some(path)
}

fn reads_stdin(command: &SimpleCommand) -> bool {
    if let Some(jq) = Jq::of(command) {
        return jq.reads_stdin && !command.has_argument(&["/dev/stdin"]);
    }
    // With more operands than this, it reads those files.
    let most_operands = match command.name() {
        "cat" | "wc" => Some(0),
        name if is_listed(name, "head tail grep egrep rg sed awk") => Some(1),
        name => is_listed(name, "tr tee dd read mapfile").then_some(usize::MAX),
    };
    most_operands.is_some_and(|most| command.operands().count() <= most)
        || command.has_argument(&["-", "@-"])
        || command.starts_with(&["xargs"])
}

/// Notes in `facts` what the script reads of the payload.
pub fn follow(source: &SourceText, steps: &[FlowStep], facts: &mut Facts) {
    let called: HashSet<&str> = steps.iter().map(|step| step.command.name()).collect();
    let mut printer = None;
    let mut unescaping_read = None;
    for step in steps {
        let (command, input) = (&step.command, input_of(step));
        if input == StdinSource::Inherited && reads_stdin(command) {
            facts.reads_stdin = true;
            let is_certain = command.place.function.is_none() && step.runs == Runs::Always;
            let reads_all = command.name() == "cat" || Jq::of(command).is_some_and(|jq| jq.filter.is_some());
            if is_certain && reads_all && facts.shell.whole_readers.last() != Some(&step.index) {
                facts.shell.whole_readers.push(step.index);
            }
            let is_raw = command.arguments().iter().any(|word| word.text.starts_with('-') && word.text.contains('r'));
            if is_certain && command.name() == "read" && !is_raw {
                unescaping_read = Some(step.index);
            }
        }
        // A function that the script does not call may be given any stdin.
        let is_called =
            command.place.function.is_none_or(|index| called.contains(&*source.script.functions[index].name));
        note_keys(step, is_called, &source.text, facts);
        if matches!(input, StdinSource::Payload(_)) && (Jq::of(command).is_some() || command.runs_code()) {
            facts.shell.printers.extend(printer.take().filter(|_| command.redirections.here_text.is_none()));
            facts.shell.unescaping_read = facts.shell.unescaping_read.or(unescaping_read);
        } else if prints_payload(step) {
            printer = Some(step.index);
        } else if step.stdin.is_none() {
            printer = None;
        }
        if !command.words.is_empty() {
            facts.shell.inputs.entry(step.index).or_insert(input);
        }
    }
    note_uses_of_variables(source, steps, facts);
}

fn prints_payload(step: &FlowStep) -> bool {
    step.stdout == Sink::Captured
        && step.command.is_printer()
        && step.printed().is_some_and(|text| marked_path(&text).is_some())
}

/// Notes what one command reads of a payload on its stdin.
fn note_keys(step: &FlowStep, is_called: bool, text: &str, facts: &mut Facts) {
    let command = &step.command;
    let Some(start) = payload_on_stdin(step) else { return };
    let only_hands_it_on = command.runs_code() || command.name() == "read" || command.words.is_empty();
    if only_hands_it_on || !(reads_stdin(command) || step.stdin.is_some() && command.place.function.is_none()) {
        return;
    }
    // What it passes on is judged where that arrives.
    let is_used_whole = step.stdout != Sink::Captured || passed_on(step).is_none();
    let jq = Jq::of(command).filter(|jq| jq.reads_stdin && is_called);
    match jq.and_then(|jq| jq.filter).filter(|filter| filter.is_known()) {
        Some(filter) => {
            for path in jq::paths(&filter.text) {
                let span = place_of(&path.written, &filter.span, text);
                facts.keys.push(KeyRead { path: [start.clone(), path.keys].concat(), span, is_used_whole });
            }
        }
        None if is_used_whole => facts.keys.push(KeyRead { path: start, span: command.span.clone(), is_used_whole }),
        None => {}
    }
}

/// Where a piece of a filter is written: in the filter's word, or else where a function was given it.
fn place_of(piece: &str, word: &Span, text: &str) -> Span {
    let in_word = text.get(word.clone()).and_then(|written| Some(word.start + written.find(piece)?));
    in_word.or_else(|| text.find(piece)).map_or(word.clone(), |start| start..start + piece.len())
}

/// A variable with a part of the payload counts as used whole, unless it is only piped on or tested for being empty.
fn note_uses_of_variables(source: &SourceText, steps: &[FlowStep], facts: &mut Facts) {
    let mut holders: HashMap<&str, Vec<String>> = HashMap::new();
    let mut followed = HashSet::new();
    for step in steps {
        let (command, written) = (&step.command, &source.script.commands[step.index]);
        for assignment in &command.assignments {
            holders.extend(marked_path(&assignment.value.text).map(|path| (assignment.name.as_str(), path)));
        }
        if let (Some(name), Some(path)) = (command.variables_set().last(), payload_on_stdin(step)) {
            holders.insert(name, path);
        }
        let only_passes = prints_payload(step) || (command.is_test() && command.has_argument(&["-z", "-n"]));
        let passed = if only_passes { &written.words[..] } else { &[] };
        let words = passed.iter().chain(source.script.here_text(written));
        followed.extend(words.filter_map(Word::lone_variable).map(|variable| variable.span.start));
    }
    for variable in source.script.variables.iter().filter(|variable| !followed.contains(&variable.span.start)) {
        if let Some(path) = holders.get(variable.name.as_str()) {
            facts.keys.push(KeyRead { path: path.clone(), span: variable.span.clone(), is_used_whole: true });
        }
    }
}
