//! What several commands use: their common options, and the way that they print.

pub mod hook_address;
pub mod logging;
pub mod options;
pub mod output;
pub mod page;
