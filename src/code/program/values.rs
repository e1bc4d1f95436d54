//! What each expression of a `Tree` may stand for. Order is ignored: a name has every value that it is ever given.

use std::cell::RefCell;
use std::collections::HashMap;

use super::library::{self, Role, Stream};
use super::tree::{Call, Kind, NodeId, Tree};

/// An expression with more possible values than this is taken as unknown.
const MOST_VALUES: usize = 8;
const MOST_ORIGINS: usize = 64;
/// A value is followed through this many names and calls.
const DEEPEST: usize = 60;
/// No check looks further into the payload, or into a library.
const LONGEST_PATH: usize = 4;

#[derive(Clone, PartialEq)]
pub enum Value {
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
type Variable<'t> = (Option<usize>, &'t str);

pub struct Values<'t> {
    pub tree: &'t Tree,
    assigned: HashMap<Variable<'t>, Vec<NodeId>>,
    /// For each function, the nodes that call it or hand it over as a callback.
    pub callers: Vec<Vec<NodeId>>,
    known: RefCell<Vec<Option<Vec<Value>>>>,
}

impl<'t> Values<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let mut values = Self {
            tree,
            assigned: HashMap::new(),
            callers: vec![Vec::new(); tree.functions.len()],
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
            let Kind::Call(call) = &node.kind else { continue };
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
        values
    }

    pub fn of(&self, id: NodeId) -> Vec<Value> {
        self.at_depth(id, 0)
    }

    /// The text or the number that an expression always has.
    pub fn constant(&self, id: NodeId) -> Option<&'t str> {
        self.constant_among(&self.of(id))
    }

    fn constant_among(&self, values: &[Value]) -> Option<&'t str> {
        match values {
            [Value::Literal(literal)] => self.tree.constant(*literal),
            _ => None,
        }
    }

    /// The full name of what an expression stands for, if the script does not define it.
    pub fn global(&self, id: NodeId) -> Option<String> {
        global_among(&self.of(id))
    }

    /// The full name of the function that a call calls, if the script does not define it.
    pub fn called_global(&self, call: &Call) -> Option<String> {
        Some(with_method(self.global(call.target)?, call))
    }

    /// Whether some object of the script keeps the payload in a field with this name.
    pub fn is_field_with_payload(&self, name: &str) -> bool {
        let fields = [format!("self.{name}"), format!("this.{name}")];
        let mut assigned = fields.iter().filter_map(|field| self.assigned.get(&(None, field.as_str())));
        assigned.any(|values| self.any_of(values, 0).contains(&Value::Payload(Vec::new())))
    }

    /// The function of the script that a node is, or names.
    pub fn function_named_by(&self, id: NodeId) -> Option<usize> {
        let node = &self.tree.nodes[id];
        let definition = match &node.kind {
            Kind::Name(name) => *self.assigned.get(&self.variable(node.context.function, name))?.first()?,
            _ => id,
        };
        match self.tree.kind(definition) {
            Kind::Function(function) => Some(*function),
            _ => None,
        }
    }

    /// The expressions whose value a name, a parameter or a call of the script's own function has.
    pub fn origins(&self, id: NodeId) -> Option<Vec<NodeId>> {
        let node = &self.tree.nodes[id];
        match &node.kind {
            Kind::Name(name) => self
                .assigned
                .get(&self.variable(node.context.function, name))
                .map(|ids| ids.iter().copied().take(MOST_ORIGINS + 1).collect()),
            Kind::Either(alternatives) => Some(alternatives.clone()),
            Kind::Call(call) if call.method.is_none() => {
                Some(self.tree.functions[self.function_named_by(call.target)?].returns.clone())
            }
            Kind::Parameter { function, position, name } if !self.callers[*function].is_empty() => {
                let given = self.callers[*function].iter().filter_map(|caller| match self.tree.kind(*caller) {
                    // A callback of a stream or a promise gets what that holds.
                    Kind::Call(call) if call.method.is_some() => Some(call.target),
                    Kind::Call(call) => call.arguments.get(*position).copied().or(call.keyword(name)),
                    _ => None,
                });
                Some(given.collect())
            }
            _ => None,
        }
    }

    fn variable(&self, mut function: Option<usize>, name: &'t str) -> Variable<'t> {
        while let Some(index) = function
            && !self.assigned.contains_key(&(function, name))
        {
            function = self.tree.functions[index].parent;
        }
        (function, name)
    }

    fn at_depth(&self, id: NodeId, depth: usize) -> Vec<Value> {
        if let Some(values) = &self.known.borrow()[id] {
            return values.clone();
        }
        if depth == DEEPEST {
            return vec![Value::Unknown];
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
            values = vec![Value::Unknown];
        }
        self.known.borrow_mut()[id] = Some(values.clone());
        values
    }

    fn any_of(&self, ids: &[NodeId], depth: usize) -> Vec<Value> {
        if ids.len() > MOST_ORIGINS {
            return vec![Value::Unknown];
        }
        ids.iter().flat_map(|id| self.at_depth(*id, depth)).collect()
    }

    fn evaluate(&self, id: NodeId, depth: usize) -> Vec<Value> {
        if let Some(origins) = self.origins(id) {
            return self.any_of(&origins, depth);
        }
        match self.tree.kind(id) {
            Kind::Name(name) => vec![global(name.clone())],
            Kind::Module(name) => vec![global(library::module_name(name).to_owned())],
            Kind::Joined(parts) if self.any_of(parts, depth).contains(&Value::Stdin) => vec![Value::Stdin],
            Kind::Text(_) | Kind::Scalar(_) | Kind::Regex(_) | Kind::Joined(_) | Kind::Object(_) | Kind::List(_) => {
                vec![Value::Literal(id)]
            }
            Kind::Member { object, key } => self.member(&self.at_depth(*object, depth), key),
            Kind::Call(call) => self.result(call, depth),
            Kind::Function(function) => vec![Value::Function(*function)],
            Kind::Search(items) if self.at_depth(*items, depth).contains(&Value::Stdin) => vec![Value::Stdin],
            _ => vec![Value::Unknown],
        }
    }

    /// `{}`, `""` or null, which stand in for a payload that could not be read.
    fn is_placeholder(&self, value: &Value) -> bool {
        let Value::Literal(id) = value else { return false };
        match self.tree.kind(*id) {
            Kind::Object(entries) => entries.is_empty(),
            Kind::Text(text) => text.is_empty(),
            Kind::Scalar(text) => text == "null",
            _ => false,
        }
    }

    fn member(&self, objects: &[Value], key: &str) -> Vec<Value> {
        // In `data = data["key"]` the inner name leads back here, so it has no value yet.
        if objects.is_empty() || objects.contains(&Value::Unknown) {
            return vec![Value::Unknown];
        }
        let mut values = Vec::new();
        for object in objects {
            match object {
                Value::Global(name) if name.split('.').count() < LONGEST_PATH => {
                    values.push(global(format!("{name}.{key}")));
                }
                Value::Payload(path) if path.len() < LONGEST_PATH && key != "length" => {
                    values.push(Value::Payload([path.as_slice(), &[key.to_owned()]].concat()));
                }
                Value::Stdin => values.push(Value::Stdin),
                placeholder if objects.len() > 1 && self.is_placeholder(placeholder) => {}
                _ => values.push(Value::Unknown),
            }
        }
        values
    }

    fn result(&self, call: &Call, depth: usize) -> Vec<Value> {
        let targets = self.at_depth(call.target, depth);
        if let Some(name) = global_among(&targets) {
            return self.library_result(&with_method(name, call), call, depth);
        }
        let key = call.arguments.first().and_then(|first| self.tree.constant(*first));
        match (call.method.as_deref(), key, targets.as_slice()) {
            (None, _, [Value::Function(function)]) => self.any_of(&self.tree.functions[*function].returns, depth),
            (Some("get"), Some(key), _) => {
                [self.member(&targets, key), self.any_of(&call.arguments[1..], depth)].concat()
            }
            (Some("join"), ..) if self.any_of(&call.arguments, depth) == [Value::Stdin] => vec![Value::Stdin],
            (Some("json"), _, [Value::Stdin]) => vec![Value::Payload(Vec::new())],
            (Some(method), ..) if library::reads_or_cleans_text(method) && targets.contains(&Value::Stdin) => {
                vec![Value::Stdin]
            }
            _ => vec![Value::Unknown],
        }
    }

    fn library_result(&self, name: &str, call: &Call, depth: usize) -> Vec<Value> {
        let Some(&first) = call.arguments.first() else { return vec![Value::Unknown] };
        let given = self.at_depth(first, depth);
        let constant = self.constant_among(&given).unwrap_or_default();
        let is_stdin = given.contains(&Value::Stdin);
        let names_stdin = constant == "0" || library::stream_at(constant) == Some(Stream::Stdin);
        let value = match library::role(name) {
            Role::Imports if !constant.is_empty() => global(library::module_name(constant).to_owned()),
            Role::ParsesJson if is_stdin => Value::Payload(Vec::new()),
            // Some agents send a tool's input as JSON text.
            Role::ParsesJson if matches!(given.first(), Some(Value::Payload(_))) => return given,
            Role::SerializesJson => Value::Serialized(first),
            Role::OpensFile if names_stdin || is_stdin => Value::Stdin,
            Role::ReadsItsArgument if is_stdin => Value::Stdin,
            _ if name == "readline.createInterface" && self.has_stdin_as_input(first, depth) => Value::Stdin,
            _ => Value::Unknown,
        };
        vec![value]
    }

    fn has_stdin_as_input(&self, options: NodeId, depth: usize) -> bool {
        let Kind::Object(entries) = self.tree.kind(options) else { return false };
        entries.iter().any(|entry| entry.name == "input" && self.at_depth(entry.value, depth) == [Value::Stdin])
    }
}

fn global(name: String) -> Value {
    if library::role(&name) == Role::Stream(Stream::Stdin) { Value::Stdin } else { Value::Global(name) }
}

fn global_among(values: &[Value]) -> Option<String> {
    match values {
        [Value::Global(name)] => Some(name.clone()),
        _ => None,
    }
}

fn with_method(name: String, call: &Call) -> String {
    match &call.method {
        Some(method) => format!("{name}.{method}"),
        None => name,
    }
}
