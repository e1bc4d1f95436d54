//! One tool call in each agent's spelling.
//!
//! A `ToolCall` is a call as the caller made it. `ToolCall::parts` translates it for the hooks of one dialect, and
//! `ToolCall::restore` translates a hook's rewrite back.

mod addresses;
mod call;
mod command;
mod declared;
mod edits;
mod known;
mod lookalike;
mod mcp;
mod missing;
mod part;
mod patch;
mod paths;
mod restore;
mod result;
mod size;
mod spelling;
mod translate;
mod vocabulary;

pub use call::ToolCall;
pub use declared::DeclaredTool;
pub use known::ToolNames;
pub use part::Part;
#[cfg(fuzzing)]
pub use patch::fuzz_patch;
pub use paths::Places;
pub use result::{is_wrapped_text, result_text};
pub use vocabulary::{Form, Key, Kind, Mcp, Tool, Vocabulary, keys, tool};

#[cfg(test)]
mod tests;
