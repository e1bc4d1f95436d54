//! The time that a registration leaves for the hooks of an event.

use std::time::Duration;

use crate::contract::Hook;
use crate::contract::host::event::{limit_that_leaves, time_for_hooks};
use crate::contract::host::{HostEvent, Method};
use crate::run::load::Config;

/// A day. Node's timers overflow at 25 days, and then fire at once.
const LONGEST_LIMIT: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Room {
    /// The timeout to register with the host.
    pub limit: Duration,
    /// The value for `--deadline`, when the limit is not the one that `fire --host` assumes.
    pub deadline: Option<Duration>,
}

pub fn has_hooks(event: &HostEvent, config: &Config) -> bool {
    hooks_on(event, config).next().is_some()
}

pub fn for_hooks(method: &Method, event: &HostEvent, config: &Config) -> Room {
    let usual = Room { limit: event.limit, deadline: None };
    // A plugin's limit is also how long a hookrun that hangs holds up the call, so a mere default does not raise it.
    let counts_defaults = !(matches!(method, Method::PluginFile(_)) && event.event.is_gate());
    let needs_more = |hook: &&Hook| match hook.written_timeout() {
        Some(_) => hook.timeout > time_for_hooks(event.limit),
        // A default is a round figure, and no reason to ask the host for five seconds more than its own.
        None => counts_defaults && hook.timeout > event.limit,
    };
    let waited_for = hooks_on(event, config).filter(|hook| !hook.is_async);
    let Some(longest) = waited_for.filter(needs_more).map(|hook| hook.timeout).max() else { return usual };

    // The hook's own timeout should come first, so that its notice names the hook.
    let wanted = Duration::from_secs(longest.min(LONGEST_LIMIT).as_secs() + 1);
    let limit = limit_that_leaves(wanted).min(event.longest_limit.unwrap_or(LONGEST_LIMIT));
    if limit <= event.limit {
        return usual;
    }
    Room { limit, deadline: Some(time_for_hooks(limit)) }
}

fn hooks_on<'a>(event: &'a HostEvent, config: &'a Config) -> impl Iterator<Item = &'a Hook> {
    let hooks = config.selected().flat_map(|loaded| loaded.hooks());
    hooks.filter(|hook| hook.can_run() && event.runs(hook))
}
