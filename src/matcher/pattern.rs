//! A regex in Rust's or JavaScript's syntax, compiled when a subject first needs it.

use std::cell::OnceCell;

use regex_syntax::hir::{Class, Hir, HirKind};

use super::shortcut::{self, branches};
use super::{Flavor, Matcher, Undecided, is_name_char, javascript};

const BACKTRACK_LIMIT: usize = 1_000_000;

/// A regex that is searched for anywhere in the subject.
#[derive(Debug)]
pub struct Pattern {
    written: String,
    flavor: Flavor,
    /// Boxed, because few patterns are ever compiled and every hook holds one.
    engine: OnceCell<Box<Result<CompiledRegex, String>>>,
}

#[derive(Debug)]
enum CompiledRegex {
    /// Unicode classes make compiling ten times slower, and change nothing for an ASCII subject.
    Rust {
        for_ascii: Option<regex::bytes::Regex>,
        for_unicode: OnceCell<Option<regex::Regex>>,
    },
    JavaScript(fancy_regex::Regex),
}

impl Pattern {
    /// The error completes "not a valid regex: ".
    pub fn new(written: &str, flavor: Flavor) -> Result<Self, String> {
        if !shortcut::is_surely_valid(written) {
            if flavor == Flavor::Rust {
                regex_syntax::ast::parse::Parser::new().parse(written).map_err(|error| error.kind().to_string())?;
            } else {
                javascript::translate(written)?;
            }
        }
        Ok(Self { written: written.to_owned(), flavor, engine: OnceCell::new() })
    }

    pub fn test(&self, subject: &str) -> Result<bool, Undecided> {
        match shortcut::test(&self.written, self.flavor, subject) {
            Some(matches) => Ok(matches),
            None => self.test_compiled(subject),
        }
    }

    pub(super) fn test_compiled(&self, subject: &str) -> Result<bool, Undecided> {
        match self.engine().as_ref().map_err(|_| Undecided)? {
            CompiledRegex::Rust { for_ascii: Some(regex), .. } if subject.is_ascii() => {
                Ok(regex.is_match(subject.as_bytes()))
            }
            CompiledRegex::Rust { for_unicode, .. } => {
                let regex = for_unicode.get_or_init(|| regex::Regex::new(&self.written).ok());
                Ok(regex.as_ref().ok_or(Undecided)?.is_match(subject))
            }
            CompiledRegex::JavaScript(regex) => {
                regex.is_match(&*javascript::encode_subject(subject)).map_err(|_| Undecided)
            }
        }
    }

    pub fn has_negation(&self) -> bool {
        self.written.contains("(?!") || self.written.contains("(?<!")
    }

    /// What is wrong with a pattern whose syntax is right, such as an unknown class or its size.
    pub fn compile_problem(&self) -> Option<String> {
        if self.flavor != Flavor::Rust {
            return self.engine().as_ref().err().cloned();
        }
        if let Err(regex_syntax::Error::Translate(error)) = regex_syntax::parse(&self.written) {
            return Some(error.kind().to_string());
        }
        regex::Regex::new(&self.written).err().map(|_| "it is too large to compile".into())
    }

    fn engine(&self) -> &Result<CompiledRegex, String> {
        self.engine.get_or_init(|| Box::new(self.compile()))
    }

    fn compile(&self) -> Result<CompiledRegex, String> {
        let source = self.source()?;
        if self.flavor == Flavor::Rust {
            let for_ascii = regex::bytes::RegexBuilder::new(&source).unicode(false).build().ok();
            return Ok(CompiledRegex::Rust { for_ascii, for_unicode: OnceCell::new() });
        }
        match fancy_regex::RegexBuilder::new(&source).backtrack_limit(BACKTRACK_LIMIT).build() {
            Ok(regex) => Ok(CompiledRegex::JavaScript(regex)),
            Err(_) => Err("it is too large or too intricate to compile".into()),
        }
    }

    /// The pattern in the syntax of the engine that runs it.
    fn source(&self) -> Result<String, String> {
        match self.flavor {
            Flavor::Rust => Ok(self.written.clone()),
            Flavor::JavaScript => javascript::translate(&self.written),
            Flavor::JavaScriptWhole => Ok(format!("^{}$", javascript::translate(&self.written)?)),
        }
    }

    /// The top-level branches as written, each with a matcher for it alone. `^(a|b)$` counts as two.
    pub fn alternatives(&self) -> Vec<(String, Matcher)> {
        let alternative = |written: &str, regex: &str| (written.to_owned(), Matcher::regex(regex, self.flavor));
        if let Some(inside) = anchored_group(&self.written) {
            return branches(inside).map(|branch| alternative(branch, &format!("^{branch}$"))).collect();
        }
        // A flag such as `(?i)` reaches into the later branches.
        if self.written.starts_with("(?") {
            return vec![alternative(&self.written, &self.written)];
        }
        branches(&self.written).map(|branch| alternative(branch, branch)).collect()
    }

    pub fn can_match_a_name(&self) -> bool {
        match self.source().ok().and_then(|source| regex_syntax::parse(&source).ok()) {
            Some(tree) => can_be_a_name(&tree),
            // Look-around does not parse here, and gets the benefit of the doubt.
            None => true,
        }
    }
}

/// The `a|b` of `^(a|b)$` or `^(?:a|b)$`, if it has no other group.
fn anchored_group(pattern: &str) -> Option<&str> {
    let inside = pattern.strip_prefix("^(")?.strip_suffix(")$")?;
    let inside = inside.strip_prefix("?:").unwrap_or(inside);
    if inside.contains(['(', ')']) || inside.starts_with('?') { None } else { Some(inside) }
}

fn can_be_a_name(tree: &Hir) -> bool {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.iter().all(|&byte| is_name_char(byte.into())),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end().min('z')).any(is_name_char))
        }
        HirKind::Repetition(repetition) => repetition.min == 0 || can_be_a_name(&repetition.sub),
        HirKind::Capture(capture) => can_be_a_name(&capture.sub),
        HirKind::Concat(parts) => parts.iter().all(can_be_a_name),
        HirKind::Alternation(parts) => parts.iter().any(can_be_a_name),
        HirKind::Class(Class::Bytes(_)) | HirKind::Empty | HirKind::Look(_) => true,
    }
}
