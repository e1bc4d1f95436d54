//! The helper that runs a call's async jobs. It queues them, kills each at its timeout, and ends with the last.
//!
//! It shares the call's slots. While the call goes on, the supervisor uses at most half of them, and the call keeps
//! one free for each job that it has sent. The end of the supervisor's stdin says that it may use them all.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ChildStdin;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::outcome_file::leave_outcome;
use super::{async_streams, detached_command};
use crate::base::json::{self, Wire};
use crate::base::model::{Ending, Outcome};
use crate::process::batch::{Batch, MOST_AT_ONCE};
use crate::process::exec::Exec;
use crate::process::os::{self, Child};
use crate::process::run::JobRun;
use crate::process::{Connection, Job};

pub const ROLE: &str = "__supervise";
const SLOTS_DURING_THE_CALL: usize = MOST_AT_ONCE / 2;

/// The call's end of the supervisor, which starts with the first job.
#[derive(Default)]
pub struct Supervisor {
    stdin: Option<ChildStdin>,
    jobs_sent: usize,
}

impl Supervisor {
    pub fn slots_taken(&self) -> usize {
        self.jobs_sent.min(SLOTS_DURING_THE_CALL)
    }

    pub fn send(&mut self, job: &Job, connection: Connection, outcome_file: Option<&Path>) -> io::Result<()> {
        // These two faults are found here, where they can still be reported.
        let exec = Exec::of(job)?;
        job.cwd.metadata()?;
        let job = AsyncJob {
            exec,
            stdin: job.stdin.pieces().collect(),
            timeout: job.timeout,
            // With no file to leave it in, nobody reads the output.
            cap: if outcome_file.is_some() { job.streams.cap } else { 0 },
            connection,
            outcome_file: outcome_file.map(std::path::absolute).transpose()?.map(OsString::from),
        };
        if self.stdin.is_none() {
            self.stdin = detached_command(ROLE)?.spawn()?.stdin.take();
        }
        let stdin = self.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(json::line(&job).as_bytes())?;
        self.jobs_sent += 1;
        Ok(())
    }
}

pub fn serve() {
    let arrivals = read_jobs_on_a_thread();
    let mut queue = VecDeque::new();
    let mut batch = Batch::new();
    let mut call_has_ended = false;
    loop {
        while !call_has_ended {
            match arrivals.try_recv() {
                Ok(job) => queue.push_back(job),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => call_has_ended = true,
            }
        }
        let slots = if call_has_ended { MOST_AT_ONCE } else { SLOTS_DURING_THE_CALL };
        while batch.members.len() < slots && !os::is_interrupted() {
            let Some(job) = queue.pop_front() else { break };
            let outcome_file = job.outcome_file.clone();
            match job.start() {
                Ok(run) => batch.add(outcome_file, run),
                Err(error) => leave_outcome(outcome_file, Outcome::new(Ending::SpawnFailed(error.to_string()))),
            }
        }
        if batch.members.is_empty() && (call_has_ended || os::is_interrupted()) {
            return;
        }
        batch.advance(leave_outcome);
    }
}

/// The call must never wait for a running job in order to send the next.
fn read_jobs_on_a_thread() -> Receiver<AsyncJob> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        for job in io::stdin().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
            _ = sender.send(job);
        }
    });
    receiver
}

#[derive(Serialize, Deserialize)]
struct AsyncJob {
    exec: Exec,
    stdin: String,
    timeout: Duration,
    cap: usize,
    connection: Connection,
    outcome_file: Option<OsString>,
}

impl AsyncJob {
    fn start(self) -> io::Result<JobRun> {
        let child = Child::spawn(&self.exec, &Wire::verbatim(self.stdin), self.connection, self.cap)?;
        let mut run = JobRun::of(child, async_streams(self.cap), self.timeout);
        run.exec = Some(self.exec);
        Ok(run)
    }
}
