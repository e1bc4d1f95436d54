//! The hooks that only hookrun can bring to a host. Each is followed to the registration that would run it.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use super::gap::Gaps;
use super::registrations::{Entry, Registrations};
use super::{GapCode, Situation};
use crate::base::document::Impact;
use crate::base::model::{Code, Error, ErrorCode, Status};
use crate::contract::host::event::time_for_hooks;
use crate::contract::host::{Host, HostEvent, Registered};
use crate::contract::{Handler, Hook, Owner};
use crate::run::engine::plan::{Query, Step, plan};
use crate::run::hosted::own_files::reads_registration_in;
use crate::run::load::{ApprovalState, Config};

pub(super) struct Check<'a> {
    host: &'static Host,
    situation: &'a Situation<'a>,
    registrations: &'a Registrations,
    gaps: &'a mut Gaps,
    /// Two registrations load the same hook, and it is counted once.
    seen: HashSet<HookPlace>,
    pub running_hooks: usize,
    pub unselected: Vec<&'static str>,
    /// The skills that have hooks, which hookrun cannot run inside a host.
    pub skills: BTreeSet<String>,
}

#[derive(PartialEq, Eq, Hash)]
struct HookPlace {
    dialect: &'static str,
    path: PathBuf,
    offset: usize,
}

impl HookPlace {
    fn of(hook: &Hook) -> Self {
        Self { dialect: hook.dialect().name, path: hook.path().to_owned(), offset: hook.span.start }
    }
}

/// The entries of one file, and the hooks that their arguments load.
struct Supply<'a> {
    entries: Vec<&'a Entry>,
    config: Config<'a>,
    hooks: HashSet<HookPlace>,
}

impl<'a> Check<'a> {
    pub fn new(
        host: &'static Host,
        situation: &'a Situation<'a>,
        registrations: &'a Registrations,
        gaps: &'a mut Gaps,
    ) -> Self {
        Self {
            host,
            situation,
            registrations,
            gaps,
            seen: HashSet::new(),
            running_hooks: 0,
            unselected: Vec::new(),
            skills: BTreeSet::new(),
        }
    }

    pub fn run(&mut self) -> Result<(), Error> {
        let supplies = self.supplies()?;
        for supply in &supplies {
            self.check_sources(&supply.config);
            for loaded in supply.config.running() {
                for step in plan(&supply.config, loaded, Query::default()).steps {
                    if self.seen.insert(HookPlace::of(step.hook)) {
                        self.check_hook(&step, &supplies);
                    }
                }
            }
        }
        for loaded in supplies.iter().flat_map(|supply| &supply.config.dialects) {
            let is_left_out = |hook: &Hook| hook.can_run() && !self.seen.contains(&HookPlace::of(hook));
            let is_listed = self.unselected.contains(&loaded.dialect.name);
            if Some(loaded.dialect) != self.host.dialect && !is_listed && loaded.hooks().any(is_left_out) {
                self.unselected.push(loaded.dialect.name);
            }
        }
        Ok(())
    }

    /// Finds the hooks that did not even load.
    fn check_sources(&mut self, config: &Config) {
        for finding in config.noticed() {
            // A handler that hookrun cannot run did load, and gets its gap as a hook.
            if finding.impact == Impact::Lost && finding.code != Code::Unsupported {
                self.gaps.add_fault(finding, self.situation);
            }
        }
        for loaded in config.running() {
            for lost in config.lost_approvals(loaded) {
                // An edited hook has lost its approval too, and gets its gap as a hook.
                let is_edited = |hook: &Hook| {
                    hook.path() == lost.source
                        && matches!(config.hook_approval(loaded, hook), ApprovalState::Changed(_))
                };
                if !lost.guards.is_empty() && !loaded.hooks().any(is_edited) {
                    let path = self.situation.show(&lost.source);
                    let message = format!("Something approved in {path} is now deleted or unreadable");
                    self.gaps.add(GapCode::Changed, message, "Look it over with `hookrun trust`");
                }
            }
        }
    }

