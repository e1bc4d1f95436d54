//! The pattern grammars of matchers and rules.
//!
//! Compiling a regex costs more than the rest of a call, so a pattern's syntax is checked when it loads and it is
//! compiled only when plain string tests cannot decide.

#[cfg(fuzzing)]
pub mod fuzz;
mod glob;
mod javascript;
mod pattern;
mod rule;
mod shortcut;

pub use glob::{Glob, wildcard};
pub use pattern::Pattern;
pub use rule::{CallSubject, Match, Rule, RuleFolders, RulePath};

/// What a hook's `matcher` selects. Each dialect has its own way to make one from the text.
#[derive(Debug)]
pub enum Matcher {
    All,
    /// Exact names.
    Names(Vec<String>),
    Glob(Glob),
    Pattern(Pattern),
    Any(Vec<Matcher>),
    /// Matches nothing. The text completes "not a valid …".
    Invalid(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// Rust's syntax, which stands in for Go's too.
    Rust,
    JavaScript,
    /// JavaScript, anchored at both ends.
    JavaScriptWhole,
}

/// A pattern ran into its size or backtracking limit.
#[derive(Debug, PartialEq)]
pub struct Undecided;

impl Matcher {
    /// In every dialect, an empty matcher and a lone star match everything.
    pub fn of(text: &str, grammar: impl FnOnce(&str) -> Self) -> Self {
        if matches!(text, "" | "*") { Self::All } else { grammar(text) }
    }

    pub fn names(list: &str, separators: &[char]) -> Self {
        Self::Names(list.split(separators).map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect())
    }

    pub fn glob(text: &str) -> Self {
        match Glob::new(text) {
            Ok(glob) => Self::Glob(glob),
            Err(problem) => Self::Invalid(format!("glob: {problem}")),
        }
    }

    pub fn regex(text: &str, flavor: Flavor) -> Self {
        match Pattern::new(text, flavor) {
            Ok(pattern) => Self::Pattern(pattern),
            Err(problem) => Self::Invalid(format!("regex: {problem}")),
        }
    }

    /// Exact names when `text` has only letters, digits, `_` and `|`; else a Rust regex.
    pub fn names_or_regex(text: &str) -> Self {
        if is_made_of(text, "_|") { Self::names(text, &['|']) } else { Self::regex(text, Flavor::Rust) }
    }

    /// `fallback` takes the place of a matcher that is not valid.
    pub fn or_else(self, fallback: impl FnOnce() -> Self) -> Self {
        if self.problem().is_some() { fallback() } else { self }
    }

    pub fn test(&self, subject: &str) -> Result<bool, Undecided> {
        match self {
            Self::All => Ok(true),
            Self::Names(names) => Ok(names.iter().any(|name| name == subject)),
            Self::Glob(glob) => Ok(glob.test(subject)),
            Self::Pattern(pattern) => pattern.test(subject),
            Self::Any(matchers) => any(matchers.iter().map(|matcher| matcher.test(subject))),
            Self::Invalid(_) => Ok(false),
        }
    }

    /// Whether it matches any of a tool's names.
    pub fn test_any<'a>(&self, subjects: impl IntoIterator<Item = &'a str>) -> Result<bool, Undecided> {
        any(subjects.into_iter().map(|subject| self.test(subject)))
    }

    /// Whether it says what a name must not be, as `^mcp__(?!docs__)` does.
    pub fn has_negation(&self) -> bool {
        match self {
            Self::Pattern(pattern) => pattern.has_negation(),
            Self::Any(matchers) => matchers.iter().any(Self::has_negation),
            _ => false,
        }
    }

    /// Why it, or a part of it, does not compile.
    pub fn problem(&self) -> Option<&str> {
        match self {
            Self::Invalid(problem) => Some(problem),
            Self::Any(matchers) => matchers.iter().find_map(Self::problem),
            _ => None,
        }
    }

    /// Like `problem`, but it compiles every pattern, which finds more and is too slow for `fire`.
    pub fn compile_problem(&self) -> Option<String> {
        match self {
            Self::Invalid(problem) => Some(problem.clone()),
            Self::Pattern(pattern) => pattern.compile_problem().map(|problem| format!("regex: {problem}")),
            Self::Any(matchers) => matchers.iter().find_map(Self::compile_problem),
            Self::All | Self::Names(_) | Self::Glob(_) => None,
        }
    }

    /// Each alternative as written, with a matcher for it alone.
    pub fn alternatives(&self) -> Vec<(String, Self)> {
        match self {
            Self::All | Self::Invalid(_) => Vec::new(),
            Self::Names(names) => names.iter().map(|name| (name.clone(), Self::Names(vec![name.clone()]))).collect(),
            Self::Glob(glob) => vec![(glob.text().to_owned(), Self::glob(glob.text()))],
            Self::Pattern(pattern) => pattern.alternatives(),
            Self::Any(matchers) => matchers.iter().flat_map(Self::alternatives).collect(),
        }
    }

    /// False when all that it matches has a character that no tool's name has, such as a space.
    pub fn can_match_a_name(&self) -> bool {
        match self {
            Self::All => true,
            Self::Names(names) => names.iter().any(|name| name.chars().all(is_name_char)),
            Self::Glob(glob) => glob.can_match_a_name(),
            Self::Pattern(pattern) => pattern.can_match_a_name(),
            Self::Any(matchers) => matchers.iter().any(Self::can_match_a_name),
            Self::Invalid(_) => false,
        }
    }
}

/// Whether `text` has only ASCII letters, digits and the characters of `others`.
pub fn is_made_of(text: &str, others: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

/// Whether a tool's name can have this character.
fn is_name_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-.:/".contains(character)
}

/// A match wins over an undecided result, and that wins over a miss.
fn any(results: impl Iterator<Item = Result<bool, Undecided>>) -> Result<bool, Undecided> {
    let mut verdict = Ok(false);
    for result in results {
        match result {
            Ok(true) => return result,
            Ok(false) => {}
            Err(Undecided) => verdict = result,
        }
    }
    verdict
}

#[cfg(test)]
mod tests;
