//! The few forms of expression that Python and JavaScript share, and that are enough to follow a payload.

use tree_sitter::{Language, Node as Syntax, Parser};

use crate::base::model::Span;
use crate::shell::Runs;

/// Code that is nested deeper is not read, which keeps it off the stack.
const DEEPEST: usize = 150;

/// An index into `ProgramTree::nodes`.
pub type NodeId = usize;

#[derive(Default)]
pub struct ProgramTree {
    /// Each node comes after those inside it.
    pub nodes: Vec<TreeNode>,
    pub bindings: Vec<Binding>,
    pub functions: Vec<TreeFunction>,
    /// Where the first `import` statement of JavaScript is.
    pub import: Option<Span>,
    /// Where it has a syntax error, syntax that is newer than the parser, or nesting that is too deep.
    pub unread: Option<usize>,
}

pub struct TreeNode {
    pub kind: Shape,
    pub span: Span,
    pub context: Context,
}

pub enum Shape {
    Name(String),
    Text(String),
    /// A number, a boolean or null, as JSON writes it.
    Scalar(String),
    Regex(String),
    /// Texts put together, by a template or by `+`.
    Joined(Vec<NodeId>),
    Object(Vec<NamedNode>),
    List(Vec<NodeId>),
    /// `object.key` or `object["key"]`
    Member {
        object: NodeId,
        key: String,
    },
    Call(CallNode),
    /// Any one of these, as from `or`, `??` or a conditional expression.
    Either(Vec<NodeId>),
    /// An index into `ProgramTree::functions`.
    Function(usize),
    Parameter {
        function: usize,
        position: usize,
        name: String,
    },
    Module(String),
    /// An assignment to a member.
    Store {
        target: NodeId,
        value: NodeId,
    },
    /// An expression whose value is not used.
    Statement(NodeId),
    Return(Option<NodeId>),
    /// `raise` or `throw`
    Throw(NodeId),
    /// `needle in haystack`
    Contains {
        needle: NodeId,
        haystack: NodeId,
    },
    /// A loop over a value, or a look-up in it by a computed key.
    Search(NodeId),
    Other,
}

pub struct CallNode {
    /// What is called or, with `method`, the object that has it.
    pub target: NodeId,
    pub method: Option<String>,
    pub arguments: Vec<NodeId>,
    pub keywords: Vec<NamedNode>,
}

impl CallNode {
    pub fn keyword(&self, name: &str) -> Option<NodeId> {
        self.keywords.iter().find(|keyword| keyword.name == name).map(|keyword| keyword.value)
    }
}

#[derive(Clone)]
pub struct NamedNode {
    pub name: String,
    pub value: NodeId,
}

pub struct Binding {
    pub function: Option<usize>,
    pub name: String,
    pub value: NodeId,
    /// It makes the name its function's own. Otherwise it sets the nearest name that is declared.
    pub declares: bool,
}

pub struct TreeFunction {
    /// The function that it is written in.
    pub parent: Option<usize>,
    pub returns: Vec<NodeId>,
}

/// Where in the script's flow a node is.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub function: Option<usize>,
    pub branch: usize,
    /// Counted from the start of its function.
    pub runs: Runs,
    pub is_in_try: bool,
    pub is_in_catch: bool,
    /// Its branch is taken when the call is for another tool.
    pub is_for_other_tools: bool,
    /// Its branch is taken only when the script is given an option, such as `--test`.
    pub needs_an_option: bool,
    /// Where the `except` starts that would catch an exit here, and go on.
    pub exit_handler: Option<usize>,
}

/// Whether a condition holds only with an option among the script's own arguments.
fn asks_for_an_option(condition: &str) -> bool {
    let has_any = |pieces: &[&str]| pieces.iter().any(|piece| condition.contains(piece));
    has_any(&["sys.argv", "process.argv"]) && has_any(&["\"--", "'--"]) && !has_any(&["!", "not ", " or ", "||"])
}

/// Turns one language's syntax into nodes.
pub type Lower = fn(&mut ProgramBuilder, Syntax) -> NodeId;

pub struct ProgramBuilder<'a> {
    pub tree: ProgramTree,
    pub context: Context,
    /// For each `new Promise` that is being read, the values given to `resolve`.
    pub resolved: Vec<Vec<NodeId>>,
    text: &'a str,
    lower: Lower,
    depth: usize,
    branches: usize,
}

impl ProgramTree {
    /// The parser is given `parsed`, which has each piece of code at the same place as `text`.
    pub(super) fn parse(text: &str, parsed: &str, language: &Language, lower: Lower) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(language).ok()?;
        let syntax = parser.parse(parsed, None)?;
        let tree = Self::default();
        let mut builder = ProgramBuilder {
            tree,
            context: Context::default(),
            resolved: Vec::new(),
            text,
            lower,
            depth: 0,
            branches: 0,
        };
        builder.node(syntax.root_node());
        let unread = builder.tree.unread.or(syntax.root_node().has_error().then_some(0));
        Some(Self { unread, ..builder.tree })
    }

    pub fn kind(&self, id: NodeId) -> &Shape {
        &self.nodes[id].kind
    }

    /// The text or the number that a node spells out.
    pub fn constant(&self, id: NodeId) -> Option<&str> {
        match self.kind(id) {
            Shape::Text(text) | Shape::Scalar(text) => Some(text),
            _ => None,
        }
    }
}

