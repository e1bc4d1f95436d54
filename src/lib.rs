//! hookrun is a program; nothing here is an interface. `docs/architecture.md` explains the modules.

pub mod contract;
pub mod dialect;
pub mod document;
pub mod engine;
pub mod json;
pub mod load;
pub mod matcher;
pub mod model;
pub mod process;
pub mod shell;
pub mod trust;

/// Property tests give the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0x686f_6f6b);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
