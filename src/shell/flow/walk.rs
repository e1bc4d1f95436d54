//! Walks the tree down every path, and joins the states where paths meet.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::state::{
    ARGUMENTS, BREAK, Ends, FOLDER, FOLDER_STACK, PRINTED, PossibleTexts, STDIN, ShellState, as_one_word,
};
use super::{Budget, Flow, Machine, Variables};
use crate::shell::tree::{CaseArm, ShellNode};
use crate::shell::{HOLE, Join, Redirections, Runs, Script, SimpleCommand, Sink, Word};

/// Past this many values of one variable, or ways to run one command, the others become holes.
pub const MOST_VALUES: usize = 16;
/// Functions call functions, and each may be nested as deep as the parser allows. This keeps that off the stack.
const DEEPEST: usize = 200;

pub struct Walker<'a> {
    pub script: &'a Script,
    pub machine: &'a dyn Machine,
    budget: &'a mut Budget,
    pub flow: Flow,
    pub around: Around,
    /// The latest output of each substitution.
    pub outputs: HashMap<&'a str, PossibleTexts>,
    pub functions: HashMap<&'a str, usize>,
    /// The functions that are being walked, each with the variables that it has made `local`.
    pub calls: Vec<(usize, Vec<String>)>,
    /// How often each function has been walked.
    pub walks: Vec<usize>,
    /// The states at each `return`, `break` and `continue`, which go on at the end of their function or loop.
    pub jumps: Vec<ShellState>,
    pub exported: HashSet<String>,
    /// The script has run code that may have set any variable, so no test of one is sure.
    pub has_run_unseen_code: bool,
    depth: usize,
}

/// What the calls, pipes and groups around a command mean for it.
#[derive(Clone, Copy)]
pub struct Around {
    pub stdout: Sink,
    /// `STDIN` has what the command reads.
    pub is_fed: bool,
    /// When the function that is being walked runs.
    pub runs: Runs,
}

impl Flow {
    pub fn of(script: &Script, variables: Variables, machine: &dyn Machine, budget: &mut Budget) -> Self {
        let mut walker = Walker {
            script,
            machine,
            budget,
            flow: Self::default(),
            around: Around { stdout: Sink::Stdout, is_fed: false, runs: Runs::Always },
            outputs: HashMap::new(),
            functions: HashMap::new(),
            calls: Vec::new(),
            walks: vec![0; script.functions.len()],
            jumps: Vec::new(),
            exported: variables.0.iter().map(|(name, _)| name.to_string()).collect(),
            has_run_unseen_code: false,
            depth: 0,
        };
        let mut end = walker.walk_past(&script.root, ShellState { variables, is_reached: true });
        // A trap or a computed name may call the other functions, with any arguments.
        end.is_reached = true;
        walker.set(&mut end, ARGUMENTS, format!("{BREAK}{HOLE}"));
        walker.around.runs = Runs::Sometimes;
        for index in 0..script.functions.len() {
            if walker.walks[index] == 0 {
                walker.call(index, end.clone());
            }
        }
        walker.flow
    }
}