/// The named children, without comments.
pub fn children(syntax: Syntax) -> Vec<Syntax> {
    syntax.named_children(&mut syntax.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

impl<'a> ProgramBuilder<'a> {
    pub fn text(&self, syntax: Syntax) -> &'a str {
        self.text.get(syntax.byte_range()).unwrap_or_default()
    }

    pub fn field_text(&self, syntax: Syntax, field: &str) -> &'a str {
        syntax.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub fn add(&mut self, syntax: Syntax, kind: Shape) -> NodeId {
        self.tree.nodes.push(TreeNode { kind, span: syntax.byte_range(), context: self.context });
        self.tree.nodes.len() - 1
    }

    pub fn node(&mut self, syntax: Syntax) -> NodeId {
        if self.depth == DEEPEST {
            self.tree.unread.get_or_insert(syntax.start_byte());
            return self.add(syntax, Shape::Other);
        }
        if syntax.is_error() {
            self.tree.unread.get_or_insert(syntax.start_byte());
        }
        self.depth += 1;
        let id = (self.lower)(self, syntax);
        self.depth -= 1;
        id
    }

    pub fn field(&mut self, syntax: Syntax, field: &str) -> NodeId {
        match syntax.child_by_field_name(field) {
            Some(child) => self.node(child),
            None => self.add(syntax, Shape::Other),
        }
    }

    pub fn each_child(&mut self, syntax: Syntax) -> Vec<NodeId> {
        let mut ids = Vec::new();
        for child in children(syntax) {
            ids.push(self.node(child));
        }
        ids
    }

    /// Reads what is inside a form that has no meaning of its own here.
    pub fn other(&mut self, syntax: Syntax) -> NodeId {
        self.each_child(syntax);
        self.add(syntax, Shape::Other)
    }

    /// Reads a form that only wraps a value, such as parentheses.
    pub fn inner(&mut self, syntax: Syntax) -> NodeId {
        match self.each_child(syntax).pop() {
            Some(last) => last,
            None => self.add(syntax, Shape::Other),
        }
    }

    /// Reads code that is on a path of its own, which is taken as often as `runs` says.
    pub fn in_branch(&mut self, runs: Runs, read: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let outer = self.context;
        self.branches += 1;
        self.context.branch = self.branches;
        self.context.runs = outer.runs.max(runs);
        let id = read(self);
        self.context = outer;
        id
    }

    /// Reads the condition of an `if`, and the branch that follows it.
    pub fn consequence(&mut self, syntax: Syntax, entry_point_test: &str) {
        self.field(syntax, "condition");
        let condition = self.field_text(syntax, "condition");
        let runs = if condition.contains(entry_point_test) { Runs::Always } else { Runs::Sometimes };
        let names_the_tool = condition.contains("tool_name") || condition.contains("toolName");
        self.in_branch(runs, |builder| {
            builder.context.is_for_other_tools =
                names_the_tool && (condition.contains('!') || condition.contains("not "));
            builder.context.needs_an_option |= asks_for_an_option(condition);
            builder.field(syntax, "consequence")
        });
    }

    /// A member of `self` or `this` is taken as one variable for the whole script.
    pub fn is_own_field(&self, member: Syntax) -> bool {
        matches!(self.field_text(member, "object"), "self" | "this")
    }

    pub fn try_body(&mut self, syntax: Syntax, exit_handler: Option<usize>) {
        let outer = self.context;
        self.context.exit_handler = exit_handler.or(outer.exit_handler);
        self.context.is_in_try = true;
        self.field(syntax, "body");
        self.context = outer;
    }

    pub fn catch_clause(&mut self, syntax: Syntax) -> NodeId {
        self.in_branch(Runs::Sometimes, |builder| {
            builder.context.is_in_catch = true;
            builder.other(syntax)
        })
    }

    /// Adds a function, whose parameters and body `read` reads. It is given the function's index.
    pub fn function(&mut self, syntax: Syntax, read: impl FnOnce(&mut Self, usize)) -> NodeId {
        let outer = self.context;
        let index = self.tree.functions.len();
        self.tree.functions.push(TreeFunction { parent: outer.function, returns: Vec::new() });
        self.branches += 1;
        self.context = Context { function: Some(index), branch: self.branches, runs: Runs::Always, ..outer };
        read(self, index);
        self.context = outer;
        self.add(syntax, Shape::Function(index))
    }

    pub fn return_statement(&mut self, syntax: Syntax) -> NodeId {
        let value = self.each_child(syntax).pop();
        if let Some(function) = self.context.function {
            self.tree.functions[function].returns.extend(value);
        }
        self.add(syntax, Shape::Return(value))
    }

    pub fn bind(&mut self, name: &str, value: NodeId, declares: bool) {
        self.tree.bindings.push(Binding { function: self.context.function, name: name.to_owned(), value, declares });
    }

    /// A call with no arguments yet. `name_field` is where the grammar has a method's name.
    pub fn callee(&mut self, callee: Syntax, name_field: &str) -> CallNode {
        let method = callee.child_by_field_name(name_field).map(|name| self.text(name).to_owned());
        let target = if method.is_some() { self.field(callee, "object") } else { self.node(callee) };
        CallNode { target, method, arguments: Vec::new(), keywords: Vec::new() }
    }

    /// `object[index]`
    pub fn subscript(&mut self, syntax: Syntax, object: NodeId, index: NodeId) -> NodeId {
        let kind = match self.tree.constant(index) {
            Some(key) => Shape::Member { object, key: key.to_owned() },
            None => Shape::Search(object),
        };
        self.add(syntax, kind)
    }
}

/// Both grammars make an assignment an expression statement, though its value is kept.
pub fn is_assignment(statement: Syntax) -> bool {
    statement.named_child(0).is_some_and(|inner| inner.kind().contains("assignment"))
}

/// A string's text without its commonest escapes. The others do not occur in an answer's keys and verdicts.
pub fn unescape(written: &str) -> String {
    let mut text = String::new();
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some(quoted @ ('"' | '\'' | '`' | '\\')) => text.push(quoted),
            Some('\n') | None => {}
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}
