//! The files and programs that a command runs.

use std::path::{Path, PathBuf};

use super::Inspection;
use super::script_file::ScriptFile;
use crate::contract::Trust;
use crate::model::{Code, Scope, normalize};
use crate::process::{find_program, is_executable};
use crate::shell::{Command, Part, Script, Word, is_builtin, is_shell};

/// A build or an install makes these, so a fresh checkout lacks them.
const MADE_FOLDERS: [&str; 7] = ["node_modules", ".venv", "venv", "target", "build", "dist", "vendor"];
const PROBES: [&str; 7] = ["[", "[[", "test", "command", "which", "type", "hash"];
/// `sh -c` inside `sh -c` is followed this far.
const DEEPEST: usize = 3;

const BUILDERS: [&str; 5] = ["make", "cargo", "go", "npm", "just"];
const GIT_ROOT: &str = "$(git rev-parse --show-toplevel)";

/// Gives the scripts that it found.
pub fn check(run: &mut Inspection) -> Vec<ScriptFile> {
    let (script, cwd) = (run.script, Some(run.launch.cwd.clone()));
    let mut walk = Walk { run, cwd, has_moved: false, has_built: false, depth: 0, files: Vec::new() };
    walk.script(script, None);
    walk.files
}

struct Walk<'w, 'a> {
    run: &'w mut Inspection<'a>,
    /// `None` after a `cd` to a folder that is not known.
    cwd: Option<PathBuf>,
    has_moved: bool,
    /// An earlier command may make the files that later ones run.
    has_built: bool,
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
            if program.is("cd") || program.is("pushd") {
                let folder = command.arguments().last().and_then(|word| self.expand(word, script));
                (self.cwd, self.has_moved) = (folder.zip(self.cwd.take()).map(|(to, from)| from.join(to)), true);
            } else if let Some(name) = program.literal().filter(|name| !name.contains('/') && !is_builtin(name))
                && !is_function
                && !is_probed(program)
                && !script.assigned.iter().any(|variable| variable == "PATH")
            {
                self.program(&name, within.unwrap_or(program));
            }
            let moves_first = command.words[0].is("env") && command.words.iter().any(|word| word.is("-C"));
            for word in command.files_run().filter(|word| !word.has_unquoted(&['*', '?', '[']) && !moves_first) {
                if let Some(path) = self.expand(word, script) {
                    let interpreter = (!std::ptr::eq(word, program)).then(|| command.name());
                    self.file(Path::new(&path), interpreter, is_probed(word), within.unwrap_or(word));
                }
            }
            self.has_built |= BUILDERS.contains(&command.name().as_str());
            if let Some((word, text)) = command.inline_code().and_then(|word| Some((word, self.expand(word, script)?)))
            {
                let code = ScriptFile::inline(command.name(), text);
                if let Some(inner) = code.script().filter(|_| self.depth < DEEPEST) {
                    self.depth += 1;
                    self.script(&inner, within.or(Some(word)));
                    self.depth -= 1;
                }
                self.files.push(code);
            }
        }
    }

    fn expand(&self, word: &Word, script: &Script) -> Option<String> {
        let is_own = |part: &Part| matches!(part, Part::Variable(variable) if script.assigned.contains(&variable.name));
        let written = self.run.text().get(word.span.clone()).filter(|_| self.depth == 0).unwrap_or_default();
        if written.replace('"', "").strip_prefix(GIT_ROOT) == Some(&word.literal_tail()) {
            return Some(format!("{}{}", self.run.context.project.root.display(), word.literal_tail()));
        }
        word.expand(&self.run.launch.environment).filter(|_| !word.parts.iter().any(is_own))
    }

    fn program(&mut self, name: &str, word: &Word) {
        let launch = self.run.launch;
        if find_program(Path::new(name), &launch.environment, &launch.cwd).is_some() {
            return;
        }
        let help = match self.run.hook.command().and_then(|command| command.args.as_ref()) {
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

    fn file(&mut self, written: &Path, interpreter: Option<String>, is_probed: bool, word: &Word) {
        let context = self.run.context;
        let is_wandering = written.is_relative() && !self.has_moved && context.hook.dialect().lint.follows_cd;
        // A project's relative paths are meant from its root, wherever `validate` is run.
        let cwd = if is_wandering || written.is_absolute() { Some(context.folder()) } else { self.cwd.as_deref() };
        let Some(path) = cwd.map(|cwd| normalize(&cwd.join(written))) else { return };
        let shown = path.strip_prefix(&context.project.root).unwrap_or(&path).display().to_string();
        let is_unexpanded = written.to_string_lossy().starts_with(['$', '~']);
        if is_wandering && !is_probed && !is_unexpanded {
            self.relative(written, word);
        }
        // Node and Python run a folder, and Node adds an ending.
        let is_a_module = interpreter.as_deref().is_some_and(|name| !is_shell(name))
            && (path.is_dir() || path.with_extension("js").is_file());
        // The `cd` may have been in a subshell.
        let is_where_it_began = self.has_moved && self.run.launch.cwd.join(written).is_file();
        if let Some(file) = ScriptFile::read(&path, &shown, interpreter) {
            file.check(self.run, &path, &word.span);
            file.shebang().into_iter().for_each(|program| self.program(program, word));
            self.files.push(file);
        } else if !is_probed && !is_a_module && !is_where_it_began && !is_executable(&path) {
            let what = if path.exists() { "is not a file that can be read" } else { "does not exist" };
            let help = match is_unexpanded {
                true => {
                    "Its quotes keep the start of the path from expanding: put a variable in double quotes, and ~ in none"
                }
                false => "Mend the path, or add the script",
            };
            let is_fragile = self.depends_on_the_machine(&path, word);
            let finding = self.run.report(Code::MissingScript, &word.span, format!("{shown} {what}"), help);
            match is_fragile {
                true => finding.warning().costs("The hook fails wherever the file is missing"),
                false => finding.costs("The hook fails every time"),
            };
        }
    }

    fn relative(&mut self, written: &Path, word: &Word) {
        let (context, own) = (self.run.context, self.run.agents_variables());
        let folder = context.hook.source.plugin_root().unwrap_or(context.folder());
        let root = own.iter().find(|(_, value)| *value == folder).map(|(name, _)| name.to_string_lossy());
        let path = written.strip_prefix(".").unwrap_or(written).display();
        let message = format!("{} is found from the agent's current folder", written.display());
        let help = root.map_or("Give its full path".into(), |root| format!("Write \"${root}\"/{path}"));
        let finding = self.run.report(Code::RelativePath, &word.span, message, help);
        finding.warning().costs("The hook fails once the agent has run `cd`");
    }

    /// Whether a file that is missing here may well be there where the hook runs.
    fn depends_on_the_machine(&self, path: &Path, word: &Word) -> bool {
        let source = &self.run.hook.source;
        let bases = [source.plugin_root(), Some(&self.run.context.project.root)];
        let Some(inside) = bases.into_iter().find_map(|base| path.strip_prefix(base?).ok()) else {
            let is_home =
                |part: &Part| matches!(part, Part::Home) || matches!(part, Part::Variable(v) if v.name == "HOME");
            let is_personal =
                source.scope != Scope::Explicit && source.scope != Scope::Plugin && source.trust == Trust::Given;
            return !is_personal && word.parts.iter().any(is_home);
        };
        // The user's hook runs in every project, and only some may have the script.
        let is_for_any_project =
            source.scope == Scope::User && !source.path.parent().is_some_and(|own| path.starts_with(own));
        is_for_any_project
            || self.has_built
            || inside.iter().any(|folder| MADE_FOLDERS.iter().any(|made| folder == *made))
    }
}
