//! The code that a hook runs: its command, the scripts that this starts, and all that they load in turn.
//!
//! `graph` has the result, and `search` builds it. `shell_links` and `program` say what one text refers to, and
//! `paths` finds the files that such a reference may mean. `trust`, `validate` and `test` all ask this one search, and
//! differ only in which links they follow and in what they make of a doubt. `fire` reads no script.

mod graph;
mod machine;
mod paths;
pub mod program;
mod search;
mod shell_links;
mod source;

pub use graph::{HookCode, Link, LinkKind, LinkTarget, Unit};
pub use machine::{HookMachine, compares_texts, matches_pattern};
pub use paths::{files_at, git_attributes, is_code, is_git_ignored, matching_files};
pub use search::CodeSearch;
pub use source::{ScriptCache, ScriptFile, SourceText};

#[cfg(test)]
mod tests;
