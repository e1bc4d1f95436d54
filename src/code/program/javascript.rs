//! The syntax of JavaScript and TypeScript as a `ProgramTree`.

use tree_sitter::Node as Syntax;

use super::builder::{ProgramBuilder, children, unescape};
use super::tree::{NamedNode, NodeId, Shape};
use crate::shell::Runs;

pub fn lower(builder: &mut ProgramBuilder, syntax: Syntax) -> NodeId {
    let kind = match syntax.kind() {
        "string" => Shape::Text(string(builder, syntax)),
        "string_fragment" | "escape_sequence" => Shape::Text(unescape(builder.text(syntax))),
        "regex" => Shape::Regex(builder.field_text(syntax, "pattern").to_owned()),
        "object" => object(builder, syntax),
        "new_expression" if builder.field_text(syntax, "constructor") == "Promise" => {
            builder.resolved.push(Vec::new());
            builder.field(syntax, "arguments");
            Shape::Either(builder.resolved.pop().unwrap_or_default())
        }
        "new_expression" => call(builder, syntax, "constructor"),
        "call_expression" => call(builder, syntax, "function"),
        "shorthand_property_identifier" | "import" | "meta_property" => Shape::Name(builder.text(syntax).to_owned()),
        // TypeScript's types say nothing of what a script does.
        "as_expression" | "satisfies_expression" | "non_null_expression" => {
            return syntax.named_child(0).map_or(0, |value| builder.node(value));
        }
        "import_statement" | "export_statement" if syntax.child(1).is_some_and(|word| word.kind() == "type") => {
            Shape::Other
        }
        "binary_expression" => binary(builder, syntax),
        "ternary_expression" => {
            builder.field(syntax, "condition");
            let then = builder.in_branch(Runs::Sometimes, |builder| builder.field(syntax, "consequence"));
            let otherwise = builder.in_branch(Runs::Otherwise, |builder| builder.field(syntax, "alternative"));
            Shape::Either(vec![then, otherwise])
        }
        _ => return statement(builder, syntax),
    };
    builder.add(syntax, kind)
}

fn statement(builder: &mut ProgramBuilder, syntax: Syntax) -> NodeId {
    match syntax.kind() {
        "import_statement" => import(builder, syntax),
        "export_statement" if syntax.child_by_field_name("source").is_some() => import(builder, syntax),
        "function_declaration" | "function_expression" | "arrow_function" | "method_definition" => {
            return function(builder, syntax);
        }
        "variable_declarator" => {
            let value = match syntax.child_by_field_name("value") {
                Some(value) => builder.node(value),
                None => builder.add(syntax, Shape::Either(Vec::new())),
            };
            assign(builder, syntax.child_by_field_name("name"), value, true);
        }
        "assignment_expression" | "augmented_assignment_expression" => {
            let mut value = builder.field(syntax, "right");
            if builder.field_text(syntax, "operator") == "+=" {
                let before = builder.add(syntax, Shape::Other);
                value = builder.add(syntax, Shape::Joined(vec![before, value]));
            }
            assign(builder, syntax.child_by_field_name("left"), value, false);
            return value;
        }
        "if_statement" => builder.if_statement(syntax, "require.main === module"),
        "for_in_statement" => builder.loop_over(syntax, |builder, target, item| assign(builder, target, item, true)),
        "try_statement" => builder.try_statement(syntax, None),
        _ => return builder.common_form(syntax),
    }
    builder.add(syntax, Shape::Other)
}

fn string(builder: &ProgramBuilder, syntax: Syntax) -> String {
    children(syntax).into_iter().map(|piece| unescape(builder.text(piece))).collect()
}

/// The key of a pair, unless it is computed.
fn key_of(builder: &ProgramBuilder, pair: Syntax) -> Option<String> {
    let key = pair.child_by_field_name("key")?;
    match key.kind() {
        "property_identifier" => Some(builder.text(key).to_owned()),
        "string" => Some(string(builder, key)),
        _ => None,
    }
}

fn object(builder: &mut ProgramBuilder, syntax: Syntax) -> Shape {
    let mut entries = Vec::new();
    for entry in children(syntax) {
        if let Some(name) = key_of(builder, entry) {
            entries.push(NamedNode { name, value: builder.field(entry, "value") });
        } else if entry.kind() == "shorthand_property_identifier" {
            entries.push(NamedNode { name: builder.text(entry).to_owned(), value: builder.node(entry) });
        } else {
            builder.node(entry);
        }
    }
    let has_unknown_keys = entries.len() < children(syntax).len();
    if has_unknown_keys { Shape::Other } else { Shape::Object(entries) }
}

fn call(builder: &mut ProgramBuilder, syntax: Syntax, callee_field: &str) -> Shape {
    let Some(callee) = syntax.child_by_field_name(callee_field) else { return Shape::Other };
    let mut call = builder.callee(callee, "property");

    let outer = builder.context;
    builder.context.is_in_catch |= call.method.as_deref() == Some("catch");
    call.arguments = syntax.child_by_field_name("arguments").map(|list| builder.each_child(list)).unwrap_or_default();
    builder.context = outer;

    if builder.text(callee) == "resolve"
        && let Some(resolved) = builder.resolved.last_mut()
    {
        resolved.extend(&call.arguments);
        return Shape::Other;
    }
    // A list of the chunks of stdin stands for the chunks.
    if let (Some("push"), [item]) = (call.method.as_deref(), call.arguments.as_slice()) {
        builder.bind(builder.field_text(callee, "object"), *item, false);
    }
    Shape::Call(call)
}

