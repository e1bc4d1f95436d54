//! hookrun's own standard streams.

use std::io::{self, Read, Write};
use std::os::windows::io::AsRawHandle;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use windows_sys::Win32::System::Console::{CONSOLE_SCREEN_BUFFER_INFO, GetConsoleScreenBufferInfo};

use super::check;

const CHUNK_SIZE: usize = 64 * 1024;

/// A read from stdin cannot be given a time limit, so a thread does the reading.
pub struct StdinReader {
    chunks: Receiver<io::Result<Vec<u8>>>,
}

impl StdinReader {
    /// Reading stops at the first byte past `limit`.
    pub fn new(limit: usize) -> Self {
        let (sender, chunks) = mpsc::channel();
        thread::spawn(move || {
            let mut stdin = io::stdin().take(limit as u64 + 1);
            let mut buffer = vec![0; CHUNK_SIZE];
            loop {
                let chunk = stdin.read(&mut buffer).map(|length| buffer[..length].to_vec());
                let has_more = chunk.as_ref().is_ok_and(|chunk| !chunk.is_empty());
                if sender.send(chunk).is_err() || !has_more {
                    return;
                }
            }
        });
        Self { chunks }
    }

    /// Appends what comes next, and gives its length: 0 at the end. Silence for `longest_wait` is an error.
    pub fn read_more(&mut self, bytes: &mut Vec<u8>, longest_wait: Duration) -> io::Result<usize> {
        let chunk = match self.chunks.recv_timeout(longest_wait) {
            Ok(chunk) => chunk?,
            Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::TimedOut.into()),
            Err(RecvTimeoutError::Disconnected) => Vec::new(),
        };
        bytes.extend_from_slice(&chunk);
        Ok(chunk.len())
    }
}

/// Writes to a stream without buffering. On Windows a stream always blocks when it is full.
pub struct BlockingWriter<F>(pub F);

impl<F: Write> Write for BlockingWriter<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.0.flush()?;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn terminal_width() -> Option<u16> {
    let mut console = CONSOLE_SCREEN_BUFFER_INFO::default();
    // SAFETY: `console` outlives the call, which fails harmlessly for a stream that is not a console.
    check(unsafe { GetConsoleScreenBufferInfo(io::stdout().as_raw_handle(), &mut console) }).ok()?;
    u16::try_from(console.srWindow.Right - console.srWindow.Left + 1).ok()
}
