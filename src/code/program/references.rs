//! What a program imports, starts and opens, with each path worked out as far as the text shows it.

use std::cell::Cell;

use super::library::{self, Purpose};
use super::{CallNode, NodeId, ProgramTree, Shape, TreeNode, Values};
use crate::base::model::Span;
use crate::code::LinkKind;
use crate::shell::{CodeLanguage, HOLE, Runs, has_script_ending, powershell};

/// Stands at the start of a path for the folder of the script itself.
pub const OWN_FOLDER: &str = "/\u{f8f1}";
const MOST_TEXTS: usize = 8;
/// How many expressions are looked at for one reference.
const MOST_STEPS: usize = 200;

#[derive(Clone)]
pub struct Reference {
    pub referent: Referent,
    pub span: Span,
    /// As in `Link`.
    pub runner: String,
    pub is_needed: bool,
}

#[derive(Clone)]
pub enum Referent {
    Path(LinkKind, String),
    Code(CodeLanguage, String),
    /// A Python module, by its name.
    Module(String),
    /// One that `python -m` runs.
    MainModule(String),
    /// A folder that is added to `sys.path`.
    ModuleFolder(String),
    Package,
    Unknown,
}

impl Reference {
    pub fn new(referent: Referent, span: Span, runner: &str) -> Self {
        Self { referent, span, runner: runner.to_owned(), is_needed: false }
    }
}

struct ReferenceReader<'t> {
    values: Values<'t>,
    is_python: bool,
    steps_left: Cell<usize>,
    found: Vec<Reference>,
}

pub fn references(tree: &ProgramTree, language: CodeLanguage) -> Vec<Reference> {
    let is_python = language == CodeLanguage::Python;
    let mut reader =
        ReferenceReader { values: Values::new(tree), is_python, steps_left: Cell::new(0), found: Vec::new() };
    for node in &tree.nodes {
        reader.steps_left.set(MOST_STEPS);
        let referents = match &node.kind {
            Shape::Module(name) => vec![reader.import(name.clone())],
            Shape::Call(call) => reader.call(call),
            Shape::Store { target, value } if reader.is_search_path(*target) => reader.module_folders(*value),
            _ => continue,
        };
        reader.add(node, referents);
    }
    // A function may import a module after a line below it has added the folder.
    reader.found.sort_by_key(|reference| !matches!(reference.referent, Referent::ModuleFolder(_)));
    let unread = tree.unread.map(|at| Reference::new(Referent::Unknown, at..at, ""));
    reader.found.into_iter().chain(unread).collect()
}

