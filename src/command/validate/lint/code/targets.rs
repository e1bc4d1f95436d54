//! The files and programs that a command names: whether they are there, and whether they can be run.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

use crate::base::files::{find_program, is_executable};
use crate::base::model::{Code, Platform, Scope, Span};
use crate::command::validate::lint::body::Body;
use crate::command::validate::lint::inspection::Inspection;
use crate::command::validate::lint::report::{Report, ScriptRepair};
use crate::command::validate::lint::script::{ScriptFile, Syntax};
use crate::command::validate::lint::walk::{Target, is_on_a_drive};
use crate::contract::Trust;
use crate::shell::{Command, Join, Part, Word, has_script_ending, is_builtin, is_shell, program_name};

/// A build or an install makes these, so a fresh checkout lacks them.
const MADE_FOLDERS: [&str; 7] = ["node_modules", ".venv", "venv", "target", "build", "dist", "vendor"];
const SAMPLE_FOLDERS: [&str; 4] = ["template", "example", "sample", "scaffold"];
/// They tell the user something on macOS, and no other system can install them.
const MACOS_NOTIFIERS: [&str; 4] = ["osascript", "afplay", "terminal-notifier", "say"];
const BUILDERS: [&str; 5] = ["make", "cargo", "go", "npm", "just"];

pub fn check(inspection: &Inspection, targets: &[Target], report: &mut Report) {
    let mut checker = Checker { inspection, report };
    for (index, body) in inspection.bodies.iter().enumerate() {
        if body.is_in_config && body.shell().is_some() {
            let own: Vec<&Target> = targets.iter().filter(|target| target.start.body == index).collect();
            checker.commands(body, &own);
        } else {
            for program in &body.facts().needed_programs {
                checker.program(body, &program.name, &program.span);
            }
        }
    }
}

struct Checker<'c> {
    inspection: &'c Inspection<'c>,
    report: &'c mut Report,
}

/// Commands that are joined by `||`. One that is there makes the others optional.
#[derive(Default)]
struct Alternatives<'a> {
    has_one_that_runs: bool,
    missing_programs: Vec<&'a Word>,
    missing_scripts: Vec<&'a Target>,
    /// An earlier command may make the files that these run.
    follow_a_build: bool,
}

