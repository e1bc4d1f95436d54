//! What one command does to the shell that runs it, and what the commonest ones print.

use super::FlowStep;
use super::expand::Picks;
use super::state::{
    ARGUMENTS, BREAK, Ends, FOLDER, FOLDER_STACK, PREVIOUS_FOLDER, PRINTED, STDIN, ShellState, as_one_word, with_spaces,
};
use super::walk::{Around, Walker};
use crate::shell::{HOLE, Join, SimpleCommand, Sink, Word, is_listed};

/// A function is walked for this many calls, and then once more with any arguments.
const MOST_WALKS: usize = 32;
/// These print nothing on stdout.
const SILENT: &str = " : [ [[ test true false cd set shift local export readonly read return exit";

impl Walker<'_> {
    /// Adds a step for each way in which a command may run.
    pub fn run(&mut self, index: usize, written: &SimpleCommand, state: ShellState) -> Ends {
        let mut ends = Ends::of(state.unreached(), None);
        let mut picks = Picks::default();
        loop {
            let (mut step, assigned) = self.step(index, written, &state, &mut picks);
            if self.flow.is_cut {
                return ends;
            }
            if step.command.runs_code() || step.command.wrapped_text().is_some() {
                step.passed_on = Some(self.passed_on(&step, &assigned));
            }
            let keeps_assignments = step.command.words.is_empty() || written.declares();
            let function = step.command.words.first().and_then(|word| self.functions.get(word.text.as_str()));
            let Ends { success, failure } = match function.copied() {
                Some(function) => Ends::of(self.run_function(function, step, assigned), None),
                None => {
                    let start = if keeps_assignments { assigned } else { state.clone() };
                    let ends = self.run_step(&step, written, start, &mut picks);
                    self.flow.steps.push(step);
                    ends
                }
            };
            if ends.success.is_reached || ends.failure.is_reached {
                ends = Ends { success: self.merge(ends.success, success), failure: self.merge(ends.failure, failure) };
            } else {
                ends = Ends { success, failure };
            }
            if !self.advance(&mut picks) {
                return ends;
            }
        }
    }

    fn run_function(&mut self, function: usize, step: FlowStep, mut state: ShellState) -> ShellState {
        let mut inside =
            ShellState { variables: state.variables.clone().with_arguments(&step.command.words[1..]), ..state };
        self.spend(inside.variables.0.len());
        let around = Around { stdout: step.stdout, is_fed: step.stdin.is_some(), runs: step.runs };
        self.set(&mut inside, STDIN, step.stdin.clone().unwrap_or_default());
        self.flow.steps.push(step);
        if self.walks[function] == MOST_WALKS {
            self.set(&mut inside, ARGUMENTS, format!("{BREAK}{HOLE}"));
        } else if self.walks[function] > MOST_WALKS || self.calls.iter().any(|(running, _)| *running == function) {
            self.flow.has_dropped_values = true;
            self.has_run_unseen_code = true;
            self.set(&mut state, PRINTED, HOLE.into());
            return state;
        }
        let outer = std::mem::replace(&mut self.around, around);
        let mut end = self.call(function, inside);
        self.around = outer;
        self.copy(ARGUMENTS, &state, &mut end);
        self.copy(STDIN, &state, &mut end);
        end
    }

    fn run_step(&mut self, step: &FlowStep, written: &SimpleCommand, mut state: ShellState, picks: &mut Picks) -> Ends {
        let command = &step.command;
        let name = if command.words.is_empty() || !command.name().is_empty() { command.name() } else { "?" };
        if matches!(name, "cd" | "pushd" | "popd") {
            return self.change_folder(step, state, picks);
        }
        let is_in_doubt = self.has_run_unseen_code && command.is_test() && !written.words.iter().all(Word::is_known);
        let mut succeeds = if is_in_doubt { None } else { self.machine.succeeds(step) };
        match name {
            "true" | ":" => succeeds = Some(true),
            "false" => succeeds = Some(false),
            "exit" => state.is_reached = false,
            "return" | "break" | "continue" => {
                self.jumps.push(state.clone());
                state.is_reached = false;
            }
            "." | "source" | "eval" => self.has_run_unseen_code = true,
            "shift" => {
                let arguments = self.value(ARGUMENTS, &state, picks);
                let is_known = command.arguments().is_empty() && !arguments.ends_with(HOLE);
                let rest =
                    if is_known { arguments.splitn(3, BREAK).nth(2).unwrap_or_default() } else { &HOLE.to_string() };
                self.set(&mut state, ARGUMENTS, format!("{BREAK}{rest}"));
            }
            "set" => match command.arguments() {
                [first, rest @ ..] if first.is("--") => state.variables = state.variables.with_arguments(rest),
                [option, ..] if option.text.starts_with(['-', '+']) => {}
                [] => {}
                all => state.variables = state.variables.with_arguments(all),
            },
            "unset" => {
                for name in command.operands() {
                    self.set(&mut state, &name.text, String::new());
                }
            }
            _ if command.declares() => self.declare(command),
            _ => {}
        }
        let names: Vec<&str> = command.variables_set().collect();
        for name in &names {
            // `read name` takes a line, and the caller may know that its stdin has only one.
            let is_whole = names.len() == 1 && command.name() == "read";
            let line = if is_whole { self.machine.output(step) } else { None };
            self.set(&mut state, name, line.unwrap_or(HOLE.into()));
        }
        let mut ends = Ends::of(state, succeeds);
        // `$(<file)` prints the file.
        let prints_a_file = name.is_empty() && !written.redirections.inputs.is_empty() && !written.span.is_empty();
        if step.stdout == Sink::Captured && (prints_a_file || !is_listed(name, SILENT)) {
            let output = self.machine.output(step).or_else(|| self.usual_output(step)).unwrap_or(HOLE.into());
            let printed = self.value(PRINTED, &ends.success, picks) + &output;
            self.spend(printed.len());
            self.set(&mut ends.success, PRINTED, printed);
            // A command that goes on to print more is taken to have worked.
            if command.followed_by != Join::Or {
                self.copy(PRINTED, &ends.success.clone(), &mut ends.failure);
            }
        }
        ends
    }

    fn declare(&mut self, command: &SimpleCommand) {
        let assigned = command.assignments.iter().map(|assignment| &assignment.name);
        let names = assigned.chain(command.operands().map(|word| &word.text)).cloned();
        if command.name() == "export" || command.has_argument(&["-x"]) {
            self.exported.extend(names);
        } else if let Some((_, locals)) = self.calls.last_mut().filter(|_| command.name() != "readonly") {
            locals.extend(names);
        }
    }

    fn change_folder(&mut self, step: &FlowStep, state: ShellState, picks: &mut Picks) -> Ends {
        let mut succeeds = self.machine.succeeds(step);
        let mut moved = state.clone();
        let stack = self.value(FOLDER_STACK, &state, picks);
        let folder = match (step.command.name(), step.folder_entered()) {
            ("popd", _) => {
                let Some((below, top)) = stack.rsplit_once(BREAK) else { return Ends::of(state, Some(false)) };
                self.set(&mut moved, FOLDER_STACK, below.to_owned());
                succeeds = Some(true);
                top.to_owned()
            }
            (_, Some(folder)) => folder,
            ("cd", None) => {
                succeeds = Some(true);
                let name = if step.command.has_argument(&["-"]) { PREVIOUS_FOLDER } else { "HOME" };
                with_spaces(&self.value(name, &state, picks))
            }
            _ => HOLE.into(),
        };
        if step.command.name() == "pushd" {
            self.set(&mut moved, FOLDER_STACK, format!("{stack}{BREAK}{}", step.folder));
        }
        // Nothing can be said of a folder that is not known, so it is taken to be there.
        let is_known = !folder.contains(HOLE) && !step.command.arguments().iter().any(|word| word.is_pattern);
        self.spend(folder.len() + stack.len());
        self.set(&mut moved, PREVIOUS_FOLDER, step.folder.clone());
        self.set(&mut moved, FOLDER, if is_known || folder.contains(HOLE) { folder } else { HOLE.into() });
        let may_stay = is_known && succeeds != Some(true);
        // A script may still handle the failure, as with `cd "$x" || exit`.
        let is_handled = step.command.followed_by == Join::Or || step.command.place.is_condition;
        let failure = if may_stay || is_handled { state } else { state.unreached() };
        Ends { success: moved, failure }
    }

    fn usual_output(&self, step: &FlowStep) -> Option<String> {
        match (step.command.name(), step.command.arguments()) {
            ("pwd", _) => Some(self.absolute(&step.folder) + "\n"),
            ("dirname", [.., path]) if path.literal_tail().contains('/') || path.is_known() => {
                let folder = path.text.trim_end_matches('/').rsplit_once('/').map_or(".", |(folder, _)| folder);
                Some(as_one_word(folder) + "\n")
            }
            _ => step.printed(),
        }
    }
}

impl FlowStep {
    /// What `echo`, `printf` or a plain `cat` prints.
    pub fn printed(&self) -> Option<String> {
        let mut words = self.command.arguments().iter().skip_while(|word| is_listed(&word.text, "-e -n -E --"));
        match self.command.name() {
            "echo" => Some(Word::join(words) + if self.command.has_argument(&["-n"]) { "" } else { "\n" }),
            "printf" if !self.command.has_argument(&["-v"]) => {
                let format = words.next()?.text.replace("\\n", "\n").replace("\\\"", "\"");
                let mut pieces = format.split("%s");
                let mut text = pieces.next().unwrap_or_default().to_owned();
                for piece in pieces {
                    text.extend([words.next().map_or("", |word| &word.text), piece]);
                }
                // With arguments left over, the format is used again or has other placeholders.
                Some(if words.next().is_some() { HOLE.into() } else { text })
            }
            "cat" if self.command.operands().next().is_none() => Some(self.stdin.clone().unwrap_or(HOLE.into())),
            _ => None,
        }
    }
}
