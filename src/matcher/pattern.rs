use std::cell::OnceCell;

use regex_syntax::hir::{Class, Hir, HirKind};

use super::{Matcher, Undecided, is_name_char, javascript};

const BACKTRACK_LIMIT: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    /// Rust's syntax, which stands in for Go's too.
    Rust,
    JavaScript,
    /// JavaScript, anchored at both ends.
    JavaScriptWhole,
}

/// A regex that is searched for anywhere in the subject.
#[derive(Debug)]
pub struct Pattern {
    written: String,
    flavor: Flavor,
    /// In the syntax of the engine that runs it.
    source: String,
    engine: OnceCell<Option<Engine>>,
}

#[derive(Debug)]
enum Engine {
    Plain(regex::bytes::Regex),
    Backtracking(fancy_regex::Regex),
}

impl Pattern {
    pub fn new(written: &str, flavor: Flavor) -> Result<Self, String> {
        let source = match flavor {
            Flavor::Rust => written.to_owned(),
            Flavor::JavaScript => javascript::translate(written)?,
            Flavor::JavaScriptWhole => format!("^(?:{})$", javascript::translate(written)?),
        };
        if !cannot_be_wrong(written) {
            match flavor {
                Flavor::Rust => {
                    drop(regex_syntax::ast::parse::Parser::new().parse(&source).map_err(|e| e.kind().to_string())?)
                }
                _ => drop(fancy_regex::Expr::parse_tree(&source).map_err(javascript::describe)?),
            }
        }
        Ok(Self { written: written.to_owned(), flavor, source, engine: OnceCell::new() })
    }

    pub fn test(&self, subject: &str) -> Result<bool, Undecided> {
        self.test_as_strings(subject).map_or_else(|| self.test_compiled(subject), Ok)
    }

    /// Decides by each branch's literal start, where that is enough.
    pub(super) fn test_as_strings(&self, subject: &str) -> Option<bool> {
        // A flag such as `(?i)` reaches into later branches, and `.` stops at a line break.
        if self.written.contains("(?") || subject.contains('\n') {
            return None;
        }
        let mut verdict = Some(false);
        for branch in branches(&self.written).map(Branch::read) {
            match branch.test(subject, self.flavor == Flavor::JavaScriptWhole) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => verdict = None,
            }
        }
        verdict
    }

    pub(super) fn test_compiled(&self, subject: &str) -> Result<bool, Undecided> {
        if self.flavor == Flavor::Rust && !subject.is_ascii() {
            return regex::Regex::new(&self.source).map(|regex| regex.is_match(subject)).map_err(|_| Undecided);
        }
        match self.engine.get_or_init(|| self.compile()).as_ref().ok_or(Undecided)? {
            Engine::Plain(regex) => Ok(regex.is_match(subject.as_bytes())),
            Engine::Backtracking(regex) => regex.is_match(subject).map_err(|_| Undecided),
        }
    }

    fn compile(&self) -> Option<Engine> {
        if self.flavor == Flavor::Rust {
            // Unicode classes make compiling ten times slower, and change nothing for an ASCII subject.
            let build = |unicode| regex::bytes::RegexBuilder::new(&self.source).unicode(unicode).build();
            return build(false).or_else(|_| build(true)).ok().map(Engine::Plain);
        }
        fancy_regex::RegexBuilder::new(&self.source)
            .backtrack_limit(BACKTRACK_LIMIT)
            .build()
            .ok()
            .map(Engine::Backtracking)
    }

    pub fn compile_problem(&self) -> Option<String> {
        fancy_regex::Regex::new(&self.source).err().map(javascript::describe)
    }

    /// The top-level branches; `^(a|b)$` counts as two.
    pub fn alternatives(&self) -> Vec<(String, Matcher)> {
        let grouped = ["^(?:", "^("].iter().find_map(|open| self.written.strip_prefix(open)?.strip_suffix(")$"));
        let each = |text: &str, (before, after): (&str, &str)| {
            let matcher = |branch: &str| Matcher::regex(&format!("{before}{branch}{after}"), self.flavor);
            branches(text).map(|branch| (branch.to_owned(), matcher(branch))).collect()
        };
        match grouped.filter(|inner| !inner.contains(['(', ')']) && !inner.starts_with('?')) {
            Some(inner) => each(inner, ("^", "$")),
            None if self.written.starts_with("(?") => {
                vec![(self.written.clone(), Matcher::regex(&self.written, self.flavor))]
            }
            None => each(&self.written, ("", "")),
        }
    }

    pub fn can_match_a_name(&self) -> bool {
        // Look-around does not parse here, and gets the benefit of the doubt.
        regex_syntax::parse(&self.source).map_or(true, |hir| can_be_a_name(&hir))
    }
}

