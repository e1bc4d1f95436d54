//! One job from its start to its end, under one time limit.
//!
//! Nothing here blocks. The batch waits for all of its children at once, and then calls `JobRun::advance` on each. A run
//! goes through these states, and most runs finish in the first:
//!
//! ```text
//! Running ──time is up──▶ Terminating ──grace is over──▶ Killed ──▶ finished
//!    └──the process has ended and its output has closed──────────▶ finished
//! ```

use std::time::{Duration, Instant};
use std::{io, mem};

use super::exec::Exec;
use super::os::{self, Child};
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
    /// What was started, unless another process did that.
    pub exec: Option<Exec>,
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
        let spawn = |exec: Exec| -> io::Result<Self> {
            let child = Child::spawn(&exec, &job.stdin, connection, job.streams.cap)?;
            let is_sandboxed = job.sandbox.is_some();
            Ok(Self { started, exec: Some(exec), is_sandboxed, ..Self::of(child, job.streams, time_limit) })
        };
        // If the program cannot start without the shell, the shell reports that in its own words and with its own code.
        if let Some(exec) = plain::without_shell(job)
            && let Ok(run) = spawn(exec)
        {
            return Ok(run);
        }
        spawn(Exec::of(job)?)
    }

    /// A run whose time starts now.
    pub fn of(child: Child, streams: Streams, time_limit: Duration) -> Self {
        let (started, state) = (Instant::now(), State::Running);
        Self { child, streams, is_sandboxed: false, exec: None, started, time_limit, ended_at: None, state }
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
                if since.elapsed() >= GRACE || self.child.tree.is_gone() {
                    self.child.tree.kill();
                    self.state = State::Killed { since: Instant::now() };
                    return self.child.ending.is_some();
                }
            }
            State::Killed { since } => return self.child.ending.is_some() || since.elapsed() >= WAIT_AFTER_KILL,
        }
        false
    }

    fn advance_while_running(&mut self) -> bool {
        let is_out_of_time = self.age() >= self.time_limit;
        if is_out_of_time {
            // hookrun may have been stopped or starved since it last looked. An answer that waits in the pipes counts.
            self.catch_up();
        }
        if self.child.ending.is_some() {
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
            self.child.tree.terminate();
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
        let waits_for_stdout = !matches!(self.streams.stdout, Reading::Never);
        self.child.stderr.is_open() || (waits_for_stdout && self.child.stdout.is_open())
    }

    /// Whether the job still runs, has all of its input, and has asked not to be waited for.
    pub fn asks_to_be_left_running(&self) -> bool {
        let Reading::DetachWhen(asks) = self.streams.stdout else { return false };
        matches!(self.state, State::Running)
            && self.child.ending.is_none()
            && !self.child.has_unwritten_input()
            && asks(&self.child.stdout.captured.bytes)
    }

    pub fn finish(mut self) -> Outcome {
        if self.child.stdout.is_open() || self.child.stderr.is_open() {
            self.catch_up();
        }
        let ending = match (self.state, &self.child.ending) {
            (State::Running, Some(ending)) => ending.clone(),
            _ => Ending::TimedOut(self.time_limit),
        };
        self.child.release();
        let [stdout, stderr] = [&mut self.child.stdout.captured, &mut self.child.stderr.captured].map(mem::take);
        let mut outcome = Outcome { ending, stdout, stderr, pipes_held: self.has_open_output(), duration: self.age() };
        if self.is_sandboxed
            && let Some(why) = sandbox::failure_to_start(&outcome)
        {
            outcome.ending = Ending::SpawnFailed(why);
        }
        // A job that fails often prints the token that it was refused, and its stderr goes into notices and logs.
        // Exit 2 is no failure, and what it prints is a reason.
        if let Some(exec) = &self.exec
            && !matches!(outcome.exit_code(), Some(0 | 2))
        {
            outcome.stderr.bytes = exec.hide_secrets(&outcome.stderr.text()).into_bytes();
        }
        outcome
    }
}
