//! `hookrun trust`: shows what waits for approval, asks, and stores the answer.

pub mod pending;
mod report;

use std::io::{self, IsTerminal};

use anyhow::{Context, bail};
use clap::Args;

use super::shared::options::{Format, Sources, hide};
use super::shared::output;
use super::shared::output::Exit;
use crate::base::model::text::count;
use crate::base::model::{Environment, text};
use crate::run::load::{Change, Consent, Proposal, Review, Section, revoke};

#[derive(Args)]
#[command(after_help = AFTER_HELP, mut_args(hide(&["config", "trust_project"])))]
pub struct TrustArgs {
    /// Approve without the question; needed where there is no terminal
    #[arg(long, short)]
    yes: bool,
    /// Go without all that waits: it does not run, and no call asks about it until it changes
    #[arg(long, conflicts_with_all = ["yes", "check", "revoke"])]
    skip: bool,
    /// Review the hooks in every folder of the project
    #[arg(long)]
    all: bool,
    /// Show what waits, change nothing, and exit 1 if anything does
    #[arg(long, conflicts_with_all = ["yes", "revoke"])]
    check: bool,
    /// With --check, `json` gives what waits and its digest
    #[arg(long, value_enum, default_value_t, requires_if("json", "check"))]
    pub format: Format,
    /// With --yes, approve only if what waits has this digest
    #[arg(long, requires = "yes")]
    digest: Option<String>,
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

impl TrustArgs {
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
        if !request.named.is_empty() && self.format == Format::Human {
            output::show("A file that --config names needs no approval.\n")?;
            return Ok(Exit::Success);
        }

        let review = Review::new(&request, self.all)?;
        let anything_waits = review.needs_consent() || review.elsewhere.waits();
        if self.format == Format::Json {
            output::print_json(&pending::Pending::of(&review))?;
            return Ok(Exit::failure_if(anything_waits));
        }
        if self.digest.as_ref().is_some_and(|digest| *digest != review.digest()) {
            bail!("nothing was approved: what waits is not what that digest stands for. Review it again");
        }
        output::show(&page.proposals(&review))?;
        let elsewhere = page.waiting_elsewhere(&review);
        let consent = if self.check { None } else { self.consent(&review)? };
        let mut outcome = self.outcome(&review, consent, &project);
        if consent != Some(Consent::Skip) && !review.unrunnable.is_empty() {
            outcome += &format!(".\nTo go without what cannot run, run `{} --skip`", review.command);
        }
        let is_settled = consent.is_some() || !review.needs_consent();
        if is_settled && !self.check {
            review.store(consent)?;
        }
        output::show(&format!("{outcome}.\n{elsewhere}"))?;
        Ok(Exit::failure_if(if self.check { anything_waits } else { !is_settled }))
    }

    /// `None` when there is nothing to decide, or the answer is "not now".
    fn consent(&self, review: &Review) -> anyhow::Result<Option<Consent>> {
        let can_approve = review.needs_consent() || review.here.proposals.iter().any(Proposal::is_offered);
        let can_skip = review.needs_consent() || !review.unrunnable.is_empty();
        let asks = !self.yes && !self.skip && io::stdin().is_terminal();
        if (self.skip || asks) && has_changed_guard(review) {
            output::show("Skipping a guard that was approved leaves the calls that it checked with no check.\n")?;
        }
        let answer = if self.yes {
            Some(Consent::Approve)
        } else if self.skip {
            Some(Consent::Skip)
        } else if asks && (can_approve || can_skip) {
            ask(can_approve, can_skip)?
        } else if review.needs_consent() {
            bail!("nothing was approved: there is no terminal to ask on. Pass --yes to approve the above, or --skip");
        } else {
            None
        };
        Ok(answer.filter(|answer| if *answer == Consent::Approve { can_approve } else { can_skip }))
    }

    fn outcome(&self, review: &Review, consent: Option<Consent>, project: &str) -> String {
        let has_any = |section: &Section| section.proposals.iter().any(|proposal| !proposal.description.is_empty());
        match consent {
            Some(Consent::Approve) => format!("Approved {} in {project}", amounts(review, Consent::Approve)),
            Some(Consent::Skip) => format!("Skipped {} in {project}", amounts(review, Consent::Skip)),
            None if review.needs_consent() && self.check => {
                let all = if self.all { " --all" } else { "" };
                format!("Approval is needed in {project}. Run `{}{all}`", review.command)
            }
            None if review.needs_consent() => "Nothing was approved".to_owned(),
            None if review.elsewhere.waits() => "Nothing waits in this folder".to_owned(),
            None if review.here.proposals.iter().any(Proposal::is_offered) => {
                format!("What was skipped stays so. To approve it, run `{} --yes`", review.command)
            }
            None if has_any(&review.here) || has_any(&review.elsewhere) => {
                format!("Everything is approved already in {project}")
            }
            None => format!("Nothing needs approval in {project}"),
        }
    }
}

fn has_changed_guard(review: &Review) -> bool {
    let is_edited = |proposal: &Proposal| matches!(proposal.change, Change::Edited { .. });
    !review.here.deleted.is_empty() || review.here.proposals.iter().any(is_edited)
}

/// As in "2 hooks and 1 setting".
fn amounts(review: &Review, consent: Consent) -> String {
    let (mut hooks, mut settings) = (0, 0);
    for proposal in &review.here.proposals {
        if proposal.waits() || (consent == Consent::Approve && proposal.is_offered()) {
            *(if proposal.is_setting { &mut settings } else { &mut hooks }) += 1;
        }
    }
    let mut parts = Vec::new();
    for (number, noun) in [(hooks, "hook"), (settings, "setting"), (review.here.deleted.len(), "deletion")] {
        if number > 0 {
            parts.push(count(number, noun));
        }
    }
    if consent == Consent::Skip && !review.unrunnable.is_empty() {
        parts.push("what cannot run".to_owned());
    }
    if parts.is_empty() { count(0, "hook") } else { text::joined_with_and(&parts) }
}

fn ask(can_approve: bool, can_skip: bool) -> anyhow::Result<Option<Consent>> {
    let mut question = String::new();
    if can_approve {
        question += "These hooks will run with your permissions.\nApprove them (y), ";
    }
    if can_skip {
        question += if can_approve { "skip them (s), " } else { "Skip them (s), " };
    }
    output::print(&format!("{question}or not now (N)? "))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).context("cannot read the answer")?;
    Ok(match answer.trim().to_lowercase().as_str() {
        "y" | "yes" | "a" | "approve" => Some(Consent::Approve),
        "s" | "skip" => Some(Consent::Skip),
        _ => None,
    })
}
