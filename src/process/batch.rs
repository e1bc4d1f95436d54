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
    entries: Vec<Member<T>>,
    watchdog: Watchdog,
    /// Last, so that a fatal signal takes effect only when everything above has been cleaned up.
    _signals: os::DeferredSignals,
}

struct Member<T> {
    label: T,
    run: JobRun,
}

impl<T> Batch<T> {
    pub fn new() -> Self {
        Self { entries: Vec::new(), watchdog: Watchdog::default(), _signals: os::DeferredSignals::begin() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn add(&mut self, label: T, run: JobRun) {
        self.entries.push(Member { label, run });
    }

    /// Waits, for a tick at most, until some job makes progress. Each job that has finished leaves the batch.
    pub fn advance(&mut self, mut on_end: impl FnMut(T, Outcome)) {
        // Starting the watchdog costs as much as a quick hook does, so it covers only the slow ones.
        let slow_runs = self.entries.iter().filter(|entry| entry.run.age() >= TICK);
        self.watchdog.cover(slow_runs.map(|entry| entry.run.child.id()).collect());

        let pause = self.entries.iter().map(|entry| entry.run.time_to_next_step()).fold(TICK, Duration::min);
        let mut children: Vec<&mut Child> = self.entries.iter_mut().map(|entry| &mut entry.run.child).collect();
        os::wait_for_activity(&mut children, pause);

        for mut entry in std::mem::take(&mut self.entries) {
            if entry.run.advance() {
                on_end(entry.label, entry.run.finish());
            } else {
                self.entries.push(entry);
            }
        }
    }

    /// Offers each job to `hand_over`, which returns true when another process has taken charge of it. Those jobs
    /// leave the batch, still running, and their labels are returned.
    pub fn release(&mut self, mut hand_over: impl FnMut(&T, &mut JobRun) -> bool) -> Vec<T> {
        let mut released = Vec::new();
        for mut entry in std::mem::take(&mut self.entries) {
            if hand_over(&entry.label, &mut entry.run) {
                released.push(entry.label);
            } else {
                self.entries.push(entry);
            }
        }
        released
    }
}
