//! What hookrun's helper processes need from the system.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

/// A helper has a process group of its own, so that a signal to the caller's group does not reach it.
pub fn detach(command: &mut Command) {
    command.env_clear().process_group(0);
}

pub fn os_string_to_bytes(text: &OsStr) -> Cow<'_, [u8]> {
    text.as_bytes().into()
}

pub fn os_string_from_bytes(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}
