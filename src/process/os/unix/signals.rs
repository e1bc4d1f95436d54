//! Signals and descriptors: undoes what the caller left, and dies of TERM, INT or HUP only after the hooks have.

use std::ffi::c_int;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicUsize};
use std::{mem, ptr};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

const FATAL_SIGNALS: [c_int; 3] = [libc::SIGTERM, libc::SIGINT, libc::SIGHUP];

/// hookrun ignores these, so that a write fails with an error that it can report: to a hook that does not read its
/// stdin, or to a log past the file size limit. Each hook gets the default back.
pub const IGNORED_SIGNALS: [c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];

/// Enough for the most hooks that run at once.
const WANTED_DESCRIPTORS: u64 = 256;

/// The fatal signal that has arrived, or 0.
static PENDING_SIGNAL: AtomicI32 = AtomicI32::new(0);
/// How many `DeferredSignals` exist.
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);

/// Puts signals and standard streams into a known state. Call it first, before any thread starts.
///
/// Exit codes are lost when SIGCHLD was left ignored, and a hook that inherited an ignored or blocked TERM would have
/// no use for its grace period.
pub fn reset_inherited_state() {
    // SAFETY: a zeroed set is valid for `sigemptyset`, the path is a C string, and no handler is installed yet.
    unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        for signal in FATAL_SIGNALS {
            libc::signal(signal, libc::SIG_DFL);
        }
        for signal in IGNORED_SIGNALS {
            libc::signal(signal, libc::SIG_IGN);
        }
        let mut no_signals = mem::zeroed();
        libc::sigemptyset(&mut no_signals);
        libc::pthread_sigmask(libc::SIG_SETMASK, &no_signals, ptr::null_mut());

        // The number of a standard stream that was left closed would go to the next file or pipe.
        for stream in 0..3 {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }
    raise_descriptor_limit();
}

fn raise_descriptor_limit() {
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < WANTED_DESCRIPTORS) {
        let allowed = WANTED_DESCRIPTORS.min(limit.maximum.unwrap_or(u64::MAX));
        _ = setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), ..limit });
    }
}

/// A helper has a process group of its own, so that a signal to the caller's group does not reach it.
pub fn detach(command: &mut Command) {
    command.env_clear().process_group(0);
}

/// Whether a fatal signal has arrived and is being deferred.
pub fn is_interrupted() -> bool {
    PENDING_SIGNAL.load(SeqCst) != 0
}

/// While one of these exists, a fatal signal is only noted, so that there is time to kill the hooks. It takes effect
/// when the last one is dropped.
pub struct DeferredSignals;

impl DeferredSignals {
    /// Call it before starting any child.
    pub fn begin() -> Self {
        static BEFORE_THE_FIRST_CHILD: Once = Once::new();
        BEFORE_THE_FIRST_CHILD.call_once(|| {
            keep_descriptors_from_children();
            for signal in FATAL_SIGNALS {
                // SAFETY: the handler uses only atomics, `signal` and `raise`, which are safe in a handler.
                unsafe { libc::signal(signal, note_signal as extern "C" fn(c_int) as libc::sighandler_t) };
            }
        });
        DEFERRALS.fetch_add(1, SeqCst);
        Self
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, SeqCst);
        die_unless_deferred();
    }
}

extern "C" fn note_signal(signal: c_int) {
    PENDING_SIGNAL.store(signal, SeqCst);
    die_unless_deferred();
}

fn die_unless_deferred() {
    let signal = PENDING_SIGNAL.load(SeqCst);
    if signal == 0 || DEFERRALS.load(SeqCst) > 0 {
        return;
    }
    // SAFETY: plain system calls; the set is initialised by `sigemptyset`.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        // A signal is blocked while its own handler runs.
        let mut no_signals = mem::zeroed();
        libc::sigemptyset(&mut no_signals);
        libc::pthread_sigmask(libc::SIG_SETMASK, &no_signals, ptr::null_mut());
        libc::raise(signal);
        // The first process of a container is immune to its own signals, and must not go on to approve the call.
        libc::_exit(128 + signal);
    }
}

/// A daemon or an async hook that inherited one of the caller's other pipes would keep the caller waiting.
fn keep_descriptors_from_children() {
    // SAFETY: this only sets the close-on-exec flag.
    #[cfg(target_os = "linux")]
    if unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC) } == 0 {
        return;
    }
    let Ok(entries) = std::fs::read_dir("/dev/fd") else { return };
    for entry in entries.flatten() {
        if let Ok(descriptor @ 3..) = entry.file_name().to_string_lossy().parse::<c_int>() {
            // SAFETY: as above; a descriptor that has closed meanwhile gives a harmless error.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
}
