//! The facts of a Python, JavaScript or TypeScript program, from one walk over its `ProgramTree`.

mod answer;
mod input;
mod objects;
mod texts;

use std::collections::HashSet;

use answer::{may_catch_an_exception, prints_plain_text};
use input::terminal_tests;
use texts::PrintedTexts;

use super::facts::{Facts, NeededProgram, ScriptStep, StepKind, StreamPath};
use crate::code::program::library::{self, Purpose};
use crate::code::program::{self, CallNode, Meaning, NodeId, ProgramTree, Shape, TreeNode, Values};
use crate::shell::{CodeLanguage, Runs, is_builtin, is_listed};

/// The methods that look for one text in another.
const SEARCHES: &str = "includes startsWith endsWith startswith endswith test match search";

/// The JSON of an object written as JavaScript writes one, which is how jq does too.
pub fn object_literal(text: &str) -> Option<Vec<String>> {
    let tree =
        program::parse(&format!("({text})"), CodeLanguage::JavaScript, "js").filter(|tree| tree.unread.is_none())?;
    let outermost = tree.nodes.iter().rposition(|node| node.span == (1..text.len() + 1))?;
    let choices = PrintedTexts::new(&Values::new(&tree)).serialized(outermost);
    Some(choices.into_iter().map(|choice| choice.text).collect())
}

pub fn facts(tree: &ProgramTree) -> Facts {
    let values = Values::new(tree);
    let mut reader = FactReader {
        tree,
        values: &values,
        texts: PrintedTexts::new(&values),
        set_variables: HashSet::new(),
        terminal_tests: terminal_tests(tree),
        looks_for_programs: false,
        redirects_stdout: false,
        catches_exceptions: tree.nodes.iter().any(may_catch_an_exception),
        facts: Facts::default(),
    };
    for (id, node) in tree.nodes.iter().enumerate() {
        reader.node(id, node);
    }
    let FactReader { mut facts, set_variables, redirects_stdout, .. } = reader;
    facts.variables.retain(|variable| !set_variables.contains(&variable.name));
    let functions = tree.functions.iter().zip(&values.callers);
    facts.uncalled_functions =
        functions.filter(|(function, calls)| function.parent.is_none() && calls.is_empty()).count();
    if redirects_stdout {
        facts.steps.retain(|step| !prints_plain_text(step));
    }
    facts
}

struct FactReader<'a> {
    tree: &'a ProgramTree,
    values: &'a Values<'a>,
    texts: PrintedTexts<'a>,
    /// The environment variables that the script sets.
    set_variables: HashSet<String>,
    terminal_tests: HashSet<NodeId>,
    catches_exceptions: bool,
    /// It has looked for a program, so it means to do without.
    looks_for_programs: bool,
    /// Somewhere it sends what it prints to another stream, which is done to keep its answer clean.
    redirects_stdout: bool,
    facts: Facts,
}

