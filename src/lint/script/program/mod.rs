//! Reads Python and JavaScript: the syntax becomes a `Tree`, the tree gets `Values`, and those give the `Facts`.

mod javascript;
mod library;
mod python;
mod texts;
mod tree;
mod values;

use std::collections::HashSet;

use super::facts::{
    Action, Facts, FunctionCall, HOLE, KeyRead, LossCause, LostExit, NeededProgram, Step, Stream, StreamPath, Text,
    VariableRead, is_piece_of_a_path, runs_of_functions,
};
use crate::lint::wording;
use crate::shell::{Runs, is_builtin};
use texts::{Choice, Texts};
use tree::{Call, Kind, Node, NodeId, Tree};
use values::{Value, Values};

/// `None` when the text does not parse.
pub fn python_facts(text: &str) -> Option<Facts> {
    Some(facts(&python::parse(text)?))
}

/// `None` when the text does not parse.
pub fn javascript_facts(text: &str) -> Option<Facts> {
    Some(facts(&javascript::parse(text)?))
}

/// The JSON of an object written as JavaScript writes one, which is how jq does too.
pub fn object_literal(text: &str) -> Option<Vec<String>> {
    let tree = javascript::parse(&format!("({text})"))?;
    let outermost = tree.nodes.iter().rposition(|node| node.span == (1..text.len() + 1))?;
    let choices = Texts::new(&Values::new(&tree)).serialized(outermost);
    Some(choices.into_iter().map(|choice| choice.value).collect())
}

fn facts(tree: &Tree) -> Facts {
    let values = Values::new(tree);
    let mut calls = Vec::new();
    for (callee, callers) in values.callers.iter().enumerate() {
        for caller in callers {
            let context = tree.nodes[*caller].context;
            calls.push(FunctionCall { caller: context.function, callee, runs: context.runs });
        }
    }
    let mut reader = FactReader {
        tree,
        values: &values,
        texts: Texts::new(&values),
        function_runs: runs_of_functions(tree.functions.len(), &calls),
        set_variables: HashSet::new(),
        terminal_tests: terminal_tests(tree),
        looks_for_programs: false,
        redirects_stdout: false,
        catches_exceptions: tree.nodes.iter().any(may_catch_an_exception),
        facts: Facts { import: tree.import.clone(), ..Facts::default() },
    };
    for (id, node) in tree.nodes.iter().enumerate() {
        reader.node(id, node);
    }
    let FactReader { mut facts, set_variables, redirects_stdout, .. } = reader;
    facts.variables.retain(|variable| !set_variables.contains(&variable.name));
    if redirects_stdout {
        facts.steps.retain(|step| !prints_plain_text(step));
    }
    facts
}

fn prints_plain_text(step: &Step) -> bool {
    let Action::Print(Stream::Stdout, texts) = &step.action else { return false };
    texts.iter().all(|printed| !printed.text.trim_start().starts_with(['{', HOLE]))
}

/// The streams of which the script only asks whether they are terminals.
fn terminal_tests(tree: &Tree) -> HashSet<NodeId> {
    let mut streams = HashSet::new();
    for node in &tree.nodes {
        let (stream, member) = match &node.kind {
            Kind::Member { object, key } => (object, key),
            Kind::Call(Call { target, method: Some(method), .. }) => (target, method),
            _ => continue,
        };
        if library::asks_for_a_terminal(member) {
            streams.insert(*stream);
        }
    }
    streams
}

fn may_catch_an_exception(node: &Node) -> bool {
    match &node.kind {
        Kind::Call(call) => matches!(call.method.as_deref(), Some("catch" | "then")),
        Kind::Text(text) => text == "uncaughtException" || text == "unhandledRejection",
        _ => node.context.is_in_try,
    }
}

