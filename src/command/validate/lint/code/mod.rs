//! The checks of a hook's command and of the scripts that it runs.

mod answers;
mod downloads;
mod exits;
mod keys;
mod late_guard;
mod portability;
mod startup;
mod stdin;
mod steps_aside;
mod targets;
mod variables;
mod windows;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use targets::INSTALL_IT;

use super::body::{Body, bodies};
use super::inspection::{Inspection, Judged};
use super::report::LintReport;
use super::script::Scripts;
use super::wording;
use crate::agent;
use crate::base::files::canonicalize;
use crate::base::model::{Code, Scope};
use crate::code::{CodeSearch, HookCode, HookMachine, Link, LinkTarget, ScriptFile};
use crate::contract::{Field, Hook, Launch, LaunchContext};
use crate::shell::{CodeLanguage, has_script_ending};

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
    note_unread_scripts(&inspection, scripts, report);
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

/// The scripts that a hook starts, sources or imports, each once.
pub fn scripts_run(context: &LaunchContext, scripts: &Scripts) -> Vec<PathBuf> {
    let code = context.prepare().map(|launch| code_of(context, &launch, scripts)).unwrap_or_default();
    let mut seen = HashSet::new();
    let paths = code.units.iter().filter_map(|unit| Some(unit.file.as_ref()?.path()));
    paths.filter(|path| seen.insert(*path)).map(Path::to_owned).collect()
}

fn code_of(context: &LaunchContext, launch: &Launch, scripts: &Scripts) -> HookCode {
    // A project's relative paths are meant from its own folder, wherever `validate` is run.
    let folder = if context.hook.dialect().lint.follows_cd { context.folder() } else { &launch.cwd };
    let machine = HookMachine {
        environment: &launch.environment,
        folder,
        project_root: &context.project.root,
        decides_tests: true,
    };
    let open = |_: &HookCode, link: &Link| {
        if is_any_script(link) { None } else { scripts.file(link.path()?).filter(|file| may_quote(file, context)) }
    };
    CodeSearch { machine, hook_folder: context.folder(), open: &open }.run(&launch.program, &[])
}

/// A pattern in a folder that is not known, as in `"$1"/*`. The guess is every script beside the one that has it.
fn is_any_script(link: &Link) -> bool {
    link.is_guess && link.written.contains('*')
}

/// Findings quote lines, and a stranger's hook may name any file, such as `~/.aws/credentials` or a link to it. So a
/// file is read only if it belongs with the hook, and one that is hidden only if it plainly is a script.
fn may_quote(file: &ScriptFile, context: &LaunchContext) -> bool {
    let Ok(real) = canonicalize(file.path()) else { return false };
    let source = &context.hook.source;
    let is_a_script = file.shebang.is_some() || has_script_ending(&real.to_string_lossy());
    let holds_it = |folder: &Path| {
        let is_hidden = |inside: &Path| inside.iter().any(|name| name.to_string_lossy().starts_with('.'));
        let inside = canonicalize(folder).ok().and_then(|folder| real.strip_prefix(folder).ok());
        inside.is_some_and(|inside| is_a_script || !is_hidden(inside))
    };
    // An agent's folder in the project may itself be a link to anywhere.
    let beside_its_config = source.path.parent().filter(|folder| !folder.is_symlink());
    let is_users_own = matches!(source.scope, Scope::User | Scope::Managed);
    (is_a_script && is_users_own)
        || [Some(&*context.project.root), source.plugin_root(), beside_its_config].into_iter().flatten().any(holds_it)
}

fn note_unread_scripts(inspection: &Inspection, scripts: &Scripts, report: &mut LintReport) {
    for link in inspection.code.links.iter().filter(|link| link.runs_code() && !is_any_script(link)) {
        let LinkTarget::File(path) = &link.target else { continue };
        let Some(file) = scripts.file(path).filter(|file| !file.is_binary) else { continue };
        let why = match link.unit.map(|unit| &inspection.code.units[unit].source) {
            None => "it is hidden, or does not belong with the hook",
            Some(_) if path.extension().is_some_and(|ending| ending == "json") => continue,
            Some(_) if !file.is_whole => "it is over 256 KiB",
            Some(source) if matches!(source.language, CodeLanguage::Other | CodeLanguage::PowerShell) => {
                "it is not shell, Python, JavaScript or TypeScript"
            }
            Some(source) if source.has_syntax_error() => "it does not parse",
            Some(_) => continue,
        };
        report.unread.insert(path.clone(), why);
    }
}
