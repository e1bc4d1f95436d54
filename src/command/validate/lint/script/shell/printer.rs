//! What one command of a shell script prints, or exits with, as far as the script's own text shows.

use std::collections::{HashMap, HashSet};

use super::input::lone_variable;
use super::jq::Jq;
use super::output::reaches_stdout;
use super::{commands_by_name, operands};
use crate::command::validate::lint::script::facts::{Action, HOLE, Stream, Text};
use crate::command::validate::lint::script::program::object_literal;
use crate::shell::{Command, Part, Runs, Script, Variable, Word};

/// With more calls of a function, or more values of a variable, what is printed counts as unknown.
const MOST_CHOICES: usize = 12;
/// A value is followed through so many variables, as from `$decision` to `$1` to the caller's `deny`.
const DEEPEST: usize = 3;
const LONGEST_VALUE: usize = 4096;

pub struct Printer<'a> {
    script: &'a Script,
    function_runs: &'a [Runs],
    /// For each variable that gets its values only by assignment.
    assignments: HashMap<&'a str, Vec<Assignment<'a>>>,
    /// How many places read each variable.
    uses: HashMap<&'a str, usize>,
    /// The commands, by the name that they call.
    callers: HashMap<String, Vec<&'a Command>>,
    /// The variables that the script exits with, and to which it assigns only numbers.
    statuses: HashSet<&'a str>,
}

#[derive(Clone, Copy)]
struct Assignment<'a> {
    name: &'a str,
    value: &'a Word,
    command: &'a Command,
}

/// One of the situations in which a command runs.
#[derive(Clone, Copy, Default)]
struct Situation<'a> {
    /// The call of the function that the command is in.
    caller: Option<&'a Command>,
    /// One of the values of a variable that has several.
    assignment: Option<Assignment<'a>>,
}

impl<'a> Printer<'a> {
    pub fn new(script: &'a Script, function_runs: &'a [Runs]) -> Self {
        let mut assignments: HashMap<&str, Vec<Assignment>> = HashMap::new();
        let callers = commands_by_name(script);
        for command in &script.commands {
            for (name, value) in command.named_assignments() {
                assignments.entry(name).or_default().push(Assignment { name, value, command });
            }
        }
        // `read` and `for` give values too.
        let counts = script.assignment_counts();
        assignments.retain(|name, known| counts.get(name) == Some(&known.len()) && known.len() <= MOST_CHOICES);

        let mut statuses = HashSet::new();
        for exit in callers.get("exit").into_iter().flatten() {
            let Some(variable) = exit.arguments().first().and_then(lone_variable) else { continue };
            let known = assignments.get(variable.name.as_str()).into_iter().flatten();
            let codes: Option<Vec<i32>> = known.map(|assignment| number(assignment.value)).collect();
            // One that is only ever 0 is a counter, which arithmetic changes.
            if codes.is_some_and(|codes| codes.iter().any(|code| *code != 0)) {
                statuses.insert(variable.name.as_str());
            }
        }
        let mut uses = HashMap::new();
        for variable in &script.variables {
            *uses.entry(variable.name.as_str()).or_default() += 1;
        }
        Self { script, function_runs, assignments, uses, callers, statuses }
    }

    /// How often a command runs, counted from the start of the script.
    pub fn runs(&self, command: &Command) -> Runs {
        command.function.map_or(Runs::Always, |function| self.function_runs[function]).max(command.runs)
    }

    pub fn action(&self, command: &'a Command) -> Option<Action> {
        match command.name().as_str() {
            "exit" => self.exit(command),
            "trap" if fails_closed(command) => Some(Action::Exit(Some(2))),
            "" => self.assigned_status(command),
            // The script ends with a function's code, if the call is its last command.
            "return" if command.arguments().first().and_then(number) == Some(2) => Some(Action::Exit(None)),
            _ => self.print(command),
        }
    }

    fn exit(&self, command: &Command) -> Option<Action> {
        let Some(code) = command.arguments().first() else { return Some(Action::Exit(None)) };
        let status = lone_variable(code).filter(|variable| self.statuses.contains(variable.name.as_str()));
        match status.map(|variable| self.assignments[variable.name.as_str()].as_slice()) {
            Some([constant]) => Some(Action::Exit(number(constant.value))),
            Some(_) => None,
            None => Some(Action::Exit(number(code))),
        }
    }

