//! Python and JavaScript as syntax trees, so that comments and strings are not taken for imports.

use tree_sitter::{Language, Node, Parser, Tree};

/// Text with a syntax error still gives a tree.
pub fn parse(text: &str, language: &Language) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    parser.parse(text, None)
}

/// A node and all that are inside it, in the order of the text.
pub fn descendants(node: Node<'_>) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    let mut cursor = node.walk();
    loop {
        nodes.push(cursor.node());
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return nodes;
            }
        }
    }
}

pub fn text_of<'t>(node: Node, text: &'t str) -> &'t str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// What is between the quotes of a string that has no escapes and no substitutions.
pub fn plain_string<'t>(node: Node, text: &'t str) -> Option<&'t str> {
    let written = text_of(node, text);
    let is_string = matches!(node.kind(), "string" | "template_string");
    let is_plain = written.starts_with(['"', '\'', '`']) && !written.contains('\\') && !written.contains("${");
    if is_string && is_plain { Some(written.trim_matches(['"', '\'', '`'])) } else { None }
}
