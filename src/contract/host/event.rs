//! An event as a host has it: its name, its time limit, and the answers that the host acts on.

use std::time::Duration;

use super::Host;
use crate::base::model::Event;
use crate::contract::{Dialect, Effect, Hook};

/// The time that hookrun keeps back to kill the hooks and answer before the host gives up on it.
const MARGIN: Duration = Duration::from_secs(5);
/// The most of a short limit that the margin may take.
const LARGEST_MARGIN_SHARE: f64 = 0.2;
/// The limit on an event that neither the host's value nor its dialect lists.
const USUAL_SECONDS: u64 = 60;

/// A kind of answer that a host can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    /// Deny a call or a prompt, or send the model back to work when it stops.
    Block,
    Ask,
    Allow,
    Rewrite,
    Context,
    Feedback,
    ReplaceResult,
    Halt,
}

/// When `install` registers an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registered {
    Always,
    /// Only if some hook is on the event.
    WhenNeeded,
    /// hookrun answers it, for someone who registers it by hand.
    Never,
}

#[derive(Clone, Copy, Debug)]
pub struct HostEvent {
    /// As the host spells it.
    pub name: &'static str,
    pub event: Event,
    /// Whether the host reports a tool that failed by this event too.
    pub includes_failures: bool,
    pub abilities: &'static [Ability],
    /// The timeout that `install` writes, unless a hook needs more. `fire --host` counts on it.
    pub limit: Duration,
    /// The longest timeout that the host grants, if it has a cap.
    pub longest_limit: Option<Duration>,
    pub registered: Registered,
}

pub const fn on(event: Event, seconds: u64, abilities: &'static [Ability]) -> HostEvent {
    HostEvent {
        name: event.0,
        event,
        includes_failures: false,
        abilities,
        limit: Duration::from_secs(seconds),
        longest_limit: None,
        registered: Registered::Always,
    }
}

/// Gives each event that has no name of its own the one that the host's dialect has for it.
pub const fn named_by<const N: usize>(dialect: &Dialect, mut events: [HostEvent; N]) -> [HostEvent; N] {
    // A constant can use no iterator, and no other comparison of texts.
    let (mut pair, mut is_named) = (0, [false; N]);
    while pair < N * dialect.events.len() {
        let (listed, spec) = (&mut events[pair % N], &dialect.events[pair / N]);
        if !is_named[pair % N] && listed.name.eq_ignore_ascii_case(spec.event.0) {
            listed.name = spec.name;
            is_named[pair % N] = true;
        }
        pair += 1;
    }
    events
}

impl HostEvent {
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub const fn with_failures(self) -> Self {
        Self { includes_failures: true, ..self }
    }

    pub const fn at_most(self, seconds: u64) -> Self {
        Self { longest_limit: Some(Duration::from_secs(seconds)), ..self }
    }

    pub const fn registered(self, registered: Registered) -> Self {
        Self { registered, ..self }
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.abilities.contains(&ability)
    }

    /// Whether the hooks of `event` run when the host fires this one.
    fn serves(&self, event: Event) -> bool {
        self.event == event || (self.includes_failures && event == Event::POST_TOOL_USE_FAILURE)
    }

    /// Whether a hook is on this event. In a dialect with no event for a failed tool, the ordinary one stands in.
    pub fn runs(&self, hook: &Hook) -> bool {
        self.serves(hook.event.event) || hook.dialect().event_for(self.event) == hook.event.event
    }
}

/// How long the hooks may take when the host waits for `limit`.
pub fn time_for_hooks(limit: Duration) -> Duration {
    limit - MARGIN.min(limit.mul_f64(LARGEST_MARGIN_SHARE))
}

/// How long the host must wait for the hooks to get `time`.
pub fn limit_that_leaves(time: Duration) -> Duration {
    time + MARGIN
}

impl Host {
    /// For an event that `install` does not register, the host's dialect says what an answer to it can do.
    pub fn event_for(&self, event: Event) -> HostEvent {
        use Ability::{Allow, Ask, Block, Context, Halt};
        if let Some(listed) = self.events.iter().find(|listed| listed.serves(event)) {
            return *listed;
        }
        let mut unlisted = on(event, USUAL_SECONDS, &[]).registered(Registered::Never);
        if let Some(dialect) = self.dialect
            && let Some(spec) = dialect.spec_for(event)
        {
            unlisted.name = spec.name;
            unlisted.limit = dialect.default_timeout(spec);
            unlisted.abilities = match spec.effect {
                Effect::Permits => &[Block, Ask, Allow, Context, Halt],
                Effect::Blocks => &[Block, Context, Halt],
                Effect::Feedback | Effect::Nothing => &[Context, Halt],
            };
        }
        unlisted
    }
}
