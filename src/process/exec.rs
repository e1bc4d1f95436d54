//! Turns a job's program into a file to execute and its arguments.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Job, Language, Program};
use crate::base::files::find_program;
use crate::base::model::Environment;
use crate::base::secrets;

/// A program that is ready to start. A path is an `OsString`, since serde refuses a `PathBuf` that is not text.
#[derive(Serialize, Deserialize)]
pub struct Exec {
    pub path: OsString,
    /// The first is the name that the program sees as its own.
    pub argv: Vec<OsString>,
    /// The last argument is a script for `cmd`, which does not read arguments as other Windows programs do.
    pub ends_with_cmd_script: bool,
    pub environment: Environment,
    pub cwd: OsString,
}

impl Exec {
    /// The job as it is written: a script under its shell, and inside the sandbox if it has one.
    pub fn of(job: &Job) -> io::Result<Self> {
        let argv = match &job.program {
            Program::Script { language, shell, text } => shell_arguments(*language, shell, text),
            Program::Direct(argv) => argv.clone(),
        };
        let name = argv.first().map_or(Path::new(""), Path::new);
        let Some(path) = find_program(name, &job.environment, &job.cwd) else {
            let message = format!("'{}' is not an executable file", name.display());
            return Err(io::Error::new(io::ErrorKind::NotFound, message));
        };
        let exec = Self {
            path: path.into(),
            argv,
            ends_with_cmd_script: matches!(job.program, Program::Script { language: Language::Cmd, .. }),
            environment: job.environment.clone(),
            cwd: job.cwd.clone().into(),
        };
        match &job.sandbox {
            Some(sandbox) => sandbox.wrap(exec),
            None => Ok(exec),
        }
    }

    /// A text that the program printed, without the secrets that it was given.
    pub fn hide_secrets(&self, printed: &str) -> String {
        let command = self.argv.join(OsStr::new(" ")).to_string_lossy().into_owned();
        let variables = self.environment.iter().filter(|(name, _)| name.to_str().is_some_and(secrets::is_secret_name));
        let mut known: Vec<&str> = variables.filter_map(|(_, value)| value.to_str()).collect();
        known.extend(secrets::found_in(&command));
        secrets::hidden_with(printed, &known)
    }
}

fn shell_arguments(language: Language, shell: &Path, script: &str) -> Vec<OsString> {
    let options: &[&str] = match language {
        Language::Posix => &["-c"],
        Language::PowerShell => &["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command"],
        // `/D` skips the registry's start-up commands, and `/S` removes only the outer quotes from the script.
        Language::Cmd => &["/D", "/S", "/C"],
    };
    let mut argv = vec![OsString::from(shell)];
    argv.extend(options.iter().map(OsString::from));
    argv.push(script.into());
    argv
}
