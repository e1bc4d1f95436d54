//! Follows a hook's command to the scripts and the inline code that it runs, and on to theirs.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::body::{Body, Start};
use super::inspection::Inspection;
use super::script::shell::{Input, Shell, lone_variable, reaches_stdout};
use super::script::{Reading, ScriptFile, Scripts, Syntax};
use crate::base::model::normalize;
use crate::process::{Language, Program};
use crate::shell::{Command, Part, Word, is_builtin, is_shell, program_name};

/// Scripts start scripts, and may start themselves. A hook that a person wrote has fewer.
const MOST_BODIES: usize = 16;
const GIT_ROOT: &str = "$(git rev-parse --show-toplevel)";

/// A file that a command in the hook's config runs.
pub struct Target {
    pub start: Start,
    pub word: Word,
    /// The word with its variables filled in.
    pub written: PathBuf,
    pub path: PathBuf,
    pub file: Option<Rc<ScriptFile>>,
    /// `None` when the file is run as a program.
    pub interpreter: Option<String>,
    /// Its path starts in the agent's current folder, which changes when the model runs `cd`.
    pub follows_cd: bool,
}

/// Fills in the inspection's bodies.
pub fn find_bodies(inspection: &mut Inspection, scripts: &mut Scripts) -> Vec<Target> {
    let command = own_command(inspection, scripts);
    inspection.bodies.push(command);
    let mut walk = Walk { inspection, scripts, targets: Vec::new() };
    let mut next = 0;
    while next < walk.inspection.bodies.len() {
        walk.follow(next);
        next += 1;
    }
    walk.targets
}

fn own_command(inspection: &Inspection, scripts: &mut Scripts) -> Body {
    let (reading, runner) = match &inspection.launch.program {
        Program::Script { language: Language::Posix, shell, text } => {
            (scripts.inline(text, Syntax::Shell), program_name(&shell.to_string_lossy()).to_owned())
        }
        // With its paths and its call operator changed, a simple command reads the same in every shell.
        Program::Script { text, .. } => {
            let first_line = text.lines().next().unwrap_or_default().replace('\\', "/");
            let plain = first_line.strip_prefix('&').map_or(first_line.clone(), |rest| format!(" {rest}"));
            (scripts.inline(&plain, Syntax::Shell), String::new())
        }
        Program::Direct(_) => (Reading::of_shell("", inspection.launch.script()).into(), String::new()),
    };
    Body {
        reading,
        name: "the command".into(),
        runner,
        file: None,
        document: inspection.hook.document.clone(),
        quoted_at: Some(inspection.hook.span.clone()),
        started_by: None,
        is_in_config: true,
        gets_payload: true,
        answers: true,
        has_arguments: false,
    }
}

struct Walk<'w, 'a> {
    inspection: &'w mut Inspection<'a>,
    scripts: &'w mut Scripts,
    targets: Vec<Target>,
}

/// The folder that a command's relative paths start in.
struct Folder {
    /// `None` after a `cd` to a folder that is not known.
    path: Option<PathBuf>,
    has_moved: bool,
}

impl Walk<'_, '_> {
    fn follow(&mut self, index: usize) {
        let body = &self.inspection.bodies[index];
        let is_in_config = body.is_in_config;
        let reading = body.reading.clone();
        self.inspection.has_unseen_code |= reading.facts.has_unseen_code;
        let Some(shell) = &reading.shell else { return };
        let mut folder = Folder { path: Some(self.start_folder().to_owned()), has_moved: false };
        let mut next_command = 0;
        for &launch in &shell.launches {
            if is_in_config {
                self.follow_cd(index, &shell.script.commands[next_command..launch], &mut folder);
                next_command = launch;
            }
            let start = Start { body: index, command: launch };
            let is_read = self.follow_launch(start, shell, &folder);
            let command = &shell.script.commands[launch];
            let matters = shell.flow.inputs[launch] != Input::Other
                || reaches_stdout(command)
                || command.sourced_file().is_some();
            self.inspection.has_unseen_code |= !is_read && matters;
        }
    }

