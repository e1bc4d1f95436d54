//! One job from its start to its end, under one time limit.
//!
//! Nothing here blocks. The batch waits for all of its children at once, and then calls `JobRun::advance` on each. A run
//! goes through these states, and most runs finish in the first:
//!
//! ```text
//! Running ──time is up──▶ Terminating ──grace is over──▶ Killed ──▶ finished
//!    └──the process has ended and its output has closed──────────▶ finished
//! ```

use std::io;
use std::time::{Duration, Instant};

use super::exec::Exec;
use super::os::{self, Child};
use super::output::Output;
use super::{Connection, Job, Linger, Reading, Streams, plain, sandbox};
use crate::base::model::{Ending, Outcome};

/// How long a job has between the request to end and the kill.
pub const GRACE: Duration = Duration::from_millis(200);
/// A process in uninterruptible sleep outlasts a kill, and must not hold up the call.
const WAIT_AFTER_KILL: Duration = Duration::from_secs(1);
/// Enough reads to empty the largest pipe, and few enough that a flood cannot keep a job from timing out.
const CATCH_UP_READS: usize = 32;

pub struct JobRun {
    pub child: Child,
    pub streams: Streams,
    pub is_sandboxed: bool,
    started: Instant,
    /// The job's timeout, or less if the call's deadline is nearer.
    time_limit: Duration,
    /// When the process was first seen to have ended. What it started may still hold its output open.
    ended_at: Option<Instant>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Running,
    Terminating { since: Instant },
    Killed { since: Instant },
}

impl JobRun {
    pub fn start(job: &Job, connection: Connection, time_limit: Duration) -> io::Result<Self> {
        let started = Instant::now();
        let spawn = |exec: &Exec| Child::spawn(exec, &job.stdin, connection, Output::new(job.streams.cap));
        // If the program cannot start without the shell, the shell reports that in its own words and with its own code.
        let child = match plain::without_shell(job).map(|exec| spawn(&exec)) {
            Some(Ok(child)) => child,
            _ => spawn(&Exec::of(job)?)?,
        };
        Ok(Self { started, is_sandboxed: job.sandbox.is_some(), ..Self::of(child, job.streams, time_limit) })
    }

    /// A run whose time starts now.
    pub fn of(child: Child, streams: Streams, time_limit: Duration) -> Self {
        let started = Instant::now();
        Self { child, streams, is_sandboxed: false, started, time_limit, ended_at: None, state: State::Running }
    }

    pub fn age(&self) -> Duration {
        self.started.elapsed()
    }

    /// How soon `advance` is needed even if the child does nothing.
    pub fn time_to_next_step(&self) -> Duration {
        match self.state {
            State::Running => self.time_limit.saturating_sub(self.age()),
            State::Terminating { .. } | State::Killed { .. } => Duration::from_millis(10),
        }
    }

    /// Takes the next step, and says whether the run is finished.
    pub fn advance(&mut self) -> bool {
        match self.state {
            State::Running => return self.advance_while_running(),
            State::Terminating { since } => {
                if since.elapsed() >= GRACE || self.child.tree_is_gone() {
                    self.child.kill_tree();
                    self.state = State::Killed { since: Instant::now() };
                    return self.child.ending().is_some();
                }
            }
            State::Killed { since } => return self.child.ending().is_some() || since.elapsed() >= WAIT_AFTER_KILL,
        }
        false
    }

    fn advance_while_running(&mut self) -> bool {
        let is_out_of_time = self.age() >= self.time_limit;
        if is_out_of_time {
            // hookrun may have been stopped or starved since it last looked. An answer that waits in the pipes counts.
            self.catch_up();
        }
        if self.child.ending().is_some() {
            let ended_at = *self.ended_at.get_or_insert_with(Instant::now);
            let has_lingered = match self.streams.linger {
                Linger::AtMost(limit) => is_out_of_time || ended_at.elapsed() >= limit,
                Linger::UntilTimeout => false,
            };
            if has_lingered || !self.has_open_output() {
                return true;
            }
        }
        if is_out_of_time || os::is_interrupted() {
            self.child.terminate_tree();
            self.state = State::Terminating { since: Instant::now() };
        }
        false
    }

    /// Takes in what the child has already done, without waiting.
    fn catch_up(&mut self) {
        for _ in 0..CATCH_UP_READS {
            if !os::wait_for_activity(&mut [&mut self.child], Duration::ZERO) {
                break;
            }
        }
    }

    /// Whether a stream that is waited for is still open.
    fn has_open_output(&self) -> bool {
        let output = self.child.output();
        let waits_for_stdout = !matches!(self.streams.stdout, Reading::Never);
        output.stderr.is_open || (waits_for_stdout && output.stdout.is_open)
    }

    /// Whether the job still runs, has all of its input, and has asked not to be waited for.
    pub fn asks_to_be_left_running(&self) -> bool {
        let Reading::DetachWhen(asks) = self.streams.stdout else { return false };
        matches!(self.state, State::Running)
            && self.child.ending().is_none()
            && !self.child.has_unwritten_input()
            && asks(&self.child.output().stdout.captured.bytes)
    }

    pub fn finish(mut self) -> Outcome {
        let output = self.child.output();
        if output.stdout.is_open || output.stderr.is_open {
            self.catch_up();
        }
        let ending = match (self.state, self.child.ending()) {
            (State::Running, Some(ending)) => ending.clone(),
            _ => Ending::TimedOut(self.time_limit),
        };
        let pipes_held = self.has_open_output();
        let duration = self.age();
        let Output { stdout, stderr } = self.child.into_output();
        let mut outcome = Outcome { ending, stdout: stdout.captured, stderr: stderr.captured, pipes_held, duration };
        if self.is_sandboxed
            && let Some(why) = sandbox::failure_to_start(&outcome)
        {
            outcome.ending = Ending::SpawnFailed(why);
        }
        outcome
    }
}
