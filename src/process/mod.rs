//! Runs children and owns their whole lives. Knows no dialect; all that is particular to Unix is here.

mod detach;
mod files;
mod http;
mod pipes;
mod plain;
mod run;
mod sandbox;
mod signals;
mod spawn;
pub mod stdio;
mod tree;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

pub use detach::serve_helper;
pub use files::{
    FileId, append_line, append_private, canonicalize, change_stamp, create_private_folder, find_program, is_absence, is_executable,
    make_executable, open_regular, read_regular, replace_file,
};
pub use http::HttpRequest;
pub use sandbox::Sandbox;
pub use signals::reset_inherited_state;

use crate::json::Wire;
use crate::model::{Ending, Environment, Outcome};

const MOST_AT_ONCE: usize = 16;

#[derive(Clone)]
pub struct Job {
    pub program: Program,
    pub environment: Environment,
    pub cwd: PathBuf,
    pub stdin: Wire,
    pub timeout: Duration,
    pub streams: Streams,
    pub sandbox: Option<Sandbox>,
}

/// The language of a script, which decides how its shell is started and how its text can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Posix,
    PowerShell,
    Cmd,
}

#[derive(Clone, Debug)]
pub enum Program {
    /// `shell -c command`, or the command's own program where that is provably the same.
    Script { language: Language, shell: PathBuf, text: String },
    /// A program, looked up on `PATH`, and its arguments.
    Direct(Vec<OsString>),
}

#[derive(Clone, Copy, Debug)]
pub struct Streams {
    /// The bytes kept of each stream; the rest is drained.
    pub cap: usize,
    pub linger: Linger,
    pub stdout: Reading,
}

/// Whether stdout is the answer.
#[derive(Clone, Copy, Debug)]
pub enum Reading {
    Always,
    /// It is kept only to tell the hook's author so, and is never waited for.
    Never,
    /// Output that passes this test asks not to be waited for. The job goes on as a detached one.
    DetachWhen(fn(&[u8]) -> bool),
}

/// How long to wait, after the process ends, for whatever it started to close its output.
#[derive(Clone, Copy, Debug)]
pub enum Linger {
    /// The job counts as running until then, and can time out.
    UntilTimeout,
    AtMost(Duration),
}

/// A job in a batch, and how this call wants it run.
pub struct Task<T> {
    /// Comes back with the outcome.
    pub label: T,
    /// An error is why it cannot start.
    pub job: Result<Job, String>,
    /// It is not waited for: its outcome is `Ending::LeftRunning`, unless it cannot start.
    pub is_async: bool,
    /// Where a job that was left running puts its outcome when it ends, for `read_outcome`.
    pub outcome_file: Option<PathBuf>,
    pub connection: Connection,
}

impl<T> Task<T> {
    /// A job that is waited for, and is connected by pipes.
    pub fn new(label: T, job: Result<Job, String>) -> Self {
        Self { label, job, is_async: false, outcome_file: None, connection: Connection::Pipes }
    }
}

/// What a job's standard streams are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Connection {
    #[default]
    Pipes,
    /// As Node gives its children. On Linux, `/dev/stdin` then cannot be opened. Windows always uses pipes.
    Sockets,
}

pub fn read_outcome(path: &std::path::Path) -> std::io::Result<Outcome> {
    let mut outcome = Outcome::new(Ending::Exited(0));
    outcome.stdout.bytes = std::fs::read(path)?;
    Ok(outcome)
}

pub struct Runner {
    /// Finds hookrun's own executable, which supervises async jobs and outlives a kill of this process.
    helper: fn() -> Option<PathBuf>,
    /// No job runs past this.
    pub deadline: Option<Instant>,
    /// Use Linux's subreaper and `/proc`. Without them, a process that both left its group and lost its parent survives
    /// a timeout.
    linux_extras: bool,
}

impl Runner {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self { helper: || std::env::current_exe().ok(), deadline, linux_extras: cfg!(target_os = "linux") }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn run(&self, job: &Job) -> Outcome {
        let _running = signals::Running::begin();
        run::attempt(self, job).unwrap_or_else(|error| {
            let why =
                if job.cwd.is_dir() { error.to_string() } else { format!("there is no folder {}", job.cwd.display()) };
            Outcome::new(Ending::SpawnFailed(why))
        })
    }

    pub fn run_batch<T>(&self, tasks: impl IntoIterator<Item = Task<T>>, mut on_end: impl FnMut(T, Outcome)) {
        let (mut labels, mut jobs) = (Vec::new(), Vec::new());
        for task in tasks {
            match task.job {
                Err(why) => on_end(task.label, Outcome::new(Ending::SpawnFailed(why))),
                Ok(job) if task.is_async && !self.is_out_of_time() => match self.run_detached(&job) {
                    Ok(()) => on_end(task.label, Outcome::new(Ending::LeftRunning)),
                    Err(error) => on_end(task.label, Outcome::new(Ending::SpawnFailed(error.to_string()))),
                },
                Ok(job) => {
                    labels.push(task.label);
                    jobs.push(job);
                }
            }
        }
        for (label, outcome) in labels.into_iter().zip(self.run_together(&jobs.iter().collect::<Vec<_>>())) {
            on_end(label, outcome);
        }
    }

    /// Runs the jobs side by side, a bounded number at once. The outcomes are in the jobs' order.
    pub fn run_together(&self, jobs: &[&Job]) -> Vec<Outcome> {
        let _running = signals::Running::begin();
        let next = AtomicUsize::new(0);
        let work = || {
            let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            claimed.map_while(|index| Some((index, run::attempt(self, jobs.get(index)?)))).collect::<Vec<_>>()
        };
        let mut attempts = thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let workers: Vec<_> = (1..jobs.len().min(MOST_AT_ONCE)).map_while(spawn).collect();
            let mut attempts = work();
            attempts
                .extend(workers.into_iter().flat_map(|w| w.join().unwrap_or_else(|e| std::panic::resume_unwind(e))));
            attempts
        });
        attempts.sort_by_key(|(index, _)| *index);
        // A job may have lacked only the descriptors or processes that its neighbours held, so it gets a turn alone.
        attempts.into_iter().map(|(index, attempt)| attempt.unwrap_or_else(|_| self.run(jobs[index]))).collect()
    }
}

#[cfg(test)]
mod tests;
