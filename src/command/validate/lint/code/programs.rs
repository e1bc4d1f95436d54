//! Programs that a hook needs, and that this machine lacks.

use super::{Body, Inspection, LintReport};
use crate::base::model::{Code, Scope, Span};

/// They tell the user something on macOS, and no other system can install them.
const MACOS_NOTIFIERS: [&str; 4] = ["osascript", "afplay", "terminal-notifier", "say"];
pub const INSTALL_IT: &str = "Install it wherever the hook runs, or give its full path";

pub fn check(inspection: &Inspection, body: &Body, name: &str, span: &Span, report: &mut LintReport) {
    let hook = inspection.hook;
    // A project's notification for its Mac users guards nothing, and checking it elsewhere says nothing of theirs.
    let is_for_macs = MACOS_NOTIFIERS.contains(&name) && !cfg!(target_os = "macos");
    let is_spare = is_for_macs && hook.source.scope == Scope::Project && !hook.event.event.is_gate();
    if is_spare || !body.takes_place(span) || !inspection.lacks(name) || !report.is_first(Code::MissingProgram, name) {
        return;
    }
    let has_args = hook.command().is_some_and(|command| command.args.is_some());
    let help = if has_args && name.contains(' ') {
        "With `args`, `command` is only the program; move the rest to `args`".into()
    } else if name.contains('\u{a0}') {
        "Replace the no-break spaces in it with ordinary ones".into()
    } else if inspection.launch.cwd.join(name).is_file() {
        format!("Give the path to it, as in ./{name}")
    } else if name == "python" && !inspection.lacks("python3") {
        "Write `python3`, which is there, or install `python` wherever the hook runs".into()
    } else {
        INSTALL_IT.into()
    };
    report
        .warn(body, Code::MissingProgram, span, format!("`{name}` is not on this machine's PATH"), help)
        .costs("Here every hook that needs it fails");
}
