//! The files and programs that a command names, and whether they are there.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use super::{Body, Inspection, LintReport, Scripts, programs, script_files, windows_paths};
use crate::base::files::is_executable;
use crate::base::model::{Code, Scope};
use crate::code::{Link, LinkKind, LinkTarget};
use crate::contract::Trust;
use crate::run::load::SKILL_FILE;
use crate::shell::{CodeLanguage, FlowStep, Join, Runs, SimpleCommand, Word, is_builtin, is_on_a_drive};

/// A build or an install makes these, so a fresh checkout lacks them.
const MADE_FOLDERS: [&str; 7] = ["node_modules", ".venv", "venv", "target", "build", "dist", "vendor"];
const SAMPLE_FOLDERS: [&str; 4] = ["template", "example", "sample", "scaffold"];
const BUILDERS: [&str; 5] = ["make", "cargo", "go", "npm", "just"];

pub fn check(inspection: &Inspection, scripts: &Scripts, report: &mut LintReport) {
    let written = inspection.code.written_files();
    let mut checker = TargetChecker { inspection, scripts, written, report };
    // The places in the config that name a file to run, by the indexes of their unit and their command.
    let mut places: HashMap<(usize, usize), Vec<&[Link]>> = HashMap::new();
    for links in inspection.code.places().filter(|links| links[0].runs_code() || links[0].kind == LinkKind::Interprets)
    {
        let (first, body) = (&links[0], &inspection.with_libraries[links[0].from]);
        match inspection.code.step(first) {
            Some(step) if body.unit.is_in_config => places.entry((first.from, step.index)).or_default().push(links),
            _ if !body.is_library => checker.named_by_script(body, links),
            _ => {}
        }
    }
    for (unit, body) in inspection.with_libraries.iter().enumerate().filter(|(_, body)| !body.is_library) {
        if body.unit.is_in_config && body.unit.source.is_sound_shell() {
            checker.commands(body, |command| places.get(&(unit, command)).map_or(&[], Vec::as_slice));
        } else {
            for program in &body.facts().needed_programs {
                programs::check(inspection, body, &program.name, &program.span, checker.report);
            }
        }
    }
}

struct TargetChecker<'c> {
    inspection: &'c Inspection<'c>,
    scripts: &'c Scripts,
    written: HashSet<&'c Path>,
    report: &'c mut LintReport,
}

/// What one command needs, and this machine lacks.
#[derive(Default)]
struct Lacks<'a> {
    program: Option<&'a Word>,
    files: Vec<&'a Link>,
}

