//! Variables that no agent sets, and folders that are left unquoted.

use std::path::Path;

use super::wording::{are_synonyms, folded, is_a_name_for_the_call, names_a_part_of_the_call};
use super::{Body, Inspection, LintReport, may_be_a_plugins};
use crate::agent;
use crate::base::document::{Finding, Repair};
use crate::base::model::text::nearest;
use crate::base::model::{Code, Environment, Severity, Span};
use crate::command::validate::lint::fix::replacing_string;
use crate::command::validate::lint::script::facts::VariableRead;
use crate::matcher::wildcard;
use crate::shell::{Script, SimpleCommand, Variable, Word, is_listed};

/// Names that people expect an agent to set, besides those that start with an agent's name.
const EXPECTED: &str = "TOOL_* FILE_PATH* FILEPATH FILE HOOK_* PLUGIN_* extensionPath USER_PROMPT ARGUMENTS \
    workspaceFolder workspaceRoot";
/// Shells give these a value themselves.
const SHELL_OWN: &str = "_ PWD OLDPWD PPID RANDOM SECONDS LINENO IFS UID EUID HOSTNAME OSTYPE SHLVL REPLY OPTARG \
    OPTIND PIPESTATUS SHELL EPOCHSECONDS";
/// Users set variables with these endings themselves, under an agent's name.
const USERS_OWN: [&str; 6] = ["KEY", "TOKEN", "SECRET", "MODEL", "URL", "HOME"];
/// The starts of names that stand for a tool's call, with or without an agent's name before them.
const TOOL_NAMES: [&str; 7] = ["toolinput", "toolname", "toolarg", "toolparam", "tooloutput", "toolres", "userprompt"];

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    if inspection.bodies.iter().all(|body| body.facts().variables.is_empty()) {
        return;
    }
    for body in inspection.bodies.iter().filter(|body| !body.unit.is_foreign) {
        for variable in &body.facts().variables {
            if is_set(inspection, &variable.name) {
                report.excuse(body, Code::UnknownVariable, &variable.span);
            } else if stands_for_the_call(inspection, body, &variable.name) {
                call_variable(inspection, body, variable, report);
            } else if !variable.is_optional && (body.unit.is_in_config || !inspection.has_unseen_code) {
                other_variable(inspection, body, variable, report);
            }
        }
        if body.unit.is_in_config {
            unquoted_folders(inspection, body, report);
        }
    }
}

fn is_set(inspection: &Inspection, name: &str) -> bool {
    inspection.agents_variables().get(name).is_some()
        || inspection.dialect().lint.other_variables.iter().any(|pattern| wildcard(pattern, name))
        || inspection.assigns(name)
}

/// What follows an agent's name: `TOOL_INPUT` of `CLAUDE_TOOL_INPUT`.
fn after_agents_name(name: &str) -> Option<&str> {
    let (prefix, rest) = name.split_once('_')?;
    let is_an_agent = name.starts_with(char::is_uppercase) && agent::dialect_named(&prefix.to_lowercase()).is_some();
    is_an_agent.then_some(rest)
}

/// The name without an agent's name, and without the `HOOK_` that may follow that.
fn stem(name: &str) -> &str {
    after_agents_name(name).unwrap_or(name).trim_start_matches("HOOK_")
}

/// Whether a name can only mean a part of the call.
fn stands_for_the_call(inspection: &Inspection, body: &Body, name: &str) -> bool {
    if !name.starts_with(char::is_uppercase) || is_users_own(name) {
        return false;
    }
    if TOOL_NAMES.iter().any(|start| folded(stem(name)).starts_with(start)) {
        return true;
    }
    let is_named_for_an_agent = after_agents_name(name).is_some();
    // A guard that reads no stdin has to get the call from somewhere.
    if inspection.is_guard() && inspection.ignores_stdin() {
        if is_named_for_an_agent || is_expected(name) {
            return is_a_name_for_the_call(stem(name)) || matches!(stem(name), "DATA" | "ARGUMENTS" | "ARGS");
        }
        return matches!(name, "COMMAND" | "CMD" | "INPUT" | "PAYLOAD");
    }
    let keys = inspection.dialect().payload_keys(inspection.hook.event);
    let is_a_key = body.unit.is_in_config && keys.iter().any(|key| folded(key.name) == folded(stem(name)));
    (is_named_for_an_agent || (body.unit.is_in_config && is_expected(name)))
        && (names_a_part_of_the_call(stem(name)) || is_a_key)
}

fn is_users_own(name: &str) -> bool {
    USERS_OWN.iter().any(|word| name.ends_with(word)) || name.contains("CONFIG") || name.contains("LOG")
}

fn is_expected(name: &str) -> bool {
    EXPECTED.split(' ').any(|pattern| wildcard(pattern, name))
}

fn call_variable(inspection: &Inspection, body: &Body, variable: &VariableRead, report: &mut LintReport) {
    let is_only_source = inspection.ignores_stdin();
    let has_a_default = body.text_at(&variable.span).split_once(":-").is_some_and(|(_, default)| default != "}");
    let is_a_mere_option = body.unit.is_in_config && has_a_default && !inspection.is_guard();
    if is_a_mere_option || (!is_only_source && has_another_source(inspection, body, variable)) {
        return;
    }
    let help = "Read the payload, which is JSON on stdin, as with `jq -r .tool_input.file_path`";
    let finding = report_unset(inspection, body, variable, help, report);
    if is_only_source && inspection.is_guard() {
        finding.costs("It is empty, so the guard never sees the call").severity = Severity::Error;
    }
}

