//! Tests of the program from outside. Each has a scratch home and project, and a cleared environment.
//!
//! Most have hooks that are written for `sh`, and run on Unix. `windows` has the same kinds of test for Windows.

mod http;
mod support;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
mod bad_input;
#[cfg(unix)]
mod callers;
#[cfg(unix)]
mod clients;
#[cfg(unix)]
mod defaults;
#[cfg(unix)]
mod dialects;
#[cfg(unix)]
mod examples;
#[cfg(unix)]
mod file_changes;
#[cfg(unix)]
mod fold;
#[cfg(unix)]
mod generated;
#[cfg(unix)]
mod guards;
#[cfg(unix)]
mod handlers;
#[cfg(unix)]
mod hidden_guards;
#[cfg(unix)]
mod history;
#[cfg(unix)]
mod host;
#[cfg(unix)]
mod install;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod list;
#[cfg(unix)]
mod matchers;
#[cfg(unix)]
mod payload;
#[cfg(unix)]
mod policy;
#[cfg(unix)]
mod processes;
#[cfg(unix)]
mod repository;
#[cfg(unix)]
mod sandbox;
#[cfg(unix)]
mod secrets;
#[cfg(unix)]
mod soak;
#[cfg(unix)]
mod sources;
#[cfg(unix)]
mod status;
#[cfg(unix)]
mod stored;
#[cfg(unix)]
mod test;
#[cfg(unix)]
mod tool;
#[cfg(unix)]
mod translation;
#[cfg(unix)]
mod trust;
#[cfg(unix)]
mod validate;
