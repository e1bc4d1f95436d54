//! The time that a registration leaves for the hooks of an event.

use std::time::Duration;

use crate::contract::Hook;
use crate::contract::host::HostEvent;
use crate::contract::host::event::limit_that_leaves;
use crate::run::load::Config;

/// A day. Node's timers overflow at 25 days, and then fire at once.
const LONGEST_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

pub const LONGEST_DEFAULT: Duration = Duration::from_secs(600);

/// The timeout to register with the host.
///
/// Every event gets room for the longest default timeout of any agent, so that adding a hook seldom changes the entry.
pub fn limit_for_hooks(event: &HostEvent, config: &Config) -> Duration {
    let written = hooks_on(event, config).filter(|hook| !hook.is_async && hook.written_timeout().is_some());
    let longest = written.map(|hook| hook.timeout).max().filter(|longest| *longest > LONGEST_DEFAULT);
    // The hook's own timeout should come first, so that its notice names the hook.
    let wanted =
        longest.map_or(LONGEST_DEFAULT, |longest| Duration::from_secs(longest.min(LONGEST_LIMIT).as_secs() + 1));
    limit_that_leaves(wanted).min(event.longest_limit.unwrap_or(LONGEST_LIMIT)).max(event.limit)
}

pub fn hooks_on<'a>(event: &'a HostEvent, config: &'a Config) -> impl Iterator<Item = &'a Hook> {
    let hooks = config.running().flat_map(|loaded| loaded.hooks());
    hooks.filter(|hook| hook.can_run() && event.runs(hook))
}
