//! The jobs that are running side by side. One thread drives them all, so none can block another or a deadline.

use std::time::Duration;

use super::os::{self, Child, Watchdog};
use super::run::JobRun;
use crate::base::model::Outcome;

/// The most jobs of one call that run at once, async ones included.
pub const MOST_AT_ONCE: usize = 16;

/// The longest wait between looks at the clock. A quick hook never waits this out.
pub const TICK: Duration = Duration::from_millis(20);

pub struct Batch<T> {
    /// One that is taken out goes on running.
    pub members: Vec<Member<T>>,
    watchdog: Watchdog,
    /// Last, so that a fatal signal takes effect only when everything above has been cleaned up.
    _signals: os::DeferredSignals,
}

pub struct Member<T> {
    pub label: T,
    pub run: JobRun,
}

impl<T> Batch<T> {
    pub fn new() -> Self {
        Self { members: Vec::new(), watchdog: Watchdog::default(), _signals: os::DeferredSignals::begin() }
    }

    pub fn add(&mut self, label: T, run: JobRun) {
        self.members.push(Member { label, run });
    }

    /// Waits, for a tick at most, until some job makes progress. Each job that has finished leaves the batch.
    pub fn advance(&mut self, mut on_end: impl FnMut(T, Outcome)) {
        // Starting the watchdog costs as much as a quick hook does, so it covers only the slow ones.
        let slow_runs = self.members.iter().filter(|member| member.run.age() >= TICK);
        self.watchdog.cover(slow_runs.map(|member| member.run.child.id()).collect());

        let pause = self.members.iter().map(|member| member.run.time_to_next_step()).fold(TICK, Duration::min);
        let mut children: Vec<&mut Child> = self.members.iter_mut().map(|member| &mut member.run.child).collect();
        os::wait_for_activity(&mut children, pause);

        for mut member in std::mem::take(&mut self.members) {
            if member.run.advance() {
                on_end(member.label, member.run.finish());
            } else {
                self.members.push(member);
            }
        }
    }
}
