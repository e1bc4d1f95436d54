use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, bail};
use clap::{Args, ValueEnum, ValueHint};

use super::options::{EventName, Running, Sources, read_payload};
use super::output::{self, Exit};
use crate::contract::{Call, Dialect};
use crate::dialect;
use crate::engine::{Firing, payload};
use crate::json::{Json, Object};
use crate::load::{Config, LoadScope, Request, TypedCommand};
use crate::model::{Decision, Environment, ErrorCode, Event, Verdict};
use crate::report::{junit, visible};
use crate::suite::sample::{self, Assignment};
use crate::suite::{self, CaseResult, Expect, Results, Suite};

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Test {
    /// A script or a shell command to try as a hook [default: the configured hooks]
    #[arg(value_hint = ValueHint::FilePath)]
    command: Vec<String>,
    /// The event; with nothing on stdin, its payload is a sample
    #[arg(long, value_parser = EventName, hide_possible_values = true)]
    event: Option<String>,
    /// Use a sample call of this tool, and do not read stdin
    #[arg(long)]
    tool: Option<String>,
    /// Set a key of the sample; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Assignment>,
    /// Exit 1 on any other decision
    #[arg(long, value_name = "DECISION")]
    expect: Option<Verdict>,
    /// Run the cases in this TOML file; repeatable
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(conflicts_with_all = ["event", "tool", "set", "expect"])]
    cases: Vec<PathBuf>,
    /// `json` and `junit` are for programs
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    running: Running,
}

const AFTER_HELP: &str = "\
Examples:
  hookrun test ./guard.sh < payload.json
  hookrun test --tool Bash --set tool_input.command='rm -rf /' --expect deny
  hookrun test --cases cases.toml";

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Junit,
}