    /// With `status=1` and a later `exit $status`, the choice is made at the assignment, so the exit is placed there.
    fn assigned_status(&self, command: &Command) -> Option<Action> {
        let name = command.assigned_names.first()?.as_str();
        if !self.statuses.contains(name) || self.assignments[name].len() == 1 {
            return None;
        }
        Some(Action::Exit(number(&command.assignments[0])))
    }

    fn print(&self, command: &'a Command) -> Option<Action> {
        let stream = if command.stdout_to_stderr || command.outputs.iter().any(|file| file.is("/dev/stderr")) {
            Stream::Stderr
        } else if reaches_stdout(command) {
            Stream::Stdout
        } else {
            return None;
        };
        let mut texts: Vec<Text> = Vec::new();
        for situation in self.situations(command) {
            let origin = situation.assignment.map(|assignment| assignment.command).or(situation.caller);
            // A value that is always given, and is not the only one, is a default.
            let chosen = origin.map_or(Runs::Always, |origin| self.runs(origin).max(Runs::Otherwise));
            for text in self.printed(command, situation)? {
                match texts.iter_mut().find(|earlier| earlier.text == text) {
                    Some(earlier) => earlier.chosen = earlier.chosen.min(chosen),
                    None => texts.push(Text { text, chosen }),
                }
            }
        }
        if let [only] = texts.as_mut_slice() {
            only.chosen = Runs::Always;
        }
        Some(Action::Print(stream, texts))
    }

