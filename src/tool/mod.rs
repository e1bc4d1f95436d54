//! One tool call in each agent's spelling.
//!
//! A `ToolCall` is a call as the caller made it. The `Tool` that describes it breaks it into `Operation`s, such as a
//! write to each end of a move. `ToolCall::parts` translates those for the hooks of one dialect, and
//! `ToolCall::restore` takes a hook's rewrite back. Two rules hold throughout:
//!
//! - Where a call can be read in two ways, guards judge both. See `readings`.
//! - A rewrite changes only what the hook could see. See `restore`.

mod addresses;
mod call;
mod command;
mod edits;
mod files;
mod known;
mod links;
mod lookalike;
mod mcp;
mod missing;
mod on_disk;
mod operation;
mod part;
mod patch;
mod path_readings;
mod paths;
mod readings;
mod restore;
mod result;
mod size;
mod spelling;
mod standard_input;
mod translate;
mod vocabulary;

pub use call::ToolCall;
pub use files::MOST_FILES;
pub use known::ToolNames;
pub use missing::Missing;
pub use on_disk::{expansions, matching_entries};
pub use part::Part;
#[cfg(fuzzing)]
pub use patch::fuzz_patch;
pub use paths::Places;
pub use readings::{CallReading, ReadingRole, Readings};
pub use result::{is_wrapped_text, result_text};
pub use vocabulary::{Form, Key, Kind, Mcp, Tool, Vocabulary, keys, same_as, tool};

#[cfg(test)]
mod tests;
