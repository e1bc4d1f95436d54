//! The entry point. On Unix it is C's `main`: Rust's own reads `/proc/self/maps` to guard the stack, which takes 5% of
//! a call. Windows keeps Rust's, because C's arguments lose every character outside the code page.
#![cfg_attr(unix, no_main)]

#[cfg(unix)]
#[unsafe(no_mangle)]
extern "C" fn main(count: std::ffi::c_int, pointers: *const *const std::ffi::c_char) -> std::ffi::c_int {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    let mut arguments = Vec::new();
    for index in 0..count as usize {
        // SAFETY: the C runtime passes `count` strings, which live as long as the process.
        let argument = unsafe { CStr::from_ptr(*pointers.add(index)) };
        arguments.push(OsStr::from_bytes(argument.to_bytes()).to_owned());
    }
    hookrun::main(arguments)
}

#[cfg(windows)]
fn main() {
    std::process::exit(hookrun::main(std::env::args_os().collect()));
}
