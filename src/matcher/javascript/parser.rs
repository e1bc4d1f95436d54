//! The structure of a JavaScript regex without flags: branches, groups and repeats (ECMAScript, annex B.1.2).

use std::mem;

use super::escapes::LINE_BREAKS;
use super::{GroupKind, Node, Unit};

/// `fancy-regex` allows 64 levels, and the writer may use two for one.
const MAX_DEPTH: usize = 28;

pub type Parsed<T> = Result<T, String>;

pub struct Parser {
    units: Vec<Unit>,
    pub at: usize,
    /// These two are counted first, because they decide what `\2` and `\k` mean.
    pub capturing_groups: usize,
    pub has_named_groups: bool,
    modifiers: Modifiers,
    depth: usize,
}

/// What `(?m:…)` and `(?s:…)` switch on.
#[derive(Clone, Copy, Default)]
struct Modifiers {
    multiline: bool,
    dot_matches_all: bool,
}

struct Bounds {
    least: u32,
    most: Option<u32>,
}

pub fn parse(text: &str) -> Parsed<Node> {
    let mut parser = Parser {
        units: text.encode_utf16().collect(),
        at: 0,
        capturing_groups: 0,
        has_named_groups: false,
        modifiers: Modifiers::default(),
        depth: 0,
    };
    parser.count_groups();
    let branches = parser.branches()?;
    if parser.eat(")") {
        return Err("a `)` closes no group".into());
    }
    Ok(Node::Group { kind: GroupKind::Plain { ignores_case: None }, branches })
}

