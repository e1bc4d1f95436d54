//! One word of a command, after its quotes are read and before anything is expanded.

use crate::base::model::{Environment, Span};

#[derive(Clone, Debug, Default)]
pub struct Word {
    pub span: Span,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub enum Part {
    Text {
        text: String,
        quoted: bool,
    },
    Variable(Variable),
    /// A leading `~` that stands for the home folder.
    Home,
    /// Known only when the command runs: a substitution, arithmetic, or an expansion such as `${x%y}`.
    Computed,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub quoted: bool,
    /// Written `${NAME:-…}` or alike, so the author knows that it may be unset.
    pub has_fallback: bool,
}

impl Part {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text { text, .. } = self { Some(text) } else { None }
    }
}

impl Word {
    /// A word that no shell will read, such as an item of `args`.
    pub fn verbatim(text: &str) -> Self {
        Self { span: 0..0, parts: vec![Part::Text { text: text.to_owned(), quoted: true }] }
    }

    /// The word without its quotes, if nothing in it expands.
    pub fn literal(&self) -> Option<String> {
        self.parts.iter().map(Part::text).collect()
    }

    /// Whether `literal` would give `text`.
    pub fn is(&self, text: &str) -> bool {
        let mut rest = text;
        for part in &self.parts {
            match part.text().and_then(|piece| rest.strip_prefix(piece)) {
                Some(after) => rest = after,
                None => return false,
            }
        }
        rest.is_empty()
    }

    /// The word as if it were quoted, if all that it expands is in `environment`.
    pub fn expand(&self, environment: &Environment) -> Option<String> {
        let mut expanded = String::new();
        for part in &self.parts {
            expanded.push_str(match part {
                Part::Text { text, .. } => text,
                Part::Variable(variable) => environment.get(&variable.name)?.to_str()?,
                Part::Home => environment.home()?.to_str()?,
                Part::Computed => return None,
            });
        }
        Some(expanded)
    }

    /// The text before the first expansion: `--file=` of `--file=$name`.
    pub fn literal_head(&self) -> String {
        self.parts.iter().map_while(Part::text).collect()
    }

    /// The text after the last expansion: `/guard.sh` of `$(git rev-parse --show-toplevel)/guard.sh`.
    pub fn literal_tail(&self) -> String {
        let last_expansion = self.parts.iter().rposition(|part| part.text().is_none());
        let start = last_expansion.map_or(0, |index| index + 1);
        self.parts[start..].iter().filter_map(Part::text).collect()
    }

    pub fn has_unquoted(&self, characters: &[char]) -> bool {
        self.unquoted_texts().any(|text| text.contains(characters))
    }

    /// Whether bash makes several words of it, as of `{a,b}` and `{1..3}`.
    pub fn has_brace_expansion(&self) -> bool {
        self.has_unquoted(&['{'])
            && self.has_unquoted(&['}'])
            && self.unquoted_texts().any(|text| text.contains(',') || text.contains(".."))
    }

    fn unquoted_texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Text { text, quoted: false } => Some(text.as_str()),
            _ => None,
        })
    }

    pub(super) fn push_text(&mut self, more: &str, is_quoted: bool) {
        match self.parts.last_mut() {
            Some(Part::Text { text, quoted }) if *quoted == is_quoted => text.push_str(more),
            _ => self.parts.push(Part::Text { text: more.to_owned(), quoted: is_quoted }),
        }
    }

    pub(super) fn push_char(&mut self, character: char, is_quoted: bool) {
        self.push_text(character.encode_utf8(&mut [0; 4]), is_quoted);
    }
}