impl Test {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let mut results = Results::new();
        if self.cases.is_empty() {
            self.run_one(environment, &mut results)?;
        } else {
            self.run_suites(environment, &mut results)?;
        }
        match self.format {
            Format::Human => {}
            Format::Json => output::print_json(&results)?,
            Format::Junit => output::print(&junit::render(&results))?,
        }
        Ok(Exit::failure_if(!results.passed))
    }

    fn show(&self, report: impl FnOnce() -> String) -> anyhow::Result<()> {
        if self.format == Format::Human { output::show(&report()) } else { Ok(()) }
    }

    fn run_one(&self, environment: &Environment, results: &mut Results) -> anyhow::Result<()> {
        let (started, (event, fields)) = (Instant::now(), self.payload()?);
        let expect = Expect { decision: self.expect, ..Expect::default() };
        let (decision, problems) = self.fire(environment, event.as_deref(), fields, |config, call, firing| {
            self.show(|| output::page(environment).trial(call, firing, !self.command.is_empty()))?;
            Ok(self.problems(&expect, config, firing))
        })?;
        self.show(|| problems.iter().map(|problem| format!("\nFailed: {}\n", visible(problem))).collect())?;
        results.add(CaseResult::new(decision.event.into(), None, started, Some(decision), problems));
        Ok(())
    }

    fn run_suites(&self, environment: &Environment, results: &mut Results) -> anyhow::Result<()> {
        let read = |path: &PathBuf| {
            let unusable = || ErrorCode::Config.because(format!("cannot use the cases in {}", path.display()));
            Suite::read(path).with_context(unusable)
        };
        let (suites, page) = (self.cases.iter().map(read).collect::<Result<Vec<_>, _>>()?, output::page(environment));
        for (path, suite) in self.cases.iter().zip(suites) {
            for (number, case) in (1..).zip(suite.cases) {
                let (started, fields) = (Instant::now(), as_fields(case.payload.into()));
                let fired = self.fire(environment, case.event.as_deref(), fields, |config, _, firing| {
                    results.track(config, firing);
                    Ok(self.problems(&case.expect, config, firing))
                });
                let (decision, problems) = match fired {
                    Ok((decision, problems)) => (Some(decision), problems),
                    Err(error) => (None, vec![format!("{error:#}")]),
                };
                let name = case.name.unwrap_or_else(|| format!("case {number}"));
                let result = results.add(CaseResult::new(name, Some(path), started, decision, problems));
                self.show(|| page.case(result))?;
            }
        }
        self.show(|| page.summary(results))
    }

    /// The event's name, unless the payload has it, and the payload.
    fn payload(&self) -> anyhow::Result<(Option<String>, Object)> {
        let tool = self.tool.as_deref().or(Assignment::value_of(&self.set, "tool_name"));
        if tool.is_none() && self.set.is_empty() {
            let fields = read_payload(&self.running.runner())?;
            if !fields.is_empty() {
                return Ok((self.event.clone(), fields));
            } else if self.event.is_none() {
                bail!(
                    ErrorCode::Payload.because("no payload: pipe one in, or ask for a sample with --event or --tool")
                );
            }
        }
        let name = self.event.as_deref().or(Assignment::value_of(&self.set, "hook_event_name"));
        let speaker = self.speaker();
        let event = name.map_or(Ok(Event::PRE_TOOL_USE), |name| dialect::event(name, speaker))?;
        if tool.is_some() && !dialect::is_tool_event(event) {
            bail!(ErrorCode::Event.because(format!("{event} is not about a tool; leave --tool out")));
        }
        let only = speaker.zip(name).and_then(|(dialect, name)| dialect.event_named(name)?.only);
        let sample =
            sample::payload(event, tool.unwrap_or(sample::tool_for(only)), &self.sources.project()?.start, &self.set);
        Ok((name.map(str::to_owned), as_fields(sample)))
    }

    fn typed_command(&self) -> Option<TypedCommand> {
        (!self.command.is_empty()).then(|| TypedCommand::new(&self.command))
    }

    /// The one dialect that `--dialect` names, else that of the command's path.
    fn speaker(&self) -> Option<&'static Dialect> {
        let named = if let [name] = self.sources.dialect.as_slice() { dialect::named(name) } else { None };
        named.or_else(|| self.typed_command()?.dialect)
    }

    /// Loads and fires as `fire` does, and lets `look` see the run while its config lives.
    fn fire<T>(
        &self,
        environment: &Environment,
        name: Option<&str>,
        fields: Object,
        look: impl FnOnce(&Config, &Call, &Firing) -> anyhow::Result<T>,
    ) -> anyhow::Result<(Decision, T)> {
        let command = self.typed_command();
        let is_flat = fields.has("event") && !fields.has("hook_event_name");
        let by_payload = if is_flat { dialect::FALLBACK_FOR_TOML } else { dialect::FALLBACK };
        let speaker = self.speaker().or(command.as_ref().map(|_| by_payload));
        let name = payload::event_name(&fields, name);
        let event = payload::event(&fields, name.as_deref().or(implied_event(&fields).map(|event| event.0)), speaker)?;
        let request = self.sources.request(environment, self.sources.project_of(&fields)?)?;
        let scope = if command.is_some() { LoadScope::Nothing } else { self.running.scope() };
        let mut config = Config::load(Request { scope, ..request })?;
        if let Some((command, dialect)) = command.zip(speaker) {
            let spec = name.and_then(|name| dialect.event_named(&name)).or(dialect.spec_for(event));
            let lacks_it =
                || ErrorCode::Event.because(format!("{} has no {event} event; pick a --dialect", dialect.title));
            command.load(&mut config, dialect, spec.ok_or_else(lacks_it)?);
        }
        let runner = self.running.runner();
        let mut engine = self.running.engine(&config, &runner, self.sources.caller(environment)?)?;
        engine.options.traces = true;
        let firing = engine.decide(event, fields)?;
        let seen = look(&config, &firing.call, &firing)?;
        Ok((firing.decision, seen))
    }

    fn problems(&self, expect: &Expect, config: &Config, firing: &Firing) -> Vec<String> {
        let mut problems = expect.misses(&firing.decision);
        if *expect != Expect::default() || !self.command.is_empty() {
            problems.extend(suite::doubts(config, firing));
        }
        problems
    }
}

fn as_fields(payload: serde_json::Value) -> Object {
    Json::from(payload).as_object().unwrap_or_default()
}

/// People who type a payload often leave the event out. The report names the one that was taken.
fn implied_event(fields: &Object) -> Option<Event> {
    let has_result = fields.has("tool_response") || fields.has("tool_result");
    fields.has("tool_name").then_some(if has_result { Event::POST_TOOL_USE } else { Event::PRE_TOOL_USE })
}
