//! What to run, and under which limits.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::Sandbox;
use crate::base::json::Wire;
use crate::base::model::Environment;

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
    /// Text for a shell. A plain command is started without the shell, where that is sure to do the same.
    Script { language: Language, shell: PathBuf, text: String },
    /// A program, looked up on `PATH`, and its arguments.
    Direct(Vec<OsString>),
}

/// How a job's output is read.
#[derive(Clone, Copy, Debug)]
pub struct Streams {
    /// The bytes kept of each stream; the rest is read and thrown away.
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
    /// Output that passes this test asks not to be waited for. The job then goes on as an async one.
    DetachWhen(fn(&[u8]) -> bool),
}

/// How long to wait, after the process ends, for whatever it started to close its output.
#[derive(Clone, Copy, Debug)]
pub enum Linger {
    /// The job counts as running until then, and can time out.
    UntilTimeout,
    AtMost(Duration),
}

/// What a job's standard streams are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Connection {
    #[default]
    Pipes,
    /// What Node gives its children. On Linux, `/dev/stdin` then cannot be opened. Windows always uses pipes.
    Sockets,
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
