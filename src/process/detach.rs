//! Second copies of hookrun that outlive the first: they see async hooks out, and clean up after a KILL.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::pipes::Pipes;
use super::spawn::{Exec, fork_lock};
use super::tree::Tree;
use super::{Job, Linger, Program, Reading, Runner, Streams, signals};
use crate::json::Wire;
use crate::model::Environment;

const SUPERVISE: &str = "__supervise";
const WATCH: &str = "__watch";
const ADOPT: &str = "__adopt";
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// A helper in a process group of its own, with none of the caller's pipes.
fn helper(executable: &Path, role: &str) -> Command {
    let mut command = Command::new(executable);
    command.arg(role).env_clear().process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

impl Runner {
    /// Starts the job and returns. It is still killed at its timeout.
    pub fn run_detached(&self, job: &Job) -> io::Result<()> {
        let _running = signals::Running::begin();
        let executable = (self.helper)().ok_or_else(|| io::Error::other("hookrun cannot find its own executable"))?;
        let Exec { argv, environment, .. } = Exec::of(job)?;
        let mut command = helper(&executable, SUPERVISE);
        command.arg(job.timeout.as_millis().to_string()).args(argv).envs(environment.iter()).current_dir(&job.cwd);
        let mut stdin = command.spawn()?.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        job.stdin.pieces().try_for_each(|piece| stdin.write_all(piece.as_bytes()))
    }

    /// Leaves a running hook to a helper, which gets the hook's two outputs as its own stdin and stdout.
    pub(super) fn hand_over(&self, hook: &Child, pipes: &Pipes, time_left: Duration) -> bool {
        let _forking = fork_lock();
        let [stdout, stderr] = pipes.share_outputs();
        let arguments = [hook.id().to_string(), time_left.as_millis().to_string()];
        (self.helper)()
            .is_some_and(|path| helper(&path, ADOPT).args(arguments).stdin(stdout).stdout(stderr).spawn().is_ok())
    }
}

/// Kills a hook's tree if hookrun dies with no chance to do so. Dropping it stands it down.
pub struct Watchdog(Option<Child>);

impl Watchdog {
    pub fn start(runner: &Runner, hook: &Child) -> Self {
        let _forking = fork_lock();
        Self((runner.helper)().and_then(|path| helper(&path, WATCH).arg(hook.id().to_string()).spawn().ok()))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(watcher) = &mut self.0 {
            _ = watcher.kill().and_then(|()| watcher.wait());
        }
    }
}

/// Does a helper's work if `arguments`, which follow the program's name, ask for it.
pub fn serve_helper(arguments: &[OsString], environment: &Environment) -> bool {
    let [role, first, rest @ ..] = arguments else { return false };
    let parse = |text: &OsString| text.to_str()?.parse::<u64>().ok();
    let Some(number) = parse(first) else { return false };
    let runner = Runner { helper: || None, ..Runner::new(None) };
    let tree = |leader| Tree::new(leader, Vec::new(), runner.linux_extras);
    match (role.to_str(), u32::try_from(number), rest.first().and_then(parse)) {
        (Some(SUPERVISE), ..) => supervise(&runner, rest, environment, Duration::from_millis(number)),
        (Some(WATCH), Ok(leader @ 2..), _) => {
            // The end of its input is hookrun's death.
            drain(io::stdin());
            tree(leader).kill(None);
        }
        (Some(ADOPT), Ok(leader @ 2..), Some(time_left)) => see_out(tree(leader), Duration::from_millis(time_left)),
        _ => return false,
    }
    true
}

fn supervise(runner: &Runner, argv: &[OsString], environment: &Environment, timeout: Duration) {
    runner.run(&Job {
        program: Program::Direct(argv.to_vec()),
        environment: environment.clone(),
        cwd: ".".into(),
        stdin: Wire::verbatim(io::read_to_string(io::stdin()).unwrap_or_default()),
        timeout,
        streams: Streams { cap: 0, linger: Linger::UntilTimeout, stdout: Reading::Always },
        sandbox: None,
    });
}

fn see_out(mut tree: Tree, time_left: Duration) {
    let started = Instant::now();
    let drains = [thread::spawn(|| drain(io::stdin())), thread::spawn(|| drain(io::stdout()))];
    while !drains.iter().all(JoinHandle::is_finished) || tree.leader_lives() {
        if started.elapsed() >= time_left {
            return tree.kill(None);
        }
        thread::sleep(BETWEEN_LOOKS);
    }
}

fn drain(pipe: impl AsFd) {
    _ = pipe.as_fd().try_clone_to_owned().and_then(|pipe| io::copy(&mut File::from(pipe), &mut io::sink()));
}
