//! The options that several commands share.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, PossibleValuesParser, StringValueParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};

use super::logging::Logging;
use crate::agent;
use crate::base::json::Object;
use crate::base::model::{Environment, Error, ErrorCode, Event, Project};
use crate::contract::Active;
use crate::contract::host::Host;
use crate::process::Runner;
use crate::process::stdio::read_stdin;
use crate::run::caller::{Caller, Profile};
use crate::run::engine;
use crate::run::engine::{Engine, Session, payload};
use crate::run::load::{Config, LoadScope, Location, Named, Request};
use crate::run::policy::{ALL_DIALECTS, Choices, Policy};

const DIALECTS_VARIABLE: &str = "HOOKRUN_DIALECTS";
const PROFILE_VARIABLE: &str = "HOOKRUN_PROFILE";
const JUDGE_VARIABLE: &str = "HOOKRUN_JUDGE";

const FOR_AUTHORS: &str = "For an agent's author";

#[derive(Args)]
#[command(next_help_heading = "Finding hooks")]
pub struct Sources {
    /// The project root [default: the git root above the start folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub project: Option<PathBuf>,
    /// Use exactly these agents' hooks [env: HOOKRUN_DIALECTS]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = dialect_names())]
    pub dialect: Vec<String>,
    /// Use this file and no other; repeatable
    #[arg(long, value_name = "[DIALECT:]FILE", value_hint = ValueHint::FilePath)]
    pub config: Vec<Named>,
    /// Run project hooks without approval
    #[arg(long)]
    pub trust_project: bool,
    /// The calling agent's own tools and hook files [env: HOOKRUN_PROFILE]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub profile: Option<PathBuf>,
    /// A model's command line, for `prompt` and `agent` hooks [env: HOOKRUN_JUDGE]
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    pub judge: Option<String>,
    #[arg(skip)]
    profile_as_read: OnceCell<Profile>,
}

/// Leaves out of a command's help those of the shared options that change nothing for it.
pub fn hide(names: &'static [&str]) -> impl FnMut(clap::Arg) -> clap::Arg {
    move |option| if names.contains(&option.get_id().as_str()) { option.hide(true) } else { option }
}

pub fn dialect_names() -> PossibleValuesParser {
    PossibleValuesParser::new(agent::DIALECTS.iter().map(|dialect| dialect.name).chain([ALL_DIALECTS]))
}

/// For a command that has a report for people and one for programs.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

pub fn host_names() -> impl TypedValueParser<Value = &'static Host> {
    let names = PossibleValuesParser::new(agent::HOSTS.iter().map(|host| host.name));
    names.try_map(|name| agent::host_named(&name).ok_or("not a host"))
}

impl Sources {
    /// `None` when the caller chose none.
    fn dialects(&self, environment: &Environment) -> Result<Option<Vec<String>>, Error> {
        let variable = environment.setting(DIALECTS_VARIABLE).unwrap_or_default();
        let mut names = self.dialect.clone();
        if names.is_empty() {
            names.extend(variable.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned));
        }
        if let Some(unknown) = names.iter().find(|name| *name != ALL_DIALECTS && agent::dialect_named(name).is_none()) {
            let known = agent::DIALECTS.iter().map(|dialect| dialect.name).collect::<Vec<_>>().join(", ");
            let message = format!("{DIALECTS_VARIABLE} names '{unknown}', which is no dialect; they are {known}");
            return Err(ErrorCode::Config.because(message));
        }
        Ok(if names.is_empty() { None } else { Some(names) })
    }

    /// The file is read once, however often it is asked for.
    fn read_profile(&self, environment: &Environment) -> Result<Option<&Profile>, Error> {
        let Some(path) = self.profile.as_deref().or(environment.path(PROFILE_VARIABLE)) else { return Ok(None) };
        if self.profile_as_read.get().is_none() {
            _ = self.profile_as_read.set(Profile::read(path)?);
        }
        Ok(self.profile_as_read.get())
    }

    /// The choices of the flags and the variables. A profile's judge counts as a flag, and an empty one means none.
    pub fn choices(&self, environment: &Environment) -> Result<Choices, Error> {
        let profile = self.read_profile(environment)?;
        let judge = self.judge.clone().or_else(|| environment.setting(JUDGE_VARIABLE));
        let judge = judge.or_else(|| profile?.judge.clone());
        Ok(Choices { dialects: self.dialects(environment)?, judge, ..Choices::default() })
    }

    /// Who calls, when that is not a host.
    pub fn caller(&self, environment: &Environment) -> Result<Caller, Error> {
        Ok(self.read_profile(environment)?.map_or_else(Caller::standard, Caller::of_profile))
    }

    /// A profile adds to the host's own tools.
    pub fn caller_in(&self, host: &Host, environment: &Environment) -> Result<Caller, Error> {
        Ok(Caller { declared: self.caller(environment)?.declared, ..Caller::of_host(host) })
    }

    /// For a command that has no payload.
    pub fn project(&self) -> Result<Project, Error> {
        Location::at(self.project.clone()).project()
    }

    pub fn project_of(&self, fields: &Object) -> Result<Project, Error> {
        payload::location(fields, self.project.as_deref())?.project()
    }

    pub fn request<'a>(&'a self, environment: &'a Environment, project: Project) -> Result<Request<'a>, Error> {
        self.request_with(Choices::default(), environment, project)
    }

    /// `more` are the choices of the command's other flags.
    fn request_with<'a>(
        &'a self,
        more: Choices,
        environment: &'a Environment,
        project: Project,
    ) -> Result<Request<'a>, Error> {
        let policy = Policy::read(self.choices(environment)?.or(more), &project, environment, self.trust_project)?;
        let profile = self.read_profile(environment)?;
        Ok(Request {
            named: &self.config,
            trust_project: self.trust_project,
            profile: profile.map(|profile| profile.path.clone()),
            profile_files: profile.map(|profile| profile.files.clone()).unwrap_or_default(),
            ..Request::new(environment, project).under(policy)
        })
    }

    /// For a command that looks a project over: every dialect unless some are named, and nothing held back.
    pub fn survey<'a>(&'a self, environment: &'a Environment) -> Result<Request<'a>, Error> {
        let every_dialect = Choices { dialects: Some(vec![ALL_DIALECTS.to_owned()]), ..Choices::default() };
        let request = self.request_with(every_dialect, environment, self.project()?)?;
        Ok(Request { trust_project: true, scope: LoadScope::Thorough, ..request })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Running hooks")]
pub struct Running {
    /// Deny a tool call or a prompt if a hook that matches it fails or cannot run
    #[arg(long)]
    pub fail_closed: bool,
    /// Enforce Claude Code's deny and ask rules even with another --dialect, or where nobody can be asked
    #[arg(long)]
    pub permissions: bool,
    /// A limit on the whole call
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    pub deadline: Option<Duration>,
    /// Confine hooks with bubblewrap: no network, and writes only in the project
    #[arg(long)]
    pub sandbox: bool,
    #[command(flatten)]
    pub logging: Logging,
    /// Keep this conversation's transcript, exports and late answers in a folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = FOR_AUTHORS)]
    pub session: Option<PathBuf>,
    /// Turn a rewrite of the input into a deny, for a caller that reads only the exit code
    #[arg(long, help_heading = FOR_AUTHORS)]
    no_rewrite: bool,
    /// Plan mode: skip the tool hooks of agents that skip them
    #[arg(long, help_heading = FOR_AUTHORS)]
    plan: bool,
    /// Run no hooks
    #[arg(long, help_heading = FOR_AUTHORS)]
    pub bare: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    // Beyond this a clock would overflow, and no caller would notice the difference.
    const LONGEST: f64 = 1e9;
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Ok(Duration::from_secs_f64(seconds.min(LONGEST))),
        _ => Err("expected a number of seconds above 0"),
    }
}

