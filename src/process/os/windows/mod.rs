//! Windows.

pub mod child;
pub mod files;
pub mod helpers;
mod job_object;
pub mod signals;
pub mod stdio;
pub mod watchdog;

use std::io;

/// The result of a system call that returns 0 when it fails.
fn check(returned: i32) -> io::Result<()> {
    if returned == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
