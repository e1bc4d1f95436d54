//! Runs a program and its arguments without the shell, which costs as much as all of hookrun.
//!
//! The hook must not be able to tell, so anything in doubt goes to the shell.

use std::ffi::OsString;
use std::path::Path;

use super::spawn::Exec;
use super::{FileId, find_program};
use crate::model::Environment;
use crate::shell::{Part, Script, Word, is_builtin, is_name};

/// The shell acts on these at start, or gives them a value of its own.
const SHELL_VARIABLES: [&str; 9] = ["ENV", "IFS", "LINENO", "OPTIND", "PPID", "PS1", "PS2", "PS4", "SHELLOPTS"];
const PATTERN_CHARACTERS: [char; 3] = ['*', '?', '['];

pub fn without_shell(shell: &Path, command: &str, environment: &Environment, cwd: &Path) -> Option<Exec> {
    let is_bash = match shell.file_name()?.to_str()? {
        "bash" => true,
        "sh" | "dash" => false,
        _ => return None,
    };
    let passes_unchanged = |name: &str| is_name(name) && !name.starts_with("BASH") && !SHELL_VARIABLES.contains(&name);
    let is_ordinary_path = |path: &str| path.split(':').all(|folder| folder.starts_with('/') && !folder.contains('%'));
    if !environment.iter().all(|(name, _)| name.to_str().is_some_and(passes_unchanged))
        || !is_ordinary_path(environment.get("PATH")?.to_str()?)
        || command.starts_with(['-', '+'])
    {
        return None;
    }
    let script = Script::parse(command).ok()?;
    let words: Vec<String> =
        script.plain_words()?.iter().map(|word| expand(word, environment)).collect::<Option<_>>()?;
    let name = words.first().filter(|name| !is_builtin(name) && !name.starts_with('%'))?;
    let found = find_program(Path::new(name), environment, cwd)?;
    // A script sees this path as `$0`.
    let path = if name.contains('/') { name.into() } else { found };

    let mut environment = environment.clone();
    let is_current = |pwd: &Path| pwd == cwd || (pwd.is_absolute() && FileId::of_path(pwd) == FileId::of_path(cwd));
    if !environment.path("PWD").is_some_and(is_current) {
        environment.set("PWD", cwd);
    }
    if is_bash {
        let level = environment.text("SHLVL").map_or(Some(0), |level| level.parse::<u8>().ok())?;
        environment.path("OLDPWD").is_none_or(Path::is_dir).then_some(())?;
        environment.set("SHLVL", level.to_string());
        environment.set("_", &path);
    }
    Some(Exec { path, argv: words.into_iter().map(OsString::from).collect(), environment })
}

/// The one field that the shell would make of `word`, if it is sure to be one.
fn expand(word: &Word, environment: &Environment) -> Option<String> {
    let is_whole = |name: &str, quoted: bool| {
        let splits = |c: char| c.is_whitespace() || c == '\\' || PATTERN_CHARACTERS.contains(&c);
        environment.text(name).is_some_and(|value| !value.is_empty() && (quoted || !value.contains(splits)))
    };
    let names_a_folder =
        |name: &str| name == "HOME" || ["_DIR", "_ROOT", "_DATA"].iter().any(|end| name.ends_with(end));
    let is_plain = |part: &Part| match part {
        Part::Text { text, quoted } => {
            *quoted || !(text.contains(PATTERN_CHARACTERS) || text.contains(['~', '{', '$']))
        }
        Part::Variable(variable) => names_a_folder(&variable.name) && is_whole(&variable.name, variable.quoted),
        Part::Home => is_whole("HOME", true),
        Part::Computed => false,
    };
    word.parts.iter().all(is_plain).then(|| word.expand(environment))?
}
