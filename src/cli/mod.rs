//! The command line. Only this module reads the process's environment or prints.

mod fire;
mod generate;
mod host;
mod install;
mod list;
mod options;
mod output;
mod test;
mod tool;
mod trust;
mod validate;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::model::Environment;
use crate::process::{serve_helper, signals};
use output::Exit;

/// Runs the hooks of nine coding agents, each under its own contract, and prints one decision
#[derive(Parser)]
#[command(name = "hookrun", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  hookrun list                  the hooks here, and why any would not run
  hookrun validate              find hooks that cannot do their job
  hookrun test --tool Bash      see what they make of a sample call";

#[derive(Subcommand)]
enum Command {
    Fire(fire::Fire),
    List(list::List),
    Validate(validate::Validate),
    Test(test::Test),
    Trust(trust::Trust),
    Tool(tool::Tool),
    Install(install::Install),
    Uninstall(install::Uninstall),
    Schema(generate::Schema),
    Completions(generate::Completions),
    Man(generate::Man),
}

pub fn main() -> ExitCode {
    signals::reset_inherited_state();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let environment: Environment = std::env::vars_os().collect();
    if serve_helper(arguments.get(1..).unwrap_or_default(), &environment) {
        return ExitCode::SUCCESS;
    }
    let exit = match Cli::try_parse_from(arguments) {
        Ok(cli) => {
            cli.command.run(&environment).unwrap_or_else(|error| output::fail(&error, cli.command.speaks_json()))
        }
        Err(usage) => {
            _ = usage.print();
            if usage.use_stderr() { Exit::Usage } else { Exit::Success }
        }
    };
    ExitCode::from(exit as u8)
}

impl Command {
    fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        match self {
            Self::Fire(command) => command.run(environment),
            Self::List(command) => command.run(environment),
            Self::Validate(command) => command.run(environment),
            Self::Test(command) => command.run(environment),
            Self::Trust(command) => command.run(environment),
            Self::Tool(command) => command.run(environment),
            Self::Install(command) => command.run(environment),
            Self::Uninstall(command) => command.run(environment),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }

    /// Whether a program reads its stdout, and so expects a failure there as JSON.
    fn speaks_json(&self) -> bool {
        match self {
            Self::Fire(_) | Self::Tool(_) => true,
            Self::List(command) => command.format == list::Format::Json,
            Self::Validate(command) => command.format == validate::Format::Json,
            Self::Test(command) => command.format == test::Format::Json,
            _ => false,
        }
    }
}
