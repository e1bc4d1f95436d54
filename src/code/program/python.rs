//! Python's syntax as a `ProgramTree`.

use tree_sitter::Node as Syntax;

use super::builder::{ProgramBuilder, build, children, unescape};
use super::tree::{NamedNode, NodeId, ProgramTree, Shape};
use crate::shell::{HOLE, Runs};

pub fn parse(text: &str) -> Option<ProgramTree> {
    // The parser looks past all the following comments at each one, so their lines are made blank.
    let mut parsed = String::new();
    for line in text.split_inclusive('\n') {
        let is_comment = line.trim_start().starts_with('#') && !line.contains("\"\"\"") && !line.contains("'''");
        if is_comment && line.ends_with('\n') {
            parsed.extend(std::iter::repeat_n(' ', line.len() - 1).chain(['\n']));
        } else {
            parsed += line;
        }
    }
    build(text, &parsed, &tree_sitter_python::LANGUAGE.into(), lower)
}

fn lower(builder: &mut ProgramBuilder, syntax: Syntax) -> NodeId {
    let kind = match syntax.kind() {
        "string" => string(builder, syntax),
        "dictionary" => dictionary(builder, syntax),
        // `items[1:]` starts with `items[1]`.
        "slice" if builder.text(syntax) == "1:" => Shape::Scalar("1".into()),
        "call" => call(builder, syntax),
        "boolean_operator" => {
            let left = builder.field(syntax, "left");
            let right = builder.in_branch(Runs::Sometimes, |builder| builder.field(syntax, "right"));
            Shape::Either(vec![left, right])
        }
        "conditional_expression" => conditional(builder, syntax),
        "binary_operator" if builder.field_text(syntax, "operator") == "+" => Shape::Joined(builder.each_child(syntax)),
        "binary_operator" if builder.field_text(syntax, "operator") == "%" => formatted(builder, syntax),
        "binary_operator" if builder.field_text(syntax, "operator") == "/" => {
            let slash = builder.add(syntax, Shape::Text("/".into()));
            Shape::Joined(vec![builder.field(syntax, "left"), slash, builder.field(syntax, "right")])
        }
        "comparison_operator" => comparison(builder, syntax),
        _ => return statement(builder, syntax),
    };
    builder.add(syntax, kind)
}

fn statement(builder: &mut ProgramBuilder, syntax: Syntax) -> NodeId {
    match syntax.kind() {
        "import_statement" | "import_from_statement" => import(builder, syntax),
        "function_definition" | "lambda" => return function(builder, syntax),
        "assignment" | "augmented_assignment" => return assignment(builder, syntax, "left", "right"),
        "named_expression" => return assignment(builder, syntax, "name", "value"),
        "as_pattern" => {
            if let [value, target] = children(syntax)[..] {
                let value = builder.node(value);
                builder.bind(builder.text(target), value, true);
            }
        }
        "if_statement" => builder.if_statement(syntax, "__name__ =="),
        "for_statement" | "for_in_clause" => builder.loop_over(syntax, assign),
        "try_statement" => builder.try_statement(syntax, exit_handler(builder, syntax)),
        _ => return builder.common_form(syntax),
    }
    builder.add(syntax, Shape::Other)
}

fn string(builder: &mut ProgramBuilder, syntax: Syntax) -> Shape {
    let pieces = children(syntax);
    let opening = pieces.first().map_or("", |start| builder.text(*start)).to_lowercase();
    let text_of = |written: &str| {
        let text = if opening.contains('r') { written.to_owned() } else { unescape(written) };
        if opening.contains('f') { text.replace("{{", "{").replace("}}", "}") } else { text }
    };
    let is_content = |piece: &&Syntax| piece.kind() == "string_content";
    if pieces.iter().all(|piece| piece.kind() != "interpolation") {
        return Shape::Text(pieces.iter().filter(is_content).map(|piece| text_of(builder.text(*piece))).collect());
    }
    let mut parts = Vec::new();
    for piece in pieces {
        match piece.kind() {
            "string_content" => parts.push(builder.add(piece, Shape::Text(text_of(builder.text(piece))))),
            "interpolation" => parts.push(builder.field(piece, "expression")),
            _ => {}
        }
    }
    Shape::Joined(parts)
}

/// `"… %s …" % values`
fn formatted(builder: &mut ProgramBuilder, syntax: Syntax) -> Shape {
    let format = builder.field(syntax, "left");
    let values = builder.field(syntax, "right");
    builder.add(syntax, Shape::Search(values));
    match builder.tree.kind(format) {
        Shape::Text(text) => Shape::Text(text.replace("%s", &HOLE.to_string()).replace("%d", &HOLE.to_string())),
        _ => Shape::Other,
    }
}

/// `sys.exit` raises an exception. This finds the clause of a `try` that catches it, and then lets the call through.
fn exit_handler(builder: &ProgramBuilder, syntax: Syntax) -> Option<usize> {
    const HARMLESS_STARTS: [&str; 5] = ["pass", "sys.exit(0)", "exit(0)", "log", "traceback."];
    for clause in children(syntax).into_iter().filter(|child| child.kind() == "except_clause") {
        let caught = builder.field_text(clause, "value");
        if caught.contains("SystemExit") {
            return None;
        }
        if caught.is_empty() || caught.starts_with("BaseException") {
            let is_harmless = |statement: &Syntax| {
                let text = builder.text(*statement);
                text.ends_with("file=sys.stderr)") || HARMLESS_STARTS.iter().any(|start| text.starts_with(start))
            };
            let statements = children(children(clause).pop()?);
            return statements.iter().all(is_harmless).then_some(clause.start_byte());
        }
    }
    None
}