/// Most patterns are only names, `.`, `\w`, `|`, anchors and repeats, and need no parser to be known as valid.
pub(super) fn cannot_be_wrong(pattern: &str) -> bool {
    let (mut bytes, mut can_repeat) = (pattern.bytes(), false);
    while let Some(byte) = bytes.next() {
        can_repeat = match byte {
            b'\\' if matches!(bytes.next(), Some(b'w' | b'd' | b'.')) => true,
            b'*' | b'+' | b'?' if can_repeat => false,
            b'^' | b'$' | b'|' => false,
            _ if byte.is_ascii_alphanumeric() || b"_-.".contains(&byte) => true,
            _ => return false,
        };
    }
    true
}

fn can_be_a_name(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.iter().all(|&byte| is_name_char(byte.into())),
        HirKind::Class(Class::Unicode(class)) => class.iter().any(|r| (r.start()..=r.end().min('z')).any(is_name_char)),
        HirKind::Repetition(repetition) => repetition.min == 0 || can_be_a_name(&repetition.sub),
        HirKind::Capture(capture) => can_be_a_name(&capture.sub),
        HirKind::Concat(parts) => parts.iter().all(can_be_a_name),
        HirKind::Alternation(parts) => parts.iter().any(can_be_a_name),
        HirKind::Class(Class::Bytes(_)) | HirKind::Empty | HirKind::Look(_) => true,
    }
}

/// Splits at each `|` that is outside groups, classes and escapes.
fn branches(text: &str) -> impl Iterator<Item = &str> {
    let (mut groups, mut in_class, mut escaped) = (0, false, false);
    text.split(move |character| {
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '[' | ']' => in_class = character == '[',
            '(' if !in_class => groups += 1,
            ')' if !in_class => groups -= 1,
            '|' => return groups == 0 && !in_class,
            _ => {}
        }
        false
    })
}

/// The literal start of one branch.
struct Branch<'a> {
    at_start: bool,
    literal: &'a str,
    /// What follows the literal.
    rest: &'a str,
    /// The branch is no more than the literal, anchors and a closing `.*`.
    is_whole: bool,
}

impl<'a> Branch<'a> {
    fn read(text: &'a str) -> Self {
        let body = text.strip_prefix('^').unwrap_or(text);
        let mut length = body.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').unwrap_or(body.len());
        if body[length..].starts_with(['*', '?', '{']) {
            length = length.saturating_sub(1);
        }
        let (literal, rest) = body.split_at(length);
        Self { at_start: body.len() < text.len(), literal, rest, is_whole: matches!(rest, "" | "$" | ".*" | ".*$") }
    }

    fn test(&self, subject: &str, anchored: bool) -> Option<bool> {
        let at_end = self.rest == "$" || (anchored && self.rest.is_empty());
        let found = match (self.at_start || anchored, at_end) {
            (true, true) => subject == self.literal,
            (true, false) => subject.starts_with(self.literal),
            (false, true) => subject.ends_with(self.literal),
            (false, false) => subject.contains(self.literal),
        };
        (self.is_whole || !found).then_some(found)
    }
}
