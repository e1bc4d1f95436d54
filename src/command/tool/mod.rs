//! `hookrun tool`: runs a tool that a plugin declares.

use clap::Args;

use super::fire::load_before;
use super::shared::options::{Running, Sources, read_payload};
use super::shared::output;
use super::shared::output::Exit;
use crate::base::model::{Environment, ErrorCode};
use crate::run::engine::ToolConsent;
use crate::run::load::{Config, LoadScope, Request};

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct ToolArgs {
    /// plugin__PLUGIN__TOOL, as `hookrun list` shows it
    name: String,
    /// The user has agreed to this call
    #[arg(long)]
    approved: bool,
    /// The user has also said yes to what a hook asked about it
    #[arg(long, requires = "approved")]
    confirmed: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    running: Running,
}

const AFTER_HELP: &str = r#"Exit codes:
  0 the tool ran, 2 denied, 3 ask the user, 1 no such tool, 64 wrong usage

Example:
  echo '{"from":"v1.0"}' | hookrun tool plugin__release__changelog --approved"#;

impl ToolArgs {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let runner = self.running.runner();
        let input = read_payload(&runner)?;
        let too_late = || -> anyhow::Result<Exit> {
            let message = "the deadline passed while the hooks' files were being read, and the tool did not run";
            Ok(output::fail(&ErrorCode::Io.because(message).into(), true))
        };
        let config = load_before(runner.deadline, too_late, || {
            let request = self.running.request_for_any_event(&self.sources, environment, self.sources.project()?)?;
            Config::load(Request { scope: LoadScope::Thorough, ..request })
        })?;
        let consent = match (self.approved, self.confirmed) {
            (_, true) => ToolConsent::TheHooksQuestion,
            (true, false) => ToolConsent::TheCall,
            (false, false) => ToolConsent::None,
        };
        let engine = self.running.engine(config, &runner, self.sources.caller(environment)?)?;
        let run = engine.run_tool(&self.name, input, consent)?;
        output::print_decision(&run, &run.decision)
    }
}
