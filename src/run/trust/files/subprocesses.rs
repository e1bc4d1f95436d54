//! The project's scripts that a Python or JavaScript file starts as programs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::follow::{Started, Surroundings};
use super::syntax::{descendants, text_of};
use crate::base::model::normalize;
use crate::shell::has_script_ending;

/// The functions that start a program, without their module, since a script may import it under any name.
const STARTERS: &str = "run call check_call check_output getoutput getstatusoutput Popen popen system execl execlp \
    execv execve execvp create_subprocess_exec create_subprocess_shell spawn spawnSync exec execSync execFile \
    execFileSync fork execa execaSync";
/// How many variables are looked up for one call.
const MOST_VARIABLES: usize = 8;
/// How many strings one path is put together from, as in `join(HERE, "lib", "check.sh")`.
const MOST_PIECES: usize = 4;
/// Arguments or a value of more bytes are data, and not a command line.
const LONGEST_EXPRESSION: usize = 4096;

struct Strings<'a> {
    text: &'a str,
    /// Each variable's last value.
    values: HashMap<&'a str, Node<'a>>,
}

pub fn started_scripts(nodes: &[Node], text: &str, surroundings: &Surroundings) -> Vec<Started> {
    let strings = Strings::new(nodes, text);
    let mut started = Vec::new();
    for &node in nodes {
        let Some(arguments) = arguments_of_start(node, text) else { continue };
        let mut words = Vec::new();
        let mut lookups_left = MOST_VARIABLES;
        strings.add_words(arguments, &mut words, &mut lookups_left);
        for (index, word) in words.iter().enumerate() {
            if has_script_ending(word)
                && let Some(path) = find_script(&words[..=index], surroundings)
            {
                started.push(Started { path, language: None, offset: node.start_byte() });
            }
        }
    }
    started
}

fn arguments_of_start<'a>(call: Node<'a>, text: &str) -> Option<Node<'a>> {
    let function = text_of(call.child_by_field_name("function")?, text);
    let last_name = function.rsplit('.').next()?;
    if STARTERS.split(' ').any(|starter| starter == last_name) { call.child_by_field_name("arguments") } else { None }
}

/// The file that the last word names. The words before it may be its folders, and the longest path that exists wins.
fn find_script(words: &[&str], surroundings: &Surroundings) -> Option<PathBuf> {
    let folders = surroundings.likely_folders();
    for first in words.len().saturating_sub(MOST_PIECES)..words.len() {
        let path = words[first..].join("/");
        // A leading slash mostly follows a folder that the script works out.
        let mut candidates: Vec<PathBuf> =
            folders.iter().map(|folder| folder.join(path.trim_start_matches('/'))).collect();
        if Path::new(&path).is_absolute() {
            candidates.insert(0, path.into());
        }
        if let Some(file) = candidates.iter().map(|candidate| normalize(candidate)).find(|file| file.is_file()) {
            return Some(file);
        }
    }
    None
}

impl<'a> Strings<'a> {
    fn new(nodes: &[Node<'a>], text: &'a str) -> Self {
        let mut values = HashMap::new();
        for node in nodes {
            let (name, value) = match node.kind() {
                "assignment" | "assignment_expression" => ("left", "right"),
                "variable_declarator" => ("name", "value"),
                _ => continue,
            };
            if let (Some(name), Some(value)) = (node.child_by_field_name(name), node.child_by_field_name(value)) {
                // In TypeScript's `const a: T = …`, the parser takes `a:` for an error and `T` for the name.
                let name = node.prev_sibling().filter(Node::is_error).unwrap_or(name);
                values.insert(text_of(name, text).trim_end_matches(':'), value);
            }
        }
        Self { text, values }
    }

    /// Adds the words of every string in the expression, and in the variables that it uses, in their order.
    fn add_words(&self, expression: Node, words: &mut Vec<&'a str>, lookups_left: &mut usize) {
        if expression.byte_range().len() > LONGEST_EXPRESSION {
            return;
        }
        for node in descendants(expression) {
            let written = text_of(node, self.text);
            if matches!(node.kind(), "string_content" | "string_fragment") {
                words.extend(written.split([' ', '"', '\'', ';', '|', '&']).filter(|word| !word.is_empty()));
            } else if node.kind() == "identifier"
                && *lookups_left > 0
                && let Some(value) = self.values.get(written)
            {
                *lookups_left -= 1;
                self.add_words(*value, words, lookups_left);
            }
        }
    }
}
