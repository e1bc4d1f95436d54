//! Works out what each piece of a hook's code does, as facts that depend neither on its language nor on the hook.

pub mod endings;
pub mod facts;
pub mod printed;
mod program;
pub mod shell;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use endings::Endings;
use facts::Facts;
use shell::ShellFacts;

use crate::base::files::open_regular;
use crate::code::{ScriptCache, ScriptFile, SourceText};
use crate::shell::CodeLanguage;

/// A larger script is a bundle or a binary, and only its start is read.
const MOST_READ: usize = 256 << 10;

/// What is known of one text.
pub struct Analysis {
    pub source: Rc<SourceText>,
    pub facts: Facts,
    pub endings: Endings,
    pub shell: Option<ShellFacts>,
    words: OnceCell<HashSet<String>>,
}

impl Analysis {
    pub fn new(source: &Rc<SourceText>) -> Self {
        let (mut facts, shell) = match &source.tree {
            _ if source.has_syntax_error() => (Facts::unknown(), None),
            Some(tree) => (program::facts(tree), None),
            None if source.language == CodeLanguage::Shell => {
                let (facts, shell) = shell::read(source);
                (facts, Some(shell))
            }
            None => (Facts::unknown(), None),
        };
        facts.trim();
        let endings = Endings::of(&facts.steps);
        Self { source: source.clone(), facts, endings, shell, words: OnceCell::new() }
    }

    /// Whether its text has a word, in any letter case. The word has only letters.
    pub fn mentions(&self, word: &str) -> bool {
        let words = self.source.text.split(|character: char| !character.is_ascii_alphabetic());
        self.words.get_or_init(|| words.map(str::to_ascii_lowercase).collect()).contains(&word.to_ascii_lowercase())
    }
}

/// The scripts that have been read so far.
#[derive(Default)]
pub struct Scripts {
    files: ScriptCache,
    analyses: RefCell<HashMap<*const SourceText, Rc<Analysis>>>,
}

impl Scripts {
    /// `None` when there is no such file, or it cannot be read.
    pub fn file(&self, path: &Path) -> Option<Rc<ScriptFile>> {
        self.files.file(path, || {
            let mut bytes = Vec::new();
            open_regular(path).ok()?.0.take(MOST_READ as u64).read_to_end(&mut bytes).ok()?;
            Some(ScriptFile::new(path, &bytes, bytes.len() < MOST_READ))
        })
    }

    pub fn analysis(&self, source: &Rc<SourceText>) -> Rc<Analysis> {
        self.analyses.borrow_mut().entry(Rc::as_ptr(source)).or_insert_with(|| Analysis::new(source).into()).clone()
    }
}
