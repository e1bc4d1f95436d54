//! Second copies of hookrun, each started with a hidden first argument that names its role.
//!
//! | Role | Work |
//! |---|---|
//! | `__supervise` | Runs a call's async jobs, and outlives the call |
//! | `__adopt` | Takes over a running job that asked not to be waited for |
//! | `__watch` | Kills the running jobs if hookrun is killed outright; see `os::Watchdog` |
//! | `__http` | Makes one HTTP request; see `process::http` |

mod adoption;
mod outcome_file;
mod supervisor;

use std::ffi::OsString;
use std::io;
use std::process::{Command, Stdio};

pub use adoption::hand_over;
pub use outcome_file::read_outcome;
pub use supervisor::Supervisor;

use super::{Linger, Reading, Streams, http, os};
use crate::base::model::Environment;

pub const WATCHDOG_ROLE: &str = "__watch";

/// Does a helper's work if `arguments`, which follow the program's name, ask for it.
pub fn serve_helper(arguments: &[OsString], environment: &Environment) -> bool {
    let [role] = arguments else { return false };
    // A helper that cannot read its instructions has nobody left to tell.
    match role.to_str() {
        Some(supervisor::ROLE) => supervisor::serve(),
        Some(adoption::ROLE) => _ = adoption::serve(),
        Some(WATCHDOG_ROLE) => os::Watchdog::serve(),
        Some(http::ROLE) => std::process::exit(http::serve(environment)),
        _ => return false,
    }
    true
}

/// A helper that can outlive hookrun. It holds none of the caller's pipes, and reads its instructions on stdin,
/// as lines of JSON. A path is an `OsString` there, as in `Exec`.
pub fn detached_command(role: &str) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(role).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    os::detach(&mut command);
    Ok(command)
}

/// An async job is watched until all that it started has closed its output, so that its timeout covers those too.
fn async_streams(cap: usize) -> Streams {
    Streams { cap, linger: Linger::UntilTimeout, stdout: Reading::Always }
}
