//! The command line. Only this module reads environment variables or prints.

mod fire;
mod generate;
mod install;
mod list;
mod log;
mod registration;
pub mod shared;
mod status;
mod test;
mod tool;
mod trust;
pub mod validate;

use std::ffi::OsString;
use std::io::Write;

use clap::{Parser, Subcommand};
use shared::options::Format;
use shared::output;
use shared::output::Exit;

use crate::base::model::Environment;
use crate::process::{reset_inherited_state, serve_helper};

/// Runs the hooks of many coding agents, each by its own agent's rules, and gives one decision
#[derive(Parser)]
#[command(name = "hookrun", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  hookrun install codex         enforce your guards in another agent
  hookrun trust                 approve the hooks that came with this project
  hookrun status                check that each agent enforces them
  hookrun test --probe          find their holes
  hookrun list --tool Bash      see why one does not run";

// Deferred, so that a call builds the arguments of its own command only.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Register hookrun in an agent, so that the other agents' hooks run there too
    Install(install::InstallArgs),
    /// Look over the project's hooks and approve them
    Trust(trust::TrustArgs),
    /// Say whether every hook is enforced in an agent that starts in this folder
    Status(status::StatusArgs),
    /// Try calls on your hooks, or on one script, and find their holes
    Test(test::TestArgs),
    /// Show the hooks in run order, and why any would not run
    List(list::ListArgs),
    /// Find hooks that cannot do their job, without running any
    Validate(validate::ValidateArgs),
    /// Show recorded calls, or how each hook has done
    Log(log::LogArgs),
    /// Remove what `install` added
    Uninstall(install::UninstallArgs),
    /// For agents: run the hooks for the JSON payload on stdin, and print one decision
    Fire(fire::FireArgs),
    /// For agents: run a Jan plugin's tool, with the hooks around it
    Tool(tool::ToolArgs),
    /// Print the JSON Schema of an input or an output
    Schema(generate::SchemaArgs),
    /// Print a completion script
    Completions(generate::CompletionsArgs),
    /// Write the man pages into a folder
    Man(generate::ManArgs),
}

pub fn main(arguments: Vec<OsString>) -> i32 {
    reset_inherited_state();
    let environment: Environment = std::env::vars_os().collect();
    if serve_helper(arguments.get(1..).unwrap_or_default(), &environment) {
        return Exit::Success as i32;
    }
    let exit = match Cli::try_parse_from(&arguments) {
        Ok(Cli { command }) => match command.run(&environment) {
            Ok(exit) => exit,
            Err(error) => output::fail(&error, command.speaks_json()),
        },
        Err(usage) => show_usage(&usage, &arguments, &environment),
    };
    exit as i32
}

/// clap reports `--help` and `--version` as errors too, which it prints on stdout.
fn show_usage(usage: &clap::Error, arguments: &[OsString], environment: &Environment) -> Exit {
    let is_wrong_usage = usage.use_stderr();
    if is_wrong_usage && let Some(exit) = fire::host::answer_wrong_usage(arguments, usage, environment) {
        return exit;
    }
    // A reader that has gone away is no error. Nothing flushes stdout on the way out, so that is done here.
    _ = usage.print();
    _ = std::io::stdout().flush();
    if is_wrong_usage { Exit::Usage } else { Exit::Success }
}

impl Command {
    fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        match self {
            Self::Fire(command) => command.run(environment),
            Self::List(command) => command.run(environment),
            Self::Validate(command) => command.run(environment),
            Self::Test(command) => command.run(environment),
            Self::Trust(command) => command.run(environment),
            Self::Log(command) => command.run(environment),
            Self::Tool(command) => command.run(environment),
            Self::Status(command) => command.run(environment),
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
            Self::List(command) => command.format == Format::Json,
            Self::Validate(command) => command.format == validate::ValidateFormat::Json,
            Self::Test(command) => command.format == test::TestFormat::Json,
            Self::Log(command) => command.format == Format::Json,
            Self::Trust(command) => command.format == Format::Json,
            Self::Status(command) => command.format == Format::Json,
            _ => false,
        }
    }
}
