//! Runs child processes from their start to their end. It knows no dialect.
//!
//! A [`Job`] says what to run, and a [`Runner`] runs it. `runner` holds the queue, `batch` the loop, and `run` the
//! deadline of one job. They are the same on every system: all system calls are in `os`.

mod batch;
mod exec;
mod helper;
mod http;
mod job;
mod os;
mod output;
mod plain;
mod proxy;
mod run;
mod runner;
mod sandbox;
pub mod stdio;

pub use helper::{read_outcome, serve_helper};
pub use http::HttpRequest;
pub use job::{Connection, Job, Language, Linger, Program, Reading, Streams, Task};
pub use os::reset_inherited_state;
pub use runner::Runner;
pub use sandbox::Sandbox;

#[cfg(all(test, unix))]
mod tests;