impl Running {
    /// The deadline counts from now.
    pub fn runner(&self) -> Runner {
        Runner::new(self.deadline.map(|limit| Instant::now() + limit))
    }

    /// What to load for one call: the hooks of its event, with those of the subagent and the skills that are at work.
    pub fn request<'a>(
        &self,
        sources: &'a Sources,
        environment: &'a Environment,
        project: Project,
        event: Event,
        fields: &Object,
    ) -> Result<Request<'a>, Error> {
        let active = match &self.session {
            Some(folder) => {
                let call = payload::call(&sources.caller(environment)?, event, fields.clone(), &project, environment)?;
                Session::at(folder).active(&call)
            }
            None => Active::of(event, fields, &[]),
        };
        let request = self.request_for_any_event(sources, environment, project)?;
        Ok(Request { event: Some(event), active, ..request })
    }

    pub fn choices(&self) -> Choices {
        Choices {
            fail_closed: self.fail_closed.then_some(true),
            permissions: self.permissions.then_some(true),
            record: self.logging.record.then_some(true),
            ..Choices::default()
        }
    }

    pub fn request_for_any_event<'a>(
        &self,
        sources: &'a Sources,
        environment: &'a Environment,
        project: Project,
    ) -> Result<Request<'a>, Error> {
        let scope = if self.bare { LoadScope::Nothing } else { LoadScope::Runnable };
        Ok(Request { scope, ..sources.request_with(self.choices(), environment, project)? })
    }

    pub fn engine<'a>(&self, config: &'a Config, runner: &'a Runner, caller: Caller) -> Result<Engine<'a>, Error> {
        let policy = &config.request().policy;
        let options = engine::Options {
            fail_closed: config.with_start_project().any(|config| config.request().policy.fails_closed()),
            plan_mode: self.plan,
            bare: self.bare,
            no_rewrite: self.no_rewrite,
            sandbox: self.sandbox,
            ..engine::Options::default()
        };
        Ok(Engine {
            config,
            hosts_own: None,
            runner,
            caller,
            options,
            history: self.logging.destinations(config.environment, policy),
            session: self.session.as_deref().map(Session::at),
            depth: engine::next_depth(config.environment)?,
        })
    }
}

pub fn read_payload(runner: &Runner) -> Result<Object, Error> {
    if io::stdin().is_terminal() {
        return Ok(Object::default());
    }
    match read_stdin(payload::MAX_BYTES, runner.deadline) {
        Ok(bytes) => payload::parse(bytes),
        Err(error) if error.kind() == io::ErrorKind::TimedOut => {
            Err(ErrorCode::Payload.because("stdin is still open; write the payload, then close it"))
        }
        Err(error) => Err(ErrorCode::Io.because(format!("cannot read stdin: {error}"))),
    }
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
        Some(Box::new(agent::events().into_iter().map(|event| PossibleValue::new(event.0))))
    }
}
