//! Follows a hook's command to all the code that it runs.
//!
//! Each unit's references become links, and each link to code that the caller wants read becomes a new unit. A path
//! whose start is not known, as in `"${0%/*}/lib.sh"`, is looked for beside the script and in the folders above it.

use std::iter::successors;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::paths::{files_at, matching_files, module_files};
use super::program::{OWN_FOLDER, Reference, Referent, is_plain_module};
use super::{HookCode, HookMachine, Link, LinkKind, LinkTarget, ScriptFile, SourceText, Unit, shell_links};
use crate::base::files::canonicalize;
use crate::base::model::normalize;
use crate::process::{Language, Program};
use crate::shell::{Budget, CodeLanguage, Flow, HOLE, Join, Runs, Script, program_name, runs_in_own_shell};

/// Scripts start scripts, and may start themselves. A hook that a person wrote has far fewer units.
const MOST_UNITS: usize = 1000;
const MOST_UNITS_OF_A_FILE: usize = 16;
const MOST_UNITS_OF_A_LIBRARY: usize = 3;
const DEEPEST: usize = 64;

pub struct CodeSearch<'a> {
    pub machine: HookMachine<'a>,
    /// The hook's project folder.
    pub hook_folder: &'a Path,
    /// Reads the file that a link leads to, if the caller wants it followed.
    pub open: &'a dyn Fn(&HookCode, &Link) -> Option<Rc<ScriptFile>>,
}

