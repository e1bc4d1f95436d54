//! How the registration that `--host` assumes differs from the real one.

use crate::command::status::check::Gap;
use crate::contract::host::Host;

pub struct AssumedRegistration {
    pub host: &'static Host,
    /// Why the host, started in this folder, would not reach some hooks at all.
    pub gaps: Vec<Gap>,
    /// The flags, each with its value, that the registration has and this run lacks.
    pub flags_only_there: Vec<String>,
    /// The flags that make this run stricter than the registration.
    pub flags_only_here: Vec<String>,
}

impl AssumedRegistration {
    pub fn new(host: &'static Host) -> Self {
        Self { host, gaps: Vec::new(), flags_only_there: Vec::new(), flags_only_here: Vec::new() }
    }
}
