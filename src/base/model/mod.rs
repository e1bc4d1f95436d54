//! The words that every other module uses.

mod answer;
mod code;
mod decision;
mod environment;
mod error;
mod event;
mod outcome;
mod platform;
mod project;
mod status;
pub mod text;

pub use answer::*;
pub use code::*;
pub use decision::*;
pub use environment::{Environment, SystemFolder, join_relative};
pub use error::*;
pub use event::*;
pub use outcome::{Captured, Ending, Outcome};
pub use platform::Platform;
pub use project::*;
pub use status::*;

/// The `version` of every JSON document that hookrun prints.
pub const OUTPUT_VERSION: u32 = 1;

/// A duration in output: milliseconds, to one decimal place.
pub fn milliseconds(duration: std::time::Duration) -> f64 {
    (duration.as_secs_f64() * 1e4).round() / 10.0
}

/// A byte range in a config file or a command.
pub type Span = std::ops::Range<usize>;

/// Gives a field-less enum its name in JSON as its text for people too.
macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}
display_as_serialized!(Code, ErrorCode, HookOutcome, Platform, RunCode, Scope, Severity, Status, Verdict);
