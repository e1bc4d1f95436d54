//! Instructions for a helper, as fields that each start with their length. JSON would not do, because a path or a
//! variable need not be text. Both ends are the same program, so the format has no version.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::process::os;

#[derive(Default)]
pub struct Message(Vec<u8>);

impl Message {
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn number(&mut self, number: u64) {
        self.0.extend(number.to_le_bytes());
    }

    pub fn flag(&mut self, flag: bool) {
        self.number(flag.into());
    }

    pub fn duration(&mut self, duration: Duration) {
        self.number(duration.as_micros().try_into().unwrap_or(u64::MAX));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.extend(bytes);
    }

    pub fn os_string(&mut self, text: impl AsRef<OsStr>) {
        self.bytes(&os::os_string_to_bytes(text.as_ref()));
    }

    pub fn optional_path(&mut self, path: Option<&Path>) {
        self.os_string(path.unwrap_or(Path::new("")));
    }
}

/// Reads the fields of a `Message` in the order in which they were added.
pub struct MessageReader<R>(pub R);

impl<R: Read> MessageReader<R> {
    pub fn number(&mut self) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.0.read_exact(&mut bytes)?;
        Ok(u64::from_le_bytes(bytes))
    }

    pub fn flag(&mut self) -> io::Result<bool> {
        Ok(self.number()? != 0)
    }

    pub fn duration(&mut self) -> io::Result<Duration> {
        self.number().map(Duration::from_micros)
    }

    pub fn bytes(&mut self) -> io::Result<Vec<u8>> {
        let length = self.number()?;
        let mut bytes = Vec::new();
        self.0.by_ref().take(length).read_to_end(&mut bytes)?;
        if (bytes.len() as u64) < length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(bytes)
    }

    pub fn os_string(&mut self) -> io::Result<OsString> {
        self.bytes().map(os::os_string_from_bytes)
    }

    pub fn optional_path(&mut self) -> io::Result<Option<PathBuf>> {
        let path = self.os_string()?;
        Ok(if path.is_empty() { None } else { Some(path.into()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_come_back_as_they_were_sent() {
        let mut message = Message::default();
        message.os_string("pé\0\n");
        message.optional_path(None);
        message.duration(Duration::from_millis(1500));

        let mut reader = MessageReader(message.as_bytes());
        assert_eq!(reader.os_string().unwrap(), "pé\0\n");
        assert_eq!(reader.optional_path().unwrap(), None);
        assert_eq!(reader.duration().unwrap(), Duration::from_millis(1500));
    }

    #[test]
    fn a_field_that_was_cut_short_is_an_error() {
        let mut message = Message::default();
        message.bytes(b"rm -rf /tmp/scratch");
        assert!(MessageReader(&message.as_bytes()[..16]).bytes().is_err());
    }
}
