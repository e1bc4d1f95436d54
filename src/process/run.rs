//! One child from its start to its end, under one deadline.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::Language;
use super::detach::Watchdog;
use super::pipes::Pipes;
use super::spawn::{Spawned, spawn, wait};
use super::tree::Tree;
use super::{Job, Linger, Program, Runner, signals};
use crate::model::{Ending, Outcome};

/// The longest wait between looks at the child and at pending signals. A quick hook never waits this out.
const TICK: Duration = Duration::from_millis(20);

/// An error means that the job did not start.
pub fn attempt(runner: &Runner, job: &Job) -> io::Result<Outcome> {
    let started = Instant::now();
    let allowed = runner.deadline.map_or(job.timeout, |end| job.timeout.min(end.saturating_duration_since(started)));
    if allowed.is_zero() || signals::is_pending() {
        return Ok(Outcome::new(Ending::TimedOut(Duration::ZERO)));
    }
    let Spawned { mut child, skipped_shell } = spawn(job, runner.linux_extras)?;
    let mut pipes = Pipes::take(&mut child, job);
    let mut watchdog = None;
    let mut ended: Option<(ExitStatus, Instant)> = None;
    let status = loop {
        let now = Instant::now();
        let lingered = match (ended, job.streams.linger) {
            (Some((_, at)), Linger::AtMost(limit)) => now >= (at + limit).min(started + allowed),
            _ => false,
        };
        if let Some((status, _)) = ended.filter(|_| lingered || !pipes.has_open_output()) {
            break Some(status);
        }
        if now >= started + allowed || signals::is_pending() {
            break None;
        }
        if now >= started + TICK && watchdog.is_none() {
            watchdog = Some(Watchdog::start(runner, &child));
        }
        // A sandbox dies with hookrun, so that job is waited for.
        let may_go = ended.is_none() && watchdog.is_some() && job.sandbox.is_none() && pipes.asks_for_release();
        if may_go && runner.hand_over(&child, &pipes, job.timeout.saturating_sub(now - started)) {
            return Ok(Outcome::new(Ending::LeftRunning));
        }
        let pause = TICK.min(started + allowed - now);
        let status = if pipes.is_open() {
            pipes.pump(pause);
            child.try_wait().ok().flatten()
        } else {
            wait(&mut child, pause)
        };
        ended = ended.or(status.map(|status| (status, Instant::now())));
    };
    if status.is_none() {
        Tree::new(child.id(), pipes.output_ids(), runner.linux_extras).kill(Some(&mut child));
    }
    drop(watchdog);

    let ending = match status {
        Some(status) => status.code().map_or_else(|| Ending::Signalled(status.signal().unwrap_or(0)), Ending::Exited),
        None => Ending::TimedOut(allowed),
    };
    let pipes_held = pipes.has_open_output();
    let (stdout, stderr) = pipes.finish();
    let mut outcome = Outcome { ending, stdout, stderr, pipes_held, duration: started.elapsed() };
    if let (true, Ending::Signalled(signal), Program::Script { shell, .. }) =
        (skipped_shell, &outcome.ending, &job.program)
    {
        // Some shells die with their last command; others outlive it, name the signal and exit 128 + n.
        // Letting the skipped shell see the same death gives its own report.
        let command = format!("/bin/sh -c 'ulimit -c 0; kill -{signal} $$' $?");
        let replay = attempt(
            runner,
            &Job {
                program: Program::Script { language: Language::Posix, shell: shell.clone(), text: command },
                ..job.clone()
            },
        );
        if let Ok(Outcome { ending: ending @ Ending::Exited(129..), stderr, .. }) = replay {
            outcome.ending = ending;
            outcome.stderr.bytes.extend(stderr.bytes);
        }
    }
    Ok(outcome)
}
