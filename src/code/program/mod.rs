//! Reads Python, JavaScript and TypeScript into one `ProgramTree`. `values` says what its expressions may stand for, `library`
//! what well-known functions do, and `references` what the text loads.

mod builder;
mod javascript;
pub mod library;
mod python;
mod references;
mod tree;
mod values;

pub use library::is_plain_module;
pub use references::{OWN_FOLDER, Reference, Referent, powershell_references, references};
pub use tree::{CallNode, NamedNode, NodeId, ProgramTree, Shape, TreeNode};
pub use values::{Meaning, Values};

use crate::shell::CodeLanguage;

/// `None` for any other language. TypeScript is told by its file's ending.
pub fn parse(text: &str, language: CodeLanguage, ending: &str) -> Option<ProgramTree> {
    let grammar = match (language, ending) {
        (CodeLanguage::Python, _) => return python::parse(text),
        (CodeLanguage::JavaScript, "js" | "mjs" | "cjs" | "jsx") => tree_sitter_javascript::LANGUAGE,
        (CodeLanguage::JavaScript, "tsx") => tree_sitter_typescript::LANGUAGE_TSX,
        (CodeLanguage::JavaScript, _) => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        _ => return None,
    };
    builder::build(text, text, &grammar.into(), javascript::lower)
}