fn binary(builder: &mut ProgramBuilder, syntax: Syntax) -> Shape {
    let operator = builder.field_text(syntax, "operator");
    let left = builder.field(syntax, "left");
    let right = match operator {
        "||" | "??" | "&&" => builder.in_branch(Runs::Sometimes, |builder| builder.field(syntax, "right")),
        _ => builder.field(syntax, "right"),
    };
    match operator {
        "||" | "??" => Shape::Either(vec![left, right]),
        "&&" => Shape::Either(vec![right]),
        "+" => Shape::Joined(vec![left, right]),
        "in" => Shape::Contains { needle: left, haystack: right },
        _ => Shape::Other,
    }
}

fn import(builder: &mut ProgramBuilder, syntax: Syntax) {
    builder.tree.import.get_or_insert(syntax.byte_range());
    // TypeScript's `import a = require("b")` has it one level down.
    let holder = children(syntax).into_iter().find(|child| child.kind() == "import_require_clause").unwrap_or(syntax);
    let source = holder.child_by_field_name("source").map(|source| string(builder, source)).unwrap_or_default();
    let module = builder.add(syntax, Shape::Module(source));
    let clauses = children(syntax).into_iter().filter(|child| child.kind() == "import_clause");
    for imported in clauses.flat_map(children) {
        if imported.kind() != "named_imports" {
            let name = children(imported).pop().unwrap_or(imported);
            builder.bind(builder.text(name), module, true);
            continue;
        }
        for specifier in children(imported) {
            let name = builder.field_text(specifier, "name");
            let alias = builder.field_text(specifier, "alias");
            let member = builder.add(specifier, Shape::Member { object: module, key: name.to_owned() });
            builder.bind(if alias.is_empty() { name } else { alias }, member, true);
        }
    }
}

fn function(builder: &mut ProgramBuilder, syntax: Syntax) -> NodeId {
    let id = builder.function(syntax, |builder, function| {
        let mut parameters = syntax.child_by_field_name("parameters").map(children).unwrap_or_default();
        parameters.extend(syntax.child_by_field_name("parameter"));
        for (position, parameter) in parameters.into_iter().enumerate() {
            let given = builder.add(parameter, Shape::Parameter { function, position, name: String::new() });
            assign(builder, Some(parameter), given, true);
        }
        let body = builder.field(syntax, "body");
        if syntax.child_by_field_name("body").is_some_and(|body| body.kind() != "statement_block") {
            builder.tree.functions[function].returns.push(body);
        }
    });
    if syntax.kind() == "function_declaration" {
        builder.bind(builder.field_text(syntax, "name"), id, true);
    }
    id
}

/// Gives a value to a name, a member, or each name of a pattern such as `{ tool_input: { command } }`.
fn assign(builder: &mut ProgramBuilder, target: Option<Syntax>, value: NodeId, declares: bool) {
    let mut pending = Vec::from_iter(target.map(|target| (target, value)));
    while let Some((target, value)) = pending.pop() {
        match target.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                builder.bind(builder.text(target), value, declares);
            }
            "member_expression" if builder.is_own_field(target) => builder.bind(builder.text(target), value, false),
            "required_parameter" | "optional_parameter" => {
                pending.extend(target.child_by_field_name("pattern").map(|pattern| (pattern, value)));
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                let default = builder.field(target, "right");
                let either = builder.add(target, Shape::Either(vec![value, default]));
                pending.extend(target.child_by_field_name("left").map(|left| (left, either)));
            }
            "object_pattern" => {
                for entry in children(target) {
                    let kind = match pattern_key(builder, entry) {
                        Some(key) => Shape::Member { object: value, key },
                        None => Shape::Search(value),
                    };
                    let member = builder.add(entry, kind);
                    pending.push((entry.child_by_field_name("value").unwrap_or(entry), member));
                }
            }
            "array_pattern" => {
                let mut position = 0;
                for item in target.children(&mut target.walk()) {
                    if item.kind() == "," {
                        position += 1;
                    } else if item.is_named() && !item.is_extra() {
                        let member = builder.add(item, Shape::Member { object: value, key: position.to_string() });
                        pending.push((item, member));
                    }
                }
            }
            "rest_pattern" => {
                let unknown = builder.add(target, Shape::Other);
                pending.extend(children(target).into_iter().map(|item| (item, unknown)));
            }
            _ => {
                let stored = builder.node(target);
                builder.add(target, Shape::Store { target: stored, value });
            }
        }
    }
}

fn pattern_key(builder: &ProgramBuilder, entry: Syntax) -> Option<String> {
    match entry.kind() {
        "shorthand_property_identifier_pattern" => Some(builder.text(entry).to_owned()),
        "object_assignment_pattern" => Some(builder.field_text(entry, "left").to_owned()),
        _ => key_of(builder, entry),
    }
}
