//! What hookrun's helper processes need from the system.

use std::os::unix::process::CommandExt;
use std::process::Command;

/// A helper has a process group of its own, so that a signal to the caller's group does not reach it.
pub fn detach(command: &mut Command) {
    command.env_clear().process_group(0);
}
