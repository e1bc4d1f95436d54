//! What the tests share: a scratch machine (`World`), hooks to put in it, and readers for what hookrun prints.

// Windows runs a part of the tests, which uses a part of these.
#![cfg_attr(windows, allow(dead_code))]

mod hooks;
mod run;
mod server;
mod world;

use std::time::{Duration, Instant};

pub use hooks::*;
pub use run::{Run, Starter};
pub use serde_json::{Value, json};
pub use server::{Reply, Server, http_hook};
#[cfg_attr(windows, allow(unused_imports))]
pub use world::{World, checkout};

/// Only a hang comes near this. PowerShell is slow to start under Wine.
const PATIENCE: Duration = Duration::from_secs(if cfg!(windows) { 240 } else { 60 });

#[track_caller]
pub fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A zombie counts as dead: in a container, nothing may ever reap it.
#[cfg(unix)]
pub fn is_alive(pid: &str) -> bool {
    match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.contains(") Z"),
        Err(_) => signal(pid, "0"),
    }
}

/// Returns whether there was such a process.
#[cfg(unix)]
pub fn signal(pid: &str, name: &str) -> bool {
    let kill = std::process::Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).output();
    kill.unwrap().status.success()
}

/// Property tests give the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Says that a test cannot run on this machine. In CI, where everything is installed, that fails the test.
#[track_caller]
pub fn skip(reason: &str) {
    use std::io::Write;

    assert!(std::env::var_os("CI").is_none_or(|value| value.is_empty() || value == "false"), "in CI: {reason}");
    // Straight to the stream, since the test runner hides what a passing test prints.
    std::io::stderr().write_all(format!("SKIPPED: {reason}\n").as_bytes()).unwrap();
}

#[track_caller]
pub fn assert_has(text: &str, piece: &str) {
    assert!(text.contains(piece), "expected {piece:?} in:\n{text}");
}

/// Every key of `wanted` has that value in `object`.
#[track_caller]
pub fn assert_includes(object: &Value, wanted: Value) {
    for (key, value) in wanted.as_object().unwrap() {
        assert_eq!(object.get(key), Some(value), "`{key}` of {object}");
    }
}
