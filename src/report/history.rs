//! `log` for people.
