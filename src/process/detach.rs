//! Second copies of hookrun that outlive the first: one supervises an async hook, one cleans up after a KILL.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::spawn::{Exec, fork_lock};
use super::tree::Tree;
use super::{Job, Linger, Program, Runner, Streams, signals};
use crate::json::Wire;
use crate::model::Environment;

const SUPERVISE: &str = "__supervise";
const WATCH: &str = "__watch";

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
    let [role, number, argv @ ..] = arguments else { return false };
    let number = number.to_str().and_then(|text| text.parse::<u64>().ok());
    let Some(number) = number.filter(|_| role == SUPERVISE || role == WATCH) else { return false };
    // A supervisor gets the payload here. A watchdog gets nothing, and the end of its input is hookrun's death.
    let mut input = String::new();
    _ = io::stdin().read_to_string(&mut input);
    let runner = Runner { helper: || None, ..Runner::new(None) };
    if role == SUPERVISE {
        runner.run(&Job {
            program: Program::Direct(argv.to_vec()),
            environment: environment.clone(),
            cwd: ".".into(),
            stdin: Wire::verbatim(input),
            timeout: Duration::from_millis(number),
            streams: Streams { cap: 0, linger: Linger::UntilTimeout, reads_stdout: true },
            sandbox: None,
        });
    } else if let Ok(leader @ 2..) = u32::try_from(number) {
        Tree::new(leader, Vec::new(), runner.linux_extras).kill(None);
    }
    true
}
