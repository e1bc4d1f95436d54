//! The helper that takes over a running job which has asked not to be waited for. It keeps reading the job's output,
//! since the job would otherwise die of a broken pipe, and kills it at its timeout.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::outcome_file::leave_outcome;
use super::{async_streams, detached_command};
use crate::base::json;
use crate::process::batch::Batch;
use crate::process::os::Child;
use crate::process::run::JobRun;

pub const ROLE: &str = "__adopt";

#[derive(Serialize, Deserialize)]
struct RunningJob {
    identity: [u64; 2],
    time_left: Duration,
    cap: usize,
    outcome_file: Option<OsString>,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

/// After an error the job is still this process's to wait for.
pub fn hand_over(run: &mut JobRun, time_left: Duration, outcome_file: Option<&Path>) -> io::Result<()> {
    let outcome_file = outcome_file.map(std::path::absolute).transpose()?;
    // The helper's stdout and stderr are the reading ends of the job's.
    let (stdout, stderr) = (run.child.stdout.share()?, run.child.stderr.share()?);
    let mut helper = detached_command(ROLE)?.stdout(stdout).stderr(stderr).spawn()?;

    let job = RunningJob {
        identity: run.child.identify_to(&helper)?,
        time_left,
        cap: run.streams.cap,
        outcome_file: outcome_file.map(OsString::from),
        stdout: run.child.stdout.captured.bytes.clone(),
        stderr: run.child.stderr.captured.bytes.clone(),
    };
    helper.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?.write_all(json::line(&job).as_bytes())
}

pub fn serve() -> io::Result<()> {
    let job: RunningJob = serde_json::from_str(&io::stdin().lines().next().ok_or(io::ErrorKind::UnexpectedEof)??)?;
    let mut child = Child::adopt(job.identity, job.cap)?;
    child.stdout.push(&job.stdout);
    child.stderr.push(&job.stderr);

    let mut batch = Batch::new();
    batch.add(job.outcome_file, JobRun::of(child, async_streams(job.cap), job.time_left));
    while !batch.members.is_empty() {
        batch.advance(leave_outcome);
    }
    Ok(())
}