fn dictionary(builder: &mut ProgramBuilder, syntax: Syntax) -> Shape {
    let mut entries = Vec::new();
    for entry in children(syntax) {
        if entry.kind() == "pair" {
            let key = builder.field(entry, "key");
            let value = builder.field(entry, "value");
            entries.extend(builder.tree.constant(key).map(|name| NamedNode { name: name.to_owned(), value }));
        } else {
            builder.node(entry);
        }
    }
    let has_unknown_keys = entries.len() < children(syntax).len();
    if has_unknown_keys { Shape::Other } else { Shape::Object(entries) }
}

fn call(builder: &mut ProgramBuilder, syntax: Syntax) -> Shape {
    let Some(callee) = syntax.child_by_field_name("function") else { return Shape::Other };
    let mut call = builder.callee(callee, "attribute");
    let arguments = match syntax.child_by_field_name("arguments") {
        Some(list) if list.kind() == "argument_list" => children(list),
        generator => Vec::from_iter(generator),
    };
    for argument in arguments {
        if argument.kind() == "keyword_argument" {
            let name = builder.field_text(argument, "name").to_owned();
            call.keywords.push(NamedNode { name, value: builder.field(argument, "value") });
        } else {
            call.arguments.push(builder.node(argument));
        }
    }
    let is_a_dictionary = builder.field_text(syntax, "function") == "dict" && call.arguments.is_empty();
    if is_a_dictionary { Shape::Object(call.keywords) } else { Shape::Call(call) }
}

fn conditional(builder: &mut ProgramBuilder, syntax: Syntax) -> Shape {
    let [then, condition, otherwise] = children(syntax)[..] else { return Shape::Other };
    builder.node(condition);
    let then = builder.in_branch(Runs::Sometimes, |builder| builder.node(then));
    let otherwise = builder.in_branch(Runs::Otherwise, |builder| builder.node(otherwise));
    Shape::Either(vec![then, otherwise])
}

fn comparison(builder: &mut ProgramBuilder, syntax: Syntax) -> Shape {
    let is_membership = builder.field_text(syntax, "operators").ends_with("in");
    match builder.each_child(syntax)[..] {
        [needle, haystack] if is_membership => Shape::Contains { needle, haystack },
        _ => Shape::Other,
    }
}

fn import(builder: &mut ProgramBuilder, syntax: Syntax) {
    let from = builder.field_text(syntax, "module_name");
    if !from.is_empty() {
        builder.add(syntax, Shape::Module(from.to_owned()));
    }
    let names: Vec<Syntax> = syntax.children_by_field_name("name", &mut syntax.walk()).collect();
    for imported in names {
        let alias = builder.field_text(imported, "alias");
        let name = if alias.is_empty() { builder.text(imported) } else { builder.field_text(imported, "name") };
        let separator = if from.is_empty() || from.ends_with('.') { "" } else { "." };
        let mut module = builder.add(imported, Shape::Module(format!("{from}{separator}{name}")));
        // `import os.path` gives the name `os`.
        let first_name = name.split('.').next().unwrap_or_default();
        if alias.is_empty() && first_name != name {
            module = builder.add(imported, Shape::Module(first_name.to_owned()));
        }
        builder.bind(if alias.is_empty() { first_name } else { alias }, module, true);
    }
}

fn function(builder: &mut ProgramBuilder, syntax: Syntax) -> NodeId {
    let id = builder.function(syntax, |builder, function| {
        let parameters = syntax.child_by_field_name("parameters").map(children).unwrap_or_default();
        for (position, parameter) in parameters.into_iter().enumerate() {
            let name = builder.text(children(parameter).first().copied().unwrap_or(parameter));
            let given = builder.add(parameter, Shape::Parameter { function, position, name: name.to_owned() });
            builder.bind(name, given, true);
            if let Some(default) = parameter.child_by_field_name("value") {
                let default = builder.node(default);
                builder.bind(name, default, true);
            }
        }
        builder.field(syntax, "body");
    });
    if let Some(name) = syntax.child_by_field_name("name") {
        builder.bind(builder.text(name), id, true);
    }
    id
}

fn assignment(builder: &mut ProgramBuilder, syntax: Syntax, target_field: &str, value_field: &str) -> NodeId {
    let mut value = builder.field(syntax, value_field);
    if syntax.kind() == "augmented_assignment" {
        let before = builder.add(syntax, Shape::Other);
        value = builder.add(syntax, Shape::Joined(vec![before, value]));
    }
    assign(builder, syntax.child_by_field_name(target_field), value);
    value
}

fn assign(builder: &mut ProgramBuilder, target: Option<Syntax>, value: NodeId) {
    let Some(target) = target else { return };
    match target.kind() {
        "identifier" => builder.bind(builder.text(target), value, true),
        "attribute" if builder.is_own_field(target) => builder.bind(builder.text(target), value, false),
        "attribute" | "subscript" => {
            let stored = builder.node(target);
            builder.add(target, Shape::Store { target: stored, value });
        }
        _ => {
            // `_, command = sys.argv` reads the first argument.
            let unpacks_arguments = matches!(builder.tree.kind(value), Shape::Member { key, .. } if key == "argv");
            if unpacks_arguments && children(target).get(1).is_some_and(|second| second.kind() == "identifier") {
                builder.add(target, Shape::Member { object: value, key: "1".into() });
            }
            let unknown = builder.add(target, Shape::Other);
            for name in children(target) {
                builder.bind(builder.text(name), unknown, true);
            }
        }
    }
}