    /// A project's relative paths are meant from its own folder, wherever `validate` is run.
    fn start_folder(&self) -> &Path {
        let inspection = &self.inspection;
        if inspection.dialect().lint.follows_cd { inspection.context.folder() } else { &inspection.launch.cwd }
    }

    fn follow_cd(&self, body: usize, commands: &[Command], folder: &mut Folder) {
        for command in commands.iter().filter(|command| matches!(command.name().as_str(), "cd" | "pushd")) {
            let to = command.arguments().last().and_then(|word| self.expand(body, word));
            folder.path = match (to, &folder.path) {
                (Some(to), Some(from)) => Some(from.join(to)),
                _ => None,
            };
            folder.has_moved = true;
        }
    }

    /// Says whether the code that the command runs was read.
    fn follow_launch(&mut self, start: Start, shell: &Shell, folder: &Folder) -> bool {
        let command = &shell.script.commands[start.command];
        let mut is_read = false;
        let moves_first = command.words.iter().any(|word| word.is("-C")) && command.words[0].is("env");
        for word in command.files_run().filter(|word| !word.has_unquoted(&['*', '?', '[']) && !moves_first) {
            let is_program = command.innermost().first().is_some_and(|program| std::ptr::eq(program, word));
            let interpreter = if is_program { None } else { Some(command.name()) };
            let Some(target) = self.target(start, word, interpreter, folder) else { continue };
            // `/usr/bin/python3` or `.venv/bin/python` is a file that is run, and is not the script.
            let runs_another =
                is_program && (command.interpreted_script().is_some() || command.inline_code().is_some());
            if !runs_another && let Some(file) = &target.file {
                is_read = self.add_file(&target, file, command);
            }
            if self.inspection.bodies[start.body].is_in_config {
                self.targets.push(target);
            }
        }
        let reads_code_from_stdin = command.files_run().next().is_none() && !is_builtin(&command.name());
        let here_code = if reads_code_from_stdin { command.here_text.as_ref() } else { None };
        if let Some(word) = command.inline_code().or(here_code) {
            is_read = self.add_inline(start, command, word);
        }
        is_read
    }

    fn target(&mut self, start: Start, word: &Word, interpreter: Option<String>, folder: &Folder) -> Option<Target> {
        let written = PathBuf::from(self.expand(start.body, word).or_else(|| self.beside_script(start.body, word))?);
        let mut path =
            if written.is_absolute() { normalize(&written) } else { normalize(&folder.path.as_ref()?.join(&written)) };
        // The `cd` may have been in a subshell.
        if folder.has_moved && !path.exists() && self.start_folder().join(&written).is_file() {
            path = normalize(&self.start_folder().join(&written));
        }
        let is_relative = written.is_relative() && !is_on_a_drive(&written.to_string_lossy());
        let follows_cd = is_relative && !folder.has_moved && self.inspection.dialect().lint.follows_cd;
        Some(Target {
            start,
            word: word.clone(),
            file: self.scripts.file(&path),
            written,
            path,
            interpreter,
            follows_cd,
        })
    }

    fn expand(&self, body: usize, word: &Word) -> Option<String> {
        let body = &self.inspection.bodies[body];
        let tail = word.literal_tail();
        if body.text_at(&word.span).replace('"', "").strip_prefix(GIT_ROOT) == Some(&tail) {
            return Some(format!("{}{tail}", self.inspection.context.project.root.display()));
        }
        let assigned = &body.shell()?.assigned;
        let is_own = |part: &Part| matches!(part, Part::Variable(variable) if assigned.contains(&variable.name));
        if word.parts.iter().any(is_own) { None } else { word.expand(&self.inspection.launch.environment) }
    }

