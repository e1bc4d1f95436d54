//! The cap on what a job prints.

use crate::base::model::Captured;

/// Collects a job's two output streams.
pub struct Output {
    pub stdout: CappedBuffer,
    pub stderr: CappedBuffer,
}

impl Output {
    pub fn new(cap: usize) -> Self {
        Self { stdout: CappedBuffer::new(cap), stderr: CappedBuffer::new(cap) }
    }
}

pub struct CappedBuffer {
    pub captured: Captured,
    cap: usize,
    /// Some process can still write to the stream.
    pub is_open: bool,
}

impl CappedBuffer {
    fn new(cap: usize) -> Self {
        Self { captured: Captured::default(), cap, is_open: true }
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
        let mut buffer = CappedBuffer::new(4);
        buffer.push(b"ab");
        buffer.push(b"cd");
        assert!(!buffer.captured.truncated);
        buffer.push(b"e");
        assert!(buffer.captured.truncated);
        assert_eq!(buffer.captured.bytes, b"abcd");
    }
}
