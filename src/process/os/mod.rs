//! All that differs between Unix and Windows. The two folders define the same names, which are listed here.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
use unix as system;

#[cfg(windows)]
mod windows;
use std::time::Duration;

pub use system::child::{Child, is_shortage, wait_for_activity};
pub use system::signals::{DeferredSignals, detach, is_interrupted, reset_inherited_state};
pub use system::stdio::{BlockingWriter, StdinReader, terminal_width};
pub use system::watchdog::Watchdog;
#[cfg(windows)]
use windows as system;

/// How long to wait before looking again at a process that the system gives no way to wait for. The wait grows with
/// the time for which it has been idle, so that a quick job is seen at once and a slow one costs little.
fn polling_interval(idle_for: Duration) -> Duration {
    Duration::from_micros(200) + idle_for / 8
}
