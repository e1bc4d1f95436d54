//! What hookrun prints about itself: schemas, completions and man pages.

use std::path::PathBuf;

use anyhow::Context;
use clap::builder::PossibleValue;
use clap::{Args, CommandFactory, ValueEnum, ValueHint};
use clap_complete::Shell;
use schemars::generate::SchemaSettings;

use super::Cli;
use super::shared::output;
use super::shared::output::Exit;
use super::trust::pending::Pending;
use crate::base::model::{Decision, Failure};
use crate::command::list::listing::Listing;
use crate::command::log::report::LogOutput;
use crate::command::status::check;
use crate::command::test::{Results, Suite};
use crate::command::validate::findings::Findings;
use crate::run::caller::Profile;
use crate::run::engine::{ToolRun, payload};
use crate::run::history::Record;
use crate::run::policy::Choices;

#[derive(Args)]
#[command(after_help = "Example:\n  hookrun schema decision > decision.schema.json")]
pub struct SchemaArgs {
    /// Which document
    document: SchemaName,
}

#[derive(Clone, Copy, ValueEnum)]
enum SchemaName {
    /// What `fire` prints
    Decision,
    /// What `fire` reads
    Payload,
    /// What `list` prints
    List,
    /// What `validate` prints
    Findings,
    /// A file for `test --cases`
    Cases,
    /// What `test` prints
    Results,
    /// What `tool` prints
    Tool,
    /// What is printed with exit 1
    Error,
    /// A file for `--profile`
    Profile,
    /// A policy file
    Policy,
    /// What `trust --check` prints
    Trust,
    /// What `status` prints
    Status,
    /// A line of the history
    History,
    /// What `log` prints
    Log,
}

impl SchemaArgs {
    pub fn run(&self) -> anyhow::Result<Exit> {
        let output = SchemaSettings::draft2020_12().for_serialize().into_generator();
        let schema = match self.document {
            SchemaName::Decision => output.into_root_schema_for::<Decision>(),
            SchemaName::Payload => payload::schema(),
            SchemaName::List => output.into_root_schema_for::<Listing>(),
            SchemaName::Findings => output.into_root_schema_for::<Findings>(),
            SchemaName::Cases => schemars::schema_for!(Suite),
            SchemaName::Results => output.into_root_schema_for::<Results>(),
            SchemaName::Tool => output.into_root_schema_for::<ToolRun>(),
            SchemaName::Error => output.into_root_schema_for::<Failure>(),
            SchemaName::Profile => Profile::schema(),
            SchemaName::Policy => schemars::schema_for!(Choices),
            SchemaName::Trust => output.into_root_schema_for::<Pending>(),
            SchemaName::Status => output.into_root_schema_for::<check::Report>(),
            SchemaName::History => output.into_root_schema_for::<Record>(),
            SchemaName::Log => output.into_root_schema_for::<LogOutput>(),
        };
        output::print(&format!("{:#}\n", schema.as_value()))?;
        Ok(Exit::Success)
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  hookrun completions fish > ~/.config/fish/completions/hookrun.fish")]
pub struct CompletionsArgs {
    /// The shell that will read it
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(&self) -> anyhow::Result<Exit> {
        let mut command = Cli::command();
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "hookrun", &mut script);
        let mut script = String::from_utf8(script)?;
        if self.shell == Shell::Fish {
            script.extend(command.get_subcommands().filter_map(fish_positionals));
        }
        output::print(&script)?;
        Ok(Exit::Success)
    }
}

/// clap's script for fish completes only the values of options.
fn fish_positionals(command: &clap::Command) -> Option<String> {
    let values: Vec<PossibleValue> = command.get_positionals().flat_map(clap::Arg::get_possible_values).collect();
    if values.is_empty() {
        return None;
    }
    let words = values.iter().map(PossibleValue::get_name).collect::<Vec<_>>().join(" ");
    let name = command.get_name();
    Some(format!("complete -c hookrun -n \"__fish_hookrun_using_subcommand {name}\" -f -a \"{words}\"\n"))
}

#[derive(Args)]
#[command(after_help = "Example:\n  hookrun man ~/.local/share/man/man1")]
pub struct ManArgs {
    /// It is made if it is not there
    #[arg(value_hint = ValueHint::DirPath)]
    folder: PathBuf,
}

impl ManArgs {
    pub fn run(&self) -> anyhow::Result<Exit> {
        let cannot_write = || format!("cannot write to {}", self.folder.display());
        std::fs::create_dir_all(&self.folder).with_context(cannot_write)?;
        clap_mangen::generate_to(Cli::command(), &self.folder).with_context(cannot_write)?;
        Ok(Exit::Success)
    }
}
