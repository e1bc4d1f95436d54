//! Reads the scripts that hooks run, each once, into facts that do not depend on the language or on the hook.

pub mod endings;
pub mod facts;
mod program;
pub mod shell;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use endings::Endings;
use facts::{Action, Facts, Stream};
use shell::Shell;

use crate::base::document::Document;
use crate::base::files::open_regular;
use crate::base::model::Span;
use crate::shell::{Script, SyntaxError, is_shell, program_name};

/// A larger script is a bundle or a binary, and only its start is read.
const MOST_READ: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Syntax {
    Shell,
    Python,
    JavaScript,
    Other,
}

impl Syntax {
    /// The syntax that a program reads, when it is given the file at `path`.
    pub fn of(program: &str, path: &Path) -> Self {
        let ending = path.extension().unwrap_or_default().to_string_lossy();
        if is_shell(program) || matches!(program, "." | "source") {
            Self::Shell
        } else if program.starts_with("python") || ending == "py" {
            Self::Python
        } else if matches!(program, "node" | "bun" | "deno") || matches!(&*ending, "js" | "mjs" | "cjs" | "ts") {
            Self::JavaScript
        } else {
            Self::Other
        }
    }
}

/// What is known of one text in one syntax.
pub struct Reading {
    pub text: String,
    pub syntax: Syntax,
    pub facts: Facts,
    pub endings: Endings,
    pub shell: Option<Shell>,
    pub shell_error: Option<SyntaxError>,
    pub conflict_marker: Option<Span>,
    words: OnceCell<HashSet<String>>,
}

impl Reading {
    fn new(text: &str, syntax: Syntax) -> Self {
        let facts = match syntax {
            Syntax::Shell => return Self::of_shell(text, Script::parse(text)),
            Syntax::Python => program::python_facts(text),
            Syntax::JavaScript => program::javascript_facts(text),
            Syntax::Other => return Self::with_facts(text, syntax, Facts::unknown()),
        };
        // A marker inside a string is no syntax error, and does no harm.
        let conflict_marker = if facts.is_none() { conflict_marker(text) } else { None };
        Self { conflict_marker, ..Self::with_facts(text, syntax, facts.unwrap_or_else(Facts::unknown)) }
    }

    pub fn of_shell(text: &str, parsed: Result<Script, SyntaxError>) -> Self {
        match parsed {
            Ok(script) => {
                let (shell, facts) = shell::read(script, text);
                Self { shell: Some(shell), ..Self::with_facts(text, Syntax::Shell, facts) }
            }
            Err(error) => Self {
                shell_error: Some(error),
                conflict_marker: conflict_marker(text),
                ..Self::with_facts(text, Syntax::Shell, Facts::unknown())
            },
        }
    }

    /// Whether its text has a word, in any letter case. The word has only letters.
    pub fn mentions(&self, word: &str) -> bool {
        let words = self
            .words
            .get_or_init(|| self.text.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_ascii_lowercase).collect());
        words.contains(&word.to_ascii_lowercase())
    }

    pub fn writes_stderr(&self) -> bool {
        self.facts.steps.iter().any(|step| matches!(step.action, Action::Print(Stream::Stderr, _)))
    }

    pub fn opens_stdin_by_path(&self) -> bool {
        self.facts.stream_paths.iter().any(|path| path.stream == Stream::Stdin)
    }

    fn with_facts(text: &str, syntax: Syntax, mut facts: Facts) -> Self {
        facts.trim();
        let endings = Endings::of(&facts.steps);
        Self {
            text: text.to_owned(),
            syntax,
            facts,
            endings,
            shell: None,
            shell_error: None,
            conflict_marker: None,
            words: OnceCell::new(),
        }
    }
}

fn conflict_marker(text: &str) -> Option<Span> {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ") {
            return Some(start..start + "<<<<<<<".len());
        }
        start += line.len();
    }
    None
}

pub struct ScriptFile {
    /// With LF line endings, which leaves every line and column as it was.
    pub document: Rc<Document>,
    /// What follows `#!`, if the file's very first bytes are those.
    pub shebang: Option<String>,
    pub first_line_has_crlf: bool,
    pub most_lines_have_crlf: bool,
    pub is_binary: bool,
    is_whole: bool,
    /// One for each `Syntax`.
    readings: [OnceCell<Rc<Reading>>; 4],
}

impl ScriptFile {
    fn read(path: &Path) -> Option<Self> {
        let mut bytes = Vec::new();
        let (file, _) = open_regular(path).ok()?;
        file.take(MOST_READ as u64).read_to_end(&mut bytes).ok()?;
        // Not decoded as a config is, because the system sees a byte order mark too.
        let text = String::from_utf8_lossy(&bytes);
        let first_line = text.split('\n').next().unwrap_or_default();
        Some(Self {
            document: Document::new(path, text.replace("\r\n", "\n").as_bytes()),
            shebang: first_line.strip_prefix("#!").map(|line| line.trim().to_owned()),
            first_line_has_crlf: first_line.ends_with('\r'),
            most_lines_have_crlf: 2 * text.matches("\r\n").count() > text.matches('\n').count(),
            is_binary: bytes.contains(&0),
            is_whole: bytes.len() < MOST_READ,
            readings: Default::default(),
        })
    }

    /// The program that its `#!` line names, as written there.
    pub fn interpreter(&self) -> Option<&str> {
        let mut words = self.shebang.as_ref()?.split_whitespace();
        words.find(|word| !word.starts_with('-') && program_name(word) != "env" && !word.contains('='))
    }

    pub fn reading(&self, syntax: Syntax) -> Rc<Reading> {
        let syntax = if self.is_whole && !self.is_binary { syntax } else { Syntax::Other };
        self.readings[syntax as usize].get_or_init(|| Reading::new(&self.document.text, syntax).into()).clone()
    }
}

/// The scripts that have been read so far.
#[derive(Default)]
pub struct Scripts {
    files: HashMap<PathBuf, Option<Rc<ScriptFile>>>,
    inline: HashMap<(String, Syntax), Rc<Reading>>,
}

impl Scripts {
    /// `None` when there is no such file, or it cannot be read.
    pub fn file(&mut self, path: &Path) -> Option<Rc<ScriptFile>> {
        self.files.entry(path.to_owned()).or_insert_with(|| ScriptFile::read(path).map(Rc::new)).clone()
    }

    pub fn inline(&mut self, text: &str, syntax: Syntax) -> Rc<Reading> {
        self.inline.entry((text.to_owned(), syntax)).or_insert_with(|| Reading::new(text, syntax).into()).clone()
    }
}
