//! The project files that a JavaScript or TypeScript file loads with `import` or `require`.

use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::follow::{Loads, Surroundings};
use super::subprocesses::started_scripts;
use super::syntax::{descendants, parse, plain_string, text_of};

/// What Node, Bun and tsx try after a path that has no ending.
const ENDINGS: [&str; 9] = ["js", "mjs", "cjs", "jsx", "json", "ts", "mts", "cts", "tsx"];

/// It reads tokens and not statements, since TypeScript's additions break the statements that hold them.
pub fn loads(text: &str, surroundings: &Surroundings) -> Loads {
    let Some(tree) = parse(text, &tree_sitter_javascript::LANGUAGE.into()) else {
        return Loads { unknown: vec![0], ..Loads::default() };
    };
    let nodes = descendants(tree.root_node());
    let tokens = tokens_of(&nodes);
    let word = |index: usize| tokens.get(index).map_or("", |token| text_of(*token, text));
    let string = |index: usize| tokens.get(index).and_then(|token| plain_string(*token, text));

    let mut loads = Loads { started: started_scripts(&nodes, text, surroundings), ..Loads::default() };
    for (index, token) in tokens.iter().enumerate() {
        let specifier = match (word(index), word(index + 1)) {
            ("require" | "import", "(") if matches!(word(index + 3), ")" | ",") => string(index + 2),
            ("require" | "import", "(") => None,
            ("import" | "from", _) if string(index + 1).is_some() => string(index + 1),
            _ => continue,
        };
        match specifier.and_then(|specifier| files_of(specifier, surroundings.own_folder)) {
            Some(files) => loads.files.extend(files),
            None => loads.unknown.push(token.start_byte()),
        }
    }
    loads
}

/// The leaves of the tree without the comments. A string is one token, unless it has code inside.
fn tokens_of<'t>(nodes: &[Node<'t>]) -> Vec<Node<'t>> {
    let mut tokens = Vec::new();
    let mut end_of_last = 0;
    for &node in nodes {
        let is_whole_string = node.kind() == "string" || (node.kind() == "template_string" && node.child_count() <= 3);
        if node.start_byte() >= end_of_last && node.kind() != "comment" && (is_whole_string || node.child_count() == 0)
        {
            end_of_last = node.end_byte();
            tokens.push(node);
        }
    }
    tokens
}

/// `None` when the specifier is for a file of the project, and it is not known which.
fn files_of(specifier: &str, own_folder: &Path) -> Option<Vec<PathBuf>> {
    // These are aliases, which `package.json` or a bundler's settings define.
    if specifier.starts_with(['#', '~']) || specifier.starts_with("@/") {
        return None;
    }
    if !specifier.starts_with(['.', '/']) {
        return Some(Vec::new());
    }
    files_at(&own_folder.join(specifier))
}

/// The files that Node may take a path to mean. `None` when there are none, or when a `package.json` decides.
pub fn files_at(path: &Path) -> Option<Vec<PathBuf>> {
    if path.is_file() {
        return Some(vec![path.to_owned()]);
    }
    if path.join("package.json").is_file() {
        return None;
    }
    let mut candidates = Vec::new();
    for ending in ENDINGS {
        candidates.push(path.with_added_extension(ending));
        candidates.push(path.join("index").with_extension(ending));
    }
    // TypeScript names `a.ts` as `a.js`.
    candidates.extend(["ts", "mts", "cts", "tsx"].map(|ending| path.with_extension(ending)));
    candidates.retain(|candidate| candidate.is_file());
    if candidates.is_empty() { None } else { Some(candidates) }
}