impl TargetChecker<'_> {
    /// Checks the commands of the config. Of those that are joined by `||`, one that is there makes the others optional.
    fn commands<'l>(&mut self, body: &Body<'l>, places_of: impl Fn(usize) -> &'l [&'l [Link]]) {
        let mut alternatives: Vec<Lacks> = Vec::new();
        let mut has_one_that_runs = false;
        let mut follows_a_build = false;
        let mut has_built = false;
        for (index, command) in body.commands().iter().enumerate().filter(|(index, _)| body.takes(*index)) {
            let lacks = self.command(body, command, places_of(index));
            let is_there = lacks.program.is_none() && lacks.files.is_empty();
            has_built |= BUILDERS.contains(&command.name());
            has_one_that_runs |=
                is_there && !command.substituted && !command.words.is_empty() && !is_builtin(command.name());
            if !is_there {
                alternatives.push(lacks);
            }
            if command.substituted || (command.followed_by == Join::Or && body.takes(index + 1)) {
                continue;
            }
            if !has_one_that_runs {
                self.report_missing(body, &alternatives, follows_a_build);
            }
            alternatives.clear();
            (has_one_that_runs, follows_a_build) = (false, has_built);
        }
    }

    fn command<'l>(&mut self, body: &Body, command: &'l SimpleCommand, places: &[&'l [Link]]) -> Lacks<'l> {
        let mut lacks = Lacks::default();
        let is_posix = !body.unit.is_foreign;
        if (is_posix && windows_paths::backslashes(body, command, self.report))
            || windows_paths::percent_variable(self.inspection, body, command, self.report)
        {
            return lacks;
        }
        let name = command.name();
        let is_function = body.unit.source.script.functions.iter().any(|function| function.name == name);
        let is_on_path =
            |word: &&Word| word.is_known() && !word.text.contains(['/', '\\']) && !is_builtin(name) && !is_function;
        let program = command.innermost().first().filter(is_on_path);
        lacks.program = program.filter(|word| is_posix && !is_probed(body, name) && self.inspection.lacks(&word.text));
        for links in places {
            for link in links.iter().filter(|link| !link.is_guess) {
                self.file(body, link);
            }
            lacks.files.extend(self.missing(body, links));
        }
        lacks
    }

    /// The first of a word's values, if each is a file that is not there.
    fn missing<'l>(&self, body: &Body, links: &'l [Link]) -> Option<&'l Link> {
        let is_missing = |link: &Link| {
            let LinkTarget::Missing(path) = &link.target else { return false };
            // A `package.json` may say which file of a folder runs, and the hook may write the file first.
            let is_a_package =
                CodeLanguage::of_program(&link.runner) == Some(CodeLanguage::JavaScript) && path.is_dir();
            let may_be_there = is_a_package || self.written.contains(path.as_path()) || self.is_in_its_skill(path);
            !may_be_there && !is_executable(path) && !is_probed(body, &link.written)
        };
        links.first().filter(|_| links.iter().all(is_missing))
    }

    /// A skill that is being written names its scripts by where they will be, as in `~/.claude/skills/NAME/guard.sh`.
    fn is_in_its_skill(&self, path: &Path) -> bool {
        let Some(skill) = self.uninstalled_skill() else { return false };
        let mut installed = path.ancestors().filter(|above| above.parent().is_some_and(|top| top.ends_with("skills")));
        installed.any(|above| path.strip_prefix(above).is_ok_and(|inside| skill.join(inside).is_file()))
    }

    fn uninstalled_skill(&self) -> Option<&Path> {
        let source = &self.inspection.hook.source;
        let is_installed = source.plugin.is_some() || source.dialect.base_of(&source.path).is_some();
        if source.path.ends_with(SKILL_FILE) && !is_installed { source.path.parent() } else { None }
    }

    /// A script's relative paths are mostly those of the project that it works on, so only its own parts are checked.
    fn named_by_script(&mut self, body: &Body, links: &[Link]) {
        let Some(link) = self.missing(body, links).filter(|link| link.is_needed && link.written.starts_with('/'))
        else {
            return;
        };
        let source = &self.inspection.hook.source;
        if link.path().is_some_and(|path| path.starts_with(source.plugin_root().unwrap_or(&source.folder))) {
            let is_last = self.inspection.code.step(link).is_none_or(|step| step.index + 1 == body.commands().len());
            let ends_the_hook = body.always_runs() && (is_last || body.stops_on_failure());
            self.missing_script(body, link, !ends_the_hook || self.depends_on_the_machine(body, link));
        }
    }

    fn report_missing(&mut self, body: &Body, alternatives: &[Lacks], follows_a_build: bool) {
        if let Some(program) = alternatives.iter().find_map(|lacks| lacks.program) {
            programs::check(self.inspection, body, &program.text, &program.span, self.report);
        }
        let mut with_files = alternatives.iter().filter(|lacks| !lacks.files.is_empty());
        let Some(first) = with_files.next() else { return };
        let another_may_be_there =
            with_files.any(|lacks| lacks.files.iter().all(|link| self.depends_on_the_machine(body, link)));
        let code = self.inspection.code;
        for link in &first.files {
            let may_be_there = follows_a_build || another_may_be_there || self.depends_on_the_machine(body, link);
            // Its branch or its function may never run, and the hook has another script that is there.
            let may_not_run = |step: &FlowStep| step.runs != Runs::Always && step.command.preceded_by != Join::And;
            let is_optional = code.step(link).is_some_and(may_not_run) && code.files().next().is_some();
            self.missing_script(body, link, may_be_there || is_optional);
        }
    }

    fn file(&mut self, body: &Body, link: &Link) {
        let Some(path) = link.path() else { return };
        let is_relative =
            Path::new(&link.written).is_relative() && !is_on_a_drive(&link.written) && !is_unexpanded(link);
        let has_moved = self.inspection.code.step(link).is_some_and(|step| !step.folder.is_empty());
        if is_relative && !has_moved && self.inspection.dialect().lint.follows_cd && !is_probed(body, &link.written) {
            let message = format!("'{}' is found from the agent's current folder", link.written);
            self.report
                .warn(body, Code::RelativePath, &link.at, message, self.inspection.start_at_the_root())
                .costs("The hook fails once the agent has run `cd`");
        }
        if let Some(file) = self.scripts.file(path) {
            script_files::check(self.inspection, body, link, &file, self.report);
        }
    }

    fn missing_script(&mut self, body: &Body, link: &Link, may_be_there: bool) {
        let (written, Some(path)) = (&link.written, link.path()) else { return };
        let has_backslash = written.contains('\\') && !cfg!(windows);
        if self.inspection.is_on_windows() && !cfg!(windows) && (has_backslash || is_on_a_drive(written)) {
            return;
        }
        // A folder that has not been made yet, or that scripts import from, is one fact, however much belongs in it.
        let missing_folder = path.ancestors().take_while(|path| !path.exists()).last().unwrap_or(path);
        let cause = format!("{may_be_there} {}", missing_folder.display());
        if (may_be_there || !body.unit.is_in_config) && !self.report.is_first(Code::MissingScript, &cause) {
            return;
        }
        let problem = if path.exists() { "is not a file that can be read" } else { "does not exist" };
        let root = &self.inspection.context.project.root;
        let in_plugin = self.inspection.hook.source.plugin_root().zip(path.strip_prefix(root).ok());
        let help = if is_unexpanded(link) {
            "Its quotes keep the start of the path from expanding: put a variable in double quotes, and ~ in none"
                .into()
        } else if link.kind == LinkKind::Interprets && is_on_a_drive(written) {
            "Only a Windows machine has that path. Give the program's name alone".into()
        } else if is_on_a_drive(written) || ["/Users/", "/home/"].iter().any(|homes| written.starts_with(homes)) {
            format!("It is in one person's home folder or drive. {}", self.inspection.start_at_the_root())
        } else if has_backslash {
            "A backslash separates folders only on Windows; forward slashes work everywhere".into()
        } else if in_plugin.is_some_and(|(plugin, inside)| plugin.join(inside).is_file()) {
            format!("It is in the plugin. {}", self.inspection.start_at_the_root())
        } else {
            "Correct the path, or add the script".into()
        };
        let message = format!("{} {problem}", self.inspection.shown(path));
        let finding = self.report.add(body, Code::MissingScript, &link.at, message, help);
        if may_be_there {
            finding.warning().costs("The hook fails wherever the file is missing");
        } else {
            finding.costs("The hook fails every time");
        }
    }

    /// Whether a file that is missing here may well be there where the hook runs.
    fn depends_on_the_machine(&self, body: &Body, link: &Link) -> bool {
        let Some(path) = link.path() else { return true };
        let source = &self.inspection.hook.source;
        let base = source.plugin_root().or(self.uninstalled_skill()).unwrap_or(&self.inspection.context.project.root);
        let Ok(inside) = path.strip_prefix(base) else {
            let is_personal = !matches!(source.scope, Scope::Explicit | Scope::Plugin) && source.trust == Trust::Given;
            // A plugin or a skill runs in other people's projects.
            let is_in_the_project = path.starts_with(&self.inspection.context.project.root);
            return is_in_the_project
                || (!is_personal && ["~", "HOME"].iter().any(|home| body.text_at(&link.at).contains(home)));
        };
        // A sample is made whole when it is copied into a project, and its folder may then be the root.
        let is_sample_folder =
            |folder: &OsStr| SAMPLE_FOLDERS.iter().any(|word| folder.to_string_lossy().contains(word));
        let is_a_sample = source.folder.strip_prefix(base).is_ok_and(|folder| folder.iter().any(is_sample_folder));
        if source.plugin.is_none() && (is_a_sample || source.folder.join(inside).is_file()) {
            return true;
        }
        // The user's hook runs in every project, and only some may have the script.
        let is_beside_its_config = source.path.parent().is_some_and(|own| path.starts_with(own));
        let is_for_any_project = source.scope == Scope::User && !is_beside_its_config;
        is_for_any_project || inside.iter().any(|folder| MADE_FOLDERS.iter().any(|made| folder == *made))
    }
}

/// Whether a script looks for a program or a file, and so means to do without it.
fn is_probed(body: &Body, path: &str) -> bool {
    let is_its_end = |probed: &String| probed == path || (probed.starts_with('/') && path.ends_with(probed));
    body.shell().probed.iter().any(is_its_end)
}

fn is_unexpanded(link: &Link) -> bool {
    link.written.starts_with(['$', '~'])
}
