//! Builds a `ProgramTree` from tree-sitter's syntax. It reads the forms that Python and JavaScript have in common.

use tree_sitter::{Language, Node as Syntax, Parser};

use super::tree::{Binding, CallNode, Context, NodeId, ProgramTree, Shape, TreeFunction, TreeNode};
use crate::shell::Runs;

/// Code that is nested deeper is not read, which keeps it off the stack.
const DEEPEST: usize = 150;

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

/// The parser is given `parsed`, which has each piece of code at the same place as `text`.
pub fn build(text: &str, parsed: &str, language: &Language, lower: Lower) -> Option<ProgramTree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let syntax = parser.parse(parsed, None)?;
    let tree = ProgramTree::default();
    let mut builder =
        ProgramBuilder { tree, context: Context::default(), resolved: Vec::new(), text, lower, depth: 0, branches: 0 };
    builder.node(syntax.root_node());
    let unread = builder.tree.unread.or(syntax.root_node().has_error().then_some(0));
    Some(ProgramTree { unread, ..builder.tree })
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

    /// Reads a form that is no language's own. Where the grammars have two names for one, Python's comes first.
    pub fn common_form(&mut self, syntax: Syntax) -> NodeId {
        let kind = match syntax.kind() {
            "identifier" => Shape::Name(self.text(syntax).to_owned()),
            "integer" | "float" | "number" => Shape::Scalar(self.text(syntax).to_owned()),
            "true" | "false" => Shape::Scalar(syntax.kind().to_owned()),
            "none" | "null" => Shape::Scalar("null".into()),
            "concatenated_string" | "template_string" => Shape::Joined(self.each_child(syntax)),
            "list" | "tuple" | "array" => Shape::List(self.each_child(syntax)),
            "attribute" => self.member(syntax, "attribute"),
            "member_expression" => self.member(syntax, "property"),
            "subscript" => self.subscript(syntax, "value", "subscript"),
            "subscript_expression" => self.subscript(syntax, "object", "index"),
            "dictionary_splat" | "list_splat" | "spread_element" => Shape::Search(self.inner(syntax)),
            "raise_statement" | "throw_statement" => Shape::Throw(self.inner(syntax)),
            // Both grammars make an assignment such a statement, though its value is kept.
            "expression_statement"
                if !syntax.named_child(0).is_some_and(|inner| inner.kind().contains("assignment")) =>
            {
                Shape::Statement(self.inner(syntax))
            }
            "return_statement" => {
                let value = self.each_child(syntax).pop();
                if let Some(function) = self.context.function {
                    self.tree.functions[function].returns.extend(value);
                }
                Shape::Return(value)
            }
            "except_clause" | "catch_clause" => {
                return self.in_branch(Runs::Sometimes, |builder| {
                    builder.context.is_in_catch = true;
                    builder.other(syntax)
                });
            }
            "for_statement" | "while_statement" | "elif_clause" | "case_clause" | "switch_case" => {
                return self.in_branch(Runs::Sometimes, |builder| builder.other(syntax));
            }
            "else_clause" | "switch_default" => {
                return self.in_branch(Runs::Otherwise, |builder| builder.other(syntax));
            }
            "parenthesized_expression" | "await" | "await_expression" | "interpolation" | "template_substitution" => {
                return self.inner(syntax);
            }
            _ => return self.other(syntax),
        };
        self.add(syntax, kind)
    }

    fn member(&mut self, syntax: Syntax, key_field: &str) -> Shape {
        if self.is_own_field(syntax) {
            return Shape::Name(self.text(syntax).to_owned());
        }
        Shape::Member { object: self.field(syntax, "object"), key: self.field_text(syntax, key_field).to_owned() }
    }

    /// `object[index]`
    fn subscript(&mut self, syntax: Syntax, object_field: &str, index_field: &str) -> Shape {
        let (object, index) = (self.field(syntax, object_field), self.field(syntax, index_field));
        self.tree.constant(index).map_or(Shape::Search(object), |key| Shape::Member { object, key: key.to_owned() })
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
    fn other(&mut self, syntax: Syntax) -> NodeId {
        self.each_child(syntax);
        self.add(syntax, Shape::Other)
    }

    /// Reads a form that only wraps a value, such as parentheses.
    fn inner(&mut self, syntax: Syntax) -> NodeId {
        self.each_child(syntax).pop().unwrap_or_else(|| self.add(syntax, Shape::Other))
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

    /// A branch whose condition has `entry_point_test` in it always runs.
    pub fn if_statement(&mut self, syntax: Syntax, entry_point_test: &str) {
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
        for alternative in syntax.children_by_field_name("alternative", &mut syntax.walk()) {
            self.node(alternative);
        }
    }

    /// Reads a loop over a value. `assign` gives an item to the loop's variable.
    pub fn loop_over(&mut self, syntax: Syntax, assign: impl FnOnce(&mut Self, Option<Syntax>, NodeId)) {
        let items = self.field(syntax, "right");
        let item = self.add(syntax, Shape::Search(items));
        assign(self, syntax.child_by_field_name("left"), item);
        self.in_branch(Runs::Sometimes, |builder| builder.field(syntax, "body"));
    }

    /// A member of `self` or `this` is taken as one variable for the whole script.
    pub fn is_own_field(&self, member: Syntax) -> bool {
        matches!(self.field_text(member, "object"), "self" | "this")
    }

    pub fn try_statement(&mut self, syntax: Syntax, exit_handler: Option<usize>) {
        let outer = self.context;
        self.context.exit_handler = exit_handler.or(outer.exit_handler);
        self.context.is_in_try = true;
        self.field(syntax, "body");
        self.context = outer;
        for clause in children(syntax).into_iter().skip(1) {
            self.node(clause);
        }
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

    pub fn bind(&mut self, name: &str, value: NodeId, declares: bool) {
        self.tree.bindings.push(Binding { function: self.context.function, name: name.to_owned(), value, declares });
    }

    /// A call with no arguments yet. `name_field` is where the grammar has a method's name.
    pub fn callee(&mut self, callee: Syntax, name_field: &str) -> CallNode {
        let method = callee.child_by_field_name(name_field).map(|name| self.text(name).to_owned());
        let target = if method.is_some() { self.field(callee, "object") } else { self.node(callee) };
        CallNode { target, method, arguments: Vec::new(), keywords: Vec::new() }
    }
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
