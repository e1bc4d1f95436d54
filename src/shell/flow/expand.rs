//! Expands the words of a command, once for each way to pick the values of its variables.

use std::path::Path;
use std::rc::Rc;

use super::state::{ARGUMENTS, BREAK, FOLDER, PREVIOUS_FOLDER, STDIN, ShellState, as_one_word, with_spaces};
use super::walk::{MOST_VALUES, Walker};
use super::{FlowStep, Variables};
use crate::base::model::normalize;
use crate::shell::{HOLE, Redirections, ShellAssignment, SimpleCommand, Variable, Word, WordPart, runs_in_own_shell};

/// What a step and a word cost in memory, besides their texts.
const STEP_BYTES: usize = 200;
const WORD_BYTES: usize = 40;

/// Which value each variable has, of those that have several. It counts through all combinations as an odometer does.
#[derive(Default)]
pub struct Picks {
    picks: Vec<Pick>,
    rounds: usize,
}

struct Pick {
    name: String,
    index: usize,
    count: usize,
}

impl Picks {
    /// After `MOST_VALUES` combinations comes a last one, in which all of them are holes.
    fn pick(&mut self, name: &str, values: &[String]) -> String {
        if let [only] = values {
            return only.clone();
        }
        if self.rounds == MOST_VALUES || self.picks.len() > MOST_VALUES {
            return HOLE.into();
        }
        let index = self.picks.iter().find(|pick| pick.name == name).map(|pick| pick.index);
        if index.is_none() {
            self.picks.push(Pick { name: name.to_owned(), index: 0, count: values.len() });
        }
        values[index.unwrap_or(0) % values.len()].clone()
    }
}

