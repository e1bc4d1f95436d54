//! Runs child processes from their start to their end. It knows no dialect.
//!
//! A [`Job`] says what to run, and a [`Runner`] runs it. `runner` holds the queue, `batch` the loop, and `run` the
//! deadline of one job. They are the same on every system: all system calls are in `os`.
//! `docs/processes.md` explains the design.

mod batch;
mod exec;
mod files;
mod helper;
mod http;
mod job;
mod os;
mod output;
mod plain;
mod replace;
mod run;
mod runner;
mod sandbox;
pub mod stdio;

pub use files::{append_line, find_program, is_absence, read_regular};
pub use helper::{read_outcome, serve_helper};
pub use http::HttpRequest;
pub use job::{Connection, Job, Language, Linger, Program, Reading, Streams, Task};
pub use os::{
    FileId, canonicalize, change_stamp, children_holding, create_private_folder, is_executable, make_executable,
    open_regular, reset_inherited_state,
};
pub use replace::replace_file;
pub use runner::Runner;
pub use sandbox::Sandbox;

#[cfg(all(test, unix))]
mod tests;
