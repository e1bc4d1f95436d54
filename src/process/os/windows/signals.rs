//! Windows has no signals to defer. However hookrun ends, Ctrl-C included, its job objects close and end the hooks.

use std::io;
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::Command;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

/// Handles are numbered in fours from 4, and an inherited one keeps the number that it had in the caller.
const HIGHEST_HANDLE_TO_CHECK: usize = 8192;

/// A child inherits every inheritable handle, whatever its own standard streams are. A daemon that inherited hookrun's
/// would keep the caller waiting.
pub fn reset_inherited_state() {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: this only clears a flag, and fails harmlessly for a stream that is absent.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// A helper has no share in the caller's console, so that Ctrl-C does not reach it, and none of the caller's handles.
pub fn detach(command: &mut Command) {
    // Windows cannot list a process's handles, and the caller may have passed on more than the standard three.
    for handle in (4..=HIGHEST_HANDLE_TO_CHECK).step_by(4) {
        // SAFETY: this only clears a flag, and fails harmlessly for a number that is not in use.
        unsafe { SetHandleInformation(handle as RawHandle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
}

pub fn is_interrupted() -> bool {
    false
}

pub struct DeferredSignals;

impl DeferredSignals {
    pub fn begin() -> Self {
        Self
    }
}
