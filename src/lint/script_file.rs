//! A script that a hook runs, and whether it can start.

use std::io::Read;
use std::path::Path;

use super::Inspection;
use super::endings::Endings;
use crate::model::{Code, Span};
use crate::process::{Program, is_executable, open_regular};
use crate::shell::{Script, has_script_ending, is_shell};

/// Enough of a script to judge it by.
const MOST_READ: u64 = 256 << 10;

pub struct ScriptFile {
    /// For messages.
    pub name: String,
    pub text: String,
    /// The program that the command runs it with.
    interpreter: Option<String>,
}

impl ScriptFile {
    pub fn read(path: &Path, name: &str, interpreter: Option<String>) -> Option<Self> {
        let mut bytes = Vec::new();
        open_regular(path).and_then(|(file, _)| file.take(MOST_READ).read_to_end(&mut bytes)).ok()?;
        // Not decoded as a config is: the system sees a byte order mark too.
        Some(Self { name: name.to_owned(), text: String::from_utf8_lossy(&bytes).into_owned(), interpreter })
    }

    /// The text after `-c` or `-e`.
    pub fn inline(interpreter: String, text: String) -> Self {
        Self { name: format!("the {interpreter} code"), text, interpreter: Some(interpreter) }
    }

    fn first_line(&self) -> &str {
        self.text.split('\n').next().unwrap_or_default()
    }

    /// The program that its `#!` line names, if that line counts.
    pub fn shebang(&self) -> Option<&str> {
        let words = self.first_line().strip_prefix("#!").filter(|_| self.interpreter.is_none())?.split_whitespace();
        words.into_iter().find(|word| !word.starts_with('-') && !word.ends_with("/env"))
    }

    fn runner(&self) -> Option<&str> {
        self.interpreter.as_deref().or_else(|| self.shebang()?.rsplit('/').next())
    }

    pub fn is_shell(&self) -> bool {
        self.runner().is_none_or(|name| is_shell(name) || matches!(name, "." | "source")) && !self.text.contains('\0')
    }

    pub fn script(&self) -> Option<Script> {
        self.is_shell().then(|| Script::parse(&self.text).ok())?
    }

    pub fn endings(&self) -> Endings {
        self.script().map_or_else(|| Endings::of_other_language(&self.text), |s| Endings::of_shell(&s, &self.text))
    }

    /// `at` is the word of the command that names it.
    pub fn check(&self, run: &mut Inspection, path: &Path, at: &Span) {
        let name = &self.name;
        if self.interpreter.is_none() && !is_executable(path) {
            let (message, help) = (format!("{name} is not executable"), format!("Run `chmod +x {name}`"));
            run.report(Code::NotExecutable, at, message, help).costs("The hook fails with exit 126");
        }
        let is_other_language = has_script_ending(name) && !name.ends_with("sh");
        if self.runner().is_none() && is_other_language {
            let (message, help) = (format!("{name} does not start with a #! line"), "Add one, as its very first bytes");
            run.report(Code::NotExecutable, at, message, help).costs("The shell reads it as a shell script");
        } else if self.first_line().ends_with('\r') && (self.is_shell() || self.shebang().is_some()) {
            let (message, help) = (format!("{name} has CRLF line endings"), "Save it with LF line endings");
            let cost = "The carriage return becomes part of each line's last word, and the hook fails";
            run.report(Code::CrlfScript, at, message, help).costs(cost);
        } else if self.is_shell() && self.runner() != Some("zsh") && (self.text.len() as u64) < MOST_READ {
            self.check_syntax(run, at);
        }
    }

    fn check_syntax(&self, run: &mut Inspection, at: &Span) {
        let hook_has_sh = matches!(&run.launch.program, Program::Script { shell, .. } if shell.ends_with("sh"));
        let is_under_sh = self.runner().map_or(hook_has_sh, |runner| runner == "sh");
        match Script::parse(&self.text).map(|script| script.bashisms.into_iter().next()) {
            Ok(Some((_, syntax))) if is_under_sh => {
                let message = format!("{} uses {syntax}, and is run by sh", self.name);
                let help = "Run it with bash: by name, or with #!/bin/bash as its very first bytes";
                let cost = "It fails where sh is dash, as on Debian and Ubuntu";
                run.report(Code::BashSyntax, at, message, help).warning().costs(cost);
            }
            Ok(_) => {}
            // Only a warning, since whole scripts use corners of bash that this reader lacks.
            Err(error) => {
                let line = self.text[..self.text.floor_char_boundary(error.at)].matches('\n').count() + 1;
                let message = format!("{}, line {line}: {}", self.name, error.message);
                let cost = "The shell stops there with exit 2, which many agents take as a block";
                run.report(Code::ShellSyntax, at, message, "Check it with `bash -n`").warning().costs(cost);
            }
        }
    }
}
