//! The checks of a hook's command and of the scripts that it runs.

mod answers;
mod downloads;
mod exits;
mod keys;
mod late_guard;
mod portability;
mod programs;
mod script_files;
mod startup;
mod stdin;
mod steps_aside;
mod targets;
mod variables;
mod windows;
mod windows_paths;

pub use programs::INSTALL_IT;

use super::body::{Body, BodyStart, bodies};
use super::inspection::{Inspection, Judged, blocks};
use super::reading::{Scripts, code_of, note_unread};
use super::report::{LintReport, ScriptRepair};
use super::script::endings::{EndingForm, ScriptEnding};
use super::wording;
use crate::agent;
use crate::base::model::Code;
use crate::code::HookCode;
use crate::contract::{Field, Hook, LaunchContext};

/// Whether a hook is in a `hooks.json` outside every agent's folder, which an installer may put into a plugin.
fn may_be_a_plugins(hook: &Hook) -> bool {
    hook.source.plugin.is_none() && hook.path().ends_with("hooks.json") && agent::of_path(hook.path()).is_none()
}

/// Returns the code that was checked.
pub fn check(context: LaunchContext, scripts: &Scripts, report: &mut LintReport) -> HookCode {
    let hook = context.hook;
    if hook.command().is_none() {
        return HookCode::default();
    }
    let launch = match context.prepare() {
        Ok(launch) => launch,
        Err(why) => {
            let help = "Name the script by a path from the project root, or move the hook into the plugin";
            let message = format!("the hook cannot start: {why}");
            let finding = report.push(hook.finding(Code::CannotStart, hook.span.clone(), message, help));
            if may_be_a_plugins(hook) {
                finding.warning();
            }
            return HookCode::default();
        }
    };
    if !launch.cwd.is_dir() {
        let message = format!("the hook cannot start: there is no folder {}", launch.cwd.display());
        report.push(hook.finding(Code::CannotStart, hook.span_of(Field::Cwd), message, "Correct the path"));
        return HookCode::default();
    }
    let code = code_of(&context, &launch, scripts);
    let bodies = bodies(&code, &context, scripts);
    let inspection = Inspection::new(context, &launch, &code, &bodies);
    report.never_blocks = !inspection.can_block() && !inspection.may_answer_otherwise();
    note_unread(&code, scripts, &mut report.unread);
    let has_a_part = |body: &Body| body.facts().reads_stdin || body.endings().known.iter().any(|end| end.exit == 2);
    for library in bodies.iter().filter(|body| body.is_library && has_a_part(body)) {
        report.unread.extend(library.path().map(|path| (path.to_owned(), "its part depends on how a script calls it")));
    }
    targets::check(&inspection, scripts, report);
    startup::check(&inspection, report);
    downloads::check(&inspection, report);
    variables::check(&inspection, report);
    stdin::check(&inspection, report);
    keys::check(&inspection, report);
    answers::check(&inspection, report);
    exits::check(&inspection, report);
    late_guard::check(&inspection, report);
    steps_aside::check(&inspection, report);
    portability::check(&inspection, report);
    windows::check(&inspection, report);
    drop(bodies);
    code
}
