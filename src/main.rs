//! The C entry point. Rust's own reads `/proc/self/maps` to guard the stack, which is 5% of a call.
#![no_main]

use std::ffi::{CStr, c_char, c_int};

#[unsafe(no_mangle)]
extern "C" fn main(count: c_int, arguments: *const *const c_char) -> c_int {
    // SAFETY: the C runtime passes `count` strings, which live as long as the process.
    hookrun::main((0..count as usize).map(|index| unsafe { CStr::from_ptr(*arguments.add(index)) }))
}
