//! The folders that a Python script adds to `sys.path`.

use std::collections::HashMap;
use std::path::PathBuf;

use tree_sitter::Node;

use super::syntax::{descendants, plain_string, text_of};

/// With these alone, a path is made of the script's own folder, or one above it, and the strings in the expression.
const PATH_WORDS: [&str; 11] =
    ["__file__", "sys", "os", "path", "pathlib", "Path", "str", "dirname", "abspath", "realpath", "join"];
/// How many variables are looked up for one folder.
const MOST_VARIABLES: usize = 8;
const MOST_ADDITIONS: usize = 64;

pub struct AddedFolder {
    /// Where the script adds it.
    pub offset: usize,
    /// The strings that its path is made of.
    pub strings: PathBuf,
    /// Something else goes into the path too, such as a function's result.
    pub has_unknown_part: bool,
}

struct Names<'a> {
    text: &'a str,
    /// The ways in which the script can write `sys.path`.
    search_path: Vec<String>,
    values: HashMap<&'a str, Vec<Node<'a>>>,
}

pub fn added_folders<'a>(nodes: &[Node<'a>], text: &'a str) -> Vec<AddedFolder> {
    let mut names = Names { text, search_path: vec!["sys.path".to_owned()], values: HashMap::new() };
    for node in nodes {
        names.learn(*node);
    }
    let mut folders = Vec::new();
    for node in nodes {
        let Some(value) = names.value_added_by(*node) else { continue };
        for item in items_of(value) {
            let mut folder =
                AddedFolder { offset: node.start_byte(), strings: PathBuf::new(), has_unknown_part: false };
            if folders.len() < MOST_ADDITIONS {
                let mut lookups_left = MOST_VARIABLES;
                names.read_path(item, &mut folder, &mut lookups_left);
            } else {
                folder.has_unknown_part = true;
            }
            folders.push(folder);
        }
    }
    folders
}

/// The items of the list in `['a', 'b'] + sys.path`. Any other expression is one item.
fn items_of(value: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = value.walk();
    let mut lists: Vec<Node> = value.named_children(&mut cursor).collect();
    lists.push(value);
    let mut items = Vec::new();
    for list in lists.iter().filter(|node| node.kind() == "list") {
        items.extend(list.named_children(&mut cursor));
    }
    if items.is_empty() { vec![value] } else { items }
}

impl<'a> Names<'a> {
    fn field(&self, node: Node, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |child| text_of(child, self.text))
    }

    fn learn(&mut self, node: Node<'a>) {
        match node.kind() {
            "assignment" | "augmented_assignment" => {
                let name = self.field(node, "left");
                self.values.entry(name).or_default().extend(node.child_by_field_name("right"));
            }
            "aliased_import" if self.field(node, "name") == "sys" => {
                self.search_path.push(format!("{}.path", self.field(node, "alias")));
            }
            "import_from_statement" if self.field(node, "module_name") == "sys" => {
                for name in node.named_children(&mut node.walk()) {
                    if matches!(text_of(name, self.text), "path" | "*") {
                        self.search_path.push("path".to_owned());
                    } else if self.field(name, "name") == "path" {
                        self.search_path.push(self.field(name, "alias").to_owned());
                    }
                }
            }
            _ => {}
        }
    }

    fn is_search_path(&self, written: &str) -> bool {
        self.search_path.iter().any(|name| name == written)
    }

    /// The arguments of `sys.path.insert(…)` and its like, or the right side of an assignment to `sys.path`.
    fn value_added_by(&self, node: Node<'a>) -> Option<Node<'a>> {
        match node.kind() {
            "call" => {
                let function = self.field(node, "function");
                let (object, method) = function.rsplit_once('.').unwrap_or(("", function));
                let adds = matches!(method, "insert" | "append" | "extend") && self.is_search_path(object);
                if adds || method == "addsitedir" { node.child_by_field_name("arguments") } else { None }
            }
            "assignment" | "augmented_assignment" => {
                let without_slice = self.field(node, "left").split('[').next()?;
                if self.is_search_path(without_slice) { node.child_by_field_name("right") } else { None }
            }
            _ => None,
        }
    }

    fn read_path(&self, expression: Node, folder: &mut AddedFolder, lookups_left: &mut usize) {
        let mut attribute_names = Vec::new();
        for node in descendants(expression) {
            let written = text_of(node, self.text);
            match node.kind() {
                "attribute" => attribute_names.extend(node.child_by_field_name("attribute")),
                "string" => match plain_string(node, self.text) {
                    // As in `HERE + "/lib"`.
                    Some(string) => folder.strings.push(string.trim_start_matches('/')),
                    None => folder.has_unknown_part = true,
                },
                "identifier" if !attribute_names.contains(&node) && !self.is_search_path(written) => {
                    match self.values.get(written).map(Vec::as_slice) {
                        Some([value]) if *lookups_left > 0 => {
                            *lookups_left -= 1;
                            self.read_path(*value, folder, lookups_left);
                        }
                        None if PATH_WORDS.contains(&written) => {}
                        _ => folder.has_unknown_part = true,
                    }
                }
                _ => {}
            }
        }
    }
}
