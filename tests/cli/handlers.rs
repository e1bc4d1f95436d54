//! Handlers that are not commands.
