//! What each expression of a `ProgramTree` may stand for. Order is ignored: a name has every value that it is ever given.

use std::cell::RefCell;
use std::collections::HashMap;

use super::library::{self, Purpose, Stream};
use super::tree::{CallNode, NodeId, ProgramTree, Shape, TreeNode};
use crate::shell::Runs;

/// An expression with more possible values than this is taken as unknown.
const MOST_VALUES: usize = 8;
const MOST_ORIGINS: usize = 64;
/// A value is followed through this many names and calls.
const DEEPEST: usize = 60;
/// No check looks further into the payload, or into a library.
const LONGEST_PATH: usize = 4;

#[derive(Clone, PartialEq)]
pub enum Meaning {
    Unknown,
    /// Something that the script does not define, by its full name: `os.environ`.
    Global(String),
    /// The stream, or text that was read from it.
    Stdin,
    /// The parsed payload, or the value at this path in it.
    Payload(Vec<String>),
    /// A text, number, object or list that this node spells out.
    Literal(NodeId),
    /// The JSON text of this node.
    Serialized(NodeId),
    Function(usize),
}

/// A name, with the function that declares it.
type ScopedName<'t> = (Option<usize>, &'t str);

pub struct Values<'t> {
    pub tree: &'t ProgramTree,
    assigned: HashMap<ScopedName<'t>, Vec<NodeId>>,
    /// For each function, the nodes that call it or hand it over as a callback.
    pub callers: Vec<Vec<NodeId>>,
    /// How often each function runs.
    pub function_runs: Vec<Runs>,
    known: RefCell<Vec<Option<Vec<Meaning>>>>,
}

impl<'t> Values<'t> {
    pub fn new(tree: &'t ProgramTree) -> Self {
        let mut values = Self {
            tree,
            assigned: HashMap::new(),
            callers: vec![Vec::new(); tree.functions.len()],
            function_runs: vec![Runs::Sometimes; tree.functions.len()],
            known: RefCell::new(vec![None; tree.nodes.len()]),
        };
        for binding in tree.bindings.iter().filter(|binding| binding.declares) {
            values.assigned.entry((binding.function, &binding.name)).or_default().push(binding.value);
        }
        for binding in tree.bindings.iter().filter(|binding| !binding.declares) {
            let variable = values.variable(binding.function, &binding.name);
            values.assigned.entry(variable).or_default().push(binding.value);
        }
        for (id, node) in tree.nodes.iter().enumerate() {
            let Shape::Call(call) = &node.kind else { continue };
            let called = match call.method.as_deref() {
                None => Some(call.target),
                Some("on" | "once") => call.arguments.get(1).copied(),
                Some("then") => call.arguments.first().copied(),
                Some(_) => None,
            };
            if let Some(function) = called.and_then(|called| values.function_named_by(called)) {
                values.callers[function].push(id);
            }
        }
        // Each round follows the calls one level down, and a deeper function runs sometimes.
        for _ in 0..4 {
            for (function, callers) in values.callers.iter().enumerate() {
                let calls = callers.iter().map(|caller| values.runs(&tree.nodes[*caller]));
                values.function_runs[function] = calls.min().unwrap_or(Runs::Sometimes);
            }
        }
        values
    }

    /// When a node runs, counted from the start of the script.
    pub fn runs(&self, node: &TreeNode) -> Runs {
        node.context.function.map_or(Runs::Always, |function| self.function_runs[function]).max(node.context.runs)
    }

    pub fn of(&self, id: NodeId) -> Vec<Meaning> {
        self.at_depth(id, 0)
    }

