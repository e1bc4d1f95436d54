//! Variables that no agent sets, and folders that are left unquoted.

use std::collections::HashSet;

use super::Inspection;
use super::script_file::ScriptFile;
use crate::contract::Dialect;
use crate::dialect;
use crate::document::Finding;
use crate::matcher::wildcard;
use crate::model::text::nearest;
use crate::model::{Code, Environment, Severity, Span};
use crate::shell::{Command, Part, Script, Variable, is_name};

/// Names that people expect an agent to set, besides those that start with an agent's name.
const EXPECTED: [&str; 8] =
    ["TOOL_*", "FILE_PATH*", "FILEPATH", "FILE", "HOOK_*", "PLUGIN_ROOT", "USER_PROMPT", "ARGUMENTS"];
/// Shells give these a value themselves.
const SHELL_OWN: &str = "PWD OLDPWD PPID RANDOM SECONDS LINENO IFS UID EUID HOSTNAME OSTYPE SHLVL REPLY OPTARG OPTIND \
    PIPESTATUS SHELL EPOCHSECONDS";

/// Users set these themselves, under an agent's name.
const USERS_OWN: [&str; 6] = ["KEY", "TOKEN", "SECRET", "MODEL", "URL", "HOME"];

pub fn check(run: &mut Inspection, files: &[ScriptFile]) {
    let own = run.agents_variables();
    let (script, dialect) = (run.script, run.hook.dialect());
    for variable in unset_variables(script, &own, dialect) {
        if has_an_agents_prefix(&variable.name) || EXPECTED.iter().any(|pattern| wildcard(pattern, &variable.name)) {
            let is_in_a_path = script
                .commands
                .iter()
                .flat_map(Command::files_run)
                .any(|word| word.span.contains(&variable.span.start));
            let finding = report_unset(run, &variable.name, &variable.span, &own);
            if is_in_a_path {
                finding.costs("It is empty, so the script is not found").severity = Severity::Error;
            }
        } else if is_withheld(run, &variable.name) {
            let message = format!("{} does not pass ${} on to hooks", dialect.title, variable.name);
            run.report(Code::UnknownVariable, &variable.span, message, "Set it in the agent's settings for hooks")
                .warning()
                .costs("It is empty");
        }
    }
    for (file, inner) in files.iter().filter_map(|file| Some((file, file.script()?))) {
        // A script may get any other name from a file that it sources.
        let invented = |name: &str| has_an_agents_prefix(name) && !script.assigned.iter().any(|given| given == name);
        if let Some(variable) =
            unset_variables(&inner, &own, dialect).into_iter().find(|variable| invented(&variable.name))
        {
            report_unset(run, &variable.name, &(0..0), &own).message += &format!(", and {} uses it", file.name);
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

/// The first use of each variable that neither the script nor the agent sets, and that has no fallback.
fn unset_variables<'s>(script: &'s Script, own: &Environment, dialect: &Dialect) -> Vec<&'s Variable> {
    let with_fallback = script.variables.iter().filter(|variable| variable.has_fallback).map(|variable| &variable.name);
    let mut settled: HashSet<&String> = script.assigned.iter().chain(with_fallback).collect();
    let is_the_agents =
        |name| own.get(name).is_some() || dialect.lint.other_variables.iter().any(|set| wildcard(set, name));
    script.variables.iter().filter(|v| is_name(&v.name) && !is_the_agents(&v.name) && settled.insert(&v.name)).collect()
}

fn has_an_agents_prefix(name: &str) -> bool {
    let is_an_agent = |(prefix, _): (&str, _)| dialect::named(&prefix.to_lowercase()).is_some();
    name.starts_with(char::is_uppercase)
        && name.split_once('_').is_some_and(is_an_agent)
        && !USERS_OWN.iter().any(|ending| name.ends_with(ending))
}

/// Whether the agent would drop the variable even if the user had it set.
fn is_withheld(run: &Inspection, name: &str) -> bool {
    let environment: Environment = [(name, "set")].into_iter().collect();
    let is_shells_own = name.starts_with("BASH") || name == "_" || SHELL_OWN.split(' ').any(|own| own == name);
    !is_shells_own && run.environment_from(&environment).get(name).is_none()
}

fn report_unset<'r>(run: &'r mut Inspection, name: &str, at: &Span, own: &Environment) -> &'r mut Finding {
    let names = || own.iter().filter_map(|(name, _)| name.to_str());
    let is_folder = |name: &str| name.ends_with("_DIR") || name.ends_with("_ROOT");
    let help = match nearest(name, names()).or(names().find(|own| is_folder(name) && own.ends_with("_DIR"))) {
        Some(meant) => format!("Write ${meant}, if that is meant"),
        None if is_folder(name) => "Use a path from the folder that the hook starts in".into(),
        None => "Read the payload on stdin, as with `jq -r .tool_input.file_path`".into(),
    };
    let message = format!("{} does not set ${name} for this hook", run.hook.dialect().title);
    run.report(Code::UnknownVariable, at, message, help).warning().costs("It is empty")
}
