//! Windows has no signals to defer. However hookrun ends, Ctrl-C included, its job objects close and end the hooks.

use std::io;
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

/// A child inherits every inheritable handle, whatever its own standard streams are. A daemon that inherited hookrun's
/// would keep the caller waiting.
pub fn reset_inherited_state() {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: this only clears a flag, and fails harmlessly for a stream that is absent.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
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
