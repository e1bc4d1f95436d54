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

use crate::base::files::open_regular;
use crate::code::{ScriptCache, ScriptFile, SourceText};

/// A larger script is a bundle or a binary, and only its start is read.
const MOST_READ: usize = 256 << 10;

/// What is known of one text.
pub struct Analysis {
    pub source: Rc<SourceText>,
    pub facts: Facts,
    pub endings: Endings,
    words: OnceCell<HashSet<String>>,
}

impl Analysis {
    pub fn new(source: &Rc<SourceText>) -> Self {
        let mut facts = match &source.tree {
            Some(tree) if !source.has_syntax_error() => program::facts(tree),
            None if source.is_sound_shell() => shell::facts(source),
            // No check may conclude anything from a text that cannot be read.
            _ => Facts { has_unseen_code: true, uses_the_machine: true, ..Facts::default() },
        };
        facts.trim();
        let endings = Endings::of(&facts.steps);
        Self { source: source.clone(), facts, endings, words: OnceCell::new() }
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
