//! hookrun is a program; nothing here is an interface. `docs/architecture.md` explains the modules.

mod agent;
mod base;
mod code;
mod command;
mod contract;
#[cfg(test)]
mod generated;
mod matcher;
mod process;
mod run;
mod shell;
mod tool;

#[doc(hidden)]
pub use crate::command::main;

/// What the targets in `tests/fuzz` call.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz {
    pub use crate::base::json::fuzz::json;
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
