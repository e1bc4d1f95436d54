//! One word of a command, after its quotes are read.

use std::rc::Rc;

use crate::base::model::{Environment, Span};

/// Stands in a text for a piece that is known only when the code runs.
pub const HOLE: char = '\u{fffc}';

#[derive(Clone, Debug, Default)]
pub struct Word {
    pub span: Span,
    /// Without quotes, and with a `HOLE` for each expansion. In a `Flow`, the known ones are filled in.
    pub text: String,
    /// How it is written. A word of a `Flow` has none.
    pub parts: Vec<WordPart>,
    /// It has a `*`, `?` or `[` outside quotes.
    pub is_pattern: bool,
}

#[derive(Clone, Debug)]
pub enum WordPart {
    Text {
        text: String,
        quoted: bool,
    },
    /// Also `$(…)`, whose output is read as a variable with a name that no script can use.
    Variable(Variable),
    /// A leading `~` that stands for the home folder.
    Home,
    /// Known only when the command runs: arithmetic, or an expansion such as `${x%y}`.
    Computed,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub quoted: bool,
    /// The function that it is read in, as an index into the script's.
    pub function: Option<usize>,
    /// What follows the operator in `${NAME:-…}` or alike, whose author knows that the variable may be unset.
    pub fallback: Option<Rc<Word>>,
}

impl Variable {
    pub fn is_substitution(&self) -> bool {
        self.name.starts_with('(')
    }
}

impl Word {
    /// A word that no shell will read, such as an item of `args`.
    pub fn verbatim(text: &str) -> Self {
        let mut word = Self::default();
        word.push_text(text, true);
        word
    }

    /// Another text at the same place.
    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Self { span: self.span.clone(), text: text.into(), parts: Vec::new(), is_pattern: self.is_pattern }
    }

    /// The texts of several words, with spaces between them.
    pub fn join<'w>(words: impl IntoIterator<Item = &'w Self>) -> String {
        words.into_iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(HOLE)
    }

    /// The text, if all of it is known.
    pub fn literal(&self) -> Option<String> {
        self.is_known().then(|| self.text.clone())
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    /// The text after the last hole: `/guard.sh` of `$(find_root)/guard.sh`.
    pub fn literal_tail(&self) -> &str {
        self.text.rsplit(HOLE).next().unwrap_or_default()
    }

    /// Whether it names a program by a path of any system, so that it is not looked for on PATH.
    pub fn is_path(&self) -> bool {
        self.literal_tail().contains(['/', '\\'])
    }

    /// The word as if it were quoted, if all that it expands is in `environment`.
    pub fn expand(&self, environment: &Environment) -> Option<String> {
        let mut expanded = String::new();
        for part in &self.parts {
            expanded.push_str(match part {
                WordPart::Text { text, .. } => text,
                WordPart::Variable(variable) => environment.get(&variable.name)?.to_str()?,
                WordPart::Home => environment.home()?.to_str()?,
                WordPart::Computed => return None,
            });
        }
        Some(expanded)
    }

    /// The text without its quotes, and with each variable as `spell` writes it.
    pub fn unquoted(&self, spell: impl Fn(&Variable) -> String) -> String {
        let mut unquoted = String::new();
        for part in &self.parts {
            match part {
                WordPart::Text { text, .. } => unquoted += text,
                WordPart::Variable(variable) => unquoted += &spell(variable),
                WordPart::Home => unquoted.push('~'),
                WordPart::Computed => unquoted.push(HOLE),
            }
        }
        unquoted
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.parts.iter().filter_map(|part| if let WordPart::Variable(variable) = part { Some(variable) } else { None })
    }

    /// The variable that it consists of, quotes and a final line break aside.
    pub fn lone_variable(&self) -> Option<&Variable> {
        let is_one_hole = self.text.strip_prefix(HOLE).is_some_and(|rest| matches!(rest, "" | "\n"));
        self.variables().next().filter(|variable| is_one_hole && !variable.is_substitution())
    }

    pub(super) fn push(&mut self, part: WordPart) {
        if let WordPart::Text { text, quoted } = &part {
            return self.push_text(text, *quoted);
        }
        self.text.push(HOLE);
        self.parts.push(part);
    }

    pub(super) fn push_text(&mut self, more: &str, is_quoted: bool) {
        self.text.push_str(more);
        self.is_pattern |= !is_quoted && more.contains(['*', '?', '[']);
        match self.parts.last_mut() {
            Some(WordPart::Text { text, quoted }) if *quoted == is_quoted => text.push_str(more),
            _ => self.parts.push(WordPart::Text { text: more.to_owned(), quoted: is_quoted }),
        }
    }

    pub(super) fn push_char(&mut self, character: char, is_quoted: bool) {
        self.push_text(character.encode_utf8(&mut [0; 4]), is_quoted);
    }
}

/// Whether a variable can have this name.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(|first: char| first.is_ascii_digit()) && text.chars().all(is_name_char)
}

pub(super) fn is_name_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