    /// One for each value of a variable that the command prints, or else for each call of its function.
    fn situations(&self, command: &'a Command) -> Vec<Situation<'a>> {
        for part in command.words.iter().chain(&command.here_text).flat_map(|word| &word.parts) {
            if let Part::Variable(variable) = part
                && let Some(known) = self.assignments.get(variable.name.as_str())
                && known.len() > 1
                // Another use may be a test that keeps some of the values from being printed.
                && self.uses.get(variable.name.as_str()) == Some(&1)
                && known.iter().all(|assignment| assignment.value.literal().is_some_and(|text| is_one_word(&text)))
            {
                return known.iter().map(|one| Situation { caller: None, assignment: Some(*one) }).collect();
            }
        }
        match command.function.and_then(|function| self.callers.get(&self.script.functions[function])) {
            // In a branch of the function, the arguments may be what chose that branch.
            Some(callers) if callers.len() <= MOST_CHOICES && command.runs == Runs::Always => {
                callers.iter().map(|caller| Situation { caller: Some(caller), assignment: None }).collect()
            }
            _ => vec![Situation::default()],
        }
    }

    /// `None` for a command that is not known to print.
    fn printed(&self, command: &'a Command, situation: Situation<'a>) -> Option<Vec<String>> {
        let text = match command.name().as_str() {
            "echo" => {
                let words = command.arguments().iter().skip_while(|word| word.is("-e") || word.is("-n"));
                words.map(|word| self.text(word, situation, 0)).collect::<Vec<_>>().join(" ")
            }
            "printf" if !command.arguments().first()?.is("-v") => self.formatted(command, situation),
            "cat" if operands(command).next().is_none() && command.upstream.is_empty() => {
                command.here_text.as_ref().map_or(HOLE.into(), |word| self.text(word, situation, 0))
            }
            _ => {
                let jq = Jq::of(command)?;
                let texts =
                    self.passed_through(command, &jq, situation).or_else(|| self.jq_output(command, &jq, situation));
                return Some(texts.unwrap_or_else(|| vec![HOLE.into()]));
            }
        };
        Some(vec![text])
    }

    /// The answer of `echo '{…}' | jq -c .`, where jq only lays it out.
    fn passed_through(&self, command: &Command, jq: &Jq, situation: Situation<'a>) -> Option<Vec<String>> {
        let [source] = &self.script.commands[command.upstream.clone()] else { return None };
        if !jq.reads_stdin || !jq.filter?.is(".") || !matches!(source.name().as_str(), "echo" | "printf" | "cat") {
            return None;
        }
        self.printed(source, situation).filter(|texts| texts.iter().all(|text| text.trim_start().starts_with('{')))
    }

    /// A word's text, with a hole for each piece that is not known.
    fn text(&self, word: &'a Word, situation: Situation<'a>, depth: usize) -> String {
        if let Some(variable) = lone_variable(word) {
            return self.value(variable, situation, depth).unwrap_or_else(|| HOLE.into());
        }
        let mut text = String::new();
        for part in &word.parts {
            match part {
                Part::Text { text: piece, .. } => text.push_str(piece),
                Part::Variable(variable) => match self.value(variable, situation, depth) {
                    // A longer value is a reason, which does not change the answer.
                    Some(value) if is_one_word(&value) => text.push_str(&value),
                    _ => text.push(HOLE),
                },
                Part::Home | Part::Computed => text.push(HOLE),
            }
        }
        text
    }

    fn value(&self, variable: &Variable, situation: Situation<'a>, depth: usize) -> Option<String> {
        if depth == DEEPEST {
            return None;
        }
        let (word, situation) = if let Ok(position) = variable.name.parse::<usize>() {
            (situation.caller?.arguments().get(position.checked_sub(1)?)?, Situation::default())
        } else if let Some(assignment) = situation.assignment.filter(|assignment| assignment.name == variable.name) {
            (assignment.value, situation)
        } else if let [only] = self.assignments.get(variable.name.as_str())?.as_slice() {
            let function = only.command.function.map(|function| &self.script.functions[function]);
            let is_in_the_function = situation.caller.is_some_and(|caller| function == Some(&caller.name()));
            let situation = if is_in_the_function { situation } else { Situation::default() };
            if let Some(answer) = self.captured_answer(only, situation, depth) {
                return Some(answer);
            }
            (only.value, situation)
        } else {
            return None;
        };
        if word.span.len() > LONGEST_VALUE || word.parts.len() > MOST_CHOICES || word.is("") {
            return None;
        }
        Some(self.text(word, situation, depth + 1))
    }

    /// The value of `answer=$(jq -n '{…}')`.
    fn captured_answer(&self, assignment: &Assignment<'a>, situation: Situation<'a>, depth: usize) -> Option<String> {
        let [inner] = &self.script.commands[assignment.command.inner.clone()] else { return None };
        let is_all_of_it =
            assignment.value.parts.iter().all(|part| matches!(part, Part::Computed) || part.text() == Some(""));
        if depth > 0 || !is_all_of_it || assignment.command.assignments.len() > 1 {
            return None;
        }
        let [answer] = self.jq_output(inner, &Jq::of(inner)?, situation)?.try_into().ok()?;
        Some(answer)
    }

    fn formatted(&self, command: &'a Command, situation: Situation<'a>) -> String {
        let mut words = command.arguments().iter().skip_while(|word| word.is("--"));
        let format = words.next().map(|word| self.text(word, situation, 0)).unwrap_or_default();
        let format = format.replace("\\n", "\n").replace("\\\"", "\"");
        let mut pieces = format.split("%s");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text += &words.next().map(|word| self.text(word, situation, 0)).unwrap_or_default();
            text += piece;
        }
        // With arguments left over, the format is used again or has other placeholders.
        if words.next().is_some() { HOLE.into() } else { text }
    }

    /// What a filter such as `{decision: $word}` gives, with each `--arg` that is known filled in.
    fn jq_output(&self, command: &'a Command, jq: &Jq, situation: Situation<'a>) -> Option<Vec<String>> {
        let mut filter = jq.filter?.literal()?.trim().to_owned();
        if !filter.starts_with('{') || filter.len() > LONGEST_VALUE {
            return None;
        }
        for option in command.arguments().windows(3).filter(|words| words[0].is("--arg")).take(MOST_CHOICES) {
            let value = self.text(&option[2], situation, 1);
            if is_one_word(&value) {
                let name = option[1].literal()?;
                for after in [',', '}', ' ', '\n'] {
                    filter = filter.replace(&format!("${name}{after}"), &format!("\"{value}\"{after}"));
                }
            }
        }
        object_literal(&filter)
    }
}

/// `trap '… exit 2' EXIT`, which turns other exit codes into that one.
fn fails_closed(trap: &Command) -> bool {
    let [handler, signals @ ..] = trap.arguments() else { return false };
    handler.literal_tail().contains("exit 2") && signals.iter().any(|signal| signal.is("EXIT") || signal.is("0"))
}

fn number(word: &Word) -> Option<i32> {
    word.literal()?.parse().ok()
}

fn is_one_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|character| character.is_ascii_alphanumeric())
}
