//! Signals and descriptors: undoes what the caller left, and dies of TERM, INT or HUP only after the hooks have.

use std::sync::Once;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::{mem, ptr};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::low_level::{emulate_default_handler, register};

/// Enough for the most hooks that run at once.
const WANTED_DESCRIPTORS: u64 = 256;

static PENDING: AtomicI32 = AtomicI32::new(0);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Puts signals back to their defaults and lifts a low descriptor limit. Call it first, before any thread starts.
///
/// `wait-timeout` crashes when SIGCHLD was left ignored and waits out its whole limit when it was left blocked, and
/// a hook that inherited an ignored or blocked TERM would have no use for its grace period.
pub fn reset_inherited_state() {
    // SAFETY: a zeroed set is valid for `sigemptyset`, the path is a C string, and no handler is installed yet.
    unsafe {
        for signal in [libc::SIGCHLD, SIGTERM, SIGINT, SIGHUP] {
            libc::signal(signal, libc::SIG_DFL);
        }
        // A hook that does not read its stdin must not take hookrun with it. Children get the default back.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        // A standard stream that was left closed would be reused for the next file or pipe.
        for _ in (0..3).filter(|stream| libc::fcntl(*stream, libc::F_GETFD) == -1) {
            libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        }
        let mut none = mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &none, ptr::null_mut());
    }
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < WANTED_DESCRIPTORS) {
        let current = Some(limit.maximum.map_or(WANTED_DESCRIPTORS, |most| most.min(WANTED_DESCRIPTORS)));
        _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
}

pub(super) fn is_pending() -> bool {
    PENDING.load(SeqCst) != 0
}

/// While one of these lives, a fatal signal waits for the hooks' trees to be killed.
pub(super) struct Running;

impl Running {
    pub fn begin() -> Self {
        static FIRST_CHILD: Once = Once::new();
        FIRST_CHILD.call_once(|| {
            keep_descriptors_from_children();
            for signal in [SIGTERM, SIGINT, SIGHUP] {
                // SAFETY: the action touches only atomics and `emulate_default_handler`, which is signal-safe.
                _ = unsafe {
                    register(signal, move || {
                        PENDING.store(signal, SeqCst);
                        die_if_idle();
                    })
                };
            }
        });
        RUNNING.fetch_add(1, SeqCst);
        Self
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
        die_if_idle();
    }
}

fn die_if_idle() {
    if is_pending() && RUNNING.load(SeqCst) == 0 {
        _ = emulate_default_handler(PENDING.load(SeqCst));
    }
}

/// A daemon or an async hook that inherited one of the caller's other pipes would keep the caller waiting.
fn keep_descriptors_from_children() {
    // SAFETY: this only sets the close-on-exec flag.
    #[cfg(target_os = "linux")]
    if unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC) } == 0 {
        return;
    }
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    for descriptor in open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(|&fd: &i32| fd > 2) {
        // SAFETY: as above; a descriptor that has closed meanwhile gives a harmless error.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}
