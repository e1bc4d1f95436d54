//! `hookrun test`: its options, and its jobs.
//!
//! The jobs are `check`, for one call or a suite, `probe` and `replay`. Each puts payloads to the hooks through `trial`,
//! and asks `doubts` and `surprises` what to make of the runs.

mod cases;
mod check;
mod ci;
mod doubts;
mod forms;
mod probe;
mod registration;
mod replay;
mod report;
mod results;
mod sample;
mod surprises;
mod trial;
mod vary;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

pub use cases::Suite;
use clap::{Args, ValueEnum, ValueHint};
pub use results::Results;
use sample::Assignment;

use super::shared::options::{EventName, Running, Sources, host_names};
use super::shared::output;
use super::shared::output::Exit;
use crate::base::model::{Environment, Verdict};
use crate::command::shared::page::Page;
use crate::contract::host::Host;
use crate::run::hosted::without_outside_steering;
use crate::run::load::TypedCommand;

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct TestArgs {
    /// A script or a shell command to try as a hook [default: the configured hooks]
    #[arg(value_hint = ValueHint::FilePath)]
    command: Vec<String>,
    /// Find the holes in your guards, with stock calls in many spellings and no case to write
    #[arg(long, conflicts_with_all = ["event", "tool", "set", "expect", "cases", "vary", "replay"])]
    probe: bool,
    /// Write the probe's calls to this file, as cases for --cases
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "probe")]
    save: Option<PathBuf>,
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
    /// Try each call that must be stopped in other forms too, such as with another spelling of its flags or path
    #[arg(long)]
    vary: bool,
    /// Show the decision that this agent would act on, with hookrun registered there
    #[arg(long, value_name = "AGENT", value_parser = host_names())]
    host: Option<&'static Host>,
    /// Put past tool calls to today's hooks: those in your history, or in Claude Code's transcripts in FILE
    #[arg(long, value_name = "FILE", value_hint = ValueHint::AnyPath)]
    #[arg(conflicts_with_all = ["event", "tool", "set", "expect", "cases", "vary"])]
    replay: Option<Option<PathBuf>>,
    /// `json`, `junit` and `github` are for programs
    #[arg(long, value_enum, default_value_t)]
    pub format: TestFormat,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    running: Running,
}

const AFTER_HELP: &str = "\
Examples:
  hookrun test --probe
  hookrun test ./guard.sh < payload.json
  hookrun test --tool Bash --set tool_input.command='rm -rf /' --expect deny
  hookrun test --cases cases.toml --vary --host claude
  hookrun test ./guard.sh --replay ~/.claude/projects/-home-you-app";

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum TestFormat {
    #[default]
    Human,
    Json,
    Junit,
    Github,
}

/// What every job of `test` works with.
struct Tester<'a> {
    options: &'a TestArgs,
    environment: &'a Environment,
    /// The command to try in place of the configured hooks.
    command: Option<TypedCommand>,
    page: Page,
    reviews: trial::Reviews,
}

impl TestArgs {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let in_host = self.host.map(|host| without_outside_steering(host, environment));
        let environment = in_host.as_ref().unwrap_or(environment);
        let command = if self.command.is_empty() { None } else { Some(TypedCommand::new(&self.command)) };
        let page = output::page(environment);
        let tester = Tester { options: self, environment, command, page, reviews: trial::Reviews::default() };
        let mut results = Results::new();
        if let Some(file) = &self.replay {
            tester.replay(file.as_deref(), &mut results)?;
        } else if self.probe {
            tester.probe(&mut results)?;
        } else if self.cases.is_empty() {
            tester.check_one_call(&mut results)?;
        } else {
            tester.check_suites(&mut results)?;
        }
        match self.format {
            // Every other part was shown as soon as it was known.
            TestFormat::Human => tester.show_assumed_registration()?,
            TestFormat::Json => output::print_json(&results)?,
            TestFormat::Junit => output::print(&ci::junit(&results, &self.sources.project()?.root))?,
            TestFormat::Github => output::print(&ci::github(&results, &self.sources.project()?.root, self.probe))?,
        }
        Ok(Exit::failure_if(!results.passed))
    }
}

impl Tester<'_> {
    /// Prints a part of the report for people, if that is the format.
    fn show(&self, report: impl FnOnce(&Page) -> String) -> anyhow::Result<()> {
        if self.options.format == TestFormat::Human { output::show(&report(&self.page)) } else { Ok(()) }
    }

    /// Shows `text` on stderr during the work, if that is a terminal.
    fn with_progress<T>(&self, text: &str, work: impl FnOnce() -> T) -> T {
        if !io::stderr().is_terminal() {
            return work();
        }
        _ = write!(io::stderr(), "{text}\r");
        let done = work();
        _ = write!(io::stderr(), "{}\r", " ".repeat(text.len()));
        done
    }
}