    /// The text or the number that an expression always has.
    pub fn constant(&self, id: NodeId) -> Option<&'t str> {
        self.constant_among(&self.of(id))
    }

    fn constant_among(&self, values: &[Meaning]) -> Option<&'t str> {
        match values {
            [Meaning::Literal(literal)] => self.tree.constant(*literal),
            _ => None,
        }
    }

    /// The full name of what an expression stands for, if the script does not define it.
    pub fn global(&self, id: NodeId) -> Option<String> {
        global_among(&self.of(id))
    }

    /// The full name of the function that a call calls, if the script does not define it.
    pub fn called_global(&self, call: &CallNode) -> Option<String> {
        Some(with_method(self.global(call.target)?, call))
    }

    /// Whether some object of the script keeps the payload in a field with this name.
    pub fn is_field_with_payload(&self, name: &str) -> bool {
        let fields = [format!("self.{name}"), format!("this.{name}")];
        let mut assigned = fields.iter().filter_map(|field| self.assigned.get(&(None, field.as_str())));
        assigned.any(|values| self.any_of(values, 0).contains(&Meaning::Payload(Vec::new())))
    }

    /// The function of the script that a node is, or names.
    pub fn function_named_by(&self, id: NodeId) -> Option<usize> {
        let node = &self.tree.nodes[id];
        let definition = match &node.kind {
            Shape::Name(name) => *self.assigned.get(&self.variable(node.context.function, name))?.first()?,
            _ => id,
        };
        match self.tree.kind(definition) {
            Shape::Function(function) => Some(*function),
            _ => None,
        }
    }

    /// The expressions whose value a name, a parameter or a call of the script's own function has.
    pub fn origins(&self, id: NodeId) -> Option<Vec<NodeId>> {
        let node = &self.tree.nodes[id];
        match &node.kind {
            Shape::Name(name) => self
                .assigned
                .get(&self.variable(node.context.function, name))
                .map(|ids| ids.iter().copied().take(MOST_ORIGINS + 1).collect()),
            Shape::Either(alternatives) => Some(alternatives.clone()),
            Shape::Call(call) if call.method.is_none() => {
                Some(self.tree.functions[self.function_named_by(call.target)?].returns.clone())
            }
            Shape::Parameter { function, position, name } if !self.callers[*function].is_empty() => {
                let given = self.callers[*function].iter().filter_map(|caller| match self.tree.kind(*caller) {
                    // A callback of a stream or a promise gets what that holds.
                    Shape::Call(call) if call.method.is_some() => Some(call.target),
                    Shape::Call(call) => call.arguments.get(*position).copied().or(call.keyword(name)),
                    _ => None,
                });
                Some(given.collect())
            }
            _ => None,
        }
    }

    fn variable(&self, mut function: Option<usize>, name: &'t str) -> ScopedName<'t> {
        while let Some(index) = function
            && !self.assigned.contains_key(&(function, name))
        {
            function = self.tree.functions[index].parent;
        }
        (function, name)
    }

    fn at_depth(&self, id: NodeId, depth: usize) -> Vec<Meaning> {
        if let Some(values) = &self.known.borrow()[id] {
            return values.clone();
        }
        if depth == DEEPEST {
            return vec![Meaning::Unknown];
        }
        // In `x = x or {}` the inner `x` leads back here, and adds nothing.
        self.known.borrow_mut()[id] = Some(Vec::new());
        let mut values = Vec::new();
        for value in self.evaluate(id, depth + 1) {
            if !values.contains(&value) {
                values.push(value);
            }
        }
        if values.len() > MOST_VALUES {
            values = vec![Meaning::Unknown];
        }
        self.known.borrow_mut()[id] = Some(values.clone());
        values
    }

    fn any_of(&self, ids: &[NodeId], depth: usize) -> Vec<Meaning> {
        if ids.len() > MOST_ORIGINS {
            return vec![Meaning::Unknown];
        }
        ids.iter().flat_map(|id| self.at_depth(*id, depth)).collect()
    }

    fn evaluate(&self, id: NodeId, depth: usize) -> Vec<Meaning> {
        if let Some(origins) = self.origins(id) {
            return self.any_of(&origins, depth);
        }
        match self.tree.kind(id) {
            Shape::Name(name) => vec![global(name.clone())],
            Shape::Module(name) => vec![global(library::module_name(name).to_owned())],
            Shape::Joined(parts) if self.any_of(parts, depth).contains(&Meaning::Stdin) => vec![Meaning::Stdin],
            Shape::Text(_)
            | Shape::Scalar(_)
            | Shape::Regex(_)
            | Shape::Joined(_)
            | Shape::Object(_)
            | Shape::List(_) => {
                vec![Meaning::Literal(id)]
            }
            Shape::Member { object, key } => self.member(&self.at_depth(*object, depth), key),
            Shape::Call(call) => self.result(call, depth),
            Shape::Function(function) => vec![Meaning::Function(*function)],
            Shape::Search(items) if self.at_depth(*items, depth).contains(&Meaning::Stdin) => vec![Meaning::Stdin],
            _ => vec![Meaning::Unknown],
        }
    }

    /// `{}`, `""` or null, which stand in for a payload that could not be read.
    fn is_placeholder(&self, value: &Meaning) -> bool {
        let Meaning::Literal(id) = value else { return false };
        match self.tree.kind(*id) {
            Shape::Object(entries) => entries.is_empty(),
            Shape::Text(text) => text.is_empty(),
            Shape::Scalar(text) => text == "null",
            _ => false,
        }
    }

    fn member(&self, objects: &[Meaning], key: &str) -> Vec<Meaning> {
        // In `data = data["key"]` the inner name leads back here, so it has no value yet.
        if objects.is_empty() || objects.contains(&Meaning::Unknown) {
            return vec![Meaning::Unknown];
        }
        let mut values = Vec::new();
        for object in objects {
            match object {
                Meaning::Global(name) if name.split('.').count() < LONGEST_PATH => {
                    values.push(global(format!("{name}.{key}")));
                }
                Meaning::Payload(path) if path.len() < LONGEST_PATH && key != "length" => {
                    values.push(Meaning::Payload([path.as_slice(), &[key.to_owned()]].concat()));
                }
                Meaning::Stdin => values.push(Meaning::Stdin),
                placeholder if objects.len() > 1 && self.is_placeholder(placeholder) => {}
                _ => values.push(Meaning::Unknown),
            }
        }
        values
    }

    fn result(&self, call: &CallNode, depth: usize) -> Vec<Meaning> {
        let targets = self.at_depth(call.target, depth);
        if let Some(name) = global_among(&targets) {
            return self.library_result(&with_method(name, call), call, depth);
        }
        let key = call.arguments.first().and_then(|first| self.tree.constant(*first));
        match (call.method.as_deref(), key, targets.as_slice()) {
            (None, _, [Meaning::Function(function)]) => self.any_of(&self.tree.functions[*function].returns, depth),
            (Some("get"), Some(key), _) => {
                [self.member(&targets, key), self.any_of(&call.arguments[1..], depth)].concat()
            }
            (Some("join"), ..) if self.any_of(&call.arguments, depth) == [Meaning::Stdin] => vec![Meaning::Stdin],
            (Some("json"), _, [Meaning::Stdin]) => vec![Meaning::Payload(Vec::new())],
            (Some(method), ..) if library::reads_or_cleans_text(method) && targets.contains(&Meaning::Stdin) => {
                vec![Meaning::Stdin]
            }
            _ => vec![Meaning::Unknown],
        }
    }

    fn library_result(&self, name: &str, call: &CallNode, depth: usize) -> Vec<Meaning> {
        let Some(&first) = call.arguments.first() else { return vec![Meaning::Unknown] };
        let given = self.at_depth(first, depth);
        let constant = self.constant_among(&given).unwrap_or_default();
        let is_stdin = given.contains(&Meaning::Stdin);
        let names_stdin = constant == "0" || library::stream_at(constant) == Some(Stream::Stdin);
        let value = match library::purpose(name) {
            Purpose::Imports if !constant.is_empty() => global(library::module_name(constant).to_owned()),
            Purpose::ParsesJson if is_stdin => Meaning::Payload(Vec::new()),
            // Some agents send a tool's input as JSON text.
            Purpose::ParsesJson if matches!(given.first(), Some(Meaning::Payload(_))) => return given,
            Purpose::SerializesJson => Meaning::Serialized(first),
            Purpose::OpensFile if names_stdin || is_stdin => Meaning::Stdin,
            Purpose::ReadsItsArgument if is_stdin => Meaning::Stdin,
            _ if name == "util.promisify" => return given,
            _ if name == "module.createRequire" => global("import".into()),
            _ if name == "readline.createInterface" && self.has_stdin_as_input(first, depth) => Meaning::Stdin,
            _ => Meaning::Unknown,
        };
        vec![value]
    }

    fn has_stdin_as_input(&self, options: NodeId, depth: usize) -> bool {
        let Shape::Object(entries) = self.tree.kind(options) else { return false };
        entries.iter().any(|entry| entry.name == "input" && self.at_depth(entry.value, depth) == [Meaning::Stdin])
    }
}

fn global(name: String) -> Meaning {
    if library::purpose(&name) == Purpose::Stream(Stream::Stdin) { Meaning::Stdin } else { Meaning::Global(name) }
}

fn global_among(values: &[Meaning]) -> Option<String> {
    match values {
        [Meaning::Global(name)] => Some(name.clone()),
        _ => None,
    }
}

fn with_method(name: String, call: &CallNode) -> String {
    match &call.method {
        Some(method) => format!("{name}.{method}"),
        None => name,
    }
}
