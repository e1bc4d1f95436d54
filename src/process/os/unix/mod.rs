//! Linux and macOS.

pub mod child;
mod process_table;
pub mod signals;
mod spawn;
pub mod stdio;
mod tree;
pub mod watchdog;
