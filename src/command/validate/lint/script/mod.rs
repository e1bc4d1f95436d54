//! Works out what each piece of a hook's code does, as facts that depend neither on its language nor on the hook.

pub mod endings;
pub mod facts;
pub mod printed;
mod program;
pub mod shell;

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;

use endings::Endings;
use facts::Facts;

use crate::code::SourceText;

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
