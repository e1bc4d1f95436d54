//! Calls that a guard must be shown as they will really run.
