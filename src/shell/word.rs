use crate::model::{Environment, Span};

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

    pub fn is(&self, text: &str) -> bool {
        self.literal().is_some_and(|literal| literal == text)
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

    /// The text after the last expansion: `/guard.sh` of `$(git rev-parse --show-toplevel)/guard.sh`.
    pub fn literal_tail(&self) -> String {
        let start = self.parts.iter().rposition(|part| !matches!(part, Part::Text { .. })).map_or(0, |at| at + 1);
        Self { span: 0..0, parts: self.parts[start..].to_vec() }.literal().unwrap_or_default()
    }

    pub fn has_unquoted(&self, characters: &[char]) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Text { text, quoted: false } if text.contains(characters)))
    }

    pub(super) fn push_char(&mut self, character: char, is_quoted: bool) {
        match self.parts.last_mut() {
            Some(Part::Text { text, quoted }) if *quoted == is_quoted => text.push(character),
            _ => self.parts.push(Part::Text { text: character.into(), quoted: is_quoted }),
        }
    }
}
