//! The checks of a config file itself: its syntax, matchers, `if` rules and timeouts.

mod conditions;
mod dead;
mod duplicates;
mod files;
mod headers;
mod matchers;
mod plugin_names;
mod policy;
mod rule_patterns;
mod timeouts;
mod tool_names;

use std::collections::HashSet;

pub use duplicates::Duplicates;
pub use files::{check_shared, refused_syntax};
pub use policy::policy_fault;

use super::report::LintReport;
use crate::contract::ConfigFile;

pub fn check(file: &ConfigFile, report: &mut LintReport) {
    files::check(file, report);
    // The hooks of a group share its matcher, and loading may have judged that already.
    let mut seen = HashSet::new();
    let has_a_finding: HashSet<usize> = file.findings.iter().map(|finding| finding.span.start).collect();
    let servers = plugin_names::servers_of(&file.source);
    for hook in file.commands() {
        timeouts::check(hook, report);
        conditions::check(hook, report);
        headers::check(hook, report);
        if hook.selector.text.is_none() || !seen.insert(hook.selector.span.start) {
            continue;
        }
        if has_a_finding.contains(&hook.selector.span.start) {
            matchers::check_broken(file, hook, report);
        } else {
            matchers::check(file, hook, report);
            plugin_names::check(hook, &servers, report);
        }
    }
}
