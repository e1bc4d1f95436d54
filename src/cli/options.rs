//! The options that several commands share.

use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, PossibleValuesParser, StringValueParser, TypedValueParser};
use clap::{Args, ValueHint};

use super::logging::Logging;
use crate::caller::Caller;
use crate::contract::Dialect;
use crate::dialect;
use crate::engine::{self, Engine, payload};
use crate::json::Object;
use crate::load::{Config, LoadScope, Location, Named, Request};
use crate::model::{Environment, Error, ErrorCode, Project};
use crate::process::Runner;
use crate::process::stdio::read_stdin;

const DIALECTS_VARIABLE: &str = "HOOKRUN_DIALECTS";
pub const ALL: &str = "all";

#[derive(Args)]
#[command(next_help_heading = "Finding hooks")]
pub struct Sources {
    /// The project root [default: the git root above the start folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub project: Option<PathBuf>,
    /// Whose files to discover [env: HOOKRUN_DIALECTS]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = dialect_names())]
    pub dialect: Vec<String>,
    /// Use this file and discover nothing; repeatable
    #[arg(long, value_name = "[DIALECT:]FILE", value_hint = ValueHint::FilePath)]
    pub config: Vec<Named>,
    /// Run project hooks without approval
    #[arg(long)]
    pub trust_project: bool,
    /// The calling agent's own tools and hook files [env: HOOKRUN_PROFILE]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub profile: Option<PathBuf>,
    /// A command that answers `prompt` and `agent` hooks: question on stdin, reply on stdout [env: HOOKRUN_JUDGE]
    #[arg(long, value_name = "COMMAND")]
    pub judge: Option<String>,
}

pub fn dialect_names() -> PossibleValuesParser {
    PossibleValuesParser::new(dialect::ALL.iter().map(|dialect| dialect.name).chain([ALL]))
}

impl Sources {
    /// `None` when the caller chose none.
    fn dialects(&self, environment: &Environment) -> Result<Option<Vec<&'static Dialect>>, Error> {
        let variable = environment.text(DIALECTS_VARIABLE).unwrap_or_default();
        let mut names: Vec<&str> = self.dialect.iter().map(String::as_str).collect();
        if names.is_empty() {
            names.extend(variable.split([',', ' ']).filter(|name| !name.is_empty()));
        }
        if let Some(unknown) = names.iter().find(|name| **name != ALL && dialect::named(name).is_none()) {
            let known = dialect::ALL.iter().map(|dialect| dialect.name).collect::<Vec<_>>().join(", ");
            let message = format!("{DIALECTS_VARIABLE} names '{unknown}', which is no dialect; they are {known}");
            return Err(ErrorCode::Config.because(message));
        }
        let is_named = |dialect: &&Dialect| names.contains(&dialect.name) || names.contains(&ALL);
        Ok((!names.is_empty()).then(|| dialect::ALL.iter().copied().filter(is_named).collect()))
    }

    /// Who calls, when that is not a host.
    pub fn caller(&self, _environment: &Environment) -> Result<Caller, Error> {
        Ok(Caller::standard())
    }

    /// For a command that has no payload.
    pub fn project(&self) -> Result<Project, Error> {
        Location::at(self.project.clone()).project()
    }

    pub fn project_of(&self, fields: &Object) -> Result<Project, Error> {
        payload::location(fields, self.project.as_deref())?.project()
    }

    pub fn request<'a>(&'a self, environment: &'a Environment, project: Project) -> Result<Request<'a>, Error> {
        let by_default = || dialect::ALL.iter().copied().filter(|dialect| dialect.by_default).collect();
        let dialects = self.dialects(environment)?.unwrap_or_else(by_default);
        let (named, trust_project) = (&self.config, self.trust_project);
        Ok(Request { dialects, named, trust_project, ..Request::new(environment, project) })
    }

    /// For a command that looks a project over: every dialect unless some are named, and nothing held back.
    pub fn survey<'a>(&'a self, environment: &'a Environment) -> Result<Request<'a>, Error> {
        let dialects = self.dialects(environment)?.unwrap_or_else(|| dialect::ALL.to_vec());
        let request = self.request(environment, self.project()?)?;
        Ok(Request { dialects, trust_project: true, scope: LoadScope::Thorough, ..request })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Running hooks")]
pub struct Running {
    /// Deny a tool call or a prompt that some hook could not judge
    #[arg(long)]
    fail_closed: bool,
    /// Plan mode: skip the tool hooks of agents that skip them
    #[arg(long)]
    plan: bool,
    /// Run no hooks
    #[arg(long)]
    pub bare: bool,
    /// Turn a rewrite of the input into a deny, for a caller that reads only the exit code
    #[arg(long)]
    no_rewrite: bool,
    /// Confine hooks with bubblewrap: no network, and writes only in the project
    #[arg(long)]
    sandbox: bool,
    /// A limit on the whole call
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    pub deadline: Option<Duration>,
    /// Keep this conversation's transcript, exports and late answers in a folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub session: Option<PathBuf>,
    /// Let the deny and ask rules in Claude Code's settings vote like hooks
    #[arg(long)]
    pub permissions: bool,
    #[command(flatten)]
    pub logging: Logging,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    // Beyond this a clock would overflow, and no caller would notice the difference.
    const LONGEST: f64 = 1e9;
    let seconds = text.parse().ok().filter(|seconds: &f64| *seconds > 0.0);
    seconds.map(|seconds| Duration::from_secs_f64(seconds.min(LONGEST))).ok_or("expected a number of seconds above 0")
}

impl Running {
    /// The deadline counts from now.
    pub fn runner(&self) -> Runner {
        Runner::new(self.deadline.map(|limit| Instant::now() + limit))
    }

    pub fn scope(&self) -> LoadScope {
        if self.bare { LoadScope::Nothing } else { LoadScope::Runnable }
    }

    pub fn engine<'a>(&self, config: &'a Config, runner: &'a Runner, caller: Caller) -> Result<Engine<'a>, Error> {
        let Self { fail_closed, plan: plan_mode, bare, no_rewrite, sandbox, .. } = *self;
        let options = engine::Options { fail_closed, plan_mode, bare, no_rewrite, sandbox, ..engine::Options::default() };
        let history = self.logging.destinations(config.environment);
        Ok(Engine { config, runner, caller, options, history, depth: engine::next_depth(config.environment)? })
    }
}

pub fn read_payload(runner: &Runner) -> Result<Object, Error> {
    if io::stdin().is_terminal() {
        return Ok(Object::default());
    }
    payload::parse(read_stdin(payload::MAX_BYTES, runner.deadline).map_err(|error| match error.kind() {
        io::ErrorKind::TimedOut => ErrorCode::Payload.because("stdin is still open; write the payload, then close it"),
        _ => ErrorCode::Io.because(format!("cannot read stdin: {error}")),
    })?)
}

/// Completes event names, and takes any text: the engine's error names the nearest event.
#[derive(Clone)]
pub struct EventName;

impl TypedValueParser for EventName {
    type Value = String;

    fn parse_ref(&self, command: &clap::Command, arg: Option<&clap::Arg>, text: &OsStr) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(dialect::events().into_iter().map(|event| PossibleValue::new(event.0))))
    }
}
