//! The files and programs that a command runs.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::Inspection;
use crate::contract::Trust;
use crate::model::{Code, Scope, normalize};
use crate::process::{find_program, is_executable, open_regular};
use crate::shell::{Command, Part, Script, Word, is_builtin, is_shell};

/// Enough of a script to judge it by.
const MOST_READ: u64 = 256 << 10;
/// A build or an install makes these, so a fresh checkout lacks them.
const MADE_FOLDERS: [&str; 7] = ["node_modules", ".venv", "venv", "target", "build", "dist", "vendor"];
const PROBES: [&str; 7] = ["[", "[[", "test", "command", "which", "type", "hash"];
/// `sh -c` inside `sh -c` is followed this far.
const DEEPEST: usize = 3;

/// A script file that the hook runs.
pub struct ScriptFile {
    pub name: String,
    pub text: String,
    pub is_shell: bool,
}

pub fn check(run: &mut Inspection) -> Vec<ScriptFile> {
    let (script, cwd) = (run.script, Some(run.launch.cwd.clone()));
    let mut walk = Walk { run, cwd, has_moved: false, depth: 0, files: Vec::new() };
    walk.script(script, None);
    walk.files
}

struct Walk<'w, 'a> {
    run: &'w mut Inspection<'a>,
    /// `None` after a `cd` to a folder that is not known.
    cwd: Option<PathBuf>,
    has_moved: bool,
    depth: usize,
    files: Vec<ScriptFile>,
}

impl Walk<'_, '_> {
    /// `within` is the word that holds the script, when it is the text of a `sh -c`.
    fn script(&mut self, script: &Script, within: Option<&Word>) {
        // A command that looks before it runs something means to do without it.
        let probes = script.commands.iter().filter(|command| PROBES.contains(&command.name().as_str()));
        let probed: Vec<String> = probes.flat_map(Command::arguments).map(Word::literal_tail).collect();
        let is_probed = |word: &Word| probed.contains(&word.literal_tail());
        for command in &script.commands {
            let Some(program) = command.innermost().first() else { continue };
            let is_function = script.functions.iter().any(|function| program.is(function));
            if program.is("cd") {
                let folder = command.arguments().last().and_then(|word| self.expand(word, script));
                (self.cwd, self.has_moved) = (folder.zip(self.cwd.take()).map(|(to, from)| from.join(to)), true);
            } else if let Some(name) = program.literal().filter(|name| !name.contains('/') && !is_builtin(name))
                && !is_function
                && !is_probed(program)
                && !script.assigned.iter().any(|variable| variable == "PATH")
            {
                self.program(&name, within.unwrap_or(program));
            }
            for word in command.files_run().filter(|word| !word.has_unquoted(&['*', '?', '['])) {
                if let Some(path) = self.expand(word, script) {
                    let interpreter = (!std::ptr::eq(word, program)).then(|| command.name());
                    self.file(Path::new(&path), interpreter.as_deref(), is_probed(word), within.unwrap_or(word));
                }
            }
            if let Some(word) = command.inline_script().filter(|_| self.depth < DEEPEST)
                && let Some(Ok(inner)) = self.expand(word, script).as_deref().map(Script::parse)
            {
                self.depth += 1;
                self.script(&inner, within.or(Some(word)));
                self.depth -= 1;
            }
        }
    }

    fn expand(&self, word: &Word, script: &Script) -> Option<String> {
        let is_own = |part: &Part| matches!(part, Part::Variable(variable) if script.assigned.contains(&variable.name));
        word.expand(&self.run.launch.environment).filter(|_| !word.parts.iter().any(is_own))
    }

    fn program(&mut self, name: &str, word: &Word) {
        let launch = self.run.launch;
        if find_program(Path::new(name), &launch.environment, &launch.cwd).is_some() {
            return;
        }
        let help = match self.run.hook.args {
            Some(_) if name.contains(' ') => {
                "With `args`, `command` is only the program; move the rest to `args`".into()
            }
            _ if name.contains('\u{a0}') => "Replace the no-break spaces in it with ordinary ones".into(),
            _ if launch.cwd.join(name).is_file() => format!("Give the path to it, as in ./{name}"),
            _ => "Install it wherever the hook runs, or give its full path".into(),
        };
        self.run
            .report(Code::MissingProgram, &word.span, format!("`{name}` is not on this machine's PATH"), help)
            .warning()
            .costs("Here the hook fails with exit 127");
    }

