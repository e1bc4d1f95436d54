use derive_more::{Display, Error};
use schemars::JsonSchema;
use serde::Serialize;

/// hookrun could not do the job. Never an approval.
#[derive(Debug, Display, Error, Serialize, JsonSchema)]
#[display("{message}")]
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
