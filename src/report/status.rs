//! `status` for people.
