//! The helper that runs a call's async jobs. It queues them, kills each at its timeout, and ends with the last.
//!
//! It shares the call's slots. While the call goes on, the supervisor uses at most half of them, and the call keeps
//! one free for each job that it has sent. The end of the supervisor's stdin says that it may use them all.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ChildStdin;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::Duration;

use super::message::{Message, MessageReader};
use super::outcome_file::write_outcome;
use super::{async_streams, detached_command};
use crate::base::json::Wire;
use crate::base::model::{Ending, Outcome};
use crate::process::batch::{Batch, MOST_AT_ONCE};
use crate::process::exec::Exec;
use crate::process::os::{self, Child};
use crate::process::output::Output;
use crate::process::run::Run;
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
            outcome_file: outcome_file.map(std::path::absolute).transpose()?,
        };
        if self.stdin.is_none() {
            self.stdin = detached_command(ROLE)?.spawn()?.stdin.take();
        }
        let stdin = self.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        stdin.write_all(job.to_message().as_bytes())?;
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
        while batch.len() < slots && !os::is_interrupted() {
            let Some(job) = queue.pop_front() else { break };
            match job.start() {
                Ok(run) => batch.add(job.outcome_file, run),
                Err(error) => leave_outcome(job.outcome_file, Outcome::new(Ending::SpawnFailed(error.to_string()))),
            }
        }
        if batch.is_empty() && (call_has_ended || os::is_interrupted()) {
            return;
        }
        batch.advance(leave_outcome);
    }
}

/// The call must never wait for a running job in order to send the next.
fn read_jobs_on_a_thread() -> Receiver<AsyncJob> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut reader = MessageReader(io::stdin().lock());
        while let Ok(job) = AsyncJob::read(&mut reader) {
            _ = sender.send(job);
        }
    });
    receiver
}

pub fn leave_outcome(outcome_file: Option<PathBuf>, outcome: Outcome) {
    if let Some(path) = outcome_file {
        // The session's folder may be gone by now, and with it anyone to tell.
        _ = write_outcome(&path, &outcome);
    }
}

struct AsyncJob {
    exec: Exec,
    stdin: String,
    timeout: Duration,
    cap: usize,
    connection: Connection,
    outcome_file: Option<PathBuf>,
}

impl AsyncJob {
    fn start(&self) -> io::Result<Run> {
        let stdin = Wire::verbatim(self.stdin.clone());
        let child = Child::spawn(&self.exec, &stdin, self.connection, Output::new(self.cap))?;
        Ok(Run::of(child, async_streams(self.cap), self.timeout))
    }

    fn to_message(&self) -> Message {
        let mut message = Message::default();
        message.number(self.exec.argv.len() as u64);
        for argument in &self.exec.argv {
            message.os_string(argument);
        }
        message.number(self.exec.environment.iter().count() as u64);
        for (name, value) in self.exec.environment.iter() {
            message.os_string(name);
            message.os_string(value);
        }
        message.os_string(&self.exec.path);
        message.flag(self.exec.ends_with_cmd_script);
        message.os_string(&self.exec.cwd);
        message.bytes(self.stdin.as_bytes());
        message.duration(self.timeout);
        message.number(self.cap as u64);
        message.flag(self.connection == Connection::Sockets);
        message.optional_path(self.outcome_file.as_deref());
        message
    }

    fn read(reader: &mut MessageReader<impl Read>) -> io::Result<Self> {
        let mut argv = Vec::new();
        for _ in 0..reader.number()? {
            argv.push(reader.os_string()?);
        }
        let mut variables = Vec::new();
        for _ in 0..reader.number()? {
            variables.push((reader.os_string()?, reader.os_string()?));
        }
        let exec = Exec {
            argv,
            environment: variables.into_iter().collect(),
            path: reader.os_string()?.into(),
            ends_with_cmd_script: reader.flag()?,
            cwd: reader.os_string()?.into(),
        };
        Ok(Self {
            exec,
            stdin: String::from_utf8(reader.bytes()?).map_err(io::Error::other)?,
            timeout: reader.duration()?,
            cap: reader.number()? as usize,
            connection: if reader.flag()? { Connection::Sockets } else { Connection::Pipes },
            outcome_file: reader.optional_path()?,
        })
    }
}
