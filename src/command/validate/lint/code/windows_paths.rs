//! Paths that are written as cmd takes them, in a command that another shell runs.

use super::{Body, Inspection, LintReport};
use crate::base::model::Code;
use crate::process::Language;
use crate::shell::{Join, SimpleCommand, is_name};

/// Reports a path whose backslashes a POSIX shell removes, and says whether there is one.
pub fn backslashes(body: &Body, command: &SimpleCommand, report: &mut LintReport) -> bool {
    let mut paths = command.innermost().first().into_iter().chain(command.interpreted_script());
    let Some(word) = paths.find(|word| has_bare_backslash(body.text_at(&word.span))) else { return false };
    let help = format!("Write {}; forward slashes work on Windows too", body.text_at(&word.span).replace('\\', "/"));
    report
        .add(body, Code::BackslashPath, &word.span, "the shell removes the backslashes in this path", help)
        .costs("The script is not found, and the hook fails every time");
    true
}

/// Whether a word has a backslash outside quotes, before what can only be the next name of a path.
fn has_bare_backslash(written: &str) -> bool {
    let mut quote = None;
    // A backslash before a program's name only skips an alias.
    let mut characters = written.trim_start_matches('\\').chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '"' | '\'') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, '\\') if characters.next().is_some_and(|next| next.is_alphanumeric() || next == '.') => return true,
            _ => {}
        }
    }
    false
}

/// Reports a `%NAME%` that no cmd gets to expand. Says whether there is one, since either way its path is not known.
pub fn percent_variable(
    inspection: &Inspection,
    body: &Body,
    command: &SimpleCommand,
    report: &mut LintReport,
) -> bool {
    let mut words = command.words.iter().chain(&command.redirections.outputs);
    let Some((word, name)) = words.find_map(|word| Some((word, percent_name(&word.text)?))) else {
        return false;
    };
    if inspection.language() != Some(Language::Cmd) && command.name() != "cmd" {
        let message = format!("only cmd expands %{name}%, and cmd does not run this hook");
        let help = format!("Write ${}{name}", if body.unit.is_foreign { "env:" } else { "" });
        let finding = report.add(body, Code::UnknownVariable, &word.span, message, help);
        if command.files_run().any(|file| file.span == word.span) && command.followed_by != Join::Or {
            finding.costs("The script is not found");
        } else {
            finding.warning().costs("It is passed on as it is written");
        }
    }
    true
}

/// The name in a word such as `%USERPROFILE%/guard.js`. A format such as `%Y%m` has none.
fn percent_name(text: &str) -> Option<&str> {
    let (name, rest) = text.strip_prefix('%')?.split_once('%')?;
    (name.len() > 2 && is_name(name) && (rest.is_empty() || rest.starts_with(['/', '\\']))).then_some(name)
}