struct FactReader<'a> {
    tree: &'a Tree,
    values: &'a Values<'a>,
    texts: Texts<'a>,
    function_runs: Vec<Runs>,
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
    fn node(&mut self, id: NodeId, node: &Node) {
        match &node.kind {
            Kind::Module(name) => self.facts.has_unseen_code |= !library::is_plain_module(name),
            Kind::Member { object, key } => self.member(id, *object, key),
            Kind::Call(call) => self.call(node, call),
            Kind::Store { target, value } => self.store(node, *target, *value),
            Kind::Contains { needle, haystack } => match self.tree.constant(*needle) {
                Some(key) if self.is_whole_payload(*haystack) => self.key_read(*haystack, key, node),
                _ => {
                    self.whole_use(*haystack);
                    self.slash_test(*haystack, *needle);
                }
            },
            Kind::Search(items) if self.values.of(*items) != [Value::Stdin] => {
                self.facts.reads_unknown_keys |= self.is_whole_payload(*items);
                self.whole_use(*items);
            }
            Kind::Object(entries) => {
                for entry in entries {
                    // `{ input: process.stdin }` is for readline, which is followed.
                    let is_the_stream =
                        matches!(self.tree.kind(entry.value), Kind::Member { key, .. } if key == "stdin");
                    if entry.name != "input" || !is_the_stream {
                        self.whole_use(entry.value);
                    }
                }
            }
            Kind::List(items) => {
                for item in items {
                    self.whole_use(*item);
                }
            }
            Kind::Return(value) if self.leaves_the_script(node, *value) => self.step(node, Action::Exit(Some(0))),
            Kind::Statement(value) if node.context.function.is_none() => self.discarded_code(*value),
            Kind::Throw(error) if !self.catches_exceptions => self.uncaught(node, *error),
            _ => {}
        }
    }

    /// A refusal that is thrown ends the script with exit 1.
    fn uncaught(&mut self, node: &Node, error: NodeId) {
        let Kind::Call(call) = self.tree.kind(error) else { return };
        let is_an_error =
            self.values.called_global(call).is_some_and(|name| name.ends_with("Error") || name == "Exception");
        let Some(&message) = call.arguments.first() else { return };
        let texts = self.texts.printed(message);
        if is_an_error && texts.iter().any(|text| wording::announces_a_block(&text.value)) {
            self.print_step(node, Stream::Stderr, texts);
            self.step(node, Action::Exit(Some(1)));
        }
    }

    /// `main()` in place of `sys.exit(main())`. Only a 2 is surely meant as an exit code.
    fn discarded_code(&mut self, mut id: NodeId) {
        if let Kind::Call(Call { target, method: Some(method), .. }) = self.tree.kind(id)
            && method == "catch"
        {
            id = *target;
        }
        let Kind::Call(Call { target, method: None, .. }) = self.tree.kind(id) else { return };
        let Some(function) = self.values.function_named_by(*target) else { return };
        if self.values.callers[function].len() != 1 {
            return;
        }
        for &returned in &self.tree.functions[function].returns {
            if matches!(self.tree.kind(returned), Kind::Scalar(code) if code == "2") {
                let code = &self.tree.nodes[returned];
                self.step(code, Action::Exit(Some(2)));
                let lost_at = self.tree.nodes[id].span.clone();
                self.facts.lost_exits.push(LostExit { exit: code.span.clone(), lost_at, cause: LossCause::Discarded });
            }
        }
    }

    /// Where the `except` starts that catches an exit here, in this function or around its only call.
    fn exit_handler<'n>(&'n self, mut node: &'n Node) -> Option<usize> {
        const DEEPEST: usize = 4;
        for _ in 0..DEEPEST {
            if node.context.exit_handler.is_some() {
                return node.context.exit_handler;
            }
            let [caller] = self.values.callers[node.context.function?][..] else { return None };
            node = &self.tree.nodes[caller];
        }
        None
    }

    fn runs(&self, node: &Node) -> Runs {
        let function = node.context.function.map_or(Runs::Always, |function| self.function_runs[function]);
        function.max(node.context.runs)
    }

    /// An early `return` with no value, or 0, from a function that always runs, as `main` does.
    fn leaves_the_script(&self, node: &Node, value: Option<NodeId>) -> bool {
        let always_runs = node.context.function.is_none_or(|function| self.function_runs[function] == Runs::Always);
        let gives_nothing = value.is_none_or(|value| matches!(self.tree.constant(value), Some("0" | "null")));
        always_runs && gives_nothing && node.context.runs != Runs::Always
    }

    fn step(&mut self, node: &Node, action: Action) {
        let has_nothing_to_judge = node.context.is_for_other_tools && matches!(action, Action::Exit(Some(0)));
        self.facts.steps.push(Step {
            action,
            span: node.span.clone(),
            runs: self.runs(node),
            function: node.context.function,
            branch: node.context.branch,
            handles_failure: node.context.is_in_catch || has_nothing_to_judge,
            needs_an_option: self.needs_an_option(node),
        });
    }

    /// Whether a node is in the branch of an option, or in a function that only such branches call.
    fn needs_an_option(&self, node: &Node) -> bool {
        let callers = node.context.function.map_or(&[][..], |function| &self.values.callers[function]);
        let is_for_an_option = |caller: &NodeId| self.tree.nodes[*caller].context.needs_an_option;
        node.context.needs_an_option || (!callers.is_empty() && callers.iter().all(is_for_an_option))
    }

    fn print_step(&mut self, node: &Node, stream: Stream, choices: Vec<Choice<String>>) {
        let mut texts = Vec::new();
        for choice in choices {
            // A value that is always set, and is not the only one, is a default.
            let chosen = choice.made_at.map_or(Runs::Always, |id| self.runs(&self.tree.nodes[id]).max(Runs::Otherwise));
            texts.push(Text { text: choice.value, chosen });
        }
        self.step(node, Action::Print(stream, texts));
    }

    fn member(&mut self, id: NodeId, object: NodeId, key: &str) {
        let node = &self.tree.nodes[id];
        self.key_read(object, key, node);
        // A field that is read from outside its class is not followed.
        self.facts.reads_unknown_keys |= self.values.is_field_with_payload(key);
        let Some(name) = self.values.global(object) else { return };
        if library::is_environment(&name) {
            self.variable_read(key, node);
        } else if library::is_first_argument(&format!("{name}.{key}")) {
            self.facts.first_argument.get_or_insert(node.span.clone());
        }
        self.facts.reads_stdin |= self.values.of(id) == [Value::Stdin] && !self.terminal_tests.contains(&id);
    }

    fn variable_read(&mut self, name: &str, node: &Node) {
        self.facts.variables.push(VariableRead { name: name.to_owned(), span: node.span.clone(), is_optional: true });
    }

    fn is_whole_payload(&self, id: NodeId) -> bool {
        self.values.of(id).contains(&Value::Payload(Vec::new()))
    }

    fn key_read(&mut self, object: NodeId, key: &str, node: &Node) {
        let values = self.values.of(object);
        if values.contains(&Value::Unknown) || key == "length" {
            // The object may be something else, or a text, so the key says nothing of the payload.
            return self.whole_use(object);
        }
        for value in values {
            if let Value::Payload(mut path) = value {
                path.push(key.to_owned());
                self.facts.keys.push(KeyRead { path, span: node.span.clone(), is_used_whole: false });
            }
        }
    }

    fn whole_use(&mut self, id: NodeId) {
        for value in self.values.of(id) {
            let path = match value {
                Value::Payload(path) => path,
                Value::Stdin => Vec::new(),
                _ => continue,
            };
            self.facts.keys.push(KeyRead { path, span: self.tree.nodes[id].span.clone(), is_used_whole: true });
        }
    }

    fn slash_test(&mut self, subject: NodeId, pattern: NodeId) {
        let is_a_path = |value: &Value| match value {
            Value::Payload(path) => path.last().is_some_and(|key| key.to_lowercase().ends_with("path")),
            _ => false,
        };
        if let Kind::Text(text) | Kind::Regex(text) = self.tree.kind(pattern)
            && is_piece_of_a_path(text)
            && self.values.of(subject).iter().any(is_a_path)
        {
            self.facts.slash_test.get_or_insert(self.tree.nodes[pattern].span.clone());
        }
    }

    fn store(&mut self, node: &Node, target: NodeId, value: NodeId) {
        self.whole_use(value);
        let Kind::Member { object, key } = self.tree.kind(target) else { return };
        // The target was taken for a read a moment ago.
        self.facts.keys.pop_if(|read| read.span == self.tree.nodes[target].span);
        match self.values.global(*object).as_deref() {
            Some("process") if key == "exitCode" => self.exit(node, Some(value)),
            Some("sys") if key == "stdout" => self.redirects_stdout |= !self.wraps_stdout(value),
            Some("console") if key == "log" => self.redirects_stdout = true,
            Some(name) if library::is_environment(name) => _ = self.set_variables.insert(key.clone()),
            _ => {}
        }
    }

    /// As `io.TextIOWrapper(sys.stdout.buffer)` does, to set the encoding.
    fn wraps_stdout(&self, id: NodeId) -> bool {
        let Kind::Call(call) = self.tree.kind(id) else { return false };
        let wrapped = call.arguments.first().and_then(|first| self.values.global(*first));
        wrapped.is_some_and(|name| name.starts_with("sys.stdout"))
    }

    fn call(&mut self, node: &Node, call: &Call) {
        let name = self.values.called_global(call);
        let first = call.arguments.first().copied();
        let is_own_function = call.method.is_none() && self.values.function_named_by(call.target).is_some();
        let only_passes_on = name.as_deref().is_some_and(|name| {
            library::parses_json(name)
                || library::opens_a_file(name)
                || library::reads_its_argument(name)
                || name == "isinstance"
        });
        let joins_stdin = call.method.as_deref() == Some("join")
            && first.is_some_and(|first| self.values.of(first) == [Value::Stdin]);
        if !is_own_function
            && !only_passes_on
            && !joins_stdin
            && !matches!(call.method.as_deref(), Some("get" | "push"))
        {
            for argument in call.arguments.iter().chain(call.keywords.iter().map(|keyword| &keyword.value)) {
                self.whole_use(*argument);
            }
        }
        match (call.method.as_deref(), first.and_then(|first| self.tree.constant(first))) {
            (Some("get"), Some(key)) => self.key_read(call.target, key, node),
            (Some(method), _) if !library::reads_or_cleans_text(method) && !matches!(method, "then" | "push") => {
                self.whole_use(call.target);
            }
            _ => {}
        }
        if let Some(first) = first
            && call.method.as_deref().is_some_and(library::searches_text)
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

    fn note_how_stdin_is_read(&mut self, node: &Node, call: &Call) {
        let source = match call.method.as_deref() {
            Some("read" | "readline") => call.target,
            Some("load") if !call.arguments.is_empty() => call.arguments[0],
            _ => return,
        };
        let Kind::Member { object, key } = self.tree.kind(source) else { return };
        if key == "stdin" && self.values.global(*object).as_deref() == Some("sys") {
            self.facts.locale_read.get_or_insert(node.span.clone());
        }
    }

    fn library_call(&mut self, node: &Node, name: &str, call: &Call) {
        let first = call.arguments.first().copied();
        let constant = first.and_then(|first| self.values.constant(first));
        if library::is_first_argument(&format!("{}.{}", name.trim_end_matches(".slice"), constant.unwrap_or_default()))
        {
            self.facts.first_argument.get_or_insert(node.span.clone());
        } else if let Some(stream) = library::prints(name) {
            self.print(node, stream, call);
        } else if library::exits(name) {
            if name != "os._exit"
                && let Some(start) = self.exit_handler(node)
            {
                let lost_at = start..start + "except".len();
                self.facts.lost_exits.push(LostExit { exit: node.span.clone(), lost_at, cause: LossCause::Caught });
            }
            self.exit(node, first);
        } else if library::gets_a_variable(name) {
            if let Some(variable) = constant {
                self.variable_read(variable, node);
            }
        } else if name == "contextlib.redirect_stdout" {
            self.redirects_stdout = true;
        } else if name == "json.dump" {
            let stream = call.arguments.get(1).and_then(|file| library::stream_named(&self.values.global(*file)?));
            if let (Some(stream), Some(object)) = (stream, first) {
                self.print_step(node, stream, self.texts.serialized(object));
            }
        } else if matches!(name, "require" | "import" | "__import__") {
            self.facts.has_unseen_code |= !constant.is_some_and(library::is_plain_module);
            if name == "require" && self.runs(node) == Runs::Always {
                self.facts.require.get_or_insert(node.span.clone());
            }
        } else if library::runs_unseen_code(name) {
            self.facts.has_unseen_code = true;
        } else if library::opens_a_file(name) && constant == Some("0") {
            self.facts.reads_stdin = true;
        } else if library::opens_a_file(name)
            && let Some(path) = constant.and_then(|path| StreamPath::of(path, &node.span))
        {
            self.facts.stream_paths.push(path);
        } else if library::uses_the_machine(name) {
            self.facts.uses_the_machine = true;
            self.looks_for_programs |= name == "shutil.which";
            if library::starts_a_program(name) {
                self.program(node, call);
            }
        }
    }

    fn print(&mut self, node: &Node, usual: Stream, call: &Call) {
        let stream = match call.keywords.iter().find(|keyword| keyword.name == "file") {
            Some(file) => self.values.global(file.value).and_then(|name| library::stream_named(&name)),
            None => Some(usual),
        };
        if let (Some(stream), Some(first)) = (stream, call.arguments.first()) {
            self.print_step(node, stream, self.texts.printed(*first));
        }
    }

    fn exit(&mut self, node: &Node, code: Option<NodeId>) {
        let values = code.map(|code| self.values.of(code)).unwrap_or_default();
        if values.is_empty() {
            return self.step(node, Action::Exit(Some(0)));
        }
        for value in values {
            let Value::Literal(literal) = value else {
                self.step(node, Action::Exit(None));
                continue;
            };
            // In `sys.exit(main())` the choice is made where `main` returns, so the exit is placed there.
            let is_given_here = Some(literal) == code;
            let place = if is_given_here { node } else { &self.tree.nodes[literal] };
            match self.tree.kind(literal) {
                Kind::Scalar(number) => self.step(place, Action::Exit(number.parse().ok())),
                // Python prints a text that it is given as the code, and exits 1.
                _ => {
                    self.print_step(place, Stream::Stderr, self.texts.printed(literal));
                    self.step(place, Action::Exit(Some(1)));
                }
            }
            if !is_given_here && let Some(step) = self.facts.steps.last_mut() {
                step.runs = Runs::Sometimes;
            }
        }
    }

    fn program(&mut self, node: &Node, call: &Call) {
        let Some(&first) = call.arguments.first() else { return };
        // A child that inherits the streams may read the payload, and may answer.
        let mentions_streams = call.arguments.iter().skip(1).any(|options| match self.tree.kind(*options) {
            Kind::Object(entries) => entries.iter().any(|entry| entry.name == "stdio"),
            _ => false,
        });
        self.facts.has_unseen_code |= mentions_streams;
        let command = match self.tree.kind(first) {
            Kind::List(words) => words.first().and_then(|word| self.tree.constant(*word)),
            _ => self.tree.constant(first),
        };
        let name = command.and_then(|command| command.split(' ').next()).unwrap_or_default();
        let is_plain_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if is_plain_name
            && !is_builtin(name)
            && !self.looks_for_programs
            && self.runs(node) == Runs::Always
            && !node.context.is_in_try
        {
            let span = self.tree.nodes[first].span.clone();
            self.facts.needed_programs.push(NeededProgram { name: name.to_owned(), span });
        }
    }
}
