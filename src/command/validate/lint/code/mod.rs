//! The checks of a hook's command and of the scripts that it runs.

mod answers;
mod downloads;
mod exits;
mod keys;
mod late_guard;
mod startup;
mod stdin;
mod targets;
mod variables;
mod windows;

use super::inspection::Inspection;
use super::report::Report;
use super::script::Scripts;
use super::walk;
use crate::agent;
use crate::base::model::Code;
use crate::contract::{Field, Hook, LaunchContext};

/// Whether a hook is in a `hooks.json` outside every agent's folder, which an installer may put into a plugin.
fn may_be_a_plugins(hook: &Hook) -> bool {
    hook.source.plugin.is_none() && hook.path().ends_with("hooks.json") && agent::of_path(hook.path()).is_none()
}

pub fn check(context: LaunchContext, scripts: &mut Scripts, report: &mut Report) {
    let hook = context.hook;
    let launch = match context.prepare() {
        Ok(launch) => launch,
        Err(why) => {
            let help = "Name the script by a path from the project root, or move the hook into the plugin";
            let message = format!("the hook cannot start: {why}");
            let finding = report.push(hook.finding(Code::CannotStart, hook.span.clone(), message, help));
            if may_be_a_plugins(hook) {
                finding.warning();
            }
            return;
        }
    };
    if !launch.cwd.is_dir() {
        let message = format!("the hook cannot start: there is no folder {}", launch.cwd.display());
        report.push(hook.finding(Code::CannotStart, hook.span_of(Field::Cwd), message, "Correct the path"));
        return;
    }
    let mut inspection =
        Inspection { hook, context, launch, bodies: Vec::new(), has_unseen_code: false, judged: Vec::new() };
    let targets = walk::find_bodies(&mut inspection, scripts);
    inspection.judge_endings();

    targets::check(&inspection, &targets, report);
    startup::check(&inspection, report);
    downloads::check(&inspection, report);
    variables::check(&inspection, report);
    stdin::check(&inspection, report);
    keys::check(&inspection, report);
    answers::check(&inspection, report);
    exits::check(&inspection, report);
    late_guard::check(&inspection, report);
    windows::check(&inspection, &targets, report);
}