    /// A script finds its neighbours in many ways, as with `"$(dirname "$0")/guard.py"`, and all end in their names.
    fn beside_script(&self, body: usize, word: &Word) -> Option<String> {
        let body = &self.inspection.bodies[body];
        let folder = body.path()?.parent()?;
        let assigned = lone_variable(word).and_then(|variable| body.shell()?.only_value_of(&variable.name));
        let path = folder.join(assigned.unwrap_or(word).literal_tail().strip_prefix('/')?);
        path.is_file().then(|| path.to_string_lossy().into_owned())
    }

    fn add_file(&mut self, target: &Target, file: &Rc<ScriptFile>, command: &Command) -> bool {
        let parent = &self.inspection.bodies[target.start.body];
        let is_sourced = command.sourced_file().is_some();
        // What a script's library does depends on which of its functions are called, so it is not read.
        if is_sourced && !parent.is_in_config {
            return false;
        }
        let runner = match (&target.interpreter, file.interpreter()) {
            (Some(interpreter), _) if !is_sourced => interpreter.clone(),
            (None, Some(interpreter)) => program_name(interpreter).to_owned(),
            _ => parent.runner.clone(),
        };
        let root = &self.inspection.context.project.root;
        let body = Body {
            name: target.path.strip_prefix(root).unwrap_or(&target.path).display().to_string(),
            file: Some(file.clone()),
            document: file.document.clone(),
            is_in_config: false,
            has_arguments: is_sourced || !command.words.last().is_some_and(|last| is_same_word(last, &target.word)),
            ..self.started_body(target.start, file.reading(Syntax::of(&runner, &target.path)), runner)
        };
        self.add(body)
    }

    fn add_inline(&mut self, start: Start, command: &Command, word: &Word) -> bool {
        let parent = &self.inspection.bodies[start.body];
        let runner = command.name();
        let mut code = String::new();
        for part in &word.parts {
            match part {
                Part::Text { text, .. } => code.push_str(text),
                Part::Variable(variable) => code.push_str(parent.text_at(&variable.span)),
                Part::Home => code.push('~'),
                Part::Computed if is_shell(&runner) => return false,
                Part::Computed => code.push('_'),
            }
        }
        let quoted_at = Some(parent.locate(&word.span));
        let is_here_text = command.inline_code().is_none();
        let reading = self.scripts.inline(&code, Syntax::of(&runner, Path::new("")));
        let mut body = Body {
            quoted_at,
            has_arguments: is_here_text || !command.words.last().is_some_and(|last| is_same_word(last, word)),
            ..self.started_body(start, reading, runner)
        };
        body.gets_payload &= !is_here_text;
        self.add(body)
    }

    /// Inline code that a command starts. A script file differs in a few fields.
    fn started_body(&self, start: Start, reading: Rc<Reading>, runner: String) -> Body {
        let parent = &self.inspection.bodies[start.body];
        let input = parent.shell().map(|shell| &shell.flow.inputs[start.command]);
        let is_fed_the_payload = match input {
            Some(Input::Inherited) => true,
            Some(Input::Payload(path)) => path.is_empty(),
            Some(Input::Other) | None => false,
        };
        Body {
            reading,
            name: format!("the {runner} code"),
            runner,
            file: None,
            document: parent.document.clone(),
            quoted_at: None,
            started_by: Some(start),
            is_in_config: parent.is_in_config,
            gets_payload: parent.gets_payload && is_fed_the_payload,
            answers: parent.answers && reaches_stdout(&parent.commands()[start.command]),
            has_arguments: false,
        }
    }

    fn add(&mut self, body: Body) -> bool {
        let has_room = self.inspection.bodies.len() < MOST_BODIES;
        if has_room {
            self.inspection.bodies.push(body);
        }
        has_room
    }
}

/// Whether a path starts as `C:\` does, which only Windows takes as absolute.
pub fn is_on_a_drive(path: &str) -> bool {
    matches!(path.get(1..3), Some(":\\" | ":/"))
}

/// The words of a program with `args` have no place, so their text is compared too.
fn is_same_word(one: &Word, other: &Word) -> bool {
    one.span == other.span && one.literal() == other.literal()
}