impl Checker<'_> {
    fn commands(&mut self, body: &Body, targets: &[&Target]) {
        let Some(shell) = body.shell() else { return };
        let functions: HashSet<&String> = shell.script.functions.iter().collect();
        let mut alternatives = Alternatives::default();
        let mut has_built = false;
        let mut targets = targets.iter().copied().peekable();
        for (index, command) in body.commands().iter().enumerate() {
            let mut is_there = !is_builtin(&command.name()) && !command.words.is_empty();
            let mut paths = command.innermost().first().into_iter().chain(command.interpreted_script());
            let mangled =
                paths.find(|word| has_bare_backslash(body.text_at(&word.span)) && !self.inspection.is_foreign(body));
            if let Some(word) = mangled {
                self.backslashes(body, word);
            } else if let Some(program) = program_by_name(command)
                && !functions.contains(&command.name())
                && !shell.probed.contains(&command.name())
                && !self.inspection.is_foreign(body)
                && self.lacks(&command.name())
            {
                alternatives.missing_programs.push(program);
                is_there = false;
            }
            while let Some(target) = targets.next_if(|target| target.start.command == index) {
                let is_probed = shell.probed.contains(&target.word.literal_tail());
                if mangled.is_none() && !self.target(body, target, is_probed) && !is_probed {
                    alternatives.missing_scripts.push(target);
                    is_there = false;
                }
            }
            has_built |= BUILDERS.contains(&command.name().as_str());
            if command.substituted {
                continue;
            }
            alternatives.has_one_that_runs |= is_there;
            if command.followed_by != Join::Or {
                self.report_missing(body, &alternatives);
                alternatives = Alternatives { follow_a_build: has_built, ..Alternatives::default() };
            }
        }
        self.report_missing(body, &alternatives);
    }

    fn report_missing(&mut self, body: &Body, alternatives: &Alternatives) {
        if alternatives.has_one_that_runs {
            return;
        }
        if let Some(program) = alternatives.missing_programs.first() {
            self.program(body, &program.literal_tail(), &program.span);
        }
        if let Some(first) = alternatives.missing_scripts.first() {
            let may_be_there = alternatives.follow_a_build
                || alternatives.missing_scripts.iter().any(|target| self.depends_on_the_machine(target));
            self.missing_script(body, first, may_be_there);
        }
    }

    /// Whether this machine surely lacks a program. It says nothing of another system's.
    fn lacks(&self, name: &str) -> bool {
        let Inspection { launch, bodies, context, .. } = self.inspection;
        let changes_path = bodies.iter().filter_map(Body::shell).any(|shell| shell.assigned.contains("PATH"));
        context.environment.platform() == Platform::CURRENT
            && !changes_path
            && find_program(Path::new(name), &launch.environment, &launch.cwd).is_none()
    }

    /// A project's notification for its Mac users guards nothing, and checking it elsewhere says nothing of theirs.
    fn is_notifier_for_macos(&self, name: &str) -> bool {
        let hook = self.inspection.hook;
        MACOS_NOTIFIERS.contains(&name)
            && !cfg!(target_os = "macos")
            && hook.source.scope == Scope::Project
            && !hook.event.event.is_gate()
    }

    fn program(&mut self, body: &Body, name: &str, span: &Span) {
        if self.is_notifier_for_macos(name) || !self.lacks(name) || !self.report.is_first(Code::MissingProgram, name) {
            return;
        }
        let has_args = self.inspection.hook.command().is_some_and(|command| command.args.is_some());
        let help = if has_args && name.contains(' ') {
            "With `args`, `command` is only the program; move the rest to `args`".into()
        } else if name.contains('\u{a0}') {
            "Replace the no-break spaces in it with ordinary ones".into()
        } else if self.inspection.launch.cwd.join(name).is_file() {
            format!("Give the path to it, as in ./{name}")
        } else if name == "python" && !self.lacks("python3") {
            "Write `python3`, which is there, or install `python` wherever the hook runs".into()
        } else {
            "Install it wherever the hook runs, or give its full path".into()
        };
        self.report
            .add(body, Code::MissingProgram, span, format!("`{name}` is not on this machine's PATH"), help)
            .warning()
            .costs("Here every hook that needs it fails");
    }

    /// Says whether the file is there.
    fn target(&mut self, body: &Body, target: &Target, is_probed: bool) -> bool {
        if target.follows_cd && !is_probed && !is_unexpanded(target) {
            self.relative_path(body, target);
        }
        if let Some(file) = &target.file {
            self.script_file(body, target, file);
            return true;
        }
        // Node and Python run a folder, and Node adds an ending.
        let is_a_module = target.interpreter.as_deref().is_some_and(|name| !is_shell(name))
            && (target.path.is_dir() || target.path.with_extension("js").is_file());
        is_a_module || is_executable(&target.path)
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.inspection.context.project.root).unwrap_or(path).display().to_string()
    }

    fn backslashes(&mut self, body: &Body, word: &Word) {
        let written = body.text_at(&word.span);
        let help = format!("Write {}; forward slashes work on Windows too", written.replace('\\', "/"));
        self.report
            .add(body, Code::BackslashPath, &word.span, "the shell removes the backslashes in this path", help)
            .costs("The script is not found, and the hook fails every time");
    }

    fn missing_script(&mut self, body: &Body, target: &Target, may_be_there: bool) {
        let written = target.written.to_string_lossy();
        let has_backslash = written.contains('\\') && !Platform::CURRENT.is_windows();
        if self.inspection.is_on_windows()
            && !Platform::CURRENT.is_windows()
            && (has_backslash || is_on_a_drive(&written))
        {
            return;
        }
        // A folder that an install or a build has not made yet is one fact, however many scripts belong in it.
        let missing_folder = target.path.ancestors().take_while(|path| !path.exists()).last().unwrap_or(&target.path);
        if may_be_there && !self.report.is_first(Code::MissingScript, &missing_folder.to_string_lossy()) {
            return;
        }
        let problem = if target.path.exists() { "is not a file that can be read" } else { "does not exist" };
        let help = if is_unexpanded(target) {
            "Its quotes keep the start of the path from expanding: put a variable in double quotes, and ~ in none"
        } else if has_backslash {
            "A backslash separates folders only on Windows; forward slashes work everywhere"
        } else if ["/Users/", "/home/"].iter().any(|homes| written.starts_with(homes)) {
            "It is in one person's home folder. Start the path with $HOME or the agent's variable for the project"
        } else {
            "Correct the path, or add the script"
        };
        let message = format!("{} {problem}", self.shown(&target.path));
        let finding = self.report.add(body, Code::MissingScript, &target.word.span, message, help);
        if may_be_there {
            finding.warning().costs("The hook fails wherever the file is missing");
        } else {
            finding.costs("The hook fails every time");
        }
    }

    fn relative_path(&mut self, body: &Body, target: &Target) {
        let context = &self.inspection.context;
        let folder = context.hook.source.plugin_root().unwrap_or(context.folder());
        let variables = self.inspection.agents_variables();
        let path = target.written.strip_prefix(".").unwrap_or(&target.written).display();
        let help = match variables.iter().filter(|(_, value)| *value == folder).last() {
            Some((root, _)) => format!("Write \"${}\"/{path}", root.to_string_lossy()),
            None => "Give its full path".into(),
        };
        let message = format!("{} is found from the agent's current folder", target.written.display());
        self.report
            .add(body, Code::RelativePath, &target.word.span, message, help)
            .warning()
            .costs("The hook fails once the agent has run `cd`");
    }

    fn script_file(&mut self, body: &Body, target: &Target, file: &ScriptFile) {
        let name = self.shown(&target.path);
        let span = &target.word.span;
        let is_run_as_a_program = target.interpreter.is_none();
        if is_run_as_a_program && !self.inspection.is_foreign(body) {
            self.program_file(body, target, file);
        }
        let runner = target.interpreter.as_deref().or(file.interpreter().map(program_name));
        let is_shell_script = match runner {
            Some(runner) => Syntax::of(runner, &target.path) == Syntax::Shell,
            None => !is_other_language(&name),
        };
        let has_shebang = is_run_as_a_program && file.shebang.is_some();
        let breaks_the_first_line = file.first_line_has_crlf && (is_shell_script || has_shebang);
        let breaks_the_rest = file.most_lines_have_crlf && is_shell_script;
        if !file.is_binary && (breaks_the_first_line || breaks_the_rest) {
            let message = format!("{name} has CRLF line endings");
            self.report
                .add(body, Code::CrlfScript, span, message, "Save it with LF line endings")
                .costs("The carriage return becomes part of each line's last word, and the hook fails");
            self.report.script_repairs.push(ScriptRepair { path: target.path.clone(), code: Code::CrlfScript });
        }
    }

    fn program_file(&mut self, body: &Body, target: &Target, file: &ScriptFile) {
        let name = self.shown(&target.path);
        let span = &target.word.span;
        if !self.inspection.is_on_windows() && !is_executable(&target.path) {
            let (message, help) = (format!("{name} is not executable"), format!("Run `chmod +x {name}`"));
            self.report.add(body, Code::NotExecutable, span, message, help).costs("The hook fails with exit 126");
            self.report.script_repairs.push(ScriptRepair { path: target.path.clone(), code: Code::NotExecutable });
        }
        match file.interpreter() {
            Some(interpreter) => self.program(body, interpreter, span),
            None if is_other_language(&name) && !file.is_binary && !name.ends_with(".cmd") => {
                let message = format!("{name} does not start with a #! line");
                self.report
                    .add(body, Code::NotExecutable, span, message, "Add one, as its very first bytes")
                    .costs("The shell reads it as a shell script");
            }
            None => {}
        }
    }

    /// Whether a file that is missing here may well be there where the hook runs.
    fn depends_on_the_machine(&self, target: &Target) -> bool {
        let source = &self.inspection.hook.source;
        let base = source.plugin_root().unwrap_or(&self.inspection.context.project.root);
        let Ok(inside) = target.path.strip_prefix(base) else {
            let is_personal = !matches!(source.scope, Scope::Explicit | Scope::Plugin) && source.trust == Trust::Given;
            // A plugin runs in other people's projects.
            let is_in_the_project = target.path.starts_with(&self.inspection.context.project.root);
            return is_in_the_project || (!is_personal && target.word.parts.iter().any(is_home));
        };
        // A sample is made whole when it is copied into a project.
        let is_sample_folder =
            |folder: &OsStr| SAMPLE_FOLDERS.iter().any(|word| folder.to_string_lossy().contains(word));
        if source.plugin.is_none()
            && source.folder.strip_prefix(base).is_ok_and(|folder| folder.iter().any(is_sample_folder))
        {
            return true;
        }
        // The user's hook runs in every project, and only some may have the script.
        let is_beside_its_config = source.path.parent().is_some_and(|own| target.path.starts_with(own));
        let is_for_any_project = source.scope == Scope::User && !is_beside_its_config;
        is_for_any_project || inside.iter().any(|folder| MADE_FOLDERS.iter().any(|made| folder == *made))
    }
}

/// The program, if the shell looks for it on PATH.
fn program_by_name(command: &Command) -> Option<&Word> {
    let program = command.innermost().first()?;
    let name = program.literal()?;
    let is_a_path = name.contains(['/', '\\']) || command.files_run().any(|file| std::ptr::eq(file, program));
    (!is_a_path && !is_builtin(&name)).then_some(program)
}

fn is_home(part: &Part) -> bool {
    matches!(part, Part::Home) || matches!(part, Part::Variable(variable) if variable.name == "HOME")
}

fn is_unexpanded(target: &Target) -> bool {
    target.written.to_string_lossy().starts_with(['$', '~'])
}

fn is_other_language(name: &str) -> bool {
    has_script_ending(name) && !name.ends_with("sh")
}

/// Whether a word has a backslash outside quotes, before what can only be the next name of a path.
fn has_bare_backslash(written: &str) -> bool {
    let mut quote = None;
    // A backslash before a program's name only skips an alias.
    let mut characters = written.trim_start_matches('\\').chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '"' | '\'') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, '\\') if characters.next().is_some_and(|next| next.is_alphanumeric() || next == '.') => return true,
            _ => {}
        }
    }
    false
}
