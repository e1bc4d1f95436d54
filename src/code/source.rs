//! Script files and their texts, each read and parsed once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::program::{self, ProgramTree, Reference, Referent};
use crate::base::document::Document;
use crate::base::model::Span;
use crate::shell::{CodeLanguage, Script, SyntaxError, program_name};

/// A text, parsed in one language.
#[derive(Default)]
pub struct SourceText {
    pub text: String,
    pub language: CodeLanguage,
    /// For shell. After an error it has the lines before that.
    pub script: Script,
    pub shell_error: Option<SyntaxError>,
    /// For Python and JavaScript.
    pub tree: Option<ProgramTree>,
    /// What a text in any language but shell loads.
    pub(super) references: Vec<Reference>,
}

impl SourceText {
    pub fn new(text: &str, language: CodeLanguage, ending: &str) -> Self {
        let (script, shell_error) = Script::parse_sound_lines(if language == CodeLanguage::Shell { text } else { "" });
        let tree = program::parse(text, language, ending);
        let references = match &tree {
            Some(tree) => program::references(tree, language),
            None if language == CodeLanguage::PowerShell => program::powershell_references(text),
            None => Vec::new(),
        };
        Self { text: text.to_owned(), language, script, shell_error, tree, references }
    }

    /// The modules that Python imports on every run, with nothing to catch a failure.
    pub fn needed_python_modules(&self) -> impl Iterator<Item = (String, Span)> {
        self.references.iter().filter_map(|reference| match &reference.referent {
            Referent::Module(name) if reference.is_needed && self.language == CodeLanguage::Python => {
                Some((name.clone(), reference.span.clone()))
            }
            _ => None,
        })
    }

    pub fn is_sound_shell(&self) -> bool {
        self.language == CodeLanguage::Shell && self.shell_error.is_none()
    }

    pub fn has_syntax_error(&self) -> bool {
        self.shell_error.is_some() || self.tree.as_ref().is_some_and(|tree| tree.unread.is_some())
    }
}

pub struct ScriptFile {
    /// With LF line endings, which leaves every line and column as it was.
    pub document: Rc<Document>,
    /// What follows `#!`, if the file's very first bytes are those.
    pub shebang: Option<String>,
    pub first_line_has_crlf: bool,
    pub most_lines_have_crlf: bool,
    pub is_binary: bool,
    /// `document` has all of it.
    pub is_whole: bool,
    sources: RefCell<HashMap<CodeLanguage, Rc<SourceText>>>,
}

impl ScriptFile {
    pub fn new(path: &Path, bytes: &[u8], is_whole: bool) -> Self {
        // Not decoded as a config is, because the system sees a byte order mark too.
        let text = String::from_utf8_lossy(bytes);
        let first_line = text.split('\n').next().unwrap_or_default();
        Self {
            document: Document::new(path, text.replace("\r\n", "\n").as_bytes()),
            shebang: first_line.strip_prefix("#!").map(|line| line.trim().to_owned()),
            first_line_has_crlf: first_line.ends_with('\r'),
            most_lines_have_crlf: 2 * text.matches("\r\n").count() > text.matches('\n').count(),
            is_binary: bytes.contains(&0),
            is_whole,
            sources: RefCell::default(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.document.path
    }

    /// The program that its `#!` line names, as written there.
    pub fn interpreter(&self) -> Option<&str> {
        let mut words = self.shebang.as_ref()?.split_whitespace();
        words.find(|word| !word.starts_with('-') && program_name(word) != "env" && !word.contains('='))
    }

    /// Its language when it is run as a program. A shell runs a file itself that has no `#!` line and no ending.
    pub fn language(&self) -> CodeLanguage {
        let of_word = |word| if word == "uv" { Some(CodeLanguage::Python) } else { CodeLanguage::of_program(word) };
        let of_shebang = self.shebang.iter().flat_map(|line| line.split_whitespace()).find_map(of_word);
        let is_bare = self.shebang.is_none() && self.path().extension().is_none();
        let otherwise = if is_bare { CodeLanguage::Shell } else { CodeLanguage::Other };
        of_shebang.or(CodeLanguage::of_ending(&self.path().to_string_lossy())).unwrap_or(otherwise)
    }

    pub(super) fn source(&self, language: CodeLanguage) -> Rc<SourceText> {
        let language = if self.is_whole && !self.is_binary { language } else { CodeLanguage::Other };
        let ending = self.path().extension().unwrap_or_default().to_string_lossy();
        let parse = || SourceText::new(&self.document.text, language, &ending).into();
        self.sources.borrow_mut().entry(language).or_insert_with(parse).clone()
    }
}

/// The files that have been read so far, since many hooks share their scripts.
#[derive(Default)]
pub struct ScriptCache(RefCell<HashMap<PathBuf, Option<Rc<ScriptFile>>>>);

impl ScriptCache {
    pub fn file(&self, path: &Path, read: impl FnOnce() -> Option<ScriptFile>) -> Option<Rc<ScriptFile>> {
        self.0.borrow_mut().entry(path.to_owned()).or_insert_with(|| read().map(Rc::new)).clone()
    }
}
