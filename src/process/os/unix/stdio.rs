//! hookrun's own standard streams.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, read, write};

pub struct StdinReader {
    /// Reading stops at the first byte past this many.
    limit: usize,
}

impl StdinReader {
    pub fn new(limit: usize) -> Self {
        Self { limit }
    }

    /// Appends what comes next, and gives its length: 0 at the end. Silence for `longest_wait` is an error.
    pub fn read_more(&mut self, bytes: &mut Vec<u8>, longest_wait: Duration) -> io::Result<usize> {
        if bytes.len() == bytes.capacity() {
            self.make_room(bytes);
        }
        let stdin = io::stdin();
        let timeout = Timespec::try_from(longest_wait).ok();
        loop {
            if poll(&mut [PollFd::new(&stdin, PollFlags::IN)], timeout.as_ref()) == Ok(0) {
                return Err(io::ErrorKind::TimedOut.into());
            }
            match read(&stdin, spare_capacity(bytes)) {
                Err(Errno::INTR | Errno::AGAIN) => {}
                result => return Ok(result?),
            }
        }
    }

    /// Reserves the whole limit at once: pages cost nothing until they are written, and growing would copy.
    fn make_room(&self, bytes: &mut Vec<u8>) {
        if bytes.try_reserve_exact(self.limit + 1 - bytes.len()).is_err() {
            bytes.reserve(bytes.len());
        }
        #[cfg(target_os = "linux")]
        prefer_huge_pages(bytes);
    }
}

/// Faulting a large payload in, 4 KiB at a time, takes longer than reading it. The first 2 MiB stay small pages.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(bytes: &mut Vec<u8>) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = HUGE_PAGE + bytes.as_ptr().align_offset(HUGE_PAGE);
    if let Some(length) = bytes.capacity().checked_sub(skipped) {
        // SAFETY: the range is inside the buffer, and the advice changes no contents.
        unsafe { libc::madvise(bytes.as_mut_ptr().add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

/// Writes to a stream without buffering, and waits when a non-blocking one is full.
pub struct BlockingWriter<F>(pub F);

impl<F: AsFd> Write for BlockingWriter<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match write(&self.0, bytes) {
                Err(Errno::AGAIN) => _ = poll(&mut [PollFd::new(&self.0, PollFlags::OUT)], None),
                result => return Ok(result?),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn terminal_width() -> Option<u16> {
    let columns = rustix::termios::tcgetwinsize(io::stdout()).ok()?.ws_col;
    if columns > 0 { Some(columns) } else { None }
}