impl CodeSearch<'_> {
    /// `more_scripts` are followed too, as if the command started them.
    pub fn run(&self, program: &Program, more_scripts: &[PathBuf]) -> HookCode {
        let mut command = Unit { folder: self.hook_folder.to_owned(), is_in_config: true, ..Unit::default() };
        match program {
            Program::Script { language: Language::Posix, shell, text } => {
                command.runner = program_name(&shell.to_string_lossy()).to_owned();
                command.source = SourceText::new(text, CodeLanguage::Shell, "").into();
            }
            // With its paths and its call operator changed, a simple command reads the same in every shell.
            Program::Script { text, .. } => {
                command.is_foreign = true;
                let line = text.lines().next().unwrap_or_default().replace('\\', "/");
                let plain = line.strip_prefix('&').map_or(line.clone(), |rest| format!(" {rest}"));
                command.source = SourceText::new(&plain, CodeLanguage::Shell, "").into();
            }
            Program::Direct(argv) => {
                let script = Script::verbatim(argv.iter().map(|word| word.to_str().unwrap_or_default()));
                command.source = SourceText { script, ..SourceText::default() }.into();
            }
        }
        let mut code = HookCode { units: vec![command], links: Vec::new() };
        let mut next = 0;
        let mut more_scripts = more_scripts.iter();
        loop {
            while next < code.units.len() {
                self.follow_unit(&mut code, next);
                next += 1;
            }
            let is_new = |path: &&PathBuf| code.files().all(|file| file.path() != *path);
            let Some(path) = more_scripts.find(is_new) else { return code };
            let link = Link { target: LinkTarget::File(path.clone()), is_guess: true, ..Link::default() };
            self.add(&mut code, link, None);
        }
    }

    fn follow_unit(&self, code: &mut HookCode, index: usize) {
        let unit = &mut code.units[index];
        let source = unit.source.clone();
        unit.flow = Flow::of(&source.script, unit.variables.clone(), &self.machine, &mut Budget::default());
        let mut references: Vec<(Option<usize>, Reference)> = Vec::new();
        for (number, step) in unit.flow.steps.iter().enumerate() {
            let command = &step.command;
            let is_needed = step.runs == Runs::Always && command.followed_by != Join::Or && !command.place.is_condition;
            let found = shell_links::references(step, &source, &unit.flow);
            references.extend(found.into_iter().map(|reference| (Some(number), Reference { is_needed, ..reference })));
        }
        references.sort_by_key(|(_, reference)| reference.span.start);
        references.extend(source.references.iter().map(|reference| (None, reference.clone())));
        let stop = source.shell_error.as_ref().map(|error| error.at).or(unit.flow.is_cut.then_some(0));
        code.links.extend(stop.map(|at| Link { from: index, at: at..at, ..Link::default() }));

        for (step, Reference { referent, span, runner, is_needed }) in references {
            let link = Link { from: index, step, at: span, runner, is_needed, ..Link::default() };
            match referent {
                Referent::Path(kind, written) => self.add_files(code, Link { kind, written, ..link }),
                Referent::Code(language, text) => self.add_inline(code, link, language, &text),
                Referent::Module(name) => self.add_module(code, Link { kind: LinkKind::Imports, ..link }, &name),
                Referent::MainModule(name) => self.add_main_module(code, link, &name),
                Referent::ModuleFolder(path) => {
                    let folders = self.folders_at(code, &link, &path);
                    if path.ends_with(HOLE) || (path.contains(HOLE) && folders.is_empty()) {
                        code.links.push(Link { kind: LinkKind::Imports, ..link });
                    }
                    code.units[index].module_folders.extend(folders);
                }
                Referent::Package => code.links.push(Link { target: LinkTarget::Package, ..link }),
                Referent::Unknown => code.links.push(link),
            }
        }
    }

    /// The folder of a unit's file, and that of the file which it is a link to.
    fn own_folders(&self, unit: &Unit) -> Vec<PathBuf> {
        let file = unit.file.as_ref().map(|file| file.path()).filter(|path| path.is_symlink());
        let real = file.and_then(|path| Some(canonicalize(path).ok()?.parent()?.to_owned()));
        [unit.folder.clone()].into_iter().chain(real).collect()
    }

    /// Where a path may lead, the likeliest place first, and whether these are guesses.
    fn candidates(&self, code: &HookCode, link: &Link, written: &str) -> (Vec<PathBuf>, bool) {
        let unit = &code.units[link.from];
        // What `node -e` imports starts at its working folder.
        let has_no_folder = unit.file.is_none() && unit.source.language == CodeLanguage::JavaScript;
        let written = if has_no_folder { &written.replace(OWN_FOLDER, ".") } else { written };
        let path = match code.step(link) {
            Some(step) if !step.command.moves_first() => step.path(written),
            Some(step) => step.passed_on.clone().unwrap_or_default().path(written),
            None => unit.variables.path(written),
        };
        let mut starts = vec![self.machine.folder.to_owned()];
        let mut rest = path.as_str();
        if let Some((_, tail)) = path.rsplit_once(HOLE) {
            rest = tail.split_once('/').map_or("", |(_, rest)| rest);
            let above =
                unit.folder.ancestors().skip(1).take_while(|above| above.starts_with(self.machine.project_root));
            starts.splice(..0, self.own_folders(unit).into_iter().chain(above.map(Path::to_owned)));
        } else if let Some(inside) = path.strip_prefix(OWN_FOLDER) {
            rest = inside.trim_start_matches('/');
            starts = self.own_folders(unit);
        }
        let mut candidates: Vec<PathBuf> = starts.iter().map(|start| normalize(&start.join(rest))).collect();
        candidates.dedup();
        (candidates, path.contains(HOLE))
    }

    fn folders_at(&self, code: &HookCode, link: &Link, written: &str) -> Vec<PathBuf> {
        self.candidates(code, link, written).0.into_iter().filter(|folder| folder.is_dir()).collect()
    }

    fn add_files(&self, code: &mut HookCode, link: Link) {
        let (candidates, is_guess) = self.candidates(code, &link, &link.written);
        let link = Link { is_guess, ..link };
        let is_pattern = link.written.contains('*') && link.runs_code();
        let language = CodeLanguage::of_program(&link.runner);
        let mut files = Vec::new();
        let has_a_name = link.written.rsplit_once(HOLE).is_none_or(|(_, tail)| tail.contains('/'));
        for path in if has_a_name { &candidates[..] } else { &[] } {
            files.extend(if is_pattern { matching_files(path) } else { files_at(path, language) });
            if !files.is_empty() && is_guess {
                break;
            }
        }
        if is_pattern || (files.is_empty() && is_guess) {
            code.links.push(link.clone());
        } else if files.is_empty() {
            code.links.push(Link { target: LinkTarget::Missing(candidates[0].clone()), ..link.clone() });
            // A script may have moved to its own folder in a way that was not seen.
            if !code.units[link.from].is_in_config && link.runs_code() && !link.written.starts_with('/') {
                let (guesses, _) = self.candidates(code, &link, &format!("{HOLE}/{}", link.written));
                files.extend(guesses.into_iter().find(|path| path.is_file()));
            }
        }
        for file in files {
            self.add(code, Link { target: LinkTarget::File(file), ..link.clone() }, None);
        }
    }

    fn add_inline(&self, code: &mut HookCode, link: Link, language: CodeLanguage, text: &str) {
        // A piece that is worked out as the hook runs may load anything. The text around it is still read.
        if text.contains(HOLE) && language != CodeLanguage::Shell {
            code.links.push(link.clone());
        }
        let text = if language == CodeLanguage::Shell { text.to_owned() } else { text.replace(HOLE, "_") };
        self.add(code, Link { target: LinkTarget::Inline, ..link }, Some(SourceText::new(&text, language, "")));
    }

    /// A module that is in none of the folders is the standard library's, or an installed one.
    fn add_module(&self, code: &mut HookCode, link: Link, name: &str) {
        let unit = &code.units[link.from];
        let dots = name.len() - name.trim_start_matches('.').len();
        let mut files = Vec::new();
        if dots == 0 {
            files.extend(unit.module_folders.iter().flat_map(|folder| module_files(folder, name)));
        } else if let Some(package) = unit.folder.ancestors().nth(dots - 1) {
            files.extend(module_files(package, "__init__").into_iter().chain(module_files(package, name)));
        }
        if files.is_empty() && !is_plain_module(name) {
            code.links.push(Link { target: LinkTarget::Package, ..link.clone() });
        }
        for file in files {
            self.add(code, Link { target: LinkTarget::File(file), runner: "python".into(), ..link.clone() }, None);
        }
    }

    /// `python -m name`
    fn add_main_module(&self, code: &mut HookCode, link: Link, name: &str) {
        let folders = self.module_folders(code, &link, None);
        let mut found = folders.iter().map(|folder| module_files(folder, &format!("{name}.__main__")));
        let Some(mut packages) = found.find(|files| !files.is_empty()) else { return code.links.push(link) };
        let main = LinkTarget::File(packages.remove(packages.len() - 1));
        if self.add(code, Link { target: main, is_guess: true, ..link.clone() }, None) {
            for target in packages.into_iter().map(LinkTarget::File) {
                self.add(code, Link { kind: LinkKind::Imports, target, ..link.clone() }, None);
            }
        }
    }

    /// Where the Python that a link starts looks for modules: beside its script or in its folder, and in `PYTHONPATH`.
    fn module_folders(&self, code: &HookCode, link: &Link, script: Option<&Unit>) -> Vec<PathBuf> {
        let passed_on = code.step(link).and_then(|step| step.passed_on.as_ref());
        let mut lists = passed_on.map_or(Vec::new(), |variables| variables.texts("PYTHONPATH"));
        lists.extend(self.machine.environment.text("PYTHONPATH").map(String::from));
        let is_by_module = code.step(link).is_some_and(|step| step.command.has_argument(&["-m"]));
        let mut folders = script.map_or(Vec::new(), |unit| self.own_folders(unit));
        if script.is_none() || is_by_module {
            folders.extend(self.folders_at(code, link, "."));
        }
        for entry in lists.iter().flat_map(|list| std::env::split_paths(list)) {
            if entry.as_os_str() != HOLE.to_string().as_str() {
                folders.extend(self.folders_at(code, link, &entry.to_string_lossy()));
            }
        }
        folders
    }

    /// Adds a link and, if it is to be followed, the unit that it leads to. Says whether there is one.
    fn add(&self, code: &mut HookCode, mut link: Link, inline: Option<SourceText>) -> bool {
        if let Some(unit) = self.unit_for(code, &link, inline) {
            let starter = |index: &usize| Some(code.links[code.units[*index].link?].from);
            let above: Vec<usize> = successors(Some(link.from), starter).collect();
            link.unit = twin_of(&unit, link.kind, &code.units, &above);
            let is_too_deep = above.len() > DEEPEST && unit.file.is_none();
            if link.unit.is_none() && (code.units.len() == MOST_UNITS || is_too_deep) {
                link.target = LinkTarget::Unknown;
            } else if link.unit.is_none() {
                link.unit = Some(code.units.len());
                code.units.push(unit);
            }
        }
        code.links.push_mut(link).unit.is_some()
    }

    fn unit_for(&self, code: &HookCode, link: &Link, inline: Option<SourceText>) -> Option<Unit> {
        let file = if inline.is_none() && link.runs_code() { (self.open)(code, link) } else { None };
        let parent = &code.units[link.from];
        let passed_on = code.step(link).and_then(|step| step.passed_on.clone());
        let mut variables = passed_on.unwrap_or_else(|| parent.variables.only_folder());
        let mut runner = link.runner.clone();
        let mut folder = parent.folder.clone();
        let source = match &file {
            Some(file) => {
                let is_sourced = link.kind == LinkKind::Sources;
                let told = if is_sourced { Some(parent.source.language) } else { CodeLanguage::of_program(&runner) };
                let is_data = file.path().extension().is_some_and(|ending| ending == "json" || ending == "node");
                variables = variables.for_script(&file.path().to_string_lossy(), is_sourced);
                folder = file.path().parent()?.to_owned();
                if runner.is_empty() {
                    runner = file.interpreter().map_or(&*parent.runner, program_name).to_owned();
                }
                file.source(if is_data { CodeLanguage::Other } else { told.unwrap_or(file.language()) })
            }
            None => inline?.into(),
        };
        let is_a_module = link.kind == LinkKind::Imports && link.step.is_none();
        if is_a_module || runs_in_own_shell(&runner) {
            runner = parent.runner.clone();
        }
        let mut unit =
            Unit { source, file, runner, folder, variables, link: Some(code.links.len()), ..Unit::default() };
        unit.is_in_config = parent.is_in_config && unit.file.is_none();
        unit.module_folders = parent.module_folders.clone();
        if unit.source.language == CodeLanguage::Python && link.kind != LinkKind::Imports {
            unit.module_folders = self.module_folders(code, link, unit.file.as_ref().map(|_| &unit));
        } else if unit.source.language == CodeLanguage::Python && !unit.module_folders.contains(&unit.folder) {
            // A script may have been started from this folder, or have put it on the path in a way that was not seen.
            unit.module_folders.push(unit.folder.clone());
        }
        Some(unit)
    }
}

/// An earlier unit of the same text that will do for a new one. `above` are the units that lead to the new one.
fn twin_of(new: &Unit, kind: LinkKind, units: &[Unit], above: &[usize]) -> Option<usize> {
    let mut room = if kind == LinkKind::Sources { MOST_UNITS_OF_A_LIBRARY } else { MOST_UNITS_OF_A_FILE };
    for (index, twin) in units.iter().enumerate().filter(|(_, twin)| Rc::ptr_eq(&twin.source, &new.source)) {
        room -= 1;
        let starts_alike = twin.variables == new.variables && twin.runner == new.runner;
        if starts_alike || kind == LinkKind::Imports || above.contains(&index) || room == 0 {
            return Some(index);
        }
    }
    None
}
