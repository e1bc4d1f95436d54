//! The few forms of expression that Python and JavaScript share, and that are enough to follow a payload.

use crate::base::model::Span;
use crate::shell::Runs;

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

impl ProgramTree {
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
