//! hookrun's own standard streams, which the caller may leave non-blocking or never close.

use std::io;
use std::time::{Duration, Instant};

use super::os::StdinReader;
pub use super::os::{BlockingWriter, terminal_width};
use super::runner::within_deadline;

/// A caller that is silent for this long with the pipe still open has forgotten to close it.
pub const STDIN_PATIENCE: Duration = Duration::from_secs(10);

/// Room for nearly every payload.
const FIRST_CAPACITY: usize = 16 * 1024;

/// Reads stdin to its end, or until it has more than `limit` bytes.
pub fn read_stdin(limit: usize, deadline: Option<Instant>) -> io::Result<Vec<u8>> {
    let mut stdin = StdinReader::new(limit);
    let mut bytes = Vec::with_capacity(FIRST_CAPACITY);
    while bytes.len() <= limit {
        if stdin.read_more(&mut bytes, within_deadline(STDIN_PATIENCE, deadline))? == 0 {
            break;
        }
    }
    Ok(bytes)
}
