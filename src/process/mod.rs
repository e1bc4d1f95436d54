//! Runs children and owns their whole lives. Knows no dialect; all that is particular to Unix is here.

mod detach;
mod files;
mod pipes;
mod plain;
mod run;
mod sandbox;
pub mod signals;
mod spawn;
pub mod stdio;
mod tree;

use std::ffi::{CStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

pub use detach::serve_helper;
pub use files::{
    FileId, append_private, change_stamp, create_private_folder, find_program, is_absence, is_executable, open_regular,
    read_regular, replace_file,
};
pub use sandbox::Sandbox;

use crate::json::Wire;
use crate::model::{Ending, Environment, Outcome};

const MOST_AT_ONCE: usize = 16;

pub fn os_string(argument: &CStr) -> OsString {
    OsString::from_vec(argument.to_bytes().to_vec())
}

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
