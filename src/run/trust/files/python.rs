//! The project files that a Python script imports.

use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::follow::{Loads, Surroundings};
use super::python_path::added_folders;
use super::subprocesses::started_scripts;
use super::syntax::{descendants, parse, plain_string, text_of};

/// Calls that import a module by its name.
const IMPORTERS: [&str; 3] = ["importlib.import_module", "import_module", "__import__"];
/// Calls that run a file by its path.
const FILE_RUNNERS: [&str; 4] = ["spec_from_file_location", "SourceFileLoader", "run_path", "exec"];

struct Imports<'a> {
    text: &'a str,
    surroundings: &'a Surroundings<'a>,
    /// The folders that Python searches by itself.
    usual_folders: Vec<PathBuf>,
    additions: Vec<Addition>,
    loads: Loads,
}

/// One folder that the script adds to `sys.path`.
struct Addition {
    offset: usize,
    /// Where that folder may be.
    candidates: Vec<PathBuf>,
    /// A module was found in one of them.
    is_used: bool,
}

pub fn loads(text: &str, surroundings: &Surroundings) -> Loads {
    let Some(tree) = parse(text, &tree_sitter_python::LANGUAGE.into()) else {
        return Loads { unknown: vec![0], ..Loads::default() };
    };
    let nodes = descendants(tree.root_node());
    let mut imports = Imports {
        text,
        surroundings,
        usual_folders: usual_folders(surroundings),
        additions: Vec::new(),
        loads: Loads::default(),
    };
    for added in added_folders(&nodes, text) {
        if added.has_unknown_part {
            imports.loads.unknown.push(added.offset);
        }
        if !added.has_unknown_part || !added.strings.as_os_str().is_empty() {
            let candidates = surroundings.likely_folders().iter().map(|folder| folder.join(&added.strings)).collect();
            imports.additions.push(Addition { offset: added.offset, candidates, is_used: false });
        }
    }
    imports.loads.started = started_scripts(&nodes, text, surroundings);
    for node in nodes {
        match node.kind() {
            "import_statement" => imports.import(node),
            "import_from_statement" => imports.import_from(node),
            "call" => imports.call(node),
            _ => {}
        }
    }
    for addition in imports.additions.iter().filter(|addition| !addition.is_used) {
        imports.loads.unknown.push(addition.offset);
    }
    imports.loads
}

fn usual_folders(surroundings: &Surroundings) -> Vec<PathBuf> {
    let mut folders = vec![surroundings.entry_folder.to_owned(), surroundings.own_folder.to_owned()];
    folders.extend_from_slice(surroundings.module_folders);
    if let Some(paths) = surroundings.environment.get("PYTHONPATH") {
        folders.extend(std::env::split_paths(paths).map(|path| surroundings.working_folders[0].join(path)));
    }
    folders
}

/// The function that a call names, or nothing for any other node.
fn called_name<'t>(node: Node, text: &'t str) -> &'t str {
    match node.child_by_field_name("function") {
        Some(function) if node.kind() == "call" => text_of(function, text),
        _ => "",
    }
}

impl<'a> Imports<'a> {
    /// `import a.b, c as d`
    fn import(&mut self, statement: Node) {
        for name in self.imported_names(statement) {
            self.module(name);
        }
    }

    /// `from a import b`, where `b` may be a module too.
    fn import_from(&mut self, statement: Node) {
        let Some(module) = statement.child_by_field_name("module_name") else { return };
        let module = text_of(module, self.text);
        self.module(module);
        let separator = if module.ends_with('.') { "" } else { "." };
        for name in self.imported_names(statement) {
            self.module(&format!("{module}{separator}{name}"));
        }
    }

    fn imported_names(&self, statement: Node) -> Vec<&'a str> {
        let mut cursor = statement.walk();
        let names = statement.children_by_field_name("name", &mut cursor);
        // `c as d` has the module's name inside it.
        names.map(|name| text_of(name.child_by_field_name("name").unwrap_or(name), self.text)).collect()
    }

    fn call(&mut self, call: Node) {
        let name = called_name(call, self.text);
        let last_name = name.rsplit('.').next().unwrap_or(name);
        if IMPORTERS.contains(&name) {
            let argument = call.child_by_field_name("arguments").and_then(|arguments| arguments.named_child(0));
            match argument.and_then(|argument| plain_string(argument, self.text)) {
                Some(module) => self.module(module),
                None => self.loads.unknown.push(call.start_byte()),
            }
        } else if FILE_RUNNERS.contains(&last_name) {
            self.loads.unknown.push(call.start_byte());
        }
    }

    /// A module that is in none of the folders is the standard library's, or an installed one.
    fn module(&mut self, name: &str) {
        let plain_name = name.trim_start_matches('.');
        let dots = name.len() - plain_name.len();
        if dots > 0 {
            if let Some(package) = self.surroundings.own_folder.ancestors().nth(dots - 1) {
                self.loads.files.extend(package_file(package));
                self.loads.files.extend(module_files(package, plain_name));
            }
            return;
        }
        for folder in &self.usual_folders {
            self.loads.files.extend(module_files(folder, name));
        }
        for addition in &mut self.additions {
            for folder in &addition.candidates {
                let files = module_files(folder, name);
                addition.is_used |= !files.is_empty();
                self.loads.files.extend(files);
            }
        }
    }
}

/// The files below `folder` that importing `a.b.c` runs: those of `a`, of `a.b` and of `a.b.c`.
fn module_files(folder: &Path, name: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut package = folder.to_owned();
    for part in name.split('.').filter(|part| !part.is_empty()) {
        let module = package.join(format!("{part}.py"));
        if module.is_file() {
            files.push(module);
        }
        package.push(part);
        if !package.is_dir() {
            break;
        }
        files.extend(package_file(&package));
    }
    files
}

fn package_file(package: &Path) -> Option<PathBuf> {
    Some(package.join("__init__.py")).filter(|file| file.is_file())
}
