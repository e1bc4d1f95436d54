//! Registers hookrun with a host.

pub mod settings;
