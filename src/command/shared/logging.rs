//! The options that say where decisions are written.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::base::model::{Decision, Environment};
use crate::run::history::{DecidedCall, Destinations, Recording};
use crate::run::load::Location;
use crate::run::policy::{Choices, Policy};

#[derive(Args, Default)]
pub struct Logging {
    /// Append the decision to this file as a line of JSON [env: HOOKRUN_LOG]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    log: Option<PathBuf>,
    /// Keep the call in your history, for `hookrun log` and `test --replay` [env: HOOKRUN_RECORD=1]
    #[arg(long)]
    pub record: bool,
}

impl Logging {
    /// Picks these options out of a command line that could not be parsed, so that its deny is still logged.
    pub fn from_unparsed(arguments: &[OsString]) -> Self {
        let mut logging = Self::default();
        for (index, argument) in arguments.iter().enumerate() {
            if argument == "--record" {
                logging.record = true;
            } else if argument == "--log" {
                let value = arguments.get(index + 1).filter(|next| !next.as_encoded_bytes().starts_with(b"-"));
                logging.log = value.map(PathBuf::from);
            } else if let Some(path) = argument.to_str().and_then(|text| text.strip_prefix("--log=")) {
                logging.log = Some(PathBuf::from(path));
            }
        }
        logging
    }

    pub fn destinations(&self, environment: &Environment, policy: &Policy) -> Destinations {
        let log = self.log.as_deref().or(environment.path("HOOKRUN_LOG"));
        let records =
            self.record || environment.is_switched_on("HOOKRUN_RECORD") || policy.choices.record == Some(true);
        let recording = if records { Recording::on(environment) } else { Recording::Off };
        Destinations { log: log.map(PathBuf::from), recording }
    }

    /// For calls that are made up: a variable that is set for the agent must not put those into the history.
    pub fn destinations_for_trial(&self, environment: &Environment) -> Destinations {
        let recording = if self.record { Recording::on(environment) } else { Recording::Off };
        Destinations { recording, ..self.destinations(environment, &Policy::default()) }
    }

    /// Logs a decision that came from hookrun's own failure, as one of the current folder's project.
    pub fn write_failure(&self, environment: &Environment, call: DecidedCall, decision: &mut Decision) {
        let project = Location::default().project().ok();
        let project = project.as_ref();
        let policy = project.and_then(|project| Policy::read(Choices::default(), project, environment, false).ok());
        self.destinations(environment, &policy.unwrap_or_default()).write(&DecidedCall { project, ..call }, decision);
    }
}
