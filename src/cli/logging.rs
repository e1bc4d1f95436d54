//! The options that say where decisions are written.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::history::Destinations;
use crate::model::Environment;

#[derive(Args)]
pub struct Logging {
    /// Append the decision to this file as a line of JSON [env: HOOKRUN_LOG]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    log: Option<PathBuf>,
}

impl Logging {
    pub fn destinations(&self, environment: &Environment) -> Destinations {
        let log = self.log.as_deref().or(environment.path("HOOKRUN_LOG"));
        Destinations { log: log.map(PathBuf::from) }
    }
}
