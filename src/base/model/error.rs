use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// hookrun could not do the job. Never an approval.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
}

/// What is printed with exit 1.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    pub version: u32,
    pub error: Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCode {
    Payload,
    Event,
    Config,
    Depth,
    Tool,
    Io,
}

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