    fn file(&mut self, written: &Path, interpreter: Option<&str>, is_probed: bool, word: &Word) {
        let Some(cwd) = self.cwd.as_deref().or(written.is_absolute().then_some(Path::new("/"))) else { return };
        let (path, stage) = (normalize(&cwd.join(written)), self.run.stage);
        let shown = path.strip_prefix(&stage.project.root).unwrap_or(&path).display().to_string();
        let is_wandering = written.is_relative() && !self.has_moved && stage.hook.dialect().follows_cd;
        // A project's relative paths are meant from its root, wherever `validate` is run.
        let path = if is_wandering { normalize(&stage.folder().join(written)) } else { path };
        if is_wandering && !is_probed {
            let folder = stage.hook.source.plugin_root().unwrap_or(stage.folder());
            let own = self.run.agents_variables();
            let root =
                own.iter().find(|(_, value)| *value == folder).map_or("PWD".into(), |(name, _)| name.to_string_lossy());
            let help = format!("Write \"${root}\"/{}", written.strip_prefix(".").unwrap_or(written).display());
            self.run
                .report(
                    Code::RelativePath,
                    &word.span,
                    format!("{} is found from the agent's current folder", written.display()),
                    help,
                )
                .warning()
                .costs("The hook fails once the agent has run `cd`");
        }
        let mut bytes = Vec::new();
        if open_regular(&path).and_then(|(file, _)| file.take(MOST_READ).read_to_end(&mut bytes)).is_err() {
            // Node and Python run a folder, and Node adds an ending.
            let is_found = interpreter.is_some_and(|name| !is_shell(name))
                && (path.is_dir() || path.with_extension("js").is_file());
            if !is_probed && !is_found && !is_executable(&path) {
                self.missing(&path, &shown, word);
            }
            return;
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let first_line = text.split('\n').next().unwrap_or_default();
        let shebang: Vec<&str> = first_line.strip_prefix("#!").unwrap_or_default().split_whitespace().collect();
        let runner = interpreter.or(shebang
            .iter()
            .filter(|word| !word.starts_with('-'))
            .map(|word| base_name(word))
            .find(|name| *name != "env"));
        let is_shell_script =
            runner.is_none_or(|name| is_shell(name) || matches!(name, "." | "source")) && !text.contains('\0');
        if interpreter.is_none() && !is_executable(&path) {
            self.run
                .report(
                    Code::NotExecutable,
                    &word.span,
                    format!("{shown} is not executable"),
                    format!("Run `chmod +x {shown}`"),
                )
                .costs("The hook fails with exit 126");
        }
        if first_line.ends_with('\r') && (is_shell_script || (interpreter.is_none() && !shebang.is_empty())) {
            self.run
                .report(
                    Code::CrlfScript,
                    &word.span,
                    format!("{shown} has CRLF line endings"),
                    "Save it with LF line endings",
                )
                .costs("The carriage return becomes part of each line's last word, and the hook fails");
        } else if interpreter.is_none() && !shebang.is_empty() {
            self.program(runner.filter(|_| shebang[0].ends_with("/env")).unwrap_or(shebang[0]), word);
        }
        if runner == Some("sh")
            && let Some((_, name)) = Script::parse(&text).ok().and_then(|script| script.bashisms.into_iter().next())
        {
            self.run
                .report(
                    Code::BashSyntax,
                    &word.span,
                    format!("{shown} uses {name}, and is run by sh"),
                    "Run it with bash",
                )
                .warning()
                .costs("It fails where sh is dash, as on Debian and Ubuntu");
        }
        self.files.push(ScriptFile { name: shown, is_shell: is_shell_script, text });
    }

    fn missing(&mut self, path: &Path, shown: &str, word: &Word) {
        let source = &self.run.hook.source;
        let home = source
            .plugin_root()
            .into_iter()
            .chain([self.run.stage.project.root.as_path()])
            .find(|home| path.starts_with(home));
        let is_made = |inside: &Path| inside.iter().any(|folder| MADE_FOLDERS.iter().any(|made| folder == *made));
        let is_personal =
            matches!(source.scope, Scope::User | Scope::Managed | Scope::Project) && source.trust == Trust::Given;
        let depends_on_the_machine = match home {
            // The user's hook runs in every project, and only some may have the script.
            Some(home) => {
                source.scope == Scope::User && !path.starts_with(source.path.parent().unwrap_or(home))
                    || path.strip_prefix(home).is_ok_and(is_made)
            }
            None => {
                !is_personal
                    && word
                        .parts
                        .iter()
                        .any(|part| matches!(part, Part::Home) || matches!(part, Part::Variable(v) if v.name == "HOME"))
            }
        };
        let what = if path.exists() { "is not a file that can be read" } else { "does not exist" };
        let finding = self.run.report(
            Code::MissingScript,
            &word.span,
            format!("{shown} {what}"),
            "Mend the path, or add the script",
        );
        finding.costs("The hook fails every time");
        if depends_on_the_machine {
            finding.warning().costs("The hook fails wherever the file is missing");
        }
    }
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