    /// With no registration, it loads what a plain `install` would run.
    fn supplies(&mut self) -> Result<Vec<Supply<'a>>, Error> {
        let mut supplies = Vec::new();
        for entries in self.registrations.entries.chunk_by(|one, next| one.path == next.path) {
            let first = &entries[0];
            match self.situation.read(&first.arguments) {
                Ok(mut arguments) => {
                    if first.written_for != self.host {
                        arguments.request.dialects.extend(first.written_for.dialect);
                    }
                    let config = self.situation.load_for(self.host, arguments.request)?;
                    supplies.push(Supply::new(entries.iter().collect(), config));
                }
                Err(why) => {
                    let message = format!(
                        "This hookrun cannot use the registration in {}: {why}",
                        self.situation.show(&first.path)
                    );
                    let install = first.install_command(self.situation.environment);
                    self.gaps.add(GapCode::Unsupported, message, format!("Update hookrun, or run `{install}` again"));
                }
            }
        }
        if self.registrations.entries.is_empty() {
            let arguments = self.situation.read(&["fire".to_owned()]).map_err(|why| ErrorCode::Config.because(why))?;
            supplies.push(Supply::new(Vec::new(), self.situation.load_for(self.host, arguments.request)?));
        }
        Ok(supplies)
    }

    fn check_hook(&mut self, step: &Step, supplies: &[Supply]) {
        let hook = step.hook;
        let path = self.situation.show(hook.path());
        match step.status() {
            Status::Active | Status::Untrusted | Status::Changed => {}
            Status::Unsupported => {
                let why = step.detail.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
                let message = format!("hookrun cannot run {} in {path}{why}", hook.label());
                return self.gaps.add(GapCode::Unsupported, message, self.unsupported_help(hook));
            }
            Status::Skipped
            | Status::Disabled
            | Status::NoMatch
            | Status::PlanMode
            | Status::Duplicate
            | Status::NotSelected => return,
        }

        // An approval matters only once something would run the hook.
        let runners = self.runners(hook, supplies);
        let Some(first) = runners.first() else { return self.not_supplied(hook) };
        let trust = format!("`{}`", supplies[0].config.trust_command(&self.situation.project.start));
        if step.status() == Status::Untrusted {
            let message = format!("Waiting for approval: {{hooks}} in {path}");
            self.gaps.add(GapCode::Untrusted, message, format!("Run {trust}"));
        } else if step.status() == Status::Changed {
            let message = format!("Changed since the approval: {{hooks}} in {path}");
            self.gaps.add(GapCode::Changed, message, format!("Look it over with {trust}"));
        } else if let Some(Owner::Skill(skill)) = &hook.source.owner {
            // No host's payload says which skills are active.
            self.skills.insert(skill.clone());
        } else if runners.iter().any(|entry| entry.is_working) {
            self.running_hooks += 1;
        }
        self.check_time(hook, first);
        self.check_twice(hook, &runners);
    }

    fn unsupported_help(&self, hook: &Hook) -> String {
        if !matches!(hook.handler, Handler::Prompt(_)) {
            return "Make it a command in a file that hookrun runs. `hookrun list` says more".to_owned();
        }
        let install = match self.registrations.entries.first() {
            Some(entry) => entry.install_command(self.situation.environment),
            None => format!("hookrun install {}", self.host.name),
        };
        format!("Run `{install} --judge COMMAND`")
    }

    /// One entry from each file that would run the hook.
    fn runners<'s>(&self, hook: &Hook, supplies: &'s [Supply]) -> Vec<&'s Entry> {
        let place = HookPlace::of(hook);
        let mut runners: Vec<&Entry> = Vec::new();
        for supply in supplies.iter().filter(|supply| supply.hooks.contains(&place)) {
            let Some(entry) = supply.entries.iter().find(|entry| self.runs_on_every_call(entry, hook)) else {
                continue;
            };
            let is_repeat =
                runners.iter().any(|other| other.start == entry.start && other.arguments == entry.arguments);
            if !(entry.merges_with_equal && is_repeat) {
                runners.push(entry);
            }
        }
        runners
    }

    /// A host's second event for the same occasion, such as one for MCP calls, fires for only some tools.
    fn runs_on_every_call(&self, entry: &Entry, hook: &Hook) -> bool {
        entry.event.runs(hook) && entry.event.name == self.host.event_for(entry.event.event).name
    }

    fn not_supplied(&mut self, hook: &Hook) {
        let Host { name, title, .. } = *self.host;
        let can_register = |event: &HostEvent| event.registered != Registered::Never && event.runs(hook);
        let has_event = self.host.events.iter().any(can_register);
        let install_for_user = format!("Run `{}`", self.registrations.install_for_user(self.host));
        if Some(hook.dialect()) == self.host.dialect {
            let message = format!("Started here, it does not read {}", self.situation.show(hook.path()));
            let help = if has_event {
                install_for_user
            } else {
                format!("Start it in {}", self.situation.show(&hook.source.folder))
            };
            self.gaps.add(GapCode::NotReadHere, message, help);
        } else if !has_event {
            let message = format!("hookrun gets no {} from {title}, which leaves out {{hooks}}", hook.event.name);
            self.gaps.add(GapCode::NoEvent, message, "Use another event, or do without it in this agent");
        } else if let Some(entry) = self.registrations.entries.first() {
            let install = entry.install_command(self.situation.environment);
            let message = format!("hookrun is not registered for {}, which leaves out {{hooks}}", hook.event.name);
            self.gaps.add(GapCode::NotRegistered, message, format!("Run `{install}` again"));
        } else if let Some(unread) = &self.registrations.unread {
            let message = format!("Started here, it does not read {}", self.situation.show(&unread.path));
            self.gaps.add(GapCode::NotReadHere, message, install_for_user);
        } else {
            let message = "hookrun is not registered, which leaves out {hooks}";
            let project = self.situation.project;
            let would_be_read = reads_registration_in(self.host, &project.root, project);
            let help = if would_be_read { format!("Run `hookrun install {name}`") } else { install_for_user };
            self.gaps.add(GapCode::NotRegistered, message, help);
        }
    }

    /// Only a timeout that the hook's author wrote counts. Hardly any hook needs its agent's whole default.
    fn check_time(&mut self, hook: &Hook, entry: &Entry) {
        let granted = self.time_granted(entry);
        if hook.written_timeout().is_none() || hook.is_async || hook.timeout <= granted {
            return;
        }
        let (asked, given) = (hook.timeout.as_secs_f64(), granted.as_secs_f64());
        let message = format!("{} has a timeout of {asked} s, and gets {given} s", hook.label());
        let can_get_more = entry.event.longest_limit.is_none_or(|longest| entry.timeout < longest);
        let help = if can_get_more {
            format!("Run `{}` again", entry.install_command(self.situation.environment))
        } else {
            format!("{} grants no more on this event. Shorten the hook, or make it async", self.host.title)
        };
        self.gaps.add(GapCode::TimeLimit, message, help);
    }

    fn time_granted(&self, entry: &Entry) -> Duration {
        let assumed = time_for_hooks(entry.written_for.event_for(entry.event.event).limit);
        let deadline = self.situation.read(&entry.arguments).ok().and_then(|arguments| arguments.deadline);
        deadline.unwrap_or(assumed).min(entry.timeout)
    }

    fn check_twice(&mut self, hook: &Hook, runners: &[&Entry]) {
        let agent = self.host.title;
        if let [one, other, ..] = runners {
            let (first, second) = (self.situation.show(&one.path), self.situation.show(&other.path));
            let message = format!("It runs {{hooks}} twice, through the registrations in {first} and {second}");
            let help = if one.merges_with_equal && other.merges_with_equal {
                "Install both with the same options, and it runs them as one".to_owned()
            } else {
                format!("Remove one of them, as with `{}`", one.uninstall_command(self.situation.environment))
            };
            self.gaps.add(GapCode::Twice, message, help);
        }
        if let Some(borrowed) = &self.host.borrows
            && borrowed.runs(&hook.source, self.situation.project)
            && !self.registrations.dropped_files.contains(&hook.source.path)
        {
            let path = self.situation.show(hook.path());
            let message = format!(
                "It runs {{hooks}} in {path} twice: {agent} reads that file too, but with its own keys for a tool"
            );
            self.gaps.add(
                GapCode::Twice,
                message,
                "That is harmless for a guard. Move any other hook to another agent's file",
            );
        }
    }
}

impl<'a> Supply<'a> {
    fn new(entries: Vec<&'a Entry>, config: Config<'a>) -> Self {
        let hooks = config.running().flat_map(|loaded| loaded.hooks()).map(HookPlace::of).collect();
        Self { entries, config, hooks }
    }
}
