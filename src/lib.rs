//! hookrun is a program; nothing here is an interface. `docs/architecture.md` explains the modules.

mod caller;
mod cli;
mod contract;
mod dialect;
mod document;
mod engine;
#[cfg(test)]
mod generated;
mod history;
mod host;
mod json;
mod lint;
mod load;
mod matcher;
mod model;
mod process;
mod report;
mod shell;
mod suite;
mod tool;
mod trust;

#[doc(hidden)]
pub use cli::main;

/// What the targets in `tests/fuzz` call.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz {
    pub use crate::json::fuzz::json;
    pub use crate::matcher::fuzz::{regex, rule};
    pub use crate::shell::fuzz::shell;
    pub use crate::tool::fuzz_patch as patch;
}

/// Property tests give the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0x686f_6f6b);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// The same generated values on every run, for a test that also counts how many of them it could check.
#[cfg(test)]
fn samples<S: proptest::strategy::Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    use proptest::strategy::ValueTree;

    let mut runner = proptest::test_runner::TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}