/// Whether a hook that may read stdin can get from there what the variable stands for.
fn has_another_source(inspection: &Inspection, body: &Body, variable: &VariableRead) -> bool {
    if body.unit.is_in_config && !variable.is_optional {
        return false;
    }
    let reads = || inspection.payload_readers().flat_map(|body| &body.facts().keys);
    let reads_the_same = reads().flat_map(|read| &read.path).any(|key| are_synonyms(key, stem(&variable.name)));
    let may_read_anything = reads().next().is_none() || reads().any(|read| read.path.is_empty());
    inspection.has_unseen_code || reads_the_same || may_read_anything
}

fn other_variable(inspection: &Inspection, body: &Body, variable: &VariableRead, report: &mut LintReport) {
    let name = &variable.name;
    let is_named_for_an_agent = after_agents_name(name).is_some() && !is_users_own(name);
    if is_named_for_an_agent || (body.unit.is_in_config && is_expected(name)) {
        let finding = report_unset(inspection, body, variable, &help_for(inspection, name), report);
        let mut files = body.commands().iter().flat_map(SimpleCommand::files_run);
        let is_in_a_path = body.unit.is_in_config && files.any(|word| word.span.contains(&variable.span.start));
        if is_in_a_path && !may_be_a_plugins(inspection.hook) {
            finding.costs("It is empty, so the script is not found").severity = Severity::Error;
        }
    } else if body.unit.is_in_config && is_withheld(inspection, name) {
        let message = format!("{} does not pass ${name} on to hooks", inspection.title());
        report
            .warn(body, Code::UnknownVariable, &variable.span, message, "Set it in the agent's settings for hooks")
            .costs("It is empty");
    }
}

fn help_for(inspection: &Inspection, name: &str) -> String {
    let names = || inspection.agents_variables().iter().filter_map(|(name, _)| name.to_str());
    let is_folder = ["_DIR", "_ROOT", "Path"].iter().any(|end| name.ends_with(end)) || name.starts_with("workspace");
    let is_the_projects = name.contains("PROJECT") || name.to_lowercase().contains("workspace");
    let root = inspection.root_variable().filter(|_| is_folder);
    let root = if is_the_projects { names().find(|own| own.contains("PROJECT")) } else { root.as_deref() };
    match names().find(|own| stem(own) == stem(name)).or(nearest(name, names())).or(root) {
        Some(meant) => format!("Write ${meant}, if that is meant"),
        None if is_folder => "Use a path from the folder that the hook starts in".into(),
        None => "Read the payload, which is JSON on stdin, as with `jq -r .session_id`".into(),
    }
}

/// Whether the agent would drop the variable even if the user had it set.
fn is_withheld(inspection: &Inspection, name: &str) -> bool {
    let is_shells_own = name.starts_with("BASH") || is_listed(name, SHELL_OWN);
    !is_shells_own && inspection.environment_from(name, "set").get(name).is_none()
}

fn report_unset<'r>(
    inspection: &Inspection,
    body: &Body,
    variable: &VariableRead,
    help: &str,
    report: &'r mut LintReport,
) -> &'r mut Finding {
    let message = format!("{} does not set ${} for this hook", inspection.title(), variable.name);
    report.warn(body, Code::UnknownVariable, &variable.span, message, help).costs("It is empty")
}

fn unquoted_folders(inspection: &Inspection, body: &Body, report: &mut LintReport) {
    let Some(first) = bare_folders(&body.unit.source.script, inspection).first().copied() else { return };
    let name = &first.name;
    let finding = report
        .warn(body, Code::UnquotedRoot, &first.span, format!("${name} is not in quotes"), format!("Write \"${name}\""))
        .costs("The hook fails in a folder whose path has a space");
    finding.repair = quoting(inspection);
}

/// The uses of the agent's folders that the shell would split at a space.
fn bare_folders<'s>(script: &'s Script, inspection: &Inspection) -> Vec<&'s Variable> {
    let is_folder = |name: &str| {
        name != Environment::HOME_VARIABLE && inspection.agents_variables().path(name).is_some_and(Path::has_root)
    };
    let splits_words = |command: &&SimpleCommand| !command.declares() && command.name() != "[[";
    let words = script.commands.iter().filter(splits_words).flat_map(|command| &command.words);
    let mut variables: Vec<&Variable> =
        words.flat_map(Word::variables).filter(|read| !read.quoted && is_folder(&read.name)).collect();
    variables.sort_by_key(|variable| variable.span.start);
    variables
}

/// The command as its file has it is read again, since the agent may change it before the shell gets it.
fn quoting(inspection: &Inspection) -> Option<Repair> {
    let written = &inspection.hook.command()?.text;
    let script = Script::parse(written).ok()?;
    let mut spans: Vec<Span> = bare_folders(&script, inspection).iter().map(|variable| variable.span.clone()).collect();
    // Between single quotes, the script of `bash -c '…'` stands as it is.
    for word in script.commands.iter().filter_map(SimpleCommand::inline_script) {
        let code = &word.text;
        if written.get(word.span.clone()) == Some(&format!("'{code}'"))
            && let Ok(inner) = Script::parse(code)
        {
            let moved = |span: &Span| word.span.start + 1 + span.start..word.span.start + 1 + span.end;
            spans.extend(bare_folders(&inner, inspection).iter().map(|variable| moved(&variable.span)));
        }
    }
    spans.sort_by_key(|span| span.start);
    let mut quoted = String::new();
    let mut end = 0;
    for span in spans {
        if span.start >= end {
            quoted += &format!("{}\"{}\"", written.get(end..span.start)?, written.get(span.clone())?);
            end = span.end;
        }
    }
    quoted += written.get(end..)?;
    replacing_string(&inspection.hook.document, &inspection.hook.span, written, &quoted)
}
