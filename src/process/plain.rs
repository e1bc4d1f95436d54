//! Starts a plain command, such as `./guard.sh --strict`, without its shell. That saves about a millisecond.
//!
//! The hook must not be able to tell, so anything in doubt goes to the shell.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::exec::Exec;
use super::{Job, Language, Program};
use crate::base::files::{FileId, find_program};
use crate::base::model::{Environment, Platform};
use crate::shell::{Script, Word, WordPart, is_builtin, is_name};

/// The shell acts on these at start, or gives them a value of its own.
const SHELL_VARIABLES: [&str; 9] = ["ENV", "IFS", "LINENO", "OPTIND", "PPID", "PS1", "PS2", "PS4", "SHELLOPTS"];
const PATTERN_CHARACTERS: [char; 3] = ['*', '?', '['];

/// The shells whose effects on a command's environment are known.
#[derive(Clone, Copy, PartialEq)]
enum Shell {
    Dash,
    Bash,
}

pub fn without_shell(job: &Job) -> Option<Exec> {
    let Program::Script { language: Language::Posix, shell, text } = &job.program else { return None };
    // The shells of other systems are other programs, or other versions, under the same names.
    if Platform::CURRENT != Platform::Linux || job.sandbox.is_some() || !passes_through_a_shell(&job.environment) {
        return None;
    }
    let words = plain_words(text, &job.environment)?;
    let name = words.first()?;
    // A `%` starts a job's name.
    if is_builtin(name) || name.starts_with('%') {
        return None;
    }
    let shell = identify(shell, job)?;
    let found = find_program(Path::new(name), &job.environment, &job.cwd)?;
    // A script sees this path as `$0`.
    let path = if name.contains('/') { PathBuf::from(name) } else { found };
    Some(Exec {
        environment: environment_under(shell, &path, job)?,
        path: path.into(),
        argv: words.into_iter().map(OsString::from).collect(),
        ends_with_cmd_script: false,
        cwd: job.cwd.clone().into(),
    })
}

/// `sh` is a link to dash on Debian, to bash on Fedora and Arch, and to something else elsewhere.
fn identify(shell: &Path, job: &Job) -> Option<Shell> {
    let program = if shell.file_name()? != "sh" {
        shell.to_owned()
    } else if shell.is_absolute() {
        shell.read_link().ok()?
    } else {
        find_program(shell, &job.environment, &job.cwd)?.read_link().ok()?
    };
    match program.file_name()?.to_str()? {
        "dash" => Some(Shell::Dash),
        "bash" => Some(Shell::Bash),
        _ => None,
    }
}

/// Whether a shell would pass every variable on as it is, and search `PATH` as `find_program` does.
fn passes_through_a_shell(environment: &Environment) -> bool {
    for (name, _) in environment.iter() {
        let Some(name) = name.to_str() else { return false };
        if !is_name(name) || name.starts_with("BASH") || SHELL_VARIABLES.contains(&name) {
            return false;
        }
    }
    let Some(path) = environment.get("PATH").and_then(|path| path.to_str()) else { return false };
    // dash reads a `%` in a folder's name as an option.
    path.split(':').all(|folder| folder.starts_with('/') && !folder.contains('%'))
}

/// The job's variables, with those that `shell` would set for the program at `path`.
fn environment_under(shell: Shell, path: &Path, job: &Job) -> Option<Environment> {
    let mut environment = job.environment.clone();
    let names_cwd =
        |pwd: &Path| pwd == job.cwd || (pwd.is_absolute() && FileId::of_path(pwd) == FileId::of_path(&job.cwd));
    if !environment.path("PWD").is_some_and(names_cwd) {
        environment.set("PWD", &job.cwd);
    }
    if shell == Shell::Bash {
        // bash drops an `OLDPWD` that is not a folder.
        if environment.path("OLDPWD").is_some_and(|folder| !folder.is_dir()) {
            return None;
        }
        // It adds one to the level, and takes that off again when it replaces itself with the program.
        let level: u8 = match environment.text("SHLVL") {
            Some(level) => level.parse().ok()?,
            None => 0,
        };
        environment.set("SHLVL", level.to_string());
        environment.set("_", path);
    }
    Some(environment)
}

/// The program and its arguments, if the script is one simple command whose every word is sure to be one argument.
fn plain_words(script: &str, environment: &Environment) -> Option<Vec<String>> {
    // The shell would take such a script for one of its own options.
    if script.starts_with(['-', '+']) {
        return None;
    }
    let script = Script::parse(script).ok()?;
    script.plain_words()?.iter().map(|word| expand(word, environment)).collect()
}

fn expand(word: &Word, environment: &Environment) -> Option<String> {
    if word.parts.iter().all(|part| is_plain(part, environment)) { word.expand(environment) } else { None }
}

fn is_plain(part: &WordPart, environment: &Environment) -> bool {
    match part {
        WordPart::Text { quoted: true, .. } => true,
        WordPart::Text { text, .. } => !text.contains(PATTERN_CHARACTERS) && !text.contains(['~', '{', '$']),
        WordPart::Variable(variable) => {
            names_a_folder(&variable.name) && stays_one_word(&variable.name, variable.quoted, environment)
        }
        WordPart::Home => stays_one_word("HOME", true, environment),
        WordPart::Computed => false,
    }
}

/// Only these variables are expanded here, since the shell sets none of them itself.
fn names_a_folder(variable: &str) -> bool {
    variable == "HOME" || ["_DIR", "_ROOT", "_DATA"].iter().any(|ending| variable.ends_with(ending))
}

fn stays_one_word(variable: &str, is_quoted: bool, environment: &Environment) -> bool {
    let Some(value) = environment.get(variable).and_then(|value| value.to_str()) else { return false };
    let splits_or_expands = |c: char| c.is_whitespace() || c == '\\' || PATTERN_CHARACTERS.contains(&c);
    !value.is_empty() && (is_quoted || !value.contains(splits_or_expands))
}
