//! What every other module builds on. Nothing here knows what a hook is.

pub mod document;
pub mod files;
pub mod git;
pub mod json;
pub mod model;
pub mod secrets;
