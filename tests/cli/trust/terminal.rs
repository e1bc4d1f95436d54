//! Runs hookrun in a terminal of 80 columns.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::ptr::null_mut;

use crate::support::*;

/// Gives what the terminal showed, and the exit code. The output must be short enough for the terminal's buffer.
pub fn in_terminal(world: &World, arguments: &str, typed: &str) -> (String, Option<i32>) {
    let (mut screen, mut device) = (0, 0);
    let mut size = libc::winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the pointers are valid for the call, and on success both descriptors are new and are owned here.
    let (mut screen, device) = unsafe {
        assert_eq!(libc::openpty(&raw mut screen, &raw mut device, null_mut(), null_mut(), &raw mut size), 0);
        (File::from_raw_fd(screen), OwnedFd::from_raw_fd(device))
    };
    screen.write_all(typed.as_bytes()).unwrap();
    let mut starter = world.hookrun(arguments).env("NO_COLOR", "1");
    starter.command.stdin(device.try_clone().unwrap()).stdout(device.try_clone().unwrap());
    let code = starter.run().code;

    // Children of other tests may inherit the device, so a mark ends the output, and not its closing.
    let mut device = File::from(device);
    device.write_all(b"\0").unwrap();
    let shown: Vec<u8> =
        std::io::BufReader::new(screen).bytes().map(Result::unwrap).take_while(|byte| *byte != 0).collect();
    (String::from_utf8(shown).unwrap().replace('\r', ""), code)
}
