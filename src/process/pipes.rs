//! A child's three pipes, driven from one `poll` so that none of them can block the others or the deadline.

use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, read, write};

use super::{Job, Reading, Streams};
use crate::model::Captured;

const CHUNK: usize = 64 * 1024;

pub struct Pipes<'a> {
    stdin: Option<OwnedFd>,
    unwritten: VecDeque<&'a [u8]>,
    outputs: [Output; 2],
    streams: Streams,
}

struct Output {
    pipe: Option<OwnedFd>,
    captured: Captured,
}

impl<'a> Pipes<'a> {
    pub fn take(child: &mut Child, job: &'a Job) -> Self {
        let unwritten: VecDeque<_> = job.stdin.pieces().map(str::as_bytes).filter(|piece| !piece.is_empty()).collect();
        let stdin = child.stdin.take().map(OwnedFd::from).filter(|pipe| ioctl_fionbio(pipe, true).is_ok());
        #[cfg(target_os = "linux")]
        if let Some(pipe) = stdin.as_ref().filter(|_| unwritten.iter().any(|piece| piece.len() > CHUNK)) {
            // Fewer turns for a large payload; the usual size works too.
            _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
        }
        let outputs = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
        let outputs = outputs.map(|pipe| Output { pipe, captured: Captured::default() });
        let mut pipes = Self { stdin, unwritten, outputs, streams: job.streams };
        pipes.feed();
        pipes
    }

    pub fn is_open(&self) -> bool {
        self.stdin.is_some() || self.outputs.iter().any(|output| output.pipe.is_some())
    }

    pub fn has_open_output(&self) -> bool {
        let [stdout, stderr] = &self.outputs;
        stderr.pipe.is_some() || (stdout.pipe.is_some() && !matches!(self.streams.stdout, Reading::Never))
    }

    /// Whether the child has all of its input, and has asked not to be waited for.
    pub fn asks_for_release(&self) -> bool {
        let stdout = &self.outputs[0].captured.bytes;
        self.stdin.is_none() && matches!(self.streams.stdout, Reading::DetachWhen(asks) if asks(stdout))
    }

    /// Copies of the reading ends of stdout and stderr, for another process to drain.
    pub fn share_outputs(&self) -> [Stdio; 2] {
        let copy = |output: &Output| output.pipe.as_ref()?.try_clone().ok();
        self.outputs.each_ref().map(|output| copy(output).map_or_else(Stdio::null, Stdio::from))
    }

    /// The inodes of the output pipes that something still holds open.
    pub fn output_ids(&self) -> Vec<u64> {
        self.outputs.iter().filter_map(|output| Some(rustix::fs::fstat(output.pipe.as_ref()?).ok()?.st_ino)).collect()
    }

    /// Waits at most `pause` for any pipe, and moves what is ready.
    pub fn pump(&mut self, pause: Duration) {
        let [stdout, stderr] = &self.outputs;
        let wanted = [(&self.stdin, PollFlags::OUT), (&stdout.pipe, PollFlags::IN), (&stderr.pipe, PollFlags::IN)];
        let mut polled: Vec<_> =
            wanted.iter().filter_map(|(pipe, flags)| Some(PollFd::new(pipe.as_ref()?, *flags))).collect();
        if poll(&mut polled, Timespec::try_from(pause).ok().as_ref()).is_err() {
            return;
        }
        let mut events = polled.iter().map(PollFd::revents);
        let ready = wanted.map(|(pipe, _)| pipe.is_some() && events.next().is_some_and(|events| !events.is_empty()));
        if ready[0] {
            self.feed();
        }
        for (output, _) in self.outputs.iter_mut().zip(&ready[1..]).filter(|(_, ready)| **ready) {
            output.read_once(self.streams.cap);
        }
    }

    pub fn finish(mut self) -> (Captured, Captured) {
        if self.outputs[0].pipe.is_some() {
            // Two reads take all that a pipe holds.
            (0..2).for_each(|_| self.pump(Duration::ZERO));
        }
        self.outputs.map(|output| output.captured).into()
    }

    fn feed(&mut self) {
        while let (Some(pipe), Some(piece)) = (&self.stdin, self.unwritten.front_mut()) {
            match write(pipe, piece) {
                Ok(written) if written < piece.len() => return *piece = &piece[written..],
                Ok(_) => drop(self.unwritten.pop_front()),
                Err(Errno::AGAIN | Errno::INTR) => return,
                // A hook need not read its input.
                Err(_) => break,
            }
        }
        self.stdin = None;
    }
}

impl Output {
    fn read_once(&mut self, cap: usize) {
        let (Some(pipe), bytes) = (&self.pipe, &mut self.captured.bytes) else { return };
        bytes.reserve(if bytes.is_empty() { 1024 } else { CHUNK });
        match read(pipe, spare_capacity(bytes)) {
            Ok(1..) | Err(Errno::INTR | Errno::AGAIN) => {}
            Ok(0) | Err(_) => self.pipe = None,
        }
        self.captured.truncated |= bytes.len() > cap;
        bytes.truncate(cap);
    }
}
