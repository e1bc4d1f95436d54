//! Reads shell commands without running them: for rules, approvals, `validate`, and skipping the shell.
//!
//! `parser` turns text into a `Script`, which is a tree of `SimpleCommand`s made of `Word`s. `flow` walks that tree, and
//! gives the values that the words may have and the folders that the commands may run in. `line` applies both to a
//! command that a model wrote. The other files know what common programs do with their arguments.

mod arguments;
mod braces;
mod command;
mod file_arguments;
mod flow;
#[cfg(fuzzing)]
pub mod fuzz;
mod interpreters;
mod line;
mod parser;
pub mod powershell;
mod programs;
mod tree;
mod word;
mod wrappers;

pub use arguments::Arguments;
pub use command::{Join, Redirections, Runs, ShellAssignment, SimpleCommand, Sink};
pub use flow::{Budget, Flow, FlowStep, Machine, Variables, as_one_word, is_on_a_drive};
pub use interpreters::{GivenCode, runs_in_own_shell};
pub use line::{LONGEST_READ, NamedPaths, ShellLine};
pub use programs::{CodeLanguage, has_script_ending, is_builtin, is_listed, is_shell, program_name};
pub use tree::{Script, SyntaxError};
pub use word::{HOLE, Variable, Word, WordPart, is_name};

#[cfg(test)]
mod tests;
