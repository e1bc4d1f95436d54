//! Profiles, sessions and permission rules.
