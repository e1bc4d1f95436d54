//! `hookrun status`.
