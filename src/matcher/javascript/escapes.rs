//! Backslash escapes and character classes in a JavaScript regex.

use std::ops::RangeInclusive;

use super::parser::{Parsed, Parser};
use super::{Node, Reference, Unit};

type Ranges = Vec<RangeInclusive<Unit>>;

const fn ascii(first: u8, last: u8) -> RangeInclusive<Unit> {
    first as Unit..=last as Unit
}

pub const LINE_BREAKS: [RangeInclusive<Unit>; 3] = [ascii(b'\n', b'\n'), ascii(b'\r', b'\r'), 0x2028..=0x2029];
const DIGITS: [RangeInclusive<Unit>; 1] = [ascii(b'0', b'9')];
const WORD: [RangeInclusive<Unit>; 4] = [ascii(b'0', b'9'), ascii(b'A', b'Z'), ascii(b'_', b'_'), ascii(b'a', b'z')];
const SPACES: [RangeInclusive<Unit>; 10] = [
    ascii(b'\t', b'\r'),
    ascii(b' ', b' '),
    0xA0..=0xA0,
    0x1680..=0x1680,
    0x2000..=0x200A,
    0x2028..=0x2029,
    0x202F..=0x202F,
    0x205F..=0x205F,
    0x3000..=0x3000,
    0xFEFF..=0xFEFF,
];
const BACKSPACE: Unit = 0x08;

enum ClassMember {
    Unit(Unit),
    /// `\d` and the like.
    Set(Ranges),
}

impl ClassMember {
    fn into_ranges(self) -> Ranges {
        match self {
            Self::Unit(unit) => vec![unit..=unit],
            Self::Set(ranges) => ranges,
        }
    }
}

impl Parser {
    /// Reads what follows a backslash outside a class.
    pub fn escape(&mut self) -> Parsed<Node> {
        if self.eat("b") {
            return Ok(Node::Assertion(r"\b"));
        }
        if self.eat("B") {
            return Ok(Node::Assertion(r"\B"));
        }
        if self.has_named_groups && self.eat("k") {
            return Ok(Node::Backreference(Reference::Name(self.group_name()?)));
        }
        if let Some(number) = self.group_number() {
            return Ok(Node::Backreference(Reference::Number(number)));
        }
        if let Some(ranges) = self.set_escape() {
            return Ok(Node::Class { is_negated: false, ranges });
        }
        Ok(Node::Unit(self.unit_escape(|letter| letter.is_ascii_alphabetic())?))
    }

    /// Reads the number of a group. A number that is no group's is left, to be read as an octal escape.
    fn group_number(&mut self) -> Option<usize> {
        if self.is_at("0") {
            return None;
        }
        let start = self.at;
        let number = self.number()? as usize;
        if number > self.capturing_groups {
            self.at = start;
            return None;
        }
        Some(number)
    }

    /// Reads what follows a `[`.
    pub fn class(&mut self) -> Parsed<Node> {
        let is_negated = self.eat("^");
        let mut ranges = Ranges::new();
        while !self.eat("]") {
            let first = self.class_member()?;
            if self.is_at("-]") || !self.eat("-") {
                ranges.extend(first.into_ranges());
                continue;
            }
            match (first, self.class_member()?) {
                (ClassMember::Unit(first), ClassMember::Unit(last)) if first <= last => ranges.push(first..=last),
                (ClassMember::Unit(_), ClassMember::Unit(_)) => return Err("a range in a `[…]` runs backwards".into()),
                // Beside a set, as in `[.-\w]`, the dash is itself.
                (first, last) => {
                    ranges.extend(first.into_ranges());
                    ranges.push(ascii(b'-', b'-'));
                    ranges.extend(last.into_ranges());
                }
            }
        }
        Ok(Node::Class { is_negated, ranges })
    }

    fn class_member(&mut self) -> Parsed<ClassMember> {
        if !self.eat("\\") {
            return Ok(ClassMember::Unit(self.next_unit().ok_or("a `[` is never closed")?));
        }
        if self.eat("b") {
            return Ok(ClassMember::Unit(BACKSPACE));
        }
        if self.has_named_groups && self.is_at("k") {
            return Err(r"`\k` cannot be in a `[…]`".into());
        }
        if let Some(ranges) = self.set_escape() {
            return Ok(ClassMember::Set(ranges));
        }
        Ok(ClassMember::Unit(self.unit_escape(|letter| letter.is_ascii_alphanumeric() || letter == '_')?))
    }

    /// Reads the letter of `\d`, `\w` or `\s`, or of their opposites.
    fn set_escape(&mut self) -> Option<Ranges> {
        let letter = self.peek()?;
        let set: &[RangeInclusive<Unit>] = match letter.to_ascii_lowercase() {
            'd' => &DIGITS,
            'w' => &WORD,
            's' => &SPACES,
            _ => return None,
        };
        self.at += 1;
        Some(if letter.is_ascii_uppercase() { complement(set) } else { set.to_vec() })
    }

    /// Reads an escape that stands for one unit. `is_control_letter` says what may follow `\c`.
    fn unit_escape(&mut self, is_control_letter: fn(char) -> bool) -> Parsed<Unit> {
        if let Some(octal) = self.octal() {
            return Ok(octal);
        }
        let letter = self.peek().unwrap_or_default();
        let itself = self.next_unit().ok_or("it ends with a backslash")?;
        Ok(match letter {
            't' => 0x09,
            'n' => 0x0A,
            'v' => 0x0B,
            'f' => 0x0C,
            'r' => 0x0D,
            'x' => self.hexadecimal(2).unwrap_or(itself),
            'u' => self.hexadecimal(4).unwrap_or(itself),
            'c' if self.peek().is_some_and(is_control_letter) => self.next_unit().unwrap_or_default() % 32,
            'c' => {
                // The backslash is itself, and the `c` is read again.
                self.at -= 1;
                b'\\'.into()
            }
            _ => itself,
        })
    }

    /// Reads up to three octal digits, as long as they fit in a byte.
    fn octal(&mut self) -> Option<Unit> {
        let mut value = self.digit(8)?;
        for _ in 0..2 {
            if value < 0o40
                && let Some(digit) = self.digit(8)
            {
                value = value * 8 + digit;
            }
        }
        Some(value)
    }

    /// Reads exactly this many digits, or none.
    fn hexadecimal(&mut self, digits: usize) -> Option<Unit> {
        let start = self.at;
        let mut value = 0;
        for _ in 0..digits {
            let Some(digit) = self.digit(16) else {
                self.at = start;
                return None;
            };
            value = value * 16 + digit;
        }
        Some(value)
    }

    fn digit(&mut self, radix: u32) -> Option<Unit> {
        let digit = self.peek()?.to_digit(radix)?;
        self.at += 1;
        Unit::try_from(digit).ok()
    }
}

/// `set` is in order, and has neither the first unit nor the last.
fn complement(set: &[RangeInclusive<Unit>]) -> Ranges {
    let mut ranges = Ranges::new();
    let mut next = 0;
    for range in set {
        ranges.push(next..=range.start() - 1);
        next = range.end() + 1;
    }
    ranges.push(next..=Unit::MAX);
    ranges
}
