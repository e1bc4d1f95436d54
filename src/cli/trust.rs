use std::io::{self, IsTerminal};

use anyhow::{Context, bail};
use clap::Args;

use super::options::Sources;
use super::output::{self, Exit};
use crate::load::{Config, Proposal};
use crate::model::Environment;
use crate::model::text::count;
use crate::trust::{Approval, Store};

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Trust {
    /// Approve without the question; needed where there is no terminal
    #[arg(long, short)]
    yes: bool,
    /// Forget every approval for this project
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    sources: Sources,
}

const AFTER_HELP: &str = "\
An approval covers a hook's fields and the project files that its command names.

Example:
  hookrun trust";

impl Trust {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let (request, page) = (self.sources.survey(environment)?, output::page(environment));
        let project = page.folder(&request.project.root);
        let store = Store::of(&request.project.root, environment);
        let store = store.context("there is nowhere to keep approvals: set HOME or XDG_STATE_HOME")?;
        if self.revoke {
            let said = if store.forget()? { "Forgot every approval" } else { "There were no approvals" };
            return output::show(&format!("{said} for {project}.\n")).map(|()| Exit::Success);
        } else if !self.sources.config.is_empty() {
            return output::show("A file that --config names needs no approval.\n").map(|()| Exit::Success);
        }
        let mut config = Config::load(request)?;
        config.read_store();
        let proposals = config.proposals();
        let missing_approvals: Vec<&Approval> =
            config.dialects.iter().flat_map(|loaded| config.missing_approvals(loaded)).collect();
        output::show(&page.proposals(&config, &proposals, &missing_approvals))?;
        if missing_approvals.is_empty()
            && config.store_notice.is_none()
            && proposals.iter().all(|proposal| proposal.is_approved)
        {
            let said = if proposals.is_empty() { "Nothing needs approval" } else { "Everything is approved already" };
            return output::show(&format!("{said} in {project}.\n")).map(|()| Exit::Success);
        }
        if !self.yes && !confirm()? {
            return output::show("Nothing was approved.\n").map(|()| Exit::Failure);
        }
        let settings = proposals.iter().filter(|proposal| proposal.is_setting()).count();
        let and_settings = if settings > 0 { format!(" and {}", count(settings, "setting")) } else { String::new() };
        let approved = count(proposals.len() - settings, "hook") + &and_settings;
        let is_replaced = |approval: &Approval| config.dialects.iter().any(|loaded| config.covers(loaded, approval));
        store.update(is_replaced, proposals.into_iter().map(|Proposal { approval, .. }| approval).collect())?;
        output::show(&format!("Approved {approved} in {project}.\n")).map(|()| Exit::Success)
    }
}

fn confirm() -> anyhow::Result<bool> {
    if !io::stdin().is_terminal() {
        bail!("nothing was approved: there is no terminal to ask on. Pass --yes to approve all of the above");
    }
    output::print("These commands will run with your permissions. Approve them? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).context("cannot read the answer")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
