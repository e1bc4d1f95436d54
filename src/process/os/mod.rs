//! All that differs between Unix and Windows. The two folders define the same names, which are listed here.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
use unix as system;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
use windows as system;

use std::time::Duration;

pub use system::child::{Child, is_shortage, wait_for_activity};
pub use system::files::{
    DEFAULT_PATH, FileId, canonicalize, change_stamp, children_holding, copy_owner_and_mode, create_private_folder,
    first_program, has_other_names, is_executable, lock_for_append, make_executable, open_for_append, open_regular,
    open_regular_with_id, rename,
};
pub use system::helpers::{detach, os_string_from_bytes, os_string_to_bytes};
pub use system::signals::{DeferredSignals, is_interrupted, reset_inherited_state};
pub use system::stdio::{BlockingWriter, StdinReader, terminal_width};
pub use system::watchdog::Watchdog;

/// How long to wait before looking again at a process that the system gives no way to wait for. The wait grows with
/// the time for which it has been idle, so that a quick job is seen at once and a slow one costs little.
fn polling_interval(idle_for: Duration) -> Duration {
    Duration::from_micros(200) + idle_for / 8
}
