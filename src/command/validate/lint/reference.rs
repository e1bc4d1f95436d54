//! What each code means. The text is in `reference.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::model::Code;

#[derive(Deserialize)]
pub struct Entry {
    pub summary: String,
    pub text: String,
    /// Shell commands that give the finding in an empty project.
    pub example: String,
}

static ENTRIES: LazyLock<HashMap<String, Entry>> =
    LazyLock::new(|| toml::from_str(include_str!("reference.toml")).expect("a test reads every entry"));

pub fn entry(code: Code) -> &'static Entry {
    &ENTRIES[&code.to_string()]
}

#[test]
fn the_entries_are_exactly_the_codes() {
    let codes = <Code as clap::ValueEnum>::value_variants();
    assert!(codes.iter().all(|code| !entry(*code).summary.is_empty()));
    assert_eq!(ENTRIES.len(), codes.len());
}
