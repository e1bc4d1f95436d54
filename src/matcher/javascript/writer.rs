//! Writes the tree of a JavaScript regex in the syntax of `fancy-regex`.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::{GroupKind, Node, Reference, Unit, encode_unit};

const ANYTHING: &str = r"[\x00-\x{10FFFF}]";
const NOTHING: &str = r"[^\x00-\x{10FFFF}]";
/// `fancy-regex` limits backtracking, but not the rounds of a loop that matches the empty text.
const MOST_REQUIRED_ROUNDS: u32 = 100_000;
const LAST_ASCII: Unit = 0x7F;

#[derive(Default)]
struct Writer<'a> {
    out: String,
    groups_opened: usize,
    /// The groups that have ended, and so can have captured something.
    groups_closed: HashSet<usize>,
    group_numbers: HashMap<&'a str, usize>,
    names_used: Vec<&'a str>,
    has_repeated_name: bool,
}

pub fn write(tree: &Node) -> Result<String, String> {
    if required_rounds(tree) > MOST_REQUIRED_ROUNDS {
        return Err(format!("it repeats something more than {MOST_REQUIRED_ROUNDS} times"));
    }
    let mut writer = Writer::default();
    writer.node(tree);
    if writer.has_repeated_name {
        return Err("two groups have the same name".into());
    }
    if let Some(name) = writer.names_used.iter().find(|name| !writer.group_numbers.contains_key(*name)) {
        return Err(format!("no group is named `{name}`"));
    }
    Ok(writer.out)
}

impl<'a> Writer<'a> {
    fn node(&mut self, node: &'a Node) {
        match node {
            Node::Unit(unit) => self.unit(*unit),
            Node::Class { is_negated, ranges } => self.class(*is_negated, ranges),
            Node::Assertion(assertion) => self.out.push_str(assertion),
            Node::Group { kind, branches } => self.group(kind, branches),
            Node::Backreference(reference) => self.backreference(reference),
            Node::Repeat { node, least, most, is_lazy } => self.repeat(node, *least, *most, *is_lazy),
        }
    }

    fn unit(&mut self, unit: Unit) {
        let character = encode_unit(unit);
        if character.is_ascii_alphanumeric() || character == '_' {
            self.out.push(character);
        } else {
            self.out.push_str(&format!(r"\x{{{:X}}}", u32::from(character)));
        }
    }

    fn class(&mut self, is_negated: bool, ranges: &[RangeInclusive<Unit>]) {
        if ranges.is_empty() {
            self.out.push_str(if is_negated { ANYTHING } else { NOTHING });
            return;
        }
        self.out.push_str(if is_negated { "[^" } else { "[" });
        for range in ranges {
            // The units above ASCII are encoded far from it, so a range with both kinds is written as two.
            let (first, last) = (*range.start(), *range.end());
            for part in [first..=last.min(LAST_ASCII), first.max(LAST_ASCII + 1)..=last] {
                if !part.is_empty() {
                    self.unit(*part.start());
                    self.out.push('-');
                    self.unit(*part.end());
                }
            }
        }
        self.out.push(']');
    }

    fn group(&mut self, kind: &'a GroupKind, branches: &'a [Vec<Node>]) {
        self.out.push_str(match kind {
            GroupKind::Capturing { .. } => "(",
            GroupKind::Plain { ignores_case: None } => "(?:",
            GroupKind::Plain { ignores_case: Some(true) } => "(?i:",
            GroupKind::Plain { ignores_case: Some(false) } => "(?-i:",
            GroupKind::Lookahead { is_negated: false } => "(?=",
            GroupKind::Lookahead { is_negated: true } => "(?!",
            GroupKind::Lookbehind { is_negated: false } => "(?<=",
            GroupKind::Lookbehind { is_negated: true } => "(?<!",
        });
        let mut number = None;
        if let GroupKind::Capturing { name } = kind {
            self.groups_opened += 1;
            number = Some(self.groups_opened);
            if let Some(name) = name {
                self.has_repeated_name |= self.group_numbers.insert(name, self.groups_opened).is_some();
            }
        }
        for (index, branch) in branches.iter().enumerate() {
            if index > 0 {
                self.out.push('|');
            }
            for node in branch {
                self.node(node);
            }
        }
        self.out.push(')');
        self.groups_closed.extend(number);
    }

    /// In JavaScript, a reference to a group that has captured nothing matches the empty text.
    fn backreference(&mut self, reference: &'a Reference) {
        let number = match reference {
            Reference::Number(number) => Some(*number),
            Reference::Name(name) => {
                self.names_used.push(name);
                self.group_numbers.get(name.as_str()).copied()
            }
        };
        match number {
            Some(number) if self.groups_closed.contains(&number) => {
                self.out.push_str(&format!(r"(?({number})\k<{number}>|)"));
            }
            _ => self.out.push_str(&format!("(?:{NOTHING}|)")),
        }
    }

    fn repeat(&mut self, node: &'a Node, least: u32, most: Option<u32>, is_lazy: bool) {
        // `fancy-regex` refuses to repeat what takes no text. JavaScript matches it once if it must, and else never.
        if takes_no_text(node) {
            if least == 0 {
                self.out.push_str(&format!("(?:|{NOTHING}"));
                self.node(node);
                self.out.push(')');
            } else {
                self.node(node);
            }
            return;
        }
        self.node(node);
        let most = most.map(|most| most.to_string()).unwrap_or_default();
        self.out.push_str(&format!("{{{least},{most}}}"));
        if is_lazy {
            self.out.push('?');
        }
    }
}

/// How often the most repeated part must match, with nested repeats multiplied.
fn required_rounds(node: &Node) -> u32 {
    match node {
        Node::Group { branches, .. } => branches.iter().flatten().map(required_rounds).max().unwrap_or(1),
        Node::Repeat { node, least, .. } => required_rounds(node).saturating_mul((*least).max(1)),
        Node::Unit(_) | Node::Class { .. } | Node::Assertion(_) | Node::Backreference(_) => 1,
    }
}

fn takes_no_text(node: &Node) -> bool {
    match node {
        Node::Unit(_) | Node::Class { .. } | Node::Backreference(_) => false,
        Node::Assertion(_) | Node::Group { kind: GroupKind::Lookahead { .. } | GroupKind::Lookbehind { .. }, .. } => {
            true
        }
        Node::Group { branches, .. } => branches.iter().flatten().all(takes_no_text),
        Node::Repeat { node, .. } => takes_no_text(node),
    }
}
