//! Starting a child, and waiting for its exit.

use std::ffi::{CString, OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{ptr, thread};

use wait_timeout::ChildExt;

use super::{Job, Program, find_program, plain};
use crate::model::Environment;

pub struct Spawned {
    pub child: Child,
    pub skipped_shell: bool,
}

/// A program that has been found, ready for `execve`.
pub struct Exec {
    pub path: PathBuf,
    pub argv: Vec<OsString>,
    pub environment: Environment,
}

/// Held across a fork, whose child has copies of every other job's pipes until it execs.
pub fn fork_lock() -> MutexGuard<'static, ()> {
    static FORKING: Mutex<()> = Mutex::new(());
    FORKING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn spawn(job: &Job, as_subreaper: bool) -> io::Result<Spawned> {
    // Whatever goes wrong without the shell, the shell will report in its own words and with its own code.
    if let (Program::Script { shell, text: command, .. }, None) = (&job.program, &job.sandbox)
        && let Some(exec) = plain::without_shell(shell, command, &job.environment, &job.cwd)
        && let Ok(child) = start(&exec, job, as_subreaper)
    {
        return Ok(Spawned { child, skipped_shell: true });
    }
    Ok(Spawned { child: start(&Exec::of(job)?, job, as_subreaper)?, skipped_shell: false })
}

impl Exec {
    pub fn of(job: &Job) -> io::Result<Self> {
        let argv = match &job.program {
            Program::Script { shell, text: command, .. } => vec![shell.into(), "-c".into(), command.into()],
            Program::Direct(argv) => argv.clone(),
        };
        let name = Path::new(argv.first().map_or(OsStr::new(""), OsString::as_os_str));
        let missing =
            || io::Error::new(io::ErrorKind::NotFound, format!("'{}' is not an executable file", name.display()));
        let path = find_program(name, &job.environment, &job.cwd).ok_or_else(missing)?;
        let exec = Self { path, argv, environment: job.environment.clone() };
        Ok(match &job.sandbox {
            Some(sandbox) => sandbox.wrap(exec, &job.cwd)?,
            None => exec,
        })
    }
}

fn start(exec: &Exec, job: &Job, as_subreaper: bool) -> io::Result<Child> {
    let variables = exec.environment.iter().map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes()].concat());
    let path = c_string(exec.path.as_os_str().as_bytes().to_vec())?;
    let argv = CStrings::new(exec.argv.iter().map(|argument| argument.as_bytes().to_vec()))?;
    let envp = CStrings::new(variables)?;
    let mut command = Command::new(&exec.path);
    command.current_dir(&job.cwd).process_group(0).stdin(Stdio::piped()).stderr(Stdio::piped());
    command.stdout(Stdio::piped());
    // SAFETY: between fork and exec the closure only makes system calls, on memory that it owns.
    unsafe {
        command.pre_exec(move || {
            leave_terminal();
            if as_subreaper {
                // The flag survives exec, so the hook adopts its own orphans and they stay in its tree.
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            }
            // Not std's `execvp`, which hands a file that it cannot run to `/bin/sh`, whatever the hook's shell is.
            libc::execve(path.as_ptr(), argv.as_ptr(), envp.as_ptr());
            Err(io::Error::last_os_error())
        })
    };
    let _forking = fork_lock();
    command.spawn()
}

/// A background group that reads the terminal is stopped until its timeout; with no terminal the read fails at once.
/// `setsid` would do too, but it makes hooks slow to start on a busy machine.
fn leave_terminal() {
    // SAFETY: plain system calls on a descriptor that is opened here.
    unsafe {
        let terminal = libc::open(c"/dev/tty".as_ptr(), libc::O_RDONLY | libc::O_NONBLOCK | libc::O_CLOEXEC);
        if terminal >= 0 {
            libc::ioctl(terminal, libc::TIOCNOTTY as _);
        }
    }
}

/// Waits at most `limit` for the child to exit, and reaps it.
pub fn wait(child: &mut Child, limit: Duration) -> Option<ExitStatus> {
    static SET_UP: AtomicBool = AtomicBool::new(false);
    if !SET_UP.load(Ordering::Relaxed) {
        // `wait-timeout` panics when its first call cannot open a socket pair.
        let _forking = fork_lock();
        if UnixStream::pair().is_ok() {
            _ = child.wait_timeout(Duration::ZERO);
            SET_UP.store(true, Ordering::Relaxed);
        }
    }
    let waited = SET_UP.load(Ordering::Relaxed).then(|| child.wait_timeout(limit).ok()).flatten();
    waited.unwrap_or_else(|| {
        thread::sleep(limit.min(Duration::from_millis(2)));
        child.try_wait().ok().flatten()
    })
}

fn c_string(bytes: Vec<u8>) -> io::Result<CString> {
    CString::new(bytes).map_err(|_| io::Error::other("its command or environment holds a NUL character"))
}

/// A null-terminated array of C strings.
struct CStrings {
    _strings: Vec<CString>,
    pointers: Vec<*const libc::c_char>,
}

// SAFETY: the pointers lead into the strings, which the value owns and never changes.
unsafe impl Send for CStrings {}
// SAFETY: as above.
unsafe impl Sync for CStrings {}

impl CStrings {
    fn new(items: impl Iterator<Item = Vec<u8>>) -> io::Result<Self> {
        let strings = items.map(c_string).collect::<io::Result<Vec<_>>>()?;
        let pointers = strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect();
        Ok(Self { _strings: strings, pointers })
    }

    fn as_ptr(&self) -> *const *const libc::c_char {
        self.pointers.as_ptr()
    }
}
