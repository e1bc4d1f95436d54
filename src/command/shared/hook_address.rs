//! Tells one hook from another across configs.

use std::path::PathBuf;

use crate::contract::Hook;

/// The same for one hook in every config that it is loaded into.
#[derive(PartialEq, Eq, Hash)]
pub struct HookAddress {
    dialect: &'static str,
    event: &'static str,
    path: PathBuf,
    offset: usize,
}

impl HookAddress {
    pub fn of(hook: &Hook) -> Self {
        let path = hook.path().to_owned();
        Self { dialect: hook.dialect().name, event: hook.event.name, path, offset: hook.span.start }
    }
}
