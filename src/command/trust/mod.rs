//! `hookrun trust`: shows what waits for approval, asks, and stores the answer.

mod report;

use std::io::{self, IsTerminal};

use anyhow::{Context, bail};
use clap::Args;

use super::shared::options::Sources;
use super::shared::output;
use super::shared::output::Exit;
use crate::base::model::Environment;
use crate::base::model::text::count;
use crate::run::load::{Proposal, Review, revoke};

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Trust {
    /// Approve without the question; needed where there is no terminal
    #[arg(long, short)]
    yes: bool,
    /// Review the hooks in every folder of the project
    #[arg(long)]
    all: bool,
    /// Show what waits, change nothing, and exit 1 if anything does
    #[arg(long, conflicts_with_all = ["yes", "revoke"])]
    check: bool,
    /// Forget every approval for this project, on all its branches
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    sources: Sources,
}

const AFTER_HELP: &str = "\
An approval covers a hook's fields, the project files that its command names, and
the files that those source or import. A repository's worktrees share approvals.

Examples:
  hookrun trust
  hookrun trust --all --check";

impl Trust {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let request = self.sources.survey(environment)?;
        let page = output::page(environment);
        let project = page.folder(&request.project.root);
        if self.revoke {
            let had_any = revoke(&request.project, environment)?;
            let outcome = if had_any { "Forgot every approval" } else { "There were no approvals" };
            output::show(&format!("{outcome} for {project}.\n"))?;
            return Ok(Exit::Success);
        }
        if !request.named.is_empty() {
            output::show("A file that --config names needs no approval.\n")?;
            return Ok(Exit::Success);
        }

        let review = Review::new(&request, self.all)?;
        output::show(&page.proposals(&review))?;
        let elsewhere = page.waiting_elsewhere(&review);
        let anything_waits = review.needs_consent() || review.elsewhere.waits();
        let (outcome, exit) = if !review.needs_consent() {
            let outcome = nothing_waits(&review, &project);
            if !self.check {
                review.approve()?;
            }
            (outcome, Exit::failure_if(self.check && anything_waits))
        } else if self.check {
            let all = if self.all { " --all" } else { "" };
            (format!("Approval is needed in {project}. Run `{}{all}`", review.command), Exit::Failure)
        } else if self.yes || confirm()? {
            let outcome = format!("Approved {} in {project}", what_waits(&review));
            review.approve()?;
            (outcome, Exit::Success)
        } else {
            ("Nothing was approved".to_owned(), Exit::Failure)
        };
        output::show(&format!("{outcome}.\n{elsewhere}"))?;
        Ok(exit)
    }
}

fn nothing_waits(review: &Review, project: &str) -> String {
    if review.elsewhere.waits() {
        "Nothing waits in this folder".to_owned()
    } else if review.here.proposals.is_empty() && review.elsewhere.proposals.is_empty() {
        format!("Nothing needs approval in {project}")
    } else {
        format!("Everything is approved already in {project}")
    }
}

/// As in "2 hooks and 1 setting".
fn what_waits(review: &Review) -> String {
    let waiting: Vec<&Proposal> = review.here.proposals.iter().filter(|proposal| proposal.waits()).collect();
    let settings = waiting.iter().filter(|proposal| proposal.is_setting).count();
    let amounts = [(waiting.len() - settings, "hook"), (settings, "setting"), (review.here.deleted.len(), "deletion")];
    let parts: Vec<String> =
        amounts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
    if parts.is_empty() { count(0, "hook") } else { parts.join(" and ") }
}

fn confirm() -> anyhow::Result<bool> {
    if !io::stdin().is_terminal() {
        bail!("nothing was approved: there is no terminal to ask on. Pass --yes to approve all of the above");
    }
    output::print("These hooks will run with your permissions. Approve them? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).context("cannot read the answer")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
