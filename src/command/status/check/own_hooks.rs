//! The hooks that a host runs by itself. They need no registration, but the host may switch them off or hold them back.

use std::collections::HashSet;

use super::gap::Gaps;
use super::{GapCode, Situation};
use crate::base::document::{Finding, Impact};
use crate::base::model::{Code, Environment, Error, Project, Status};
use crate::command::shared::hook_address::HookAddress;
use crate::command::validate::lint;
use crate::contract::host::{Host, Withheld};
use crate::contract::{ConfigFile, FileStatus, Hook, Loss};
use crate::run::engine::plan::{Query, plan};
use crate::run::hosted::own_files;
use crate::run::load::{Config, LoadScope, Request};

#[derive(Default)]
pub(super) struct OwnHooks<'a> {
    /// Those that run, apart from the registrations.
    pub running: HashSet<HookAddress>,
    pub registrations: Vec<OwnRegistration<'a>>,
    /// A setting switches off every file of the user and of the project.
    pub are_all_off: bool,
}

/// One of the host's own hooks that starts hookrun.
pub(super) struct OwnRegistration<'a> {
    pub hook: &'a Hook,
    /// The host would start it. If not, a gap says why.
    pub is_working: bool,
}

pub(super) fn check<'a>(host: &Host, situation: &Situation, own_files: &'a Config, gaps: &mut Gaps) -> OwnHooks<'a> {
    let mut own = OwnHooks::default();
    for file in own_files.selected().flat_map(|loaded| &loaded.files) {
        // A plugin that is off is as good as not installed.
        if file.is_off && file.source.plugin.is_some() {
            continue;
        }
        // The switch in a file of hooks alone is for that file.
        let is_settings = file.source.path.file_name().is_some_and(|name| name == "settings.json");
        own.are_all_off |= is_settings && file.is_off;
        let is_read = check_faults(host, situation, file, gaps);
        let withheld = if situation.has_approvals { (host.withheld)(file, situation.environment) } else { Vec::new() };
        for (index, hook) in file.hooks.iter().enumerate() {
            let withheld = withheld.get(index).copied().flatten();
            let is_working = is_read && check_hook(host, situation, hook, withheld, gaps);
            if hook.is_registration() {
                own.registrations.push(OwnRegistration { hook, is_working });
            } else if is_working {
                own.running.insert(HookAddress::of(hook));
            }
        }
    }
    own
}

/// Gives whether the host reads the file at all.
fn check_faults(host: &Host, situation: &Situation, file: &ConfigFile, gaps: &mut Gaps) -> bool {
    let may_have_hooks = !file.hooks.is_empty() || file.status == FileStatus::Invalid;
    let loses_the_file = file.findings.iter().find(|finding| finding.loss == Some(Loss::File));
    if may_have_hooks && let Some(finding) = loses_the_file.cloned().or_else(|| refused_syntax(host, file)) {
        gaps.add_dropped_file(host, &finding, situation);
        return false;
    }
    for finding in &file.findings {
        let costs_an_entry = matches!(finding.loss, Some(Loss::Hook | Loss::Group));
        // That hookrun could not run a handler does not matter here.
        let is_unreadable = finding.impact == Impact::Lost && finding.code != Code::Unsupported;
        if costs_an_entry || is_unreadable {
            gaps.add_fault(finding, situation);
        }
    }
    true
}

/// Something in a file that hookrun reads and the host does not, such as a comment.
pub(super) fn refused_syntax(host: &Host, file: &ConfigFile) -> Option<Finding> {
    lint::refused_syntax(file.document.as_ref()?, host.dialect?)
}

/// Gives whether the host runs the hook.
fn check_hook(host: &Host, situation: &Situation, hook: &Hook, withheld: Option<Withheld>, gaps: &mut Gaps) -> bool {
    let agent = host.title;
    let path = situation.show(hook.path());
    if hook.is_switched_off() {
        let why = hook.off.as_deref().unwrap_or_default();
        gaps.add(GapCode::HooksOff, format!("{agent} skips hooks in {path}, because {why}"), "Change that setting");
        return false;
    }
    let what = if hook.is_registration() { "the registration" } else { "{hooks}" };
    let (code, message) = match withheld {
        None => return true,
        Some(Withheld::Unapproved) => (GapCode::Untrusted, format!("{agent} has not approved {what} in {path}")),
        Some(Withheld::Changed) => (GapCode::Changed, format!("{agent} approved an earlier form of {what} in {path}")),
    };
    gaps.add(code, message, host.installer.next_step.trim_end_matches('.'));
    false
}

/// How many of its own hooks the host holds back for want of an approval, apart from the registrations.
pub fn withheld_hooks(host: &Host, project: &Project, environment: &Environment) -> usize {
    let situation = Situation { environment, project, has_approvals: true, show_path: &|_| String::new() };
    let Ok(own_files) = situation.load_own_files(host) else { return 0 };
    let mut withheld = 0;
    for file in own_files.selected().flat_map(|loaded| &loaded.files) {
        let verdicts = file.hooks.iter().zip((host.withheld)(file, environment));
        withheld += verdicts.filter(|(hook, verdict)| verdict.is_some() && !hook.is_registration()).count();
    }
    withheld
}

/// The host runs an edited guard of its own with no question, so only `status` can tell that it is not the approved one.
pub(super) fn check_approvals(host: &Host, situation: &Situation, gaps: &mut Gaps) -> Result<(), Error> {
    let request =
        Request { scope: LoadScope::Thorough, ..Request::new(situation.environment, situation.project.clone()) };
    let own_files = own_files::load_own(host, &situation.project.start, request)?;
    for loaded in own_files.selected() {
        let plan = plan(&own_files, loaded, Query::default());
        for step in plan.steps.iter().filter(|step| step.status() == Status::Changed && step.hook.event.event.is_gate())
        {
            gaps.add_waiting(&own_files, step, situation);
        }
        gaps.add_lost(&own_files, &plan.lost_approvals, &plan.steps, situation);
    }
    Ok(())
}
