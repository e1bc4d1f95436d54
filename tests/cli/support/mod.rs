mod hooks;
mod run;
mod world;

use std::time::{Duration, Instant};

pub use hooks::*;
pub use run::{Run, Starter};
pub use serde_json::{Value, json};
pub use world::{World, checkout};

/// Only a hang comes near this.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A zombie counts as dead: in a container, nothing may ever reap it.
pub fn is_alive(pid: &str) -> bool {
    match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.contains(") Z"),
        Err(_) => signal(pid, "0"),
    }
}

pub fn signal(pid: &str, name: &str) -> bool {
    let kill = std::process::Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).output();
    kill.unwrap().status.success()
}

/// Property tests give the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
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
