//! The helper that takes over a running job which has asked not to be waited for. It keeps reading the job's output,
//! since the job would otherwise die of a broken pipe, and kills it at its timeout.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use super::message::{Message, MessageReader};
use super::supervisor::leave_outcome;
use super::{async_streams, detached_command};
use crate::process::batch::Batch;
use crate::process::os::Child;
use crate::process::output::Output;
use crate::process::run::Run;

pub const ROLE: &str = "__adopt";

/// After an error the job is still this process's to wait for.
pub fn hand_over(run: &mut Run, time_left: Duration, outcome_file: Option<&Path>) -> io::Result<()> {
    let outcome_file = outcome_file.map(std::path::absolute).transpose()?;
    // The helper's stdout and stderr are the reading ends of the job's.
    let [stdout, stderr] = run.child.share_output()?;
    let mut helper = detached_command(ROLE)?.stdout(stdout).stderr(stderr).spawn()?;

    let mut message = Message::default();
    for number in run.child.identify_to(&helper)? {
        message.number(number);
    }
    message.duration(time_left);
    message.number(run.streams.cap as u64);
    message.optional_path(outcome_file.as_deref());
    message.bytes(&run.child.output().stdout.captured.bytes);
    message.bytes(&run.child.output().stderr.captured.bytes);
    helper.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?.write_all(message.as_bytes())
}

pub fn serve() -> io::Result<()> {
    let mut reader = MessageReader(io::stdin().lock());
    let identity = [reader.number()?, reader.number()?];
    let time_left = reader.duration()?;
    let cap = reader.number()? as usize;
    let outcome_file = reader.optional_path()?;
    let mut output = Output::new(cap);
    output.stdout.push(&reader.bytes()?);
    output.stderr.push(&reader.bytes()?);

    let mut batch = Batch::new();
    batch.add(outcome_file, Run::of(Child::adopt(identity, output)?, async_streams(cap), time_left));
    while !batch.is_empty() {
        batch.advance(leave_outcome);
    }
    Ok(())
}
