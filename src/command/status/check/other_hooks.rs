//! The hooks and rules that only hookrun can bring to a host.
//!
//! Each file of registrations loads some hooks. A hook holds if exactly one of those files has an entry for its event,
//! and if the hook can run there: it is approved, hookrun has its type, and it gets its time.

use std::collections::{BTreeSet, HashSet};

use super::gap::Gaps;
use super::registrations::{FoundEntry, Registrations};
use super::{GapCode, Situation, left_out, listed_hosts};
use crate::base::document::Impact;
use crate::base::model::text::{count, joined_with_and};
use crate::base::model::{Code, Error, Event, Scope, Status};
use crate::command::fire::FireArgs;
use crate::command::registration::LONGEST_DEFAULT;
use crate::command::shared::hook_address::HookAddress;
use crate::command::validate::lint;
use crate::contract::host::event::time_for_hooks;
use crate::contract::host::{Ability, Host, HostEvent, Registered};
use crate::contract::{Handler, Hook, Owner};
use crate::run::engine::Omission;
use crate::run::engine::plan::{Query, Step, plan};
use crate::run::hosted::own_files::reads_place;
use crate::run::hosted::sees_skills;
use crate::run::load::Config;
use crate::run::policy::PolicyOwner;
use crate::run::registered::Place;

#[derive(Default)]
pub(super) struct OtherHooks {
    pub running: HashSet<HookAddress>,
    /// The skills that have hooks, which hookrun cannot run in this host.
    pub skills: BTreeSet<String>,
    /// The files with a hook that the user skipped.
    skipped: BTreeSet<String>,
    /// The dialects with a hook that is left out because they are not selected.
    unselected: BTreeSet<&'static str>,
    unused_ask_rules: usize,
}

struct Check<'a> {
    host: &'static Host,
    situation: &'a Situation<'a>,
    registrations: &'a Registrations,
    gaps: &'a mut Gaps,
    /// Two registrations load the same hook, and it is counted once.
    seen: HashSet<HookAddress>,
    found: OtherHooks,
}

/// The entries of one file, and what their arguments load.
struct Supply<'a> {
    entries: &'a [FoundEntry],
    config: Config<'a>,
    hooks: HashSet<HookAddress>,
}

pub(super) fn check(
    host: &'static Host,
    situation: &Situation,
    registrations: &Registrations,
    gaps: &mut Gaps,
) -> Result<OtherHooks, Error> {
    let mut check = Check { host, situation, registrations, gaps, seen: HashSet::new(), found: OtherHooks::default() };
    let supplies = check.supplies()?;
    for Supply { config, .. } in &supplies {
        check.check_sources(config);
        for loaded in &config.dialects {
            let plan = plan(config, loaded, Query::default());
            check.gaps.add_lost(config, &plan.lost_approvals, &plan.steps, situation);
            for step in &plan.steps {
                check.check_hook(config, step, &supplies);
            }
        }
    }
    if let Some(supply) = supplies.first() {
        check.check_rules(&supply.config);
    }
    Ok(check.found)
}

impl OtherHooks {
    /// What is left out by a choice.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.skipped.is_empty() {
            notes.push(format!("You skipped hooks in {}", joined_with_and(&Vec::from_iter(&self.skipped))));
        }
        if !self.unselected.is_empty() {
            let dialects = joined_with_and(&Vec::from_iter(&self.unselected));
            notes.push(format!("Some hooks of {dialects} are not selected; the policy's `dialects` picks them"));
        }
        if self.unused_ask_rules > 0 {
            let rules = count(self.unused_ask_rules, "ask rule");
            notes.push(format!("It cannot ask, which leaves out {rules}; `permissions = true` makes them deny"));
        }
        notes
    }
}

