//! Turns a job's program into a file to execute and its arguments.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::{Job, Language, Program};
use crate::base::files::find_program;
use crate::base::model::Environment;

/// A program that has been found, ready to start.
pub struct Exec {
    pub path: PathBuf,
    /// The first is the name that the program sees as its own.
    pub argv: Vec<OsString>,
    /// The last argument is a script for `cmd`, which does not read arguments as other Windows programs do.
    pub ends_with_cmd_script: bool,
    pub environment: Environment,
    pub cwd: PathBuf,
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
            path,
            argv,
            ends_with_cmd_script: matches!(job.program, Program::Script { language: Language::Cmd, .. }),
            environment: job.environment.clone(),
            cwd: job.cwd.clone(),
        };
        match &job.sandbox {
            Some(sandbox) => sandbox.wrap(exec),
            None => Ok(exec),
        }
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