impl Walker<'_> {
    /// Goes on to the next combination, and says whether there is one.
    pub fn advance(&mut self, picks: &mut Picks) -> bool {
        while picks.picks.pop_if(|pick| pick.index + 1 == pick.count).is_some() {}
        let Some(last) = picks.picks.last_mut() else { return false };
        last.index += 1;
        picks.rounds += 1;
        self.flow.has_dropped_values |= picks.rounds == MOST_VALUES;
        picks.rounds <= MOST_VALUES && !self.flow.is_cut
    }

    /// The step, and the state with the command's assignments made.
    pub fn step(
        &mut self,
        index: usize,
        written: &SimpleCommand,
        state: &ShellState,
        picks: &mut Picks,
    ) -> (FlowStep, ShellState) {
        let words = match written.name() {
            "[[" => written.words.iter().map(|word| self.whole_word(word, state, picks)).collect(),
            _ => self.fields(&written.words, state, picks),
        };
        let mut command = SimpleCommand::of_words(words);
        (command.span, command.place, command.substituted) = (written.span.clone(), written.place, written.substituted);
        (command.preceded_by, command.followed_by) = (written.preceded_by, written.followed_by);
        let Redirections { inputs, outputs, here_text, stdout } = &written.redirections;
        let (inputs, outputs) = (self.fields(inputs, state, picks), self.fields(outputs, state, picks));
        command.redirections = Redirections { inputs, outputs, here_text: *here_text, stdout: *stdout };

        let mut assigned = state.clone();
        for ShellAssignment { name, value } in &written.assignments {
            let text = self.text(value, &assigned, picks, false).trim_start_matches(BREAK).replace(BREAK, " ");
            let value = value.with_text(with_spaces(&text));
            command.assignments.push(ShellAssignment { name: name.clone(), value });
            self.set(&mut assigned, name, text);
        }
        let stdin = match self.script.here_text(written) {
            Some(here_text) => Some(self.whole_word(here_text, state, picks).text),
            None if command.redirections.inputs.iter().any(|file| !file.is("/dev/stdin")) => Some(HOLE.into()),
            None if self.around.is_fed => Some(with_spaces(&self.value(STDIN, state, picks))),
            None => None,
        };
        let step = FlowStep {
            index,
            folder: self.value(FOLDER, state, picks),
            stdout: stdout.unwrap_or(self.around.stdout),
            runs: self.around.runs.max(written.place.runs),
            is_reached: state.is_reached,
            passed_on: None,
            stdin,
            command,
        };
        // Whoever takes its words as paths puts the folder before each.
        self.spend(STEP_BYTES + step.folder.len() * step.command.words.len());
        (step, assigned)
    }

    /// What the code that a step runs starts with: its folder, its arguments, and the variables that it inherits.
    pub fn passed_on(&mut self, step: &FlowStep, state: &ShellState) -> Variables {
        let command = &step.command;
        let interpreter = command.interpreter();
        let mut variables = state.variables.clone();
        self.spend(variables.0.len());
        let shares_them = interpreter.as_ref().is_some_and(|found| runs_in_own_shell(found.name));
        // Code that is given as text may have been written in double quotes, where any variable expands.
        if !shares_them && command.inline_script().is_none() {
            Rc::make_mut(&mut variables.0).retain(|(name, _)| {
                let is_for_this_command = command.assignments.iter().any(|assignment| *assignment.name == **name);
                is_for_this_command || self.exported.contains(&**name) || self.machine.variable(name).is_some()
            });
        }
        // As in `env NAME=value program`.
        for word in &command.words[..command.words.len() - command.innermost().len()] {
            if let Some((name, value)) = word.text.split_once('=') {
                variables.set(name, [as_one_word(value)].into());
            }
        }
        variables.set(FOLDER, [if command.moves_first() { HOLE.into() } else { step.folder.clone() }].into());
        match interpreter.map_or(command.arguments(), |interpreter| interpreter.arguments) {
            // Its author may have meant it to get some, so no branch is ruled out for their lack.
            [] => variables.with_arguments(&[Word::verbatim(&HOLE.to_string())]),
            // The first word after `sh -c CODE` is `$0`.
            [_, arguments @ ..] if command.inline_script().is_some() => variables.with_arguments(arguments),
            arguments => variables.with_arguments(arguments),
        }
    }

    /// What `expand` gives for each combination of the values that it asks for.
    pub fn each_way<T>(&mut self, expand: impl Fn(&mut Self, &mut Picks) -> T) -> Vec<T> {
        let mut picks = Picks::default();
        let mut results = vec![expand(self, &mut picks)];
        while self.advance(&mut picks) {
            results.push(expand(self, &mut picks));
        }
        results
    }

    /// A word where it is not split.
    pub fn whole_word(&mut self, word: &Word, state: &ShellState, picks: &mut Picks) -> Word {
        word.with_text(with_spaces(self.text(word, state, picks, false).trim_start_matches(BREAK)).replace(BREAK, " "))
    }

    /// The words that a program gets for these, after braces are expanded and values are split at blanks.
    pub fn fields(&mut self, words: &[Word], state: &ShellState, picks: &mut Picks) -> Vec<Word> {
        let mut fields = Vec::new();
        for word in words {
            let mut copied = 0;
            let alternatives = if word.has_brace_expansion() { word.expand_braces(&mut copied) } else { None };
            self.flow.has_dropped_values |= copied > 0 && alternatives.is_none();
            self.spend(copied);
            for word in alternatives.as_deref().unwrap_or(std::slice::from_ref(word)) {
                let text = self.text(word, state, picks, true);
                let is_bare = |variable: &Variable| !variable.quoted;
                let keeps_empty = !text.contains(BREAK) && !word.parts.is_empty() && !word.variables().any(is_bare);
                for field in text.split(BREAK).filter(|field| keeps_empty || !field.is_empty()) {
                    if !self.spend(WORD_BYTES) {
                        return fields;
                    }
                    // A loop over a pattern is walked with the pattern itself as its variable's value.
                    let is_pattern = word.is_pattern || (field.contains('*') && !word.is_known());
                    fields.push(Word { is_pattern, ..word.with_text(with_spaces(field)) });
                }
            }
        }
        fields
    }

    /// With `splits`, it has a `BREAK` for each blank in a value that is not quoted.
    fn text(&mut self, word: &Word, state: &ShellState, picks: &mut Picks, splits: bool) -> String {
        let mut text = String::new();
        for part in &word.parts {
            let piece = match part {
                WordPart::Text { text, .. } => text.clone(),
                WordPart::Home => self.value("HOME", state, picks),
                WordPart::Computed => HOLE.into(),
                WordPart::Variable(variable) if splits && !variable.quoted => {
                    self.variable(variable, state, picks).replace([' ', '\t', '\n'], &BREAK.to_string())
                }
                WordPart::Variable(variable) => self.variable(variable, state, picks),
            };
            if !self.spend(piece.len()) {
                return HOLE.into();
            }
            text += &piece;
        }
        text
    }

    fn variable(&mut self, variable: &Variable, state: &ShellState, picks: &mut Picks) -> String {
        let value = match variable.name.as_str() {
            "PWD" | "OLDPWD" => {
                let folder = self.value(if variable.name == "PWD" { FOLDER } else { PREVIOUS_FOLDER }, state, picks);
                self.absolute(&folder)
            }
            "*" => self.value(ARGUMENTS, state, picks).trim_start_matches(BREAK).replace(BREAK, " "),
            name => match name.parse() {
                Ok(position @ 1..) => {
                    let arguments = self.value(ARGUMENTS, state, picks);
                    // A last argument that is not known may be any number of them.
                    let beyond = if arguments.ends_with(HOLE) { HOLE.to_string() } else { String::new() };
                    arguments.split(BREAK).nth(position).map_or(beyond, str::to_owned)
                }
                _ if self.script.computed.contains(name) => HOLE.into(),
                _ => self.value(name, state, picks),
            },
        };
        let Some(fallback) = variable.fallback.as_ref().filter(|fallback| !fallback.text.is_empty()) else {
            return value;
        };
        if value.is_empty() {
            return self.text(fallback, state, picks, false);
        }
        if value != HOLE.to_string() {
            return value;
        }
        let choices = [self.text(fallback, state, picks, false), value];
        picks.pick(&format!("{}:-", variable.name), &choices)
    }

    pub fn value(&mut self, name: &str, state: &ShellState, picks: &mut Picks) -> String {
        let value = picks.pick(name, &self.values(name, state));
        if self.spend(value.len()) { value } else { HOLE.into() }
    }

    /// A folder as `pwd` prints it.
    pub fn absolute(&self, folder: &str) -> String {
        let start = self.machine.variable("PWD").unwrap_or(HOLE.into());
        let path = Path::new(&start).join(folder);
        let is_known = !folder.starts_with(HOLE) && path.has_root();
        if is_known { as_one_word(&normalize(&path).to_string_lossy()) } else { HOLE.into() }
    }
}
