//! How a hook starts: its program, folder and environment.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{CommandHandler, Field, Hook, HttpHandler, Settings, WindowsShell};
use crate::base::files::find_program;
use crate::base::model::{Environment, Project};
use crate::process::{HttpRequest, Language, Program, Sandbox};
use crate::shell::{Script, SyntaxError};

/// What a launch may depend on. Outside a call, the session's texts are empty.
#[derive(Clone, Copy)]
pub struct LaunchContext<'a> {
    pub hook: &'a Hook,
    pub settings: Settings<'a>,
    pub environment: &'a Environment,
    pub project: &'a Project,
    pub session_id: &'a str,
    pub transcript_path: &'a str,
    pub tool_name: &'a str,
}

pub struct Launch {
    pub program: Program,
    pub environment: Environment,
    pub cwd: PathBuf,
    pub sandbox: Option<Sandbox>,
    /// A folder that the agent promises the hook, to be made before it runs.
    pub data_folder: Option<PathBuf>,
}

/// The shell that an agent uses on Linux and macOS.
pub enum UnixShell {
    Sh,
    /// bash, or `sh` on a machine without it.
    Bash,
    At(PathBuf),
}

impl<'a> LaunchContext<'a> {
    pub fn command(&self) -> Result<&'a CommandHandler, String> {
        self.hook.command().ok_or_else(|| "it is not a command".into())
    }

    /// How the hook's dialect starts it. An error is why it cannot start.
    pub fn prepare(&self) -> Result<Launch, String> {
        (self.hook.dialect().launch)(self, self.command()?)
    }

    /// What an `http` hook sends. An error is why it may send nothing.
    pub fn http_request(&self, handler: &HttpHandler) -> Result<HttpRequest, String> {
        let rules = self.hook.dialect().http.as_ref().ok_or("its agent has no http handlers")?;
        (rules.request)(self, handler)
    }

    /// The command under the agent's shell, or its program with its `args`, with the caller's environment.
    pub fn launch(&self, command: &CommandHandler, unix_shell: UnixShell, cwd: &Path) -> Launch {
        let windows = &self.hook.dialect().windows;
        let wants_powershell = self.hook.field(Field::Shell) == Some("powershell");
        let program = if let Some(args) = &command.args {
            Program::Direct([&command.text].into_iter().chain(args).map(Into::into).collect())
        } else if wants_powershell || self.environment.platform().is_windows() {
            self.script_under(windows, &command.text)
        } else {
            let shell = match unix_shell {
                UnixShell::Sh => "/bin/sh".into(),
                UnixShell::Bash => self.find(&["bash", "/bin/bash"]).unwrap_or_else(|| "/bin/sh".into()),
                UnixShell::At(shell) => shell,
            };
            Program::Script { language: Language::Posix, shell, text: command.text.clone() }
        };
        Launch { program, environment: self.environment.clone(), cwd: cwd.to_owned(), sandbox: None, data_folder: None }
    }

    pub fn script_under(&self, shell: &WindowsShell, text: &str) -> Program {
        Program::Script {
            language: shell.language,
            shell: self.find(shell.programs).unwrap_or_else(|| shell.programs[0].into()),
            text: format!("{text}{}", shell.suffix),
        }
    }

    /// The first of these programs that exists. It is never one that the project supplies.
    pub fn find(&self, programs: &[&str]) -> Option<PathBuf> {
        programs.iter().find_map(|name| find_program(Path::new(name), self.environment, Path::new("/")))
    }

    /// The hook's project directory.
    pub fn folder(&self) -> &'a Path {
        &self.hook.source.folder
    }
}

impl Launch {
    /// What it runs. A program with `args` is a script of one command.
    pub fn script(&self) -> Result<Script, SyntaxError> {
        match &self.program {
            Program::Script { text, .. } => Script::parse(text),
            Program::Direct(argv) => Ok(Script::verbatim(argv.iter().map(|word| word.to_str().unwrap_or_default()))),
        }
    }

    pub fn with(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.set(name, value.as_ref());
        self
    }

    /// Gives several variables the same value.
    pub fn with_each(mut self, names: &[&str], value: impl AsRef<OsStr>) -> Self {
        for name in names {
            self.environment.set(name, value.as_ref());
        }
        self
    }

    pub fn with_all(mut self, variables: &[(String, String)]) -> Self {
        for (name, value) in variables {
            self.environment.set(name, value);
        }
        self
    }

    /// Adds variables in whose values `$NAME` and `${NAME}` expand.
    pub fn with_expanded(mut self, variables: &[(String, String)]) -> Self {
        for (name, value) in variables {
            let expanded = expand(value, &self.environment);
            self.environment.set(name, expanded.as_ref().unwrap_or(value));
        }
        self
    }

    /// The text of a script, to be changed. `None` for a program with `args`, or a script in another language.
    pub fn text_in(&mut self, wanted: Language) -> Option<&mut String> {
        match &mut self.program {
            Program::Script { language, text, .. } if *language == wanted => Some(text),
            _ => None,
        }
    }
}

/// The text as a shell would give it between double quotes, if all its variables are set.
fn expand(text: &str, environment: &Environment) -> Option<String> {
    let quoted = format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('`', r"\`"));
    Script::parse(&quoted).ok()?.commands.last()?.words.first()?.expand(environment)
}
