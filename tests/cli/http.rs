//! Requests that `http` handlers send.