impl ReferenceReader<'_> {
    fn add(&mut self, node: &TreeNode, referents: Vec<Referent>) {
        let context = node.context;
        let is_needed = context.function.is_none() && context.runs == Runs::Always && !context.is_in_try;
        for referent in referents {
            let runner = match referent {
                Referent::Code(..) => "sh",
                Referent::Path(LinkKind::Imports, _) if self.is_python => "python",
                Referent::Path(LinkKind::Imports, _) => "node",
                _ => "",
            };
            self.found.push(Reference { is_needed, ..Reference::new(referent, node.span.clone(), runner) });
        }
    }

    fn import(&self, name: String) -> Referent {
        if name.starts_with(['/', HOLE]) {
            Referent::Path(LinkKind::Imports, name)
        } else if name.contains(HOLE) || name.starts_with(['#', '~']) || name.starts_with("@/") {
            // The last three are aliases, which `package.json` or a bundler's settings define.
            Referent::Unknown
        } else if self.is_python || !name.starts_with('.') {
            Referent::Module(name)
        } else {
            Referent::Path(LinkKind::Imports, format!("{OWN_FOLDER}/{name}"))
        }
    }

    fn call(&self, call: &CallNode) -> Vec<Referent> {
        let name = self.name_of(call);
        let last_name = name.rsplit('.').next().unwrap_or_default();
        let argument = |index: usize| call.arguments.get(index).map_or(Vec::new(), |id| self.texts(*id));
        let files =
            |kind: LinkKind, paths: Vec<String>| paths.into_iter().map(|path| Referent::Path(kind, path)).collect();
        let access = |mode_index: usize| {
            let mode = call.arguments.get(mode_index).copied().or(call.keyword("mode"));
            let mode = mode.and_then(|mode| self.values.constant(mode)).unwrap_or_default();
            if mode.contains(['w', 'a', 'x', '+']) { LinkKind::Writes } else { LinkKind::Reads }
        };
        match last_name {
            _ if library::purpose(&name) == Purpose::Imports => {
                argument(0).into_iter().map(|name| self.import(name)).collect()
            }
            _ if library::purpose(&name) == Purpose::StartsProgram => self.command_lines(call, last_name),
            "spec_from_file_location" | "SourceFileLoader" => files(LinkKind::Imports, argument(1)),
            "run_path" => files(LinkKind::Imports, argument(0)),
            "exec" | "eval" if name == last_name => vec![Referent::Unknown],
            "addsitedir" => argument(0).into_iter().map(Referent::ModuleFolder).collect(),
            "insert" | "append" | "extend" if self.is_search_path(call.target) => {
                call.arguments.last().map_or(Vec::new(), |added| self.module_folders(*added))
            }
            "open" if name == ".open" => files(access(0), self.texts(call.target)),
            "open" | "openSync" => files(access(1), argument(0)),
            "read_text" | "read_bytes" => files(LinkKind::Reads, self.texts(call.target)),
            "write_text" | "write_bytes" | "touch" | "unlink" => files(LinkKind::Writes, self.texts(call.target)),
            "readFile" | "readFileSync" | "readTextFile" | "readTextFileSync" => files(LinkKind::Reads, argument(0)),
            "file" if name == "Bun.file" => files(LinkKind::Reads, argument(0)),
            "replace" | "rename" | "renameSync" | "move" | "copyFileSync" if !name.starts_with('.') => {
                files(LinkKind::Writes, argument(1))
            }
            _ if library::writes_a_file(&name) => files(LinkKind::Writes, argument(0)),
            _ => Vec::new(),
        }
    }

    /// The full name of a library's function. For a method of any other object, it is a dot and the method's name.
    fn name_of(&self, call: &CallNode) -> String {
        let method = || call.method.as_ref().map_or(String::new(), |method| format!(".{method}"));
        self.values.called_global(call).unwrap_or_else(method)
    }

    /// Also a slice of it, as in `sys.path[:0] = …`.
    fn is_search_path(&self, id: NodeId) -> bool {
        let id = if let Shape::Search(list) = self.values.tree.kind(id) { *list } else { id };
        self.values.global(id).is_some_and(|name| name == "sys.path")
    }

    fn module_folders(&self, added: NodeId) -> Vec<Referent> {
        let items = self.items(added).unwrap_or(vec![added]);
        items.iter().flat_map(|item| self.texts(*item)).map(Referent::ModuleFolder).collect()
    }

    /// The items that are spelt out in a list, or in the lists of `[a] + b`.
    fn items(&self, id: NodeId) -> Option<Vec<NodeId>> {
        match self.values.tree.kind(id) {
            _ if !self.takes_a_step() => None,
            // An item may be a list that is spread, as in `[*git, "status"]`.
            Shape::List(items) => {
                Some(items.iter().flat_map(|item| self.items(*item).unwrap_or(vec![*item])).collect())
            }
            Shape::Search(list) => self.items(*list),
            Shape::Joined(parts) => {
                parts.iter().filter_map(|part| self.items(*part)).reduce(|one, other| [one, other].concat())
            }
            _ => self.values.origins(id)?.into_iter().find_map(|origin| self.items(origin)),
        }
    }

    /// What `subprocess.run` and its like start, written as a shell would take it.
    fn command_lines(&self, call: &CallNode, function: &str) -> Vec<Referent> {
        let Some(first) = call.arguments.first().copied().or(call.keyword("args")) else { return Vec::new() };
        let more = call.arguments.get(1).and_then(|list| self.items(*list));
        let words = match self.items(first) {
            Some(words) => words,
            None if function.starts_with("execv") => more.unwrap_or_default(),
            None if function.starts_with("execl") => call.arguments.iter().skip(1).copied().collect(),
            None if function == "create_subprocess_exec" => call.arguments.clone(),
            None if more.is_some() || function == "fork" => [vec![first], more.unwrap_or_default()].concat(),
            None => {
                return self.texts(first).into_iter().map(|line| Referent::Code(CodeLanguage::Shell, line)).collect();
            }
        };
        let mut lines = vec![if function == "fork" { "node" } else { "" }.to_owned()];
        for word in words {
            let quoted: Vec<String> = self.texts(word).iter().map(|text| shell_words::quote(text).into()).collect();
            lines = joined(&lines, " ", &quoted);
        }
        lines.into_iter().map(|line| Referent::Code(CodeLanguage::Shell, line)).collect()
    }

    fn takes_a_step(&self) -> bool {
        self.steps_left.replace(self.steps_left.get().saturating_sub(1)) > 0
    }

    /// The texts that an expression may have, where it is a path or a command.
    fn texts(&self, id: NodeId) -> Vec<String> {
        let mut texts = match self.values.tree.kind(id) {
            _ if !self.takes_a_step() => Vec::new(),
            Shape::Text(text) | Shape::Scalar(text) if text.len() <= 4096 => vec![text.clone()],
            Shape::Joined(parts) => {
                parts.iter().fold(vec![String::new()], |start, part| joined(&start, "", &self.texts(*part)))
            }
            Shape::Member { object, key } if key == "parent" => self.above(*object, 1),
            Shape::Member { object, key } => match (self.values.tree.kind(*object), key.parse::<usize>()) {
                (Shape::Member { object: path, key }, Ok(index @ ..16)) if key == "parents" => {
                    self.above(*path, index + 1)
                }
                _ => self.well_known(id),
            },
            // The list may have gained more items.
            Shape::Search(list) => self.any_or_unknown(&self.items(*list).unwrap_or_default()),
            Shape::Call(call) if self.values.origins(id).is_none() => self.result(call),
            _ => match self.values.origins(id) {
                Some(origins) => origins.iter().take(MOST_TEXTS + 1).flat_map(|origin| self.texts(*origin)).collect(),
                None => self.well_known(id),
            },
        };
        texts.dedup();
        if texts.is_empty() || texts.len() > MOST_TEXTS {
            texts.truncate(MOST_TEXTS - 1);
            texts.push(HOLE.into());
        }
        texts
    }

    fn any_or_unknown(&self, ids: &[NodeId]) -> Vec<String> {
        ids.iter().take(MOST_TEXTS).flat_map(|id| self.texts(*id)).chain([HOLE.into()]).collect()
    }

    fn well_known(&self, id: NodeId) -> Vec<String> {
        vec![match self.values.global(id).unwrap_or_default().as_str() {
            "__file__" | "__filename" | "import.meta.url" | "import.meta.filename" => format!("{OWN_FOLDER}/_"),
            "sys.argv.0" | "process.argv.1" => format!("{OWN_FOLDER}/_"),
            "__dirname" | "import.meta.dirname" | "import.meta.dir" => OWN_FOLDER.into(),
            "sys.executable" => "python3".into(),
            "process.execPath" => "node".into(),
            _ => HOLE.into(),
        }]
    }

    fn above(&self, path: NodeId, levels: usize) -> Vec<String> {
        joined(&self.texts(path), "", &["/..".repeat(levels)])
    }

    /// What a function of the library makes of paths.
    fn result(&self, call: &CallNode) -> Vec<String> {
        let name = self.name_of(call);
        let mut pieces = Vec::from_iter(name.starts_with('.').then_some(call.target));
        pieces.extend(&call.arguments);
        match (name.rsplit('.').next().unwrap_or_default(), pieces.as_slice()) {
            ("dirname", [path]) => self.above(*path, 1),
            ("with_name", [path, name]) | ("URL", [name, path]) => {
                joined(&self.above(*path, 1), "/", &self.texts(*name))
            }
            (_, [_, default]) if library::purpose(&name) == Purpose::GetsVariable => self.any_or_unknown(&[*default]),
            ("cwd" | "getcwd", _) => vec![".".into()],
            ("home" | "homedir", _) => vec!["~".into()],
            (function, [first, rest @ ..]) if library::joins_paths(function) && name != ".join" => {
                rest.iter().fold(self.texts(*first), |start, piece| joined(&start, "/", &self.texts(*piece)))
            }
            _ => Vec::new(),
        }
    }
}

/// Each start with each end.
fn joined(starts: &[String], separator: &str, ends: &[String]) -> Vec<String> {
    let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{separator}{end}")));
    pairs.take(MOST_TEXTS + 1).collect()
}

/// Every word of PowerShell that is the path of a script counts as loading it.
pub fn powershell_references(text: &str) -> Vec<Reference> {
    let line = powershell::parse(text);
    let at = |start: usize, referent| Reference::new(referent, start..start, "");
    let mut found = Vec::from_iter(line.may_hide_commands.then(|| at(0, Referent::Unknown)));
    for word in line.commands.iter().flatten().filter(|word| has_script_ending(word)).take(MOST_STEPS) {
        let path = word.replace('\\', "/").replace("$PSScriptRoot", OWN_FOLDER).replace('$', &HOLE.to_string());
        found.push(at(text.find(word).unwrap_or(0), Referent::Path(LinkKind::Imports, path)));
    }
    found
}
