//! Variables that no agent sets, and folders that are left unquoted.

use super::Inspection;
use crate::dialect;
use crate::matcher::wildcard;
use crate::model::text::nearest;
use crate::model::{Code, Environment};
use crate::shell::{Part, Variable};

/// Names that people expect an agent to set, besides those that start with an agent's name.
const EXPECTED: [&str; 8] =
    ["TOOL_*", "FILE_PATH*", "FILEPATH", "FILE", "HOOK_*", "PLUGIN_ROOT", "USER_PROMPT", "ARGUMENTS"];
/// Shells give these a value themselves.
const SHELL_OWN: &str = "PWD OLDPWD PPID RANDOM SECONDS LINENO IFS UID EUID HOSTNAME OSTYPE SHLVL REPLY OPTARG OPTIND \
    PIPESTATUS SHELL EPOCHSECONDS";

pub fn check(run: &mut Inspection) {
    let own = run.agents_variables();
    let (script, dialect) = (run.script, run.hook.dialect());
    let is_set = |name: &str| {
        own.get(name).is_some()
            || script.assigned.iter().any(|assigned| assigned == name)
            || script.variables.iter().any(|variable| variable.name == name && variable.has_fallback)
            || dialect.other_variables.split(' ').any(|pattern| wildcard(pattern, name))
    };
    for variable in
        script.variables.iter().filter(|variable| crate::shell::is_name(&variable.name) && !is_set(&variable.name))
    {
        if seems_an_agents(&variable.name) {
            report_unset(run, variable, &own);
        } else if is_withheld(run, &variable.name) {
            let message = format!("{} does not pass ${} on to hooks", dialect.title, variable.name);
            run.report(Code::UnknownVariable, &variable.span, message, "Set it in the agent's settings for hooks")
                .warning()
                .costs("It is empty");
        }
    }
    let is_folder =
        |variable: &Variable| variable.name != "HOME" && own.text(&variable.name).is_some_and(|v| v.starts_with('/'));
    let parts = script
        .commands
        .iter()
        .filter(|command| !command.declares())
        .flat_map(|command| &command.words)
        .flat_map(|word| &word.parts);
    let mut variables =
        parts.filter_map(|part| if let Part::Variable(variable) = part { Some(variable) } else { None });
    if let Some(bare) = variables.find(|variable| !variable.quoted && is_folder(variable)) {
        let name = &bare.name;
        run.report(Code::UnquotedRoot, &bare.span, format!("${name} is not in quotes"), format!("Write \"${name}\""))
            .warning()
            .costs("The hook fails in a folder whose path has a space");
    }
}

fn seems_an_agents(name: &str) -> bool {
    let prefix = name.split_once('_').map(|(prefix, _)| prefix.to_lowercase());
    prefix.is_some_and(|prefix| dialect::named(&prefix).is_some() && name.starts_with(char::is_uppercase))
        || EXPECTED.iter().any(|pattern| wildcard(pattern, name))
}

/// Whether the agent would drop the variable even if the user had it set.
fn is_withheld(run: &Inspection, name: &str) -> bool {
    let environment: Environment = [(name, "set")].into_iter().collect();
    let is_shells_own = name.starts_with("BASH") || name == "_" || SHELL_OWN.split(' ').any(|own| own == name);
    !is_shells_own && run.environment_from(&environment).get(name).is_none()
}

fn report_unset(run: &mut Inspection, variable: &Variable, own: &Environment) {
    let name = variable.name.as_str();
    let names = || own.iter().filter_map(|(name, _)| name.to_str());
    let is_folder = |name: &str| name.ends_with("_DIR") || name.ends_with("_ROOT");
    let help = match nearest(name, names()).or(names().find(|own| is_folder(name) && own.ends_with("_DIR"))) {
        Some(meant) => format!("Write ${meant}, if that is meant"),
        None if is_folder(name) => "Use a path from the folder that the hook starts in".into(),
        None => "Read the payload on stdin, as with `jq -r .tool_input.file_path`".into(),
    };
    let message = format!("{} does not set ${name} for this hook", run.hook.dialect().title);
    run.report(Code::UnknownVariable, &variable.span, message, help).warning().costs("It is empty");
}
