//! hookrun's own standard streams, which the caller may leave non-blocking or never close.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, read, write};

/// A caller that is silent for this long with the pipe still open has forgotten to close it.
pub const STDIN_PATIENCE: Duration = Duration::from_secs(10);

const SMALL: usize = 16 * 1024;

/// Reads stdin to its end, or until it has more than `limit` bytes.
pub fn read_stdin(limit: usize, deadline: Option<Instant>) -> io::Result<Vec<u8>> {
    let stdin = io::stdin();
    let mut bytes = Vec::with_capacity(SMALL);
    while bytes.len() <= limit {
        if bytes.len() == bytes.capacity() {
            make_room(&mut bytes, limit);
        }
        let left =
            deadline.map_or(STDIN_PATIENCE, |end| STDIN_PATIENCE.min(end.saturating_duration_since(Instant::now())));
        if poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Timespec::try_from(left).ok().as_ref()) == Ok(0) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        match read(&stdin, spare_capacity(&mut bytes)) {
            Ok(0) => break,
            Ok(_) | Err(Errno::INTR | Errno::AGAIN) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(bytes)
}

/// Reserves the whole limit at once: pages cost nothing until they are written, and growing would copy.
fn make_room(bytes: &mut Vec<u8>, limit: usize) {
    if bytes.try_reserve_exact(limit + 1 - bytes.len()).is_err() {
        bytes.reserve(bytes.len());
    }
    #[cfg(target_os = "linux")]
    prefer_huge_pages(bytes);
}

/// Faulting a large payload in, 4 KiB at a time, takes longer than reading it. The first 2 MiB stay small.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(bytes: &mut Vec<u8>) {
    const HUGE: usize = 2 << 20;
    let skipped = HUGE + bytes.as_ptr().align_offset(HUGE);
    if let Some(length) = bytes.capacity().checked_sub(skipped) {
        // SAFETY: the range is inside the buffer, and the advice changes no contents.
        unsafe { libc::madvise(bytes.as_mut_ptr().add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

/// Writes to a descriptor without buffering, and waits when a non-blocking one is full.
pub struct BlockingWriter<F>(pub F);

impl<F: AsFd> Write for BlockingWriter<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match write(&self.0, bytes) {
                Err(Errno::AGAIN) => drop(poll(&mut [PollFd::new(&self.0, PollFlags::OUT)], None)),
                written => return Ok(written?),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn terminal_width() -> Option<u16> {
    rustix::termios::tcgetwinsize(io::stdout()).ok().map(|size| size.ws_col).filter(|width| *width > 0)
}