impl<'a> Walker<'a> {
    /// Says whether the walk may go on.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.flow.is_cut |= !self.budget.spend(bytes);
        !self.flow.is_cut
    }

    fn walk(&mut self, node: &'a ShellNode, state: ShellState) -> Ends {
        self.flow.is_cut |= self.depth == DEEPEST;
        if !self.spend(8) {
            return Ends::of(state, None);
        }
        self.depth += 1;
        let ends = self.walk_node(node, state);
        self.depth -= 1;
        ends
    }

    /// The state after a node, whatever its exit code.
    fn walk_past(&mut self, node: &'a ShellNode, state: ShellState) -> ShellState {
        let Ends { success, failure } = self.walk(node, state);
        self.merge(success, failure)
    }

    fn walk_node(&mut self, node: &'a ShellNode, state: ShellState) -> Ends {
        let after = match node {
            ShellNode::Command(index) => return self.run(*index, &self.script.commands[*index], state),
            ShellNode::List(items) => return self.list(items, state),
            ShellNode::Not(inner) => {
                let Ends { success, failure } = self.walk(inner, state);
                return Ends { success: failure, failure: success };
            }
            ShellNode::Redirected(body, first, redirections) => self.redirected(body, *first, redirections, state),
            ShellNode::Pipeline(stages) => self.pipeline(stages, state),
            ShellNode::Subshell(body) => self.pipeline(std::slice::from_ref(body), state),
            ShellNode::Substitution(name, body) => {
                let printed = self.capture(body, state.clone());
                self.outputs.insert(name, printed.iter().map(|text| text.trim_end_matches('\n').to_owned()).collect());
                state
            }
            ShellNode::If(arms) => self.if_clause(arms, state),
            ShellNode::Case(subject, arms) => self.case_clause(subject, arms, state),
            ShellNode::For(name, values, body) => self.for_loop(name, values, body, state),
            ShellNode::While(condition, body) => self.repeat(Some(condition), body, state),
            ShellNode::Function(index) => {
                self.functions.insert(&self.script.functions[*index].name, *index);
                state
            }
        };
        Ends::of(after, None)
    }

    fn list(&mut self, items: &'a [(Join, ShellNode)], state: ShellState) -> Ends {
        let mut ends = Ends::of(state, Some(true));
        for (join, node) in items {
            let Ends { success, failure } = ends;
            if *join == Join::And {
                ends = self.walk(node, success);
                ends.failure = self.merge(ends.failure, failure);
            } else if *join == Join::Or {
                ends = self.walk(node, failure);
                ends.success = self.merge(ends.success, success);
            } else {
                let state = self.merge(success, failure);
                ends = self.walk(node, state);
            }
        }
        ends
    }

    fn if_clause(&mut self, arms: &'a [(ShellNode, ShellNode)], mut untaken: ShellState) -> ShellState {
        let mut after = untaken.unreached();
        for (condition, branch) in arms {
            let Ends { success, failure } = self.walk(condition, untaken);
            let end = self.walk_past(branch, success);
            after = self.merge(after, end);
            untaken = failure;
        }
        self.merge(after, untaken)
    }

    fn case_clause(&mut self, subject: &Word, arms: &'a [CaseArm], mut untaken: ShellState) -> ShellState {
        let subjects = self.each_way(|walker, picks| walker.whole_word(subject, &untaken, picks).text);
        let is_known = subjects.len() == 1 && !subjects[0].contains(HOLE) && !self.has_run_unseen_code;
        let mut after = untaken.unreached();
        let mut fallen = untaken.unreached();
        for arm in arms {
            let mut results = Vec::new();
            for pattern in &self.script.case_patterns[arm.patterns.clone()] {
                if pattern.is("*") && pattern.is_pattern {
                    results.push(Some(true));
                } else if is_known && self.spend(subjects[0].len()) {
                    results.push(self.machine.matches(pattern, &subjects[0]));
                } else {
                    results.push(None);
                }
            }
            let matches = if results.contains(&None) { None } else { Some(results.contains(&Some(true))) };
            let Ends { success, failure } = Ends::of(untaken.clone(), matches);
            let start = self.merge(success, fallen);
            let end = self.walk_past(&arm.body, start);
            fallen = if arm.falls_through { end.clone() } else { end.unreached() };
            after = self.merge(after, end);
            untaken = failure;
        }
        self.merge(after, untaken)
    }

    fn for_loop(&mut self, name: &str, values: &[Word], body: &'a ShellNode, mut state: ShellState) -> ShellState {
        let first_jump = self.jumps.len();
        let items = self.each_way(|walker, picks| walker.fields(values, &state, picks)).concat();
        if items.is_empty() {
            self.walk(body, state.unreached());
        }
        for item in items {
            let is_one_round = item.is_known() && !item.is_pattern;
            self.set(&mut state, name, as_one_word(&item.text));
            state = if is_one_round { self.walk_past(body, state) } else { self.repeat(None, body, state) };
            state = self.after_jumps(first_jump, state);
        }
        state
    }

    /// Walks a loop's body, and walks it again if it changes a variable, which from then on may have any value.
    fn repeat(&mut self, condition: Option<&'a ShellNode>, body: &'a ShellNode, mut start: ShellState) -> ShellState {
        let first_jump = self.jumps.len();
        let mut after = start.unreached();
        for _ in 0..2 {
            let Ends { success, failure } = match condition {
                Some(condition) => self.walk(condition, start.clone()),
                None => Ends::of(start.clone(), None),
            };
            let end = self.walk_past(body, success);
            let end = self.after_jumps(first_jump, end);
            after = self.merge(after, failure);
            let mut next = self.merge(start.clone(), end);
            if next == start {
                break;
            }
            for name in next.variables.clone().differing_from(&start.variables) {
                let values = self.values(name, &next);
                if values != self.values(name, &start) {
                    let widened = self.union(&values, &[HOLE.into()]);
                    self.set_values(&mut next, name, widened);
                }
            }
            start = next;
        }
        self.after_jumps(first_jump, after)
    }

    fn after_jumps(&mut self, first_jump: usize, mut state: ShellState) -> ShellState {
        for index in first_jump..self.jumps.len() {
            self.spend(8);
            state = self.merge(state, self.jumps[index].clone());
        }
        state
    }

    pub fn call(&mut self, function: usize, state: ShellState) -> ShellState {
        let first_jump = self.jumps.len();
        self.walks[function] += 1;
        self.calls.push((function, Vec::new()));
        let end = self.walk_past(&self.script.functions[function].body, state.clone());
        let mut end = self.after_jumps(first_jump, end);
        self.jumps.truncate(first_jump);
        for name in self.calls.pop().unwrap_or_default().1 {
            self.copy(&name, &state, &mut end);
        }
        end
    }

    fn in_subshell(&mut self, body: &'a ShellNode, state: ShellState) -> ShellState {
        let first_jump = self.jumps.len();
        let Ends { success, failure } = self.walk(body, state);
        self.jumps.truncate(first_jump);
        if success.is_reached { success } else { failure }
    }

    /// What a subshell prints when it succeeds.
    fn capture(&mut self, body: &'a ShellNode, mut state: ShellState) -> PossibleTexts {
        let stdout = std::mem::replace(&mut self.around.stdout, Sink::Captured);
        self.set(&mut state, PRINTED, String::new());
        let end = self.in_subshell(body, state);
        self.around.stdout = stdout;
        if end.is_reached { self.values(PRINTED, &end) } else { [HOLE.into()].into() }
    }

    /// Each stage runs in a subshell, so nothing outlasts it but what the last one prints.
    fn pipeline(&mut self, stages: &'a [ShellNode], mut state: ShellState) -> ShellState {
        let around = self.around;
        let mut fed = state.clone();
        for stage in &stages[..stages.len() - 1] {
            let printed = self.capture(stage, fed.clone());
            self.set_values(&mut fed, STDIN, printed);
            self.around.is_fed = true;
        }
        let end = self.in_subshell(&stages[stages.len() - 1], fed);
        self.copy(PRINTED, &end, &mut state);
        self.around = around;
        state
    }

    fn redirected(
        &mut self,
        body: &'a ShellNode,
        first: usize,
        redirections: &Redirections,
        state: ShellState,
    ) -> ShellState {
        let holder = SimpleCommand { redirections: redirections.clone(), ..SimpleCommand::default() };
        let around = self.around;
        self.run(first, &holder, state.clone());
        let mut inside = state.clone();
        if let Some(step) = self.flow.steps.last() {
            let stdin = step.stdin.clone();
            self.around = Around { stdout: step.stdout, is_fed: stdin.is_some(), ..around };
            self.set(&mut inside, STDIN, stdin.unwrap_or_default());
        }
        let mut end = self.walk_past(body, inside);
        self.around = around;
        self.copy(STDIN, &state, &mut end);
        end
    }

    /// The state where two paths meet.
    pub fn merge(&mut self, one: ShellState, other: ShellState) -> ShellState {
        if one.is_reached != other.is_reached {
            return if one.is_reached { one } else { other };
        }
        let mut merged = one.clone();
        let (ones, others) = (&one.variables.0, &other.variables.0);
        if Rc::ptr_eq(ones, others) || !self.spend(ones.len() + others.len()) {
            return merged;
        }
        for name in one.variables.differing_from(&other.variables) {
            let values = self.union(&self.values(name, &one), &self.values(name, &other));
            self.set_values(&mut merged, name, values);
        }
        merged
    }

    fn union(&mut self, one: &[String], other: &[String]) -> PossibleTexts {
        let mut values = one.to_vec();
        values.extend(other.iter().filter(|value| !one.contains(value)).cloned());
        if values.len() > MOST_VALUES {
            values.truncate(MOST_VALUES - 1);
            values.push(HOLE.into());
            self.flow.has_dropped_values = true;
        }
        self.spend(values.iter().map(String::len).sum());
        values.into()
    }

    pub fn values(&self, name: &str, state: &ShellState) -> PossibleTexts {
        if let Some(values) = state.variables.get(name).or_else(|| self.outputs.get(name)) {
            return values.clone();
        }
        let value = match name {
            FOLDER | FOLDER_STACK | PRINTED | STDIN => String::new(),
            ARGUMENTS => format!("{BREAK}{HOLE}"),
            _ => self.machine.variable(name).map_or(HOLE.into(), |value| as_one_word(&value)),
        };
        [value].into()
    }

    pub fn set(&mut self, state: &mut ShellState, name: &str, value: String) {
        self.set_values(state, name, [value].into());
    }

    pub fn set_values(&mut self, state: &mut ShellState, name: &str, values: PossibleTexts) {
        let is_shared = Rc::strong_count(&state.variables.0) > 1;
        if self.spend(if is_shared { state.variables.0.len() } else { 1 }) {
            state.variables.set(name, values);
        }
    }

    pub fn copy(&mut self, name: &str, from: &ShellState, to: &mut ShellState) {
        if from.variables.get(name) != to.variables.get(name) {
            self.set_values(to, name, self.values(name, from));
        }
    }
}