impl FactReader<'_> {
    fn node(&mut self, id: NodeId, node: &TreeNode) {
        match &node.kind {
            Shape::Member { object, key } => self.member(id, *object, key),
            Shape::Call(call) => self.call(node, call),
            Shape::Store { target, value } => self.store(node, *target, *value),
            Shape::Contains { needle, haystack } => match self.tree.constant(*needle) {
                Some(key) if self.is_whole_payload(*haystack) => self.key_read(*haystack, key, node),
                _ => {
                    self.whole_use(*haystack);
                    self.slash_test(*haystack, *needle);
                }
            },
            Shape::Search(items) if self.values.of(*items) != [Meaning::Stdin] => {
                self.facts.reads_unknown_keys |= self.is_whole_payload(*items);
                self.whole_use(*items);
            }
            Shape::Object(entries) => {
                for entry in entries {
                    // `{ input: process.stdin }` is for readline, which is followed.
                    let is_the_stream =
                        matches!(self.tree.kind(entry.value), Shape::Member { key, .. } if key == "stdin");
                    if entry.name != "input" || !is_the_stream {
                        self.whole_use(entry.value);
                    }
                }
            }
            Shape::List(items) => {
                for item in items {
                    self.whole_use(*item);
                }
            }
            Shape::Return(value) if self.leaves_the_script(node, *value) => self.step(node, StepKind::Exit(Some(0))),
            Shape::Statement(value) if node.context.function.is_none() => self.discarded_code(*value),
            Shape::Throw(error) if !self.catches_exceptions => self.uncaught(node, *error),
            _ => {}
        }
    }

    fn step(&mut self, node: &TreeNode, action: StepKind) {
        let has_nothing_to_judge = node.context.is_for_other_tools && matches!(action, StepKind::Exit(Some(0)));
        self.facts.steps.push(ScriptStep {
            action,
            span: node.span.clone(),
            runs: self.values.runs(node),
            function: node.context.function,
            branch: node.context.branch,
            handles_failure: node.context.is_in_catch || has_nothing_to_judge,
            needs_an_option: self.needs_an_option(node),
        });
    }

    /// Whether a node is in the branch of an option, or in a function that only such branches call.
    fn needs_an_option(&self, node: &TreeNode) -> bool {
        let callers = node.context.function.map_or(&[][..], |function| &self.values.callers[function]);
        let is_for_an_option = |caller: &NodeId| self.tree.nodes[*caller].context.needs_an_option;
        node.context.needs_an_option || (!callers.is_empty() && callers.iter().all(is_for_an_option))
    }

    fn store(&mut self, node: &TreeNode, target: NodeId, value: NodeId) {
        self.whole_use(value);
        let Shape::Member { object, key } = self.tree.kind(target) else { return };
        // The target was taken for a read a moment ago.
        self.facts.keys.pop_if(|read| read.span == self.tree.nodes[target].span);
        match self.values.global(*object).as_deref() {
            Some("process") if key == "exitCode" => self.exit(node, Some(value)),
            Some("sys") if key == "stdout" => self.redirects_stdout |= !self.wraps_stdout(value),
            Some("console") if key == "log" => self.redirects_stdout = true,
            Some(name) if library::purpose(name) == Purpose::Environment => _ = self.set_variables.insert(key.clone()),
            _ => {}
        }
    }

    fn call(&mut self, node: &TreeNode, call: &CallNode) {
        let name = self.values.called_global(call);
        let first = call.arguments.first().copied();
        let method = call.method.as_deref();
        let is_own_function = method.is_none() && self.values.function_named_by(call.target).is_some();
        let purpose = name.as_deref().map(library::purpose);
        let only_passes_on =
            matches!(purpose, Some(Purpose::ParsesJson | Purpose::OpensFile | Purpose::ReadsItsArgument))
                || name.as_deref() == Some("isinstance");
        let joins_stdin =
            method == Some("join") && first.is_some_and(|first| self.values.of(first) == [Meaning::Stdin]);
        if !is_own_function && !only_passes_on && !joins_stdin && !matches!(method, Some("get" | "push")) {
            for argument in call.arguments.iter().chain(call.keywords.iter().map(|keyword| &keyword.value)) {
                self.whole_use(*argument);
            }
        }
        match (method, first.and_then(|first| self.tree.constant(first))) {
            (Some("get"), Some(key)) => self.key_read(call.target, key, node),
            (Some(method), _) if !library::reads_or_cleans_text(method) && !matches!(method, "then" | "push") => {
                self.whole_use(call.target);
            }
            _ => {}
        }
        if let Some(first) = first
            && method.is_some_and(|method| is_listed(method, SEARCHES))
        {
            self.slash_test(call.target, first);
            self.slash_test(first, call.target);
            self.slash_test(call.arguments[call.arguments.len() - 1], first);
        }
        self.note_how_stdin_is_read(node, call);
        if let Some(name) = name {
            self.library_call(node, &name, call);
        }
    }

    fn library_call(&mut self, node: &TreeNode, name: &str, call: &CallNode) {
        let first = call.arguments.first().copied();
        let constant = first.and_then(|first| self.values.constant(first));
        let sliced = format!("{}.{}", name.trim_end_matches(".slice"), constant.unwrap_or_default());
        let stream_path = constant.and_then(|path| StreamPath::of(path, &node.span));
        match library::purpose(name) {
            _ if library::purpose(&sliced) == Purpose::FirstArgument => {
                _ = self.facts.first_argument.get_or_insert(node.span.clone())
            }
            _ if name == "contextlib.redirect_stdout" => self.redirects_stdout = true,
            _ if name == "json.dump" => {
                if let (Some(stream), Some(object)) = (call.arguments.get(1).and_then(|file| self.stream(*file)), first)
                {
                    self.step(node, StepKind::Print(stream, self.texts.serialized(object)));
                }
            }
            Purpose::Prints(stream) => self.print(node, stream, call),
            Purpose::Exits => {
                if name != "os._exit" {
                    self.note_if_caught(node);
                }
                self.exit(node, first);
            }
            Purpose::GetsVariable => self.variable_read(constant.unwrap_or_default(), node),
            Purpose::Imports if name == "require" && self.values.runs(node) == Runs::Always => {
                _ = self.facts.require.get_or_insert(node.span.clone())
            }
            Purpose::RunsUnseenCode => self.facts.has_unseen_code = true,
            Purpose::OpensFile if constant == Some("0") => self.facts.reads_stdin = true,
            Purpose::OpensFile if stream_path.is_some() => self.facts.stream_paths.extend(stream_path),
            Purpose::OpensFile | Purpose::UsesTheMachine => {
                self.facts.uses_the_machine = true;
                self.looks_for_programs |= name == "shutil.which";
            }
            Purpose::StartsProgram => {
                self.facts.uses_the_machine = true;
                self.facts.has_unseen_code |= name.starts_with("os.exec");
                self.program(node, call);
            }
            _ => {}
        }
    }

    fn program(&mut self, node: &TreeNode, call: &CallNode) {
        let Some(&first) = call.arguments.first() else { return };
        // A child that inherits the streams may read the payload, and may answer.
        let mentions_streams = call.arguments.iter().skip(1).any(|options| match self.tree.kind(*options) {
            Shape::Object(entries) => entries.iter().any(|entry| entry.name == "stdio"),
            _ => false,
        });
        self.facts.has_unseen_code |= mentions_streams;
        let command = match self.tree.kind(first) {
            Shape::List(words) => words.first().and_then(|word| self.tree.constant(*word)),
            _ => self.tree.constant(first),
        };
        let name = command.and_then(|command| command.split(' ').next()).unwrap_or_default();
        let is_plain_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let is_needed = !self.looks_for_programs && self.values.runs(node) == Runs::Always && !node.context.is_in_try;
        if is_plain_name && !is_builtin(name) && is_needed {
            let span = self.tree.nodes[first].span.clone();
            self.facts.needed_programs.push(NeededProgram { name: name.to_owned(), span });
        }
    }
}
