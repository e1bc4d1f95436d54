//! The options that say where decisions are written.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::base::model::{Decision, Environment};
use crate::run::history::{DecidedCall, Destinations, Recording};
use crate::run::load::Location;
use crate::run::policy::{Choices, Policy};

#[derive(Args)]
pub struct Logging {
    /// Append the decision to this file as a line of JSON [env: HOOKRUN_LOG]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub log: Option<PathBuf>,
    /// Keep the call in your history, for `hookrun log` and `test --replay` [env: HOOKRUN_RECORD=1]
    #[arg(long)]
    pub record: bool,
}

impl Logging {
    pub fn destinations(&self, environment: &Environment, policy: &Policy) -> Destinations {
        let log = self.log.as_deref().or(environment.path("HOOKRUN_LOG"));
        let records =
            self.record || environment.is_switched_on("HOOKRUN_RECORD") || policy.choices.record == Some(true);
        let recording = if records { Recording::on(environment) } else { Recording::Off };
        Destinations { log: log.map(PathBuf::from), recording }
    }

    /// Logs a decision that came from hookrun's own failure, as one of the current folder's project.
    pub fn write_failure(&self, environment: &Environment, call: DecidedCall, decision: &mut Decision) {
        let project = Location::default().project().ok();
        let project = project.as_ref();
        let policy = project.and_then(|project| Policy::read(Choices::default(), project, environment, false).ok());
        self.destinations(environment, &policy.unwrap_or_default()).write(&DecidedCall { project, ..call }, decision);
    }
}