impl<'a> Check<'a> {
    /// With no registration, it loads what a plain `install` would run.
    fn supplies(&self) -> Result<Vec<Supply<'a>>, Error> {
        let mut supplies = Vec::new();
        for entries in self.registrations.entries.chunk_by(|one, next| one.path == next.path) {
            let first = &entries[0];
            // Arguments that cannot be read have their gap already.
            if FireArgs::of_registration(&first.call).is_ok() {
                let mut request = self.situation.request_of(&first.call)?;
                if first.written_for != self.host {
                    request.dialects.extend(first.written_for.dialect);
                }
                supplies.push(Supply::new(entries, self.situation.load_for(self.host, request)?));
            }
        }
        if self.registrations.entries.is_empty() {
            let request = self.situation.request_of(&["fire".to_owned()])?;
            supplies.push(Supply::new(&[], self.situation.load_for(self.host, request)?));
        }
        Ok(supplies)
    }

    /// Finds the hooks that did not even load, and what of the policy is not in force.
    fn check_sources(&mut self, config: &Config) {
        for finding in config.noticed() {
            // A handler that hookrun cannot run did load, and gets its gap as a hook.
            if finding.impact == Impact::Lost && finding.code != Code::Unsupported {
                self.gaps.add_fault(finding, self.situation);
            }
        }
        left_out::check_mentions(config, self.host, self.situation, self.gaps);
        self.gaps.add_lost(config, &config.lost_from_policy(), &[], self.situation);
        let policy = &config.request().policy;
        if let Some(fault) = policy.fault.as_ref().filter(|fault| !fault.is_skipped) {
            self.gaps.add(GapCode::Unsupported, fault.message.clone(), "Fix the policy");
        }
        if !policy.waiting.is_empty() {
            let message = format!("Waiting for approval: `{}` in the policy", policy.waiting.join("`, `"));
            self.gaps.add_for_trust(config, GapCode::Untrusted, message);
        }
    }

    fn check_rules(&mut self, config: &Config) {
        let gate = self.host.event_for(Event::PRE_TOOL_USE);
        let rules = || config.dialects.iter().flat_map(|loaded| &loaded.files).flat_map(|file| &file.rules);
        let votes = |cannot_ask| rules().filter(|rule| config.request().lets_vote(rule, cannot_ask)).count();
        let voting = votes(!gate.can(Ability::Ask));
        self.found.unused_ask_rules = votes(false) - voting;
        if self.registrations.entries.iter().any(|entry| entry.event.name == gate.name) {
            return;
        }
        let is_told = self.gaps.has(GapCode::NotRegistered) || self.gaps.has(GapCode::NotReadHere);
        if voting > 0 {
            self.not_registered(gate.name, &count(voting, "permission rule"));
        } else if !is_told && listed_hosts(self.situation.project, self.situation.environment).contains(&self.host) {
            self.not_registered(gate.name, "the policy");
        }
    }

    fn check_hook(&mut self, config: &Config, step: &Step, supplies: &[Supply]) {
        let hook = step.hook;
        if step.status() == Status::NotSelected {
            if hook.can_run() && Some(hook.dialect()) != self.host.dialect {
                self.found.unselected.insert(hook.dialect().name);
            }
            return;
        }
        if !self.seen.insert(HookAddress::of(hook)) {
            return;
        }
        let path = self.situation.show(hook.path());
        match step.status() {
            Status::Active | Status::Untrusted | Status::Changed => self.check_supply(config, step, supplies),
            Status::Skipped => _ = self.found.skipped.insert(path),
            Status::Unsupported => {
                let why = step.detail.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
                let help = match (step.omission, &hook.handler) {
                    (Some(Omission::CannotRun), Handler::Prompt(_)) => "Run `hookrun install --judge COMMAND`",
                    (Some(Omission::CannotRun), _) => "Make it a command, or go without it by `hookrun trust --skip`",
                    _ => "Make it a command in a file that hookrun runs. `hookrun list` says more",
                };
                let message = format!("hookrun cannot run {} in {path}{why}", hook.label());
                self.gaps.add(GapCode::Unsupported, message, help);
            }
            Status::Disabled | Status::NoMatch | Status::PlanMode | Status::Duplicate | Status::NotSelected => {}
        }
    }

    fn check_supply(&mut self, config: &Config, step: &Step, supplies: &[Supply]) {
        let hook = step.hook;
        // An approval matters only once something would run the hook.
        let runners = self.runners(hook, supplies);
        let Some(first) = runners.first() else { return self.not_supplied(hook) };
        if !step.runs() {
            self.gaps.add_waiting(config, step, self.situation);
        } else if let Some(Owner::Skill(skill)) = &hook.source.owner
            && !sees_skills(self.host, config.request())
        {
            self.found.skills.insert(skill.clone());
        } else if runners.iter().any(|entry| entry.is_working) {
            self.found.running.insert(HookAddress::of(hook));
        }
        let is_to_block = hook.event.can_block() && hook.event.event.is_gate_or_stop();
        if is_to_block
            && !hook.is_async
            && !first.event.can(Ability::Block)
            && !lint::review_hook(config, hook).never_blocks
        {
            let path = self.situation.show(hook.path());
            let message = format!("It cannot block on {}, so {{hooks}} in {path} cannot guard", hook.event.name);
            self.gaps.add(GapCode::NoEvent, message, "Use another event, or do without it in this agent");
        }
        self.check_time(hook, first);
        if let [one, other, ..] = runners.as_slice() {
            let (first, second) = (self.situation.show(&one.path), self.situation.show(&other.path));
            let message = format!("It runs {{hooks}} twice, through the registrations in {first} and {second}");
            let help = format!("Remove one of them, as with `{}`", one.command("uninstall"));
            self.gaps.add(GapCode::Twice, message, help);
        }
    }

    /// One entry from each file that would run the hook.
    fn runners<'s>(&self, hook: &Hook, supplies: &'s [Supply]) -> Vec<&'s FoundEntry> {
        let place = HookAddress::of(hook);
        // A host's second event for the same occasion, such as one for MCP calls, fires for only some tools.
        let runs_it = |entry: &&FoundEntry| {
            entry.event.runs(hook) && entry.event.name == self.host.event_for(entry.event.event).name
        };
        let mut runners: Vec<&FoundEntry> = Vec::new();
        for supply in supplies.iter().filter(|supply| supply.hooks.contains(&place)) {
            let Some(entry) = supply.entries.iter().find(runs_it) else { continue };
            if entry.merged_by.is_none() || runners.iter().all(|other| other.merged_by != entry.merged_by) {
                runners.push(entry);
            }
        }
        runners
    }

    fn not_supplied(&mut self, hook: &Hook) {
        let can_register = |event: &HostEvent| event.registered != Registered::Never && event.runs(hook);
        let has_event = self.host.events.iter().any(can_register);
        if Some(hook.dialect()) == self.host.dialect {
            let message = format!("Started here, it does not read {}", self.situation.show(hook.path()));
            let start_there = || format!("Start it in {}", self.situation.show(&hook.source.folder));
            let help = if has_event { self.install_for_user() } else { start_there() };
            self.gaps.add(GapCode::NotReadHere, message, help);
        } else if has_event && hook.source.scope != Scope::Project && self.has_only_the_projects_registration() {
            let message = format!("The project's registration lacks {}, which leaves out {{hooks}}", hook.event.name);
            self.gaps.add(GapCode::NotRegistered, message, self.install_for_user());
        } else if has_event {
            self.not_registered(hook.event.name, "{hooks}");
        } else {
            let message =
                format!("hookrun gets no {} from {}, which leaves out {{hooks}}", hook.event.name, self.host.title);
            self.gaps.add(GapCode::NoEvent, message, "Use another event, or do without it in this agent");
        }
    }

    /// A whole registration of the project, which takes no account of the user's own hooks.
    fn has_only_the_projects_registration(&self) -> bool {
        let entries = &self.registrations.entries;
        let usual_events = self.host.events.iter().filter(|event| event.registered == Registered::Always).count();
        entries.len() >= usual_events && entries.iter().all(|entry| entry.owner == PolicyOwner::Project)
    }

    fn not_registered(&mut self, event: &str, what: &str) {
        let project = self.situation.project;
        if let Some(entry) = self.registrations.entries.first() {
            let message = format!("hookrun is not registered for {event}, which leaves out {what}");
            self.gaps.add(GapCode::NotRegistered, message, entry.reinstall());
        } else if let Some(unread) = &self.registrations.unread {
            let message = format!("Started here, it does not read {}", self.situation.show(unread));
            self.gaps.add(GapCode::NotReadHere, message, self.install_for_user());
        } else {
            let would_be_read = Place::of(self.host, PolicyOwner::Project, &project.root, self.situation.environment)
                .map_or(true, |place| reads_place(&place, project));
            let help = if would_be_read {
                format!("Run `hookrun install {}`", self.host.name)
            } else {
                self.install_for_user()
            };
            self.gaps.add(GapCode::NotRegistered, format!("hookrun is not registered, which leaves out {what}"), help);
        }
    }

    fn install_for_user(&self) -> String {
        format!("Run `hookrun install {} --user`", self.host.name)
    }

    /// Only a timeout that the hook's author wrote counts. Hardly any hook needs its agent's whole default.
    fn check_time(&mut self, hook: &Hook, entry: &FoundEntry) {
        if hook.written_timeout().is_none() || hook.is_async {
            return;
        }
        let assumed = time_for_hooks(entry.written_for.event_for(entry.event.event).limit);
        let deadline = FireArgs::of_registration(&entry.call).ok().and_then(|fire| fire.running.deadline);
        let granted = deadline.unwrap_or(assumed).min(entry.timeout);
        if hook.timeout <= granted {
            return;
        }
        let (asked, given) = (hook.timeout.as_secs_f64(), granted.as_secs_f64());
        let message = format!("{} has a timeout of {asked} s, and gets {given} s", hook.label());
        let help = if entry.event.longest_limit.is_some_and(|longest| entry.timeout >= longest) {
            format!("{} grants no more on this event. Shorten the hook, or make it async", self.host.title)
        } else if entry.owner == PolicyOwner::Project
            && hook.source.scope != Scope::Project
            && granted >= LONGEST_DEFAULT
        {
            "Shorten the hook, since the project's registration makes room only for the project's own".to_owned()
        } else {
            entry.reinstall()
        };
        self.gaps.add(GapCode::TimeLimit, message, help);
    }
}

impl<'a> Supply<'a> {
    fn new(entries: &'a [FoundEntry], config: Config<'a>) -> Self {
        let hooks = config.running().flat_map(|loaded| loaded.hooks()).map(HookAddress::of).collect();
        Self { entries, config, hooks }
    }
}
