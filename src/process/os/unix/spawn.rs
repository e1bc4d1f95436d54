//! Starts a process.
//!
//! `std::process::Command` will not do. A hook must become a subreaper and leave the terminal before its program
//! starts, and for that `Command` copies the whole of hookrun with `fork`. It also hands a file that it cannot execute
//! to `/bin/sh`, whatever the hook's shell is.

use std::ffi::{CString, OsStr, c_char, c_int};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use rustix::process::{Pid, WaitOptions, waitpid};

use super::signals::IGNORED_SIGNALS;
use crate::process::exec::Exec;

/// All that the new process needs. It is made beforehand, because that process must not allocate.
struct ChildSetup {
    path: CString,
    argv: CStringArray,
    variables: CStringArray,
    cwd: CString,
    streams: [c_int; 3],
    /// The new process writes `errno` here if it fails. A successful `execve` closes it.
    error_pipe: c_int,
}

/// Starts the program in a process group of its own, with `streams` as its stdin, stdout and stderr.
pub fn spawn(exec: &Exec, streams: [OwnedFd; 3]) -> io::Result<Pid> {
    let mut argv = CStringArray::default();
    for argument in &exec.argv {
        argv.push(&[argument])?;
    }
    let mut variables = CStringArray::default();
    for (name, value) in exec.environment.iter() {
        variables.push(&[name, OsStr::new("="), value])?;
    }
    let (mut error_reader, error_writer) = io::pipe()?;
    let setup = ChildSetup {
        path: c_string(&exec.path)?,
        argv: argv.finish(),
        variables: variables.finish(),
        cwd: c_string(&exec.cwd)?,
        streams: streams.each_ref().map(AsRawFd::as_raw_fd),
        error_pipe: error_writer.as_raw_fd(),
    };
    let id = create_process(&setup);
    if id < 0 {
        return Err(io::Error::last_os_error());
    }
    let pid = Pid::from_raw(id).ok_or(io::ErrorKind::Other)?;

    drop(error_writer);
    let mut errno = [0; size_of::<c_int>()];
    if error_reader.read_exact(&mut errno).is_ok() {
        _ = waitpid(Some(pid), WaitOptions::empty());
        return Err(io::Error::from_raw_os_error(c_int::from_ne_bytes(errno)));
    }
    Ok(pid)
}

/// As in `posix_spawn`, the new process borrows hookrun's memory until its `execve`, and this thread waits meanwhile.
#[cfg(target_os = "linux")]
fn create_process(setup: &ChildSetup) -> c_int {
    extern "C" fn entry(setup: *mut std::ffi::c_void) -> c_int {
        // SAFETY: this is the reference that is passed to `clone` below, whose owner is waiting.
        become_the_program(unsafe { &*setup.cast() })
    }

    // A stack must be aligned to 16 bytes, as `u128` is. It grows downward from its end.
    let mut stack = [std::mem::MaybeUninit::<u128>::uninit(); 1024];
    let stack_end = stack.as_mut_ptr_range().end;
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the new process has a stack of its own, and only reads `setup` and makes system calls.
    unsafe { libc::clone(entry, stack_end.cast(), flags, ptr::from_ref(setup).cast_mut().cast()) }
}

#[cfg(not(target_os = "linux"))]
fn create_process(setup: &ChildSetup) -> c_int {
    // SAFETY: the new process only reads `setup` and makes system calls.
    match unsafe { libc::fork() } {
        0 => become_the_program(setup),
        id => id,
    }
}

/// Runs in the new process.
fn become_the_program(setup: &ChildSetup) -> ! {
    // SAFETY: system calls on open descriptors, and on strings and arrays that end as C requires.
    unsafe {
        libc::setpgid(0, 0);
        for signal in IGNORED_SIGNALS {
            libc::signal(signal, libc::SIG_DFL);
        }
        // The flag survives `execve`, so the hook adopts its own orphans and they stay in its tree.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);

        // A background group that reads the terminal is stopped until its timeout. With no terminal, the read fails at
        // once. `setsid` would do too, but it makes hooks slow to start on a busy machine.
        let terminal = libc::open(c"/dev/tty".as_ptr(), libc::O_RDONLY | libc::O_NONBLOCK | libc::O_CLOEXEC);
        if terminal >= 0 {
            libc::ioctl(terminal, libc::TIOCNOTTY as _);
        }

        let [stdin, stdout, stderr] = setup.streams;
        let is_connected = libc::dup2(stdin, 0) >= 0 && libc::dup2(stdout, 1) >= 0 && libc::dup2(stderr, 2) >= 0;
        if is_connected && libc::chdir(setup.cwd.as_ptr()) == 0 {
            libc::execve(setup.path.as_ptr(), setup.argv.pointers.as_ptr(), setup.variables.pointers.as_ptr());
        }
        let errno = io::Error::last_os_error().raw_os_error().unwrap_or(libc::EINVAL).to_ne_bytes();
        libc::write(setup.error_pipe, errno.as_ptr().cast(), errno.len());
        libc::_exit(127)
    }
}

fn c_string(text: &OsStr) -> io::Result<CString> {
    CString::new(text.as_bytes()).map_err(|_| holds_nul())
}

fn holds_nul() -> io::Error {
    io::Error::other("its command or environment has a NUL character")
}

/// An array of C strings that ends in a null pointer.
#[derive(Default)]
struct CStringArray {
    /// The strings, each followed by a NUL.
    bytes: Vec<u8>,
    /// Empty until `finish`, since `bytes` moves as it grows.
    pointers: Vec<*const c_char>,
}

impl CStringArray {
    /// Adds one string, made of these parts.
    fn push(&mut self, parts: &[&OsStr]) -> io::Result<()> {
        for part in parts {
            if part.as_bytes().contains(&0) {
                return Err(holds_nul());
            }
            self.bytes.extend_from_slice(part.as_bytes());
        }
        self.bytes.push(0);
        Ok(())
    }

    fn finish(mut self) -> Self {
        self.pointers = self.bytes.split_inclusive(|&byte| byte == 0).map(|string| string.as_ptr().cast()).collect();
        self.pointers.push(ptr::null());
        self
    }
}
