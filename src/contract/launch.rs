//! How a hook starts: its program, folder and environment.

use std::path::{Path, PathBuf};

use super::{CommandHandler, Hook, HttpHandler, Settings};
use crate::model::{Environment, Project};
use crate::process::{HttpRequest, Language, Program, Sandbox, find_program};
use crate::shell::{Command, Script, SyntaxError};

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

    /// The hook's command under `shell`, or its program with its `args`, with the caller's environment.
    pub fn launch(&self, command: &CommandHandler, shell: impl Into<PathBuf>, cwd: &Path) -> Launch {
        let program = match &command.args {
            Some(args) => Program::Direct([&command.text].into_iter().chain(args).map(Into::into).collect()),
            None => Program::Script { language: Language::Posix, shell: shell.into(), text: command.text.clone() },
        };
        Launch { program, environment: self.environment.clone(), cwd: cwd.to_owned(), sandbox: None, data_folder: None }
    }

    /// bash, or `sh` on a machine without it.
    pub fn bash(&self) -> PathBuf {
        let found = ["bash", "/bin/bash"]
            .iter()
            .find_map(|name| find_program(Path::new(name), self.environment, Path::new("/")));
        found.unwrap_or_else(|| "/bin/sh".into())
    }

    pub fn folder(&self) -> &Path {
        &self.hook.source.folder
    }
}

impl Launch {
    /// What it runs. A program with `args` is a script of one command.
    pub fn script(&self) -> Result<Script, SyntaxError> {
        match &self.program {
            Program::Script { text: command, .. } => Script::parse(command),
            Program::Direct(argv) => Ok(Script { commands: vec![Command::verbatim(argv)], ..Script::default() }),
        }
    }

    pub fn with(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.environment.set(name, value.as_ref());
        self
    }

    /// Adds a handler's own variables, in whose values `$NAME` and `${NAME}` expand.
    pub fn with_expanded(mut self, variables: &[(String, String)]) -> Self {
        for (name, value) in variables {
            let quoted = format!("\"{}\"", value.replace('\\', r"\\").replace('"', "\\\"").replace('`', r"\`"));
            let expand = |script: Script| script.commands.last()?.words.first()?.expand(&self.environment);
            let expanded = Script::parse(&quoted).ok().and_then(expand);
            self.environment.set(name, expanded.as_ref().unwrap_or(value));
        }
        self
    }

    /// Inserts texts into a shell command, each at an offset that `places` finds in it.
    pub fn inserting(mut self, places: impl FnOnce(&Script) -> Vec<(usize, &'static str)>) -> Self {
        if let Program::Script { text: command, .. } = &mut self.program
            && let Ok(script) = Script::parse(command)
        {
            let mut places = places(&script);
            places.sort_by_key(|(at, _)| *at);
            places.iter().rev().for_each(|(at, text)| command.insert_str(*at, text));
        }
        self
    }
}
