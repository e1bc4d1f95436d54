//! One of a job's output streams, and the cap on what is kept of it.

use std::fs::File;
use std::io;
use std::process::Stdio;

use crate::base::model::Captured;

pub struct OutputStream {
    /// The reading end, for as long as some process can still write to the stream.
    pub pipe: Option<File>,
    pub captured: Captured,
    cap: usize,
}

impl OutputStream {
    pub fn new(pipe: impl Into<File>, cap: usize) -> Self {
        Self { pipe: Some(pipe.into()), captured: Captured::default(), cap }
    }

    pub fn is_open(&self) -> bool {
        self.pipe.is_some()
    }

    /// A copy of the reading end, for a helper that is to adopt the process.
    pub fn share(&self) -> io::Result<Stdio> {
        self.pipe.as_ref().map_or(Ok(Stdio::null()), |pipe| pipe.try_clone().map(Stdio::from))
    }

    /// Keeps as much as there is room for.
    pub fn push(&mut self, bytes: &[u8]) {
        let room = self.cap - self.captured.bytes.len();
        if bytes.len() > room {
            self.captured.truncated = true;
        }
        self.captured.bytes.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_byte_past_the_cap_truncates() {
        let mut buffer = OutputStream::new(tempfile::tempfile().unwrap(), 4);
        buffer.push(b"ab");
        buffer.push(b"cd");
        assert!(!buffer.captured.truncated);
        buffer.push(b"e");
        assert!(buffer.captured.truncated);
        assert_eq!(buffer.captured.bytes, b"abcd");
    }
}