impl Parser {
    /// The next unit as a character to compare with ASCII syntax.
    pub fn peek(&self) -> Option<char> {
        let unit = *self.units.get(self.at)?;
        Some(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub fn next_unit(&mut self) -> Option<Unit> {
        let unit = *self.units.get(self.at)?;
        self.at += 1;
        Some(unit)
    }

    pub fn is_at(&self, syntax: &str) -> bool {
        syntax.bytes().enumerate().all(|(offset, byte)| self.units.get(self.at + offset) == Some(&byte.into()))
    }

    pub fn eat(&mut self, syntax: &str) -> bool {
        let found = self.is_at(syntax);
        if found {
            self.at += syntax.len();
        }
        found
    }

    /// Reads a decimal number. A huge one counts as the largest.
    pub fn number(&mut self) -> Option<u32> {
        let mut number = None;
        while let Some(digit) = self.peek().and_then(|next| next.to_digit(10)) {
            number = Some(number.unwrap_or(0_u32).saturating_mul(10).saturating_add(digit));
            self.at += 1;
        }
        number
    }

    fn count_groups(&mut self) {
        let mut in_class = false;
        while let Some(next) = self.peek() {
            self.at += 1;
            match next {
                '\\' => self.at += 1,
                '[' => in_class = true,
                ']' => in_class = false,
                '(' if !in_class => {
                    let is_named = self.is_at("?<") && !self.is_at("?<=") && !self.is_at("?<!");
                    self.has_named_groups |= is_named;
                    if is_named || !self.is_at("?") {
                        self.capturing_groups += 1;
                    }
                }
                _ => {}
            }
        }
        self.at = 0;
    }

    /// Reads up to a `)` or the end.
    fn branches(&mut self) -> Parsed<Vec<Vec<Node>>> {
        let mut branches = Vec::new();
        let mut branch = Vec::new();
        while self.peek().is_some_and(|next| next != ')') {
            if self.eat("|") {
                branches.push(mem::take(&mut branch));
            } else {
                branch.push(self.term()?);
            }
        }
        branches.push(branch);
        Ok(branches)
    }

    fn term(&mut self) -> Parsed<Node> {
        let first = self.peek().unwrap_or_default();
        if self.bounds().is_some() {
            return Err(format!("`{first}` has nothing to repeat"));
        }
        let node = self.atom()?;
        if matches!(node, Node::Assertion(_) | Node::Group { kind: GroupKind::Lookbehind { .. }, .. }) {
            return Ok(node);
        }
        let Some(Bounds { least, most }) = self.bounds() else { return Ok(node) };
        if most.is_some_and(|most| most < least) {
            return Err("the numbers in a `{…}` are out of order".into());
        }
        Ok(Node::Repeat { node: Box::new(node), least, most, is_lazy: self.eat("?") })
    }

    /// Reads `*`, `+`, `?` or `{2,5}`. Any other `{` is plain text.
    fn bounds(&mut self) -> Option<Bounds> {
        for (operator, least, most) in [("*", 0, None), ("+", 1, None), ("?", 0, Some(1))] {
            if self.eat(operator) {
                return Some(Bounds { least, most });
            }
        }
        let start = self.at;
        if self.eat("{")
            && let Some(least) = self.number()
        {
            let most = if self.eat(",") { self.number() } else { Some(least) };
            if self.eat("}") {
                return Some(Bounds { least, most });
            }
        }
        self.at = start;
        None
    }

    fn atom(&mut self) -> Parsed<Node> {
        let Modifiers { multiline, dot_matches_all } = self.modifiers;
        if self.eat("^") {
            Ok(Node::Assertion(if multiline { r"(?<![^\n\r\x{F2028}\x{F2029}])" } else { "^" }))
        } else if self.eat("$") {
            Ok(Node::Assertion(if multiline { r"(?![^\n\r\x{F2028}\x{F2029}])" } else { "$" }))
        } else if self.eat(".") {
            let ranges = if dot_matches_all { Vec::new() } else { LINE_BREAKS.to_vec() };
            Ok(Node::Class { is_negated: true, ranges })
        } else if self.eat("(") {
            self.group()
        } else if self.eat("[") {
            self.class()
        } else if self.eat("\\") {
            self.escape()
        } else {
            Ok(Node::Unit(self.next_unit().unwrap_or_default()))
        }
    }

    /// Reads what follows a `(`.
    fn group(&mut self) -> Parsed<Node> {
        if self.depth == MAX_DEPTH {
            return Err("its groups are nested too deeply".into());
        }
        let outer_modifiers = self.modifiers;
        let kind = self.group_kind()?;
        self.depth += 1;
        let branches = self.branches()?;
        self.depth -= 1;
        self.modifiers = outer_modifiers;
        if !self.eat(")") {
            return Err("a `(` is never closed".into());
        }
        Ok(Node::Group { kind, branches })
    }

    fn group_kind(&mut self) -> Parsed<GroupKind> {
        Ok(if !self.eat("?") {
            GroupKind::Capturing { name: None }
        } else if self.eat("=") {
            GroupKind::Lookahead { is_negated: false }
        } else if self.eat("!") {
            GroupKind::Lookahead { is_negated: true }
        } else if self.eat("<=") {
            GroupKind::Lookbehind { is_negated: false }
        } else if self.eat("<!") {
            GroupKind::Lookbehind { is_negated: true }
        } else if self.is_at("<") {
            GroupKind::Capturing { name: Some(self.group_name()?) }
        } else {
            self.group_modifiers()?
        })
    }

    /// Reads the `i-s:` of `(?i-s:…)`, or a lone `:`.
    fn group_modifiers(&mut self) -> Parsed<GroupKind> {
        let mut ignores_case = None;
        let mut seen = String::new();
        while let Some(next) = self.peek().filter(|next| "ims-".contains(*next) && !seen.contains(*next)) {
            let is_on = !seen.contains('-');
            match next {
                'i' => ignores_case = Some(is_on),
                'm' => self.modifiers.multiline = is_on,
                's' => self.modifiers.dot_matches_all = is_on,
                _ => {}
            }
            seen.push(next);
            self.at += 1;
        }
        if seen != "-" && self.eat(":") {
            Ok(GroupKind::Plain { ignores_case })
        } else if self.is_at(")") && !seen.is_empty() {
            Err("JavaScript has no inline flags such as `(?i)`".into())
        } else {
            Err("JavaScript has no such group as this `(?`".into())
        }
    }

    /// Reads `<name>`.
    pub fn group_name(&mut self) -> Parsed<String> {
        let mut name = String::new();
        if self.eat("<") {
            while let Some(next) = self.peek().filter(|next| next.is_alphanumeric() || matches!(next, '_' | '$')) {
                name.push(next);
                self.at += 1;
            }
        }
        if name.starts_with(|first: char| !first.is_numeric()) && self.eat(">") {
            Ok(name)
        } else {
            Err("a group's name is not valid".into())
        }
    }
}
